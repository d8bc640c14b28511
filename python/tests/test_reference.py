import numpy as np
import pytest

from whorl.plot.reference import read_reference


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("# A title\n# Time - Rate (-dE/dt) - Energy\n1 9 0.25\n0 8 0.5\n", {"energy": "3"}),
        ("  time  kinetic_energy  peak\n0.0E+00 0.5D+00 7\n0.1E+01 0.25D+00 7\n", {}),
        ("E, t\r\n0.5, 0\r\n\r\n0.25, 1  # the last\r\n", {"time": "t", "energy": "E"}),
        ('Vortex, Re = 800\n"time";"source";"energy"\n0;DNS;0,5\n1;DNS;0,25\n;;\n', {}),
        ("\ufeffKinetic Energy (J)\tnote\tT [s]\r0,5\t\t0\r0,25\tlast one\t1\r", {}),
        ("Run 7 of 2024\nRe 1600\n0\t\t0.5\n1\t\t0.25\n", {"energy": "2"}),
        ("t,256,512\n0,9,0.5\n1,9,0.25\n", {"energy": "512"}),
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
        ("0..0 1\n1 2\n2 3\n", {"energy": "2"}, "a.txt:1: .* column 1 has '0..0'"),
        ("t;energy\n0;#DIV/0!\n1;2\n", {}, "a.txt:2: .* column 2 has '#DIV/0!'"),
        ("0,5;1\n1.200;2\n", {"energy": "2"}, "a.txt:2: .* thousands mark"),
        ("energy,x\n1,0\n", {}, "would be the time too"),
        ("time energy\n", {}, "no rows"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, choices, complaint):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(ValueError, match=complaint):
        read_reference(tmp_path / "a.txt", choices)
