"""Picks published curves out of a text file of columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whorl.plot.columns import Columns, plain_name

_CURVE = re.compile(r"([\w-]+_)?(energy|dissipation)")
_SPECTRUM_HEADINGS = ("spectrum", "e", "energy", "kinetic_energy", "density")


@dataclass(frozen=True)
class Reference:
    label: str
    time: NDArray[np.float64]
    curves: dict[str, NDArray[np.float64]]  # keyed by the column names of series.csv


@dataclass(frozen=True)
class ReferenceSpectrum:
    label: str
    k: NDArray[np.float64]
    energy: NDArray[np.float64]
    is_in_kolmogorov_units: bool = False  # k eta and E / (epsilon nu^5)^(1/4)


def read_any_reference(path: Path, choices: Mapping[str, str]) -> Reference | ReferenceSpectrum:
    """Reads a spectrum if the choices name one, or if the file's first heading is k."""
    is_spectrum = bool({"k", "spectrum", "units"} & set(choices))
    if set(choices) <= {"label"}:
        is_spectrum = _plain_headings(Columns(path)).get("k") == 0
    return read_spectrum(path, choices) if is_spectrum else read_reference(path, choices)


def read_spectrum(path: Path, choices: Mapping[str, str]) -> ReferenceSpectrum:
    """Reads a spectrum. `choices` may hold the columns `k` and `spectrum`, `units` and `label`."""
    if others := sorted(set(choices) - {"k", "spectrum", "units", "label"}):
        raise ValueError(
            f"a reference spectrum has no {others[0]}; it has k, spectrum, units and label"
        )
    if choices.get("units", "kolmogorov") != "kolmogorov":
        raise ValueError(
            "units can only be kolmogorov; without it, a spectrum is in the run's units"
        )
    columns = Columns(path)
    headings = _plain_headings(columns)
    usual = next((name for name in _SPECTRUM_HEADINGS if name in headings), "2")
    k_place = _place_of(path, columns, choices.get("k", "k" if "k" in headings else "1"))
    place = _place_of(path, columns, choices.get("spectrum", usual))
    if place == k_place:
        raise ValueError(
            f"column {place + 1} of {path} would be both k and the spectrum; give both"
        )
    k, energy = columns.values(k_place), columns.values(place)
    if not ((k > 0) & (energy > 0)).any():
        raise ValueError(f"{path} has no row in which both k and the spectrum are positive")
    order = np.argsort(k)
    label = choices.get("label", path.name)
    return ReferenceSpectrum(label, k[order], energy[order], "units" in choices)


def read_reference(path: Path, choices: Mapping[str, str]) -> Reference:
    """Reads the reference curves in a text file.

    `choices` maps `time` and each curve's name to a column, given by heading or by number from 1.
    It may also hold a `label`. By default the curves are the columns whose headings name an energy
    or a dissipation.
    """
    columns = Columns(path)
    headings = _plain_headings(columns)
    wanted = dict(choices)
    label = wanted.pop("label", path.name)
    place_of = partial(_place_of, path, columns)

    usual_time = next((name for name in ("time", "t") if name in headings), "1")
    time_place = place_of(wanted.pop("time", usual_time))
    time = columns.values(time_place)
    wanted = wanted or {
        name: name for name in sorted(headings, key=headings.__getitem__) if _CURVE.fullmatch(name)
    }
    if not wanted:
        raise ValueError(f"say which columns of {path} to draw, as in: energy=2 dissipation=3")
    order = np.argsort(time)
    curves = {}
    for name, choice in wanted.items():
        if not _CURVE.fullmatch(name):
            raise ValueError(
                f"a reference has no {name}; it has time, energy, dissipation, FIELD_energy, "
                "FIELD_dissipation and label, or else k, spectrum, units and label"
            )
        name = {"energy": "kinetic_energy", "kinetic_dissipation": "dissipation"}.get(name, name)
        if place_of(choice) == time_place:
            raise ValueError(f"column {choice} of {path} would be the time too; give time=COLUMN")
        curves[name] = columns.values(place_of(choice))[order]
    return Reference(label, time[order], curves)


def _plain_headings(columns: Columns) -> dict[str, int]:
    return {plain_name(heading): place for heading, place in reversed(columns.headings.items())}


def _place_of(path: Path, columns: Columns, choice: str) -> int:
    """Returns the place, from 0, of a column that is chosen by heading or by number from 1."""
    headings = _plain_headings(columns)
    if choice in columns.headings:
        return columns.headings[choice]
    if plain_name(choice) in headings:
        return headings[plain_name(choice)]
    if choice.isdecimal() and 1 <= int(choice) <= columns.count:
        return int(choice) - 1
    known = ", ".join([f"1 to {columns.count}", *columns.headings])
    raise ValueError(f"{path} has no column {choice}; it has {known}")
