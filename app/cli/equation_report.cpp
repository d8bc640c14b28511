#include "app/cli/equation_report.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "formula/printer.hpp"

namespace whorl {
namespace {

/// Replaces each run of spaces and line breaks by one space, so that the text fits in a comment.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  const auto repeats =
      std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; });
  text.erase(repeats.begin(), repeats.end());
  return text;
}

std::string factor_text(const DeckEquations& equations, const formula::Symbol& factor) {
  const auto [re, im] = factor.parts(equations.mode().graph());
  std::string real_part = to_text(equations.system(), re);
  if (im == formula::Graph::zero) return real_part;
  const std::string imaginary_part = fmt::format("i * ({})", to_text(equations.system(), im));
  return re == formula::Graph::zero ? imaginary_part : real_part + " + " + imaginary_part;
}

std::string exact_part_text(const DeckEquations& equations, const formula::Equation& equation,
                            const formula::LinearPart& exact) {
  if (exact.first.is_zero() && exact.second.is_zero()) return "no part";
  const std::string first = factor_text(equations, exact.first);
  if (exact.first == exact.second || equation.size() < 3) return "each mode times " + first;
  return fmt::format("each mode times {} across k, and {} along k", first,
                     factor_text(equations, exact.second));
}

}  // namespace

void report_equations(Log& log, const DeckEquations& equations) {
  const std::vector<formula::Equation>& all = equations.system().equations;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool is_projected = all[i].kind == formula::FieldKind::solenoidal;
    log.line("# equation   d{}/dt = {}{}", all[i].name, on_one_line(all[i].text),
             is_projected ? ", projected to zero divergence" : "");
    log.line("#            integrated exactly: {}",
             exact_part_text(equations, all[i], equations.rates()[i].exact));
  }
  const formula::Sweeps& sweeps = equations.sweeps();
  log.line("# transforms {} inverse and {} forward, in {} through real space",
           sweeps.inverse_transforms(), sweeps.forward_transforms(),
           counted(std::ssize(sweeps.all), "sweep"));
  if (const auto& held = equations.held()) {
    // The last of these sweeps has only the value itself, which needs no transform.
    log.line("#            and {} more in each step, for {}",
             held->transforms() - std::ssize(held->all.back().inputs) - 1,
             equations.system().held.value().name);
  }
}

void report_diagnostics(Log& log, const DiagnosticPlan& plan,
                        const std::vector<DiagnosticSettings>& diagnostics) {
  for (const DiagnosticPlan::Group& group : plan.groups()) {
    std::vector<std::string> names;
    for (const DiagnosticPlan::Member& member : group.members) {
      const auto found =
          std::ranges::find(diagnostics, member.diagnostic, &DiagnosticSettings::number);
      if (found != diagnostics.end()) names.push_back(found->name);
    }
    if (names.empty()) continue;
    log.line("# measuring  {} {} {}", listed(names, "and"), names.size() > 1 ? "share" : "takes",
             counted(group.transforms, "transform"));
  }
}

}  // namespace whorl
