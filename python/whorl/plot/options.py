"""Declares the options of whorl-plot, and refuses those that contradict one another."""

import argparse
import math
import re
from collections.abc import Sequence
from pathlib import Path

from whorl.plot.catalogue import BUILT_IN
from whorl.plot.models import MODELS

_NOT_FOR_MOVIES = ("output", "time", "average", "reference", "slope", "model", "column")
_LARGEST_SIZE = 20  # inches
#: argparse would take these negative numbers for options, unless a space comes before them.
_LIKE_AN_OPTION = re.compile(r"-[\d.]+([eE][-+]?|/)\d+")


def parse(words: Sequence[str]) -> argparse.Namespace:
    arguments = _parser().parse_args([" " * bool(_LIKE_AN_OPTION.fullmatch(w)) + w for w in words])
    arguments.window = (arguments.time,) * 2 if arguments.time is not None else arguments.average
    _check_values(arguments)
    _check_combination(arguments)
    if arguments.slope is not None:
        arguments.slope = [text.strip() for text in arguments.slope if text != "none"]
    return arguments


def _check_values(arguments: argparse.Namespace) -> None:
    if arguments.window and not arguments.window[0] <= arguments.window[1]:
        raise ValueError("times must be numbers, and --average must not run backwards")
    if arguments.during and not arguments.during[0] <= arguments.during[1]:
        raise ValueError("times must be numbers, and --during must not run backwards")
    if arguments.limits and not -math.inf < arguments.limits[0] < arguments.limits[1] < math.inf:
        raise ValueError("--limits must be two finite numbers, the lower one first")
    if arguments.size and not all(1 <= side <= _LARGEST_SIZE for side in arguments.size):
        raise ValueError(f"--size is in inches, from 1 to {_LARGEST_SIZE}")
    if arguments.thickness is not None and not arguments.thickness > 0:
        raise ValueError("--thickness must be positive")
    if arguments.fps is not None and not 0.1 <= arguments.fps <= 100:
        raise ValueError("--fps must be from 0.1 to 100")


def _check_combination(arguments: argparse.Namespace) -> None:
    given = {name for name, value in vars(arguments).items() if value not in (None, [])}
    if not arguments.runs:
        raise ValueError("name a run's directory, before any --reference")
    if "thickness" in given and "particles" not in given:
        raise ValueError("--thickness needs --particles")
    if arguments.movie:
        if len(arguments.runs) > 1:
            raise ValueError("a movie shows one run")
        if unused := [name for name in _NOT_FOR_MOVIES if name in given]:
            raise ValueError(
                f"--{unused[0]} has no effect on a movie; see --help for those that do"
            )
    elif unused := sorted(given & {"during", "fps"}):
        raise ValueError(f"--{unused[0]} needs --movie")
    elif arguments.panel is None and (unused := sorted(given & {"column", "size"})):
        raise ValueError(f"--{unused[0]} needs --panel")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="whorl-plot",
        usage="%(prog)s RUN [RUN ...] [options]",
        description="Draws energy, dissipation, the budget, spectra, fluxes, PDFs, a slice, the "
        "dispersion of particles and the diagnostics on one page, or one of them for a paper, or "
        "a movie of the slices. "
        "Spectra, fluxes, PDFs and diagnostics are by default averaged over the second half of a "
        "forced run, and otherwise taken at the peak of dissipation, or at the end if it has none.",
    )
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="a run's directory")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="a .png, .pdf or .svg; by default summary.png or PANEL.pdf, in the run's directory "
        "if there is one run and otherwise here",
    )
    times = parser.add_mutually_exclusive_group()
    times.add_argument("--time", type=float, metavar="T", help="take the outputs nearest to T")
    times.add_argument(
        "--average", type=float, nargs=2, metavar=("START", "END"), help="average over this time"
    )
    products = parser.add_mutually_exclusive_group()
    products.add_argument(
        "--panel",
        metavar="NAME",
        help=f"draw one figure for a paper: {', '.join(BUILT_IN)}, a diagnostic's name, or "
        "a column of series.csv",
    )
    products.add_argument(
        "--movie", type=Path, metavar="FILE", help="make an .mp4 or a .gif of the slices"
    )
    parser.add_argument(
        "--size",
        type=float,
        nargs=2,
        metavar=("WIDTH", "HEIGHT"),
        help="of a panel or a movie, in inches",
    )
    parser.add_argument(
        "--column", metavar="NAME", help="what the panel of a diagnostic shows, such as std or max"
    )
    _add_references(parser.add_argument_group("reference curves"))
    _add_slices(parser.add_argument_group("slices and movies"))
    return parser


def _add_slices(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--field", metavar="NAME", help="what the slice shows, such as uz, q, or vorticity"
    )
    group.add_argument(
        "--limits",
        type=float,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="the ends of the colour scale, of a slice or of a diagnostic's map",
    )
    group.add_argument(
        "--particles",
        action="append",
        default=[],
        metavar="NAME",
        help="draw this set over the slice, and only such sets as dispersion; may be repeated",
    )
    group.add_argument(
        "--thickness",
        type=float,
        metavar="LENGTH",
        help="of the layer around the slice whose particles are drawn; by default 1/16 of the box",
    )
    group.add_argument(
        "--during", type=float, nargs=2, metavar=("START", "END"), help="the times of a movie"
    )
    group.add_argument("--fps", type=float, help="a movie's frames per second; by default 15")


def _add_references(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--slope",
        action="append",
        metavar="N",
        help="draw k^N beside the spectra, in place of k^-5/3; or none; may be repeated",
    )
    group.add_argument(
        "--model",
        choices=list(MODELS),
        help="draw a model spectrum with the run's energy, dissipation and viscosity",
    )
    group.add_argument(
        "--reference",
        action="append",
        nargs="+",
        default=[],
        metavar=("FILE", "NAME=COLUMN"),
        help="also draw columns of a text file, by heading or by number from 1, as in: time=1 "
        "energy=2 dissipation=3 magnetic_energy=4 label=TEXT; or of a spectrum, as in: k=1 "
        "spectrum=2 units=kolmogorov; may be repeated",
    )
