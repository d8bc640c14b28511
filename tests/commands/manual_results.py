"""What the examples of each page of the manual must give, from exact values or from numpy.

test_manual.py follows a page, and then calls the page's function here with its Reader. Runs start
at 16^3 points and continue at 20^3, except on the pages in its FULL_SIZE.
"""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import angles, checkpoints, modes, relative_error, series, table, to_points, whorl

CHECKS = {}
SMALL, FINER = (16, 16, 16), (20, 20, 20)


def check_of(*pages):
    def register(function):
        CHECKS.update(dict.fromkeys(pages, function))
        return function

    return register


def velocity(source, n):
    return to_points(modes(source), n)


def energy_of(u):
    return 3 * np.mean(u**2) / 2


def mean_over_time(time, values, start):
    """Averages the straight lines between the rows, from `start` to the last row."""
    knots = np.append(start, time[time > start])
    heights = np.interp(knots, time, values)
    return np.sum(np.diff(knots) * (heights[1:] + heights[:-1]) / 2) / (time[-1] - start)


def assert_finished(run, end, n):
    """The table and the last checkpoint reach the end, agree, and close the energy budget."""
    rows = series(run)
    with h5py.File(checkpoints(run)[-1]) as file:
        assert (file.attrs["time"], tuple(file.attrs["n"])) == (end, n)
    assert rows["time"][-1] == end
    assert np.all(np.diff(rows["time"]) > 0)
    assert rows["kinetic_energy"][-1] == pytest.approx(energy_of(velocity(run, n)), rel=1e-12)
    unexplained = rows["kinetic_energy"] - rows["injected"] + rows["dissipated"]
    assert np.ptp(unexplained) < 1e-3 * np.ptp(rows["dissipated"])


def assert_starts_as_taylor_green(run, viscosity):
    rows = series(run)
    first = [rows[name][0] for name in ("time", "kinetic_energy", "enstrophy", "dissipation")]
    assert first == pytest.approx([0, 1 / 8, 3 / 8, 3 / 4 * viscosity], rel=1e-12)


def assert_is_picture(path):
    signature = {".png": b"\x89PNG", ".pdf": b"%PDF"}[Path(path).suffix]
    assert Path(path).read_bytes().startswith(signature)


def assert_checkpoint_size(printed, n):
    """`whorl check` gives the size of three components of the retained modes, in complex128."""
    cut = (n - 1) // 3
    size = 3 * 16 * (2 * cut + 1) ** 2 * (cut + 1)
    sizes = re.findall(r"([\d.]+) ([MG])B per checkpoint", printed)
    assert pytest.approx(size, rel=5e-3) in [
        float(x) * {"M": 1e6, "G": 1e9}[unit] for x, unit in sizes
    ]


@check_of("installing.md", "validation.md")
def check_regression_cases(reader):
    results = re.findall(
        r"^one +ok .*error (\S+), tolerance ([\d.e-]+)", reader.printed, re.MULTILINE
    )
    assert len(results) == len(
        re.findall(r"^mpirun .*whorl regress", reader.page.read_text(), re.MULTILINE)
    )
    assert results
    assert all(float(error) <= float(tolerance) for error, tolerance in results)


@check_of("README.md")
def check_readme(reader):
    assert_checkpoint_size(reader.printed, 256)
    assert_starts_as_taylor_green("runs/taylor-green", 1 / 200)
    assert 10 in series("runs/taylor-green")["time"]
    assert_finished("runs/taylor-green", 20, FINER)
    check_regression_cases(reader)

    # The Gross-Pitaevskii equation conserves the mean density, which is 1 + 0.4^2 / 4.
    whorl("run", "vortex.toml", "grid.n=16")
    assert series("runs/vortex")["psi_energy"] == pytest.approx(0.52, rel=1e-8)


