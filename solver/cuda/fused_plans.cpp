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

Memory roots_of_unity(Context& context, Precision precision, int length) {
  return with_real(precision,
                   [&]<class Real>(Real) { return roots_of_unity<Real>(context, length); });
}

std::size_t counter_bytes(int planes) {
  return sizeof(int) * fused::PlaneSchedule::n_parts * planes;
}

}  // namespace

TileKernel::TileKernel(Context& context, const FusedProgram& program)
    : module_(context, program.program),
      launch_{program.blocks, static_cast<unsigned>(program.tiling.threads), program.shared_bytes},
      roots_(roots_of_unity(context, program.precision, program.tiling.length)) {}

FusedPlanes::FusedPlanes(Context& context, const PlaneProgram& program, const ProductPlanes& work)
    : context_(context),
      module_(context, program.program),
      tiling_(program.tiling),
      map_(work.along_x.map),
      ring_(work.scratch),
      y_roots_(roots_of_unity(context, program.precision, tiling_.along_y.length)),
      x_roots_(roots_of_unity(context, program.precision, tiling_.along_x.length)),
      counters_(context.allocate(counter_bytes(work.load.layout().value().z.count))) {}

void FusedPlanes::run(const Load& load, const Store& store, int planes, double* peak) {
  check(cudaMemsetAsync(counters_.get(), 0, counter_bytes(planes), context_.stream()),
        "cudaMemsetAsync");
  const void* const y_roots = y_roots_.get();
  const void* const x_roots = x_roots_.get();
  const void* const counters = counters_.get();
  const auto address = [](const auto& argument) { return static_cast<const void*>(&argument); };
  module_.launch("run",
                 {static_cast<unsigned>(tiling_.schedule.blocks(planes)),
                  static_cast<unsigned>(tiling_.along_y.threads), tiling_.shared_bytes},
                 {address(y_roots), address(x_roots), load.bytes().data(), map_.bytes().data(),
                  store.bytes().data(), address(ring_), address(counters), &planes, address(peak)});
}

}  // namespace whorl::cuda
