"""What snapshots and slices hold, and what reads them."""

import re
import tomllib

import h5py
import numpy as np
import pytest

from flows import BOX, field
from harness import RUN, checkpoints, contents, modes, refusal, relative_error, to_points, whorl
from recorded import (
    FOLDERS,
    HALL_DECK,
    ROTATING_DECK,
    SHIFTED_DECK,
    Recording,
    arrays,
    assert_same,
    attributes,
    every,
    files,
    frames,
)
from reference import Flow, components

SNAPSHOTS = "output.snapshots.every=100 steps"


def checkpointed(recording):
    n = recording.deck["grid"]["n"]
    stored = {name: field(name, recording.run).astype(complex) for name in recording.names}
    return Flow(recording.deck, {name: to_points(f, n) for name, f in stored.items()})


def plane_of(snapshot, axis, index):
    return {name: f.take([index], axis="zyx".index(axis)) for name, f in snapshot.items()}


def test_every_field_of_a_snapshot_follows_from_the_checkpoint(recording):
    assert_same(recording.snapshot, checkpointed(recording).snapshot(), recording.tolerance)


def test_a_slice_is_the_nearest_plane_of_the_snapshot(recording):
    axis, _, index = recording.plane
    assert_same(recording.slice, plane_of(recording.snapshot, axis, index), recording.tolerance)


def test_the_pressure_closes_the_momentum_equation_of_the_run_itself(tmp_path):
    dt, deck = 1e-5, HALL_DECK | {"forcing": {}, "time": {"steps": 2, "dt": 1e-5}}
    overrides = ("run.device=cpu", "output.snapshots.every=1 step", "physics.drag=0")
    recording = Recording(tmp_path, deck, [1, 1], "double", ("z", 0, 0), *overrides)
    before, now, after = map(arrays, files("snapshots", recording.run))

    def vector(snapshot, name="u"):
        return np.array([snapshot[name + axis] for axis in "xyz"])

    flow = Flow(deck, {"u": vector(now), "b": vector(now, "b")})
    decay = np.fft.ifftn(flow.decay("u") * np.fft.fftn(flow.u, axes=(1, 2, 3)), axes=(1, 2, 3)).real
    rest = flow.acceleration() - decay - (vector(after) - vector(before)) / (2 * dt)
    assert relative_error(flow.gradient(now["pressure"][None])[0], rest) < 1e-8


@pytest.mark.parametrize(
    ("deck", "ranks", "n", "plane"),
    [
        (HALL_DECK, [1, 1], [8, 5, 6], ("x", 2.0, 3)),
        (HALL_DECK, [3, 1], [12, 14, 9], ("z", 3.2, 7)),
        (ROTATING_DECK, [2, 3], [7, 2, 1], ("y", 2.4, 1)),
        (ROTATING_DECK, [3, 1], [2, 4, 2], ("z", 1.9, 1)),
        (SHIFTED_DECK, [2, 2], [12, 7, 10], ("z", 3.2, 8)),
        pytest.param(SHIFTED_DECK, [3, 1], [15, 4, 5], ("y", 2.4, 2), marks=pytest.mark.long),
    ],
)
def test_a_coarser_grid_holds_the_modes_below_its_nyquist_frequency(
    deck, ranks, n, plane, device, tmp_path
):
    recording = Recording(tmp_path, deck, ranks, "double", plane, device, snapshot_n=n)
    expected = checkpointed(recording).snapshot(n)
    assert_same(recording.snapshot, expected, 1e-12)
    assert_same(recording.slice, plane_of(expected, plane[0], plane[2]), 1e-12)
    assert list(attributes(files("slices", recording.run)[-1])["n"]) == n


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_file_and_its_sequence_say_where_and_when_each_value_is(recording, folder):
    n, length = (np.array(recording.deck["grid"][key]) for key in ("n", "length"))
    first, shape = np.zeros(3, int), n.copy()
    if folder == "slices":
        across = "xyz".index(recording.plane[0])
        first[across], shape[across] = recording.plane[2], 1
    path, frame = files(folder, recording.run)[-1], frames(folder, recording.run)[-1]

    stated = attributes(path)
    assert (stated["format"].decode(), stated["format_version"]) == (f"whorl-{folder[:-1]}", 1)
    assert (stated["step"], stated["time"]) == (3, recording.series["time"])
    assert np.array_equal([stated[key] for key in ("n", "length", "first")], [n, length, first])
    with h5py.File(path) as file:
        assert tomllib.loads(file["deck"][()].decode())["grid"] == recording.deck["grid"]
        for i, axis in enumerate("xyz"):
            places = (first[i] + np.arange(shape[i])) * length[i] / n[i]
            assert file[axis][()] == pytest.approx(places, rel=1e-15)
            assert all(file[name].dims[2 - i][0] == file[axis] for name in recording.snapshot)

    assert float(frame.find("Time").get("Value")) == recording.series["time"]
    dimensions = " ".join(map(str, shape[::-1]))
    assert frame.find("Topology").get("Dimensions") == dimensions
    origin, spacing = ([*map(float, item.text.split())][::-1] for item in frame.find("Geometry"))
    assert origin == pytest.approx(first * length / n, rel=1e-15)
    assert spacing == pytest.approx(length / n, rel=1e-15)

    expected = {name: [name] for name in recording.snapshot}
    for name in ["u", "vorticity"] + ["b", "current"] * ("b" in recording.names):
        expected[name] = list(components(name, "xyz"))
    source = f"{folder}/{path.name}:/"
    for attribute in frame.findall("Attribute"):
        items = attribute.findall(".//DataItem[@Format='HDF']")
        names = expected.pop(attribute.get("Name"))
        assert [item.text for item in items] == [source + name for name in names]
        assert {(item.get("Dimensions"), item.get("Precision")) for item in items} == {
            (dimensions, "8")
        }
    assert expected == {}


