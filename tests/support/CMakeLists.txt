add_library(whorl_test_support STATIC main.cpp)
target_link_libraries(whorl_test_support PUBLIC whorl_core whorl_host GTest::gmock GTest::gtest)

# This library sets up a solver for a test, and has the slow and obvious mathematics to compare it
# with.
add_library(whorl_test_flows STATIC direct_step.cpp direct_terms.cpp simulation.cpp spectrum.cpp)
target_link_libraries(whorl_test_flows PUBLIC whorl_solver whorl_test_support)
target_compile_options(whorl_test_flows PRIVATE ${WHORL_OPTIMISE_LIGHTLY})

# Where a test and the solver both instantiate a template, the linker keeps the first copy that it
# meets. These options put the solver first, so that the tests run the optimised kernels that ship.
target_link_options(whorl_test_flows INTERFACE
  LINKER:--whole-archive
  $<TARGET_FILE:whorl_solver> $<TARGET_FILE:whorl_model> $<TARGET_FILE:whorl_host>
  $<TARGET_FILE:whorl_backend>
  LINKER:--no-whole-archive)
