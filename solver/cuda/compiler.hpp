// Compiles the programs in device/ at run time, with NVRTC.
#pragma once

#include <string>
#include <vector>

namespace whorl::cuda {

/// A source file in device/, and the macros that specialise it for one functor and size.
struct Program {
  std::string file;
  std::vector<std::string> macros;  ///< NAME=value
  bool is_callback = false;
  bool may_spill = true;  ///< tests clear it, to make a spill of registers an error
  std::string source{};   ///< that of a generated functor

  auto operator<=>(const Program&) const = default;
};

/// Compiled code: LTO-IR for a callback, which cuFFT links, and a cubin or PTX for a kernel.
using Image = std::vector<char>;

/// Compiles a program for an architecture such as 90. It needs no GPU, and any thread may call it.
Image compile(const Program& program, int architecture);

/// The architectures that NVRTC can compile for, oldest first.
std::vector<int> known_architectures();

}  // namespace whorl::cuda
