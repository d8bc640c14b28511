"""Opens snapshots and slices as Datasets whose values stay on disk until they are used."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from whorl.complex_fields import complex_names, parts_of
from whorl.errors import MissingOutputError
from whorl.files import Stamp, describe, files_by_step, open_hdf5, stamp

_FORMATS = ("whorl-snapshot", "whorl-slice")
_AXES = ("z", "y", "x")


@dataclass(frozen=True)
class _Header:
    """Everything in a snapshot or slice file except the values of its fields."""

    path: Path
    attributes: dict[str, Any]
    points: tuple[NDArray[np.float64], ...]  # along z, y and x
    dtypes: dict[str, np.dtype[Any]]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.points))


class _LazyField(BackendArray):
    """One field across several files, as [time][z][y][x]. It is NaN where a file lacks it."""

    def __init__(self, name: str, headers: Sequence[_Header]) -> None:
        self.name = name
        self.headers = headers
        self.shape = (len(headers), *headers[0].shape)
        self.dtype = np.result_type(*{h.dtypes[name] for h in headers if name in h.dtypes})

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:  # noqa: ANN401
        support = indexing.IndexingSupport.OUTER_1VECTOR
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        times, *indices = (np.arange(n)[part] for n, part in zip(self.shape, key, strict=True))
        shape = [index.size for index in indices if index.ndim]
        values = np.full([times.size, *shape], np.nan, self.dtype)
        for row, time in enumerate(times.flat):
            header = self.headers[time]
            if self.name not in header.dtypes or values.size == 0:
                continue
            with open_hdf5(header.path, *_FORMATS) as file:
                if describe(file) != header.attributes or self.name not in file:
                    raise MissingOutputError(f"the run has replaced {header.path}; open it again")
                values[row] = file[self.name][key[1:]]
        return values.reshape([*times.shape, *shape])


class _LazyComplexField(_LazyField):
    """A complex field, which is read from the datasets of its two parts."""

    def __init__(self, name: str, headers: Sequence[_Header]) -> None:
        self.parts = [_LazyField(part, headers) for part in parts_of(name)]
        self.shape = self.parts[0].shape
        self.dtype = np.result_type(self.parts[0].dtype, np.complex64)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        real, imaginary = (part._read(key) for part in self.parts)
        values = real.astype(self.dtype)
        values.imag = imaginary
        return values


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
        return _Header(path, describe(file), tuple(file[axis][()] for axis in _AXES), dtypes)


@functools.lru_cache(maxsize=4096)
def _cached_header(path: Path, _: Stamp) -> _Header:
    return _read_header(path)


def _join(headers: Sequence[_Header]) -> xr.Dataset:
    newest = headers[-1]
    names = sorted({name for header in headers for name in header.dtypes})
    fields = {name: _LazyField(name, headers) for name in names}
    fields |= {name: _LazyComplexField(name, headers) for name in complex_names(names)}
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
        attrs={
            key: value for key, value in newest.attributes.items() if key not in ("time", "step")
        },
    )
    if newest.attributes["format"] != "whorl-slice":
        return dataset
    # Drop the slice's normal axis. In a 2D flow z also has one point, so among the axes with one
    # point, the normal is the one along which the full grid is largest.
    n = dict(zip("xyz", newest.attributes["n"], strict=True))
    return dataset.squeeze(max((a for a in _AXES if dataset.sizes[a] == 1), key=n.__getitem__))
