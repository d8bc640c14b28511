"""Draws one panel as a figure for a paper: a column wide, in a serif font, and with no title."""

import re
import warnings
from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from whorl.errors import MissingOutputError
from whorl.plot import history
from whorl.plot.catalogue import BUILT_IN, diagnostic_panels
from whorl.plot.dispersion import dispersion
from whorl.plot.page import subjects_of
from whorl.plot.panel import Content, Panel, tidy_logarithms
from whorl.plot.reference import Reference, ReferenceSpectrum
from whorl.plot.subject import Window
from whorl.run import Run

COLUMN_SIZE = (3.4, 2.6)  # in inches, for a journal with two columns
_STYLE = Path(__file__).with_name("paper.mplstyle")


def draw_panel(
    runs: Run | Sequence[Run],
    name: str,
    *,
    window: Window | None = None,
    size: tuple[float, float] | None = None,
    field: str | None = None,
    column: str | None = None,
    limits: tuple[float, float] | None = None,
    slopes: Sequence[str | float] | None = None,
    model: str | None = None,
    references: Sequence[Reference | ReferenceSpectrum] = (),
    particles: str | Sequence[str] = (),
    thickness: float | None = None,
) -> Figure:
    """Draws a built-in panel or a diagnostic, as `whorl-plot --panel` does with these options.

    `window` is the start and end of the average. The figure has no title, but its `get_label()`
    tells what it shows and at which times.
    """
    subjects = subjects_of([runs] if isinstance(runs, Run) else runs, window)
    exponents = None if slopes is None else list(map(str, slopes))
    content = Content(
        subjects,
        references,
        field,
        exponents,
        model,
        limits,
        column,
        is_one_panel=True,
        particles=[particles] if isinstance(particles, str) else particles,
        thickness=thickness,
    )
    panel = _find(content, name)
    with matplotlib.rc_context(fname=_STYLE):
        figure = Figure(figsize=size or COLUMN_SIZE, layout="constrained")
        axes = figure.add_subplot()
        if not panel(axes, content):
            keys = " or ".join(f"output.{output}.every" for output in content.missing)
            why = f"set {keys}" if keys else "its values are zero, undefined or not yet written"
            if panel is dispersion and not any(s.deck.get("particles") for s in subjects):
                why = "[particles.NAME] in a deck adds particles"
            raise MissingOutputError(f"the panel {name} has nothing to draw; {why}")
        content.check_options_were_used()
        tidy_logarithms(axes)
        figure.set_label(re.sub(r"\\(.)|\$", r"\1", axes.get_title("left")))  # without mathtext
        axes.set_title("")
        if len(content.subjects) > 1:
            if axes.child_axes:  # a colour bar
                raise ValueError(f"the panel {name} is a map, which can show only one run")
            lines = [
                Line2D([], [], **subject.style(0, subject.label)) for subject in content.subjects
            ]
            figure.legend(handles=lines, loc="outside upper center", ncols=min(3, len(lines)))
    return figure


def save_panel(figure: Figure, path: str | PathLike[str]) -> None:
    """Saves a figure with its fonts embedded, or at 600 dots per inch."""
    with matplotlib.rc_context(fname=_STYLE):
        figure.savefig(path)


def _find(content: Content, name: str) -> Panel:
    """Looks among the built-in panels, then the diagnostics, and then the columns of the series."""
    diagnostics = diagnostic_panels(content)
    if name in BUILT_IN:
        if name in diagnostics:
            note = f"{name} is a built-in panel; for the diagnostic, use --panel diagnostics.{name}"
            warnings.warn(note, stacklevel=3)
        return BUILT_IN[name]
    if panel := diagnostics.get(name.removeprefix("diagnostics.")):
        return panel
    if any("series" in s.run.outputs and name in s.series.data_vars for s in content.subjects):
        return partial(history.column, name)
    names = [*BUILT_IN, *("diagnostics." * (known in BUILT_IN) + known for known in diagnostics)]
    raise ValueError(
        f"there is no panel {name}; the panels are {', '.join(names)} and the columns of series.csv"
    )
