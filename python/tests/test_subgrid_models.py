"""Reads, plots and drives a large-eddy simulation."""

import numpy as np
import pytest

from pages import curves, panels
from samples import simulate
from simulations import device, in_memory, workspace  # noqa: F401
from whorl.plot.history import budget_residual
from whorl.plot.page import draw_page
from whorl.plot.subject import Field, Subject

pytestmark = pytest.mark.filterwarnings("ignore:.*under-resolved")


def test_the_plots_count_the_subgrid_dissipation(tmp_path):
    run = simulate(tmp_path / "run", "les.model=smagorinsky", "output.series.every=1 step")
    series = run.series
    for field in (Field("kinetic"), Field("dye")):
        removed = float(series[field.column("subgrid_dissipated")][-1])
        peak = float(series[field.column("energy")].max())
        assert float(abs(budget_residual(series, field)).max()) < 1e-3 * removed / peak

    panel = panels(draw_page([run]))["Dissipation"]
    assert np.array_equal(curves(panel, "subgrid")[0][1], series.subgrid_dissipation)
    assert np.array_equal(curves(panel, "subgrid of dye")[0][1], series.dye_subgrid_dissipation)
    end = float(series["time"][-1])
    whole = float(series.dissipation[-1] + series.subgrid_dissipation[-1])
    subject = Subject(run, "run", 0, 1, None)
    assert subject.mean_dissipation(Field("kinetic"), (end, end)) == pytest.approx(whole)


def test_a_running_simulation_can_take_up_a_model_and_change_it(device):  # noqa: F811
    with in_memory(device) as sim:
        sim.step(2)
        sim.update({"les.model": "smagorinsky"})
        strain = sim.evaluate("(grad(u) + transpose(grad(u))) / 2")
        rate = np.sqrt(2 * np.sum(strain**2, axis=(0, 1)))
        loss = sim.series["subgrid_dissipation"]
        assert np.mean(sim.get("eddy_viscosity") * rate**2) == pytest.approx(loss, rel=1e-10)

        sim.update({"les.constant": 0.34})
        assert sim.series["subgrid_dissipation"] == pytest.approx(4 * loss, rel=1e-10)
        sim.step(2)
        removed = sim.series["subgrid_dissipated"]
        sim.update({"les.model": "dynamic"})
        assert sim.series["subgrid_dissipated"] == removed > 0
        constant = sim.series["smagorinsky_constant"]
        assert sim.evaluate("smagorinsky_constant") == pytest.approx(constant, rel=1e-10)
