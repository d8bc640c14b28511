"""No output changes one bit of the solution, or of another output."""

import h5py
import pytest

from flows import BOX, constant_power, random_field, run_in, stochastic, write_deck
from harness import checkpoints
from recorded import FOLDERS, HALL, OUTPUTS, every, written

ALL_FIELDS = "[u, b, dye, vorticity, current, pressure, q, dissipation]"


@pytest.fixture(autouse=True)
def _deck(_workspace):
    write_deck(
        [15, 14, 11],
        BOX,
        physics=HALL | {"viscosity": 0.02},
        scalars={"dye": {"diffusivity": 0.03, "mean_gradient": [0, 0, 1]}},
        initial={name: random_field() for name in ("u", "b", "dye")},
        forcing={
            "u": [constant_power(), stochastic(correlation_time=0.1)],
            "b": stochastic(correlation_time=0),
        },
        time={"steps": 4},
        output={
            "series": {"every": "never"},
            "snapshots": {"precision": "double"},
            "slices": {"n": [8, 6, 4], "precision": "double"},
        },
    )


def switched_on(names):
    fields = (f"output.{name}.fields={ALL_FIELDS}" for name in FOLDERS)
    return [*every("1 step", names), *fields]


def state(run):
    with h5py.File(checkpoints(run)[-1]) as file:
        groups = (file["spectral"], file["forcing"], file["carried"].attrs)
        stored = {name: value[...].tobytes() for group in groups for name, value in group.items()}
        return stored | {"time": file.attrs["time"], "step": file.attrs["step"]}


def test_each_output_alone_leaves_the_solution_as_it_is_and_holds_what_it_does_among_all():
    expected = state(run_in("none"))
    together = written(run_in("all", *switched_on(OUTPUTS)))
    for name in OUTPUTS:
        assert state(run_in(name, *switched_on([name]))) == expected, name
        assert written(name) == {key: part for key, part in together.items() if name in key} != {}


@pytest.mark.parametrize(
    ("ranks", "overrides"),
    [
        (1, ()),
        (1, ("time.scheme=rk3", "grid.dealias=sphere", "run.precision=single")),
        (3, ("time.scheme=rk3", "run.ranks=[3,1]")),
        (4, ("grid.dealias=sphere", "run.ranks=[2,2]")),
        (1, ("grid.dealias=phase-shift",)),
        (1, ("grid.dealias=phase-shift-exact", "time.scheme=rk3")),
        pytest.param(4, ("grid.dealias=phase-shift", "run.ranks=[2,2]"), marks=pytest.mark.long),
        pytest.param(3, ("grid.dealias=phase-shift-exact",), marks=pytest.mark.long),
    ],
)
def test_all_outputs_together_leave_the_solution_as_it_is(ranks, overrides, device):
    run_in("none", *overrides, device, ranks=ranks)
    run_in("all", *overrides, device, *switched_on(("series", *OUTPUTS)), ranks=ranks)
    assert state("all") == state("none")
