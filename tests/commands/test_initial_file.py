"""The initial kind `file`."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    DECK,
    RUN,
    angles,
    checkpoints,
    modes,
    refusal,
    relative_error,
    series,
    to_points,
    whorl,
)

N = (16, 13, 12)
FROM_FILE = ("run", "a.toml", "time.steps=0", 'initial.u={kind="file", path="in.h5"}')


def flow(n):
    """Free of divergence, with |m| up to 2 in x and y, and 1 in z if there is room."""
    x, y, z = angles(n)
    return np.array([np.sin(2 * y + z + 1), np.cos(2 * x - z) + 0.5, np.sin(x - 2 * y + 2)])


def save(fields, **options):
    with h5py.File("in.h5", "w") as file:
        for axis, values in zip("xyz", fields, strict=False):
            file.create_dataset(f"u{axis}", data=values, **options)


@pytest.mark.parametrize("n", [N, (5, 6, 3), (40, 7, 33)])
@pytest.mark.parametrize(("ranks", "layout"), [(1, "auto"), (4, "[4,1]"), (6, "[2,3]")])
def test_real_fields_of_any_resolution_are_interpolated(n, ranks, layout):
    save(flow(n))
    shown = whorl(*FROM_FILE, "initial.u.amplitude=-2", f"run.ranks={layout}", ranks=ranks).stdout
    assert relative_error(to_points(modes(), N), -2 * flow(N)) < 1e-14
    assert "removed" not in shown


def test_a_plane_field_fills_a_box(device):
    save(flow((8, 8, 1)))
    whorl(*FROM_FILE, device, ranks=3)
    expected = np.broadcast_to(flow((16, 13, 1)), (3, 12, 13, 16))
    assert relative_error(to_points(modes(), N), expected) < 1e-14


@pytest.mark.parametrize("folder", ["checkpoints", "snapshots"])
def test_the_log_says_when_a_file_of_an_earlier_run_is_stretched(folder):
    save(flow(N))
    whorl(*FROM_FILE, "grid.length=[3,4,5]", "output.snapshots.every=1", "output.directory=first")
    again = (*FROM_FILE, f"initial.u.path=first/{folder}/step-000000000.h5", "--overwrite")
    assert "stretched" not in whorl(*again, "grid.length=[3,4,5]").stdout
    shown = whorl(*again, "grid.length=[6,8,10]").stdout
    assert "is of a box of 3 x 4 x 5, so the field is stretched to 6 x 8 x 10" in shown


def test_modes_beyond_the_cut_off_are_dropped_not_aliased():
    x, y, _ = angles((64, 64, 4))
    save([np.sin(y) + np.sin(14 * y), 0 * x, 0 * x])
    assert "truncation removed 50% of the energy" in whorl(*FROM_FILE, ranks=2).stdout
    assert relative_error(to_points(modes(), N)[0], np.sin(angles(N)[1])) < 1e-14


def test_files_may_be_compressed_big_endian_and_in_single_precision():
    save(flow(N), dtype=">f4", compression="gzip")
    whorl(*FROM_FILE)
    assert relative_error(to_points(modes(), N), flow(N)) < 1e-7


@pytest.mark.parametrize("axes", ["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"])
def test_indices_may_be_in_any_order_that_the_deck_states(axes):
    save(np.einsum(f"czyx->c{axes}", flow(N)), compression="gzip")
    whorl(
        *FROM_FILE,
        f"initial.u.axes={axes}",
        "run.ranks=[2,2]",
        ranks=4,
        env={"WHORL_PIECE_BYTES": "1000"},
    )
    assert relative_error(to_points(modes(), N), flow(N)) < 1e-14


@pytest.mark.parametrize("n", [N, (32, 26, 24)])
def test_a_shape_that_suits_the_grid_only_in_reverse_is_not_taken_on_trust(n):
    save(flow(n).transpose(0, 3, 2, 1))
    assert 'axes = "xyz"' in refusal(*FROM_FILE)
    whorl(*FROM_FILE, "initial.u.axes=zyx")


def test_a_plane_flow_of_another_resolution_is_not_taken_on_trust_either():
    save(flow((8, 8, 1)).transpose(0, 3, 2, 1))
    assert 'axes = "xyz"' in refusal(*FROM_FILE, "grid.n=[16,16,1]")


def test_in_a_cube_the_divergence_gives_the_wrong_order_away():
    save(flow((8, 8, 8)).transpose(0, 3, 2, 1))
    assert 'set initial.u.axes = "xyz"' in whorl(*FROM_FILE, "grid.n=8", "grid.length=1").stdout


def test_a_compression_that_only_h5py_has_is_named():
    save(flow(N), compression="lzf")
    assert "compressed with lzf" in refusal(*FROM_FILE, env={"HDF5_PLUGIN_PATH": "nowhere"})


def test_a_checkpoint_gives_its_field_but_not_its_time():
    whorl("run", "a.toml", "output.directory=source")
    checkpoints("source")[-1].rename("in.h5")
    whorl(*FROM_FILE, "grid.n=20", "initial.u.amplitude=3", ranks=3)
    assert (
        relative_error(to_points(modes(), (20,) * 3), 3 * to_points(modes("in.h5"), (20,) * 3))
        < 1e-15
    )
    assert list(series()["time"]) == [0]


def test_a_path_is_relative_to_the_deck_and_is_not_needed_again():
    save(flow(N))
    Path("decks").mkdir()
    Path("in.h5").rename("decks/in.h5")
    Path("decks/a.toml").write_text(DECK + '[[initial.u]]\nkind = "file"\npath = "in.h5"\n')
    whorl("run", "decks/a.toml")
    assert f'path = "{Path.cwd()}/decks/in.h5"' in (RUN / "deck.toml").read_text()

    Path("decks/in.h5").unlink()
    Path("decks").rename("moved")
    whorl("run", "moved/a.toml", "--resume", "time.steps=13")
    whorl("restart", RUN, "time.steps=14", "output.directory=b")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        (None, "there is no file"),
        (flow(N)[:2], "has no real [z][y][x] dataset uz; it has ux and uy"),
        (flow(N)[:, 0], "has no real [z][y][x] dataset ux"),
        ([*flow(N)[:2], flow((4, 4, 4))[2]], "differ in shape"),
        (np.where(angles(N)[2] > 5, np.nan, flow(N)), "is not finite"),
        (np.full((3, 2, 2, 2), np.inf), "is not finite"),
    ],
)
def test_a_file_that_will_not_do_is_named(fields, complaint):
    if fields is not None:
        save(fields)
    message = refusal(*FROM_FILE, ranks=3)
    assert complaint in message
    assert "in.h5" in message


def test_overwriting_never_removes_the_file():
    whorl("run", "a.toml")
    path = f"initial.u.path={checkpoints()[-1]}"
    assert "its own input" in refusal(*FROM_FILE, path, "--overwrite")


@pytest.mark.parametrize("n", [16, 20])
def test_a_plane_flow_needs_no_z_component(n):
    x, y, _ = angles((n, n, 1))
    with h5py.File("in.h5", "w") as file:
        file["ux"], file["uy"] = np.sin(2 * y), np.cos(x)
    whorl(*FROM_FILE, "grid.n=[16,16,1]")
    x, y, _ = angles((16, 16, 1))
    expected = [np.sin(2 * y), np.cos(x), 0 * x]
    assert relative_error(to_points(modes(), (16, 16, 1)), expected) < 1e-14


@pytest.mark.parametrize(
    ("values", "found"),
    [
        (np.ones((13, 16)), "ux (real, of shape (13, 16))"),
        (np.ones(N[::-1], complex), "ux (not real, of shape (12, 13, 16))"),
    ],
)
def test_a_dataset_that_is_no_field_is_described(values, found):
    with h5py.File("in.h5", "w") as file:
        file["ux"] = values
    assert found in refusal(*FROM_FILE)
