"""A Simulation steps, restarts and changes its keys just as the program does."""

import copy
import gc
import os
import signal
import sys
import threading
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest

import harness
import samples
import whorl
from simulations import DECK, U, device, in_memory, stored, workspace  # noqa: F401
from whorl.simulation import session
from whorl.simulation.keys import deck_text

pytestmark = pytest.mark.filterwarnings("ignore:.*under-resolved")


def by_program(command, source, *overrides):
    Path("deck.toml").write_text(deck_text(DECK))
    harness.whorl(command, source, *overrides)


def assert_same_numbers(path, other):
    np.testing.assert_equal(stored(path), stored(other))


def test_steps_give_the_bits_and_the_files_of_the_program(device):  # noqa: F811
    Path("a.toml").write_text(samples.DECK)
    harness.whorl("run", "a.toml", f"run.device={device['run.device']}")
    Path("runs/a").rename("expected")
    with whorl.Simulation("a.toml", device) as sim:
        sim.step()
        shared = sim.modes("u")  # looking at the fields changes nothing
        sim.get("pressure"), sim.series
        sim.step(2)
        assert (sim.run(), sim.finished, sim.steps, sim.time) == ("finished", True, 4, 0.25)
        np.testing.assert_equal(
            sim.series, {name: column[-1] for name, column in harness.series().items()}
        )
        with pytest.raises(whorl.InputError, match=r"has reached time\.steps"):
            sim.step()
    assert shared.shape[0] == 3

    names = [path.relative_to("expected") for path in Path("expected").rglob("*.*")]
    assert sorted(names) == sorted(p.relative_to("runs/a") for p in Path("runs/a").rglob("*.*"))
    for name in set(names) - {Path("log.txt")}:
        if name.suffix == ".h5":
            assert_same_numbers("runs/a" / name, "expected" / name)
        else:
            assert ("runs/a" / name).read_text() == ("expected" / name).read_text()


def test_until_and_update_give_what_restarts_would(device):  # noqa: F811
    changes = [
        {"physics.viscosity": 0.1, "time.scheme": "rk3"},  # makes a new solver
        {"time.max_dt": 0.02},  # keeps the solver, and the force's memory
        {"terms.dye": "-dye * ux", "forcing.u.power": 0.2},
    ]
    by_program("run", "deck.toml", "time.end=0.12", f"run.device={device['run.device']}")
    for end, change in zip((0.2, 0.3, 0.4), changes, strict=True):
        by_program(
            "restart", "runs/deck", f"time.end={end}", *map("{0[0]}={0[1]}".format, change.items())
        )

    with whorl.Simulation(DECK, device) as sim:
        for end, change in zip((0.12, 0.2, 0.3), changes, strict=True):
            assert (sim.run(until=end), sim.time) == ("arrived", end)
            sim.update(change)
        assert sim.deck.lookup("physics.viscosity") == 0.1
    with whorl.Simulation.restart("runs/simulation", {"time.end": 0.4}) as sim:
        sim.run()
        last = sim.checkpoint()

    ours, expected = stored(last), stored(harness.checkpoints("runs/deck")[-1])
    texts = {"deck@checksum": 0, "history@checksum": 0}  # which name the directories and the ends
    np.testing.assert_equal(ours | texts, expected | texts)
    np.testing.assert_equal(harness.series("runs/simulation"), harness.series("runs/deck"))
    assert "physics.viscosity: 0.02 -> 0.1" in harness.whorl("info", last).stdout


def test_a_finished_run_is_left_alone_until_it_is_changed():
    with whorl.Simulation(DECK, {"time.steps": 2}) as sim:
        sim.run()
    before = harness.contents("runs")
    with whorl.Simulation.restart("runs/simulation") as sim:
        u = sim.get("u")
    assert harness.contents("runs") == before

    with whorl.Simulation.restart("runs/simulation") as sim:
        sim.set("u", 2 * u)
        sim.checkpoint()
        sim.update({"time.steps": None})
        sim.step()
    assert harness.series("runs/simulation")["step"].tolist() == [0, 1, 2, 3]
    kept, changed = (
        harness.to_points(harness.modes(f"runs/simulation/{name}step-000000002.h5"), samples.N)
        for name in ("unperturbed-", "checkpoints/")
    )
    assert harness.relative_error(kept, u) < 1e-14
    assert harness.relative_error(changed, 2 * u) < 1e-14


def with_value(value):
    u = U.copy()
    u[1, 2, 3, 4] = value
    return u


