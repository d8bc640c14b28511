// Finds the modes of a field that was sampled on a different grid from the run's.
#pragma once

#include <vector>

#include "core/communicator.hpp"
#include "core/streams.hpp"
#include "solver/initial/resampling_plan.hpp"

namespace whorl {

/// Transforms the field on the CPUs of as many ranks as the field's grid can use, and sends each
/// mode to the rank that owns it in the run.
class Resampler {
 public:
  /// Prepares for fields of `n` points. `target` is this rank's layout in the run. Collective.
  Resampler(Communicator ranks, Vec3<int> n, const Layout& target);

  /// Transforms one field, whose modes `get` then gives. Returns the energy of its samples.
  /// Collective.
  double transform(const PointSource& source);

  /// Fills `block` with the field's modes. Those at or above the Nyquist wavenumber of the field's
  /// grid are zero.
  void get(const ModeBlock& block) const;

 private:
  /// Transforms this rank's share of the field, and packs the modes into `sent` by bundle. Returns
  /// this rank's part of the energy.
  double transform_share(const Layout& layout, const PointSource& source,
                         std::vector<Complex<double>>& sent) const;

  Communicator ranks_;
  ResamplingPlan plan_;
  Communicator team_;
  std::vector<Bundle> bundles_ = plan_.received();
  std::vector<Complex<double>> received_;  ///< as [bundle][plane][row][column]
};

}  // namespace whorl
