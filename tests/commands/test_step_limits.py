"""What the adaptive step foresees, and what becomes of a step that is too long."""

import re
from pathlib import Path

import numpy as np
import pytest

from harness import checkpoint_steps, checkpoints, modes, relative_error, series, whorl

AT_REST = """
grid.n = [24, 24, 1]
physics.viscosity = 0.5
time.end = 0.1
output.series.every = "1 step"
run.device = "cpu"
"""
VORTEX = ("a.toml", "time.steps=", "grid.n=16", "grid.length=2*pi", "initial.u.1.kind=none")
BUOYANT = ("physics.equations=boussinesq", "physics.diffusivity=0.5", "grid.n=[1,24,24]")


def from_rest(*arguments, **options):
    Path("rest.toml").write_text(AT_REST)
    return whorl(
        "run", "rest.toml", "output.directory=runs/a", "--overwrite", *arguments, **options
    )


def pattern(table, value):
    return f"{table}.kind=formula", f"{table}.value={value}"


@pytest.mark.parametrize(
    "drive",
    [
        pattern("forcing.u", '["1000*sin(2*y)","1000*sin(3*x)",0]'),
        (*pattern("forcing.u", '["sin(2*y)","sin(3*x)",0]'), "forcing.u.envelope=2e4*t"),
        (*BUOYANT, *pattern("initial.theta", "1000*(sin(2*y)+cos(y+z))")),
        (*BUOYANT, *pattern("forcing.theta", "2e4*(sin(2*y)+cos(y+z))")),
        (
            *BUOYANT,
            *pattern("forcing.theta", "2e6*(sin(2*y)+cos(y+z))"),
            "forcing.theta.envelope=max(1-1e3*t,0)",
        ),
    ],
    ids=["force", "ramp", "buoyancy", "heating", "pulse"],
)
def test_a_strong_drive_on_a_fluid_at_rest_gives_the_flow_of_tiny_steps(drive):
    from_rest(*drive, "time.dt=1e-4")
    expected = modes()
    from_rest(*drive)
    assert relative_error(modes(), expected) < 1e-2


def test_buoyancy_that_a_restart_adds_limits_the_step_too():
    added = (*BUOYANT, *pattern("initial.theta", "1000*(sin(2*y)+cos(y+z))"), "time.end=0.2")
    from_rest(BUOYANT[-1])
    whorl("restart", "runs/a", *added, "output.directory=adaptive")
    whorl("restart", "runs/a", *added, "output.directory=tiny", "time.dt=1e-4")
    assert relative_error(modes("adaptive"), modes("tiny")) < 1e-2


@pytest.mark.parametrize("memory", [0, 1])
def test_a_strong_random_force_does_not_outrun_the_first_step(memory):
    force = ("kind=stochastic", "power=1e6", "band=[1,3]", f"correlation_time={memory}")
    from_rest(*(f"forcing.u.{key}" for key in force), "time.steps=1")
    speed, dt = np.sqrt(2 * series()["kinetic_energy"][1]), series()["dt"][1]
    assert 0.02 < speed * dt * 24 / (2 * np.pi) < 0.5


@pytest.mark.parametrize(
    ("envelope", "impulse"),
    [
        ("cos(40*pi*t)", np.sin(40 * np.pi * 1.01) / (40 * np.pi)),
        ("sin(40*pi*t)", (1 - np.cos(40 * np.pi * 1.01)) / (40 * np.pi)),
        ("t < 0.123 ? 1 : 0", 0.123),
        ("t < 1.01 ? 1 : 0", 1.01),
        ("1e-5*cos(40*pi*t)", 1e-5 * np.sin(40 * np.pi * 1.01) / (40 * np.pi)),
    ],
)
def test_the_step_follows_an_envelope(envelope, impulse):
    force = (*pattern("forcing.u", '["sin(y)",0,0]'), f'forcing.u.envelope="{envelope}"')
    from_rest(*force, "physics.viscosity=0", "time.end=1.01")
    assert series()["kinetic_energy"][-1] == pytest.approx(impulse**2 / 4, rel=2e-3, abs=0)


@pytest.mark.parametrize("end", [0.7, 1.01])
def test_an_envelope_need_not_be_defined_past_the_end(end):
    force = (*pattern("forcing.u", '["sin(y)",0,0]'), f"forcing.u.envelope=sqrt({end}-t)")
    from_rest(*force, "physics.viscosity=0", f"time.end={end}")
    assert series()["kinetic_energy"][-1] == pytest.approx(end**3 / 9, rel=2e-3)


def test_a_step_lands_on_a_jump_that_is_at_a_target():
    force = (*pattern("forcing.u", '["sin(y)",0,0]'), 'forcing.u.envelope="t < 0.5 ? 1 : 0"')
    from_rest(*force, "time.end=1", "time.align=0.5")
    assert 0.5 in series()["time"]
    assert np.nanmin(series()["dt"]) > 0.1 / 2048


def test_the_envelope_of_a_force_of_zeros_costs_no_steps():
    from_rest(*pattern("forcing.u", "[0,0,0]"), "forcing.u.envelope=cos(400*t)", "time.end=1")
    assert series()["step"][-1] == 10


def test_a_mild_force_and_the_far_tails_of_a_pulse_cost_no_steps():
    force = (*pattern("forcing.u", '["sin(y)",0,0]'), "forcing.u.envelope=exp(-100*(t-3)^2)")
    from_rest(*force, "time.end=2")
    assert series()["step"][-1] == 20


