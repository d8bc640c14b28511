"""Runs whorl as a user would, and reads its files with h5py and numpy."""

import contextlib
import csv
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = str(Path(os.environ.get("WHORL", ROOT / "build/whorl")).resolve())
MPIEXEC = os.environ.get("MPIEXEC", "mpirun")
RUN = Path("runs/a")

# Fully nonlinear, with nothing alike along any two axes.
DECK = """
[grid]
n = [16, 13, 12]
length = [6, 5, 4]

[physics]
viscosity = 0.01

[[initial.u]]
kind = "taylor-green"

[[initial.u]]
kind = "abc"
coefficients = [0.3, 0.2, 0.1]
wavenumber = 2

[time]
steps = 12

[output]
series.every = "1 step"

[run]
device = "cpu"
"""

# Open MPI 4 removes its folder when a job ends, even while another worker's job is starting in it.
_mpi_folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

MPI_ENVIRONMENT = {
    **dict(re.findall(r"^(\w+)=(.*)", (ROOT / "scripts/mpi.env").read_text(), re.MULTILINE)),
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_orte_tmpdir_base": _mpi_folder.name,
    # Looking for a network and starting a daemon take longer than most of these runs.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_ess_singleton_isolated": "1",
    # Nor need every process load hwloc's plug-ins and list the machine's disks and cards.
    "HWLOC_PLUGINS_PATH": "",
    "HWLOC_COMPONENTS": "-linuxio",
    # Tests run side by side, so each has one thread unless it, or the caller, asks for more.
    "OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1"),
}

_started = []


def sweep(values, usual):
    """Parameters for a test. The first `usual` are always run, and the rest are marked as long."""
    return [
        pytest.param(value, marks=() if index < usual else pytest.mark.long)
        for index, value in enumerate(values)
    ]


def start(*arguments, ranks=1, env=None):
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    process = subprocess.Popen(
        [*launcher, BINARY, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | MPI_ENVIRONMENT | (env or {}),
    )
    _started.append(process)
    return process


def kill(processes):
    """A launcher may be quicker to kill the others."""
    for number in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(number, signal.SIGKILL)


def end_all_jobs():
    """A test that fails may leave one running for ever."""
    while _started:
        if (process := _started.pop()).poll() is None:
            kill([*children_of(process.pid), process.pid])


def finish(process, status=0):
    try:
        stdout, stderr = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == status, stdout + stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def whorl(*arguments, ranks=1, status=0, env=None):
    return finish(start(*arguments, ranks=ranks, env=env), status)


def with_small_disk(script):
    """Runs a shell script with a file system of 1 MB at ./disk, which only the script sees."""
    Path("disk").mkdir(exist_ok=True)
    mount = "mount -t tmpfs -o size=1m tmpfs disk"
    shell = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*shell, mount], capture_output=True).returncode != 0:
        pytest.skip("cannot mount a file system here")
    environment = os.environ | MPI_ENVIRONMENT | {"WHORL": BINARY}
    command = [*shell, f"{mount}; {script}; cp -r disk kept"]
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def wait_for_steps(process, count=3, run=RUN):
    table = run / "series.csv"
    wait_until(lambda: table.exists() and table.read_text().count("\n") > count + 1, process)


def children_of(number):
    """As far as can be told, since a thread may end while it is looked at."""
    children = []
    with contextlib.suppress(OSError):
        for listing in Path(f"/proc/{number}").glob("task/*/children"):
            children += map(int, listing.read_text().split())
    return children


def rank_processes(launcher, ranks):
    """The process numbers of a job's ranks, once they have all been started."""
    found = []

    def are_started():
        processes = children_of(launcher.pid) if ranks > 1 else [launcher.pid]
        with contextlib.suppress(OSError):
            found[:] = [n for n in processes if os.readlink(f"/proc/{n}/exe") == BINARY]
        return len(found) == ranks

    wait_until(are_started, launcher)
    return sorted(found)


def table(name, run=RUN):
    with (Path(run) / f"{name}.csv").open() as file:
        header, *rows = csv.reader(file)
    assert len(set(header)) == len(header)
    assert all(len(row) == len(header) for row in rows)
    values = np.array([[float(cell or "nan") for cell in row] for row in rows])
    return dict(zip(header, values.reshape(-1, len(header)).T, strict=True))


def series(run=RUN):
    return table("series", run)


def checkpoints(run=RUN):
    return sorted(Path(run).glob("checkpoints/*.h5"))


def checkpoint_steps(run=RUN):
    return [int(path.stem.removeprefix("step-")) for path in checkpoints(run)]


def modes(source=RUN, field="u"):
    """A vector field of a checkpoint, or of a run's newest, as [component][mz][my][mx]."""
    with h5py.File(checkpoints(source)[-1] if Path(source).is_dir() else source) as file:
        return np.array([file[f"spectral/{field}{axis}"][()] for axis in "xyz"])


def to_points(coefficients, n):
    """Sums the Fourier series on a grid of n = (nx, ny, nz) points."""
    planes, rows, columns = coefficients.shape[-3:]
    mz, my = (np.rint(np.fft.fftfreq(size) * size).astype(int) for size in (planes, rows))
    full = np.zeros((*coefficients.shape[:-3], n[2], n[1], n[0] // 2 + 1), complex)
    full[..., mz[:, None], my[None, :], :columns] = coefficients
    return np.fft.irfftn(full, s=n[::-1], axes=(-3, -2, -1), norm="forward")


def angles(n):
    """x, y and z of each grid point, scaled to 2 pi across the box."""
    z, y, x = np.meshgrid(*(2 * np.pi * np.arange(size) / size for size in n[::-1]), indexing="ij")
    return x, y, z


def relative_error(value, expected):
    return np.linalg.norm(value - expected) / np.linalg.norm(expected)


def contents(folder="."):
    """Every file under a folder, to show that nothing was touched."""
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def refusal(*arguments, **options):
    """The message, once it is known that it came once and that no file was touched."""
    before = contents()
    stderr = whorl(*arguments, status=2, **options).stderr
    assert contents() == before
    assert len(re.findall("^whorl: ", stderr, re.MULTILINE)) == 1
    return stderr
