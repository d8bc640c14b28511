"""Reads, plots and drives a large-eddy simulation."""

import numpy as np
import pytest

from pages import curves, panels
from samples import restart, simulate
from simulations import device, in_memory, workspace  # noqa: F401
from whorl.plot import draw_panel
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


def test_the_resolution_panel_shows_the_subgrid_fraction(tmp_path):
    # u = sin y has sqrt(2 S:S) = |cos y|, so it loses nu <cos^2> and (C pi / kmax)^2 <|cos|^3>.
    keys = "grid.length=2*pi", "initial.u.value=['sin(y)',0,0]", "time.steps=0"
    subgrid = (0.17 * np.pi / 3) ** 2 * np.mean(abs(np.cos(2 * np.pi * np.arange(12) / 12)) ** 3)
    fraction = subgrid / (subgrid + 0.02 / 2)
    modelled = simulate(tmp_path / "modelled", *keys, "les.model=smagorinsky")
    page = draw_page([modelled])
    assert "Smagorinsky LES" in page.get_suptitle()
    assert "Resolution" not in panels(page)
    assert curves(panels(page)["Subgrid"], "kinetic")[0][1] == pytest.approx([fraction])
    assert 0 < curves(panels(page)["Subgrid"], "dye")[0][1, 0] < 1

    (axes,) = draw_panel([simulate(tmp_path / "direct", *keys), modelled], "resolution").axes
    assert [values[0] for _, values in curves(axes, "kinetic")] == pytest.approx([0, fraction])
    inviscid = simulate(tmp_path / "inviscid", *keys, "les.model=dynamic", "physics.viscosity=0")
    assert draw_panel(inviscid, "resolution").get_label().startswith("Enstrophy")


@pytest.mark.parametrize("table", ["series", "spectra"])
def test_the_mean_dissipation_counts_a_model_only_while_it_acts(tmp_path, table):
    run = simulate(tmp_path / "run", "output.spectra.every=1 step")
    restart(run, "les.model=smagorinsky", "time.steps=8")
    rows = run.table("series")
    assert rows["subgrid_dissipation"].isna().sum() == 5
    whole = (rows["dissipation"] + rows["subgrid_dissipation"].fillna(0)).to_numpy()
    if table == "spectra":
        (run.path / "series.csv").unlink()
    mean = Subject(run, "run", 0, 1, None).mean_dissipation(Field("kinetic"), (0, 0.5))
    assert mean == pytest.approx(np.mean(whole[:-1] + whole[1:]) / 2)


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
