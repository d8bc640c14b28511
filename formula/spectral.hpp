// Writes the spectral operators as filters of real components, and recognises the products that
// have a second form with fewer transforms.
#pragma once

#include "core/grid.hpp"
#include "formula/symmetry.hpp"
#include "formula/tensor.hpp"

namespace whorl::formula {

/// The caller has checked the ranks of the operands.
class SpectralOperators {
 public:
  using Triple = std::array<Node, 3>;

  SpectralOperators(Graph& graph, const Grid& grid);

  /// This is 0 along an axis that is not active.
  Node wavenumber(int axis);
  Node k_squared() { return graph_.variable(Variable::Kind::k_squared); }

  Tensor derivative(const Tensor& f, int axis);
  Tensor grad(const Tensor& f);  ///< grad(u)_ij = d_i u_j
  Tensor div(const Tensor& f);   ///< div(T)_j = d_i T_ij
  Tensor curl(const Tensor& v);
  Tensor lap(const Tensor& f);
  Tensor inv_lap(const Tensor& f);
  Tensor truncate(const Tensor& f);
  Tensor project(const Tensor& v);
  Tensor filter(const Tensor& f, ComplexNode g);

  /// Whether `v` is provably a real vector without divergence, and with only retained modes.
  bool is_solenoidal(const Tensor& v);

  /// `written` is dot(v, g). If v is solenoidal and g is grad(f), this offers div(v f) beside it.
  Node with_flux_form(Node written, const Tensor& v, const Triple& g);
  /// `written` is cross(a, b). If b is solenoidal and a is its curl, or the other way round, this
  /// offers the divergence of a stress beside it.
  Tensor with_stress_form(Tensor written, const Tensor& a, const Tensor& b);

 private:
  Node filtered(Node f, ComplexNode factor);
  Tensor filtered(const Tensor& f, ComplexNode factor);
  Node derivative(Node f, int axis) { return filtered(f, {Graph::zero, wavenumber(axis)}); }
  Node divergence_of_flux(const Tensor& v, Node f);
  /// Returns the f of which `node` would be a derivative, or 0 if it is no filter.
  Node differentiated(Node node);
  bool has_only_retained_modes(Node node);

  Graph& graph_;
  ComplexArithmetic complex_;
  FactorSymmetry symmetry_;
  Vec3<int> cut_;
  std::vector<bool> is_retained_;  ///< what has_only_retained_modes has found, for each node
};

}  // namespace whorl::formula
