"""The decks in inputs/, against exact solutions, invariants, numpy and published figures."""

import tomllib

import h5py
import numpy as np
import pytest

from flows import mean
from harness import (
    ROOT,
    angles,
    checkpoints,
    modes,
    relative_error,
    series,
    table,
    to_points,
    whorl,
)

OUT = "out"


def run(name, *overrides, ranks=1):
    deck = ROOT / "inputs" / f"{name}.toml"
    whorl("run", deck, *overrides, f"output.directory={OUT}", "run.device=cpu", ranks=ranks)


def formula(key, value):
    """An override that replaces a whole table, such as initial.u, by a formula or a list."""
    return f'{key}={{kind="formula", value={value!r}}}'


def spectral(name, index=-1):
    """One dataset of the last checkpoint, or with index 0 of the first."""
    with h5py.File(checkpoints(OUT)[index]) as file:
        return file[f"spectral/{name}"][()]


def points(name, n, index=-1):
    return to_points(spectral(name, index), n)


def wavenumber_squared(n, length=2 * np.pi):
    """For each mode of numpy's fftn, in a box with equal sides."""
    axes = (2 * np.pi / length * np.fft.fftfreq(size, 1 / size) for size in n[::-1])
    return sum(k**2 for k in np.meshgrid(*axes, indexing="ij"))


def assert_the_budget_closes(rows, field, tolerance):
    prefix = "" if field == "u" else f"{field}_"
    energy = rows["kinetic_energy" if field == "u" else f"{field}_energy"]
    signs = {
        "injected": 1,
        "dissipated": -1,
        "exchanged": 1,
        "term_work": 1,
        "produced": 1,
        "subgrid_dissipated": -1,
    }
    gains = [sign * rows.get(prefix + name, [0])[-1] for name, sign in signs.items()]
    # An energy that is conserved has no gain to compare with.
    allowed = max(tolerance * max(map(abs, gains)), 1e-10 * energy[-1])
    assert abs(energy[-1] - energy[0] - sum(gains)) < allowed, field


@pytest.mark.parametrize("deck", sorted(ROOT.glob("inputs/*.toml")), ids=lambda path: path.stem)
def test_each_example_takes_a_few_steps_that_balance_its_energy(deck):
    tables = tomllib.loads(deck.read_text())
    n = tables["grid"]["n"]
    is_line = isinstance(n, list) and n[1:] == [1, 1]
    run(deck.stem, "time.steps=2", ranks=1 if is_line else 2)
    rows = series(OUT)
    assert rows["step"][-1] == 2

    kinds = {name: keys.get("kind", "scalar") for name, keys in tables.get("fields", {}).items()}
    if tables["physics"].get("equations") != "custom":
        kinds["u"] = "solenoidal"
    kinds |= {name: "scalar" for name in tables.get("terms", {}) if name not in kinds}
    assert kinds
    for name, kind in kinds.items():
        parts = {"scalar": [""], "complex": ["_re", "_im"]}.get(kind, "xyz")
        f = np.array([spectral(name + part) for part in parts])
        energy = rows["kinetic_energy" if name == "u" else f"{name}_energy"][-1]
        assert energy > 0
        assert energy == pytest.approx(mean(f, f) / 2, rel=1e-12)
        assert_the_budget_closes(rows, name, 1e-3)


def test_a_condensate_keeps_its_mass_and_its_hamiltonian():
    n, length = (40, 40, 40), 16
    run("gross-pitaevskii", "grid.n=40", f"grid.length={length}", "parameters.R=2.5", "time.end=2")
    first, last = (points("psi_re", n, i) + 1j * points("psi_im", n, i) for i in (0, -1))

    def hamiltonian(psi):
        power = abs(np.fft.fftn(psi, norm="forward")) ** 2
        return (wavenumber_squared(n, length) * power).sum() + np.mean((1 - abs(psi) ** 2) ** 2)

    assert relative_error(last, first) > 0.1
    mass, energy = (np.mean(abs(first) ** 2), hamiltonian(first))
    assert np.mean(abs(last) ** 2) == pytest.approx(mass, rel=1e-6)
    assert hamiltonian(last) == pytest.approx(energy, rel=1e-4)


def ring_core(snapshot):
    """The time, and x and the radius of the zero of psi, found by Fourier interpolation."""
    with h5py.File(snapshot) as file:
        time, psi = file.attrs["time"], file["psi_re"][40] + 1j * file["psi_im"][40]
    fine = np.arange(0, 32, 0.02)
    waves = np.exp(1j * np.outer(fine, 2 * np.pi * np.fft.fftfreq(80, 32 / 80)))
    radii = fine[fine < 16]
    amplitude = abs(waves[fine >= 16] @ np.fft.fft2(psi) @ waves.T)
    row, column = np.unravel_index(amplitude.argmin(), amplitude.shape)
    return time, fine[column], radii[row]


