// Gives `whorl bench` the same random field on every path, and a fingerprint to compare them by.
#pragma once

#include <cmath>

#include "solver/backend/loop_cache.hpp"
#include "solver/kernels/bench_kernels.hpp"

namespace whorl {

/// Works on one rank's share of a solver's fields, on the device that holds them.
class BenchField {
 public:
  /// `extent` covers the retained modes. The solver must outlive this.
  template <class Real>
  BenchField(Backend& backend, Extent extent, const BenchModes<Real>& modes)
      : backend_(&backend),
        loops_(backend, extent),
        fill_(FillBenchModes<Real>{modes, amplitude(modes.layout.n)}),
        fingerprint_(FingerprintBenchModes<Real>{modes}) {
    loops_.plan(fill_);
    loops_.plan(fingerprint_);
  }

  /// Replaces the fields with noise whose values in real space are of order one.
  void fill() { loops_.run(fill_); }

  /// Returns this rank's part of the fingerprint, which is to be summed over the ranks.
  Fingerprint fingerprint() {
    const Buffer<Fingerprint> sums(*backend_, 1);
    loops_.run(fingerprint_, reinterpret_cast<double*>(sums.data()));
    return sums.download().front();
  }

 private:
  static double amplitude(Vec3<int> n) { return 1 / std::sqrt(1.0 * n[0] * n[1] * n[2]); }

  Backend* backend_;
  LoopCache loops_;
  LoopKernel fill_, fingerprint_;
};

}  // namespace whorl
