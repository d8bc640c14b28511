"""The equations in a mean shear, against exact solutions and a solver in numpy."""

import numpy as np
import pytest

from flows import (
    BOX,
    CUBE,
    budget_residual,
    field,
    formula,
    random_field,
    rough_field,
    run_in,
    write_deck,
)
from harness import RUN, checkpoints, refusal, relative_error, series, sweep, whorl
from sheared import ShearedFlow, kelvin_wave

# Any formula makes the whole deck take the path of a deck's own equations.
AS_FORMULAS = "physics.speed=0"
PATHS = pytest.mark.parametrize(
    "path", ["physics.speed=", AS_FORMULAS], ids=["built-in", "formulas"]
)


def kelvin_error(*overrides, shear=1.0, end=4.25, viscosity=0.02):
    """The error of a wave that swings from leading to trailing, through four remaps."""
    k, u = np.array([1, 2, 2 * np.sign(shear)]), np.array([2, 1, -2 * np.sign(shear)]) / 3
    wave = f"cos(x + 2 * y + ({k[2]}) * z)"
    deck = {
        "grid": {"n": [4, 7, 10], "length": CUBE},
        "physics": {"viscosity": viscosity, "shear": shear},
        "initial": {"u": formula([f"({part:.17g}) * {wave}" for part in u])},
        "time": {"end": end},
    }
    write_deck(None, **deck)
    whorl("run", "a.toml", "--overwrite", *overrides)
    flow = ShearedFlow.of_checkpoint(deck, ["u"], RUN)
    k, u = kelvin_wave(k, u, shear, viscosity, end)
    points = flow.grid_points()
    return relative_error(flow.at(flow.modes["u"], points), np.outer(u, np.cos(points @ k)))


@PATHS
@pytest.mark.parametrize(("scheme", "order"), [("rk4", 4), ("etdrk4", 4), ("rk3", 3)])
def test_kelvins_wave_is_followed_through_remaps_to_the_order_of_the_scheme(
    scheme, order, path, device
):
    coarse, fine = (
        kelvin_error(f"time.dt={dt}", f"time.scheme={scheme}", path, device) for dt in (0.05, 0.025)
    )
    assert fine < 0.025**order
    assert np.log2(coarse / fine) == pytest.approx(order, abs=0.25)
    rows = series()
    assert (np.diff(rows["strain"]) < 0).sum() == 4
    assert rows["strain"][-1] == pytest.approx(0.25)
    assert rows["remap_loss"][-1] < 1e-25


@pytest.mark.parametrize("shear", [-1.0, 1000.0])
def test_the_default_step_follows_a_shear_of_any_strength(shear):
    assert kelvin_error(shear=shear, end=4.25 / abs(shear)) < 1e-4


@PATHS
def test_a_stiff_mode_follows_the_rate_that_the_shear_gives_it(path):
    """A scalar that diffuses 1000 times faster than the shear turns it is slaved to its source."""
    deck = {
        "grid": {"n": [4, 4, 7], "length": CUBE},
        "physics": {"viscosity": 0, "shear": 1},
        "scalars": {"dye": {"diffusivity": 1000, "mean_gradient": [0, 1, 0]}},
        "initial": {"u": formula(["0", "cos(x)", "0"])},
        "time": {"end": 1.25},
    }
    write_deck(None, **deck)
    whorl("run", "a.toml", path)
    flow = ShearedFlow.of_checkpoint(deck, ["dye"], RUN)
    x, _, z = flow.grid_points().T
    rate, growth = 1000 * (1 + 1.25**2), 1000 * 2 * 1.25
    expected = -(1 + growth / rate**2) / rate * np.cos(x - 1.25 * z)
    assert relative_error(flow.at(flow.modes["dye"], flow.grid_points())[0], expected) < 2e-3


