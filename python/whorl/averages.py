"""Averages outputs over time, assuming that a quantity changes linearly between two outputs."""

import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from whorl.errors import MissingOutputError

Data = TypeVar("Data", xr.Dataset, xr.DataArray)
Reals = NDArray[np.float64]

_VALUES_AT_ONCE = 1 << 22


def time_average(data: Data, start: float | None = None, end: float | None = None) -> Data:
    """Returns the time average from `start` to `end`, by default over all the outputs.

    The window is clipped to the times that have outputs. If `start` equals `end`, the result is
    the value at that time. An element that is sometimes NaN is averaged over the intervals where
    it is defined at both ends, or, if there are none, over its isolated values in the window.
    Snapshots are read a few at a time. The attribute `window` holds the times that were covered.
    """
    if "bin" in data.dims:
        raise ValueError("the bins of a PDF move with time; use whorl.average_pdf")
    if "time" not in data.coords:
        raise ValueError("there is no coordinate `time` to average over")
    if "time" not in data.dims:
        data = data.expand_dims("time").drop_vars("step", errors="ignore")
    window = _Window(data["time"].values, start, end)

    def average(array: xr.DataArray) -> xr.DataArray:
        if "time" not in array.dims:
            return array
        array = array.transpose("time", ...)
        first = array.isel(time=0, drop=True)
        mean = window.mean(lambda times: array.variable[times].values, first.size)
        return first.copy(data=mean)

    result = data.map(average, keep_attrs=True) if isinstance(data, xr.Dataset) else average(data)
    return result.assign_attrs(window=(window.start, window.end))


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
    window = _Window(pair["time"].values, start, end)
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


class _Window:
    """An interval of time, which averages the outputs in it and next to it."""

    def __init__(self, times: Reals, start: float | None, end: float | None) -> None:
        if len(times) == 0 or not (np.diff(times) > 0).all():
            raise ValueError("an average needs one time or more, in increasing order")
        self.times = times
        self.start = times[0].item() if start is None else self._snapped(start)
        self.end = times[-1].item() if end is None else self._snapped(end)
        if self.start > times[-1] or self.end < times[0]:
            raise ValueError(
                f"the window lies outside the outputs, which are from t = {times[0]:g} to "
                f"{times[-1]:g}"
            )
        if not self.start <= self.end:
            raise ValueError(f"the window from t = {start} to {end} runs backwards")
        self.start, self.end = np.clip([self.start, self.end], times[0], times[-1]).tolist()
        first = np.searchsorted(times, self.start, side="right") - 1
        self.outputs = range(first, np.searchsorted(times, self.end) + 1)

    def _snapped(self, time: float) -> float:
        """Moves a time onto an output's if they differ by round-off, like 0.3 and 0.1 + 0.2."""
        nearest = float(self.times[np.abs(self.times - time).argmin()])
        return nearest if abs(nearest - time) <= 1e-14 * abs(nearest) else time

    def mean(self, read: Callable[[slice], NDArray[Any]], size: int) -> NDArray[Any]:
        """Averages over the window by the trapezoidal rule.

        `read(block)` returns a slice of the outputs, with time as the first axis and `size` values
        at each time.
        """
        first, last = self.outputs[0], self.outputs[-1]
        stride = max(1, _VALUES_AT_ONCE // max(size, 1))
        total = duration = lone_total = lone_count = np.zeros(())
        previous = None
        for at in range(first, last + 1, stride):
            block = slice(at, min(at + stride, last + 1))
            values, times = read(block), self.times[block]
            inside = values[(self.start <= times) & (times <= self.end)]
            lone_total = lone_total + np.nansum(inside, axis=0, dtype=np.result_type(values, float))
            lone_count = lone_count + (~np.isnan(inside)).sum(axis=0)

            if previous is not None:
                values, times = np.concatenate([previous, values]), self.times[at - 1 : block.stop]
            previous = values[-1:]
            weight, fraction = self._intervals(times.reshape(-1, *[1] * (values.ndim - 1)))
            middle = (1 - fraction) * values[:-1] + fraction * values[1:]
            total = total + np.nansum(weight * middle, axis=0)
            duration = duration + (weight * ~np.isnan(middle)).sum(axis=0)
        spans = np.extract(duration > 0, duration)
        if spans.size and spans.min() < (1 - 1e-9) * spans.max():
            warnings.warn(
                f"some elements exist for only part of the time from t = {self.start:g} to "
                f"{self.end:g}, as after a change of grid, and are averaged over that part",
                stacklevel=2,
            )
        with np.errstate(invalid="ignore"):
            return np.where(duration > 0, total / duration, lone_total / lone_count)

    def _intervals(self, times: Reals) -> tuple[Reals, Reals]:
        """Returns the length and the middle of each interval's part inside the window.

        The middle is given as a fraction of the whole interval between two outputs.
        """
        ends = np.clip(times, self.start, self.end)
        weight = np.diff(ends, axis=0) if self.end > self.start else np.ones_like(ends[1:])
        return weight, ((ends[:-1] + ends[1:]) / 2 - times[:-1]) / np.diff(times, axis=0)
