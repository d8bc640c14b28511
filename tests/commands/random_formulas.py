"""Draws random well-formed formulas, together with their meaning in numpy.

A value is an array whose last three indices are z, y and x. A vector has one more index in front of
those, and a tensor two.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

BOX = (-3, -2, -1)


class Grid:
    def __init__(self, n, length, dealias):
        self.n, self.length, self.dealias = n, length, dealias
        m = np.array(
            np.meshgrid(*(np.fft.fftfreq(size, 1 / size) for size in n[::-1]), indexing="ij")
        )[::-1]
        sides, sizes = (np.reshape(values, (3, 1, 1, 1)) for values in (length, n))
        self.k = 2 * np.pi * m / sides
        self.k2 = np.sum(self.k**2, axis=0)
        self.inverse_k2 = np.divide(1, self.k2, out=np.zeros_like(self.k2), where=self.k2 > 0)
        self.position = np.indices(n[::-1])[::-1] * sides / sizes
        self.retained = {
            "cube": np.all(3 * abs(m) < sizes, axis=0),
            "sphere": np.sum((3 * m / sizes) ** 2, axis=0) < 1 - 1e-12,
            "phase-shift": np.sum((3 * m / sizes) ** 2, axis=0) < 2 - 1e-12,
            "half": np.all(4 * abs(m) < sizes, axis=0),
        }[dealias.removesuffix("-exact")]

    def spectral(self, operator, values):
        modes = operator(np.fft.fftn(values, axes=BOX) * self.retained)
        result = np.fft.ifftn(modes, axes=BOX)
        return result if np.iscomplexobj(values) else result.real

    def truncate(self, values):
        return self.spectral(lambda f: f, values)

    def project(self, values):
        return self.spectral(lambda f: f - self.k * np.sum(self.k * f, 0) * self.inverse_k2, values)


class Formula(NamedTuple):
    text: str
    value: Callable  # of a dict with the fields and the time


def rules(grid):
    """For each type of value: the ways to make one, as text, operands' types and meaning."""
    k = grid.k

    def of_modes(operator):
        return lambda f: grid.spectral(operator, f)

    def of_any_type(own):
        return [
            ("({} + {})", own + own, np.add),
            ("({} - 0.5 * {})", own + own, lambda a, b: a - 0.5 * b),
            ("({} * {})", "s" + own, np.multiply),
            ("({} / (2 + {}^2))", own + "s", lambda a, b: a / (2 + b**2)),
            ("(-p * {})", own, lambda a: -0.7 * a),
            ("(lap({}) / 10)", own, of_modes(lambda f: -grid.k2 * f / 10)),
            ("inv_lap({})", own, of_modes(lambda f: -grid.inverse_k2 * f)),
            ("ddx({})", own, of_modes(lambda f: 1j * k[0] * f)),
            ("ddz({})", own, of_modes(lambda f: 1j * k[2] * f)),
            ("truncate({})", own, grid.truncate),
            (
                "filter({}, exp(-k / 3) + ky^2 / 9)",
                own,
                of_modes(lambda f: (np.exp(-np.sqrt(grid.k2) / 3) + k[1] ** 2 / 9) * f),
            ),
            ("mean({})", own, lambda f: np.mean(f, axis=BOX, keepdims=True) + 0 * f),
        ]

    scalars = [
        ("sin({})", "s", np.sin),
        ("tanh({})", "s", np.tanh),
        ("exp(-{}^2)", "s", lambda a: np.exp(-(a**2))),
        ("max({}, {})", "ss", np.maximum),
        ("({} > 0.123 ? {} : {})", "sss", lambda a, b, c: np.where(a > 0.123, b, c)),
        ("dot({}, {})", "vv", lambda a, b: np.sum(a * b, 0)),
        (
            "dot({}, grad({}))",
            "vs",
            lambda v, f: np.sum(v * grid.spectral(lambda g: 1j * k * g, f), 0),
        ),
        ("div({})", "v", of_modes(lambda f: np.sum(1j * k * f, 0))),
        ("sqrt(1 + abs2({}))", "v", lambda v: np.sqrt(1 + np.sum(v**2, 0))),
        ("{}.y", "v", lambda v: v[1]),
        ("{}.xz", "t", lambda t: t[0, 2]),
        ("trace({})", "t", np.trace),
        ("abs2({})", "c", lambda c: abs(c) ** 2),
        ("im({})", "c", np.imag),
    ]
    gradient = of_modes(lambda f: 1j * k[:, None] * f)
    vectors = [
        ("vector({}, {}, {})", "sss", lambda *parts: np.array(parts)),
        ("grad({})", "s", of_modes(lambda f: 1j * k * f)),
        ("curl({})", "v", of_modes(lambda f: 1j * np.cross(k, f, axis=0))),
        ("project({})", "v", grid.project),
        ("cross({}, {})", "vv", lambda a, b: np.cross(a, b, axis=0)),
        ("dot({}, grad({}))", "vv", lambda v, w: np.sum(v[:, None] * gradient(w), 0)),
        ("dot({}, {})", "tv", lambda t, v: np.sum(t * v, 1)),
        ("div({})", "t", of_modes(lambda f: np.sum(1j * k[:, None] * f, 0))),
    ]
    tensors = [
        ("grad({})", "v", gradient),
        ("outer({}, {})", "vv", lambda a, b: a[:, None] * b),
        ("transpose({})", "t", lambda t: t.swapaxes(0, 1)),
        ("dot({}, {})", "tt", lambda a, b: np.einsum("ij...,jk...->ik...", a, b)),
    ]
    complexes = [
        ("(i * {})", "c", lambda c: 1j * c),
        ("conj({})", "c", np.conj),
        ("({} * {})", "cc", np.multiply),
        ("exp(i * {})", "s", lambda a: np.exp(1j * a)),
    ]
    particular = {"s": scalars, "v": vectors, "t": tensors, "c": complexes}
    return {own: ways + of_any_type(own) for own, ways in particular.items()}


def leaves(grid):
    """The fields are the scalar a, the solenoidal u, the vector w and the complex psi."""

    def field(name):
        return Formula(name, lambda state: state[name])

    x, y, z = grid.position
    wave = np.cos(2 * np.pi * (x / grid.length[0] + y / grid.length[1]))
    return {
        "s": [
            field("a"),
            field("a"),
            Formula("ux", lambda state: state["u"][0]),
            Formula("cos(2 * pi * (x / Lx + y / Ly))", lambda _state: wave),
            Formula("(z / Lz + t)", lambda state: z / grid.length[2] + state["t"]),
        ],
        "v": [field("u"), field("w")],
        "t": [Formula("outer(u, w)", lambda state: state["u"][:, None] * state["w"])],
        "c": [field("psi")],
    }


def draw_formula(draw, grid, kind, depth):
    if depth == 0 or draw.random() < 0.15:
        return draw.choice(leaves(grid)[kind])
    text, kinds, meaning = draw.choice(rules(grid)[kind])
    operands = [draw_formula(draw, grid, own, depth - 1) for own in kinds]
    return Formula(
        text.format(*(operand.text for operand in operands)),
        lambda state: meaning(*(operand.value(state) for operand in operands)),
    )