@pytest.mark.parametrize("speed", [10, 200])
def test_the_default_step_follows_a_frequency_that_the_shear_changes(speed):
    """A scalar that settles keeps its energy, and its phase is the integral of speed times kz."""
    deck = {
        "grid": {"n": [7, 1, 14], "length": CUBE},
        "physics": {"viscosity": 0, "shear": 1},
        "scalars": {"c": {"diffusivity": 0}},
        "terms": {"c": f"{speed} * ddz(c)"},
        "initial": {"c": formula("cos(2 * x)")},
        "time": {"end": 1},
    }
    write_deck(None, **deck)
    assert "warning: physics.shear" not in whorl("run", "a.toml").stdout
    flow = ShearedFlow.of_checkpoint(deck, ["c"], RUN)
    x, _, z = flow.grid_points().T
    expected = np.cos(2 * x - 2 * z - speed)
    assert relative_error(flow.at(flow.modes["c"], flow.grid_points())[0], expected) < 1e-10
    fixed = whorl("run", "a.toml", "time.dt=0.1", "--overwrite").stdout
    assert "warning: physics.shear changes the linear terms" in fixed


@PATHS
def test_the_default_step_follows_a_steep_hyperviscosity(path):
    write_deck(
        [24, 4, 24],
        [6, 4, 5],
        physics={"viscosity": 0, "hyperviscosity": 1e-12, "hyperviscosity_order": 8, "shear": -2},
        initial={"u": formula(["0", "1e-3 * cos(pi * x)", "0"])},
        time={"end": 1},
    )
    whorl("run", "a.toml", path)
    e_folds = 1e-12 * np.pi**16 * (np.polynomial.Polynomial([1, 0, 4]) ** 8).integ()(1)
    energy = series()["kinetic_energy"]
    assert energy[-1] / energy[0] == pytest.approx(np.exp(-2 * e_folds), rel=2e-3)


@PATHS
@pytest.mark.parametrize("alfven", [np.sqrt(15) / 4, 1.5])
def test_the_magnetorotational_instability_grows_at_its_rate(alfven, path):
    """With Omega = 1 and Keplerian shear, (g^2 + a^2)^2 + g^2 = 3 a^2 for a = k v_A."""
    write_deck(
        [4, 6, 4],
        physics={
            "equations": "mhd",
            "viscosity": 0,
            "resistivity": 0,
            "shear": -1.5,
            "rotation": [0, 1, 0],
            "mean_field": [0, alfven, 0],
        },
        initial={"u": formula(["0", "0", "1e-12 * sin(y)"])},
        time={"end": 20, "dt": 0.05},
    )
    whorl("run", "a.toml", path)
    rows = series()
    rate = np.sqrt(np.roots([1, 2 * alfven**2 + 1, alfven**4 - 3 * alfven**2]).max())
    assert alfven > 1 or rate == pytest.approx(0.75)
    energy = rows["kinetic_energy"] + rows["magnetic_energy"]
    span = rows["time"][-1] - rows["time"][-21]
    assert np.log(energy[-1] / energy[-21]) / (2 * span) == pytest.approx(rate, rel=1e-4)


SETS = {
    "navier-stokes": {},
    "mhd": {"resistivity": 0.02, "mean_field": [0.3, -0.4, 0]},
    "hall-mhd": {"resistivity": 0.02, "hall_length": 0.05},
    "boussinesq": {"diffusivity": 0.03, "stratification": 2},
}
FIELDS = {"navier-stokes": [], "mhd": ["b"], "hall-mhd": ["b"], "boussinesq": ["theta"]}


def turbulent_deck(equations="mhd", shear=15.0, dealias="cube", n=(10, 9, 11)):
    """The first remap comes at t = 0.05. A magnetic field has a mean along z."""
    names = ["u", *FIELDS[equations], "dye"]
    initial = {name: [rough_field(0.2, seed=seed)] for seed, name in enumerate(names)}
    initial.get("b", []).append(formula(["0", "0", "0.2"]))
    deck = {
        "grid": {"n": list(n), "length": BOX, "dealias": dealias},
        "physics": {
            "equations": equations,
            "viscosity": 0.01,
            "hyperviscosity": 1e-3,
            "shear": shear,
            "rotation": [0.2, 0.5, -0.3],
            **SETS[equations],
        },
        "scalars": {"dye": {"diffusivity": 0.02, "mean_gradient": [0, 0.5, 1]}},
        "initial": initial,
        "time": {"dt": 0.0025, "steps": 24},
    }
    write_deck(None, **deck)
    return deck, names