EMPTY_BAND = {"kind": "constant-power", "power": 1, "band": [3, 4], "components": "z"}
REFUSALS = [
    (lambda sim: sim.set("u", U[0]), r"shape \(3, 10, 12, 16\).* not \(10, 12, 16\)"),
    (lambda sim: sim.set("u", with_value(np.nan)), r"uy is nan at .* \[2, 3, 4\]"),
    (lambda sim: sim.set("u", with_value(1e200)), "at most 1e"),
    (lambda sim: sim.set("u", 1j * U), "real numbers"),
    (lambda sim: sim.set("vorticity", U), "no field 'vorticity' to set"),
    (lambda sim: sim.get("v"), 'no field "v" to get; choose u, dye, vorticity'),
    (lambda sim: sim.evaluate("mean(ux +* 2)"), r"mean\(ux \+\* 2\)\n +\^"),
    (lambda sim: sim.evaluate("vorticty"), "vorticity"),
    (lambda sim: sim.evaluate("lap(sin(" * 20 + "ux" + "))" * 20), "sweeps"),
    (lambda sim: sim.evaluate(None), "a string is needed"),
    (lambda sim: sim.modes("pressure"), "choose u or dye"),
    (lambda sim: sim.step(-1), "an integer >= 0"),
    (lambda sim: sim.step(1.5), "an integer"),
    (lambda sim: sim.run(), "no time.end"),
    (lambda sim: sim.run(until=0), "it is now t = 0.05"),
    (lambda sim: sim.run(until=np.nan), "cannot run until"),
    (lambda sim: sim.checkpoint(), "writes no checkpoints"),
    (lambda sim: sim.update({"physics.viscosty": 1}), r"physics\.viscosity"),
    (lambda sim: sim.update({"physics.viscosity": -1}), "must be at least 0"),
    (lambda sim: sim.update({"physics.viscosity": object()}), "a deck has numbers"),
    (lambda sim: sim.update({"time.end=1\nphysics.viscosity": 1}), "words joined by dots"),
    (lambda sim: sim.update({"grid.n": 8}), r"grid\.n cannot change"),
    (lambda sim: sim.update({"scalars.ink.diffusivity": 1}), "gain or lose a field"),
    (lambda sim: sim.update({"initial.dye.value": "x"}), "have no effect"),
    (lambda sim: sim.update({"time.steps": 0}), "past that end"),
    # The solver refuses this force only when it has been rebuilt.
    (
        lambda sim: sim.update({"physics.viscosity": 1, "forcing.u": EMPTY_BAND | {"power": 1e40}}),
        "nothing there",
    ),
]


def test_bad_input_is_refused_and_changes_nothing(device):  # noqa: F811
    with in_memory(device) as sim, in_memory(device) as twin:
        sim.step()
        for call, message in REFUSALS:
            with pytest.raises(whorl.InputError, match=message):
                call(sim)
        with pytest.raises(TypeError, match="cannot be copied"):
            copy.copy(sim)
        sim.step(2)
        twin.step(3)
        assert np.array_equal(sim.get("u"), twin.get("u"))
        assert (sim.series, sim.deck) == (twin.series, twin.deck)
    with pytest.raises(whorl.WhorlError, match="closed"):
        sim.step()
    assert not any(Path().iterdir())


def test_a_mistake_in_a_deck_has_the_programs_message():
    Path("a.toml").write_text(samples.DECK.replace("diffusivity", "difusivity"))
    with pytest.raises(whorl.InputError) as refusal:
        whorl.Simulation("a.toml", {"grid.n": 0})
    assert f"whorl: {refusal.value}\n" == harness.refusal("run", "a.toml", "grid.n=0")


def test_a_dict_and_its_overrides_mean_what_their_toml_does():
    text = 'a "b"\\\n\x7f\u00e9\U0001f300\u2028'
    deck = {"a": {"b": [{"c": text, "d": {"e": 1e-7}}, {"f": True}], "g": {}}, "h": [[1, 2], []]}
    assert tomllib.loads(deck_text(deck)) == deck
    overrides = {
        "grid": {"n": np.longdouble([8, 6, 4])},
        "initial.u": {"kind": "abc"},
        "forcing": None,
    }
    with in_memory(overrides) as sim:
        assert (sim.shape, sim.deck["grid"]["length"]) == ((4, 6, 8), [6, 5, 4])
        assert sim.deck.lookup("initial.u.kind") == "abc"
        assert sim.deck.lookup("forcing.u.power") is None


def test_a_blow_up_is_an_error_after_a_warning_and_keeps_the_last_checkpoint():
    with whorl.Simulation(DECK, {"time.dt": 5}) as sim:
        with pytest.warns(whorl.SimulationWarning) as warned, pytest.raises(whorl.BlowUpError):
            sim.step(100)
        assert any("CFL" in str(warning.message) for warning in warned)
        with pytest.raises(whorl.BlowUpError):
            sim.get("u")
    assert harness.checkpoint_steps("runs/simulation") == [0]


def test_a_change_of_directory_is_refused_until_it_is_undone(monkeypatch, tmp_path):
    with whorl.Simulation(DECK) as sim:
        sim.step()
        monkeypatch.chdir("runs")
        for call in (sim.step, sim.checkpoint, sim.close):
            with pytest.raises(whorl.InputError, match="change back"):
                call()
        monkeypatch.chdir(tmp_path)
        sim.step()
    assert harness.checkpoint_steps("runs/simulation") == [0, 2]


