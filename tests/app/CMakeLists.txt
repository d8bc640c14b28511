# The commands themselves are tested from the outside, in ../commands.
add_executable(app_tests clock_test.cpp equations_test.cpp overrides_test.cpp parameters_test.cpp
  settings_test.cpp transport_choice_test.cpp)
target_link_libraries(app_tests PRIVATE whorl_app whorl_test_support)
whorl_add_test(app app_tests)

# Simulation as a library, in a program and in a shared object.
add_library(shared_object MODULE shared_object.cpp)
target_link_libraries(shared_object PRIVATE whorl_app)
set(decks ${CMAKE_CURRENT_SOURCE_DIR}/decks)
set(runs ${CMAKE_CURRENT_BINARY_DIR}/runs)
add_executable(library_tests simulation_test.cpp)
add_dependencies(library_tests shared_object whorl)
target_link_libraries(library_tests PRIVATE whorl_app whorl_test_support ${CMAKE_DL_LIBS})
target_compile_definitions(library_tests PRIVATE WHORL_TEST_DECKS="${decks}" WHORL_TEST_RUNS="${runs}"
  WHORL_TEST_MODULE="$<TARGET_FILE:shared_object>")

# The program writes the files to compare with. Its device "auto" is the GPU if there is one.
foreach(device cpu gpu)
  string(REPLACE gpu auto program_device ${device})
  foreach(deck forced mhd)
    set(name library.${deck}_by_program.${device})
    add_test(NAME ${name} COMMAND whorl run ${decks}/${deck}.toml --overwrite
      run.device=${program_device} output.directory=${runs}/${program_device}/${deck})
    whorl_run_under_mpi(${name} 300)
    set_tests_properties(${name} PROPERTIES FIXTURES_SETUP runs_on_${device})
  endforeach()
  whorl_add_test(library.1.${device} library_tests FILTER On/Library.*/${device} TIMEOUT 900)
  whorl_add_test(library.3.${device} library_tests RANKS 3 FILTER On/LibraryOnThreeRanks.*/${device})
  set_tests_properties(library.1.${device} library.3.${device}
    PROPERTIES FIXTURES_REQUIRED runs_on_${device})
endforeach()

foreach(ranks RANGE 1 4)
  foreach(precision double single)
    set(name regress.${ranks}.${precision})
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
      ${MPIEXEC_PREFLAGS} $<TARGET_FILE:whorl> ${MPIEXEC_POSTFLAGS}
      regress ${PROJECT_SOURCE_DIR}/regression/cases run.precision=${precision})
    whorl_run_under_mpi(${name} 900)
  endforeach()
endforeach()
# The usual run takes each number of ranks in one precision.
set_tests_properties(regress.1.single regress.2.double regress.3.single regress.4.double
  PROPERTIES LABELS long)
