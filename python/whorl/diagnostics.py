"""Reads the tables of a deck's [diagnostics], each into a Dataset that is shaped for its kind."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from whorl.bins import BIN_DIMENSIONS
from whorl.blocks import without_unfinished_block
from whorl.deck import Deck
from whorl.errors import FormatError, MissingNameError
from whorl.tables import to_dataset
from whorl.truncation import RetainedModes

#: Each kind, the columns that tell its rows at one time apart, and the columns that it measures.
_LAYOUTS = [
    ("joint-pdf", ["value", "with_value"], ["density"]),
    ("pdf", ["value"], ["density"]),
    ("conditional", ["given"], ["mean", "count"]),
    ("spectrum", ["k"], ["density"]),
    ("shell-transfer", ["from", "to"], ["transfer"]),
    *(("profile", [axis], ["mean", "std"]) for axis in "xyz"),
    ("statistics", [], ["mean", "std", "min", "max", "skewness", "flatness"]),
]


class Diagnostics(Mapping[str, xr.Dataset]):
    """The diagnostics of a run, by name. Each is read from disk when it is looked up."""

    def __init__(
        self, run: Path, deck: Deck, read_blocks: Callable[[Path], tuple[pd.DataFrame, float]]
    ) -> None:
        self._run = run
        self._deck = deck
        self._read_blocks = read_blocks

    def __repr__(self) -> str:
        return f"<whorl.Diagnostics: {', '.join(self) or 'none'}>"

    def __iter__(self) -> Iterator[str]:
        # The patterns leave out the hidden files that editors and spreadsheets make.
        return iter(sorted(path.stem for path in self._run.glob("diagnostics/[!.~]*.csv")))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return any(name == known for known in self)

    def __getitem__(self, name: str) -> xr.Dataset:
        rows = self.table(name)
        kind, axes = self._layout(name, rows)
        if axes and axes[0] in BIN_DIMENSIONS:
            data = _over_bins(rows, axes)
        elif kind == "shell-transfer":
            data = to_dataset(rows.astype(dict.fromkeys(axes, int)), *axes)
        else:
            data = to_dataset(rows, *axes)
        entry = self._entry(name, kind)
        formulas = {key: str(entry[key]) for key in ("of", "with", "given") if key in entry}
        data.attrs = {"name": name, "kind": kind, **formulas}
        if kind == "shell-transfer" and len(entry.get("edges", [])) == data.sizes["from"] + 1:
            keys = (f"diagnostics.{name}.edges.{i}" for i in range(len(entry["edges"])))
            with suppress(FormatError):
                data.attrs["edges"] = [self._deck.number(key) for key in keys]
        return data

    def table(self, name: str) -> pd.DataFrame:
        """Returns the rows and columns of the file, without a half-written last time."""
        rows, step = self._read_blocks(self._path(name)) if name in self else (pd.DataFrame(), 0)
        if not rows.empty:
            kind, axes = self._layout(name, rows)
            # If the deck no longer tells, only a block that is shorter than all others is suspect.
            sizes = rows.groupby("step").size()
            size = self._size(name, kind, axes) or min(sizes.iloc[:-1], default=0)
            rows = without_unfinished_block(rows, step, lambda block: len(block) >= size)
        if not rows.empty:
            return rows.copy()
        if name in self or name in self._deck.get("diagnostics", {}):
            raise MissingNameError(f"{self._run} has no rows of the diagnostic {name} yet")
        others = f"it has {', '.join(self)}" if self else "[diagnostics.NAME] in a deck adds one"
        raise MissingNameError(f"{self._run} has no diagnostic {name!r}; {others}")

    def _path(self, name: str) -> Path:
        return self._run / "diagnostics" / f"{name}.csv"

    def _layout(self, name: str, rows: pd.DataFrame) -> tuple[str, list[str]]:
        """Returns the kind and its axes. The columns decide, since the deck may have changed."""
        numeric = set(rows.select_dtypes("number").columns)
        for kind, axes, measures in _LAYOUTS:
            if numeric >= {*axes, *measures}:
                return kind, axes
        raise FormatError(
            f"{self._path(name)} is damaged: no kind of diagnostic has the columns "
            + ", ".join(column for column in rows.columns if column in numeric)
        )

    def _entry(self, name: str, kind: str) -> dict[str, Any]:
        """Returns the diagnostic's table in the deck, or nothing if that is of another kind."""
        entry: dict[str, Any] = self._deck.get("diagnostics", {}).get(name, {})
        return entry if entry.get("kind", "statistics") == kind else {}

    def _size(self, name: str, kind: str, axes: list[str]) -> int | None:
        """Returns the number of rows that the deck asks for at each time, if it tells."""
        entry = self._entry(name, kind)
        if not entry:
            return None
        if kind == "spectrum":
            return RetainedModes(self._deck).shells
        if kind == "profile":
            return int(self._deck["grid"]["n"]["xyz".index(axes[0])])
        if "edges" in entry:
            return (len(entry["edges"]) - 1) ** 2
        if "bins" in entry:
            return math.prod(map(int, np.broadcast_to(entry["bins"], len(axes))))
        return None


def _over_bins(rows: pd.DataFrame, axes: list[str]) -> xr.Dataset:
    """Returns the columns over time and the bins, whose centres are coordinates over time too."""
    # A quantity that is uniform has equal or undefined centres, and its rows then keep their order.
    method: Any = "first" if len(axes) == 1 else "dense"
    ranks = {axis: rows.groupby("step")[axis].rank(method, na_option="bottom") for axis in axes}
    numbers = {BIN_DIMENSIONS[axis]: rank.astype(int) - 1 for axis, rank in ranks.items()}
    data = to_dataset(rows.assign(**numbers), *numbers)
    firsts = {axis: {dim: 0 for dim in numbers if dim != BIN_DIMENSIONS[axis]} for axis in axes}
    return data.assign_coords({axis: data[axis].isel(firsts[axis]).variable for axis in axes})
