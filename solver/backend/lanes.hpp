// Lanes is a SIMD vector of reals, each of which is called a lane. The butterflies of the FFT and
// the maths of a mode are written for any `Real`. With Lanes in that place, a CPU works on several
// lines or modes at once. A Complex of Lanes keeps the real parts in one vector and the imaginary
// parts in another, so its arithmetic never moves a value between lanes.
//
// Nothing here compares vectors. Where a function is compiled for a better instruction set than the
// rest of its file, GCC would do that one lane at a time.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "solver/kernels/coordinates.hpp"

namespace whorl {

/// The most modes that an update takes at once.
inline constexpr int most_mode_lanes = 16;

template <int N>
class WideLanes;

template <class Real, int N>
class Lanes {
 public:
  static constexpr int n_lanes = N;

  Lanes() = default;
  /// Copies `value` to every lane. It does so as an integer, for which GCC emits one instruction.
  /// A constant is copied as a real, because Clang 14 cannot cast a vector's bits at compile time.
  template <class Scalar>
    requires std::is_arithmetic_v<Scalar>
  constexpr Lanes(Scalar value)
      : Lanes(std::is_constant_evaluated()
                  ? Lanes(static_cast<Real>(value) - Vector{})
                  : from_bits(__builtin_bit_cast(Word, static_cast<Real>(value)) + Bits{})) {}

  /// These two convert between one vector of floats and two vectors of doubles.
  Array<Lanes<double, N / 2>, 2> widened() const {
    using Half = Lanes<double, N / 2>;
    const auto all = __builtin_convertvector(lanes_, typename Lanes<double, N>::Vector);
    return [&]<int... I>(Sequence<I...>) -> Array<Half, 2> {
      return {Half(__builtin_shufflevector(all, all, I...)),
              Half(__builtin_shufflevector(all, all, N / 2 + I...))};
    }(Half::each_lane);
  }
  template <class Half>
  static Lanes narrowed(const Half& low, const Half& high) {
    using Narrow = typename Lanes<Real, N / 2>::Vector;
    return [&]<int... I>(Sequence<I...>) {
      return Lanes(__builtin_shufflevector(__builtin_convertvector(low.lanes_, Narrow),
                                           __builtin_convertvector(high.lanes_, Narrow), I...));
    }(each_lane);
  }

  static Lanes counting_from(int first) {
    return Lanes(first) + [&]<int... I>(Sequence<I...>) { return Lanes(Vector{I...}); }(each_lane);
  }

  /// These two read and write N reals, which need not be aligned.
  static Lanes at(const void* first) {
    Vector lanes;
    std::memcpy(&lanes, first, sizeof(lanes));
    return Lanes(lanes);
  }
  void put(void* first) const { std::memcpy(first, &lanes_, sizeof(lanes_)); }

  /// Loads N complex numbers as they are usually stored, half of them from each of two places.
  static Complex<Lanes> from_pairs(const void* first_half, const void* second_half) {
    Lanes a = at(first_half);
    Lanes b = at(second_half);
    swap_parts(a, b);
    return {picked(a, b, [](int i) { return start_of_pair(i); }),
            picked(a, b, [](int i) { return start_of_pair(i) + 1; })};
  }
  static void to_pairs(const Complex<Lanes>& value, void* first_half, void* second_half) {
    Lanes a = picked(value.re, value.im, [](int i) { return source_of_pairs(i); });
    Lanes b = picked(value.re, value.im, [](int i) { return source_of_pairs(i) + part / 2; });
    swap_parts(a, b);
    a.put(first_half);
    b.put(second_half);
  }

  /// Loads the elements from i on of each field into the lanes.
  template <int Count>
  static Array<Complex<Lanes>, Count> load(Fields<Real> fields, Index i) {
    Array<Complex<Lanes>, Count> values;
    WHORL_UNROLLED
    for (int field = 0; field < Count; ++field) {
      values[field] = from_pairs(fields[field] + i, fields[field] + i + N / 2);
    }
    return values;
  }

