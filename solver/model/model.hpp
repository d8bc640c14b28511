// An equation set and its passive scalars, as the functors that a solver runs. Nothing past this
// point knows a set's type.
#pragma once

#include <functional>
#include <vector>

#include "solver/backend/backend.hpp"
#include "solver/kernels/update_kernels.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

template <class Real>
struct Model {
  /// The set, or one scalar. Each function takes the arrays of the whole state.
  struct Part {
    int first_field, first_product, n_fields, n_means;
    std::function<LoopKernel(const Terms<Real>&, const Registers<Real>&, const AnyStage&,
                             double dt)>
        update;
    std::function<ModeKernel(const Terms<Real>&, const Registers<Real>&, const AnyStage&, double dt,
                             InPass<Real>)>
        update_in_pass;
    std::function<LoopKernel(const Terms<Real>&)> sum_means;
    std::function<BinnedKernel(const Terms<Real>&, Shells)> sum_means_by_shell;
    std::function<LoopKernel(Fields<Real> state)> constrain;
  };

  std::vector<Part> parts;  ///< the set comes first
  std::function<Load(Fields<Real> state, int input)> inputs;
  PointKernel products;
  bool exchanges_nonlinearly;  ///< and so whether a survey needs the products

  PointKernel isotropic_stress;
  /// Turns `result` from the isotropic stress into the pressure.
  std::function<LoopKernel(Fields<Real> state, Fields<Real> products, Fields<Real> result)>
      pressure;

  bool has_driven_scalars = false;  ///< whose updates read the velocity
};

template <class Real>
Model<Real> make_model(const Problem& problem, const ModeMap& modes);

}  // namespace whorl
