import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest

import harness
import whorl
from pages import curves, panels
from samples import examples, restart, simulate
from whorl.plot.command import main
from whorl.plot.page import draw_page
from whorl.plot.reference import Reference

HISTORY = ["Energy", "Dissipation", "Residual"]
SPECTRAL = ["Spectra", "Compensated", "Flux"]


def test_the_command_draws_a_png_in_the_run_and_says_so(copy):
    command = [Path(sys.executable).with_name("whorl-plot"), copy.path]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout == f"the page is {copy.path}/summary.png\n"
    assert "Warning" not in result.stderr
    assert (copy.path / "summary.png").read_bytes().startswith(b"\x89PNG")


def test_the_suffix_chooses_pdf(copy, tmp_path):
    (copy.path / "spectra.csv").unlink()
    (tmp_path / "a.txt").write_text("0 0.3\n0.2 0.29\n")
    options = ["-o", tmp_path / "a.pdf", "--reference", tmp_path / "a.txt", "energy=2"]
    assert main([str(word) for word in (copy.path, *options)]) == 0
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_the_curves_of_a_decaying_wave_are_those_of_theory(tmp_path):
    # u = sin 2y has E = exp(-8 nu t) / 4, all of it in shell 2, and dissipates 8 nu E.
    wave = ("initial.u.value=['sin(2*y)',0,0]", "grid.length=2*pi", "scalars=", "initial.dye=")
    drawn = panels(draw_page([simulate(tmp_path / "wave", *wave)], window=(0.25, 0.25), field="ux"))
    nu = 1 / 50
    [(time, energy)] = curves(drawn["Energy"], "kinetic")
    np.testing.assert_allclose(energy, np.exp(-8 * nu * time) / 4)
    np.testing.assert_allclose(curves(drawn["Dissipation"], "kinetic")[0][1], 8 * nu * energy)

    rate = 8 * nu * energy[-1]
    [compensated] = curves(drawn["Compensated"], "kinetic")
    expected = 2 * (nu**3 / rate) ** 0.25, energy[-1] * 2 ** (5 / 3) / rate ** (2 / 3)
    np.testing.assert_allclose(compensated[:, 1], expected)
    plane = drawn["$u_x$"].images[0].get_array()
    np.testing.assert_allclose(plane, np.full((10, 16), np.exp(-nu) * np.sin(np.pi / 3)), rtol=1e-6)


def test_energy_that_the_budget_does_not_explain_shows_in_the_residual(copy):
    rows = copy.table("series")
    rows.loc[3, "kinetic_energy"] -= 1e-3 * rows["kinetic_energy"].max()
    rows.to_csv(copy.path / "series.csv", index=False)
    [(_, residual)] = curves(panels(draw_page([copy]))["Residual"], "kinetic")
    np.testing.assert_allclose(np.nan_to_num(residual), [0, 0, 0, 1e-3, 0], atol=1e-5)


def test_runs_are_overlaid_and_one_may_lack_outputs(run, tmp_path):
    bare = simulate(tmp_path / "bare", "output.spectra=", "output.pdfs=", "output.slices=")
    published = Reference("paper", np.array([0, 0.2, 9]), {"dissipation": np.array([1.0, 2, 3])})
    figure = draw_page([run, bare], [published])
    drawn = panels(figure)
    assert list(drawn) == [*HISTORY, *SPECTRAL, "Resolution", "PDFs", "dye"]
    assert [len(curves(drawn[name], "kinetic")) for name in ("Energy", "Flux")] == [2, 1]
    assert curves(drawn["Dissipation"], "paper")[0].tolist() == [[0, 0.2], [1, 2]]
    assert "No spectra in bare (output.spectra.every)" in figure.texts[0].get_text()


def test_an_inviscid_run_has_no_dissipation_and_unscaled_spectra(tmp_path):
    run = simulate(tmp_path / "ideal", "physics.viscosity=0", "scalars.dye.diffusivity=0")
    drawn = panels(draw_page([run]))
    assert list(drawn) == ["Energy", "Residual", *SPECTRAL, "Enstrophy", "PDFs", "dye"]
    assert drawn["Compensated"].get_ylabel() == "$k^{5/3} E(k)$"


def test_stable_buoyancy_is_drawn_as_potential_energy(tmp_path):
    physics = ("equations=boussinesq", "stratification=4", "diffusivity=0.1")
    theta = ("initial.theta.kind=formula", "initial.theta.value=sin(2*pi*z/Lz)")
    run = simulate(tmp_path / "run", *(f"physics.{key}" for key in physics), *theta)
    drawn = panels(draw_page([run]))
    energy, rate = (curves(drawn[name], "potential")[0][1, 0] for name in HISTORY[:2])
    assert (energy, rate) == pytest.approx((1 / 16, 2 * 0.1 * (np.pi / 2) ** 2 / 16))

    drawn = panels(draw_page([run], window=(0, 0)))
    [(_, spectrum)] = curves(drawn["Spectra"], "potential")
    assert np.nansum(spectrum) * 2 * np.pi / 6 == pytest.approx(1 / 16)
    assert not any(curves(axes, "theta") for axes in map(drawn.get, HISTORY + SPECTRAL))


