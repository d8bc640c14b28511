"""Reads the outputs of a run, and describes the runs whose outputs many tests share."""

from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np

from flows import BOX, constant_power, formula, random_field, rough_field, toml
from harness import RUN, table, whorl
from reference import Flow

TABLES = ("spectra", "statistics", "pdfs", "structure_functions", "profiles", "probes")
FOLDERS = ("snapshots", "slices")
OUTPUTS = TABLES + FOLDERS


def files(folder, run=RUN):
    return sorted(Path(run).glob(f"{folder}/step-*.h5"))


def arrays(path):
    """The fields of a snapshot or slice."""
    with h5py.File(path) as file:
        return {name: dataset[()] for name, dataset in file.items() if dataset.ndim == 3}


def attributes(path):
    with h5py.File(path) as file:
        return dict(file.attrs)


def frames(folder, run=RUN):
    """The grids of an .xdmf file, one for each time."""
    return ElementTree.parse(Path(run) / f"{folder}.xdmf").findall("Domain/Grid/Grid")


def steps_of(name, run=RUN):
    """The steps at which an output was written. A sequence must list just the folder's files."""
    if name in FOLDERS:
        sources = (frame.find("Attribute/DataItem").text for frame in frames(name, run))
        assert [Path(run, source.split(":")[0]) for source in sources] == files(name, run)
        return [int(path.stem.removeprefix("step-")) for path in files(name, run)]
    steps = table(name, run)["step"].astype(int)
    assert list(steps) == sorted(steps)
    written, rows = np.unique(steps, return_counts=True)
    assert len(set(rows)) <= 1
    return written.tolist()


def written(run=RUN):
    """All that the outputs hold, but for the decks, which name the directory."""
    texts = [path for kind in ("*.csv", "*.xdmf", "diagnostics/*") for path in Path(run).glob(kind)]
    found = {str(path.relative_to(run)): path.read_bytes() for path in texts}
    for folder in FOLDERS:
        for path in Path(run).glob(f"{folder}/*"):
            found[f"{folder}/{path.name}"] = {key: f.tobytes() for key, f in arrays(path).items()}
    return found


def every(cadence, names=OUTPUTS):
    """Overrides that give outputs a cadence, and keep them small."""
    more = {"pdfs": ["output.pdfs.bins=4"], "probes": ["output.probes.points=[[1,2,3],[0,0,0.5]]"]}
    return [
        key for name in names for key in (f"output.{name}.every={cadence}", *more.get(name, []))
    ]


def deck_of(n, physics, forcing, length=BOX, dealias="cube", dye=True):
    """Every field is of order one, and has a mean and energy up to the cut-off."""
    names = {"mhd": "u b", "hall-mhd": "u b", "boussinesq": "u theta"}
    fields = names.get(physics["equations"], "u").split() + ["dye"] * dye
    means = {"u": [0.2, -0.1, 0.3 * (n[2] > 1)], "b": [0.1, 0.2, 0], "theta": 0.3, "dye": 1}
    noise = rough_field() if dealias.startswith("phase-shift") else random_field(peak=3)
    return {
        "grid": {"n": n, "length": length, "dealias": dealias},
        "physics": {"viscosity": 0.02} | physics,
        "scalars": {"dye": {"diffusivity": 0.03, "mean_gradient": [0.3, -0.2, 0.5]}} if dye else {},
        "initial": {name: [noise, formula(means[name])] for name in fields},
        "forcing": forcing,
        "time": {"steps": 3, "dt": 0.01},
    }


def with_rule(deck, dealias):
    return deck | {"grid": deck["grid"] | {"dealias": dealias}}


def with_salt(deck):
    """The same deck with one more scalar."""
    salt = {"diffusivity": 0.01, "mean_gradient": [0, 0.4, 0]}
    return deck | {
        "scalars": deck["scalars"] | {"salt": salt},
        "initial": deck["initial"] | {"salt": rough_field()},
    }


ABC = {"kind": "abc", "coefficients": [0.5, 0.4, 0.3], "envelope": "1 + t"}
FORCED = {"u": [constant_power(0.3), ABC], "dye": [constant_power(0.2)]}
FLUID = {"equations": "navier-stokes"}
SPINNING = {"rotation": [0.3, -0.5, 0.8], "hyperviscosity": 1e-3, "drag": 0.2, "drag_order": 1}
MHD = {"equations": "mhd", "resistivity": 0.04, "mean_field": [0.4, 0.3, -0.6]}
HALL = MHD | SPINNING | {"equations": "hall-mhd", "hall_length": 0.2}
BUOYANT = SPINNING | {"equations": "boussinesq", "diffusivity": 0.04, "stratification": 2}

ROTATING_DECK = deck_of([16, 13, 12], FLUID | SPINNING, FORCED)
HALL_DECK = deck_of([15, 14, 11], HALL, FORCED | {"b": [ABC]})
BUOYANT_DECK = deck_of([22, 9, 13], BUOYANT, FORCED | {"theta": [constant_power()]}, [5, 4, 7])
SPHERE_DECK = deck_of([18, 15, 12], MHD, FORCED, dealias="sphere")
TALL_DECK = deck_of([10, 7, 53], FLUID, FORCED, [4, 5, 6])
PLANE_DECK = deck_of([40, 21, 1], FLUID, {"u": [constant_power()]}, [6, 5, 9], dye=False)
SHIFTED_DECK = with_salt(deck_of([15, 14, 11], HALL, FORCED | {"b": [ABC]}, dealias="phase-shift"))
SHIFTED_PLANE_DECK = deck_of([30, 21, 1], FLUID, {}, [6, 5, 9], "phase-shift", dye=False)
EXACT_DECK = with_salt(deck_of([16, 9, 13], BUOYANT, FORCED, [5, 4, 7], "phase-shift-exact"))
EXACT_RK3_DECK = deck_of([12, 15, 9], MHD, FORCED, dealias="phase-shift-exact")
EXACT_RK3_DECK["time"]["scheme"] = "rk3"
HALF_DECK = deck_of([20, 13, 12], MHD, FORCED, dealias="half")

