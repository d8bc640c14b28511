"""Stores small runs of a release of whorl as test data. The argument is that release's program."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np

HERE = Path(__file__).resolve().parent

# A run records the absolute paths of its inputs, so it is made in a folder that says nothing about
# the machine. The folder is removed afterwards, so that the tests see inputs that have moved.
SCRATCH = Path("/tmp/whorl-release")


def write_pattern(path):
    """A force on a grid of another size than the runs'."""
    z, y, x = np.meshgrid(*(2 * np.pi * np.arange(n) / n for n in (6, 6, 6)), indexing="ij")
    with h5py.File(path, "w") as file:
        file["ux"], file["uy"], file["uz"] = np.sin(y + z), np.cos(2 * x), np.sin(x - y)


def store_run(program, name):
    def whorl(*arguments):
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        subprocess.run([program, *arguments], cwd=SCRATCH, env=environment, check=True)

    # Two launches, so that the checkpoints have a history. They stop halfway to the deck's end.
    whorl("run", f"{name}.toml", "time.steps=0")
    whorl("restart", f"runs/{name}", "time.steps=6")

    continued = SCRATCH / "continued" / name
    shutil.copytree(SCRATCH / "runs" / name, continued)
    whorl("run", f"{name}.toml", "--resume", f"output.directory=continued/{name}")
    newest = max(continued.glob("checkpoints/*.h5"))
    for path in list(continued.rglob("*")):
        if path.is_file() and path != newest and path.name not in ("series.csv", "spectra.csv"):
            path.unlink()


def main(program):
    about = subprocess.run([program, "info"], capture_output=True, text=True, check=True).stdout
    release = HERE / re.match(r"whorl (\S+)", about)[1]
    if release.exists():
        sys.exit(f"{release} exists, and the data of a release never change")
    shutil.copytree(HERE / "decks", SCRATCH)
    try:
        write_pattern(SCRATCH / "pattern.h5")
        for deck in sorted(SCRATCH.glob("*.toml")):
            store_run(program, deck.stem)
        shutil.copytree(SCRATCH, release)
    finally:
        shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
