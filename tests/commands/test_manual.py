"""Follows the manual's examples as they are shown, mostly on smaller grids, and checks its links.

manual_results.py says what the examples of each page must give.
"""

import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from harness import BINARY, MPI_ENVIRONMENT, ROOT, whorl
from manual_results import CHECKS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# The commands that build, install or validate, and the file that runs each.
SCRIPTED = {
    "scripts/build": "scripts/test",
    "scripts/test": ".ci/run",
    "scripts/demo": ".ci/run",
    "scripts/conda": "scripts/test-conda",
    "cmake --install": "scripts/test-install",
    "cpack --config": "scripts/test-install",
    "pip install": "scripts/test-install",
    "validation/run": "tests/commands/test_validation.py",
    "build/venv/bin/python validation/report.py": "tests/commands/test_validation.py",
}

# This script stands in for the program. It runs on a small grid, continues a run on a slightly
# finer one, and takes one regression case, on the CPU.
SMALL_WHORL = f"""#!/usr/bin/env bash
case "$*" in
  restart* | run*--from*) set -- "$@" grid.n=20 ;;
  run*orszag*) set -- "$@" 'grid.n=[16,16,1]' ;;
  run*dispersion*) set -- "$@" grid.n=16 parameters.{{nu=0.05,steady=2}} time.end=27 \\
    particles.{{tracers,pairs}}.count=500 particles.stokes_{{01,03,1,3,10}}.count=4000 ;;
  run* | bench*) set -- "$@" grid.n=16 ;;
  regress*) set -- regress regression/cases "${{@:2}}" run.device=cpu ;;
esac
exec "{BINARY}" "$@"
"""

# The runs of these pages are small as they stand, and the pages quote their results.
FULL_SIZE = {"own-equations.md", "resolution.md"}

# The name under which a page asks the reader to save its deck, if that is not vortex.toml. On a
# page with several decks, each begins with its name in a comment.
DECK_NAMES = {"forced-turbulence.md": "forced.toml", "raising-resolution.md": "fine.toml"}

# These commands make the files that a page expects the reader to have.
GIVEN = {
    "python.md": [
        "whorl run inputs/forced-isotropic.toml time.end=6 output.slices.fields=[dye]",
        "whorl run inputs/taylor-green.toml time.end=1 output.directory=runs/n256",
        "cp -r runs/n256 runs/n512",
        "printf '0 0.125 0.004\\n1 0.121 0.004\\n' > published.txt",
    ],
    "files.md": ["whorl run inputs/taylor-green.toml time.steps=0"],
    "raising-resolution.md": [
        "whorl run inputs/forced-isotropic.toml scalars.dye= physics.viscosity=0.02274 "
        "time.start=59 time.end=60 output= output.directory=runs/forced",
        "cp -r runs/forced runs/coarse",
    ],
}


def blocks(page):
    """Returns the language and the text of each block that a reader would save or run."""
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in found if language in ("sh", "toml", "python")]


class Reader:
    """Follows the examples of one page, and keeps what they print and the variables they set."""

    def __init__(self, page):
        self.page = page
        self.printed = ""
        self.variables = {}
        self.has_run_something = False

    def follow(self):
        for command in GIVEN.get(self.page.name, []):
            self.run_command(command)
        for language, text in blocks(self.page):
            if language == "toml":
                self.save_deck(text)
            elif language == "python":
                self.run_python(text)
            else:
                for command in text.replace("\\\n", " ").splitlines():
                    self.run_command(command)

    def save_deck(self, text):
        self.has_run_something = True
        if "[grid]" in text:
            named = re.match(r"# (\S+\.toml)\n", text)
            name = named[1] if named else DECK_NAMES.get(self.page.name, "vortex.toml")
            Path(name).write_text(text)
            whorl("check", name)
        else:
            Path("part.toml").write_text(text)
            whorl("check", "part.toml", "grid.n=8", "physics.viscosity=1", "time.end=1")

    def run_python(self, text):
        self.has_run_something = True
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(text, self.variables)
        self.printed += output.getvalue()

    def run_command(self, command):
        if start := next((start for start in SCRIPTED if command.startswith(start)), None):
            name = start.removeprefix("build/venv/bin/python ")
            assert re.search(rf'{name}[\s"]', (ROOT / SCRIPTED[start]).read_text())
            return
        self.has_run_something = True
        if command.startswith("whorl-plot"):
            # A process of its own would spend seconds on importing matplotlib and xarray again.
            (script,) = entry_points(group="console_scripts", name="whorl-plot")
            assert script.load()(shlex.split(command, comments=True)[1:]) == 0
            return
        done = subprocess.run(["bash", "-ec", command], capture_output=True, text=True, timeout=280)
        assert done.returncode == 0, (command, done.stdout, done.stderr)
        self.printed += done.stdout


@pytest.fixture(params=[*filter(blocks, PAGES)], ids=lambda page: page.name)
def reader(request, monkeypatch):
    """A reader of each page in turn, in a folder that looks like a checkout with a build."""
    Path("inputs").symlink_to(ROOT / "inputs")
    shutil.copytree(ROOT / "regression/cases/navier-stokes", "regression/cases/one")
    program = Path("build/whorl")
    program.parent.mkdir()
    if request.param.name in FULL_SIZE:
        program.symlink_to(BINARY)
    else:
        program.write_text(SMALL_WHORL)
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent.absolute()), prepend=os.pathsep)
    for name, value in (MPI_ENVIRONMENT | {"MPLBACKEND": "agg"}).items():
        monkeypatch.setenv(name, value)
    return Reader(request.param)


def test_the_examples_of_a_page_give_the_right_results(reader):
    reader.follow()
    if reader.has_run_something:
        assert reader.page.name in CHECKS, "say in manual_results.py what the examples must give"
        CHECKS[reader.page.name](reader)


def test_the_deck_reference_is_current():
    assert (ROOT / "docs/deck.md").read_text() == whorl("keys", "--markdown").stdout


def prose(page):
    """Returns a page without its blocks of code, in which a comment looks like a heading."""
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
