import shutil

import pytest

import whorl
from samples import DIAGNOSTICS, PARTICLES, simulate


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """The sample run, which no test may change."""
    return simulate(tmp_path_factory.mktemp("shared") / "sample")


@pytest.fixture(scope="session")
def measured(tmp_path_factory):
    """A run of the sample flow with a diagnostic of each kind, which no test may change."""
    return simulate(tmp_path_factory.mktemp("shared") / "measured", *DIAGNOSTICS)


@pytest.fixture(scope="session")
def seeded(tmp_path_factory):
    """A run of the sample flow with several sets of particles, which no test may change."""
    return simulate(tmp_path_factory.mktemp("shared") / "seeded", *PARTICLES)


@pytest.fixture
def measured_copy(measured, tmp_path):
    return whorl.load(shutil.copytree(measured.path, tmp_path / "measured"))


@pytest.fixture
def copy(run, tmp_path):
    """A copy of it to change."""
    return whorl.load(shutil.copytree(run.path, tmp_path / "copy"))
