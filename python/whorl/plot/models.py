"""Gives model spectra of isotropic turbulence, from its energy, dissipation and viscosity."""

from collections.abc import Callable

import numpy as np

from whorl.window import Reals

_C = 1.5  # the Kolmogorov constant of both models
_BETA = 5.2


def pao(k: Reals, energy: float, epsilon: float, nu: float) -> Reals:
    """Returns Pao's spectrum, C epsilon^(2/3) k^(-5/3) exp(-3/2 C (k eta)^(4/3))."""
    eta = (nu**3 / epsilon) ** 0.25
    spectrum: Reals = _inertial(k, epsilon) * np.exp(-1.5 * _C * (k * eta) ** (4 / 3))
    return spectrum


def pope(k: Reals, energy: float, epsilon: float, nu: float) -> Reals:
    """Returns Pope's spectrum, C epsilon^(2/3) k^(-5/3) f_L(k L) f_eta(k eta), where

        f_L(x) = (x / sqrt(x^2 + c_L))^(11/3),
        f_eta(x) = exp(-beta ((x^4 + c_eta^4)^(1/4) - c_eta)),

    and L = energy^(3/2) / epsilon. The constants c_L and c_eta are those for which the spectrum
    has the given energy and dissipation. They tend to 6.78 and 0.40 at high Reynolds numbers.
    """
    length, eta = energy**1.5 / epsilon, (nu**3 / epsilon) ** 0.25

    def spectrum(k: Reals, c_l: float, c_eta: float) -> Reals:
        large = (1 + c_l / (k * length) ** 2) ** (-11 / 6)
        small = np.exp(-_BETA * (((k * eta) ** 4 + c_eta**4) ** 0.25 - c_eta))
        values: Reals = _inertial(k, epsilon) * large * small
        return values

    nodes = np.geomspace(1e-3 / max(length, eta), 20 / eta, 300)
    dk = nodes * np.log(nodes[1] / nodes[0])

    def c_l_for(c_eta: float) -> float:
        return _root(lambda c_l: energy - spectrum(nodes, c_l, c_eta) @ dk, 1e-3, 1e3)

    def excess_dissipation(c_eta: float) -> float:
        return float(2 * nu * spectrum(nodes, c_l_for(c_eta), c_eta) @ (nodes**2 * dk) - epsilon)

    c_eta = _root(excess_dissipation, 1e-3, 10)
    if abs(excess_dissipation(c_eta)) > 1e-3 * epsilon:
        reynolds = energy * np.sqrt(20 / (3 * nu * epsilon))
        raise ValueError(f"no spectrum of Pope's has so low an Re_lambda as {reynolds:.3g}")
    return spectrum(k, c_l_for(c_eta), c_eta)


MODELS = {"pope": pope, "pao": pao}


def _inertial(k: Reals, epsilon: float) -> Reals:
    spectrum: Reals = _C * epsilon ** (2 / 3) * k ** (-5 / 3)
    return spectrum


def _root(rising: Callable[[float], float], low: float, high: float) -> float:
    """Bisects on a logarithmic scale. Returns the nearer end if there is no root between them."""
    for _ in range(30):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if rising(middle) > 0 else (middle, high)
    return low
