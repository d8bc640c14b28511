// Takes each amplitude of each field through a stage, in symbols. kernels/runge_kutta.hpp and
// kernels/etdrk4.hpp give the formulas of the schemes.
#include "solver/deck/stage_formulas.hpp"

#include "physics/shear.hpp"
#include "solver/deck/amplitudes.hpp"
#include "solver/problem/coefficients.hpp"

namespace whorl::deck {

static_assert(most_coefficients + 50 < most_uniforms, "a stage adds coefficients of its own");

namespace {

using formula::Bank;
using formula::Symbol;
using Symbols = std::vector<Symbol>;

/// The numbers of the variables of a stage. Times are in steps. Those from `further` on depend on
/// the scheme.
enum StageValue { zero, step, time_of_input, next_offset, is_last, further };

/// A new value is `state` u + `carry` c + `slope` N.
struct Mixture {
  Symbol state, carry, slope;

  Symbol of(const Symbol& u, const Symbol& c, const Symbol& n) const {
    return state * u + carry * c + slope * n;
  }
};

/// What a stage does to an amplitude with some decay rate.
struct StageRule {
  Mixture result, carry;
  std::optional<Mixture> state;

  /// The stage's part in the integral of the amplitude over the step is [0] input + [1] N. That in
  /// the integral of its square is [0] |u|^2 + [1] u.N + [2] |N|^2 + [3] |result|^2.
  Array<Symbol, 2> in_integral;
  Array<Symbol, 4> in_square;

  /// A mean shear changes the rate during a step. The rule then holds for the rate that the mode
  /// has this long after the stage's input, and the slope must make up the difference.
  Symbol time_of_rate{};
  Symbol time_of_rate_of_result{};
};

class Rules {
 public:
  Rules(const DeckEquations& equations, std::span<const double> known)
      : equations_(equations), mode_(equations.mode()), known_(known) {}

  Symbol value(int number) const {
    if (number > step && !known_.empty()) return mode_(mode_.graph().number(known_[number]));
    return mode_(mode_.graph().variable(formula::Variable::Kind::of_stage, number));
  }

  Symbol time_to_result() const { return value(next_offset) * dt_; }

  /// The variables are those of a Stage, in the order of `stage_values`.
  StageRule runge_kutta(const Symbol& decay) const {
    const auto given = [&](int number) { return value(further + number); };
    const Symbol until_now = exp(-mean_rate(decay, -given(6) * dt_) * (given(6) * dt_));
    const Symbol until_next = exp(-mean_rate(decay, time_to_result()) * time_to_result());
    const auto mixture = [&](int first) {
      return Mixture{until_next * until_now * given(first), until_next * given(first + 1),
                     until_next * (given(first + 2) * dt_)};
    };
    return {mixture(3),
            mixture(0),
            std::nullopt,
            {given(7) * dt_, 0},
            {given(8) * dt_, 0, 0, given(9) * dt_},
            0,
            time_to_result()};
  }

  /// The variables say which of the four stages it is. The budget's quadrature heeds only the real
  /// part of the rate. For a pure oscillation it is Simpson's rule.
  StageRule etdrk4(const Symbol& present_decay) const {
    const Symbol time_of_rate = time_of_fastest_decay(present_decay);
    const Symbol decay = equations_.after(time_of_rate, present_decay);
    const Array<Symbol, 4> is{value(further), value(further + 1), value(further + 2),
                              value(further + 3)};
    const EtdFactors<Symbol> f = etd_factors(decay * dt_);
    const Symbol is_early = is[0] + is[1];
    StageRule rule{
        {is_early * f.half_decay() + is[2], is[3],
         dt_ * ((is_early + 2 * is[2]) * f.q() + is[3] * f.f3())},
        {is[1] * f.decay(), is[1] * f.f1() + is[2], dt_ * (is[0] + 2 * (is[1] + is[2]) * f.f2())},
        Mixture{f.decay(), f.q() * (f.half_decay() - 1), 0},
        {},
        {},
        time_of_rate,
        time_of_rate};

    const EtdFactors<Symbol> damped = etd_factors(real(decay) * dt_);
    const EtdQuadrature<Symbol> quadrature{damped};
    const Array<Symbol, 2> mean = quadrature.first_in_mean();
    const Array<Symbol, 3> square = if_less(
        damped.z, 1e-4, [] { return Array<Symbol, 3>{1.0 / 6, 0, 0}; },
        [&] { return 1 / damped.z * quadrature.first_in_dissipation(); });
    Symbol of_input = is[0] * mean[0];
    Symbol of_result;
    for (int stage = 2; stage <= 4; ++stage) {
      of_input += is[stage - 1] * quadrature.weight(stage);
      of_result += is[stage - 2] * quadrature.weight(stage);
    }
    const Symbol first = is[0] * dt_;
    rule.in_integral = {dt_ * of_input, first * dt_ * mean[1]};
    rule.in_square = {first * square[0], first * dt_ * square[1], first * dt_ * dt_ * square[2],
                      dt_ * of_result};
    return rule;
  }

