"""Modes that decay many times over in a step, and are driven, come out right by default."""

from pathlib import Path

import numpy as np
import pytest

from flows import constant_power, field, formula, random_field, run_in, stochastic, write_deck
from harness import checkpoints, relative_error, series, whorl
from releases import StoredRun

PREFIXES = {"u": "", "b": "magnetic_", "theta": "theta_", "c": "c_"}
JET = formula([0, 0, "sin(2*x)"])
SHEAR = formula(["sin(4*y)", 0, 0])


def energy(columns, name="u"):
    return columns[(PREFIXES[name] or "kinetic_") + "energy"]


def assert_budgets_close(columns, tolerance):
    for name, prefix in PREFIXES.items():
        if prefix + "dissipated" not in columns:
            continue
        lost = columns[prefix + "dissipated"]
        gained = columns[prefix + "injected"] + columns.get(prefix + "exchanged", 0)
        residual = energy(columns, name) - energy(columns, name)[0] - gained + lost
        assert abs(residual).max() <= tolerance * max(abs(gained).max(), lost.max()), name


def evolved(matrix, start, time):
    """The solution of d/dt a = matrix a."""
    rates, vectors = np.linalg.eig(matrix)
    return (vectors @ (np.exp(rates * time) * np.linalg.solve(vectors, start))).real


@pytest.mark.parametrize(
    ("physics", "rate"),
    [
        ({"viscosity": 10}, 160),
        ({"viscosity": 1e4}, 1.6e5),
        ({"viscosity": 0, "hyperviscosity": 0.01, "hyperviscosity_order": 4}, 0.01 * 4**8),
        ({"viscosity": 0, "drag": 200}, 200),
        ({"viscosity": 0, "drag": 3200, "drag_order": 1}, 200),
    ],
)
def test_a_steady_force_balances_a_fast_decay(physics, rate, device):
    write_deck(16, physics=physics, forcing={"u": SHEAR}, time={"end": 2})
    shown = whorl("run", "a.toml", device).stdout
    assert shown.count("etdrk4 takes step 1,") == 1
    assert "warning" not in shown
    columns = series()
    assert columns["step"][-1] == 20
    assert energy(columns)[-1] == pytest.approx(1 / (4 * rate**2), rel=1e-12, abs=0)
    assert columns["injected"][-1] == pytest.approx((2 - 1 / rate) / (2 * rate), rel=1e-12, abs=0)
    assert_budgets_close(columns, 1e-12)


def test_a_fast_mode_follows_an_envelope():
    force = SHEAR | {"envelope": "sin(t)"}
    write_deck(16, physics={"viscosity": 10}, forcing={"u": force}, time={"end": 2})
    columns = series(run_in("a"))
    t = np.linspace(0, 2, 200001)
    amplitude = (160 * np.sin(t) - np.cos(t) + np.exp(-160 * t)) / (160**2 + 1)
    assert energy(columns)[-1] == pytest.approx(amplitude[-1] ** 2 / 4, rel=1e-4, abs=0)
    work = np.mean(amplitude * np.sin(t))
    assert columns["injected"][-1] == pytest.approx(work, rel=1e-3)
    assert_budgets_close(columns, 1e-3)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_scalar_at_a_low_peclet_number_balances_its_mean_gradient(precision, device):
    scalars = {"c": {"diffusivity": 40, "mean_gradient": [0, 0, 1]}}
    write_deck(16, scalars=scalars, initial={"u": JET}, time={"end": 2})
    columns = series(run_in("a", device, f"run.precision={precision}"))
    assert energy(columns, "c")[-1] == pytest.approx(1 / (4 * 160**2), rel=1e-6, abs=0)
    assert columns["c_exchanged"][-1] == pytest.approx((2 - 1 / 160) / 320, rel=1e-6)
    assert_budgets_close(columns, 1e-6)


