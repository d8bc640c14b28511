"""Draws the diagnostics that have two axes: joint PDFs and shell-to-shell transfers."""

import math

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from whorl.averages import time_average
from whorl.plot.panel import Content, add_colour_bar, formula_of, plain, power_of_ten_format, when
from whorl.plot.subject import Subject
from whorl.window import Reals

_FEWEST_DECADES, _MOST_DECADES = 2, 6
_FEWEST_POINTS = 30  # in a bin on the lowest contour, which would otherwise be ragged
_MOST_TICKS = 9


def joint_pdf(axes: Axes, content: Content, subject: Subject, data: xr.Dataset) -> bool:
    """Draws filled contours of the density, half a decade apart, with a line at each decade."""
    mean = _average(axes, subject, data)
    density = mean["density"].transpose("with_value", "value").values
    x, y = mean["value"].values, mean["with_value"].values
    if min(density.shape) < 2 or not (density > 0).any():
        return False
    logarithm = np.log10(np.where(density > 0, density, np.nan))
    if limits := _limits(content):
        if limits[0] <= 0:
            raise ValueError("the colours of a joint PDF are logarithmic; --limits must be above 0")
        bottom, top = math.floor(2 * math.log10(limits[0])), math.ceil(2 * math.log10(limits[1]))
    else:
        noise = _FEWEST_POINTS / (subject.points_in(data) * (x[1] - x[0]) * (y[1] - y[0]))
        top = math.floor(2 * np.nanmax(logarithm)) + 1
        bottom = math.floor(2 * max(math.log10(noise), np.nanmin(logarithm)))
        bottom = min(max(bottom, top - 2 * _MOST_DECADES), top - 2 * _FEWEST_DECADES)
    levels = np.arange(bottom, top + 1) / 2
    decades = levels[levels % 1 == 0]

    # An empty bin lies just below the lowest level, so that the outermost contour closes.
    logarithm = np.fmax(logarithm, levels[0] - 0.5)
    filled = axes.contourf(
        x, y, logarithm, levels, cmap="YlGnBu", extend="max" if limits else "neither"
    )
    axes.contour(x, y, logarithm, decades, colors="0.15", linewidths=0.4, linestyles="solid")
    bar = add_colour_bar(axes, filled, "probability density")
    bar.set_ticks(decades.tolist(), labels=list(map(power_of_ten_format(), 10**decades)))
    axes.set(xlabel=formula_of(data, "of"), ylabel=formula_of(data, "with"))

    # Leave out the margins, in which the density is below the lowest contour.
    rows, columns = np.nonzero(logarithm >= levels[0])
    if rows.size == 0:
        raise ValueError(f"the density is below --limits everywhere; it peaks at {density.max():g}")
    axes.set(xlim=_span(x, columns), ylim=_span(y, rows))
    return True


def shell_transfer(axes: Axes, content: Content, subject: Subject, data: xr.Dataset) -> bool:
    """Draws the transfer between each pair of shells: red for a gain, and blue for a loss."""
    transfer = _average(axes, subject, data)["transfer"].transpose("to", "from").values
    finite = np.abs(transfer[np.isfinite(transfer)])
    if finite.size == 0:
        return False
    edges = data.attrs.get("edges")
    shift = 0.5 if edges is None else 0  # to label the shells' middles rather than their edges
    x, y = (np.arange(count + 1) - shift for count in reversed(transfer.shape))
    reach = finite.max() or 1
    low, high = _limits(content) or (-reach, reach)
    if not low < 0 < high:
        raise ValueError(
            "the colours of a transfer are centred on 0; --limits must lie either side"
        )
    norm = TwoSlopeNorm(0, low, high)
    cells = axes.pcolormesh(x, y, transfer, cmap="RdBu_r", norm=norm, edgecolors="face", lw=0.1)
    add_colour_bar(axes, cells, f"transfer of {formula_of(data, 'of')}").ax.set_yscale("linear")
    for axis in (axes.xaxis, axes.yaxis):
        if edges is None:
            axis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True))
        else:
            axis.set_ticks(range(0, len(edges), math.ceil(len(edges) / _MOST_TICKS)))
            axis.set_major_formatter(
                FuncFormatter(lambda at, _: f"{float(f'{edges[round(at)]:.3g}'):g}")
            )
    name = "shell" if edges is None else "$k$"
    axes.set(xlabel=f"from {name}", ylabel=f"to {name}", aspect="equal")
    return True


def _limits(content: Content) -> tuple[float, float] | None:
    """Returns the user's ends of the colour scale. On the page they belong to the slice."""
    return content.take("limits", content.limits) if content.is_one_panel else None


def _span(centres: Reals, shown: NDArray[np.intp]) -> tuple[float, float]:
    """Returns the limits of an axis that holds the bins `shown`, and a small margin."""
    margin = 2 + int(np.ptp(shown)) // 20
    return centres[max(shown.min() - margin, 0)], centres[: shown.max() + margin + 1][-1]


def _average(axes: Axes, subject: Subject, data: xr.Dataset) -> xr.Dataset:
    """Returns the average over the window, and names it in the title."""
    window = subject.window_in(data)
    whose = "" if subject.is_alone else f" of {subject.label}"
    axes.set_title(f"{plain(data.attrs['name'])}{whose}, {when([window])}")
    axes.grid(visible=False)
    return time_average(data, *window)
