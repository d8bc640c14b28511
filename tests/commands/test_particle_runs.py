"""How particles behave in a run: beside the flow, in restarts, on several ranks, on bad input."""

import re
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

from flows import run_in
from harness import DECK, RUN, checkpoints, modes, refusal, series, table, whorl
from particle_flows import everything_of, frame
from recorded import files, steps_of

SETS = """
[particles]
tracers = {count = 101, every = "2 steps", sample = ["q", "acceleration"]}
late = {count = 40, pair_separation = 0.1, every = "5 steps", release = 0.25}
heavy = {count = 7, response_time = 0.1, interpolation = "linear", every = "4 steps"}
"""
NAMES = ("tracers", "late", "heavy")


@pytest.fixture(autouse=True)
def _deck(_workspace):
    Path("a.toml").write_text(DECK + SETS)


@pytest.mark.parametrize(
    ("ranks", "overrides"),
    [
        (1, ()),
        (1, ("grid.dealias=phase-shift", "run.precision=single")),
        (3, ("grid.dealias=sphere", "time.scheme=rk3", "terms.u=-sin(z)^2 * u")),
        (4, ("physics.equations=mhd", "physics.resistivity=0.1", "initial.b.kind=abc")),
    ],
)
def test_particles_change_no_bit_of_the_flow(ranks, overrides, device):
    run_in("none", *overrides, device, "particles=", ranks=ranks)
    run_in("some", *overrides, device, ranks=ranks)
    assert modes("some").tobytes() == modes("none").tobytes()
    assert Path("some/series.csv").read_text() == Path("none/series.csv").read_text()


def test_neither_outputs_nor_threads_nor_the_size_of_pieces_change_a_bit():
    expected = everything_of(run_in("plain"))
    assert everything_of(run_in("threads", "run.threads=3")) == expected
    whorl("run", "a.toml", env={"WHORL_PIECE_BYTES": "256"})
    assert everything_of() == expected
    run_in(
        "quiet", "particles.tracers.every=12 steps", "particles.tracers.sample=", "particles.late="
    )
    assert np.array_equal(frame("tracers", run="quiet")["position"], frame("tracers")["position"])


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_run_that_goes_back_to_any_checkpoint_writes_what_the_whole_run_does(ranks, device):
    keys = ("run", "a.toml", "output.checkpoints={every='1 step',keep='all'}", device, "--resume")
    whorl(*keys, ranks=ranks)
    expected = everything_of()
    release = int(np.argmax(series()["time"] >= 0.25))
    assert steps_of("particles/late") == sorted({release, 5, 10, 12})
    for step in (7, release, release - 1):
        for path in checkpoints()[step + 1 :]:
            path.unlink()
        whorl(*keys, ranks=ranks)
        assert everything_of() == expected, step


@pytest.mark.parametrize(("ranks", "more"), [([5, 1], ()), ([2, 2], ("run.exchange=staged",))])
def test_other_ranks_agree_to_round_off_even_if_all_particles_are_in_one_place(ranks, more, device):
    np.save("crowd.npy", 0.01 * np.random.default_rng(1).random((3000, 3)))
    keys = ("particles.crowd={positions='crowd.npy',every=9,interpolation='quintic'}", device)
    run_in("whole", *keys)
    whorl("run", "a.toml", *keys, "time.steps=5", ranks=3)
    Path("crowd.npy").unlink()
    whorl("restart", RUN, "time.steps=12", f"run.ranks={ranks}", *more, ranks=np.prod(ranks))
    for name in (*NAMES, "crowd"):
        for key in ("position", "velocity"):
            assert frame(name)[key] == pytest.approx(frame(name, run="whole")[key], abs=1e-12)


def test_a_set_that_is_added_at_a_restart_is_one_that_is_released_then():
    run_in("whole", "time.dt=0.05")
    whorl("run", "a.toml", "time.dt=0.05", "particles.late=", "time.steps=5")
    late = "particles.late={count=40,pair_separation=0.1,every='5 steps'}"
    whorl("restart", RUN, "time.steps=12", late)
    assert modes().tobytes() == modes("whole").tobytes()
    assert np.array_equal(frame("late")["position"], frame("late", run="whole")["position"])
    assert steps_of("particles/late") == [5, 10, 12]


def test_a_restart_may_change_how_particles_move_but_never_mixes_two_sets():
    whorl("run", "a.toml", "time.steps=4")
    more = ("restart", RUN, "time.steps=6")
    assert "give the new set a new name" in refusal(*more, "particles.tracers.count=5")
    assert "--resume never" in refusal(
        "run", "a.toml", "--resume", "particles.heavy.response_time=1"
    )
    log = whorl(*more, "particles.heavy=", "particles.tracers.response_time=1e-9").stdout
    assert "goes on without them" in log
    expected = frame("tracers", run=run_in("whole", "time.steps=6"))["position"]
    assert frame("tracers")["position"] == pytest.approx(expected, abs=1e-8)
    assert "an earlier set" in refusal("restart", RUN, "time.steps=8", "particles.heavy.count=7")

    whorl("restart", RUN, "time.steps=8", "particles.tracers.count=5", "output.directory=other")
    assert table("particles/tracers", "other")["age"][0] == 0


