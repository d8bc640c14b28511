#include "app/settings/diagnostic_formulas.hpp"

#include "formula/mistake.hpp"

namespace whorl {

DiagnosticFormulas::DiagnosticFormulas(const formula::Vocabulary& vocabulary,
                                       const Problem& problem)
    : problem_(problem),
      translator_(system_.graph, vocabulary, formula::Translator::Parameters::as_variables) {}

formula::Tensor DiagnosticFormulas::translate(std::string_view text) {
  return translator_.value(text, formula::Context::equation);
}

int DiagnosticFormulas::add(Diagnostic diagnostic) {
  diagnostics_.push_back(std::move(diagnostic));
  return static_cast<int>(diagnostics_.size()) - 1;
}

std::shared_ptr<const DiagnosticPlan> DiagnosticFormulas::plan() const {
  using enum formula::FieldKind;
  if (diagnostics_.empty()) return nullptr;
  const EquationDescription equations = describe_equations(problem_);
  formula::System system{system_.graph, translator_.parameters(), {}};
  for (const FieldDescription& field : equations.fields) {
    const formula::FieldKind kind = field.is_solenoidal  ? solenoidal
                                    : field.is_vector()  ? vector
                                    : field.is_complex() ? complex
                                                         : scalar;
    system.equations.push_back({field.name, kind, field.first_component, !field.is_from_deck, {}});
  }
  return std::make_shared<DiagnosticPlan>(std::move(system), diagnostics_, problem_.grid, equations,
                                          idle_room(problem_));
}

std::optional<formula::Tensor> translated(Reading& reading, DiagnosticFormulas& formulas,
                                          const std::string& key, const std::string& text) {
  try {
    return formulas.translate(text);
  } catch (const formula::Mistake& mistake) {
    if (mistake.is_consequence) {
      reading.consequences.emplace_back(key, mistake.shown_in(text));
    } else {
      reading.blame(key, key + ": " + mistake.shown_in(text));
    }
    return std::nullopt;
  }
}

std::vector<std::string> component_names_of(const std::string& name, const formula::Tensor& value) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < value.parts.size(); ++i) {
    std::string own = name + (value.rank > 0 ? "_" : "");
    if (value.rank == 2) own += "xyz"[i / 3];
    if (value.rank > 0) own += "xyz"[i % 3];
    names.push_back(value.is_complex ? own + "_re" : own);
    if (value.is_complex) names.push_back(own + "_im");
  }
  return names;
}

}  // namespace whorl
