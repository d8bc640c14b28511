"""What each value of grid.dealias retains, and how much aliasing it leaves."""

import re

import numpy as np
import pytest

from flows import BOX, constant_power, field, rough_field, run_in, stochastic, write_deck
from harness import checkpoints, modes, refusal, relative_error, series, sweep, to_points, whorl
from recorded import MHD, arrays, files
from reference import constant, cross, forward, mode_numbers, refine, resample, retained

N = [18, 15, 12]
EXACT = "grid.dealias=phase-shift-exact"


def write_rough_deck(dealias, n=N, **tables):
    usual = {"physics": {"viscosity": 0.01}, "initial": {"u": rough_field(1)}}
    write_deck(n, grid={"n": n, "length": BOX, "dealias": dealias}, **usual | tables)


@pytest.mark.parametrize(
    ("dealias", "n", "shape"),
    [
        ("phase-shift", [18, 18, 18], (17, 17, 9)),  # the mode (8, 2, 2) lies on the edge
        ("phase-shift-exact", [17, 15, 12], (11, 15, 9)),
        ("phase-shift", [30, 21, 1], (1, 19, 15)),
        ("sphere", [18, 15, 13], (9, 9, 6)),
        ("half", [20, 13, 12], (5, 7, 5)),
    ],
)
def test_a_checkpoint_is_the_box_around_the_retained_modes_with_zeros_elsewhere(dealias, n, shape):
    write_rough_deck(dealias, n, time={"steps": 2})
    u = modes(run_in("run"))
    assert u.shape[1:] == shape
    mz, my = (np.rint(np.fft.fftfreq(size) * size).astype(int) for size in shape[:2])
    expected = retained(n, dealias)[mz[:, None], my, : shape[2]]
    expected[0, 0, 0] = False
    assert np.array_equal(u.any(axis=0), expected)


def test_the_recorded_flows_would_show_aliasing(record):
    """Otherwise the comparisons of their outputs with numpy would say nothing about it."""
    flow = record("exact-rk3", "run.device=cpu").flow
    w = flow.curl(flow.u)
    aliased = forward(cross(flow.u, w)) * flow.retained
    assert relative_error(aliased, forward(flow.product(cross, flow.u, w))) > 0.05


@pytest.mark.parametrize(("dealias", "is_aliased"), [("half", False), ("cube", True)])
def test_only_the_half_rule_leaves_a_cubic_product_free_of_aliases(dealias, is_aliased):
    n, snapshots = [20, 13, 12], {"every": "1 step", "precision": "double"}
    write_rough_deck(dealias, n, time={"steps": 1}, output={"snapshots": snapshots})
    f = arrays(files("snapshots", run_in("run"))[-1])["ux"]
    kept = abs(forward(f)) > 1e-12
    exact = resample(refine(f, [2 * size for size in n]) ** 3, n)
    error = relative_error(forward(f**3)[kept], forward(exact)[kept])
    assert error > 1e-2 if is_aliased else error < 1e-14


@pytest.mark.parametrize(
    ("key", "longest"), [pytest.param("dt", 0.02, marks=pytest.mark.long), ("cfl", 0.5)]
)
def test_phase_shift_converges_to_the_exact_form_as_the_step_falls(key, longest, device):
    write_rough_deck("phase-shift", time={"end": 0.4})
    errors = []
    for step in (longest, longest / 2, longest / 4):
        common = (f"time.{key}={step}", device)
        shifted, exact = run_in(f"shifted{step}", *common), run_in(f"exact{step}", *common, EXACT)
        errors.append(relative_error(modes(shifted), modes(exact)))
    assert 1e-6 < errors[0] < 2e-3
    assert errors[0] > errors[1] > errors[2]
    # The shifts are random, so the gain from a single halving scatters.
    assert errors[2] < errors[0] / 4**2


@pytest.mark.long
def test_stiff_modes_keep_less_aliasing_than_the_truncation_costs():
    """A stiff mode forgets the early stages of a step, so their aliases cancel less well."""
    physics = MHD | {"viscosity": 0.03, "resistivity": 100 / 0.02 / 7**2}
    write_rough_deck("phase-shift", physics=physics, time={"steps": 10, "dt": 0.02})
    whorl("run", "a.toml", "time.steps=0")
    changes = {"shifted": (), "exact": (EXACT,), "fine": (EXACT, "grid.n=[27,24,18]")}
    for name, change in changes.items():
        whorl("restart", "runs/a", "time.steps=10", *change, f"output.directory={name}")
    shifted, exact, fine = (to_points(modes(name, "b"), (27, 24, 18)) for name in changes)
    assert relative_error(shifted, exact) < relative_error(exact, fine) / 3


