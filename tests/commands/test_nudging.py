"""Nudging relaxes a band of a field towards a file, or towards the snapshots of a run."""

import re
import shutil
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np
import pytest

from flows import BOX, field, formula, random_field, run_in, wavenumbers, write_deck
from harness import angles, checkpoints, refusal, relative_error, series, sweep, whorl

DYE = {"dye": {"diffusivity": 0.05}}
TIMES = [0, 0.13, 0.2, 0.47, 0.6]


def nudging(path="reference", rate=5, **keys):
    return {"kind": "nudging", "path": path, "rate": rate, **keys}


def snapshots():
    return sorted(Path("reference/snapshots").glob("*.h5"))


def make_reference(*overrides, times=TIMES):
    """A flow that stirs a dye. It keeps a checkpoint at the time of each snapshot."""
    write_deck(
        [12, 10, 9],
        BOX,
        physics={"viscosity": 0.02},
        scalars=DYE,
        initial={"u": random_field(), "dye": random_field()},
        time={"end": times[-1], "align": "outputs"},
        output={
            "snapshots": {"times": times, "precision": "double", "fields": ["u", "dye"]},
            "checkpoints": {"times": times, "keep": "all"},
        },
    )
    run_in("reference", *overrides)


def write_nudged_deck(n=(12, 10, 9), forcing=None, **tables):
    defaults = {
        "physics": {"viscosity": 0.02},
        "scalars": DYE,
        "initial": {"u": random_field(seed=1)},
        "forcing": forcing or {"u": nudging(band=[0, 3]), "dye": nudging(rate=2)},
        "time": {"end": 0.6},
    }
    write_deck(n, BOX, **(defaults | tables))


@pytest.mark.parametrize(
    ("rate", "n", "keys", "ranks"),
    [
        (5, (12, 10, 9), ["time.max_dt=0.04"], 1),
        (1000, (12, 10, 9), [], 1),
        (5, (15, 12, 16), ["time.dt=0.04", "grid.dealias=phase-shift", "terms.dye=0*dye"], 3),
    ],
)
def test_a_scalar_at_rest_follows_the_exact_solution(rate, n, keys, ranks, device):
    """Between two snapshots, dc/dt = -(D k^2 + rate) c + rate (a + b t) in the band."""
    make_reference()
    write_nudged_deck(n, {"dye": nudging(rate=rate, band=[1.1, 3])}, initial={})
    run = run_in("a", device, *keys, ranks=ranks)

    references = [field("dye", path) for path in checkpoints("reference")]
    k = wavenumbers(references[0], BOX)
    decay = 0.05 * k**2 + rate
    exact = 0
    for (a, b), span in zip(pairwise(references), np.diff(TIMES), strict=True):
        lag = (b - a) / span / decay
        exact = rate / decay * (b - lag) + (exact - rate / decay * (a - lag)) * np.exp(
            -decay * span
        )
    exact *= (k >= 1.1) & (k <= 3)

    found = field("dye", run)
    mz, my = (np.rint(np.fft.fftfreq(size) * size).astype(int) for size in exact.shape[1:3])
    assert relative_error(found[:, mz[:, None], my, : exact.shape[3]], exact) < 3e-5
    rows = series(run)
    assert np.min(abs(rows["time"][:, None] - TIMES), axis=0) == pytest.approx(0, abs=1e-14)
    assert rows["dye_energy"] == pytest.approx(
        rows["dye_injected"] - rows["dye_dissipated"], abs=3e-3 * rows["dye_energy"].max()
    )


def test_a_file_is_projected_for_the_velocity_alone_and_the_checkpoint_keeps_it():
    x, y, _ = angles((20, 20, 1))
    np.save("r.npy", np.array([np.sin(x) + np.sin(y), 0 * x, np.cos(2 * y)]))
    force = nudging("r.npy", rate=1, axes="czyx", amplitude=2)
    write_deck(
        [12, 12, 1],
        fields={"v": {"kind": "vector", "rate": "0 * v"}},
        forcing={"u": force, "v": force},
        time={"end": 1, "dt": 0.05},
    )
    run_in("whole")
    run_in("split", "time.end=0.5")
    Path("r.npy").unlink()
    whorl("restart", "split", "time.end=1")
    rows = series("split")
    reached = (1 - np.exp(-rows["time"])) ** 2
    assert rows["kinetic_energy"] == pytest.approx(2 * reached, rel=1e-5)
    assert rows["v_energy"] == pytest.approx(3 * reached, rel=1e-5)
    assert np.array_equal(field("u", "split"), field("u", "whole"))


