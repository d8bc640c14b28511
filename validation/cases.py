"""Compares each validation run with published results.

Each case is a function that draws a figure, and yields the measured quantities with their bounds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

import whorl

Curve = NDArray[np.float64]


@dataclass(frozen=True)
class Finding:
    quantity: str
    value: float
    most: float
    least: float = -np.inf

    @property
    def holds(self) -> bool:
        return bool(self.least <= self.value <= self.most)

    @property
    def bounds(self) -> str:
        return (
            f"{self.least:.4g} to {self.most:.4g}" if self.least > -np.inf else f"≤ {self.most:g}"
        )


def peak_time(time: Curve, values: Curve) -> float:
    """Returns the time of the maximum, from a parabola through three points; NaN at either end."""
    top = int(np.argmax(values))
    if not 0 < top < len(values) - 1:
        return float("nan")
    near = slice(top - 1, top + 2)
    curvature, slope, _ = np.polyfit(time[near] - time[top], values[near], 2)
    return float(time[top] - slope / (2 * curvature))


def at_times(column: xr.DataArray, time: Curve) -> Curve:
    """Interpolates with cubics through the four nearest rows.

    Times after the run's end give NaN, which fails every bound.
    """
    known = column["time"].to_numpy()
    first = np.clip(np.searchsorted(known, time) - 2, 0, len(known) - 4)
    rows = first[:, None] + np.arange(4)
    powers = (known[rows] - time[:, None])[..., None] ** np.arange(4)
    values = np.linalg.solve(powers, column.to_numpy()[rows][..., None])[:, 0, 0]
    return np.where(time <= known[-1] + 1e-9, values, np.nan)


def draw_both(
    axes: Axes, title: str, ours: xr.DataArray, time: Curve, theirs: Curve, source: str
) -> None:
    every = max(len(time) // 40, 1)
    axes.plot(ours["time"], ours, label="whorl")
    axes.plot(time[::every], theirs[::every], "o", color="0.2", fillstyle="none", label=source)
    axes.set(title=title, xlabel="t")
    axes.legend()


def taylor_green_1600(
    run: whorl.Run, references: Path, figure: Figure, until: float = 20
) -> Iterator[Finding]:
    """Compares the Taylor-Green vortex at Re = 1600 with van Rees et al., up to a time.

    The bounds are about twice the differences that the 512^3 run in NVIDIA's cuDecomp shows.
    """
    table = np.loadtxt(references / "spectral_Re1600_512.gdiag")
    time, energy, _, enstrophy = table[table[:, 0] <= until].T
    series = run.series
    curves, errors = figure.subplots(1, 2)
    draw_both(
        curves,
        "dissipation at Re = 1600",
        series.dissipation,
        time,
        enstrophy / 800,
        "van Rees et al.",
    )
    for name, published, bounds in (
        ("kinetic_energy", energy, {10: 2.4e-5, 20: 1.3e-3}),
        ("enstrophy", enstrophy, {10: 5e-4, 20: 3.4e-3}),
    ):
        error = np.abs(at_times(series[name], time) / published - 1)
        label = name.removeprefix("kinetic_")
        errors.semilogy(time[1:], error[1:], label=label)
        for end, bound in bounds.items():
            if end <= until:
                quantity = f"relative error of the {label}, up to t = {end}"
                yield Finding(quantity, error[time <= end].max(), bound)
    errors.set(title="relative difference", xlabel="t", ylim=(1e-12, 1e-2))
    errors.legend()

    peak = peak_time(time, enstrophy)
    ours = peak_time(series["time"].to_numpy(), series.dissipation.to_numpy())
    yield Finding("time of the peak of dissipation", ours, peak + 0.02, peak - 0.02)


def taylor_green_brachet(run: whorl.Run, references: Path, figure: Figure) -> Iterator[Finding]:
    """Compares the Taylor-Green vortex's dissipation with Brachet et al. (1983).

    Their table was read off a figure, and is accurate to a few per cent of the peak.
    """
    reynolds = round(1 / run.deck.number("physics.viscosity"))
    table = np.loadtxt(references / f"Brachet_1983_{reynolds}.txt")
    time, published = table[np.argsort(table[:, 0])].T
    dissipation = run.series.dissipation
    draw_both(
        figure.subplots(),
        f"dissipation at Re = {reynolds}",
        dissipation,
        time,
        published,
        "Brachet et al.",
    )
    error = np.abs(at_times(dissipation, time) - published) / published.max()
    yield Finding("largest error of the dissipation, over its peak", error.max(), 0.05)
    yield Finding("its root mean square", float(np.sqrt(np.mean(error**2))), 0.02)


def orszag_tang(run: whorl.Run, references: Path, figure: Figure) -> Iterator[Finding]:
    """Compares the 2D Orszag-Tang vortex with the results of Incompact3d.

    Those come from finite differences, and are converged to a few parts in 10^4.
    """
    flow = np.loadtxt(references / "reference_time_evol_otv2d.dat", skiprows=1)
    field = np.loadtxt(references / "refence_mhd_time_evol_otv2d.dat", skiprows=1)
    columns = {
        "kinetic_energy": flow[:, 1],
        "magnetic_energy": field[:, 1],
        "enstrophy": flow[:, 4],
    }
    time = flow[:, 0]
    for axes, (name, published) in zip(figure.subplots(1, 3), columns.items(), strict=True):
        label = name.replace("_", " ")
        draw_both(axes, label, run.series[name], time, published, "Incompact3d")
        error = np.abs(at_times(run.series[name], time) / published - 1)
        yield Finding(f"relative error of the {label}", error.max(), 1e-3)


def isotropic(run: whorl.Run, _references: Path, figure: Figure) -> Iterator[Finding]:
    """Compares forced turbulence, averaged over its last three quarters, with textbook values."""
    first, last = run.series["time"].to_numpy()[[0, -1]]
    start = first + (last - first) / 4
    series, spectra, statistics = (
        whorl.time_average(data, start) for data in (run.series, run.spectra, run.statistics)
    )
    viscosity = run.deck.number("physics.viscosity")
    dissipation = float(series.dissipation)
    k = spectra["k"].to_numpy()[1:]
    k_eta = k * (viscosity**3 / dissipation) ** 0.25
    # Correct for the low shells, whose numbers of wavevectors differ from their volumes.
    density = 4 * np.pi * (k**2 + 1 / 12) / spectra.modes.to_numpy()[1:]
    compensated = (
        spectra.kinetic_energy.to_numpy()[1:] * density * k ** (5 / 3) / dissipation ** (2 / 3)
    )
    flux = spectra.kinetic_flux.to_numpy()[1:] / dissipation
    whole = k <= min(run.spectra["k"].max(), float(series.kmax_eta / series.kolmogorov_scale))

    panels = figure.subplots(1, 3)
    panels[0].semilogx(k_eta[whole], compensated[whole])
    panels[0].axhspan(1.5, 1.7, color="0.85")
    panels[0].set(
        title=rf"$E(k)\,k^{{5/3}} / \epsilon^{{2/3}}$ at $Re_\lambda$ = {series.Re_lambda:.0f}",
        xlabel=r"$k\eta$",
    )
    panels[1].semilogx(k_eta[whole], flux[whole])
    panels[1].axhline(1, color="0.6")
    panels[1].set(title=r"flux / $\epsilon$", xlabel=r"$k\eta$")
    panels[2].plot(run.statistics["time"], run.statistics.skewness)
    panels[2].axhspan(-0.6, -0.5, color="0.85")
    panels[2].set(title="skewness of the longitudinal gradients", xlabel="t", ylim=(-0.7, -0.4))

    plateau = (k_eta >= 0.02) & (k_eta <= 0.05)
    kolmogorov = float(compensated[plateau].mean()) if plateau.any() else np.nan
    yield Finding("kmax η", float(series.kmax_eta), 1.5, 1.2)
    yield Finding("dissipation over injection", dissipation / float(series.injection), 1.05, 0.95)
    yield Finding("Kolmogorov constant, for kη from 0.02 to 0.05", kolmogorov, 1.7, 1.5)
    yield Finding("largest flux over dissipation", flux.max(), 1.05, 0.95)
    yield Finding("skewness", float(statistics.skewness), -0.5, -0.6)


def kolmogorov_spectrum(run: whorl.Run) -> tuple[Curve, Curve, Curve]:
    """Returns the shells, their k eta, and the mean spectrum in Kolmogorov's units.

    Those units remove most of the scatter that comes from a finite run's mean dissipation.
    """
    start = float(run.series["time"][-1]) / 6
    dissipation = float(whorl.time_average(run.series, start).dissipation)
    energy = whorl.time_average(run.spectra, start).kinetic_energy
    viscosity = run.deck.number("physics.viscosity")
    k = energy["k"].to_numpy()
    scale = (dissipation * viscosity**5) ** 0.25
    return k, k * (viscosity**3 / dissipation) ** 0.25, energy.to_numpy() / scale


def equal_kmax(run: whorl.Run, _references: Path, figure: Figure) -> Iterator[Finding]:
    """Compares the spectrum of forced turbulence under phase shifts with that under the 2/3 rule.

    The forced shells and their neighbours vary too slowly to be averaged, and are left out.
    """
    k, k_eta, ours = kolmogorov_spectrum(run)
    _, their_k_eta, theirs = kolmogorov_spectrum(whorl.load(run.path.parent / "two-thirds"))
    kmax = round(float(run.series.kmax_eta[-1] / run.series.kolmogorov_scale[-1]))
    shown, compared = slice(1, kmax + 1), slice(min(5, kmax), kmax + 1)
    expected = np.exp(np.interp(k_eta, their_k_eta[shown], np.log(theirs[shown])))
    difference = ours / expected - 1

    spectra, errors = figure.subplots(1, 2)
    spectra.loglog(k_eta[shown], ours[shown], label="phase-shift")
    spectra.loglog(their_k_eta[shown], theirs[shown], "--", color="0.2", label="2/3 rule")
    spectra.set(title=r"$E(k) / (\epsilon\nu^5)^{1/4}$", xlabel=r"$k\eta$")
    spectra.legend()
    errors.plot(k[compared], difference[compared])
    errors.set(title="relative difference", xlabel="k", ylim=(-0.1, 0.1))

    largest = np.abs(difference[compared]).max()
    yield Finding("largest relative difference of a shell, from k = 5 to kmax", largest, 0.1)
    yield Finding("its root mean square", float(np.sqrt(np.mean(difference[compared] ** 2))), 0.05)


def grid_turbulence(run: whorl.Run, _references: Path, figure: Figure) -> Iterator[Finding]:
    """Compares a large-eddy simulation with the spectra of Comte-Bellot and Corrsin (1971).

    The energy is that of the shells from the second, where the measurements begin, to the last one
    that lies wholly inside the sphere of modes. Single shells are compared from the fourth on,
    since the lower ones have too few modes for a mean.
    """
    measured = np.loadtxt(Path(__file__).with_name("grid-turbulence.txt"))
    last = int(run.deck["grid"]["n"][0] / 3 - 0.5)
    axes = figure.subplots()
    for column, (station, time) in enumerate({42: 0, 98: 0.28448, 171: 0.65532}.items(), start=1):
        spectrum = run.spectra.kinetic_energy.sel(time=time, method="nearest", tolerance=1e-9)
        k, ours = spectrum["k"].to_numpy()[2 : last + 1], spectrum.to_numpy()[2 : last + 1]
        theirs = np.exp(np.interp(np.log(k), *np.log(measured[:, [0, column]].T)))
        (line,) = axes.loglog(k, ours, label=f"$t\\,U_0 / M$ = {station}")
        axes.plot(*measured[:, [0, column]].T, "o", color=line.get_color(), fillstyle="none")
        if time > 0:
            energy, shells = ours.sum() / theirs.sum(), np.log(ours / theirs)[2:]
            yield Finding(f"energy over the measured one, at {station}", energy, 1.15, 0.85)
            scatter = float(np.sqrt(np.mean(shells**2)))
            yield Finding(f"rms of ln(E / measured E) over the shells, at {station}", scatter, 0.25)
    axes.set(title=run.deck["les"]["model"], xlabel="k (1/cm)", ylabel="E (cm³/s²)")
    axes.set_xticks([0.2, 0.5, 1, 2, 5], ["0.2", "0.5", "1", "2", "5"])
    axes.tick_params(which="minor", labelbottom=False)
    axes.legend()