@pytest.mark.parametrize("dealias", sweep(["phase-shift", "phase-shift-exact", "half"], usual=1))
def test_the_budgets_of_a_rough_flow_close_as_the_step_falls(dealias):
    write_rough_deck(
        dealias,
        [12, 10, 9],
        physics=MHD | {"viscosity": 0.02},
        scalars={"dye": {"diffusivity": 0.03, "mean_gradient": [0.5, -1, 0.7]}},
        initial={name: rough_field() for name in ("u", "b", "dye")},
        forcing={"u": constant_power(), "b": stochastic(), "dye": constant_power()},
        time={"end": 0.2},
    )
    coarse, fine = (series(run_in(f"dt{dt}", f"time.dt={dt}")) for dt in (0.02, 0.005))

    def residual(rows, prefix):
        energy = rows[(prefix or "kinetic_") + "energy"]
        gain = rows[prefix + "injected"] - rows[prefix + "dissipated"] + rows[prefix + "exchanged"]
        return np.sqrt(np.mean((energy - energy[0] - gain) ** 2))

    # phase-shift leaves errors of order dt^2 and random sign in each of 1 / dt steps.
    order = 1.5 if dealias == "phase-shift" else 3.7
    for prefix in ("", "magnetic_", "dye_"):
        assert residual(fine, prefix) < residual(coarse, prefix) / 4**order, prefix


def test_rk3_is_refused_with_phase_shift_by_every_command():
    whorl("run", "a.toml", "time.scheme=rk3", "output.directory=rk3")
    whorl("run", "a.toml", "grid.dealias=phase-shift", "output.directory=shifted")
    both = ("time.scheme=rk3", "grid.dealias=phase-shift")
    for command in [
        ("run", "a.toml", *both),
        ("check", "a.toml", *both),
        ("bench", *both),
        ("restart", "rk3", both[1], "output.directory=b"),
        ("restart", "shifted", both[0], "time.steps=20"),
    ]:
        message = refusal(*command)
        assert '"rk3" cannot cancel the aliasing of grid.dealias = "phase-shift"' in message
        assert "use time.scheme=auto, or grid.dealias=phase-shift-exact" in message


@pytest.mark.parametrize(
    ("dealias", "m_over_n"), [("cube", 1 / 3), ("phase-shift", 2**0.5 / 3), ("half", 1 / 4)]
)
def test_the_cfl_warning_comes_at_the_stability_limit_of_the_highest_mode(dealias, m_over_n):
    """RK4 is stable while k u dt < sqrt(8)."""
    limit = 8**0.5 / (2 * np.pi * m_over_n)
    common = ("run", "a.toml", f"grid.dealias={dealias}", "time.steps=1", "time.max_dt=9")
    assert "CFL" not in whorl(*common, f"time.cfl={0.99 * limit}").stdout
    shown = whorl(*common, f"time.cfl={1.01 * limit}", "--overwrite").stdout
    assert f"above {limit:.2f} only dissipation keeps the scheme stable" in shown


def test_compare_sees_modes_beyond_the_two_thirds_rule():
    """Only phase-shift retains the mode (0, 7, 0), and only cube retains (5, 4, 3)."""
    x, y, z = "2*pi*x/Lx", "2*pi*y/Ly", "2*pi*z/Lz"
    waves = f"sin({x}) + 0.25*cos(7*{y}) + 0.125*cos(5*{x} + 4*{y} + 3*{z})"
    dye = {"kind": "formula", "value": waves}
    write_rough_deck(
        "cube", [16, 15, 10], scalars={"dye": {"diffusivity": 0}}, initial={"dye": dye}
    )
    cube, shifted, exact = (
        checkpoints(run_in(name, f"grid.dealias={name}"))[-1]
        for name in ("cube", "phase-shift", "phase-shift-exact")
    )
    whorl("compare", shifted, exact)
    error = np.hypot(0.25, 0.125) / np.hypot(1, 0.25)
    for pair, ranks in [((cube, shifted), 1), ((shifted, cube), 3)]:
        shown = whorl("compare", *pair, status=1, ranks=ranks).stdout
        assert re.search(rf"dye +{error:.2e} +2.50e-01 +dye at mode \(0, -?7, 0\)", shown), shown


@pytest.mark.parametrize(
    ("n", "ranks", "dealias"),
    [
        ([25, 22, 16], [3, 1], "phase-shift"),
        ([9, 40, 7], [2, 2], "phase-shift-exact"),
        pytest.param(N, [2, 2], "phase-shift", marks=pytest.mark.long),
        pytest.param([9, 8, 7], [5, 1], "sphere", marks=pytest.mark.long),
        pytest.param([25, 22, 16], [1, 3], "half", marks=pytest.mark.long),
    ],
)
def test_fields_and_forces_from_a_file_on_another_grid_get_just_the_retained_modes(
    n, ranks, dealias
):
    """In a fluid at rest without diffusion, a scalar gains its force times dt."""
    noise = np.random.default_rng(1).normal(size=n[::-1])
    noise -= noise.mean()
    np.save("noise.npy", noise)
    source = {"kind": "file", "path": "noise.npy", "axes": "zyx"}
    write_rough_deck(
        dealias,
        scalars={"dye": {"diffusivity": 0}, "salt": {"diffusivity": 0}},
        initial={"dye": source},
        forcing={"salt": source},
        time={"steps": 1, "dt": 0.5},
    )
    small = {"WHORL_PIECE_BYTES": "300"}
    whorl("run", "a.toml", f"run.ranks={ranks}", ranks=ranks[0] * ranks[1], env=small)

    m = mode_numbers(N)
    kept = retained(N, dealias) & (2 * abs(m) < constant(n)).all(axis=0)
    expected = forward(noise)[m[2] % n[2], m[1] % n[1], m[0] % n[0]] * kept
    assert relative_error(forward(to_points(field("dye"), N)[0]), expected) < 1e-14
    assert relative_error(forward(to_points(field("salt"), N)[0]), expected / 2) < 1e-14
