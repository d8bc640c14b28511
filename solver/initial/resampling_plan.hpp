// Plans the resampling of a field from another grid. It is arithmetic only, and does not
// communicate.
#pragma once

#include <optional>
#include <vector>

#include "core/decomposition.hpp"

namespace whorl {

/// The modes that this rank sends to, or receives from, the rank `peer`: these my and mx, with
/// every mz up to the cut.
struct Bundle {
  int peer;
  Band my;
  Range mx;

  Index lines() const { return Index{my.size()} * mx.count; }
};

Index lines_in(const std::vector<Bundle>& bundles);

/// Says which ranks transform a field that was sampled on a different grid from the run's, and
/// which modes each of them then sends to which rank.
class ResamplingPlan {
 public:
  /// `n` is the field's grid, and `target` is the layout of `rank` in the run.
  ResamplingPlan(Vec3<int> n, const Layout& target, int rank);

  Vec3<int> cut() const { return cut_; }
  /// This rank's layout on the field's grid. It is empty if that grid has no work for this rank.
  const std::optional<Layout>& source() const { return source_; }
  /// The bundles that this rank sends and receives, in order of peer. Empty bundles are left out.
  std::vector<Bundle> sent() const;
  std::vector<Bundle> received() const;

  /// The most host memory that the resampling takes on this rank.
  double bytes() const;

 private:
  Layout target_;
  Vec3<int> cut_{};
  RankGrid team_;
  std::optional<Layout> source_;
};

}  // namespace whorl
