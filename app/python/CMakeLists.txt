# whorl._solver, the compiled part of whorl.Simulation. python/whorl/simulation has the rest.
nanobind_add_module(whorl_python NB_SUPPRESS_WARNINGS module.cpp process.cpp session.cpp)
target_link_libraries(whorl_python PRIVATE whorl_app Threads::Threads)
# Other modules in the process may have their own copies of fmt and the like.
target_link_options(whorl_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(whorl_python PROPERTIES
  OUTPUT_NAME _solver LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/whorl)
# nanobind's own sources need not pass whorl's warnings.
target_compile_options(nanobind-static PRIVATE -w)
