"""Linear forcing amplifies a field at a given rate, or holds it at a given energy."""

import numpy as np
import pytest

from flows import (
    BOX,
    field,
    formula,
    mean,
    random_field,
    rough_field,
    run_in,
    stochastic,
    wavenumbers,
    write_deck,
)
from harness import checkpoints, refusal, relative_error, series, table, whorl

BELTRAMI = {"kind": "abc", "coefficients": [0.3, 0.2, 0.1]}  # with an energy of 0.07
MEAN_FLOW = formula([0.5, 0, 0])


def linear(**keys):
    return {"kind": "linear", **keys}


def integral(rows, name):
    return np.sum(np.diff(rows["time"]) * (rows[name][1:] + rows[name][:-1]) / 2)


@pytest.mark.parametrize("rate", [0.7, 1000])
def test_a_beltrami_flow_grows_at_the_rate_and_its_mean_does_not(rate, device):
    initial, forcing = {"u": [BELTRAMI, MEAN_FLOW]}, {"u": linear(rate=rate)}
    time = {"end": 2 / rate}
    write_deck(8, physics={"viscosity": 0.1}, initial=initial, forcing=forcing, time=time)
    rows = series(run_in("a", device))
    energy = 0.07 * np.exp(2 * (rate - 0.1) * rows["time"])
    assert rows["kinetic_energy"] - 0.125 == pytest.approx(energy, rel=1e-4)
    assert rows["injection"] == pytest.approx(2 * rate * energy, rel=1e-4)
    assert rows["injected"] == pytest.approx((energy - 0.07) * rate / (rate - 0.1), rel=2e-4)


def test_every_component_of_a_decks_fields_grows_within_the_band():
    fields = {"v": {"kind": "vector", "rate": "lap(v) / 10"}}
    fields["psi"] = {"kind": "complex", "rate": "i * lap(psi)"}
    write_deck(
        [12, 9, 1],
        physics={"equations": "custom"},
        fields=fields,
        initial={"v": formula(["sin(x)", "1", "cos(3*x)"]), "psi": formula("exp(i * y)")},
        forcing={"v": linear(rate=0.5, band=[0, 2]), "psi": linear(rate=0.25)},
        time={"end": 1, "dt": 0.02},
    )
    rows = series(run_in("a"))
    t = rows["time"]
    assert rows["v_energy"] == pytest.approx(0.5 + (np.exp(0.8 * t) + np.exp(-1.8 * t)) / 4)
    assert rows["psi_energy"] == pytest.approx(np.exp(0.5 * t) / 2)


@pytest.mark.parametrize("energy", [0.001, 2])
def test_the_energy_is_reached_from_either_side_and_the_rate_is_then_the_decay_rate(energy):
    initial, forcing = {"u": [BELTRAMI, MEAN_FLOW]}, {"u": linear(energy=energy)}
    write_deck(8, physics={"viscosity": 0.1}, initial=initial, forcing=forcing, time={"steps": 30})
    rows = series(run_in("a"))
    steps = rows["step"]
    expected = np.clip(energy, 0.07 / 1.25**steps, 0.07 * 1.25**steps)
    assert rows["kinetic_energy"] - 0.125 == pytest.approx(expected, rel=1e-12)
    assert rows["injection"][-5:] == pytest.approx(2 * 0.1 * energy, rel=1e-12)
    # The work of the approach counts in the step after which it was done.
    approach = np.diff(expected) / rows["dt"][1:]
    assert rows["injection"][1:] == pytest.approx(0.2 * expected[1:] + approach, rel=1e-9)


COMBINATIONS = {
    "hyperviscosity and other forces": {
        "physics": {"viscosity": 0.01, "hyperviscosity": 0.02, "drag": 0.1},
        "forcing": {"u": [linear(energy=0.5), {"kind": "abc"}, linear(rate=0.3)]},
    },
    "exchange": {
        "physics": {"equations": "mhd", "viscosity": 0.02, "resistivity": 0.03},
        "initial": {"u": random_field(), "b": random_field(0.3, seed=1)},
        "forcing": {"u": linear(energy=0.5), "b": linear(energy=0.3)},
    },
    "terms that drive the mean": {
        "physics": {"viscosity": 0.02},
        "terms": {"u": "vector(1, 0, 0) - 0.3 * u * (1 + cos(2*pi*z/Lz))"},
        "forcing": {"u": linear(energy=0.5)},
    },
}


@pytest.mark.parametrize(("name", "ranks"), [*zip(COMBINATIONS, [1, 1, 3], strict=True)])
def test_the_energy_is_held_whatever_else_acts_and_the_budget_closes(name, ranks, device):
    tables = {"initial": {"u": random_field()}, "time": {"end": 0.5, "dt": 0.01}}
    write_deck([12, 10, 9], BOX, **(tables | COMBINATIONS[name]))
    run = run_in(
        "a", device, f"grid.dealias={'phase-shift-exact' if ranks > 1 else 'cube'}", ranks=ranks
    )
    rows = series(run)
    for held, energy in {"u": 0.5, "b": 0.3}.items():
        if held == "u" or name == "exchange":
            modes = field(held, run)
            modes[:, 0, 0, 0] = 0
            assert mean(modes, modes) / 2 == pytest.approx(energy, rel=1e-13)

    gains = sum(rows.get(column, 0) for column in ("injected", "exchanged", "term_work"))
    assert rows["kinetic_energy"] - 0.5 == pytest.approx(gains - rows["dissipated"], abs=1e-5)
    assert integral(rows, "injection") == pytest.approx(rows["injected"][-1], rel=2e-3)


