// Reduces the values of a formula at the grid points to statistics, a profile, a PDF, a joint PDF
// or a conditional mean.
#pragma once

#include "solver/diagnostics/context.hpp"

namespace whorl {

/// Most reductions see all chunks twice. The first sweep finds the range that the bins must cover,
/// or the mean that moments are taken about. A chunk's fields are the diagnostic's `of` and `with`.
template <class Real>
class PointReduction {
 public:
  virtual ~PointReduction() = default;

  virtual bool needs_first_sweep() const { return true; }
  virtual void add_in_first_sweep(const RealChunk<Real>& chunk) = 0;
  /// Collective. It is called even if there was no first sweep.
  virtual void begin_second_sweep() = 0;
  virtual void add_in_second_sweep(const RealChunk<Real>& chunk) = 0;
  /// Collective.
  virtual Measured result() const = 0;
};

template <class Real>
std::unique_ptr<PointReduction<Real>> make_point_reduction(DiagnosticsContext<Real>& context,
                                                           const Diagnostic& diagnostic);

}  // namespace whorl
