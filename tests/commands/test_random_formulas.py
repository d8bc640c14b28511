"""Random equations in the deck agree with numpy."""

import random
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import checkpoints, sweep, to_points, whorl
from random_formulas import Grid, draw_formula

FIELDS = {"a": "scalar", "u": "solenoidal", "w": "vector", "psi": "complex"}
TYPES = {"scalar": "s", "solenoidal": "v", "vector": "v", "complex": "c"}


def draw_grid(draw):
    n = draw.choice([(12, 10, 9), (8, 11, 12), (15, 12, 1), (9, 8, 14)])
    return Grid(n, (6, 5, 7), draw.choice(["cube", "sphere", "half"]))


def run(grid, fields, dt, device, ranks):
    """Takes one step, and returns both states. `fields` gives the kind and the rate of each."""
    deck = f"""
        parameters.p = 0.7
        grid = {{n = {list(grid.n)}, length = {list(grid.length)}, dealias = "{grid.dealias}"}}
        physics.equations = "custom"
        time = {{dt = {dt}, steps = 1}}
        output.checkpoints.keep = "all"
        """
    for name, (kind, rate) in fields.items():
        deck += f'fields.{name} = {{kind = "{kind}", rate = "{rate}"}}\n'
        if name in FIELDS:
            deck += f'initial.{name} = [{{kind = "random", spectrum = "1", energy = 0.4}}'
            mean = {"a": '"0.3"', "w": '["0.1", "0.2", "x / Lx"]', "psi": '"0.5 - 0.2 * i"'}.get(
                name
            )
            deck += f', {{kind = "formula", value = {mean}}}]\n' if mean else "]\n"
    Path("a.toml").write_text(deck)
    whorl("run", "a.toml", device, ranks=ranks)
    return [state_of(path, fields, grid) for path in checkpoints()]


def state_of(path, fields, grid):
    with h5py.File(path) as file:
        parts = {name: to_points(modes[()], grid.n) for name, modes in file["spectral"].items()}

    def whole(name, kind):
        if kind == "complex":
            return parts[f"{name}_re"] + 1j * parts[f"{name}_im"]
        return parts[name] if kind == "scalar" else np.array([parts[name + axis] for axis in "xyz"])

    return {name: whole(name, kind) for name, (kind, _) in fields.items()}


def rate_of(grid, kind, formula, state):
    return (grid.project if kind == "solenoidal" else grid.truncate)(formula.value(state))


@pytest.mark.parametrize("seed", sweep(range(200), 12))
def test_a_random_formula_of_fixed_fields_has_its_value_in_numpy(seed, device):
    """For a rate that depends on the time alone, a step of rk4 is Simpson's rule."""
    draw = random.Random(seed)
    grid = draw_grid(draw)
    results = {f"of_{kind}": (kind, draw_formula(draw, grid, TYPES[kind], 3)) for kind in TYPES}
    fields = {name: (kind, "0") for name, kind in FIELDS.items()}
    fields |= {name: (kind, formula.text) for name, (kind, formula) in results.items()}
    before, after = run(grid, fields, 0.25, device, ranks=2 if seed % 4 == 0 else 1)

    for name, (kind, formula) in results.items():
        rates = [rate_of(grid, kind, formula, before | {"t": t}) for t in (0, 0.125, 0.25)]
        expected = (rates[0] + 4 * rates[1] + rates[2]) * 0.25 / 6
        assert abs(after[name] - expected).max() < 1e-12 * max(abs(expected).max(), 1), formula.text


@pytest.mark.parametrize("seed", sweep(range(200), 12))
def test_random_coupled_equations_take_the_step_of_numpy(seed, device):
    """whorl takes the linear parts exactly, and the step is short enough for rk4 to match that."""
    draw = random.Random(seed)
    grid, dt = draw_grid(draw), 1e-4
    rates = {name: draw_formula(draw, grid, TYPES[kind], 2) for name, kind in FIELDS.items()}
    before, after = run(
        grid, {name: (FIELDS[name], rates[name].text) for name in FIELDS}, dt, device, 1
    )

    slopes = [dict.fromkeys(FIELDS, 0)]
    for offset in (0, dt / 2, dt / 2, dt):
        state = {name: before[name] + offset * slopes[-1][name] for name in FIELDS} | {"t": offset}
        slopes.append({name: rate_of(grid, FIELDS[name], rates[name], state) for name in FIELDS})
    for name in FIELDS:
        change = (
            dt
            / 6
            * sum(
                weight * slope[name] for weight, slope in zip((0, 1, 2, 2, 1), slopes, strict=True)
            )
        )
        assert abs(after[name] - before[name] - change).max() < 1e-13, rates[name].text
