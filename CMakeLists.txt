cmake_minimum_required(VERSION 3.22)
project(whorl VERSION 0.2.0 LANGUAGES C CXX)

set(WHORL_CUDA AUTO CACHE STRING "Build the GPU back end: ON, OFF, or AUTO if there is a toolkit")
set(WHORL_THREADS AUTO CACHE STRING
  "What runs the CPU's threads: Kokkos, OpenMP, or AUTO for Kokkos if it has threads")
set(WHORL_PYTHON OFF CACHE STRING
  "Build the module of whorl.Simulation: ON, OFF, or AUTO if Python's headers and nanobind are there")
option(WHORL_TESTS "Build the tests" ON)
option(WHORL_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(WHORL_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The libraries can go into a shared object, such as a Python module. Nothing outside it may replace
# their functions, so the compiler inlines and calls them just as it does in a program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

include(cmake/dependencies.cmake)
include(cmake/flags.cmake)
include(GNUInstallDirs)

# One library per folder. The link lines in each say who may use whom.
add_subdirectory(core)
add_subdirectory(formula)
add_subdirectory(physics)
add_subdirectory(solver)
add_subdirectory(io)
add_subdirectory(app)

if(WHORL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/install.cmake)
include(cmake/unity.cmake)
