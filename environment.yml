# All that whorl needs to build, run and be tested on CPUs, from conda-forge. scripts/conda uses it,
# and docs/installing.md explains it. pip brings the Python packages, as it does on Debian.
name: whorl
channels:
  - conda-forge
dependencies:
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - pkg-config

  - openmpi
  - hdf5 >=1.10.2 mpi_openmpi_*
  - fftw
  - cli11
  - fmt
  - libboost-devel
  - tomlplusplus

  - python 3.13.*
  - pip

  # For the tests.
  - gmock
  - gtest
  - muparser
