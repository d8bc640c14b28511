"""Equations in the deck: they match the built-in sets, and their fields lack nothing."""

import json
import re
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import (
    angles,
    checkpoints,
    refusal,
    relative_error,
    series,
    sweep,
    table,
    to_points,
    whorl,
)

BOX = """
grid = {n = [16, 15, 12], length = [6, 5, 4]}
time = {dt = 0.01, steps = 4}
initial.u = {kind = "random", spectrum = "1/k", energy = 1}
"""
SECOND_FIELD = 'initial.{} = {{kind = "random", spectrum = "1/k", energy = 0.5}}\n'


def custom(**rates):
    kinds = {"u": "solenoidal", "b": "solenoidal", "theta": "scalar"}
    return 'physics.equations = "custom"\n' + "".join(
        f'fields.{name} = {{kind = "{kinds[name]}", rate = "{rate}"}}\n'
        for name, rate in rates.items()
    )


NAVIER_STOKES = "physics.viscosity = 0.02\n"
MHD = 'physics = {equations = "mhd", viscosity = 0.02, resistivity = 0.03}\n'
BOUSSINESQ = """
physics = {equations = "boussinesq", viscosity = 0.02, diffusivity = 0.03, stratification = 4}
"""

# For each: the built-in set, the same as formulas, the second field, and the set's transforms.
REWRITTEN = {
    "advective": (NAVIER_STOKES, custom(u="-dot(u, grad(u)) + 0.02 * lap(u)"), None, (3, 5)),
    "divergence": (NAVIER_STOKES, custom(u="0.02 * lap(u) - div(outer(u, u))"), None, (3, 5)),
    "mhd": (
        MHD,
        custom(
            u="dot(b, grad(b)) - dot(u, grad(u)) + 0.02 * lap(u)",
            b="dot(b, grad(u)) - dot(u, grad(b)) + 0.03 * lap(b)",
        ),
        "b",
        (6, 8),
    ),
    "mhd with curls": (
        MHD,
        custom(
            u="cross(u, curl(u)) + cross(curl(b), b) + 0.02 * lap(u)",
            b="curl(cross(u, b)) + 0.03 * lap(b)",
        ),
        "b",
        (6, 8),
    ),
    "boussinesq": (
        BOUSSINESQ,
        custom(
            u="-dot(u, grad(u)) + vector(0, 0, theta) + 0.02 * lap(u)",
            theta="-dot(u, grad(theta)) - 4 * u.z + 0.03 * lap(theta)",
        ),
        "theta",
        (4, 8),
    ),
}

# A field of each kind, with two sweeps, a mean, functions of x and t, and every kind of force.
EVERYTHING = """
grid = {n = [16, 15, 12], length = [6, 5, 4]}
parameters.g = 0.8
physics = {viscosity = 0.02, rotation = [0, 0.3, 0.5]}
scalars.dye.diffusivity = 0.01
define.sponge = "1 + cos(2 * pi * z / Lz) * sin(t)"

[terms]
u = "-sponge * u + 0.1 * drift - 0.2 * lap(lap(u)) / 100"
dye = "abs2(psi) - mean(abs2(psi))"

[fields]
psi = {kind = "complex", rate = "i * (lap(psi) / 2 - g * truncate(abs2(psi)) * psi) - 0.1 * psi"}
drift.kind = "vector"
drift.rate = "-dot(u, grad(drift)) + 0.02 * grad(div(drift)) + 0.01 * lap(drift)"
heat.rate = "inv_lap(dot(drift, u)) * dye - ddx(heat)"

[initial]
u = {kind = "random", peak = 2, energy = 0.5}
dye = {kind = "random", peak = 2, energy = 0.5}
psi = [
  {kind = "random", peak = 2, energy = 0.1},
  {kind = "formula", value = "exp(2 * i * pi * x / Lx)"},
]
drift = [{kind = "abc"}, {kind = "formula", value = ["sin(2 * pi * x / Lx)", "0.1", "0"]}]

[forcing]
psi = {kind = "stochastic", power = 0.1, band = [1, 3], correlation_time = 0.5}
heat = {kind = "formula", value = "cos(2 * pi * y / Ly)", envelope = "cos(t)"}
drift = [
  {kind = "constant-power", power = 0.1, band = [1, 3]},
  {kind = "formula", value = ["cos(2 * pi * x / Lx)", "0", "0"]},
]

[time]
steps = 6
cfl = 0.2

[output]
series.every = "1 step"
"""


