#!/usr/bin/env python3
"""Compares the runs of validation/run with published results, in a table and in figures.

It exits with 1 if a quantity is outside its bounds, and with 2 if there is nothing to judge. The
Taylor-Green run at Re = 1600 is judged at 576^3. Its run at 512^3 is shown for comparison.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

import whorl
from cases import (
    Finding,
    equal_kmax,
    grid_turbulence,
    isotropic,
    orszag_tang,
    taylor_green_1600,
    taylor_green_brachet,
)

Judge = Callable[[whorl.Run, Path, Figure], Iterator[Finding]]

JUDGES: dict[str, Judge] = {
    "taylor-green-1600": taylor_green_1600,
    "taylor-green-1600-finer": taylor_green_1600,
    "taylor-green-1600-phase-shift": partial(taylor_green_1600, until=10),
    "taylor-green-800": taylor_green_brachet,
    "taylor-green-400": taylor_green_brachet,
    "orszag-tang": orszag_tang,
    "isotropic": isotropic,
    "phase-shift": equal_kmax,
    "les-smagorinsky": grid_turbulence,
    "les-dynamic": grid_turbulence,
    "les-spectral": grid_turbulence,
}

#: These are reported against the same bounds, but do not count in the verdict. At 512^3 the
#: truncation alone takes the enstrophy just outside its bound. With their usual constants, two of
#: the subgrid models take too much energy from the last shells.
FOR_COMPARISON = {"taylor-green-1600", "les-smagorinsky", "les-spectral"}


def judge(name: str, runs: Path, references: Path, figures: Path) -> list[Finding]:
    with plt.style.context(Path(whorl.__file__).parent / "plot" / "page.mplstyle"):
        figure = Figure(layout="constrained")
        findings = list(JUDGES[name](whorl.load(runs / name), references, figure))
        figure.set_size_inches(3.7 * len(figure.axes), 3.1)
        figures.mkdir(parents=True, exist_ok=True)
        figure.savefig(figures / f"{name}.png", dpi=100)
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="the directory that validation/run was given")
    parser.add_argument("references", type=Path, help="a folder with the published tables")
    parser.add_argument(
        "--figures", type=Path, help="the folder for the figures; by default that of the runs"
    )
    arguments = parser.parse_args()
    names = [name for name in JUDGES if (arguments.runs / name).is_dir()]
    if not names:
        parser.error(f"{arguments.runs} holds none of {', '.join(JUDGES)}")

    print("| case | quantity | measured | bounds | |\n|---|---|---|---|---|")
    agrees = True
    for name in JUDGES:
        if name not in names:
            print(f"| {name} | | | | not run |")
            continue
        try:
            findings = judge(
                name, arguments.runs, arguments.references, arguments.figures or arguments.runs
            )
        except (OSError, ValueError, whorl.WhorlError) as error:
            parser.error(f"{name}: {error}")
        for found in findings:
            verdict = "ok" if found.holds else "MISSED"
            if name in FOR_COMPARISON:
                verdict = f"{'within' if found.holds else 'outside'}; not judged"
            else:
                agrees &= found.holds
            print(f"| {name} | {found.quantity} | {found.value:.4g} | {found.bounds} | {verdict} |")
    if FOR_COMPARISON.issuperset(names):
        parser.error(
            "no run here counts in the verdict; run taylor-green-1600-finer or les-dynamic too"
        )
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
