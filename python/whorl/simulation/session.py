"""Loads the compiled solver, and connects it to MPI and to Python's warnings."""

import atexit
import contextlib
import functools
import importlib
import sys
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Protocol

from whorl.simulation.errors import InputError, MissingSolverError, SimulationWarning

if TYPE_CHECKING:
    from whorl._solver import Session


class Communicator(Protocol):
    """An intracommunicator of mpi4py, such as MPI.COMM_WORLD."""

    def py2f(self) -> int: ...


def open_session(comm: Communicator | None, *, verbose: bool) -> "Session":
    """Joins the ranks of `comm`, or all ranks of the job."""
    on_log = functools.partial(_pass_on, verbose=verbose)
    session: Session = _solver().Session(None if comm is None else _describe(comm), on_log)
    return session


@contextlib.contextmanager
def on_all_ranks(session: "Session", call: str) -> Iterator[None]:
    """If the block refuses an argument on any rank, all ranks raise InputError."""
    try:
        yield
    except Exception as error:
        fault = (str(error) or repr(error)).encode(errors="replace").decode()
        session.agree(call, fault if session.size == 1 else f"{fault} (rank {session.rank})")
    else:
        session.agree(call, "")


def exit_without_waiting() -> None:
    """Lets this rank exit without waiting for the others, so that mpirun ends the job."""
    atexit.register(_solver().shut_down, True)


@functools.cache
def _solver() -> ModuleType:
    try:
        solver = importlib.import_module("whorl._solver")
    except ModuleNotFoundError as error:
        raise MissingSolverError(
            "this installation of whorl reads runs, but has no solver; install the whole package "
            "with `pip install .` at the root of whorl's source, in place of `pip install ./python`"
        ) from error
    except ImportError as error:
        raise MissingSolverError(
            f"whorl's solver cannot be loaded: {error}; it needs the MPI, HDF5, FFTW and CUDA "
            "libraries that it was built with"
        ) from error
    # Python sets sys.last_value when it prints the traceback of an exception that nobody caught.
    atexit.register(lambda: solver.shut_down(hasattr(sys, "last_value")))
    return solver


def _describe(comm: Communicator) -> tuple[int, str]:
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(comm, mpi.Intracomm) or not comm:
        raise InputError(f"comm must be an mpi4py communicator that has this rank, not {comm!r}")
    return comm.py2f(), mpi.Get_library_version().rstrip("\0")


def _pass_on(line: bytes, *, verbose: bool) -> None:
    text = line.decode(errors="replace").rstrip("\n")
    if text.startswith("warning: "):
        warnings.warn(text.removeprefix("warning: "), SimulationWarning, stacklevel=3)
    elif verbose:
        print(text, flush=True)
