"""The panel of dispersion, and particles over slices and in movies."""

import shutil

import numpy as np
import pytest

import whorl
from pages import SMALL, curves, frames_of, panels
from samples import simulate
from whorl.plot import draw_panel
from whorl.plot.command import main
from whorl.plot.page import draw_page


def test_dispersion_shows_each_set_its_pairs_and_the_two_slopes(seeded):
    axes = panels(draw_page([seeded]))["Dispersion"]
    for label, name, column in [
        ("tracers", "tracers", "square_displacement"),
        ("drops", "drops", "square_displacement"),
        ("pairs, separation", "pairs", "square_separation"),
    ]:
        rows = seeded.particles.table(name)[1:]
        assert np.array_equal(*curves(axes, label), rows[["age", column]].T)
    for label, slope in {"ballistic, $t^2$": 2, "diffusive, $t$": 1}.items():
        run, rise = np.diff(np.log(*curves(axes, label)))
        assert rise / run == pytest.approx(slope)
    (axes,) = draw_panel(seeded, "dispersion", particles="pairs").axes
    assert curves(axes, "pairs")
    assert not curves(axes, "tracers")


def dots_of(run, **options):
    (axes,) = draw_panel(run, "slice", particles="p", **options).axes
    return np.asarray(axes.collections[0].get_offsets())


def test_a_slice_shows_the_particles_of_its_layer_wrapped_into_the_box(tmp_path):
    points = [[1, 0.1, 2], [-2, 4.9, 7], [3, 10.4, 1], [5, 2.5, 3]]
    keys = "time.steps=0", f"particles.p={{positions={points},every=1}}", "output.slices.at=0"
    run = simulate(tmp_path / "box", *keys)
    assert dots_of(run) == pytest.approx(np.array([[1, 2], [4, 3]]))
    assert dots_of(run, thickness=1) == pytest.approx(np.array([[1, 2], [4, 3], [3, 1]]))

    run = simulate(
        tmp_path / "plane", *keys, "grid.n=[16,12,1]", "output.slices.axis=z", "initial="
    )
    assert dots_of(run) == pytest.approx(np.array([[1, 0.1], [4, -0.1], [3, 0.4], [5, 2.5]]))


@pytest.mark.filterwarnings("default:.*are left out")
def test_a_movie_shows_particles_from_their_release(seeded, tmp_path, capsys):
    def green_pixels(run):
        words = ["--movie", str(tmp_path / "a.gif"), "--particles", "drops", "--thickness", "5"]
        assert main([str(run.path), *words, *SMALL]) == 0
        frames = frames_of(tmp_path / "a.gif")[1]
        return [int(np.sum(frame[..., 1] - frame[..., 0] > 0.6)) for frame in frames]

    before, *after = green_pixels(seeded)
    assert before == 0
    assert len(after) == 2
    assert min(after) > 100
    run = whorl.load(shutil.copytree(seeded.path, tmp_path / "copy"))
    (run.path / "particles/drops/step-000000002.h5").unlink()
    assert green_pixels(run) == [0, after[1]]  # so a frame keeps no dot of the one before it
    assert "1 of 3 slices have no file of the particles drops" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--panel dispersion --particles dust", "it has drops, pairs, tracers"),
        ("--panel slice --particles pairs", "set particles.pairs.every"),
        ("--panel slice --particles drops --time 0", "drops have no file at t = 0"),
        ("--movie a.gif --particles drops --during 0 0.1", "times in common"),
        ("--panel energy --particles drops", "--particles needs a slice"),
        ("--panel dispersion --particles drops --thickness 1", "--thickness needs a slice"),
        ("--thickness 1", "--thickness needs --particles"),
        ("--particles drops --thickness 0", "must be positive"),
    ],
)
def test_a_mistake_is_explained(seeded, capsys, monkeypatch, tmp_path, words, complaint):
    monkeypatch.chdir(tmp_path)
    assert main([str(seeded.path), *words.split()]) == 2
    assert complaint in capsys.readouterr().err
