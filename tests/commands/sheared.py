"""A plain numpy solver for flows in a mean shear, and their fields in the laboratory's frame."""

import math

import h5py
import numpy as np

from flows import field
from harness import checkpoints
from reference import AXES, constant, cross, forward, mode_numbers, retained


def kelvin_wave(k, u, shear, viscosity, time):
    """The wavevector and the amplitude of Kelvin's (1887) shearing wave."""
    kx, ky, kz = k
    later = kz - shear * time * kx
    level = np.hypot(kx, ky)
    uz = u[2] * (level**2 + kz**2) / (level**2 + later**2)
    # The wave's vorticity along z is made by tilting that of the mean flow.
    swept = (np.arctan(kz / level) - np.arctan(later / level)) / (kx * level)
    vorticity = kx * u[1] - ky * u[0] + ky * u[2] * (level**2 + kz**2) * swept
    across = np.array([-kx * later * uz - ky * vorticity, kx * vorticity - ky * later * uz])
    decay = viscosity * (level**2 * time + (kz**3 - later**3) / (3 * shear * kx))
    return np.array([kx, ky, later]), np.append(across / level**2, uz) * np.exp(-decay)


class ShearedFlow:
    """All modes of each field as [component][mz][my][mx], in a box with some strain."""

    def __init__(self, deck, modes, strain=0.0):
        self.deck, self.modes, self.strain = deck, modes, strain
        self.physics, grid = deck["physics"], deck["grid"]
        self.n, self.length = grid["n"], grid["length"]
        self.m = mode_numbers(self.n)
        self.retained = retained(self.n, grid.get("dealias", "cube"))
        self.k = 2 * np.pi * self.m / constant(self.length)
        self.k[2] -= strain * self.k[0]
        self.k2 = (self.k**2).sum(axis=0)

    @classmethod
    def of_checkpoint(cls, deck, names, path):
        path = checkpoints(path)[-1] if not str(path).endswith(".h5") else path
        with h5py.File(path) as file:
            strain = file["carried"].attrs["strain"]
        nx, ny, nz = deck["grid"]["n"]
        modes = {}
        for name in names:
            half = field(name, path)
            mz, my = (np.rint(np.fft.fftfreq(size) * size).astype(int) for size in half.shape[1:3])
            mz, my, mx = np.meshgrid(mz, my, np.arange(half.shape[3]), indexing="ij")
            modes[name] = np.zeros((len(half), nz, ny, nx), complex)
            modes[name][:, -mz, -my, -mx] = half.conj()
            modes[name][:, mz, my, mx] = half
        return cls(deck, modes, float(strain))

    def at(self, f, points):
        """The Fourier series of f at points of the laboratory, as [component][point]."""
        waves = np.exp(1j * np.asarray(points) @ self.k[:, self.retained])
        return (f[..., self.retained] @ waves.T).real

    def grid_points(self):
        indices = np.indices(self.n[::-1])[::-1].reshape(3, -1).T
        return indices * np.array(self.length) / self.n

    def in_laboratory(self, f):
        return self.at(f, self.grid_points()).reshape(f.shape)

    def product(self, multiply, f, g):
        """The retained modes of a product. No alias reaches them on 3/2 times the points."""
        mx, my, mz = self.m

        def refined(modes):
            padded = np.zeros(
                (*modes.shape[:-3], *(math.ceil(1.5 * n) for n in self.n[::-1])), complex
            )
            padded[..., mz, my, mx] = modes
            return np.fft.ifftn(padded, axes=AXES, norm="forward").real

        return forward(multiply(refined(f), refined(g)))[..., mz, my, mx] * self.retained

    def gradient(self, f):
        """[i][j] is the derivative of component i along axis j."""
        return 1j * self.k * f[:, None]

    def advection(self, f):
        def along(u, slopes):
            return (u * slopes).sum(axis=1)

        return -self.product(along, self.modes["u"], self.gradient(f))

    def current(self):
        return 1j * cross(self.k, self.modes["b"])

    def whole_field(self):
        return self.modes["b"] + constant(self.physics.get("mean_field", [0, 0, 0])) * (
            self.k2 == 0
        )

    def acceleration(self):
        u = self.modes["u"]
        total = self.advection(u) - 2 * cross(constant(self.physics.get("rotation", [0, 0, 0])), u)
        total[0] -= self.physics["shear"] * u[2]
        if "b" in self.modes:
            total += self.product(cross, self.current(), self.whole_field())
        if "theta" in self.modes:
            total[2] += self.modes["theta"][0]
        return total * (self.k2 > 0)

    def pressure(self):
        """It keeps k.u at zero, while k changes at the rate -S kx e_z."""
        source = (self.k * self.acceleration()).sum(axis=0)
        source -= self.physics["shear"] * self.k[0] * self.modes["u"][2]
        return -1j * source / np.where(self.k2 > 0, self.k2, np.inf)

    def rate(self, name):
        f, u, physics = self.modes[name], self.modes["u"], self.physics
        if name == "u":
            total = self.acceleration() - 1j * self.k * self.pressure()
            diffusivity = physics["viscosity"]
        elif name == "b":
            electrons = u - physics.get("hall_length", 0) * self.current()
            total = 1j * cross(self.k, self.product(cross, electrons, self.whole_field()))
            total[0] += physics["shear"] * f[2]
            diffusivity = physics["resistivity"]
        elif name == "theta":
            total = self.advection(f) - physics["stratification"] * u[2]
            diffusivity = physics["diffusivity"]
        else:
            scalar = self.deck["scalars"][name]
            total = self.advection(f) - (constant(scalar["mean_gradient"]) * u).sum(axis=0)
            diffusivity = scalar["diffusivity"]
        return total - (diffusivity * self.k2 + physics.get("hyperviscosity", 0) * self.k2**2) * f

    def after_step(self, dt):
        """The flow after a classical Runge-Kutta step."""

        def moved(slopes, time):
            modes = {name: f + time * slopes[name] for name, f in self.modes.items()}
            return ShearedFlow(self.deck, modes, self.strain + self.physics["shear"] * time)

        def slopes_of(flow):
            return {name: flow.rate(name) for name in self.modes}

        a = slopes_of(self)
        b = slopes_of(moved(a, dt / 2))
        c = slopes_of(moved(b, dt / 2))
        d = slopes_of(moved(c, dt))
        return moved({f: (a[f] + 2 * b[f] + 2 * c[f] + d[f]) / 6 for f in self.modes}, dt)

    def remapped(self):
        """The same waves in a box that leans the other way, as far as that retains them."""
        turn = int(np.sign(self.strain))
        mx, my, mz = self.m
        source = mz + turn * mx
        exists = self.retained & (2 * abs(source) < self.n[2])
        modes = {name: f[:, source % self.n[2], my, mx] * exists for name, f in self.modes.items()}
        return ShearedFlow(self.deck, modes, self.strain - turn * self.length[0] / self.length[2])

    def energy(self, name):
        return (abs(self.modes[name]) ** 2).sum() / 2
