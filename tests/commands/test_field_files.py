"""Fields as other programs store them: as initial fields, as forces, and in `compare`."""

import re
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from harness import DECK, RUN, checkpoints, modes, refusal, relative_error, to_points, whorl

N, BOX = (16, 13, 12), (6, 5, 4)
SMALL_PIECES = {"WHORL_PIECE_BYTES": "500"}


def axes_of(n=N, extra=0):
    """The coordinates of a periodic grid, with `extra` points past its last."""
    return [np.arange(size + extra) * side / size for size, side in zip(n, BOX, strict=True)]


def flow(axes=None):
    """[component][z][y][x], free of divergence. No order, direction or shift leaves it alike."""
    axes = axes_of() if axes is None else axes
    angles = [2 * np.pi * points / side for points, side in zip(axes, BOX, strict=True)]
    z, y, x = np.meshgrid(*angles[::-1], indexing="ij")
    return np.array([np.sin(2 * y + z + 1), 2 * np.cos(2 * x - z + 3), np.sin(x - 2 * y + 2)])


U = flow()


def save(datasets, path="in.h5"):
    with h5py.File(path, "w") as file:
        for name, values in datasets.items():
            file[name] = values
    return {"path": path}


def components(u):
    return dict(zip(["ux", "uy", "uz"], u, strict=False))


def save_netcdf(axes=None, order="xyz", kind="f8", attributes=None, fill=None, **options):
    """The flow at these coordinates, written by the netCDF library."""
    axes = axes_of() if axes is None else axes
    with netCDF4.Dataset("in.nc", "w", **options) as file:
        for name, points in zip("xyz", axes, strict=True):
            file.createDimension(name, len(points))
            file.createVariable(name, points.dtype, name)[:] = points
        for name, values in components(flow(axes)).items():
            variable = file.createVariable(name, kind, tuple(order), fill_value=fill)
            variable.setncatts(attributes or {})
            variable[:] = np.einsum(f"zyx->{order}", values)
    return {"path": "in.nc"}


def cutout():
    keys = save({"Velocity": np.moveaxis(U, 0, -1).astype("f4")})
    return keys | {"dataset": "Velocity", "axes": "zyxc"}


def group():
    names = [f"/state/v{axis}" for axis in "xyz"]
    return save(dict(zip(names, U, strict=True))) | {"dataset": names}


def frames():
    keys = save({"tasks/u": np.array([3 * U, 2 * U, U]).transpose(0, 1, 4, 3, 2)})
    return keys | {"dataset": "tasks/u", "axes": "tcxyz"}


def npy():
    np.save("in.npy", U)
    return {"path": "in.npy", "axes": "czyx"}


def fortran_npy():
    np.save("in.npy", np.asfortranarray(np.einsum("czyx->cyzx", U)).astype(">f8"))
    return {"path": "in.npy", "axes": "cyzx"}


def raw():
    for name, values in components(U).items():
        values.astype(">f4").tofile(name)
    return {"path": ["ux", "uy", "uz"], "shape": list(N[::-1]), "type": ">f4"}


def endpoint():
    return save(components(flow(axes_of(extra=1)))) | {"endpoint": "true"}


def packed():
    return save_netcdf(kind="i2", attributes={"scale_factor": 1e-4, "add_offset": 0.5}, fill=-32768)


def labelled():
    """As Dedalus writes it, with no label on the index of the components."""
    keys = frames()
    with h5py.File("in.h5", "r+") as file:
        for index, label in [(0, "t"), (2, "x"), (3, "y"), (4, "z")]:
            file["tasks/u"].dims[index].label = label
    return {"path": keys["path"], "dataset": "tasks/u"}


def virtual():
    """Two slabs in files of their own, as two ranks would write them."""
    layout = h5py.VirtualLayout(U.shape, "f8")
    for name, planes in [("low%.h5", slice(0, 5)), ("high.h5", slice(5, None))]:
        save({"u": U[:, planes]}, name)
        source = h5py.VirtualSource(name.replace("%", "%%"), "u", U[:, planes].shape)
        layout[:, planes] = source
    with h5py.File("in.h5", "w") as file:
        file.create_virtual_dataset("u", layout)
    return {"path": "in.h5", "axes": "czyx"}