def test_steps_that_a_force_has_shortened_restart_exactly():
    drive = (*BUOYANT, *pattern("initial.theta", "1000*sin(2*y)"))
    drive += (*pattern("forcing.u", '["sin(y)",0,0]'), "forcing.u.envelope=cos(400*t)")
    from_rest(*drive, "time.steps=9", ranks=2)
    whole = modes()
    from_rest(*drive, "time.steps=0", ranks=2)
    for steps in (4, 9):
        whorl("restart", "runs/a", f"time.steps={steps}", ranks=2)
    assert np.array_equal(modes(), whole)


def test_a_field_that_has_run_away_is_a_blow_up_though_it_is_finite():
    ended = whorl("run", *VORTEX, "time.dt=2", "time.end=8", "output.series.every=never", status=3)
    assert "came from nowhere" in ended.stderr
    assert "the CFL number of step 1 is" in ended.stdout
    assert checkpoint_steps() == [0]


def test_such_a_field_replaces_no_checkpoint():
    often = ("output.checkpoints.every=1 step", "output.checkpoints.keep=1")
    whorl("run", *VORTEX, "time.dt=2", "time.end=100", *often, status=3)
    assert len(checkpoints()) == 1
    whorl("restart", "runs/a", "time.cfl=0.5", "time.steps=10")
    assert series()["kinetic_energy"].max() < 2 * 0.125


@pytest.mark.parametrize(
    "cause",
    [
        (
            *pattern("forcing.u", '["1e4*sin(2*y)","1e4*sin(3*x)",0]'),
            *("time.dt=0.1", "time.steps=1"),
        ),
        (
            *("initial.u.kind=taylor-green", "initial.u.amplitude=1e-6", "grid.n=16"),
            *("physics.viscosity=0", "physics.rotation=[0,0,30]", "time.dt=0.1", "time.steps=1"),
        ),
        (
            *(*BUOYANT, *pattern("initial.theta", "1e-6*sin(y)"), "physics.stratification=1600"),
            *("time.dt=0.1", "time.steps=3"),
        ),
        (
            *("initial.u.kind=abc", "grid.n=16", "physics.viscosity=0.05"),
            *("scalars.c.diffusivity=0.01", *pattern("initial.c", "300+sin(3*x)")),
            *("time.dt=0.5", "time.steps=3"),
        ),
    ],
    ids=["force", "inertial waves", "gravity waves", "behind a mean"],
)
def test_a_runaway_is_caught_whatever_its_cause(cause):
    assert "came from nowhere" in from_rest(*cause, "time.end=", status=3).stderr
    assert checkpoint_steps() == [0]


@pytest.mark.parametrize("every", ["1 step", "10 steps"])
def test_a_wave_whose_energy_passes_through_zero_is_no_runaway(every):
    medium = ("equations=mhd", "viscosity=0", "resistivity=0", "mean_field=[1,0,0]")
    medium += ("hyperviscosity=1e-6", "hyperviscosity_order=4")
    shown = from_rest(
        *(f"physics.{key}" for key in medium),
        *pattern("initial.u", '[0,"0.01*sin(x)",0]'),
        *("grid.n=[32,32,1]", "time.end=30", "time.dt=pi/10", f"output.series.every={every}"),
    ).stdout
    assert "warning: the CFL number" in shown
    total = series()["kinetic_energy"] + series()["magnetic_energy"]
    assert total[-1] == pytest.approx(total[0], rel=2e-3)


def test_a_seed_of_noise_does_not_use_up_the_warning_of_a_coarse_grid():
    noise = ("initial.u.kind=random", "initial.u.spectrum=1e-12")
    force = (*pattern("forcing.u", '["10*sin(2*y)","10*sin(3*x)",0]'), "physics.viscosity=1e-3")
    shown = from_rest(*noise, *force, "forcing.u.envelope=t^8", "time.end=2").stdout
    assert shown.count("u is under-resolved") == 2


def test_a_long_step_that_viscosity_keeps_stable_earns_only_a_warning():
    force = pattern("forcing.u", '["100*sin(y)",0,0]')
    shown = from_rest(*force, "physics.viscosity=5", "time.dt=0.05", "time.end=4").stdout
    assert shown.count("warning: the CFL number") == 1
    assert series()["kinetic_energy"][-1] == pytest.approx((100 / 5) ** 2 / 4, rel=1e-4)


def test_the_step_at_which_a_run_blows_up_depends_on_no_output_and_no_restart():
    """Waves grow by a fifth in each step, so it takes a few to see."""
    waves = ("initial.u.kind=taylor-green", "initial.u.amplitude=1e-6", "grid.n=8", "time.end=")
    waves += ("physics.viscosity=0", "physics.rotation=[0,0,24.8]", "time.dt=0.1")

    def verdict(ended):
        return re.search("blew up by step (.*)", ended.stderr).group(1)

    expected = verdict(from_rest(*waves, "time.steps=50", status=3))
    assert int(expected.split(",")[0]) > 2
    rarely = "output.series.every=never"
    assert verdict(from_rest(*waves, "time.steps=50", rarely, status=3)) == expected
    from_rest(*waves, "time.steps=2", rarely)
    assert verdict(whorl("restart", "runs/a", "time.steps=50", status=3)) == expected
