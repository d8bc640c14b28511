#include "app/simulation/formula_cache.hpp"

#include <algorithm>

#include "app/settings/diagnostic_formulas.hpp"
#include "core/text.hpp"
#include "formula/mistake.hpp"
#include "solver/planning/footprint.hpp"

namespace whorl {
namespace {

constexpr std::size_t most_kept_formulas = 32;

formula::Tensor value_of_formula(DiagnosticFormulas& formulas, const std::string& text) {
  try {
    return formulas.translate(text);
  } catch (const formula::Mistake& mistake) {
    throw BadInput("{}", mistake.shown_in(text));
  }
}

bool exceeds(const Room& wanted, const Room& idle) {
  return wanted.inputs > idle.inputs || wanted.products > idle.products ||
         wanted.scratch > idle.scratch;
}

/// A formula with memory of its own takes about as much as a solver for it would, less the fields.
void check_memory_for(const std::shared_ptr<const DiagnosticPlan>& plan, const Problem& problem,
                      const Launch& launch, double bytes_of_fields) {
  Problem wider = problem;
  wider.diagnostics = plan;
  wider.needs_real_space = true;
  const bool on_gpu = launch.device.is_gpu();
  const double needed = footprint(wider, launch.ranks, on_gpu) - bytes_of_fields;
  const double left = launch.available - footprint(problem, launch.ranks, on_gpu);
  if (needed <= left) return;
  throw BadInput(
      "the formula needs about {} of memory per rank, and only {} is free; evaluate it in parts",
      readable_bytes(needed), readable_bytes(left));
}

}  // namespace

const PreparedFormula& FormulaCache::prepare(const Communicator& ranks, const std::string& text,
                                             const Settings& settings, const Launch& launch,
                                             const Integrator& integrator) {
  if (const auto found = std::ranges::find(recent_, text, &PreparedFormula::text);
      found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
    return recent_.front();
  }

  DiagnosticFormulas formulas(settings.vocabulary, settings.problem);
  const formula::Tensor value = value_of_formula(formulas, text);
  const std::vector<formula::Node> nodes = value.real_components();
  formulas.add({.kind = Diagnostic::Kind::sample, .of = nodes});
  const std::shared_ptr<const DiagnosticPlan> plan = formulas.plan();
  const bool is_uniform = std::ranges::all_of(
      nodes, [&](formula::Node node) { return plan->system().graph.is_uniform(node); });

  // Only one formula at a time keeps fields of its own.
  const bool has_own_memory = exceeds(plan->room(), idle_room(settings.problem));
  if (has_own_memory) {
    const auto n_components = static_cast<int>(integrator.equations().components.size());
    const std::size_t bytes = integrator.engine().memory->bytes({0, n_components}).size();
    check_memory_for(plan, settings.problem, launch, ranks.max(static_cast<double>(bytes)));
    recent_.remove_if([](const PreparedFormula& other) { return other.has_own_memory; });
  }
  if (recent_.size() == most_kept_formulas) recent_.pop_back();
  recent_.push_front({text, value.rank, value.is_complex, is_uniform,
                      component_names_of("value", value), has_own_memory,
                      integrator.diagnostics().prepare(plan)});
  return recent_.front();
}

}  // namespace whorl
