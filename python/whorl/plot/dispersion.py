"""Draws the dispersion of particles against the time since their release."""

from contextlib import suppress

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from whorl.errors import MissingOutputError
from whorl.plot.panel import GUIDE, Content, add_legend, plain
from whorl.plot.subject import Subject
from whorl.window import Reals


def dispersion(axes: Axes, content: Content) -> bool:
    """Draws the mean square displacement of each set, and the separation of its pairs."""
    sets = _statistics(content)
    names = list(dict.fromkeys(name for _, name, _ in sets))
    curves = []
    for subject, name, rows in sets:
        moved = rows["square_displacement"]
        moved = moved[(rows["age"] > 0) & (moved > 0)]
        if not moved.size:
            continue
        curves.append((moved["age"].values, moved.values))
        style = subject.style(names.index(name), plain(name))
        axes.loglog(*curves[-1], marker="o" * (moved.size == 1), **style)
        if "square_separation" in rows:
            later = rows.isel(time=rows["age"].values > 0)
            style |= {"label": f"{plain(name)}, separation", "marker": "o", "markevery": 0.1}
            axes.loglog(later["age"], later["square_separation"], markersize=3, **style)
    if not curves:
        return False

    _draw_limits(axes, curves)
    label = r"$\langle |x - x_0|^2 \rangle$"
    if any("square_separation" in rows for *_, rows in sets):
        label += r", and $\langle r^2 \rangle$ of pairs"
    axes.set(title="Dispersion", xlabel="time since the release", ylabel=label)
    add_legend(axes, content)
    return True


def _statistics(content: Content) -> list[tuple[Subject, str, xr.Dataset]]:
    """Returns the statistics of the sets that the user has chosen, or else of all."""
    chosen = content.take("particles", content.particles)
    found = []
    for subject in content.subjects:
        particles = subject.run.particles
        for name in particles.names:
            if not chosen or name in chosen:
                with suppress(MissingOutputError):  # its first row is being written
                    found.append((subject, name, particles.statistics(name)))
    for name in chosen:
        if not any(name in subject.run.particles.names for subject in content.subjects):
            content.subjects[0].run.particles.statistics(name)  # this says which sets there are
    return found


def _draw_limits(axes: Axes, curves: list[tuple[Reals, Reals]]) -> None:
    """Draws the ballistic and diffusive slopes above the first and last thirds of the curves."""
    ages, values = (np.concatenate(parts) for parts in zip(*curves, strict=True))
    if ages.min() == ages.max():
        return
    first, early, late, last = np.geomspace(ages.min(), ages.max(), 4)
    for ends, power, label, dashes in (
        (np.array([first, early]), 2, "ballistic, $t^2$", ":"),
        (np.array([late, last]), 1, "diffusive, $t$", "--"),
    ):
        height = np.max((values / ages**power)[(ends[0] <= ages) & (ages <= ends[1])])
        axes.loglog(ends, 2 * height * ends**power, color=GUIDE, linestyle=dashes, label=label)
