"""What `check` and `bench` say about kmax, and about the grids that reach it."""

import json
import re

import pytest

from harness import whorl

IS_CHEAPEST = "this is the cheapest fast grid that reaches that kmax"


def checked(*arguments):
    """The lines of comments, by their first word."""
    shown = whorl("check", "a.toml", "grid.length=2*pi", *arguments).stdout
    return dict(re.findall(r"^# (\w+) +(.*)", shown, re.MULTILINE))


def advice(n, share, dealias="phase-shift"):
    return f"grid.n={n} grid.dealias={dealias} reaches that kmax on {share}% of the points"


@pytest.mark.parametrize(
    ("overrides", "kmax", "cheapest"),
    [
        # 170 needs 361 points, and the next length without a prime factor above 7 is 375.
        ("grid.n=512", 170, advice("[375,375,375]", 39)),
        ("grid.n=360 grid.dealias=phase-shift", 169, IS_CHEAPEST),
        ("grid.n=360 grid.dealias=phase-shift-exact", 169, advice("[360,360,360]", 100)),
        ("grid.n=[1024,1024,1]", 341, advice("[729,729,1]", 51)),
        ("grid.n=512 grid.dealias=half", 127, IS_CHEAPEST),
        ("grid.n=[44,52,1] grid.dealias=half", 10, advice("[42,49,1]", 90, "half")),
        (
            "grid.n=512 time.scheme=rk3",
            170,
            advice("[375,375,375]", 39, "phase-shift time.scheme=auto"),
        ),
    ],
)
def test_check_gives_kmax_and_the_cheapest_fast_grid_that_reaches_it(overrides, kmax, cheapest):
    lines = checked(*overrides.split())
    assert lines["modes"].endswith(f"kmax = {kmax}")
    assert lines["cheapest"] == cheapest

    followed = checked(*overrides.split(), *re.findall(r"\S+=\S+", cheapest))
    assert int(followed["modes"].split()[-1]) >= kmax
    assert followed["cheapest"] == IS_CHEAPEST


@pytest.mark.parametrize(
    ("n", "ranks", "kmax"), [("16384", 32768, 7723), ("[131072,131072,1]", 4096, 61787)]
)
def test_check_describes_a_huge_sphere_on_thousands_of_ranks(n, ranks, kmax):
    lines = checked(f"grid.n={n}", "grid.dealias=phase-shift", "--ranks", ranks)
    assert lines["modes"].endswith(f"kmax = {kmax}")
    assert lines["ranks"].startswith(f"{ranks}, as")
    assert "per step" in lines["exchanges"]


def bench(dealias, *options):
    overrides = ("grid.n=[16,15,12]", f"grid.dealias={dealias}", "time.steps=2", "run.device=cpu")
    return whorl("bench", *overrides, *options).stdout


@pytest.mark.parametrize(
    ("dealias", "kmax", "textbook_n"),
    [
        ("sphere", 3, [16, 15, 12]),
        ("phase-shift", 5, [24, 24, 16]),
        ("phase-shift-exact", 5, [24, 24, 16]),
        ("half", 2, [10, 10, 7]),
    ],
)
def test_bench_gives_the_textbook_the_grid_that_reaches_the_same_kmax(dealias, kmax, textbook_n):
    report = json.loads(bench(dealias, "--json"))
    assert (report["dealias"], report["kmax"], report["textbook_n"]) == (dealias, kmax, textbook_n)
    assert any("at equal kmax" in note for note in report["notes"]) == (dealias != "sphere")
    difference = report["paths"][1]["difference"]
    assert difference is None if dealias == "phase-shift" else 0 < difference < 1e-12


def test_the_table_of_bench_says_that_it_compares_at_equal_kmax():
    shown = bench("phase-shift")
    assert re.search("speed-up is at equal kmax = 5, .* takes 24 x 24 x 16 points", shown)
    assert "no fields were compared" in shown