# Each writes the flow and returns its keys, and the bound is that of its rounding.
FORMS = {
    cutout: 1e-7,
    group: 1e-14,
    frames: 1e-14,
    npy: 1e-14,
    fortran_npy: 1e-14,
    raw: 1e-7,
    endpoint: 1e-14,
    packed: 5e-5,
    labelled: 1e-14,
    virtual: 1e-14,
}


def overrides(keys, prefix):
    return [f"{prefix}{key}={value}" for key, value in keys.items()]


def starting_from(keys):
    table = ("initial.u=", "initial.u.kind=file", *overrides(keys, "initial.u."))
    return ("run", "a.toml", "time.steps=0", *table)


def error(expected=U, n=N):
    return relative_error(to_points(modes(), n), expected)


def in_compare(keys, prefix="b."):
    return (str(keys["path"]), *overrides({k: v for k, v in keys.items() if k != "path"}, prefix))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_an_initial_field_and_can_be_compared(form):
    keys = form()
    shown = whorl(*starting_from(keys), "run.ranks=[2,2]", ranks=4, env=SMALL_PIECES).stdout
    assert error() < FORMS[form]
    notes = re.findall(r"note: initial\.u: .*", shown)
    assert len(notes) == (1 if form in (frames, labelled) else 0)
    assert all("is read at its last frame, number 2;" in note for note in notes)

    save(components(1.5 * U), "other.h5")
    shown = whorl("compare", "other.h5", *in_compare(keys), status=1).stdout
    assert re.search(r"^u +3.33e-01 +3.33e-01", shown, re.MULTILINE)


def test_a_force_is_read_again_only_if_a_key_changes_its_field():
    """From rest, one tiny step gives dt times the force."""
    force = ("forcing.u.kind=file", *overrides(frames(), "forcing.u."))
    whorl("run", "a.toml", "initial.u=", "time.steps=1", "time.dt=1e-9", *force, ranks=3)
    assert error(1e-9 * U) < 1e-8
    whorl("restart", RUN, "time.steps=2", "forcing.u.frame=0")
    assert error(4e-9 * U) < 1e-8
    Path("in.h5").unlink()
    whorl("restart", RUN, "time.steps=3")
    assert error(7e-9 * U) < 1e-8


