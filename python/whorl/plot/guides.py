"""Draws what a spectrum is compared with: power laws, a model spectrum and a user's tables."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes

from whorl.averages import time_average
from whorl.plot.models import MODELS
from whorl.plot.panel import GUIDE, MARKERS, MOST_MARKERS, Content, plain
from whorl.plot.subject import Field, Subject, Window
from whorl.window import Reals

#: A spectrum as k and E(k).
Curve = tuple[Reals, Reals]
#: Turns k and E(k) into the coordinates of a panel.
Scaling = Callable[[Reals, Reals], Curve]

_SLOPE = re.compile(r"[-+]?(\d*\.?\d+|\d+/[1-9]\d*)", re.ASCII)
_STEEPEST_SLOPE = 20
_DASHES = (":", "--", "-.", (0, (6, 1.5, 1, 1.5, 1, 1.5)))


def unscaled(k: Reals, energy: Reals) -> Curve:
    return k, energy


def draw_slopes(
    axes: Axes,
    content: Content,
    curves: Sequence[Curve],
    default: Sequence[str],
    scaling: Scaling = unscaled,
) -> None:
    """Draws the user's power laws, or else the default ones, just above the spectra."""
    chosen = content.take("slope", content.slopes)
    k = np.geomspace(curves[0][0][0], curves[0][0][-1], 5)[1:4]
    for number, text in enumerate(default if chosen is None else chosen):
        slope = _exponent_of(text)
        # A line clears the spectra along its length, with a shell to spare at each end.
        heights = [
            (energy * ks**-slope)[
                max(np.searchsorted(ks, k[0]) - 1, 0) : np.searchsorted(ks, k[-1]) + 1
            ]
            for ks, energy in curves
        ]
        if (top := np.nan_to_num(np.concatenate(heights)).max(initial=0)) > 0:
            axes.plot(
                *scaling(k, 2.5 * top * k**slope),
                linestyle=_DASHES[number % len(_DASHES)],
                color=GUIDE,
                label=f"$k^{{{text}}}$",
            )


def _exponent_of(text: str) -> float:
    if not _SLOPE.fullmatch(text) or abs(Fraction(text)) > _STEEPEST_SLOPE:
        raise ValueError(
            f"a slope is a number such as -5/3 or -2.2, from -{_STEEPEST_SLOPE} to "
            f"{_STEEPEST_SLOPE}, and not {text!r}"
        )
    return float(Fraction(text))


def draw_model(
    axes: Axes, content: Content, subject: Subject, window: Window, scaling: Scaling = unscaled
) -> None:
    """Draws the model spectrum that has the run's kinetic energy, dissipation and viscosity."""
    if (name := content.take("model", content.model)) is None:
        return
    if name not in MODELS:
        raise ValueError(f"there is no model spectrum {name!r}, only {' and '.join(MODELS)}")
    epsilon = _dissipation(subject, window, f"--model {name}")
    spectrum = time_average(subject.spectra["kinetic_energy"][:, 1:], *window).dropna("k")
    shells = spectrum["k"].values
    k = np.geomspace(shells[0], shells[-1], 200)
    model = MODELS[name](k, float(spectrum.sum()) * shells[0], epsilon, subject.viscosity)
    style = subject.style(0, f"{name.capitalize()}'s model")
    style["linestyle"] = (0, (5, 2))
    if subject.is_alone:
        style["color"] = "0.1"
    axes.plot(*scaling(k, model), linewidth=0.9, **style)


def draw_tables(
    axes: Axes, content: Content, subject: Subject, window: Window, scaling: Scaling = unscaled
) -> None:
    """Draws the spectra from files. Those in Kolmogorov's units are put in the units of the run."""
    for number, table in enumerate(content.take("spectra", content.reference_spectra)):
        is_shown = (table.k > 0) & (table.energy > 0)
        k, energy = table.k[is_shown], table.energy[is_shown]
        if table.is_in_kolmogorov_units:
            epsilon, nu = _dissipation(subject, window, "units=kolmogorov"), subject.viscosity
            k, energy = k / (nu**3 / epsilon) ** 0.25, energy * (epsilon * nu**5) ** 0.25
        axes.plot(
            *scaling(k, energy),
            linestyle="",
            marker=MARKERS[number % len(MARKERS)],
            markevery=_evenly_in_logarithm(k),
            markerfacecolor="none",
            color="0.15",
            label=plain(table.label),
        )


def _evenly_in_logarithm(k: Reals) -> list[int] | None:
    if len(k) <= MOST_MARKERS:
        return None
    return sorted(set(np.searchsorted(k, np.geomspace(k[0], k[-1], MOST_MARKERS)).tolist()))


def _dissipation(subject: Subject, window: Window, option: str) -> float:
    epsilon = subject.mean_dissipation(Field("kinetic"), window) if subject.has_velocity else 0
    if not (epsilon > 0 and subject.has_kolmogorov_scale):
        raise ValueError(
            f"{option} needs a Kolmogorov scale, and so a 3D flow that loses energy by ordinary "
            f"viscosity; {subject.label} has none"
        )
    return epsilon
