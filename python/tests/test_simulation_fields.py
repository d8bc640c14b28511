"""A Simulation's fields can be read and changed, at the grid points and through their modes."""

import gc

import numpy as np
import pytest

import harness
import samples
import whorl
from simulations import DECK, START, U, device, has_gpu, in_memory, projected, workspace  # noqa: F401
from whorl.simulation.arrays import GpuModes

pytestmark = pytest.mark.filterwarnings("ignore:.*under-resolved")
NOISE = np.random.default_rng(1).normal(size=U.shape)
TOLERANCE = {"double": 1e-13, "single": 1e-5}


def energy_of(u):
    return 3 * np.mean(np.square(u, dtype=float)) / 2


@pytest.mark.parametrize(("dealias", "precision"), [("cube", "double"), ("phase-shift", "single")])
def test_a_field_that_is_set_is_truncated_and_projected(dealias, precision, device):  # noqa: F811
    with in_memory({"grid.dealias": dealias, "run.precision": precision} | device) as sim:
        u, dye = sim.get("u"), sim.get("dye")
        assert harness.relative_error(u, U) < TOLERANCE[precision]
        assert u.dtype == sim.dtype == precision
        assert np.allclose(samples.flow(*sim.coordinates)["dye"], dye, atol=1e-5)

        sim.set("u", np.asfortranarray(NOISE))
        expected = projected(NOISE, dealias)
        assert harness.relative_error(sim.get("u"), expected) < TOLERANCE[precision]
        assert sim.series["kinetic_energy"] == pytest.approx(
            energy_of(expected), TOLERANCE[precision]
        )
        assert np.array_equal(sim.get("dye"), dye)


def test_the_budget_closes_and_checkpoints_hold_the_changes():
    with whorl.Simulation(DECK, {"time.max_dt": 0.01}) as sim:
        sim.step(2)
        gain = (1.5**2 - 1) * sim.series["kinetic_energy"]
        sim.set("u", 1.5 * sim.get("u"))
        sim.step(2)
        sim.checkpoint()
        sim.modes("dye")[...] *= -1  # which leaves its energy as it was
        path = sim.checkpoint()
        with whorl.Simulation.restart(path, write=False) as twin:
            twin.step(2)
            sim.step(2)
            assert np.array_equal(twin.get("dye"), sim.get("dye"))
            assert twin.series == sim.series
        assert sim.get("dye").mean() == pytest.approx(-2)

    rows = harness.series(sim.directory)
    assert rows["perturbed"][-1] == pytest.approx(gain, rel=1e-13)
    given = rows["injected"] + np.nan_to_num(rows["perturbed"])
    assert np.ptp(rows["kinetic_energy"] - given + rows["dissipated"]) < 1e-8


def test_a_complex_field_is_one_complex_array():
    deck = {
        "grid": {"n": [16, 12, 1]},
        "physics": {"equations": "custom"},
        "fields": {"psi": {"kind": "complex", "rate": "i * lap(psi)"}},
        "time": {"dt": 0.1},
    }
    with whorl.Simulation(deck, write=False) as sim:
        x, y, _ = sim.coordinates
        sim.set("psi", np.exp(1j * (2 * x - y)))
        sim.run(until=0.25)
        assert harness.relative_error(sim.get("psi"), np.exp(1j * (2 * x - y - 5 * 0.25))) < 1e-14


@pytest.mark.parametrize("dealias", ["cube", "sphere", "phase-shift", "phase-shift-exact", "half"])
def test_modes_are_the_fourier_coefficients_of_their_wavevectors(dealias):
    with in_memory({"grid.dealias": dealias, "grid.n": [22, 12, 9]}) as sim:
        sim.set("u", np.random.default_rng(2).normal(size=(3, 9, 12, 22)))
        u, modes = sim.get("u"), np.from_dlpack(sim.modes("u"))
        unit = 2 * np.pi / np.array(samples.LENGTH)
        mx, my, mz = np.rint(sim.wavevectors.T / unit).T.astype(int)
        expected = np.fft.fftn(u, axes=(1, 2, 3), norm="forward")[:, mz, my, mx]
        assert harness.relative_error(modes, expected) < 1e-13
        assert np.sum(sim.mode_weights * abs(modes) ** 2) / 2 == pytest.approx(energy_of(u), 1e-13)
        assert np.array_equal(sim.mode_weights > 0, np.any(modes != 0, axis=0))
        assert modes.flags.c_contiguous
        assert sim.modes("dye").shape == sim.mode_weights.shape


