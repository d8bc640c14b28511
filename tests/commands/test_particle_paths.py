"""Interpolation and paths of particles, against exact Fourier sums and solutions."""

import numpy as np
import pytest

from flows import formula, random_field, write_deck
from harness import checkpoints, modes, table, to_points, whorl
from particle_flows import START, abc_path, abc_velocity, frame, write_abc_deck

ORDERS = {"linear": 2, "cubic": 4, "quintic": 6}


def fourier_sum(coefficients, length, points):
    """The exact value of [component][mz][my][mx] at some points, as [point][component]."""
    planes, rows, columns = coefficients.shape[-3:]
    numbers = [np.arange(columns), *(np.rint(np.fft.fftfreq(n) * n) for n in (rows, planes))]
    x, y, z = (
        np.exp(2j * np.pi * np.outer(points[:, axis], numbers[axis]) / length[axis])
        for axis in range(3)
    )
    x[:, 1:] *= 2
    return np.einsum("czyx,px,py,pz->pc", coefficients, x, y, z, optimize=True).real


def test_each_interpolation_has_its_order(device):
    sets = {name: {"count": 500, "interpolation": name, "every": 1} for name in ORDERS}
    length, errors = [6, 5, 4], {name: [] for name in ORDERS}
    for n in ([24, 20, 15], [48, 40, 30]):
        write_deck(n, length, initial={"u": random_field(band=[1, 3])}, particles=sets)
        whorl("run", "a.toml", "--overwrite", device)
        for name in ORDERS:
            found = frame(name)
            exact = fourier_sum(modes(), length, found["position"])
            errors[name].append(np.std(found["velocity"] - exact) / np.std(exact))
    for name, order in ORDERS.items():
        assert np.log2(errors[name][0] / errors[name][1]) == pytest.approx(order, abs=0.3), name
    assert errors["cubic"][1] < 2e-5


@pytest.mark.parametrize(
    ("n", "ranks", "overrides"),
    [
        ([16, 15, 12], [1, 1], ()),
        ([14, 11, 13], [3, 1], ("grid.dealias=phase-shift",)),
        ([9, 8, 4], [2, 2], ("grid.dealias=phase-shift-exact",)),
        ([12, 18, 5], [5, 1], ()),
        ([22, 21, 1], [1, 3], ()),
        ([16, 15, 12], [1, 1], ("run.precision=single",)),
    ],
)
def test_splines_pass_through_the_grid_points_on_any_ranks(n, ranks, overrides, device):
    """The points include periodic images, and the ranks may have a single plane each."""
    length = np.array([6, 5, 4])
    indices = np.random.default_rng(1).integers(-40, 40, (200, 3))
    np.save("points.npy", indices * length / n)
    sets = {name: {"positions": "points.npy", "interpolation": name, "every": 1} for name in ORDERS}
    write_deck(n, length.tolist(), initial={"u": random_field(peak=4)}, particles=sets)
    whorl("run", "a.toml", f"run.ranks={ranks}", *overrides, device, ranks=np.prod(ranks))
    x, y, z = (indices % n).T
    expected = to_points(modes(), n)[:, z, y, x].T
    for name in ORDERS:
        tolerance = 1e-5 if "run.precision=single" in overrides else 1e-12
        assert frame(name)["velocity"] == pytest.approx(expected, abs=tolerance), name


def test_a_dense_cloud_is_sorted_into_many_tiles_and_gets_the_same_values(device):
    n, length = [70, 36, 20], np.array([6, 5, 4])
    indices = np.random.default_rng(1).integers(0, n, (300_000, 3))
    np.save("points.npy", indices * length / n)
    sets = {"p": {"positions": "points.npy", "every": 1}}
    write_deck(n, length.tolist(), initial={"u": random_field(peak=4)}, particles=sets)
    whorl("run", "a.toml", device)
    x, y, z = indices.T
    assert np.abs(frame()["velocity"] - to_points(modes(), n)[:, z, y, x].T).max() < 1e-12


