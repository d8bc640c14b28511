"""Lays the panels out on one page."""

import math
import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from whorl.bins import MovingBinError
from whorl.errors import FormatError, MissingOutputError
from whorl.plot.catalogue import BUILT_IN, diagnostic_panels
from whorl.plot.panel import Content, plain, tidy_logarithms
from whorl.plot.reference import Reference
from whorl.plot.subject import Subject, Window
from whorl.run import Run

_MOST_PARAMETERS = 4
STYLE = Path(__file__).with_name("page.mplstyle")
_EQUATIONS = {
    "navier-stokes": "Navier-Stokes",
    "mhd": "MHD",
    "hall-mhd": "Hall MHD",
    "custom": "Custom equations",
}
_COEFFICIENTS = {
    "viscosity": r"\nu",
    "hyperviscosity": r"\nu_h",
    "resistivity": r"\eta_b",
    "diffusivity": r"\kappa",
    "drag": r"\alpha",
    "stratification": "N^2",
    "rotation.2": r"\Omega_z",
    "shear": "S",
    "hall_length": "d",
}


def draw_page(
    runs: Sequence[Run],
    references: Sequence[Reference] = (),
    window: Window | None = None,
    field: str | None = None,
) -> Figure:
    """Draws every panel for which the runs have outputs. `field` is what the slice shows."""
    return draw_content(Content(subjects_of(runs, window), references, field))


def subjects_of(runs: Sequence[Run], window: Window | None) -> list[Subject]:
    return [
        Subject(run, label, index, len(runs), window)
        for index, (run, label) in enumerate(zip(runs, _labels(runs), strict=True))
    ]


def draw_content(content: Content) -> Figure:
    """Draws the built-in panels, and then one for each diagnostic."""
    with matplotlib.rc_context(fname=STYLE):
        figure = Figure(layout="constrained", dpi=130)
        for name, panel in (*BUILT_IN.items(), *diagnostic_panels(content).items()):
            axes = figure.add_subplot()
            try:
                is_drawn = panel(axes, content)
            except MovingBinError as error:
                warnings.warn(f"the panel {name} is left out: {error}", stacklevel=2)
                is_drawn = False
            if is_drawn:
                tidy_logarithms(axes)
            else:
                axes.remove()
        if not figure.axes:
            raise MissingOutputError(
                "there is nothing to draw: no series, spectra, PDFs, slices or diagnostics"
            )
        content.check_options_were_used()
        _arrange(figure, content)
    return figure


def _arrange(figure: Figure, content: Content) -> None:
    count = len(figure.axes)
    columns = {1: 1, 2: 2, 4: 2}.get(count, 3)
    rows = math.ceil(count / columns)
    grid = figure.add_gridspec(rows, columns, hspace=0.03, wspace=0.02)
    for index, axes in enumerate(figure.axes):
        axes.set_subplotspec(grid[index])
    figure.set_size_inches(max(4.8 * columns, 9), 3.6 * rows + 0.5 + 0.25 * len(content.subjects))

    if len(content.subjects) == 1:
        figure.suptitle(_describe(content.subjects[0]), fontsize=13)
    else:
        lines = [Line2D([], [], lw=3, **s.style(0, _describe(s))) for s in content.subjects]
        figure.legend(handles=lines, loc="outside upper center", fontsize=11)
    if content.missing:
        figure.supxlabel(_footnote(content), fontsize=9, color="0.4", wrap=True)


def _labels(runs: Sequence[Run]) -> list[str]:
    """Returns the directories' names, with enough of their paths to tell them apart."""
    paths = [run.path for run in runs]
    labels = [f"{path.parent.name}/" * (path.name == "analysis") + path.name for path in paths]
    if len(set(labels)) < len(labels):
        common = Path(os.path.commonpath([path.parent for path in paths]))
        labels = [str(path.relative_to(common)) for path in paths]
    return list(map(plain, labels))


def _describe(subject: Subject) -> str:
    deck = subject.deck
    equations = deck["physics"]["equations"]
    n = [size for size in deck["grid"]["n"] if size > 1] or [1]
    grid = f"{n[0]}^{len(n)}" if len(n) > 1 == len(set(n)) else r" \times ".join(map(str, n))
    parts = [_EQUATIONS.get(equations, equations.capitalize()), f"${grid}$"]
    if model := subject.subgrid_model:
        parts.append(f"{'Smagorinsky' if model == 'smagorinsky' else model} LES")
    for key, symbol in _COEFFICIENTS.items():
        value = deck.lookup(f"physics.{key}") and deck.number(f"physics.{key}")
        if value or (key == "viscosity" and value is not None):
            parts.append(f"${symbol}$ = {value:.4g}")
    for name in list(deck.get("parameters", {}))[:_MOST_PARAMETERS]:
        with suppress(FormatError):
            parts.append(f"{name} = {deck.number(f'parameters.{name}'):.4g}")
    return f"{subject.label}:  {',  '.join(parts)}"


def _footnote(content: Content) -> str:
    notes = []
    for name, labels in content.missing.items():
        whose = "" if len(labels) == len(content.subjects) else f" in {', '.join(labels)}"
        notes.append(f"No {name}{whose} (output.{name}.every).")
    return "   ".join(notes)
