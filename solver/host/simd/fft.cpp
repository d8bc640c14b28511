// Chooses the radices of a length, and computes their twiddle factors.
#include "solver/host/simd/fft.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

namespace whorl::host::simd {
namespace {

/// Every round passes over the data once, so few rounds are best. Among equally many, small radices
/// are, because the points of a large butterfly do not fit in the registers.
int cost_of(const std::vector<int>& radices) {
  return 100 * static_cast<int>(radices.size()) + std::reduce(radices.begin(), radices.end());
}

/// Returns the cheapest radices up to `largest` whose product is `length`, in ascending order.
std::optional<std::vector<int>> factorised(int length, int largest) {
  if (length == 1) return std::vector<int>{};
  std::optional<std::vector<int>> best;
  for (int radix = largest; radix > 1; --radix) {
    if (length % radix != 0) continue;
    std::optional<std::vector<int>> radices = factorised(length / radix, radix);
    if (!radices) continue;
    radices->push_back(radix);
    if (!best || cost_of(*radices) < cost_of(*best)) best = radices;
  }
  return best;
}

/// Returns the radices from the top to the bottom. The top one is small, because its round also
/// loads or stores the lines. A length that needs fewer than two rounds gets radices of 1.
std::vector<int> radices_of(int length) {
  std::vector<int> radices = factorised(length, largest_radix).value();
  while (radices.size() < 2) radices.insert(radices.begin(), 1);
  return radices;
}

template <class Real>
std::vector<Complex<Real>> twiddles_of(int radix, int stride) {
  std::vector<Complex<Real>> twiddles;
  for (int j = 0; j < stride; ++j) {
    for (int k = 1; k < radix; ++k) {
      const long double angle = 2 * std::numbers::pi_v<long double> * j * k / radix / stride;
      twiddles.push_back({static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))});
    }
  }
  return twiddles;
}

}  // namespace

Blocks blocks_of(int length) {
  const int count = radices_of(length).front();
  const int each = length / count;
  // An odd gap keeps the points of a butterfly from competing for one set of the cache.
  return {count, each, each + 1 - each % 2};
}

template <class Real>
Fft<Real>::Fft(int length) : length_(length) {
  int stride = length;
  for (const int radix : radices_of(length)) {
    stride /= radix;
    const Complex<Real>* twiddles = twiddles_.emplace_back(twiddles_of<Real>(radix, stride)).data();
    if (rounds_.empty()) {
      rounds_.push_back({radix, stride, 1, blocks_of(length).gap, twiddles});
    } else {
      rounds_.push_back({radix, stride, block_length() / radix / stride, stride, twiddles});
    }
  }
}

template <class Real>
std::vector<int> Fft<Real>::places() const {
  std::vector<int> elements(length_);
  for (int i = 0; i < length_; ++i) {
    elements[i] = i / block_length() * top().gap + i % block_length();
  }
  return elements;
}

template <class Real>
std::vector<int> Fft<Real>::order_at_bottom() const {
  std::vector<int> order(length_);
  for (int position = 0; position < length_; ++position) {
    int weight = 1;
    for (const Round<Real>& round : rounds_) {
      order[position] += position / round.stride % round.radix * weight;
      weight *= round.radix;
    }
  }
  return order;
}

template class Fft<float>;
template class Fft<double>;

}  // namespace whorl::host::simd
