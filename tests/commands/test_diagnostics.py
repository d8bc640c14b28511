"""Each kind of [diagnostics.NAME], and definitions in snapshots, against numpy."""

import functools
import random
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import checkpoints, sweep, table, to_points, whorl
from random_formulas import BOX, Grid, draw_formula

LENGTH = (6, 5, 4)
EDGES = [0, 1.5, 2, 2 * np.pi / 5 * 2, 3.5, 100]  # the fourth is the |k| of some modes

FLOW = """
grid.length = [6, 5, 4]
physics.viscosity = 0.02
scalars.dye.diffusivity = 0.01
initial.u = {kind = "random", spectrum = "1/k", energy = 1}
initial.dye = {kind = "random", spectrum = "1/k", energy = 0.5}
time = {dt = 0.01, steps = 1}
parameters.width = 0.7

[define]
A = "grad(u)"
S = "(A + transpose(A)) / 2"
R = "-trace(dot(A, dot(A, A))) / 3"
G = "exp(-(k * width)^2 / 24)"
tau = "filter(outer(u, u), G) - outer(filter(u, G), filter(u, G))"
wave = "exp(i * x) * (dye - mean(dye^2)) * t"

[output.slices]
every = "1 step"
fields = ["S", "u", "wave", "tau"]
axis = "y"
precision = "double"
"""

DIAGNOSTICS = {
    "stretching": 'of = "dot(vorticity, dot(S, vorticity))"',
    "flux": 'of = "-trace(dot(tau, filter(S, G)))"',
    "along_x": 'kind = "profile", along = "x", of = "ux * dye + sin(y) * z"',
    "along_y": 'kind = "profile", along = "y", of = "ux * dye + sin(y) * z"',
    "along_z": 'kind = "profile", of = "ux * dye + sin(y) * z"',
    "helicity": 'kind = "spectrum", of = "u", with = "curl(u)"',
    "product": 'kind = "spectrum", of = "dye * S"',
    "pdf": 'kind = "pdf", of = "A.xy", bins = 9',
    "pdf_in_range": 'kind = "pdf", of = "dye", bins = 5, range = [-1, 0.5]',
    "teardrop": 'kind = "joint-pdf", of = "R", with = "q", bins = [4, 6], with_range = [-9, 5]',
    "conditional": 'kind = "conditional", of = "abs2(S)", given = "dye", bins = 7, range = [-1, 9]',
    "shells": f'kind = "shell-transfer", of = "u", edges = {EDGES}',
    "dye_shells": f'kind = "shell-transfer", of = "dye", edges = {EDGES[1:-1]}',
}


def with_diagnostics(deck, diagnostics, schedule='every = "1 step"'):
    lines = (f"{name} = {{{schedule}, {keys}}}\n" for name, keys in diagnostics.items())
    Path("a.toml").write_text(deck + "[diagnostics]\n" + "".join(lines))


def last_rows(name):
    rows = table(f"diagnostics/{name}")
    return {column: values[rows["step"] == rows["step"][-1]] for column, values in rows.items()}


def last_state(n):
    with h5py.File(checkpoints()[-1]) as file:
        state = {name: to_points(modes[()], n) for name, modes in file["spectral"].items()}
        for name in {name[:-1] for name in state if name.endswith("x")}:
            state[name] = np.array([state[name + axis] for axis in "xyz"])
        return state | {"t": file.attrs["time"]}


def statistics(f):
    d = f - f.mean()
    scale = f.std() or np.nan
    moments = {"skewness": np.mean(d**3) / scale**3, "flatness": np.mean(d**4) / scale**4}
    return {"mean": f.mean(), "std": f.std(), "min": f.min(), "max": f.max()} | moments


def centres(edges):
    return (edges[:-1] + edges[1:]) / 2


def pdf(f, bins, limits=None):
    counts, edges = np.histogram(f, bins, limits)
    return {"value": centres(edges), "density": counts / f.size / np.diff(edges)}


