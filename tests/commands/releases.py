"""Finds the runs that earlier releases wrote, which tests/releases holds."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import ROOT

RELEASES = ROOT / "tests/releases"


@dataclass
class StoredRun:
    """A run that a release stopped at step 6, and what that release got by going on to step 12."""

    release: str
    name: str

    @property
    def path(self):
        return RELEASES / self.release / "runs" / self.name

    @property
    def continued(self):
        return RELEASES / self.release / "continued" / self.name

    @property
    def deck(self):
        return RELEASES / self.release / f"{self.name}.toml"

    @property
    def tolerance(self):
        """Round-off, which differs between machines."""
        return 1e-5 if "single" in self.name else 1e-12

    def copy_here(self):
        """Lays out the deck, its input file and the run as they were. Returns the run's path."""
        shutil.copy(self.deck, ".")
        shutil.copy(self.deck.with_name("pattern.h5"), ".")
        return shutil.copytree(self.path, Path("runs", self.name))


STORED_RUNS = [
    StoredRun(deck.parent.name, deck.stem)
    for deck in sorted(RELEASES.glob("[0-9]*/*.toml"))
    if deck.stem != "stiff"
]
assert STORED_RUNS, f"{RELEASES} holds no runs"

each_stored_run = pytest.mark.parametrize(
    "stored", STORED_RUNS, ids=lambda stored: f"{stored.release}-{stored.name}"
)
