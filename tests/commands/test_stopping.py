"""Signals, the STOP file, the wall limit, and the lock on a live run."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import (
    BINARY,
    MPI_ENVIRONMENT,
    ROOT,
    RUN,
    checkpoint_steps,
    checkpoints,
    contents,
    finish,
    rank_processes,
    series,
    start,
    wait_for_steps,
    whorl,
)

ENDLESS = ("run", "a.toml", "time.steps=1e9")


@pytest.mark.parametrize(
    ("number", "status"),
    [(signal.SIGUSR1, 75), (signal.SIGUSR2, 75), (signal.SIGTERM, 76), (signal.SIGINT, 76)],
)
def test_a_signal_to_one_rank_stops_all_with_a_checkpoint(number, status):
    job = start(*ENDLESS, ranks=3)
    wait_for_steps(job)
    os.kill(rank_processes(job, 3)[-1], number)
    shown = finish(job, status).stdout

    step = checkpoint_steps()[-1]
    assert step >= 3
    assert f"at step {step}," in shown
    assert "checksums match" in whorl("info", f"runs/a/checkpoints/step-{step:09}.h5").stdout


def test_a_rank_that_dies_ends_the_job():
    job = start(*ENDLESS, ranks=3)
    wait_for_steps(job)
    os.kill(rank_processes(job, 3)[-1], signal.SIGKILL)
    job.communicate(timeout=60)
    assert job.returncode not in (0, 75)


def test_a_stop_file_stops_the_run_and_keeps_it_from_starting():
    job = start(*ENDLESS, ranks=3)
    wait_for_steps(job)
    (RUN / "STOP").touch()
    assert "stopped by the STOP file" in finish(job, 76).stdout
    step = checkpoint_steps()[-1]
    assert step >= 3

    before = contents()
    assert "remove it to go on" in whorl(*ENDLESS, "--resume", status=76).stderr
    assert contents() == before
    (RUN / "STOP").unlink()
    whorl("restart", RUN, f"time.steps={step + 1}")


def test_each_pause_at_the_wall_limit_gets_further():
    steps = [0]
    for limit in ("0.001 s", "0.001 s", "2 s"):
        shown = whorl(*ENDLESS, f"run.wall_limit={limit}", "--resume", status=75, ranks=2).stdout
        assert "paused by the wall limit" in shown
        steps.append(checkpoint_steps()[-1])
    assert steps[:3] == [0, 1, 2]
    assert steps[3] > 2


def test_without_checkpoints_a_signal_does_not_ask_for_resubmission():
    job = start(*ENDLESS, "output.checkpoints.keep=0")
    wait_for_steps(job)
    job.send_signal(signal.SIGUSR1)
    finish(job, 76)
    assert checkpoints() == []


def test_a_live_run_keeps_others_out():
    job = start(*ENDLESS)
    wait_for_steps(job)
    for intruder in (ENDLESS, (*ENDLESS, "--resume"), (*ENDLESS, "--overwrite"), ("restart", RUN)):
        assert f"in use by process {job.pid}" in whorl(*intruder, status=2).stderr
    job.terminate()
    finish(job, 76)
    assert list(series()["step"]) == list(range(checkpoint_steps()[-1] + 1))


def test_a_run_that_has_lost_its_directory_writes_no_more():
    job = start(*ENDLESS)
    wait_for_steps(job)
    Path("lock").write_text("elsewhere machine 7 0\n")
    Path("lock").rename(RUN / ".whorl-lock")
    assert "taken over by process 7 on elsewhere" in finish(job, 1).stderr


def test_a_run_whose_directory_is_moved_does_not_begin_another():
    job = start(*ENDLESS)
    wait_for_steps(job)
    RUN.rename("moved")
    assert "has been moved or removed" in finish(job, 1).stderr
    assert not RUN.exists()


@pytest.mark.parametrize(
    ("number", "status", "resubmitted"), [(signal.SIGUSR1, 0, True), (None, 76, False)]
)
def test_the_slurm_script_resubmits_itself_only_after_a_pause(number, status, resubmitted):
    for name, body in {"srun": 'exec "$@"', "sbatch": 'echo "$@" > submitted'}.items():
        Path(name).write_text(f"#!/bin/sh\n{body}\n")
        Path(name).chmod(0o755)
    script = str(ROOT / "scripts/job.slurm")
    search_path = f"{Path.cwd()}:{os.environ['PATH']}"
    job = subprocess.Popen(
        [script, *ENDLESS[1:], "run.device=cpu"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | MPI_ENVIRONMENT | {"PATH": search_path, "WHORL": BINARY},
    )
    wait_for_steps(job)
    job.send_signal(number) if number else (RUN / "STOP").touch()
    finish(job, status)

    assert checkpoint_steps()[-1] >= 3
    assert Path("submitted").exists() == resubmitted
    if resubmitted:
        assert Path("submitted").read_text() == f"{script} a.toml time.steps=1e9 run.device=cpu\n"