def spectrum(grid, f, g):
    dk = min(2 * np.pi / side for side, size in zip(grid.length, grid.n, strict=True) if size > 1)
    f, g = (np.fft.fftn(each, axes=BOX, norm="forward") for each in (f, g))
    each = (f * g.conj()).real.reshape(-1, *grid.k2.shape).sum(0) / 2
    shells = np.floor(np.sqrt(grid.k2) / dk + 0.5 + 1e-9).astype(int)
    density = np.bincount(shells[grid.retained], each[grid.retained]) / dk
    return {"k": dk * np.arange(density.size), "density": density}


def gradient(grid, f):
    return np.array([grid.spectral(lambda modes, k=k: 1j * k * modes, f) for k in grid.k])


def shell_transfer(grid, u, f, edges):
    """A grid that is twice as fine makes the mean of a triple product exact."""
    shell = np.searchsorted(edges, np.sqrt(grid.k2) + 1e-9, side="right") - 1
    parts = [grid.spectral(lambda m, s=s: m * (shell == s), f) for s in range(len(edges) - 1)]
    velocity = refined(grid, u)
    advected = [
        np.einsum("j...,j...->...", velocity, refined(grid, gradient(grid, p))) for p in parts
    ]
    pairs = [(a, b) for a in range(len(parts)) for b in range(len(parts))]
    transfer = [-np.mean(refined(grid, parts[b]) * advected[a], BOX).sum() for a, b in pairs]
    return dict(zip(("from", "to"), np.transpose(pairs), strict=True)) | {"transfer": transfer}


def refined(grid, values):
    modes = np.fft.fftn(values, axes=BOX, norm="forward")
    fine = np.zeros((*values.shape[:-3], *(2 * size for size in grid.n[::-1])), complex)
    fine[..., *np.ix_(*(np.rint(np.fft.fftfreq(n, 1 / n)).astype(int) for n in grid.n[::-1]))] = (
        modes
    )
    return np.fft.ifftn(fine, axes=BOX, norm="forward").real


class Expected:
    """The definitions and the diagnostics of FLOW, for the last checkpoint of the run."""

    def __init__(self, grid):
        self.grid, self.state = grid, last_state(grid.n)
        self.u, self.dye = self.state["u"], self.state["dye"]
        self.A = gradient(grid, self.u)
        self.S = (self.A + self.A.swapaxes(0, 1)) / 2
        self.vorticity = (self.A - self.A.swapaxes(0, 1))[[1, 2, 0], [2, 0, 1]]
        smooth = self.filtered(self.u)
        products = self.product(self.u[:, None], self.u)
        self.tau = self.filtered(products) - smooth[:, None] * smooth

    def filtered(self, f):
        return self.grid.spectral(lambda m: np.exp(-self.grid.k2 * 0.7**2 / 24) * m, f)

    def product(self, a, b):
        """The retained modes of a b, free of aliasing."""
        modes = np.fft.fftn(refined(self.grid, a) * refined(self.grid, b), axes=BOX, norm="forward")
        kept = (np.rint(np.fft.fftfreq(n, 1 / n)).astype(int) for n in self.grid.n[::-1])
        modes = modes[..., *np.ix_(*kept)] * self.grid.retained
        return np.fft.ifftn(modes, axes=BOX, norm="forward").real

    def wave(self):
        departure = self.dye - np.mean(self.dye**2)
        return np.exp(1j * self.grid.position[0]) * departure * self.state["t"]

    def profile(self, axis):
        _, y, z = self.grid.position
        f = np.moveaxis(self.u[0] * self.dye + np.sin(y) * z, 2 - axis, 0)
        coordinate = np.unique(self.grid.position[axis])
        return {"xyz"[axis]: coordinate, "mean": f.mean((1, 2)), "std": f.std((1, 2))}

    def teardrop(self):
        r = -np.einsum("ij...,jk...,ki...->...", self.A, self.A, self.A) / 3
        q = -np.einsum("ij...,ji...->...", self.A, self.A) / 2
        counts, a, b = np.histogram2d(r.ravel(), q.ravel(), (4, 6), [(r.min(), r.max()), (-9, 5)])
        density = counts.ravel() / q.size / np.diff(a)[0] / np.diff(b)[0]
        values = {"value": np.repeat(centres(a), 6), "with_value": np.tile(centres(b), 4)}
        return values | {"density": density}

    def conditional(self):
        counts, edges = np.histogram(self.dye, 7, (-1, 9))
        sums, _ = np.histogram(self.dye, edges, weights=np.sum(self.S**2, (0, 1)))
        means = np.divide(sums, counts, out=np.full(7, np.nan), where=counts > 0)
        return {"given": centres(edges), "mean": means, "count": counts}

    def tables(self):
        grid, w = self.grid, self.vorticity
        dye_times_strain = self.product(self.dye, self.S)
        return {
            "stretching": statistics(np.einsum("i...,ij...,j...->...", w, self.S, w)),
            "flux": statistics(-np.sum(self.tau * self.filtered(self.S), (0, 1))),
            **{f"along_{name}": self.profile(axis) for axis, name in enumerate("xyz")},
            "helicity": spectrum(grid, self.u, w),
            "product": spectrum(grid, dye_times_strain, dye_times_strain),
            "pdf": pdf(self.A[0, 1], 9),
            "pdf_in_range": pdf(self.dye, 5, (-1, 0.5)),
            "teardrop": self.teardrop(),
            "conditional": self.conditional(),
            "shells": shell_transfer(grid, self.u, self.u, EDGES),
            "dye_shells": shell_transfer(grid, self.u, self.dye, EDGES[1:-1]),
        }