  template <int Count>
  static void store(Fields<Real> fields, Index i, const Array<Complex<Lanes>, Count>& values) {
    WHORL_UNROLLED
    for (int field = 0; field < Count; ++field) {
      to_pairs(values[field], fields[field] + i, fields[field] + i + N / 2);
    }
  }

  /// Transposes a square matrix, by swapping ever larger blocks across its diagonal.
  template <int Block = 1>
  static void transpose(Array<Lanes, N>& rows) {
    if constexpr (Block < N) {
      WHORL_UNROLLED
      for (int row = 0; row < N; ++row) {
        if (row / Block % 2 == 1) continue;
        const Lanes a = rows[row];
        const Lanes b = rows[row + Block];
        rows[row] = picked(a, b, [](int i) { return i + i / Block % 2 * (N - Block); });
        rows[row + Block] =
            picked(a, b, [](int i) { return i + Block + i / Block % 2 * (N - Block); });
      }
      transpose<2 * Block>(rows);
    }
  }

  /// Applies `function`, which takes a Real and returns an Array of Reals, to each lane.
  template <class Function>
  auto map(const Function& function) const {
    return [&]<int... I>(Sequence<I...>) {
      const Array<decltype(function(Real{})), N> each{function(lanes_[I])...};
      Array<Lanes, std::remove_cvref_t<decltype(each[0])>::size()> results;
      for (int i = 0; i < results.size(); ++i) results[i] = Lanes(Vector{each[I][i]...});
      return results;
    }(each_lane);
  }

  /// Keeps the first `count` lanes, and sets the others to zero.
  Lanes first(int count) const { return where_negative(counting_from(-count), *this, 0); }

  Real sum() const {
    Real total = 0;
    for (int lane = 0; lane < N; ++lane) total += lanes_[lane];
    return total;
  }

  friend Lanes operator+(const Lanes& a, const Lanes& b) { return Lanes(a.lanes_ + b.lanes_); }
  friend Lanes operator-(const Lanes& a, const Lanes& b) { return Lanes(a.lanes_ - b.lanes_); }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return Lanes(a.lanes_ * b.lanes_); }
  friend Lanes operator/(const Lanes& a, const Lanes& b) { return Lanes(a.lanes_ / b.lanes_); }
  friend Lanes operator-(const Lanes& a) { return Lanes(-a.lanes_); }
  Lanes& operator+=(const Lanes& other) { return *this = *this + other; }

  /// Whether all lanes have the same bits. There is deliberately no `==`: an equation set that
  /// branched on one mode would be wrong for the others.
  friend bool all_equal(const Lanes& a, const Lanes& b) {
    const Bits different = a.bits() ^ b.bits();
    return [&]<int... I>(Sequence<I...>) { return (... && (different[I] == 0)); }(each_lane);
  }

  /// Takes each lane from `chosen` if that of `test` has its sign bit set, and else from `other`.
  friend Lanes where_negative(const Lanes& test, const Lanes& chosen, const Lanes& other) {
    const Bits mask = -(test.bits() >> (8 * sizeof(Real) - 1));
    return from_bits((chosen.bits() & mask) | (other.bits() & ~mask));
  }

  /// The two functions return Lanes, or an Array of them.
  template <class Then, class Otherwise>
  friend auto if_less(const Lanes& a, const Lanes& b, const Then& then,
                      const Otherwise& otherwise) {
    return where_negative(a - b, then(), otherwise());
  }

  friend Lanes inverse_or_zero(const Lanes& x) { return where_negative(0 - x, 1 / x, 0); }
  friend Lanes sqrt(const Lanes& x) {
    return x.map([](Real lane) { return Array<Real, 1>{std::sqrt(lane)}; })[0];
  }
  friend Lanes exp(const Lanes& x) {
    if constexpr (std::is_same_v<Real, double>) {
      return x.exponential();
    } else {
      return static_cast<Lanes>(exp(WideLanes<N>(x)));
    }
  }

