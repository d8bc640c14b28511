import h5py
import numpy as np
import pytest

import whorl
from samples import LENGTH, N, flow_on, simulate


@pytest.mark.parametrize("n", [None, (21, 7, 16), (7, 30, 5)])
def test_a_checkpoint_is_the_formula_on_any_grid_that_holds_it(run, n):
    fields = run.checkpoint(0, n=n)
    for name, expected in flow_on(n or N).items():
        assert fields[name].dims == ("z", "y", "x")
        np.testing.assert_allclose(fields[name], expected, atol=1e-13)
    for axis, size, side in zip("xyz", n or N, LENGTH, strict=True):
        np.testing.assert_allclose(fields[axis], np.linspace(0, side, size, endpoint=False))


def test_a_coarse_grid_drops_modes_from_its_nyquist_frequency_up(run):
    fields = run.checkpoint(0, n=6)
    np.testing.assert_allclose(fields["ux"], flow_on((6, 6, 6))["ux"], atol=1e-13)
    np.testing.assert_allclose(fields["uy"], 0, atol=1e-13)
    np.testing.assert_allclose(fields["dye"], 2, atol=1e-13)


def test_the_newest_checkpoint_is_the_default_and_fields_can_be_picked(run):
    fields = run.checkpoint(fields="u")
    assert list(fields) == ["ux", "uy", "uz"]
    assert (fields["step"], fields["time"]) == (4, 0.25)


def test_a_plane_run_in_single_precision_stays_both(tmp_path):
    overrides = ("grid.n=[16,12,1]", "run.precision=single", "time.steps=1")
    simulate(tmp_path / "plane", *overrides)
    dye = whorl.read_checkpoint(tmp_path / "plane/checkpoints/step-000000000.h5", n=20)["dye"]
    assert dye.dtype == np.float32
    np.testing.assert_allclose(dye, flow_on((20, 20, 1))["dye"], atol=1e-5)


def test_a_changed_coefficient_is_noticed(copy):
    with h5py.File(copy.path / "checkpoints/step-000000004.h5", "r+") as file:
        file["spectral/uy"][2, 1, 1] += 1e-9
    with pytest.raises(whorl.FormatError, match="uy does not match its checksum"):
        copy.checkpoint()


def test_what_is_not_there_is_named_with_what_is(run):
    with pytest.raises(whorl.MissingOutputError, match="step 3, only 0, 4"):
        run.checkpoint(3)
    with pytest.raises(whorl.MissingOutputError, match="no b, only dye, ux"):
        run.checkpoint(fields=["u", "b"])
    with pytest.raises(ValueError, match="three"):
        run.checkpoint(n=(8, 8))
