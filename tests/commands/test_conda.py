"""The conda environments list what CMake requires, and the scripts use them and not apt.

Small scripts stand in for micromamba and apt here. scripts/test-conda uses a real environment.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT

# The conda-forge package that has each thing that CMake finds.
PROVIDERS = {
    "Boost": "libboost-devel",
    "CLI11": "cli11",
    "CUDAToolkit": "cuda-nvcc-impl",
    "FFTW": "fftw",
    "GTest": "gtest",
    "HDF5": "hdf5",
    "MPI": "openmpi",
    "PkgConfig": "pkg-config",
    "Threads": "c-compiler",
    "fmt": "fmt",
    "tomlplusplus": "tomlplusplus",
}

MICROMAMBA = """
case $1/$2 in
  env/list) ls "$HOME/envs" | sed 's/.*/  &  path/' ;;
  env/*) echo "$2 ${5##*/}" >>"$HOME/calls"
    mkdir -p "$HOME/envs/$(sed -n 's/^name: //p' "$5")/conda-meta" ;;
  run/--name) CONDA_PREFIX=$HOME/envs/$3 "${@:4}" ;;
esac
"""


def packages(name):
    return re.findall(r"^  - (.*)", (ROOT / name).read_text(), re.MULTILINE)


def test_the_environment_has_whatever_cmake_requires():
    files = [*ROOT.glob("cmake/*.cmake"), *ROOT.glob("*/CMakeLists.txt")]
    text = "".join(path.read_text() for path in files)
    required = set(re.findall(r"(?:find_package|pkg_check_modules)\((\w+)[^)]* REQUIRED", text))
    assert required - {"Kokkos"} == set(PROVIDERS)  # which is required only on request
    assert set(PROVIDERS.values()) <= {line.split()[0] for line in packages("environment-cuda.yml")}


def test_the_two_environments_differ_only_in_cuda():
    others = [line for line in packages("environment-cuda.yml") if not re.match("cuda|libcu", line)]
    assert others == packages("environment.yml")


def write_program(path, text=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/usr/bin/env bash\n{text}\n")
    Path(path).chmod(0o755)


@pytest.fixture
def shell():
    """Runs a command in a copy of the scripts, and returns its result and the calls to install."""
    home = Path.cwd()
    shutil.copytree(ROOT / "scripts", "scripts")
    for path in ROOT.glob("environment*.yml"):
        shutil.copy(path, ".")
    Path("envs").mkdir()
    write_program("bin/micromamba", MICROMAMBA)
    write_program("bin/apt-get", 'echo apt-get >>"$HOME/calls"')
    write_program("bin/sudo", '"$@"')
    write_program("bin/dpkg-query")
    write_program("bin/cmake", "mkdir -p build && touch build/CMakeCache.txt")
    for program in ("full/bin/c++", "full/bin/mpicxx", "base/bin/python"):
        write_program(program)
    environment = {"HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}"}

    def run(command):
        Path("calls").write_text("")
        done = subprocess.run(
            ["bash", "-c", command], env=environment, capture_output=True, text=True
        )
        return done, Path("calls").read_text().splitlines()

    return run


def test_an_environment_is_made_once_and_updated_when_its_list_changes(shell):
    assert shell("scripts/conda --cuda true")[1] == ["create environment-cuda.yml"]
    assert shell("scripts/conda true")[1] == ["create environment.yml"]
    assert shell("scripts/conda true")[1] == []
    assert shell("echo >>environment.yml; scripts/conda true")[1] == ["update environment.yml"]
    assert shell("scripts/conda true; scripts/conda --cuda true")[1] == []
    assert Path("envs/whorl/conda-meta/pinned").read_text() == "hdf5 * mpi_openmpi_*\n"


def test_a_command_keeps_its_arguments_its_output_and_its_status(shell):
    done, _ = shell("""scripts/conda sh -c 'echo "$0 in ${CONDA_PREFIX##*/}"; exit 3' 'a  b'""")
    assert (done.returncode, done.stdout) == (3, "a  b in whorl\n")


@pytest.mark.parametrize("arguments", ["", "--cuda", "--gpu true"])
def test_a_wrong_command_line_installs_nothing(shell, arguments):
    done, calls = shell(f"scripts/conda {arguments}")
    assert (done.returncode, calls) == (2, [])
    assert done.stderr.startswith("Usage")


@pytest.mark.parametrize(("prefix", "uses_apt"), [("", True), ("~/base", True), ("~/full", False)])
def test_apt_is_used_unless_the_environment_has_a_compiler_and_mpi(shell, prefix, uses_apt):
    done, calls = shell(f"CONDA_PREFIX={prefix} scripts/configure")
    assert (done.returncode, "apt-get" in calls) == (0, uses_apt)


@pytest.mark.parametrize(("first", "second"), [("", "~/full"), ("~/full", "")])
def test_a_build_directory_is_used_only_with_the_packages_that_made_it(shell, first, second):
    for _ in range(2):
        assert shell(f"CONDA_PREFIX={first} scripts/configure")[0].returncode == 0
    done, calls = shell(f"CONDA_PREFIX={second} scripts/configure")
    assert (done.returncode, calls) == (2, [])
    assert "or delete build/" in done.stderr
    assert shell(f"rm -r build; CONDA_PREFIX={second} scripts/configure")[0].returncode == 0
