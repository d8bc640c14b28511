// Defines the double-precision counterpart of a SIMD vector of floats, in which a single-precision
// run computes its decay factors and its sums.
#pragma once

#include "solver/backend/lanes.hpp"

namespace whorl {

/// N doubles in two vectors, with the operations of Lanes. GCC could split one long vector itself,
/// but would then keep it in memory.
template <int N>
class WideLanes {
  using Half = Lanes<double, N / 2>;

 public:
  static constexpr int n_lanes = N;

  WideLanes() = default;
  template <class Scalar>
    requires std::is_arithmetic_v<Scalar>
  constexpr WideLanes(Scalar value) : low_(value), high_(value) {}
  explicit WideLanes(const Lanes<float, N>& narrow) : WideLanes(narrow.widened()) {}
  explicit operator Lanes<float, N>() const { return Lanes<float, N>::narrowed(low_, high_); }

  static WideLanes counting_from(int first) {
    return {Half::counting_from(first), Half::counting_from(first + N / 2)};
  }
  WideLanes first(int count) const { return {low_.first(count), high_.first(count - N / 2)}; }
  double sum() const { return (low_ + high_).sum(); }
  template <class Function>
  auto map(const Function& function) const {
    return joined(low_.map(function), high_.map(function));
  }

  friend WideLanes operator+(const WideLanes& a, const WideLanes& b) {
    return {a.low_ + b.low_, a.high_ + b.high_};
  }
  friend WideLanes operator-(const WideLanes& a, const WideLanes& b) {
    return {a.low_ - b.low_, a.high_ - b.high_};
  }
  friend WideLanes operator*(const WideLanes& a, const WideLanes& b) {
    return {a.low_ * b.low_, a.high_ * b.high_};
  }
  friend WideLanes operator/(const WideLanes& a, const WideLanes& b) {
    return {a.low_ / b.low_, a.high_ / b.high_};
  }
  friend WideLanes operator-(const WideLanes& a) { return {-a.low_, -a.high_}; }
  WideLanes& operator+=(const WideLanes& other) { return *this = *this + other; }

  friend bool all_equal(const WideLanes& a, const WideLanes& b) {
    return all_equal(a.low_, b.low_) && all_equal(a.high_, b.high_);
  }
  friend WideLanes where_negative(const WideLanes& test, const WideLanes& chosen,
                                  const WideLanes& other) {
    return {where_negative(test.low_, chosen.low_, other.low_),
            where_negative(test.high_, chosen.high_, other.high_)};
  }
  template <class Then, class Otherwise>
  friend auto if_less(const WideLanes& a, const WideLanes& b, const Then& then,
                      const Otherwise& otherwise) {
    return where_negative(a - b, then(), otherwise());
  }
  friend WideLanes inverse_or_zero(const WideLanes& x) { return where_negative(0 - x, 1 / x, 0); }
  friend WideLanes sqrt(const WideLanes& x) { return {sqrt(x.low_), sqrt(x.high_)}; }
  friend WideLanes exp(const WideLanes& x) { return {exp(x.low_), exp(x.high_)}; }

 private:
  WideLanes(const Half& low, const Half& high) : low_(low), high_(high) {}
  explicit WideLanes(const Array<Half, 2>& halves) : WideLanes(halves[0], halves[1]) {}

  template <int Count>
  static Array<WideLanes, Count> joined(const Array<Half, Count>& low,
                                        const Array<Half, Count>& high) {
    Array<WideLanes, Count> whole;
    for (int i = 0; i < Count; ++i) whole[i] = {low[i], high[i]};
    return whole;
  }

  Half low_, high_;
};

template <int N>
struct Widened<Lanes<float, N>> {
  using Type = WideLanes<N>;
};
template <int N>
struct Widened<WideLanes<N>> {
  using Type = WideLanes<N>;
};

}  // namespace whorl