def hash_of_text(text):
    def mix(bits):
        bits = (bits + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return bits ^ bits >> 31

    bits = 0
    for byte in text.encode():
        bits = mix(bits ^ byte)
    return mix(mix(bits))


@pytest.mark.parametrize(("axes", "ending"), [("zyx", ""), ("yzx", "1 x 2 x 0")])
def test_a_force_keeps_the_name_that_the_first_release_stored_it_under(axes, ending):
    save(components(np.einsum(f"czyx->c{axes}", U)))
    whorl(
        "run", "a.toml", "time.steps=0", f'forcing.u={{kind="file", path="in.h5", axes="{axes}"}}'
    )
    with h5py.File(checkpoints()[-1]) as file:
        assert f"ux-{hash_of_text(f'{Path.cwd()}/in.h5{ending}'):016x}" in file["forcing"]


def test_components_are_never_taken_from_different_frames():
    keys = save({"ux": [U[0], 2 * U[0]], "uy": [U[1]], "uz": [U[2]]}) | {"axes": "tzyx"}
    assert "as with frame = 0" in refusal(*starting_from(keys))
    whorl(*starting_from(keys | {"frame": 0}))
    assert error() < 1e-14


@pytest.mark.parametrize(("kind", "labels"), [(str, ["x", "y", "z"]), ("i4", [0, 1, 2])])
def test_components_that_are_labelled_in_another_order_are_refused(kind, labels):
    def write(order):
        with netCDF4.Dataset("in.nc", "w") as file:
            for name, size in zip(("component", *"zyx"), U.shape, strict=True):
                file.createDimension(name, size)
            file.createVariable("component", kind, "component")[:] = np.array(labels)[order]
            file.createVariable("u", "f8", ("component", *"zyx"))[:] = U[order]
        return starting_from({"path": "in.nc"})

    assert "in the order x, y, z" in refusal(*write([2, 1, 0]))
    whorl(*write([0, 1, 2]))
    assert error() < 1e-14


def test_a_frame_may_be_counted_from_the_end():
    whorl(*starting_from(frames() | {"frame": -2}))
    assert error(2 * U) < 1e-14


@pytest.mark.parametrize("n", [(16, 13, 1), (8, 7, 1)])
def test_a_plane_flow_may_be_two_arrays_of_two_indices(n):
    keys = save(components(flow(axes_of(n))[:2, 0]))
    whorl(*starting_from(keys), "grid.n=[16,13,1]", ranks=3)
    expected = flow(axes_of((16, 13, 1)))
    expected[2] = 0
    assert error(expected, (16, 13, 1)) < 1e-14


def test_a_scalar_may_be_stored_as_integers():
    values = np.rint(100 * U[0])
    np.save("in.npy", values.astype("i2"))
    dye = ("scalars.dye.diffusivity=0", 'initial.dye={kind="file", path="in.npy"}')
    whorl("run", "a.toml", "time.steps=0", *dye)
    with h5py.File(checkpoints()[-1]) as file:
        assert relative_error(to_points(file["spectral/dye"][()], N), 100 * U[0]) < 5e-3


X, Y, Z = axes_of()
COORDINATES = {
    "descending": ([X, Y[::-1], Z[::-1]], None),
    "centred box": ([X - 3, Y - 2.5, (Z - 2)[::-1]], "x coordinates in .* start at -3,"),
    "cell centres": ([X + 3 / 16, Y + 2.5 / 13, Z + 2 / 12], "is shifted"),
    "any origin, coarser": ([a + 7.3 for a in axes_of((9, 6, 5))], "is shifted"),
    "endpoint": ([a[::-1] - 1 for a in axes_of(extra=1)], "the last point is dropped"),
}


@pytest.mark.parametrize("case", COORDINATES)
def test_coordinates_place_the_points(case):
    axes, note = COORDINATES[case]
    keys = save_netcdf(axes, "yzx")
    shown = whorl(*starting_from(keys), "run.ranks=[2,2]", ranks=4, env=SMALL_PIECES).stdout
    assert error() < 1e-13
    assert re.search(note, shown) if note else "note: initial.u" not in shown


def test_a_shifted_file_leaves_the_other_terms_where_they_are():
    save(components(U))
    save_netcdf(COORDINATES["cell centres"][0])
    terms = 'initial.u=[{kind="file", path="in.h5"}, {kind="file", path="in.nc", amplitude=2}]'
    whorl("run", "a.toml", "time.steps=0", terms)
    assert error(3 * U) < 1e-14


def test_each_component_of_a_staggered_grid_has_its_own_coordinates():
    faces, centres = axes_of(), COORDINATES["cell centres"][0]
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("time")
        for suffix, axes in [("F", faces), ("_centre", centres)]:
            for name, points in zip("xyz", axes, strict=True):
                file.createDimension(name + suffix, len(points))
                file.createVariable(name + suffix, "f8", name + suffix)[:] = points
        for i, name in enumerate("uvw"):
            names = [axis + ("F" if axis == "xyz"[i] else "_centre") for axis in "zyx"]
            axes = [faces[j] if j == i else centres[j] for j in range(3)]
            file.createVariable(name, "f8", ["time", *names], zlib=True)[0] = flow(axes)[i]
    assert 'dataset = ["u", "v", "w"]' in refusal(*starting_from({"path": "in.nc"}))
    whorl(*starting_from({"path": "in.nc", "dataset": ["u", "v", "w"]}))
    assert error() < 1e-14


def test_a_box_of_another_length_is_stretched_with_a_note():
    keys = save_netcdf([a.astype("f4") for a in axes_of()])
    shown = whorl(*starting_from(keys), "grid.length=[12,10,8]").stdout
    assert "have a period of 5, so the field is stretched to the box's 10" in shown
    assert error() < 1e-6


def test_uneven_coordinates_are_refused_unless_they_are_to_be_ignored():
    keys = save_netcdf()
    with netCDF4.Dataset("in.nc", "r+") as file:
        file["z"][:] = np.cos(np.pi * np.arange(12) / 11)
    message = refusal(*starting_from(keys))
    assert re.search('z coordinates .* not evenly spaced.*coordinates = "ignore"', message)
    whorl(*starting_from(keys | {"coordinates": "ignore"}))
    assert error() < 1e-14


def test_a_netcdf_file_whose_dimensions_are_damaged_is_not_read_in_another_order():
    keys = save_netcdf()
    with h5py.File("in.nc") as file:
        header = h5py.h5o.get_info(file["x"].id).addr
    data = bytearray(Path("in.nc").read_bytes())
    data[header + 20] ^= 1
    Path("in.nc").write_bytes(data)
    assert "cannot read ux in" in refusal(*starting_from(keys))


def test_a_repeated_endpoint_must_be_declared_and_a_declared_one_must_repeat():
    keys = save(components(flow(axes_of((8, 7, 6), extra=1))))
    assert "set endpoint = true" in refusal(*starting_from(keys), ranks=2)
    save(components(flow([axes_of(extra=1)[0], Y, Z])))
    assert 'set endpoint = "x"' in refusal(*starting_from(keys))
    assert "along y" in refusal(*starting_from(keys | {"endpoint": "true"}))
    whorl(*starting_from(keys | {"endpoint": "x"}))
    assert error() < 1e-14


def test_equal_ends_that_symmetry_explains_earn_only_a_note():
    even = np.broadcast_to(np.cos(2 * np.pi * (np.arange(16) + 0.5) / 16), U.shape[1:])
    keys = save(components([0 * even, even, 0 * even]))
    assert "endpoint = false if it does not" in whorl(*starting_from(keys)).stdout
    assert (
        "endpoint" not in whorl(*starting_from(keys | {"endpoint": "false"}), "--overwrite").stdout
    )


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "i2", "attributes": {"scale_factor": 1e-4}, "fill": -32768},
        {"kind": "i2", "attributes": {"scale_factor": 1e-4}},
        {"kind": "f4"},
        {"kind": "f4", "attributes": {"missing_value": np.float32(1e20)}},
        {"fill": np.nan},
    ],
)
def test_a_fill_value_is_refused_with_its_place(options):
    keys = save_netcdf(**options)
    with netCDF4.Dataset("in.nc", "r+") as file:
        file["uy"][5, 4, 3] = np.ma.masked
    message = refusal(*starting_from(keys), ranks=2)
    assert re.search(r"uy in .*in.nc: its element \(5, 4, 3\) is .*a fill value", message)


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (
            lambda: Path("high.h5").unlink(),
            "source u in high.h5 cannot be read: the file is missing",
        ),
        (lambda: save({"v": U}, "high.h5"), "the dataset is missing"),
        (lambda: save({"u": U[:, :2]}, "high.h5"), "shape is not the one that was mapped"),
    ],
)
def test_a_virtual_dataset_needs_all_of_its_sources(damage, complaint):
    keys = virtual()
    damage()
    assert complaint in refusal(*starting_from(keys))
    assert complaint in refusal("compare", "in.h5", "in.h5", "axes=czyx")


