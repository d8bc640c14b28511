"""A flow that is known in closed form, and a deck that starts from it and writes every output."""

import tomllib

import numpy as np

import harness
import whorl

N = (16, 12, 10)
LENGTH = (6, 5, 4)
PROBES = [[0.3, 1.1, 2.9], [5.5, 0.0, 1.0]]

DECK = f"""
[grid]
n = {list(N)}
length = {list(LENGTH)}

[physics]
viscosity = "1/50"

[scalars.dye]
diffusivity = 0.03

[initial.u]
kind = "formula"
value = ["sin(2*pi*(y/Ly - 2*z/Lz) + 1)", "0.5*cos(2*pi*(3*x/Lx + z/Lz))", "0.25*sin(2*pi*x/Lx)"]

[initial.dye]
kind = "formula"
value = "2 + cos(2*pi*(x/Lx - 3*y/Ly + z/Lz))"

[time]
dt = 0.0625
steps = 4

[output]
series.every = "1 step"
spectra.every = "2 steps"
statistics.every = "2 steps"
pdfs = {{ every = "2 steps", bins = 32 }}
structure_functions.every = "2 steps"
profiles.every = "2 steps"
probes = {{ every = "2 steps", points = {PROBES} }}
snapshots = {{ every = "2 steps", precision = "double" }}
slices = {{ every = "2 steps", axis = "y", at = 1.25 }}
checkpoints.keep = "all"

[run]
device = "cpu"
"""

_KINDS = {
    "moments": 'of = "dye"',
    "along_x": 'kind = "profile", along = "x", of = "uz"',
    "variance": 'kind = "spectrum", of = "dye"',
    "opposed": 'kind = "spectrum", of = "u", with = "-u"',
    "pdf": 'kind = "pdf", of = "dye * (1 + 4 * t)", bins = 20',
    "joint": 'kind = "joint-pdf", of = "ux", with = "dye", bins = [5, 7], range = [-1.1, 1.1], '
    "with_range = [0.9, 3.2]",
    "given": 'kind = "conditional", of = "dye", given = "ux", bins = 6, range = [-1.1, 2.2]',
    "shells": 'kind = "shell-transfer", of = "u", edges = [0, 2, "pi", 4, 9]',
}
#: Overrides that add a diagnostic of each kind, and definitions in the snapshots and slices.
DIAGNOSTICS = [
    *(f'diagnostics.{name}={{every = "2 steps", {keys}}}' for name, keys in _KINDS.items()),
    'define={square = "dye^2", flux = "dye * u", pairs = "outer(u, u)", wave = "dye * exp(i * x)"}',
    "output.snapshots.fields=[u,dye,square,flux,pairs,wave]",
    "output.slices.fields=[dye,square,flux,pairs,wave]",
]
#: Overrides that add sets with samples, with a later release, without files, and not yet released.
PARTICLES = [
    'define={pairs = "outer(u, u)", wave = "dye * exp(i * x)"}',
    'particles.tracers={count = 200, every = "2 steps"}',
    "particles.tracers.sample=[dye,pairs,wave,acceleration]",
    'particles.drops={count = 50, every = "2 steps", response_time = 0.1, release = 0.125}',
    'particles.pairs={count = 20, pair_separation = 0.1, statistics.every = "1 step"}',
    "particles.late={count = 1, every = 1, release = 5}",
]


def flow(x, y, z):
    """The deck's initial fields."""
    x, y, z = (2 * np.pi * value / side for value, side in zip((x, y, z), LENGTH, strict=True))
    zero = 0 * z + 0 * y + 0 * x
    return {
        "ux": zero + np.sin(y - 2 * z + 1),
        "uy": zero + 0.5 * np.cos(3 * x + z),
        "uz": zero + 0.25 * np.sin(x),
        "dye": zero + 2 + np.cos(x - 3 * y + z),
    }


def flow_on(n):
    """The same as [z][y][x], on a grid of n = (nx, ny, nz) points."""
    angles = harness.angles(n)
    return flow(*(a * side / (2 * np.pi) for a, side in zip(angles, LENGTH, strict=True)))


def examples(*, own_equations):
    """The example decks that have [terms] or [fields], or else the others."""
    return [
        path
        for path in sorted(harness.ROOT.glob("inputs/*.toml"))
        if bool({"terms", "fields"} & set(tomllib.loads(path.read_text()))) == own_equations
    ]


def simulate(directory, *overrides, deck=None):
    if deck is None:
        deck = directory.with_suffix(".toml")
        deck.write_text(DECK)
    harness.whorl("run", deck, f"output.directory={directory}", "run.device=cpu", *overrides)
    return whorl.load(directory)


def restart(run, *overrides):
    harness.whorl("restart", run.path, *overrides)
