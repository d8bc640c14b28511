# The other scripts source this file for its functions. It also moves them to the root of the
# repository, and sets the environment that MPI needs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

set -a
source scripts/mpi.env
set +a
source scripts/environment.sh

# Python compiles a module when it is first imported, and may keep the result. That is quicker than
# letting pip compile every module that it installs.
unset PYTHONDONTWRITEBYTECODE

# The Debian packages of each script. .ci/run installs them all at once.
build_packages=(g++ cmake ninja-build pkg-config openmpi-bin libopenmpi-dev libhdf5-openmpi-dev
  libfftw3-dev libtomlplusplus-dev libcli11-dev libfmt-dev libboost-dev libgtest-dev libgmock-dev
  libmuparser-dev)
# Earlier versions of clang-tidy run every check over all of the standard library too.
lint_packages=(clang-format-19 clang-tidy-22)
install_test_packages=(dpkg-dev file git ccache)
variant_packages=(libhdf5-dev libtrilinos-kokkos-dev ccache)

# stage NAME COMMAND...: runs the command, prints how long it took, and returns its status. The line
# is also appended to the file WHORL_STAGE_LOG, if that is set. If the command is a function, `set -e`
# does not apply inside it, so it must return its own failures.
stage() {
  local name=$1 status=0 verdict=ok times elapsed user system TIMEFORMAT='%0R %0U %0S'
  shift
  times=$(mktemp)
  # The subshell keeps the time of any background job out of the count.
  ({ time "$@" 2>&3 3>&-; } 3>&2 2>"$times") || { status=$? verdict=FAILED; }
  read -r elapsed user system <"$times"
  rm "$times"
  printf '== %-20s %4d s elapsed %5d s of CPU  %s\n' "$name" "$elapsed" $((user + system)) $verdict |
    tee -a "${WHORL_STAGE_LOG:-/dev/null}"
  return $status
}

# install_packages NEEDS PACKAGE...: installs those of the Debian packages that are missing. Where
# it cannot, it lists what is needed and goes on, in case that has been installed some other way.
install_packages() {
  local needs=$1 package missing=() as_root=()
  shift
  [[ -z $conda_prefix ]] || return 0  # environment.yml has brought them
  if ! command -v apt-get >/dev/null; then
    printf 'There is no apt here, so nothing is installed. This step needs:\n  %s\n' "$needs"
    return
  fi
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null || ! sudo true; then
      printf 'Without root or sudo, nothing is installed. Ask for:\n  apt-get install %s\n' "${missing[*]}"
      return
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_python() {
  install_packages "Python 3.11 or later, with venv and its headers" python3 python3-venv python3-dev
}

# install_in_venv LIST ARGUMENT...: runs pip install in build/venv, unless it has done so since the
# file LIST last changed. Scripts that run side by side wait for one another here.
install_in_venv() (
  local list=$1 installed=build/venv/installed-${1//\//-}
  shift
  mkdir -p build
  exec 9>build/venv.lock
  flock 9
  cmp -s "$list" "$installed" && return
  if [[ ! -x build/venv/bin/pip ]]; then
    install_python
    python3 -m venv build/venv
  fi
  echo "Installing the Python packages of $list into build/venv"
  build/venv/bin/pip install --quiet --disable-pip-version-check --no-compile "$@" &&
    cp "$list" "$installed"
)

# With these options, CMake builds the module of whorl.Simulation for build/venv if it can.
python_options=(-DWHORL_PYTHON=AUTO "-DPython_EXECUTABLE=$PWD/build/venv/bin/python")

# Makes build/venv hold the packages that build that module. CMake looks for nanobind there.
install_module_packages() {
  local packages
  install_python
  packages=$(python3 -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["build-system"]["requires"], sep="\n")' <pyproject.toml) || return
  mapfile -t packages <<<"$packages"
  install_in_venv pyproject.toml "${packages[@]}"
}

# Makes build/venv hold the whole package, as links to its source and to the module and the program
# in build/.
install_whorl_package() {
  local libraries
  install_module_packages && install_in_venv python/pyproject.toml --editable ./python || return
  libraries=$(build/venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
  echo "$PWD/build/python" >"$libraries/whorl-solver.pth"
  [[ -L build/venv/bin/whorl ]] || ln -sf ../../whorl build/venv/bin/whorl
}

# Makes build/venv hold that, and the Python packages of the tests and the linters.
install_python_packages() {
  install_whorl_package && install_in_venv tests/requirements.txt -r tests/requirements.txt
}

# Lets malloc use huge pages, with which the compiler and clang-tidy run faster.
use_huge_pages() {
  export GLIBC_TUNABLES=${GLIBC_TUNABLES:-glibc.malloc.hugetlb=1}
}

# Makes a new build directory compile through ccache, with the cache in build/ccache. A second build
# then compiles only the files for which its options make a difference. The two directories must be
# equally deep, because ccache compares paths relative to them.
use_ccache() {
  if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=${CCACHE_DIR:-$PWD/build/ccache}
    export CCACHE_BASEDIR=$PWD
  fi
}

# The tests often wait for a process to start or for a disk, so there is one more worker than cores.
run_pytest() {
  build/venv/bin/pytest --quiet -rfEs -p no:cacheprovider --numprocesses $(($(nproc) + 1)) \
    --maxprocesses 8 --dist worksteal "$@"
}

# run_ctest DIRECTORY ARGUMENT...
run_ctest() {
  ctest --parallel "$(nproc)" --output-on-failure --no-tests=error --test-dir "$@"
}
