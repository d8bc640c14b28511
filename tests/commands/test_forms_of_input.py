"""Files as people really save them give the same result, or a message that names the cause."""

from pathlib import Path

import h5py
import pytest

from harness import DECK, RUN, refusal, series, whorl


def full_deck(path="a.toml"):
    lines = whorl("check", path, "output.directory=runs/a").stdout.splitlines()
    return [line for line in lines if not line.startswith("#")]


def changed(old, new):
    assert old in DECK
    return DECK.replace(old, new)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DECK,
        changed("\n", "\r\n"),
        "# A title\r" + changed("\n", "\r"),
        changed(" = ", "\t=\t"),
        changed("\n", "  \n\n"),
        changed("[16, 13, 12]", "[16.0, 13.0, 1.2e1]"),
        changed("[6, 5, 4]", "[6.0, 5.0, 4.0,]"),
        changed("[time]", '[time]\nscheme = "AUTO"'),
        changed('"1 step"', '" 1\u00a0Step"'),
    ],
)
def test_a_deck_means_the_same_however_it_was_saved(text):
    Path("my decks").mkdir()
    Path("my decks/a b.toml").write_bytes(text.encode())
    assert full_deck("my decks/a b.toml") == full_deck()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (DECK.encode("utf-16"), "is in UTF-16; save it as UTF-8"),
        (changed("0.01", "0,01").encode(), "decimals a point"),
        (changed('"abc"', "\u201cabc\u201d").encode(), "curly quotes"),
        (changed("steps =", "steps\u00a0=").encode(), "no-break space"),
        (b"", "grid.n is required"),
    ],
)
def test_a_deck_that_cannot_be_read_is_refused_with_the_cause(content, cause):
    Path("a.toml").write_bytes(content)
    assert cause in refusal("run", "a.toml")


BEYOND_THE_LIMITS = {
    "1 MiB": DECK + "#" * 2**20,
    "10000 dots": DECK + "a." * 200_000 + "a = 1",
    "16 levels": DECK + "a = " + "[" * 20 + "]" * 20,
    "256 characters in a key": DECK + "a" * 900_000 + " = 1",
    "4096 keys": DECK + "".join(f"k{i} = 1\n" for i in range(80_000)),
    "256 tables": DECK + '[[initial.u]]\nkind = "none"\n' * 3000,
    "16000 characters": changed("0.01", '"' + "1+" * 8000 + '1"'),
    "65536^3": changed("[16, 13, 12]", "1048576"),
    "from 1 to 1048576": changed("[16, 13, 12]", "[1048577, 1, 1]"),
    "more than 50 mistakes": DECK + "".join(f"k{i} = 1\n" for i in range(4000)),
}


@pytest.mark.parametrize("limit", BEYOND_THE_LIMITS)
def test_a_deck_beyond_a_limit_is_refused_briefly_with_that_limit(limit):
    Path("a.toml").write_text(BEYOND_THE_LIMITS[limit])
    message = refusal("run", "a.toml")
    assert limit in message
    assert len(message) < 8000


def test_a_formula_just_within_the_limit_runs():
    long = "+".join(["sin(y)"] * 2280)
    whorl(
        "run",
        "a.toml",
        "time.steps=0",
        "grid.length=2*pi",
        f'initial.u={{kind="formula", value=["{long}", 0, 0]}}',
    )
    assert series()["kinetic_energy"][0] == pytest.approx(2280**2 / 4)


def test_overrides_cannot_make_a_deck_that_a_restart_would_refuse():
    assert "256 tables" in refusal(
        "run", "a.toml", *(f"initial.u.{i}.kind=abc" for i in range(2, 300))
    )
    assert "256 characters" in refusal("run", "a.toml", "a." * 50_000 + "a=1")


@pytest.mark.parametrize(
    "name", ["=1+1", "-1", "@a", "a,b", "a<b", "a&b", 'a\\"', "a/b", "a b", "a;int", "é"]
)
def test_a_scalars_name_cannot_be_markup_a_formula_or_code(name):
    Path("a.toml").write_text(DECK + f'[scalars."{name}"]\ndiffusivity = 0\n')
    assert "a name is a letter, and then" in refusal("run", "a.toml")


def test_no_path_reaches_the_xdmf_files_or_the_tables():
    odd = Path("=a <b> & 'c', $(d) {e}")
    overrides = ("time.steps=1", "output.snapshots.every=1", "output.slices.every=1")
    whorl("run", "a.toml", *overrides, f"output.directory={odd}")
    whorl("run", "a.toml", *overrides)
    for name in ("snapshots.xdmf", "slices.xdmf", "series.csv"):
        assert (odd / name).read_text() == (RUN / name).read_text()


def test_a_dataset_that_was_added_to_a_snapshot_cannot_become_markup():
    whorl("run", "a.toml", "time.steps=1", "output.snapshots.every=1")
    with h5py.File(RUN / "snapshots/step-000000000.h5", "r+") as file:
        file['a"><b'] = file["ux"][()]
    whorl("restart", RUN, "time.steps=2")
    index = (RUN / "snapshots.xdmf").read_text()
    assert "step-000000000.h5:/ux" in index
    assert "<b" not in index
