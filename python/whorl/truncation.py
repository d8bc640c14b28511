"""Tells which Fourier modes a run retains. Nothing else in the package knows that rule.

On a grid of n_i points, the values of grid.dealias retain the modes m with

    cube                            3 |m_i| < n_i on every axis
    sphere                          9 sum_i (m_i / n_i)^2 < 1
    phase-shift, phase-shift-exact  9 sum_i (m_i / n_i)^2 < 2
    half                            4 |m_i| < n_i on every axis
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from whorl.deck import Deck
from whorl.errors import FormatError

#: The value of (m / n)^2 at which the retained modes end, and whether they fill an ellipsoid.
_EDGES = {
    "cube": (Fraction(1, 9), False),
    "sphere": (Fraction(1, 9), True),
    "phase-shift": (Fraction(2, 9), True),
    "phase-shift-exact": (Fraction(2, 9), True),
    "half": (Fraction(1, 16), False),
}


class RetainedModes:
    """The modes that the run of a deck retains."""

    def __init__(self, deck: Deck) -> None:
        name = deck["grid"]["dealias"]
        if name not in _EDGES:
            raise FormatError(f"grid.dealias = {name!r} is unknown; update the whorl package")
        self._deck = deck
        self._edge, self._is_round = _EDGES[name]
        self._n: list[int] = deck["grid"]["n"]
        #: The largest retained |m| along x, y and z.
        self.cut = [math.isqrt(math.ceil(self._edge * n**2) - 1) for n in self._n]

    @property
    def dimensions(self) -> int:
        """The number of active axes, which are those that retain more than the mean."""
        return sum(m > 0 for m in self.cut)

    @property
    def k_max(self) -> float:
        """The largest wavenumber that is retained along every active axis, or 0 if none is."""
        reached = self.cut * self._k_unit()
        return float(min(reached[reached > 0], default=0))

    @property
    def shells(self) -> int:
        """The number of wavenumber shells in a spectrum.

        They end at the outermost mode. Under a mean shear the modes move, so the shells end one
        beyond a bound that holds at any strain.
        """
        unit = self._k_unit()
        width = min(unit[np.array(self.cut) > 0], default=1)
        if self._deck.lookup("physics.shear") and self._deck.number("physics.shear"):
            # The factor puts a wavenumber on the edge of two shells in the upper one, as runs do.
            return int(self._bound_on_sheared_k() / width * (1 + 1e-13) + 0.5) + 2
        last = np.linalg.norm(self._outermost() * unit / width, axis=1).max()
        return int(last + 0.5 - 1e-9) + 1

    def _bound_on_sheared_k(self) -> float:
        """Returns the bound on |k| that the solver uses, in Grid::largest_k2 of core/grid.cpp.

        A strain s lengthens no wavevector by more than the factor s / 2 + sqrt(1 + s^2 / 4), nor
        beyond the corner of the box of modes. The box is remapped at s = Lx / (2 Lz).
        """
        unit = self._k_unit()
        kx, ky, kz = corner = self.cut * unit
        upright = math.hypot(kx, ky, kz)
        if self._is_round:
            semi_axes = math.sqrt(self._edge) * unit * self._n
            upright = min(upright, max(semi_axes[corner > 0], default=0))
        strain = float(unit[2] / (2 * unit[0]))
        stretch = strain / 2 + math.hypot(1, strain / 2)
        return min(math.hypot(kx, ky, kz + strain * kx), upright * stretch)

    def _k_unit(self) -> NDArray[np.float64]:
        return np.array([2 * np.pi / self._deck.number(f"grid.length.{axis}") for axis in range(3)])

    def _outermost(self) -> NDArray[np.float64]:
        """Returns the corner of a box of modes, or the last mode of each row of an ellipsoid."""
        if not self._is_round:
            return np.array([self.cut], float)
        my, mz = np.meshgrid(np.arange(self.cut[1] + 1), np.arange(self.cut[2] + 1))
        # The margin drops a mode that lies exactly on the edge.
        room = float(self._edge) - (my / self._n[1]) ** 2 - (mz / self._n[2]) ** 2 - 1e-15
        inside = room > 0
        mx = np.floor(self._n[0] * np.sqrt(room[inside]))
        return np.column_stack([mx, my[inside], mz[inside]])
