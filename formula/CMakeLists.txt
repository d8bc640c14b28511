add_library(whorl_formula STATIC graph.cpp program.cpp)
target_link_libraries(whorl_formula PUBLIC whorl_core)

# What turns equations into sweeps through real space.
add_library(whorl_planner STATIC
  degree.cpp derivative.cpp explicit_rate.cpp identities.cpp linear_part.cpp real_fields.cpp
  sources.cpp sweeps.cpp symbol.cpp terms.cpp)
target_link_libraries(whorl_planner PUBLIC whorl_formula)

# The language: from a formula's text to the expressions of a graph, and back.
add_library(whorl_language STATIC
  algebra.cpp complex.cpp definitions.cpp dependencies.cpp functions.cpp language_names.cpp
  mistake.cpp parser.cpp printer.cpp real_functions.cpp spectral.cpp symmetry.cpp translator.cpp)
target_link_libraries(whorl_language PUBLIC whorl_formula PRIVATE Boost::headers)
target_compile_options(whorl_language PRIVATE ${WHORL_OPTIMISE_LIGHTLY} -ffp-contract=off)

# A fused multiply-add would make an initial field depend on the processor.
add_library(whorl_interpreter STATIC interpreter.cpp)
target_link_libraries(whorl_interpreter PUBLIC whorl_formula)
target_compile_options(whorl_interpreter PRIVATE -ffp-contract=off)