def assert_table(name, expected, tolerance=1e-12):
    found = last_rows(name)
    assert list(found) == ["step", "time", *expected]
    for column, values in expected.items():
        scale = max(np.nanmax(np.abs(values)), 1)
        np.testing.assert_allclose(
            found[column], values, rtol=0, atol=tolerance * scale, err_msg=f"{column} of {name}"
        )


@pytest.mark.parametrize(
    ("n", "dealias", "ranks", "precision"),
    [
        ((16, 15, 12), "cube", (1, 1), "double"),
        ((14, 11, 13), "phase-shift", (3, 1), "double"),
        ((15, 18, 12), "sphere", (2, 2), "double"),
        ((24, 21, 1), "cube", (1, 1), "double"),
        ((12, 10, 9), "phase-shift-exact", (1, 1), "single"),
    ],
)
def test_every_kind_and_the_definitions_in_a_slice_agree_with_numpy(
    n, dealias, ranks, precision, device
):
    plane = n[2] == 1  # where the stretching vanishes, and has no moments to compare
    names = [name for name in DIAGNOSTICS if not plane or name not in ("stretching", "teardrop")]
    with_diagnostics(FLOW, {name: DIAGNOSTICS[name] for name in names})
    overrides = [f"grid.n={list(n)}", f"grid.dealias={dealias}", f"run.ranks={list(ranks)}"]
    whorl("run", "a.toml", *overrides, f"run.precision={precision}", device, ranks=np.prod(ranks))

    tolerance = 1e-12 if precision == "double" else 2e-5
    expected = Expected(Grid(n, LENGTH, dealias))
    tables = expected.tables()
    for name in names:
        assert_table(name, tables[name], tolerance)

    close = functools.partial(np.testing.assert_allclose, rtol=0, atol=10 * tolerance)
    with h5py.File("runs/a/slices/step-000000001.h5") as file:
        close(file["S_xy"][()], expected.S[0, 1][:, :1])
        close(file["S_zz"][()], expected.S[2, 2][:, :1])
        close(file["tau_zy"][()], expected.tau[2, 1][:, :1])
        close(file["wave_re"][()] + 1j * file["wave_im"][()], expected.wave()[:, :1])
        close(file["uy"][()], expected.u[1][:, :1])


