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


def test_a_key_that_uses_parameters_has_its_value_in_the_run(tmp_path):
    (tmp_path / "deck.toml").write_text(
        '[grid]\nn = ["2 * N", "N", 1]  # = [16, 8, 1]\n'
        '[physics]\nviscosity = "1/Re"  # = 0.0025\n'
        '[output]\ndirectory = "a  # = b"\n'
    )
    deck = whorl.load(tmp_path).deck
    assert deck["grid"]["n"] == [16, 8, 1]
    assert deck.number("physics.viscosity") == 0.0025
    assert deck["output"]["directory"] == "a  # = b"
