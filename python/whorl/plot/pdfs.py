"""Draws the panel of probability density functions."""

import math

import numpy as np
from matplotlib.axes import Axes

from whorl.averages import average_pdf
from whorl.errors import MissingOutputError
from whorl.plot.panel import GUIDE, Content, add_legend, when
from whorl.plot.subject import Field, Subject

_BINS = 48
_FIRST_COMPONENT: dict[str | None, str] = {"complex": "_re", "vector": "x", "solenoidal": "x"}


def pdfs(axes: Axes, content: Content) -> bool:
    """Draws PDFs scaled to a mean of 0 and a variance of 1, with a Gaussian for comparison."""
    windows = []
    for subject, table in content.each("pdfs", lambda subject: subject.run.pdfs):
        windows.append(subject.window_in(table))
        for variant, (quantity, name) in enumerate(_quantities(subject).items()):
            try:
                pdf = average_pdf(table, quantity, *windows[-1], min(_BINS, table.sizes["bin"]))
            except MissingOutputError:
                continue
            value, density = pdf[quantity].values, pdf.values
            value = value - np.average(value, weights=density)
            spread = np.sqrt(np.average(value**2, weights=density))
            if spread > 0:
                density = np.where(density > 0, density * spread, np.nan)
                axes.plot(value / spread, density, **subject.style(variant, name))
    if not axes.get_lines():
        return False

    points = max(math.prod(subject.deck["grid"]["n"]) for subject in content.subjects)
    floor = min(1e-3, max(0.1 / points, axes.dataLim.minposy / 2))
    x = np.linspace(-1, 1, 101) * np.sqrt(-2 * np.log(floor))
    axes.plot(x, np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), ":", color=GUIDE, label="Gaussian")
    axes.set(title=f"PDFs, {when(windows)}", yscale="log", ylim=(floor, 3 * axes.dataLim.ymax))
    axes.set(xlabel=r"$(f - \langle f \rangle)\,/\,\sigma$", ylabel=r"$\sigma\,P(f)$")
    add_legend(axes, content)
    return True


def _quantities(subject: Subject) -> dict[str, str]:
    names = {"ux": "$u_x$", "dux_dx": r"$\partial u_x / \partial x$"}
    if not subject.has_velocity:
        return dict(map(_quantity, subject.fields[: 4 if subject.is_alone else 2]))
    if not subject.is_alone:
        return names
    return names | {"vorticity_z": r"$\omega_z$"} | dict(map(_quantity, subject.fields[1:3]))


def _quantity(field: Field) -> tuple[str, str]:
    """Returns the quantity that stands for a field other than u, and its label."""
    if field.name == "magnetic":
        return "current_z", "$j_z$"
    name = field.name + _FIRST_COMPONENT.get(field.kind, "")
    return name, name
