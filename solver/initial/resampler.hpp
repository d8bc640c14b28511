#pragma once

#include <vector>

#include "core/communicator.hpp"
#include "core/streams.hpp"
#include "solver/initial/resampling_plan.hpp"

namespace whorl {

/// Finds the modes of a field that was sampled on some other grid than the run's. The CPUs of as
/// many ranks as its grid can use transform it, and deal the modes to their owners.
class Resampler {
 public:
  /// Collective.
  Resampler(Communicator ranks, Vec3<int> n, const Layout& target);

  /// Returns the energy of the samples. Collective.
  double transform(const PointSource& source);

  /// Modes from the other grid's Nyquist frequency up are zero.
  void get(const ModeBlock& block) const;

 private:
  /// Returns this rank's part of the energy, and leaves its bundles in `sent`.
  double transform_share(const Layout& layout, const PointSource& source,
                         std::vector<Complex<double>>& sent) const;

  Communicator ranks_;
  ResamplingPlan plan_;
  Communicator team_;
  std::vector<Bundle> bundles_ = plan_.received();
  std::vector<Complex<double>> received_;  ///< as [bundle][plane][row][column]
};

}  // namespace whorl