def test_a_velocity_whose_equation_needs_no_transform_carries_particles(device):
    write_deck(
        8,
        physics={"equations": "custom"},
        fields={"u": {"kind": "vector", "rate": "-u"}},
        initial={"u": formula([1, 2, 3])},
        time={"dt": 0.01, "end": 0.1},
        particles={"p": {"positions": [[0, 0, 0]], "every": 1}},
    )
    whorl("run", "a.toml", device)
    assert frame()["position"][0] == pytest.approx(-np.expm1(-0.1) * np.array([1, 2, 3]), rel=1e-5)


@pytest.mark.parametrize("step", ["time.dt", "time.cfl"])
def test_paths_in_a_decaying_abc_flow_are_of_third_order_from_the_first_step(step, device):
    """The adaptive steps grow as the flow decays, and are also cut to land on multiples of 0.25."""
    laws = {"tracers": {}, "light": {"tau": 0.02}, "heavy": {"tau": 0.7, "gravity": [0.2, 0, -1]}}
    sets = {
        name: {"positions": START, "interpolation": "quintic", "sample": "acceleration"}
        | {"response_time": law.get("tau", 0), "gravity": law.get("gravity", [0, 0, 0])}
        for name, law in laws.items()
    }
    write_abc_deck(32, 0.3, {"end": 1, "align": 0.25}, **sets)
    exact = {name: abc_path(START, 1, 0.3, **law) for name, law in laws.items()}
    errors = {name: [] for name in laws}
    for value in {"time.dt": (1 / 16, 1 / 64), "time.cfl": (0.8, 0.2)}[step]:
        whorl("run", "a.toml", f"{step}={value}", "--overwrite", device)
        for name in laws:
            keys = ("position", "velocity", "acceleration")
            errors[name].append(
                [np.std(frame(name)[key] - exact[name][i]) for i, key in enumerate(keys)]
            )
    for name, (coarse, fine) in errors.items():
        orders = np.log(np.divide(coarse, fine)) / np.log(4)
        assert (orders > [2.7, 2.7, 1.7]).all(), (name, orders)
        assert (np.array(fine) < [1e-5, 1e-5, 1e-3]).all(), (name, fine)


def test_a_tiny_step_spoils_neither_the_path_nor_the_acceleration():
    keys = {"positions": START, "interpolation": "quintic", "sample": "acceleration"}
    write_abc_deck(24, 0, {"end": 0.5 + 1e-8, "dt": 0.05}, p=keys)
    whorl("run", "a.toml")
    assert frame()["acceleration"] == pytest.approx(abc_path(START, 0.5)[2], abs=0.1)
    whorl("restart", "runs/a", "time.end=1")
    assert frame()["position"] == pytest.approx(abc_path(START, 1)[0], abs=2e-4)


def test_a_response_time_far_below_the_step_gives_the_tracers_path():
    sets = {f"p{i}": {"count": 20, "response_time": tau} for i, tau in enumerate([0, 1e-9, 1e-300])}
    write_abc_deck(12, 0.1, {"end": 2}, **sets)
    whorl("run", "a.toml")
    for name in ("p1", "p2"):
        assert frame(name)["position"] == pytest.approx(frame("p0")["position"], abs=1e-7)


@pytest.mark.parametrize("tau", [1e-4, 0.3, 1e4])
def test_particles_in_a_uniform_flow_reach_their_terminal_velocity_exactly(tau):
    keys = {"count": 3, "response_time": tau, "gravity": [0, 3, -4], "every": 1, "release": 0.5}
    time = {"end": 2.5, "dt": 0.125}
    write_deck(8, initial={"u": formula([1, 0, 0])}, time=time, particles={"p": keys})
    whorl("run", "a.toml")
    rows = table("particles/p")
    assert list(rows["time"]) == [0.5, 1, 2, 2.5]
    assert list(rows["age"]) == [0, 0.5, 1.5, 2]
    rise = -np.expm1(-rows["age"] / tau)
    assert rows["settling_speed"] == pytest.approx(5 * tau * rise, rel=1e-12)
    assert rows["acceleration_z_mean"] == pytest.approx(-4 * (1 - rise), abs=1e-9)
    fall = tau * (2 - tau * rise[-1]) * np.array([0, 3, -4])
    moved = frame()["position"] - frame(number=0)["position"]
    assert moved == pytest.approx(np.tile(np.add([2, 0, 0], fall), (3, 1)), rel=1e-9)


