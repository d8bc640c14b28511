"""Particles, forces and subgrid models in a mean shear."""

import numpy as np
import pytest

from flows import (
    BOX,
    CUBE,
    budget_residual,
    constant_power,
    formula,
    rough_field,
    stochastic,
    write_deck,
)
from harness import RUN, refusal, relative_error, series, whorl
from particle_flows import START, frame
from sheared import ShearedFlow, kelvin_wave

K, U = np.array([1, 1, 1]), np.array([0.2, 0.1, -0.3])


def write_wave_deck(n, amplitude=U, k=K, **tables):
    """Kelvin's wave, in a shear that remaps the box at t = 0.5 and 1.5."""
    wave = "cos({} * x + {} * y + {} * z)".format(*k)
    deck = {
        "grid": {"n": n, "length": CUBE},
        "physics": {"viscosity": 0.02, "shear": 1},
        "initial": {"u": formula([f"({part}) * {wave}" for part in amplitude])},
        "time": {"end": 1.75, "dt": 0.025},
    } | tables
    write_deck(None, **deck)
    return deck


def exact_path(tau, end=1.75, steps=700):
    """The positions and the velocities at the end, by RK4 with short steps."""

    def fluid(time, points):
        k, u = kelvin_wave(K, U, 1, 0.02, time)
        return np.outer(np.cos(points @ k), u) + np.outer(points[:, 2], [1, 0, 0])

    def rate(time, state):
        u = fluid(time, state[0])
        return np.array([state[1], (u - state[1]) / tau] if tau else [u, 0 * u])

    state, h = np.array([START, fluid(0, np.array(START))]), end / steps
    for time in h * np.arange(steps):
        k1 = rate(time, state)
        k2 = rate(time + h / 2, state + h / 2 * k1)
        k3 = rate(time + h / 2, state + h / 2 * k2)
        state = state + h / 6 * (k1 + 2 * k2 + 2 * k3 + rate(time + h, state + h * k3))
    return state[0], rate(end, state)[0]


@pytest.mark.parametrize("ranks", [1, 3])
def test_particles_move_with_the_wave_and_the_mean_flow_through_remaps(ranks, device):
    """Some start outside the box, where the mean flow is faster than anywhere inside."""
    keys = {"positions": START, "interpolation": "quintic", "every": 10}
    keys["sample"] = ["u", "vorticity"]
    write_wave_deck([18, 18, 20], particles={"p": keys, "heavy": keys | {"response_time": 0.3}})
    whorl("run", "a.toml", device, ranks=ranks)
    k, u = kelvin_wave(K, U, 1, 0.02, 1.75)
    for name, tau in (("p", 0), ("heavy", 0.3)):
        found, (position, velocity) = frame(name), exact_path(tau)
        assert found["position"] == pytest.approx(position, abs=1e-5)
        assert found["velocity"] == pytest.approx(velocity, abs=1e-5)
        phase = found["position"] @ k
        assert found["u"] == pytest.approx(np.outer(np.cos(phase), u), abs=1e-6)
        assert found["vorticity"] == pytest.approx(
            np.outer(np.sin(phase), np.cross(u, k)), abs=1e-6
        )


def test_tracers_take_up_a_shear_that_begins_at_a_restart():
    write_deck(6, time={"end": 0.1, "dt": 0.05}, particles={"p": {"positions": START, "every": 9}})
    whorl("run", "a.toml", "initial.u={kind='formula', value=['0', '1', '0']}")
    whorl("restart", RUN, "physics.shear=2", "time.end=0.6")
    x, y, z = np.transpose(START)
    assert frame()["position"] == pytest.approx(np.transpose([x + z, y + 0.6, z]), abs=1e-13)


def assert_the_wave_has_the_amplitude(deck, k, u, tolerance):
    flow = ShearedFlow.of_checkpoint(deck, ["u"], RUN)
    points = flow.grid_points()
    found = flow.at(flow.modes["u"], points)
    assert relative_error(found, np.outer(u, np.cos(points @ k))) < tolerance


def test_a_linear_force_amplifies_the_wave_at_its_rate(device):
    deck = write_wave_deck([4, 4, 7], forcing={"u": {"kind": "linear", "rate": 0.4}})
    whorl("run", "a.toml", device)
    k, u = kelvin_wave(K, U, 1, 0.02, 1.75)
    assert_the_wave_has_the_amplitude(deck, k, u * np.exp(0.4 * 1.75), 1e-7)


def test_a_weak_wave_feels_the_eddy_viscosity_of_the_mean_shear(device):
    """This wave has no strain along that of the mean flow, so it leaves (C D)^2 S unchanged."""
    k, u = np.array([1, 0, 1]), np.array([0, 1e-6, 0])
    deck = write_wave_deck([7, 7, 7], u, k, les={"model": "smagorinsky"})
    whorl("run", "a.toml", device)
    viscosity = 0.02 + (0.17 * np.pi / 2) ** 2
    assert_the_wave_has_the_amplitude(deck, *kelvin_wave(k, u, 1, viscosity, 1.75), 1e-6)


@pytest.mark.parametrize(
    "force",
    [constant_power(0.3), stochastic(0.3), stochastic(0.3, correlation_time=0.2)],
    ids=["constant-power", "white", "correlated"],
)
def test_a_force_acts_on_the_modes_whose_true_wavevectors_are_in_its_band(force, device):
    """A dye at rest changes only by the force. The box has been remapped once."""
    deck = {
        "grid": {"n": [10, 9, 16], "length": BOX},
        "physics": {"viscosity": 0, "shear": 10},
        "scalars": {"dye": {"diffusivity": 0}},
        "initial": {"dye": rough_field()},
        "forcing": {"dye": force},
        "time": {"end": 0.1, "dt": 0.005},
    }
    write_deck(None, **deck)
    whorl("run", "a.toml", device)
    before = ShearedFlow.of_checkpoint(deck, ["dye"], RUN)
    whorl("restart", RUN, "time.end=0.100001")
    change = abs(ShearedFlow.of_checkpoint(deck, ["dye"], RUN).modes["dye"] - before.modes["dye"])
    inside = (before.k2 >= 1) & (before.k2 <= 9) & before.retained
    if force["kind"] == "constant-power":
        inside &= before.modes["dye"][0] != 0
        assert series()["dye_injected"][-1] == pytest.approx(0.3 * 0.100001, rel=1e-7)
    assert np.array_equal(change[0] > 0, inside)
    assert budget_residual(series(), "dye") < 1e-7


@pytest.mark.parametrize(
    ("force", "reason"),
    [
        ("{kind='abc'}", "varies along x"),
        ("{kind='formula', value=['0', 'sin(x)', '0']}", "varies along x"),
        ("{kind='nudging', path='a.toml', rate=1}", "would tilt its reference"),
        ("{kind='stochastic', power=1, band=[1, 1.1]}", "kx = 0"),
    ],
)
def test_a_force_that_the_shear_would_tilt_or_empty_is_refused(force, reason):
    write_deck([10, 9, 11], BOX, physics={"viscosity": 0, "shear": 1})
    assert reason in refusal("run", "a.toml", f"forcing.u={force}")
