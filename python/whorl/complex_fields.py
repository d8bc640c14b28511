"""Joins the two real components in which whorl stores a complex field."""

from collections.abc import Collection, Hashable

import xarray as xr


def parts_of(name: str) -> list[str]:
    """Returns the names of the real and the imaginary part."""
    return [f"{name}_re", f"{name}_im"]


def complex_names(stored: Collection[Hashable]) -> list[str]:
    """Returns each NAME that is not stored itself, but whose two parts are."""
    stems = [str(name).removesuffix("_re") for name in stored]
    return [s for s in stems if s not in stored and all(part in stored for part in parts_of(s))]


def with_complex_fields(data: xr.Dataset) -> xr.Dataset:
    """Adds NAME = NAME_re + i NAME_im for each such pair of variables."""
    pairs = {name: parts_of(name) for name in complex_names(data.data_vars)}
    return data.assign({name: data[re] + 1j * data[im] for name, (re, im) in pairs.items()})
