// Defines the kernels of `whorl bench`. One fills the fields with noise, and one takes their
// fingerprint. Both go by the mode numbers, so they give the same in any layout and on any ranks.
#pragma once

#include "solver/kernels/mode_map.hpp"
#include "solver/kernels/self_test_kernels.hpp"

namespace whorl {

/// The retained modes of some components.
template <class Real>
struct BenchModes : ModeMap {
  Fields<Real> fields;
  int components;
  /// If this is not zero, a field is the full output of a 3D real transform of so many points, as
  /// in the textbook solver.
  Vec3<int> full{};

  Index place(Cell cell) const {
    if (full[0] == 0) return index(cell);
    const Vec3<int> m = numbers(cell);
    const Index row = Index{(m[2] + full[2]) % full[2]} * full[1] + (m[1] + full[1]) % full[1];
    return row * (full[0] / 2 + 1) + m[0];
  }
};

/// Sets real, divergence-free fields that are as strong at the cut-off as anywhere. Components are
/// filled in threes, as vectors. A scalar takes one component of such a vector.
template <class Real>
struct FillBenchModes : BenchModes<Real> {
  double amplitude;

  void operator()(Cell cell) const {
    if (!this->retains(cell)) return;
    for (int first = 0; first < this->components; first += 3) {
      const Vec3Hat<double> value = vector(first / 3, this->numbers(cell));
      for (int i = 0; i < 3 && first + i < this->components; ++i) {
        this->fields.at(first + i, this->place(cell)) = static_cast<Complex<Real>>(value[i]);
      }
    }
  }

  Vec3Hat<double> vector(int field, Vec3<int> m) const {
    const bool mirrored = m[0] == 0 && (m[1] < 0 || (m[1] == 0 && m[2] < 0));
    Hash hash = mirrored ? hash_of(field, 0, -m[1], -m[2]) : hash_of(field, m[0], m[1], m[2]);
    Vec3Hat<double> value{};
    for (int i = 0; i < 3; ++i, hash = mix(mix(hash))) {
      value[i] = {uniform(hash), (mirrored ? -1 : 1) * uniform(mix(hash))};
    }
    const Mode<double> k = make_mode<double>(m, this->k_unit);
    return (k.k2 > 0 ? amplitude : 0) * solenoidal(k, value);
  }
};

template <class Real>
struct FingerprintBenchModes : BenchModes<Real> {
  Fingerprint operator()(Cell cell) const {
    Fingerprint sums{};
    if (!this->retains(cell)) return sums;
    const Vec3<int> m = this->numbers(cell);
    for (int component = 0; component < this->components; ++component) {
      const Complex<Real> value = this->fields.at(component, this->place(cell));
      const Hash hash = hash_of(component, m[0], m[1], m[2]);
      sums = sums + fingerprint(hash, value.re) + fingerprint(hash >> 32U, value.im);
    }
    return sums;
  }
};

}  // namespace whorl