OWN_FIELDS = """
grid = {n = [12, 10, 9], length = [6, 5, 4]}
parameters.p = 0.7
physics.equations = "custom"
time = {dt = 0.1, steps = 1}

[fields]
a.rate = "0"
u = {kind = "solenoidal", rate = "0"}
w = {kind = "vector", rate = "0"}
psi = {kind = "complex", rate = "0"}

[initial]
a = {kind = "random", spectrum = "1/k", energy = 0.5}
u = {kind = "random", spectrum = "1/k", energy = 0.5}
w = [{kind = "abc"}, {kind = "formula", value = ["sin(2 * pi * x / Lx)", "0.1", "0"]}]
psi = {kind = "random", spectrum = "1/k", energy = 0.5}
"""


def own_state(grid):
    state = last_state(grid.n)
    return state | {"psi": state["psi_re"] + 1j * state["psi_im"]}


@pytest.mark.parametrize("seed", sweep(range(40), 5))
def test_random_formulas_that_share_their_transforms_agree_with_numpy(seed, device):
    draw, grid = random.Random(seed), Grid((12, 10, 9), LENGTH, "cube")
    scalars = {f"s{i}": draw_formula(draw, grid, "s", 3) for i in range(6)}
    others = {f"any{i}": draw_formula(draw, grid, draw.choice("svtc"), 2) for i in range(3)}
    with_diagnostics(
        OWN_FIELDS,
        {name: f'kind = "profile", along = "x", of = "{f.text}"' for name, f in scalars.items()}
        | {name: f'kind = "spectrum", of = "{f.text}"' for name, f in others.items()},
    )
    whorl("run", "a.toml", device)

    state = own_state(grid)
    for name, formula in scalars.items():
        f = formula.value(state)
        moments = {"mean": f.mean((0, 1)), "std": f.std((0, 1))}
        assert_table(name, {"x": np.arange(12) / 2} | moments, 1e-11)
    for name, formula in others.items():
        f = formula.value(state)
        parts = np.array([f.real, f.imag])
        assert_table(name, spectrum(grid, parts, parts), 1e-11)


def test_a_shell_transfer_allows_for_a_velocity_with_divergence(device):
    deck = OWN_FIELDS.replace('"solenoidal"', '"vector"')
    with_diagnostics(deck, {"psi": f'kind = "shell-transfer", of = "psi", edges = {EDGES}'})
    velocity = '["sin(2 * pi * (x / Lx + y / Ly))", "cos(2 * pi * z / Lz)", "0"]'
    whorl("run", "a.toml", f'initial.u={{kind = "formula", value = {velocity}}}', device)

    grid = Grid((12, 10, 9), LENGTH, "cube")
    state = own_state(grid)
    assert np.std(np.trace(gradient(grid, state["u"]))) > 0.5
    parts = np.array([state["psi_re"], state["psi_im"]])
    assert_table("psi", shell_transfer(grid, state["u"], parts, EDGES))


def test_points_without_a_value_are_left_out_with_one_warning(device):
    kinds = {
        "moments": "",
        "pdf": 'kind = "pdf", bins = 4, ',
        "spectrum": 'kind = "spectrum", ',
    }
    diagnostics = {name: f'{kind}of = "log(a)"' for name, kind in kinds.items()}
    with_diagnostics(OWN_FIELDS, diagnostics | {"nowhere": 'of = "sqrt(-1 - a^2)"'})
    log = whorl("run", "a.toml", device).stdout

    a = last_state((12, 10, 9))["a"]
    assert_table("moments", statistics(np.log(a[a > 0])), 1e-10)
    assert_table("pdf", pdf(np.log(a[a > 0]), 4), 1e-10)
    assert np.isnan(last_rows("spectrum")["density"]).all()
    assert all(np.isnan(last_rows("nowhere")[name]) for name in statistics(a))
    assert log.count(f"moments is not finite at {np.sum(a < 0)} of 1080 points") == 1
    assert log.count("its spectrum is left empty") == 1
