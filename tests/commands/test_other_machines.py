"""whorl refuses the launcher of another MPI, and does not depend on one version of fmt."""

import re

import pytest

from harness import ROOT, checkpoint_steps, refusal, whorl


@pytest.mark.parametrize("variable", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE"])
def test_a_process_that_mpi_has_not_connected_to_the_others_is_refused(variable):
    message = refusal("run", "a.toml", env={variable: "4"})
    assert f"{variable}=4" in message
    assert "the mpirun that belongs to that MPI" in message


def test_separate_runs_under_srun_can_be_asked_for():
    whorl("run", "a.toml", env={"SLURM_STEP_NUM_TASKS": "4", "WHORL_SEPARATE_RUNS": "1"})
    assert checkpoint_steps() == [0, 12]


def test_mpirun_works_inside_a_slurm_step_of_another_size():
    shown = whorl("run", "a.toml", ranks=2, env={"SLURM_STEP_NUM_TASKS": "3"}).stdout
    assert re.search(r"^ranks +2,", shown, re.MULTILINE)


def test_fmt_is_included_only_through_one_header():
    """Its own headers declare different functions in each version."""
    folders = [path.parent for path in ROOT.glob("*/CMakeLists.txt")]
    sources = [path for folder in folders for path in folder.rglob("*.[ch]pp")]
    direct = [path for path in sources if re.search(r'#include [<"]fmt/', path.read_text())]
    assert direct == [ROOT / "core/format.hpp"]
