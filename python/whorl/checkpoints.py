"""Reads a checkpoint's Fourier coefficients into real space."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from whorl.complex_fields import complex_names, parts_of, with_complex_fields
from whorl.coordinates import with_box_strain
from whorl.errors import FormatError, MissingOutputError
from whorl.files import describe, open_hdf5

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def read_checkpoint(
    path: str | PathLike[str],
    n: int | Sequence[int] | None = None,
    fields: str | Iterable[str] | None = None,
) -> xr.Dataset:
    """Returns a checkpoint's fields over (z, y, x), in the run's precision.

    The fields are verified against their checksums. `n` resamples them to another grid, given as
    (nx, ny, nz) or as one size for every axis that has more than one point. Modes at or above that
    grid's Nyquist wavenumber are dropped. `fields` selects fields or components, such as "u" or
    "bz". A complex field psi comes with its parts psi_re and psi_im.
    """
    with open_hdf5(Path(path), "whorl-checkpoint") as file:
        attributes = describe(file)
        sizes = _grid(n, attributes["n"])
        carried = dict(file["carried"].attrs)
        strain = float(carried.get("strain", 0))
        slide = strain * attributes["length"][2] / attributes["length"][0]
        values = {}
        for name in _components(fields, list(file["spectral"])):
            stored = file["spectral"][name]
            modes = stored[()]
            if _checksum(modes) != int(stored.attrs["checksum"]) % 2**64:
                raise FormatError(f"{path} is damaged: {name} does not match its checksum")
            values[name] = (("z", "y", "x"), _to_points(modes, sizes, slide))

    coords = {name: attributes.pop(name) for name in ("time", "step")}
    for axis, size, length in zip("xyz", sizes, attributes["length"], strict=True):
        coords[axis] = np.arange(size) * length / size
    dataset = with_complex_fields(xr.Dataset(values, coords, attributes | {"n": sizes}))
    return with_box_strain(dataset, xr.Variable((), strain)) if "strain" in carried else dataset


def _grid(n: int | Sequence[int] | None, own: list[int]) -> list[int]:
    if n is None:
        return own
    sizes = np.where(np.array(own) == 1, 1, n) if np.ndim(n) == 0 else np.array(n)
    if sizes.shape != (3,) or sizes.dtype.kind not in "iu" or sizes.min() < 1:
        raise ValueError(f"n must be a whole number from 1 up, or three of them, not {n!r}")
    return [int(size) for size in sizes]


def _components(fields: str | Iterable[str] | None, stored: list[str]) -> list[str]:
    if fields is None:
        return stored
    names = []
    for field in [fields] if isinstance(fields, str) else fields:
        parts = [field] if field in stored else [field + axis for axis in "xyz"]
        if field in complex_names(stored):
            parts = parts_of(field)
        if not set(parts) <= set(stored):
            raise MissingOutputError(f"the checkpoint has no {field}, only {', '.join(stored)}")
        names += parts
    return names


def _checksum(modes: NDArray[Any]) -> int:
    total = 0
    for index, plane in enumerate(modes):
        bits = plane.astype(np.complex128).ravel().view(np.uint64)
        place = np.arange(index * bits.size, (index + 1) * bits.size, dtype=np.uint64)
        z = bits + _GOLDEN * place + _GOLDEN
        z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        total += int((z ^ z >> np.uint64(31)).sum())
    return total % 2**64


def _to_points(modes: NDArray[Any], n: list[int], slide: float) -> NDArray[Any]:
    """Transforms to real space one axis at a time, so lines of zeros are never transformed.

    The top of a sheared box has moved past its bottom by `slide` times its length.
    """
    values = modes[:, :, : (n[0] + 1) // 2]
    for axis, size in ((0, n[2]), (1, n[1])):
        cut = min(values.shape[axis] // 2, (size - 1) // 2)
        kept = np.arange(-cut, cut + 1)
        lines = np.moveaxis(values, axis, 0)
        padded = np.zeros((size, *lines.shape[1:]), lines.dtype)
        padded[kept] = lines[kept]
        values = np.moveaxis(np.fft.ifft(padded, axis=0, norm="forward"), 0, axis)
    if slide != 0:
        turns = slide * np.arange(n[2])[:, None, None] / n[2] * np.arange(values.shape[2])
        values *= np.exp(-2j * np.pi * turns)
    return np.fft.irfft(values, n[0], norm="forward").astype(modes.real.dtype, copy=False)