@check_of("first-run.md")
def check_first_run(reader):
    assert_starts_as_taylor_green("runs/vortex", 1 / 200)
    assert_finished("runs/vortex", 10, FINER)
    assert_is_picture("runs/vortex/summary.png")

    rows, spectra = series("runs/vortex"), table("spectra", "runs/vortex")
    last_spectrum = spectra["kinetic_energy"][spectra["time"] == 10]
    assert last_spectrum.sum() == pytest.approx(rows["kinetic_energy"][-1], rel=1e-12)
    assert f"peaks at t = {rows['time'][rows['dissipation'].argmax()]}\n" in reader.printed

    x, y, z = (angle[:, 2:3, :] for angle in angles(SMALL))  # the plane y = pi/4
    with h5py.File("runs/vortex/slices/step-000000000.h5") as file:
        assert file["vorticity_z"][()] == pytest.approx(
            2 * np.sin(x) * np.sin(y) * np.cos(z), abs=1e-6
        )


@check_of("forced-turbulence.md")
def check_forced_turbulence(reader):
    assert_finished("runs/forced", 60, SMALL)
    rows = series("runs/forced")
    assert rows["kinetic_energy"][0] == pytest.approx(0.56, rel=1e-12)
    assert rows["injected"] == pytest.approx(0.1 * rows["time"], rel=1e-10)
    assert rows["dissipation"] / (2 * rows["enstrophy"]) == pytest.approx(0.02274, rel=1e-3)

    for name in ("dissipation", "kmax_eta", "Re_lambda"):
        assert f"{name} = {mean_over_time(rows['time'], rows[name], 10):.3g}\n" in reader.printed
    assert mean_over_time(rows["time"], rows["dissipation"], 10) == pytest.approx(0.1, rel=0.05)

    targets = re.findall(
        r"^\| (\d+) \| (\S+) \| (\d+) \| (\S+) \|$", reader.page.read_text(), re.MULTILINE
    )
    reynolds, viscosity, n, kmax_eta = np.array(targets, float).T
    assert viscosity == pytest.approx(49 * 0.1 ** (1 / 3) / (reynolds * (reynolds + 15)), rel=5e-4)
    assert kmax_eta == pytest.approx((n - 1) // 3 * (viscosity**3 / 0.1) ** 0.25, abs=0.005)


@check_of("raising-resolution.md")
def check_raising_resolution(_reader):
    coarse = series("runs/coarse")
    for run in ("runs/fine", "runs/forced"):
        assert_finished(run, 80, FINER)
        rows = series(run)
        viscosity = rows["dissipation"][-1] / (2 * rows["enstrophy"][-1])
        assert viscosity == pytest.approx(0.02274 / 2 ** (4 / 3), rel=1e-4)
        assert rows["injected"][-1] == pytest.approx(coarse["injected"][-1] + 0.1 * 20, rel=1e-10)

    assert series("runs/fine")["time"][0] == 60
    assert series("runs/forced")["time"][0] == coarse["time"][0]
    padded = velocity(checkpoints("runs/fine")[0], FINER)
    assert relative_error(padded, velocity("runs/coarse", FINER)) < 1e-14


@check_of("resolution.md")
def check_resolution(reader):
    assert_checkpoint_size(reader.printed, 1024)
    assert_checkpoint_size(reader.printed, 2048)
    assert_starts_as_taylor_green("runs/vortex", 1 / 50)

    finest = (48, 48, 48)
    printed = re.findall(r"^u +(\S+)", reader.printed, re.MULTILINE)
    for (run, n), difference in zip(
        [("runs/half-step", (32, 32, 32)), ("runs/finer", finest)], printed, strict=True
    ):
        assert_finished(run, 3, n)
        expected = relative_error(velocity("runs/vortex", finest), velocity(run, finest))
        assert float(difference) == pytest.approx(expected, rel=5e-3)
        assert f"| {difference} | {series(run)['kmax_eta'][-1]:.2f} |" in reader.page.read_text()


@check_of("own-equations.md")
def check_own_equations(reader):
    quoted = re.findall(r"^# (?:equation|transforms| ) .*\n", reader.page.read_text(), re.MULTILINE)
    assert len(quoted) == 7
    assert [line for line in quoted if line not in reader.printed] == []

    # The means of sin^8(z / 2) cos^2 z and of (ux^2 + uy^2) / cos^2 z are 49 / 256 and 1 / 2.
    for run, sigma in {"runs/sponge": 5, "runs/weak": 1}.items():
        assert_starts_as_taylor_green(run, 1 / 100)
        rows = series(run)
        assert rows["term_power"][0] == pytest.approx(-sigma * 49 / 512, rel=1e-12)
        budget = rows["kinetic_energy"] + rows["dissipated"] - rows["term_work"]
        assert budget == pytest.approx(1 / 8, rel=1e-3)
    assert 5e-7 < reader.variables["error"] < 2e-6


@check_of("formulas.md")
def check_formulas(reader):
    """From rest, the page's term gives a uniform u with du/dt = -u / 2 + cos t."""
    keys = ["part.toml", "grid.n=8", "physics.viscosity=1", "time.end=1"]
    whorl("run", *keys, "time.dt=0.02")
    u = 0.4 * (np.cos(1) - np.exp(-0.5)) + 0.8 * np.sin(1)
    assert series("runs/part")["kinetic_energy"][-1] == pytest.approx(u**2 / 2, rel=1e-7)

    examples = re.findall(r"`([^`]+)` \| (-?\d+) \|$", reader.page.read_text(), re.MULTILINE)
    assert len(examples) == 9
    for formula, value in examples:
        parameter = "parameters.p=omega * ({})".format(formula.replace("\\|", "|"))
        printed = whorl("check", *keys, parameter).stdout
        assert re.search(rf"^p = .*# = {value}$", printed, re.MULTILINE), formula


@check_of("usage.md")
def check_usage(_reader):
    """In this box, projection removes 1/18 of the vortex's energy. The shear adds 0.1^2 / 4."""
    whorl("run", "vortex.toml", "grid.n=8", "time.steps=0")
    assert series("runs/vortex")["kinetic_energy"] == pytest.approx(
        [17 / 18 / 8 + 0.0025], rel=1e-12
    )


@check_of("other-programs.md")
def check_other_programs(_reader):
    assert series("runs/vortex")["kinetic_energy"][0] == pytest.approx((1 + 4 + 9) / 4, rel=1e-12)
    first = velocity(checkpoints("runs/vortex")[0], SMALL)
    assert relative_error(first, np.load("velocity.npy")) < 1e-14

    # By now vortex.toml is the page's second deck, whose force is (0.1 sin 2y, 0, 0).
    whorl("run", "vortex.toml", "grid.n=16", "time.steps=2", "output.directory=runs/forced")
    work = np.mean(velocity("runs/forced", SMALL)[0] * 0.1 * np.sin(2 * angles(SMALL)[1]))
    assert series("runs/forced")["injection"][-1] == pytest.approx(work, rel=1e-6)


@check_of("outputs.md")
def check_outputs(_reader):
    flow = ["grid.n=8", "physics.viscosity=1", "initial.u.kind=taylor-green"]
    whorl("run", "part.toml", *flow, "time.end=1", "time.dt=0.07")
    assert np.unique(table("spectra", "runs/part")["time"]) == pytest.approx([0, 0.5, 1])
    assert len(list(Path("runs/part/slices").glob("*.h5"))) == 11
    assert table("probes", "runs/part")["uy"][:2] == pytest.approx([0, np.sin(1.5) * np.cos(0.25)])


@check_of("diagnostics.md")
def check_diagnostics(_reader):
    """The vorticity of an ABC flow equals its velocity, and nothing stretches it in the mean."""
    flow = ["grid.n=8", "physics.viscosity=1", "initial.u.kind=abc"]
    whorl("run", "part.toml", *flow, "time.end=1", "time.dt=0.125")
    stretching = table("diagnostics/stretching", "runs/part")
    assert list(stretching["time"]) == [0, 0.5, 1]
    assert stretching["mean"] == pytest.approx(0, abs=1e-14)
    helicity = table("diagnostics/helicity", "runs/part")
    assert helicity["density"][helicity["k"] == 1] == pytest.approx(1.5 * np.exp([0, -2]))


@check_of("small-scales.md")
def check_small_scales(_reader):
    """Even on a coarse grid, vorticity is stretched and energy goes to the smaller scales."""
    for name in ("teardrop", "alignment", "subgrid_flux", "shells"):
        assert_is_picture(f"{name}.png")
    for name in ("alignment", "subgrid_flux"):
        pdf = table(f"diagnostics/{name}", "runs/cascade")
        assert np.average(pdf["value"], weights=pdf["density"]) > 0.01
    shells = table("diagnostics/shells", "runs/cascade")
    transfer = shells["transfer"].reshape(-1, 8, 8).mean(0)
    assert transfer == pytest.approx(-transfer.T, abs=1e-14)
    assert transfer[0, 1] > 0.01


@check_of("particles.md")
def check_particles(_reader):
    """In a fluid at rest, the drops approach their terminal velocity for five response times."""
    whorl("run", "part.toml", "grid.n=8", "physics.viscosity=1", "time.end=1", "time.dt=0.05")
    assert table("particles/drops", "runs/part")["settling_speed"][-1] == pytest.approx(
        0.1 * (1 - np.exp(-5))
    )
    assert len(list(Path("runs/part/particles/tracers").glob("*.h5"))) == 11


@check_of("analysing.md")
def check_analysing(_reader):
    run, analysis = "runs/taylor-green", "runs/taylor-green/analysis"
    assert len(table("statistics", analysis)["time"]) == 5
    assert len(table("pdfs", analysis)["time"]) == 5 * 64
    stored = np.isin(series(run)["step"], series(analysis)["step"])
    assert series(analysis)["enstrophy"] == pytest.approx(
        series(run)["enstrophy"][stored], rel=1e-13
    )


@check_of("files.md")
def check_files(reader):
    """The coefficient of exp(i (x + y - z)) in sin x cos y cos z is 1 / 8i."""
    assert reader.variables["mode"] == pytest.approx(1 / 8j, rel=1e-14)


@check_of("restarts.md")
def check_restarts(_reader):
    assert_finished("runs/taylor-green", 1, SMALL)
    assert_finished("runs/twin", 2, FINER)
    before = velocity("runs/taylor-green", FINER)
    after = velocity(checkpoints("runs/twin")[0], FINER)
    assert energy_of(after - before) == pytest.approx(1e-8, rel=1e-9, abs=0)
    added = energy_of(after) - energy_of(before)
    assert series("runs/twin")["perturbed"] == pytest.approx(added, abs=1e-14)


@check_of("python.md")
def check_python(reader):
    assert_is_picture("runs/forced-isotropic/summary.png")
    assert_is_picture("both.pdf")

    found, run = reader.variables, "runs/forced-isotropic"
    assert found["viscosity"] == 0.02
    spectra = table("spectra", run)
    shell = spectra["k"] == 2
    expected = mean_over_time(spectra["time"][shell], spectra["kinetic_energy"][shell], 5)
    assert float(found["spectrum"].sel(k=2)) == pytest.approx(expected, rel=1e-12)
    assert float((found["gradients"] * found["gradients"].bin_width).sum()) == pytest.approx(1)
    with h5py.File(max(Path(run).glob("slices/*.h5"))) as file:
        assert np.array_equal(found["dye"], file["dye"][0])
    assert relative_error(found["u"].ux.values[::8, ::8, ::8], velocity(run, SMALL)[0]) < 1e-13


@check_of("simulation.md")
def check_simulation(reader):
    found, deck = reader.variables, "inputs/taylor-green.toml"
    rows = series("runs/taylor-green")
    assert rows["time"][-1] == 2
    assert found["energy"] == pytest.approx(energy_of(found["u"]), rel=1e-13)
    assert rows["perturbed"][-1] == pytest.approx(0.21 * found["energy"], rel=1e-12)
    assert found["enstrophy"] == pytest.approx(1.21 * rows["enstrophy"][rows["time"] == 1].item())
    # All modes of the initial field have k^2 = 3.
    assert found["filtered_energy"] == pytest.approx(np.exp(-2 * 3 / 24) / 8, rel=1e-13)

    def last_row(*overrides):
        whorl(
            "run", deck, "grid.n=24", "time.end=1", *overrides, "output.directory=b", "--overwrite"
        )
        return {name: column[-1] for name, column in series("b").items()}

    assert found["energies"][25] < found["energies"][50] < found["energies"][100]
    assert found["energies"][50] == last_row("physics.viscosity=0.02")["kinetic_energy"]

    assert found["exponent"] == pytest.approx(0.05, abs=0.02)
    # At rest, the wave of two periods in the box grows the fastest, at the rate k^2 - k^4.
    rest = found["line"] | {"initial.h.value": "0", "time.dt": 1}
    with pytest.warns(UserWarning, match="loses most of its energy"):  # the twin is only noise
        exponent = found["lyapunov_exponent"]("inputs/kuramoto-sivashinsky.toml", rest, "h", 20, 50)
    assert exponent == pytest.approx((4 * np.pi / 22) ** 2 - (4 * np.pi / 22) ** 4, rel=1e-4)

    strain = "define.S=(grad(u) + transpose(grad(u))) / 2"
    term = "terms.u=div(2 * (0.17 * 2 * pi / 24)^2 * sqrt(2 * abs2(S)) * S)"
    unsplit = last_row("physics.viscosity=0", "time.dt=0.02", strain, term)
    assert found["subgrid_loss"] == pytest.approx(1 / 8 - unsplit["kinetic_energy"], rel=0.01)


@check_of("dispersion.md")
def check_dispersion(reader):
    found, run = reader.variables, Path("runs/dispersion")
    assert_is_picture(run / "summary.png")
    assert_is_picture("dispersion.png")

    def read(path):
        with h5py.File(path) as file:
            return file["velocity"][()]

    v = np.array([read(path) for path in sorted(run.glob("particles/tracers/*.h5"))])
    # Over the first interval, the mean velocity along a path is nearly the mean of its ends.
    assert found["ballistic"] == pytest.approx(3 * np.mean((v[0] + v[1]) ** 2) / 4, rel=0.01)
    v -= v.mean(axis=(0, 1))
    covariance = 3 * np.array([np.mean(v[lag:] * v[: len(v) - lag]) for lag in range(121)])
    assert found["variance"] == pytest.approx(covariance[0], rel=1e-12)
    diffusivity = 0.1 * np.sum(covariance[1:] + covariance[:-1]) / 2
    assert found["variance"] * found["integral_time"] == pytest.approx(diffusivity, rel=1e-9)
    assert found["diffusive"] == pytest.approx(2 * diffusivity, rel=0.3)
    clusterings = found["clusterings"]
    assert clusterings[1] > 1.3 * max(clusterings[stokes] for stokes in (0, 0.1, 0.3, 3, 10))


@check_of("large-eddies.md")
def check_large_eddies(reader):
    assert_is_picture("runs/large-eddies/summary.png")
    for run in ("runs/large-eddies", "runs/dynamic"):
        rows = series(run)
        lost = rows["kinetic_energy"][0] - rows["kinetic_energy"]
        assert rows["dissipated"] + rows["subgrid_dissipated"] == pytest.approx(lost, rel=1e-4)
        assert rows["subgrid_dissipated"][-1] > rows["dissipated"][-1]


@check_of("clusters.md")
def check_clusters(reader):
    assert_checkpoint_size(reader.printed, 4096)
    assert re.search(r"^# ranks +512\b", reader.printed, re.MULTILINE)


@check_of("shear.md")
def check_shear(_reader):
    rows, stress = (
        series("runs/homogeneous-shear"),
        table("diagnostics/reynolds_stress", "runs/homogeneous-shear"),
    )
    assert (rows["time"][-1], rows["strain"][-1]) == (6, 0)
    assert rows["production"][-1] == pytest.approx(stress["mean"][-1], rel=1e-12)
    assert rows["produced"][-1] > 0

    rows, stress = series("runs/shearing-box"), table("diagnostics/stress", "runs/shearing-box")
    production = rows["production"][-1] + rows["magnetic_production"][-1]
    assert production == pytest.approx(1.5 * stress["mean"][-1], rel=1e-12)
    assert rows["magnetic_produced"][-1] > 0
    assert rows["magnetic_energy"][-1] == rows["magnetic_energy"].max() > 0


@check_of("performance.md")
def check_performance(reader):
    """Below the textbook solver, each row of the table ends with its difference from that."""
    rows = reader.printed.partition("\ntextbook ")[2].splitlines()[1:]
    differences = [float(row.split()[-1]) for row in rows if re.search(r" \d\.\de[-+]\d+$", row)]
    assert differences
    assert max(differences) < 1e-12


@check_of("nudging.md")
def check_nudging(_reader):
    assert_finished("runs/nudged", 20, SMALL)
    assert (
        relative_error(modes(checkpoints("runs/nudged")[0]), modes(checkpoints("runs/truth")[0]))
        > 1
    )
    assert relative_error(modes("runs/nudged"), modes("runs/truth")) < 2e-3
