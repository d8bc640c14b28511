"""Reads the sets of a deck's [particles]: their trajectories and their tables of statistics."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.core import indexing

from whorl.complex_fields import complex_names
from whorl.coordinates import unused_name
from whorl.deck import Deck
from whorl.errors import FormatError, MissingNameError, MissingOutputError
from whorl.files import Stamp, describe, files_by_step, open_hdf5, stamp
from whorl.lazy import LazyComplexDataset, LazyDataset, StoredFile
from whorl.tables import to_dataset

_FORMAT = "whorl-particles"
#: The dimensions of a tensor. A vector has the first two, and a scalar only the first.
_DIMENSIONS = ("particle", "component", "second_component")


class Particles(Mapping[str, xr.Dataset]):
    """The trajectories of a run's sets, by name. Values stay on disk until they are used.

    A set that writes no trajectories is not in the mapping, but it has `statistics`.
    """

    def __init__(self, run: Path, deck: Deck, read_rows: Callable[[Path], pd.DataFrame]) -> None:
        self._run = run
        self._folder = run / "particles"
        self._deck = deck
        self._read_rows = read_rows

    def __repr__(self) -> str:
        return f"<whorl.Particles: {', '.join(self.names) or 'none'}>"

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(path.name for path in self._folder.glob("*") if files_by_step(path)))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return any(name == known for known in self)

    @property
    def names(self) -> list[str]:
        """The names of the sets that have trajectories or statistics."""
        # The pattern leaves out the hidden files that editors and spreadsheets make.
        return sorted({*self, *(path.stem for path in self._folder.glob("[!.~]*.csv"))})

    def __getitem__(self, name: str) -> xr.Dataset:
        headers = []
        for path in files_by_step(self._folder / name).values() if name in self else ():
            with suppress(FileNotFoundError, MissingOutputError):  # a restart has just removed it
                headers.append(_cached_header(path, stamp(path)))
        if headers:
            return _join(headers).assign_attrs(name=name)
        entry = self._deck.get("particles", {}).get(name)
        if entry is not None and entry.get("every", "never") == "never" and not entry.get("times"):
            raise MissingNameError(
                f"{self._run} has no trajectories of {name}; set particles.{name}.every"
            )
        raise self._missing(name, "trajectories")

    def statistics(self, name: str) -> xr.Dataset:
        """Returns the averages over a set, over time and with the coordinate age."""
        return to_dataset(self.table(name)).set_coords("age").assign_attrs(name=name)

    def table(self, name: str) -> pd.DataFrame:
        """Returns the rows and columns of particles/NAME.csv, without a half-written last row."""
        path = self._folder / f"{name}.csv"
        rows = self._read_rows(path) if name in self.names else pd.DataFrame()
        if rows.empty:
            raise self._missing(name, "statistics")
        if lacking := {"age", "square_displacement"} - set(rows.select_dtypes("number")):
            raise FormatError(f"{path} is damaged: it has no column of numbers {min(lacking)}")
        return rows.copy()

    def _missing(self, name: str, what: str) -> MissingNameError:
        if name in self.names or name in self._deck.get("particles", {}):
            return MissingNameError(f"{self._run} has no {what} of the particles {name} yet")
        others = ", ".join(self.names)
        advice = f"it has {others}" if others else "[particles.NAME] in a deck adds some"
        return MissingNameError(f"{self._run} has no particles {name!r}; {advice}")


@dataclass(frozen=True)
class _Header(StoredFile):
    shapes: dict[str, tuple[int, ...]]


@functools.lru_cache(maxsize=16384)
def _cached_header(path: Path, _: Stamp) -> _Header:
    with open_hdf5(path, _FORMAT) as file:
        rows = file["position"].shape[:1]
        found = {n: item for n, item in file.items() if getattr(item, "shape", ())[:1] == rows}
        dtypes = {name: item.dtype for name, item in found.items()}
        return _Header(path, describe(file), dtypes, {n: item.shape for n, item in found.items()})


def _join(headers: Sequence[_Header]) -> xr.Dataset:
    newest = headers[-1]
    shapes = {name: shape for header in headers for name, shape in header.shapes.items()}
    count = shapes["position"][0]
    if other := next((h for h in headers if h.shapes["position"][0] != count), None):
        raise FormatError(f"{other.path} and {newest.path} hold different sets of particles")

    # A restart may have redefined a sample, say from a scalar to a vector. The newest one counts.
    files = [
        StoredFile(
            h.path, h.attributes, {n: t for n, t in h.dtypes.items() if h.shapes[n] == shapes[n]}
        )
        for h in headers
    ]
    arrays = {name: LazyDataset(name, files, shapes[name]) for name in sorted(shapes)}
    arrays |= {n: LazyComplexDataset(n, files, shapes[f"{n}_re"]) for n in complex_names(shapes)}

    times = np.array([header.attributes["time"] for header in headers])
    coords: dict[str, Any] = {
        "time": times,
        "step": ("time", [header.attributes["step"] for header in headers]),
        "age": ("time", times - [header.attributes["release_time"] for header in headers]),
        "particle": pd.RangeIndex(count),
    }
    rank = max(map(len, shapes.values()))
    coords |= {dimension: list("xyz") for dimension in _DIMENSIONS[1:rank]}
    # A sample may have the name of a coordinate, which then keeps it.
    renamed = {name: unused_name(name, "_sample", {*coords, *arrays}) for name in coords}
    variables = {
        renamed.get(name, name): xr.Variable(
            ("time", *_DIMENSIONS)[: array.ndim], indexing.LazilyIndexedArray(array)
        )
        for name, array in arrays.items()
    }
    attributes = {k: v for k, v in newest.attributes.items() if k not in ("time", "step")}
    return xr.Dataset(variables, coords, attributes)
