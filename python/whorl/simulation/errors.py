"""Defines the exceptions and the warning that a Simulation can raise."""

from whorl.errors import WhorlError


class InputError(WhorlError, ValueError):
    """A deck, a key, an array or a request is invalid. The simulation can go on."""


class BlowUpError(WhorlError):
    """The solution has become unstable. The simulation can only be closed."""


class SolverError(WhorlError):
    """A file, a device or a library has failed. The simulation can only be closed."""


class MissingSolverError(SolverError, ImportError):
    """This installation has no solver, or cannot load it."""


class SimulationWarning(UserWarning):
    """A warning from the solver's log, such as that a field is under-resolved."""
