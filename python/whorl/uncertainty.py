"""Estimates the standard error of a time average whose samples are correlated.

The average is m = sum_i w_i x_i, with the weights of the trapezoidal rule. Its variance is
estimated from the pairs of outputs that are at most a lag M apart in time:

    V(M) = sum w_i w_j (x_i - m) (x_j - m) / (1 - sum w_i w_j),    over |t_i - t_j| <= M.

The denominator makes up for the variance that subtracting m removes. Nothing here needs equal
steps. Over a record of length T, the integrated autocorrelation time is tau = V T / (2 var x).
Longer lags add only noise, so M grows until M >= 6 tau (the automatic window of Madras and Sokal).
The largest V so far is kept, so that a correlation that oscillates cannot cancel the error.
"""

import warnings
from typing import Any, Generic, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from whorl.averages import Data, mean_over, over_time
from whorl.bins import binned_axes
from whorl.window import VALUES_AT_ONCE, Reals, TimeWindow

#: With fewer independent samples, T / (2 tau), the error is itself uncertain, and is often too low.
FEWEST_SAMPLES = 25
_LAG_OVER_TAU = 6
_LAG_GROWTH = 1.3
_ROUND_OFF = 1e-14


class Average(NamedTuple, Generic[Data]):
    """A time average and its uncertainty. All four have the same shape."""

    mean: Data
    error: Data  # the standard error of the mean
    correlation_time: Data  # tau, the integral of the autocorrelation over positive lags
    samples: Data  # the number of independent samples, T / (2 tau)


def average_with_error(
    data: Data, start: float | None = None, end: float | None = None, *, warn: bool = True
) -> Average[Data]:
    """Returns the average of `time_average`, with a standard error that allows for correlation.

    The data should be statistically steady from `start` to `end`. Unless `warn` is false, there is
    a warning if the record is too short to tell the error. All of the window is loaded.
    """
    is_conditional = "given" in binned_axes(data)
    record, window = over_time(data, start, end)
    mean = mean_over(record, window, is_conditional=is_conditional)
    if isinstance(record, xr.DataArray):
        found = _estimate(record, window)
        parts = [found.sel(part=part, drop=True) for part in Average._fields[1:]]
        samples = {record.name or "the data": parts[-1]}
    else:
        if is_conditional:
            # To first order, this is how each time moves the ratio of the two averages.
            record["mean"] = (record["mean"] - mean["mean"] * record["count"]) / mean["count"]
        varying = record[[name for name in record if "time" in record[name].dims]]
        estimates = varying.map(lambda array: _estimate(array, window))
        parts = [estimates.sel(part=part, drop=True) for part in Average._fields[1:]]
        samples = dict(parts[-1].data_vars)

    short = [str(name) for name, count in samples.items() if (count < FEWEST_SAMPLES).any()]
    if short and warn:
        warnings.warn(
            f"the record from t = {window.start:g} to {window.end:g} is too short for a reliable "
            f"error of {', '.join(short)}: it holds fewer than {FEWEST_SAMPLES} independent "
            "samples, or is not steady; average over a longer, steady time",
            stacklevel=2,
        )
    return Average(mean, *(part.assign_attrs(mean.attrs) for part in parts))


def _estimate(array: xr.DataArray, window: TimeWindow) -> xr.DataArray:
    """Returns the error, the correlation time and the number of samples, along `part`."""
    outputs = slice(window.outputs.start, window.outputs.stop)
    array = array.transpose("time", ...).isel(time=outputs)
    times, values = array["time"].values, array.values.reshape(len(array), -1)
    found = np.empty((3, values.shape[1]))
    stride = max(1, VALUES_AT_ONCE // len(times))
    for at in range(0, values.shape[1], stride):
        block = values[:, at : at + stride]
        with np.errstate(invalid="ignore", divide="ignore"):
            found[:, at : at + stride] = _errors(times, block, window.weights(~np.isnan(block)))
    template = array.isel(time=0, drop=True).expand_dims(part=list(Average._fields[1:]))
    return template.copy(data=found.reshape(template.shape))


def _errors(times: Reals, values: NDArray[Any], durations: Reals) -> tuple[Reals, Reals, Reals]:
    """Estimates each column. `durations` is the time that each value stands for in the average."""
    length = durations.sum(axis=0)
    weights = durations / length
    is_lone = (length == 0) & ~np.isnan(values).all(axis=0)
    values = np.where(durations > 0, values, 0)
    mean = (weights * values).sum(axis=0)
    variance = (weights * np.abs(values - mean) ** 2).sum(axis=0)
    terms = weights * (values - mean)
    is_constant = variance <= (_ROUND_OFF * np.abs(mean)) ** 2

    independent = 1 - (weights**2).sum(axis=0)
    of_mean = (np.abs(terms) ** 2).sum(axis=0) / independent
    lag = 1.5 * np.median(np.diff(times)) if len(times) > 1 else np.inf
    is_open = ~is_constant & (lag <= length / 2)
    while is_open.any():
        unbiased = 1 - _sum_of_pairs(times, weights[:, is_open], lag)
        estimate = _sum_of_pairs(times, terms[:, is_open], lag) / unbiased
        of_mean[is_open] = np.fmax(of_mean[is_open], estimate)
        tau = of_mean * length / (2 * (variance + of_mean))
        is_open &= (lag < _LAG_OVER_TAU * tau) & (_LAG_GROWTH * lag <= length / 2)
        lag *= _LAG_GROWTH

    # The variance about the true mean exceeds that about m by the variance of m.
    samples = np.where(is_constant, np.nan, (variance + of_mean) / of_mean)
    error = np.where(is_constant, 0, np.sqrt(of_mean))
    return error, length / (2 * samples), np.where(is_lone, 1, samples)


def _sum_of_pairs(times: Reals, terms: NDArray[Any], lag: float) -> Reals:
    """Returns the sum of terms[i] terms[j] over |times[i] - times[j]| <= lag, for each column."""
    totals = np.concatenate([np.zeros_like(terms[:1]), np.cumsum(terms, axis=0)])
    first, last = np.searchsorted(times, times - lag), np.searchsorted(times, times + lag, "right")
    pairs: Reals = (terms.conj() * (totals[last] - totals[first])).real.sum(axis=0)
    return pairs
