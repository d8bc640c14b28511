"""A Simulation under mpirun, and beside the other processes that a script may start."""

import numpy as np
import pytest

import harness
from simulations import U, in_memory, projected, run_script, workspace  # noqa: F401

ON_RANKS = """
    import os, signal
    import numpy as np, pytest, whorl
    from mpi4py import MPI
    from simulations import DECK, U

    world = MPI.COMM_WORLD
    with whorl.Simulation(DECK, {"grid.dealias": "phase-shift"}, comm=world) as sim:
        assert np.allclose(sim.get("u"), U[:, *sim.block])
        assert world.allreduce(sim.get("dye").size) == U[0].size

        # Each of these is wrong on one rank alone.
        u = np.load("noise.npy")[:, *sim.block]
        last = world.rank == 2
        for call, message in [
            (lambda: sim.set("u", u[1:] if last else u), r"shape .*rank 2"),
            (lambda: sim.set("u", u * (np.nan if last else 1)), r"ux is nan at .*\\[0, 8, 0\\]"),
            (lambda: sim.update({"physics.viscosity": 2 if last else 1}), "rank 2 to update"),
            (lambda: sim.step(2 if last else 1), "rank 2 to take 2 steps"),
            (lambda: sim.step(0.5 if last else 1), r"an integer.*rank 2"),
            (lambda: sim.series if last else sim.run(until=1), "rank 2 to measure the series"),
            (lambda: sim.checkpoint() if last else sim.step(), "rank 2 to write a checkpoint"),
            (lambda: whorl.Simulation(DECK, comm=world, write=not last), "without writing files"),
        ]:
            with pytest.raises(whorl.InputError, match=message):
                call()

        sim.set("u", u)
        modes = sim.modes("u")
        if not last:
            del modes
        sim.update({"physics.viscosity": 0.1})
        sim.step(2)
        if last:
            modes *= 0
        energy = sim.series["kinetic_energy"]
        assert sim.evaluate("mean(abs2(u)) / 2") == pytest.approx(energy, rel=1e-13)
        assert np.allclose(sim.evaluate("2 * u", gather=True)[:, *sim.block], 2 * sim.get("u"))
        mine = np.sum(sim.mode_weights * abs(sim.modes("u")) ** 2) / 2
        assert world.allreduce(mine) == pytest.approx(energy, rel=1e-13)
        np.save(f"rank{world.rank}", sim.get("u", gather=True))
        if last:
            np.save("erased", sim.wavevectors[:, sim.mode_weights > 0])
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            signal.setitimer(signal.ITIMER_REAL, 0.5)
        with pytest.raises(KeyboardInterrupt):
            sim.step(10**9)
        assert len(set(world.allgather(sim.steps))) == 1

    # The ranks then split up, and one group has a single rank.
    group = world.Split(int(last))
    with whorl.Simulation(DECK, {"initial.dye.value": group.size}, comm=group, write=False) as sim:
        assert sim.series["dye_energy"] == pytest.approx(group.size**2 / 2)
"""


@pytest.mark.filterwarnings("ignore:.*under-resolved")
def test_ranks_share_the_fields_the_errors_and_an_interrupt():
    noise = np.random.default_rng(4).normal(size=U.shape)
    np.save("noise", noise)
    run_script(ON_RANKS, ranks=3)

    with in_memory({"grid.dealias": "phase-shift", "physics.viscosity": 0.1}) as sim:
        sim.set("u", projected(noise, "phase-shift"))
        sim.step(2)
        for k in np.load("erased.npy").T:
            sim.modes("u")[:, np.all(k == sim.wavevectors.T, axis=1)] = 0
        for rank in range(3):
            assert harness.relative_error(np.load(f"rank{rank}.npy"), sim.get("u")) < 1e-13


@pytest.mark.parametrize("exception", ["ValueError", "SystemExit"])
def test_an_exception_on_one_rank_ends_the_job(exception):
    script = f"""
        import whorl
        from simulations import DECK

        with whorl.Simulation(DECK, ["run.ranks=[2, 1]"]) as sim:
            if sim.block[0].start > 0:
                raise {exception}("the second rank fails")
            sim.step()
    """
    assert "the second rank fails" in run_script(script, ranks=2, status=1).stderr


def test_a_script_can_start_programs_threads_and_forks_beside_a_simulation():
    script = f"""
        import os, subprocess, sys, threading
        import pytest, whorl
        from simulations import DECK

        sim = whorl.Simulation(DECK)
        subprocess.run([{harness.MPIEXEC!r}, "-n", "2", {harness.BINARY!r}, "info"], check=True)
        if os.fork() == 0:
            for call in (sim.step, lambda: whorl.Simulation(DECK, write=False)):
                with pytest.raises(whorl.InputError, match="spawn"):
                    call()
            sys.exit()  # which must leave the parent's lock and MPI alone
        assert os.wait()[1] == 0
        sim.step()

        # The script may end while a thread is still taking steps.
        endless = whorl.Simulation(DECK, write=False)
        threading.Thread(target=endless.step, args=[10**9], daemon=True).start()
        while endless.steps == 0:
            os.sched_yield()
    """
    run_script(script)
    assert harness.series("runs/simulation")["step"].tolist() == [0, 1]
    harness.whorl("restart", "runs/simulation", "time.steps=2")
