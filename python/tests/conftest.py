import shutil

import pytest

import whorl
from samples import simulate


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """The sample run, which no test may change."""
    return simulate(tmp_path_factory.mktemp("shared") / "sample")


@pytest.fixture
def copy(run, tmp_path):
    """A copy of it to change."""
    return whorl.load(shutil.copytree(run.path, tmp_path / "copy"))
