import csv
import os
import shutil

import numpy as np
import pytest

import harness
import whorl
from samples import DECK, LENGTH, PROBES, N, flow, restart, simulate

AXES = {
    "series": (),
    "statistics": (),
    "spectra": ("k",),
    "pdfs": ("bin",),
    "structure_functions": ("r",),
    "profiles": ("z",),
    "probes": ("probe",),
}


@pytest.mark.parametrize("name", AXES)
def test_every_cell_reads_back_exactly(run, name):
    with (run.path / f"{name}.csv").open() as file:
        rows = list(csv.DictReader(file))
    frame, dataset = run.table(name), getattr(run, name)
    assert list(frame) == list(rows[0])
    assert set(dataset.sizes) == {"time", *AXES[name]}
    for column in frame:
        cells = [float(row[column] or "nan") for row in rows]
        np.testing.assert_array_equal(frame[column], cells)
        folded = dataset[column].broadcast_like(dataset).transpose("time", ...)
        np.testing.assert_array_equal(folded.values.ravel(), cells)


def test_the_tables_describe_the_initial_flow(run):
    energy = (1 + 0.5**2 + 0.25**2) / 4
    assert run.series["kinetic_energy"].sel(time=0) == pytest.approx(energy)
    assert np.isnan(run.series["dt"].sel(time=0))
    spectrum = run.spectra["kinetic_energy"].sel(time=0)
    assert spectrum.sum() * 2 * np.pi / max(LENGTH) == pytest.approx(energy)
    np.testing.assert_allclose(run.probes["uy"].sel(time=0), flow(*np.transpose(PROBES))["uy"])
    pdf = whorl.average_pdf(run.pdfs, "dye")
    assert (pdf * pdf["bin_width"]).sum() == pytest.approx(1)
    assert (pdf * pdf["bin_width"] * pdf["dye"]).sum() == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("name", AXES)
@pytest.mark.filterwarnings("ignore:the last line of")
def test_a_table_cut_anywhere_gives_its_whole_times_only(copy, name):
    shutil.rmtree(copy.path / "checkpoints")  # a run writes them only after whole times
    path = copy.path / f"{name}.csv"
    text = path.read_bytes()
    ends = np.cumsum([len(line) for line in text.splitlines(keepends=True)])
    steps = [int(line.split(b",")[0]) for line in text.splitlines()[1:]]
    block_ends = dict(zip(steps, ends[1:], strict=True))
    last_lines = [np.searchsorted(ends, end) for end in block_ends.values()]
    cuts = {0, 9, ends[0], ends[1], *(ends[i - 1] for i in last_lines)}
    for cut in cuts | {end - short for end in block_ends.values() for short in (0, 1, 5)}:
        path.write_bytes(text[:cut])
        whole = [step for step, end in block_ends.items() if end <= cut]
        if whole:
            assert list(copy.table(name)["step"]) == [step for step in steps if step in whole]
        else:
            with pytest.raises(whorl.MissingOutputError, match="yet"):
                copy.table(name)


@pytest.mark.parametrize(
    "grid",
    [
        ("grid.n=[19,15,9]", "grid.dealias=sphere"),
        ("grid.n=15", "grid.dealias=sphere", "grid.length=2*pi"),
        ("grid.n=[19,15,9]", "grid.dealias=phase-shift"),
        ("grid.n=[20,15,9]", "grid.dealias=half"),
        ("grid.n=[50,12,1]", "grid.length=[1,2,30]"),
    ],
)
def test_a_lone_time_is_told_from_a_lone_time_less_a_row(tmp_path, grid):
    run = simulate(tmp_path / "run", *grid, "time.steps=1", "output.checkpoints.keep=0")
    for name in ("spectra", "structure_functions"):
        path = run.path / f"{name}.csv"
        lines = [line for line in path.read_text().splitlines(True) if not line.startswith("1,")]
        path.write_text("".join(lines))
        assert len(run.table(name)) == len(lines) - 1
        path.write_text("".join(lines[:-1]))
        with pytest.raises(whorl.MissingOutputError):
            run.table(name)


