import re
import shutil
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest

from flows import field
from harness import ROOT, checkpoints, contents, modes, refusal, relative_error, to_points, whorl
from reference import Flow

CASES = ROOT / "regression/cases"


@pytest.fixture
def suite():
    shutil.copytree(CASES / "navier-stokes", "suite/one")
    return Path("suite")


def test_the_cases_pass_and_leave_nothing_behind(device):
    before = contents()
    shown = whorl("regress", device, ranks=2).stdout
    assert shown.count(" ok ") == len(list(CASES.iterdir()))
    assert contents() == before


def test_a_small_change_fails_until_the_fields_are_updated(suite):
    deck = suite / "one/deck.toml"
    deck.write_text(deck.read_text().replace("2e-3", "2.00001e-3"))
    assert re.search("one +FAILED", whorl("regress", suite, status=1).stdout)
    assert re.search(r"moved by \d.\de-0[67]", whorl("regress", suite, "--update").stdout)
    whorl("regress", suite)


def test_particles_must_match_although_the_flow_does():
    shutil.copytree(CASES / "particles", "suite/one")
    for change, complaint in {
        "particles.drops.response_time=0.0500001": "error",
        "particles.tracers.count=59": "other particles than the stored result: tracers",
        "particles.pairs=": "other particles than the stored result: pairs",
    }.items():
        assert re.search(f"FAILED.*{complaint}", whorl("regress", "suite", change, status=1).stdout)


def test_a_case_without_its_stored_field_fails(suite):
    (suite / "one/expected.h5").unlink()
    assert "FAILED" in whorl("regress", suite, status=1).stdout


def test_bad_suites_and_requests_are_refused(suite):
    assert "takes no overrides" in refusal("regress", suite, "--update", "run.device=cpu")
    assert "did you mean" in refusal("regress", suite, "run.devcie=cpu")
    assert "holds no case" in refusal("regress", suite / "one")
    assert "needs the directory" in refusal("regress", "--update")
    assert "not a directory" in refusal("regress", "nowhere")


def test_a_case_takes_as_many_ranks_as_it_has_work_for(suite):
    deck = suite / "one/deck.toml"
    deck.write_text(deck.read_text().replace("[32, 27, 22]", "[4, 4, 4]").replace("0.3", "1"))
    assert "on 4 ranks" in whorl("regress", suite, "--update", ranks=5).stdout


def test_the_cases_are_small():
    assert sum(path.stat().st_size for path in CASES.rglob("*")) < 3e6


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda path: path.name)
def test_a_case_is_nonlinear_to_the_cut_off_and_hardly_amplifies_round_off(case):
    whorl("run", case / "deck.toml", "output.directory=plain", "run.device=cpu")
    first, last = (modes(path) for path in checkpoints("plain"))
    assert relative_error(np.abs(last), np.abs(first)) > 0.1
    assert np.linalg.norm(last[..., -1]) > 0.01 * np.linalg.norm(last)

    noise = np.random.default_rng(1).normal(size=(3, 64, 64, 64))
    with h5py.File("noise.h5", "w") as file:
        file["ux"], file["uy"], file["uz"] = 1e-9 * noise
    nudge = 'initial.u.9={kind="file", path="noise.h5"}'
    whorl("run", case / "deck.toml", nudge, "output.directory=nudged", "run.device=cpu")
    start, end = (modes(path) for path in checkpoints("nudged"))
    assert relative_error(end, last) < 100 * relative_error(start, first)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "tolerance"), [("phase-shift-exact", 1e-13), ("half", 1e-13), ("phase-shift", 3e-4)]
)
def test_a_stored_field_is_what_numpy_gets_without_aliasing(name, tolerance):
    """phase-shift keeps a small part of the aliases, which numpy does not form."""
    path = CASES / name / "deck.toml"
    deck = tomllib.loads(path.read_text())
    whorl("run", path, "time.steps=0", "output.directory=start", "run.device=cpu")
    n, dt = deck["grid"]["n"], deck["time"]["dt"]
    flow = Flow(deck, {key: to_points(field(key, "start"), n) for key in deck["initial"]})
    for step in range(deck["time"]["steps"]):
        flow = flow.after_step(step * dt, dt)
    for key, expected in flow.fields.items():
        stored = to_points(field(key, path.with_name("expected.h5")), n)
        assert relative_error(stored, expected) < tolerance, key
