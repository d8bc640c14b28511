import numpy as np
import pandas as pd
import pytest

import whorl
from resaved import FORMS


@pytest.mark.parametrize("form", FORMS)
def test_a_table_that_another_program_has_saved_reads_the_same(run, copy, form):
    for name in ("series", "pdfs"):
        path = copy.path / f"{name}.csv"
        path.write_bytes(FORMS[form](path.read_text()).encode())
        pd.testing.assert_frame_equal(copy.table(name), run.table(name), check_exact=True)


def test_remarks_are_in_the_table_and_not_in_the_dataset(run, copy):
    rows = copy.table("series").assign(remark=["", "odd; very, odd", "", "", "fine"])
    rows.to_csv(copy.path / "series.csv")
    assert list(copy.table("series")["remark"].dropna()) == ["odd; very, odd", "fine"]
    assert copy.series.identical(run.series)


def test_a_finished_row_without_its_line_end_is_not_dropped_in_silence(copy):
    path = copy.path / "series.csv"
    text = path.read_text().rstrip()
    path.write_text(text)
    with pytest.warns(UserWarning, match="no line end"):
        np.testing.assert_array_equal(copy.table("series")["step"], [0, 1, 2, 3])
    path.write_text(text.replace(",", ";"))  # no run is writing a table in this form
    np.testing.assert_array_equal(copy.table("series")["step"], [0, 1, 2, 3, 4])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("0,0,1\n", "line 1: there is no header"),
        ("step,time,dt\n0,0,1\n1.5,1,1\n", "line 3: the step must be a whole number"),
        ("step;time\n0;0\n1.000;1\n", "line 3: the step .* no thousands mark"),
        ("step,time,dt\n0,0,1..0\n1,1,1\n", "line 2: the column dt has '1..0'"),
        ("step,time\n0,0\n\0\0\n2,2\n", "line 3: "),
        ("step,time,dt\n0,0\n1,1,1\n", "line 2: the row has 2 cells"),
    ],
)
def test_a_line_that_cannot_be_read_is_named(copy, text, complaint):
    (copy.path / "series.csv").write_text(text)
    with pytest.raises(whorl.FormatError, match=complaint):
        copy.table("series")