def test_a_liquid_metal_is_damped_by_a_mean_field(device):
    physics = {"equations": "mhd", "viscosity": 0, "resistivity": 500, "mean_field": [0, 0, 10]}
    write_deck(16, physics=physics, initial={"u": formula(["sin(z)", 0, 0])}, time={"end": 1})
    columns = series(run_in("a", device))
    u, b = evolved([[0, -10], [10, -500]], [1, 0], 1)
    assert energy(columns)[-1] == pytest.approx(u**2 / 4, rel=2e-3)
    assert energy(columns, "b")[-1] == pytest.approx(b**2 / 4, rel=2e-3)
    assert columns["magnetic_dissipated"][-1] == pytest.approx((1 - u**2 - b**2) / 4, rel=2e-3)
    assert_budgets_close(columns, 2e-3)


@pytest.mark.parametrize(
    ("viscosity", "diffusivity", "stratification", "start"),
    [(0, 40, 4, [1, 0]), (40, 0, 4, [0, 1]), (40, 0, -4, [0, 1])],
    ids=["low Peclet number", "high Prandtl number", "viscous convection"],
)
def test_buoyancy_drives_or_is_driven_by_a_fast_mode(viscosity, diffusivity, stratification, start):
    physics = {"equations": "boussinesq", "viscosity": viscosity, "diffusivity": diffusivity}
    initial = {"u": JET} if start[0] else {"theta": formula("sin(2*x)")}
    physics["stratification"] = stratification
    write_deck(16, physics=physics, initial=initial, time={"end": 20})
    columns = series(run_in("a"))
    w, theta = evolved([[-4 * viscosity, 1], [-stratification, -4 * diffusivity]], start, 20)
    assert energy(columns)[-1] == pytest.approx(w**2 / 4, rel=2e-3, abs=0)
    assert energy(columns, "theta")[-1] == pytest.approx(theta**2 / 4, rel=2e-3, abs=0)
    assert_budgets_close(columns, 2e-3)


@pytest.mark.parametrize("resistivity", [50, 500, 5e5])
def test_a_stiff_field_that_relaxes_gives_a_slow_one_the_right_push(resistivity):
    physics = {"equations": "mhd", "viscosity": 0, "mean_field": [0, 0, 1]}
    initial = {"b": formula(["cos(z)", 0, 0])}
    write_deck(8, physics=physics | {"resistivity": resistivity}, initial=initial, time={"end": 1})
    columns = series(run_in("a"))
    u, _ = evolved([[0, -1], [1, -resistivity]], [0, 1], 1)
    assert energy(columns)[-1] == pytest.approx(u**2 / 4, rel=5e-3, abs=0)
    assert columns["step"][-1] < 10 + 3 * np.log(resistivity)
    assert_budgets_close(columns, 5e-3)

    run_in("split", "time.steps=3")
    whorl("restart", "split", "time.steps=")
    assert Path("split/series.csv").read_text() == Path("a/series.csv").read_text()
    fixed = whorl("run", "a.toml", "time.dt=0.1").stdout
    assert fixed.count("what it drives may come out wrong") == 1


@pytest.mark.parametrize(
    "change",
    [
        ["physics.viscosity=25", "perturb.u.kind=formula", 'perturb.u.value=[0,0,"sin(2*x)"]'],
        ["physics.viscosity=0", "initial.u.kind=formula", 'initial.u.value=[0,0,"sin(2*x)"]'],
    ],
    ids=["perturbation", "more viscosity"],
)
def test_a_relaxation_that_a_restart_sets_off_is_followed_too(change):
    scalars = {"c": {"diffusivity": 0, "mean_gradient": [0, 0, 1]}}
    write_deck(8, scalars=scalars, time={"steps": 0})
    later = [key for key in change if key.startswith("perturb")] or ["physics.viscosity=25"]
    run_in("a", *(key for key in change if key not in later))
    whorl("restart", "a", *later, "time.steps=", "time.end=1")
    assert energy(series("a"), "c")[-1] == pytest.approx(1 / (4 * 100**2), rel=1e-3, abs=0)