def test_by_default_the_evolved_fields_and_the_vorticity_are_rounded_to_single_precision():
    whorl("run", "a.toml", "scalars.dye.diffusivity=0", *every("100 steps", FOLDERS), ranks=2)
    snapshot = arrays(files("snapshots")[-1])
    assert {f.dtype for f in snapshot.values()} == {np.dtype("float32")}
    assert {item.get("Precision") for item in frames("snapshots")[0].iterfind("Attribute/*")} == {
        "4",
        None,
    }
    flow = Flow(ROTATING_DECK, {"u": to_points(modes(), (16, 13, 12))})
    expected = flow.evolved() | components("vorticity", flow.curl(flow.u))
    assert_same(snapshot, expected | {"dye": np.zeros((12, 13, 16))}, 2**-24)
    assert_same(arrays(files("slices")[-1]), plane_of(snapshot, "z", 0), 2**-23)


def test_a_snapshot_is_an_initial_field():
    whorl("run", "a.toml", SNAPSHOTS, "output.snapshots.precision=double")
    initial = f'initial.u={{kind="file", path="{files("snapshots")[-1]}"}}'
    whorl("run", "a.toml", initial, "time.steps=0", "output.directory=b", ranks=3)
    assert relative_error(modes("b"), modes()) < 1e-14


def test_info_describes_snapshots_and_slices():
    plane = ("output.slices.axis=y", "output.slices.at=2.4", "output.slices.n=[8,10,6]")
    more = ("output.slices.precision=double", "output.slices.fields=[q]", "time.dt=0.03125")
    whorl("run", "a.toml", *every("100 steps", FOLDERS), *plane, *more)
    snapshot, cut = (whorl("info", files(folder)[-1]).stdout for folder in FOLDERS)
    for shown in (snapshot, cut):
        assert re.search(r"^step +12\ntime +0.375$", shown, re.MULTILINE)
        assert "viscosity = 0.01" in shown
    assert ": a snapshot" in snapshot
    assert "16 x 13 x 12 points in a box of 6 x 5 x 4" in snapshot
    assert "ux uy uz vorticity_x vorticity_y vorticity_z, in single precision" in snapshot
    assert ": a slice" in cut
    assert " q, in double precision" in cut
    assert re.search(r"^plane +y = 2.5$", cut, re.MULTILINE)


def test_compare_measures_the_difference_between_snapshots():
    common = ("run", "a.toml", "time.dt=0.02", SNAPSHOTS, "output.snapshots.precision=double")
    whorl(*common)
    whorl(*common, "output.directory=b", ranks=3)
    whorl(*common, "output.directory=c", "physics.viscosity=0.02")
    a, b, c = (files("snapshots", run)[-1] for run in (RUN, "b", "c"))
    whorl("compare", a, b)

    shown = whorl("compare", a, c, status=1).stdout
    for name in ("u", "vorticity"):
        first, second = (
            np.array([arrays(p)[key] for key in components(name, "xyz")]) for p in (a, c)
        )
        error = float(re.search(rf"^{name} +(\S+)", shown, re.MULTILINE)[1])
        assert error == pytest.approx(relative_error(second, first), rel=5e-3)
    earlier = files("snapshots")[0]
    assert "the times differ" in whorl("compare", a, earlier, "--rtol", 9, status=1).stdout
    assert "checkpoint" in refusal("compare", a, checkpoints()[-1])


@pytest.mark.parametrize("change", [f"grid.length={BOX[::-1]}", "output.slices.at=2"])
def test_slices_of_other_places_are_not_the_same_even_if_their_values_are(change):
    common = ("run", "a.toml", "initial.u=", "time.steps=0", "output.slices.every=1")
    whorl(*common)
    whorl(*common, change, "output.directory=b")
    refusal("compare", files("slices")[0], files("slices", "b")[0])


def test_a_snapshot_is_no_checkpoint():
    whorl("run", "a.toml", SNAPSHOTS)
    before = contents()
    assert "not a checkpoint" in whorl("restart", files("snapshots")[-1], status=1).stderr
    assert contents() == before
