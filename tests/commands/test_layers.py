"""scripts/check_layers.py finds an include that goes against the order of the folders."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT


def check(files):
    """Writes a source tree from {path: text}, and returns the status and output of the check."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    command = [sys.executable, ROOT / "scripts/check_layers.py", "."]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


def test_a_file_may_include_its_own_layer_and_lower_ones():
    files = {
        "solver/kernels/fused/a.hpp": '#include "solver/kernels/b.hpp"\n#include <vector>',
        "solver/cuda/device/a.cu": '#include "physics/mhd.hpp"',
        "io/run/a.cpp": '#include "core/grid.hpp"\n#include "io/file/files.hpp"',
        "app/cli/a.cpp": '#include "app/job.hpp"\n#include "solver/host/host.hpp"',
        "tests/core/a.cpp": '#include "app/cli/commands.hpp"',
    }
    assert check(files) == (0, "The includes of 4 files follow the order of the layers.\n")


@pytest.mark.parametrize(
    ("source", "included", "reason"),
    [
        ("core/a.hpp", '"physics/b.hpp"', "physics is a higher layer"),
        ("solver/transform/a.cpp", '"solver/stepping/b.hpp"', "solver/stepping is a higher layer"),
        ("solver/host/a.cpp", '"solver/cuda/b.hpp"', "solver/cuda is a higher layer"),
        ("solver/cuda/device/a.cu", '"solver/host/b.hpp"', "is independent of solver/host"),
        ("io/deck/a.cpp", '"physics/b.hpp"', "io is independent of physics"),
        ("io/run/a.cpp", '"solver/problem/b.hpp"', "io is independent of solver"),
        ("app/job.hpp", "<app/cli/b.hpp>", "app/cli is a higher layer"),
        ("core/a.hpp", '"core/../app/cli/b.hpp"', "is in no layer"),
        ("app/cli/a.cpp", '"tests/support/b.hpp"', "is in no layer"),
    ],
)
def test_a_wrong_include_is_named_with_its_line(source, included, reason):
    status, output = check({source: f"#pragma once\n#include {included}\n", "app/cli/b.hpp": ""})
    assert status == 1
    assert output.startswith(f"{source}:2: ")
    assert reason in output


@pytest.mark.parametrize("source", ["solver/a.cpp", "io/filter/a.hpp", "extras/a.cpp", "a.cpp"])
def test_a_source_outside_the_listed_folders_is_an_error(source):
    status, output = check({source: ""})
    assert status == 1
    assert output.startswith(f"{source}: is in no layer")


def test_a_folder_without_sources_does_not_pass():
    status, output = check({})
    assert status == 2
    assert "there is no C++ source" in output