def test_particles_that_fall_through_many_cells_in_a_step_earn_one_warning():
    assert "fall through" not in whorl("run", "a.toml", "particles.heavy.gravity=[0,0,-1]").stdout
    log = whorl("run", "a.toml", "particles.heavy.gravity=[0,0,-1000]", "--overwrite").stdout
    assert log.count("particles.heavy fall through") == 1


def test_a_damaged_array_of_particles_is_found():
    whorl("run", "a.toml", "time.steps=2")
    with h5py.File(checkpoints()[-1], "r+") as file:
        file["particles/heavy/velocity"][3, 1] += 1e-9
    stderr = whorl("restart", checkpoints()[-1], "time.steps=3", status=1).stderr
    assert "particles/heavy/velocity does not match its checksum" in stderr


def test_the_index_lists_every_file_and_overwriting_removes_only_what_whorl_wrote():
    whorl("run", "a.toml", "time.steps=2")
    grids = ElementTree.parse(RUN / "particles/tracers.xdmf").findall("Domain/Grid/Grid")
    sources = [grid.find("Geometry/DataItem").text for grid in grids]
    assert sources == [f"tracers/{path.name}:/position" for path in files("particles/tracers")]
    types = {a.get("Name"): a.get("AttributeType") for a in grids[0].findall("Attribute")}
    assert types == {"acceleration": "Vector", "q": "Scalar", "velocity": "Vector"}

    Path(RUN, "particles/tracers/notes.txt").write_text("mine")
    whorl("run", "a.toml", "time.steps=2", "particles=", "--overwrite")
    assert [path.name for path in RUN.glob("particles/**/*.*")] == ["notes.txt"]


def test_heavy_particles_in_a_rotating_frame_are_noted():
    log = whorl("check", "a.toml", "physics.rotation=[0,0,1]").stdout
    assert "particles.heavy feel no Coriolis force" in log
    assert log.count("Coriolis force") == 1


def test_a_release_after_the_end_is_noted():
    for end, is_noted in {1: True, 2: False}.items():
        report = whorl("check", "a.toml", "particles.p={count=1,release=2}", f"time.end={end}")
        assert ("release is after time.end" in report.stdout + report.stderr) == is_noted


def test_output_times_before_the_release_are_noted():
    for keys, note in {
        "times=[0.1,3]": "particles.p.times has 0.1",
        "every=0.1,stop=0.5": "particles.p.stop has 0.5",
        "every=1,statistics.times=[0.2]": "particles.p.statistics.times has 0.2",
        "times=[1,3]": None,
    }.items():
        shown = whorl("check", "a.toml", f"particles.p={{count=1,release=1,{keys}}}").stdout
        assert note in shown if note else "written before" not in shown


def test_check_counts_the_memory_and_the_file_of_samples():
    """A gradient has 9 values, from 8 or 9 fields, and two more vectors are held meanwhile."""
    keys = ("check", "a.toml", "particles=", "particles.p={count=1e6,every=1}", "define.A=grad(u)")
    plain, sampled = (whorl(*keys, *more).stdout for more in ([], ["particles.p.sample=['A']"]))
    before, after = (float(re.search(r"(\d+) MB per rank on CPUs", s)[1]) for s in (plain, sampled))
    assert before == pytest.approx(176, abs=2)
    assert after - before == pytest.approx(8 * (9 + 8.5 + 6), abs=6)
    assert "1000000 in p, 48" in plain
    assert "1000000 in p, 120 MB per file" in sampled


def test_an_analysis_leaves_the_particles_out():
    whorl("run", "a.toml", "time.steps=2")
    whorl("analyse", RUN)
    assert not (RUN / "analysis/particles").exists()


POINTS = np.array([[0.5, 1, -2.25], [1e-3, 20, 3], [4, 5, 6], [7, 8, 9.5]])
TABLES = {
    "plain": "0.5,1,-2.25\n1e-3,20,3\n4,5,6\n7,8,9.5",
    "fortran": "  0.5 1 -2.25\n\n  1.0D-3   20 +3\n4 5 6 # third\n7 8 9.5\n",
    "numpy": "# z y x\n-2.25 1 0.5\n3 20 1e-3\n6 5 4\n9.5 8 7\n",
    "spreadsheet": "\ufeffSeeds;;;\r\nName;Z (m);Y (m);X (m);\r\na;-2,25;1;0,5;\r\n"
    'b;3;20;0,001;\r\n;;;;\r\n"c; d";6;5;4;\r\ne;9,5;8;7;\r\n',
    "pasted": "```csv\n0.5,1,\u22122.25\n1e\u22123,20,3\n4,5,6\n7,8,9.5\n```\n",
    "velocities": "u_x,u_y,u_z,pos_x,pos_y,pos_z\n"
    "9,9,9,0.5,1,-2.25\n9,9,9,1e-3,20,3\n9,9,9,4,5,6\n9,9,9,7,8,9.5\n",
    "pandas": ",x,y,z,v_x\n0,0.5,1,-2.25,9\n1,1e-3,20,3,9\n2,4,5,6,9\n3,7,8,9.5,9\n",
}


