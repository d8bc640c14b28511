// Holds the memory of a solver's spectral fields. It is apart from the solver, so that a caller can
// keep pointers into it while one solver is replaced by another, and after the last has gone.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "solver/backend/spectral_fields.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

/// The components of the state, followed by the scheme's other registers. The back end must outlive
/// it. No member communicates.
class StateMemory {
 public:
  StateMemory(Backend& backend, const Problem& problem, const Layout& layout);
  StateMemory(const StateMemory&) = delete;
  StateMemory& operator=(const StateMemory&) = delete;

  const ModeTable& modes() const { return modes_; }
  ModeTable& modes() { return modes_; }
  int n_components() const { return n_components_; }

  /// `Real` must be the problem's precision.
  template <class Real>
  SpectralFields<Real>& fields() const {
    return dynamic_cast<SpectralFields<Real>&>(*fields_);
  }

  /// The device's memory for some consecutive components, with their padding.
  std::span<std::byte> bytes(Range components) const;

  /// The shape of one component: [mz][my][mx] for a box of modes, and one axis if it is ragged.
  std::vector<Index> shape() const;
  /// Calls `visit` with the place of each retained mode in a component, and its mode numbers.
  void for_each_mode(const std::function<void(Index place, Vec3<int> m)>& visit) const;

  /// Returns a number that changes if any bit of the components does. It waits for the device.
  double checksum(Range components);

 private:
  Backend& backend_;
  ModeTable modes_;
  int n_components_;
  Index component_bytes_;
  std::unique_ptr<ModeStore> fields_;
  std::byte* start_ = nullptr;
  LoopCache word_loops_;
  std::optional<Buffer<double>> sums_;  ///< made by the first checksum
};

}  // namespace whorl
