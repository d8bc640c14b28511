"""How the tables of [diagnostics] behave in a run: in restarts and analyses, and on bad input."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from flows import run_in
from harness import DECK, RUN, checkpoints, modes, refusal, series, table, whorl
from recorded import arrays, files, steps_of, written

MEASURED = """
[parameters]
width = 0.7

[define]
A = "grad(u)"
smooth = "filter(outer(u, u), exp(-(k * width)^2))"

[diagnostics]
gradient = {every = "2 steps", of = "A.xy"}
teardrop = {every = "3 steps", kind = "joint-pdf", of = "A.xx", with = "q", bins = 3}
stress = {every = "2 steps", kind = "profile", of = "trace(dot(smooth, A))"}
undefined = {every = "1 step", kind = "spectrum", of = "log(ux)"}
nested = {every = "1 step", of = "uy * ddx(1 / (uz - uz))"}
shells = {every = "4 steps", kind = "shell-transfer", of = "u", edges = [0, 2, 3, 9]}
"""
NAMES = ("gradient", "teardrop", "stress", "undefined", "nested", "shells")


@pytest.fixture(autouse=True)
def _deck(_workspace):
    Path("a.toml").write_text(DECK + MEASURED)


def text_of(name, run=RUN):
    return Path(run, f"diagnostics/{name}.csv").read_text()


@pytest.mark.parametrize(
    ("ranks", "overrides"),
    [
        (1, ()),
        (1, ("grid.dealias=phase-shift", "run.precision=single")),
        (3, ("grid.dealias=sphere", "time.scheme=rk3")),
        (4, ("grid.dealias=phase-shift-exact", "run.ranks=[2,2]")),
    ],
)
def test_diagnostics_leave_the_solution_as_it_is_even_if_they_have_no_value(
    ranks, overrides, device
):
    keys = (*overrides, device, "time.steps=5")
    run_in("none", *keys, "diagnostics=", ranks=ranks)
    run_in("all", *keys, "output.slices={every='1 step',fields=['smooth']}", ranks=ranks)
    assert modes("all").tobytes() == modes("none").tobytes()


def test_a_result_does_not_depend_on_what_else_is_due():
    run_in("all")
    run_in("often", *(f"diagnostics.{name}.every=1 step" for name in NAMES))
    for name in NAMES:
        assert set(text_of(name, "all").splitlines()) <= set(text_of(name, "often").splitlines())
    assert steps_of("diagnostics/shells", "all") == [0, 4, 8, 12]


def test_threads_change_no_bit():
    assert written(run_in("one", "run.threads=1")) == written(run_in("three", "run.threads=3"))


def test_a_run_that_goes_back_to_a_checkpoint_writes_what_the_whole_run_does():
    keys = ("run", "a.toml", "output.checkpoints.every=5 steps", "--resume")
    whorl(*keys)
    expected = written()
    assert {f"diagnostics/{name}.csv" for name in NAMES} <= set(expected)
    checkpoints()[-1].unlink()
    Path(RUN, "diagnostics/teardrop.csv").write_text(text_of("teardrop")[:-30])
    whorl(*keys)
    assert written() == expected


def test_a_restart_may_add_a_diagnostic_and_its_definitions_but_not_redefine_one():
    whorl("run", "a.toml", "time.steps=2")
    assert "give the diagnostic a new name" in refusal(
        "restart", RUN, "time.steps=4", "diagnostics.gradient.of=A.xz"
    )
    added = ("define.speed2=abs2(u)", "diagnostics.speed={every='2 steps',of='speed2'}")
    whorl("run", "a.toml", "--resume", "time.steps=4", *added)
    speed = table("diagnostics/speed")
    assert list(speed["step"]) == [2, 4]
    assert speed["mean"] == pytest.approx(2 * series()["kinetic_energy"][[2, 4]], rel=1e-13)

    whorl("restart", RUN, "time.steps=6", "diagnostics.speed=")
    again = "diagnostics.speed={every=1,of='ux'}"
    assert "an earlier diagnostic" in refusal("restart", RUN, "time.steps=8", again)


def test_overwriting_removes_the_old_tables_and_no_file_of_the_users():
    whorl("run", "a.toml", "time.steps=1")
    notes = Path(RUN, "diagnostics/notes.csv")
    notes.write_text("what,why\n")
    whorl("run", "a.toml", "time.steps=1", "diagnostics.shells=", "--overwrite")
    assert {path.stem for path in notes.parent.iterdir()} == {*NAMES, "notes"} - {"shells"}
    taken = "diagnostics.notes={every=1,of='ux'}"
    assert "notes.csv" in refusal("run", "a.toml", taken, "--overwrite")


def test_an_analysis_gives_the_tables_of_the_run_and_any_new_one():
    often = (f"diagnostics.{name}.every=2 steps" for name in NAMES)
    whorl(
        "run", "a.toml", "time.steps=4", "output.checkpoints={every='2 steps',keep='all'}", *often
    )
    whorl("analyse", RUN)
    assert [text_of(name, RUN / "analysis") for name in NAMES] == [text_of(name) for name in NAMES]

    more = 'define.half = "abs2(curl(u)) / 2"\ndiagnostics.new.of = "half"\n'
    Path("b.toml").write_text(more + 'output.snapshots = {fields = "half", precision = "double"}')
    whorl("analyse", RUN, "b.toml", "--overwrite", ranks=2)
    assert [path.name for path in RUN.glob("analysis/diagnostics/*")] == ["new.csv"]
    enstrophy = pytest.approx(series()["enstrophy"][::2], rel=1e-13)
    assert table("diagnostics/new", RUN / "analysis")["mean"] == enstrophy
    assert [
        arrays(path)["half"].mean() for path in files("snapshots", RUN / "analysis")
    ] == enstrophy


def test_a_definition_on_a_coarser_grid_is_computed_from_the_modes_of_that_grid():
    keys = ("define.twice=2 * uy", "output.snapshots={every=1,n=6,fields=['u','twice']}")
    whorl("run", "a.toml", "time.steps=1", *keys)
    with h5py.File(files("snapshots")[-1]) as file:
        assert file["twice"].shape == (6, 6, 6)
        np.testing.assert_allclose(file["twice"][()], 2 * file["uy"][()], atol=1e-6)


def test_check_says_which_diagnostics_share_transforms():
    """The nine gradients of a solenoidal field are eight independent ones."""
    each = [f"diagnostics.{name}={{every=1,of='{name}'}}" for name in ("q", "dissipation")]
    report = whorl("check", "a.toml", "diagnostics=", *each).stdout
    assert re.findall("# measuring +(.*)", report) == ["dissipation and q share 8 transforms"]


def test_mistakes_are_named():
    mistakes = {
        "of='ux'": "needs every or times",
        "every=1": "diagnostics.d.of",
        "every=1,of='u'": "is a vector, but must be a scalar",
        "every=1,of='i * ux'": "is complex, but must be real",
        "every=1,of='vorticty.x'": "did you mean vorticity",
        "every=1,of='ux',bins=4": "diagnostics.d.bins",
        "every=1,kind='histogram',of='ux'": "joint-pdf",
        "every=1,kind='pdf',of='ux',range=[1,1]": "it needs lo < hi",
        "every=1,kind='pdf',of='ux',bins=1000000": "16384",
        "every=1,kind='joint-pdf',of='ux'": "diagnostics.d.with",
        "every=1,kind='conditional',of='ux'": "diagnostics.d.given",
        "every=1,kind='spectrum',of='u',with='q'": "must be a vector like diagnostics.d.of",
        "every=1,kind='shell-transfer',of='q',edges=[1,2]": "must name an evolved field",
        "every=1,kind='shell-transfer',of='u',edges=[2,1]": "greater than the one before",
    }
    for keys, complaint in mistakes.items():
        assert complaint in refusal("run", "a.toml", f"diagnostics.d={{{keys}}}"), keys
    assert "cannot be called" in refusal("run", "a.toml", "diagnostics.1st={every=1,of='ux'}")
    many = (f"diagnostics.d{i}={{every=1,of='ux'}}" for i in range(65))
    assert "64" in refusal("run", "a.toml", *many)
