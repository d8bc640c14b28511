"""A run that was perturbed in place is read and plotted with the energy that this added."""

import numpy as np

from samples import restart
from whorl.plot.page import draw_page


def test_the_residual_of_the_budget_allows_for_a_perturbation(copy):
    restart(copy, "time.steps=6", "perturb.u.kind=abc", "perturb.u.coefficients=[0.3, 0, 0]")
    assert float(copy.series["perturbed"][-1]) > 0.04
    [panel] = [axes for axes in draw_page([copy]).axes if "Residual" in axes.get_title("left")]
    for line in panel.get_lines():
        assert np.nanmax(line.get_ydata()) < 1e-4
    assert panel.get_lines()
