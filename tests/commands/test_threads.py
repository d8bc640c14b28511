"""How many threads a run takes, and that their number changes no bit of what it writes."""

import json
import os
import re
import subprocess
from pathlib import Path

import h5py
import pytest

from flows import BOX, constant_power, formula, random_field, stochastic, write_deck
from harness import BINARY, MPI_ENVIRONMENT, RUN, checkpoints, refusal, whorl
from recorded import FOLDERS, HALL, OUTPUTS, every, written

CORES = sorted(os.sched_getaffinity(0))
WAVY = "sin(x * y) * cos(z) + exp(cos(2 * pi * x / Lx)) * y"


@pytest.fixture(autouse=True, scope="module")
def _needs_threads():
    if "Serial" in whorl("info").stdout:
        pytest.skip("this build has a serial Kokkos")


def with_threads(count, *arguments, ranks=1, status=0):
    """The variable is set too, because Kokkos cannot have more threads than it started with."""
    variable = {"OMP_NUM_THREADS": "5"}
    return whorl(*arguments, f"run.threads={count}", ranks=ranks, status=status, env=variable)


def choice(shown):
    count, reason = re.search(r"threads    (\d+) per rank with .*?, because (.*)", shown).groups()
    return int(count), reason


def info_on(cores, *launcher, **variables):
    environment = os.environ | MPI_ENVIRONMENT
    del environment["OMP_NUM_THREADS"]
    command = ["taskset", "-c", ",".join(map(str, cores)), *launcher, BINARY, "info"]
    return subprocess.check_output(command, env=environment | variables, text=True)


def everything(run):
    """The outputs, every array of the last checkpoint, and the notes of the log."""
    stored = {}
    with h5py.File(checkpoints(run)[-1]) as file:
        for group in (file["spectral"], file["forcing"], file["carried"].attrs):
            stored |= {name: value[...].tobytes() for name, value in group.items()}
    notes = re.findall("^note: .*", (Path(run) / "log.txt").read_text(), re.MULTILINE)
    return written(run) | stored | {"notes": notes}


@pytest.mark.parametrize(
    ("ranks", "counts", "overrides"),
    [
        (1, (2, 3, 5), ()),
        (1, (3,), ("grid.n=[140,135,1]", "run.precision=single", "grid.dealias=sphere")),
        (2, (3,), ("grid.dealias=phase-shift",)),
        pytest.param(4, (2, 3, 5), ("run.ranks=[2,2]",), marks=pytest.mark.long),
        pytest.param(3, (2, 3, 5), ("grid.dealias=phase-shift-exact",), marks=pytest.mark.long),
    ],
)
def test_no_output_depends_on_the_threads(ranks, counts, overrides):
    write_deck(
        [40, 35, 21],
        BOX,
        physics=HALL | {"viscosity": 0.02},
        scalars={"dye": {"diffusivity": 0.03, "mean_gradient": [0, 1, 0]}},
        initial={"u": random_field(), "b": random_field(), "dye": formula(WAVY)},
        forcing={
            "u": [constant_power(), stochastic(correlation_time=0.1), formula([0, 0, WAVY])],
            "b": stochastic(correlation_time=0),
        },
        time={"steps": 2},
        output={name: {"fields": ["u", "dye", "pressure", "q"]} for name in FOLDERS},
    )
    outputs = ("output.series.every=1 step", *every("2 steps", OUTPUTS))

    def run(count):
        arguments = ("run", "a.toml", f"output.directory=on{count}", *outputs, *overrides)
        assert choice(with_threads(count, *arguments, ranks=ranks).stdout)[0] == count
        return everything(f"on{count}")

    expected = run(1)
    assert all(any(name in key for key in expected) for name in OUTPUTS)
    for count in counts:
        found = run(count)
        assert [key for key in expected if found[key] != expected[key]] == [], count


def test_the_threads_may_change_at_a_restart_and_with_resume():
    whorl("run", "a.toml", "output.directory=whole")
    with_threads(2, "run", "a.toml", "time.steps=4")
    assert choice(with_threads(3, "restart", RUN, "time.steps=8").stdout)[0] == 3
    assert choice(with_threads(1, "run", "a.toml", "--resume").stdout)[0] == 1
    assert written() == written("whole")


@pytest.mark.parametrize("count", [1, 5])
def test_a_formula_is_refused_at_its_first_bad_point(count):
    """The rows of the third, fourth and fifth workers all have such points."""
    write_deck([80, 80, 4], [80, 80, 4], initial={"u": formula([0, "sqrt(120.5 - x - y)", 0])})
    stderr = with_threads(count, "run", "a.toml", status=2).stderr
    assert "is not finite at x = 79, y = 42, z = 0" in stderr


def test_a_rank_takes_the_cores_that_it_may_run_on():
    assert choice(info_on(CORES[:1])) == (1, "a rank may run on 1 core")
    shown = info_on(CORES[:2])
    if len(CORES) < 2 or "quota" in shown:
        pytest.skip("it needs two whole cores")
    assert choice(shown) == (2, "a rank may run on 2 cores")
    assert choice(info_on(CORES[:2], OMP_PROC_BIND="true")) == choice(shown)
    assert "warning" not in shown


def test_ranks_on_the_same_core_get_one_thread_each_and_no_warning():
    shown = info_on(CORES[:1], os.environ.get("MPIEXEC", "mpirun"), "-n", "2")
    assert choice(shown) == (1, "2 ranks share 1 core")
    assert "warning" not in shown


def test_the_key_overrules_the_variable_which_overrules_the_cores():
    shown = info_on(CORES[:1], OMP_NUM_THREADS="3,2")
    assert choice(shown) == (3, "OMP_NUM_THREADS is 3")
    assert "warning: each rank has 3 threads, but a rank may run on 1 core" in shown
    assert choice(with_threads(2, "check", "a.toml").stdout) == (2, "run.threads is 2")
    assert choice(with_threads("auto", "check", "a.toml").stdout)[0] == 5


@pytest.mark.parametrize("value", ["0", "1025", "1.5", "all"])
def test_a_bad_count_is_refused_with_the_limit(value):
    assert "1 to 1024" in refusal("run", "a.toml", f"run.threads={value}")


def test_bench_says_how_many_threads_each_solver_had():
    arguments = ("bench", "grid.n=[24,20,18]", "time.steps=1", "run.device=cpu", "--json")
    report = json.loads(with_threads(3, *arguments).stdout)
    assert report["threads"] == 3
    assert "the textbook solver ran on 1 thread, and whorl on 3 threads" in report["notes"]
    assert 0 < report["paths"][1]["difference"] < 1e-12
