// Wraps an equation set and its passive scalars as the kernels that a solver runs. This erases the
// set's C++ type, so the code that uses a Model is the same for all equations.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "solver/backend/backend.hpp"
#include "solver/kernels/update_kernels.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

/// Returns `load` as the load of an inverse z transform, on the shifted grid if there is one.
template <class Map, class Real>
Load shifted(const Map& load, GridShift<Real> shift) {
  return shift.factors.data != nullptr ? Load(ShiftedLoad<Map, Real>{load, shift}) : Load(load);
}

/// The same for the modes of a stored field.
template <class Real>
Load load_field(const ModeMap& modes, Complex<Real>* field, GridShift<Real> shift) {
  const ZMap<Real> map{modes, field, 1};
  return modes.layout.is_ragged() ? shifted(map, shift) : Load(BoxLoad<Real>{map});
}

template <class Real>
struct Model {
  /// The kernels of the equation set, or of one passive scalar. Each function takes the arrays of
  /// the whole state, and picks out the part's own components.
  struct Part {
    int first_field, first_product;
    std::function<LoopKernel(const Terms<Real>&, const Registers<Real>&, const AnyStage&,
                             double dt)>
        update;
    std::function<ModeKernel(const Terms<Real>&, const Registers<Real>&, const AnyStage&, double dt,
                             InPass<Real>)>
        update_in_pass;
    std::function<LoopKernel(Fields<Real> state)> constrain;
  };

  /// Kernels whose sums are `n_means` named means, and then the Balance of each of `n_fields`
  /// fields.
  struct MeanPart {
    int n_means, n_fields;
    std::function<LoopKernel(const Terms<Real>&)> sum;
    std::function<BinnedKernel(const Terms<Real>&, Shells)> sum_by_shell;
  };

  std::vector<Part> parts;  ///< the equation set, followed by the scalars
  std::vector<MeanPart> mean_parts{};
  /// Whether the box means need the products, as they do if the nonlinear term moves energy between
  /// fields.
  bool means_need_products = false;
  /// The number of fields, from the first on, whose exchange of energy includes their advection.
  int fields_with_advection_in_exchange = 0;
  /// Whether a scalar has a mean gradient, so that its update reads the velocity's modes.
  bool has_driven_scalars = false;

  /// What a built-in set needs in real space.
  struct RealSpaceKernels {
    /// Returns the load of the inverse z transform for one input of the products.
    std::function<Load(Fields<Real> state, int input, GridShift<Real> shift)> inputs;
    PointKernel products;
    /// Forms the isotropic part of the stress, which `products` omits and the pressure needs.
    PointKernel isotropic_stress;
    /// Returns the kernel that replaces the isotropic stress in `result` with the pressure.
    std::function<LoopKernel(Fields<Real> state, Fields<Real> products, Fields<Real> result)>
        pressure;
  };
  std::optional<RealSpaceKernels> built_in{};

  /// A deck's equations have these two instead. `prepare` must be called before each evaluation of
  /// the products. `find_pressure` needs `spare` as a Pipeline does.
  std::function<void(Fields<Real> fields, double time)> prepare{};
  std::function<void(Fields<Real> state, double time, Fields<Real> spare, Fields<Real> result)>
      find_pressure{};
  /// If the equations hold a value through a step, this finds it, keeps it for the evaluations that
  /// follow, and returns it. It overwrites the workspace.
  std::function<double(Fields<Real> fields, double time)> hold{};
};

/// The model of the built-in set and the passive scalars. It reads `modes` whenever it makes a
/// kernel, because the strain of a sheared box changes, so `modes` must outlive it.
template <class Real>
Model<Real> make_model(const Problem& problem, const ModeMap& modes);
template <class Real>
Model<Real> make_model(const Problem& problem, const ModeMap&& modes) = delete;

}  // namespace whorl
