// Chooses the ranks that transform a resampled field, and the modes that each pair of ranks shares.
#include "solver/initial/resampling_plan.hpp"

#include <algorithm>

#include "solver/transform/workspace_size.hpp"

namespace whorl {
namespace {

/// Divides the modes with |my| in `my` and mx in `mx` among the ranks that own them under the two
/// splits.
std::vector<Bundle> bundles_among(Range my, Range mx, Split my_split, Split mx_split) {
  std::vector<Bundle> bundles;
  if (my.count == 0 || mx.count == 0) return bundles;
  for (int i = my_split.owner(my.first); i <= my_split.owner(my.end() - 1); ++i) {
    for (int j = mx_split.owner(mx.first); j <= mx_split.owner(mx.end() - 1); ++j) {
      bundles.push_back({i * mx_split.parts + j,
                         {overlap(my, my_split.range(i))},
                         overlap(mx, mx_split.range(j))});
    }
  }
  return bundles;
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
  if (!source_) return {};
  return bundles_among(source_->my.magnitudes, source_->mx, target_.my_split, target_.mx_split);
}

std::vector<Bundle> ResamplingPlan::received() const {
  const Layout wanted = clipped(target_, cut_);
  return bundles_among(wanted.my.magnitudes, wanted.mx, Split::of(cut_[1] + 1, team_.p),
                       Split::of(cut_[0] + 1, team_.q));
}

double ResamplingPlan::bytes() const {
  Index complexes = (lines_in(sent()) + lines_in(received())) * (2 * cut_[2] + 1);
  if (source_) {
    const WorkspaceSize size(*source_, 0, 1);
    const Index samples = Index{source_->chunk_rows()} * source_->n[0] / 2;
    complexes = std::max(
        complexes, source_->field_size() + size.arena() + size.chunk_in + size.chunk_out + samples);
  }
  return static_cast<double>(complexes) * sizeof(Complex<double>);
}

}  // namespace whorl
