"""What must hold for any valid deck, on decks drawn from fixed seeds."""

import random

import numpy as np
import pytest

from flows import (
    constant_power,
    field,
    random_field,
    run_in,
    stochastic,
    wavevectors,
    write_deck,
)
from harness import relative_error, series, sweep, whorl

EQUATIONS = ["navier-stokes", "mhd", "hall-mhd", "boussinesq"]
DEALIASING = ["phase-shift", "phase-shift-exact", "sphere", "half", "cube"]


class Draw:
    """A grid, a box, equations without dissipation, initial fields and ranks."""

    def __init__(self, seed):
        self.random = draw = random.Random(seed)
        self.n = [draw.randint(10, 24), draw.randint(10, 24), draw.choice([1, *range(7, 20)])]
        self.length = [round(draw.uniform(4, 9), 3) for _ in range(3)]
        self.equations = EQUATIONS[seed % len(EQUATIONS)]
        self.physics = {"equations": self.equations, "viscosity": 0}
        self.fields = ["u"]
        if draw.random() < 0.4:
            self.physics["rotation"] = self.vector()
        if "mhd" in self.equations:
            self.fields.append("b")
            self.physics["resistivity"] = 0
            if draw.random() < 0.4:
                self.physics["mean_field"] = self.vector()
        if self.equations == "hall-mhd":
            self.physics["hall_length"] = draw.uniform(0.02, 0.2)
        if self.equations == "boussinesq":
            self.fields.append("theta")
            self.physics |= {"diffusivity": 0, "stratification": draw.uniform(0.5, 4)}
        self.scalars = {name: {"diffusivity": 0} for name in ["dye", "salt"][: draw.randint(0, 2)]}
        self.fields += self.scalars

        p = draw.randint(1, min(self.n[2], 3))
        q = draw.randint(1, 4 // p)
        self.ranks = p * q
        self.run = {"device": "cpu", "ranks": [p, q], "exchange": draw.choice(["direct", "staged"])}
        self.dealias = DEALIASING[seed % len(DEALIASING)]
        self.scheme = draw.choice(["rk4", "etdrk4"] + ["rk3"] * (self.dealias != "phase-shift"))

    def vector(self):
        return [self.random.uniform(-1, 1) for _ in range(3)]

    def write(self, time, **tables):
        write_deck(
            self.n,
            grid={"n": self.n, "length": self.length, "dealias": self.dealias},
            physics=self.physics,
            scalars=self.scalars,
            initial={
                name: random_field(peak=3, seed=self.random.randrange(99)) for name in self.fields
            },
            time={"scheme": self.scheme, **time},
            run=self.run,
            **tables,
        )

    def invariants(self, rows):
        energy = (
            rows["kinetic_energy"]
            + rows.get("magnetic_energy", 0)
            + rows.get("potential_energy", 0)
        )
        kept = {"energy": energy} | {name: rows[f"{name}_energy"] for name in self.scalars}
        rotates = "rotation" in self.physics
        if self.equations == "navier-stokes":
            kept["helicity"] = rows["helicity"]
        if self.equations == "mhd" and not rotates:
            kept["cross helicity"] = rows["cross_helicity"]
        if "mhd" in self.equations and "mean_field" not in self.physics:
            kept["magnetic helicity"] = rows["magnetic_helicity"]
        return kept


@pytest.mark.parametrize("seed", sweep(range(24), usual=8))
def test_an_ideal_flow_keeps_its_invariants_and_stays_real_and_free_of_divergence(seed):
    deck = Draw(seed)
    # What phase-shift leaves of the aliases falls only as dt^2, so it needs shorter steps.
    dt = 1e-5 if deck.dealias == "phase-shift" else 1e-4
    deck.write({"dt": dt, "steps": 10})
    run = run_in("run", ranks=deck.ranks)
    for name, values in deck.invariants(series(run)).items():
        assert np.ptp(values) < 1e-11, name

    for name in deck.fields:
        end = field(name, run)
        assert relative_error(end, field(name, "run/checkpoints/step-000000000.h5")) > dt
        plane = end[..., 0]
        assert np.array_equal(plane, np.roll(plane[:, ::-1, ::-1], 1, axis=(1, 2)).conj())
        if len(end) == 3:
            assert np.abs((wavevectors(end, deck.length) * end).sum(axis=0)).max() < 1e-15


@pytest.mark.parametrize("seed", sweep(range(100, 112), usual=4))
def test_a_forced_flow_restarts_exactly(seed):
    deck = Draw(seed)
    draw = deck.random
    deck.physics |= {"viscosity": draw.uniform(0, 0.05), "drag": draw.choice([0, 0.1])}
    deck.run["precision"] = draw.choice(["double", "single"])
    laws = [constant_power(), stochastic(), stochastic(correlation_time=0.3)]
    forcing = {
        name: draw.choice(laws)
        for name in draw.sample(deck.fields, draw.randint(1, len(deck.fields)))
    }
    deck.write({"steps": 7, "cfl": draw.uniform(0.2, 0.6)}, forcing=forcing)

    run_in("whole", ranks=deck.ranks)
    run_in("split", f"time.steps={draw.randint(1, 6)}", ranks=deck.ranks)
    whorl("restart", "split", "time.steps=7", ranks=deck.ranks)
    for name in deck.fields:
        assert np.array_equal(field(name, "split"), field(name, "whole"))
    np.testing.assert_equal(series("split"), series("whole"))
