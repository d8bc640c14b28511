"""Whatever is done to a deck, an override or a checkpoint, whorl ends soon, with a status of its
own and, if it has failed, one message. The mutations come from fixed seeds."""

import functools
import os
import random
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import ROOT, RUN, checkpoints, start, sweep, whorl

# WHORL_MUTATION_SEEDS=100 looks further.
SEEDS = sweep(range(int(os.environ.get("WHORL_MUTATION_SEEDS", "4"))), usual=1)
DECKS = sorted([*ROOT.glob("inputs/*.toml"), *ROOT.glob("regression/cases/*/deck.toml")])
SMALL = (
    "grid.n=[12,10,8]",
    "time.steps=2",
    "run.device=cpu",
    "output.directory=mutant",
    "--overwrite",
)

NUMBERS = [
    "0",
    "-1",
    "-0.0",
    "0.5",
    "3",
    "1e-320",
    "1e-30",
    "1e30",
    "1e308",
    "2147483648",
    "nan",
    "inf",
]
VALUES = [
    *NUMBERS,
    *[
        '""',
        '"never"',
        '"1/0"',
        '"x"',
        '"t"',
        '"k^-9"',
        '"sqrt(-1)"',
        '"{}"',
        '"%n%s"',
        '"\\u0000"',
        '"é"',
    ],
    *[
        "true",
        "1979-05-27",
        "[]",
        "[0,0]",
        "[1,1,1]",
        "[0,1e308]",
        "[1e308,1e-308,1]",
        "[[]]",
        "[[1,2,3]]",
    ],
    *[
        "{}",
        "{a=1}",
        "[{}]",
        '["u","u"]',
        '"/"',
        '"/dev/null"',
        '"a.toml"',
        '"stochastic"',
        '"file"',
    ],
]
UNITS = ["", " steps", " step", "steps", " s", " min", " h", " days", " s s", " "]


def survive(*arguments):
    process = start(*arguments)
    try:
        stdout, stderr = process.communicate(timeout=60)
    finally:
        process.kill()
    assert process.returncode in (0, 1, 2, 3, 75), (arguments, stderr)
    messages = len(re.findall("^whorl: ", stderr, re.MULTILINE))
    assert messages == (process.returncode in (1, 2, 3)) or arguments[0] == "compare", (
        arguments,
        stdout,
        stderr,
    )
    assert not re.search("std::|basic_string|variant|bad_|_M_", stderr), (arguments, stderr)
    return process.returncode


def mutated(draw, text):
    lines = [line for line in text.split("\n") if line and not line.startswith("#")]
    for _ in range(draw.randint(1, 2)):
        i, j = draw.randrange(len(lines)), draw.randrange(len(lines))
        at = draw.randint(0, len(lines[i]))
        new_value = re.sub("=.*", lambda _: "= " + draw.choice(VALUES), lines[i])
        new_number = re.sub(r"\d[\d.e-]*", lambda _: draw.choice(NUMBERS), lines[i], count=1)
        typo = lines[i][:at] + draw.choice("[]{}\"'=.,#\\\t\0é") + lines[i][at + 1 :]
        lines[i] = draw.choice(
            [new_value, new_value, new_number, new_number, typo, lines[j], lines[i][:at]]
        )
    return "\n".join(lines)


@functools.cache
def keys():
    return sorted(
        set(re.findall(r"^(\S+)  \(", whorl("keys").stdout, re.MULTILINE)) - {"output.directory"}
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_mutated_decks_end_with_a_status_and_one_message(seed):
    draw = random.Random(seed)
    shutil.copy(ROOT / "inputs/decaying-spectrum.txt", ".")
    statuses = set()
    for _ in range(30):
        Path("a.toml").write_text(mutated(draw, draw.choice(DECKS).read_text()))
        statuses.add(status := survive("check", "a.toml"))
        if status == 0:
            survive("run", "a.toml", *SMALL)
    assert statuses == {0, 2}


@pytest.mark.parametrize("seed", SEEDS)
def test_mutated_overrides_end_with_a_status_and_one_message(seed):
    draw = random.Random(seed)
    statuses = set()
    for _ in range(40):
        key = draw.choice(keys()).replace(".u.", draw.choice([".u.", ".u.0.", ".u.1.", ".b."]))
        value = draw.choice([*VALUES, *NUMBERS, *NUMBERS, ""])
        deck = draw.choice(DECKS)
        if any(small.startswith(f"{key}=") for small in SMALL):  # which would undo the mutation
            survive("check", deck, f"{key}={value}")
        statuses.add(survive("run", deck, f"{key}={value}", *SMALL))
    assert statuses >= {0, 2}


@pytest.mark.parametrize("seed", SEEDS)
def test_mutated_cadences_end_with_a_status_and_one_message(seed):
    draw = random.Random(seed)
    cadences = [key for key in keys() if key.endswith(".every")] + ["run.wall_limit", "time.align"]
    statuses = set()
    for _ in range(20):
        cadence = f"{draw.choice(cadences)}={draw.choice(NUMBERS)}{draw.choice(UNITS)}"
        statuses.add(survive("run", "a.toml", cadence, *SMALL))
    assert statuses >= {0, 2}


def change_bytes(draw, path):
    data = bytearray(path.read_bytes())
    at = draw.randrange(min(draw.choice([2048, len(data)]), len(data)))
    if draw.random() < 0.2:
        del data[at:]
    else:
        data[at : at + 8] = draw.choice([bytes(8), b"\xff" * 8, draw.randbytes(8)])
    path.write_bytes(data)


def change_contents(draw, path):
    values = [
        -1,
        0,
        2**62,
        np.nan,
        "",
        "text",
        [],
        [1, 2],
        [0, 0, 0],
        [2**40] * 3,
        np.zeros((2, 2, 2), complex),
    ]
    with h5py.File(path, "r+") as file:
        names = []
        file.visit(names.append)
        places = [(file, name) for name in names]
        places += [(file[name].attrs, key) for name in ["/", *names] for key in file[name].attrs]
        holder, name = draw.choice(places)
        del holder[name]
        if draw.random() < 0.8:
            holder[name] = draw.choice(values)


@pytest.mark.parametrize("seed", SEEDS)
def test_mutated_checkpoints_end_with_a_status_and_one_message(seed):
    draw = random.Random(seed)
    whorl("run", "a.toml", 'forcing.u={kind="stochastic", power=1, band=[1,3], correlation_time=1}')
    sound = checkpoints()[-1]
    statuses = set()
    for _ in range(12):
        mutant = Path(shutil.copy(sound, "mutant.h5"))
        draw.choice([change_bytes, change_contents])(draw, mutant)
        statuses.add(survive("info", mutant))
        survive("compare", mutant, sound)
        survive("restart", mutant, "time.steps=13", "output.directory=mutant", "--overwrite")
    assert statuses - {0}
    assert survive("restart", RUN, "time.steps=13") == 0
