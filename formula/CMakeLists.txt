add_library(whorl_formula STATIC graph.cpp program.cpp)
target_link_libraries(whorl_formula PUBLIC whorl_core)
