add_library(whorl_formula STATIC graph.cpp program.cpp)
target_link_libraries(whorl_formula PUBLIC whorl_core)

# What turns equations into sweeps through real space.
add_library(whorl_planner STATIC
  degree.cpp derivative.cpp explicit_rate.cpp identities.cpp linear_part.cpp sweeps.cpp symbol.cpp
  terms.cpp)
target_link_libraries(whorl_planner PUBLIC whorl_formula)