@pytest.mark.parametrize(
    "case",
    sweep(
        [
            ("navier-stokes", -15.0, "phase-shift-exact", "rk4", 1),
            ("hall-mhd", 15.0, "sphere", "etdrk4", 2),
            ("boussinesq", 15.0, "cube", "rk4", 3),
            ("mhd", -15.0, "cube", "rk4", 4),
            ("hall-mhd", 15.0, "half", "rk4", 1),
        ],
        usual=3,
    ),
    ids=lambda case: "-".join(map(str, case)),
)
def test_a_nonlinear_flow_matches_numpy_across_a_remap(case, device):
    equations, shear, dealias, scheme, ranks = case
    deck, names = turbulent_deck(equations, shear, dealias)
    for folder, path in (("built-in", "physics.speed="), ("formulas", AS_FORMULAS)):
        run_in(folder, f"time.scheme={scheme}", path, device, ranks=ranks)

    flow = ShearedFlow.of_checkpoint(deck, names, checkpoints("built-in")[0])
    for step in range(24):
        flow = flow.after_step(0.0025)
        if step == 19:
            before, flow = flow, flow.remapped()
            losses = {name: before.energy(name) - flow.energy(name) for name in names}
    for folder in ("built-in", "formulas"):
        found, rows = ShearedFlow.of_checkpoint(deck, names, folder), series(folder)
        assert found.strain == pytest.approx(flow.strain)
        for name in names:
            assert relative_error(found.modes[name], flow.modes[name]) < 2e-7, (folder, name)
            assert budget_residual(rows, name) < 2e-7, (folder, name)
        assert rows["remap_loss"][-1] == pytest.approx(losses["u"], rel=1e-6)
        assert rows["dye_remap_loss"][-1] == pytest.approx(losses["dye"], rel=1e-6)
        stress = (flow.modes["u"][0] * flow.modes["u"][2].conj()).real.sum()
        assert rows["production"][-1] == pytest.approx(-shear * stress, rel=1e-6)


def test_a_term_is_a_function_of_the_laboratorys_x():
    """The source is narrow in z, so that it fits the box's images at any strain."""
    deck = {
        "grid": {"n": [8, 1, 64], "length": CUBE},
        "physics": {"viscosity": 0, "shear": 1},
        "scalars": {"dye": {"diffusivity": 0}},
        "terms": {"dye": "(z - pi) * exp(-2 * (z - pi)^2) * z * cos(x)"},
        "time": {"end": 1.25, "dt": 0.0125},
    }
    write_deck(None, **deck)
    assert "the rate of dye depends on x" in whorl("run", "a.toml").stdout
    flow = ShearedFlow.of_checkpoint(deck, ["dye"], RUN)
    x, _, z = flow.grid_points().T
    expected = (z - np.pi) * np.exp(-2 * (z - np.pi) ** 2) * (np.sin(x) - np.sin(x - 1.25 * z))
    assert relative_error(flow.at(flow.modes["dye"], flow.grid_points())[0], expected) < 1e-6


@pytest.mark.parametrize(
    ("keys", "is_noted"),
    [
        (["terms.u=vector(0, sin(x), 0)"], True),
        (["terms.u=grad(cos(x) * ux)"], True),
        (["fields.c.rate=-cos(x) * c"], True),
        (["terms.u=vector(0, sin(z), 0) - ddx(u)"], False),
        (["terms.u=vector(0, sin(x), 0)", "physics.shear=0"], False),
    ],
)
def test_a_rate_that_may_not_fit_the_images_of_the_box_is_noted(keys, is_noted):
    write_deck(8, physics={"viscosity": 0, "shear": 1})
    assert ("vanishes near z = 0" in whorl("check", "a.toml", *keys).stdout) == is_noted


