#include "tests/support/spectrum.hpp"

#include <algorithm>
#include <numbers>
#include <random>

namespace whorl {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// A mode with mx > 0 stands for its conjugate too.
double multiplicity(ModeNumbers m) { return m[0] > 0 ? 2 : 1; }

}  // namespace

bool is_retained(const Grid& grid, ModeNumbers m) {
  const long long points = 1LL * grid.n[0] * grid.n[1] * grid.n[2];
  long long largest = 0;
  long long sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (2 * std::abs(m[axis]) >= grid.n[axis]) return false;
    // |m_i| / n_i, times the number of points.
    const long long scaled =
        1LL * std::abs(m[axis]) * grid.n[(axis + 1) % 3] * grid.n[(axis + 2) % 3];
    largest = std::max(largest, scaled);
    sum += scaled * scaled;
  }
  if (grid.truncation == Truncation::cube) return 3 * largest < points;
  if (grid.truncation == Truncation::half) return 4 * largest < points;
  return 9 * sum < (grid.truncation == Truncation::sphere ? 1 : 2) * points * points;
}

Spectrum truncated(const Grid& grid, Spectrum u) {
  std::erase_if(u, [&](const auto& mode) { return !is_retained(grid, mode.first); });
  return u;
}

Triple wavevector(const Grid& grid, ModeNumbers m) {
  return {two_pi * m[0] / grid.length[0], two_pi * m[1] / grid.length[1],
          two_pi * m[2] / grid.length[2]};
}

double wavenumber(const Grid& grid, ModeNumbers m) {
  const Triple k = wavevector(grid, m);
  return std::hypot(k[0], k[1], k[2]);
}

Spectrum projected(const Grid& grid, Spectrum u) {
  for (auto& [m, a] : u) {
    if (m == ModeNumbers{}) continue;
    const Triple k = wavevector(grid, m);
    const auto along =
        (k[0] * a[0] + k[1] * a[1] + k[2] * a[2]) / (k[0] * k[0] + k[1] * k[1] + k[2] * k[2]);
    for (int c = 0; c < 3; ++c) a[c] -= along * k[c];
  }
  return u;
}

Spectrum curl_of(const Grid& grid, Spectrum u) {
  constexpr std::complex<double> i{0, 1};
  for (auto& [m, a] : u) {
    const Triple k = wavevector(grid, m);
    a = {i * (k[1] * a[2] - k[2] * a[1]), i * (k[2] * a[0] - k[0] * a[2]),
         i * (k[0] * a[1] - k[1] * a[0])};
  }
  return u;
}

Spectrum added(Spectrum a, std::complex<double> factor, const Spectrum& b) {
  for (const auto& [m, amplitude] : b) {
    Amplitude& sum = a[m];
    for (int c = 0; c < 3; ++c) sum[c] += factor * amplitude[c];
  }
  return a;
}

Spectrum random_field(const Grid& grid, unsigned seed) {
  std::mt19937 engine(seed);
  // The standard fixes an engine's numbers, but not a distribution's.
  const auto draw = [&] { return static_cast<double>(engine()) * 0x1p-31 - 1; };

  Spectrum u;
  for_each_point(grid, [&](std::array<int, 3> i) {
    const ModeNumbers m{i[0], i[1] - grid.n[1] / 2, i[2] - grid.n[2] / 2};
    if (!is_retained(grid, m)) return;
    for (int c = 0; c < 3; ++c) {
      const std::complex<double> value{draw(), draw()};
      u[m][c] += value;
      if (m[0] == 0) u[{0, -m[1], -m[2]}][c] += std::conj(value);
    }
  });
  return added({}, 1 / std::sqrt(2 * energy(u)), u);
}

Spectrum random_flow(const Grid& grid, unsigned seed) {
  return projected(grid, random_field(grid, seed));
}

Spectrum random_scalar(const Grid& grid, unsigned seed) {
  Spectrum c = random_field(grid, seed);
  for (auto& [m, a] : c) a = {a[0], 0, 0};
  return c;
}

Spectrum random_jets(const Grid& grid) {
  Spectrum u;
  for (const auto& [m, a] : random_field(grid)) {
    if (m[2] == 0) u[m][2] = a[2];
  }
  return u;
}

bool is_hermitian(const Spectrum& u) {
  return std::ranges::all_of(u, [&](const auto& mode) {
    const auto& [m, a] = mode;
    return m[0] > 0 || u.at({0, -m[1], -m[2]}) == Amplitude{conj(a[0]), conj(a[1]), conj(a[2])};
  });
}

Triple value_at(const Grid& grid, const Spectrum& u, std::array<int, 3> i) {
  Triple value{};
  for (const auto& [m, a] : u) {
    double turns = 0;
    for (int axis = 0; axis < 3; ++axis) {
      turns += static_cast<double>(m[axis] * i[axis] % grid.n[axis]) / grid.n[axis];
    }
    const std::complex<double> wave = std::polar(multiplicity(m), two_pi * turns);
    for (int c = 0; c < 3; ++c) value[c] += (a[c] * wave).real();
  }
  return value;
}

double energy(const Spectrum& u) {
  double sum = 0;
  for (const auto& [m, a] : u) {
    sum += multiplicity(m) * (std::norm(a[0]) + std::norm(a[1]) + std::norm(a[2]));
  }
  return sum / 2;
}

double relative_error(const Spectrum& actual, const Spectrum& expected) {
  return std::sqrt(energy(added(actual, -1, expected)) / energy(expected));
}

}  // namespace whorl
