"""The commands that write no file: check, keys, info and bench."""

import json
import re
import tomllib

import numpy as np
import pytest

from harness import checkpoints, contents, modes, whorl


def dotted(table, prefix=""):
    for name, value in table.items():
        first = value[0] if isinstance(value, list) else value
        if isinstance(first, dict):
            yield from dotted(first, f"{prefix}{name}.")
        else:
            yield prefix + name


def test_check_prints_the_full_deck_and_writes_nothing():
    before = contents()
    shown = whorl("check", "a.toml", "grid.n=512", "--ranks", 64).stdout
    assert contents() == before
    deck = tomllib.loads(shown)
    assert deck["grid"]["n"] == [512, 512, 512]
    assert deck["time"]["scheme"] == "auto"
    assert re.search(r"# ranks +64, as \d+ x \d+", shown)
    # 341 x 341 x 171 modes of 16 bytes, for each of three components
    assert "954 MB per checkpoint" in shown


def test_check_foretells_the_memory_of_a_run(device):
    foretold = whorl("check", "a.toml", "grid.n=96", device).stdout
    taken = whorl("run", "a.toml", "grid.n=96", "time.steps=0", device).stdout
    per_point = [float(re.search(r"([\d.]+) bytes per point", s)[1]) for s in (foretold, taken)]
    assert per_point[0] == pytest.approx(per_point[1], rel=0.1)


def test_keys_lists_every_key_of_a_full_deck():
    listed = re.findall(r"^(\S+)  \(", whorl("keys").stdout, re.MULTILINE)
    assert set(dotted(tomllib.loads(whorl("check", "a.toml").stdout))) < set(listed)


@pytest.mark.parametrize(
    ("option", "layout"), [([], "60 x 4"), (["--ranks-per-node", 6], "40 x 6")]
)
def test_check_arranges_pencils_to_suit_the_nodes(option, layout):
    assert (
        f"240, as {layout}"
        in whorl("check", "a.toml", "grid.n=2048", "--ranks", 240, *option).stdout
    )


def test_the_log_says_how_transposes_go_and_neither_transport_changes_a_bit(device):
    shown = whorl("run", "a.toml", device, "run.exchange=staged", ranks=3).stdout
    assert re.search("exchanges +staged through a ring of .* because run.exchange asks", shown)
    usual = whorl("run", "a.toml", device, "output.directory=b", ranks=3).stdout
    assert ("CUDA-aware" in usual) == device.endswith("gpu")
    assert np.array_equal(modes(), modes("b"))


def test_info_describes_the_build_once():
    shown = whorl("info", ranks=2).stdout
    assert [shown.count(name) for name in ("\nthreads ", "HDF5", "fftw")] == [1, 1, 1]


def test_info_describes_a_checkpoint():
    whorl("run", "a.toml")
    shown = whorl("info", checkpoints()[-1]).stdout
    assert "step       12\n" in shown
    assert "16 x 13 x 12 points in a box of 6 x 5 x 4" in shown
    assert "ux uy uz, in double precision" in shown


@pytest.mark.parametrize("ranks", [1, 3])
def test_bench_compares_each_path_with_the_textbook(ranks, device):
    shown = whorl("bench", "grid.n=[24,20,18]", "time.steps=2", device, "--json", ranks=ranks)
    textbook, *paths = json.loads(shown.stdout)["paths"]
    assert textbook["path"] == "textbook"
    assert [path["path"] for path in paths] in (["tiles"], ["fused", "callbacks", "plain"])
    assert all(0 < path["difference"] < 1e-12 for path in paths)


@pytest.mark.parametrize("equations", ["mhd", "hall-mhd", "boussinesq"])
def test_bench_takes_any_equations(equations):
    overrides = ("grid.n=[12,10,9]", "time.steps=2", f"physics.equations={equations}")
    shown = whorl("bench", *overrides, "run.device=cpu", "--json").stdout
    report = json.loads(shown)
    assert report["equations"] == equations
    assert report["paths"][0]["ms_per_stage"] > 0


def test_check_suggests_the_nearest_fast_grid():
    assert "grid.n=[128,700,12]" in whorl("check", "a.toml", "grid.n=[131,704,12]").stdout
    assert "nearest fast" not in whorl("check", "a.toml", "grid.n=[448,720,12]").stdout