@pytest.mark.parametrize("dealias", ["cube", "phase-shift"])
def test_a_write_to_the_modes_acts_like_setting_the_field(dealias):
    with in_memory({"grid.dealias": dealias}) as sim, in_memory({"grid.dealias": dealias}) as twin:
        modes = sim.modes("u")
        sim.update({"physics.viscosity": 0.03})  # the modes stay where they are
        twin.update({"physics.viscosity": 0.03})
        assert sim.series["kinetic_energy"] == pytest.approx(energy_of(U))

        modes[0] = np.nan
        with pytest.raises(whorl.InputError, match="not finite"):
            sim.step()
        # This is neither real nor solenoidal, and it fills the padding.
        noise = np.random.default_rng(3).normal(size=(*modes.shape, 2)) @ [0.01, 0.01j]
        modes[...] = noise
        phases = np.tensordot(sim.wavevectors, sim.coordinates, (0, 0))
        u = np.tensordot(noise * sim.mode_weights, np.exp(1j * phases), modes.ndim - 1).real
        assert sim.series["kinetic_energy"] == pytest.approx(energy_of(projected(u, dealias)))
        assert not modes[:, sim.mode_weights == 0].any()

        twin.set("u", u)
        sim.step(2)
        twin.step(2)
        assert harness.relative_error(modes, twin.modes("u")) < 1e-13
        assert sim.series["perturbed"] == pytest.approx(twin.series["perturbed"], rel=1e-13)


def test_modes_keep_their_memory_for_as_long_as_they_live():
    sim = in_memory({"time.scheme": "rk3"})
    modes = np.from_dlpack(sim.modes("dye"))
    with pytest.raises(whorl.InputError, match="would have to move"):
        sim.update({"time.scheme": "rk4"})
    del modes
    sim.update({"time.scheme": "rk4"})

    modes = np.from_dlpack(sim.modes("dye"))[0]
    kept = modes.copy()
    assert kept[0, 0] == pytest.approx(START["dye"].mean())
    sim.close()
    del sim
    gc.collect()
    with in_memory({"initial.dye.value": "5"}):  # which would be given the same memory
        assert np.array_equal(modes, kept)


def test_the_wrapper_of_a_gpus_modes_passes_memory_on_through_dlpack():
    with in_memory() as sim:
        modes = sim.modes("u")
        wrapper = GpuModes(sim._session.modes("u")[0], modes.shape, modes.dtype)
        assert np.from_dlpack(wrapper).ctypes.data == modes.ctypes.data
        assert "dltensor" in repr(wrapper.__dlpack__(stream=1))  # as a GPU's library asks for it
        with pytest.raises(whorl.InputError, match="numpy cannot use"):
            np.asarray(wrapper)


@pytest.mark.parametrize("dealias", ["cube", "phase-shift"])
def test_a_gpu_shares_its_modes_with_cupy(dealias):
    if not has_gpu():
        pytest.skip("no GPU")
    cupy = pytest.importorskip("cupy")
    keys = {"grid.dealias": dealias}
    with in_memory(keys | {"run.device": "gpu"}) as sim, in_memory(keys) as twin:
        modes = cupy.from_dlpack(sim.modes("u"))
        with cupy.cuda.Stream(non_blocking=True):
            modes *= cupy.exp(-0.1 * cupy.sum(cupy.asarray(sim.wavevectors) ** 2, axis=0))
        twin.modes("u")[...] *= np.exp(-0.1 * np.sum(twin.wavevectors**2, axis=0))
        sim.step(2)
        twin.step(2)
        u, weights = twin.get("u"), sim.mode_weights
        assert harness.relative_error(sim.get("u"), u) < 1e-12
    energy = np.sum(weights * abs(modes.get()) ** 2) / 2
    assert energy == pytest.approx(energy_of(u), rel=1e-12)
