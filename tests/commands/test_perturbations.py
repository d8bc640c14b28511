"""[perturb] adds a field to those of a checkpoint exactly once, and initial.* cannot stand in."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    DECK,
    RUN,
    angles,
    checkpoint_steps,
    checkpoints,
    kill,
    modes,
    refusal,
    relative_error,
    series,
    start,
    to_points,
    wait_for_steps,
    whorl,
)

N = (16, 13, 12)
NOISE = 'perturb.u={kind="random", energy=0.01, peak=2, seed=3}'
SHEAR = 'perturb.u={kind="formula", value=["0.2*sin(2*pi*y/Ly)", 0, 0]}'
KEPT = RUN / "unperturbed-step-000000012.h5"


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    (folder / "a.toml").write_text(DECK)
    whorl("run", folder / "a.toml", f"output.directory={folder / 'a'}")
    return folder / "a"


@pytest.fixture(autouse=True)
def _earlier_run(_workspace, finished_run):
    shutil.copytree(finished_run, RUN)


def added(run, source=RUN):
    """What the first checkpoint of a run has more than its source, in real space."""
    return to_points(modes(checkpoints(run)[0]) - modes(source), N)


def times_added(run=RUN):
    with h5py.File(checkpoints(run)[-1]) as file:
        return file["history"][()].decode().count("added perturb.")


def assert_same_fields(run, other):
    assert modes(run).tobytes() == modes(other).tobytes()


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-14), ("single", 1e-6)])
def test_it_is_truncated_projected_and_added(precision, tolerance, device):
    # A gradient, a mode beyond the cut-off, a mean, and a shear.
    value = "sin(2*pi*x/Lx) + sin(12*pi*y/Ly) + 0.5 + sin(2*pi*z/Lz)"
    perturb = f'perturb.u={{kind="formula", value=["{value}", 0, 0]}}'
    more = ("output.directory=b", f"run.precision={precision}", device)
    shown = whorl("restart", RUN, perturb, *more, ranks=3).stdout
    _, _, z = angles(N)
    np.testing.assert_allclose(added("b"), [0.5 + np.sin(z), 0 * z, 0 * z], atol=tolerance)
    for cause in ("truncation", "projection to zero divergence"):
        assert f"{cause} removed {100 * 2 / 7:.3g}% of the energy of perturb.u" in shown


def test_every_initial_kind_serves_and_a_list_adds_up():
    _, y, z = angles(N)
    coarse = angles((8, 8, 8))[1]
    with h5py.File("f.h5", "w") as file:
        file["ux"], file["uy"], file["uz"] = 0 * coarse, 0 * coarse, np.cos(2 * coarse)
    terms = (
        'perturb.u.0={kind="abc", coefficients=[0.1, 0, 0]}',
        'perturb.u.1={kind="file", path="f.h5", amplitude=0.3}',
        f'perturb.u.2={{kind="file", path="{checkpoints()[-1]}", amplitude=-1}}',
    )
    whorl("run", "a.toml", "--from", RUN, *terms, "output.directory=b", ranks=2)
    expected = [0.1 * np.sin(z), 0.1 * np.cos(z), 0.3 * np.cos(2 * y)]
    np.testing.assert_allclose(to_points(modes("b"), N), expected, atol=1e-14)

    whorl("restart", RUN, NOISE, "output.directory=c")
    assert (added("c") ** 2).sum(axis=0).mean() / 2 == pytest.approx(0.01, rel=1e-12)


def test_other_fields_and_the_forces_keep_every_bit():
    Path("a.toml").write_text(
        DECK
        + '[scalars.dye]\ndiffusivity = 0.1\n[initial.dye]\nkind = "formula"\nvalue = 1\n'
        + '[[forcing.u]]\nkind = "stochastic"\npower = 0.1\nband = [1, 3]\ncorrelation_time = 1\n'
        + '[[forcing.u]]\nkind = "abc"\n'
    )
    whorl("run", "a.toml", "output.directory=whole")
    whorl("run", "a.toml", "time.steps=6", "--overwrite")
    whorl("restart", RUN, "time.steps=12", 'perturb.dye={kind="formula", value=2}')
    assert_same_fields(RUN, "whole")
    assert series()["dye_energy"][[6, -1]] == pytest.approx([0.5, 4.5])
    assert series()["dye_perturbed"][-1] == pytest.approx(4)
    assert "perturbed" not in series()


def test_the_budget_closes_across_each_perturbation():
    whorl("restart", RUN, SHEAR, "time.steps=14")
    whorl("restart", RUN, "time.steps=16")
    assert "gets it again" in whorl("restart", RUN, SHEAR, "time.steps=18").stdout
    assert times_added() == 2

    table = series()
    before = to_points(modes(KEPT), N)[0]
    shear = 0.2 * np.sin(angles(N)[1])
    first = ((before + shear) ** 2 - before**2).mean() / 2
    assert table["perturbed"][13:17] == pytest.approx([first] * 4, rel=1e-12)
    assert table["perturbed"][17] > 1.5 * first
    balance = table["kinetic_energy"] + table["dissipated"] - np.nan_to_num(table["perturbed"])
    assert np.ptp(balance) < 1e-4 * first


def test_a_job_script_adds_it_once_however_often_it_is_submitted():
    Path("b.toml").write_text(DECK + '[perturb.u]\nkind = "random"\nenergy = 0.01\npeak = 2\n')
    job = ("run", "b.toml", "--from", RUN, "--resume")
    whorl(*job, "time.steps=20", "output.directory=whole")
    whorl(*job, "time.steps=12")
    whorl(*job, "time.steps=14")
    whorl("restart", "runs/b", "time.steps=16")
    whorl(*job, "time.steps=18")
    whorl("restart", "runs/b", "time.steps=20", "output.directory=c")
    assert_same_fields("c", "whole")
    assert times_added("c") == 1

    assert "perturb.u.seed: 0 -> 1" in refusal(*job, "time.steps=20", "perturb.u.seed=1")
    whorl("restart", "runs/b", SHEAR, "time.steps=19")
    whorl(*job, "time.steps=20")
    assert times_added("runs/b") == 2


@pytest.mark.parametrize("again", [(), (NOISE,)], ids=["left out", "repeated"])
def test_a_kill_before_the_next_checkpoint_neither_loses_nor_doubles_it(again):
    original = checkpoints()[-1].read_bytes()
    whorl("restart", RUN, NOISE, "time.steps=20", "output.directory=whole")
    job = start("restart", RUN, NOISE, "time.steps=1e9")
    wait_for_steps(job, 14)
    kill([job.pid])
    job.communicate()
    assert checkpoint_steps()[-1] == 12

    whorl("restart", RUN, *again, "time.steps=20")
    assert_same_fields(RUN, "whole")
    assert series()["perturbed"][-1] == series("whole")["perturbed"][-1]
    assert KEPT.read_bytes() == original
    assert str(KEPT) in (RUN / "log.txt").read_text()


def test_the_unperturbed_checkpoint_outlives_pruning_and_further_perturbations():
    original = checkpoints()[-1]
    contents = original.read_bytes()
    whorl("restart", RUN, "perturb.u.kind=taylor-green", "time.steps=13", ranks=2)
    whorl("restart", original, NOISE, "time.steps=13", "--overwrite")
    whorl("restart", RUN, "time.steps=14", "output.checkpoints.keep=1")
    assert checkpoint_steps() == [14]
    assert KEPT.read_bytes() == contents
    assert relative_error(modes(KEPT.with_stem(KEPT.stem + "-2")), modes(KEPT)) > 0.1


def test_losing_it_with_a_damaged_checkpoint_is_reported():
    whorl("restart", RUN, NOISE, "time.steps=13", "output.checkpoints.keep=3")
    for path in checkpoints()[1:]:
        path.write_text("damaged")
    shown = whorl("restart", RUN).stdout
    assert re.search("perturb.u.energy = 0.01.* it is undone", shown)


def test_its_files_are_spared():
    first = checkpoints()[0]
    perturb = f'perturb.u={{kind="file", path="{first}", amplitude=0.1}}'
    whorl("restart", RUN, perturb, "time.steps=13", "output.checkpoints.keep=1")
    assert checkpoint_steps() == [0, 13]

    perturb = f'perturb.u={{kind="file", path="{checkpoints()[-1]}"}}'
    assert "own input" in refusal("restart", first, perturb, "--overwrite")
    elsewhere = shutil.copy(first, "first.h5")
    assert "own input" in refusal("run", "a.toml", "--from", elsewhere, perturb, "--overwrite")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("run", "a.toml", NOISE, "output.directory=b"), "[[initial.u]]"),
        (("run", "a.toml", NOISE, "output.directory=b", "--resume"), "name one with --from"),
        (("check", "a.toml", NOISE), "name one with --from"),
        (("run", "a.toml", NOISE, "--resume", "time.steps=20"), "use `whorl restart"),
        (("restart", RUN, NOISE), "no step would follow"),
        (("restart", RUN, "perturb.dye.kind=none"), "there is no field dye"),
        (("restart", RUN, 'perturb.u={kind="file", path="no.h5"}', "time.steps=20"), "no.h5"),
        (("restart", RUN, 'perturb.u={kind="formula", value=["1/x",0,0]}', "time.steps=20"), "1/x"),
        (("restart", RUN, NOISE, "perturb.u.energy=1e308", "time.steps=20"), "too large"),
    ],
)
def test_it_is_refused_before_anything_is_touched(arguments, complaint):
    assert complaint in refusal(*arguments)


def test_one_that_round_off_would_swallow_earns_a_warning():
    more = ("perturb.u.energy=1e-20", "run.precision=single", "output.directory=b")
    assert "warning: perturb.u is so weak" in whorl("restart", RUN, NOISE, *more).stdout


def test_check_counts_the_memory_that_reading_its_file_takes():
    with h5py.File("fine.h5", "w") as file:
        file["ux"] = np.zeros((12 * 16, 13 * 16, 16 * 16), "f4")
        file["uy"] = file["uz"] = file["ux"]  # links, which take no space

    def memory(*arguments):
        return re.search("# memory .*", whorl("check", "a.toml", *arguments).stdout)[0]

    term = 'u={kind="file", path="fine.h5"}'
    assert memory("--from", RUN, f"perturb.{term}") == memory(f"initial.{term}") != memory()


@pytest.mark.parametrize(
    "command",
    [("restart", RUN), ("run", "a.toml", "--from", RUN), ("check", "a.toml", "--from", RUN)],
)
def test_a_new_initial_field_in_place_of_a_stored_one_earns_a_warning(command):
    dye = ("scalars.dye.diffusivity=1", 'initial.dye={kind="formula", value=1}')
    shown = whorl(*command, "initial.u.0.amplitude=2", *dye, "output.directory=b").stdout
    assert re.findall(r"warning: (initial\S+).*(perturb\S+).*(time.start)", shown) == [
        ("initial.u", "perturb.u", "time.start")
    ]
    assert set(re.findall(r"changed +initial\.(\w+)", shown)) == {"dye"}


def test_a_deck_that_repeats_or_omits_the_initial_field_earns_none():
    for more in ((), ("initial=",)):
        assert "warning" not in whorl("check", "a.toml", "--from", RUN, *more).stdout