def test_a_restart_may_change_the_rows_of_a_time(copy):
    shells = copy.spectra.sizes["k"]
    points = f"output.probes.points={[[1, 1, 1], PROBES[0]]}"
    restart(copy, "grid.n=[24,12,30]", "output.pdfs.bins=8", points, "time.steps=6")

    spectrum = copy.spectra["kinetic_energy"]
    assert list(spectrum["step"]) == [0, 2, 4, 6]
    assert list(spectrum.count("k")) == [shells] * 3 + [spectrum.sizes["k"]]
    assert spectrum.sizes["k"] > shells
    assert list(copy.pdfs["ux_density"].count("bin")) == [32, 32, 32, 8]
    planes = copy.profiles["ux"].notnull()
    np.testing.assert_allclose(planes["z"], np.arange(30) * LENGTH[2] / 30)
    assert list(np.flatnonzero(planes[0])) == list(range(0, 30, 30 // N[2]))
    assert list(copy.probes["x"]) == [0.3, 5.5, 1]
    assert copy.probes["ux"].notnull()[2:].values.tolist() == [[1, 1, 0], [1, 0, 1]]


def test_a_time_that_is_known_to_be_whole_stays_when_the_deck_asks_for_more_rows(tmp_path):
    names = ("spectra", "profiles", "pdfs")
    keys = [f"output.{name}.times=[0.25]" for name in names]
    run = simulate(tmp_path / "a", *keys, "diagnostics.s={kind='spectrum',of='u',times=[0.25]}")

    def sizes(of):
        return [len(of.table(name)) for name in names] + [len(of.diagnostics.table("s"))]

    expected = sizes(run)
    restart(run, "grid.n=24", "output.pdfs.bins=64", "time.steps=6")
    assert sizes(run) == expected

    keys += ["diagnostics.s.times=[0.25]"]
    harness.whorl("analyse", run.path, *keys, "output.pdfs.bins=32")
    analysis = whorl.load(run.path / "analysis")
    assert sizes(analysis) == expected
    log = analysis.path / "log.txt"
    log.write_text(log.read_text().partition("\nanalysed ")[0])
    with pytest.raises(whorl.MissingOutputError):
        analysis.table("spectra")


def test_a_time_whose_last_line_is_cut_is_left_out_despite_a_checkpoint(copy):
    path = copy.path / "spectra.csv"
    text = path.read_text()
    path.write_text(text[: text.rindex("\n4,") + 3])
    assert list(copy.spectra["step"]) == [0, 2]


def test_an_old_table_without_a_checkpoint_is_finished_but_need_not_be_complete(copy):
    shutil.rmtree(copy.path / "checkpoints")
    path = copy.path / "spectra.csv"
    lines = path.read_text().splitlines(True)
    path.write_text("".join(lines[:-1]))
    os.utime(path, (0, 0))
    assert list(copy.spectra["step"]) == [0, 2]
    path.write_text("".join(lines).rstrip())
    os.utime(path, (0, 0))
    with pytest.warns(UserWarning, match="no line end"):
        assert list(copy.spectra["step"]) == [0, 2]


def test_the_last_time_stays_when_a_restart_has_only_changed_the_deck(copy):
    shutil.rmtree(copy.path / "checkpoints")
    deck = copy.path / "deck.toml"
    deck.write_text(deck.read_text().replace("bins = 32", "bins = 64"))
    assert copy.deck["output"]["pdfs"]["bins"] == 64
    assert list(copy.pdfs["step"]) == [0, 2, 4]


def test_a_column_that_a_restart_adds_is_undefined_before_it(copy):
    assert "potential_energy" not in copy.series
    (copy.path / "series.csv").write_text("step,time,potential_energy\n0,0,\n1,0.5,1e-320\n")
    np.testing.assert_array_equal(copy.series["potential_energy"], [np.nan, 1e-320])


def test_changing_what_was_read_does_not_change_what_is_read_next(copy):
    frame = copy.table("series")
    frame.loc[0, "time"] = 99.0
    assert copy.table("series").loc[0, "time"] == 0


def test_a_live_run_is_read_whole_and_is_not_disturbed(tmp_path):
    (tmp_path / "a.toml").write_text(DECK.replace("2 steps", "1 step"))
    folder = tmp_path / "live"
    process = harness.start(
        "run", tmp_path / "a.toml", f"output.directory={folder}", "time.steps=1000000"
    )
    try:
        harness.wait_for_steps(process, run=folder)
        run = whorl.load(folder)
        first = run.spectra.sizes["time"]
        for _ in range(3):
            assert run.spectra["kinetic_energy"].notnull().all()
            assert run.slices["ux"][-1].notnull().all()
        harness.wait_until(lambda: run.spectra.sizes["time"] > first, process)
        (folder / "STOP").touch()
        harness.finish(process, status=76)
    finally:
        process.kill()


def test_a_table_that_the_deck_did_not_ask_for_names_its_key(tmp_path):
    run = simulate(tmp_path / "run", "output.spectra.every=never", "output.slices=")
    assert not {"spectra", "slices"} & set(run.outputs)
    for name in ("spectra", "slices"):
        with pytest.raises(whorl.MissingOutputError, match=rf"set output\.{name}\.every"):
            getattr(run, name)


def test_a_damaged_table_is_named(copy):
    (copy.path / "series.csv").write_text("step,time\n0,0\n1,oops\n")
    with pytest.raises(whorl.FormatError, match=r"series\.csv is damaged"):
        copy.table("series")


@pytest.mark.parametrize(
    ("place", "reason"),
    [("absent", "no such directory"), ("log.txt", "a file"), ("..", "runs in it are sample")],
)
def test_what_is_no_run_is_refused_with_the_reason(run, place, reason):
    with pytest.raises(whorl.NotARunError, match=reason):
        whorl.load(run.path / place)
