if(NOT WHORL_HAS_CUDA)
  add_library(whorl_cuda STATIC absent.cpp)
  target_link_libraries(whorl_cuda PUBLIC whorl_backend)
  return()
endif()

# Everything that NVRTC compiles travels inside the binary.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB device_sources CONFIGURE_DEPENDS RELATIVE ${root}
  ${root}/physics/*.hpp ${root}/solver/kernels/*.hpp ${root}/solver/kernels/fused/*.hpp
  device/*.cuh device/*.cu)
list(REMOVE_ITEM device_sources physics/description.hpp physics/equations.hpp)
list(PREPEND device_sources core/portable.hpp core/hash.hpp core/layout.hpp
  formula/banks.hpp formula/operations.hpp)
list(TRANSFORM device_sources PREPEND ${root}/ OUTPUT_VARIABLE device_paths)
add_custom_command(OUTPUT sources.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DFILES=${device_sources}" -DOUTPUT=sources.cpp
          -P ${root}/cmake/embed_sources.cmake
  DEPENDS ${device_paths} ${root}/cmake/embed_sources.cmake
  VERBATIM)

add_library(whorl_cuda STATIC
  backend.cpp compile_queue.cpp compiler.cpp context.cpp cufft_plan.cpp fused_plans.cpp module.cpp
  programs.cpp discovery.cpp transform.cpp ${CMAKE_CURRENT_BINARY_DIR}/sources.cpp)
# Never the driver library, so that the binary starts on a machine without one.
target_link_libraries(whorl_cuda
  PUBLIC whorl_backend
  PRIVATE CUDA::cudart CUDA::cufft CUDA::nvrtc Threads::Threads)
