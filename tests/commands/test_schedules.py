"""The keys times, start and stop of every output, and time.align = "outputs"."""

import numpy as np
import pytest

from harness import RUN, checkpoints, modes, refusal, series, table, whorl
from recorded import FOLDERS, OUTPUTS, attributes, every, files, steps_of, written

SMALL = ("run", "a.toml", "grid.n=[8,7,5]")
ALIGNED = (*SMALL, "time.steps=", "time.end=1", "time.align=outputs")


def times_of(name):
    if name in (*FOLDERS, "checkpoints"):
        return [attributes(path)["time"] for path in files(name)]
    return list(np.unique(table(name)["time"]))


def test_listed_times_replace_the_cadence_of_every_output():
    names = ("series", *OUTPUTS)
    keys = [key.replace(".every=", ".times=") for key in every("[0.7,0.25,0.3,-1,5,0.71]", names)]
    log = whorl(*SMALL, "time.dt=0.1", "time.end=2", *keys).stdout
    for name in names:
        assert steps_of(name) == [3, 7, 8], name
    assert "dropped output.series.every" in log
    assert "output.pdfs.times has 1 time before the run begins" in log
    assert "output.pdfs.times has 1 time after the run ends" in log


def test_start_and_stop_bound_each_kind_of_cadence():
    cases = {
        "series": ("every=0.2,start=0.3,stop=0.8", [4, 6, 8]),
        "spectra": ("every=0.25,stop=0.75", [0, 3, 5, 8]),
        "statistics": ("every='5 steps',start=0.1", [5, 10, 12]),
        "profiles": ("every='1e-7 s',start=0.3,stop=0.6", [3, 4, 5, 6]),
        "slices": ("times=[0,0.5,1],stop=0.9", [0, 5]),
    }
    whorl(*SMALL, "time.dt=0.1", *(f"output.{n}={{{keys}}}" for n, (keys, _) in cases.items()))
    for name, (_, steps) in cases.items():
        assert steps_of(name) == steps, name


@pytest.mark.parametrize("step", ["time.dt=0.06", "time.max_dt=0.07"])
def test_steps_land_on_the_times_of_all_outputs_and_on_no_others(step):
    keys = (
        "output.spectra={every=0.1,start=0.25,stop=0.5}",
        "output.slices.times=[0.123,'2/3']",
        "output.checkpoints={times=0.85,keep='all'}",
    )
    whorl(*ALIGNED, step, *keys)
    assert times_of("spectra") == [0.3, 0.4, 0.5]
    assert times_of("slices") == [0.123, 2 / 3]
    assert times_of("checkpoints") == [0, 0.85, 1]
    assert not {0.1, 0.2, 0.25, 0.6} & set(series()["time"])
    assert np.diff(series()["time"]) == pytest.approx(series()["dt"][1:], abs=3e-16)


def test_a_split_run_has_no_gap_and_no_repeat():
    keys = (
        "time.dt=0.1",
        "output.checkpoints={every='1 step',keep='all'}",
        "output.spectra={every=0.4,start=0.05}",
        "output.statistics={every='6 steps',start=0.05}",
        "output.slices.times=[0.25,0.9]",
    )
    whorl(*ALIGNED, *keys)
    whole, fields = written(), modes().tobytes()
    for step in (7, 3, 2):  # after the first outputs, at a listed time, and before any output
        whorl("restart", checkpoints()[step], "--overwrite")
        assert written() == whole
        assert modes().tobytes() == fields


def test_resume_allows_only_the_changes_of_outputs_that_keep_the_steps():
    keys = (*ALIGNED, "time.dt=0.06", "output.spectra.every=0.25", "--resume")
    whorl(*keys, "time.steps=2")
    assert "output.slices.times: unset" in refusal(*keys, "output.slices.times=[0.4]")
    whorl(*keys, "time.steps=3", "output.slices.every=0.25", "output.pdfs.every=2 steps")
    log = whorl("restart", RUN, "time.steps=", "output.spectra.times=[0.1,0.4]").stdout
    assert "output.spectra.times has 1 time before t = 0.18" in log
    assert times_of("spectra") == [0, 0.12, 0.18, 0.4]


def test_a_window_in_which_no_step_is_due_is_noted():
    window = "{every='5 steps',start=0.15,stop=%s}"
    keys = ("output.series=" + window % 0.45, "output.spectra=" + window % 0.55)
    log = whorl(*SMALL, "time.dt=0.1", *keys).stdout
    assert "note: output.series was not written, as no step between its start and stop" in log
    assert "output.spectra was not written" not in log
    assert steps_of("spectra") == [5]
