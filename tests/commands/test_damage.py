"""Damaged files, and disks that will not be written."""

import os
import random
import shutil
from pathlib import Path

import h5py
import pytest

from harness import (
    MPIEXEC,
    RUN,
    checkpoint_steps,
    checkpoints,
    contents,
    modes,
    series,
    start,
    whorl,
    with_small_disk,
)


def flip(path, offset, bit=0):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1 << bit
    path.write_bytes(data)


def flip_in(dataset):
    def damage(path):
        with h5py.File(path) as file:
            offset = file[dataset].id.get_offset()
        flip(path, offset + 40)

    return damage


def make_foreign(path):
    with h5py.File(path, "w") as file:
        file["x"] = [1, 2]


DAMAGES = {
    "it is truncated": lambda path: os.truncate(path, path.stat().st_size - 100),
    "it is empty": lambda path: os.truncate(path, 0),
    "it is not an HDF5 file": lambda path: path.write_text("text" * 999),
    "not a checkpoint": make_foreign,
    "its field uy does not match its checksum": flip_in("spectral/uy"),
    "its deck does not match its checksum": flip_in("deck"),
    "its metadata do not match": lambda path: flip(path, path.read_bytes().index(b"permanent")),
}


@pytest.mark.parametrize("cause", DAMAGES)
def test_a_damaged_checkpoint_is_named_set_aside_and_passed_over(cause):
    whorl("run", "a.toml", "output.checkpoints.every=5 steps", ranks=3)
    expected, table = modes(), (RUN / "series.csv").read_text()
    newest = checkpoints()[-1]
    DAMAGES[cause](newest)

    refused = whorl("restart", newest, status=1).stderr
    assert refused.startswith(f"whorl: cannot read {newest}: ")
    assert cause in refused
    assert refused.count("\n") == 1

    resumed = whorl("run", "a.toml", "--resume", ranks=3)
    assert cause in resumed.stdout
    assert resumed.stderr == ""
    assert Path(f"{newest}.damaged").exists()
    assert modes().tobytes() == expected.tobytes()
    assert (RUN / "series.csv").read_text() == table


def test_damage_is_set_aside_even_if_the_checkpoint_before_ends_the_run():
    whorl("run", "a.toml")
    whorl("restart", RUN, "time.steps=14")
    os.truncate(checkpoints()[-1], 3000)
    whorl("restart", RUN)
    assert checkpoint_steps() == [12]
    assert series()["step"][-1] == 12


def test_without_a_sound_checkpoint_there_is_no_quiet_fresh_start():
    whorl("run", "a.toml")
    for path in checkpoints():
        os.truncate(path, 3000)
    before = contents()
    message = whorl("run", "a.toml", "--resume", status=1, ranks=2).stderr
    assert message.count("it is truncated") == 2
    assert contents() == before

    shutil.rmtree(RUN / "checkpoints")
    assert "no sound checkpoint" in whorl("run", "a.toml", "--resume", status=1).stderr


def test_a_checkpoint_of_a_newer_format_is_not_taken_for_damaged():
    whorl("run", "a.toml")
    with h5py.File(checkpoints()[-1], "r+") as file:
        file.attrs["format_version"] = 2
    before = contents()
    assert "use a newer whorl" in whorl("restart", RUN, "time.steps=20", status=1).stderr
    assert contents() == before


def test_a_flipped_bit_is_either_found_or_harmless():
    whorl("run", "a.toml", "grid.n=4")
    sound, copy = checkpoints()[-1], Path("copy.h5")
    expected = whorl("info", shutil.copy(sound, copy)).stdout
    places = random.Random(1)
    found = 0
    for _ in range(40):
        shutil.copy(sound, copy)
        flip(copy, places.randrange(sound.stat().st_size), places.randrange(8))
        job = start("info", copy)
        stdout, stderr = job.communicate(timeout=60)
        if job.returncode == 0:
            assert (stdout, stderr) == (expected, "")
            assert modes(copy).tobytes() == modes(sound).tobytes()
        else:
            assert (job.returncode, stderr.count("\n")) == (1, 1), stderr
            found += 1
    assert found >= 10


def test_a_directory_that_cannot_be_made_is_one_clear_failure():
    message = whorl("run", "a.toml", "output.directory=a.toml/b", status=1, ranks=2).stderr
    assert message.count("whorl: ") == 1
    assert "cannot create a.toml/b: Not a directory" in message


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_full_disk_is_one_clear_failure_and_the_last_checkpoint_stays(ranks):
    every = '"output.checkpoints.every=2 steps" output.checkpoints.keep=all'
    run = f'{MPIEXEC} -n {ranks} "$WHORL" run a.toml grid.n=32 output.directory=disk {every}'
    result = with_small_disk(f"{run}; echo status $?")
    assert "status 1" in result.stdout
    assert result.stderr.count("whorl: ") == 1
    assert "No space left on device" in result.stderr
    assert "HDF5" not in result.stderr
    assert checkpoint_steps("kept") == [0, 2, 4, 6]
    assert len(list(Path("kept/checkpoints").iterdir())) == 4
    whorl("restart", "kept")


@pytest.mark.parametrize("free_kb", [0, 4, 8, 12])
def test_a_disk_that_fills_up_within_the_header_is_one_clear_failure_too(free_kb):
    fill = f"head -c {(1024 - free_kb) * 1024} /dev/zero > disk/fill"
    result = with_small_disk(f'{fill}; "$WHORL" run a.toml output.directory=disk; echo status $?')
    assert "status 1" in result.stdout
    assert result.stderr.count("\n") == 1
    assert "No space left on device" in result.stderr


def test_a_read_only_directory_is_one_clear_failure():
    run = '"$WHORL" run a.toml output.directory=disk --resume'
    result = with_small_disk(
        f"{run}; mount -o remount,bind,ro disk; {run} time.steps=20; echo status $?"
    )
    assert "status 1" in result.stdout
    assert result.stderr.count("\n") == 1
    assert "Read-only file system" in result.stderr
    assert checkpoint_steps("kept") == [0, 12]
