// Computes the elements that each pair of ranks shares in the z-y and y-x transposes.
#include "solver/transpose/transpose_plan.hpp"

namespace whorl {
namespace {

template <class SpectralSide, class RealSide>
TransposePlan round_the_ranks(int own, int ranks, const SpectralSide& spectral_side,
                              const RealSide& real_side) {
  TransposePlan transpose_plan{{}, {}, spectral_side(own), real_side(own)};
  for (int k = 1; k < ranks; ++k) {
    transpose_plan.spectral_side.push_back(spectral_side((own + k) % ranks));
    transpose_plan.real_side.push_back(real_side((own + ranks - k) % ranks));
  }
  return transpose_plan;
}

}  // namespace

TransposePlan plan_zy_transpose(const Layout& layout, const StoredModes& stored, int batch) {
  const auto rank = [&](int among_p) { return among_p * layout.y_split.parts + layout.among_q(); };
  const auto planes = [&](Range z) {
    return overlap({z.first + batch * layout.batch_planes, layout.batch_planes}, z);
  };
  return round_the_ranks(
      layout.among_p(), layout.z_split.parts,
      [&](int other) {
        const Range z = planes(layout.z_split.range(other));
        return Segment{rank(other), z.first * stored.lines(), z.count * stored.lines()};
      },
      [&](int other) {
        return Segment{rank(other), layout.batch_planes * stored.lines_before(other),
                       planes(layout.z).count * stored.lines(other)};
      });
}

TransposePlan plan_yx_transpose(const Layout& layout, int fields) {
  const int first_rank = layout.among_p() * layout.y_split.parts;
  const Index per_y = Index{layout.chunk_planes} * fields * layout.pitch;
  return round_the_ranks(
      layout.among_q(), layout.y_split.parts,
      [&](int other) {
        const Range y = layout.y_split.range(other);
        return Segment{first_rank + other, y.first * per_y, y.count * per_y};
      },
      [&](int other) {
        return Segment{first_rank + other, other * per_y * layout.y.count, layout.y.count * per_y};
      });
}

}  // namespace whorl
