"""Movies of slices, which are decoded again to see what they show."""

import shutil

import h5py
import numpy as np
import pytest
from matplotlib import colormaps

from pages import SMALL, frames_of
from samples import restart, simulate
from whorl.plot.command import main


def shown_fraction(frame):
    """Returns where the colour at the middle of a frame lies on the colour scale."""
    colours = colormaps["magma"](np.arange(256))[:, :3]
    middle = frame[frame.shape[0] // 2, frame.shape[1] // 2]
    return np.linalg.norm(colours - middle, axis=1).argmin() / 255


@pytest.mark.parametrize(
    ("name", "options", "fractions"),
    [
        ("a.mp4", [], [1, 0, 0.25]),
        ("a.gif", [], [1, 0, 0.25]),
        ("a.gif", ["--limits", "0", "10", "--during", "0.1", "1"], [0.1, 0.2]),
    ],
)
def test_every_frame_has_the_same_colour_scale(copy, tmp_path, capsys, name, options, fractions):
    for path, value in zip(sorted(copy.path.glob("slices/*.h5")), [5, 1, 2], strict=True):
        with h5py.File(path, "r+") as file:
            file["dye"][...] = value
    movie, count = tmp_path / name, len(fractions)
    words = ["--movie", str(movie), "--field", "dye", *SMALL, *options]
    assert main([str(copy.path), *words]) == 0
    printed = capsys.readouterr()
    assert printed.out == f"the movie is {movie} ({count} frames)\n"
    assert f"{count}/{count}" in printed.err.split("drawing")[-1]
    details, frames = frames_of(movie)
    assert details["duration"] == pytest.approx(count / 5)
    assert list(map(shown_fraction, frames)) == pytest.approx(fractions, abs=0.02)


@pytest.mark.filterwarnings("default:.*slices lack")
def test_a_movie_spans_a_change_of_grid_and_names_what_it_leaves_out(copy, tmp_path, capsys):
    restart(copy, "grid.n=20", "time.steps=6")
    restart(copy, "output.slices.fields=[u]", "time.steps=8")
    words = ["--movie", str(tmp_path / "a.mp4"), "--field", "dye", *SMALL]
    assert main([str(copy.path), *words]) == 0
    assert "warning: 1 of 5 slices lack dye" in capsys.readouterr().err
    assert len(frames_of(tmp_path / "a.mp4")[1]) == 4


def test_a_line_is_filmed_as_a_curve_and_snapshots_serve_without_slices(tmp_path):
    line = ("grid.n=[16,1,1]", "initial.u=", "initial.dye.value=cos(4*pi*x/Lx)", "output.probes=")
    run = simulate(tmp_path / "line", *line, "scalars.dye.diffusivity=1")
    shutil.rmtree(run.path / "slices")
    assert main([str(run.path), "--movie", str(tmp_path / "a.gif"), *SMALL]) == 0
    _, frames = frames_of(tmp_path / "a.gif")
    heights = [np.ptp(np.nonzero(f[..., 2] - f[..., 0] > 0.3)[0]) for f in frames]
    decay = np.exp(-((2 * np.pi / 3) ** 2) * np.array([0, 0.125, 0.25]))
    np.testing.assert_allclose(np.divide(heights, heights[0]), decay, atol=0.04)


def test_an_encoder_that_fails_leaves_the_earlier_movie(run, tmp_path, monkeypatch, capsys):
    encoder, folder = tmp_path / "encoder", tmp_path / "movies"
    encoder.write_text("#!/bin/sh\necho 'No space left on device' >&2\nexit 1\n")
    encoder.chmod(0o755)
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(encoder))
    folder.mkdir()
    (folder / "a.mp4").write_text("earlier")
    assert main([str(run.path), "--movie", str(folder / "a.mp4"), *SMALL]) == 1
    assert "a.mp4: No space left on device" in capsys.readouterr().err
    assert [path.read_text() for path in folder.iterdir()] == ["earlier"]