def test_a_fast_reference_shortens_the_step_of_a_fluid_at_rest():
    write_deck(12, initial={"u": random_field(1e6)})
    (reference,) = checkpoints(run_in("reference"))
    force = nudging(str(reference), rate=1)
    write_deck(12, physics={"viscosity": 1}, forcing={"u": force}, time={"end": 0.08})
    fine = run_in("fine", "time.dt=5e-4")
    assert relative_error(field("u", run_in("a")), field("u", fine)) < 1e-3


def test_a_nudged_flow_synchronises_with_its_reference_beyond_the_band():
    flow = {"physics": {"viscosity": 0.05}, "time": {"end": 12, "dt": 0.05}}
    drive = {"kind": "taylor-green", "amplitude": 0.5}
    output = {"snapshots": {"every": 0.2}}
    write_deck(16, initial={"u": random_field()}, forcing={"u": drive}, output=output, **flow)
    truth = field("u", run_in("reference"))
    forcing = {"u": [drive, nudging(band=[0, 2.5])]}
    write_deck(16, initial={"u": random_field(seed=1)}, forcing=forcing, **flow)
    nudged, free = field("u", run_in("nudged")), field("u", run_in("free", "forcing.u.1.rate=0"))

    is_beyond = wavenumbers(truth) > 2.5
    assert relative_error(free * is_beyond, truth * is_beyond) > 0.5
    assert relative_error(nudged * is_beyond, truth * is_beyond) < 0.01
    assert relative_error(nudged, truth) < 0.002


@pytest.mark.parametrize("precision", sweep(["double", "single"], 1))
def test_a_restart_on_or_between_snapshots_is_exact_and_so_is_an_analysis(precision, device):
    make_reference()
    forcing = {"u": [nudging(band=[0, 3]), {"kind": "linear", "energy": 0.4}], "dye": nudging()}
    write_nudged_deck(forcing=forcing)
    keys = (device, f"run.precision={precision}")
    whole = series(run_in("whole", *keys))
    on_snapshot = int(whole["step"][np.isclose(whole["time"], 0.2)][0])
    run_in("split", *keys, f"time.steps={on_snapshot}", "output.checkpoints.keep=all")
    whorl("restart", "split", f"time.steps={on_snapshot + 1}")
    whorl("restart", "split", "time.steps=")
    np.testing.assert_equal(series("split"), whole)
    for name in ("u", "dye"):
        assert np.array_equal(field(name, "split"), field(name, "whole"))

    whorl("analyse", "split")
    found = series("split/analysis")
    expected = whole["dye_injection"][found["step"].astype(int)]
    assert len(expected) == 4
    assert found["dye_injection"] == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("end", [0.2, 0.3], ids=["on a snapshot", "between two"])
def test_a_restart_warns_if_its_reference_run_has_been_replaced(end):
    make_reference()
    write_nudged_deck()
    run_in("first", f"time.end={end}")
    shutil.copytree("first", "second")
    assert "not the one" not in whorl("restart", "first", "time.end=0.6", ranks=3).stdout

    shutil.rmtree("reference")
    make_reference("initial.u.seed=7")
    log = whorl("restart", "second", "time.end=0.6").stdout
    assert "warning: the reference of forcing.u is not the one that the run has followed" in log


def test_a_run_that_outlasts_its_reference_stops_with_a_checkpoint_and_can_go_on():
    make_reference("time.end=0.2")
    write_nudged_deck(time={"steps": 1000, "end": 0.6})
    stderr = whorl("run", "a.toml", "output.directory=a", status=1).stderr
    assert "cover only t = 0 to 0.2, and this run goes on from t = 0.2" in stderr
    with h5py.File(checkpoints("a")[-1]) as file:
        assert file.attrs["time"] == pytest.approx(0.2, rel=1e-14)
    whorl("restart", "reference", "time.end=0.6")
    whorl("restart", "a")
    assert np.array_equal(field("u", "a"), field("u", run_in("whole")))


