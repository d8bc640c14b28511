"""Opens snapshots and slices as Datasets whose values stay on disk until they are used."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.core import indexing

from whorl.complex_fields import complex_names
from whorl.coordinates import with_box_strain
from whorl.errors import MissingOutputError
from whorl.files import Stamp, describe, files_by_step, open_hdf5, stamp
from whorl.lazy import LazyComplexDataset, LazyDataset, StoredFile

_FORMATS = ("whorl-snapshot", "whorl-slice")
_AXES = ("z", "y", "x")
_PER_FILE = ("time", "step", "strain")


@dataclass(frozen=True)
class _Header(StoredFile):
    """Everything in a snapshot or slice file except the values of its fields."""

    points: tuple[NDArray[np.float64], ...]  # along z, y and x

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.points))


def open_snapshot(path: str | PathLike[str]) -> xr.Dataset:
    """Opens one snapshot, over (z, y, x), or one slice, over the two axes of its plane."""
    return _join([_read_header(Path(path).absolute())]).isel(time=0)


def open_sequences(folder: Path) -> list[xr.Dataset]:
    """Returns a Dataset over time for each set of points in a folder, with the newest last."""
    groups: dict[tuple[bytes, ...], list[_Header]] = {}
    for path in files_by_step(folder).values():
        try:
            header = _cached_header(path, stamp(path))
        except (FileNotFoundError, MissingOutputError):
            continue  # a restart has just removed it
        points = tuple(axis.tobytes() for axis in header.points)
        groups[points] = [*groups.pop(points, []), header]
    return [_join(headers) for headers in groups.values()]


def _read_header(path: Path) -> _Header:
    with open_hdf5(path, *_FORMATS) as file:
        dtypes = {name: item.dtype for name, item in file.items() if getattr(item, "ndim", 0) == 3}
        return _Header(path, describe(file), dtypes, tuple(file[axis][()] for axis in _AXES))


@functools.lru_cache(maxsize=4096)
def _cached_header(path: Path, _: Stamp) -> _Header:
    return _read_header(path)


def _join(headers: Sequence[_Header]) -> xr.Dataset:
    newest = headers[-1]
    names = sorted({name for header in headers for name in header.dtypes})
    fields = {name: LazyDataset(name, headers, newest.shape) for name in names}
    fields |= {n: LazyComplexDataset(n, headers, newest.shape) for n in complex_names(names)}
    dataset = xr.Dataset(
        {
            name: xr.Variable(("time", *_AXES), indexing.LazilyIndexedArray(field))
            for name, field in fields.items()
        },
        coords={
            "time": [header.attributes["time"] for header in headers],
            "step": ("time", [header.attributes["step"] for header in headers]),
            **dict(zip(_AXES, newest.points, strict=True)),
        },
        attrs={key: value for key, value in newest.attributes.items() if key not in _PER_FILE},
    )
    if any("strain" in header.attributes for header in headers):
        strains = [header.attributes.get("strain", 0.0) for header in headers]
        dataset = with_box_strain(dataset, xr.Variable("time", strains))
    if newest.attributes["format"] != "whorl-slice":
        return dataset
    # Drop the slice's normal axis. In a 2D flow z also has one point, so among the axes with one
    # point, the normal is the one along which the full grid is largest.
    n = dict(zip("xyz", newest.attributes["n"], strict=True))
    return dataset.squeeze(max((a for a in _AXES if dataset.sizes[a] == 1), key=n.__getitem__))
