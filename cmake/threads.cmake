# Chooses the library that runs the CPU's threads, and sets WHORL_USES_KOKKOS.
string(TOUPPER "${WHORL_THREADS}" wanted_threads)
if(wanted_threads STREQUAL "KOKKOS")
  find_package(Kokkos REQUIRED)
  set(WHORL_USES_KOKKOS ON)
elseif(wanted_threads STREQUAL "OPENMP")
  set(WHORL_USES_KOKKOS OFF)
elseif(wanted_threads STREQUAL "AUTO")
  # Debian's Kokkos is serial, and conda-forge has none.
  find_package(Kokkos QUIET)
  set(WHORL_USES_KOKKOS OFF)
  if(Kokkos_FOUND AND ";${Kokkos_DEVICES};" MATCHES ";(OPENMP|THREADS|PTHREAD|HPX);")
    set(WHORL_USES_KOKKOS ON)
  endif()
else()
  message(FATAL_ERROR "WHORL_THREADS must be AUTO, Kokkos or OpenMP, not ${WHORL_THREADS}.")
endif()

if(WHORL_USES_KOKKOS)
  if(TARGET trilinos_kokkoscore)
    # Debian's target names an include directory that does not exist.
    set_target_properties(Kokkos::kokkos PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}")
  endif()
  message(STATUS "whorl: threads come from Kokkos, whose back ends are ${Kokkos_DEVICES}")
else()
  find_package(OpenMP COMPONENTS CXX)
  if(NOT OpenMP_CXX_FOUND)
    message(FATAL_ERROR "whorl needs OpenMP or Kokkos for its threads. Install the compiler's "
      "OpenMP library (libomp-dev for Clang), or choose a Kokkos with -DWHORL_THREADS=Kokkos.")
  endif()
  message(STATUS "whorl: threads come from OpenMP")
endif()
