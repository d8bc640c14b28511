"""Draws the panels that show quantities against time."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from whorl.plot.panel import GUIDE, MARKERS, MOST_MARKERS, Content, add_legend, plain, show_decades
from whorl.plot.scales import mean_square_gradient, resolution
from whorl.plot.subject import Field, Subject

#: There are too few colours for the rates whose labels begin so. They share that of their field.
_IN_FIELDS_COLOUR = ("terms", "injection of ", "subgrid of ", "production of ")


def energy(axes: Axes, content: Content) -> bool:
    curves = []
    for subject, _, variant, field in _fields(content):
        name, values = _measure(subject, field, "energy")
        curves.append(values)
        _draw(axes, values, subject, variant, name)
    _draw_references(axes, content, "energy")
    _choose_scale(axes, curves)
    return _finish(axes, content, "Energy", "$E$")


def dissipation(axes: Axes, content: Content) -> bool:
    curves = []
    for subject, series, variant, field in _fields(content):
        rates = [(variant, *_measure(subject, field, "dissipation"))]
        others = _other_rates(subject, series, field)
        rates += [(content.variant(name), name, values) for name, values in others.items()]
        for number, name, values in rates:
            if values.fillna(0).any():
                curves.append(values)
                _draw(axes, values, subject, number, name)
                if subject.is_alone and name.startswith(_IN_FIELDS_COLOUR):
                    dashes = ":" if name.startswith(("injection", "production")) else "--"
                    axes.get_lines()[-1].set(**subject.style(variant, name), linestyle=dashes)
    _draw_references(axes, content, "dissipation")
    _choose_scale(axes, curves)
    return _finish(axes, content, "Dissipation", r"$\varepsilon$")


def column(name: str, axes: Axes, content: Content) -> bool:
    """Draws any column of series.csv."""
    for subject, series in content.each("series", lambda subject: subject.series):
        if name in series.data_vars and series[name].count():
            _draw(axes, series[name], subject, 0, "_curve")
    return _finish(axes, content, plain(name), plain(name))


def _other_rates(subject: Subject, series: xr.Dataset, field: Field) -> dict[str, xr.DataArray]:
    """Returns a field's gains and losses other than its dissipation, by their labels."""
    whose = "" if field.name == "kinetic" else f" of {field.name}"
    rates = {}
    if field.name == "kinetic" and "drag" in series:
        rates["drag"] = series["drag"]
    if (field.name == "kinetic" or field.is_from_deck) and field.column("injected") in series:
        rates["injection" + whose] = _mean_injection(series[field.column("injected")])
    if field.column("term_power") in series:
        rates["terms" + whose] = subject.as_energy(field, series[field.column("term_power")])
    if field.column("production") in series:
        rates["production" + whose] = series[field.column("production")]
    if (subgrid := field.column("subgrid_dissipation")) in series:
        rates["subgrid" + whose] = subject.as_energy(field, series[subgrid])
    return rates


def budget(axes: Axes, content: Content) -> bool:
    for subject, series, variant, field in _fields(content):
        if field.column("injected") not in series:
            continue  # an analysis of stored fields may lack the budget's integrals
        residual = abs(budget_residual(series, field))
        if (residual > 0).any():
            _draw(axes, residual.where(residual > 0), subject, variant, subject.name_of(field))
    axes.set_yscale("log")
    label = r"$|\Delta E - \int(\mathrm{gains} - \mathrm{losses})\,dt|\ /\ \max E$"
    return _finish(axes, content, "Residual of the energy budget", label)


def budget_residual(series: xr.Dataset, field: Field) -> xr.DataArray:
    """Returns the change of energy that the budget's terms leave unexplained, over peak energy."""
    energy = series[field.column("energy")]
    balance: xr.DataArray = (
        energy - series[field.column("injected")] + series[field.column("dissipated")]
    )
    for gain in map(field.column, ("exchanged", "term_work", "perturbed", "produced")):
        if gain in series:
            balance = balance - series[gain].fillna(0)
    for loss in map(field.column, ("subgrid_dissipated", "remap_loss")):
        if loss in series:
            balance = balance + series[loss].fillna(0)
    return (balance - float(balance[0])) / (float(energy.max()) or 1)


def small_scales(axes: Axes, content: Content) -> bool:
    """Draws kmax times each field's dissipation scale, or else the mean square gradients.

    A large-eddy simulation does not resolve that scale, so it shows the subgrid fraction of the
    dissipation. Without a viscosity that fraction is always 1, and the gradients tell more.
    """
    fields = [
        (subject, variant, field)
        for subject, series, variant, field in _fields(content)
        if field.name == "kinetic" or series[field.column("energy")].any()
    ]
    if any(s.subgrid_model and s.series["dissipation"].any() for s, _, _ in fields):
        return _draw_subgrid_fractions(axes, content, fields)
    scaled = [
        (subject, variant, field, resolution(subject, field))
        for subject, variant, field in fields
        if subject.has_kolmogorov_scale
    ]
    known = [values for *_, values in scaled if values is not None and values.notnull().any()]
    if not known:
        return _draw_gradients(axes, content, fields)
    for subject, variant, field, values in scaled:
        if values is None:
            axes.plot([], [], linestyle="", label=f"{field.name}: no diffusive scale")
        else:
            _draw(axes, values, subject, variant, field.name)
            if subject.is_alone and field.name != "kinetic":
                axes.get_lines()[-1].set_linestyle("--")  # at Sc = 1 it would hide the curve of u

    # A run from rest starts with a huge Kolmogorov scale, so the median limits the axis.
    usual = max(float(values.median()) for values in known)
    axes.set_ylim(0, 1.1 * max(1, min(axes.dataLim.ymax, 2 * usual)))
    axes.axhline(1, color=GUIDE, linestyle=":", linewidth=1)
    has_only_u = all(field.name == "kinetic" for _, _, field in fields)
    label = r"$k_{\max}\,\eta$" if has_only_u else r"$k_{\max}\,\times$ dissipation scale"
    return _finish(axes, content, "Resolution", label)