@pytest.mark.long
def test_a_vortex_ring_travels_at_the_speed_of_roberts_and_grant(tmp_path):
    run("gross-pitaevskii")
    snapshots = sorted((tmp_path / OUT).glob("snapshots/*.h5"))
    # The ring sheds sound until its core has the right profile.
    time, x, radius = np.transpose([ring_core(path) for path in snapshots[2:]])
    speed, radius = np.polyfit(time, x, 1)[0], radius.mean()
    expected = (np.log(8 * np.sqrt(2) * radius) - 0.615) / (2 * radius)
    # Their formula is for a large ring in an unbounded condensate.
    assert speed == pytest.approx(expected, rel=0.05)


def test_a_weak_sound_wave_is_damped_as_in_linear_theory():
    n, amplitude, c, nu = (8, 8, 8), 1e-8, 3, 0.02
    run(
        "compressible",
        "grid.n=8",
        formula("initial.u", ["0", "0", "0"]),
        formula("initial.lnrho", f"{amplitude} * cos(x + 2 * y - z)"),
        formula("forcing.u", ["0", "0", "0"]),
        "time.end=2",
        "time.max_dt=0.004",
    )
    x, y, z = angles(n)
    k, phase = np.array([1, 2, -1]), x + 2 * y - z
    damping = 2 / 3 * nu * (k @ k)
    omega = np.sqrt(c**2 * (k @ k) - damping**2)
    envelope = amplitude * np.exp(-2 * damping)
    lnrho = envelope * (np.cos(2 * omega) + damping / omega * np.sin(2 * omega)) * np.cos(phase)
    u = np.multiply.outer(k, envelope * c**2 / omega * np.sin(2 * omega) * np.sin(phase))
    assert relative_error(points("lnrho", n), lnrho) < 1e-6
    assert relative_error(to_points(modes(OUT), n), u) < 1e-6


def test_a_gas_keeps_its_mass_and_its_momentum():
    """Neither is built in, since the fields are the velocity and the logarithm of the density."""
    n = (32, 32, 32)
    run("compressible", "grid.n=32", formula("forcing.u", ["0", "0", "0"]), "time.end=0.5")
    density, u = np.exp(points("lnrho", n)), to_points(modes(OUT), n)
    momentum = (density * u).mean(axis=(1, 2, 3))
    assert density.std() > 0.02
    assert density.mean() == pytest.approx(1, abs=1e-6)
    assert abs(momentum).max() < 1e-6


def test_surface_quasi_geostrophy_keeps_both_of_its_invariants():
    n = (48, 48, 1)
    run("surface-quasi-geostrophy", "grid.n=[48,48,1]", "parameters.nu=0", "time.end=4")
    theta = points("theta", n)
    power, k = abs(np.fft.fftn(theta, norm="forward")) ** 2, np.sqrt(wavenumber_squared(n))
    assert relative_error(theta, points("theta", n, 0)) > 0.3
    assert power.sum() == pytest.approx(1 / 2 + 1 / 4, rel=1e-6)
    assert (power[k > 0] / k[k > 0]).sum() == pytest.approx(1 / 2 + 1 / 4 / np.sqrt(2), rel=1e-6)


def test_surface_quasi_geostrophy_starts_with_its_exact_tendency():
    """Here psi = -sin(x) sin(y) / sqrt(2) - cos(y), and the tendency is -J(psi, theta)."""
    n, dt = (16, 16, 1), 1e-6
    run("surface-quasi-geostrophy", "grid.n=[16,16,1]", f"time.end={dt}")
    x, y, _ = angles(n)
    tendency = (points("theta", n) - points("theta", n, 0)) / dt
    expected = (1 - 1 / np.sqrt(2)) * np.cos(x) * np.sin(y) ** 2
    assert relative_error(tendency, expected) < 1e-5


def test_a_rossby_wave_with_drag_is_exact_at_a_step_longer_than_its_period():
    n, beta, drag, nu, end = (16, 16, 1), 40, 0.01, 2e-11, 10
    run(
        "beta-plane",
        "grid.n=[16,16,1]",
        formula("initial.zeta", "0.01 * cos(2 * x + y)"),
        formula("forcing.zeta", "0"),
        "time.max_dt=1",
        f"time.end={end}",
    )
    x, y, _ = angles(n)
    omega = -beta * 2 / 5
    expected = 0.01 * np.exp(-(drag + nu * 5**4) * end) * np.cos(2 * x + y - omega * end)
    assert series(OUT)["dt"][-1] > 2 * np.pi / abs(omega)
    assert relative_error(points("zeta", n), expected) < 1e-12