def test_a_field_that_grows_from_a_seed_and_saturates_has_a_logarithmic_axis(copy):
    assert panels(draw_page([copy]))["Energy"].get_yscale() == "linear"
    rows = copy.table("series").assign(dye_energy=[1e-8, 1e-4, 0.3, 0.3, 0.3])
    rows.to_csv(copy.path / "series.csv", index=False)
    assert panels(draw_page([copy]))["Energy"].get_yscale() == "log"


def test_the_resolution_is_judged_for_every_field(tmp_path):
    # u = sin 2y dissipates 2 nu, and b = A sin 3x dissipates 4.5 eta A^2. kmax is 3.
    nu, eta = 1 / 50, 1 / 200
    keys = (
        *("grid.length=2*pi", "initial.u.value=['sin(2*y)',0,0]", "time.steps=0"),
        *("physics.equations=mhd", f"physics.resistivity={eta}", "initial.b.kind=formula"),
    )
    kolmogorov = (nu**3 / (2 * nu)) ** 0.25
    for amplitude, scale in {1e-4: kolmogorov / 2, 2: (eta**3 / (18 * eta)) ** 0.25}.items():
        b = f"initial.b.value=[0,'{amplitude}*sin(3*x)',0]"
        drawn = panels(draw_page([simulate(tmp_path / f"b{amplitude:.0f}", *keys, b)]))
        found = [curves(drawn["Resolution"], f)[0][1, 0] for f in ("kinetic", "magnetic", "dye")]
        corrsin = (0.03**3 / (2 * nu)) ** 0.25
        assert found == pytest.approx([3 * kolmogorov, 3 * scale, 3 * corrsin])

    # A plane flow has no Kolmogorov scale, and shows <j^2> / 2 beside the enstrophy.
    for name, resistivity in {"resistive": eta, "ideal": 0}.items():
        plane = ("grid.n=[16,12,1]", f"physics.resistivity={resistivity}")
        drawn = panels(draw_page([simulate(tmp_path / name, *keys, b, *plane)]))
        assert curves(drawn["Enstrophy"], "magnetic")[0][1, 0] == pytest.approx(9)


def test_a_run_without_slices_shows_a_snapshot_and_needs_no_series(copy):
    shutil.rmtree(copy.path / "slices")
    (copy.path / "series.csv").unlink()
    assert list(panels(draw_page([copy]))) == [*SPECTRAL, "PDFs", "dye"]


def test_a_run_at_rest_still_has_a_page(tmp_path):
    figure = draw_page([simulate(tmp_path / "rest", "initial=")])
    figure.draw_without_rendering()
    assert list(panels(figure)) == ["Energy", "Enstrophy", "dye"]


@pytest.mark.parametrize("deck", examples(own_equations=False), ids=lambda p: p.stem)
def test_each_example_writes_what_its_page_needs(tmp_path, deck):
    is_cube = isinstance(tomllib.loads(deck.read_text())["grid"]["n"], int)
    run = simulate(tmp_path / "run", "time.steps=2", *["grid.n=16"] * is_cube, deck=deck)
    figure = draw_page([run])
    assert {*HISTORY, "Compensated", "Flux", "PDFs"} < set(panels(figure))
    assert any(axes.images for axes in figure.axes)  # diagnostics may follow the slice
    assert not [text for text in figure.texts if ".every" in text.get_text()]


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["nowhere"], 2, "nowhere is not a run"),
        (["--field", "bx"], 2, "no bx, only dye, ux"),
        (["--average", "2", "1"], 2, "backwards"),
        (["--reference", "absent.txt"], 1, "absent.txt"),
        (["--reference", "a.txt", "runs/b"], 2, "name the runs before"),
    ],
)
def test_a_mistake_gives_one_line_and_no_page(copy, capsys, words, status, complaint):
    assert main([str(copy.path), *words]) == status
    [line] = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert not (copy.path / "summary.png").exists()


def test_a_forced_run_is_not_averaged_across_a_change_of_grid(tmp_path):
    run = simulate(tmp_path / "a", "forcing.u.kind=abc", "time.steps=12")
    restart(run, "grid.n=24", "time.steps=16")
    assert "t = 0.875 to 1" in panels(draw_page([run]))["Spectra"].get_title("left")


def test_an_analysis_of_snapshots_is_averaged_if_its_force_is_stochastic(tmp_path):
    force = "forcing.u={kind='stochastic',power=0.1,band=[1,3]}"
    run = simulate(tmp_path / "a", force, "output.checkpoints.keep=0")
    harness.whorl("analyse", run.path)
    analysis = whorl.load(run.path / "analysis")
    assert analysis.series["injection"].isnull().all()
    assert "mean over t = 0.125 to 0.25" in panels(draw_page([analysis]))["Spectra"].get_title(
        "left"
    )


def test_a_slice_that_has_overflowed_is_drawn_on_the_scale_of_the_rest(copy):
    for path in (copy.path / "slices").glob("*.h5"):
        with h5py.File(path, "r+") as file:
            file["dye"][0] = np.inf
    (image,) = (image for axes in draw_page([copy], field="dye").axes for image in axes.images)
    assert 0.9 < image.norm.vmin < image.norm.vmax < 3.1


def test_runs_after_a_reference_are_told_to_come_first(copy, capsys):
    assert main(["--reference", "a.txt", "energy=2", str(copy.path)]) == 2
    assert "before any --reference" in capsys.readouterr().err
