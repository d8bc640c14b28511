"""time.start is the time of the initial fields, and everything that depends on time follows it."""

import re

import numpy as np
import pytest

from harness import RUN, checkpoints, modes, refusal, relative_error, series, table, whorl


@pytest.mark.parametrize("start", [2.05, -0.25, -1000.15, 1e9 + 0.05])
def test_cadences_and_alignment_count_from_time_zero(start):
    span = (f"time.start={start}", f"time.end={start + 0.5}", "time.steps=", "time.dt=0.03")
    outputs = ("time.align=0.1", "output.spectra.every=0.1", "output.snapshots.every=0.2")
    shown = whorl("run", "a.toml", *span, *outputs).stdout
    tenths = np.ceil(start * 10) + np.arange(5)
    assert list(np.unique(table("spectra")["time"])) == [start, *tenths / 10, start + 0.5]
    assert len(series()["time"]) == 1 + 2 + 4 * 4 + 2

    listed = re.findall(r'Time Value="(.*?)"', (RUN / "snapshots.xdmf").read_text())
    assert list(map(float, listed)) == [start, *tenths[tenths % 2 == 0] / 10, start + 0.5]
    progress = re.findall(r"^ +(?:0|20) +(\S+)", shown, re.MULTILINE)
    assert list(map(float, progress)) == pytest.approx([start, start + 0.5], rel=0, abs=0.01)


@pytest.mark.parametrize("start", [3, -3])
def test_an_envelope_sees_the_time(start):
    # A Beltrami flow without viscosity has no dynamics, so its amplitude is the force's integral.
    force = 'forcing.u={kind="formula", value=["sin(2*pi*z/Lz)", "cos(2*pi*z/Lz)", 0]}'
    flow = ("initial=", "physics.viscosity=0", force, "forcing.u.envelope=cos(t)")
    whorl("run", "a.toml", *flow, f"time.start={start}", "time.dt=0.02")
    time = start + 0.02 * np.arange(13)
    np.testing.assert_allclose(series()["time"], time, rtol=1e-15)
    expected = (np.sin(time) - np.sin(start)) ** 2 / 2
    np.testing.assert_allclose(series()["kinetic_energy"], expected, rtol=1e-9)


def test_a_run_split_at_a_negative_time_is_the_same_bit_for_bit():
    whorl("run", "a.toml", "time.start=-0.9", "output.directory=whole")
    whorl("run", "a.toml", "time.start=-0.9", "time.steps=4")
    whorl("run", "a.toml", "time.start=-0.9", "time.steps=8", "--resume")
    assert series()["time"][-1] < 0
    whorl("restart", RUN, "time.steps=12")
    assert (RUN / "series.csv").read_text() == (RUN / "../../whole/series.csv").read_text()


def test_a_run_from_a_file_can_take_up_that_files_time():
    whorl("run", "a.toml", "time.dt=0.05", "output.directory=whole")
    whorl("run", "a.toml", "time.dt=0.05", "time.steps=4")
    initial = f'initial.u={{kind="file", path="{checkpoints()[-1]}"}}'
    span = ("time.start=0.2", "time.end=0.6", "time.dt=0.05")
    whorl("run", "a.toml", initial, *span, "output.directory=b")
    assert relative_error(modes("b"), modes("whole")) < 1e-14
    np.testing.assert_allclose(series("b")["time"], series("whole")["time"][4:], rtol=1e-15)


def test_a_new_start_sets_the_time_of_a_checkpoint_once_and_in_another_directory():
    whorl("run", "a.toml", "time.dt=0.05")
    assert "needs a directory of its own" in refusal("restart", RUN, "time.start=0")
    resume = ("run", "a.toml", "time.dt=0.05", "--resume")
    assert "time.start: unset -> 1" in refusal(*resume, "time.start=1")
    whorl(*resume, "time.start=0")

    deck = (RUN / "deck.toml").read_text().replace("steps = 12", "start = 0\nend = 0.1")
    with open("b.toml", "w") as file:
        file.write(deck.replace('"runs/a"', '"b"'))
    whorl("run", "b.toml", "--from", RUN, "--resume")
    whorl("run", "b.toml", "--from", RUN, "--resume", "time.end=0.15")
    assert list(series("b")["step"]) == [12, 13, 14, 15]
    assert list(series("b")["time"]) == pytest.approx([0, 0.05, 0.1, 0.15])

    shown = whorl("run", "b.toml", "--from", "b", "time.end=0.2", "output.directory=c").stdout
    assert "the time goes on from the checkpoint's" in shown
    assert list(series("c")["time"]) == [0.15, 0.2]
    whorl("restart", "b", "time.start=0", "output.directory=d")
    assert series("d")["time"][0] == 0


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        (("time.start=5", "time.end=3"), "time.end must be at least 5, not 3"),
        (("time.end=-1",), "time.end must be at least 0, not -1"),
        (("time.start=1e12", "time.dt=0.01"), "within 1e12 steps of 0"),
        (("time.start=-1e18",), "within 1e12 steps of 0"),
        (("time.start=-1e10", "time.align=1e-6"), "time.align must not be below"),
        (("time.start=nan",), "time.start must be a number"),
    ],
)
def test_a_start_that_cannot_work_is_refused(keys, complaint):
    assert complaint in refusal("run", "a.toml", *keys)
