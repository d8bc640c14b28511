"""The panels that have time along the bottom."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from whorl.plot.panel import GUIDE, Content, add_legend, show_decades
from whorl.plot.subject import Field, Subject

_MARKERS = "os^Dv"
_MOST_MARKERS = 50


def energy(axes: Axes, content: Content) -> bool:
    curves = []
    for subject, series, variant, field in _fields(content):
        name, values = _measure(series, field, "energy")
        curves.append(values)
        _draw(axes, values, subject, variant, name)
    _draw_references(axes, content, "energy")
    _choose_scale(axes, curves)
    return _finish(axes, content, "Energy", "$E$")


def dissipation(axes: Axes, content: Content) -> bool:
    curves = []
    for subject, series, variant, field in _fields(content):
        rates = [(variant, *_measure(series, field, "dissipation"))]
        if field.name == "kinetic":
            others = {"drag": series["drag"], "injection": _mean_injection(series)}
            rates += [(content.variant(name), name, values) for name, values in others.items()]
        for number, name, values in rates:
            if values.fillna(0).any():
                curves.append(values)
                _draw(axes, values, subject, number, name)
    _draw_references(axes, content, "dissipation")
    _choose_scale(axes, curves)
    return _finish(axes, content, "Dissipation", r"$\varepsilon$")


def budget(axes: Axes, content: Content) -> bool:
    for subject, series, variant, field in _fields(content):
        residual = abs(budget_residual(series, field))
        if (residual > 0).any():
            _draw(axes, residual.where(residual > 0), subject, variant, field.name)
    axes.set_yscale("log")
    label = r"$|\Delta E - \int(\mathrm{gains} - \mathrm{losses})\,dt|\ /\ \max E$"
    return _finish(axes, content, "Residual of the energy budget", label)


def budget_residual(series: xr.Dataset, field: Field) -> xr.DataArray:
    """The change of energy that the running integrals leave unexplained, over the peak energy."""
    energy = series[field.column("energy")]
    balance: xr.DataArray = (
        energy - series[field.column("injected")] + series[field.column("dissipated")]
    )
    balance = balance - series.get(field.column("exchanged"), 0)
    if field.column("perturbed") in series:
        balance = balance - series[field.column("perturbed")].fillna(0)
    return (balance - float(balance[0])) / (float(energy.max()) or 1)


def small_scales(axes: Axes, content: Content) -> bool:
    """How well the grid resolves the Kolmogorov scale, or without one the enstrophy."""
    runs = content.each("series", lambda subject: subject.series)
    for subject, series in runs:
        if subject.has_kolmogorov_scale and series["kmax_eta"].notnull().any():
            _draw(axes, series["kmax_eta"], subject, 0, "_")
    if not axes.get_lines():
        for subject, series in runs:
            _draw(axes, series["enstrophy"], subject, 0, "_")
        _choose_scale(axes, [series["enstrophy"] for _, series in runs])
        return _finish(axes, content, "Enstrophy", r"$\langle \omega^2 \rangle / 2$")

    # A run that starts from rest has no Kolmogorov scale to speak of at first.
    usual = max(np.nanmedian(np.asarray(line.get_ydata())) for line in axes.get_lines())
    axes.set_ylim(0, 1.1 * max(1, min(axes.dataLim.ymax, 2 * usual)))
    axes.axhline(1, color=GUIDE, linestyle=":", linewidth=1)
    return _finish(axes, content, "Resolution", r"$k_{\max}\,\eta$")


def _fields(content: Content) -> Iterator[tuple[Subject, xr.Dataset, int, Field]]:
    for subject, series in content.each("series", lambda subject: subject.series):
        for field in subject.fields:
            yield subject, series, content.variant(field.name), field


def _measure(series: xr.Dataset, field: Field, quantity: str) -> tuple[str, xr.DataArray]:
    """A field's name and column. In a stable stratification, theta's is in potential energy."""
    values = series[field.column(quantity)]
    if field.name == "theta" and "potential_energy" in series:
        over_n2 = (series["potential_energy"] / series["theta_energy"]).where(values > 0, 0)
        if (over_n2 >= 0).all() and over_n2.any():
            return "potential", values * over_n2
    return field.name, values


def _mean_injection(series: xr.Dataset) -> xr.DataArray:
    """Between rows, since the injection of a random force at one step is mostly noise."""
    time = series["time"].values
    rate = np.diff(series["injected"].values) / np.diff(time)
    return xr.DataArray(rate, {"time": (time[:-1] + time[1:]) / 2})


def _draw(axes: Axes, values: xr.DataArray, subject: Subject, variant: int, name: str) -> None:
    marker = "o" if values.count() == 1 else ""
    axes.plot(values["time"], values, marker=marker, **subject.style(variant, name))


def _draw_references(axes: Axes, content: Content, quantity: str) -> None:
    """Only as far as the runs go."""
    last = 1.001 * axes.dataLim.xmax if axes.get_lines() else np.inf
    curves = [
        (reference, name)
        for reference in content.references
        for name in reference.curves
        if name.endswith(quantity)
    ]
    for number, (reference, name) in enumerate(curves):
        shown = reference.time <= last
        field = name.removesuffix(quantity).rstrip("_")
        axes.plot(
            reference.time[shown],
            reference.curves[name][shown],
            linestyle="",
            marker=_MARKERS[number % len(_MARKERS)],
            markevery=1 + int(shown.sum()) // _MOST_MARKERS,
            markerfacecolor="none",
            color="0.15",
            label=reference.label + (f", {field}" if field not in ("", "kinetic") else ""),
        )


def _choose_scale(axes: Axes, curves: list[xr.DataArray]) -> None:
    """Logarithmic if a curve would mostly lie along the bottom, as a dynamo's does."""
    usual = [float(values.median()) for values in curves]
    if any(0 < value < 0.01 * axes.dataLim.ymax for value in usual):
        axes.set_yscale("log", nonpositive="mask")
        show_decades(axes, 14)
    elif curves and axes.dataLim.ymax > 0:
        axes.set_ylim(min(0, axes.dataLim.ymin), 1.08 * axes.dataLim.ymax)


def _finish(axes: Axes, content: Content, title: str, label: str) -> bool:
    axes.set(title=title, xlabel="$t$", ylabel=label)
    axes.margins(x=0)
    add_legend(axes, content)
    return bool(axes.get_lines())
