#include "tests/support/direct_terms.hpp"

#include <numbers>

namespace whorl {
namespace {

Spectrum with_conjugates(const Spectrum& half) {
  Spectrum whole = half;
  for (const auto& [m, a] : half) {
    if (m[0] > 0) whole[{-m[0], -m[1], -m[2]}] = {conj(a[0]), conj(a[1]), conj(a[2])};
  }
  return whole;
}

/// At each retained k, the sum over p + q = k of `term(a(p), b(q), q)`.
template <class Term>
Spectrum convolution(const Grid& grid, const Spectrum& a, const Spectrum& b, const Term& term) {
  const Spectrum whole_a = with_conjugates(a);
  Spectrum result;
  for (const auto& [q, b_q] : with_conjugates(b)) {
    const Triple k_q = wavevector(grid, q);
    for (const auto& [p, a_p] : whole_a) {
      const ModeNumbers k{p[0] + q[0], p[1] + q[1], p[2] + q[2]};
      if (k[0] < 0 || !is_retained(grid, k)) continue;
      const Amplitude value = term(a_p, b_q, k_q);
      Amplitude& sum = result[k];
      for (int c = 0; c < 3; ++c) sum[c] += value[c];
    }
  }
  return result;
}

/// At each retained k, the sum over p + q = k + (w_x n_x, w_y n_y, w_z n_z), for integers w that
/// are not all zero, of exp(2 pi i w.shift) `term(a(p), b(q), k)`.
template <class Term>
Spectrum aliases(const Grid& grid, Vec3<double> shift, const Spectrum& a, const Spectrum& b,
                 const Term& term) {
  const Spectrum whole_a = with_conjugates(a);
  Spectrum result;
  for (const auto& [q, b_q] : with_conjugates(b)) {
    for (const auto& [p, a_p] : whole_a) {
      ModeNumbers k{};
      ModeNumbers w{};
      for (int axis = 0; axis < 3; ++axis) {
        const int sum = p[axis] + q[axis];
        if (2 * std::abs(sum) > grid.n[axis]) w[axis] = sum > 0 ? 1 : -1;
        k[axis] = sum - w[axis] * grid.n[axis];
      }
      if (w == ModeNumbers{} || k[0] < 0 || !is_retained(grid, k)) continue;
      const double turns = w[0] * shift[0] + w[1] * shift[1] + w[2] * shift[2];
      const std::complex<double> phase = std::polar(1.0, 2 * std::numbers::pi * turns);
      const Amplitude value = term(a_p, b_q, wavevector(grid, k));
      Amplitude& sum = result[k];
      for (int c = 0; c < 3; ++c) sum[c] += phase * value[c];
    }
  }
  return result;
}

/// -i (a.k) b
Amplitude transport_term(const Amplitude& a, const Amplitude& b, const Triple& k) {
  const auto rate = std::complex<double>{0, -1} * (a[0] * k[0] + a[1] * k[1] + a[2] * k[2]);
  return {rate * b[0], rate * b[1], rate * b[2]};
}

Amplitude cross_term(const Amplitude& a, const Amplitude& b, const Triple& /*k*/) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// -(u.grad) f
Spectrum advection(const Grid& grid, const Spectrum& u, const Spectrum& f) {
  return convolution(grid, u, f, transport_term);
}

Spectrum cross_product(const Grid& grid, const Spectrum& left, const Spectrum& right) {
  return convolution(grid, left, right, cross_term);
}

/// -(u.grad) c - G.u
Spectrum scalar_terms(const Grid& grid, const Spectrum& u, const Spectrum& c, Vec3<double> g) {
  Spectrum terms = advection(grid, u, c);
  for (const auto& [m, a] : u) terms[m][0] -= g[0] * a[0] + g[1] * a[1] + g[2] * a[2];
  return terms;
}

}  // namespace

Spectrum uniform_field(Vec3<double> value) {
  return {{ModeNumbers{}, Amplitude{value[0], value[1], value[2]}}};
}

FieldSet direct_terms(const Problem& problem, const FieldSet& fields) {
  const Grid& grid = problem.grid;
  const Spectrum& u = fields.at(0);
  const Spectrum omega = uniform_field(part_of<NavierStokes>(problem)->rotation);
  FieldSet terms{added(advection(grid, u, u), -2, cross_product(grid, omega, u))};

  if (const auto* mhd = part_of<Mhd>(problem)) {
    const auto* hall = part_of<HallMhd>(problem);
    const Spectrum whole_field = added(fields.at(1), 1, uniform_field(mhd->mean_field));
    const Spectrum j = curl_of(grid, fields.at(1));
    const Spectrum electrons = added(u, hall != nullptr ? -hall->hall_length : 0, j);
    terms[0] = added(terms[0], 1, cross_product(grid, j, whole_field));
    terms.push_back(curl_of(grid, cross_product(grid, electrons, whole_field)));
  }
  if (const auto* buoyant = part_of<Boussinesq>(problem)) {
    for (const auto& [m, theta] : fields.at(1)) terms[0][m][2] += theta[0];
    terms.push_back(scalar_terms(grid, u, fields.at(1), {0, 0, buoyant->stratification}));
  }
  for (const NamedScalar& named : problem.scalars) {
    terms.push_back(scalar_terms(grid, u, fields.at(terms.size()), named.scalar.mean_gradient));
  }

  terms[0] = projected(grid, terms[0]);
  for (Spectrum& field : terms) field.erase(ModeNumbers{});
  return terms;
}

FieldSet aliased_terms(const Problem& problem, const FieldSet& fields, Vec3<double> shift) {
  const Grid& grid = problem.grid;
  const Spectrum& u = fields.at(0);
  FieldSet terms{aliases(grid, shift, u, u, transport_term)};

  if (part_of<Mhd>(problem) != nullptr) {
    const auto* hall = part_of<HallMhd>(problem);
    const Spectrum& b = fields.at(1);
    const Spectrum electrons = added(u, hall != nullptr ? -hall->hall_length : 0, curl_of(grid, b));
    terms[0] = added(terms[0], -1, aliases(grid, shift, b, b, transport_term));
    terms.push_back(curl_of(grid, aliases(grid, shift, electrons, b, cross_term)));
  }
  while (terms.size() < fields.size()) {
    terms.push_back(aliases(grid, shift, u, fields.at(terms.size()), transport_term));
  }
  terms[0] = projected(grid, terms[0]);
  return terms;
}

}  // namespace whorl
