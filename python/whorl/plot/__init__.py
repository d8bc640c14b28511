"""Draws the summary page of the whorl-plot command."""
