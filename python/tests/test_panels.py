"""Single figures: each kind of diagnostic, reference spectra, and the options of --panel."""

import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import harness
import whorl
from pages import curves, panels
from samples import simulate
from whorl.plot import draw_panel
from whorl.plot.command import main
from whorl.plot.models import pao, pope
from whorl.plot.page import draw_page
from whorl.plot.reference import read_any_reference

START = (0, 0)


def axes_of(runs, name, **options):
    return draw_panel(runs, name, **options).axes[0]


def replace_rows(run, name, times, **columns):
    """Replaces a diagnostic's table. The columns are over time and the rows of one time."""
    step, *values = np.broadcast_arrays(np.arange(len(times))[:, None], *columns.values())
    rows = {"step": step, "time": np.array(times)[step], **dict(zip(columns, values, strict=True))}
    table = pd.DataFrame({name: cells.ravel() for name, cells in rows.items()})
    table.to_csv(run.path / f"diagnostics/{name}.csv", index=False)


def test_the_page_has_a_panel_for_each_diagnostic(measured):
    assert list(panels(draw_page([measured])))[-8:] == list(measured.diagnostics)


def test_a_panel_is_a_column_wide_with_embedded_fonts(measured_copy, capsys):
    folder = measured_copy.path
    assert main([str(folder), "--panel", "joint", "--average", "0", "9"]) == 0
    said = f"the figure is {folder}/joint.pdf (joint, mean over t = 0 to 0.25)\n"
    assert capsys.readouterr().out == said
    content = (folder / "joint.pdf").read_bytes()
    assert re.search(rb"/MediaBox \[ 0 0 244.8 187.2 \]", content)
    assert b"/FontFile2" in content
    assert main([str(folder), *f"--panel shells --size 2 1.5 -o {folder}/a.png".split()]) == 0
    assert imread(folder / "a.png").shape[:2] == (900, 1200)


def test_the_curves_are_those_of_the_initial_flow(measured):
    def curve(name, window=START, **options):
        [found] = curves(axes_of(measured, name, window=window, **options), "_curve")
        return found

    assert curve("moments", None)[1, 0] == pytest.approx(2)
    assert curve("moments", None, column="flatness")[1, 0] == pytest.approx(1.5)
    x, mean = curve("along_x")
    np.testing.assert_allclose(mean, np.sin(np.pi * x / 3) / 4, atol=1e-14)
    assert np.nansum(curve("variance")[1]) * np.pi / 3 == pytest.approx(1 / 4)
    assert np.nansum(curve("opposed")[1]) * np.pi / 3 == pytest.approx(-21 / 64)
    assert curve("kinetic_energy", None)[1, 0] == pytest.approx(21 / 64)
    value, density = curve("pdf")
    assert np.nansum(density) * (value[1] - value[0]) == pytest.approx(1)
    np.testing.assert_allclose(curve("given")[1], [2, 2, 2, 2, np.nan, np.nan])
    scales = [axes_of(measured, name).get_yscale() for name in ("variance", "opposed", "pdf")]
    assert scales == ["log", "linear", "linear"]


@pytest.mark.parametrize(
    ("times", "expected", "label"),
    [
        ([0, 0.25], 2, "t = 0.25"),
        ([0, 0.1875, 0.25], (1.125 + 2) / 2, "mean over t = 0.188 to 0.25"),
    ],
)
def test_a_default_window_takes_nothing_from_an_output_before_it(tmp_path, times, expected, label):
    run = simulate(tmp_path / "a", "forcing.u.kind=abc", "diagnostics.s={of='ux',every=1}")
    replace_rows(run, "s", times, k=[0, 1], density=np.array(times)[:, None] ** 2 * 32)
    figure = draw_panel(run, "s")
    assert figure.get_label() == f"s, {label}"
    assert curves(figure.axes[0], "_curve")[0][1, 1] == pytest.approx(expected)


def test_a_pdf_with_tails_is_logarithmic_down_to_one_point_in_a_bin(measured_copy):
    x = np.linspace(-9, 9, 37)
    replace_rows(
        measured_copy, "pdf", [0], value=x, density=np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)
    )
    axes = axes_of(measured_copy, "pdf")
    [(value, density)] = curves(axes, "_curve")
    assert axes.get_yscale() == "log"
    assert value[np.isfinite(density)][[0, -1]].tolist() == [-3.5, 3.5]  # among 1920 points


