"""Reads each kind of diagnostic, definitions and analyses, and averages them over time."""

import os
import shutil

import numpy as np
import pytest
import xarray as xr

import harness
import whorl
from samples import N, flow_on, restart, simulate

FLOW = flow_on(N)


def test_the_diagnostics_are_a_mapping_of_datasets_shaped_for_their_kinds(measured):
    assert "diagnostics" in measured.outputs
    assert {name: (d.attrs["kind"], *d.dims) for name, d in measured.diagnostics.items()} == {
        "moments": ("statistics", "time"),
        "along_x": ("profile", "time", "x"),
        "variance": ("spectrum", "time", "k"),
        "opposed": ("spectrum", "time", "k"),
        "pdf": ("pdf", "time", "bin"),
        "joint": ("joint-pdf", "time", "bin", "with_bin"),
        "given": ("conditional", "time", "bin"),
        "shells": ("shell-transfer", "time", "from", "to"),
    }
    assert measured.diagnostics["shells"].attrs["edges"] == [0, 2, np.pi, 4, 9]
    assert measured.diagnostics["joint"].attrs["with"] == "dye"


def test_the_first_time_has_the_values_of_the_initial_flow(measured):
    first = {name: data.isel(time=0) for name, data in measured.diagnostics.items()}
    moments = [float(first["moments"][name]) for name in ("mean", "std", "flatness")]
    assert moments == pytest.approx([2, 0.5**0.5, 1.5])
    profile = first["along_x"]["mean"]
    np.testing.assert_allclose(profile, np.sin(2 * np.pi * profile["x"] / 6) / 4, atol=1e-14)
    assert float(first["variance"]["density"].sum()) * np.pi / 3 == pytest.approx(4.5 / 2)

    ux, dye = FLOW["ux"].ravel(), FLOW["dye"].ravel()
    density, a, b = np.histogram2d(ux, dye, (5, 7), [(-1.1, 1.1), (0.9, 3.2)], density=True)
    np.testing.assert_allclose(first["joint"]["density"], density)
    np.testing.assert_allclose(first["joint"]["value"], (a[1:] + a[:-1]) / 2, atol=1e-14)
    np.testing.assert_allclose(first["joint"]["with_value"], (b[1:] + b[:-1]) / 2)
    np.testing.assert_array_equal(first["given"]["count"], np.histogram(ux, 6, (-1.1, 2.2))[0])
    assert first["given"]["mean"][-1].isnull()


def test_every_row_of_a_transfer_is_in_its_place(measured):
    rows = harness.table("diagnostics/shells", measured.path)
    transfer = measured.diagnostics["shells"]["transfer"]
    places = (rows[name].astype(int) for name in ("from", "to"))
    assert np.abs(rows["transfer"]).max() > 1e-4
    np.testing.assert_array_equal(
        transfer.values[rows["step"].astype(int) // 2, *places], rows["transfer"]
    )


def test_a_missing_diagnostic_is_a_key_error_that_names_the_others(run, measured):
    assert measured.diagnostics.get("absent") is None
    assert "../series" not in measured.diagnostics
    with pytest.raises(whorl.MissingOutputError, match="no diagnostic 'absent'; it has along_x, "):
        measured.diagnostics["absent"]
    with pytest.raises(KeyError, match="in a deck adds one"):
        run.diagnostics["moments"]


@pytest.mark.parametrize("name", ["along_x", "variance", "pdf", "joint", "given", "shells"])
def test_a_half_written_time_is_left_out(measured_copy, name):
    shutil.rmtree(measured_copy.path / "checkpoints")  # a run writes them only after whole times
    path = measured_copy.path / f"diagnostics/{name}.csv"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:-1]))
    assert measured_copy.diagnostics[name]["step"].values.tolist() == [0, 2]
    path.write_text("".join(lines[:3]))
    with pytest.raises(whorl.MissingOutputError, match="no rows"):
        measured_copy.diagnostics[name]


def test_a_table_of_no_kind_is_named_as_damaged(measured_copy):
    (measured_copy.path / "diagnostics/pdf.csv").write_text("step,time,value\n0,0,1\n")
    with pytest.raises(whorl.FormatError, match=r"pdf\.csv is damaged"):
        measured_copy.diagnostics["pdf"]


