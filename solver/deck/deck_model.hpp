// Presents a deck's own equations as a Model, so that the stepper and the diagnostics treat them
// like a built-in set.
#pragma once

#include "solver/deck/stage_formulas.hpp"
#include "solver/deck/sweep_runner.hpp"
#include "solver/model/model.hpp"
#include "solver/problem/deck_equations.hpp"

namespace whorl::deck {

template <class Real>
class DeckModel {
 public:
  /// `fastest_rate` is that of the exact parts.
  DeckModel(const Resources<Real>& resources, const Problem& problem, double fastest_rate);
  DeckModel(const DeckModel&) = delete;
  DeckModel& operator=(const DeckModel&) = delete;

  /// The model's functions use this object.
  Model<Real> model(const Problem& problem);

  /// Plans the transforms, and returns the pipeline that forms the model's products.
  Pipeline<Real>& plan() {
    if (held_) held_->plan();
    rates_.plan();
    return rates_.last_pipeline();
  }

 private:
  ModeOperands<Real> operands(const Terms<Real>& terms) const;
  ModeOperands<Real> operands(const Terms<Real>& terms, const Registers<Real>& registers,
                              const AnyStage& stage) const;
  Moment moment(const AnyStage& stage, double dt, bool is_sample) const;
  const ModeProgram<Real>& update(const AnyStage& stage, const Terms<Real>& terms);

  typename Model<Real>::Part updating_part();
  typename Model<Real>::MeanPart mean_part(int field, bool with_named_means) const;
  double hold(Fields<Real> fields, double time);
  void find_pressure(Fields<Real> state, double time, Fields<Real> spare, Fields<Real> result);

  Resources<Real> resources_;
  const DeckEquations& equations_;
  bool has_room_for_pressure_;
  double fastest_rate_;
  SweepRunner<Real> rates_;
  Buffer<Complex<Real>> stored_;  ///< the products of its earlier sweeps
  /// The same two for the value that is held through a step, if there is one.
  std::optional<SweepRunner<Real>> held_;
  std::optional<Buffer<Complex<Real>>> stored_for_held_;
  /// By the kind of stage, and what the program knows of it.
  std::map<std::pair<std::size_t, KnownStage>, ModeProgram<Real>> updates_;

  struct Pressure;
  std::shared_ptr<Pressure> pressure_;  ///< made when it is first needed
};

extern template class DeckModel<float>;
extern template class DeckModel<double>;

}  // namespace whorl::deck
