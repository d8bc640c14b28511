"""Draws a deck's diagnostics. The kinds that are curves are here, and the others in maps.py."""

import math
import warnings
from contextlib import suppress

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from whorl.errors import MissingOutputError
from whorl.plot import maps
from whorl.plot.guides import draw_slopes, draw_tables
from whorl.plot.panel import GUIDE, Content, add_legend, formula_of, plain, show_decades, when
from whorl.plot.subject import Subject
from whorl.uncertainty import FEWEST_SAMPLES, Average, average_with_error

_Records = list[tuple[Subject, xr.Dataset]]
_Averages = list[tuple[Subject, Average[xr.Dataset], xr.Dataset]]  # the last is over time

_MAPS = {"joint-pdf": maps.joint_pdf, "shell-transfer": maps.shell_transfer}
_MOST_MARKED_POINTS = 16
_FEWEST_POINTS_OF_A_MEAN = 100
_FEWEST_SAMPLES_OF_A_BAND = 5


def diagnostic(name: str, axes: Axes, content: Content) -> bool:
    """Draws statistics against time, and any other kind averaged over the window."""
    records = _records(name, content)
    if not records:
        return False
    subject, first = records[0]
    kind = first.attrs["kind"]
    if kind in _MAPS:
        return _MAPS[kind](axes, content, subject, first)

    if kind == "statistics":
        axes.set_title(plain(name))
        _statistics(axes, content, records)
    else:
        averages = [
            (subject, average_with_error(data, *subject.window_in(data), warn=False), data)
            for subject, data in records
        ]
        axes.set_title(f"{plain(name)}, {when(a.mean.attrs['window'] for _, a, _ in averages)}")
        curves = {
            "profile": _profile,
            "spectrum": _spectrum,
            "pdf": _pdf,
            "conditional": _conditional,
        }
        curves[kind](axes, content, averages)
    add_legend(axes, content)
    curves_drawn = (line for line in axes.get_lines() if line.get_color() != GUIDE)
    return any(np.isfinite(np.asarray(line.get_ydata())).any() for line in curves_drawn)


def _records(name: str, content: Content) -> _Records:
    """Returns the diagnostic of each run that has it. They must all be of one kind."""
    records = []
    for subject in content.subjects:
        with suppress(MissingOutputError):
            records.append((subject, subject.run.diagnostics[name]))
    for subject, data in records[1:]:
        first_subject, first = records[0]
        if data.attrs["kind"] != first.attrs["kind"] or set(data.dims) != set(first.dims):
            raise ValueError(
                f"the diagnostic {name} has other columns in {subject.label} than in "
                f"{first_subject.label}; draw these runs apart"
            )
        if any(formula_of(data, key) != formula_of(first, key) for key in ("of", "with", "given")):
            warnings.warn(
                f"the diagnostic {name} has another formula in {subject.label} than in "
                f"{first_subject.label}, whose formula labels the axes",
                stacklevel=2,
            )
    return records


def _statistics(axes: Axes, content: Content, records: _Records) -> None:
    """Draws the column that the user chose, or else the mean with a band of one deviation."""
    column = content.take("column", content.column)
    for subject, data in records:
        if column is not None and column not in data.data_vars:
            raise ValueError(f"there is no column {column}, only {', '.join(map(str, data))}")
        _curve(axes, subject, data[column or "mean"])
        if column is None:
            _band(axes, subject, data["mean"], data["std"], "± standard deviation")
    formula = formula_of(records[0][1], "of")
    axes.set(xlabel="$t$", ylabel=f"{plain(column or 'mean')} of {formula}")
    axes.margins(x=0)


def _profile(axes: Axes, content: Content, averages: _Averages) -> None:
    column = content.take("column", content.column)
    for subject, average, _ in averages:
        if column is not None and column not in average.mean.data_vars:
            raise ValueError(f"there is no column {column}, only mean, std")
        _curve_with_error(axes, subject, average, column or "mean")
    first = averages[0][1].mean
    label = f"{plain(column or 'mean')} of {formula_of(first, 'of')}"
    axes.set(xlabel=f"${first['mean'].dims[0]}$", ylabel=label)
    axes.margins(x=0)


