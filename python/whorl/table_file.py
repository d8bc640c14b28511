"""Reads a table's file, as whorl wrote it or as another program has saved it since.

The forms that are accepted are those that `whorl restart` accepts.
"""

import io
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from whorl.cells import COMMENT, cells_of, lines_of, number_in, separator_of
from whorl.errors import FormatError

_COUNTERS = ["step", "bin", "probe"]
_MOST_TITLE_LINES = 100
_PLAIN_HEADER = re.compile(rb"step,time(,[\w-]+)*")
_PLAIN_CHARACTERS = b"0123456789.,e+-\n"


@dataclass(frozen=True)
class TableFile:
    rows: pd.DataFrame
    #: The step of the last line, if that line has all its cells but was dropped because it has no
    #: line end.
    unfinished_step: int | None = None
    is_cut: bool = False  # whether any part of a line was dropped from the end of a plain table


class _BadLineError(ValueError):
    def __init__(self, index: int, fault: str) -> None:
        super().__init__(f"line {index + 1}: {fault}")


def read_table(path: Path) -> TableFile:
    """Reads a table. Numbers are exact, empty cells are NaN, and a column of remarks stays text."""
    content = path.read_bytes()
    try:
        table = _read_plain(content) or TableFile(_read_resaved(lines_of(content.rstrip(b"\0"))))
        for name in table.rows.columns.intersection(_COUNTERS):
            table.rows[name] = table.rows[name].astype(np.int64)
    except ValueError as error:
        raise FormatError(f"{path} is damaged: {error}") from error
    return table


def _read_plain(content: bytes) -> TableFile | None:
    """Quickly reads a table in whorl's own form, even mid-write. Returns None for other forms."""
    heading, newline, body = content.partition(b"\n")
    if not newline and (b"step,time".startswith(heading) or _PLAIN_HEADER.fullmatch(heading)):
        return TableFile(pd.DataFrame())
    body, _, unfinished = body.rstrip(b"\0").rpartition(b"\n")
    if not _PLAIN_HEADER.fullmatch(heading) or (body + unfinished).translate(
        None, _PLAIN_CHARACTERS
    ):
        return None
    names = heading.decode().split(",")
    last = unfinished.split(b",")
    step = int(last[0]) if len(last) == len(names) and last[0].isdigit() else None
    if not body.strip():
        return TableFile(pd.DataFrame(), step)

    # numpy rounds correctly, which the default parser of pandas has not always done.
    body = (
        (body + b"\n").replace(b",,", b",nan,").replace(b",,", b",nan,").replace(b",\n", b",nan\n")
    )
    try:
        rows = pd.DataFrame(np.loadtxt(io.BytesIO(body), delimiter=",", ndmin=2), columns=names)
    except ValueError:
        return None  # the slower reader names the line
    is_sound = (rows["step"] % 1 == 0).all() and rows["time"].notna().all()
    return TableFile(rows, step, bool(unfinished)) if is_sound else None


def _read_resaved(lines: list[str]) -> pd.DataFrame:
    start, names, header_separator = _find_header(lines)
    places = {name: place for place, name in enumerate(names) if name}
    columns: dict[str, list[float | str]] = {name: [] for name in ("step", "time", *places)}
    indices = []
    for index, line in enumerate(lines[start + 1 :], start + 1):
        if not line.strip(',; \t"') or COMMENT.match(line.strip()):
            continue
        # numpy's savetxt takes its header as a string, so the rows may have another separator.
        is_like_header = header_separator != " " and header_separator in line
        separator = header_separator if is_like_header else separator_of(line)
        try:
            row = _read_row(cells_of(line, separator), places, separator)
        except ValueError as error:
            if index == len(lines) - 1 and not line.encode().translate(None, _PLAIN_CHARACTERS):
                break  # a run is writing this line, or was killed in it
            raise _BadLineError(index, str(error)) from error
        indices.append(index)
        for name, value in row.items():
            columns[name].append(value)
    for name, values in columns.items():
        _check_column(name, values, indices)
    return pd.DataFrame(columns)


def _find_header(lines: list[str]) -> tuple[int, list[str], str]:
    """Returns the header's line index, its cells and its separator."""
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        text = line.lstrip("# ")
        separator = separator_of(text)
        names = cells_of(text, separator)
        if "step" not in names:
            names = [name.lower().replace("re_lambda", "Re_lambda") for name in names]
        if "step" in names and "time" in names:
            if twice := [name for name in names if name and names.count(name) > 1]:
                raise _BadLineError(index, f"two columns are called {twice[0]!r}")
            return index, names, separator
    raise _BadLineError(0, "there is no header that names the columns, step and time among them")


def _read_row(cells: list[str], places: dict[str, int], separator: str) -> dict[str, float | str]:
    # A first column without a name holds the row numbers of pandas or R.
    named = {0, *places.values()}
    if len(cells) <= max(named) or any(cells[i] for i in range(len(cells)) if i not in named):
        raise ValueError(f"the row has {len(cells)} cells, but the header names {len(places)}")
    numbers = {name: number_in(cells[place], separator) for name, place in places.items()}

    step, time = numbers["step"], numbers["time"]
    marks = "[,.]" if separator == ";" else ","
    text = cells[places["step"]]
    if step is None or not step.is_integer() or re.fullmatch(rf"[1-9]\d?\d?{marks}\d\d\d", text):
        raise ValueError(f"the step must be a whole number with no thousands mark, not {text!r}")
    if time is None or not np.isfinite(time):
        raise ValueError(f"the time must be a number, not {cells[places['time']]!r}")
    return {name: cells[places[name]] if n is None else n for name, n in numbers.items()}


def _check_column(name: str, values: list[float | str], indices: list[int]) -> None:
    """Checks that a column holds either numbers or text, such as remarks, but not both."""
    texts = [row for row, value in enumerate(values) if isinstance(value, str)]
    if texts and any(isinstance(value, float) and not np.isnan(value) for value in values):
        fault = f"the column {name} has {values[texts[0]]!r} among its numbers"
        raise _BadLineError(indices[texts[0]], fault)
