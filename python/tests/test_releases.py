"""The package opens every file of the runs that each release has stored."""

import h5py
import numpy as np
import pytest

import harness
import whorl
from releases import StoredRun, each_stored_run

TABLES = ["series", "spectra", "statistics", "pdfs", "structure_functions", "profiles", "probes"]


@each_stored_run
def test_every_table_of_a_stored_run_is_read_whole(stored):
    run = whorl.load(stored.path)
    optional = {name for name in ("particles", "diagnostics") if (stored.path / name).is_dir()}
    assert set(run.outputs) == {*TABLES, *optional, "snapshots", "slices", "checkpoints"}
    assert run.deck.number("physics.viscosity") == 0.02
    for name in TABLES:
        rows = run.table(name)
        for column, expected in harness.table(name, stored.path).items():
            np.testing.assert_array_equal(rows[column], expected, f"{name}: {column}")
        assert list(getattr(run, name)["step"][[0, -1]]) == [0, 6]


@each_stored_run
def test_the_fields_of_a_stored_run_agree_with_each_other_and_with_its_series(stored):
    run = whorl.load(stored.path)
    fields = run.checkpoint()
    energy = sum(float((fields[f"u{axis}"].astype(float) ** 2).mean()) for axis in "xyz") / 2
    assert energy == pytest.approx(float(run.series["kinetic_energy"][-1]), rel=stored.tolerance)

    snapshot = run.snapshots.sel(time=fields["time"])
    for name, values in fields.items():
        assert harness.relative_error(snapshot[name].values, values.values) < stored.tolerance
    plane = fields["ux"].sel(y=1.25, method="nearest")
    sliced = run.slices["ux"].sel(time=fields["time"])
    assert harness.relative_error(sliced.values, plane.values) < 1e-5  # stored in single precision


def test_stored_particles_and_diagnostics_are_read_whole():
    stored = StoredRun("0.2.0", "large-eddies")
    run = whorl.load(stored.path)
    with h5py.File(max(stored.path.glob("particles/drops/*.h5"))) as file:
        for name in ("position", "velocity", "c"):
            np.testing.assert_array_equal(run.particles["drops"][name][-1], file[name][()])
    rows = harness.table("diagnostics/stretching", stored.path)
    found = run.diagnostics["stretching"]["density"]
    np.testing.assert_array_equal(found.to_numpy().ravel(), rows["density"])
