"""Averages outputs over time, assuming that a quantity changes linearly between two outputs."""

from typing import TypeVar

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from whorl.bins import binned_axes, on_common_bins
from whorl.errors import MissingOutputError
from whorl.window import Reals, TimeWindow

Data = TypeVar("Data", xr.Dataset, xr.DataArray)


def time_average(data: Data, start: float | None = None, end: float | None = None) -> Data:
    """Returns the time average from `start` to `end`, by default over all the outputs.

    The window is clipped to the times that have outputs. If `start` equals `end`, the result is
    the value at that time. An element that is sometimes NaN is averaged over the intervals where
    it is defined at both ends, or, if there are none, over its isolated values in the window.
    Snapshots are read a few at a time. The attribute `window` holds the times that were covered.

    A diagnostic with bins is first put on common bins, whose centres are the result's dimensions.
    A conditional mean weights each time by its count.
    """
    record, window = over_time(data, start, end)
    return mean_over(record, window, is_conditional="given" in binned_axes(data))


def mean_over(data: Data, window: TimeWindow, *, is_conditional: bool) -> Data:
    """Averages what `over_time` has returned."""

    def average(array: xr.DataArray) -> xr.DataArray:
        if "time" not in array.dims:
            return array
        array = array.transpose("time", ...)
        first = array.isel(time=0, drop=True)
        mean = window.mean(lambda times: array.variable[times].values, first.size)
        return first.copy(data=mean)

    result = data.map(average, keep_attrs=True) if isinstance(data, xr.Dataset) else average(data)
    if is_conditional and isinstance(result, xr.Dataset):
        result["mean"] = result["mean"] / result["count"].where(result["count"] > 0)
    return result.assign_attrs(window=(window.start, window.end))


def over_time(data: Data, start: float | None, end: float | None) -> tuple[Data, TimeWindow]:
    """Returns the data in a form that can be averaged element by element, and the window.

    In that form, the `mean` of a conditional diagnostic is the sum over each bin.
    """
    axes = binned_axes(data)
    if "bin" in data.dims and not axes:
        raise ValueError("the bins of a PDF move with time; use whorl.average_pdf")
    if "time" not in data.coords:
        raise ValueError("there is no coordinate `time` to average over")
    if "time" not in data.dims:
        data = data.expand_dims("time").drop_vars("step", errors="ignore")
    window = TimeWindow(data["time"].values, start, end)
    if not axes:
        return data, window

    data = data.isel(time=list(window.outputs))
    window = TimeWindow(data["time"].values, window.start, window.end)
    if "given" not in axes:
        if isinstance(data, xr.DataArray):
            return on_common_bins(data, is_density=True), window
        return xr.Dataset(
            {"density": on_common_bins(data["density"], is_density=True)}, attrs=data.attrs
        ), window
    if isinstance(data, xr.DataArray) or not {"mean", "count"} <= set(data):
        raise ValueError("a conditional mean is weighted by its count; average its whole Dataset")
    count = data["count"]
    totals = {"mean": (data["mean"] * count).where(count != 0, 0), "count": count}
    common = {name: on_common_bins(total, is_density=False) for name, total in totals.items()}
    return xr.Dataset(common, attrs=data.attrs), window


def average_pdf(
    pdfs: xr.Dataset,
    quantity: str,
    start: float | None = None,
    end: float | None = None,
    bins: int | ArrayLike | None = None,
) -> xr.DataArray:
    """Returns the probability density of a quantity, averaged over time as in `time_average`.

    The bins of a PDF change with time, so all times are first put on common bins, whose centres
    are the result's coordinate. `bins` is their number or their edges. By default there are as
    many as at one time, and they span every value in the window. Each original bin shares its
    probability among the common bins that it overlaps.
    """
    if f"{quantity}_density" not in pdfs:
        known = [str(name) for name in pdfs if f"{name}_density" in pdfs]
        raise MissingOutputError(f"there is no PDF of {quantity}, only of {', '.join(known)}")
    pair = pdfs[[quantity, f"{quantity}_density"]]
    if "time" not in pair.dims:
        pair = pair.expand_dims("time")
    window = TimeWindow(pair["time"].values, start, end)
    centres, densities = (pair[name].transpose("time", "bin").values for name in pair)
    sums = {i: found for i in window.outputs if (found := _cumulative(centres[i], densities[i]))}
    if not sums:
        raise MissingOutputError(
            f"{quantity} has no PDF in that time: it is uniform, or was not written"
        )

    old_edges = [edges for edges, _ in sums.values()]
    edges = np.histogram_bin_edges(
        np.concatenate(old_edges), max(map(len, old_edges)) - 1 if bins is None else bins
    )
    rebinned = np.full((len(centres), len(edges) - 1), np.nan)
    for i, cumulative in sums.items():
        rebinned[i] = np.diff(np.interp(edges, *cumulative)) / np.diff(edges)
    return xr.DataArray(
        window.mean(rebinned.__getitem__, len(edges)),
        coords={quantity: (edges[:-1] + edges[1:]) / 2, "bin_width": (quantity, np.diff(edges))},
        dims=[quantity],
        name="density",
        attrs={"window": (window.start, window.end)},
    )


def _cumulative(centres: Reals, density: Reals) -> tuple[Reals, Reals] | None:
    """Returns the edges of one time's bins, and the cumulative probability at each edge."""
    centres, density = centres[np.isfinite(density)], density[np.isfinite(density)]
    if not density.any():
        return None
    width = np.ptp(centres) / (len(centres) - 1) if len(centres) > 1 else 1 / density[0]
    if width <= 4 * np.spacing(np.abs(centres).max()):
        return None  # the quantity is constant, apart from round-off
    edges = centres[0] + width * (np.arange(len(centres) + 1) - 0.5)
    return edges, np.append(0, np.cumsum(density)) * width
