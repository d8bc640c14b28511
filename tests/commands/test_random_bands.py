"""A random field's band, and the notes and errors about a spectrum that is not what was meant."""

from pathlib import Path

import numpy as np
import pytest

from flows import BOX, field, products, random_field, run_in, wavenumbers, write_deck
from harness import refusal, relative_error, table, whorl

SHALLOW = {"kind": "random", "spectrum": "k^(-5/3)"}


def test_a_band_holds_all_of_the_energy_and_each_of_its_shells_has_its_own(device):
    dk = 2 * np.pi / 6
    write_deck([16, 13, 12], BOX, initial={"u": SHALLOW | {"band": [2, 4.3]}})
    whorl("run", "a.toml", device, ranks=3)
    u = field("u")
    k, energy = wavenumbers(u, BOX), products(u, u) / 2
    np.testing.assert_array_equal(energy > 0, (k >= 2) & (k <= 4.3))
    shells = np.bincount(np.floor(k / dk + 0.5).astype(int).ravel(), energy.ravel())
    np.testing.assert_allclose(shells[2:5], (dk * np.arange(2, 5)) ** (-5 / 3) * dk, rtol=1e-12)


def test_a_band_of_whole_shells_keeps_the_phases_and_energy_scales_it():
    write_deck(12, initial={"u": random_field(0.7, peak=2)})
    whole = field("u", run_in("whole"))
    expected = whole * (wavenumbers(whole) < 2.5)
    expected *= np.sqrt(1.4 / products(expected, expected).sum())
    assert relative_error(field("u", run_in("band", "initial.u.band=[0,2.5]")), expected) < 1e-14


def test_a_band_without_modes_is_refused_by_check():
    write_deck(12, initial={"u": SHALLOW | {"band": [1.1, 1.3]}})
    assert "the band of initial.u holds no mode" in refusal("check", "a.toml")


def test_an_anisotropic_field_earns_a_note_whose_band_makes_it_isotropic():
    def ratio_and_output(*keys):
        shown = whorl("run", "a.toml", "output.statistics.every=1", "--overwrite", *keys).stdout
        row = table("statistics")
        squares = {(i, j): row[f"du{i}_d{j}_std"][0] ** 2 for i in "xyz" for j in "xyz"}
        along = sum(squares[i, i] for i in "xyz")
        return (sum(squares.values()) - along) / 2 / along, shown

    # In an isotropic field, transverse gradients have twice the mean square of longitudinal ones.
    write_deck(48, initial={"u": SHALLOW})
    ratio, shown = ratio_and_output()
    assert ratio < 1.7
    assert "initial.u is anisotropic" in shown
    assert "band = [0, 15]" in shown
    for remedy in ("initial.u.band=[0,15]", "grid.dealias=sphere"):
        ratio, shown = ratio_and_output(remedy)
        assert ratio == pytest.approx(2, abs=0.1)
        assert "note" not in shown


def test_a_table_in_other_units_earns_a_note():
    tables = {
        "low": "0.1 30\n0.5 400\n1 270\n",
        "high": "7 1\n700 0.001\n",
        "wide": "0.001 1\n1 1\n1000 1e-30\n",
        "narrow": "2 1\n3 1\n",
    }
    for name, text in tables.items():
        Path(f"{name}.txt").write_text(text)
    write_deck(
        16,
        scalars={name: {"diffusivity": 0} for name in tables},
        initial={name: {"kind": "random", "spectrum": f"{name}.txt"} for name in tables},
    )
    shown = whorl("run", "a.toml").stdout
    assert [name for name in tables if f"initial.{name} hardly overlaps" in shown] == [
        "low",
        "high",
    ]
    assert "low.txt runs from k = 0.1 to 1, and this grid runs from k = 1 to 8.66" in shown


@pytest.mark.parametrize(
    "start", ["1..0 0.5", "l 0.5", "1.0.0.5", "1/2 1/4", "#DIV/0!,0.5", "k E\none 0.5"]
)
def test_a_mistyped_first_row_is_not_taken_for_a_title(start):
    Path("table.txt").write_text(f"{start}\n2 0.25\n3 0.1\n")
    write_deck(12, initial={"u": {"kind": "random", "spectrum": "table.txt"}})
    assert f"table.txt:{len(start.splitlines())}: " in refusal("check", "a.toml")


def test_titles_with_numbers_in_them_are_still_titles():
    titles = "3D spectrum\nRe 1600\n512^3 run, t = 9\n2024-03-28 12:00\n% 1 2\n"
    Path("table.txt").write_bytes(f"{titles}1 0.5\r2 0.25\r\n".encode())
    write_deck(12, initial={"u": {"kind": "random", "spectrum": "table.txt"}})
    whorl("run", "a.toml")
    assert table("series")["kinetic_energy"] == pytest.approx(0.75)