def test_a_restart_keeps_a_set_initial_field_and_warns_of_a_lost_update():
    sim = whorl.Simulation(DECK)
    sim.set("u", 2 * U)
    sim.step(2)
    expected = sim.get("u")
    sim.update({"physics.viscosity": 0.5})
    sim.close(checkpoint=False)

    with pytest.warns(whorl.SimulationWarning, match="physics.viscosity.* it is undone"):
        again = whorl.Simulation.restart("runs/simulation")
    with again:
        assert again.steps == 0
        again.step(2)
        assert np.array_equal(again.get("u"), expected)


def test_ctrl_c_stops_at_a_whole_step_while_another_thread_runs(capsys):
    def interrupt():  # it sees these steps only if the GIL is free
        while sim.steps < 3:
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with whorl.Simulation(DECK, {"time.end": 1e6}) as sim, in_memory() as twin:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            sim.run(progress=True)
        signal.signal(signal.SIGINT, handler)
        assert harness.checkpoint_steps(sim.directory) == [0, sim.steps]
        assert f"t = {sim.time:.6g}, step {sim.steps}   0%" in capsys.readouterr().err

        sim.step(2)
        twin.step(sim.steps, progress=True)
        assert np.array_equal(sim.get("u"), twin.get("u"))
        assert "100%" in capsys.readouterr().err
        assert harness.series(sim.directory)["step"].tolist() == list(range(sim.steps + 1))


def test_closed_simulations_hold_nothing(device):  # noqa: F811
    def holdings_after(count):
        for _ in range(count):
            with whorl.Simulation(DECK, device, overwrite=True) as sim:
                sim.step()
                sim.set("u", sim.evaluate("2 * u"))
                sim.modes("u")
                sim.update({"physics.viscosity": 1})
                with pytest.raises(whorl.InputError, match=r"close\(\) its earlier"):
                    whorl.Simulation(DECK, overwrite=True)
        gc.collect()
        return [len(os.listdir(f"/proc/self/{name}")) for name in ("fd", "task")]

    assert holdings_after(2) == holdings_after(5)
    assert not [item for item in gc.get_objects() if type(item) is whorl.Simulation]


def test_a_run_without_an_end_can_be_analysed_and_continued_by_the_program():
    with whorl.Simulation(DECK) as sim:
        sim.step(2)
    harness.whorl("analyse", sim.directory, "output.series.every=1 step")
    assert harness.series(sim.directory / "analysis")["step"].tolist() == [0, 2]
    assert "time.end" in harness.refusal("restart", sim.directory)
    harness.whorl("restart", sim.directory, "time.steps=3")
    assert whorl.load(sim.directory).series["step"].values.tolist() == [0, 1, 2, 3]


def test_without_the_solver_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(session, "_solver", session._solver.__wrapped__)
    monkeypatch.setitem(sys.modules, "whorl._solver", None)
    with pytest.raises(whorl.WhorlError, match=r"`pip install \.` at the root"):
        in_memory()


def test_the_whole_package_needs_all_that_the_one_without_a_solver_does():
    whole, reader = (
        tomllib.loads((harness.ROOT / folder / "pyproject.toml").read_text())["project"]
        for folder in (".", "python")
    )
    for key in ("name", "version", "requires-python", "dependencies", "scripts"):
        assert whole[key] == reader[key]
    assert session._solver().version == whole["version"]


def test_an_update_can_start_and_change_nudging_and_a_refused_one_changes_nothing():
    by_program("run", "deck.toml", "time.end=0.3", "output.snapshots.every=0.1")
    changes = [
        {"forcing.dye.kind": "nudging", "forcing.dye.path": "runs/deck", "forcing.dye.rate": 3},
        {"forcing.dye.rate": 6, "forcing.u.kind": "linear", "forcing.u.energy": 0.2},
    ]
    by_program("run", "deck.toml", "time.end=0.07", "output.directory=expected")
    for end, change in zip((0.16, 0.3), changes, strict=True):
        overrides = map("{0[0]}={0[1]}".format, change.items())
        by_program("restart", "expected", f"time.end={end}", *overrides)

    with whorl.Simulation(DECK) as sim:
        for end, change in zip((0.07, 0.16), changes, strict=True):
            sim.run(until=end)
            sim.update(change)
        with pytest.raises(whorl.WhorlError, match=r"cover only t = 0 to 0\.3"):
            sim.update({"time.end": 1})
        sim.run(until=0.3)
        ours = stored(sim.checkpoint())
    expected = stored(harness.checkpoints("expected")[-1])
    for name in ("spectral/ux", "spectral/dye"):
        assert np.array_equal(ours[name], expected[name])