def state(run="runs/a", which=-1):
    with h5py.File(checkpoints(run)[which]) as file:
        return {name: modes[()] for name, modes in file["spectral"].items()}


def difference(run, other):
    ours, theirs = state(run), state(other)
    assert ours.keys() == theirs.keys()
    return max(relative_error(ours[name], theirs[name]) for name in ours)


def run_deck(text, *overrides, name="a", **options):
    Path(f"{name}.toml").write_text(text)
    return whorl("run", f"{name}.toml", *overrides, **options).stdout


def comments_of_check(*arguments):
    shown = whorl("check", "a.toml", *arguments).stdout
    tomllib.loads(shown)
    return shown.partition("is valid\n")[2]


def one_field(rate, value, kind="scalar"):
    return f"""
        grid.n = [16, 12, 1]
        physics.equations = "custom"
        fields.f = {{kind = "{kind}", rate = "{rate}"}}
        initial.f = {{kind = "formula", value = "{value}"}}
        """


@pytest.mark.parametrize("case", REWRITTEN)
@pytest.mark.parametrize(
    "variant",
    sweep(
        [
            [],
            ["grid.dealias=phase-shift"],
            ["time.scheme=etdrk4"],
            ["time.scheme=rk3"],
            ["grid.dealias=phase-shift-exact"],
            ["grid.dealias=sphere"],
        ],
        3,
    ),
    ids=str,
)
def test_a_built_in_set_as_formulas_gives_the_same_field(case, variant, device):
    built_in, formulas, second, _ = REWRITTEN[case]
    box = BOX + (SECOND_FIELD.format(second) if second else "")
    run_deck(box + built_in, *variant, device, name="set")
    run_deck(box + formulas, *variant, device)
    assert difference("runs/a", "runs/set") < 1e-13
    for column in ("kinetic_energy", "dissipation", "dissipated", "enstrophy", "kmax_eta"):
        assert series()[column] == pytest.approx(series("runs/set")[column], rel=1e-12)


def test_the_velocity_of_a_deck_sets_the_adaptive_step():
    built_in, formulas, _, _ = REWRITTEN["advective"]
    run_deck(BOX + built_in, "time.dt=", name="set")
    run_deck(BOX + formulas, "time.dt=")
    assert series()["time"] == pytest.approx(series("runs/set")["time"], rel=1e-13)


@pytest.mark.parametrize("case", REWRITTEN)
def test_a_built_in_set_as_formulas_takes_no_more_transforms(case):
    _, formulas, _, (inverse, forward) = REWRITTEN[case]
    Path("a.toml").write_text(BOX + formulas)
    shown = comments_of_check()
    assert f"# transforms {inverse} inverse and {forward} forward, in 1 sweep" in shown
    assert "integrated exactly: each mode times -0.02 * k^2\n" in shown
    assert "aliases" not in shown


@pytest.mark.parametrize(
    "physics",
    [
        'equations="hall-mhd",resistivity=0.03,hall_length=0.1,mean_field=[0.3,0,1],hyperresistivity=1e-4',
        'equations="boussinesq",diffusivity=0.03,stratification=4,rotation=[0,1,2],drag=0.1,drag_order=1',
    ],
)
def test_a_term_that_is_zero_changes_no_output_of_a_built_in_set(physics):
    deck = (
        BOX
        + SECOND_FIELD.format("b" if "mhd" in physics else "theta")
        + f"""
        physics = {{viscosity=0.02,{physics}}}
        scalars.dye = {{diffusivity = 0.01, mean_gradient = [1, 0, 2]}}
        forcing.u = {{kind = "constant-power", power = 0.2, band = [1, 3]}}
        [output]
        series.every = "1 step"
        spectra.every = "2 steps"
        statistics.every = "2 steps"
        snapshots = {{every = "4 steps", fields = ["pressure"], precision = "double"}}
        """
    )
    run_deck(deck, "time.dt=", name="set")
    run_deck(deck, "time.dt=", "parameters.nothing=0", "terms.u=nothing*u")
    assert difference("runs/a", "runs/set") < 1e-13
    for name in ("series", "spectra", "statistics"):
        ours = table(name)
        for column, expected in table(name, "runs/set").items():
            assert ours[column] == pytest.approx(expected, rel=1e-9, abs=1e-12, nan_ok=True), column
    whorl("compare", *(max(Path(run).glob("snapshots/*.h5")) for run in ("runs/a", "runs/set")))


