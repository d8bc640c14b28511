"""Reads the files of particles, and gives the paths that they should take in an ABC flow."""

from pathlib import Path

import h5py
import numpy as np

from flows import write_deck
from harness import RUN
from recorded import files

ABC = np.array([1.0, 0.8, 0.6])
START = [[0.3, 1.1, 2.5], [6.2, 0.05, 4.0], [-3.0, 9.0, 0.7], [0, 0, 0]]


def frame(name="p", number=-1, run=RUN):
    """The datasets and the attributes of one file of a set."""
    with h5py.File(files(f"particles/{name}", run)[number]) as file:
        return {key: data[()] for key, data in file.items() if key != "deck"} | dict(file.attrs)


def everything_of(run=RUN):
    """All that the particles' files hold, but for the decks, which name the directory."""
    found = {}
    for path in Path(run).glob("particles/**/*.*"):
        key = str(path.relative_to(run))
        if path.suffix == ".h5":
            with h5py.File(path) as file:
                found[key] = {name: file[name][()].tobytes() for name in file if name != "deck"}
        else:
            found[key] = path.read_text()
    return found


def abc_velocity(points):
    a, b, c = ABC
    x, y, z = np.transpose(points)
    parts = [a * np.sin(z) + c * np.cos(y), b * np.sin(x) + a * np.cos(z)]
    return np.transpose([*parts, c * np.sin(y) + b * np.cos(x)])


def write_abc_deck(n, viscosity, time, **sets):
    """This flow keeps its shape, and decays as exp(-viscosity t)."""
    a, b, c = ABC
    value = [f"{a}*sin(z) + {c}*cos(y)", f"{b}*sin(x) + {a}*cos(z)", f"{c}*sin(y) + {b}*cos(x)"]
    write_deck(
        n,
        physics={"viscosity": viscosity},
        initial={"u": {"kind": "formula", "value": value}},
        time=time,
        particles={name: {"every": 100} | keys for name, keys in sets.items()},
    )


def abc_path(start, end, viscosity=0, tau=0, gravity=(0, 0, 0), steps=2000):
    """Positions, velocities and accelerations at the end, by RK4 with short steps."""

    def rate(t, state):
        u = np.exp(-viscosity * t) * abc_velocity(state[0])
        return np.array([state[1], (u - state[1]) / tau + gravity] if tau else [u, 0 * u])

    state, h = np.array([start, abc_velocity(start)], float), end / steps
    for t in h * np.arange(steps):
        k1 = rate(t, state)
        k2 = rate(t + h / 2, state + h / 2 * k1)
        k3 = rate(t + h / 2, state + h / 2 * k2)
        state = state + h / 6 * (k1 + 2 * k2 + 2 * k3 + rate(t + h, state + h * k3))
    velocity, acceleration = rate(end, state)
    if not tau:
        ahead, behind = (rate(end + d, state + d * rate(end, state))[0] for d in (1e-5, -1e-5))
        acceleration = (ahead - behind) / 2e-5
    return state[0], velocity, acceleration
