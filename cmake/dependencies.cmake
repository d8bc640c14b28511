# C is enabled for FindHDF5, which asks the C wrapper compiler.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

if(NOT DEFINED HDF5_PREFER_PARALLEL)
  set(HDF5_PREFER_PARALLEL ON)
endif()
find_package(HDF5 1.10.2 REQUIRED COMPONENTS C HL)
include(${CMAKE_CURRENT_LIST_DIR}/check_hdf5_mpi.cmake)

include(${CMAKE_CURRENT_LIST_DIR}/threads.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(pegtl 3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

# 12.8 is the first toolkit that can load a module without linking to the driver.
set(WHORL_HAS_CUDA OFF)
if(WHORL_CUDA STREQUAL "AUTO")
  find_package(CUDAToolkit 12.8 QUIET)
  set(WHORL_HAS_CUDA ${CUDAToolkit_FOUND})
elseif(WHORL_CUDA)
  find_package(CUDAToolkit 12.8 REQUIRED)
  set(WHORL_HAS_CUDA ON)
endif()
if(WHORL_HAS_CUDA)
  # Some versions of CMake link NVRTC to the driver's library, libcuda, which it does not need. A
  # linker without --as-needed would keep that, and whorl would not start where there is no driver.
  get_target_property(nvrtc_needs CUDA::nvrtc INTERFACE_LINK_LIBRARIES)
  if(nvrtc_needs)
    list(REMOVE_ITEM nvrtc_needs CUDA::cuda_driver)
    set_target_properties(CUDA::nvrtc PROPERTIES INTERFACE_LINK_LIBRARIES "${nvrtc_needs}")
  endif()
  message(STATUS "whorl: building for CPUs and for GPUs, with CUDA ${CUDAToolkit_VERSION}")
else()
  message(STATUS "whorl: building for CPUs alone; GPUs need the CUDA toolkit, 12.8 or later")
endif()