@pytest.mark.parametrize(
    "variant",
    sweep(
        [
            [],
            ["grid.dealias=phase-shift"],
            ["run.precision=single"],
            ["time.scheme=etdrk4"],
            ["grid.dealias=phase-shift-exact"],
            ["time.scheme=rk3"],
            ["grid.n=[15,14,1]"],
        ],
        3,
    ),
    ids=str,
)
def test_a_split_run_is_exact_and_other_ranks_agree(variant, device):
    run_deck(EVERYTHING, *variant, device, name="whole")
    run_deck(EVERYTHING, *variant, device, "time.steps=3")
    whorl("restart", "runs/a", "time.steps=6", "run.threads=3")
    assert all(np.array_equal(modes, state("runs/whole")[name]) for name, modes in state().items())
    assert Path("runs/a/series.csv").read_text() == Path("runs/whole/series.csv").read_text()

    ranks = ["run.ranks=[2,2]"] if "grid.n=[15,14,1]" not in variant else ["run.ranks=[1,4]"]
    run_deck(EVERYTHING, *variant, "run.device=cpu", *ranks, name="pencils", ranks=4)
    assert difference("runs/pencils", "runs/whole") < (
        1e-4 if "run.precision=single" in variant else 1e-12
    )


@pytest.mark.parametrize("scheme", ["rk4", "etdrk4"])
def test_the_budget_of_every_field_closes(scheme):
    run_deck(EVERYTHING, f"time.scheme={scheme}", "time.cfl=", "time.dt=2e-3")
    rows = series()
    assert abs(rows["term_work"][-1]) > 1e-3
    for prefix in ("", "dye_", "psi_", "drift_", "heat_"):
        energy = rows[f"{prefix or 'kinetic_'}energy"]
        gains = sum(rows.get(prefix + name, 0) for name in ("injected", "exchanged", "term_work"))
        assert energy - energy[0] == pytest.approx(gains - rows[f"{prefix}dissipated"], abs=1e-9), (
            prefix
        )
    work = np.cumsum(np.diff(rows["time"]) * (rows["term_power"][1:] + rows["term_power"][:-1]) / 2)
    assert rows["term_work"][1:] == pytest.approx(work, rel=1e-4)


def test_every_output_has_the_fields_of_the_deck_and_changes_none(device):
    kinds = (
        "spectra",
        "statistics",
        "pdfs",
        "structure_functions",
        "profiles",
        "probes",
        "snapshots",
        "slices",
    )
    outputs = [f"output.{kind}.every=3 steps" for kind in kinds]
    run_deck(EVERYTHING, device, name="quiet")
    run_deck(
        EVERYTHING,
        device,
        *outputs,
        "output.probes.points=[[0,0,0]]",
        "output.snapshots.precision=double",
    )
    assert difference("runs/a", "runs/quiet") == 0

    points = {name: to_points(modes, (16, 15, 12)) for name, modes in state().items()}
    with h5py.File(max(Path("runs/a").glob("snapshots/*.h5"))) as file:
        for name, expected in points.items():
            assert relative_error(file[name][()], expected) < 1e-13
            assert table("statistics")[f"{name}_std"][-1] == pytest.approx(
                expected.std(), rel=1e-12
            )
            assert table("probes")[name][-1] == pytest.approx(expected[0, 0, 0], abs=1e-13)
    spectra = table("spectra")
    for field, parts in {
        "psi": ["psi_re", "psi_im"],
        "drift": ["driftx", "drifty", "driftz"],
        "heat": ["heat"],
    }.items():
        energy = sum(np.mean(points[part] ** 2) for part in parts) / 2
        assert series()[f"{field}_energy"][-1] == pytest.approx(energy, rel=1e-12)
        shells = spectra[f"{field}_energy"][spectra["step"] == 6]
        assert shells.sum() * spectra["k"][1] == pytest.approx(energy, rel=1e-12)
    increments = np.roll(points["psi_im"], -1, axis=2) - points["psi_im"]
    functions = table("structure_functions")
    assert functions["psi_im_increment_2"][functions["step"] == 6][0] == pytest.approx(
        np.mean(increments**2), rel=1e-12
    )


def test_a_snapshot_starts_a_run_and_is_compared_field_by_field():
    run_deck(EVERYTHING, "output.snapshots.every=6 steps", "output.snapshots.precision=double")
    path = max(Path("runs/a").glob("snapshots/*.h5")).resolve()
    names = ("u", "dye", "psi", "drift", "heat")
    run_deck(
        EVERYTHING,
        "time.steps=0",
        *(f'initial.{name}={{kind="file",path="{path}"}}' for name in names),
        name="b",
    )
    assert difference("runs/b", "runs/a") < 1e-13
    shown = whorl("compare", checkpoints()[0], checkpoints()[-1], status=1).stdout
    assert all(re.search(rf"^{name} ", shown, re.MULTILINE) for name in names)


