"""Defines Simulation, which runs the solver in this process. docs/simulation.md has examples."""

import contextlib
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whorl.deck import Deck
from whorl.simulation.arrays import join_components, own_positions, shared_array, split_components
from whorl.simulation.errors import InputError
from whorl.simulation.keys import Overrides, assignments, checked_text, deck_text, path_text
from whorl.simulation.progress import ProgressBar, is_watched
from whorl.simulation.session import Communicator, exit_without_waiting, on_all_ranks, open_session

if TYPE_CHECKING:
    from whorl._solver import Session

_ModeList = tuple[NDArray[np.float64], NDArray[np.float64]]


class Simulation:
    """One run of the solver, which gives the same bits and the same files as `whorl run`.

    >>> with whorl.Simulation("deck.toml", {"grid.n": 64}) as sim:
    ...     sim.run(until=2.0)
    ...     u = sim.get("u")

    On several ranks, all must call the same methods in the same order, and all must read `series`.

    Args:
        deck: the path of a deck, or a dict of its tables. It needs no time.end.
        overrides: keys to change, such as {"grid.n": 64}. None removes a key.
        comm: the mpi4py communicator to run on. By default, all ranks of the job.
        overwrite: whether to replace a run that is in the directory.
        resume: whether to go on with such a run.
        source: a run or a checkpoint to take the fields from, like `whorl run --from`.
        write: if False, no directory is made and no file is written.
        verbose: whether to print the log. Its warnings are Python warnings in any case.

    Attributes:
        fields: the names of the fields that evolve.
        shape: the numbers of grid points, (nz, ny, nx).
        block: the slices of z, y and x that this rank holds.
        dtype: float64 or float32, as run.precision says.
        directory: where the files are written, or None.
    """

    fields: tuple[str, ...]
    shape: tuple[int, ...]
    block: tuple[slice, ...]
    dtype: np.dtype[Any]
    directory: Path | None

    def __init__(
        self,
        deck: str | os.PathLike[str] | Mapping[str, Any],
        overrides: Overrides = None,
        *,
        comm: Communicator | None = None,
        overwrite: bool = False,
        resume: bool = False,
        source: str | os.PathLike[str] | None = None,
        write: bool = True,
        verbose: bool = False,
    ) -> None:
        with self._opening(comm, verbose=verbose) as session:
            with on_all_ranks(session, "start"):
                text = deck_text(deck) if isinstance(deck, Mapping) else None
                path = "simulation" if isinstance(deck, Mapping) else path_text(deck)
                keys = assignments(overrides)
                origin = None if source is None else path_text(source)
            session.start(path, text, keys, bool(overwrite), bool(resume), origin, bool(write))

    @classmethod
    def restart(
        cls,
        source: str | os.PathLike[str],
        overrides: Overrides = None,
        *,
        comm: Communicator | None = None,
        overwrite: bool = False,
        write: bool = True,
        verbose: bool = False,
    ) -> Self:
        """Goes on from a run's directory or a checkpoint, as `whorl restart` does."""
        self = cls.__new__(cls)
        with self._opening(comm, verbose=verbose) as session:
            with on_all_ranks(session, "restart"):
                path, keys = path_text(source), assignments(overrides)
            session.restart(path, keys, bool(overwrite), bool(write))
        return self

    def step(self, count: int = 1, *, progress: bool | None = None) -> None:
        """Takes `count` steps, and writes the outputs that become due.

        Ctrl-C raises KeyboardInterrupt after a whole step, and the simulation can then go on.
        Stepping past the deck's end raises InputError. `progress` is as in `run`.
        """
        if type(count) is int and count == 1 and not progress and self._is_alone:
            return self._session.step(1, None)
        with on_all_ranks(self._session, "take steps"):
            if not isinstance(count, int | np.integer) or not 0 <= count < 2**62:
                raise InputError(f"the number of steps must be an integer >= 0, not {count!r}")
        count = int(count)
        with self._progress(progress, None, self.steps + count) as on_progress:
            return self._session.step(count, on_progress)

    def run(
        self, until: float | None = None, *, progress: bool | None = None
    ) -> Literal["finished", "arrived", "paused", "stopped"]:
        """Steps to the deck's end, or lands a step on the time `until`.

        Ctrl-C writes a checkpoint and raises KeyboardInterrupt, and the simulation can then go on.
        A progress bar appears in a terminal or a notebook, or as `progress` says.

        Returns:
            "finished" at the deck's end, "arrived" at `until`, "paused" by run.wall_limit, or
            "stopped" by a STOP file.
        """
        with on_all_ranks(self._session, "run"):
            until = None if until is None else float(until)
        end, last_step = self._session.ends()
        with self._progress(progress, end if until is None else until, last_step) as on_progress:
            return self._session.run(until, on_progress)

    def get(self, name: str, *, gather: bool = False) -> NDArray[Any]:
        """Returns a copy of a field at the grid points, as [z][y][x] or [component][z][y][x].

        `name` is anything that a snapshot can hold, such as "u", "vorticity", "pressure" or a name
        from [define]. Each rank gets its own `block`, or with `gather` the whole box.
        """
        with on_all_ranks(self._session, "get a field"):
            checked_text(name)
        return join_components(*self._session.get(name, bool(gather)))

    def evaluate(self, formula: str, *, gather: bool = False) -> Any:  # noqa: ANN401
        """Returns the value of a formula of the fields, as it would be written in [diagnostics].

        A scalar that is the same everywhere, such as "mean(dot(u, curl(u)))", is a float or a
        complex, on all ranks. Any other value is an array. That has one axis of components for a
        vector and two for a tensor, followed by [z][y][x] as in `get` if it varies in space.
        """
        with on_all_ranks(self._session, "evaluate a formula"):
            checked_text(formula)
        value = join_components(*self._session.evaluate(formula, bool(gather)))
        return value if value.ndim else value.item()

    def set(self, name: str, values: ArrayLike) -> None:
        """Replaces one of `fields` with `values`, which are truncated and projected.

        They have the shape that `get` gives, with or without `gather`. Another shape, or a value
        that is not finite, raises InputError and changes nothing.
        """
        with on_all_ranks(self._session, "set a field"):
            if name not in self._sizes:
                raise InputError(f"there is no field {name!r} to set; choose from {self.fields}")
            components = split_components(name, values, self._sizes[name], self.shape, self.block)
        self._session.set(name, components)

    @property
    def particles(self) -> dict[str, slice]:
        """The sets of particles by name, each with the rows that this rank keeps."""
        return {name: slice(*own) for name, (_, *own) in self._session.particle_sets().items()}

    def positions(self, name: str, *, gather: bool = False) -> NDArray[np.float64]:
        """Returns a copy of the positions of a set, as [particle][x, y, z], not wrapped.

        Each rank gets the rows `particles[name]`, or with `gather` the whole set.
        """
        with on_all_ranks(self._session, "get positions"):
            checked_text(name)
        return self._session.positions(name, bool(gather))

    def set_positions(self, name: str, values: ArrayLike) -> None:
        """Moves the particles of a set. The jump does not count towards their displacement.

        `values` has the shape that `positions` gives, with or without `gather`. Another shape, or
        a value that is not finite, raises InputError and changes nothing.
        """
        with on_all_ranks(self._session, "set positions"):
            sets = self._session.particle_sets()
            if name not in sets:
                advice = f"choose from {tuple(sets)}" if sets else "[particles.NAME] adds some"
                raise InputError(f"there are no particles {name!r}; {advice}")
            count, *own = sets[name]
            points = own_positions(name, values, count, slice(*own))
        self._session.set_positions(name, points)

    def modes(self, name: str) -> Any:  # noqa: ANN401
        """Returns this rank's Fourier coefficients of one of `fields`, without a copy.

        On a CPU this is a numpy array. On either device, the `from_dlpack` of PyTorch, CuPy or JAX
        takes it. The last axes are those of `mode_weights`, after one for the components, if there
        are several. The array follows the simulation, and keeps its last values after `close`.
        If you write to it, the next call truncates and projects the field.
        """
        with on_all_ranks(self._session, "share modes"):
            checked_text(name)
        array, shape = self._session.modes(name)
        return shared_array(array, shape, np.result_type(self.dtype, np.complex64))

    @property
    def wavevectors(self) -> NDArray[np.float64]:
        """kx, ky and kz of each element of a component of `modes`, along the first axis.

        Under a mean shear they change with time, so ask for them again after each step.
        """
        return self._mode_list()[0]

    @property
    def mode_weights(self) -> NDArray[np.float64]:
        """The weight of each element of `modes` in a sum over all modes.

        It is 2 where kx > 0, because the conjugate mode is not stored, 1 where kx = 0, and 0 for
        the padding, which holds zeros.
        """
        return self._mode_list()[1]

    @property
    def coordinates(self) -> tuple[NDArray[np.float64], ...]:
        """x, y and z in this rank's block, as read-only arrays of the shape of a scalar field."""
        lines = [np.arange(first, end) * (length / n) for n, length, first, end in self._axes]
        shape = [len(line) for line in lines]
        return tuple(np.broadcast_to(line, shape) for line in reversed(np.ix_(*lines)))

    def update(self, overrides: Overrides) -> None:
        """Changes keys of the deck, with the same result as a checkpoint and a restart.

        The grid, the device, the precision and the set of fields cannot change. A mistake raises
        InputError and changes nothing.
        """
        with on_all_ranks(self._session, "update"):
            keys = assignments(overrides)
        self._session.update(keys)

    def checkpoint(self) -> Path:
        """Writes a checkpoint, unless the present state has one, and returns its path."""
        self._session.agree("write a checkpoint", "")
        return Path(self._session.checkpoint())

    @property
    def time(self) -> float:
        """The simulation time."""
        return self._session.time

    @property
    def strain(self) -> float:
        """By which the box leans over under a mean shear, and otherwise 0."""
        return self._session.strain()

    @property
    def steps(self) -> int:
        """The number of steps since the very beginning, including those before a restart."""
        return self._session.steps

    @property
    def finished(self) -> bool:
        """Whether the simulation has reached time.end or time.steps."""
        return self._session.is_finished()

    @property
    def series(self) -> dict[str, float]:
        """The present row of series.csv, by column. A value that is undefined is NaN."""
        row = self._session.series()
        return {"step": self.steps, "time": self.time, **row}

    @property
    def deck(self) -> Deck:
        """A copy of the deck with all defaults and changes, and with its parameters put in."""
        return Deck(tomllib.loads(self._session.deck()))

    def close(self, *, checkpoint: bool = True) -> None:
        """Frees the memory and unlocks the directory, after a checkpoint if the run keeps any.

        If the checkpoint is refused with an InputError, the simulation stays open.
        """
        try:
            if checkpoint and self._session.is_open:
                self._session.agree("close the simulation", "")
                if self._session.can_checkpoint():
                    self._session.checkpoint()
        except InputError:
            raise
        except BaseException:
            self._session.close()
            raise
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, SystemExit) and error.code:
            exit_without_waiting()
        # An exception may have struck one rank alone, or come halfway through the user's changes.
        self.close(checkpoint=error is None)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Simulation cannot be copied or pickled; for a twin, use "
            "Simulation.restart(sim.checkpoint(), write=False), or set the fields of a new one"
        )

    def __repr__(self) -> str:
        points = " x ".join(map(str, reversed(self.shape)))
        fields = ", ".join(self.fields)
        return f"<whorl.Simulation of {fields} on {points}: step {self.steps}, t = {self.time:.6g}>"

    @contextlib.contextmanager
    def _opening(self, comm: Communicator | None, *, verbose: bool) -> Iterator["Session"]:
        self._session = open_session(comm, verbose=verbose)
        try:
            yield self._session
            facts = self._session.describe()
        except BaseException as error:
            self._session.close()
            # This is what running a notebook's cell a second time leads to.
            if f"in use by process {os.getpid()} " in str(error):
                error.add_note(
                    "That is this very process, so close() its earlier Simulation first."
                )
            raise
        self._sizes, self._axes = facts["fields"], facts["axes"]
        self._mode_lists: dict[float, _ModeList] = {}  # only that of the latest strain
        self._is_alone = self._session.size == 1
        self.fields = tuple(self._sizes)
        self.shape = tuple(n for n, *_ in self._axes)
        self.block = tuple(slice(first, end) for *_, first, end in self._axes)
        self.dtype = np.dtype(np.float64 if facts["is_double"] else np.float32)
        self.directory = None if facts["directory"] is None else Path(facts["directory"])

    @contextlib.contextmanager
    def _progress(
        self, wanted: bool | None, last_time: float | None, last_step: int | None
    ) -> Iterator[Callable[[], None] | None]:
        if self._session.rank != 0 or not (is_watched() if wanted is None else wanted):
            yield None
            return
        bar = ProgressBar(self._session, last_time, last_step, at_once=bool(wanted))
        with contextlib.closing(bar):
            yield bar.show

    def _mode_list(self) -> _ModeList:
        strain = self.strain
        if strain not in self._mode_lists:
            self._mode_lists = {strain: self._session.list_modes()}
            for array in self._mode_lists[strain]:
                array.flags.writeable = False
        return self._mode_lists[strain]
