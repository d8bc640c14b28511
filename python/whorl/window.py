"""Integrates outputs over a window of time, by the trapezoidal rule."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

VALUES_AT_ONCE = 1 << 22


class TimeWindow:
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
        stride = max(1, VALUES_AT_ONCE // max(size, 1))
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

    def weights(self, is_defined: NDArray[np.bool_]) -> Reals:
        """Returns the time that each value stands for in the integral, or zeros at a single time.

        `is_defined` and the result are over the window's outputs and the elements at each.
        """
        weights = np.zeros(is_defined.shape)
        if self.end > self.start:
            times = self.times[self.outputs.start : self.outputs.stop, np.newaxis]
            length, fraction = self._intervals(times)
            length = length * (is_defined[:-1] & is_defined[1:])
            weights[:-1] += length * (1 - fraction)
            weights[1:] += length * fraction
        return weights

    def _intervals(self, times: Reals) -> tuple[Reals, Reals]:
        """Returns the length and the middle of each interval's part inside the window.

        The middle is given as a fraction of the whole interval between two outputs.
        """
        ends = np.clip(times, self.start, self.end)
        weight = np.diff(ends, axis=0) if self.end > self.start else np.ones_like(ends[1:])
        return weight, ((ends[:-1] + ends[1:]) / 2 - times[:-1]) / np.diff(times, axis=0)
