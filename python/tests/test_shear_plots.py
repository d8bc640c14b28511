"""Plots a run with a mean shear."""

import numpy as np
import pytest

from pages import curves, panels
from samples import simulate
from whorl.plot import draw_panel
from whorl.plot.page import draw_page


def test_the_page_shows_the_production_of_u_and_of_b(tmp_path):
    mhd = "physics.equations=mhd", "physics.resistivity=0.1"
    seed = 'initial.b={kind="random", energy=0.1, peak=2}'
    run = simulate(tmp_path / "run", "physics.shear=1", *mhd, seed)
    panel = panels(draw_page([run]))["Dissipation"]
    for label, column in (
        ("production", "production"),
        ("production of magnetic", "magnetic_production"),
    ):
        assert np.array_equal(curves(panel, label)[0][1], run.series[column])


def test_the_title_names_a_shear_and_a_model_only_if_there_is_one(tmp_path, run):
    sheared = simulate(tmp_path / "run", "physics.shear=-3/2", "les.model=dynamic", "time.steps=0")
    assert draw_page([sheared]).get_suptitle().endswith(r"dynamic LES,  $\nu$ = 0.02,  $S$ = -1.5")
    assert draw_page([run]).get_suptitle().endswith(r"\times 10$,  $\nu$ = 0.02")


@pytest.mark.parametrize("axis", ["y", "z"])
def test_particles_above_and_below_the_box_are_drawn_at_their_images(tmp_path, axis):
    keys = "physics.shear=1", "initial=", "time.steps=4"
    points = [[2, 0, 0], [2, 0, 4], [2, 0, -8]]  # images of each other, so they stay so
    tracers = f"particles.p={{positions={points},every=1}}"
    run = simulate(
        tmp_path / "run", *keys, tracers, f'output.slices={{every=1,axis="{axis}",at=0}}'
    )
    (axes,) = draw_panel(run, "slice", particles="p").axes
    assert np.asarray(axes.collections[0].get_offsets()) == pytest.approx(np.array([[2, 0]] * 3))
