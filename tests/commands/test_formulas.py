"""Parameters and definitions reach every formula of a deck, and no formula can crash whorl."""

import random
import re
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    DECK,
    RUN,
    angles,
    checkpoints,
    modes,
    refusal,
    relative_error,
    series,
    start,
    sweep,
    to_points,
    whorl,
)

SHEAR = """
[parameters]
Re = 10
amplitude = "2 * m"
m = 1

[define]
phase = "m * y"
shear = "amplitude * vector(sin(phase), 0, 0)"

[grid]
n = 12

[physics]
viscosity = "1/Re"

[initial.u]
kind = "formula"
value = "shear"

[time]
dt = 0.25
end = 1

[run]
device = "cpu"
"""


def test_an_override_of_a_parameter_changes_the_keys_that_use_it():
    Path("a.toml").write_text(SHEAR)
    whorl("run", "a.toml", "parameters.Re=5", "parameters.m=2")
    assert series()["kinetic_energy"][-1] == pytest.approx(4 * np.exp(-2 * 4 / 5))


def test_a_restart_can_change_a_parameter():
    Path("a.toml").write_text(SHEAR)
    whorl("run", "a.toml")
    log = whorl("restart", RUN, "parameters.Re=2", "time.end=2").stdout
    assert "physics.viscosity: 0.1 -> 0.5" in log
    assert series()["kinetic_energy"][-1] == pytest.approx(np.exp(-2 / 10 - 2 / 2))
    with h5py.File(checkpoints()[-1]) as file:
        stored = file.attrs["deck"] if "deck" in file.attrs else file["deck"][()].decode()
    assert tomllib.loads(stored)["physics"]["viscosity"] == "1/Re"


def test_a_force_and_its_envelope_take_parameters_and_definitions():
    Path("a.toml").write_text(SHEAR)
    force = 'forcing.u={kind="formula", value="shear", envelope="Re * ramp"}'
    whorl("run", "a.toml", "initial=", "physics.viscosity=0", "define.ramp=t^2", force)
    assert series()["kinetic_energy"][-1] == pytest.approx((2 * 10 / 3) ** 2 / 4)


def test_a_spectrum_takes_parameters():
    def field(spectrum, directory):
        initial = f'initial.u={{kind="random", spectrum="{spectrum}"}}'
        common = ("time.steps=0", "parameters.slope=-5/3", f"output.directory={directory}")
        whorl("run", "a.toml", initial, *common)
        return modes(directory)

    assert np.array_equal(field("k^slope", "named"), field("k^(-5/3)", "plain"))


@pytest.mark.parametrize("n", [(12, 10, 8), (300, 8, 4)])
def test_definitions_in_an_initial_field_agree_with_numpy(n):
    whorl(
        "run",
        "a.toml",
        f"grid.n={list(n)}",
        "time.steps=0",
        "define.r=2 * pi * vector(x / Lx, y / Ly, z / Lz)",
        "define.wave=exp(i * (r.x + r.z))",
        "initial.u=",
        "initial.u.kind=formula",
        "initial.u.value=cross(vector(0, 1, 0), vector(1, 0, 1)) * re(wave) * cos(r.y)"
        " + vector(cos(r.y), sin(2 * r.x), 0.5)",
    )
    x, y, z = angles(n)
    kx, kz = 1 / 6, 1 / 4
    # The projection removes the part of (1, 0, -1) along k = (kx, +-ky, kz).
    along = (kx - kz) / (kx**2 + 1 / 25 + kz**2)
    even, odd = np.cos(x + z) * np.cos(y), np.sin(x + z) * np.sin(y)
    expected = [
        (1 - along * kx) * even + np.cos(y),
        along / 5 * odd + np.sin(2 * x),
        (-1 - along * kz) * even + 0.5,
    ]
    assert relative_error(to_points(modes(), n), np.array(expected)) < 1e-14


def test_a_spectral_operator_in_an_initial_field_is_refused_at_its_place():
    Path("a.toml").write_text(SHEAR.replace('"shear"', '"2 * curl(shear)"'))
    message = refusal("run", "a.toml")
    assert "a.toml:19: " in message
    assert "spectral operators and means work only in" in message
    assert message.endswith("\n    2 * curl(shear)\n        ^\n")


@pytest.mark.parametrize("name", ["pi", "t", "k", "i", "Lx", "sin", "my-dye"])
def test_a_scalar_may_have_a_name_of_the_language(name):
    scalar = f'[scalars.{name}]\ndiffusivity = "0 * pi"\n[initial.{name}]\nkind = "formula"\n'
    Path("a.toml").write_text(DECK + scalar + 'value = "pi * sin(2*pi*x/Lx)"\n')
    whorl("run", "a.toml", "time.steps=0")
    assert series()[f"{name}_energy"][0] == pytest.approx(np.pi**2 / 4)


FORMULAS = [
    "-dot(u, grad(u)) + lap(u) / Re - filter(u, k > 2 ? k^3 : 0)",
    "div(outer(u, u) - trace(grad(u)) * identity) + re(exp(i * x)) * shear",
    "vector(max(x, y, 1e-3), atan2(y, Lx) ^ -2, (x < 1 && y >= 2) * `Re`)",
    "project(cross(curl(u), u)) * mean(abs2(u)) * transpose(grad(u)).xy",
]
PIECES = [
    *"()+-*/^?:,.`=<&|\"'\\ \n\u00e9\u00a0",
    "u",
    "k",
    "i",
    "0",
    "1e308",
    "pressure",
    "f",
    "(" * 300,
]


@pytest.mark.parametrize("seed", sweep(range(4), usual=1))
def test_a_mutated_formula_is_accepted_or_refused_with_one_message(seed):
    Path("a.toml").write_text(SHEAR)
    draw = random.Random(seed)

    def mutated():
        tokens = re.findall(r"\w+|.", draw.choice(FORMULAS))
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(tokens))
            tokens[at : at + draw.randint(0, 2)] = [draw.choice([*PIECES, *tokens])]
        return "".join(tokens)

    keys = ["terms.u", "define.f", "initial.u.value", "physics.speed", "parameters.Re"]
    for _ in range(40):
        overrides = [f"{key}={mutated()}" for key in draw.sample(keys, 2)]
        process = start("check", "a.toml", *overrides)
        _, stderr = process.communicate(timeout=60)
        assert process.returncode in (0, 2), (overrides, stderr)
        assert len(re.findall("^whorl: ", stderr, re.MULTILINE)) == (process.returncode == 2)
