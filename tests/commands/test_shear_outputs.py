"""The outputs of a sheared run, and the fields that it reads, are in the laboratory's frame."""

import h5py
import numpy as np
import pytest

from flows import BOX, field, rough_field, run_in, write_deck
from harness import RUN, checkpoints, refusal, relative_error, table, whorl
from sheared import ShearedFlow

POINTS = [[1, 2, 3], [-4, 0.5, 9]]
DECK = {
    "grid": {"n": [10, 9, 11], "length": BOX},
    "physics": {"viscosity": 0.01, "shear": 15},
    "initial": {"u": rough_field()},
    "define": {"weighted": "cos(x) * ddz(u.x)", "lap_of_product": "lap(u.x * u.y)"},
    "diagnostics": {"along_x": {"kind": "profile", "of": "weighted", "along": "x", "every": 1}},
    "time": {"dt": 0.01, "end": 0.07},
    "output": {
        "snapshots": {
            "every": 1,
            "precision": "double",
            "fields": ["u", "vorticity", "pressure", "dissipation", "weighted", "lap_of_product"],
        },
        "spectra": {"every": 1},
        "probes": {"every": 1, "points": POINTS},
    },
}


def last_snapshot(run=RUN):
    return sorted((run / "snapshots").iterdir())[-1]


def last_rows(name, run=RUN):
    rows = table(name, run)
    return {column: values[rows["step"] == rows["step"][-1]] for column, values in rows.items()}


@pytest.mark.parametrize(
    ("ranks", "overrides"),
    [(1, []), (4, ["run.ranks=[2,2]", "physics.speed=0"])],
    ids=["built-in", "formulas-on-pencils"],
)
def test_outputs_are_those_of_the_laboratory(ranks, overrides, device):
    write_deck(None, **DECK)
    whorl("run", "a.toml", device, *overrides, ranks=ranks)
    flow = ShearedFlow.of_checkpoint(DECK, ["u"], RUN)
    u = flow.modes["u"]
    slopes = flow.in_laboratory(flow.gradient(u))
    expected = {
        "uy": flow.in_laboratory(u[1]),
        "vorticity_y": slopes[0, 2] - slopes[2, 0],
        "pressure": flow.in_laboratory(flow.pressure()),
        "dissipation": 0.01 * ((slopes + slopes.swapaxes(0, 1)) ** 2).sum(axis=(0, 1)) / 2,
        "weighted": np.cos(np.arange(10) * 0.6) * slopes[0, 2],
        "lap_of_product": flow.in_laboratory(-flow.k2 * flow.product(np.multiply, u[0], u[1])),
    }
    with h5py.File(last_snapshot()) as file:
        assert file.attrs["strain"] == pytest.approx(15 * 0.07 - 1.5)
        for name, values in expected.items():
            assert relative_error(file[name][()], values) < 1e-13, name

    profile = last_rows("diagnostics/along_x")["mean"]
    assert relative_error(profile, expected["weighted"].mean(axis=(0, 1))) < 1e-12
    assert relative_error(last_rows("probes")["ux"], flow.at(u[0], POINTS)) < 1e-13

    spectra, width = last_rows("spectra"), 2 * np.pi / 6
    shells = np.floor(np.sqrt(flow.k2) / width + 0.5).astype(int)[flow.retained]
    by_mode = {
        "kinetic_energy": (abs(u) ** 2).sum(axis=0) / 2,
        "kinetic_production": -15 * (u[0] * u[2].conj()).real,
    }
    for name, parts in by_mode.items():
        density = np.bincount(shells, parts[flow.retained], len(spectra["k"])) / width
        assert relative_error(spectra[name], density) < 1e-13


def test_a_snapshot_of_a_leaning_box_is_analysed_as_the_run_measured_it():
    write_deck(None, **DECK)
    whorl("run", "a.toml")
    for source in (last_snapshot(), checkpoints()[-1]):
        whorl("analyse", source, "output.spectra.every=1", "output.directory=again", "--overwrite")
        for name in ("kinetic_energy", "kinetic_transfer", "kinetic_production"):
            again, own = last_rows("spectra", "again")[name], last_rows("spectra")[name]
            assert relative_error(again, own) < 1e-13


def test_a_file_is_read_only_into_a_box_with_its_own_strain():
    write_deck(None, **DECK)
    whorl("run", "a.toml")
    for path in (last_snapshot(), checkpoints()[-1]):
        term = f'{{kind="file", path="{path}"}}'
        assert "a strain of -0.45" in refusal("check", "a.toml", f"initial.u={term}")
        run_in("twice", "--overwrite", "--from", RUN, f"perturb.u={term}")
        assert relative_error(field("u", "twice"), 2 * field("u")) < 1e-14
    assert "different strains" in refusal("compare", *checkpoints()[:2])
