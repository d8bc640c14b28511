"""Getting and setting the positions of particles in a Simulation."""

import numpy as np
import pytest

import whorl
from simulations import DECK, U, device, in_memory, run_script, stored, workspace  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:.*under-resolved")
POINTS = np.random.default_rng(3).uniform(-3, 9, (7, 3))
LAWS = {"tracers": {}, "drops": {"response_time": 0.1, "gravity": [0, 0, -1]}}


def sets(**keys):
    return {f"particles.{name}": law | keys for name, law in LAWS.items()}


def paths(sim):
    return np.array([sim.positions(name, gather=True) for name in LAWS])


def test_positions_that_are_set_at_the_release_act_like_those_of_a_deck(device):  # noqa: F811
    options = device | {"output.directory": "a"} | sets(count=7, every="3 steps")
    with (
        whorl.Simulation(DECK, options) as sim,
        in_memory(device | sets(positions=POINTS.tolist())) as listed,
    ):
        assert sim.particles == {"drops": slice(0, 7), "tracers": slice(0, 7)}
        for name in LAWS:
            sim.set_positions(name, np.asfortranarray(POINTS))
        assert np.array_equal(sim.positions("drops"), POINTS)
        sim.step(3)
        listed.step(3)
        assert np.array_equal(paths(sim), paths(listed))
        moved = sim.positions("drops")
    particles = whorl.load("a").particles
    assert np.array_equal(particles["drops"]["position"][-1], moved)
    displacement = particles.statistics("drops")["square_displacement"][-1]
    assert displacement == pytest.approx(3 * np.mean((moved - POINTS) ** 2), rel=1e-12)


def test_moving_one_set_changes_no_bit_of_another():
    with in_memory(sets(count=7)) as sim, in_memory(sets(count=7)) as untouched:
        for _ in range(4):
            sim.step()
            sim.set_positions("drops", POINTS)
        untouched.step(4)
        assert np.array_equal(sim.positions("tracers"), untouched.positions("tracers"))


def test_heavy_particles_start_with_a_velocity_that_is_set_at_their_release():
    with in_memory({"particles.p": {"positions": POINTS.tolist(), "response_time": 1e9}}) as sim:
        sim.set("u", 0 * U)
        sim.step()
        assert sim.positions("p") == pytest.approx(POINTS, abs=1e-9)


def test_a_jump_is_no_displacement_and_a_restart_keeps_it():
    drift = {"kind": "formula", "value": ["1", "2", "2"]}
    keys = {"forcing": None, "initial.u": drift, "output.directory": "a"}
    with whorl.Simulation(DECK, keys | sets(count=7, every="2 steps")) as sim:
        sim.step(2)
        sim.checkpoint()
        sim.set_positions("tracers", POINTS)
        then = sim.time
    with whorl.Simulation.restart("a") as sim:
        sim.step(2)
        assert sim.positions("tracers") == pytest.approx(
            POINTS + (sim.time - then) * np.array([1, 2, 2]), abs=1e-12
        )
    rows = whorl.load("a").particles.table("tracers")
    assert rows["square_displacement"].values == pytest.approx(9 * rows["time"].values ** 2)


@pytest.mark.parametrize(
    "change",
    [
        {"output.series.every": "2 steps"},
        {"physics.viscosity": 0.1},
        {"forcing.u.power": 0.3},
        {"particles.tracers.response_time": 0.2, "particles.drops.interpolation": "quintic"},
        {"particles.more": {"count": 3}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_an_update_carries_the_particles_over_as_a_restart_does(change):
    late = {"particles.late": {"count": 2, "release": 0.2}}
    with whorl.Simulation(DECK, {"output.directory": "a"} | sets(count=7) | late) as sim:
        sim.step(3)
        sim.set_positions("late", POINTS[:2])
        before, source = paths(sim), sim.checkpoint()
        with whorl.Simulation.restart(source, change | {"output.directory": "b"}) as twin:
            twin.step(4)
            expected = stored(twin.checkpoint())
        sim.update(change)
        assert np.array_equal(paths(sim), before)
        sim.step(4)
        found = stored(sim.checkpoint())
    assert np.array_equal(found["particles/late/start"], POINTS[:2])
    for key in (key for key in expected if key.startswith("particles/")):
        assert np.array_equal(found[key], expected[key], equal_nan=True), key


def test_a_mistake_changes_no_bit():
    with in_memory(sets(count=7)) as sim, in_memory(sets(count=7)) as twin:
        sim.step(3)
        for call, message in [
            (lambda: sim.positions("dust"), "choose drops or tracers"),
            (lambda: sim.set_positions("dust", POINTS), "choose from"),
            (lambda: sim.set_positions("drops", POINTS.T), r"shape \(7, 3\).*not \(3, 7\)"),
            (lambda: sim.set_positions("drops", 1j * POINTS), "real numbers"),
            (lambda: sim.set_positions("drops", np.ma.masked_less(POINTS, 0)), "masked"),
            (lambda: sim.set_positions("drops", [*POINTS[:6], [0, np.inf, 0]]), "position 6"),
            (lambda: sim.update({"particles.drops.response_time": -1}), "response_time"),
        ]:
            with pytest.raises(whorl.InputError, match=message):
                call()
        sim.step(3)
        twin.step(6)
        assert np.array_equal(paths(sim), paths(twin))


def exercise(sim):
    sim.step(2)
    sim.set_positions("tracers", POINTS)
    sim.set_positions("drops", POINTS[sim.particles["drops"]])
    sim.set_positions("lone", POINTS[:1])
    sim.step(2)
    sim.update({"physics.viscosity": 0.1})
    sim.step(2)
    return np.concatenate([*paths(sim), sim.positions("lone", gather=True)])


def test_three_ranks_agree_with_one():
    with in_memory(sets(count=7) | {"particles.lone.count": 1}) as sim:
        np.save("expected.npy", exercise(sim))
    script = """
        import numpy as np, pytest, whorl
        from test_simulation_particles import POINTS, exercise, in_memory, sets

        with in_memory(sets(count=7) | {"particles.lone.count": 1}) as sim:
            own = sim.particles["drops"]
            assert own.stop - own.start < 7
            assert np.array_equal(sim.positions("drops"), sim.positions("drops", gather=True)[own])
            with pytest.raises(whorl.InputError, match="rank 0"):
                sim.set_positions("drops", POINTS[:6] if own.start == 0 else POINTS)
            with pytest.raises(whorl.InputError, match="position 6"):
                sim.set_positions("drops", [*POINTS[:6], [np.nan] * 3])
            assert exercise(sim) == pytest.approx(np.load("expected.npy"), abs=1e-12)
    """
    run_script(script, ranks=3)