def test_the_energy_is_held_against_a_white_force_in_single_precision():
    write_deck(
        12,
        physics={"viscosity": 0.02},
        scalars={"dye": {"diffusivity": 0.05}},
        initial={"u": random_field(), "dye": random_field(2)},
        forcing={"dye": [stochastic(1), linear(energy=2)]},
        time={"steps": 20},
    )
    rows = series(run_in("a", "run.precision=single"))
    assert rows["dye_energy"] == pytest.approx(2, rel=1e-6)
    assert rows["dye_injected"] == pytest.approx(rows["dye_dissipated"], rel=1e-3)


def test_a_diffusing_scalar_that_is_held_keeps_the_shape_of_its_free_decay():
    """The rate is the same for all modes, so the solution is the free decay, rescaled."""
    write_deck(
        10,
        scalars={"dye": {"diffusivity": 0.1}},
        initial={"dye": random_field()},
        forcing={"dye": linear(energy=0.5)},
        time={"end": 1, "dt": 0.05},
    )
    first, *_, last = checkpoints(run_in("a", "output.checkpoints.keep=all"))
    start = field("dye", first)
    decayed = start * np.exp(-0.1 * wavenumbers(start) ** 2)
    assert relative_error(field("dye", last), decayed / np.sqrt(mean(decayed, decayed))) < 1e-7


def test_an_analysis_finds_the_rate_from_a_snapshot_alone():
    tables = COMBINATIONS["exchange"] | {"time": {"steps": 4}}
    write_deck([12, 10, 9], BOX, **tables)
    keys = (
        "output.snapshots={every='2 steps',precision='double'}",
        "output.spectra.every='2 steps'",
    )
    whorl("analyse", run_in("a", *keys))
    for name in ("series", "spectra"):
        own, found = table(name, "a"), table(name, "a/analysis")
        expected = own["magnetic_injection"][own["step"] % 2 == 0]
        assert found["magnetic_injection"] == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize(
    ("force", "message"),
    [
        (linear(), "forcing.u.rate is required"),
        (linear(), "or else give energy"),
        (linear(rate=1, energy=1), "forcing.u.rate does not apply with forcing.u.energy"),
        (linear(energy=1, band=[1, 2]), "forcing.u.band does not apply with forcing.u.energy"),
        (linear(energy=0), "above 0"),
        (linear(rate=-1), "at least 0"),
        ([linear(energy=1), linear(energy=2)], "only one term of forcing.u can hold its energy"),
        (linear(energy=1), "give initial.u some energy"),
        (linear(rate=300), "time.dt times the rate of forcing.u is 3"),
    ],
)
def test_what_cannot_work_is_refused(force, message):
    write_deck(8, initial={"u": MEAN_FLOW}, forcing={"u": force}, time={"dt": 0.01, "end": 1})
    assert message in refusal("run", "a.toml")


def test_a_rate_that_has_nothing_to_amplify_is_noted():
    write_deck(8, initial={"u": MEAN_FLOW}, forcing={"u": linear(rate=1)}, time={"steps": 1})
    assert "forcing.u has no effect as yet" in whorl("run", "a.toml").stdout
    weak = 'initial.u={kind="taylor-green", amplitude=1e-20}'
    assert "no effect" not in whorl("run", "a.toml", weak, "--overwrite").stdout


def test_band_z_confines_the_force_to_the_modes_that_are_uniform_along_z():
    write_deck(
        8,
        scalars={"dye": {"diffusivity": 0}},
        initial={"dye": formula("sin(x) + sin(x + z)")},
        forcing={"dye": linear(rate=1, band_z=[0, 0])},
        time={"dt": 0.01, "end": 0.5},
    )
    whorl("run", "a.toml")
    assert series()["dye_energy"][-1] == pytest.approx((np.e + 1) / 4, rel=1e-9)


@pytest.mark.parametrize(
    ("overrides", "tolerance"),
    [
        (["grid.dealias=cube"], 1e-10),
        (["grid.dealias=phase-shift", "time.scheme=etdrk4"], 1e-10),
        (["grid.dealias=sphere", "run.precision=single"], 1e-6),
    ],
)
def test_rows_that_fill_several_vectors_grow_at_the_rate(overrides, tolerance):
    write_deck(
        [110, 9, 8],
        scalars={"dye": {"diffusivity": 0}},
        initial={"dye": rough_field(0.5)},
        forcing={"dye": linear(rate=1)},
        time={"dt": 0.01, "end": 0.1},
    )
    whorl("run", "a.toml", *overrides)
    first, last = (field("dye", path) for path in checkpoints())
    assert relative_error(last, np.exp(0.1) * first) < tolerance
    assert series()["dye_injected"][-1] == pytest.approx(0.5 * np.expm1(0.2), rel=100 * tolerance)
