"""Works out the smallest scale of each field, by which a run's resolution is judged."""

import numpy as np
import xarray as xr

from whorl.errors import MissingOutputError
from whorl.plot.subject import Field, Subject
from whorl.truncation import RetainedModes


def resolution(subject: Subject, field: Field) -> xr.DataArray | None:
    """Returns kmax times the field's dissipation scale, or None without ordinary diffusion.

    For u that is the Kolmogorov scale eta. A field that u stirs, with the Schmidt number
    Sc = nu / kappa, has the Batchelor scale eta Sc^(-1/2) if Sc > 1, and otherwise the Corrsin
    scale eta Sc^(-3/4). A strong b makes thin current sheets by itself, so b has its Ohmic scale
    (kappa^3 / epsilon_b)^(1/4) where that is smaller.
    """
    series = subject.series
    if field.name == "kinetic":
        return series["kmax_eta"]
    kappa = subject.diffusivity(field)
    if not kappa:
        return None
    # Take the viscosity and the grid from the series, since a restart may have changed them.
    eta = series["kolmogorov_scale"]
    schmidt = (eta**4 * Field("kinetic").whole_dissipation(series)) ** (1 / 3) / kappa
    stirred: xr.DataArray = series["kmax_eta"] * schmidt ** np.where(schmidt > 1, -1 / 2, -3 / 4)
    if field.name != "magnetic":
        return stirred
    k_max = (series["kmax_eta"] / eta).fillna(RetainedModes(subject.deck).k_max)
    loss = field.whole_dissipation(series)
    ohmic = k_max * (kappa**3 / loss.where(loss > 0)) ** 0.25
    return stirred.copy(data=np.fmin(stirred.values, ohmic.values))


def mean_square_gradient(subject: Subject, field: Field) -> xr.DataArray | None:
    """Returns <|grad f|^2> / 2, which is the enstrophy for u and <j^2> / 2 for b.

    Without ordinary diffusion it is estimated from the spectra, and is None if there are none.
    """
    if field.name == "kinetic":
        return subject.series["enstrophy"]
    if kappa := subject.diffusivity(field):
        return subject.as_energy(field, subject.series[field.column("dissipation")] / (2 * kappa))
    try:
        energy = subject.spectra[f"{field.name}_energy"]
    except MissingOutputError:
        return None
    k = energy["k"]
    return subject.as_energy(field, (k**2 * energy).sum("k") * float(k[min(1, k.size - 1)]))