def test_a_virtual_dataset_is_read_while_its_source_is_open_too():
    save({"dye": U[0]}, "source.h5")
    layout = h5py.VirtualLayout(U[0].shape, "f8")
    layout[:] = h5py.VirtualSource("source.h5", "dye", U[0].shape)
    with h5py.File("in.h5", "w") as file:
        file.create_virtual_dataset("dye", layout)
    whorl("compare", "source.h5", "in.h5", "--rtol", 0)


def test_a_virtual_series_ends_at_the_last_frame_that_all_its_sources_have():
    layout = h5py.VirtualLayout((1, *U.shape), "f8", maxshape=(None, *U.shape))
    for i, values in enumerate(U):
        series, growing = [2 * values, values, 3 * values][: 2 + i % 2], (None, *values.shape)
        with h5py.File(f"{i}.h5", "w") as file:
            source = h5py.VirtualSource(file.create_dataset("f", data=series, maxshape=growing))
        layout[: h5py.h5s.UNLIMITED, i] = source[: h5py.h5s.UNLIMITED]
    with h5py.File("in.h5", "w") as file:
        file.create_virtual_dataset("u", layout)
    whorl(*starting_from({"path": "in.h5", "dataset": "u", "axes": "tczyx"}))
    assert error() < 1e-14