def _draw_subgrid_fractions(
    axes: Axes, content: Content, fields: list[tuple[Subject, int, Field]]
) -> bool:
    for subject, variant, field in fields:
        if field.is_from_deck:
            continue  # it gets no model
        whole = field.whole_dissipation(subject.series)
        fraction = field.subgrid_dissipation(subject.series) / whole.where(whole > 0)
        _draw(axes, fraction, subject, variant, field.name)
        if subject.is_alone and field.name != "kinetic":
            axes.get_lines()[-1].set_linestyle("--")  # it may hide the curve of u
    axes.update_datalim([(0, 0), (0, 1)], updatex=False)
    label = r"$\varepsilon_{\mathrm{sgs}}\ /\ (\varepsilon + \varepsilon_{\mathrm{sgs}})$"
    return _finish(axes, content, "Subgrid fraction of the dissipation", label)


def _draw_gradients(axes: Axes, content: Content, fields: list[tuple[Subject, int, Field]]) -> bool:
    curves = []
    for subject, variant, field in fields:
        if (values := mean_square_gradient(subject, field)) is not None:
            curves.append(values)
            _draw(axes, values, subject, variant, subject.name_of(field))
    _choose_scale(axes, curves)
    if all(field.name == "kinetic" for _, _, field in fields):
        return _finish(axes, content, "Enstrophy", r"$\langle \omega^2 \rangle / 2$")
    label = r"$\langle |\nabla f|^2 \rangle / 2$"
    if all(field.name != "kinetic" for _, _, field in fields):
        return _finish(axes, content, "Mean square gradients", label)
    return _finish(axes, content, "Enstrophy and other mean square gradients", label)


def _fields(content: Content) -> Iterator[tuple[Subject, xr.Dataset, int, Field]]:
    for subject, series in content.each("series", lambda subject: subject.series):
        for field in subject.fields:
            yield subject, series, content.variant(field.name), field


def _measure(subject: Subject, field: Field, quantity: str) -> tuple[str, xr.DataArray]:
    """Returns a field's label and series, with theta's as potential energy if N^2 > 0."""
    return subject.name_of(field), subject.as_energy(field, subject.series[field.column(quantity)])


def _mean_injection(injected: xr.DataArray) -> xr.DataArray:
    """Returns the mean power between rows. A random force's power at one step is mostly noise."""
    time = injected["time"].values
    rate = np.diff(injected.values) / np.diff(time)
    return xr.DataArray(rate, {"time": (time[:-1] + time[1:]) / 2}, name="injection")


def _draw(axes: Axes, values: xr.DataArray, subject: Subject, variant: int, name: str) -> None:
    marker = "o" if values.count() == 1 else ""
    axes.plot(values["time"], values, marker=marker, **subject.style(variant, name))


def _draw_references(axes: Axes, content: Content, quantity: str) -> None:
    """Draws the reference curves of a quantity, up to the last time of the runs."""
    last = 1.001 * axes.dataLim.xmax if axes.get_lines() else np.inf
    curves = [
        (reference, name)
        for reference in content.reference_histories
        for name in reference.curves
        if name.endswith(quantity)
    ]
    for number, (reference, name) in enumerate(curves):
        content.taken.add("histories")
        shown = reference.time <= last
        field = name.removesuffix(quantity).rstrip("_")
        values = xr.DataArray(reference.curves[name], {"time": reference.time})[shown]
        if field == "theta":
            values = content.subjects[0].as_energy(Field(field), values)
            field = content.subjects[0].name_of(Field(field))
        axes.plot(
            values["time"],
            values,
            linestyle="",
            marker=MARKERS[number % len(MARKERS)],
            markevery=1 + int(shown.sum()) // MOST_MARKERS,
            markerfacecolor="none",
            color="0.15",
            label=plain(reference.label) + (f", {field}" if field not in ("", "kinetic") else ""),
        )


def _grows_from_a_seed(values: xr.DataArray) -> bool:
    """Returns whether a curve starts positive but far below its later values, as in a dynamo."""
    defined = values.dropna("time").values
    return defined.size > 0 and bool(0 < defined[0] < 0.003 * defined.max())


def _choose_scale(axes: Axes, curves: list[xr.DataArray]) -> None:
    """Uses a log scale if a field grows from a seed, or a curve would lie along the bottom.

    A deck's terms and rates can give a curve either sign, and the scale then stays linear.
    """
    budgeted = [values for values in curves if values.name != "injection"]
    is_signed = any(float(values.min()) < -1e-12 * float(abs(values).max()) for values in budgeted)
    lies_low = any(0 < float(values.median()) < 0.01 * axes.dataLim.ymax for values in curves)
    if not is_signed and (lies_low or any(map(_grows_from_a_seed, budgeted))):
        axes.set_yscale("log", nonpositive="mask")
        show_decades(axes, 14)
    elif curves and axes.dataLim.ymax > 0:
        axes.set_ylim(min(0, axes.dataLim.ymin), 1.08 * axes.dataLim.ymax)


def _finish(axes: Axes, content: Content, title: str, label: str) -> bool:
    axes.set(title=title, xlabel="$t$", ylabel=label)
    axes.margins(x=0)
    add_legend(axes, content)
    return bool(axes.get_lines())