  /// Computes exp(x) = 2^n exp(r), where n is the whole number nearest to x / log 2, from the
  /// Taylor series of exp(r). It is within one unit in the last place, and is 0 below x = -708
  /// and infinite above x = 709.
  Lanes exponential() const
    requires std::is_same_v<Real, double>
  {
    constexpr double rounder = 0x1.8p52;  // a sum with this is rounded, and has n in its last bits
    constexpr double log2_high = 0x1.62e42fefp-1;  // n times this is exact
    constexpr double log2_low = 0x1.473de6af278edp-34;
    const Lanes shifted = *this * (1 / (log2_high + log2_low)) + rounder;
    const Lanes n = shifted - rounder;
    const Lanes r = *this - n * log2_high - n * log2_low;

    constexpr int terms = 14;
    constexpr Array<double, terms> inverse_factorials = [] {
      Array<double, terms> values{1};
      for (int j = 1; j < terms; ++j) values[j] = values[j - 1] / j;
      return values;
    }();
    // The even and the odd terms are summed side by side, which halves the wait for the result.
    const Lanes r2 = r * r;
    Lanes even = inverse_factorials[terms - 2];
    Lanes odd = inverse_factorials[terms - 1];
    WHORL_UNROLLED
    for (int j = terms - 4; j >= 2; j -= 2) {
      even = even * r2 + inverse_factorials[j];
      odd = odd * r2 + inverse_factorials[j + 1];
    }
    const Lanes result =
        (1 + (r + r2 * (even + r * odd))) * from_bits((shifted.bits() + 1023) << 52U);
    // A NaN whose sign bit is set passes both tests, and the sum with infinity keeps it a NaN.
    return where_negative(709 - *this, *this + std::numeric_limits<double>::infinity(),
                          where_negative(*this + 708, 0, result));
  }

 private:
  template <class, int>
  friend class Lanes;

  template <int... I>
  using Sequence = std::integer_sequence<int, I...>;
  static constexpr std::make_integer_sequence<int, N> each_lane{};

  using Word = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  using Vector [[gnu::vector_size(N * sizeof(Real))]] = Real;
  using Bits [[gnu::vector_size(N * sizeof(Real))]] = Word;

  constexpr explicit Lanes(const Vector& lanes) : lanes_(lanes) {}

  Bits bits() const { return __builtin_bit_cast(Bits, lanes_); }
  static constexpr Lanes from_bits(const Bits& bits) {
    return Lanes(__builtin_bit_cast(Vector, bits));
  }

  /// Lane i of the result is number `Source{}(i)` among the lanes of `a` followed by those of `b`.
  template <class Source>
  static Lanes picked(const Lanes& a, const Lanes& b, Source /*source*/) {
    return [&]<int... I>(Sequence<I...>) {
      return Lanes(__builtin_shufflevector(a.lanes_, b.lanes_, Source{}(I)...));
    }(each_lane);
  }

  /// AVX2 shuffles quickly only within each half of a vector, so pairs are made and parted in two
  /// steps there. Other instruction sets take the whole vector as one part.
  static constexpr int part = sizeof(Vector) == 32 ? N / 2 : N;

  /// Swaps the second part of `a`, if it has one, with the first of `b`. It works in place, because
  /// GCC would pass a returned pair of vectors through memory.
  static void swap_parts(Lanes& a, Lanes& b) {
    if constexpr (part < N) {
      const Lanes firsts = picked(a, b, [](int i) { return i < part ? i : i + N - part; });
      b = picked(a, b, [](int i) { return i < part ? i + N - part : i + N; });
      a = firsts;
    }
  }
  /// These give the lanes for `picked` that part the pairs within each part, and that make them.
  static constexpr int start_of_pair(int i) {
    return i / part * part + 2 * i % part + 2 * (i % part) / part * N;
  }
  static constexpr int source_of_pairs(int i) { return i / part * part + i % part / 2 + i % 2 * N; }

  Vector lanes_;
};

template <class Number, int Count>
Array<Number, Count> where_negative(const Number& test, Array<Number, Count> chosen,
                                    const Array<Number, Count>& other) {
  WHORL_UNROLLED
  for (int i = 0; i < Count; ++i) chosen[i] = where_negative(test, chosen[i], other[i]);
  return chosen;
}

template <int N>
struct Widened<Lanes<double, N>> {
  using Type = Lanes<double, N>;
};

}  // namespace whorl
