"""Finds and opens the files of a run, which may still be writing or removing them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from whorl.errors import FormatError, MissingOutputError

FORMAT_VERSION = 1

Stamp = tuple[int, int, int]


def stamp(path: Path) -> Stamp:
    """Returns a value that changes when the file is extended, truncated or replaced."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def files_by_step(folder: Path) -> dict[int, Path]:
    """Returns the finished files of a folder by step, in ascending order."""
    names = (re.fullmatch(r"step-(\d{9,})\.h5", path.name) for path in folder.glob("step-*.h5"))
    return dict(sorted((int(name[1]), folder / name[0]) for name in names if name))


@contextmanager
def open_hdf5(path: Path, *formats: str) -> Iterator[h5py.File]:
    """Opens an HDF5 file, and checks that its `format` attribute is one of `formats`.

    HDF5 is given a Python stream rather than a path, so that it cannot lock the file.
    """
    try:
        stream = path.open("rb")
    except FileNotFoundError:
        raise MissingOutputError(f"{path} does not exist, or its run has removed it") from None
    try:
        with stream, h5py.File(stream, "r") as file:
            _check_format(path, file, formats)
            yield file
    except (KeyError, OSError, RuntimeError) as error:
        raise FormatError(f"{path} is damaged, or is not HDF5: {error}") from error


def describe(file: h5py.File) -> dict[str, Any]:
    """Returns the attributes of the file's root as plain Python values."""
    values = {name: np.asarray(value).tolist() for name, value in file.attrs.items()}
    return {
        name: value.decode(errors="replace") if isinstance(value, bytes) else value
        for name, value in values.items()
    }


def _check_format(path: Path, file: h5py.File, formats: tuple[str, ...]) -> None:
    attributes = describe(file)
    found = attributes.get("format")
    if found not in formats:
        instead = f", but a {found}" if found else ""
        raise FormatError(f"{path} is not a {' or a '.join(formats)}{instead}")
    if attributes["format_version"] > FORMAT_VERSION:
        raise FormatError(
            f"{path} has format_version {attributes['format_version']}, and this package reads up "
            f"to {FORMAT_VERSION}; install the package of the whorl that wrote it"
        )
