"""Runs whorl's solver inside the Python process."""

from whorl.simulation.errors import BlowUpError, InputError, SimulationWarning, SolverError
from whorl.simulation.simulation import Simulation

__all__ = ["BlowUpError", "InputError", "Simulation", "SimulationWarning", "SolverError"]
