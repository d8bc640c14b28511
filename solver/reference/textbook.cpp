// Implements the textbook solver. Each stage takes the curl, transforms six fields to real space,
// forms u x curl u, transforms three fields back, and updates the velocity.
#include "solver/reference/textbook.hpp"

#include "solver/backend/lengths.hpp"
#include "solver/backend/loop_cache.hpp"
#include "solver/backend/mode_table.hpp"
#include "solver/kernels/textbook_kernels.hpp"
#include "solver/problem/decay_rates.hpp"

namespace whorl {
namespace {

Index points_in(Vec3<int> n) { return Grid{n}.points(); }

Extent full_modes(Vec3<int> n) { return {n[0] / 2 + 1, n[1], n[2]}; }

/// Rounds a field's size up, so that every field is aligned like the first, for which the FFT plans
/// were made.
Index aligned(Index elements) { return ceil_div<Index>(elements, 16) * 16; }

template <class Real>
class FullArraySolver final : public Textbook {
 public:
  FullArraySolver(Backend& backend, const Problem& problem, const Layout& layout)
      : backend_(backend),
        grid_(problem.grid),
        layout_(layout),
        damping_(std::get<NavierStokes>(problem.equations).damping),
        scheme_(problem.scheme),
        fastest_decay_(DecayRates(problem).fastest()),
        registers_(backend, mode_stride_ * 3 * register_count(problem.scheme)) {
    with_stages(scheme_, [&](auto stages) { updates_.plan(update_kernel(stages[0], 0)); });
  }

  void step(double dt) override {
    with_stages(scheme_of_step(scheme_, dt * fastest_decay_),
                [&](auto stages) { take(stages, dt); });
    backend_.synchronize();
  }

  BenchField bench_field() override {
    return {backend_, modes_.extent(), BenchModes<Real>{modes_.map(), state(), 3, n_}};
  }

  const Layout& layout() const override { return layout_; }

  void get(int component, const ModeBlock& block) const override {
    for_each_plane(component, block, [&](Index offset, const ModeBlock& plane) {
      const auto full = registers_.download(offset, plane_size());
      plane.for_each([&](Vec3<int> m, Complex<double>& value) {
        value = static_cast<Complex<double>>(full[index_in_plane(m)]);
      });
    });
  }

  void set(int component, const ModeBlock& block) override {
    for_each_plane(component, block, [&](Index offset, const ModeBlock& plane) {
      auto full = registers_.download(offset, plane_size());
      plane.for_each([&](Vec3<int> m, Complex<double> value) {
        full[index_in_plane(m)] =
            grid_.retains(m) ? static_cast<Complex<Real>>(value) : Complex<Real>{};
      });
      registers_.upload(full, offset);
    });
  }

 private:
  template <class StageType>
  void take(std::span<const StageType> stages, double dt) {
    Fields<Real> velocity = state();
    for (const StageType& stage : stages) {
      curl_->run(curl_kernel(velocity), nullptr);
      for (int i = 0; i < 6; ++i) transform_->inverse(work()[i], points()[i]);
      cross_->run(cross_kernel(), nullptr);
      for (int i = 0; i < 3; ++i) transform_->forward(points()[i], work()[i]);
      updates_.run(update_kernel(stage, dt));
      velocity = registers_for(stage, state(), 3).result;
    }
  }

  Index plane_size() const { return Index{extent_.columns} * extent_.rows; }
  Index index_in_plane(Vec3<int> m) const {
    return Index{(m[1] + extent_.rows) % extent_.rows} * extent_.columns + m[0];
  }

  /// Calls `visit(offset, plane)` for each plane of the block. `offset` is where that plane starts
  /// in `registers_`.
  template <class Visit>
  void for_each_plane(int component, const ModeBlock& block, const Visit& visit) const {
    const std::size_t modes = block.values.size() / block.planes.count;
    for (int i = 0; i < block.planes.count; ++i) {
      const int plane = block.planes.first + i;
      const int z = (layout_.mz.mode(plane) + extent_.planes) % extent_.planes;
      visit(component * mode_stride_ + z * plane_size(),
            ModeBlock{layout_, {plane, 1}, block.rows, block.values.subspan(i * modes, modes)});
    }
  }

  Fields<Real> state() const { return {registers_.data(), mode_stride_}; }
  Fields<Real> work() const { return {work_.data(), mode_stride_}; }
  Arrays<Real> points() const { return {points_.data(), point_stride_}; }

  /// The run's modes, on the textbook solver's own grid of points.
  FullModeMap mode_map() const {
    FullModeMap map{modes_.map()};
    map.layout.n = n_;
    return map;
  }

  LoopKernel curl_kernel(Fields<Real> velocity) const {
    return LoopKernel(TextbookCurl<Real>{mode_map(), velocity, work()});
  }
  LoopKernel cross_kernel() const {
    return LoopKernel(TextbookCross<Real>{mode_map().layout, points()});
  }
  template <class StageType>
  LoopKernel update_kernel(const StageType& stage, double dt) const {
    const auto scale = static_cast<Real>(1 / static_cast<double>(points_in(n_)));
    return LoopKernel(TextbookUpdate<Real, StageType>{
        mode_map(), damping_, work(), registers_for(stage, state(), 3), stage, dt, scale});
  }

  Backend& backend_;
  Grid grid_;
  Layout layout_;
  Damping damping_;
  Scheme scheme_;
  double fastest_decay_;
  Vec3<int> n_ = textbook_grid(grid_);
  Extent extent_ = full_modes(n_);
  Index mode_stride_ = aligned(extent_.cells());
  Index point_stride_ = aligned(points_in(n_));

  std::unique_ptr<BoxTransform> transform_ = backend_.box_transform(precision_of<Real>, n_);
  ModeTable modes_{backend_, grid_, layout_};
  Buffer<Complex<Real>> registers_;
  Buffer<Complex<Real>> work_{backend_, 6 * mode_stride_};
  Buffer<Real> points_{backend_, 6 * point_stride_};

  std::unique_ptr<Loop> curl_ = backend_.loop(extent_, curl_kernel({}));
  std::unique_ptr<Loop> cross_ = backend_.loop({n_[0], n_[1], n_[2]}, cross_kernel());
  LoopCache updates_{backend_, extent_};
};

}  // namespace

bool suits_textbook(const Problem& problem) {
  const auto* flow = std::get_if<NavierStokes>(&problem.equations);
  return flow != nullptr && !flow->has_linear_terms() && problem.scalars.empty() && !problem.deck &&
         !problem.grid.is_sheared();
}

Vec3<int> textbook_grid(const Grid& grid) {
  const bool follows_two_thirds_rule =
      grid.truncation == Truncation::cube || grid.truncation == Truncation::sphere;
  return follows_two_thirds_rule ? grid.n : smallest_fast_grid(grid.cut(), Truncation::cube);
}

std::unique_ptr<Textbook> make_textbook(Backend& backend, const Problem& problem,
                                        const Layout& layout) {
  return with_real(problem.precision, [&]<class Real>(Real) -> std::unique_ptr<Textbook> {
    return std::make_unique<FullArraySolver<Real>>(backend, problem, layout);
  });
}

double textbook_bytes(const Problem& problem) {
  const Vec3<int> n = textbook_grid(problem.grid);
  const auto modes = static_cast<double>(full_modes(n).cells());
  const auto points = static_cast<double>(points_in(n));
  const double reals = 2 * modes * (3 * register_count(problem.scheme) + 6 + 1) + 6 * points;
  return reals * static_cast<double>(real_bytes(problem.precision));
}

}  // namespace whorl
