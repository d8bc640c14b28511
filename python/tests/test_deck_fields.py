"""Reads and plots runs whose decks have equations of their own, with exact solutions."""

import tomllib

import numpy as np
import pytest

import whorl
from pages import curves, panels
from samples import examples, restart, simulate
from whorl.plot.history import budget_residual
from whorl.plot.page import draw_page
from whorl.plot.subject import Field

END = 0.25
OUTPUTS = f"""
[time]
dt = 0.03125
end = {END}

[output]
series.every = "1 step"
spectra.every = 0.125
pdfs.every = 0.125
snapshots = {{ every = 0.125, precision = "double" }}
probes = {{ every = 0.125, points = [[1, 2, 0]] }}
"""

# psi = (2 + exp(i (x - t))) exp(-gamma t), and wind = (3, 4, 0) sin(x) exp(-t).
WAVES = """
parameters = { lifetime = 2, gamma = "1 / lifetime" }
grid.n = [12, 8, 1]
physics.equations = "custom"
fields.psi = { kind = "complex", rate = "i * lap(psi) - gamma * psi" }
fields.wind = { kind = "vector", rate = "lap(wind)" }
initial.psi = { kind = "formula", value = "2 + exp(i * x)" }
initial.wind = { kind = "formula", value = ["3 * sin(x)", "4 * sin(x)", 0] }
"""


def run_of(directory, text, *overrides):
    deck = directory / "deck.toml"
    deck.write_text(text + OUTPUTS)
    return simulate(directory / "run", *overrides, deck=deck)


def psi(x, t):
    return (2 + np.exp(1j * (x - t))) * np.exp(-t / 2)


@pytest.fixture(scope="module")
def waves(tmp_path_factory):
    return run_of(tmp_path_factory.mktemp("waves"), WAVES)


def test_a_complex_field_is_read_as_complex_numbers(waves):
    for field in (waves.snapshots.psi, waves.checkpoint(n=16).psi, waves.probes.psi):
        assert field.dtype == np.complex128
        assert abs(field - psi(field.x, field.time)).max() < 1e-13
    point = waves.snapshots.psi.isel(time=1, x=3, y=0, z=0)
    assert complex(point) == pytest.approx(psi(np.pi / 2, 0.125))
    mean = whorl.time_average(waves.snapshots, end=0.125).psi
    assert abs(mean - (psi(mean.x, 0) + psi(mean.x, 0.125)) / 2).max() < 1e-13


def test_a_checkpoint_gives_a_decks_fields_by_name(waves):
    assert set(waves.checkpoint(fields="psi")) == {"psi", "psi_re", "psi_im"}
    assert set(waves.checkpoint(fields=["wind", "psi_im"])) == {"windx", "windy", "windz", "psi_im"}


def test_a_parameter_has_its_value_in_the_run(waves):
    assert waves.deck.number("parameters.gamma") == 0.5
    assert draw_page([waves]).get_suptitle().endswith("gamma = 0.5,  lifetime = 2")


def test_a_run_without_a_velocity_has_only_the_panels_that_apply(waves):
    drawn = panels(draw_page([waves]))
    assert {"Energy", "Dissipation", "Spectra", "Mean", "PDFs", "|psi|"} <= set(drawn)
    assert not {"Compensated", "Resolution", "Enstrophy"} & set(drawn)
    assert not curves(drawn["Spectra"], "$k^{-5/3}$")
    [(time, energy)] = curves(drawn["Energy"], "psi")
    np.testing.assert_allclose(energy, 2.5 * np.exp(-time))
    assert all(curves(drawn["PDFs"], name) for name in ("psi_re", "windx"))

    x = waves.snapshots.x.values
    np.testing.assert_allclose(drawn["|psi|"].images[0].get_array()[0], abs(psi(x, END)))
    wind = panels(draw_page([waves], field="wind"))["|wind|"].images[0].get_array()[0]
    np.testing.assert_allclose(wind, 5 * abs(np.sin(x)) * np.exp(-END), atol=1e-13)


def test_a_field_on_a_line_is_drawn_as_a_curve(tmp_path):
    run = run_of(tmp_path, WAVES, "grid.n=[12,1,1]")
    [(x, values)] = curves(panels(draw_page([run], field="psi_im"))["psi_im"], "psi_im")
    np.testing.assert_allclose(x, np.arange(12) * np.pi / 6)
    np.testing.assert_allclose(values, psi(x, END).imag, atol=1e-13)


def test_a_compressible_velocity_has_a_kolmogorov_scale(tmp_path):
    # The compressive wave u = (sin x, 0, 0) dissipates nu / 2, and kmax is 2.
    deck = """
    grid.n = 8
    physics.equations = "custom"
    scalars.dye.diffusivity = 0.1
    fields.u = { kind = "vector", rate = "0.1 * lap(u)" }
    initial.u = { kind = "formula", value = ["sin(x)", 0, 0] }
    initial.dye = { kind = "formula", value = "cos(y)" }
    """
    drawn = panels(draw_page([run_of(tmp_path, deck)], window=(0, 0)))
    eta = (0.1**3 / 0.05) ** 0.25
    assert curves(drawn["Dissipation"], "kinetic")[0][1, 0] == pytest.approx(0.05)
    assert curves(drawn["Compensated"], "kinetic")[0][0, 0] == pytest.approx(eta)
    for name in ("kinetic", "dye"):
        assert curves(drawn["Resolution"], name)[0][1, 0] == pytest.approx(2 * eta)


def test_the_budget_includes_terms_that_a_restart_adds(tmp_path):
    deck = """
    grid.n = 8
    physics.viscosity = 0
    scalars.dye.diffusivity = 0
    initial.u = { kind = "formula", value = ["sin(y)", 0, 0] }
    initial.dye = { kind = "formula", value = "cos(y)" }
    """
    run = run_of(tmp_path, deck)
    restart(run, "terms.u=-u", "terms.dye=dye/2", "time.end=0.5")
    for name in ("kinetic", "dye"):
        assert abs(budget_residual(run.series, Field(name)).values).max() < 1e-6

    axes = panels(draw_page([run]))["Dissipation"]
    assert axes.get_yscale() == "linear"
    assert curves(axes, "terms")[0][1, -1] == pytest.approx(-np.exp(-0.5) / 2)
    assert curves(axes, "terms of dye")[0][1, -1] == pytest.approx(np.exp(0.25) / 4)


@pytest.mark.parametrize("deck", examples(own_equations=True), ids=lambda path: path.stem)
def test_each_example_has_a_page(tmp_path, deck):
    is_cube = isinstance(tomllib.loads(deck.read_text())["grid"]["n"], int)
    run = simulate(tmp_path / "run", "time.steps=2", *["grid.n=16"] * is_cube, deck=deck)
    figure = draw_page([run])
    assert "Energy" in panels(figure)
    assert figure.axes[-1].get_xlabel() == "$x$"
