#include "solver/diagnostics/spline_sweep.hpp"

#include <cmath>

namespace whorl {
namespace {

/// Returns the discrete Fourier transform of a spline's values at the grid points, for a wave that
/// advances by `angle` from one point to the next.
template <int Width>
double spline_transform(double angle) {
  double sum = 0;
  for (int offset = 1 - Width / 2; const double weight : spline_weights<Width>(0)) {
    sum += weight * std::cos(angle * offset++);
  }
  return sum;
}

}  // namespace

template <class Real>
Complex<Real>* SplineSweep<Real>::coefficients_of(const Complex<Real>* modes, int width) {
  const Layout& layout = workspace_.layout;
  const Index stride = std::ranges::max(layout.cut) + 1;
  const auto [table, is_new] = factors_.try_emplace(width, workspace_.backend, 3 * stride);
  for (int axis = 0; is_new && axis < 3; ++axis) {
    std::vector<double> factors;
    for (int m = 0; m <= layout.cut[axis]; ++m) {
      const double angle = 2 * pi * m / layout.n[axis];
      factors.push_back(1 / (width == 4 ? spline_transform<4>(angle) : spline_transform<6>(angle)));
    }
    table->second.upload(factors, axis * stride);
  }
  const Arrays<double> factors{table->second.data(), stride};
  Complex<Real>* const result = workspace_.slots()[0];
  mode_loops_.run(LoopKernel::for_best_instructions(DivideBySpline<Real>{
      workspace_.modes.map(), {factors[0], factors[1], factors[2]}, modes, result}));
  return result;
}

template <class Real>
void SplineSweep<Real>::run(const Sources& sources,
                            const typename RealSpace<Real>::ModesOf& modes_of,
                            std::span<Interpolator* const> interpolators) {
  const int width = interpolators.front()->width();
  // The coefficients of a linear spline are the field's own values.
  const auto coefficients = [&](int number) {
    return width == 2 ? modes_of(number) : coefficients_of(modes_of(number), width);
  };
  space_.sweep(sources, coefficients, chunk_.data(), {0, workspace_.layout.n[2]},
               [&](const RealChunk<Real>& chunk) {
                 for (auto* interpolator : interpolators) interpolator->add(chunk);
               });
}

template class SplineSweep<float>;
template class SplineSweep<double>;

}  // namespace whorl
