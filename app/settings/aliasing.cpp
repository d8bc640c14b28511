#include "app/settings/aliasing.hpp"

#include <map>

#include "core/format.hpp"
#include "formula/printer.hpp"

namespace whorl {
namespace {

/// Says why a product aliases and what to do about it, or returns "" if it does not alias.
std::string cause_of_aliasing(const formula::ProductDegree& product, Truncation truncation) {
  if (!product.degree) {
    return "it is no polynomial in the fields, so no truncation removes its aliasing; check on a "
           "finer grid that the result does not change";
  }
  const int exact_degree = truncation == Truncation::half ? 3 : 2;
  if (*product.degree > exact_degree) {
    return fmt::format(
        "it is of degree {} in the fields; {}put truncate() around a product of two factors",
        *product.degree, *product.degree == 3 ? "use grid.dealias=half, or " : "");
  }
  if (product.varies_in_space && *product.degree > 0) {
    return "its function of x, y or z may have modes beyond the cut-off; keep that function smooth "
           "and periodic, or put truncate() around it";
  }
  return {};
}

}  // namespace

std::vector<std::string> aliasing_notes(const Problem& problem) {
  if (!problem.deck) return {};
  std::map<std::string, std::vector<formula::Node>> by_cause;
  for (const formula::ProductDegree& product : problem.deck->sweeps().degrees) {
    const std::string cause = cause_of_aliasing(product, problem.grid.truncation);
    if (!cause.empty()) by_cause[cause].push_back(product.product);
  }

  std::vector<std::string> notes;
  for (const auto& [cause, products] : by_cause) {
    // The components of a vector give many products that are alike, so two stand for all.
    std::string text = to_text(problem.deck->system(), products.front());
    if (products.size() > 1) text += ", like " + to_text(problem.deck->system(), products.back());
    if (products.size() > 2) text += fmt::format(" and {} more", products.size() - 2);
    notes.push_back(
        fmt::format("the product {}{} aliases: {}", text, products.size() > 1 ? "," : "", cause));
  }
  return notes;
}

}  // namespace whorl
