// Defines the kernel that evaluates formulas on a chunk of real fields, for the diagnostics. As in
// deck_kernels.hpp, a GPU instantiates it with generated code, and a CPU uses only the operands.
#pragma once

#include "solver/kernels/deck_kernels.hpp"
#include "solver/kernels/real_space_kernels.hpp"

namespace whorl {

/// The chunk's first fields are the inputs, and the results are written after them.
template <class Real>
struct ChunkOperands : RealChunk<Real> {
  int first_result;
  Vec3<double> length;  ///< of the box
  const void* on_host;  ///< the program
  Array<Real, most_uniforms> uniforms;

  constexpr Real coordinate(Cell cell, int axis) const {
    return static_cast<Real>(this->indices(cell)[axis] * length[axis] / this->layout.n[axis]);
  }
};

/// What generated code sees of one point.
template <class Real>
struct ChunkAccess {
  const ChunkOperands<Real>& operands;
  Cell cell;

  Real& field(int number) const {
    return operands.fields.at(number, operands.index(cell.column, cell.row));
  }
  Real coordinate(int axis) const { return operands.coordinate(cell, axis); }
  Real uniform(int number) const { return operands.uniforms[number]; }
  void result(int number, Real value) const { field(operands.first_result + number) = value; }
};

template <class Code, class Real>
struct ChunkFormulas : ChunkOperands<Real> {
  void operator()(Cell cell) const {
    ChunkAccess<Real> point{*this, cell};
    if (this->holds(cell)) Code::run(point);
  }
};

}  // namespace whorl
