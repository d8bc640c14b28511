"""Reads the runs of whorl, a pseudo-spectral turbulence solver.

>>> run = whorl.load("runs/forced-isotropic")
>>> whorl.time_average(run.spectra, start=5).kinetic_energy.plot(xscale="log", yscale="log")
"""

import pkgutil

from whorl.averages import average_pdf, time_average
from whorl.checkpoints import read_checkpoint
from whorl.deck import Deck
from whorl.errors import FormatError, MissingOutputError, NotARunError, WhorlError
from whorl.lagrangian import lagrangian_autocorrelation, lagrangian_structure_functions
from whorl.run import Run, load
from whorl.simulation import BlowUpError, InputError, Simulation, SimulationWarning, SolverError
from whorl.snapshots import open_snapshot
from whorl.uncertainty import average_with_error

# In a checkout, the compiled solver lies in build/python/whorl.
__path__ = pkgutil.extend_path(__path__, __name__)

__all__ = [
    "BlowUpError",
    "Deck",
    "FormatError",
    "InputError",
    "MissingOutputError",
    "NotARunError",
    "Run",
    "Simulation",
    "SimulationWarning",
    "SolverError",
    "WhorlError",
    "average_pdf",
    "average_with_error",
    "lagrangian_autocorrelation",
    "lagrangian_structure_functions",
    "load",
    "open_snapshot",
    "read_checkpoint",
    "time_average",
]
