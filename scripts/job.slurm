#!/usr/bin/env bash
# A run of any length, as a chain of Slurm jobs. Edit the lines below for your site, then:
#   sbatch job.slurm DECK [KEY=VALUE ...]
# Slurm warns this script five minutes before the time is up. It passes that on, whorl pauses with a
# checkpoint and exits 75, and on that status alone the job is submitted again. The warning must
# leave time for a step and a checkpoint: a large run's log says how long those take. To end the
# chain, create the file STOP in the run's directory; scancel may leave no time for a checkpoint.

#SBATCH --job-name=whorl
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --gpus-per-node=4
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@300

whorl=${WHORL:-whorl}
device=gpu  # not auto, which would go on with the CPU on nodes whose driver is broken

# A rank runs a thread on each of its cores. Some versions of srun must be told their number again.
export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}

pass_on() {
  warned=true
  [[ -n $job ]] && kill -USR1 "$job" 2>/dev/null
}
job=
trap pass_on USR1

# If whorl says that MPI has not connected its processes, give srun the --mpi option that it names.
# In the background, because the shell runs no trap while it waits for a command.
srun "$whorl" run "$1" run.device=$device "${@:2}" --resume &
job=$!

# A trap cuts `wait` short, and then the job's own status is still to come.
warned=true
while $warned; do
  warned=false
  wait "$job"
  status=$?
done

if ((status == 75)); then
  # What the first `sbatch` was given on its command line is not repeated: keep it in this file.
  exec sbatch "$0" "$@"
fi
exit "$status"
