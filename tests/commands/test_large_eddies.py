"""The subgrid models of large-eddy simulation, against numpy and exact solutions."""

import re

import h5py
import numpy as np
import pytest

from flows import BOX, constant_power, field, formula, random_field, rough_field, run_in, write_deck
from harness import (
    RUN,
    checkpoints,
    refusal,
    relative_error,
    series,
    sweep,
    table,
    to_points,
    whorl,
)

MODELS = ["smagorinsky", "dynamic", "spectral"]
N = [16, 13, 12]
AXES = (-3, -2, -1)
NU, PRANDTL = 0.01, 0.7


class Reference:
    """The models in numpy, for fields at the grid points. `kept` says which modes are retained."""

    def __init__(self, model, n=N, is_round=False):
        m = np.array(np.meshgrid(*(np.fft.fftfreq(s, 1 / s) for s in n[::-1]), indexing="ij")[::-1])
        size, unit = (np.reshape(v, (3, 1, 1, 1)) for v in (n, 2 * np.pi / np.array(BOX)))
        cut = (size - 1) // 3
        self.model, self.k = model, m * unit
        self.k2 = np.sum(self.k**2, axis=0)
        self.kmax, self.dk = (cut * unit)[cut > 0].min(), unit[cut > 0].min()
        half = (2 * m / np.maximum(cut, 1)) ** 2
        self.kept = (
            np.sum((3 * m / size) ** 2, axis=0) < 1 if is_round else np.all(abs(m) <= cut, 0)
        )
        self.test = (half.sum(axis=0) if is_round else half.max(axis=0)) <= 1 + 1e-12

    def filter(self, f, factor):
        return np.fft.ifftn(factor * np.fft.fftn(f, axes=AXES), axes=AXES).real

    def grad(self, f):
        return np.array([self.filter(f, 1j * k) for k in self.k])

    def div(self, f):
        return sum(self.filter(part, 1j * k * self.kept) for part, k in zip(f, self.k, strict=True))

    def inverse_laplacian(self, f):
        return self.filter(f, -1 / np.where(self.k2 > 0, self.k2, np.inf))

    def strain(self, u):
        s = (self.grad(u) + self.grad(u).swapaxes(0, 1)) / 2
        return s, np.sqrt(2 * np.sum(s**2, axis=(0, 1)))

    def coefficient(self, u):
        """Smagorinsky's constant, or the spectral eddy viscosity of long waves."""
        if self.model == "spectral":
            k = np.sqrt(self.k2) / (1 + 1e-12)
            shell = self.filter(u, (self.kmax - self.dk < k) & (k <= self.kmax))
            return 0.267 * np.sqrt(np.mean(np.sum(shell**2, axis=0)) / 2 / self.dk / self.kmax)
        if self.model == "smagorinsky":
            return 0.17
        coarse = self.filter(u, self.test)
        (s, rate), (coarse_s, coarse_rate) = self.strain(u), self.strain(coarse)
        leonard = self.filter(u[:, None] * u, self.test) - coarse[:, None] * coarse
        m = (
            2
            * (np.pi / self.kmax) ** 2
            * (self.filter(rate * s, self.test) - 4 * coarse_rate * coarse_s)
        )
        return np.sqrt(max(np.sum(leonard * m) / np.sum(m * m), 0))

    def eddy_viscosity(self, u, coefficient):
        if self.model == "spectral":
            return coefficient
        return (coefficient * np.pi / self.kmax) ** 2 * self.strain(u)[1]

    def subgrid(self, name, fields, coefficient):
        f, nu = fields[name], self.eddy_viscosity(fields["u"], coefficient)
        nu = nu if name == "u" else nu / PRANDTL
        if self.model == "spectral":
            cusp = 1 + 9.21 / 0.267 * np.exp(-3.03 * self.kmax / np.sqrt(self.k2 + 1e-300))
            return self.filter(f, -nu * cusp * self.k2)
        g = self.grad(f)
        if name in ("u", "b"):
            g = g + g.swapaxes(0, 1) if name == "u" else g - g.swapaxes(0, 1)
        return self.div(nu * g)

    def rates(self, fields, coefficient):
        """Of inviscid fields. Buoyancy and the Lorentz force act if their fields are there."""
        u = fields["u"]
        rates = {
            name: self.subgrid(name, fields, coefficient)
            - self.div(u[:, None] * f if f.ndim == 4 else u * f)
            for name, f in fields.items()
        }
        if "theta" in fields:
            rates["u"][2] += fields["theta"]
        if "b" in fields:
            rates["u"] += self.div(fields["b"][:, None] * fields["b"])
            rates["b"] += self.div(fields["b"][:, None] * u)
        rates["u"] -= self.grad(self.inverse_laplacian(self.div(rates["u"])))
        return rates

    def step(self, fields, dt):
        coefficient = self.coefficient(fields["u"])
        slopes = [self.rates(fields, coefficient)]
        for share in (0.5, 0.5, 1):
            stage = {name: f + share * dt * slopes[-1][name] for name, f in fields.items()}
            slopes.append(self.rates(stage, coefficient))
        a, b, c, d = slopes
        return {n: f + dt * (a[n] + 2 * b[n] + 2 * c[n] + d[n]) / 6 for n, f in fields.items()}


