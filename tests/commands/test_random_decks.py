"""What must hold for any valid deck, on decks drawn from fixed seeds."""

import numpy as np
import pytest
from random_decks import Draw

from flows import (
    constant_power,
    field,
    run_in,
    stochastic,
    wavevectors,
)
from harness import relative_error, series, sweep, whorl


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
