add_library(whorl_portable INTERFACE)
target_include_directories(whorl_portable INTERFACE ${PROJECT_SOURCE_DIR})

add_library(whorl_core STATIC
  communicator.cpp decomposition.cpp grid.cpp launcher.cpp mpi_session.cpp pieces.cpp spelling.cpp stored_modes.cpp
  text.cpp truncation.cpp)
target_link_libraries(whorl_core PUBLIC whorl_portable MPI::MPI_CXX fmt::fmt PRIVATE ${CMAKE_DL_LIBS})