def test_a_restart_may_change_the_bins_or_remove_a_diagnostic(measured, measured_copy):
    restart(measured_copy, "time.steps=6", "diagnostics.pdf.bins=8", "diagnostics.joint=")
    pdf = measured_copy.diagnostics["pdf"]
    assert pdf["density"].count("bin").values.tolist() == [20, 20, 20, 8]
    mean = whorl.time_average(pdf)["density"]
    assert float(mean.sum() * (mean["value"][1] - mean["value"][0])) == pytest.approx(1)
    xr.testing.assert_equal(measured_copy.diagnostics["joint"], measured.diagnostics["joint"])


def test_times_at_which_a_formula_is_uniform_are_left_out_of_the_mean(tmp_path):
    keys = 'every = "2 steps", of = "t * ux", bins = 4'
    run = simulate(
        tmp_path / "a",
        f'diagnostics.one={{{keys}, kind = "pdf"}}',
        f'diagnostics.two={{{keys}, kind = "joint-pdf", with = "dye"}}',
    )
    for data in run.diagnostics.values():
        assert data["density"][0].isnull().all()
        mean = whorl.time_average(data)["density"]
        area = np.prod([float(mean[axis][1] - mean[axis][0]) for axis in mean.dims])
        assert float(mean.sum()) * area == pytest.approx(1)


def binned(times, axis, centres, **columns):
    variables = {name: (("time", "bin"), np.array(v, float)) for name, v in columns.items()}
    return xr.Dataset(variables, {"time": times, axis: (("time", "bin"), centres)})


def test_pdfs_whose_bins_move_are_averaged_on_common_bins():
    # The quantity is uniform on [0, 2], and then 3 to 1 on [0, 2] and [2, 4].
    pdf = binned([0.0, 1], "value", [[0.5, 1.5], [1, 3]], density=[[0.5, 0.5], [3 / 8, 1 / 8]])
    mean = whorl.time_average(pdf)["density"]
    assert mean["value"].values.tolist() == [1, 3]
    np.testing.assert_allclose(mean, [7 / 16, 1 / 16])


def test_a_conditional_mean_weights_each_time_by_its_count():
    means, counts = [[1, np.nan], [5, 7]], [[30, 0], [10, 2]]
    data = binned([0.0, 1], "given", [[0, 1], [0, 1]], mean=means, count=counts)
    np.testing.assert_allclose(whorl.time_average(data)["mean"], [2, 7])
    with pytest.raises(ValueError, match="whole Dataset"):
        whorl.time_average(data["mean"])


def test_definitions_are_variables_of_snapshots_and_slices(measured):
    snapshot, plane = measured.snapshots.isel(time=0), measured.slices.isel(time=0)
    expected = {
        "square": FLOW["dye"] ** 2,
        "flux_z": FLOW["dye"] * FLOW["uz"],
        "pairs_xy": FLOW["ux"] * FLOW["uy"],
        "wave": FLOW["dye"] * np.exp(1j * snapshot["x"].values),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(snapshot[name], values, atol=1e-12)
        np.testing.assert_allclose(plane[name], values[:, 3], atol=1e-5)


def test_an_analysis_is_read_like_the_run_that_it_repeats(measured, measured_copy):
    harness.whorl("analyse", measured_copy.path)
    analysis = whorl.load(measured_copy.path / "analysis")
    assert list(analysis.diagnostics) == list(measured.diagnostics)
    for name in ("moments", "along_x", "variance", "shells"):
        xr.testing.assert_allclose(
            analysis.diagnostics[name], measured.diagnostics[name], atol=1e-12
        )
    xr.testing.assert_allclose(analysis.slices["wave"], measured.slices["wave"], atol=1e-6)

    # An analysis has no checkpoint to show that a last line without a line end is whole.
    path = analysis.path / "diagnostics/moments.csv"
    path.write_text(path.read_text().rstrip())
    os.utime(path, (0, 0))
    with pytest.warns(UserWarning, match="no line end"):
        assert analysis.diagnostics["moments"].sizes["time"] == 2
