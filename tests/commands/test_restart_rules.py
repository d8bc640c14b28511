"""What going on from a checkpoint refuses, and what it spares."""

import shutil
from pathlib import Path

import pytest

from harness import RUN, checkpoint_steps, checkpoints, contents, refusal, series, whorl


@pytest.fixture(autouse=True)
def _earlier_run(_workspace):
    whorl("run", "a.toml", "output.checkpoints.every=5 steps", "output.checkpoints.keep=3")


def test_resume_lists_what_differs():
    changes = ("physics.viscosity=0.02", "run.precision=single", "initial.u.1.wavenumber=3")
    allowed = ("time.steps=20", "output.series.every=3 steps", "run.wall_limit=1 h")
    message = refusal("run", "a.toml", "--resume", *changes, *allowed, ranks=2)
    assert [line.strip() for line in message.splitlines() if "->" in line] == [
        "initial.u.1.wavenumber: 2 -> 3",
        "physics.viscosity: 0.01 -> 0.02",
        'run.precision: "double" -> "single"',
    ]
    whorl("run", "a.toml", "--resume", *allowed)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("run", "a.toml", "--resume", "--overwrite"), "excludes"),
        (("run", "a.toml", "--resume", "output.checkpoints.keep=0"), "needs checkpoints"),
        (("run", "a.toml", "run.wall_limit=1 h", "output.checkpoints.keep=0"), "needs checkpoints"),
        (("run", "a.toml", "--from", RUN, "--overwrite"), "its own input"),
        (("run", "a.toml", "--from", RUN, "output.directory=b", "time.steps=3"), "past the end"),
        (("run", "a.toml", "--from", RUN, "output.directory=b", "grid.length=1"), "box cannot"),
        (("run", "a.toml", "--from", "nowhere", "output.directory=b/c"), "no such file"),
        (("restart", "nowhere"), "no such file"),
        (("restart", "runs"), "holds no run"),
        (("restart", RUN, "time.stpes=20"), "did you mean time.steps?"),
        (("restart", RUN, "time.steps=20", "grid.length=7"), "the box cannot change"),
        (("restart", RUN, "time.steps=20", "grid.n=12"), "lowering the resolution needs"),
        (("restart", RUN, "time.steps=20", "grid.dealias=sphere"), "drops some modes"),
        (("restart", RUN, "time.steps=20", "run.precision=single"), "lowering the precision"),
        (("restart", RUN, "time.steps=20", "grid.n=32768"), "what would fit"),
        (("restart", RUN, "time.steps=20", "run.ranks=[2,2]"), "needs 4 ranks"),
        (("restart", RUN / "checkpoints/step-000000005.h5"), "remove 2 sound checkpoints"),
    ],
)
def test_it_is_refused_before_anything_is_touched(arguments, complaint):
    assert complaint in refusal(*arguments)


def test_another_directory_must_be_free_and_the_first_stays_as_it_was():
    before = contents(RUN)
    whorl("restart", checkpoints()[0], "output.directory=b")
    assert list(series("b")["step"]) == list(range(5, 13))
    assert "already holds a run" in refusal("restart", RUN, "output.directory=b")
    assert contents(RUN) == before


def test_going_back_removes_what_came_after_but_not_the_checkpoint_named():
    more = ("time.steps=8", "output.checkpoints.every=1 step", "output.checkpoints.keep=1")
    whorl("restart", checkpoints()[0], *more, "--overwrite")
    assert checkpoint_steps() == [5, 8]
    assert list(series()["step"]) == list(range(9))


def test_a_checkpoint_written_to_be_kept_is_never_pruned():
    whorl("restart", RUN, "time.steps=20", "output.checkpoints.keep=all")
    whorl("restart", RUN, "time.steps=30", "output.checkpoints.keep=1")
    assert checkpoint_steps() == [15, 20, 30]


def test_a_copy_of_a_checkpoint_starts_a_run_where_it_lies():
    Path("saved").mkdir()
    shutil.copy(checkpoints()[-1], "saved/best.h5")
    whorl("restart", "saved/best.h5", "time.steps=14")
    assert list(series("saved")["step"]) == [12, 13, 14]

    shutil.copy(checkpoints()[0], RUN / "old.h5")
    assert "already holds a run" in refusal("restart", RUN / "old.h5")


def test_going_back_to_a_new_end_still_removes_what_came_after():
    whorl("restart", checkpoints()[0], "time.steps=5", "--overwrite")
    assert checkpoint_steps() == [5]
    assert series()["step"][-1] == 5


def test_resuming_from_the_saved_deck_leaves_that_as_it_is():
    text = (RUN / "deck.toml").read_text() + "# mine\n"
    (RUN / "deck.toml").write_text(text)
    whorl("run", RUN / "deck.toml", "--resume", "time.steps=14")
    assert (RUN / "deck.toml").read_text() == text


@pytest.mark.parametrize("flag", ["--resume", "--overwrite"])
def test_the_deck_in_a_copy_of_a_run_does_not_act_on_the_original(flag):
    shutil.copytree(RUN, "copy")
    assert "is the record of the run in" in refusal("run", "copy/deck.toml", flag, "time.steps=14")
    whorl("run", "copy/deck.toml", "--resume", "time.steps=14", "output.directory=copy")
    assert (series()["step"][-1], series("copy")["step"][-1]) == (12, 14)


def test_check_judges_a_start_from_another_run():
    finer = ("check", "a.toml", "--from", RUN, "output.directory=fine", "grid.n=20")
    assert "# changed    grid.n: [16, 13, 12] -> [20, 20, 20]" in whorl(*finer).stdout
    assert "the box cannot change" in refusal(*finer, "grid.length=1")