 private:
  /// The mean of a rate between the stage's input and some `time` later.
  Symbol mean_rate(const Symbol& rate, const Symbol& time) const {
    if (!equations_.is_sheared()) return rate;
    return 0.5 * (equations_.after(gauss_node(0) * time, rate) +
                  equations_.after(gauss_node(1) * time, rate));
  }

  /// The time from the stage's input to that end of the step at which a mode decays faster.
  Symbol time_of_fastest_decay(const Symbol& rate) const {
    if (!equations_.is_sheared()) return 0;
    const Symbol start = -value(time_of_input) * dt_;
    const Symbol end = start + dt_;
    return select(
        of_reals(formula::Op::less, equations_.after(start, rate), equations_.after(end, rate)),
        end, start);
  }

  const DeckEquations& equations_;
  const formula::ModeSymbols& mode_;
  std::span<const double> known_;
  Symbol dt_ = value(step);
};

/// The stage of one field.
class FieldStage {
 public:
  FieldStage(const DeckEquations& equations, int field, bool is_etdrk4, const KnownStage& known)
      : equations_(equations),
        mode_(equations.mode()),
        equation_(equations.system().equations[field]),
        amplitudes_(equations, field),
        rules_(equations, known.values) {
    const DeckEquations::Rate& rate = equations.rates()[field];
    const Symbols u = amplitudes_.of(Bank::state);
    const Symbols c = amplitudes_.of(Bank::carry);
    const Symbols input = amplitudes_.of(Bank::fields);
    const Symbols force = amplitudes_.of(known.may_be_forced ? force_on(mode_, equation_)
                                                             : Symbols(equation_.size()));
    const Symbols slope = amplitudes_.of(rate.slope);
    const Symbols exchange = amplitudes_.of(rate.exchange);
    const Symbols of_shear = amplitudes_.of(rate.of_shear);
    const Symbols subgrid = amplitudes_.of(rate.subgrid);

    // Amplitudes with one rate have the same weights in the budget, so their products are summed
    // first.
    for (int first = 0, end = 0; first < amplitudes_.size(); first = end) {
      const Symbol decay = amplitudes_.decay(first);
      const StageRule rule = is_etdrk4 ? rules_.etdrk4(decay) : rules_.runge_kutta(decay);
      Array<Symbol, 4> squares{};
      Symbol with_input;  // the sum of integral conj(input)
      for (; end < amplitudes_.size() && amplitudes_.decay(end) == decay; ++end) {
        const Symbol n = slope[end] + force[end] + of_shear[end] + excess(rule, decay) * input[end];
        const Symbol& result = result_.emplace_back(rule.result.of(u[end], c[end], n));
        carry_.push_back(rule.carry.of(u[end], c[end], n));
        if (rule.state) state_.push_back(rule.state->of(u[end], c[end], n));
        squares = squares + Array<Symbol, 4>{inner(u[end], u[end]), inner(u[end], n), inner(n, n),
                                             inner(result, result)};
        const Symbol integral = rule.in_integral[0] * input[end] + rule.in_integral[1] * n;
        injected += inner(integral, force[end]);
        exchanged += inner(integral, exchange[end]);
        produced += inner(integral, of_shear[end]);
        with_input += integral * conj(input[end]);
        of_terms += inner(integral, slope[end] - exchange[end] - subgrid[end]);
        of_subgrid += inner(integral, subgrid[end]);
      }
      const auto loss_at = [&](const Symbol& share) {
        return loss(rule, real(share), squares) - inner(with_input, excess(rule, share));
      };
      const Symbol by_terms = amplitudes_.decay_by_terms(first);
      // The last term lets a result that is not finite show in the sum, even where nothing decays.
      dissipated += loss_at(decay - by_terms) + rules_.value(zero) * squares[3];
      of_terms = of_terms - loss_at(by_terms);
    }
    for (Symbol* sum : {&dissipated, &injected, &exchanged, &produced, &of_terms, &of_subgrid}) {
      *sum = amplitudes_.weight() * *sum;
    }
  }

  /// The projection keeps round-off from building up in the divergence, where nothing removes it.
  /// Under a mean shear, the results within a step have a divergence that belongs to the scheme, so
  /// only the last is projected.
  Symbols result() const {
    Symbols components = amplitudes_.components(result_);
    if (equation_.kind != formula::FieldKind::solenoidal) return components;
    if (!equations_.is_sheared()) return mode_.solenoidal(components);

    const auto later = [&](const Symbol& of_k) {
      return equations_.after(rules_.time_to_result(), of_k);
    };
    Symbol along;
    for (int axis = 0; axis < 3; ++axis) along += later(mode_.k(axis)) * components[axis];
    along = rules_.value(is_last) * later(mode_.inverse_k2()) * along;
    for (int axis = 0; axis < 3; ++axis) components[axis] += -along * later(mode_.k(axis));
    return components;
  }

