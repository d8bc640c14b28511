#pragma once

#include <optional>
#include <vector>

#include "core/decomposition.hpp"

namespace whorl {

/// The modes that two ranks have in common: these, with every mz up to the cut.
struct Bundle {
  int peer;
  Band my;
  Range mx;

  Index lines() const { return Index{my.size()} * mx.count; }
};

Index lines_in(const std::vector<Bundle>& bundles);

/// Which ranks transform a field that was sampled on some other grid than the run's, and which
/// modes they then pass to whom. Arithmetic only.
class ResamplingPlan {
 public:
  /// From a grid of `n` points to a run, in which `rank` has the share `target`.
  ResamplingPlan(Vec3<int> n, const Layout& target, int rank);

  Vec3<int> cut() const { return cut_; }
  /// This rank's share of the other grid. Empty if that has no work for it.
  const std::optional<Layout>& source() const { return source_; }
  /// By peer, and without empty ones.
  std::vector<Bundle> sent() const;
  std::vector<Bundle> received() const;

  /// The most of the host's memory that this rank takes for it.
  double bytes() const;

 private:
  Layout target_;
  Vec3<int> cut_{};
  RankGrid team_;
  std::optional<Layout> source_;
};

}  // namespace whorl
