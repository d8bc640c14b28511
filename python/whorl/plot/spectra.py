"""Draws the panels that show quantities against the wavenumber."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import NDArray

from whorl.averages import time_average
from whorl.plot.guides import Curve, Scaling, draw_model, draw_slopes, draw_tables, unscaled
from whorl.plot.panel import GUIDE, Content, add_legend, show_decades, when
from whorl.plot.subject import Field, Subject, Window

_KOLMOGOROV_CONSTANT = 1.6
_TIMES_SHOWN = 6
_ROUND_OFF = 1e-26  # relative to the largest energy of any shell


@dataclass(frozen=True)
class _Spectrum:
    """The spectrum and flux of one field of one run, averaged over its window, without k = 0."""

    subject: Subject
    variant: int
    field: Field
    window: Window
    k: NDArray[np.float64]
    energy: NDArray[np.float64]
    flux: NDArray[np.float64]

    @property
    def loss_rate(self) -> float:
        return self.subject.loss_rate(self.field, self.window)

    @property
    def is_advected(self) -> bool:
        """Whether the field is a velocity or is known to be carried by one."""
        return self.field.name == "kinetic" or not self.field.is_from_deck

    def draw(self, axes: Axes, x: NDArray[np.float64], y: NDArray[np.float64]) -> None:
        style = self.subject.style(self.variant, self.subject.name_of(self.field))
        axes.plot(x, y, marker="." if len(x) < 16 or np.isfinite(y).sum() < 3 else "", **style)


def energy(axes: Axes, content: Content) -> bool:
    """Draws a single field's spectrum at several times, or each field's mean over the window."""
    spectra = _spectra(content)
    if not spectra:
        return False
    first = spectra[0]
    is_compared = content.model is not None or bool(content.reference_spectra)
    needs_window = is_compared or (content.is_one_panel and first.subject.has_chosen_window)
    if len(spectra) == 1 and first.subject.is_alone and not needs_window:
        _draw_evolution(axes, first)
        name = first.subject.name_of(first.field).replace("potential", "potential energy")
        title = "Spectrum" if name == "kinetic" else f"Spectrum of {name}"
    else:
        for spectrum in spectra:
            spectrum.draw(axes, spectrum.k, spectrum.energy)
        title = f"Spectra, {_when(spectra)}"

    cascading = [spectrum for spectrum in spectra if spectrum.is_advected]
    curves = [(spectrum.k, spectrum.energy) for spectrum in cascading or spectra]
    draw_slopes(axes, content, curves, default=["-5/3"] if cascading else [])
    _draw_references(axes, content, [(spectrum, unscaled) for spectrum in spectra])
    axes.set(title=title, xlabel="$k$", ylabel="$E(k)$", xscale="log", yscale="log")
    show_decades(axes, 10)
    add_legend(axes, content)
    return True


def compensated(axes: Axes, content: Content) -> bool:
    """Draws spectra divided by Kolmogorov's law, or by the Obukhov-Corrsin law for a scalar."""
    spectra = [spectrum for spectrum in _spectra(content) if spectrum.is_advected]
    if not spectra:
        return False
    stirring = [s.subject.loss_rate(Field("kinetic"), s.window) for s in spectra]
    is_scaled = all(rate > 0 for rate in stirring) and all(s.loss_rate > 0 for s in spectra)
    has_eta = is_scaled and all(s.subject.has_kolmogorov_scale for s in spectra)
    scaled: list[tuple[_Spectrum, Scaling]] = []
    for spectrum, rate in zip(spectra, stirring, strict=True):
        scale = rate ** (1 / 3) / spectrum.loss_rate if is_scaled else 1
        eta = (spectrum.subject.viscosity**3 / rate) ** 0.25 if has_eta else 1
        scaled.append((spectrum, partial(_compensate, eta, scale)))
        spectrum.draw(axes, *_compensate(eta, scale, spectrum.k, spectrum.energy))
    first, scaling = scaled[0]
    if content.is_one_panel:
        draw_slopes(axes, content, [(first.k, first.energy)], [], scaling)
    _draw_references(axes, content, scaled)

    label = r"$k^{5/3} E(k)$"
    if is_scaled:
        label += r"$\,/\,\varepsilon^{2/3}$"
        if not all(spectrum.field.is_u_or_b for spectrum in spectra):
            label += r";  scalars $\times\ \varepsilon / \varepsilon_c$"
        if not any(spectrum.subject.is_plane for spectrum in spectra):
            name = f"$C_K$ = {_KOLMOGOROV_CONSTANT}"
            axes.axhline(_KOLMOGOROV_CONSTANT, color=GUIDE, linestyle=":", label=name)
    axes.set(title=f"Compensated spectra, {_when(spectra)}", ylabel=label)
    axes.set(xlabel=r"$k\,\eta$" if has_eta else "$k$", xscale="log", yscale="log")
    show_decades(axes, 4)
    add_legend(axes, content)
    return True


