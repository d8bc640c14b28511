# Tests whose names end in gpu_fused, gpu_callbacks or gpu_plain skip themselves without a GPU.
add_executable(solver_tests
  stepping/advection_test.cpp stepping/convergence_test.cpp stepping/damping_test.cpp planning/early_gpu_test.cpp stepping/equations_test.cpp
  stepping/flows_test.cpp planning/footprint_test.cpp stepping/forced_state_test.cpp kernels/fused_kernels_test.cpp
  transform/large_grid_test.cpp kernels/large_share_test.cpp stepping/manual_test.cpp kernels/real_rows_test.cpp transpose/transpose_plan_test.cpp
  transform/staging_test.cpp stepping/state_test.cpp stepping/step_test.cpp backend/tilings_test.cpp backend/self_test_test.cpp)
target_link_libraries(solver_tests PRIVATE whorl_test_flows)
set(page ${PROJECT_SOURCE_DIR}/docs/adding-equations.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "#pragma once[^`]*" example "${text}")
file(CONFIGURE OUTPUT manual/voigt.hpp CONTENT "@example@" @ONLY)
target_include_directories(solver_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/manual)
whorl_add_test(solver.cpu solver_tests FILTER -*gpu_*)
whorl_add_test(solver.gpu_fused solver_tests FILTER *gpu_fused TIMEOUT 900)
whorl_add_test(solver.gpu_callbacks solver_tests FILTER *gpu_callbacks TIMEOUT 900)
whorl_add_test(solver.gpu_plain solver_tests FILTER *gpu_plain TIMEOUT 900)

add_executable(rank_tests planning/binding_test.cpp transpose/transpose_test.cpp transform/lengths_test.cpp transform/ranks_test.cpp stepping/stage_update_test.cpp)
target_link_libraries(rank_tests PRIVATE whorl_test_flows)
foreach(ranks RANGE 2 7)
  whorl_add_test(ranks.${ranks}.cpu rank_tests RANKS ${ranks} FILTER Ranks*cpu)
  whorl_add_test(ranks.${ranks}.gpu rank_tests RANKS ${ranks} FILTER Ranks*gpu_* TIMEOUT 900)
endforeach()
whorl_add_test(binding rank_tests RANKS 4 FILTER Binding.*)
whorl_add_test(exchange rank_tests RANKS 6 FILTER Overlap.*)
whorl_add_test(stage_end rank_tests FILTER StageEnd.*)
whorl_add_test(lengths.3.cpu rank_tests RANKS 3 FILTER Lengths*cpu)
foreach(ranks 1 3)
  whorl_add_test(lengths.${ranks}.gpu rank_tests RANKS ${ranks} FILTER Lengths*gpu_* TIMEOUT 900)
endforeach()

if(WHORL_HAS_CUDA)
  add_executable(nvrtc_tests cuda/launch_sizes_test.cpp cuda/nvrtc_test.cpp)
  target_link_libraries(nvrtc_tests PRIVATE whorl_solver whorl_test_support CUDA::cudart Threads::Threads)
  whorl_add_test(nvrtc nvrtc_tests)

  # This links all of whorl's libraries and keeps each, as a linker without --as-needed does.
  add_executable(all_libraries_linked cuda/all_libraries_linked.cpp)
  target_link_libraries(all_libraries_linked PRIVATE whorl_app)
  target_link_options(all_libraries_linked PRIVATE LINKER:--no-as-needed)
  add_test(NAME needs_no_driver COMMAND ${CMAKE_READELF} --dynamic $<TARGET_FILE:all_libraries_linked>)
  set_tests_properties(needs_no_driver PROPERTIES
    PASS_REGULAR_EXPRESSION "libnvrtc\\.so" FAIL_REGULAR_EXPRESSION "libcuda\\.so")
else()
  add_test(NAME nvrtc COMMAND ${CMAKE_COMMAND} -E echo "There is no CUDA toolkit")
  set_tests_properties(nvrtc PROPERTIES SKIP_REGULAR_EXPRESSION "no CUDA toolkit")
endif()