def test_the_contours_of_a_gaussian_are_its_ellipses(measured_copy):
    x, y = (a.ravel() for a in np.meshgrid(np.linspace(-4, 4, 81), np.linspace(-8, 8, 71)))
    gaussian = np.exp(-(x**2 + (y / 2) ** 2) / 2) / (4 * np.pi)
    replace_rows(measured_copy, "joint", [0], value=x, with_value=y, density=gaussian)
    axes = axes_of(measured_copy, "joint", limits=(1e-3, 0.1))
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("ux", "dye")
    lines = axes.collections[1]
    for level, path in zip([1e-3, 1e-2], lines.get_paths(), strict=False):
        radius = np.hypot(*(path.vertices / [1, 2]).T)
        np.testing.assert_allclose(radius, np.sqrt(-2 * np.log(4 * np.pi * level)), rtol=3e-3)
    assert lines.levels.tolist() == [-3, -2, -1]


def test_a_transfer_is_drawn_with_the_giving_shell_across_and_white_at_zero(measured):
    axes = axes_of(measured, "shells")
    rows = harness.table("diagnostics/shells", measured.path)
    is_last = rows["step"] == 4
    (cells,) = axes.collections
    to, source = (rows[name][is_last].astype(int) for name in ("to", "from"))
    np.testing.assert_array_equal(cells.get_array()[to, source], rows["transfer"][is_last])
    assert cells.norm(0) == 0.5
    assert axes.get_xlabel() == "from $k$"
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0", "2", "3.14", "4", "9"]


def test_the_band_of_a_profile_is_its_standard_error(measured_copy):
    noise = np.random.default_rng(1).normal(size=(901, 16))
    replace_rows(measured_copy, "along_x", np.arange(901), x=np.arange(16), mean=noise, std=1)
    axes = axes_of(measured_copy, "along_x", window=(0, 900))
    x, y = axes.collections[0].get_paths()[0].vertices.T
    assert np.mean([np.ptp(y[x == at]) / 2 for at in range(16)]) == pytest.approx(1 / 30, rel=0.06)
    assert [text.get_text() for text in axes.get_legend().texts] == ["± standard error"]


def test_a_formula_without_values_has_no_panel(measured_copy):
    k = measured_copy.diagnostics["variance"]["k"].values
    replace_rows(measured_copy, "variance", [0], k=k, density=np.nan)
    with pytest.raises(whorl.MissingOutputError, match="nothing to draw"):
        draw_panel(measured_copy, "variance")


def test_a_pdf_that_cannot_be_averaged_costs_the_page_only_its_panel(tmp_path):
    keys = "every='1 step',kind='pdf',of='dye + t'"
    run = simulate(tmp_path / "a", f"diagnostics={{one={{{keys},bins=1}},two={{{keys},bins=2}}}}")
    with pytest.warns(UserWarning, match="the panel one is left out: a PDF with a single bin"):
        page = draw_page([run], window=(0, 1))
    assert {"one", "two", "Energy"} & set(panels(page)) == {"two", "Energy"}


def test_runs_are_overlaid_and_their_names_stay_text(measured, measured_copy):
    other = whorl.load(measured_copy.path.rename(measured_copy.path.with_name("$\\frac$")))
    figure = draw_panel([measured, other], "along_x")
    figure.draw_without_rendering()
    assert len(curves(figure.axes[0], "_curve")) == 2
    assert len(figure.legends[0].texts) == 2
    with pytest.raises(ValueError, match="only one run"):
        draw_panel([measured, other], "shells")


def test_a_slice_shows_the_magnitude_of_a_defined_vector_tensor_or_complex_field(measured):
    first = measured.snapshots.isel(time=0, y=3)
    speed = np.sqrt(first["ux"] ** 2 + first["uy"] ** 2 + first["uz"] ** 2)
    expected = {"flux": first["dye"] * speed, "pairs": speed**2, "wave": first["dye"]}
    for name, values in expected.items():
        (image,) = axes_of(measured, "slice", window=START, field=name).images
        np.testing.assert_allclose(image.get_array(), values, rtol=1e-5)


def test_the_models_have_the_energy_dissipation_and_constants_that_define_them():
    energy, epsilon, nu = 2.0, 0.7, 1e-9
    length, eta = energy**1.5 / epsilon, (nu**3 / epsilon) ** 0.25
    k = np.geomspace(1e-3 / length, 30 / eta, 5000)
    dk = k * np.log(k[1] / k[0])
    for model in (pao, pope):
        assert 2 * nu * model(k, energy, epsilon, nu) @ (k**2 * dk) == pytest.approx(epsilon, 1e-3)
    spectrum = pope(k, energy, epsilon, nu)
    assert spectrum @ dk == pytest.approx(energy, rel=1e-3)
    large = (k * length / np.sqrt((k * length) ** 2 + 6.78)) ** (11 / 3)
    small = np.exp(-5.2 * (((k * eta) ** 4 + 0.40**4) ** 0.25 - 0.40))
    published = 1.5 * epsilon ** (2 / 3) * k ** (-5 / 3) * large * small
    np.testing.assert_allclose(spectrum, published, rtol=0.015)


