// Launches the kernels that NVRTC has compiled.
#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "solver/cuda/context.hpp"

namespace whorl::cuda {

/// The kernels of one program. The program compiles in the background, and the first launch waits
/// for it.
class Module {
 public:
  static constexpr unsigned block_size = 256;
  /// The most blocks of a reduction kernel: enough to fill any GPU many times over.
  static constexpr Index most_reducing_blocks = 4096;

  struct Launch {
    unsigned blocks;
    unsigned threads = block_size;
    int shared_bytes = 0;
  };

  Module(Context& context, const Program& program)
      : context_(&context), image_(context.compile(program)) {}

  /// Enough blocks for a thread per element, but no more than `most`.
  static unsigned blocks_for(Index elements, Index most = (Index{1} << 31) - 1) {
    return static_cast<unsigned>(lesser(ceil_div<Index>(elements, block_size), most));
  }

  /// `arguments` are the addresses of the kernel's arguments.
  void launch(const std::string& kernel, Launch shape,
              std::initializer_list<const void*> arguments);
  void launch(const std::string& kernel, unsigned blocks,
              std::initializer_list<const void*> arguments) {
    launch(kernel, Launch{blocks}, arguments);
  }

 private:
  cudaKernel_t find(const std::string& name, int shared_bytes);

  Context* context_;
  std::shared_future<Image> image_;
  Handle<cudaLibrary_t, cudaLibraryUnload> library_;
  std::map<std::string, cudaKernel_t> kernels_;
};

}  // namespace whorl::cuda
