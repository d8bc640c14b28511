"""Sets of particles as Datasets, and their statistics along trajectories."""

import shutil

import h5py
import numpy as np
import pytest
import xarray as xr

import whorl
from samples import flow, restart, simulate
from whorl import lagrangian_autocorrelation, lagrangian_structure_functions


def test_a_set_has_the_files_values_over_time_and_particle(seeded):
    data = seeded.particles["tracers"]
    assert data["position"].dims == ("time", "particle", "component")
    assert data["pairs"].shape == (3, 200, 3, 3)
    assert data["time"].values.tolist() == [0, 0.125, 0.25]
    with h5py.File(seeded.path / "particles/tracers/step-000000002.h5") as file:
        for name in ("position", "velocity", "dye", "pairs"):
            assert np.array_equal(data[name][1], file[name])
        some = data["velocity"].sel(time=0.125, particle=[7, 2], component=["z", "x"])
        assert np.array_equal(some, file["velocity"][()][[7, 2]][:, [2, 0]])
        assert np.array_equal(data["wave"][1], file["wave_re"][()] + 1j * file["wave_im"][()])
    exact = flow(*data["position"][0].values.T)
    assert data["velocity"][0].sel(component="z").values == pytest.approx(exact["uz"], abs=1e-4)
    assert seeded.particles["drops"]["age"].values.tolist() == [0, 0.125]


def test_the_statistics_are_those_of_the_trajectories(seeded):
    position = seeded.particles["drops"]["position"]
    statistics = seeded.particles.statistics("drops")
    expected = ((position - position[0]) ** 2).sum("component").mean("particle")
    assert statistics["square_displacement"].values == pytest.approx(expected.values, rel=1e-12)
    assert statistics.coords["age"].values.tolist() == [0, 0.125]
    assert seeded.particles.table("drops")["step"].tolist() == [2, 4]


def test_what_is_missing_is_explained(seeded, run):
    assert "particles" in seeded.outputs
    assert list(seeded.particles) == ["drops", "tracers"]
    assert seeded.particles.names == ["drops", "pairs", "tracers"]
    for source, name, complaint in [
        (seeded, "pairs", "set particles.pairs.every"),
        (seeded, "late", "no trajectories of the particles late yet"),
        (seeded, "../slices", "it has drops, pairs, tracers"),
        (run, "p", r"\[particles.NAME\] in a deck"),
    ]:
        with pytest.raises(whorl.MissingOutputError, match=complaint):
            source.particles[name]
        assert source.particles.get(name) is None


def test_values_are_read_late_and_a_restart_may_change_the_samples(seeded, tmp_path):
    run = whorl.load(shutil.copytree(seeded.path, tmp_path / "copy"))
    restart(run, "time.steps=6", "define.age=2*dye", "particles.tracers.sample=[age]")
    data = run.particles["tracers"]
    assert data["dye"].notnull().all("particle").values.tolist() == [True, True, True, False]
    assert data["age_sample"].notnull().any("particle").values.tolist() == [False] * 3 + [True]
    (run.path / "particles/tracers/step-000000002.h5").unlink()
    assert data["position"][0].notnull().all()
    with pytest.raises(whorl.MissingOutputError, match="step-000000002"):
        data["position"].load()


def waves(times):
    """Waves of frequencies 1 and 2 about a large mean, whose phases fill the circle evenly."""
    phase = np.arange(16)[:, None] * (2 * np.pi / 16)
    values = 1e6 + 3 * np.cos(np.multiply.outer(times, [1, 2])[:, None] + phase)
    coords = {"time": times, "component": ["x", "y"]}
    return xr.DataArray(values, coords, ("time", "particle", "component"), "velocity")


EVEN = 5 + 0.1 * np.arange(41)


@pytest.mark.parametrize(
    "times",
    [EVEN, np.delete(EVEN, [3, 4, 20]), np.append(4.97, EVEN)],
    ids=["even", "with gaps", "after an odd release"],
)
def test_waves_have_their_exact_correlations(times, monkeypatch):
    monkeypatch.setattr("whorl.lagrangian.VALUES_AT_ONCE", 500)
    rho = lagrangian_autocorrelation(waves(times))
    assert rho["lag"].values == pytest.approx(0.1 * np.arange(21))
    angle = np.outer(rho["lag"], [1, 2])
    assert rho.values == pytest.approx(np.cos(angle), abs=1e-9)

    moments = lagrangian_structure_functions(waves(times).T, orders=[2, 4, 6])
    assert moments.dims == ("order", "lag", "component")
    for order, mean_power_of_sine in {2: 1 / 2, 4: 3 / 8, 6: 5 / 16}.items():
        exact = mean_power_of_sine * (6 * np.sin(angle / 2)) ** order
        assert moments.sel(order=order).values == pytest.approx(exact, rel=1e-8)


def test_a_window_and_odd_orders_agree_with_numpy():
    data = waves(EVEN).copy(data=np.random.default_rng(1).gamma(2, size=(41, 16, 2)))[..., 0]
    f = data.values[10:31]
    rho = lagrangian_autocorrelation(data, 6, 8, max_lag=0.3)
    assert rho["time_pairs"].values.tolist() == [21, 20, 19, 18]
    assert rho[3] == pytest.approx(np.mean((f[3:] - f.mean()) * (f[:-3] - f.mean())) / f.var())
    third = lagrangian_structure_functions(data, 6, 8, orders=[3])
    assert third[0, 2] == pytest.approx(np.mean(abs(f[2:] - f[:-2]) ** 3))


def test_uneven_outputs_give_mean_lags_and_a_warning():
    times = 0.1 * (np.arange(200) + np.random.default_rng(2).uniform(-0.2, 0.2, 200))
    with pytest.warns(UserWarning, match="unevenly spaced.*time.align"):
        rho = lagrangian_autocorrelation(waves(times), max_lag=2).sel(component="x")
    # The mean of a cosine over lags of a small variance s^2 is smaller by the factor 1 - s^2 / 2.
    # They are within 0.04 of their mean, so the next term is at most 0.04 s^2 / 6, or 2e-6.
    expected = np.cos(rho["lag"]) * (1 - rho["lag_std"] ** 2 / 2)
    assert rho.values == pytest.approx(expected.values, abs=2e-6)
    assert rho["lag_std"][1:].min() > 0.01


def test_what_has_no_answer_is_refused(seeded):
    tracers = seeded.particles["tracers"]
    for data, options, complaint in [
        (tracers, {}, "one variable over time and particle"),
        (tracers["wave"], {}, "NAME_re"),
        (tracers["velocity"], {"start": 0.2}, "two outputs or more"),
        (tracers["velocity"], {"max_lag": 0.1}, "at least 0.125"),
        (tracers["acceleration"], {}, "acceleration is undefined at t = 0;"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            lagrangian_autocorrelation(data, **options)
    with pytest.raises(ValueError, match="positive"):
        lagrangian_structure_functions(tracers["velocity"], orders=[-1])
    assert lagrangian_autocorrelation(tracers["acceleration"], start=0.1).sizes["lag"] == 2


def test_a_renamed_sample_does_not_replace_another(tmp_path):
    samples = 'particles.p={count=3, every="2 steps", sample=["age", "age_sample"]}'
    run = simulate(tmp_path / "run", 'define={age="0*dye + 5", age_sample="0*dye + 6"}', samples)
    data = run.particles["p"]
    np.testing.assert_allclose(data["age"], [0, 0.125, 0.25])
    np.testing.assert_allclose(data["age_sample_sample"], 5)
    np.testing.assert_allclose(data["age_sample"], 6)