@pytest.mark.parametrize("power", [0.1, 1e-12])
def test_a_constant_power_force_holds_a_stiff_band_at_its_level(power):
    write_deck(
        8,
        physics={"viscosity": 200},
        initial={"u": formula(["sin(y)", 0, 0])},
        forcing={"u": constant_power(power, [1, 1.2])},
        time={"end": 0.2},
    )
    columns = series(run_in("a"))
    exact = power / 400 + (0.25 - power / 400) * np.exp(-400 * columns["time"])
    np.testing.assert_allclose(energy(columns), exact, rtol=1e-2)
    assert_budgets_close(columns, 1e-3)


def test_a_white_force_with_an_interval_gives_fast_modes_their_energy_at_its_draws():
    force = {"u": stochastic(1e-8, [1, 9], interval=0.05)}
    write_deck(16, physics={"viscosity": 0, "drag": 400}, forcing=force, time={"end": 5})
    assert "warning: modes" not in whorl("run", "a.toml").stdout
    assert energy(series())[1:].mean() == pytest.approx(1e-8 / 800, rel=1e-2, abs=0)


@pytest.mark.parametrize(
    ("drag", "memory"), [(20, 0), (1000, 0), (160, 0.5), (20, 0.05), (1000, 0.01)]
)
def test_a_random_force_gives_fast_modes_their_stationary_energy(drag, memory, device):
    """The force is so weak that the flow is linear. Its many modes average out the noise."""
    force = stochastic(1e-8, [1, 9], correlation_time=memory)
    physics = {"viscosity": 0, "drag": drag}
    write_deck(16, physics=physics, forcing={"u": force}, time={"end": 60})
    assert "warning: modes" not in whorl("run", "a.toml", device).stdout
    columns = series()
    assert columns["step"][-1] == 600
    exact = 1e-8 / (2 * drag * (1 + drag * memory))
    assert energy(columns)[10:].mean() == pytest.approx(exact, rel=1e-2, abs=0)
    assert_budgets_close(columns, 1e-6)
    if memory == 0:
        assert columns["injected"][-1] == pytest.approx(60e-8, rel=1e-2, abs=0)
        assert columns["injection"][10:].mean() == pytest.approx(1e-8, rel=1e-2, abs=0)


def test_a_step_that_is_cut_short_still_gives_a_white_force_its_energy():
    """The last step is short enough for rk4, whose own kick would give 2.6 times the energy."""
    force = {"u": stochastic(1e-8, [1, 20])}
    write_deck(32, physics={"viscosity": 0, "drag": 100}, forcing=force, time={"end": 0.1})
    run_in("a")
    whorl("restart", "a", "time.end=0.112")
    assert energy(series("a"))[-1] == pytest.approx(1e-8 / 200, rel=0.05, abs=0)


def write_driven_deck(viscosity):
    """It has every kind of term, and the step adapts."""
    write_deck(
        [12, 10, 9],
        physics={"equations": "mhd", "viscosity": viscosity, "resistivity": 0.02},
        scalars={"c": {"diffusivity": 0.02, "mean_gradient": [1, 0, 0]}},
        initial={"u": random_field(8), "b": random_field(0.1)},
        forcing={"u": [stochastic(), stochastic(correlation_time=0.3)]},
        time={"steps": 16},
    )


def test_a_run_that_is_not_stiff_has_the_bits_of_rk4(device):
    write_driven_deck(0.02)
    automatic, classical = run_in("auto", device), run_in("rk4", device, "time.scheme=rk4")
    for name in ("u", "b", "c"):
        assert np.array_equal(field(name, automatic), field(name, classical))
    assert Path("auto/series.csv").read_text() == Path("rk4/series.csv").read_text()


