import numpy as np
import pytest

from whorl.plot.reference import read_reference


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("# A title\n# Time - Rate (-dE/dt) - Energy\n1 9 0.25\n0 8 0.5\n", {"energy": "3"}),
        ("  time  kinetic_energy  peak\n0.0E+00 0.5D+00 7\n0.1E+01 0.25D+00 7\n", {}),
        ("E, t\r\n0.5, 0\r\n\r\n0.25, 1  # the last\r\n", {"time": "t", "energy": "E"}),
    ],
)
def test_columns_are_found_and_sorted_by_time(tmp_path, text, choices):
    (tmp_path / "a.txt").write_text(text)
    reference = read_reference(tmp_path / "a.txt", choices)
    assert (reference.label, list(reference.curves)) == ("a.txt", ["kinetic_energy"])
    np.testing.assert_array_equal(reference.time, [0, 1])
    np.testing.assert_array_equal(reference.curves["kinetic_energy"], [0.5, 0.25])


@pytest.mark.parametrize(
    ("text", "choices", "complaint"),
    [
        ("0 1\n", {}, "say which columns"),
        ("0 1\n", {"energy": "0"}, "no column 0; it has 1 to 2"),
        ("0 1\n", {"enrgy": "2"}, "has no enrgy"),
        ("0 1\n2\n", {"energy": "2"}, "a.txt:2: expected 2 numbers"),
        ("0 1\n2 oops\n", {"energy": "2"}, "a.txt:2: expected 2 numbers"),
        ("time energy\n", {}, "no rows"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, choices, complaint):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(ValueError, match=complaint):
        read_reference(tmp_path / "a.txt", choices)
