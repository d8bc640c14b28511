"""Picks published curves out of a text file of columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whorl.plot.columns import Columns, plain_name

_CURVE = re.compile(r"([\w-]+_)?(energy|dissipation)")


@dataclass(frozen=True)
class Reference:
    label: str
    time: NDArray[np.float64]
    curves: dict[str, NDArray[np.float64]]  # keyed by the column names of series.csv


def read_reference(path: Path, choices: Mapping[str, str]) -> Reference:
    """Reads the reference curves in a text file.

    `choices` maps `time` and each curve's name to a column, given by heading or by number from 1.
    It may also hold a `label`. By default the curves are the columns whose headings name an energy
    or a dissipation.
    """
    columns = Columns(path)
    headings = {plain_name(heading): place for heading, place in reversed(columns.headings.items())}
    wanted = dict(choices)
    label = wanted.pop("label", path.name)

    def place_of(choice: str) -> int:
        if choice in columns.headings:
            return columns.headings[choice]
        if plain_name(choice) in headings:
            return headings[plain_name(choice)]
        if choice.isdecimal() and 1 <= int(choice) <= columns.count:
            return int(choice) - 1
        known = ", ".join([f"1 to {columns.count}", *columns.headings])
        raise ValueError(f"{path} has no column {choice}; it has {known}")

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
                "FIELD_dissipation and label"
            )
        name = {"energy": "kinetic_energy", "kinetic_dissipation": "dissipation"}.get(name, name)
        if place_of(choice) == time_place:
            raise ValueError(f"column {choice} of {path} would be the time too; give time=COLUMN")
        curves[name] = columns.values(place_of(choice))[order]
    return Reference(label, time[order], curves)
