"""The validation's scripts, on grids that resolve nothing."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas

from harness import BINARY, MPI_ENVIRONMENT, ROOT, series

LARGE_EDDIES = ("les-smagorinsky", "les-dynamic", "les-spectral")
TABULATED = ("taylor-green-1600-finer", "taylor-green-800", "taylor-green-400", "orszag-tang")


def publish(error):
    """Writes the runs' own results, times 1 + error, in the form of the published tables."""

    def write(name, case, columns, header=""):
        ours = series(f"runs/{case}")
        values = [(1 + error) * ours[column] for column in columns]
        np.savetxt(name, np.column_stack([ours["time"], *values]), header=header)

    energy = "kinetic_energy"
    write("spectral_Re1600_512.gdiag", TABULATED[0], [energy, "dissipation", "enstrophy"])
    for reynolds in (400, 800):
        write(f"Brachet_1983_{reynolds}.txt", f"taylor-green-{reynolds}", ["dissipation"])
    write("reference_time_evol_otv2d.dat", "orszag-tang", [*[energy] * 3, "enstrophy"], "flow")
    write("refence_mhd_time_evol_otv2d.dat", "orszag-tang", ["magnetic_energy"], "field")


def report(status):
    command = [sys.executable, ROOT / "validation/report.py", "runs", "."]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_the_report_tells_runs_that_agree_with_a_table_from_runs_that_do_not(tmp_path):
    environment = os.environ | MPI_ENVIRONMENT | {"WHORL": BINARY, "SHRINK": "32"}
    subprocess.run(
        [ROOT / "validation/run", "runs"], env=environment, check=True, capture_output=True
    )
    # Twice the energy is far from the measured spectra of grid turbulence.
    spectra = pandas.read_csv("runs/les-dynamic/spectra.csv")
    spectra["kinetic_energy"] *= 2
    spectra.to_csv("runs/les-dynamic/spectra.csv", index=False)
    publish(error=0.1)
    shown = report(status=1)
    for case in (*TABULATED, "isotropic", "taylor-green-1600-phase-shift", "les-dynamic"):
        assert re.search(rf"\| {case} \|.*MISSED", shown)
        assert (tmp_path / f"runs/{case}.png").exists()

    # Twice the energy in every shell is far from the other run, whose own copy agrees with it.
    spectra = pandas.read_csv("runs/two-thirds/spectra.csv")
    shutil.rmtree("runs/phase-shift")
    shutil.copytree("runs/two-thirds", "runs/phase-shift")
    spectra["kinetic_energy"] *= 2
    spectra.to_csv("runs/phase-shift/spectra.csv", index=False)
    assert re.search(r"\| phase-shift \| largest.*\| 1 \|.*MISSED", report(status=1))
    shutil.copy("runs/two-thirds/spectra.csv", "runs/phase-shift")

    for case in LARGE_EDDIES:
        assert (tmp_path / f"runs/{case}.png").exists()
        shutil.rmtree(f"runs/{case}")
    shutil.rmtree("runs/isotropic")
    shutil.rmtree("runs/taylor-green-1600-phase-shift")
    shutil.copy("runs/taylor-green-800/series.csv", "runs/taylor-green-1600")  # so that it misses
    publish(error=0)
    shown = report(status=0)
    assert all(re.search(rf"\| {case} \|.* ok ", shown) for case in (*TABULATED, "phase-shift"))
    assert re.search(r"\| isotropic \|.*not run", shown)
    # The coarser Taylor-Green run is reported, and its misses do not spoil the verdict.
    assert re.search(r"\| taylor-green-1600 \|.*outside; not judged", shown)

    for case in (*TABULATED, "phase-shift"):
        shutil.rmtree(f"runs/{case}")
    assert "not judged" in report(status=2)
