import fcntl
import pickle

import h5py
import numpy as np
import pytest
import xarray as xr

import harness
import whorl
from samples import LENGTH, N, flow_on, restart, simulate

FIRST = "step-000000000.h5"


# netCDF4's wheels say this on import, whichever numpy there is.
@pytest.mark.filterwarnings("ignore:numpy.ndarray size changed")
@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
@pytest.mark.parametrize(("folder", "rows"), [("snapshots", slice(None)), ("slices", slice(3, 4))])
def test_xarray_alone_opens_a_file_the_right_way_round(run, engine, folder, rows):
    with xr.open_dataset(run.path / folder / FIRST, engine=engine) as file:
        file.load()
    assert set(file.dims) == {"x", "y", "z"}
    for name, expected in flow_on(N).items():
        assert file[name].dims == ("z", "y", "x")
        np.testing.assert_allclose(file[name], expected[:, rows], atol=1e-6)
    for axis, size, side, part in zip("xyz", N, LENGTH, (..., rows, ...), strict=True):
        np.testing.assert_allclose(file[axis], (np.arange(size) * side / size)[part])
    assert (file.attrs["step"], file.attrs["time"]) == (0, 0)


def test_snapshots_run_over_time(run):
    snapshots = run.snapshots
    assert snapshots["ux"].dims == ("time", "z", "y", "x")
    assert list(snapshots["time"]) == [0, 0.125, 0.25]
    assert list(snapshots["step"]) == [0, 2, 4]
    np.testing.assert_allclose(snapshots["dye"][0], flow_on(N)["dye"], atol=1e-13)
    last = harness.to_points(harness.modes(run.path), N)
    np.testing.assert_allclose(snapshots["uy"].sel(time=0.25), last[1], atol=1e-13)


def test_a_slice_has_the_two_axes_of_its_plane(run):
    plane = whorl.open_snapshot(run.path / "slices" / FIRST)
    assert plane["ux"].dims == ("z", "x")
    assert (plane["y"], plane["time"]) == (1.25, 0)
    np.testing.assert_allclose(plane["ux"], flow_on(N)["ux"][:, 3], atol=1e-6)
    assert run.slices["ux"].dims == ("time", "z", "x")


@pytest.mark.parametrize(("axis", "dims"), [("z", ("y", "x")), ("x", ("z", "y"))])
def test_a_slice_of_a_plane_flow_loses_the_axis_that_it_cuts(tmp_path, axis, dims):
    run = simulate(tmp_path / "run", "grid.n=[16,12,1]", f"output.slices.axis={axis}")
    assert run.slices["ux"].dims == ("time", *dims)


def stored(run, name):
    values = []
    for path in sorted(run.path.glob("snapshots/*.h5")):
        with h5py.File(path) as file:
            values.append(file[name][()])
    return np.array(values)


@pytest.mark.parametrize(
    "choice",
    [
        {"time": 1, "z": -1, "y": 2, "x": 3},
        {"time": [2, 0], "x": slice(None, None, -3)},
        {"z": 4, "x": [5, 1, 1]},
        {"z": [3, 0], "y": [7, 2, 9], "x": 0},
        {"y": slice(4, 4)},
        {"x": xr.DataArray([1, 2], dims="path"), "y": xr.DataArray([5, 3], dims="path")},
    ],
)
def test_any_part_is_read_as_if_all_were_in_memory(run, choice):
    whole = xr.DataArray(stored(run, "dye"), dims=("time", "z", "y", "x"))
    np.testing.assert_array_equal(run.snapshots["dye"].isel(choice), whole.isel(choice))


def test_snapshots_average_over_time_and_can_go_to_another_process(run):
    snapshots = pickle.loads(pickle.dumps(run.snapshots))
    expected = np.average(stored(run, "ux"), axis=0, weights=[1, 2, 1])
    np.testing.assert_allclose(whorl.time_average(snapshots)["ux"], expected, atol=1e-15)


def test_only_the_files_that_are_used_are_read(copy):
    snapshots = copy.snapshots
    (copy.path / "snapshots/step-000000004.h5").unlink()
    np.testing.assert_allclose(snapshots["ux"][0], flow_on(N)["ux"], atol=1e-13)
    with pytest.raises(whorl.MissingOutputError, match="removed"):
        snapshots["ux"].load()
    assert list(copy.snapshots["step"]) == [0, 2]


def test_a_file_that_a_restart_has_replaced_is_not_taken_for_the_old_one(copy):
    snapshots = copy.snapshots
    harness.whorl("restart", copy.path / "checkpoints" / FIRST, "time.dt=0.03125", "--overwrite")
    with pytest.raises(whorl.MissingOutputError, match="replaced"):
        snapshots["ux"][1].load()
    assert list(copy.snapshots["time"]) == [0, 0.0625, 0.125]


def test_unfinished_files_are_passed_over_and_no_lock_is_taken(copy):
    (copy.path / "snapshots/step-000000006.h5.partial").write_bytes(b"\x89HDF")
    with (copy.path / "snapshots" / FIRST).open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert copy.snapshots["ux"].load().shape == (3, *N[::-1])


def test_a_restart_may_change_the_fields_and_the_grid(copy):
    restart(copy, "time.steps=6", "output.snapshots.fields=[u,pressure]")
    defined = copy.snapshots.notnull().all(["x", "y", "z"])
    assert list(defined["pressure"]) == [0, 0, 0, 1]
    assert list(defined["dye"]) == [1, 1, 1, 0]

    restart(copy, "time.steps=8", "output.snapshots.n=8")
    with pytest.warns(UserWarning, match="sequences"):
        assert copy.snapshots["ux"].shape == (1, 8, 8, 8)
    assert [list(part["step"]) for part in copy.sequences("snapshots")] == [[0, 2, 4, 6], [8]]


@pytest.mark.parametrize(
    ("folder", "read"), [("snapshots", whorl.open_snapshot), ("checkpoints", whorl.read_checkpoint)]
)
def test_a_newer_format_and_a_broken_file_are_refused(copy, folder, read):
    path = copy.path / folder / FIRST
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(whorl.FormatError, match="format_version 2, and this package reads up to 1"):
        read(path)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(whorl.FormatError, match="damaged"):
        read(path)


def test_a_file_of_the_other_kind_is_named_as_such(run):
    with pytest.raises(whorl.FormatError, match="but a whorl-checkpoint"):
        whorl.open_snapshot(run.path / "checkpoints" / FIRST)
