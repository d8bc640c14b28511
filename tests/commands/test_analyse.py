"""`whorl analyse` writes, for stored fields, the numbers that the run itself wrote."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from flows import formula, stochastic, write_deck
from harness import RUN, angles, checkpoints, contents, refusal, series, table, whorl
from recorded import ABC, FORCED, HALL, OUTPUTS, deck_of, every, files, steps_of, written

ANALYSIS = RUN / "analysis"
HISTORY = ("dt", "cfl", "injected", "dissipated", "exchanged")


def write_forced_deck():
    """Every kind of force, each of which has its own way to a column `injection`."""
    forcing = FORCED | {"b": [ABC, stochastic(correlation_time=0.3)], "dye": [stochastic()]}
    deck = deck_of([10, 9, 8], HALL, forcing)
    write_deck([10, 9, 8], **deck | {"time": {"steps": 4, "cfl": 0.3}})


def without_analysis(found):
    return {path: data for path, data in found.items() if "analysis" not in path.parts}


@pytest.mark.parametrize("ranks", [1, 3])
def test_checkpoints_give_every_output_of_the_run_bit_for_bit(ranks, device):
    write_forced_deck()
    keys = every("2 steps", ("series", "checkpoints", *OUTPUTS))
    more = ("output.checkpoints.keep=all", "output.slices.fields=[pressure,current]", device)
    whorl("run", "a.toml", *keys, *more, ranks=ranks)
    before = contents()
    log = whorl("analyse", RUN, ranks=ranks).stdout
    assert written(ANALYSIS) == written(RUN)
    assert without_analysis(contents()) == before
    assert log.count("\ndevice ") == 1
    assert "3 of 3     step 4," in log
    assert not checkpoints(ANALYSIS)


def test_snapshots_give_what_the_fields_tell_and_leave_the_rest_empty():
    write_forced_deck()
    keys = ("output.snapshots={every='1 step',precision='double'}", "output.spectra.every=1 step")
    whorl("run", "a.toml", *keys)
    whorl("analyze", RUN, "output.spectra.every=5", ranks=2)
    assert not files("snapshots", ANALYSIS)
    found, expected = series(ANALYSIS), series()
    assert list(found) == list(expected)
    for name, column in found.items():
        if name.endswith(HISTORY) or name in ("magnetic_injection", "dye_injection"):
            assert np.isnan(column[1:4]).all(), name
            assert column[4] == pytest.approx(expected[name][4], rel=1e-12), name
        else:
            assert column == pytest.approx(expected[name], rel=1e-12), name
    found, expected = table("spectra", ANALYSIS), table("spectra")
    for name in ("kinetic_flux", "kinetic_injection", "dye_energy"):
        assert found[name] == pytest.approx(expected[name], abs=1e-13), name


def test_each_file_is_measured_with_the_deck_that_it_holds():
    whorl("run", "a.toml", "grid.n=8", "time.steps=2", "output.checkpoints.keep=all")
    whorl("restart", RUN, "grid.n=10", "physics.viscosity=0.5", "time.steps=4")
    whorl("restart", RUN, "time.steps=6", "output.pdfs.every=1")
    assert whorl("analyse", RUN).stdout.count("\ndevice ") == 2
    assert np.array_equal(series(ANALYSIS)["dissipation"], series()["dissipation"][::2])


def test_files_that_cannot_serve_are_named_and_passed_over():
    keys = ("output.snapshots={times=0.1,fields='vorticity'}", "output.checkpoints.keep=all")
    whorl("run", "a.toml", "time.dt=0.1", "time.steps=2", *keys)
    whorl("restart", RUN, "time.steps=4", "output.snapshots={times=0.3,n=6}")
    whorl("restart", RUN, "time.steps=6", "output.snapshots={times=0.6}")
    with h5py.File(checkpoints()[-1], "r+") as file:
        file["spectral/ux"][0, 0, 1] = 5
    checkpoints()[1].write_bytes(b"lost")
    log = whorl("analyse", RUN, "output.series.every=1").stdout
    assert list(series(ANALYSIS)["step"]) == [0, 4, 6]
    assert series(ANALYSIS)["enstrophy"] == pytest.approx(series()["enstrophy"][[0, 4, 6]], 1e-6)
    assert "step-000000001.h5: it lacks u" in log
    assert "passed over runs/a/checkpoints/step-000000002.h5" in log
    assert "step-000000003.h5: its 6 x 6 x 6 points lack the smallest scales" in log
    assert "passed over runs/a/checkpoints/step-000000006.h5" in log
    assert "from the snapshot in single precision" in log
    assert "it lacks u" in refusal("analyse", files("snapshots")[0], "--overwrite")
    whorl("analyse", checkpoints()[-1], "--overwrite", status=1)
    assert list(series(ANALYSIS)["step"]) == [0, 4, 6]


def test_a_deck_of_outputs_alone_chooses_the_outputs_and_their_times():
    keys = ("output.checkpoints={every='1 step',keep='all'}", "output.profiles.every=1")
    whorl("run", "a.toml", "grid.n=8", "time.dt=0.1", "time.steps=4", *keys)
    outputs = "pdfs.bins = 3\nspectra.times = [0.15, 0.3, 7]\nstatistics = {start=0.1, stop=0.2}"
    Path("b.toml").write_text(f"[output]\n{outputs}")
    log = whorl("analyse", RUN, "b.toml").stdout
    steps = {path.stem: steps_of(path.stem, ANALYSIS) for path in ANALYSIS.glob("*.csv")}
    whole = [0, 1, 2, 3, 4]
    assert steps == {"series": whole, "pdfs": whole, "spectra": [2, 3], "statistics": [1, 2]}
    assert "output.spectra asks for times after the last stored one" in log

    whorl("analyse", checkpoints()[2], RUN / "deck.toml", "--overwrite")
    assert sorted(path.stem for path in ANALYSIS.glob("*.csv")) == ["profiles", "series"]
    assert steps_of("profiles", ANALYSIS) == [2]


def test_the_outputs_of_a_run_keep_the_times_that_it_listed():
    keys = ("output.spectra={times=[0.1,0.25,0.4],stop=0.3}", "output.statistics.every=0.2")
    whorl(
        "run",
        "a.toml",
        "grid.n=8",
        "time.dt=0.1",
        "time.steps=4",
        "output.snapshots.every=0.1",
        *keys,
    )
    whorl("analyse", RUN)
    assert steps_of("spectra", ANALYSIS) == steps_of("spectra") == [1, 3]
    assert steps_of("statistics", ANALYSIS) == [0, 1, 2, 3, 4]
    whorl("analyse", RUN, "output.spectra.every=1", "--overwrite")
    assert steps_of("spectra", ANALYSIS) == [0, 1, 2, 3, 4]


def test_a_window_ends_with_the_record_that_the_run_wrote_after_its_stop():
    keys = ("output.snapshots.every=0.25", "output.statistics={every=0.25,start=0.25,stop=0.75}")
    whorl("run", "a.toml", "grid.n=8", "time.dt=0.04", "time.steps=25", *keys)
    whorl("analyse", RUN, RUN / "deck.toml")
    assert steps_of("statistics", ANALYSIS) == steps_of("statistics") == [7, 13, 19]

    keys = ("output.statistics={every=0.1,stop=0.4}", "output.pdfs={start=0.3,stop=0.4}")
    log = whorl("analyse", RUN, *keys, "--overwrite").stdout
    assert steps_of("statistics", ANALYSIS) == [0, 7]
    assert "output.pdfs is not written, as no stored time lies between its start and stop" in log
    assert log.count("is not written") == 1


def test_an_analysis_replaces_only_an_analysis_and_only_if_told_to():
    whorl("run", "a.toml", "grid.n=8", "time.steps=1")
    whorl("analyse", RUN)
    assert "--overwrite" in refusal("analyse", RUN)
    mistakes = {
        f"output.directory={RUN}": "an analysis never replaces",
        "time.end=3": "time.end has no effect",
        "output.spectre.every=1": "did you mean output.spectra.every",
        "grid.length=1": "the box cannot change",
        "output.series.start=9": "no output is due",
    }
    for override, complaint in mistakes.items():
        assert complaint in refusal("analyse", RUN, override, "--overwrite")
    assert "name a run or a file of fields first" in refusal("analyse", "a.toml")


def test_an_override_turns_a_diagnostic_of_the_run_off_or_on_beside_other_outputs():
    whorl("run", "a.toml", "grid.n=8", "time.steps=1", "diagnostics.d={of='ux^2',every='1 step'}")
    Path("b.toml").write_text("output.spectra = {}")
    for spectra in ("output.spectra={}", "b.toml"):
        whorl("analyse", RUN, spectra, "diagnostics.d.every=never", "--overwrite")
        assert sorted(path.stem for path in ANALYSIS.rglob("*.csv")) == ["series", "spectra"]
    whorl("analyse", RUN, "b.toml", "diagnostics.d.every=1", "--overwrite")
    assert table("diagnostics/d", ANALYSIS)["mean"][-1] == table("diagnostics/d")["mean"][-1]


def test_an_analysis_stays_out_of_the_folders_of_its_source():
    whorl("run", "a.toml", "grid.n=8", "time.steps=1")
    for folder in ("checkpoints", "snapshots/", "slices", "new/../diagnostics", "particles/a"):
        assert "keeps its" in refusal("analyse", RUN, f"output.directory={RUN}/{folder}")
    Path("link").symlink_to(RUN / "checkpoints")
    assert "keeps its checkpoints" in refusal("analyse", checkpoints()[-1], "output.directory=link")
    whorl("analyse", RUN, f"output.directory={RUN}/checkpoints-again")


def test_another_programs_files_are_read_with_the_keys_of_a_file():
    x, y, z = angles([12, 10, 8])
    u = np.array([np.sin(2 * z), 3 * np.cos(x), 0 * x])
    u.transpose(3, 2, 1, 0).astype(">f8").tofile("u.bin")
    np.save("theta.npy", 2 * np.cos(y))
    raw = ("analyse", "u.bin", "shape=[12,10,8,3]", "type=>f8", "axes=xyzc", "run.device=cpu")
    whorl(*raw, "physics.viscosity=0.1", "time.start=2.5", ranks=2)
    found = series("analysis")
    assert found["time"] == 2.5
    assert found["kinetic_energy"] == pytest.approx(10 / 4, rel=1e-14)
    assert found["dissipation"] == pytest.approx(0.1 * 13 / 2, rel=1e-14)

    physics = {"equations": "boussinesq", "viscosity": 0.1, "diffusivity": 0.2}
    write_deck([12, 10, 8], physics=physics, initial={"u": formula([1, 2, 3])})
    with_deck = (*raw[:2], "a.toml", *raw[2:], "--overwrite")
    assert "give initial.theta.path" in refusal(*with_deck)
    whorl(*with_deck, "initial.theta.path=theta.npy")
    assert series("analysis")["kinetic_energy"] == found["kinetic_energy"]
    assert series("analysis")["theta_energy"] == pytest.approx(1, rel=1e-14)
