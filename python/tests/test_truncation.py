import h5py
import numpy as np
import pytest

import harness
import whorl
from samples import simulate
from whorl.deck import Deck
from whorl.truncation import RetainedModes


@pytest.mark.parametrize(
    ("dealias", "n", "dimensions"),
    [
        ("cube", [18, 13, 3], 2),
        ("sphere", [15, 15, 15], 3),
        ("phase-shift", [18, 18, 18], 3),  # the mode (8, 2, 2) lies on the edge
        ("phase-shift", [31, 12, 1], 2),
        ("phase-shift-exact", [19, 14, 3], 3),
        ("half", [20, 13, 4], 2),
    ],
)
def test_the_retained_modes_are_those_of_a_run(tmp_path, dealias, n, dimensions):
    noise = 'initial.u={kind="random", spectrum="1", components="xyz"}'
    run = simulate(tmp_path / "a", f"grid.dealias={dealias}", f"grid.n={n}", noise, "time.steps=0")
    retained = RetainedModes(run.deck)
    with h5py.File(harness.checkpoints(run.path)[0]) as file:
        planes, rows, columns = file["spectral/ux"].shape
    assert retained.cut == [columns - 1, rows // 2, planes // 2]
    assert retained.dimensions == dimensions
    assert retained.shells == len(harness.table("spectra", run.path)["k"])
    series = harness.series(run.path)
    assert retained.k_max == pytest.approx(series["kmax_eta"][0] / series["kolmogorov_scale"][0])


def test_a_phase_shift_checkpoint_gives_the_snapshot(tmp_path):
    noise = 'initial.u={kind="random", spectrum="1/k"}'
    run = simulate(tmp_path / "a", "grid.dealias=phase-shift", noise, "time.steps=0")
    np.testing.assert_allclose(run.checkpoint()["ux"], run.snapshots["ux"][0], atol=1e-13)


def test_a_rule_from_a_later_version_is_named():
    with pytest.raises(whorl.FormatError, match="'filter' is unknown"):
        RetainedModes(Deck(grid={"n": [8, 8, 8], "dealias": "filter"}))