SETS = {
    "theta": {"physics": {"equations": "boussinesq", "viscosity": 0, "diffusivity": 0}},
    "b": {"physics": {"equations": "mhd", "viscosity": 0, "resistivity": 0}},
    "dye": {"scalars": {"dye": {"diffusivity": 0}}},
}
PREFIXES = {"u": "", "theta": "theta_", "b": "magnetic_", "dye": "dye_"}


def write_flow(model, other, n=N, **tables):
    """A flow with a second field. Its first steps start the cascade that the dynamic model sees."""
    defaults = {
        "les": {"model": model, "prandtl": PRANDTL},
        "initial": {"u": rough_field(1, spectrum="k^-2"), other: rough_field(0.1)},
        "time": {"steps": 8, "dt": 0.02},
    }
    write_deck(n, BOX, **(SETS[other] | defaults | tables))


def at_points(names, source=RUN, n=N):
    fields = {name: to_points(field(name, source), n) for name in names}
    return {name: f if len(f) == 3 else f[0] for name, f in fields.items()}


def assert_a_step_is_that_of_numpy(model, other, *overrides, n=N, tolerance=1e-12, ranks=1):
    write_flow(model, other, n)
    whorl("run", "a.toml", *overrides, ranks=ranks)
    reference = Reference(model, n, "grid.dealias=sphere" in overrides)
    before, row = at_points(["u", other], n=n), series()
    coefficient = reference.coefficient(before["u"])
    assert coefficient > 0.005
    for name, f in before.items():
        loss = -np.sum(f * reference.subgrid(name, before, coefficient)) / np.prod(n)
        assert row[PREFIXES[name] + "subgrid_dissipation"][-1] == pytest.approx(
            loss, rel=1e3 * tolerance
        )
    if column := {"dynamic": "smagorinsky_constant", "spectral": "eddy_viscosity"}.get(model):
        assert row[column][-1] == pytest.approx(coefficient, rel=1e3 * tolerance)

    whorl("restart", RUN, "time.steps=9", ranks=ranks)
    after = at_points(before, n=n)
    for name, expected in reference.step(before, 0.02).items():
        assert relative_error(after[name], expected) < tolerance, name


@pytest.mark.parametrize("other", sweep(SETS, usual=2))
@pytest.mark.parametrize("model", MODELS)
def test_a_step_and_its_dissipation_are_those_of_numpy(model, other, device):
    assert_a_step_is_that_of_numpy(model, other, device)


@pytest.mark.parametrize("model", sweep(["dynamic", "spectral", "smagorinsky"], usual=1))
def test_so_they_are_on_a_sphere_of_modes_and_on_pencils(model):
    assert_a_step_is_that_of_numpy(model, "dye", "grid.dealias=sphere", "run.ranks=[2,2]", ranks=4)


