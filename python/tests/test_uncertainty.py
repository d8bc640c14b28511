"""The standard error of a time average, against processes for which it is known."""

import numpy as np
import pytest
import xarray as xr

import whorl


def autoregressive(times, tau, count, seed=1):
    """Records of an AR(1) process with unit variance, whose correlation is exp(-lag / tau)."""
    values = np.random.default_rng(seed).normal(size=(len(times), count))
    for i, kept in enumerate(np.exp(-np.diff(times) / tau), 1):
        values[i] = kept * values[i - 1] + np.sqrt(1 - kept**2) * values[i]
    return xr.DataArray(values, {"time": times}, ("time", "record"))


def rms(values):
    return float(np.sqrt((values**2).mean()))


@pytest.mark.parametrize("rho", [1e-9, 0.5, 0.9])
def test_the_error_of_an_ar1_process_is_that_of_theory(rho):
    # The mean of n samples has the variance (1 + rho) / (1 - rho) / n.
    n, dt, inflation = 8000, 0.25, (1 + rho) / (1 - rho)
    records = 100 + 3 * autoregressive(dt * np.arange(n), -dt / np.log(rho), 100)
    average = whorl.average_with_error(records)
    assert rms(average.error) == pytest.approx(3 * np.sqrt(inflation / n), rel=0.04)
    assert float(average.correlation_time.mean()) == pytest.approx(dt * inflation / 2, rel=0.08)
    assert float(average.samples.mean()) == pytest.approx(n / inflation, rel=0.08)
    xr.testing.assert_identical(average.mean, whorl.time_average(records))


@pytest.mark.parametrize(
    "steps",
    [[1.0] * 500, [0.2] * 500 + [4.0] * 100, np.random.default_rng(2).exponential(1, 500)],
    ids=["even", "changing", "random"],
)
def test_two_errors_cover_the_true_mean_19_times_in_20_however_outputs_are_spaced(steps):
    average = whorl.average_with_error(autoregressive(np.cumsum(steps), 5, 2000), warn=False)
    assert float((abs(average.mean) < 2 * average.error).mean()) == pytest.approx(0.95, abs=0.02)


def test_a_transient_before_the_window_has_no_effect():
    steady = autoregressive(np.arange(1000.0), 2, 3)
    found = whorl.average_with_error(steady + 50 * (steady["time"] < 200), start=200)
    expected = whorl.average_with_error(steady.sel(time=slice(200, None)))
    xr.testing.assert_allclose(found.error, expected.error)


def test_a_record_that_is_short_or_drifts_earns_a_warning_with_its_name():
    times = np.arange(1000.0)
    noise = autoregressive(times, 1, 1)[:, 0]
    data = xr.Dataset({"steady": noise, "drifting": noise + times / 100, "fixed": 0 * noise + 0.1})
    with pytest.warns(UserWarning, match="reliable error of drifting:"):
        average = whorl.average_with_error(data)
    assert average.error["fixed"] == 0
    with pytest.warns(UserWarning, match="too short"):
        assert whorl.average_with_error(noise, 5, 5).error.isnull()


def test_the_error_of_a_conditional_mean_is_that_of_all_its_points():
    # Each time has the mean of `count` independent points, whose variance is 4.
    random = np.random.default_rng(3)
    count = random.choice([0, 1, 50], (2000, 100))
    mean = 7 + 2 * random.normal(size=count.shape) / np.sqrt(np.where(count > 0, count, np.nan))
    dims = ("time", "bin")
    data = xr.Dataset(
        {"mean": (dims, mean), "count": (dims, count.astype(float))},
        {"time": np.arange(2000.0), "given": (dims, np.indices(count.shape)[1] * 1.0)},
    )
    error = whorl.average_with_error(data).error["mean"]
    assert rms(error) == pytest.approx(2 / np.sqrt(count.sum(axis=0).mean()), rel=0.04)