def test_a_uniform_cloud_of_tracers_stays_uniform_and_heavy_particles_gather():
    """Counts in equal boxes have a variance equal to their mean if the points are independent."""
    sets = {"tracers": {"count": 20000}, "heavy": {"count": 20000, "response_time": 0.4}}
    write_abc_deck(12, 0, {"end": 8}, **sets)
    whorl("run", "a.toml")

    def dispersion_index(name, number):
        inside = frame(name, number)["position"] % (2 * np.pi)
        counts, _ = np.histogramdd(inside, 10, [(0, 2 * np.pi)] * 3)
        return counts.var() / counts.mean()

    assert dispersion_index("tracers", 0) == pytest.approx(1, abs=0.15)
    assert dispersion_index("tracers", -1) == pytest.approx(1, abs=0.15)
    assert dispersion_index("heavy", -1) > 5


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_statistics_are_those_of_the_files(ranks, device):
    keys = {"count": 50, "pair_separation": 0.01, "sample": ["acceleration"]}
    heavy = keys | {"response_time": 0.2, "gravity": [0, 0, -2]}
    write_abc_deck([12, 10, 9], 0.1, {"steps": 4}, tracers=keys, heavy=heavy)
    whorl("run", "a.toml", device, ranks=ranks)
    for name in ("tracers", "heavy"):
        first, last = frame(name, 0), frame(name)
        moved = np.mean((last["position"] - first["position"]) ** 2, 0)
        expected = {"step": 4, "time": last["time"], "age": last["time"]}
        expected["square_displacement"] = moved.sum()
        expected |= {f"square_displacement_{axis}": moved[i] for i, axis in enumerate("xyz")}
        for quantity in ("velocity", "acceleration"):
            for axis, f in zip("xyz", last[quantity].T, strict=True):
                scaled = (f - f.mean()) / f.std()
                moments = {"mean": f.mean(), "std": f.std()}
                moments |= {"skewness": np.mean(scaled**3), "flatness": np.mean(scaled**4)}
                expected |= {f"{quantity}_{axis}_{key}": value for key, value in moments.items()}
        if name == "heavy":
            expected["settling_speed"] = -last["velocity"][:, 2].mean()
        expected["square_separation"] = 3 * np.mean(np.diff(last["position"], axis=0)[::2] ** 2)

        rows = table(f"particles/{name}")
        assert list(rows) == list(expected)
        assert {key: rows[key][-1] for key in rows} == pytest.approx(expected, rel=1e-11)
        apart = np.linalg.norm(np.diff(first["position"], axis=0)[::2], axis=1)
        assert apart == pytest.approx(0.01, rel=1e-12)


@pytest.mark.parametrize("ranks", [1, 4])
def test_samples_are_formulas_of_the_interpolated_fields(ranks, device):
    """In an ABC flow the vorticity is the velocity, and the pressure is 1 - u^2 / 2."""
    names = ["vorticity", "pressure", "speed", "A", "wave", "uy"]
    write_abc_deck(
        32, 0, {"steps": 0}, p={"count": 30, "interpolation": "quintic", "sample": names}
    )
    definitions = ("define.speed=norm(u)", "define.A=grad(u)", "define.wave=exp(i*x)*uz + y")
    whorl("run", "a.toml", *definitions, device, ranks=ranks)
    found = frame()
    points, u = found["position"], abc_velocity(found["position"])
    gradient = [
        (abc_velocity(points + d) - abc_velocity(points - d)) / 2e-5 for d in 1e-5 * np.eye(3)
    ]
    wave = np.exp(1j * points[:, 0]) * u[:, 2] + points[:, 1]
    expected = {"vorticity": u, "speed": np.linalg.norm(u, axis=1), "uy": u[:, 1]}
    expected |= {"A": np.swapaxes(gradient, 0, 1), "wave_re": wave.real, "wave_im": wave.imag}
    expected["pressure"] = 1 - np.sum(u**2, 1) / 2
    for name, values in expected.items():
        assert found[name] == pytest.approx(values, abs=2e-7), name
    assert len(checkpoints()) == 1