def test_a_fixed_step_that_is_too_long_for_the_shear_earns_a_warning():
    write_deck(8, physics={"viscosity": 0, "shear": -20}, time={"steps": 1, "dt": 0.1})
    assert "warning: time.dt times physics.shear is 2," in whorl("run", "a.toml").stdout
    assert "warning" not in whorl("run", "a.toml", "time.dt=0.025", "--overwrite").stdout


def test_a_decks_own_fields_are_carried_by_the_mean_flow():
    """With the stretching term, a solenoidal field obeys the induction equation."""
    deck, _ = turbulent_deck()
    induction = "curl(cross(u, w + vector(0.3, -0.4, 0))) + 0.02 * lap(w) - 1e-3 * lap(lap(w))"
    deck["fields"] = {"w": {"kind": "solenoidal", "rate": induction + " + vector(15 * w.z, 0, 0)"}}
    wave = [formula(["sin(2 * pi * y / Ly)", "0", "cos(2 * pi * x / Lx)"])]
    deck["initial"] |= {"w": wave, "b": wave}
    write_deck(None, **deck)
    whorl("run", "a.toml")
    own = np.concatenate([field("w" + axis) for axis in "xyz"])
    assert relative_error(own, field("b")) < 1e-9  # the two forms differ by the scheme's error
    assert budget_residual(series(), "w") < 2e-7


@pytest.mark.parametrize("steps", [3, 4, 5], ids=["before", "at", "after"])
def test_a_restart_near_a_remap_is_exact(steps, device):
    _, names = turbulent_deck(dealias="phase-shift")
    adaptive = ["time.dt=", "time.cfl=5", device]
    run_in("whole", *adaptive, "time.steps=14")
    assert series("whole")["strain"][4] == pytest.approx(-0.75)
    run_in("split", *adaptive, f"time.steps={steps}")
    whorl("restart", "split", "time.steps=14")
    for name in names:
        assert np.array_equal(field(name, "split"), field(name, "whole"))
    np.testing.assert_equal(series("split"), series("whole"))


def test_a_restart_can_start_change_and_end_the_shear():
    write_deck([8, 8, 8], initial={"u": random_field()}, time={"end": 0.3, "dt": 0.01})
    whorl("run", "a.toml")
    whorl("restart", RUN, "physics.shear=2", "time.end=0.7")
    assert series()["strain"][-1] == pytest.approx(0.8 - 1)
    assert "leans over by a strain of -0.2" in refusal(
        "restart", RUN, "physics.shear=0", "time.end=1"
    )
    whorl("restart", RUN, "physics.shear=-4", "time.end=0.9")
    assert series()["strain"][-1] == 0
    whorl("restart", RUN, "physics.shear=", "time.end=1")
    rows = series()
    assert rows["remap_loss"][-1] > 1e-4
    assert budget_residual(rows, "u") < 1e-7


@pytest.mark.parametrize(("shear", "end", "periods"), [(0.7, 0.3, 1), (-0.7, 1, 1), (0.7, 1.5, 2)])
def test_the_shear_can_end_at_the_time_that_its_refusal_gives(shear, end, periods):
    physics = {"viscosity": 0.02, "shear": shear}
    write_deck(8, ["2*pi", 6, 7], physics=physics, initial={"u": random_field()}, time={"end": end})
    whorl("run", "a.toml")
    advice = refusal("restart", RUN, "physics.shear=0", "time.end=3").split()[-1]
    assert float(advice.removeprefix("time.end=")) == pytest.approx(periods * 2 * np.pi / 4.9)
    whorl("restart", RUN, advice)
    whorl("restart", RUN, "physics.shear=0", "time.end=3")


@pytest.mark.parametrize(
    ("overrides", "reason"),
    [
        (["grid.n=[8,8,1]"], "the grid needs modes along z"),
        (["physics.mean_field=[0,0,1]"], "a uniform part of initial.b"),
        (["scalars.dye.mean_gradient=[1,0,0]"], "its x component must be 0"),
        (['fields.w={kind="vector",rate="grad(div(w))"}'], "grad(div(w))"),
    ],
)
def test_what_cannot_stay_periodic_under_shear_is_refused(overrides, reason):
    turbulent_deck()
    assert reason in refusal("check", "a.toml", *overrides)
