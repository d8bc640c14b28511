"""A Simulation evaluates formulas of its fields, and that leaves the solution as it was."""

import numpy as np
import pytest

import harness
import samples
import whorl
from simulations import START, U, device, in_memory, workspace  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:.*under-resolved")

MZ, MY, MX = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in samples.N[::-1]), indexing="ij")
K = 2 * np.pi * np.array([MX, MY, MZ]) / np.reshape(samples.LENGTH, (3, 1, 1, 1))
GRADIENT = np.fft.ifftn(1j * K[:, None] * np.fft.fftn(U, axes=(1, 2, 3)), axes=(2, 3, 4)).real
# This takes more transforms at once than a step does.
WIDE = "norm(grad(u)) + norm(grad(lap(u))) + norm(grad(grad(dye))) + lap(exp(ux)) * lap(exp(uy))"


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-13), ("single", 1e-5)])
def test_a_value_has_the_shape_and_the_numbers_that_numpy_gives(precision, tolerance, device):  # noqa: F811
    keys = {"run.precision": precision, "parameters.a": 3, "define.G": "grad(u)", "time.start": 2}
    with in_memory(keys | device) as sim:
        x, _, z = sim.coordinates
        for formula, expected in {
            "mean(dot(u, u))": np.mean(np.sum(U**2, axis=0)).item(),
            "a * t": 6.0,
            "mean(dye) + i": 2 + 1j,
            "mean(outer(u, u))": np.einsum("izyx,jzyx->ij", U, U) / U[0].size,
            "x * z": x * z,
            "ux * (dye - mean(dye))": U[0] * (START["dye"] - 2),
            "u * (1 + 2 * i)": U * (1 + 2j),
            "G": GRADIENT,
        }.items():
            value = sim.evaluate(formula)
            assert (type(value), np.shape(value)) == (type(expected), np.shape(expected)), formula
            assert np.max(abs(value - expected)) < tolerance * np.max(np.abs(expected)), formula
        assert np.array_equal(sim.get("G"), sim.evaluate("G"))
        assert sim.get("G").dtype == precision


def test_a_formula_follows_the_steps_and_the_keys_and_changes_no_bit(device):  # noqa: F811
    keys = {"parameters.a": 1, "grid.dealias": "phase-shift"} | device
    with in_memory(keys) as sim, in_memory(keys) as twin:
        for a in (2, 3):
            assert np.isfinite(sim.evaluate(WIDE)).all()
            assert np.isnan(sim.evaluate("lap(sqrt(ux))")).all()
            assert np.array_equal(np.isnan(sim.evaluate("sqrt(ux - 0.1)")), sim.get("u")[0] < 0.1)
            sim.update({"parameters.a": a})
            for _ in range(2):
                energy = sim.series["kinetic_energy"]
                assert sim.evaluate("a * mean(abs2(u))") == pytest.approx(2 * a * energy, 1e-13)
                sim.step()
        # These are more than a simulation keeps.
        assert [sim.evaluate(f"{n % 40} * a") for n in range(42)] == [*range(0, 120, 3), 0, 3]
        twin.step(4)
        assert np.array_equal(sim.get("u"), twin.get("u"))


def test_a_deck_with_terms_has_a_pressure_although_no_output_asks_for_it():
    keys = {"forcing": None, "terms.u": "grad(dye)"}  # which the pressure balances
    with in_memory(keys) as sim, in_memory({"forcing": None}) as plain:
        expected = plain.get("pressure") + START["dye"] - 2
        assert harness.relative_error(sim.get("pressure"), expected) < 1e-13


def test_a_diagnostic_can_be_added_but_not_given_another_meaning():
    deck = {"grid.n": 8, "physics.viscosity": 1, "time.dt": 0.125}
    with whorl.Simulation(deck) as sim:
        sim.step()
        sim.update({"diagnostics.clock": {"of": "t", "every": "1 step"}})
        sim.step()
        with pytest.raises(whorl.InputError, match="would mix two quantities"):
            sim.update({"diagnostics.clock.of": "2 * t"})
        sim.step()
    assert harness.table("diagnostics/clock", sim.directory)["mean"].tolist() == [
        0.125,
        0.25,
        0.375,
    ]
