"""A limit on the size of files (ulimit -f) is an error like a full disk, and loses nothing."""

import os
import subprocess
from pathlib import Path

import pytest

from flows import run_in
from harness import BINARY, MPI_ENVIRONMENT, MPIEXEC, RUN, checkpoint_steps, modes, whorl
from recorded import files, frames, steps_of, written

SMALL = ("grid.n=[8,7,5]", "time.dt=0.01", "output.series.every=100 steps")
LARGE = "fields=[u,vorticity]"
# Under so small a limit Open MPI has no shared memory, and its ranks talk through TCP. If it
# tried, Open MPI 5 would print a warning that can run into whorl's message.
LOOPBACK = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}


def limited(size, *arguments, ranks=1, stdout=subprocess.PIPE):
    """Runs whorl with files of at most `size` bytes. The launcher has no limit."""
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    return subprocess.run(
        [*launcher, "prlimit", f"--fsize={size}", BINARY, *map(str, arguments)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | MPI_ENVIRONMENT | LOOPBACK,
        timeout=120,
    )


def expect_one_clear_failure(result, file):
    assert result.returncode == 1, result.stderr
    (message,) = (line for line in result.stderr.splitlines() if line.startswith("whorl: "))
    assert file in message
    assert "File too large" in message
    assert "raise `ulimit -f`" in message
    assert not list(RUN.rglob("*.partial"))


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_checkpoint_that_is_too_large_leaves_the_last_one(ranks):
    whorl("run", "a.toml", "time.steps=3")
    before = modes()
    result = limited(20_000, "restart", RUN, "time.steps=6", ranks=ranks)
    expect_one_clear_failure(result, "checkpoints/step-000000006.h5")
    assert checkpoint_steps() == [0, 3]
    assert (modes() == before).all()


@pytest.mark.parametrize(
    ("file", "ranks", "keys"),
    [
        ("pdfs.csv", 1, ["output.pdfs.every=1 step", "output.pdfs.bins=100"]),
        ("pdfs.csv", 2, ["output.pdfs.every=1 step", "output.pdfs.bins=100"]),
        ("pdfs.csv", 1, ["output.pdfs.every=6 steps", "output.pdfs.bins=2000"]),
        (
            "snapshots/step-",
            2,
            ["output.snapshots.every=6 steps", "grid.n=12", f"output.snapshots.{LARGE}"],
        ),
        (
            "slices/step-",
            1,
            [
                "output.slices.every=6 steps",
                "grid.n=[32,32,1]",
                f"output.slices.{LARGE}",
                "output.slices.precision=double",
            ],
        ),
        ("slices.xdmf", 1, ["output.slices.every=1 step", "time.steps=30"]),
    ],
)
def test_an_output_that_is_too_large_stays_readable_and_the_run_can_go_on(file, ranks, keys):
    result = limited(30_000, "run", "a.toml", *SMALL, *keys, ranks=ranks)
    expect_one_clear_failure(result, file)
    # This also checks that each step has all its rows, and that an .xdmf file is well formed.
    if (RUN / "pdfs.csv").exists():
        assert steps_of("pdfs")[0] == 0
        assert (RUN / "pdfs.csv").read_text().endswith("\n")
    if file == "slices.xdmf":
        assert len(frames("slices")) == len(files("slices")) - 1

    whorl("run", "a.toml", *SMALL, *keys, "--resume", ranks=ranks)
    assert written() == written(run_in("whole", *SMALL, *keys, ranks=ranks))


def test_a_log_that_is_too_large_is_an_error():
    whorl("run", "a.toml", *SMALL)
    with (RUN / "log.txt").open("a") as log:
        log.write("an earlier line\n" * 2000)
    expect_one_clear_failure(limited(30_000, "restart", RUN, "time.steps=13"), "log.txt")


def test_a_run_that_can_write_nothing_can_begin_later():
    expect_one_clear_failure(limited(0, "run", "a.toml", *SMALL), ".whorl-lock")
    whorl("run", "a.toml", *SMALL)


def test_a_deck_that_is_too_large_leaves_the_stored_one():
    whorl("run", "a.toml", *SMALL)
    before = (RUN / "deck.toml").read_text()
    expect_one_clear_failure(limited(200, "restart", RUN, "time.steps=13"), "deck.toml")
    assert (RUN / "deck.toml").read_text() == before


def test_standard_output_that_is_cut_short_is_an_error():
    with Path("keys.md").open("w") as file:
        result = limited(1000, "keys", "--markdown", stdout=file)
    assert result.returncode == 1
    assert "not all of its standard output could be written" in result.stderr
