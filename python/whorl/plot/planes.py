"""Finds a run's slices, and the field on them that a picture or a movie shows."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import xarray as xr

from whorl.errors import MissingOutputError
from whorl.plot.panel import plain
from whorl.plot.subject import Subject

_SYMBOLS = {"vorticity": r"\omega", "current": "j", "u": "u", "b": "b"}
#: The endings of the datasets of a tensor, of a derived or defined vector, and of an evolved one.
_ENDINGS = (
    [f"_{i}{j}" for i, j in product("xyz", repeat=2)],
    ["_x", "_y", "_z"],
    ["x", "y", "z"],
)


def plane_sequences(subject: Subject) -> list[xr.Dataset]:
    """Returns the slices, or else the first plane of the snapshots, with the newest last."""
    try:
        return subject.run.sequences("slices")
    except MissingOutputError:
        if "snapshots" not in subject.run.outputs:
            raise
    return [
        sequence.isel({min("zyx", key=lambda axis: sequence.sizes[axis] > 1): 0})
        for sequence in subject.run.sequences("snapshots")
    ]


def without_absent_fields(plane: xr.Dataset) -> xr.Dataset:
    """Drops the fields that this time lacks, since a restart may have changed them."""
    # A formula may be undefined at some points, so one point can only show that a field is there.
    return plane[[n for n in plane if plane[n][0, 0].notnull() or plane[n].notnull().any()]]


def best_field(subject: Subject, plane: xr.Dataset) -> str:
    """Returns the field that best shows the flow: a scalar, or else the current or vorticity."""
    scalars = [field.name for field in subject.fields if not field.is_u_or_b]
    curls = [name + "_z" * subject.is_plane for name in ("current", "vorticity")]
    names = [n for n in (*scalars, *curls, *subject.deck.get("define", {})) if has_field(plane, n)]
    names += map(str, plane)
    if not names:
        raise MissingOutputError(f"the slice of {subject.label} is undefined everywhere")
    fields = ((name, field_on(plane, name)[0]) for name in names)
    return next((name for name, values in fields if values.max() > values.min()), names[0])


def has_field(plane: xr.Dataset, name: str) -> bool:
    return name in plane.data_vars or bool(_components(plane, name))


def field_on(plane: xr.Dataset, name: str) -> tuple[xr.DataArray, str]:
    """Returns a real field, or the magnitude of any other, and its label."""
    if not has_field(plane, name):
        raise ValueError(f"the slice has no {name}, only {', '.join(map(str, plane))}")
    if name not in plane.data_vars:
        label = f"$|{_SYMBOLS[name]}|$" if name in _SYMBOLS else f"|{plain(name)}|"
        return _magnitude(plane[part] for part in _components(plane, name)), label
    if plane[name].dtype.kind == "c":
        return abs(plane[name]), f"|{plain(name)}|"
    for vector, symbol in _SYMBOLS.items():
        if name in _components(plane, vector):
            return plane[name].compute(), f"${symbol}_{name[-1]}$"
    return plane[name].compute(), plain(name)


def _components(plane: xr.Dataset, name: str) -> list[str]:
    """Returns the datasets of a vector or a tensor, or nothing if the plane has no such field."""
    candidates = ([name + ending for ending in endings] for endings in _ENDINGS)
    return next((parts for parts in candidates if all(part in plane for part in parts)), [])


def _magnitude(components: Iterable[xr.DataArray]) -> xr.DataArray:
    first, *others = (abs(component) for component in components)
    return first.copy(data=np.hypot.reduce([first.values, *(other.values for other in others)]))