def with_gap(file):
    layout = h5py.VirtualLayout(U[2].shape, "f8")
    layout[1:] = h5py.VirtualSource(file["ux"])[1:]
    file.create_virtual_dataset("uz", layout)


def half_written(file):
    file.create_dataset("uz", U[2].shape, "f8", chunks=(4, 13, 16))[:8] = U[2, :8]


def in_external_file(size):
    def write(file):
        file.create_dataset("uz", data=U[2], external="uz.bin")
        file.flush()
        Path("uz.bin").write_bytes(bytes(size)) if size else Path("uz.bin").unlink()

    return write


@pytest.mark.parametrize(
    ("write", "complaint"),
    [
        (with_gap, "208 of its values have no source"),
        (half_written, "its chunk at (8, 0, 0) was never written"),
        (lambda file: file.create_dataset("uz", U[2].shape, "f8"), "it was never written"),
        (in_external_file(0), "uz.bin, which is missing"),
        (in_external_file(800), "uz.bin, which is truncated"),
        (lambda file: file.update(uz=h5py.SoftLink("/gone")), "uz is a link to /gone, which"),
        (lambda file: file.update(uz=h5py.ExternalLink("b.h5", "/w")), "link to /w in b.h5"),
    ],
)
def test_values_that_are_not_on_the_disk_are_not_taken_for_zeros(write, complaint):
    keys = save(components(U[:2]))
    with h5py.File("in.h5", "r+") as file:
        write(file)
    assert complaint in refusal("check", *starting_from(keys)[1:])


def without(form, *names):
    return lambda: {key: value for key, value in form().items() if key not in names}


def with_keys(form, **keys):
    return lambda: form() | keys


def truncated(form, path):
    def write():
        keys = form()
        Path(path).write_bytes(Path(path).read_bytes()[:-4])
        return keys

    return write


def complex_npy():
    np.save("in.npy", U.astype(complex))
    return {"path": "in.npy"}


@pytest.mark.parametrize(
    ("write", "complaints"),
    [
        (
            without(group, "dataset"),
            [
                "state/vx, state/vy and state/vz (real, of shape (12, 13, 16))",
                'dataset = ["state/vx",',
            ],
        ),
        (without(cutout, "dataset", "axes"), ['dataset = "Velocity"', "`axes`"]),
        (without(cutout, "axes"), ["(12, 13, 16, 3)", 'axes = "zyxc"']),
        (without(raw, "type"), ["9984 bytes", "`shape` and `type`"]),
        (with_keys(frames, frame=3), ["from 0 to 2, not 3"]),
        (with_keys(frames, axes="ctxy"), ["a letter for each index"]),
        (with_keys(cutout, axes="czyx"), ["12 components"]),
        (with_keys(group, dataset="state/vx"), ["3 components of u must be read"]),
        (with_keys(group, frame=0), ["`frame` does not apply"]),
        (with_keys(npy, dataset="u"), ["`dataset` does not apply"]),
        (with_keys(npy, axes="cxxx"), ["x comes twice"]),
        (with_keys(raw, type="float64"), ["has 9984 bytes", "needs 19968"]),
        (truncated(raw, "uz"), ["uz has 9980 bytes", "truncated"]),
        (truncated(npy, "in.npy"), ["in.npy is truncated"]),
        (complex_npy, ["its type is <c16"]),
        (lambda: save_netcdf(format="NETCDF3_CLASSIC"), ["netCDF-3", "nccopy -k nc4"]),
    ],
)
def test_a_refusal_says_what_the_file_holds_and_what_to_set(write, complaints):
    message = refusal(*starting_from(write()))
    assert all(complaint in message for complaint in complaints), message


