"""What the outputs should hold, worked out with numpy from the equations and real-space fields."""

import math
from fractions import Fraction

import numpy as np

AXES = (-3, -2, -1)


def forward(f):
    return np.fft.fftn(f, axes=AXES, norm="forward")


def inverse(f_hat):
    return np.fft.ifftn(f_hat, axes=AXES, norm="forward").real


def cross(a, b):
    return np.cross(a, b, axis=0)


def constant(vector):
    return np.reshape(vector, (3, 1, 1, 1))


def components(name, f):
    """The arrays of a field, under their names in the outputs."""
    if len(f) == 1:
        return {name: f[0]}
    stem = name if name in ("u", "b") else name + "_"
    return {stem + axis: part for axis, part in zip("xyz", f, strict=True)}


def prefix(name):
    return {"u": "kinetic_", "b": "magnetic_"}.get(name, name + "_")


def mode_numbers(n):
    m = [np.rint(np.fft.fftfreq(size) * size).astype(int) for size in n]
    return np.array(np.meshgrid(*m[::-1], indexing="ij")[::-1])


def retained(n, dealias):
    """Which modes of a grid each value of grid.dealias retains, decided in integers."""
    m, points = mode_numbers(n), math.prod(n)
    if dealias in ("cube", "half"):
        return ({"cube": 3, "half": 4}[dealias] * abs(m) < constant(n)).all(axis=0)
    edge = {"sphere": 1, "phase-shift": 2, "phase-shift-exact": 2}[dealias]
    return ((3 * m * points // constant(n)) ** 2).sum(axis=0) < edge * points**2


def refine(f, n):
    """The Fourier series of f, which has no Nyquist modes, summed on a finer grid."""
    m = mode_numbers(f.shape[:-4:-1])
    padded = np.zeros((*f.shape[:-3], *n[::-1]), complex)
    padded[..., m[2], m[1], m[0]] = forward(f)
    return inverse(padded)


def resample(f, n):
    """The modes of f that lie below the Nyquist frequency of a coarser grid, summed on it."""
    m = mode_numbers(n)
    return inverse(forward(f)[..., m[2], m[1], m[0]] * (2 * abs(m) < constant(n)).all(axis=0))


class Flow:
    """The fields, as [component][z][y][x], and the deck that they obey."""

    def __init__(self, deck, fields):
        self.deck, self.fields = deck, fields
        self.physics = deck["physics"]
        self.u = fields["u"]
        self.n = self.u.shape[:0:-1]
        self.length = deck["grid"]["length"]
        self.m = mode_numbers(self.n)
        self.k = 2 * np.pi * self.m / constant(self.length)
        self.k2 = (self.k**2).sum(axis=0)
        self.over_k2 = 1 / np.where(self.k2 > 0, self.k2, np.inf)
        self.retained = retained(self.n, deck["grid"].get("dealias", "cube"))
        self.active = [axis for axis in range(3) if self.m[axis][self.retained].any()]
        self.longest = max(self.length[axis] for axis in self.active)
        self.dk = 2 * np.pi / self.longest

    def gradient(self, f):
        """[i][j] is the derivative of component i along axis j."""
        return inverse(1j * self.k * forward(f)[:, None])

    def curl(self, f):
        return inverse(1j * cross(self.k, forward(f)))

    def product(self, multiply, f, g):
        """The retained modes of multiply(f, g). No alias reaches them on 3/2 times the points."""
        padded = [math.ceil(1.5 * size) if size > 1 else 1 for size in self.n]
        result = forward(multiply(refine(f, padded), refine(g, padded)))
        return inverse(result[..., self.m[2], self.m[1], self.m[0]] * self.retained)

    def advection(self, f):
        return -self.product(lambda u, slopes: (u * slopes).sum(axis=1), self.u, self.gradient(f))

    def coupling(self, name):
        """The right-hand side but for advection, pressure, rotation, decay and forces."""
        total = np.zeros_like(self.fields[name])
        if "b" in self.fields:
            b = self.fields["b"]
            j, whole = self.curl(b), b + constant(self.physics.get("mean_field", [0, 0, 0]))
            if name == "u":
                total += self.product(cross, j, whole)
            if name == "b":
                electrons = self.u - self.physics.get("hall_length", 0) * j
                total += self.curl(self.product(cross, electrons, whole)) - self.advection(b)
        if name == "u" and "theta" in self.fields:
            total[2] += self.fields["theta"][0]
        if name == "theta":
            total -= self.physics["stratification"] * self.u[2]
        if name in self.deck.get("scalars", {}):
            total -= (constant(self.deck["scalars"][name]["mean_gradient"]) * self.u).sum(axis=0)
        return total - total.mean(axis=AXES, keepdims=True)

    def acceleration(self):
        """du/dt + grad p, but for decay and forces, which have no divergence."""
        coriolis = -2 * cross(constant(self.physics.get("rotation", [0, 0, 0])), self.u)
        total = self.advection(self.u) + coriolis + self.coupling("u")
        return inverse(forward(total) * self.retained * (self.k2 > 0))

    def pressure(self):
        return inverse(-1j * (self.k * forward(self.acceleration())).sum(axis=0) * self.over_k2)

    def force(self, name, time):
        total = np.zeros_like(self.fields[name])
        for term in self.deck.get("forcing", {}).get(name, []):
            if term["kind"] == "constant-power":
                low, high = term["band"]
                band = (low**2 <= self.k2) & (self.k2 <= high**2)
                v = inverse(forward(self.fields[name]) * band)
                total += term["power"] * v / (v * v).sum(axis=0).mean()
            else:
                assert (term["kind"], term["envelope"]) == ("abc", "1 + t")
                a, b, c = term["coefficients"]
                phases = 2 * np.pi * np.indices(self.n[::-1])[::-1] / constant(self.n)
                (sx, sy, sz), (cx, cy, cz) = np.sin(phases), np.cos(phases)
                total += (1 + time) * np.array([a * sz + c * cy, b * sx + a * cz, c * sy + b * cx])
        return total

    def decay(self, name):
        keys = {"u": "viscosity", "b": "resistivity", "theta": "diffusivity"}
        plain = (
            self.physics[keys[name]] if name in keys else self.deck["scalars"][name]["diffusivity"]
        )
        return plain * self.k2 + self.physics.get("hyperviscosity", 0) * self.k2**2

    def slope(self, name, time):
        """The time derivative of a field's modes, but for decay."""
        if name == "u":
            rate = self.acceleration() - self.gradient(self.pressure()[None])[0]
        else:
            rate = self.advection(self.fields[name]) + self.coupling(name)
        return forward(rate + self.force(name, time)) * self.retained

    def after_step(self, time, dt):
        """The flow after a classical Runge-Kutta step with an integrating factor, without drag."""
        start = {name: forward(f) for name, f in self.fields.items()}
        half = {name: np.exp(-self.decay(name) * dt / 2) for name in start}

        def flow_of(modes_of):
            return Flow(self.deck, {name: inverse(modes_of(name)) for name in start})

        def slopes(modes_of, offset):
            flow = flow_of(modes_of)
            return {name: dt * flow.slope(name, time + offset * dt) for name in start}

        a = slopes(start.get, 0)
        b = slopes(lambda f: half[f] * (start[f] + a[f] / 2), 0.5)
        c = slopes(lambda f: half[f] * start[f] + b[f] / 2, 0.5)
        d = slopes(lambda f: half[f] * (half[f] * start[f] + c[f]), 1)
        return flow_of(
            lambda f: half[f] ** 2 * (start[f] + a[f] / 6) + half[f] * (b[f] + c[f]) / 3 + d[f] / 6
        )

    def shells(self, axes=(0, 1, 2)):
        """Each retained mode's shell, in exact arithmetic, since some lie on an edge."""
        units = [Fraction(self.longest) / Fraction(side) for side in self.length]
        squares = (
            sum((int(m[axis]) * units[axis]) ** 2 for axis in axes)
            for m in self.m[:, self.retained].T
        )
        return np.array([(math.isqrt(math.floor(4 * square)) + 1) // 2 for square in squares])

    def spectra(self, time):
        shells, perp, along = self.shells(), self.shells((0, 1)), self.shells((2,))
        count = shells.max() + 1

        def density(f, g, weight=1, bins=shells):
            parts = weight * (forward(f) * forward(g).conj()).real.sum(axis=0)
            return np.bincount(bins, parts[self.retained], count) / self.dk

        def cascade(stem, transfer):
            return {stem + "transfer": transfer, stem + "flux": -np.cumsum(transfer) * self.dk}

        u, w = self.u, self.curl(self.u)
        drag = self.physics.get("drag", 0) * self.over_k2 ** self.physics.get("drag_order", 0)
        columns = {
            "k": np.arange(count) * self.dk,
            "modes": np.bincount(shells),
            "enstrophy": density(w, w) / 2,
            "helicity": density(u, w),
            "drag": density(u, u, drag * (self.k2 > 0)),
            **cascade("enstrophy_", density(w, self.curl(self.advection(u)))),
            **cascade("helicity_", 2 * density(w, self.advection(u))),
        }
        for name, f in self.fields.items():
            stem = prefix(name)
            columns |= cascade(stem, density(f, self.advection(f)))
            columns[stem + "energy"] = density(f, f) / 2
            columns[stem + "energy_perp"] = density(f, f, bins=perp) / 2
            columns[stem + "energy_z"] = density(f, f, bins=along) / 2
            columns[stem + "injection"] = density(f, self.force(name, time))
            columns[stem.removeprefix("kinetic_") + "dissipation"] = density(f, f, self.decay(name))
            if len(self.fields) > 1:
                columns[stem + "conversion"] = density(f, self.coupling(name))
        if "b" in self.fields:
            b = self.fields["b"]
            a = inverse(forward(self.curl(b)) * self.over_k2)
            columns["cross_helicity"] = density(u, b)
            columns["magnetic_helicity"] = density(a, b)
            columns["magnetic_potential"] = density(a, a) / 2
        if "theta" in self.fields:
            columns["potential_energy"] = columns["theta_energy"] / self.physics["stratification"]
        return columns

    def evolved(self):
        return {key: f for pair in self.fields.items() for key, f in components(*pair).items()}

    def derived(self):
        gradient, w = self.gradient(self.u), self.curl(self.u)
        strain = (((gradient + gradient.swapaxes(0, 1)) / 2) ** 2).sum(axis=(0, 1))
        values = components("vorticity", w)
        if "b" in self.fields:
            values |= components("current", self.curl(self.fields["b"]))
        values["dissipation"] = 2 * self.physics["viscosity"] * strain
        values["q"] = (w * w).sum(axis=0) / 4 - strain / 2
        return values

    def snapshot(self, n=None):
        if n is None:
            return self.evolved() | self.derived() | {"pressure": self.pressure()}
        coarse = {name: resample(f, n) for name, f in self.fields.items()}
        return Flow(self.deck, coarse).snapshot() | {"pressure": resample(self.pressure(), n)}

    def quantities(self):
        values = self.evolved() | self.derived()
        for name, stem in {
            "u": "u",
            "b": "b",
            "vorticity": "vorticity_",
            "current": "current_",
        }.items():
            if stem + "x" in values:
                values[name + "_magnitude"] = np.sqrt(sum(values[stem + a] ** 2 for a in "xyz"))
        for i, row in zip("xyz", self.gradient(self.u), strict=True):
            values |= {f"du{i}_d{j}": part for j, part in zip("xyz", row, strict=True)}
        return values

    def statistics(self):
        def shape(f):
            scaled = (f - f.mean()) / (f.std() or np.nan)
            return {"skewness": (scaled**3).mean(), "flatness": (scaled**4).mean()}

        columns = shape(self.gradient(self.u)[self.active, self.active])
        for name, f in self.quantities().items():
            moments = {"min": f.min(), "max": f.max(), "mean": f.mean(), "std": f.std()} | shape(f)
            columns |= {f"{name}_{moment}": value for moment, value in moments.items()}
        return columns

    def structure_functions(self, cells):
        stems = {"ux": "longitudinal", "uy": "transverse_y", "uz": "transverse_z"}
        stems |= {"b" + key[1]: "magnetic_" + stem for key, stem in stems.items()}
        columns = {"r": np.array(cells) * self.length[0] / self.n[0]}
        for name, f in self.evolved().items():
            stem = stems.get(name, name + "_increment")
            increments = np.array([np.roll(f, -r, axis=-1) - f for r in cells])
            for p in range(2, 9):
                columns[f"{stem}_{p}"] = (increments**p).mean(axis=AXES)
                columns[f"{stem}_abs_{p}"] = (abs(increments) ** p).mean(axis=AXES)
        return columns

    def profiles(self):
        def departure(f):
            return f - f.mean(axis=(1, 2), keepdims=True)

        columns = {"z": np.arange(self.n[2]) * self.length[2] / self.n[2]}
        for name, f in self.evolved().items():
            columns[name] = f.mean(axis=(1, 2))
            columns[name + "_variance"] = f.var(axis=(1, 2))
            columns[name + "_flux"] = (departure(f) * departure(self.u[2])).mean(axis=(1, 2))
        return columns

    def probes(self, points):
        waves = np.exp(1j * np.array(points) @ self.k[:, self.retained])
        values = {
            key: (waves @ forward(f)[self.retained]).real for key, f in self.evolved().items()
        }
        places = dict(zip("xyz", np.transpose(points), strict=True))
        return {"probe": np.arange(len(points))} | places | values