@pytest.mark.parametrize("model", MODELS)
def test_so_they_are_in_single_precision(model, device):
    assert_a_step_is_that_of_numpy(model, "dye", device, "run.precision=single", tolerance=1e-6)


@pytest.mark.parametrize("model", ["smagorinsky", "spectral"])
def test_so_they_are_in_a_plane(model):
    assert_a_step_is_that_of_numpy(model, "dye", n=[22, 15, 1])
    assert "which it does not do in a plane flow" in whorl("check", "a.toml").stdout


@pytest.mark.parametrize(
    ("model", "other", "dealias", "scheme"),
    [
        ("smagorinsky", "theta", "cube", "rk4"),
        ("dynamic", "b", "phase-shift-exact", "etdrk4"),
        ("spectral", "dye", "half", "rk3"),
        ("smagorinsky", "dye", "phase-shift", "auto"),
    ],
)
def test_the_budget_closes_and_keeps_the_model_apart_from_terms_and_forces(
    model, other, dealias, scheme, device
):
    write_flow(
        model,
        other,
        terms={"u": "-0.1 * abs2(u) * u + 0.02 * div(outer(u, u) * ux)", other: f"-0.3 * {other}"},
        forcing={"u": constant_power(0.3, (1, 2))},
        time={"steps": 30, "dt": 0.005, "scheme": scheme},
        output={"series": {"every": "1 step"}, "spectra": {"times": [0.15]}},
        diagnostics={
            "work": {
                "of": "dot(u, -0.1 * abs2(u) * u + 0.02 * div(outer(u, u) * ux))",
                "times": [0.15],
            }
        },
    )
    whorl("run", "a.toml", device, f"grid.dealias={dealias}", f"physics.viscosity={NU}")
    rows, spectra = series(), table("spectra")
    for name in ("u", other):
        prefix = PREFIXES[name]
        signs = {
            "injected": 1,
            "exchanged": 1,
            "term_work": 1,
            "dissipated": -1,
            "subgrid_dissipated": -1,
        }
        gain = sum(sign * rows[prefix + column] for column, sign in signs.items())
        energy = rows[(prefix or "kinetic_") + "energy"]
        removed = rows[prefix + "subgrid_dissipated"][-1]
        assert removed > 1e-5
        assert np.max(abs(energy - energy[0] - gain)) < 1e-3 * removed

        rate = rows[prefix + "subgrid_dissipation"]
        # A coefficient that is held lags by half a step.
        assert np.sum(rate[1:] + rate[:-1]) * 0.0025 == pytest.approx(removed, rel=0.05)
        by_shell = spectra[prefix + "subgrid_dissipation"] * spectra["k"][1]
        assert by_shell.sum() == pytest.approx(rate[-1], rel=1e-10)
        if model == "spectral":
            assert by_shell.min() > -1e-14  # so the advection has been taken out of each shell
    if not dealias.startswith("phase-shift"):
        assert rows["term_power"][-1] == pytest.approx(
            table("diagnostics/work")["mean"][0], rel=1e-10
        )
    assert rows[PREFIXES[other] + "term_power"] == pytest.approx(-0.6 * energy, rel=1e-10)
    whole = rows["dissipation"] + rows["subgrid_dissipation"]
    assert rows["kolmogorov_scale"] == pytest.approx((NU**3 / whole) ** 0.25, rel=1e-12)


