"""Tells whether a table holds all the rows of its last time, which a live run may be writing."""

import numpy as np
import pandas as pd

from whorl.deck import Deck
from whorl.truncation import RetainedModes


def without_unfinished_block(rows: pd.DataFrame, table: str, deck: Deck) -> pd.DataFrame:
    """Drops the last block, which is the rows of the last time, if it is not completely written.

    A block is complete if it has the rows that the deck asks for, or as many as the block before
    it. The second case covers a restart that has changed the deck but has written no block yet.
    """
    if rows.empty:
        return rows
    _, sizes = np.unique(rows["step"], return_counts=True)
    is_like_previous = len(sizes) > 1 and sizes[-1] == sizes[-2]
    if is_like_previous or _is_complete(rows.iloc[-sizes[-1] :], table, deck):
        return rows
    return rows.iloc[: -sizes[-1]]


def _is_complete(block: pd.DataFrame, table: str, deck: Deck) -> bool:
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
