"""Tells whether a table holds all the rows of its last time, which a live run may be writing."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from whorl.deck import Deck
from whorl.files import files_by_step
from whorl.truncation import RetainedModes

_MARK_OF_ANALYSIS = b"\n# These outputs are those of an analysis.\n"  # in deck.toml
_END_OF_ANALYSIS = b"\nanalysed "  # in log.txt
_SECONDS_TO_WRITE_A_ROW = 2


def last_complete_step(run: Path) -> float:
    """Returns the step up to which all blocks are known to be written, whatever the deck says now.

    That is the step of the newest checkpoint, or infinity for an analysis that has finished.
    """
    if (newest := _newest_checkpoint(run)) is not None:
        return newest
    with suppress(OSError):
        is_analysis = _MARK_OF_ANALYSIS in (run / "deck.toml").read_bytes()
        if is_analysis and _END_OF_ANALYSIS in (run / "log.txt").read_bytes():
            return math.inf
    return -math.inf


def is_written(run: Path, table: Path, step: int) -> bool:
    """Returns whether a table's rows of this step are no longer being written.

    A checkpoint shows that. Without one, the table's age must tell. Such rows need not be complete,
    since the run may have been killed, so `last_complete_step` cannot go by the age.
    """
    if (newest := _newest_checkpoint(run)) is not None:
        return step <= newest
    return time.time() - table.stat().st_mtime > _SECONDS_TO_WRITE_A_ROW


def _newest_checkpoint(run: Path) -> int | None:
    """Returns the step of the newest checkpoint. A run writes that step's rows before it."""
    return max(files_by_step(run / "checkpoints"), default=None)


def without_unfinished_block(
    rows: pd.DataFrame, complete_step: float, is_complete: Callable[[pd.DataFrame], bool]
) -> pd.DataFrame:
    """Drops the last block, which is the rows of the last time, if it is not completely written.

    A block is complete if its step is at most `complete_step`, if `is_complete` says so, or if it
    has as many rows as the block before it. The last case covers a restart that has changed the
    deck but has written no block yet.
    """
    if rows.empty or rows["step"].iloc[-1] <= complete_step:
        return rows
    _, sizes = np.unique(rows["step"], return_counts=True)
    is_like_previous = len(sizes) > 1 and sizes[-1] == sizes[-2]
    if is_like_previous or is_complete(rows.iloc[-sizes[-1] :]):
        return rows
    return rows.iloc[: -sizes[-1]]


def has_all_rows(block: pd.DataFrame, table: str, deck: Deck) -> bool:
    """Returns whether a block of one of the built-in tables has the rows that the deck asks for."""
    nx, _, nz = deck["grid"]["n"]
    match table:
        case "spectra":
            return len(block) >= RetainedModes(deck).shells
        case "pdfs":
            return len(block) >= int(deck.lookup("output.pdfs.bins", 0))
        case "structure_functions":
            return bool(round(block["r"].max() * nx / deck.number("grid.length.0")) >= nx // 2)
        case "profiles":
            return len(block) >= int(nz)
        case "probes":
            return len(block) >= len(deck.lookup("output.probes.points", []))
    return True
