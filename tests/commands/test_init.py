"""`whorl init` lists the example decks, and copies one without replacing any file."""

from pathlib import Path

from harness import ROOT, contents, refusal, whorl


def test_every_example_is_listed_with_what_it_is():
    rows = dict(line.split(maxsplit=1) for line in whorl("init").stdout.splitlines()[:-2])
    assert sorted(rows) == sorted(path.stem for path in ROOT.glob("inputs/*.toml"))
    assert rows["taylor-green"] == "The Taylor-Green vortex"
    assert rows["rotating-stratified"] == "Rotating, stably stratified turbulence with N / f = 2"


def test_a_copy_runs_because_it_has_its_table():
    Path("a.toml").unlink()
    whorl("init", "decaying", ranks=2)
    names = ["decaying-spectrum.txt", "decaying.toml"]
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {
        name: (ROOT / "inputs" / name).read_bytes() for name in names
    }
    assert "wrote" not in whorl("init", "decaying.toml").stdout
    whorl("run", "decaying.toml", "grid.n=16", "time.steps=1")


def test_a_refusal_changes_no_file():
    Path("decaying.toml").write_text("# mine")
    Path("cylinder.toml").mkdir()
    before = contents(".")
    for name in ("decaying", "cylinder"):
        assert f"{name}.toml is here already" in refusal("init", name)
    for name in ("taylor", "../pyproject", "decaying-spectrum.txt", ""):
        assert "or taylor-green" in refusal("init", name)
    assert contents(".") == before
