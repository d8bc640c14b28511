"""Tells whether a table holds all the rows of its last time, which a live run may be writing."""

import numpy as np
import pandas as pd

from whorl.deck import Deck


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
            return len(block) >= _shells(deck)
        case "pdfs":
            return len(block) >= int(deck.lookup("output.pdfs.bins", 0))
        case "structure_functions":
            return bool(round(block["r"].max() * nx / deck.number("grid.length.0")) >= nx // 2)
        case "profiles":
            return len(block) >= int(nz)
        case "probes":
            return len(block) >= len(deck.lookup("output.probes.points", []))
    return True


def _shells(deck: Deck) -> int:
    """Returns the number of wavenumber shells in a spectrum on the deck's grid."""
    n = np.array(deck["grid"]["n"])
    cut = (n - 1) // 3
    if not cut.any():
        return 1
    unit = 1 / np.array([deck.number(f"grid.length.{axis}") for axis in range(3)])
    unit /= unit[cut > 0].min()

    mx, my, mz = cut
    if deck["grid"]["dealias"] == "sphere":
        # Find the largest retained mx for each (my, mz). A mode exactly on the sphere is dropped.
        my, mz = np.meshgrid(np.arange(cut[1] + 1), np.arange(cut[2] + 1))
        room = 1 - (3 * my / n[1]) ** 2 - (3 * mz / n[2]) ** 2 - 1e-14
        my, mz, room = my[room > 0], mz[room > 0], room[room > 0]
        mx = np.floor(n[0] / 3 * np.sqrt(room))
    last = np.sqrt((mx * unit[0]) ** 2 + (my * unit[1]) ** 2 + (mz * unit[2]) ** 2).max()
    return int(last + 0.5 - 1e-9) + 1
