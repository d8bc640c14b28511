# One program holds all tests of the solver, so that the headers and kernels that they share are
# compiled once. CTest runs it many times, with different filters and numbers of ranks.
add_executable(solver_tests
  backend/mode_table_test.cpp backend/scratch_pool_test.cpp backend/self_test_test.cpp
  backend/tilings_test.cpp
  host/cores_test.cpp host/simd_lanes_test.cpp host/simd_steps_test.cpp host/threads_test.cpp
  kernels/fused_kernels_test.cpp kernels/large_share_test.cpp kernels/plane_schedule_test.cpp
  kernels/real_rows_test.cpp
  planning/binding_test.cpp planning/early_gpu_test.cpp planning/footprint_test.cpp
  stepping/advection_test.cpp stepping/convergence_test.cpp stepping/damping_test.cpp
  stepping/equations_test.cpp stepping/field_traits_test.cpp stepping/flows_test.cpp
  stepping/forced_state_test.cpp stepping/manual_test.cpp stepping/padding_test.cpp
  stepping/phase_shift_test.cpp stepping/stage_update_test.cpp stepping/state_test.cpp
  stepping/step_test.cpp
  transform/large_grid_test.cpp transform/lengths_test.cpp transform/planes_test.cpp
  transform/ranks_test.cpp transform/staging_test.cpp
  transpose/transpose_plan_test.cpp transpose/transpose_test.cpp)
target_link_libraries(solver_tests PRIVATE whorl_test_flows)
# Vector code gets its instruction set only where it is inlined.
set_source_files_properties(host/simd_lanes_test.cpp PROPERTIES COMPILE_OPTIONS -O2)

# manual_test.cpp includes the equation set that the manual shows, which is copied out of its page.
set(page ${PROJECT_SOURCE_DIR}/docs/adding-equations.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "#pragma once[^`]*" example "${text}")
file(CONFIGURE OUTPUT manual/voigt.hpp CONTENT "@example@" @ONLY)
target_include_directories(solver_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/manual)

# Tests whose names end in gpu_fused, gpu_callbacks or gpu_plain skip themselves without a GPU.
set(run_separately Ranks*:Lengths*:Binding.*:FourRanks.*:Threads.*:Overlap.*:Nvrtc*:Simd*)
set(long_runs LongForcedRun.*/navier_stokes_double_*:LongForcedRun.*/mhd_single_*)
whorl_add_test(solver.cpu solver_tests FILTER -*gpu_*:${run_separately}:${long_runs})
whorl_add_test(solver.long solver_tests FILTER ${long_runs})
set_tests_properties(solver.long PROPERTIES LABELS long)
foreach(path fused callbacks plain)
  whorl_add_test(solver.gpu_${path} solver_tests FILTER *gpu_${path}-${run_separately} TIMEOUT 900)
endforeach()

foreach(ranks RANGE 2 7)
  whorl_add_test(ranks.${ranks}.cpu solver_tests RANKS ${ranks} FILTER Ranks*cpu)
  whorl_add_test(ranks.${ranks}.gpu solver_tests RANKS ${ranks} FILTER Ranks*gpu_* TIMEOUT 900)
endforeach()
set(threads OMP_NUM_THREADS=3)  # which is the most that Kokkos will then offer
whorl_add_test(binding solver_tests RANKS 4 FILTER Binding.*:FourRanks.*)
whorl_add_test(threads solver_tests FILTER Threads.*)
# A processor that lacks one of these instruction sets takes the best that it has.
foreach(set baseline avx2 avx512)
  set(threads OMP_NUM_THREADS=3 WHORL_SIMD=${set})
  whorl_add_test(simd.${set} solver_tests FILTER Simd*-SimdRanks.*)
  set(threads OMP_NUM_THREADS=1 WHORL_SIMD=${set})
  whorl_add_test(simd.${set}.ranks solver_tests RANKS 4 FILTER SimdRanks.*)
endforeach()
set(threads OMP_NUM_THREADS=1)
whorl_add_test(transpose solver_tests RANKS 6 FILTER Overlap.*)
whorl_add_test(planes.2.gpu solver_tests RANKS 2 FILTER Planes.*gpu_fused TIMEOUT 900)
whorl_add_test(lengths.3.cpu solver_tests RANKS 3 FILTER Lengths*cpu)
foreach(ranks 1 3)
  whorl_add_test(lengths.${ranks}.gpu solver_tests RANKS ${ranks} FILTER Lengths*gpu_* TIMEOUT 900)
endforeach()

if(WHORL_HAS_CUDA)
  target_sources(solver_tests PRIVATE
    cuda/compile_ahead_test.cpp cuda/compile_queue_test.cpp cuda/launch_sizes_test.cpp cuda/nvrtc_test.cpp)
  target_link_libraries(solver_tests PRIVATE whorl_app CUDA::cudart Threads::Threads)

  # The usual run compiles every kind of program for sm_90 in double precision, a solver in single
  # precision, and the main kernels for sm_100. The long run adds the other combinations.
  string(JOIN : long_compilations
    Nvrtc.CompilesTheSolverOfOneRank/single Nvrtc.CompilesTheSolverOfUnevenPencils/double
    Nvrtc.CompilesPassiveScalarsAndEveryForce/single Nvrtc.CompilesEveryOutput/single
    Nvrtc.CompilesTheFusedKernels/single Nvrtc.CompilesTheEquationsOfADeck*/single
    Nvrtc.CompilesEveryKindOfDiagnostic*/single Nvrtc.CompilesAMeanShear/single
    NvrtcSets.CompilesAProgramOfEachKindForOtherGpus/*
    NvrtcPlanes.CompileInSinglePrecisionWithAScalar NvrtcOn.*/sm_80 NvrtcOn.*/sm_89)
  whorl_add_test(nvrtc solver_tests FILTER Nvrtc*-${long_compilations} TIMEOUT 600)
  whorl_add_test(nvrtc.long solver_tests FILTER ${long_compilations} TIMEOUT 600)
  set_tests_properties(nvrtc nvrtc.long PROPERTIES RUN_SERIAL ON)  # each uses every core
  set_tests_properties(nvrtc.long PROPERTIES LABELS long)

  # This links all of whorl's libraries and keeps each, as a linker without --as-needed does.
  add_executable(all_libraries_linked cuda/all_libraries_linked.cpp)
  target_link_libraries(all_libraries_linked PRIVATE whorl_app)
  target_link_options(all_libraries_linked PRIVATE LINKER:--no-as-needed)
  add_test(NAME needs_no_driver COMMAND ${CMAKE_READELF} --dynamic $<TARGET_FILE:all_libraries_linked>)
  set_tests_properties(needs_no_driver PROPERTIES
    PASS_REGULAR_EXPRESSION "libnvrtc\\.so" FAIL_REGULAR_EXPRESSION "libcuda\\.so")
else()
  foreach(name nvrtc nvrtc.long)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "There is no CUDA toolkit")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "no CUDA toolkit")
  endforeach()
  set_tests_properties(nvrtc.long PROPERTIES LABELS long)
endif()
