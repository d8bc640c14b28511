"""Reads and drives a run with a mean shear, whose fields are those of the laboratory."""

import numpy as np
import pytest

import whorl
from samples import simulate
from sheared import kelvin_wave
from simulations import device, workspace  # noqa: F401

DECK = {
    "grid": {"n": [6, 7, 10]},
    "physics": {"viscosity": 0.02, "shear": 1},
    "time": {"dt": 0.01},
    "output": {"directory": "run", "snapshots": {"every": 0.7, "precision": "double"}},
}
K, U = np.array([1, 1, 1]), np.array([0.2, 0.1, -0.3])


def wave_at(time):
    k, u = kelvin_wave(K, U, 1, 0.02, time)
    z, y, x = np.meshgrid(*(2 * np.pi * np.arange(n) / n for n in (10, 7, 6)), indexing="ij")
    return np.multiply.outer(u, np.cos(k[0] * x + k[1] * y + k[2] * z))


def test_fields_are_set_and_read_on_the_upright_grid(device):  # noqa: F811
    with whorl.Simulation(DECK, device) as sim:
        sim.step(30)
        assert sim.strain == pytest.approx(0.3)
        sim.set("u", wave_at(0.3))
        sim.step(40)
        assert sim.strain == pytest.approx(-0.3)
        assert sim.get("u") == pytest.approx(wave_at(0.7), abs=1e-9)
        assert sim.evaluate("div(u)") == pytest.approx(0, abs=1e-9)
        path = sim.checkpoint()

    for fields in (whorl.read_checkpoint(path), whorl.load("run").snapshots.isel(time=-1)):
        assert float(fields["box_strain"]) == pytest.approx(-0.3)
        assert fields["uz"].to_numpy() == pytest.approx(wave_at(0.7)[2], abs=1e-9)


def sheared_run(directory, name, *keys):
    """Shears the sample flow to a strain of 0.25, and writes the field `name` with it."""
    outputs = (f"output.{output}.fields=[u,{name}]" for output in ("snapshots", "slices"))
    return simulate(directory / "run", "physics.shear=1", *keys, *outputs)


def scalar(name, value):
    return f"scalars.{name}.diffusivity=0.1", f'initial.{name}={{kind="formula", value="{value}"}}'


@pytest.mark.filterwarnings("ignore:.*under-resolved")
def test_a_definition_may_be_called_strain(tmp_path):
    run = sheared_run(tmp_path, "strain", "define.strain=u.x")
    for fields in (run.snapshots, run.slices):
        np.testing.assert_allclose(fields.data_vars["strain"], fields["ux"], atol=1e-6)
        np.testing.assert_allclose(fields.coords["box_strain"], [0, 0.125, 0.25])
    with whorl.Simulation.restart(run.path, write=False) as sim:
        assert sim.get("strain") == pytest.approx(sim.get("u")[0])
        assert sim.strain == sim.series["strain"] == pytest.approx(0.25)


def test_a_scalar_may_be_called_strain(tmp_path):
    run = sheared_run(tmp_path, "strain", *scalar("strain", 7))
    for fields in (run.snapshots.isel(time=-1), run.slices.isel(time=-1), run.checkpoint()):
        np.testing.assert_allclose(fields.data_vars["strain"], 7, rtol=1e-5)
        assert float(fields.coords["box_strain"]) == pytest.approx(0.25)


@pytest.mark.parametrize("value", [7, 7j])
def test_a_field_called_box_strain_is_renamed_with_a_warning(tmp_path, value):
    keys = scalar("box_strain", 7)
    if value == 7j:
        keys = (
            'fields.box_strain={kind="complex", rate="0"}',
            'initial.box_strain={kind="formula", value="7*i"}',
        )
    names = "box_strain,box_strain_field"
    run = sheared_run(tmp_path, names, *keys, *scalar("box_strain_field", 3))
    for read in (lambda: run.snapshots.isel(time=-1), run.checkpoint):
        with pytest.warns(UserWarning, match="box_strain is given as box_strain_field_field"):
            fields = read()
        np.testing.assert_allclose(fields["box_strain_field_field"], value, rtol=1e-5)
        np.testing.assert_allclose(fields["box_strain_field"], 3, rtol=1e-5)
        assert float(fields.coords["box_strain"]) == pytest.approx(0.25)