def test_positions_are_read_from_files_as_people_save_them():
    for name, text in TABLES.items():
        Path(name).write_bytes(text.encode())
    np.save("rows.npy", POINTS)
    np.save("columns.npy", POINTS.T.copy())
    np.save("fortran.npy", np.asfortranarray(POINTS))
    with h5py.File("one.h5", "w") as one, h5py.File("apart.h5", "w") as apart:
        one["seeds/first"] = POINTS
        apart.update(zip("xyz", POINTS.T, strict=True))
    paths = [*TABLES, "rows.npy", "columns.npy", "fortran.npy", "apart.h5", "one.h5"]
    sets = [f"particles.p{i}={{positions='{path}',every=1}}" for i, path in enumerate(paths)]
    dataset = f"particles.p{len(paths) - 1}.dataset=seeds/first"
    whorl("run", "a.toml", "time.steps=0", *sets, dataset, ranks=2)
    for i, path in enumerate(paths):
        assert np.array_equal(frame(f"p{i}")["position"], POINTS), path

    again = f"particles.p={{positions='{files('particles/p0')[0]}',every=1}}"
    assert "its own input" in refusal("run", "a.toml", again, "--overwrite")
    assert np.array_equal(frame(run=run_in("b", "time.steps=0", again))["position"], POINTS)


def test_a_bad_row_is_named():
    mistakes = {
        "1,2,3\n4,five,6\n": 'p.csv:2: y must be a number, not "five"',
        "1,2,3\n4,5\n": "p.csv:2: z must be a number",
        "1,2,3\n4,5,6,7\n": "p.csv:2: the row has 4 cells",
        "l,2,3\n4,5,6\n": "p.csv:1: x must be a number",
        "x,y,z\n1,nan,3\n": "p.csv:2: y must be a number",
        "nan,nan,nan\n4,5,6\n": "p.csv:1: x must be a number",
        "x;y;z\n#REF!;#REF!;#REF!\n4;5;6\n": "p.csv:2: x must be a number",
        "id,x,y,z\na,NA,NA,NA\nb,4,5,6\n": "p.csv:2: x must be a number",
        "id,x,z\n1,2,3\n": 'the headings "id,x,z" do not say which',
        '"x" "y"\n"1" 2 3\n': "which of the row's 3 cells are x, y and z",  # R numbers its rows
        "x,y,z,x,y,z\n1,2,3,4,5,6\n": 'several columns are headed "x"',
        "0,1,2\n4,5,6\n": "the headings that pandas gives",
        "u_x,u_y,u_z,px,py,pz\n1,2,3,4,5,6\n": "headings that name x, y and z",
        "id x y z m\n1 2 3 4 5\n2 3 4 5\n": "p.csv:3: the row has 4 cells rather than 5",
        "1,2\n": "a position has 3",
        "id,x,y\n1,2,3\n": "but no z",
        "x,y,z\n": "has no row",
    }
    for text, complaint in mistakes.items():
        Path("p.csv").write_text(text)
        assert complaint in refusal("run", "a.toml", "particles.p.positions=p.csv"), text
    for text, may_be_a_title in {"2 seeds\n1 2 3\n": True, "x,y,z\n,2,3\n": False}.items():
        Path("p.csv").write_text(text)
        assert (
            "is a title" in refusal("check", "a.toml", "particles.p.positions=p.csv")
        ) == may_be_a_title
    np.save("p.npy", [[1, 2, 3], [4, np.inf, 6]])
    assert "y of position 1" in refusal("check", "a.toml", "particles.p.positions=p.npy")
    np.save("p.npy", np.ones((4, 5)))
    assert "the shape (4, 5)" in refusal("check", "a.toml", "particles.p.positions=p.npy")


def test_mistakes_in_the_keys_are_named():
    mistakes = {
        "every=1": "particles.p.count",
        "count=0": "particles.p.count",
        "count=3e9": "particles.p.count",
        "count=3,pair_separation=1": "must be even",
        "positions=[[1,2]]": "is no point",
        "positions=[[1,2,3]],seed=2": "particles.p.seed",
        "count=1,response_time=-1": "particles.p.response_time",
        "count=1,interpolation='spline'": "quintic",
        "count=1,every=1,sample=['vorticty']": "did you mean vorticity",
        "count=1,every=1,sample=['ux + 1']": "a name in [define]",
    }
    for keys, complaint in mistakes.items():
        assert complaint in refusal("run", "a.toml", f"particles.p={{{keys}}}"), keys
    many = (f"particles.p{i}.count=2e9" for i in range(60))
    assert "fewer particles" in refusal("run", "a.toml", *many)
    Path("b.toml").write_text(
        "grid.n = 8\ntime = {dt = 1, end = 1}\nphysics.equations = 'custom'\n"
        "fields.c.rate = '0'\ninitial.c.kind = 'none'\nparticles.p.count = 1"
    )
    assert "need a vector field u" in refusal("run", "b.toml")
