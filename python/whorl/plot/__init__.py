"""The page that whorl-plot draws."""
