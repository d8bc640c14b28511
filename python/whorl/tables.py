"""Reshapes the rows of a table into a Dataset, over time and the table's own axis."""

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

#: Maps each table to the columns that distinguish the rows of one time.
TABLES: dict[str, list[str]] = {
    "series": [],
    "spectra": ["k"],
    "statistics": [],
    "pdfs": ["bin"],
    "structure_functions": ["r"],
    "profiles": ["z"],
    "probes": ["probe"],
}
_PLACE = ["x", "y", "z"]


def to_dataset(rows: pd.DataFrame, *axes: str) -> xr.Dataset:
    """Returns the columns over time and `axes`. Points that a time lacks are NaN at that time."""
    steps, first, when = np.unique(rows["step"], return_index=True, return_inverse=True)
    grid = xr.Dataset(coords={"time": rows["time"].to_numpy()[first], "step": ("time", steps)})
    dims, cells = ["time"], [when]
    for axis in axes:
        where, coords = _probes(rows) if axis == "probe" else _positions(rows, axis)
        grid = grid.assign_coords(coords.coords)
        dims.append(axis)
        cells.append(where)

    columns = {}
    for name in rows.select_dtypes("number").columns.drop(list(grid.coords), errors="ignore"):
        values = np.full([grid.sizes[dim] for dim in dims], np.nan)
        values[tuple(cells)] = rows[name]
        columns[name] = dims, values
    return grid.assign(columns)


def _positions(rows: pd.DataFrame, axis: str) -> tuple[NDArray[np.intp], xr.Dataset]:
    """Returns each row's index along the axis, merging points that differ only by round-off."""
    values, where = np.unique(rows[axis], return_inverse=True)
    is_new = np.append(True, np.diff(values) > 1e-12 * np.abs(values[1:]))
    return (np.cumsum(is_new) - 1)[where], xr.Dataset(coords={axis: values[is_new]})


def _probes(rows: pd.DataFrame) -> tuple[NDArray[np.intp], xr.Dataset]:
    """Numbers the probes by position, so a probe that a restart moves gets a new number."""
    places = rows[_PLACE].assign(copy=rows.groupby(["step", *_PLACE]).cumcount())
    where = np.asarray(places.groupby([*_PLACE, "copy"], sort=False).ngroup(), np.intp)
    distinct = places.drop_duplicates()
    coords = {name: ("probe", distinct[name].to_numpy()) for name in _PLACE}
    return where, xr.Dataset(coords={"probe": np.arange(len(distinct)), **coords})
