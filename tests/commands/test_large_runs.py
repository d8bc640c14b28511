"""Large runs read and write their files in pieces, and `check` predicts what such runs need."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import checkpoints, modes, refusal, relative_error, whorl

# Between them these write and read every kind of file, on the run's grid and on another.
EVERYTHING = (
    "time.steps=2",
    'initial.u=[{kind="file", path="fine.h5"}, {kind="formula", value=["sin(y+z)", "x/9", 0]}]',
    """forcing.u=[{kind="file", path="same.h5"},
                  {kind="stochastic", power=0.1, band=[1, 3], correlation_time=1}]""",
    'output.snapshots={every="2 steps", fields=["u", "q"]}',
    'output.slices={every="2 steps", axis="x", at=1, precision="double"}',
    "output.checkpoints.keep=all",
)


def limit(piece_bytes):
    return {"WHORL_PIECE_BYTES": str(piece_bytes)}


def save_noise(path, n):
    with h5py.File(path, "w") as file:
        for seed, axis in enumerate("xyz"):
            file[f"u{axis}"] = np.random.default_rng(seed).normal(size=n[::-1]) / 10


def stored(run):
    """Every dataset and attribute of a run's HDF5 files. Their bytes hold dates too."""
    found = {}
    for path in Path(run).glob("*/*.h5"):
        with h5py.File(path) as file:
            names = ["/"]
            file.visit(names.append)
            for name in names:
                item = file[name]
                found[path, name] = isinstance(item, h5py.Dataset) and item[()].tobytes()
                for key in set(item.attrs) - {"DIMENSION_LIST", "REFERENCE_LIST"}:
                    found[path, name, key] = np.asarray(item.attrs[key]).tobytes()
    return found


@pytest.mark.parametrize(
    ("ranks", "layout", "precision", "dealias"),
    [
        (1, "auto", "double", "sphere"),
        (1, "auto", "single", "cube"),
        (4, "[2,2]", "double", "phase-shift"),
        pytest.param(4, "[2,2]", "double", "half", marks=pytest.mark.long),
        pytest.param(3, "[3,1]", "single", "sphere", marks=pytest.mark.long),
    ],
)
def test_files_are_the_same_whatever_the_size_of_a_piece(ranks, layout, precision, dealias):
    """The HDF5 wrapper refuses a call above the limit, so this also shows that there is none."""
    save_noise("fine.h5", (20, 15, 14))
    save_noise("same.h5", (16, 13, 12))
    options = (*EVERYTHING, f"run.ranks={layout}", f"run.precision={precision}")
    options += (f"grid.dealias={dealias}",)
    results = []
    # The usual; a few planes of modes; a few rows of one; and a row at a time
    for env in ({}, limit(2000), limit(300), limit(7)):
        whorl("run", "a.toml", *options, "--overwrite", ranks=ranks, env=env)
        whorl("restart", "runs/a", "time.steps=4", "grid.n=[18,16,13]", ranks=ranks, env=env)
        results.append(stored("runs/a"))
    assert sum(key[1].startswith("forcing/") for key in results[0] if len(key) == 2) == 3 * 6
    assert sum(key[1:] == ("q",) for key in results[0]) == 3
    assert all(result == results[0] for result in results[1:])


def test_ranks_share_a_comparison_and_come_to_the_same_words():
    whorl("run", "a.toml", "output.snapshots.every=9")
    for files in (checkpoints(), sorted(Path("runs/a/snapshots").iterdir())):
        with h5py.File(files[0], "r+") as file:
            file.get("spectral", file)["uy"][-2, 3, 4] += 5
        alone = whorl("compare", *files, status=1).stdout
        assert re.search(r"uy at \w+ \(4, 3, (-2|10)\)", alone)
        assert whorl("compare", *files, status=1, ranks=3, env=limit(300)).stdout == alone


@pytest.mark.parametrize("size", ["0", "2 MB", "-1", 2**31])
def test_a_piece_must_be_a_number_of_bytes_well_under_2_gib(size):
    assert "WHORL_PIECE_BYTES" in refusal("run", "a.toml", env=limit(size))


