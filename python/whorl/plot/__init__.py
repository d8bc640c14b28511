"""Draws runs: a summary page, one figure for a paper, or a movie of the slices."""

from whorl.plot.paper import draw_panel, save_panel

__all__ = ["draw_panel", "save_panel"]
