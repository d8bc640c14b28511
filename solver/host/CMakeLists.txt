# Only this file is compiled with Kokkos or OpenMP, so the choice between them rebuilds no other.
add_library(whorl_team STATIC team.cpp)
target_link_libraries(whorl_team PRIVATE whorl_core)
if(WHORL_USES_KOKKOS)
  target_link_libraries(whorl_team PRIVATE Kokkos::kokkos)
  target_compile_definitions(whorl_team PRIVATE WHORL_USES_KOKKOS)
else()
  target_link_libraries(whorl_team PRIVATE OpenMP::OpenMP_CXX)
endif()

add_library(whorl_threads STATIC
  available_memory.cpp control_groups.cpp cores.cpp memory.cpp parallel.cpp threads.cpp)
target_link_libraries(whorl_threads PUBLIC whorl_backend PRIVATE whorl_team Threads::Threads)

# The FFT's kernels take long to compile, so they are built beside the rest.
add_library(whorl_simd STATIC simd/fft.cpp simd/kernels.cpp)
target_link_libraries(whorl_simd PUBLIC whorl_backend)

add_library(whorl_host STATIC backend.cpp scratch_size.cpp)
target_link_libraries(whorl_host PUBLIC whorl_threads PRIVATE whorl_simd PkgConfig::FFTW)
