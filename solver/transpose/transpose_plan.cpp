#include "solver/transpose/transpose_plan.hpp"

namespace whorl {
namespace {

template <class Outside, class Inside>
Routes round_the_ranks(int own, int ranks, const Outside& outside, const Inside& inside) {
  Routes routes{{}, {}, outside(own), inside(own)};
  for (int k = 1; k < ranks; ++k) {
    routes.outside.push_back(outside((own + k) % ranks));
    routes.inside.push_back(inside((own + ranks - k) % ranks));
  }
  return routes;
}

}  // namespace

Routes outer_routes(const Layout& layout, int batch) {
  const auto rank = [&](int among_p) { return among_p * layout.y_split.parts + layout.among_q(); };
  const auto planes = [&](Range z) {
    return overlap({z.first + batch * layout.batch_planes, layout.batch_planes}, z);
  };
  return round_the_ranks(
      layout.among_p(), layout.z_split.parts,
      [&](int other) {
        const Range z = planes(layout.z_split.range(other));
        return RowRun{rank(other), Index{z.first} * layout.my.size(),
                      Index{z.count} * layout.my.size()};
      },
      [&](int other) {
        const Band my{layout.my_split.range(other)};
        return RowRun{rank(other), Index{layout.batch_planes} * my.below(),
                      Index{planes(layout.z).count} * my.size()};
      });
}

Routes middle_routes(const Layout& layout, int fields) {
  const int first_rank = layout.among_p() * layout.y_split.parts;
  const Index per_y = Index{layout.chunk_planes} * fields;
  return round_the_ranks(
      layout.among_q(), layout.y_split.parts,
      [&](int other) {
        const Range y = layout.y_split.range(other);
        return RowRun{first_rank + other, y.first * per_y, y.count * per_y};
      },
      [&](int other) {
        return RowRun{first_rank + other, other * per_y * layout.y.count, layout.y.count * per_y};
      });
}

}  // namespace whorl
