find_package(GTest REQUIRED)

# Tests are mostly assertions, which take far longer to optimise than to run.
add_compile_options(-O0)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../scripts/mpi.env)
file(STRINGS ../scripts/mpi.env WHORL_MPI_ENVIRONMENT REGEX "^[A-Z]")

# Looking for a network, starting a daemon and listing the machine's devices take longer than most
# tests do.
set(quick_start
  OMPI_MCA_pml=ob1 OMPI_MCA_ess_singleton_isolated=1 HWLOC_PLUGINS_PATH= HWLOC_COMPONENTS=-linuxio)

# Tests run side by side, so each has one thread unless it asks for more.
set(threads OMP_NUM_THREADS=1)

# Open MPI 4 removes its folder when a job ends, even while another is starting in it. So each test
# has its own.
function(whorl_run_under_mpi name timeout)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/mpi/${name})
  file(MAKE_DIRECTORY ${folder})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${WHORL_MPI_ENVIRONMENT};${quick_start};${threads};OMPI_MCA_orte_tmpdir_base=${folder}"
    TIMEOUT ${timeout})
endfunction()

# whorl_add_test(<name> <target> [RANKS <n>] [FILTER <GoogleTest filter>] [TIMEOUT <seconds>])
#
# Registers an executable that links whorl_test_support. Without RANKS it runs with no launcher.
# CTest shows it as skipped if all of its tests are.
function(whorl_add_test name target)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "RANKS;FILTER;TIMEOUT" "")
  set(command $<TARGET_FILE:${target}>)
  if(arg_RANKS)
    set(command ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS} ${MPIEXEC_PREFLAGS}
                ${command} ${MPIEXEC_POSTFLAGS})
  endif()
  if(arg_FILTER)
    list(APPEND command --gtest_filter=${arg_FILTER})
  endif()
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  if(WHORL_SANITIZE)  # which makes the solver some ten times slower
    math(EXPR arg_TIMEOUT "10 * ${arg_TIMEOUT}")
  endif()
  add_test(NAME ${name} COMMAND ${command})
  whorl_run_under_mpi(${name} ${arg_TIMEOUT})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Every test was skipped")
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(formula)
add_subdirectory(solver)
add_subdirectory(io)
add_subdirectory(app)
