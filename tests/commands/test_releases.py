"""The program opens, resumes and restarts the runs that every release has stored."""

import re
from pathlib import Path

import h5py
import numpy as np

from harness import checkpoints, relative_error, series, table, whorl
from releases import each_stored_run


def fields_of(checkpoint):
    """Every field, and every stored state of a force."""
    with h5py.File(checkpoint) as file:
        groups = [file[name] for name in ("spectral", "forcing") if name in file]
        return {dataset.name: dataset[()] for group in groups for dataset in group.values()}


def assert_same_fields(checkpoint, expected, tolerance, group="/"):
    found = fields_of(checkpoint)
    for name, modes in fields_of(expected).items():
        if name.startswith(group):
            assert relative_error(found[name], modes) < tolerance, name


def assert_went_on_as_the_release_did(run, stored):
    assert_same_fields(checkpoints(run)[-1], checkpoints(stored.continued)[-1], stored.tolerance)
    for name in ("series", "spectra"):
        found = table(name, run)
        for column, expected in table(name, stored.continued).items():
            scale = max(1, np.nanmax(abs(expected)))
            np.testing.assert_allclose(
                found[column], expected, rtol=0, atol=stored.tolerance * scale, err_msg=column
            )

    for path in stored.path.glob("*.csv"):
        found = table(path.stem, run)
        assert found["step"][-1] == 12
        for column, earlier in table(path.stem, stored.path).items():
            np.testing.assert_array_equal(found[column][: len(earlier)], earlier, column)
    for sequence in ("snapshots", "slices"):
        listed = re.findall(r"step-0*(\d+)\.h5", (run / f"{sequence}.xdmf").read_text())
        assert set(listed) == {"0", "6", "12"}
    assert (run / "log.txt").read_text().startswith((stored.path / "log.txt").read_text())


@each_stored_run
def test_a_stored_run_resumes_with_its_unchanged_deck(stored):
    run = stored.copy_here()
    shown = whorl("run", stored.deck.name, "--resume").stdout
    assert re.findall("^changed +(.*)", shown, re.MULTILINE) == ["time.steps: 6 -> 12"]
    assert_went_on_as_the_release_did(run, stored)


@each_stored_run
def test_a_stored_run_restarts_on_other_ranks_without_its_inputs(stored):
    run = stored.copy_here()
    Path("pattern.h5").unlink()
    whorl("restart", run, "time.steps=12", ranks=2)
    assert_went_on_as_the_release_did(run, stored)
    with h5py.File(checkpoints(run)[-1]) as file:
        assert re.findall(r"time.steps: (.*)", file["history"][()].decode()) == [
            "0 -> 6",
            "6 -> 12",
        ]


@each_stored_run
def test_stored_checkpoints_and_snapshots_serve_as_initial_fields_and_compare(stored):
    stored.copy_here()
    checkpoint = checkpoints(stored.path)[-1]
    snapshot = stored.path / "snapshots" / checkpoint.name
    energies = {name: c[-1] for name, c in series(stored.path).items() if name.endswith("_energy")}
    with h5py.File(checkpoint) as file:
        fields = {re.sub("^([ub])[xyz]$", r"\1", name) for name in file["spectral"]}
        time = file.attrs["time"]

    for source in (checkpoint, snapshot):
        initial = [f'initial.{field}={{kind="file", path="{source}"}}' for field in fields]
        run = Path(source.parent.name)
        whorl("run", stored.deck.name, *initial, "time.steps=0", f"output.directory={run}")
        assert_same_fields(checkpoints(run)[0], checkpoint, stored.tolerance, "/spectral")
        for name, energy in energies.items():
            np.testing.assert_allclose(series(run)[name], energy, rtol=stored.tolerance)

        shown = whorl("compare", source, run / source.parent.name / "step-000000000.h5", status=1)
        assert f"the times differ: {time} and 0" in shown.stdout
        errors = re.findall(r"^\w+ +(\d\S+) +\d\S+", shown.stdout, re.MULTILINE)
        assert len(errors) >= len(fields)
        assert max(map(float, errors)) < stored.tolerance
