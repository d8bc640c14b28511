"""Defines the interface of a panel, and the legends and axis formats that all panels share."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator

from whorl.errors import MissingOutputError
from whorl.plot.reference import Reference
from whorl.plot.subject import Subject, Window

Output = TypeVar("Output")

GUIDE = "0.45"  # the grey of theoretical curves and guide lines
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Content:
    """The runs, reference curves and options that the page is drawn from."""

    subjects: Sequence[Subject]
    references: Sequence[Reference] = ()
    picture: str | None = None  # the field that the slice shows
    missing: dict[str, list[str]] = field(default_factory=dict)  # the runs that lack each output

    def variant(self, kind: str) -> int:
        """Numbers the kinds of curve, so that each looks the same in every panel and run."""
        fields = dict.fromkeys(f.name for subject in self.subjects for f in subject.fields)
        gains = [f"{gain} of {name}" for name in fields for gain in ("injection", "terms")]
        return [*fields, "injection", "drag", "terms", *gains].index(kind)

    def each(self, name: str, read: Callable[[Subject], Output]) -> list[tuple[Subject, Output]]:
        """Reads an output from every run that has it, and records the other runs in `missing`."""
        found = []
        for subject in self.subjects:
            try:
                found.append((subject, read(subject)))
            except MissingOutputError:
                if subject.label not in self.missing.setdefault(name, []):
                    self.missing[name].append(subject.label)
        return found


#: A panel draws on the axes, and returns whether there was anything to draw.
Panel = Callable[[Axes, Content], bool]


def when(windows: Iterable[Window]) -> str:
    texts = [
        f"t = {start:.3g}" if start == end else f"mean over t = {start:.3g} to {end:.3g}"
        for start, end in windows
    ]
    if len(set(texts)) == 1:
        return texts[0]
    return "; ".join(texts) if len("".join(texts)) < 32 else "each run at its own time"


def add_legend(axes: Axes, content: Content) -> None:
    """Names each kind of curve once. The colours of several runs are explained above the panels."""
    lines: dict[str, Line2D] = {}
    for line in axes.get_lines():
        label = str(line.get_label())
        if not label.startswith("_") and label not in lines:
            lines[label] = Line2D([], [])
            lines[label].update_from(line)
            if len(content.subjects) > 1 and line.get_color() != GUIDE:
                lines[label].set_color("0.15")
    if set(lines) - {"kinetic"}:
        axes.legend(lines.values(), lines.keys(), ncols=1 + len(lines) // 8)


def show_decades(axes: Axes, decades: float) -> None:
    """Limits a logarithmic y axis to `decades` decades, so that round-off does not dominate it."""
    low, high = axes.dataLim.minposy, axes.dataLim.ymax
    if 0 < low < high * 10**-decades:
        axes.set_ylim(high * 10**-decades, high * 10 ** (0.06 * decades))


def tidy_logarithms(axes: Axes) -> None:
    """Labels a short logarithmic axis at 1, 2 and 5, and a long one at powers of ten alone."""
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() != "log":
            continue
        low, high = axis.get_view_interval()
        axis.set_minor_formatter(NullFormatter())
        if high < 100 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
        else:
            axis.set_major_formatter(_power_of_ten)
        if high > 1e6 * low:
            axis.set_minor_locator(NullLocator())


def _power_of_ten(value: float, _: float) -> str:
    exponent = round(math.log10(value))
    return f"{value:g}" if abs(exponent) < 2 else "10" + str(exponent).translate(_SUPERSCRIPTS)
