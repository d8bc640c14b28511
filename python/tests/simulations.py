"""What the tests of whorl.Simulation share: fixtures, a deck, and a way to run a script."""

import functools
import os
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest

import harness
import samples
import whorl

# The sample flow, with an adaptive step, a force that has a memory, and no end.
DECK = tomllib.loads(samples.DECK) | {
    "time": {"max_dt": 0.05},
    "forcing": {"u": {"kind": "stochastic", "power": 0.1, "band": [1, 3], "correlation_time": 0.5}},
    "output": {"series": {"every": "1 step"}},
}
START = samples.flow_on(samples.N)
U = np.array([START[name] for name in ("ux", "uy", "uz")])


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Each test has a directory of its own, and the environment that MPI needs."""
    monkeypatch.chdir(tmp_path)
    for name, value in harness.MPI_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


@functools.cache
def has_gpu():
    return "GPU 0" in harness.whorl("info").stdout


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    """The override that picks each device in turn."""
    if request.param == "gpu" and not has_gpu():
        pytest.skip("no GPU")
    return {"run.device": request.param}


def in_memory(overrides=None):
    return whorl.Simulation(DECK, overrides, write=False)


def stored(path):
    """The numbers in an HDF5 file: its datasets, and the attributes that are not text."""
    with h5py.File(path) as file:
        items = {"/": file}
        file.visititems(items.__setitem__)
        found = {name: item[()] for name, item in items.items() if isinstance(item, h5py.Dataset)}
        for name, item in items.items():
            found |= {f"{name}@{key}": value for key, value in item.attrs.items()}
    return {key: value for key, value in found.items() if np.asarray(value).dtype.kind in "fciu"}


def projected(u, dealias="cube"):
    """Truncates and projects a vector field of the sample box, with numpy."""
    mz, my, mx = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in samples.N[::-1]), indexing="ij")
    m, n = np.array([mx, my, mz]), np.reshape(samples.N, (3, 1, 1, 1))
    retained = {
        "cube": np.all(3 * abs(m) < n, axis=0),
        "phase-shift": 9 * np.sum((m / n) ** 2, axis=0) < 2,
    }[dealias]
    k = 2 * np.pi * m / np.reshape(samples.LENGTH, (3, 1, 1, 1))
    modes = np.fft.fftn(u, axes=(1, 2, 3)) * retained
    modes -= k * np.sum(k * modes, axis=0) / np.maximum(np.sum(k**2, axis=0), 1e-300)
    return np.fft.ifftn(modes, axes=(1, 2, 3)).real


def run_script(text, *, ranks=1, status=0):
    """Runs Python in a process of its own, with these modules in reach."""
    Path("script.py").write_text(textwrap.dedent(text))
    launcher = [harness.MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    done = subprocess.run(
        [*launcher, sys.executable, "script.py"],
        capture_output=True,
        text=True,
        timeout=240,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done
