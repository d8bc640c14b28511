# What the solver and its back ends have in common.
add_library(whorl_backend STATIC
  backend/functor.cpp backend/instruction_set.cpp backend/mode_table.cpp
  backend/self_test.cpp backend/spectral_fields.cpp)
target_link_libraries(whorl_backend PUBLIC whorl_core whorl_formula whorl_physics)

add_subdirectory(host)
add_subdirectory(cuda)

# Every equation set's kernels, which take as long to compile as the rest together.
add_library(whorl_model STATIC model/model.cpp)
target_link_libraries(whorl_model PUBLIC whorl_backend whorl_problem)
# GCC then keeps all components of a SIMD vector of modes in registers, as it does for one mode.
target_compile_options(whorl_model PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=4096>)
# Without this, GCC copies an AVX2 vector in two halves, and reading it whole then stalls the core.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mmove-max=512 WHORL_HAS_MOVE_MAX)
target_compile_options(whorl_model PRIVATE $<$<BOOL:${WHORL_HAS_MOVE_MAX}>:-mmove-max=512>)

# The kernels of a deck's own equations.
add_library(whorl_deck STATIC
  deck/chunk_program.cpp deck/deck_model.cpp deck/interpreter.cpp deck/mean_formulas.cpp
  deck/mode_program.cpp deck/mode_strips.cpp deck/point_program.cpp deck/routine.cpp
  deck/scattered_values.cpp deck/source.cpp deck/stage_formulas.cpp deck/sweep_runner.cpp)
target_link_libraries(whorl_deck PUBLIC whorl_model whorl_transform)

add_library(whorl_transform STATIC
  transpose/transpose.cpp transpose/transpose_plan.cpp transform/pipeline.cpp)
target_link_libraries(whorl_transform PUBLIC whorl_backend)

add_library(whorl_problem STATIC
  problem/decay_rates.cpp problem/deck_equations.cpp problem/diagnostic_plan.cpp)
target_link_libraries(whorl_problem PUBLIC whorl_planner whorl_physics)

add_library(whorl_particles STATIC
  particles/interpolator.cpp particles/particle_set.cpp particles/step_weights.cpp)
target_link_libraries(whorl_particles PUBLIC whorl_backend)
# GCC 15 raises it wrongly, where std::optional::emplace destroys a value that was never there.
target_compile_options(whorl_particles PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

add_library(whorl_diagnostics STATIC
  diagnostics/context.cpp diagnostics/diagnostics.cpp diagnostics/distributions.cpp
  diagnostics/formula_diagnostics.cpp diagnostics/formula_group.cpp diagnostics/point_reductions.cpp
  diagnostics/profiles.cpp diagnostics/real_field_groups.cpp diagnostics/real_space.cpp
  diagnostics/shell_transfer.cpp diagnostics/spectra.cpp diagnostics/spline_sweep.cpp
  diagnostics/structure_functions.cpp)
target_link_libraries(whorl_diagnostics PUBLIC whorl_deck whorl_particles)

add_library(whorl_solver STATIC
  initial/random_field.cpp initial/resampler.cpp initial/resampling_plan.cpp initial/sampling.cpp
  stepping/force_tables.cpp stepping/forcing.cpp stepping/linear_force.cpp
  stepping/solver.cpp stepping/stage_update.cpp stepping/state_memory.cpp
  stepping/stepper.cpp
  planning/device.cpp planning/early_gpu.cpp planning/footprint.cpp planning/traffic.cpp
  reference/textbook.cpp)
target_link_libraries(whorl_solver PUBLIC whorl_diagnostics whorl_host whorl_cuda)
