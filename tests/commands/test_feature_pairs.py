"""What must hold for any two features together, on decks drawn from fixed seeds."""

import itertools
import random

import numpy as np
import pytest
from random_decks import Draw

from flows import budget_residual, constant_power, field, run_in, stochastic
from harness import refusal, relative_error, series, sweep, whorl
from particle_flows import frame

END = 0.06


def add_subgrid_model(deck, tables):
    tables["les"] = {"model": deck.random.choice(["smagorinsky", "dynamic", "spectral"])}
    if deck.equations == "hall-mhd":
        deck.physics["equations"] = "mhd"
        del deck.physics["hall_length"]


def add_shear(deck, _tables):
    """The box is remapped at two thirds of the run. A plane flow is in x and z, on one rank."""
    if deck.n[2] == 1:
        deck.n[1:] = [1, deck.n[1]]
        deck.ranks, deck.run["ranks"] = 1, [1, 1]
    deck.physics["shear"] = (
        deck.random.choice([-0.75, 0.75]) * deck.length[0] / deck.length[2] / END
    )
    deck.physics.get("mean_field", [0, 0, 0])[2] = 0


def add_force(deck, tables, force):
    tables.setdefault("forcing", {}).setdefault(deck.random.choice(deck.fields), []).append(force)


def add_linear_force(deck, tables):
    add_force(deck, tables, {"kind": "linear"} | deck.random.choice([{"rate": 2}, {"energy": 0.6}]))


def add_nudging(deck, tables):
    add_force(deck, tables, {"kind": "nudging", "path": "reference", "rate": 4, "band": [0, 3]})


def add_band_force(deck, tables):
    laws = [constant_power(), stochastic(), stochastic(correlation_time=0.3)]
    add_force(deck, tables, deck.random.choice(laws))


def add_particles(deck, tables):
    tables["particles"] = {
        "p": {
            "count": 37,
            "response_time": deck.random.choice([0, 0.02]),
            "interpolation": deck.random.choice(["linear", "cubic", "quintic"]),
            "sample": ["vorticity"],
            "every": 1,
        }
    }


def add_own_equations(deck, tables):
    tables["terms"] = {"u": "-0.2 * c * u"}
    tables["fields"] = {"c": {"rate": "-dot(u, grad(c)) + 0.01 * lap(c) + u.x^2"}}
    deck.fields.append("c")


def add_single_precision(deck, _tables):
    deck.run["precision"] = "single"


FEATURES = {
    "les": add_subgrid_model,
    "shear": add_shear,
    "linear": add_linear_force,
    "nudging": add_nudging,
    "band": add_band_force,
    "particles": add_particles,
    "formulas": add_own_equations,
    "single": add_single_precision,
}
PAIRS = list(itertools.combinations(FEATURES, 2))
random.Random(0).shuffle(PAIRS)
OUTPUTS = (
    "output.spectra.every=2 steps",
    "output.slices={every='3 steps', fields=['vorticity']}",
    "diagnostics.q={kind='pdf', of='abs2(grad(u))', every='2 steps'}",
)


def write_pair(seed):
    deck, tables, pair = Draw(seed), {}, PAIRS[seed % len(PAIRS)]
    deck.physics["viscosity"] = 0.02
    for feature in pair:
        FEATURES[feature](deck, tables)
    deck.write({"end": END, "max_dt": 0.005, "cfl": 0.2}, **tables)
    if "nudging" in pair:
        snapshots = f"output.snapshots={{every=0.025, fields={deck.fields}}}"
        other_flow = ("forcing=", "physics.shear=", "initial.u.seed=100")
        run_in("reference", "run.ranks=", *other_flow, snapshots)
    return deck, pair


@pytest.mark.parametrize(
    "seed",
    sweep(range(3 * len(PAIRS)), usual=10),
    ids=lambda seed: "-".join([str(seed), *PAIRS[seed % len(PAIRS)]]),
)
def test_two_features_restart_exactly_close_the_budget_and_agree_on_other_ranks(seed, device):
    deck, pair = write_pair(seed)
    if pair == ("shear", "nudging"):
        assert "cannot be used with physics.shear" in refusal("run", "a.toml")
        return

    alone = (device, "run.ranks=", "run.exchange=")
    run_in("whole", *alone)
    run_in("split", *alone, *OUTPUTS, f"time.steps={deck.random.randint(1, 11)}")
    whorl("restart", "split", "time.steps=")
    run_in("shared", device, "run.exchange=", ranks=deck.ranks)

    round_off = 2e-5 if "single" in pair else 1e-12
    np.testing.assert_equal(series("split"), series("whole"))
    for name in deck.fields:
        assert np.array_equal(field(name, "split"), field(name, "whole")), name
        assert relative_error(field(name, "shared"), field(name, "whole")) < round_off, name
        assert budget_residual(series("whole"), name) < 2e-5, name
    for name in ("position", "velocity", "vorticity") * ("particles" in pair):
        whole, split, shared = (frame(run=run)[name] for run in ("whole", "split", "shared"))
        # The sample may round differently beside a diagnostic whose gradients it can share.
        assert relative_error(split, whole) <= (round_off if name == "vorticity" else 0), name
        assert relative_error(shared, whole) < round_off, name
