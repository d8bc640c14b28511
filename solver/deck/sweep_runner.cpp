// Compiles the inputs, the products and the means of each sweep, and runs the earlier sweeps.
#include "solver/deck/sweep_runner.hpp"

#include "solver/model/model.hpp"

namespace whorl::deck {
namespace {

using formula::Bank;

/// Returns the component of a bank that `modes` is, unless it has to be computed.
std::optional<formula::ModePart> as_component(const formula::ModeSymbols& mode,
                                              const formula::Symbol& modes) {
  const formula::Expression re = mode.graph()[modes.parts(mode.graph())[0]];
  if (re.op != formula::Op::variable || re.variable.kind != formula::Variable::Kind::mode) {
    return std::nullopt;
  }
  const formula::ModePart part = formula::ModePart::of(re.variable);
  return modes == mode.value(part.bank, part.component) ? std::optional(part) : std::nullopt;
}

}  // namespace

template <class Real>
SweepRunner<Real>::SweepRunner(const Resources<Real>& resources, const formula::Sweeps& sweeps)
    : resources_(resources),
      sweeps_(sweeps),
      mean_(resources.workspace.backend, 1),
      first_mode_(resources.workspace.backend, {1, 1, 1}) {
  const formula::System& system = resources.system;
  const formula::ModeSymbols& mode = resources.mode;
  for (const formula::Sweep& sweep : sweeps.all) {
    const bool is_last = &sweep == &sweeps.all.back();
    programs_.emplace_back();
    if (!is_last || !sweeps.ends_in_real_space) {
      programs_.back().products.emplace(resources.workspace.backend, system, mode.graph(),
                                        resources.grid, resources.workspace.layout, sweep,
                                        is_last ? sweeps.at_points : formula::Graph::zero);
    }
    for (const auto& [index, modes] : sweep.means) {
      const ModeProgram<Real> program(system, mode.graph(),
                                      {.sums = {select(mode.is_mean(), modes, 0)}});
      first_mode_.plan(program.loop(operands({}), moment_));
      programs_.back().means.emplace_back(index, program);
    }
    compile_inputs(sweep.inputs, programs_.back());
  }
}

/// A pipeline has a slot for each input, so one loop computes them all and reads the fields only
/// once. A sweep that ends in real space may have more inputs than there are slots.
template <class Real>
void SweepRunner<Real>::compile_inputs(const std::vector<formula::Symbol>& inputs,
                                       Programs& sweep) const {
  const auto compile = [&](const ModeFormulas& formulas) {
    ModeProgram<Real> program(resources_.system, resources_.mode.graph(), formulas);
    resources_.mode_loops.plan(program.loop(operands({}), moment_));
    return program;
  };
  ModeFormulas all;
  for (const formula::Symbol& modes : inputs) {
    const int number = static_cast<int>(sweep.inputs.size());
    Input& input = sweep.inputs.emplace_back(Input{as_component(resources_.mode, modes)});
    if (input.plain) continue;
    if (sweep.products) {
      input.slot = number;
      all.writes.push_back({Bank::fields, number, modes});
    } else {
      input.program = compile({{{Bank::fields, 0, modes}}});
    }
  }
  if (!all.writes.empty()) sweep.all_inputs = compile(all);
}

template <class Real>
void SweepRunner<Real>::plan() {
  Workspace<Real>& workspace = resources_.workspace;
  const GridShifts<Real>* const shifts = resources_.shifts;
  const auto sample_input = [&](Fields<Real> fields, int /*input*/, GridShift<Real> shift) {
    return load_field(workspace.modes.map(), fields[0], shift);
  };
  pipelines_.clear();
  for (Programs& sweep : programs_) {
    if (!sweep.products) continue;
    PointProgram<Real>& products = *sweep.products;
    pipelines_
        .emplace_back(workspace, resources_.profile, sample_input,
                      products.kernel({.is_sample = true}, {}), shifts)
        .vary([this, &sweep](Fields<Real> fields) { write_to_slots(sweep.all_inputs, fields); },
              [this, &sweep, &workspace](Fields<Real> fields, int input, GridShift<Real> shift) {
                return load_field(workspace.modes.map(), modes_of(sweep.inputs[input], fields),
                                  shift);
              },
              [this, &products, shifts](GridShift<Real> shift) {
                return products.kernel(
                    moment_, shifts != nullptr ? shifts->cells_of(shift) : Vec3<double>{});
              });
  }
}

template <class Real>
Complex<Real>* SweepRunner<Real>::last_input(int number, Fields<Real> fields) {
  const Input& input = programs_.back().inputs[number];
  write_to_slots(input.program, fields);
  return modes_of(input, fields);
}

template <class Real>
void SweepRunner<Real>::write_to_slots(const std::optional<ModeProgram<Real>>& program,
                                       Fields<Real> fields) {
  if (!program) return;
  ModeOperands<Real> to_slots = operands(fields);
  to_slots.written[static_cast<int>(Bank::fields)] = resources_.workspace.slots();
  resources_.profile.time(Phase::update,
                          [&] { resources_.mode_loops.run(program->loop(to_slots, moment_)); });
}

template <class Real>
Complex<Real>* SweepRunner<Real>::modes_of(const Input& input, Fields<Real> fields) const {
  if (!input.plain) return resources_.workspace.slots()[input.slot];
  return (input.plain->bank == Bank::stored ? stored_ : fields)[input.plain->component];
}

template <class Real>
void SweepRunner<Real>::set_time(double time) {
  moment_ = {.time = time,
             .means = std::vector<double>(sweeps_.n_means),
             .of_stage = std::vector<double>(strain_value + 1),
             .held = moment_.held};
  moment_.of_stage[strain_value] = resources_.workspace.modes.map().strain;
}

template <class Real>
void SweepRunner<Real>::prepare(Fields<Real> fields, double time) {
  set_time(time);
  for (std::size_t i = 0; i < programs_.size(); ++i) {
    find_means(programs_[i], fields);
    if (i + 1 < programs_.size()) {
      pipelines_[i].run_into(fields, stored_.from(sweeps_.all[i].first_stored));
    }
  }
}

template <class Real>
void SweepRunner<Real>::find_means(const Programs& sweep, Fields<Real> fields) {
  for (const auto& [index, program] : sweep.means) {
    first_mode_.run(program.loop(operands(fields), moment_), mean_.data());
    moment_.means[index] = resources_.ranks.sum(mean_.download().front());
  }
}

template <class Real>
ModeOperands<Real> SweepRunner<Real>::operands(Fields<Real> fields, Fields<Real> products) const {
  ModeOperands<Real> all{resources_.workspace.modes.map(), {1, false, false}};
  all.read[static_cast<int>(Bank::fields)] = fields;
  all.read[static_cast<int>(Bank::stored)] = stored_;
  all.read[static_cast<int>(Bank::products)] = products;
  return all;
}

template class SweepRunner<float>;
template class SweepRunner<double>;

}  // namespace whorl::deck
