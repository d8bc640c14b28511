"""Implements the whorl-plot command, which draws a one-page summary of one or more runs."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from whorl.errors import WhorlError
from whorl.plot.page import draw_page
from whorl.plot.reference import Reference, read_reference
from whorl.run import load


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        window = (arguments.time,) * 2 if arguments.time is not None else arguments.average
        if window and not window[0] <= window[1]:
            raise ValueError("times must be numbers, and --average must not run backwards")
        if not arguments.runs:
            raise ValueError("name a run's directory, before any --reference")
        runs = [load(path) for path in arguments.runs]
        references = [_reference(*words) for words in arguments.reference]
        output = arguments.output or (arguments.runs[0] if len(runs) == 1 else Path())
        if output.is_dir():
            output /= "summary.png"
        elif not output.suffix:
            output = output.with_suffix(".png")
        draw_page(runs, references, window, arguments.field).savefig(output)
    except (WhorlError, ValueError, OSError) as error:
        print(f"whorl-plot: {error}", file=sys.stderr)
        return 1 if isinstance(error, OSError) else 2
    print(f"the page is {output}")
    return 0


def _reference(path: str, *words: str) -> Reference:
    choices = {}
    for word in words:
        name, equals, column = word.partition("=")
        if not equals:
            raise ValueError(f"{word} is not NAME=COLUMN; name the runs before --reference")
        choices[name] = column
    return read_reference(Path(path), choices)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="whorl-plot",
        usage="%(prog)s RUN [RUN ...] [options]",
        description="Draws energy, dissipation, the budget, spectra, fluxes, PDFs and a slice on "
        "one page. Spectra, fluxes and PDFs are by default averaged over the second half of a "
        "forced run, and otherwise taken at the peak of dissipation, or at the end if it has none.",
    )
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="a run's directory")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="a .png, .pdf or .svg; by default summary.png, in the run's directory if there is "
        "one run and otherwise here",
    )
    times = parser.add_mutually_exclusive_group()
    times.add_argument("--time", type=float, metavar="T", help="take the outputs nearest to T")
    times.add_argument(
        "--average", type=float, nargs=2, metavar=("START", "END"), help="average over this time"
    )
    parser.add_argument(
        "--field", metavar="NAME", help="what the slice shows, such as uz, q, or vorticity"
    )
    parser.add_argument(
        "--reference",
        action="append",
        nargs="+",
        default=[],
        metavar=("FILE", "NAME=COLUMN"),
        help="also draw columns of a text file, by heading or by number from 1, as in: time=1 "
        "energy=2 dissipation=3 magnetic_energy=4 label=TEXT; may be repeated",
    )
    return parser
