"""Computes statistics along trajectories: autocorrelations and structure functions over lags.

Each lag is averaged over all particles, and over all pairs of outputs that are that far apart.
Nothing is interpolated in time, because that would smooth the increments at the shortest lags.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from whorl.window import VALUES_AT_ONCE, Reals, TimeWindow

Indices = NDArray[np.intp]

#: Outputs count as evenly spaced if no interval differs from a multiple of the spacing by more
#: than this fraction of the spacing.
_EVEN = 1e-6
#: Lags that vary by more than this fraction of themselves earn a warning.
_WIDEST_SPREAD = 0.1


def lagrangian_autocorrelation(
    data: xr.DataArray,
    start: float | None = None,
    end: float | None = None,
    *,
    max_lag: float | None = None,
) -> xr.DataArray:
    """Returns <f'(t) f'(t + lag)> / <f'^2> over lag, for each component of a variable of a set.

    f' is the departure from the mean over the particles and the outputs from `start` to `end`.
    `max_lag` is by default half of that time. A component that is constant gives NaN.
    """
    record = _Record(data, start, end, max_lag)
    # Sums are taken about one of the values, so that a large mean does not swamp the variance.
    origin = record.data[0, 0].values
    total = np.zeros(origin.shape)
    products, sums = np.zeros((2, len(record.pairs), *origin.shape))
    for block in record.blocks():
        values = block - origin
        at_each_time = values.sum(axis=1)
        total += at_each_time.sum(axis=0)
        for number, (earlier, later) in enumerate(record.pairs):
            products[number] += np.einsum("tp...,tp...->...", values[earlier], values[later])
            sums[number] += (at_each_time[earlier] + at_each_time[later]).sum(axis=0)
    mean = total / record.samples.flat[0]
    covariance = (products - mean * sums) / record.samples + mean**2
    with np.errstate(invalid="ignore"):
        return record.over_lag(covariance / covariance[0])


def lagrangian_structure_functions(
    data: xr.DataArray,
    start: float | None = None,
    end: float | None = None,
    *,
    orders: Sequence[float] = (2, 4, 6),
    max_lag: float | None = None,
) -> xr.DataArray:
    """Returns <|f(t + lag) - f(t)|^order> over order and lag, for each component of a variable.

    The other arguments are those of `lagrangian_autocorrelation`.
    """
    if not len(orders) or not all(0 < order < math.inf for order in orders):
        raise ValueError(f"the orders must be positive numbers, not {orders}")
    record = _Record(data, start, end, max_lag)
    sums = np.zeros((len(orders), len(record.pairs), *record.data.shape[2:]))
    for values in record.blocks():
        for number, (earlier, later) in enumerate(record.pairs):
            squares = (values[later] - values[earlier]) ** 2
            for row, order in enumerate(orders):
                sums[row, number] += np.einsum("tp...->...", _power(squares, order / 2))
    each = [record.over_lag(moments / record.samples) for moments in sums]
    return xr.concat(each, xr.DataArray(list(orders), dims="order"))


def _power(values: Reals, exponent: float) -> Reals:
    """Multiplies out the low powers, which is many times faster than pow."""
    if exponent in (2, 3, 4):
        return values * _power(values, exponent - 1)
    return values if exponent == 1 else values**exponent


class _Record:
    """A variable's outputs within a window, and the pairs of them that make up each lag."""

    def __init__(
        self, data: xr.DataArray, start: float | None, end: float | None, max_lag: float | None
    ) -> None:
        if not isinstance(data, xr.DataArray) or not {"time", "particle"} <= set(data.dims):
            raise ValueError(
                'give one variable over time and particle, such as run.particles["NAME"].velocity'
            )
        if data.dtype.kind not in "biuf" or data.size == 0:
            raise ValueError("give real values; for a complex sample, take NAME_re or NAME_im")
        window = TimeWindow(data["time"].values, start, end)
        self.data = data.sel(time=slice(window.start, window.end))
        self.data = self.data.transpose("time", "particle", ...)
        times = self.data["time"].values
        if len(times) < 2:
            raise ValueError(f"a lag needs two outputs or more, and the window has {len(times)}")
        self.window = float(times[0]), float(times[-1])

        self.pairs = _pairs_by_lag(times, max_lag)
        lags = [times[later] - times[earlier] for earlier, later in self.pairs]
        self.lags = np.array([each.mean() for each in lags])
        self.spreads = np.array([each.std() for each in lags])
        self.counts = np.array([len(each) for each in lags])
        #: How many values are summed at each lag, in a shape that divides the sums.
        self.samples = (self.counts * data.sizes["particle"]).reshape(-1, *[1] * (data.ndim - 2))
        if (spread := np.max(self.spreads[1:] / self.lags[1:])) > _WIDEST_SPREAD:
            warnings.warn(
                f"the outputs are unevenly spaced, so a lag is a mean of lags that vary by up to "
                f"{spread:.0%}, which biases the shortest; to avoid that, run with time.align",
                stacklevel=3,
            )

    def blocks(self) -> Iterator[Reals]:
        """Reads whole trajectories, a few particles at a time."""
        count = self.data.sizes["particle"]
        stride = max(1, VALUES_AT_ONCE * count // self.data.size)
        for first in range(0, count, stride):
            values = np.asarray(self.data[:, first : first + stride], float)
            is_defined = np.isfinite(values).reshape(len(values), -1).all(axis=1)
            if not is_defined.all():
                time = self.data["time"].values[~is_defined][-1]
                raise ValueError(
                    f"{self.data.name or 'the variable'} is undefined at t = {time:.10g}; "
                    "choose a start after that, or an end before it"
                )
            yield values

    def over_lag(self, values: Reals) -> xr.DataArray:
        others = self.data.isel(time=0, particle=0, drop=True)
        coords: dict[Any, Any] = {
            "lag": self.lags,
            "lag_std": ("lag", self.spreads),
            "time_pairs": ("lag", self.counts),
            **others.coords,
        }
        attributes = {"window": self.window}
        return xr.DataArray(values, coords, ("lag", *others.dims), self.data.name, attributes)


def _usual_interval(times: Reals) -> float:
    """Returns the interval that most outputs have, or else the mean one, allowing for gaps."""
    intervals = np.sort(np.diff(times))
    median = intervals[len(intervals) // 2]
    if np.mean(abs(intervals / median - 1) <= _EVEN) >= 0.5:
        return float(median)
    return float(intervals.sum() / np.round(intervals / median).sum())


def _pairs_by_lag(times: Reals, max_lag: float | None) -> list[tuple[Indices, Indices]]:
    """Returns the earlier and the later outputs of the pairs at each lag, from a lag of zero.

    A pair belongs to the nearest multiple of the usual interval between outputs. If those pairs
    that lie on a multiple are the majority, only they are kept. That leaves out an odd output,
    such as the one at a release.
    """
    spacing = _usual_interval(times)
    limit = max(spacing, (times[-1] - times[0]) / 2) if max_lag is None else max_lag
    if not limit >= spacing * (1 - _EVEN):
        raise ValueError(f"max_lag must be at least {spacing:g}, the interval between outputs")

    everything = np.arange(len(times))
    pairs = [(everything, everything)]
    for multiple in range(1, int(min(limit, times[-1] - times[0]) / spacing + _EVEN) + 1):
        first, last = (
            np.searchsorted(times, times + (multiple + d) * spacing) for d in (-0.5, 0.5)
        )
        counts = last - first
        earlier = np.repeat(everything, counts)
        later = np.arange(len(earlier)) + np.repeat(last - np.cumsum(counts), counts)
        is_exact = abs((times[later] - times[earlier]) / spacing - multiple) <= _EVEN
        if 2 * is_exact.sum() > len(is_exact):
            earlier, later = earlier[is_exact], later[is_exact]
        if len(earlier):
            pairs.append((earlier, later))
    return pairs
