// Connects the programs of a deck's equations to the solver's arrays.
#include "solver/deck/deck_model.hpp"

#include "solver/deck/mean_formulas.hpp"
#include "solver/kernels/mean_kernels.hpp"

namespace whorl::deck {
namespace {

constexpr int place_of(formula::Bank bank) { return static_cast<int>(bank); }

template <class Real>
Buffer<Complex<Real>> give_storage(SweepRunner<Real>& runner, const formula::Sweeps& sweeps,
                                   const Workspace<Real>& workspace) {
  const Index size = workspace.modes.field_size();
  const Buffer<Complex<Real>> stored(workspace.backend, sweeps.n_stored * size);
  runner.store_in({stored.data(), size});
  return stored;
}

}  // namespace

template <class Real>
struct DeckModel<Real>::Pressure {
  Profile untimed;
  SweepRunner<Real> sweeps;
  Buffer<Complex<Real>> stored;
  ModeProgram<Real> program;

  Pressure(const Resources<Real>& all, const formula::Sweeps& plan)
      : untimed(all.workspace.backend),
        sweeps({all.ranks, all.grid, all.system, all.mode, all.workspace, all.mode_loops, untimed,
                all.shifts},
               plan),
        stored(give_storage(sweeps, plan, all.workspace)),
        program(all.system, all.mode.graph(), {{{formula::Bank::fields, 0, plan.results[0][0]}}}) {
    all.workspace.backend.compile_ahead([&] { sweeps.plan(); });
    sweeps.plan();
  }
};

template <class Real>
DeckModel<Real>::DeckModel(const Resources<Real>& resources, const Problem& problem,
                           double fastest_rate)
    : resources_(resources),
      equations_(*problem.deck),
      has_room_for_pressure_(problem.needs_pressure),
      fastest_rate_(fastest_rate),
      rates_(resources, equations_.sweeps()),
      stored_(give_storage(rates_, equations_.sweeps(), resources.workspace)) {
  if (const std::optional<formula::Sweeps>& sweeps = equations_.held()) {
    stored_for_held_ =
        give_storage(held_.emplace(resources, *sweeps), *sweeps, resources.workspace);
  }
}

/// A built-in set keeps its own kernels for the means that it names.
template <class Real>
Model<Real> DeckModel<Real>::model(const Problem& problem) {
  Model<Real> model{.parts = {updating_part()}, .means_need_products = true};
  int fields_of_set = 0;
  if (!equations_.is_custom()) {
    const Model<Real> built_in = make_model<Real>(problem, resources_.workspace.modes.map());
    const typename Model<Real>::MeanPart set = built_in.mean_parts.front();
    fields_of_set = set.n_fields;
    model.fields_with_advection_in_exchange = built_in.fields_with_advection_in_exchange;
    model.mean_parts.push_back(
        {set.n_means, 0,
         [set](const Terms<Real>& terms) { return set.sum({terms.input, terms.velocity, {}, {}}); },
         [set](const Terms<Real>& terms, Shells shells) {
           return set.sum_by_shell({terms.input, terms.velocity, {}, {}}, shells);
         }});
  }
  for (int field = 0; field < std::ssize(equations_.rates()); ++field) {
    model.mean_parts.push_back(mean_part(field, field >= fields_of_set));
  }
  model.prepare = [this](Fields<Real> fields, double time) { rates_.prepare(fields, time); };
  model.find_pressure = [this](auto... arguments) { find_pressure(arguments...); };
  if (held_) model.hold = [this](Fields<Real> fields, double time) { return hold(fields, time); };
  return model;
}

template <class Real>
double DeckModel<Real>::hold(Fields<Real> fields, double time) {
  SweepRunner<Real>& sweeps = held_.value();
  sweeps.prepare(fields, time);
  const formula::System& system = equations_.system();
  const double value = system.graph.evaluate(
      equations_.held().value().all.back().products,
      [&](formula::Variable variable) { return sweeps.moment().value_of(system, variable); })[0];
  rates_.hold(value);
  return value;
}

template <class Real>
typename Model<Real>::Part DeckModel<Real>::updating_part() {
  const bool can_go_on = gives_next_inputs(equations_);
  const ModeProgram<Real> projection(equations_.system(), equations_.mode().graph(),
                                     projection_formulas(equations_));
  // An update without products is a sample, for planning.
  return {0, 0,
          [this](const Terms<Real>& terms, const Registers<Real>& registers, const AnyStage& stage,
                 double dt) {
            return update(stage, terms)
                .loop(operands(terms, registers, stage),
                      moment(stage, dt, terms.products.data == nullptr));
          },
          [this, can_go_on](const Terms<Real>& terms, const Registers<Real>& registers,
                            const AnyStage& stage, double dt, InPass<Real> how) {
            const bool is_sample = terms.products.data == nullptr;
            ModeOperands<Real> all = operands(terms, registers, stage);
            how.goes_on = how.goes_on && (can_go_on || is_sample);
            static_cast<InPass<Real>&>(all) = how;
            return update(stage, terms).in_pass(all, moment(stage, dt, is_sample));
          },
          [this, projection](Fields<Real> state) {
            ModeOperands<Real> all = rates_.operands(state);
            all.written[place_of(formula::Bank::fields)] = state;
            return projection.loop(all, {});
          }};
}

template <class Real>
typename Model<Real>::MeanPart DeckModel<Real>::mean_part(int field, bool with_named_means) const {
  const formula::Equation& equation = equations_.system().equations[field];
  const int n_means = !with_named_means ? 0 : equation.is_velocity() ? 4 : 2;
  const ModeProgram<Real> program(
      equations_.system(), equations_.mode().graph(),
      mean_formulas(equations_, resources_.grid, field, with_named_means));
  return {n_means, 1,
          [this, program](const Terms<Real>& terms) {
            return program.loop(operands(terms), rates_.moment());
          },
          [this, program](const Terms<Real>& terms, Shells shells) {
            ModeOperands<Real> all = operands(terms);
            all.shells = shells;
            return program.by_shell(all, rates_.moment());
          }};
}

/// A GPU has one program for all stages of a scheme, which it compiles once. A CPU pays for every
/// instruction, so each stage gets a program without the terms that vanish in it.
template <class Real>
const ModeProgram<Real>& DeckModel<Real>::update(const AnyStage& stage, const Terms<Real>& terms) {
  const auto program_for = [&](const KnownStage& known) -> ModeProgram<Real>& {
    const std::pair key{stage.index(), known};
    if (!updates_.contains(key)) {
      updates_.try_emplace(
          key, equations_.system(), equations_.mode().graph(),
          stage_formulas(equations_, std::holds_alternative<EtdStage>(stage), known));
    }
    return updates_.at(key);
  };
  const ModeProgram<Real>& general = program_for({});
  if (!resources_.workspace.backend.is_host()) return general;
  ModeProgram<Real>& own =
      program_for({stage_values(stage, 0), terms.forces.values.data != nullptr});
  own.use_plans_of(general);
  return own;
}

/// A sample takes a step that is short enough for no mode to grow much.
template <class Real>
Moment DeckModel<Real>::moment(const AnyStage& stage, double dt, bool is_sample) const {
  Moment now = is_sample ? Moment{.is_sample = true} : rates_.moment();
  now.of_stage = stage_values(stage, is_sample ? 1 / std::max(fastest_rate_, 1.0) : dt);
  return now;
}

template <class Real>
ModeOperands<Real> DeckModel<Real>::operands(const Terms<Real>& terms) const {
  ModeOperands<Real> all = rates_.operands(terms.input, terms.products);
  all.forces = terms.forces;
  return all;
}

template <class Real>
ModeOperands<Real> DeckModel<Real>::operands(const Terms<Real>& terms,
                                             const Registers<Real>& registers,
                                             const AnyStage& stage) const {
  using enum formula::Bank;
  ModeOperands<Real> all = operands(terms);
  all.written[place_of(fields)] = registers.result;
  const auto connect = [&](const auto& any) {
    if (any.reads_state()) all.read[place_of(state)] = registers.state;
    if (any.reads_carry()) all.read[place_of(carry)] = registers.carry;
    if (any.overwrites_state()) all.written[place_of(state)] = registers.state;
    if (any.writes_carry()) all.written[place_of(carry)] = registers.carry;
  };
  std::visit(connect, stage);
  return all;
}

template <class Real>
void DeckModel<Real>::find_pressure(Fields<Real> state, double time, Fields<Real> spare,
                                    Fields<Real> result) {
  if (!equations_.pressure() || !has_room_for_pressure_) {
    throw Failure(
        "the pressure of a deck's equations needs a solenoidal u, and Problem::needs_pressure");
  }
  if (!pressure_) pressure_ = std::make_shared<Pressure>(resources_, *equations_.pressure());
  pressure_->sweeps.prepare(state, time);
  ModeOperands<Real> all =
      pressure_->sweeps.operands(state, pressure_->sweeps.last_pipeline().run(state, spare));
  all.written[place_of(formula::Bank::fields)] = result;
  resources_.mode_loops.run(pressure_->program.loop(all, pressure_->sweeps.moment()));
}

template class DeckModel<float>;
template class DeckModel<double>;

}  // namespace whorl::deck
