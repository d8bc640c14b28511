# scripts/common.sh sources this file. It tells whether the compiler and the libraries are those of
# a conda environment or those of the system, and keeps the two from being mixed in build/.

# Many shells activate an environment that has no compiler or no MPI. That one does not count.
conda_prefix=
if [[ -n ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/c++ && -x $CONDA_PREFIX/bin/mpicxx ]]; then
  conda_prefix=$CONDA_PREFIX
  # CMake would otherwise look in /usr first.
  export CMAKE_PREFIX_PATH=$conda_prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
fi

# CMake and build/venv keep the paths that they first found.
if [[ -e build/CMakeCache.txt || -e build/venv ]]; then
  made_with=$(cat build/conda-prefix 2>/dev/null || true)
  if [[ $made_with != "$conda_prefix" ]]; then
    echo "build/ was made with the packages of ${made_with:-the system}, but this command would" \
      "use those of ${conda_prefix:-the system}. Run it in the same environment as before," \
      "or delete build/." >&2
    exit 2
  fi
elif [[ -n $conda_prefix ]]; then
  mkdir -p build
  echo "$conda_prefix" >build/conda-prefix
else
  rm -f build/conda-prefix
fi
