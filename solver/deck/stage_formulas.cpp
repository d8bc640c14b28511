// Takes each amplitude of each field through a stage, in symbols. kernels/runge_kutta.hpp and
// kernels/etdrk4.hpp give the formulas of the schemes.
#include "solver/deck/stage_formulas.hpp"

#include "solver/deck/amplitudes.hpp"
#include "solver/problem/coefficients.hpp"

namespace whorl::deck {

static_assert(most_coefficients + 50 < most_uniforms, "a stage adds coefficients of its own");

namespace {

using formula::Bank;
using formula::Symbol;
using Symbols = std::vector<Symbol>;

/// The numbers of the variables of a stage. Those from `further` on depend on the scheme.
enum StageValue { zero, step, further };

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
};

class Rules {
 public:
  Rules(const formula::ModeSymbols& mode, std::span<const double> known)
      : mode_(mode), known_(known) {}

  Symbol value(int number) const {
    if (number >= further && !known_.empty()) return mode_(mode_.graph().number(known_[number]));
    return mode_(mode_.graph().variable(formula::Variable::Kind::of_stage, number));
  }

  /// The variables are those of a Stage, in the order of `stage_values`.
  StageRule runge_kutta(const Symbol& decay) const {
    const auto given = [&](int number) { return value(further + number); };
    const Symbol until_now = exp(-decay * (given(6) * dt_));
    const Symbol until_next = exp(-decay * (given(7) * dt_));
    const auto mixture = [&](int first) {
      return Mixture{until_next * until_now * given(first), until_next * given(first + 1),
                     until_next * (given(first + 2) * dt_)};
    };
    return {mixture(3),
            mixture(0),
            std::nullopt,
            {given(8) * dt_, 0},
            {given(9) * dt_, 0, 0, given(10) * dt_}};
  }

  /// The variables say which of the four stages it is. The budget's quadrature heeds only the real
  /// part of the rate. For a pure oscillation it is Simpson's rule.
  StageRule etdrk4(const Symbol& decay) const {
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
        {}};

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
  const formula::ModeSymbols& mode_;
  std::span<const double> known_;
  Symbol dt_ = value(step);
};

/// The stage of one field.
class FieldStage {
 public:
  FieldStage(const DeckEquations& equations, int field, bool is_etdrk4,
             std::span<const double> known)
      : mode_(equations.mode()),
        equation_(equations.system().equations[field]),
        amplitudes_(equations, field) {
    const DeckEquations::Rate& rate = equations.rates()[field];
    const Symbols u = amplitudes_.of(Bank::state);
    const Symbols c = amplitudes_.of(Bank::carry);
    const Symbols input = amplitudes_.of(Bank::fields);
    const Symbols force = amplitudes_.of(force_on(mode_, equation_));
    const Symbols slope = amplitudes_.of(rate.slope);
    const Symbols exchange = amplitudes_.of(rate.exchange);
    const Rules rules(mode_, known);

    // Amplitudes with one rate have the same weights in the budget, so their products are summed
    // first.
    for (int first = 0, end = 0; first < amplitudes_.size(); first = end) {
      const Symbol decay = amplitudes_.decay(first);
      const StageRule rule = is_etdrk4 ? rules.etdrk4(decay) : rules.runge_kutta(decay);
      Array<Symbol, 4> squares{};
      for (; end < amplitudes_.size() && amplitudes_.decay(end) == decay; ++end) {
        const Symbol n = slope[end] + force[end];
        const Symbol& result = result_.emplace_back(rule.result.of(u[end], c[end], n));
        carry_.push_back(rule.carry.of(u[end], c[end], n));
        if (rule.state) state_.push_back(rule.state->of(u[end], c[end], n));
        squares = squares + Array<Symbol, 4>{inner(u[end], u[end]), inner(u[end], n), inner(n, n),
                                             inner(result, result)};
        const Symbol integral = rule.in_integral[0] * input[end] + rule.in_integral[1] * n;
        injected += inner(integral, force[end]);
        exchanged += inner(integral, exchange[end]);
        of_terms += inner(integral, slope[end] - exchange[end]);
      }
      Symbol square;
      for (int i = 0; i < 4; ++i) square += rule.in_square[i] * squares[i];
      const Symbol by_terms = real(amplitudes_.decay_by_terms(first));
      // The last term lets a result that is not finite show in the sum, even where nothing decays.
      dissipated += (real(decay) - by_terms) * square + rules.value(zero) * squares[3];
      of_terms = of_terms - by_terms * square;
    }
    for (Symbol* sum : {&dissipated, &injected, &exchanged, &of_terms}) {
      *sum = amplitudes_.weight() * *sum;
    }
  }

  /// The projection keeps round-off from building up in the divergence, where nothing removes it.
  Symbols result() const {
    const Symbols components = amplitudes_.components(result_);
    return equation_.kind == formula::FieldKind::solenoidal ? mode_.solenoidal(components)
                                                            : components;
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

  Symbol dissipated, injected, exchanged, of_terms;

 private:
  const formula::ModeSymbols& mode_;
  const formula::Equation& equation_;
  Amplitudes amplitudes_;
  Symbols result_, carry_, state_;
};

/// Returns the inputs of the last sweep for other values of the fields.
Symbols inputs_for(const DeckEquations& equations, const Symbols& fields) {
  formula::Graph& graph = equations.mode().graph();
  Symbols inputs;
  for (const Symbol& input : equations.sweeps().all.back().inputs) {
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
                            std::span<const double> known) {
  ModeFormulas formulas;
  Symbols results;
  Symbols of_terms;
  for (int field = 0; const formula::Equation& equation : equations.system().equations) {
    const FieldStage stage(equations, field++, is_etdrk4, known);
    stage.add_writes(formulas.writes);
    std::ranges::copy(stage.result(), std::back_inserter(results));
    formulas.sums.insert(formulas.sums.end(), {stage.dissipated, stage.injected, stage.exchanged});
    if (!equation.terms.empty()) of_terms.push_back(stage.of_terms);
  }
  std::ranges::copy(of_terms, std::back_inserter(formulas.sums));
  // The self-test of a fused update compares its outputs, so it has at least one.
  formulas.outputs =
      gives_next_inputs(equations) ? inputs_for(equations, results) : Symbols{results.front()};
  formulas.n_products = static_cast<int>(equations.sweeps().all.back().products.size());
  formulas.n_components = static_cast<int>(results.size());
  return formulas;
}

std::vector<double> stage_values(const AnyStage& stage, double dt) {
  if (const auto* rk = std::get_if<Stage>(&stage)) {
    return {0,
            dt,
            rk->carry.state,
            rk->carry.carry,
            rk->carry.slope,
            rk->result.state,
            rk->result.carry,
            rk->result.slope,
            rk->state_offset,
            rk->next_offset,
            rk->budget.input,
            rk->budget.state,
            rk->budget.result};
  }
  std::vector<double> values{0, dt, 0, 0, 0, 0};
  values.at(further + std::get<EtdStage>(stage).number - 1) = 1;
  return values;
}

}  // namespace whorl::deck
