"""Published curves, from text files of columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_CURVE = re.compile(r"([\w-]+_)?(energy|dissipation)")


@dataclass(frozen=True)
class Reference:
    label: str
    time: NDArray[np.float64]
    curves: dict[str, NDArray[np.float64]]  # under the names of series.csv


def read_reference(path: Path, choices: Mapping[str, str]) -> Reference:
    """`choices` gives the columns of `time` and of each curve, by heading or by number from 1.

    By default the curves are the columns whose headings name one. It may also hold a `label`.
    """
    headings, rows = _read_columns(path)
    wanted = dict(choices)
    label = wanted.pop("label", path.name)

    def column(choice: str) -> NDArray[np.float64]:
        if choice in headings:
            return rows[:, headings.index(choice)]
        if choice.isdecimal() and 1 <= int(choice) <= rows.shape[1]:
            return rows[:, int(choice) - 1]
        known = ", ".join([f"1 to {rows.shape[1]}", *headings])
        raise ValueError(f"{path} has no column {choice}; it has {known}")

    time = column(wanted.pop("time", "time" if "time" in headings else "1"))
    wanted = wanted or {name: name for name in headings if _CURVE.fullmatch(name)}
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
        curves[name] = column(choice)[order]
    return Reference(label, time[order], curves)


def _read_columns(path: Path) -> tuple[list[str], NDArray[np.float64]]:
    """The last line of text above the numbers gives headings, if it has a word for each column."""
    headings: list[str] = []
    rows: list[list[float]] = []
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        cells = _cells(line.partition("#")[0])
        try:
            row = [float(cell.lower().replace("d", "e") or "nan") for cell in cells]
        except ValueError:
            row = []
        if rows and cells and len(row) != len(rows[0]):
            raise ValueError(f"{path}:{number}: expected {len(rows[0])} numbers")
        if row:
            rows.append(row)
        elif line and not rows:
            headings = _cells(line.lstrip("#"))
    if not rows:
        raise ValueError(f"{path} holds no rows of numbers")
    return headings if len(headings) == len(rows[0]) else [], np.array(rows)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split(",")] if "," in line else line.split()
