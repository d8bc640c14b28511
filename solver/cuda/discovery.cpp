// Finds the GPUs that this process can use, or explains why there are none.
#include "core/format.hpp"
#include "solver/cuda/check.hpp"
#include "solver/cuda/compiler.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl::cuda {
namespace {

/// The binned reductions need __match_any_sync, which came with compute capability 7.0.
constexpr int oldest_architecture = 70;

std::string dotted(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string explain(cudaError_t code) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return "no NVIDIA driver is installed (libcuda.so.1 was not found)";
  }
  if (code == cudaErrorInsufficientDriver) {
    return fmt::format("the NVIDIA driver supports CUDA {}, but this build needs {}",
                       dotted(driver), dotted(CUDART_VERSION));
  }
  if (code == cudaErrorNoDevice || code == cudaSuccess) {
    return "the NVIDIA driver shows no GPU; check the job's allocation and CUDA_VISIBLE_DEVICES";
  }
  return fmt::format("CUDA does not start: {}", cudaGetErrorString(code));
}

}  // namespace

GpuInventory find_gpus() {
  int count = 0;
  const cudaError_t code = cudaGetDeviceCount(&count);
  if (code != cudaSuccess || count == 0) return {{}, explain(code)};

  GpuInventory found;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "cudaGetDeviceProperties");
    const Gpu gpu{static_cast<const char*>(properties.name),
                  10 * properties.major + properties.minor,
                  static_cast<double>(properties.totalGlobalMem),
                  std::string(std::begin(properties.uuid.bytes), std::end(properties.uuid.bytes)),
                  static_cast<int>(properties.sharedMemPerBlockOptin),
                  properties.clusterLaunch != 0 ? 8 : 1,
                  properties.multiProcessorCount,
                  properties.l2CacheSize};
    if (gpu.architecture < oldest_architecture) {
      return {{},
              fmt::format("the {} is older than the V100, and whorl's kernels cannot run on it",
                          gpu.name)};
    }
    if (gpu.architecture < known_architectures().front()) {
      return {{},
              fmt::format("the {} is too old for CUDA {}; rebuild with an older toolkit, or hide "
                          "it with CUDA_VISIBLE_DEVICES",
                          gpu.name, dotted(CUDART_VERSION))};
    }
    found.gpus.push_back(gpu);
  }
  return found;
}

void open_gpu(int gpu) { check(cudaSetDevice(gpu), "cudaSetDevice"); }

void wait_for_gpu() { check(cudaDeviceSynchronize(), "the work queued on the GPU"); }

double available_memory(int gpu) {
  open_gpu(gpu);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<double>(free);
}

std::string libraries() {
  int cufft = 0;
  check(cufftGetVersion(&cufft), "cufftGetVersion");
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor), "nvrtcVersion");
  return fmt::format("CUDA {}, cuFFT {}.{}, NVRTC {}.{}", dotted(CUDART_VERSION), cufft / 1000,
                     cufft % 1000 / 100, major, minor);
}

}  // namespace whorl::cuda
