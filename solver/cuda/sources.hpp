// Gives access to the device sources, which are embedded in the binary as text for NVRTC.
#pragma once

#include <span>

namespace whorl::cuda {

struct Source {
  const char* path;  ///< as an #include names it
  const char* text;
};

/// The files that NVRTC may need. cmake/embed_sources.cmake writes the definition.
std::span<const Source> embedded_sources();

}  // namespace whorl::cuda
