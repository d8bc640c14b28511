// This file turns the formulas that are to be measured into a DiagnosticPlan. They come from
// [diagnostics], from the definitions in snapshots and slices, or from a program that runs whorl.
#pragma once

#include <memory>

#include "formula/translator.hpp"
#include "io/deck/keys.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

class DiagnosticFormulas {
 public:
  /// Both arguments must outlive this object.
  DiagnosticFormulas(const formula::Vocabulary& vocabulary, const Problem& problem);
  DiagnosticFormulas(const DiagnosticFormulas&) = delete;
  DiagnosticFormulas& operator=(const DiagnosticFormulas&) = delete;

  /// Throws a formula::Mistake.
  formula::Tensor translate(std::string_view text);
  /// The names of the vocabulary that the formulas so far have used.
  const std::set<std::string>& used_names() const { return translator_.used_names(); }

  /// Returns the diagnostic's number in the plan.
  int add(Diagnostic diagnostic);
  /// Returns null if nothing has been added. Throws BadInput if a formula is beyond a limit.
  std::shared_ptr<const DiagnosticPlan> plan() const;

 private:
  const Problem& problem_;
  formula::System system_;
  formula::Translator translator_;
  std::vector<Diagnostic> diagnostics_;
};

/// Returns nothing if the formula has a mistake, which is then blamed on `key`.
std::optional<formula::Tensor> translated(Reading& reading, DiagnosticFormulas& formulas,
                                          const std::string& key, const std::string& text);

/// Names the real components of a value: NAME, NAME_x or NAME_xy, and with _re and _im after those
/// if it is complex.
std::vector<std::string> component_names_of(const std::string& name, const formula::Tensor& value);

}  // namespace whorl
