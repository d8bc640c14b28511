"""No row is lost when the user saves, edits or deletes a table, between launches or during one."""

import signal
from pathlib import Path

import pytest

from flows import run_in
from harness import (
    RUN,
    checkpoints,
    contents,
    finish,
    refusal,
    series,
    start,
    wait_for_steps,
    wait_until,
    whorl,
)
from recorded import OUTPUTS, TABLES, every, files, steps_of, written
from resaved import FORMS

SMALL = ("grid.n=[8,7,5]", "time.dt=0.001")
KEYS = (*SMALL, *every("2 steps"), "output.checkpoints.every=10 steps")
SERIES = RUN / "series.csv"


@pytest.mark.parametrize("was_killed", [False, True])
def test_tables_that_other_programs_have_saved_go_on_as_if_they_had_not(was_killed):
    whorl("run", "a.toml", *KEYS)
    if was_killed:
        checkpoints()[-1].unlink()
    saved = {}
    for name, form in zip((*TABLES, "series"), FORMS.values(), strict=True):
        path = RUN / f"{name}.csv"
        saved[name] = form(path.read_text()).encode()
        path.write_bytes(saved[name])
    whorl("restart", RUN, "time.steps=14")
    assert written() == written(run_in("whole", *KEYS, "time.steps=14"))
    assert {name: (RUN / f"{name}.csv.bak").read_bytes() for name in saved} == saved


def test_a_last_row_without_a_line_end_and_a_column_of_remarks_are_kept():
    whorl("run", "a.toml", *SMALL, "time.steps=2")
    remarks = ["remark", "", '"odd, ""very"" odd"', "fine"]
    lines = [f"{a},{b}" for a, b in zip(SERIES.read_text().splitlines(), remarks, strict=True)]
    SERIES.write_text("\n".join(lines))
    whorl("restart", RUN, "time.steps=3")
    whorl("restart", RUN, "time.steps=4")
    assert SERIES.read_text().splitlines()[:4] == lines
    assert [line[:2] + line[-1] for line in SERIES.read_text().splitlines()[4:]] == ["3,,", "4,,"]
    assert [path.name for path in RUN.glob("*.bak*")] == ["series.csv.bak"]


def test_a_table_that_cannot_be_read_stops_the_restart_before_anything_is_changed():
    whorl("run", "a.toml", *KEYS)
    checkpoints()[-1].write_text("A restart would set this aside, and cut the other outputs back.")
    path = RUN / "statistics.csv"
    text = path.read_text()
    header, *rows = text.splitlines(keepends=True)
    mistakes = {
        ":1: there is no header": "".join(rows),
        ":1: two columns are called": text.replace("flatness", "skewness", 1),
        ':3: the step must be a whole number with no thousands mark, not "2x"': text.replace(
            "\n2,", "\n2x,"
        ),
        ":4: step 4 comes after step 20": text.replace("\n2,", "\n20,"),
        ":3: the column skewness mixes": text.replace("\n2,0.002,", "\n2,0.002,x"),
        ":3: cell ": text.replace("\n2,0.002,", "\n2,0,002,"),
        ":3: the row has 2 cells": header + rows[0] + "2,0.002",
        ":3: the line is damaged": text.replace("\n2,", "\n\0\0\0"),
        ":2: the step must": "step;time\n1.000;1\n2.000;2\n",
    }
    for complaint, edited in mistakes.items():
        path.write_text(edited)
        assert f"{path}{complaint}" in refusal("restart", RUN, "time.steps=14")
    path.write_text(text, encoding="utf-16")
    assert "UTF-16" in refusal("run", "a.toml", *KEYS, "--resume", ranks=2)


def test_a_foreign_table_with_such_columns_is_not_taken_for_a_run():
    Path("series.csv").write_text("time;step\n0;0\n")
    assert "did not write" in refusal("run", "a.toml", "output.directory=.", "--overwrite")


def replace(path, text):
    """As editors and rsync do."""
    Path("new").write_bytes(text.encode())
    Path("new").rename(path)


def interfere(change, *keys):
    """Changes the files of a running job, lets it write more, and returns its last step."""
    job = start("run", "a.toml", *SMALL, "time.steps=1e9", *keys)
    wait_for_steps(job)
    change(job)
    size = SERIES.stat().st_size if SERIES.exists() else 0
    wait_until(lambda: SERIES.exists() and SERIES.stat().st_size > size + 2000, job)
    job.send_signal(signal.SIGUSR1)
    finish(job, status=75)
    return int(checkpoints()[-1].stem.removeprefix("step-"))


@pytest.mark.parametrize("save", [replace, Path.write_text], ids=["by renaming", "in place"])
def test_a_table_that_is_saved_during_a_run_has_every_row(save):
    def edit(job):
        opened = SERIES.read_text()
        wait_for_steps(job, opened.count("\n") + 3)
        save(SERIES, opened.replace(",", ";"))

    last = interfere(edit)
    whole = Path(run_in("whole", *SMALL, f"time.steps={last}"), "series.csv")
    assert SERIES.read_text() == whole.read_text()


def test_a_table_that_is_spoilt_during_a_run_is_set_aside():
    last = interfere(lambda _: replace(SERIES, "my notes\n"))
    assert list(series()["step"]) == list(range(last + 1))
    assert (RUN / "series.csv.bak").read_text() == "my notes\n"
    assert "series.csv cannot be continued" in (RUN / "log.txt").read_text()


def test_a_table_a_log_and_an_index_that_are_deleted_during_a_run_begin_again():
    def delete(job):
        wait_until((RUN / "log.txt").exists, job)
        for name in ("series.csv", "log.txt", "slices.xdmf"):
            (RUN / name).unlink()

    last = interfere(delete, "output.slices.every=1 step")
    steps = list(series()["step"])
    assert steps == list(range(int(steps[0]), last + 1))
    assert steps[0] > 3
    assert steps_of("slices") == list(range(last + 1))
    assert f"at step {last}," in (RUN / "log.txt").read_text()
    whorl("restart", RUN, f"time.steps={last + 1}")  # it knows the new files for its own


@pytest.mark.parametrize(
    ("command", "ranks"), [(("restart", RUN), 1), (("run", "a.toml", *KEYS, "--resume"), 2)]
)
def test_a_finished_run_loses_the_outputs_of_an_extension_that_was_killed(command, ranks):
    whorl("run", "a.toml", *KEYS)
    expected, deck = written(), (RUN / "deck.toml").read_text()
    job = start("restart", RUN, "time.steps=1e9", "output.checkpoints.every=never")
    wait_until(lambda: len(files("slices")) > 9, job)
    job.kill()
    finish(job, -signal.SIGKILL)

    assert "nothing is done" in whorl(*command, ranks=ranks).stdout
    assert written() == expected
    assert all(steps_of(name)[-1] == 12 for name in OUTPUTS)
    assert (RUN / "deck.toml").read_text() == deck
    assert f"the rows of {SERIES} after step 12" in (RUN / "log.txt").read_text()


def test_an_extension_that_kept_no_checkpoint_keeps_its_outputs():
    whorl("run", "a.toml", *SMALL)
    whorl("restart", RUN, "time.steps=14", "output.checkpoints.keep=0")
    before = contents()
    assert "nothing is done" in whorl("restart", RUN).stdout
    assert contents() == before
