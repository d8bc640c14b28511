"""What a run computes, and the files that it leaves."""

import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    RUN,
    angles,
    checkpoint_steps,
    checkpoints,
    modes,
    relative_error,
    series,
    to_points,
    whorl,
)

CUBE = "grid.length=2*pi"


def test_the_log_is_what_the_terminal_showed():
    shown = whorl("run", "a.toml", ranks=2).stdout
    assert (RUN / "log.txt").read_text() == shown
    assert "kmax*eta" in shown
    assert "where the time went" in shown


def test_the_saved_deck_repeats_the_run():
    whorl("run", "a.toml", "physics.viscosity=1/30", "time.scheme=rk3")
    whorl("run", RUN / "deck.toml", "output.directory=again")
    assert np.array_equal(modes("again"), modes())
    assert Path("again/series.csv").read_text() == (RUN / "series.csv").read_text()


def test_a_checkpoint_describes_itself():
    whorl("run", "a.toml", "run.precision=single", ranks=3)
    with h5py.File(checkpoints()[-1]) as file:
        assert file.attrs["format"] == b"whorl-checkpoint"
        assert file.attrs["format_version"] == 1
        assert file.attrs["step"] == 12
        assert file.attrs["time"] == series()["time"][-1]
        assert list(file.attrs["n"]) == [16, 13, 12]
        assert list(file.attrs["length"]) == [6, 5, 4]
        assert tomllib.loads(file["deck"][()].decode())["physics"]["viscosity"] == 0.01
        assert file["spectral/uy"].shape == (7, 9, 6)
        assert file["spectral/uy"].dtype == np.complex64


def test_an_abc_flow_decays_at_the_exact_rate(device):
    abc = 'initial.u={kind="abc", coefficients=[1, 2, 3], wavenumber=2}'
    whorl("run", "a.toml", CUBE, abc, "time.end=0.1", "time.steps=", device, ranks=2)
    x, y, z = (2 * angle for angle in angles((16, 13, 12)))
    start = np.array(
        [np.sin(z) + 3 * np.cos(y), 2 * np.sin(x) + np.cos(z), 3 * np.sin(y) + 2 * np.cos(x)]
    )
    assert relative_error(to_points(modes(), (16, 13, 12)), start * np.exp(-0.04 * 0.1)) < 1e-13

    table = series()
    energy = 7 * np.exp(-0.08 * table["time"])
    assert table["time"][-1] == 0.1
    np.testing.assert_allclose(table["kinetic_energy"], energy, rtol=1e-13)
    np.testing.assert_allclose(table["enstrophy"], 4 * energy, rtol=1e-13)
    np.testing.assert_allclose(table["helicity"], 4 * energy, rtol=1e-13)
    np.testing.assert_allclose(table["dissipation"], 0.08 * energy, rtol=1e-13)
    np.testing.assert_allclose(table["dissipated"], 7 - energy, atol=1e-12)


@pytest.mark.parametrize("n", [(16, 13, 12), (16, 13, 1)])
def test_taylor_green_is_the_same_as_its_formula(n, device):
    common = ("run", "a.toml", CUBE, f"grid.n={list(n)}", "time.steps=0", device)
    whorl(*common, 'initial.u={kind="taylor-green", amplitude=3, wavenumber=2}', ranks=2)
    formulas = "[3*sin(2*x)*cos(2*y)*cos(2*z), -3*cos(2*x)*sin(4*pi*y/Ly)*cos(2*z), 0]"
    sampled = ("initial.u=", "initial.u.kind=formula", f"initial.u.value={formulas}")
    whorl(*common, *sampled, "output.directory=formula", ranks=3)

    x, y, z = (2 * angle for angle in angles(n))
    expected = 3 * np.cos(z) * np.array([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y), 0 * x])
    assert relative_error(to_points(modes(), n), expected) < 1e-14
    assert relative_error(to_points(modes("formula"), n), expected) < 1e-14


def test_the_log_says_what_truncation_and_projection_removed():
    field = 'initial.u={kind="formula", value=["sin(y) + sin(5*y) + sqrt(2)*sin(x)", 0, 0]}'
    shown = whorl("run", "a.toml", CUBE, field, "time.steps=0").stdout
    assert "truncation removed 25% of the energy of initial.u" in shown
    assert "projection to zero divergence removed 50% of the energy" in shown
    assert series()["kinetic_energy"] == pytest.approx([0.25], abs=1e-15)

    assert "removed" not in whorl("run", "a.toml", CUBE, "time.steps=0", "--overwrite").stdout


@pytest.mark.parametrize(("ranks", "layout"), [(3, "auto"), (4, "[2,2]"), (5, "[1,5]")])
def test_the_files_do_not_depend_on_the_ranks(ranks, layout, device):
    whorl("run", "a.toml", "output.directory=one")
    whorl("run", "a.toml", f"run.ranks={layout}", device, ranks=ranks)
    assert relative_error(modes(), modes("one")) < 1e-12
    for name, column in series("one").items():
        np.testing.assert_allclose(series()[name], column, rtol=1e-12, atol=1e-15)


def test_outputs_come_at_the_start_at_their_cadence_and_at_the_end():
    cadences = ("output.series.every=0.05", "output.checkpoints.every=5 steps")
    whorl("run", "a.toml", "time.dt=0.02", *cadences, "output.checkpoints.keep=all")
    assert list(series()["step"]) == [0, 3, 5, 8, 10, 12]
    assert np.isnan(series()["dt"][0])
    assert checkpoint_steps() == [0, 5, 10, 12]


@pytest.mark.parametrize(("keep", "steps"), [(0, []), (1, [12]), (2, [10, 12])])
def test_only_the_newest_checkpoints_are_kept(keep, steps):
    whorl("run", "a.toml", "output.checkpoints.every=5 steps", f"output.checkpoints.keep={keep}")
    assert checkpoint_steps() == steps


def test_outputs_change_no_bit_of_the_solution(device):
    whorl("run", "a.toml", "output.checkpoints.every=1 step", device, ranks=2)
    quiet = ("output.series.every=never", "output.checkpoints.every=never")
    whorl("run", "a.toml", *quiet, "output.directory=quiet", device, ranks=2)
    assert np.array_equal(modes("quiet"), modes())


def test_calls_in_a_formula_keep_their_meaning_whatever_they_depend_on():
    value = (
        "cos(2*pi*x/Lx) * sin(4*pi*y/Ly + asin(1)) + max(sin(2*pi*(x/Lx + z/Lz)), -2 - exp(x))"
        " + (x < 0 ? log(-y) : sum(cos(2*pi*z/Lz), 1e-1*sin(4*pi*x/Lx)))"
    )
    dye = ("scalars.dye.diffusivity=0", f'initial.dye={{kind="formula", value="{value}"}}')
    whorl("run", "a.toml", "time.steps=0", *dye)
    x, y, z = angles((16, 13, 12))
    expected = np.cos(x) * np.cos(2 * y) + np.sin(x + z) + np.cos(z) + np.sin(2 * x) / 10
    with h5py.File(checkpoints()[-1]) as file:
        assert relative_error(to_points(file["spectral/dye"][()], (16, 13, 12)), expected) < 1e-14


def test_time_stays_double_in_single_precision():
    whorl("run", "a.toml", "time.dt=0.01", "run.precision=single")
    np.testing.assert_allclose(series()["time"], np.arange(13) / 100, rtol=1e-15)
