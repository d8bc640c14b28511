"""Finds the panels and the curves on a page of whorl-plot."""


def panels(figure):
    """The axes, by the first word of their titles."""
    return {axes.get_title("left").split()[0].rstrip(","): axes for axes in figure.axes}


def curves(axes, label):
    return [line.get_xydata().T for line in axes.get_lines() if line.get_label() == label]