# The deck, the ranks, the precision, and the slice's axis, coordinate and index.
CASES = {
    "rotating": (ROTATING_DECK, [1, 1], "double", ("z", 1.6, 5)),
    "hall": (HALL_DECK, [1, 1], "double", ("x", 2.7, 7)),
    "hall-slabs": (HALL_DECK, [3, 1], "double", ("y", 3.0, 8)),
    "hall-single": (HALL_DECK, [1, 2], "single", ("z", 3.95, 0)),
    "boussinesq-pencils": (BUOYANT_DECK, [2, 3], "double", ("y", 3.4, 8)),
    "sphere-pencils": (SPHERE_DECK, [2, 2], "double", ("x", 5.6, 17)),
    "several-planes-to-a-chunk": (TALL_DECK, [1, 1], "double", ("z", 5.7, 50)),
    "plane": (PLANE_DECK, [1, 3], "double", ("z", 0, 0)),
    "phase-shift-hall-slabs": (SHIFTED_DECK, [3, 1], "double", ("y", 3.0, 8)),
    "phase-shift-plane": (SHIFTED_PLANE_DECK, [1, 2], "double", ("z", 0, 0)),
    "exact-boussinesq-pencils": (EXACT_DECK, [2, 2], "double", ("y", 3.4, 8)),
    "exact-rk3": (EXACT_RK3_DECK, [1, 1], "double", ("x", 2.6, 5)),
    "phase-shift-single": (SHIFTED_DECK, [1, 1], "single", ("z", 3.95, 0)),
    "exact-hall-slabs": (
        with_rule(SHIFTED_DECK, "phase-shift-exact"),
        [2, 1],
        "double",
        ("z", 0, 0),
    ),
    "phase-shift-boussinesq": (with_rule(EXACT_DECK, "phase-shift"), [1, 1], "double", ("z", 0, 0)),
    "half": (HALF_DECK, [1, 1], "double", ("z", 1.6, 5)),
}
# Only the long sweeps take these.
LONG_CASES = {
    "phase-shift-plane",
    "phase-shift-single",
    "exact-hall-slabs",
    "phase-shift-boussinesq",
    "half",
}
POINTS = [[0, 0, 0], [1.234, 4.321, 0.777], [5.9, 0.01, 3.99], [-1.5, 12.25, 100.5]]
BINS = 17


class Recording:
    """A short run with all outputs on, and the flow that its last snapshot holds."""

    def __init__(self, folder, deck, ranks, precision, plane, *overrides, snapshot_n=None):
        self.deck, self.precision, self.plane = deck, precision, plane
        self.tolerance = {"double": 1e-12, "single": 2e-5}[precision]
        self.run = folder / "run"
        self.names = list(deck["initial"])
        fields = [*self.names, "vorticity", "pressure", "q", "dissipation"]
        fields += ["current"] * ("b" in self.names)
        picture = {"fields": fields, "precision": "double"} | (
            {"n": snapshot_n} if snapshot_n else {}
        )
        further = {
            "pdfs": {"bins": BINS},
            "probes": {"points": POINTS},
            "snapshots": picture,
            "slices": picture | {"axis": plane[0], "at": plane[1]},
        }
        output = {name: {"every": "2 steps"} | further.get(name, {}) for name in OUTPUTS}
        tables = deck | {
            "output": output | {"directory": str(self.run)},
            "run": {"ranks": ranks, "precision": precision},
        }
        text = "".join(f"{name} = {toml(keys)}\n" for name, keys in tables.items() if keys)
        (folder / "a.toml").write_text(text)
        whorl("run", folder / "a.toml", *overrides, ranks=ranks[0] * ranks[1])

        self.snapshot = arrays(files("snapshots", self.run)[-1])
        self.slice = arrays(files("slices", self.run)[-1])
        self.series = {name: column[-1] for name, column in table("series", self.run).items()}
        self.flow = Flow(deck, {name: self.field(name) for name in self.names})

    def field(self, name):
        keys = [name + axis for axis in "xyz"] if name in ("u", "b") else [name]
        return np.array([self.snapshot[key] for key in keys])

    def last(self, name):
        """The rows of a table at the last step, without the step and the time."""
        columns = table(name, self.run)
        assert list(columns)[:2] == ["step", "time"]
        rows = columns.pop("step") == self.series["step"]
        assert set(columns.pop("time")[rows]) == {self.series["time"]}
        return {key: column[rows] for key, column in columns.items()}


def assert_same(values, expected, tolerance):
    """Errors are relative to the largest value, or to 0.1 where terms of order one cancel."""
    assert values.keys() == expected.keys()
    errors = {}
    for name, value in values.items():
        wanted = np.atleast_1d(expected[name])
        assert np.atleast_1d(value).shape == wanted.shape, name
        assert (np.isnan(value) == np.isnan(wanted)).all(), name
        value, wanted = np.nan_to_num(value), np.nan_to_num(wanted)
        errors[name] = abs(value - wanted).max() / max(abs(wanted).max(), 0.1)
    print(f"largest error {max(errors.values()):.1e}, in {max(errors, key=errors.get)}")
    assert {name: error for name, error in errors.items() if not error <= tolerance} == {}
