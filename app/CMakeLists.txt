add_library(whorl_initial STATIC
  initial/field_formula.cpp initial/fields.cpp initial/file_term.cpp initial/random_term.cpp
  initial/terms.cpp)
target_link_libraries(whorl_initial PUBLIC whorl_io whorl_solver)
target_compile_definitions(whorl_initial PUBLIC WHORL_VERSION="${PROJECT_VERSION}")

# Nothing below takes any noticeable part of a run's time.
add_compile_options(${WHORL_OPTIMISE_LIGHTLY})

add_library(whorl_app STATIC
  clock.cpp exchange_route.cpp field_settings.cpp force_limit.cpp forces.cpp installation.cpp
  launch.cpp output_settings.cpp series.cpp settings.cpp signals.cpp simulation.cpp stiff_step_limit.cpp stiffness_warnings.cpp watch.cpp
  commands/bench.cpp commands/bench_report.cpp commands/check.cpp commands/compare.cpp
  commands/info.cpp commands/keys.cpp commands/regress.cpp commands/restart.cpp commands/run.cpp
  run/claim.cpp run/halting.cpp run/loop.cpp run/origin.cpp run/outputs.cpp run/progress.cpp
  run/perturbation.cpp run/recorders.cpp run/timings.cpp)
target_link_libraries(whorl_app PUBLIC whorl_initial whorl_io whorl_solver PRIVATE Threads::Threads)
file(RELATIVE_PATH data_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/whorl)
target_compile_definitions(whorl_app PRIVATE WHORL_DATA_FROM_PROGRAM="${data_from_program}")

add_executable(whorl main.cpp command_line.cpp)
target_link_libraries(whorl PRIVATE whorl_app CLI11::CLI11)
set_target_properties(whorl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