def test_weak_kuramoto_sivashinsky_waves_grow_at_their_linear_rates():
    numbers, amplitude, end = np.array([3, 11, 16, 20]), 1e-12, 5
    waves = " + ".join(f"{2 * amplitude} * cos({m} * x / 16)" for m in numbers)
    run("kuramoto-sivashinsky", formula("initial.h", waves), f"time.end={end}")
    k = numbers / 16
    rates = np.log(abs(spectral("h")[0, 0, numbers]) / amplitude) / end
    np.testing.assert_allclose(rates, k**2 - k**4, rtol=0, atol=1e-9)


def test_kuramoto_sivashinsky_agrees_with_small_explicit_steps_in_numpy():
    run("kuramoto-sivashinsky", "time.end=30")
    x, k = np.arange(256) * 32 * np.pi / 256, np.arange(86) / 16

    def rate(h):
        return (k**2 - k**4) * h - 0.5j * k * np.fft.rfft(np.fft.irfft(h, 256) ** 2)[:86]

    h, dt = np.fft.rfft(np.cos(x / 16) * (1 + np.sin(x / 16)))[:86], 30 / 10000
    for _ in range(10000):
        a = rate(h)
        b = rate(h + dt / 2 * a)
        c = rate(h + dt / 2 * b)
        h = h + dt / 6 * (a + 2 * b + 2 * c + rate(h + dt * c))
    assert relative_error(spectral("h")[0, 0], h / 256) < 1e-5


def test_without_diffusion_a_reacting_scalar_is_the_logistic_function_of_a_passive_one():
    n, end, start = (32, 32, 32), 0.25, "0.5 + 0.4 * cos(x)"
    run(
        "reacting-scalar",
        "grid.n=32",
        "parameters.kappa=0",
        "parameters.r=2",
        "scalars.dye.diffusivity=0",
        formula("initial.c", start),
        formula("initial.dye", start),
        f"time.end={end}",
    )
    dye, growth = points("dye", n), np.exp(2 * end)
    expected = dye * growth / (1 + dye * (growth - 1))
    assert relative_error(dye, points("dye", n, 0)) > 0.05
    assert relative_error(points("c", n), expected) < 1e-4


def test_a_polymer_solution_settles_to_the_exact_laminar_flow():
    n, tau, nu, nu_p, kappa = (8, 32, 1), 1, 0.2, 0.04, 0.002
    run("oldroyd-b", "grid.n=[8,32,1]", "time.end=30", formula("initial.u", ["0", "0", "0"]))
    _, y, _ = angles(n)
    # Diffusion adds kappa k^2 to the rate at which each mode of C relaxes.
    speed = (nu + nu_p) / (nu + nu_p / (1 + 16 * kappa * tau))
    shear = 4 * speed / (1 / tau + 16 * kappa)
    expected = {
        "ux": speed * np.cos(4 * y),
        "cxx": 1 + 4 * speed * shear * (tau - np.cos(8 * y) / (1 / tau + 64 * kappa)),
        "cxy": -shear * np.sin(4 * y),
        "cyy": np.ones_like(y),
    }
    for name, value in expected.items():
        assert relative_error(points(name, n), value) < 1e-6, name


def test_a_penalised_cylinder_stops_the_fluid_inside_it_and_the_budget_closes():
    n = (240, 144, 1)
    run("cylinder", "time.end=2")
    x, y, _ = angles(n)
    radius = np.hypot(20 * x / (2 * np.pi) - 7, 12 * y / (2 * np.pi) - 6)
    speed = np.linalg.norm(to_points(modes(OUT), n), axis=0)
    assert speed[radius < 0.4].max() < 0.1
    assert abs(speed[x < 1] - 1).max() < 0.1  # upstream, where the initial push has not been
    assert_the_budget_closes(series(OUT), "u", 1e-3)


@pytest.mark.long
def test_a_cylinder_sheds_vortices_at_the_strouhal_number_of_williamson():
    """His 0.164 is for an unbounded stream. This cylinder blocks a twelfth of the box's width."""
    run("cylinder")
    probe = table("probes", OUT)
    time, v = (probe[name][probe["time"] > 35] for name in ("time", "uy"))
    rising = np.flatnonzero((v[:-1] < 0) & (v[1:] >= 0))
    crossings = time[rising] - v[rising] * np.diff(time)[rising] / np.diff(v)[rising]
    assert len(crossings) >= 5
    np.testing.assert_allclose(1 / np.diff(crossings), 0.164, rtol=0.03)
