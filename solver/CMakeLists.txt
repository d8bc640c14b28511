# What the solver and its back ends have in common.
add_library(whorl_backend STATIC functor.cpp twin_check.cpp)
target_link_libraries(whorl_backend PUBLIC whorl_core)

add_subdirectory(host)
add_subdirectory(cuda)

add_library(whorl_solver STATIC
  decay_rates.cpp device.cpp early_gpu.cpp exchange.cpp footprint.cpp forcing.cpp model.cpp pipeline.cpp
  random_field.cpp resampler.cpp resampling_plan.cpp routes.cpp sampling.cpp solver.cpp
  spectral_fields.cpp stage_end.cpp textbook.cpp traffic.cpp
  observe/distributions.cpp observe/observer.cpp observe/profiles.cpp observe/real_space.cpp
  observe/scene.cpp observe/spectra.cpp observe/structure_functions.cpp observe/views.cpp)
# It holds every equation set's kernels, and takes as long as the rest together.
set_source_files_properties(model.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(whorl_solver PUBLIC whorl_backend whorl_physics whorl_host whorl_cuda)