def _spectrum(axes: Axes, content: Content, averages: _Averages) -> None:
    """Draws a spectrum on logarithmic axes, or a co-spectrum with negative values on a linear y."""
    densities = [average.mean["density"][1:] for _, average, _ in averages]
    size = max(float(abs(density).fillna(0).values.max(initial=0)) for density in densities)
    is_positive = size > 0 and not any((density < -1e-12 * size).any() for density in densities)
    for subject, average, _ in averages:
        is_shown = (average.mean["k"] > 0) & (average.mean["density"] > 0 if is_positive else True)
        _curve_with_error(axes, subject, average, "density", is_shown)
    first = averages[0][1].mean
    label = f"spectrum of {formula_of(first, 'of')}"
    if first.attrs.get("with") not in (None, first.attrs.get("of")):
        label = f"co-{label}\nand {formula_of(first, 'with')}"
    axes.set(xlabel="$k$", ylabel=label)
    if first.sizes["k"] > 1:
        axes.set_xscale("log")
    if is_positive:
        axes.set_yscale("log", nonpositive="clip")
        if content.is_one_panel:
            draw_slopes(axes, content, [(d["k"].values, d.values) for d in densities], default=())
            draw_tables(axes, content, averages[0][0], first.attrs["window"])
        show_decades(axes, 10)
    else:
        axes.axhline(0, color=GUIDE, linewidth=0.6)


def _pdf(axes: Axes, _: Content, averages: _Averages) -> None:
    """Draws the density down to that of one point in a bin, below which rebinning leaves scraps."""
    for subject, average, data in averages:
        density = average.mean["density"]
        width = float(density["value"].diff("value").max()) if density.size > 1 else math.inf
        floor = 0.4 / (subject.points_in(data) * (width or math.inf))
        _curve_with_error(axes, subject, average, "density", density > floor)
    axes.set(xlabel=formula_of(averages[0][1].mean, "of"), ylabel="probability density")
    shown = np.concatenate([np.asarray(line.get_ydata(), float) for line in axes.get_lines()])
    if not (shown > 0).any():
        return
    low, high = np.nanmin(shown), np.nanmax(shown)
    if high > 100 * low:
        axes.set(yscale="log", ylim=(low / 2, 2 * high))
    else:
        axes.set_ylim(0, 1.1 * high)


def _conditional(axes: Axes, _: Content, averages: _Averages) -> None:
    """Draws the mean as a curve, except in bins with few points, which get a faint marker."""
    for subject, average, data in averages:
        points = average.mean["count"] * subject.outputs_in(data)
        is_sound = points >= min(_FEWEST_POINTS_OF_A_MEAN, float(points.max()) / 100)
        _curve_with_error(axes, subject, average, "mean", is_sound)
        if (rare := average.mean["mean"].where(~is_sound)).count():
            style = subject.style(0, "bins with few points")
            style.update(linestyle="", marker=".", alpha=0.35, markeredgewidth=0)
            axes.plot(rare["given"], rare, **style)
    first = averages[0][1].mean
    label = f"conditional mean of {formula_of(first, 'of')}"
    axes.set(xlabel=formula_of(first, "given"), ylabel=label)


def _curve_with_error(
    axes: Axes,
    subject: Subject,
    average: Average[xr.Dataset],
    column: str,
    is_shown: xr.DataArray | bool = True,
) -> None:
    """Draws a time average, and its standard error if the record is long enough to tell it."""
    mean = average.mean[column].where(is_shown)
    _curve(axes, subject, mean)
    samples = average.samples[column].where(is_shown)
    usual = float(samples.median()) if samples.count() else 0
    if usual >= _FEWEST_SAMPLES_OF_A_BAND:
        label = "± standard error" + " (rough)" * (usual < FEWEST_SAMPLES)
        _band(axes, subject, mean, average.error[column], label)


def _curve(axes: Axes, subject: Subject, values: xr.DataArray) -> None:
    """Draws a curve. It marks its points if they are few, and those that have no neighbour."""
    is_defined = np.pad(np.isfinite(values.values), 1)
    is_marked = ~(is_defined[:-2] | is_defined[2:]) | (is_defined.sum() < _MOST_MARKED_POINTS)
    style = subject.style(0, "_curve")
    axes.plot(values[values.dims[0]], values, marker=".", markevery=is_marked.tolist(), **style)


def _band(axes: Axes, subject: Subject, mean: xr.DataArray, half: xr.DataArray, label: str) -> None:
    x, colour = mean[mean.dims[0]], subject.style(0, label)["color"]
    if x.size == 1:
        axes.vlines(x, mean - half, mean + half, color=colour, alpha=0.25, linewidth=6)
    else:
        axes.fill_between(x, mean - half, mean + half, color=colour, alpha=0.25, linewidth=0)
    axes.plot([], [], color=colour, alpha=0.25, linewidth=6, solid_capstyle="butt", label=label)
