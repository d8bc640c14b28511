// Chooses the ranks that transform a resampled field, and the modes that each pair of ranks shares.
#include "solver/initial/resampling_plan.hpp"

#include <algorithm>

#include "solver/transform/workspace_size.hpp"

namespace whorl {
namespace {

/// Appends the bundles of the modes with `my` and `mx` for the q ranks that are number `among_p`.
void add_bundles(std::vector<Bundle>& bundles, int among_p, Band my, Range mx, Split mx_split) {
  if (my.count == 0 || mx.count == 0) return;
  for (int j = mx_split.owner(mx.first); j <= mx_split.owner(mx.end() - 1); ++j) {
    bundles.push_back({among_p * mx_split.parts + j, my, overlap(mx, mx_split.range(j))});
  }
}

}  // namespace

Index lines_in(const std::vector<Bundle>& bundles) {
  Index lines = 0;
  for (const Bundle& bundle : bundles) lines += bundle.lines();
  return lines;
}

ResamplingPlan::ResamplingPlan(Vec3<int> n, const Layout& target, int rank) : target_(target) {
  for (int axis = 0; axis < 3; ++axis) cut_[axis] = std::min((n[axis] - 1) / 2, target.cut[axis]);
  // Keep the grid of ranks as close to the run's as possible: with slabs, a rank would hold whole
  // planes.
  const RankGrid most{std::min(n[2], cut_[1] + 1), std::min(n[1], cut_[0] + 1)};
  const int ranks = target.my_split.parts * target.mx_split.parts;
  team_.q = std::min(ranks / std::min(target.my_split.parts, most.p), most.q);
  team_.p = std::min(ranks / team_.q, most.p);
  if (rank < team_.size()) source_ = make_layout(n, cut_, team_, rank, Precision::float64, 1);
}

std::vector<Bundle> ResamplingPlan::sent() const {
  std::vector<Bundle> bundles;
  for (int i = 0; source_ && i < target_.my_split.parts; ++i) {
    add_bundles(bundles, i, target_.my_of(i).within({source_->my.first, source_->my.count}),
                source_->mx, target_.mx_split);
  }
  return bundles;
}

std::vector<Bundle> ResamplingPlan::received() const {
  const Layout wanted = clipped(target_, cut_);
  const Split my_split = Split::of(cut_[1] + 1, team_.p);
  std::vector<Bundle> bundles;
  for (int i = 0; i < team_.p; ++i) {
    add_bundles(bundles, i, wanted.my.within(my_split.range(i)), wanted.mx,
                Split::of(cut_[0] + 1, team_.q));
  }
  return bundles;
}

double ResamplingPlan::bytes() const {
  Index complexes = (lines_in(sent()) + lines_in(received())) * (2 * cut_[2] + 1);
  if (source_) {
    const WorkspaceSize size({Grid{}, *source_}, 0, 1);
    const Index samples = Index{source_->chunk_rows()} * source_->n[0] / 2;
    complexes = std::max(
        complexes, source_->field_size() + size.arena() + size.chunk_in + size.chunk_out + samples);
  }
  return static_cast<double>(complexes) * sizeof(Complex<double>);
}

}  // namespace whorl