def test_a_vector_keeps_its_divergence_and_a_random_complex_field_has_two_parts():
    run_deck(
        EVERYTHING,
        "time.steps=0",
        "forcing=",
        'initial.psi={kind="random",peak=2,energy=0.3}',
        'initial.drift={kind="formula",value=["sin(2*pi*x/Lx)","0","0"]}',
    )
    assert series()["drift_energy"] == pytest.approx([0.25], rel=1e-12)
    assert series()["psi_energy"] == pytest.approx([0.3], rel=1e-12)
    assert np.linalg.norm(state()["psi_im"]) == pytest.approx(
        np.linalg.norm(state()["psi_re"]), rel=0.5
    )


@pytest.mark.parametrize("scheme", ["auto", "rk4", "rk3", "etdrk4"])
@pytest.mark.parametrize(
    ("rate", "factor"),
    [
        ("i * lap(f)", -13j),
        ("-1000 * ddx(f) + ddy(ddy(ddy(f)))", -2000j - 27j),
        ("-filter(f, k^3) / 100 + f / 2", 0.5 - 13**1.5 / 100),
    ],
)
def test_a_linear_equation_is_exact_at_any_step(rate, factor, scheme):
    run_deck(
        one_field(rate, "exp(i * (2 * x + 3 * y))", "complex"),
        "time.dt=0.7",
        "time.steps=2",
        f"time.scheme={scheme}",
    )
    x, y, _ = angles((16, 12, 1))
    real, imaginary = (to_points(state()[name], (16, 12, 1)) for name in ("f_re", "f_im"))
    assert (
        relative_error(real + 1j * imaginary, np.exp(1j * (2 * x + 3 * y) + 1.4 * factor)) < 1e-11
    )


def test_a_fast_term_limits_the_adaptive_step_and_earns_a_fixed_one_a_warning():
    """The friction is a thousand times faster than the flow, and varies in space."""
    deck = """
        grid.n = [16, 16, 1]
        physics.viscosity = 0
        terms.u = "-1000 * (1 + 0.5 * cos(y)) * u"
        initial.u = {kind = "formula", value = ["1", "0", "0"]}
        time.end = 0.002
        """
    assert "warning" not in run_deck(deck)
    y = angles((16, 16, 1))[1]
    assert relative_error(to_points(state()["ux"], (16, 16, 1)), np.exp(-2 - np.cos(y))) < 0.01
    shown = run_deck(deck, "time.dt=0.003", "time.end=0.003", "--overwrite", status=3)
    assert "warning: the CFL number, which includes the rates of the deck's terms," in shown


@pytest.mark.parametrize(
    ("rate", "dealias", "remark"),
    [
        ("f^2", "cube", None),
        ("f^3", "cube", "of degree 3 in the fields; use grid.dealias=half"),
        ("f^3", "half", None),
        ("f * truncate(f^2)", "cube", None),
        ("f^4", "half", "of degree 4 in the fields; put truncate()"),
        ("sin(f)", "half", "no polynomial"),
        ("(x > 1) * f", "cube", "its function of x, y or z"),
        ("truncate(x > 1) * f", "cube", None),
    ],
)
def test_check_names_a_product_that_aliases_and_the_remedy(rate, dealias, remark):
    Path("a.toml").write_text(one_field(rate, "sin(x)"))
    shown = comments_of_check("time.dt=0.1", "time.end=1", f"grid.dealias={dealias}")
    assert f"# equation   df/dt = {rate}\n" in shown
    assert remark in shown if remark else "aliases" not in shown


def test_a_result_that_is_not_a_number_stops_the_run():
    run_deck(one_field("log(f)", "sin(x)"), "time.dt=0.1", "time.end=1", status=3)


def test_too_many_sweeps_are_refused():
    rate = "f"
    for _ in range(20):
        rate = f"ddx(f * {rate})"
    Path("a.toml").write_text(one_field(rate, "sin(x)"))
    assert "16" in refusal("check", "a.toml", "time.dt=0.1", "time.end=1")


def test_bench_times_a_deck(device):
    Path("a.toml").write_text(EVERYTHING)
    report = json.loads(whorl("bench", "a.toml", "time.steps=1", device, "--json").stdout)
    paths = [result["path"] for result in report["paths"]]
    assert paths == (["tiles"] if device.endswith("cpu") else ["fused", "callbacks", "plain"])
