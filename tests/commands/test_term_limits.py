"""The default step follows a deck's explicit terms, however they depend on the fields and on t."""

from pathlib import Path

import numpy as np
import pytest

from flows import formula, run_in, write_deck
from harness import checkpoints, modes, refusal, series, to_points, whorl

END = 1


def means_at_the_end(rates, starts, *overrides):
    """Runs uniform scalar fields, whose only other limit on the step is a slow signal."""
    write_deck(
        [8, 1, 1],
        physics={"equations": "custom", "speed": "1"},
        fields={name: {"rate": rate} for name, rate in rates.items()},
        initial={name: formula(starts.get(name, 0)) for name in rates},
        time={"end": END},
    )
    whorl("run", "a.toml", *overrides)
    return {name: np.sqrt(2 * series()[f"{name}_energy"][-1]) for name in rates}


@pytest.mark.parametrize(
    ("rate", "start", "expected"),
    [
        ("-1000 * (mean(c) - 2)", 1, 2),
        ("100 * (4 - mean(c^2)) * c", 1, 2),
        ("-100 * truncate(c^2) * c", 1, 1 / np.sqrt(201)),
        ("-100 * tanh(truncate(c)^2)", 0.1, 1 / 110),
        ("-100 * tanh(truncate(c^2))", 0.1, 1 / 110),
        ("40 * (1 - c^2)", 0, 1),
        ("cos(60 * t)", 0, abs(np.sin(60)) / 60),
        ("(t > 0.4 ? 1e4 : 0) - 1e4 * c^3", 0, 1),
    ],
)
def test_a_fast_term_gives_its_exact_solution(rate, start, expected):
    assert means_at_the_end({"c": rate}, {"c": start})["c"] == pytest.approx(expected, rel=3e-3)


def test_a_cycle_of_three_fields_limits_the_step():
    """The third derivative of c is -20^3 c."""
    found = means_at_the_end({"c": "20 * v", "v": "20 * w", "w": "-20 * c"}, {"c": 1})
    exact = np.mean(np.exp(20 * END * np.roots([1, 0, 0, 1]))).real
    assert found["c"] == pytest.approx(abs(exact), rel=0.1)


def test_a_fast_cycle_of_reactions_reaches_its_equilibrium():
    """A decay that is faster than all else is held stable. Its first steps are off by about 1%."""
    rates = {"c": "1000 * (v - c)", "v": "1000 * (w - v)", "w": "1000 * (c - w)"}
    assert list(means_at_the_end(rates, {"c": 1}).values()) == pytest.approx([1 / 3] * 3, rel=2e-2)


@pytest.mark.parametrize(
    ("pattern", "envelope", "end"),
    [
        (["1000 * sin(y)", "1000 * sin(z)", "1000 * sin(x)"], "1", 0.1),
        (["cos(y)", 0, 0], "cos(60*t)", 1),
    ],
)
def test_a_term_moves_a_fluid_from_rest_as_the_same_force_does(pattern, envelope, end):
    write_deck(12, physics={"viscosity": 0.02}, initial={"u": {"kind": "none"}}, time={"end": end})
    term = f"terms.u={envelope} * vector({', '.join(map(str, pattern))})"
    force = f"forcing.u={{kind='formula',value={pattern},envelope='{envelope}'}}"
    found, expected = (to_points(modes(run_in(key[:5], key)), [12] * 3) for key in (term, force))
    assert found == pytest.approx(expected, abs=2e-3 * abs(expected).max())


def test_a_restart_while_the_steps_grow_is_exact():
    keys = ("terms.u=sin(t) * vector(cos(2 * pi * y / Ly), 0, 0)", "time.steps=9")
    whorl("run", "a.toml", *keys, "time.steps=4")
    whorl("restart", "runs/a", "time.steps=9")
    assert modes().tobytes() == modes(run_in("whole", *keys)).tobytes()
    assert series()["dt"][2:] == pytest.approx(1.5 * series()["dt"][1:-1])
    assert len(checkpoints()) == 2


def test_a_mean_flow_that_drag_will_not_hold_back_earns_a_note():
    note = "do not act on a mean flow"
    assert note in whorl("check", "a.toml", "terms.u=vector(1, 0, 0)", "physics.drag=2").stdout
    assert note not in whorl("check", "a.toml", "terms.u=-sin(z)^2 * u", "physics.drag=2").stdout


def test_the_inputs_of_a_sweep_share_the_limit_on_coefficients():
    def filtered(field, first):
        factor = " + ".join(f"sin({j} * c) * cos({j} * k)" for j in range(first, first + 80))
        return f"filter({field}, {factor})"

    def term(second):
        return f"terms.u=vector({filtered('ux', 1)} * {second}, 0, 0)"

    whorl("check", "a.toml", "parameters.c=0.1", term("uy"))
    message = refusal("check", "a.toml", "parameters.c=0.1", term(filtered("uy", 81)))
    assert "more than 200 different coefficients" in message


def test_diagnostics_are_not_measured_together_if_that_would_pass_the_limit_on_coefficients():
    def diagnostic(name, first):
        waves = " + ".join(
            f"sin({j} * t) * cos(x + {j % 7} * y)" for j in range(first, first + 150)
        )
        return f"diagnostics.{name}={{kind='spectrum', of='({waves}) * ux * uy', every='1 step'}}"

    run_in("both", "time.steps=1", diagnostic("a", 1), diagnostic("b", 151))
    run_in("alone", "time.steps=1", diagnostic("b", 151))
    assert Path("both/diagnostics/b.csv").read_text() == Path("alone/diagnostics/b.csv").read_text()


def test_too_many_coefficients_are_refused_before_the_run():
    waves = " + ".join(f"sin({j} * t) * cos({j} * x)" for j in range(1, 300))
    Path("a.toml").write_text(Path("a.toml").read_text() + f'[define]\nwaves = "{waves}"')
    for key in ("diagnostics.d={of='waves',times=[0.5]}", "terms.u=waves * u"):
        assert "more than 200 different coefficients" in refusal("check", "a.toml", key)
