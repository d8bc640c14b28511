"""Bad input gets one clear message, and loses nothing."""

import re
from pathlib import Path

import pytest

from harness import DECK, RUN, checkpoint_steps, checkpoints, refusal, series, whorl


def test_mistakes_in_a_deck_are_reported_once_by_many_ranks():
    Path("a.toml").write_text(DECK.replace("viscosity", "viscocity").replace("12\n", "-12\n"))
    message = refusal("run", "a.toml", ranks=3)
    assert "a.toml:7: unknown key physics.viscocity; did you mean physics.viscosity?" in message
    assert "a.toml:18: time.steps must be at least 0, not -12" in message


def test_an_empty_argument_is_not_taken_for_a_missing_one():
    assert "cannot go on from" in refusal("run", "a.toml", "--from", "")
    whorl("run", "a.toml", "time.steps=0")
    (start,) = checkpoints()
    assert "name one that both have" in refusal("compare", start, start, "--field", "")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((), "name a command"),
        (("walk",), "walk"),
        (("run",), "deck is required"),
        (("run", "a.toml", "--fast"), "--fast"),
        (("run", "b.toml"), "cannot read b.toml: No such file"),
        (("run", "."), "is a directory, not a deck"),
        (("run", "grid.n=8", "a.toml"), "the deck comes first"),
        (("restart", "a.toml"), "use `whorl run a.toml --resume`"),
        (("compare", ".", "."), "is a directory; name a file"),
        (("check", "a.toml", "--from", "nowhere"), "no such file or directory"),
        (("run", "/dev/zero"), "too large to be a deck"),
        (("run", "a.toml", "output.directory=a.toml"), "a.toml is not a directory"),
        (("run", "a.toml", "run.ranks=[2,2]"), "needs 4 ranks, not 1"),
        (("run", "a.toml", "run.transforms=callbacks"), "run.transforms must be"),
        (("run", "a.toml", "initial.u.0.amplitude=1e200"), "too large for double precision"),
        (("check", "a.toml", 'initial.u={kind="file", path="no.h5"}', "x=1"), "there is no file"),
        (("run", "a.toml", "output.directory=~nobody/a"), "spell out the home directory"),
        (("check", "a.toml", "grid.m=3"), "did you mean grid.n?"),
        (("bench", "grid.m=3"), "did you mean grid.n?"),
    ],
)
def test_bad_requests_are_refused(arguments, complaint):
    assert complaint in refusal(*arguments)


def test_a_formula_that_is_not_finite_on_one_rank_is_refused_by_all():
    field = 'initial.u={kind="formula", value=["1/(z-3)", 0, 0]}'
    assert "not finite at x = 0, y = 0, z = 3" in refusal("run", "a.toml", field, ranks=3)


def test_more_ranks_than_work_are_refused():
    assert "use 4 ranks" in refusal("run", "a.toml", "grid.n=4", ranks=5)


def test_a_grid_that_does_not_fit_is_refused_with_one_that_does():
    message = refusal("run", "a.toml", "grid.n=32768", ranks=2)
    assert re.search(r"needs [\d.]+ [TP]B of memory per rank", message)
    n = re.search(r"what would fit: a (\d+) x \1 x \1 grid", message)[1]
    assert "would not start" not in whorl("check", "a.toml", f"grid.n={int(n) * 9 // 10}").stdout


def test_a_missing_gpu_is_explained():
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    message = refusal("run", "a.toml", "run.device=gpu", env=hidden, ranks=2)
    assert re.search("no NVIDIA driver|shows no GPU|built without CUDA", message)
    assert "device     CPU" in whorl("run", "a.toml", "run.device=auto", env=hidden).stdout


def test_a_gpu_beyond_the_last_is_refused(gpu):
    assert "there is no GPU 99" in refusal("run", "a.toml", "run.device=gpu:99")


def test_a_run_is_replaced_only_on_request_and_then_only_its_own_files():
    whorl("run", "a.toml")
    notes = [RUN / "notes.txt", RUN / "checkpoints/best.h5"]
    for path in notes:
        path.write_text("mine")
    assert "--overwrite" in refusal("run", "a.toml")
    refusal("run", "a.toml", "--overwrite", "grid.n=32768")

    whorl("run", "a.toml", "--overwrite", "time.steps=3")
    assert list(series()["step"]) == [0, 1, 2, 3]
    assert not (RUN / "checkpoints/step-000000012.h5").exists()
    assert (RUN / "log.txt").read_text().count("finished at") == 1
    assert all(path.read_text() == "mine" for path in notes)


@pytest.mark.parametrize("name", ["deck.toml", "log.txt", "series.csv"])
def test_a_file_that_whorl_did_not_write_is_never_replaced(name):
    Path(name).write_text("whorl is what I use")
    assert "did not write" in refusal("run", "a.toml", "output.directory=.", "--overwrite")


def test_an_empty_log_is_no_run():
    RUN.mkdir(parents=True)
    (RUN / "log.txt").touch()
    whorl("run", "a.toml", "--resume")
    assert checkpoint_steps() == [0, 12]


def test_a_tilde_is_the_home_directory():
    whorl("run", "a.toml", "output.directory=~/b", env={"HOME": str(Path("home").absolute())})
    assert checkpoint_steps("home/b") == [0, 12]


def test_a_checkpoint_in_place_of_a_deck_is_pointed_to_restart():
    whorl("run", "a.toml")
    assert "whorl restart" in refusal("run", RUN / "checkpoints/step-000000012.h5")


def test_a_run_never_replaces_its_input():
    whorl("run", "a.toml")
    assert "its own input" in refusal("run", RUN / "deck.toml", "--overwrite")


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (["time.dt=5"], "came from nowhere"),
        (["time.dt=5", "output.series.every=100 steps"], "came from nowhere"),
        (["time.cfl=50", "time.max_dt=9", "output.series.every=100 steps"], "came from nowhere"),
        (["time.dt=1e30"], "no longer finite"),
        (["time.min_dt=0.2", "time.max_dt=9"], "below time.min_dt"),
    ],
)
def test_a_blow_up_stops_the_run_and_leaves_the_last_good_checkpoint(step, cause, device):
    arguments = ("run", "a.toml", "time.steps=1000", "physics.viscosity=0", *step, device)
    message = whorl(*arguments, ranks=2, status=3).stderr
    assert message.count("blew up") == 1
    assert cause in message
    assert "try a smaller time." in message
    assert "blew up" in (RUN / "log.txt").read_text()
    assert series()["step"][-1] < 20
    assert checkpoint_steps() == [0]