@pytest.mark.parametrize("n", [(9, 40, 6), (64, 3, 30)])
def test_resampling_does_not_depend_on_the_ranks(n):
    save_noise("in.h5", n)
    start = ("run", "a.toml", "time.steps=0", 'initial.u={kind="file", path="in.h5"}')
    whorl(*start, "output.directory=alone")
    whorl(*start, "run.ranks=[3,2]", ranks=6, env=limit(100))
    assert relative_error(modes(), modes("alone")) < 1e-14


def check_huge_run(*overrides):
    """What `check` says of 16384^3 points on 256 x 128 ranks, and the gigabytes of one rank.

    The grid retains |m| <= 5461, so 10923 values of mz. The busiest rank has 44 of my, and 43 of mx
    in rows that are padded to 44.
    """
    huge = ("grid.n=16384", "grid.length=2*pi", "run.ranks=[256,128]", "--ranks", 32768)
    two_lanes = {"OMP_NUM_THREADS": "1", "WHORL_SIMD": "baseline"}
    shown = whorl("check", "a.toml", *overrides, *huge, env=two_lanes).stdout
    return shown, float(re.search(r"# memory +([\d.]+) GB per rank on CPUs", shown)[1])


def test_check_describes_a_run_that_no_one_machine_could_hold():
    shown, gigabytes = check_huge_run()
    assert "the busiest has 2% more work" in shown  # 22 x 43 |my| and mx, for 21.3 x 42.7
    # 4 stages of 8 fields, in 128 rows of 44 x 16 bytes for each of 16384 x (10923 + 16384) lines
    assert re.search(r"# exchanges +1.28 PB per step on CPUs, .* sends 39.\d GB", shown)
    assert "31.3 TB per checkpoint" in shown  # 3 x 5462 x 10923^2 x 16 bytes

    rows = (
        9 * 44 * 10923  # RK4's three copies of the velocity
        + 6 * 44 * 16384  # five products after the z transform, and a spare
        + 3 * 5 * 11 * 10923  # three batches of 11 planes, for the transpose from z to y
        + 2 * 8 * 16384  # a plane of each input and product, on both sides of the next transpose
    )
    # The FFTs have 14 tiles of two lines, and 5 plans that each read and write through 8 lines.
    tiles = (14 * 2 + 5 * 8) * 16384
    assert gigabytes == pytest.approx(16 * (44 * rows + tiles) / 1e9, abs=0.005)
    assert gigabytes * 1e9 * 32768 / 16384**3 == pytest.approx(
        float(re.search(r"([\d.]+) bytes per point", shown)[1]), abs=0.1
    )

    shown, with_snapshots = check_huge_run("output.snapshots.every=1")
    assert "106 TB each" in shown  # 3 x 16384^3 x 8 bytes
    assert with_snapshots - gigabytes < 0.25  # a rank's share of one snapshot would be 3.2 GB


@pytest.mark.parametrize(
    ("band", "modes_held"),
    [
        ("[1,2.5]", 3 * 5 * 5),
        ("[5000,5001]", 43 * 44 * (2 * 5001 + 1)),
        ("[9400,9500]", 43 * 44 * 10923),
        ("[1,9000], band_z=[5400,5401]", 43 * 44 * (2 * 5401 + 1)),
    ],
)
def test_a_force_on_a_huge_grid_takes_memory_for_the_box_around_its_band(band, modes_held):
    """Each mode of the box has the force's amplitude and three components, of 16 bytes each."""
    snapshots = "output.snapshots.every=1"
    _, unforced = check_huge_run(snapshots)
    _, forced = check_huge_run(snapshots, f'forcing.u={{kind="stochastic", power=1, band={band}}}')
    assert forced - unforced == pytest.approx(4 * 16 * modes_held / 1e9, abs=0.011)


@pytest.mark.parametrize(
    "options",
    [
        ['forcing.u={kind="stochastic", power=1, band=[1,40], correlation_time=1}'],
        ['forcing.u={kind="taylor-green", wavenumber=20}', "output.snapshots.every=1"],
        ["grid.n=[512,512,1]", "output.snapshots.every=1"],
    ],
)
def test_check_counts_forces_and_outputs(options):
    deck = ("a.toml", "grid.n=64", "time.steps=0", *options)
    foretold = re.search(r"([\d.]+) bytes per point", whorl("check", *deck).stdout)
    taken = re.search(r"^peak .* ([\d.]+) bytes per point", whorl("run", *deck).stdout, re.M)
    assert float(foretold[1]) == pytest.approx(float(taken[1]), rel=0.05)
