"""Reads and drives a run with a mean shear, whose fields are those of the laboratory."""

import numpy as np
import pytest

import whorl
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
        assert float(fields["strain"]) == pytest.approx(-0.3)
        assert fields["uz"].to_numpy() == pytest.approx(wave_at(0.7)[2], abs=1e-9)
