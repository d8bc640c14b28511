"""Restarts of runs with phase shifts, and restarts that change grid.dealias."""

import h5py
import numpy as np
import pytest

from flows import BOX, constant_power, formula, rough_field, run_in, stochastic, write_deck
from harness import RUN, checkpoints, modes, refusal, relative_error, series, to_points, whorl
from recorded import ABC, MHD
from reference import forward, retained
from releases import STORED_RUNS

N = [15, 14, 11]


@pytest.fixture(autouse=True)
def _deck(_workspace):
    """Every kind of force acts, and the bands reach rows that belong to different ranks."""
    np.save("noise.npy", np.random.default_rng(1).normal(size=(12, 12, 12)))
    write_deck(
        N,
        grid={"n": N, "length": BOX, "dealias": "phase-shift"},
        physics=MHD | {"viscosity": 0.02},
        scalars={"dye": {"diffusivity": 0.03}},
        initial={name: rough_field() for name in ("u", "b", "dye")},
        forcing={
            "u": [constant_power(), stochastic(band=[1, 6.5], correlation_time=0.1), ABC],
            "b": stochastic(band=[2, 9]),
            "dye": [
                formula("sin(4*sin(2*pi*(x/Lx + y/Ly)) + 3*cos(2*pi*z/Lz))"),
                {"kind": "file", "path": "noise.npy"},
            ],
        },
        time={"steps": 6},
    )


def stored(run):
    """The fields and the tables of the forces."""
    with h5py.File(checkpoints(run)[-1]) as file:
        return {d.name: d[()] for group in ("spectral", "forcing") for d in file[group].values()}


def spectrum_of(run, n=N):
    return forward(to_points(modes(run), n))


@pytest.mark.parametrize(
    ("ranks", "overrides"),
    [
        (1, ()),
        (1, ("grid.dealias=phase-shift-exact", "time.scheme=rk3")),
        pytest.param(1, ("grid.dealias=half",), marks=pytest.mark.long),
        pytest.param(1, ("time.scheme=etdrk4", "run.precision=single"), marks=pytest.mark.long),
        pytest.param(3, ("run.ranks=[3,1]",), marks=pytest.mark.long),
        pytest.param(4, ("run.ranks=[2,2]",), marks=pytest.mark.long),
        pytest.param(4, ("grid.dealias=phase-shift-exact",), marks=pytest.mark.long),
    ],
)
def test_a_run_that_is_split_at_odd_and_even_steps_is_the_same_bit_for_bit(
    ranks, overrides, device
):
    run_in("whole", *overrides, device, ranks=ranks)
    run_in("split", *overrides, device, "time.steps=1", ranks=ranks)
    for steps in (4, 6):
        whorl("restart", "split", f"time.steps={steps}", ranks=ranks)
    np.testing.assert_equal(stored("split"), stored("whole"))
    np.testing.assert_equal(series("split"), series("whole"))


@pytest.mark.parametrize(
    "dealias",
    [
        "phase-shift",
        *(pytest.param(name, marks=pytest.mark.long) for name in ("phase-shift-exact", "sphere")),
    ],
)
def test_a_checkpoint_passes_between_slabs_and_pencils_in_small_pieces(dealias):
    rule, small = f"grid.dealias={dealias}", {"WHORL_PIECE_BYTES": "300"}
    expected = stored(run_in("whole", rule))
    whorl("run", "a.toml", rule, "time.steps=1", "run.ranks=[3,1]", ranks=3, env=small)
    whorl("restart", RUN, "time.steps=4", "run.ranks=[2,2]", ranks=4, env=small)
    whorl("restart", RUN, "time.steps=6")
    found = stored(RUN)
    assert found.keys() == expected.keys()
    assert sum(name.startswith("/forcing") for name in found) == 3 + 1
    for name, values in expected.items():
        assert relative_error(found[name], values) < 1e-13, name


@pytest.mark.parametrize(
    "ranks", [[3, 1], pytest.param([2, 2], marks=pytest.mark.long)], ids=["slabs", "pencils"]
)
def test_a_sphere_that_was_stored_as_a_cube_goes_on_as_its_release_did(ranks):
    (old,) = (run for run in STORED_RUNS if (run.release, run.name) == ("0.1.0", "boussinesq"))
    run, small = old.copy_here(), {"WHORL_PIECE_BYTES": "100"}
    whorl("restart", run, "time.steps=12", f"run.ranks={ranks}", ranks=np.prod(ranks), env=small)
    assert relative_error(modes(run), modes(old.continued)) < old.tolerance


def test_a_rule_that_keeps_every_mode_goes_on_in_place():
    whorl("run", "a.toml", "grid.dealias=half", "time.steps=1")
    for steps, (old, new) in enumerate(
        [("half", "phase-shift"), ("phase-shift", "phase-shift-exact")], start=2
    ):
        before = spectrum_of(RUN)
        shown = whorl("restart", RUN, f"grid.dealias={new}", f"time.steps={steps}", "time.dt=1e-9")
        assert f'changed    grid.dealias: "{old}" -> "{new}"' in shown.stdout
        assert "of the energy of u" not in shown.stdout
        assert relative_error(spectrum_of(RUN), before) < 1e-4  # the white force moves b a little
    assert list(series()["step"]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("old", "new", "ranks"), [("cube", "phase-shift", 2), ("phase-shift", "cube", 1)]
)
def test_a_rule_that_drops_modes_needs_a_directory_and_says_what_it_removed(old, new, ranks):
    n = [16, 13, 13]
    whorl("run", "a.toml", f"grid.n={n}", f"grid.dealias={old}", "time.steps=1")
    message = refusal("restart", RUN, f"grid.dealias={new}", "time.steps=2")
    assert f'grid.dealias = "{new}" on 16 x 13 x 13 points drops some modes that "{old}"' in message
    assert ("corners" in message) == (old == "cube")
    assert "name one with output.directory" in message

    shown = whorl("restart", RUN, f"grid.dealias={new}", "output.directory=b", ranks=ranks).stdout
    before = spectrum_of(RUN, n)
    kept = before * retained(n, new)
    assert relative_error(spectrum_of("b", n), kept) < 1e-15
    lost = relative_error(kept, before) ** 2
    assert f"truncation removed {100 * lost:.3g}% of the energy of u" in shown


def test_resume_refuses_another_rule_and_names_restart():
    whorl("run", "a.toml", "time.steps=1")
    message = refusal("run", "a.toml", "--resume", "grid.dealias=phase-shift-exact")
    assert 'grid.dealias: "phase-shift" -> "phase-shift-exact"' in message
    assert "whorl restart" in message
