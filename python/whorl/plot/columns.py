"""Reads a text file of columns, such as a paper's supplement or a spreadsheet's export."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whorl.cells import COMMENT, cells_of, lines_of, number_in, separator_of

_UNIT = re.compile(r"\s*(\(.*?\)|\[.*?\])")
_ONLY_FIGURES = re.compile(r"(?!\d+([-.])\d+\1\d+\b)[-+.]*\d[-+.,;\d\sEeDd]*")  # matches no dates
_THOUSANDS = re.compile(r"[-+]?[1-9]\d?\d?([.,])\d\d\d")


class Columns:
    """The rows of a file and their headings. Only the columns that are used must hold numbers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            lines = lines_of(path.read_bytes())
            texts = {
                number: text
                for number, line in enumerate(lines, 1)
                if (text := COMMENT.split(line)[0]).strip(',; \t"\xa0')
            }
            self._separator = _separator_among(list(texts.values()))
            cells = {number: cells_of(text, self._separator) for number, text in texts.items()}
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error

        # The most common pattern of numeric cells is taken to be that of a data row.
        patterns = Counter(self._numeric_places(row) for row in reversed(cells.values()))
        self._numeric = max(patterns, key=lambda p: (min(len(p), 2), patterns[p]), default=())
        if not self._numeric:
            raise ValueError(f"{path} holds no rows of numbers")
        usual = [row for row in cells.values() if self._numeric_places(row) == self._numeric]
        self.count = max(*map(_filled, usual), min(map(len, usual)))
        first = next(n for n, row in cells.items() if self._is_row(texts[n], row))
        self._rows = {number: row for number, row in cells.items() if number >= first}
        for number, row in self._rows.items():
            if _filled(row) > self.count or len(row) <= self._numeric[-1]:
                raise self._mistake(number, f"the row has {len(row)} cells, not {self.count}")
        self.headings = self._headings_in(lines[: first - 1])

    def values(self, place: int) -> NDArray[np.float64]:
        """Returns the column at `place`, counted from 0. Empty cells are NaN."""
        cells = {n: row[place] if place < len(row) else "" for n, row in self._rows.items()}
        has_both_marks = all(any(mark in cell for cell in cells.values()) for mark in ".,")
        values = []
        for number, cell in cells.items():
            if has_both_marks and _THOUSANDS.fullmatch(cell):
                raise self._mistake(number, f"{cell!r} may have a thousands mark; remove those")
            if (value := number_in(cell, self._separator)) is None:
                raise self._mistake(number, f"column {place + 1} has {cell[:40]!r}")
            values.append(value)
        return np.array(values)

    def _mistake(self, line: int, fault: str) -> ValueError:
        return ValueError(
            f"{self._path}:{line}: expected {len(self._numeric)} numbers, but {fault}"
        )

    def _numeric_places(self, row: list[str]) -> tuple[int, ...]:
        numbers = (number_in(cell, self._separator) if cell else None for cell in row)
        return tuple(place for place, number in enumerate(numbers) if number is not None)

    def _is_row(self, text: str, row: list[str]) -> bool:
        """Returns whether a line is a data row rather than a title.

        A mistyped row counts as a row, because as a title it would be dropped silently.
        """
        if _ONLY_FIGURES.fullmatch(text.strip()):
            return True
        if _filled(row) > self.count + 1 or not set(self._numeric_places(row)) & set(self._numeric):
            return False
        first = row[self._numeric[0]]
        is_word = not re.search(r"[\d#]|^[lIO]$", first) and number_in(first, " ") is None
        return not is_word and not row[0].startswith(("%", "!"))

    def _headings_in(self, titles: list[str]) -> dict[str, int]:
        """Maps each heading to its column. A title counts if it has a word for each column."""
        headings: dict[str, int] = {}
        for title in reversed(titles):
            text = title.lstrip("#%! ")
            for line in (text, _UNIT.sub("", text)):
                names = cells_of(line, self._separator)
                if _filled(names) < 2:
                    names = cells_of(line, separator_of(line))
                if self._numeric[-1] < _filled(names) <= self.count:
                    for place, name in enumerate(names):
                        headings.setdefault(name, place)
                    break
        headings.pop("", None)
        return headings


def plain_name(heading: str) -> str:
    """Turns "Kinetic energy (J)" into "kinetic_energy"."""
    return "_".join(_UNIT.sub("", heading).lower().split())


def _filled(cells: list[str]) -> int:
    """Returns the number of cells up to and including the last one that is not empty."""
    return max((place + 1 for place, cell in enumerate(cells) if cell), default=0)


def _separator_among(lines: list[str]) -> str:
    """Returns the commonest separator of lines with digits. Aligning tabs count as spaces."""
    rows = [line for line in reversed(lines) if re.search(r"\d", line)]
    separators = Counter(map(separator_of, rows))
    separator = max(separators, key=separators.__getitem__, default=" ")
    if separator != "\t":
        return separator
    cells = [cells_of(row, "\t") for row in rows if _ONLY_FIGURES.fullmatch(row.strip())]
    if any(" " in cell for row in cells for cell in row):
        return " "
    # An empty cell is a missing value if only some rows have it, or if its column has a heading.
    has_no_gaps = len({sum(map(bool, row)) for row in cells}) == 1
    has_heading = any(
        sum(map(bool, cells_of(line, "\t"))) == len(cells[0]) for line in lines if has_no_gaps
    )
    return " " if has_no_gaps and not has_heading else "\t"
