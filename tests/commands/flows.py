"""Writes decks from dictionaries, and does calculus on a checkpoint's coefficients."""

import json
from pathlib import Path

import h5py
import numpy as np

from harness import RUN, checkpoints, whorl

BOX = [6, 5, 4]
CUBE = [2 * np.pi] * 3


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple | np.ndarray):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def write_deck(n, length=CUBE, **tables):
    """Replaces a.toml. By default the flow is inviscid, and takes no step."""
    defaults = {
        "grid": {"n": n, "length": length},
        "physics": {"viscosity": 0},
        "time": {"steps": 0},
        "output": {"series": {"every": "1 step"}},
        "run": {"device": "cpu"},
    }
    lines = (f"{name} = {toml(table)}\n" for name, table in (defaults | tables).items())
    Path("a.toml").write_text("".join(lines))


def run_in(directory, *overrides, ranks=1):
    whorl("run", "a.toml", f"output.directory={directory}", *overrides, ranks=ranks)
    return directory


def random_field(energy=0.5, peak=2, **keys):
    return {"kind": "random", "energy": energy, "peak": peak, **keys}


def rough_field(energy=0.5, **keys):
    """A random field that is strong up to the cut-off, where aliases come from."""
    return {"kind": "random", "energy": energy, "spectrum": "1/k", **keys}


def stochastic(power=0.1, band=(1, 3), **keys):
    return {"kind": "stochastic", "power": power, "band": band, **keys}


def constant_power(power=0.1, band=(1, 3), **keys):
    return {"kind": "constant-power", "power": power, "band": band, **keys}


def formula(value, **keys):
    return {"kind": "formula", "value": value, **keys}


def field(name, source=RUN, group="spectral"):
    """A vector or scalar of a checkpoint, or of a run's newest, as [component][mz][my][mx]."""
    components = [name + axis for axis in "xyz"] if name in ("u", "b") else [name]
    with h5py.File(checkpoints(source)[-1] if Path(source).is_dir() else source) as file:
        stored = {key.split("-")[0]: dataset for key, dataset in file[group].items()}
        return np.array([stored[component][()] for component in components])


def wavevectors(f, length=CUBE):
    planes, rows, columns = f.shape[-3:]
    mz, my = (np.rint(np.fft.fftfreq(size) * size) for size in (planes, rows))
    m = np.meshgrid(mz, my, np.arange(columns), indexing="ij")[::-1]
    return np.array([2 * np.pi / side * number for side, number in zip(length, m, strict=True)])


def wavenumbers(f, length=CUBE):
    return np.linalg.norm(wavevectors(f, length), axis=0)


def curl(f, length=CUBE):
    return 1j * np.cross(wavevectors(f, length), f, axis=0)


def over(f, divisor):
    """Leaves out the mean, where the divisor is zero."""
    return f / np.where(divisor > 0, divisor, np.inf)


def products(f, g):
    """Each stored mode's part of <f.g>, with that of its conjugate."""
    parts = (f * g.conj()).real.sum(axis=0)
    parts[..., 1:] *= 2
    return parts


def mean(f, g):
    return products(f, g).sum()


def budget_residual(rows, name):
    """How far a field's energy strays from the sum of its gains, as a share of its peak."""
    prefix = {"u": "", "b": "magnetic_"}.get(name, name + "_")
    energy = rows[(prefix or "kinetic_") + "energy"]
    signs = {"injected": 1, "exchanged": 1, "produced": 1, "dissipated": -1, "remap_loss": -1}
    signs |= {"term_work": 1, "perturbed": 1, "subgrid_dissipated": -1}
    gains = sum(sign * np.nan_to_num(rows.get(prefix + gain, 0)) for gain, sign in signs.items())
    return np.ptp(energy - gains) / energy.max()
