"""Gives access to the outputs in a run's directory."""

import math
import warnings
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd
import xarray as xr

from whorl.blocks import has_all_rows, is_written, last_complete_step, without_unfinished_block
from whorl.checkpoints import read_checkpoint
from whorl.complex_fields import with_complex_fields
from whorl.deck import Deck, read_deck
from whorl.diagnostics import Diagnostics
from whorl.errors import MissingOutputError, NotARunError
from whorl.files import Stamp, files_by_step, stamp
from whorl.particles import Particles
from whorl.snapshots import open_sequences
from whorl.table_file import TableFile, read_table
from whorl.tables import TABLES, to_dataset

_SEQUENCES = ("snapshots", "slices")


class Run:
    """The outputs of a run. Each is read from disk when it is accessed, so it is up to date."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        if not (self.path / "deck.toml").is_file():
            raise NotARunError(f"{path} is not a run of whorl: {_why_not_a_run(self.path)}")
        self._rows: dict[Path, tuple[Stamp, TableFile]] = {}

    def __repr__(self) -> str:
        return f"<whorl.Run {self.path}: {', '.join(self.outputs)}>"

    @property
    def deck(self) -> Deck:
        """The full deck in effect, which is that of the latest restart."""
        return read_deck(self.path / "deck.toml")

    @property
    def outputs(self) -> list[str]:
        """The names of the outputs that have a file."""
        tables = [name for name in TABLES if (self.path / f"{name}.csv").is_file()]
        tables += ["diagnostics"] * any(self.path.glob("diagnostics/*.csv"))
        tables += ["particles"] * any(self.path.glob("particles/*.csv"))
        folders = (*_SEQUENCES, "checkpoints")
        return tables + [name for name in folders if files_by_step(self.path / name)]

    @property
    def series(self) -> xr.Dataset:
        """Box means, over time."""
        return self._dataset("series")

    @property
    def spectra(self) -> xr.Dataset:
        """Spectra, transfers and fluxes, over time and k."""
        return self._dataset("spectra")

    @property
    def statistics(self) -> xr.Dataset:
        """Extremes and moments, over time."""
        return self._dataset("statistics")

    @property
    def pdfs(self) -> xr.Dataset:
        """The centres of the bins and the densities in them, over time and bin."""
        return self._dataset("pdfs")

    @property
    def structure_functions(self) -> xr.Dataset:
        """Moments of increments, over time and r."""
        return self._dataset("structure_functions")

    @property
    def profiles(self) -> xr.Dataset:
        """Means over planes, over time and z."""
        return self._dataset("profiles")

    @property
    def probes(self) -> xr.Dataset:
        """Values at points, over time and probe, whose places are the coordinates x, y and z."""
        return with_complex_fields(self._dataset("probes"))

    @property
    def diagnostics(self) -> Diagnostics:
        """The deck's [diagnostics], as a mapping from each name to a Dataset."""
        return Diagnostics(self.path, self.deck, self._read_blocks)

    @property
    def particles(self) -> Particles:
        """The deck's [particles], as a mapping from each name to a Dataset of trajectories."""
        return Particles(self.path, self.deck, self._read_rows)

    @property
    def snapshots(self) -> xr.Dataset:
        """The snapshots over time, z, y and x. Only those on the newest one's grid are included."""
        return self._newest_sequence("snapshots")

    @property
    def slices(self) -> xr.Dataset:
        """The slices over time and their plane's axes, on the same points as the newest slice."""
        return self._newest_sequence("slices")

    def table(self, name: str) -> pd.DataFrame:
        """Returns a table's rows and columns as in its file, without a half-written last time."""
        if name not in TABLES:
            raise ValueError(f"there is no table {name!r}; the tables are {', '.join(TABLES)}")
        rows, complete_step = self._read_blocks(self.path / f"{name}.csv")
        rows = without_unfinished_block(
            rows, complete_step, lambda block: has_all_rows(block, name, self.deck)
        )
        if rows.empty:
            raise self._missing(name)
        return rows.copy()

    def sequences(self, name: str) -> list[xr.Dataset]:
        """Returns all "snapshots" or "slices", as one Dataset for each grid or plane in the run."""
        if name not in _SEQUENCES:
            raise ValueError(f"the sequences are {' and '.join(_SEQUENCES)}, not {name!r}")
        if found := open_sequences(self.path / name):
            return found
        raise self._missing(name)

    def checkpoint(
        self,
        step: int | None = None,
        *,
        n: int | Sequence[int] | None = None,
        fields: str | Iterable[str] | None = None,
    ) -> xr.Dataset:
        """Returns the newest checkpoint, or that of `step`, in real space; see read_checkpoint."""
        paths = files_by_step(self.path / "checkpoints")
        if not paths:
            raise MissingOutputError(f"{self.path} has no checkpoint; see output.checkpoints.keep")
        if step is not None and step not in paths:
            steps = ", ".join(map(str, paths))
            raise MissingOutputError(f"{self.path} has no checkpoint of step {step}, only {steps}")
        return read_checkpoint(paths[max(paths) if step is None else step], n, fields)

    def _read_rows(self, path: Path) -> pd.DataFrame:
        return self._read_file(path).rows

    def _read_blocks(self, path: Path) -> tuple[pd.DataFrame, float]:
        """Returns a table's rows, and the step up to which its blocks are known to be complete."""
        step = last_complete_step(self.path)  # first, as a live run may go on while it is read
        found = self._read_file(path)
        return found.rows, -math.inf if found.is_cut else step

    def _read_file(self, path: Path) -> TableFile:
        """Returns the whole lines of a table, which are none if there is no such file."""
        try:
            now = stamp(path)
            if path not in self._rows or self._rows[path][0] != now:
                self._rows[path] = now, read_table(path)
        except FileNotFoundError:
            return TableFile(pd.DataFrame())
        found = self._rows[path][1]
        if found.unfinished_step is not None and is_written(self.path, path, found.unfinished_step):
            warnings.warn(
                f"the last line of {path} has no line end, so it may be cut short and is left out; "
                "if it is whole, add one",
                stacklevel=4,
            )
        return found

    def _dataset(self, name: str) -> xr.Dataset:
        return to_dataset(self.table(name), *TABLES[name])

    def _newest_sequence(self, name: str) -> xr.Dataset:
        *others, newest = self.sequences(name)
        if others:
            warnings.warn(
                f"{self.path} also has {name} on other points, from before a restart; "
                f"sequences({name!r}) gives them all",
                stacklevel=3,
            )
        return newest

    def _missing(self, name: str) -> MissingOutputError:
        key = f"output.{name}.every"
        if self.deck.lookup(f"output.{name}.times"):
            key = f"output.{name}.times"
        every = self.deck.lookup(key, "never")
        if str(every).lower() == "never":
            return MissingOutputError(f"{self.path} has no {name}; set {key} to turn them on")
        return MissingOutputError(f"{self.path} has no {name} yet, though {key} = {every!r}")


def load(path: str | PathLike[str]) -> Run:
    """Opens a run's directory. The run may still be going."""
    return Run(path)


def _why_not_a_run(path: Path) -> str:
    if not path.exists():
        return "there is no such directory"
    if not path.is_dir():
        return "it is a file, and a run is a directory"
    inside = sorted(deck.parent.name for deck in path.glob("*/deck.toml"))
    return "it has no deck.toml" + (f"; the runs in it are {', '.join(inside)}" if inside else "")
