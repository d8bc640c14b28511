// Lanes is a SIMD vector of four reals, each of which is called a lane. The maths of a mode is
// written for any `Real`, so with Lanes in that place a CPU updates four neighbouring modes at
// once.
#pragma once

#include <type_traits>

#include "solver/kernels/coordinates.hpp"

namespace whorl {

template <class Real>
class Lanes {
 public:
  static constexpr int n_lanes = 4;

  Lanes() = default;
  template <class Scalar>
    requires std::is_arithmetic_v<Scalar>
  Lanes(Scalar value) : lanes_(static_cast<Real>(value) - Vector{}) {}
  template <class Other>
  explicit Lanes(const Lanes<Other>& other)
      : lanes_(__builtin_convertvector(other.lanes_, Vector)) {}

  static Lanes counting_from(int first) { return Lanes(first) + Lanes(Vector{0, 1, 2, 3}); }

  /// Loads the elements i, i + step, i + 2 step and i + 3 step of each field into the four lanes.
  template <int N>
  static Array<Complex<Lanes>, N> load(Fields<Real> fields, Index i, Index step) {
    Array<Complex<Lanes>, N> values;
    for (int field = 0; field < N; ++field) {
      const auto* pairs = reinterpret_cast<const Pair*>(fields[field] + i);
      const Vector even = __builtin_shufflevector(pairs[0], pairs[2 * step], 0, 1, 2, 3);
      const Vector odd = __builtin_shufflevector(pairs[step], pairs[3 * step], 0, 1, 2, 3);
      values[field] = {Lanes(firsts(even, odd)), Lanes(seconds(even, odd))};
    }
    return values;
  }

  template <int N>
  static void store(Fields<Real> fields, Index i, Index step,
                    const Array<Complex<Lanes>, N>& values) {
    for (int field = 0; field < N; ++field) {
      auto* pairs = reinterpret_cast<Pair*>(fields[field] + i);
      const Vector even = firsts(values[field].re.lanes_, values[field].im.lanes_);
      const Vector odd = seconds(values[field].re.lanes_, values[field].im.lanes_);
      pairs[0] = __builtin_shufflevector(even, even, 0, 1);
      pairs[step] = __builtin_shufflevector(odd, odd, 0, 1);
      pairs[2 * step] = __builtin_shufflevector(even, even, 2, 3);
      pairs[3 * step] = __builtin_shufflevector(odd, odd, 2, 3);
    }
  }

  /// Applies `function`, which takes a Real and returns an Array of Reals, to each lane.
  template <class Function>
  auto map(const Function& function) const {
    const Array<decltype(function(Real{})), n_lanes> each{function(lanes_[0]), function(lanes_[1]),
                                                          function(lanes_[2]), function(lanes_[3])};
    Array<Lanes, std::remove_cvref_t<decltype(each[0])>::size()> results;
    for (int i = 0; i < results.size(); ++i) {
      results[i] = Lanes(Vector{each[0][i], each[1][i], each[2][i], each[3][i]});
    }
    return results;
  }

  Real sum() const { return (lanes_[0] + lanes_[1]) + (lanes_[2] + lanes_[3]); }

  friend Lanes operator+(const Lanes& a, const Lanes& b) { return Lanes(a.lanes_ + b.lanes_); }
  friend Lanes operator-(const Lanes& a, const Lanes& b) { return Lanes(a.lanes_ - b.lanes_); }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return Lanes(a.lanes_ * b.lanes_); }
  friend Lanes operator/(const Lanes& a, const Lanes& b) { return Lanes(a.lanes_ / b.lanes_); }
  friend Lanes operator-(const Lanes& a) { return Lanes(-a.lanes_); }
  Lanes& operator+=(const Lanes& other) { return *this = *this + other; }

  /// Whether all four lanes agree. There is deliberately no `==`: an equation set that branched on
  /// one mode would be wrong for the other three.
  friend bool all_equal(const Lanes& a, const Lanes& b) {
    const auto same = a.lanes_ == b.lanes_;
    return (same[0] & same[1] & same[2] & same[3]) != 0;
  }

  friend Lanes inverse_or_zero(const Lanes& x) {
    return Lanes(x.lanes_ > 0 ? 1 / x.lanes_ : Vector{});
  }
  friend Lanes exp(const Lanes& x) {
    return x.map([](Real lane) { return Array<Real, 1>{std::exp(lane)}; })[0];
  }
  friend Lanes sqrt(const Lanes& x) {
    return x.map([](Real lane) { return Array<Real, 1>{std::sqrt(lane)}; })[0];
  }

 private:
  template <class>
  friend class Lanes;

  using Vector [[gnu::vector_size(n_lanes * sizeof(Real))]] = Real;
  using Pair [[gnu::vector_size(2 * sizeof(Real)), gnu::may_alias]] = Real;

  explicit Lanes(const Vector& lanes) : lanes_(lanes) {}

  static Vector firsts(const Vector& a, const Vector& b) {
    return __builtin_shufflevector(a, b, 0, 4, 2, 6);
  }
  static Vector seconds(const Vector& a, const Vector& b) {
    return __builtin_shufflevector(a, b, 1, 5, 3, 7);
  }

  Vector lanes_;
};

template <class Real>
struct Widened<Lanes<Real>> {
  using Type = Lanes<double>;
};

}  // namespace whorl
