#!/usr/bin/env python3
"""Measures what whorl.Simulation adds to the solver: the cost of a call, a start, and any leak.

Run it with the Python that has the whole package. Its arguments override the deck, as in
run.device=gpu.
"""

import ctypes
import gc
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import whorl

DECK = {"physics": {"viscosity": 0.1}, "initial": {"u": {"kind": "abc"}}, "time": {"dt": 1e-3}}


class MallocInfo(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = [("counts", ctypes.c_size_t * 10)]


def allocated_bytes() -> int:
    """Returns what malloc has handed out and not got back, from mmap and from its heap."""
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = MallocInfo
    counts = mallinfo2().counts
    return int(counts[4] + counts[7])


def start(n: int, *overrides: str, **options: Any) -> whorl.Simulation:  # noqa: ANN401
    keys = [f"grid.n={n}", "run.device=cpu", *overrides, *sys.argv[1:]]
    return whorl.Simulation(DECK, keys, **{"write": False, **options})


def seconds_of(action: Callable[[], object]) -> float:
    before = time.perf_counter()
    action()
    return time.perf_counter() - before


def measure_starts() -> None:
    for n in (64, 64, 128, 128):
        before = time.perf_counter()
        with start(n):
            print(f"a start on {n}^3: {time.perf_counter() - before:.3f} s")


def measure_calls() -> None:
    """The grid is tiny, so that the call is not lost in the noise of the step."""
    count = 100

    def one_by_one() -> None:
        for _ in range(count):
            sim.step()

    with start(4) as sim:
        rounds = [(seconds_of(one_by_one), seconds_of(lambda: sim.step(count))) for _ in range(200)]
    apart, together = (1e6 * min(times) / count for times in zip(*rounds, strict=True))
    print(f"a call of step() adds {apart - together:.1f} us to a step of {together:.1f} us")


def measure_shared_modes() -> None:
    with start(64) as sim, start(64) as twin:
        modes = twin.modes("u")
        rounds = [(seconds_of(sim.step), seconds_of(twin.step)) for _ in range(50)]
        del modes
    plain, shared = map(min, zip(*rounds, strict=True))
    print(f"a step on 64^3: {1e3 * plain:.2f} ms, and {1e3 * shared:.2f} ms with shared modes")


def measure_leak(directory: str) -> None:
    def holdings_after(count: int) -> list[int]:
        for _ in range(count):
            with start(16, f"output.directory={directory}", write=True, overwrite=True) as sim:
                sim.step()
                sim.set("u", sim.evaluate("2 * u"))
                sim.modes("u")
        gc.collect()
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        files, threads = (len(os.listdir(f"/proc/self/{name}")) for name in ("fd", "task"))
        return [allocated_bytes(), resident, sys.getallocatedblocks(), files, threads]

    before, after = holdings_after(100), holdings_after(1000)
    names = ("bytes from malloc", "resident bytes", "Python objects", "open files", "threads")
    print("1000 more simulations, each with its files, add:")
    for name, first, last in zip(names, before, after, strict=True):
        print(f"  {last - first} {name}")


if __name__ == "__main__":
    measure_starts()
    measure_calls()
    measure_shared_modes()
    with tempfile.TemporaryDirectory() as scratch:
        measure_leak(f"{scratch}/run")