def test_references_are_drawn_in_the_units_of_each_panel(tmp_path):
    # u = sin 2y dissipates 2 nu.
    wave = ("initial.u.value=['sin(2*y)',0,0]", "grid.length=2*pi", "scalars=", "initial.dye=")
    run = simulate(tmp_path / "wave", *wave, "time.steps=0")
    nu, epsilon = 1 / 50, 2 / 50
    eta = (nu**3 / epsilon) ** 0.25
    (tmp_path / "a.txt").write_text("k E\n0.2 5\n0.1 8\n")
    tables = [
        read_any_reference(tmp_path / "a.txt", choices)
        for choices in ({}, {"units": "kolmogorov", "label": "scaled"})
    ]
    options = {"references": tables, "model": "pao", "slopes": ["-11/5"]}
    k, energy = np.array([[0.1, 0.2], [8, 5]])

    axes = axes_of(run, "spectra", **options)
    np.testing.assert_allclose(curves(axes, "a.txt")[0], [k, energy])
    scaled = [k / eta, energy * (epsilon * nu**5) ** 0.25]
    np.testing.assert_allclose(curves(axes, "scaled")[0], scaled)
    [line] = np.log(curves(axes, "$k^{-11/5}$"))
    assert np.polyfit(*line, 1)[0] == pytest.approx(-2.2)

    axes = axes_of(run, "compensated", **options)
    np.testing.assert_allclose(curves(axes, "scaled")[0], [k, energy * k ** (5 / 3)])
    [(x, y)] = curves(axes, "Pao's model")
    np.testing.assert_allclose(y, 1.5 * np.exp(-2.25 * x ** (4 / 3)))


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--panel absent", "there is no panel absent; the panels are energy, "),
        ("--panel energy --slope -5/3", "--slope needs a spectrum"),
        ("--panel spectra --slope 1/0", "a slope is a number"),
        ("--panel variance --model pope", "--model needs"),
        ("--panel energy --field dye", "--field needs"),
        ("--panel Re_lambda --average 0 1", "--time or --average needs"),
        ("--panel energy --time 0", "--time or --average needs"),
        ("--panel moments --average 0 1", "--time or --average needs"),
        ("--panel pdf --column std", "--column needs"),
        ("--panel moments --column median", "no column median, only mean, std"),
        ("--panel joint --limits -1e-3 1", "must be above 0"),
        ("--panel joint --limits 10 100", "below --limits everywhere"),
        ("--panel shells --limits 1 2", "centred on 0"),
        ("--panel slice --limits 2 1", "the lower one first"),
        ("--panel energy --size 0 3", "in inches"),
        ("--size 3 3", "--size needs --panel"),
        ("--fps 3", "--fps needs --movie"),
        ("--movie a.gif --time 1", "--time has no effect"),
        ("--movie a.avi", "must end in .mp4 or .gif"),
        ("--movie a.gif --during 5 6", "no slice from t = 5 to 6"),
        ("--movie a.gif --field absent", "the slice has no absent"),
    ],
)
def test_a_mistake_gives_one_line_and_no_file(
    measured, tmp_path, monkeypatch, capsys, words, complaint
):
    monkeypatch.chdir(tmp_path)
    output = [] if "--movie" in words else ["-o", "a.pdf"]
    assert main([str(measured.path), *words.split(), *output]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert not list(tmp_path.iterdir())


def test_the_commands_in_the_manual_write_the_files_that_they_name(
    measured, seeded, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(measured.path, "runs/forced")
    shutil.copytree(seeded.path, "runs/cloud")
    shutil.copy("runs/forced/diagnostics/joint.csv", "runs/forced/diagnostics/teardrop.csv")
    (tmp_path / "published.txt").write_text("0.1 8\n0.2 5\n")
    page = (harness.ROOT / "docs/plotting.md").read_text()
    commands = re.findall(r"^whorl-plot (.*--(?:panel|movie) .*)", page, re.MULTILINE)
    assert commands
    for command in commands:
        assert main(shlex.split(command, comments=True)) == 0
        assert (tmp_path / re.findall(r"\S+\.(?:pdf|png|mp4|gif)", command)[-1]).stat().st_size