def test_the_eddy_viscosity_and_the_pressure_are_outputs(device):
    names = ["eddy_viscosity", "subgrid_dissipation", "pressure"]
    write_flow(
        "dynamic",
        "dye",
        output={"snapshots": {"times": [0.16], "fields": names, "precision": "double"}},
        diagnostics={"nu": {"of": "eddy_viscosity / smagorinsky_constant^2", "times": [0.16]}},
        particles={"p": {"positions": [[0, 0, 0]], "times": [0.16], "sample": ["eddy_viscosity"]}},
    )
    whorl("run", "a.toml", device)
    reference, u = Reference("dynamic"), at_points(["u"])["u"]
    nu = reference.eddy_viscosity(u, reference.coefficient(u))
    s, rate = reference.strain(u)
    pressure = reference.inverse_laplacian(
        reference.div(reference.div(2 * nu * s - u[:, None] * u))
    )
    with h5py.File(max(RUN.glob("snapshots/*.h5"))) as file:
        for name, expected in zip(names, [nu, nu * rate**2, pressure], strict=True):
            assert relative_error(file[name][()], expected) < 1e-10, name
    with h5py.File(max(RUN.glob("particles/p/*.h5"))) as file:
        assert nu.min() < file["eddy_viscosity"][0] < nu.max()
    assert table("diagnostics/nu")["mean"][0] == pytest.approx(
        reference.eddy_viscosity(u, 1).mean()
    )


def test_a_field_of_the_deck_can_diffuse_with_the_eddy_viscosity():
    own = {"c": {"rate": f"-div(u * c) + div(eddy_viscosity / {PRANDTL} * grad(c))"}}
    start = formula("sin(2 * pi * x / Lx)")
    initial = {"u": rough_field(1, spectrum="k^-2"), "dye": start, "c": start}
    write_flow("dynamic", "dye", fields=own, initial=initial)
    whorl("run", "a.toml")
    assert series()["dye_subgrid_dissipated"][-1] > 1e-6
    assert relative_error(field("c"), field("dye")) < 1e-13


def test_the_dynamic_constant_is_zero_at_rest_and_where_energy_flows_to_large_scales():
    write_deck(N, BOX, les={"model": "dynamic"}, initial={"u": formula(["1", "0", "0"])})
    assert not series(run_in("uniform", "time.steps=2"))["smagorinsky_constant"].any()

    write_flow("dynamic", "dye")
    source = checkpoints(run_in("forward"))[-1]
    assert series("forward")["smagorinsky_constant"][-1] > 0.01
    reverse = f'initial.u={{kind="file", path="{source}", amplitude=-1}}'
    rows = series(run_in("reversed", reverse, "time.steps=0"))
    assert rows["smagorinsky_constant"][0] == 0
    assert abs(rows["subgrid_dissipation"][0]) < 1e-14


def test_the_default_step_follows_an_eddy_viscosity_that_is_far_faster_than_the_flow():
    """A circularly polarised wave has a uniform |S| = a k, so da/dt = -(C D)^2 k^3 a^2."""
    wave = formula(["sin(z)", "cos(z)", "0"])
    write_deck(
        [1, 1, 16],
        les={"model": "smagorinsky", "constant": 50},
        initial={"u": wave},
        time={"end": 0.01},
    )
    whorl("run", "a.toml")
    rows = series()
    amplitude = 1 / (1 + (50 * np.pi / 5) ** 2 * rows["time"])
    assert amplitude[-1] < 0.1
    assert rows["kinetic_energy"] == pytest.approx(amplitude**2 / 2, rel=1e-5)


def test_the_default_step_follows_the_spectral_model_when_all_energy_is_at_the_cut_off():
    wave = formula(["sin(5 * z)", "cos(5 * z)", "0"])
    write_deck([1, 1, 16], les={"model": "spectral"}, initial={"u": wave}, time={"end": 1})
    whorl("run", "a.toml")
    rows = series()
    amplitude = 1 / (1 + (0.267 + 9.21 * np.exp(-3.03)) * 25 / np.sqrt(10) * rows["time"])
    assert np.sqrt(2 * rows["kinetic_energy"]) == pytest.approx(amplitude, rel=0.06)


@pytest.mark.parametrize("model", ["smagorinsky", "spectral"])
def test_the_default_step_heeds_a_large_eddy_diffusivity(model):
    write_flow(model, "dye", les={"model": model, "prandtl": 1e-3}, time={"steps": 400})
    whorl("run", "a.toml")
    energy = series()["dye_energy"]
    assert np.all(np.diff(energy) < 0)
    assert energy[-1] < 0.1 * energy[0]
    shown = whorl("run", "a.toml", "time.dt=0.02", "--overwrite", status=3).stdout
    assert "includes the rate of the eddy viscosity" in shown


