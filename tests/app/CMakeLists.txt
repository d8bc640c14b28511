# The commands themselves are tested from the outside, in ../commands.
add_executable(app_tests clock_test.cpp transport_choice_test.cpp overrides_test.cpp settings_test.cpp)
target_link_libraries(app_tests PRIVATE whorl_app whorl_test_support)
whorl_add_test(app app_tests)

foreach(ranks RANGE 1 4)
  foreach(precision double single)
    set(name regress.${ranks}.${precision})
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
      ${MPIEXEC_PREFLAGS} $<TARGET_FILE:whorl> ${MPIEXEC_POSTFLAGS}
      regress ${PROJECT_SOURCE_DIR}/regression/cases run.precision=${precision})
    whorl_run_under_mpi(${name} 900)
  endforeach()
endforeach()
