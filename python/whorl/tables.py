"""Folds the rows of a table into a Dataset, over time and the table's own axis."""

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

#: Each table, and the column that tells apart the rows of one time.
TABLES = {
    "series": None,
    "spectra": "k",
    "statistics": None,
    "pdfs": "bin",
    "structure_functions": "r",
    "profiles": "z",
    "probes": "probe",
}
_PLACE = ["x", "y", "z"]


def to_dataset(rows: pd.DataFrame, axis: str | None) -> xr.Dataset:
    """The columns over time, and over `axis`. What only some times have is NaN at the others."""
    steps, first, when = np.unique(rows["step"], return_index=True, return_inverse=True)
    grid = xr.Dataset(coords={"time": rows["time"].to_numpy()[first], "step": ("time", steps)})
    dims, cells = ["time"], [when]
    if axis is not None:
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
    """Each row's index along the axis. Points of two grids are one if only rounding parts them."""
    values, where = np.unique(rows[axis], return_inverse=True)
    is_new = np.append(True, np.diff(values) > 1e-12 * np.abs(values[1:]))
    return (np.cumsum(is_new) - 1)[where], xr.Dataset(coords={axis: values[is_new]})


def _probes(rows: pd.DataFrame) -> tuple[NDArray[np.intp], xr.Dataset]:
    """A probe is a place, so one that a restart moves becomes a new one, with the next number."""
    places = rows[_PLACE].assign(copy=rows.groupby(["step", *_PLACE]).cumcount())
    where = np.asarray(places.groupby([*_PLACE, "copy"], sort=False).ngroup(), np.intp)
    distinct = places.drop_duplicates()
    coords = {name: ("probe", distinct[name].to_numpy()) for name in _PLACE}
    return where, xr.Dataset(coords={"probe": np.arange(len(distinct)), **coords})