def test_a_snapshot_is_compared_with_the_file_that_it_came_from():
    keys = npy()
    whorl(*starting_from(keys), 'output.snapshots={every=1, precision="double"}')
    snapshot = next(RUN.glob("snapshots/*.h5"))
    whorl("compare", snapshot, *in_compare(keys, ""), ranks=3, env=SMALL_PIECES)
    whorl("compare", "[ux,uy,uz]", snapshot, *in_compare(raw(), "a.")[1:])

    save_netcdf([a[::-1] - side for a, side in zip(axes_of(extra=1), BOX, strict=True)])
    assert "--field" in refusal("compare", snapshot, "in.nc")
    whorl("compare", snapshot, "in.nc", "--field", "u")
    save_netcdf(COORDINATES["cell centres"][0])
    assert "0.5 cells apart" in refusal("compare", snapshot, "in.nc", "--field", "u")
    save_netcdf([2 * X, Y, Z])
    assert "boxes differ" in refusal("compare", snapshot, "in.nc", "--field", "u")
    assert "state/vx" in refusal("compare", snapshot, group()["path"])
    assert "did you mean b.axes" in refusal("compare", snapshot, "in.npy", "b.axis=czyx")


def test_overwriting_spares_every_file_of_a_list():
    whorl("run", "a.toml", "time.steps=0", "output.snapshots.every=1")
    snapshot = str(next(RUN.glob("snapshots/*.h5")))
    save(components(U))
    keys = {"path": ["in.h5", "in.h5", snapshot]}
    assert "its own input" in refusal(*starting_from(keys), "--overwrite")


def test_a_run_resumes_after_its_files_have_moved_but_not_with_another_dataset():
    Path("case").mkdir()
    for name, values in components(U).items():
        save({"one/f": values, "two/f": values}, f"case/{name}.h5")
    force = '[forcing.u]\nkind = "file"\npath = ["ux.h5", "uy.h5", "uz.h5"]\ndataset = "/one/f"\n'
    Path("case/a.toml").write_text(DECK + force)
    whorl("run", "case/a.toml", "time.steps=1")
    Path("case").rename("moved")
    shown = whorl("run", "moved/a.toml", "--resume", "time.steps=2").stdout
    assert "is the copy in the checkpoint" in shown
    assert "forcing.u.dataset" in refusal(
        "run", "moved/a.toml", "--resume", "forcing.u.dataset=/two/f"
    )


@pytest.mark.parametrize("block", [b"FRHP", b"BTLF", b"FHDB"])
def test_a_snapshot_whose_list_of_datasets_is_damaged_gets_a_message(block):
    """These are the blocks of the heap and the B-tree in which HDF5 keeps over eight names."""
    whorl("run", "a.toml", "time.steps=0", "output.snapshots.every=1")
    sound = next(RUN.glob("snapshots/*.h5"))
    data = bytearray(sound.read_bytes())
    data[data.rindex(block) + 30] ^= 1
    Path("in.h5").write_bytes(data)
    assert "cannot read in.h5" in whorl("info", "in.h5", status=1).stderr
    assert "checksum" in refusal("compare", sound, "in.h5")
    assert "checksum" in refusal(*starting_from({"path": "in.h5"}), "output.directory=b")
