"""Puts the histograms of several times on common bins, so that they can be averaged.

Without a `range`, the bins of a diagnostic span each time's own values. Each such bin shares its
contents among the common bins in proportion to their overlap.
"""

import numpy as np
import xarray as xr

from whorl.window import Reals

#: Maps each coordinate that holds the centres of bins to the dimension that numbers them.
BIN_DIMENSIONS = {"value": "bin", "with_value": "with_bin", "given": "bin"}


class MovingBinError(ValueError):
    """A PDF has one bin and no fixed range, so its centres do not tell the width of the bin."""


def binned_axes(data: xr.Dataset | xr.DataArray) -> list[str]:
    """Returns the coordinates of a diagnostic's bins, or nothing for any other data."""
    return [
        axis for axis, dim in BIN_DIMENSIONS.items() if axis in data.coords and dim in data.dims
    ]


def on_common_bins(values: xr.DataArray, *, is_density: bool) -> xr.DataArray:
    """Returns densities, or else totals of each bin, over time and the centres of common bins.

    Bins that never move are kept. Otherwise the common bins are as many, and span all of them.
    """
    for axis in binned_axes(values):
        dim = BIN_DIMENSIONS[axis]
        values = values.transpose("time", dim, ...)
        centres = values[axis].broadcast_like(values["time"]).transpose("time", dim).values
        centres, contents = _rebin(centres, values.values, is_density)
        values = values.drop_vars([axis, dim], errors="ignore").isel({dim: slice(len(centres))})
        values = values.copy(data=contents).rename({dim: axis}).assign_coords({axis: centres})
    return values.transpose("time", *(axis for axis in BIN_DIMENSIONS if axis in values.dims), ...)


def _rebin(centres: Reals, values: Reals, is_density: bool) -> tuple[Reals, Reals]:
    """Returns common centres and the values on them. The arguments are over time and bin."""
    counts = np.isfinite(centres).sum(axis=1)  # a restart may have changed the number of bins
    has_bins = (counts > 0) & np.isfinite(values).reshape(len(values), -1).any(axis=1)
    times = np.flatnonzero(has_bins)
    if times.size == 0:
        return centres[0], values
    first = centres[times[0]]
    if all(np.array_equal(centres[time], first, equal_nan=True) for time in times):
        return first[: counts[times[0]]], values[:, : counts[times[0]]]

    lowest, highest = centres[times, 0], centres[times, counts[times] - 1]
    widths = (highest - lowest) / np.maximum(counts[times] - 1, 1)
    if is_density and (counts[times] == 1).any():
        raise MovingBinError("a PDF with a single bin that moves cannot be averaged; use more bins")
    edges = np.linspace((lowest - widths / 2).min(), (highest + widths / 2).max(), counts.max() + 1)
    result = np.full((len(values), len(edges) - 1, *values.shape[2:]), np.nan)
    for time, low, width in zip(times, lowest - widths / 2, widths, strict=True):
        contents = np.nan_to_num(values[time, : counts[time]])
        if width > 0:
            places = np.clip((edges - low) / width, 0, len(contents))
        else:  # the quantity is uniform, so everything goes to the common bin that holds its value
            places = np.append(edges[:-1] > low, True) * float(len(contents))
        scale = width / (edges[1] - edges[0]) if is_density else 1
        result[time] = scale * np.diff(_total_below(places, contents), axis=0)
    return (edges[:-1] + edges[1:]) / 2, result


def _total_below(places: Reals, contents: Reals) -> Reals:
    """Sums the contents of the bins up to each place, which is a fractional number of bins."""
    totals = np.concatenate([np.zeros_like(contents[:1]), np.cumsum(contents, axis=0)])
    nearest = np.round(places)  # so that round-off moves nothing across an edge that both share
    places = np.where(np.abs(places - nearest) < 1e-9, nearest, places)
    index = np.minimum(places.astype(int), len(contents) - 1)
    fraction = (places - index).reshape(-1, *[1] * (contents.ndim - 1))
    below: Reals = totals[index] + fraction * contents[index]
    return below