@pytest.mark.parametrize("model", MODELS)
def test_a_split_run_equals_the_whole_one_whatever_its_outputs(model, device):
    write_flow(model, "theta", time={"steps": 8})
    overrides = (device, "grid.dealias=phase-shift")
    run_in("whole", *overrides, "output.spectra.every=1 step")
    run_in("split", *overrides, "time.steps=5", "output.series.every=4 steps")
    whorl("restart", "split", "time.steps=8")
    for name in ("u", "theta"):
        assert np.array_equal(field(name, "split"), field(name, "whole"))
    assert series("split")["subgrid_dissipated"][-1] == series("whole")["subgrid_dissipated"][-1]


def test_a_restart_can_turn_a_model_on_change_it_and_turn_it_off():
    write_flow("none", "dye", les={}, time={"steps": 4, "dt": 0.01})
    whorl("run", "a.toml")
    for steps, model in enumerate([*MODELS, "none"], start=2):
        whorl("restart", RUN, f"les.model={model}", f"time.steps={4 * steps}")
    rows = series()
    removed = np.nan_to_num(rows["subgrid_dissipated"])
    assert np.array_equal(np.diff(removed) > 0, np.repeat([0, 1, 1, 1, 0], 4))
    assert rows["kinetic_energy"] + removed == pytest.approx(1, rel=1e-6)


def test_only_a_model_that_lets_energy_pile_up_earns_a_warning():
    write_deck(20, les={"model": "smagorinsky"}, initial={"u": random_field()}, time={"end": 6})
    assert "warning" not in whorl("run", "a.toml").stdout
    assert "energy piles up" in whorl("run", "a.toml", "les.constant=0.02", "--overwrite").stdout


def test_the_default_constant_in_a_cube_of_modes_is_noted():
    write_deck(N, les={"model": "smagorinsky"})
    assert "damps a cube too much" in whorl("check", "a.toml").stdout
    for key in ("grid.dealias=sphere", "les.constant=0.17", "les.model=dynamic"):
        assert "damps a cube" not in whorl("check", "a.toml", key).stdout


def test_check_describes_the_model_and_notes_only_the_aliasing_of_the_decks_terms():
    write_deck(N, les={"model": "smagorinsky"}, initial={"u": random_field()})
    shown = whorl("check", "a.toml").stdout
    assert re.search(r"^# subgrid +Smagorinsky.* C = 0.17", shown, re.MULTILINE)
    assert "8 inverse and 5 forward, in 1 sweep" in shown
    assert "aliases" not in shown
    assert "aliases" in whorl("check", "a.toml", "terms.u=-abs2(u) * u").stdout
    assert "42 more in each step" in whorl("check", "a.toml", "les.model=dynamic").stdout


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["les.model=dynamic", "les.constant=0.1"], "les.constant does not apply"),
        (["les.prandtl=1"], "les.prandtl does not apply"),
        (["les.prandtl=1"], "the run has no theta, b or scalar"),
        (["les.constant=-1"], "at least 0"),
        (["scalars.c.diffusivity=0", "les.prandtl=0"], "above 0"),
        (["scalars.subgrid.diffusivity=0"], "cannot be called subgrid"),
        (["fields.eddy_viscosity.rate=0"], "cannot be called eddy_viscosity"),
        (["define.eddy_viscosity=1"], "cannot be called eddy_viscosity"),
        (
            ["physics={equations='hall-mhd', viscosity=0, resistivity=0, hall_length=1}"],
            "Hall term",
        ),
        (["physics={equations='custom'}", "fields.u={kind='solenoidal', rate='0'}"], "rate of u"),
        (["grid.n=2"], "no mode but the mean"),
        (
            ["les.model=none", "output.slices={every=1, fields=['eddy_viscosity']}"],
            "this run has no",
        ),
    ],
)
def test_what_cannot_work_is_refused(overrides, message):
    write_deck(N, les={"model": "smagorinsky"}, initial={"u": random_field()})
    assert message in refusal("run", "a.toml", *overrides)
