"""Fixtures and markers that all tests of the commands share."""

import functools

import pytest

from harness import DECK, end_all_jobs, whorl

pytest.register_assert_rewrite("manual_results", "recorded")

from recorded import CASES, LONG_CASES, Recording  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("markers", "long: part of a sweep, which only scripts/test-long runs")


@pytest.fixture(autouse=True)
def _workspace(tmp_path, monkeypatch):
    """Each test has a directory of its own, which holds a.toml."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.toml").write_text(DECK)
    yield
    end_all_jobs()


@functools.cache
def has_gpu():
    return "GPU 0" in whorl("info").stdout


@pytest.fixture
def gpu():
    if not has_gpu():
        pytest.skip("no GPU")


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    """The override that picks each device in turn."""
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return f"run.device={request.param}"


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """Runs each of the shared cases at most once on each device."""
    return functools.cache(
        lambda case, device: Recording(tmp_path_factory.mktemp(case), *CASES[case], device)
    )


@pytest.fixture(
    params=[pytest.param(c, marks=pytest.mark.long if c in LONG_CASES else ()) for c in CASES]
)
def recording(request, record, device):
    return record(request.param, device)
