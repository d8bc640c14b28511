// Turns formulas into the kernel that evaluates them on a chunk of real fields.
#pragma once

#include <memory>

#include "solver/backend/functor.hpp"
#include "solver/deck/routine.hpp"
#include "solver/deck/uniforms.hpp"
#include "solver/kernels/chunk_formulas.hpp"

namespace whorl::deck {

template <class Real>
class ChunkProgram {
 public:
  /// The inputs of `values` are the chunk's fields before `first_result`.
  ChunkProgram(const formula::System& system, const std::vector<formula::Node>& values,
               int first_result, Vec3<double> length);

  /// Its loop must have a cell for every point of the chunk.
  LoopKernel kernel(const RealChunk<Real>& chunk, const Moment& moment) const;

 private:
  /// The form in which a CPU runs the formulas.
  struct OnHost;
  static void visit_row(const LoopKernel& kernel, Cell end, double* sums);

  const formula::System* system_;
  int first_result_;
  Vec3<double> length_;
  Uniforms uniforms_;
  std::shared_ptr<const Generated> generated_;
};

extern template class ChunkProgram<float>;
extern template class ChunkProgram<double>;

}  // namespace whorl::deck
