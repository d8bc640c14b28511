add_executable(core_tests communicator_test.cpp decomposition_test.cpp grid_test.cpp
  launcher_test.cpp pieces_test.cpp stored_modes_test.cpp truncation_test.cpp)
target_link_libraries(core_tests PRIVATE whorl_test_support)
whorl_add_test(core core_tests FILTER -Collective.*)
whorl_add_test(core.collective core_tests RANKS 3 FILTER Collective.*)

# The job that fails_with.cmake watches. `failing` is a rank, or "all".
add_executable(failing_job failing_job.cpp)
target_link_libraries(failing_job PRIVATE whorl_core)
function(add_failing_job name failing message)
  set(job ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS}
          $<TARGET_FILE:failing_job> ${MPIEXEC_POSTFLAGS} ${failing})
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} "-DJOB=${job}" -DSTATUS=3 "-DMESSAGE=${message}"
                                -P ${CMAKE_CURRENT_SOURCE_DIR}/fails_with.cmake)
  whorl_run_under_mpi(${name} 60)
endfunction()
add_failing_job(core.an_error_on_one_rank_ends_the_job 1 "whorl: trouble on 1 (rank 1 on HOST)")
add_failing_job(core.an_error_on_all_ranks_is_printed_once all "whorl: trouble on 0")
