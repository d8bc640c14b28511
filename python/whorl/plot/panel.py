"""Defines the interface of a panel, and the legends and axis formats that all panels share."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import matplotlib
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator

from whorl.errors import MissingOutputError
from whorl.plot.reference import Reference, ReferenceSpectrum
from whorl.plot.subject import Subject, Window

Output = TypeVar("Output")
Choice = TypeVar("Choice")

GUIDE = "0.45"  # the grey of theoretical curves and guide lines
MARKERS = "os^Dv"  # those of reference curves
MOST_MARKERS = 50
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Content:
    """The runs, reference curves and options that the panels are drawn from."""

    subjects: Sequence[Subject]
    references: Sequence[Reference | ReferenceSpectrum] = ()
    picture: str | None = None  # the field that the slice shows
    slopes: Sequence[str] | None = None  # of the power laws beside spectra, such as "-5/3"
    model: str | None = None  # the name of a model spectrum
    limits: tuple[float, float] | None = None  # of the colour scale of a slice or a map
    column: str | None = None  # what a diagnostic shows in place of its mean
    is_one_panel: bool = False
    particles: Sequence[str] = ()  # the sets to draw over the slice, and in the panel dispersion
    thickness: float | None = None  # of the layer of particles that the slice shows
    missing: dict[str, list[str]] = field(default_factory=dict)  # the runs that lack each output
    taken: set[str] = field(default_factory=set)  # the options that a panel has used

    @property
    def reference_histories(self) -> list[Reference]:
        return [each for each in self.references if isinstance(each, Reference)]

    @property
    def reference_spectra(self) -> list[ReferenceSpectrum]:
        return [each for each in self.references if isinstance(each, ReferenceSpectrum)]

    def take(self, option: str, value: Choice) -> Choice:
        """Returns the value of an option, and records that the option has had an effect."""
        self.taken.add(option)
        return value

    def check_options_were_used(self) -> None:
        """Refuses an option that was given, but that no panel has taken."""
        spectrum = "a spectrum on logarithmic axes"
        needs: dict[str, tuple[object, str]] = {
            "slope": (self.slopes, f"--slope needs {spectrum}"),
            "model": (self.model, "--model needs the panel spectra or compensated, of a velocity"),
            "spectra": (self.reference_spectra, f"a --reference with a spectrum needs {spectrum}"),
            "limits": (self.limits, "--limits needs a slice, or the panel of a diagnostic's map"),
            "column": (self.column, "--column needs a diagnostic of statistics or a profile"),
            "particles": (self.particles, "--particles needs a slice or the panel dispersion"),
            "thickness": (self.thickness, "--thickness needs a slice"),
        }
        if self.is_one_panel:  # the page has a footnote instead, on the outputs that are missing
            needs["field"] = self.picture, "--field needs the panel slice"
            needs["histories"] = (
                self.reference_histories,
                "a --reference over time needs the panel of its energy or dissipation",
            )
            needs["window"] = (
                all(s.has_chosen_window and not s.has_used_window for s in self.subjects),
                "--time or --average needs a panel of one time or window, such as spectra",
            )
        for option, (value, need) in needs.items():
            if value and option not in self.taken:
                raise ValueError(f"{need}, and none is drawn")

    def variant(self, kind: str) -> int:
        """Numbers the kinds of curve, so that each looks the same in every panel and run."""
        fields = dict.fromkeys(f.name for subject in self.subjects for f in subject.fields)
        kinds = ("injection", "terms", "subgrid", "production")
        gains = [f"{gain} of {name}" for name in fields for gain in kinds]
        return [*fields, "injection", "drag", "terms", "subgrid", "production", *gains].index(kind)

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


def plain(text: str) -> str:
    """Escapes a user's text, so that matplotlib never takes any of it for mathematics."""
    return text.replace("$", r"\$")


def formula_of(diagnostic: xr.Dataset, key: str) -> str:
    """Returns the formula `of`, `with` or `given` as a plain label of at most three lines."""
    unknown = diagnostic.attrs["name"] + ("" if key == "of" else f".{key}")
    text = " ".join(diagnostic.attrs.get(key, unknown).split())
    return plain(textwrap.fill(text, 30, max_lines=3, placeholder=" ..."))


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


def add_colour_bar(axes: Axes, colours: ScalarMappable, label: str) -> Colorbar:
    bar = axes.figure.colorbar(colours, cax=axes.inset_axes((1.04, 0, 0.045, 1)), label=label)
    bar.ax.grid(visible=False)
    return bar


def show_decades(axes: Axes, decades: float) -> None:
    """Limits a logarithmic y axis to `decades` decades, so that round-off does not dominate it."""
    low, high = axes.dataLim.minposy, axes.dataLim.ymax
    if 0 < low < high * 10**-decades:
        axes.set_ylim(high * 10**-decades, high * 10 ** (0.06 * decades))


def tidy_logarithms(axes: Axes) -> None:
    """Labels a short logarithmic axis at 1, 2 and 5, and a long one at powers of ten alone."""
    label = power_of_ten_format()
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() != "log":
            continue
        low, high = axis.get_view_interval()
        axis.set_minor_formatter(NullFormatter())
        if high < 100 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
        else:
            axis.set_major_formatter(lambda value, _: label(value))
        if high > 1e6 * low:
            axis.set_minor_locator(NullLocator())


def power_of_ten_format() -> Callable[[float], str]:
    """Returns the format of a power of ten. Mathtext is slow, so only some styles ask for it."""
    is_mathtext = matplotlib.rcParams["axes.formatter.use_mathtext"]

    def label(value: float) -> str:
        power = round(math.log10(value))
        if abs(power) < 2:
            return f"{value:g}"
        return f"$10^{{{power}}}$" if is_mathtext else "10" + str(power).translate(_SUPERSCRIPTS)

    return label
