"""Gives access to the outputs in a run's directory."""

import warnings
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd
import xarray as xr

from whorl.blocks import without_unfinished_block
from whorl.checkpoints import read_checkpoint
from whorl.complex_fields import with_complex_fields
from whorl.deck import Deck, read_deck
from whorl.errors import MissingOutputError, NotARunError
from whorl.files import Stamp, files_by_step, stamp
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
        self._rows: dict[str, tuple[Stamp, TableFile]] = {}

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
        path = self.path / f"{name}.csv"
        try:
            now = stamp(path)
            if name not in self._rows or self._rows[name][0] != now:
                self._rows[name] = now, read_table(path)
        except FileNotFoundError:
            raise self._missing(name) from None
        found = self._rows[name][1]
        if found.unfinished_step is not None and self._has_passed(found.unfinished_step):
            warnings.warn(
                f"the last line of {path} has no line end, so it may be cut short and is left out; "
                "if it is whole, add one",
                stacklevel=2,
            )
        rows = without_unfinished_block(found.rows, name, self.deck)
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

    def _has_passed(self, step: int) -> bool:
        """Returns whether a checkpoint shows that the run has written all rows up to this step."""
        return step <= max(files_by_step(self.path / "checkpoints"), default=-1)

    def _dataset(self, name: str) -> xr.Dataset:
        return to_dataset(self.table(name), TABLES[name])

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
