// Evaluates the expressions of a graph at the points of a small grid, with each filter as a plain
// Fourier sum.
#pragma once

#include <complex>
#include <map>
#include <random>
#include <vector>

#include "core/grid.hpp"
#include "formula/system.hpp"

namespace whorl::test {

using Points = std::vector<double>;
using Modes = std::vector<std::complex<double>>;

inline double largest_difference(const Points& a, const Points& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double difference = std::abs(a[i] - b[i]);
    largest = std::isfinite(difference) ? std::max(largest, difference) : HUGE_VAL;
  }
  return largest;
}

class Sampled {
 public:
  static constexpr double time = 0.7;

  /// The fields are random, with every retained mode and a mean.
  Sampled(const formula::System& system, const Grid& grid) : system_(system) {
    const Vec3<int> n = grid.n;
    for (int i = 0; i < grid.points(); ++i) {
      const Vec3<int> index{i % n[0], i / n[0] % n[1], i / n[0] / n[1]};
      Vec3<int> m{};
      Vec3<double> x{};
      Vec3<double> k{};
      for (int axis = 0; axis < 3; ++axis) {
        m[axis] = index[axis] - n[axis] / 2;
        x[axis] = index[axis] * grid.length[axis] / n[axis];
        k[axis] = m[axis] * grid.k_unit()[axis];
      }
      positions.push_back(x);
      if (grid.retains(m)) wavevectors.push_back(k);
    }
    for (const Vec3<double>& k : wavevectors) {
      for (const Vec3<double>& x : positions) waves_.push_back(std::polar(1.0, dot(k, x)));
    }
    for (const formula::Equation& equation : system.equations) add_random_field(equation);
  }

  Modes modes_of(const Points& f) const {
    Modes modes(wavevectors.size());
    const std::complex<double>* wave = waves_.data();
    for (std::complex<double>& mode : modes) {
      for (const double value : f) mode += value * std::conj(*wave++);
      mode /= static_cast<double>(f.size());
    }
    return modes;
  }

  Points points_of(const Modes& modes) const {
    Points f(positions.size());
    const std::complex<double>* wave = waves_.data();
    for (const std::complex<double> mode : modes) {
      for (double& value : f) value += (mode * *wave++).real();
    }
    return f;
  }

  void project(std::span<Modes> v) const {
    for (std::size_t m = 0; m < wavevectors.size(); ++m) {
      const Vec3<double> k = wavevectors[m];
      const auto along = (k[0] * v[0][m] + k[1] * v[1][m] + k[2] * v[2][m]);
      for (int i = 0; i < 3; ++i) v[i][m] -= k[i] * inverse_or_zero(dot(k, k)) * along;
    }
  }

  Points operator()(formula::Node node) {
    if (!known_.contains(node)) known_[node] = computed(node);
    return known_[node];
  }

  std::vector<Vec3<double>> positions, wavevectors;
  std::vector<Points> components;

 private:
  using Kind = formula::Variable::Kind;

  void add_random_field(const formula::Equation& equation) {
    std::vector<Modes> parts;
    for (int i = 0; i < equation.size(); ++i) {
      Points noise(positions.size());
      for (double& value : noise) value = std::uniform_real_distribution(-1.0, 1.5)(random_);
      parts.push_back(modes_of(noise));
    }
    if (equation.kind == formula::FieldKind::solenoidal) project(parts);
    for (const Modes& part : parts) components.push_back(points_of(part));
  }

  double uniform_value(formula::Variable variable) const {
    return variable.kind == Kind::time ? time : system_.parameters.at(variable.index).value;
  }

  Points filtered(const formula::Expression& e) {
    Modes modes = modes_of((*this)(e.operands[0]));
    for (std::size_t m = 0; m < modes.size(); ++m) {
      const Vec3<double> k = wavevectors[m];
      const auto factor =
          system_.graph.evaluate(std::span(e.operands).last(2), [&](formula::Variable variable) {
            if (variable.kind == Kind::wavenumber) return k[variable.index];
            return variable.kind == Kind::k_squared ? dot(k, k) : uniform_value(variable);
          });
      modes[m] *= std::complex(factor[0], factor[1]);
    }
    return points_of(modes);
  }

  Points computed(formula::Node node) {
    using formula::Op;
    const formula::Expression e = system_.graph[node];
    Points result(positions.size(), e.number);
    if (e.op == Op::number) return result;
    if (e.op == Op::filter) return filtered(e);
    if (e.op == Op::variable) {
      if (e.variable.kind == Kind::component) return components.at(e.variable.index);
      for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] = e.variable.kind == Kind::coordinate ? positions[i][e.variable.index]
                                                        : uniform_value(e.variable);
      }
      return result;
    }
    const Points a = (*this)(e.operands[0]);
    const Points b = (*this)(e.operands[1]);
    const Points c = (*this)(e.operands[2]);
    double mean = 0;
    for (const double value : a) mean += value / static_cast<double>(a.size());
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = e.op == Op::mean ? mean : formula::operate(e.op, a[i], b[i], c[i]);
    }
    return result;
  }

  const formula::System& system_;
  std::vector<std::complex<double>> waves_;  ///< exp(i k.x), as [mode][point]
  std::map<formula::Node, Points> known_;
  std::mt19937 random_{1};
};

}  // namespace whorl::test
