# The packages of environment.yml, and those for GPUs. `scripts/conda --cuda` uses it. It is a whole
# list, because adding packages to an environment can replace its parallel HDF5 with a serial one.
name: whorl-cuda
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

  # CUDA 13 needs a driver from 580 on. For an older driver, or for a V100, choose 12.9.
  - cuda-version 13.0.*
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - libcufft-dev
  # whorl compiles nothing with nvcc, but CMake finds the toolkit by it.
  - cuda-nvcc-impl
