import math

import pytest

import whorl


@pytest.mark.parametrize(
    ("formula", "value"),
    [(3, 3), ("1/1600", 0.000625), (" 2*pi", math.tau), ("-2^2", -4), ("sqrt(9) * 2^-1", 1.5)],
)
def test_a_formula_is_worked_out(formula, value):
    assert whorl.Deck(grid={"length": [1, formula]}).number("grid.length.1") == value


@pytest.mark.parametrize("formula", ["mhd", "1/0", "open('x')", "1 +", [1, 2]])
def test_what_is_no_number_is_named(formula):
    with pytest.raises(whorl.FormatError, match=r"physics\.viscosity"):
        whorl.Deck(physics={"viscosity": formula}).number("physics.viscosity")


def test_a_missing_key_is_named():
    with pytest.raises(KeyError, match=r"physics\.resistivity"):
        whorl.Deck(physics={}).number("physics.resistivity")
