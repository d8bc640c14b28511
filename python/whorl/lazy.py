"""Joins a dataset of several HDF5 files into one array over time, which is read on demand."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from whorl.complex_fields import parts_of
from whorl.errors import MissingOutputError
from whorl.files import describe, open_hdf5


@dataclass(frozen=True)
class StoredFile:
    """A file's root attributes and the types of its datasets, as they were when it was opened."""

    path: Path
    attributes: dict[str, Any]
    dtypes: dict[str, np.dtype[Any]]


class LazyDataset(BackendArray):
    """One dataset across several files, with time first. It is NaN where a file lacks it."""

    def __init__(self, name: str, files: Sequence[StoredFile], shape: tuple[int, ...]) -> None:
        self.name = name
        self.files = files
        self.shape = (len(files), *shape)
        self.dtype = np.result_type(*{f.dtypes[name] for f in files if name in f.dtypes})

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:  # noqa: ANN401
        support = indexing.IndexingSupport.OUTER_1VECTOR
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        times, *indices = (np.arange(n)[part] for n, part in zip(self.shape, key, strict=True))
        shape = [index.size for index in indices if index.ndim]
        values = np.full([times.size, *shape], np.nan, self.dtype)
        for row, time in enumerate(times.flat):
            stored = self.files[time]
            if self.name not in stored.dtypes or values.size == 0:
                continue
            with open_hdf5(stored.path, stored.attributes["format"]) as file:
                if describe(file) != stored.attributes or self.name not in file:
                    raise MissingOutputError(f"the run has replaced {stored.path}; open it again")
                values[row] = file[self.name][key[1:]]
        return values.reshape([*times.shape, *shape])


class LazyComplexDataset(LazyDataset):
    """A complex array, which is read from the datasets of its two parts."""

    def __init__(self, name: str, files: Sequence[StoredFile], shape: tuple[int, ...]) -> None:
        self.parts = [LazyDataset(part, files, shape) for part in parts_of(name)]
        self.shape = self.parts[0].shape
        self.dtype = np.result_type(self.parts[0].dtype, np.complex64)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        real, imaginary = (part._read(key) for part in self.parts)
        values = real.astype(self.dtype)
        values.imag = imaginary
        return values