  void add_writes(std::vector<ModeFormulas::Write>& writes) const {
    const auto add = [&](Bank bank, const Symbols& components) {
      for (int i = 0; i < equation_.size(); ++i) {
        writes.push_back({bank, equation_.first_component + i, components[i]});
      }
    };
    add(Bank::carry, amplitudes_.components(carry_));
    if (!state_.empty()) add(Bank::state, amplitudes_.components(state_));
    add(Bank::fields, result());
  }

  Symbol dissipated, injected, exchanged, produced, of_terms, of_subgrid;

 private:
  /// By how much the rate for which a rule holds exceeds the present one.
  Symbol excess(const StageRule& rule, const Symbol& rate) const {
    const Symbol assumed = equations_.after(rule.time_of_rate, rate);
    return assumed == rate ? 0 : assumed - rate;
  }

  /// The stage's part in the integral of a real rate times the square of some amplitudes.
  Symbol loss(const StageRule& rule, const Symbol& rate, const Array<Symbol, 4>& squares) const {
    Symbol square;
    for (int i = 0; i < 3; ++i) square += rule.in_square[i] * squares[i];
    return equations_.after(rule.time_of_rate, rate) * square +
           equations_.after(rule.time_of_rate_of_result, rate) * (rule.in_square[3] * squares[3]);
  }

  const DeckEquations& equations_;
  const formula::ModeSymbols& mode_;
  const formula::Equation& equation_;
  Amplitudes amplitudes_;
  Rules rules_;
  Symbols result_, carry_, state_;
};

/// Returns the inputs of the last sweep for the values that the fields have some `time` later.
Symbols inputs_for(const DeckEquations& equations, const Symbols& fields, const Symbol& time) {
  formula::Graph& graph = equations.mode().graph();
  Symbols inputs;
  for (const Symbol& present : equations.sweeps().all.back().inputs) {
    const Symbol input = equations.after(time, present);
    const auto parts =
        graph.replaced(input.parts(graph), [&](formula::Node node) -> std::optional<formula::Node> {
          if (!graph.depends(node, formula::on_fields)) return node;
          if (graph[node].op != formula::Op::variable) return std::nullopt;
          const formula::ModePart part = formula::ModePart::of(graph[node].variable);
          return fields[part.component].parts(graph).at(part.is_imaginary ? 1 : 0);
        });
    inputs.emplace_back(graph, parts[0], parts[1]);
  }
  return inputs;
}

}  // namespace

bool gives_next_inputs(const DeckEquations& equations) {
  formula::Graph& graph = equations.mode().graph();
  const auto is_steady = [&](const Symbol& input) {
    return std::ranges::none_of(input.parts(graph), [&](formula::Node part) {
      return graph.depends(part, formula::on_time);
    });
  };
  const std::vector<formula::Sweep>& sweeps = equations.sweeps().all;
  return sweeps.size() == 1 && std::ranges::all_of(sweeps.back().inputs, is_steady);
}

ModeFormulas stage_formulas(const DeckEquations& equations, bool is_etdrk4,
                            const KnownStage& known) {
  ModeFormulas formulas;
  Symbols results;
  Symbols further;
  for (int field = 0; const formula::Equation& equation : equations.system().equations) {
    const FieldStage stage(equations, field++, is_etdrk4, known);
    stage.add_writes(formulas.writes);
    std::ranges::copy(stage.result(), std::back_inserter(results));
    formulas.sums.insert(formulas.sums.end(),
                         {stage.dissipated, stage.injected, stage.exchanged, stage.produced});
    if (!equation.terms.empty()) further.push_back(stage.of_terms);
    if (!equation.subgrid.empty()) further.push_back(-stage.of_subgrid);
  }
  std::ranges::copy(further, std::back_inserter(formulas.sums));
  // The self-test of a fused update compares its outputs, so it has at least one.
  formulas.outputs =
      gives_next_inputs(equations)
          ? inputs_for(equations, results, Rules(equations, known.values).time_to_result())
          : Symbols{results.front()};
  formulas.n_products = static_cast<int>(equations.sweeps().all.back().products.size());
  formulas.n_components = static_cast<int>(results.size());
  return formulas;
}

std::vector<double> stage_values(const AnyStage& stage, double dt) {
  const auto shared = [&](const auto& any) {
    return std::vector<double>{0, dt, any.time, any.next_offset, any.is_last() ? 1.0 : 0.0};
  };
  std::vector<double> values = std::visit(shared, stage);
  if (const auto* rk = std::get_if<Stage>(&stage)) {
    values.insert(values.end(),
                  {rk->carry.state, rk->carry.carry, rk->carry.slope, rk->result.state,
                   rk->result.carry, rk->result.slope, rk->state_offset, rk->budget.input,
                   rk->budget.state, rk->budget.result});
    return values;
  }
  values.resize(further + etdrk4_stages.size());
  values.at(further + std::get<EtdStage>(stage).number - 1) = 1;
  return values;
}

}  // namespace whorl::deck
