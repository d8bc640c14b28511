// Uploads a sampled field one chunk of planes at a time, and transforms it with a Pipeline.
#include "solver/initial/sampling.hpp"

#include <algorithm>
#include <numeric>

#include "solver/host/parallel.hpp"
#include "solver/transform/pipeline.hpp"
#include "solver/transform/plane_slider.hpp"

namespace whorl {
namespace {

/// Calls `visit(row, points)` on all threads, for each row of `length` points in `values`.
template <class Visit>
void for_each_row(std::span<double> values, int length, const Visit& visit) {
  const auto visit_rows = [&](int /*worker*/, Index first, Index end) {
    for (Index row = first; row < end; ++row) visit(row, values.subspan(row * length, length));
  };
  host::share_out(std::ssize(values) / length, visit_rows, length);
}

}  // namespace

/// Sums squares by row and then by plane, so that the total does not depend on the threads, or on
/// how the planes are cut into chunks and pieces.
class SumOfSquares {
 public:
  explicit SumOfSquares(const Layout& layout) : layout_(layout), by_plane_(layout.z.count) {}

  void add(Piece piece, std::span<double> values) {
    by_row_.resize(piece.row_count());
    for_each_row(values, layout_.n[0], [&](Index row, std::span<double> points) {
      by_row_[row] = std::inner_product(points.begin(), points.end(), points.begin(), 0.0);
    });
    for (Index row = 0; row < piece.row_count(); ++row) {
      by_plane_[piece.planes.first - layout_.z.first + row / piece.rows.count] += by_row_[row];
    }
  }

  double total() const { return std::accumulate(by_plane_.begin(), by_plane_.end(), 0.0); }

 private:
  const Layout& layout_;
  std::vector<double> by_plane_, by_row_;
};

template <class Real>
Truncated add_sampled(Workspace<Real>& workspace, std::span<const PointSource> sources,
                      Fields<Real> fields) {
  Backend& backend = workspace.backend;
  const ModeTable& modes = workspace.modes;
  const Layout& layout = workspace.layout;
  const int nx = layout.n[0];
  const double box_points = 1.0 * layout.n[0] * layout.n[1] * layout.n[2];

  // `upload` has `fill` set `values` for each piece of a chunk, and copies them to the back end.
  Buffer<Real> samples(backend, Index{layout.chunk_rows()} * nx);
  std::vector<double> values;
  std::vector<Real> rounded;  // NOLINT(misc-const-correctness): it changes in single precision
  const auto upload = [&](Range z, const std::function<void(Piece)>& fill) {
    const Pieces pieces({z, layout.y}, nx * sizeof(double));
    for (Index i = 0, offset = 0; i < pieces.size(); ++i, offset += std::ssize(values)) {
      values.resize(pieces[i].row_count() * nx);
      fill(pieces[i]);
      if constexpr (std::is_same_v<Real, double>) {
        samples.upload(values, offset);
      } else {
        rounded.resize(values.size());
        for_each_row(values, nx, [&](Index row, std::span<double> points) {
          std::ranges::copy(points, rounded.begin() + row * nx);
        });
        samples.upload(rounded, offset);
      }
    }
  };

  // Start with noise: the self-test reads these samples too, and zeros would prove nothing.
  Index points_so_far = 0;
  upload({0, layout.chunk_planes}, [&](Piece /*piece*/) {
    for_each_row(values, nx, [&](Index row, std::span<double> points) {
      for (int x = 0; x < nx; ++x) points[x] = uniform(mix(points_so_far + row * nx + x));
    });
    points_so_far += std::ssize(values);
  });

  const auto add = backend.loop(modes.extent(), LoopKernel(AddModes<Real>{modes.map(), {}, {}}));
  const Buffer<double> retained(backend, 1);
  Profile untimed(backend);
  const auto make_pipeline = [&] {
    return Pipeline<Real>(workspace, untimed, {},
                          PointKernel(Samples<Real>{layout, samples.data()}));
  };
  backend.compile_ahead(make_pipeline);
  Pipeline<Real> pipeline = make_pipeline();
  PlaneSlider<Real> slider(backend, modes, layout.n[2]);

  Truncated energy;
  for (int component = 0; component < std::ssize(sources); ++component) {
    SumOfSquares squares(layout);
    pipeline.through_real_space(nullptr, [&](Range z) {
      upload(z, [&](Piece piece) {
        sources[component](piece.planes, piece.rows, values);
        squares.add(piece, values);
      });
    });
    energy.sampled += squares.total() / (2 * box_points);
    slider.from_laboratory(pipeline.dense_products()[0]);
    const Fields<Real> term = pipeline.forward_z();
    add->run(LoopKernel(AddModes<Real>{modes.map(), term[0], fields[component]}), retained.data());
    energy.retained += retained.download().front();
  }
  return energy;
}

template Truncated add_sampled(Workspace<float>&, std::span<const PointSource>, Fields<float>);
template Truncated add_sampled(Workspace<double>&, std::span<const PointSource>, Fields<double>);

}  // namespace whorl
