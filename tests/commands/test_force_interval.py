"""With `interval`, one seed is one stochastic force, whatever the steps."""

from pathlib import Path

import numpy as np
import pytest

from flows import field, run_in, stochastic, write_deck
from harness import refusal, relative_error, series, whorl

MEMORIES = pytest.mark.parametrize("memory", [0, 0.5])


def write_forced_deck(memory, **time):
    force = stochastic(band=[1, 2.5], correlation_time=memory, seed=1, interval=0.02)
    write_deck(12, physics={"viscosity": 0.1}, forcing={"u": force}, time={"end": 0.5, **time})


@MEMORIES
def test_runs_with_different_steps_agree(memory, device):
    write_forced_deck(memory)
    expected = field("u", run_in("fine", device, "time.dt=0.005"))
    for name, steps in {
        "even": ["time.dt=0.01"],
        "uneven": ["time.dt=0.007", "time.align=0.03"],
        "adaptive": ["time.scheme=etdrk4"],
    }.items():
        assert relative_error(field("u", run_in(name, device, *steps)), expected) < 1e-6, name


@MEMORIES
def test_it_is_the_force_of_a_run_that_steps_by_the_interval(memory):
    write_forced_deck(memory, dt=0.02)
    by_step = field("u", run_in("by-step", "forcing.u.interval="))
    assert np.array_equal(field("u", run_in("by-time")), by_step)


@MEMORIES
def test_a_restart_between_two_draws_is_exact(memory, device):
    write_forced_deck(memory, dt=0.006, steps=12)
    run_in("whole", device, ranks=2)
    run_in("split", device, "time.steps=6", ranks=2)
    whorl("restart", "split", "time.steps=12", ranks=2)
    assert np.array_equal(field("u", "split"), field("u", "whole"))
    assert Path("split/series.csv").read_text() == Path("whole/series.csv").read_text()


@MEMORIES
def test_the_budget_closes_and_the_injection_has_the_mean_of_the_work(memory):
    write_forced_deck(memory, dt=0.005, end=4)
    columns = series(run_in("a", "forcing.u.band=[1,5]"))
    gained = columns["injected"] - columns["dissipated"]
    np.testing.assert_allclose(columns["kinetic_energy"], gained, rtol=0, atol=1e-9)
    assert columns["injection"][1:].mean() == pytest.approx(columns["injected"][-1] / 4, rel=0.05)


def test_steps_land_on_the_multiples_of_every_interval():
    forces = [stochastic(interval=0.04), stochastic(correlation_time=1, interval=0.06)]
    write_deck(8, forcing={"u": forces}, time={"start": -0.12, "end": 0.12, "dt": 0.1})
    assert "no step is longer than 0.04" in whorl("run", "a.toml").stdout
    assert list(series()["time"]) == [-0.12, -0.08, -0.06, -0.04, 0, 0.04, 0.06, 0.08, 0.12]


@pytest.mark.parametrize("interval", [0, 1e-20])
def test_an_interval_that_no_step_could_keep_is_refused(interval):
    write_forced_deck(0)
    assert "forcing.u.interval" in refusal("run", "a.toml", f"forcing.u.interval={interval}")
