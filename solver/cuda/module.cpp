// Loads a compiled program when it is first needed, and launches its kernels by name.
#include "solver/cuda/module.hpp"

#include "solver/cuda/check.hpp"

namespace whorl::cuda {

cudaKernel_t Module::find(const std::string& name, int shared_bytes) {
  if (library_.get() == nullptr) {
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, image_.get().data(), nullptr, nullptr, 0, nullptr, nullptr,
                              0),
          "cudaLibraryLoadData");
    library_ = decltype(library_)(library);
  }
  cudaKernel_t& kernel = kernels_[name];
  if (kernel == nullptr) {
    check(cudaLibraryGetKernel(&kernel, library_.get(), name.c_str()), "cudaLibraryGetKernel");
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
          "cudaFuncSetAttribute");
  }
  return kernel;
}

void Module::launch(const std::string& kernel, Launch shape,
                    std::initializer_list<const void*> arguments) {
  auto** addresses = const_cast<void**>(arguments.begin());  // NOLINT(*-const-cast): only read
  check(cudaLaunchKernel(find(kernel, shape.shared_bytes), shape.blocks, shape.threads, addresses,
                         shape.shared_bytes, context_->stream()),
        "cudaLaunchKernel");
}

}  // namespace whorl::cuda
