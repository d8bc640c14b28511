// A Tensor is the value of a formula: a scalar, a vector or a tensor of rank 2, real or complex.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "formula/complex.hpp"

namespace whorl::formula {

struct Tensor {
  int rank = 0;
  std::vector<ComplexNode> parts{{}};  ///< 1, 3 or 9. T_ij is at 3 i + j.
  /// Whether it was made from anything complex. sqrt(-1 + 0 * i) is i, but sqrt(-1) is undefined.
  bool is_complex = false;
  /// Whether it is a vector that is known to be free of divergence, and to have only retained
  /// modes.
  bool is_solenoidal = false;

  static Tensor scalar(Node node) { return {0, {{node}}}; }
  static Tensor zeros(int rank) {
    return {rank, std::vector<ComplexNode>(rank == 0 ? 1 : rank == 1 ? 3 : 9)};
  }

  bool has_imaginary_part() const { return !std::ranges::all_of(parts, &ComplexNode::is_real); }
  bool is_scalar_zero() const { return rank == 0 && parts[0] == ComplexNode{}; }
  const char* shape() const { return rank == 0 ? "a scalar" : rank == 1 ? "a vector" : "a tensor"; }

  /// Lists the real part of each component, followed by its imaginary part if it is complex.
  std::vector<Node> real_components() const {
    std::vector<Node> components;
    for (const ComplexNode part : parts) {
      components.push_back(part.re);
      if (is_complex) components.push_back(part.im);
    }
    return components;
  }

  /// Returns a tensor of the same kind with `change` applied to each part.
  template <class Change>
  Tensor mapped(const Change& change) const {
    Tensor result{rank, parts, is_complex};
    for (ComplexNode& part : result.parts) part = change(part);
    return result;
  }
};

}  // namespace whorl::formula