def test_a_reference_that_cannot_serve_is_refused_before_the_run():
    make_reference()
    write_nudged_deck()
    for override, message in {
        "time.end=0.7": "cover only t = 0 to 0.6, and this run goes to t = 0.7",
        "time.start=-1": "this run is at t = -1",
        "grid.length=[6,5,5]": "its box is 6 x 5 x 4",
        "forcing.dye.dataset=ink": "it has no field ink",
        "forcing.u.path=reference/checkpoints": "holds 0 snapshots",
        "forcing.u.band=[0.1,0.2]": "holds no mode",
        "time.dt=0.5": "time.dt times the rate of forcing.u is 2.5",
    }.items():
        assert message in refusal("check", "a.toml", override)
    own = ("output.directory=reference", "forcing.u.path=reference/snapshots/", "--overwrite")
    assert "towards its own directory" in refusal("run", "a.toml", *own)

    damaged = snapshots()[3]
    damaged.write_bytes(damaged.read_bytes()[:-100])
    assert f"{damaged} cannot serve" in refusal("run", "a.toml", ranks=2)
    whorl("check", "a.toml", "time.end=0.2")
    damaged.unlink()
    assert f"{damaged} cannot serve as the reference: it is missing" in refusal("run", "a.toml")
    Path("reference/snapshots.xdmf").unlink()
    whorl("check", "a.toml")
    shutil.copy(snapshots()[0], damaged)
    assert "must ascend" in refusal("check", "a.toml")


def test_what_keeps_a_field_from_its_reference_earns_a_warning():
    make_reference()
    write_nudged_deck((24, 10, 9), initial={"dye": formula("1")}, time={"dt": 0.11, "steps": 1})
    log = whorl("run", "a.toml").stdout
    assert "warning: time.dt times the rate of forcing.u is 0.55" in log
    assert "warning: the mean of dye differs from that of its reference by 1," in log
    assert "warning: the band of forcing.dye has modes that the 12 x 10 x 9 points" in log
    assert log.count("warning: the ") == 2


def test_so_do_modes_beyond_the_cut_off_of_the_reference_run_or_of_a_saved_copy():
    """The snapshots have points enough for mx = 4, but their run stopped at mx = 3."""
    make_reference()
    for path in ("reference", snapshots()[1], checkpoints("reference")[1]):
        write_nudged_deck((15, 10, 9), {"u": nudging(str(path))}, time={"steps": 1})
        assert "nudged towards zero" in whorl("run", "a.toml", "--overwrite").stdout
        narrow = whorl("run", "a.toml", "--overwrite", "forcing.u.band=[0,3]").stdout
        assert "nudged towards zero" not in narrow

    assert "towards zero" not in whorl("run", "a.toml", "--overwrite", "grid.n=[9,10,9]").stdout
    assert "towards zero" not in whorl("restart", "runs/a", "time.steps=2").stdout
    finer = ("grid.n=[12,10,9]", "time.steps=3", "output.directory=finer")
    assert "only the modes of the checkpoint's grid" in whorl("restart", "runs/a", *finer).stdout


def test_a_reference_that_starts_from_rest_has_the_mean_of_a_field_without_one():
    make_reference("initial.u=")
    write_nudged_deck(forcing={"u": nudging()}, initial={"u": formula(["sin(2*pi*y/Ly)", 0, 0])})
    assert "the mean of u" not in whorl("run", "a.toml").stdout


def test_check_refuses_a_sheared_reference():
    make_reference("physics.shear=1")
    write_nudged_deck()
    assert "a sheared box that leans over" in refusal("check", "a.toml")


def test_check_counts_two_snapshots_and_the_sum_of_the_forces():
    make_reference("grid.n=48", times=[0, 0.001])
    write_nudged_deck(48, {"u": nudging()}, time={"steps": 1})

    def per_point(*arguments):
        return float(re.search(r"([\d.]+) bytes per point", whorl(*arguments).stdout)[1])

    foretold = per_point("check", "a.toml") - per_point("check", "a.toml", "forcing=")
    taken = per_point("run", "a.toml") - per_point("run", "a.toml", "forcing=", "--overwrite")
    tables = (2 * 3 + 4) * 16 * (16 * 31**2) / 48**3
    assert tables <= foretold < 1.3 * tables
    assert taken == pytest.approx(foretold, rel=0.2)
