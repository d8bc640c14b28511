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


@pytest.mark.parametrize(
    ("dealias", "n", "length", "shear"),
    [
        ("cube", [16, 12, 10], [6, 5, 4], "1"),
        ("cube", [16, 12, 10], [6, 5, 4], "1-1"),
        ("cube", [10, 1, 8], [3, 1, 3], "-1"),
        ("cube", [4, 1, 19], [3, 1, 4], "1"),
        ("cube", [1, 7, 1], [1, 1, 1], "1"),
        ("cube", [1, 1, 1], [1, 1, 1], "1"),
        ("half", [20, 4, 13], [9, 30, 2], "1"),
        ("sphere", [15, 15, 15], [1, 1, 1], "1/2"),
        ("sphere", [30, 1, 8], [2, 1, 7], "1"),
        ("phase-shift", [18, 12, 14], [8, 3, 2], "1"),
    ],
)
def test_the_shells_are_those_of_a_sheared_run(tmp_path, dealias, n, length, shear):
    grid = f"grid.dealias={dealias}", f"grid.n={n}", f"grid.length={length}"
    keys = f"physics.shear={shear}", "initial=", "time.steps=0", "output=", "output.spectra.every=1"
    run = simulate(tmp_path / "a", *grid, *keys, f"output.directory={tmp_path / 'a'}")
    assert RetainedModes(run.deck).shells == len(harness.table("spectra", run.path)["k"])


def test_a_sheared_spectrum_that_lacks_its_last_row_is_left_out(tmp_path):
    spectrum = 'diagnostics.variance={kind="spectrum", of="dye", every="2 steps"}'
    run = simulate(tmp_path / "a", "physics.shear=1", spectrum, "output.checkpoints.keep=0")
    for file, read in {
        "spectra.csv": lambda: run.spectra,
        "diagnostics/variance.csv": lambda: run.diagnostics["variance"],
    }.items():
        assert list(read()["step"]) == [0, 2, 4]
        path = run.path / file
        path.write_text("".join(path.read_text().splitlines(True)[:-1]))
        assert list(read()["step"]) == [0, 2]


def test_a_phase_shift_checkpoint_gives_the_snapshot(tmp_path):
    noise = 'initial.u={kind="random", spectrum="1/k"}'
    run = simulate(tmp_path / "a", "grid.dealias=phase-shift", noise, "time.steps=0")
    np.testing.assert_allclose(run.checkpoint()["ux"], run.snapshots["ux"][0], atol=1e-13)


def test_a_rule_from_a_later_version_is_named():
    with pytest.raises(whorl.FormatError, match="'filter' is unknown"):
        RetainedModes(Deck(grid={"n": [8, 8, 8], "dealias": "filter"}))
