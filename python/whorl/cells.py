"""Splits text into lines, cells and numbers, as spreadsheets, editors and scripts save them."""

import csv
import math
import re

#: A # begins a comment, unless it is part of a spreadsheet's error such as #DIV/0!.
COMMENT = re.compile(r"#(?!DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_UNDEFINED = ("", "na", "n/a", "#n/a")


def lines_of(content: bytes) -> list[str]:
    """Splits UTF-8 text at any kind of line end. After a final line end comes an empty line."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise ValueError("it is in UTF-16, and must be in UTF-8")
    return re.split(r"\r\n|\r|\n", content.decode("utf-8-sig", errors="replace"))


def separator_of(line: str) -> str:
    """Returns the first of tab, semicolon and comma that occurs outside quotes, or a space."""
    bare = re.sub(r'"[^"]*"|(?<=[,;])\s+', "", line.strip())
    return next((separator for separator in "\t;," if separator in bare), " ")


def cells_of(line: str, separator: str) -> list[str]:
    """Returns the cells without quotes or outer spaces. Several separating spaces count as one."""
    if separator == " ":
        line = " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(str(error)) from error
    return [cell.strip() for cell in cells]


def number_in(cell: str, separator: str) -> float | None:
    """Returns the number in a cell, or None if the cell holds other text.

    A comma is a decimal mark unless it is the separator. An empty cell, nan and NA give NaN.
    """
    text = cell.lower()
    if text in _UNDEFINED:
        return math.nan
    if separator != ",":
        text = text.replace(",", ".")
    try:
        return float(text.replace("d", "e"))  # Fortran writes exponents with a d
    except ValueError:
        return None