def _compensate(
    eta: float, scale: float, k: NDArray[np.float64], energy: NDArray[np.float64]
) -> Curve:
    return k * eta, energy * k ** (5 / 3) * scale


def _draw_references(axes: Axes, content: Content, scaled: list[tuple[_Spectrum, Scaling]]) -> None:
    """Draws a model for each run's velocity, and the user's tables in the first run's units."""
    for spectrum, scaling in scaled:
        if spectrum.field.name == "kinetic":
            draw_model(axes, content, spectrum.subject, spectrum.window, scaling)
    first, scaling = scaled[0]
    draw_tables(axes, content, first.subject, first.window, scaling)


def flux(axes: Axes, content: Content) -> bool:
    spectra = _spectra(content)
    if not spectra:
        return False
    is_scaled = all(spectrum.loss_rate > 0 for spectrum in spectra)
    axes.axhline(0, color=GUIDE, linewidth=0.8)
    for spectrum in spectra:
        spectrum.draw(axes, spectrum.k, spectrum.flux / (spectrum.loss_rate if is_scaled else 1))
    # The flux of a deck's field is that of all the terms that are not integrated exactly.
    title = "Flux" if any(s.field.is_from_deck for s in spectra) else "Flux by advection"
    axes.set(title=f"{title}, {_when(spectra)}", xlabel="$k$", xscale="log")
    axes.set_ylabel(r"$\Pi(k)\,/\,\varepsilon$" if is_scaled else r"$\Pi(k)$")
    add_legend(axes, content)
    return True


def _spectra(content: Content) -> list[_Spectrum]:
    found = []
    for subject, table in content.each("spectra", lambda subject: subject.spectra):
        window = subject.window_in(table)
        for field in subject.fields:
            energy, flux = (
                time_average(_column(subject, field, quantity), *window).values
                for quantity in ("energy", "flux")
            )
            if (energy > 0).any():
                k, variant = table["k"].values[1:], content.variant(field.name)
                found.append(_Spectrum(subject, variant, field, window, k, _real(energy), flux))
    return found


def _column(subject: Subject, field: Field, quantity: str) -> xr.DataArray:
    """Returns a column of the spectra over time and k, without the shell k = 0."""
    values = subject.spectra[f"{field.name}_{quantity}"].isel(k=slice(1, None))
    return subject.as_energy(field, values)


def _real(energy: NDArray[np.float64]) -> NDArray[np.float64]:
    """Replaces the energy of shells that hold only round-off with NaN."""
    return np.where(energy > _ROUND_OFF * np.nan_to_num(energy).max(), energy, np.nan)


def _draw_evolution(axes: Axes, spectrum: _Spectrum) -> None:
    table = _column(spectrum.subject, spectrum.field, "energy")
    times = np.unique(np.linspace(0, len(table) - 1, _TIMES_SHOWN).round().astype(int))
    colours = colormaps["viridis_r"](np.linspace(0.12, 1, len(times)))
    for index, colour in zip(times, colours, strict=True):
        values = _real(table.values[index])
        if np.isfinite(values).any():
            marker = "o" if np.isfinite(values).sum() < 3 else ""
            label = f"t = {table['time'].values[index]:.3g}"
            axes.plot(spectrum.k, values, color=colour, marker=marker, label=label)


def _when(spectra: list[_Spectrum]) -> str:
    return when({spectrum.subject.index: spectrum.window for spectrum in spectra}.values())
