// Instantiates every kernel for every equation set, scheme and precision.
#include "solver/model/model.hpp"

#include "solver/kernels/equation_kernels.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/kernels/real_space_kernels.hpp"
#include "solver/kernels/spectrum_kernels.hpp"

namespace whorl {
namespace {

/// The numbers of a part's first field, component and product, and of the velocity's first
/// component, in the arrays of the whole problem.
struct Offsets {
  int field, component, product, velocity;
};

template <class Real, class Set>
void add_part(const Set& set, const ModeMap& modes, Offsets first, const Grid& grid,
              Model<Real>& model) {
  const double points_per_wave = grid.retained().points_per_wave();
  const MeanShear shear{grid.shear};
  const auto right_hand_side = [=, &modes](const Terms<Real>& all) {
    ForceTable<Real> forces = all.forces;
    if (forces.values.data != nullptr) forces.values = forces.values.from(first.component);
    return RightHandSide<Set, Real>{
        modes,
        set,
        {all.input.from(first.component), all.input.from(first.velocity),
         all.products.from(first.product), forces},
        shear};
  };
  const auto update = [=]<class StageType>(const Terms<Real>& terms, const Registers<Real>& all,
                                           const StageType& stage, double dt) {
    const int own = first.component;
    return Update<Set, Real, StageType>{
        right_hand_side(terms),
        {all.state.from(own), all.carry.from(own), all.result.from(own)},
        stage,
        dt};
  };
  model.parts.push_back(
      {first.field, first.product,
       [=](const Terms<Real>& terms, const Registers<Real>& all, const AnyStage& any, double dt) {
         return std::visit(
             [&](const auto& stage) { return LoopKernel(update(terms, all, stage, dt)); }, any);
       },
       [=](const Terms<Real>& terms, const Registers<Real>& all, const AnyStage& any, double dt,
           InPass<Real> how) {
         how.evaluation.earlier = how.evaluation.earlier.from(first.product);
         return std::visit(
             [&]<class StageType>(const StageType& stage) {
               return ModeKernel(
                   UpdateInPass<Set, Real, StageType>{update(terms, all, stage, dt), how});
             },
             any);
       },
       [=, &modes](Fields<Real> state) {
         return LoopKernel(Constrain<Set, Real>{modes, state.from(first.component)});
       }});
  model.mean_parts.push_back(
      {Set::mean_names.size(), Set::fields.size(),
       [=](const Terms<Real>& terms) {
         return LoopKernel(SumMeans<Set, Real>{right_hand_side(terms), points_per_wave});
       },
       [=](const Terms<Real>& terms, Shells shells) {
         return BinnedKernel(
             SumMeansByShell<Set, Real>{{right_hand_side(terms), points_per_wave}, shells});
       }});
}

template <class Real, class Set>
  requires EquationSet<Set, Real>
Model<Real> model_of(const Set& set, const Problem& problem, const ModeMap& modes) {
  const auto inputs = [=, &modes](Fields<Real> state, int input, GridShift<Real> shift) {
    constexpr int n_derived = Set::n_inputs - Set::n_components;
    if constexpr (n_derived > 0) {
      if (input >= Set::n_components && input < Set::n_inputs) {
        return shifted(LoadDerived<Set, Real>{modes, set, state, input - Set::n_components}, shift);
      }
    }
    return load_field(modes, state[input < Set::n_components ? input : input - n_derived], shift);
  };
  const Grid& grid = problem.grid;
  const Resolution<Real> resolution{convert<Real>(grid.cells_per_length()),
                                    static_cast<Real>(grid.largest_k2())};
  Model<Real> model;
  add_part(set, modes, {0, 0, 0, velocity_offset<Set>}, grid, model);
  model.means_need_products = Set::exchanges_nonlinearly;
  model.fields_with_advection_in_exchange = Set::exchanges_nonlinearly ? Set::fields.size() : 0;
  model.built_in = {
      inputs,
      PointKernel(Products<Set, Real>{set, resolution, static_cast<int>(problem.scalars.size())}),
      PointKernel(PlainProducts<IsotropicStress<Set>, Real>{}),
      [=, &modes](Fields<Real> state, Fields<Real> products, Fields<Real> result) {
        return LoopKernel(
            FindPressure<Set, Real>{modes, set, state, products, result, {grid.shear}});
      }};

  Offsets next{Set::fields.size(), Set::n_components, Set::n_products, velocity_offset<Set>};
  for (const NamedScalar& named : problem.scalars) {
    PassiveScalar scalar = named.scalar;
    scalar.damping = set.damping;
    model.has_driven_scalars |= scalar.has_linear_terms();
    add_part(scalar, modes, next, grid, model);
    next = {next.field + 1, next.component + 1, next.product + PassiveScalar::n_products,
            next.velocity};
  }
  return model;
}

}  // namespace

template <class Real>
Model<Real> make_model(const Problem& problem, const ModeMap& modes) {
  return std::visit([&](const auto& set) { return model_of<Real>(set, problem, modes); },
                    problem.equations);
}

template Model<float> make_model(const Problem&, const ModeMap&);
template Model<double> make_model(const Problem&, const ModeMap&);

}  // namespace whorl
