// Prepares a fused kernel's launch, and uploads the roots of unity that give its twiddle factors.
#include "solver/cuda/fused_plans.hpp"

#include <cmath>
#include <numbers>

#include "solver/cuda/check.hpp"

namespace whorl::cuda {
namespace {

template <class Real>
Memory roots_of_unity(Context& context, int length) {
  std::vector<Complex<Real>> roots(length);
  for (int i = 0; i < length; ++i) {
    const long double angle = 2 * std::numbers::pi_v<long double> * i / length;
    roots[i] = {static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))};
  }
  const std::size_t bytes = std::span(roots).size_bytes();
  Memory memory = context.allocate(bytes);
  // A copy from pageable memory has read its source by the time it returns.
  check(
      cudaMemcpyAsync(memory.get(), roots.data(), bytes, cudaMemcpyHostToDevice, context.stream()),
      "cudaMemcpyAsync");
  return memory;
}

}  // namespace

TileKernel::TileKernel(Context& context, const FusedProgram& program)
    : module_(context, program.program),
      launch_{program.blocks, static_cast<unsigned>(program.tiling.threads), program.shared_bytes},
      roots_(with_real(program.precision, [&]<class Real>(Real) {
        return roots_of_unity<Real>(context, program.tiling.length);
      })) {}

}  // namespace whorl::cuda
