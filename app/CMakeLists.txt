# The folders include one another in one direction: job.hpp, settings/, time/, fields/, simulation/,
# run/, analysis/, and then cli/ or python/. Only fields/ has loops over the grid, so it is a fully
# optimised target.
add_library(whorl_fields STATIC
  fields/field_force.cpp fields/field_formula.cpp fields/file_term.cpp fields/force_law.cpp
  fields/forces.cpp fields/formula_sampler.cpp fields/initial_fields.cpp fields/random_positions.cpp
  fields/random_term.cpp fields/reference_run.cpp fields/saved_forces.cpp fields/terms.cpp)
target_link_libraries(whorl_fields PUBLIC whorl_io whorl_solver)
target_compile_definitions(whorl_fields PUBLIC WHORL_VERSION="${PROJECT_VERSION}")

# Nothing below takes any noticeable part of a run's time.
add_compile_options(${WHORL_OPTIMISE_LIGHTLY})

# The library: all of whorl but its command line.
add_library(whorl_app STATIC
  settings/adopt_system.cpp settings/aliasing.cpp settings/built_in_formulas.cpp
  settings/diagnostic_formulas.cpp settings/diagnostic_settings.cpp settings/equation_keys.cpp
  settings/equation_names.cpp settings/equation_settings.cpp settings/field_names.cpp
  settings/field_settings.cpp settings/force_size.cpp settings/output_settings.cpp
  settings/les_formulas.cpp settings/les_settings.cpp
  settings/parameters.cpp settings/particle_settings.cpp settings/physics_settings.cpp
  settings/settings.cpp settings/shear_settings.cpp settings/tables.cpp settings/time_settings.cpp
  time/clock.cpp time/force_limit.cpp time/shear_cycle.cpp time/stiff_step_limit.cpp
  simulation/blow_up_monitor.cpp simulation/diagnostic_tables.cpp simulation/energy_budget.cpp
  simulation/field_edits.cpp simulation/fields.cpp simulation/finished_run.cpp
  simulation/formula_cache.cpp simulation/integrator.cpp simulation/launch.cpp
  simulation/locked_directory.cpp simulation/outputs.cpp simulation/perturbation.cpp
  simulation/plan_restart.cpp simulation/plan_run.cpp simulation/recorders.cpp simulation/regime.cpp
  simulation/restart_changes.cpp simulation/restart_source.cpp simulation/same_call.cpp
  simulation/simulation.cpp simulation/simulation_state.cpp simulation/stiffness_warnings.cpp
  simulation/timings.cpp simulation/transport_choice.cpp simulation/update.cpp
  simulation/updated_settings.cpp
  simulation/particle_access.cpp simulation/particle_plan.cpp simulation/particle_recorders.cpp
  simulation/particles.cpp
  run/loop.cpp run/progress.cpp run/stop_monitor.cpp
  fields/references.cpp
  analysis/analysis.cpp analysis/analysis_deck.cpp analysis/analysis_plan.cpp
  analysis/analysis_source.cpp analysis/other_file.cpp)
target_link_libraries(whorl_app PUBLIC whorl_fields)

add_executable(whorl
  cli/analyse.cpp cli/bench.cpp cli/bench_report.cpp cli/check.cpp cli/command_line.cpp
  cli/compare.cpp cli/equation_report.cpp cli/info.cpp cli/init.cpp cli/installation.cpp
  cli/keys.cpp cli/main.cpp cli/regress.cpp cli/run.cpp cli/schema.cpp cli/signals.cpp)
target_link_libraries(whorl PRIVATE whorl_app CLI11::CLI11 Threads::Threads)
file(RELATIVE_PATH data_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/whorl)
target_compile_definitions(whorl PRIVATE WHORL_DATA_FROM_PROGRAM="${data_from_program}")
set_target_properties(whorl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# All that a user needs, which is what scripts/build makes.
add_custom_target(products)
add_dependencies(products whorl)
if(WHORL_HAS_PYTHON)
  add_subdirectory(python)
  add_dependencies(products whorl_python)
endif()
