"""The CPU's vector instructions, and the environment variable WHORL_SIMD that limits them."""

import json
import platform
import re
from pathlib import Path

import pytest

from harness import BINARY, modes, refusal, relative_error, whorl


def processor_sets():
    """The names of the sets that this processor has, from the baseline up."""
    if platform.machine() != "x86_64":
        return ["NEON" if platform.machine() == "aarch64" else "generic"]
    flags = set(Path("/proc/cpuinfo").read_text().split())
    if not {"avx2", "fma"} <= flags:
        return ["SSE2"]
    has_avx512 = {"avx512f", "avx512dq", "avx512vl"} <= flags
    return ["SSE2", "AVX2", "AVX-512"] if has_avx512 else ["SSE2", "AVX2"]


@pytest.mark.parametrize(("limit", "count"), [("", 3), ("avx512", 3), ("avx2", 2), ("baseline", 1)])
def test_info_names_the_set_in_use_and_says_if_it_is_not_the_best(limit, count):
    best, allowed = processor_sets()[-1], processor_sets()[:count][-1]
    remark = "" if allowed == best else f" (WHORL_SIMD rules out {best})"
    shown = whorl("info", env={"WHORL_SIMD": limit}).stdout
    assert f"\nCPU code   {allowed} vectors{remark}, " in shown


def test_bench_reports_the_set_of_a_cpu(device):
    arguments = ("bench", "grid.n=8", "time.steps=1", device, "--json")
    report = json.loads(whorl(*arguments, env={"WHORL_SIMD": "baseline"}).stdout)
    assert report["instruction_set"] == (None if device.endswith("gpu") else processor_sets()[0])


def test_the_baseline_gives_the_same_run_to_round_off():
    whorl("run", "a.toml", "grid.n=[24,15,12]")
    whorl(
        "run", "a.toml", "grid.n=[24,15,12]", "output.directory=b", env={"WHORL_SIMD": "baseline"}
    )
    assert relative_error(modes("b"), modes()) < 1e-13


@pytest.mark.parametrize(
    ("command", "ranks"), [("run a.toml", 3), ("check a.toml", 1), ("bench", 1), ("info", 1)]
)
def test_an_unknown_set_is_refused_at_once(command, ranks):
    message = refusal(*command.split(), ranks=ranks, env={"WHORL_SIMD": "AVX2"})
    assert 'WHORL_SIMD must be avx512, avx2 or baseline, not "AVX2"' in message


def test_an_unknown_set_on_one_rank_stops_them_all():
    third_rank = (":", "-n", 1, "env", "WHORL_SIMD=sse", BINARY, "run", "a.toml")
    assert re.search('WHORL_SIMD must .* not "sse"', refusal("run", "a.toml", *third_rank, ranks=2))