def test_a_run_that_turns_stiff_restarts_exactly_and_agrees_on_other_ranks(device):
    write_driven_deck(1.2)
    run_in("whole", device)
    stiffness = series("whole")["dt"][1:] * 1.2 * (3**2 + 3**2 + 2**2)
    assert stiffness[:2].max() < 1.5 < stiffness[-5:].min()
    run_in("split", device, "time.steps=2")
    for steps in (12, 16):
        whorl("restart", "split", f"time.steps={steps}")
    run_in("ranks", device, "run.ranks=[1,3]", ranks=3)
    for name in ("u", "b", "c"):
        assert np.array_equal(field(name, "split"), field(name, "whole"))
        assert relative_error(field(name, "ranks"), field(name, "whole")) < 1e-12
    assert Path("split/series.csv").read_text() == Path("whole/series.csv").read_text()


def test_the_forced_budgets_of_etdrk4_close_to_fourth_order():
    write_deck(
        12,
        physics={"equations": "mhd", "viscosity": 0.2, "resistivity": 0.4},
        initial={"u": random_field(), "b": random_field()},
        forcing={"u": formula(["sin(y)", 0, 0], envelope="cos(t)")},
        time={"end": 0.4, "scheme": "etdrk4"},
    )

    def residual(dt):
        columns = {name: column[-1] - column[0] for name, column in series(run_in(dt, dt)).items()}
        return energy(columns) - columns["injected"] - columns["exchanged"] + columns["dissipated"]

    assert np.log2(abs(residual("time.dt=0.01") / residual("time.dt=0.005"))) > 3.8


@pytest.mark.parametrize(("scheme", "limit"), [("rk4", 1.5), ("rk3", 0.9)])
def test_an_integrating_factor_warns_once_when_it_may_be_wrong(scheme, limit):
    write_deck(16, forcing={"u": SHEAR}, time={"end": 0.5, "scheme": scheme})
    for factor, warnings in ((0.99, 0), (1.01, 1)):
        shown = whorl("run", "a.toml", f"physics.drag={10 * limit * factor}", "--overwrite").stdout
        assert shown.count("warning") == shown.count("use time.scheme=auto") == warnings


@pytest.mark.parametrize(
    ("overrides", "remedy"),
    [
        (["physics.drag=0.1"], None),
        (["physics.drag=1"], "time.scheme=etdrk4"),
        (["physics.drag=1", "time.scheme=etdrk4"], None),
        (["physics.drag=1", "forcing.u.correlation_time=1"], None),
        (["physics.drag=10", "forcing.u.correlation_time=0.1"], "time.scheme=etdrk4"),
        (["physics.drag=1", "forcing.u.interval=0.1"], "a smaller forcing.u.interval"),
        (["physics.drag=100", "scalars.c.diffusivity=0"], "passes on to other fields"),
    ],
)
def test_a_random_force_warns_where_the_decay_between_its_draws_matters(overrides, remedy):
    write_deck(12, forcing={"u": stochastic(1e-6)}, time={"end": 0.3})
    lines = whorl("run", "a.toml", *overrides).stdout.splitlines()
    warnings = [line for line in lines if line.startswith("warning: modes")]
    assert [remedy in line for line in warnings] == ([True] if remedy else [])


def test_a_stiff_run_of_release_0_1_resumes_with_a_warning_whose_remedy_mends_it():
    stored = StoredRun("0.1.0", "stiff")
    run = stored.copy_here()
    for steps in (9, 12):
        shown = whorl("run", "stiff.toml", f"time.steps={steps}", "--resume").stdout
        assert "use time.scheme=auto" in shown
    continued = checkpoints(stored.continued)[-1]
    assert relative_error(field("u", run), field("u", continued)) < 1e-13

    whorl("restart", run, "time.scheme=auto", "time.steps=14")
    assert "warning" not in whorl("run", "stiff.toml", "time.steps=16", "--resume").stdout
    assert energy(series(run))[-1] == pytest.approx(1.5 / 100**2, rel=1e-12, abs=0)


def test_bench_compares_etdrk4_with_the_textbook_solvers(device):
    shown = whorl("bench", "grid.n=16", "time.steps=1", "physics.viscosity=1", device).stdout
    assert "textbook" in shown
    assert "nothing was compared" not in shown
