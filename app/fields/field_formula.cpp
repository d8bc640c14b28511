#include "app/fields/field_formula.hpp"

#include <algorithm>
#include <cctype>

#include "app/settings/field_kinds.hpp"
#include "core/format.hpp"

namespace whorl {
namespace {

bool is_in_a_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Returns the length of the function call that `text` begins with, or 0 if it begins with none.
std::size_t length_of_call(std::string_view text) {
  const std::size_t opening = std::ranges::find_if_not(text, is_in_a_name) - text.begin();
  if (opening == 0 || !text.substr(opening).starts_with('(')) return 0;
  int depth = 0;
  for (std::size_t i = opening; i < text.size(); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] == ')' && --depth == 0) return i + 1;
  }
  return 0;
}

}  // namespace

FieldFormula::FieldFormula(const std::string& text, const Grid& grid)
    : grid_(grid), outer_formula_(without_calls(text)) {}

std::vector<double> FieldFormula::at(int x, int y, int z) const {
  return {position(0, x),  position(1, y),  position(2, z),
          grid_.length[0], grid_.length[1], grid_.length[2]};
}

Formula FieldFormula::without_calls(const std::string& text) {
  constexpr std::size_t longest_call = 256;  // this bounds the cost of parsing nested calls again
  std::vector<std::string> names = FormulaField::variables();
  std::string rest;
  for (std::size_t i = 0; i < text.size();) {
    const bool is_within_name = i > 0 && is_in_a_name(text[i - 1]);
    const std::size_t length =
        is_within_name ? 0 : length_of_call(std::string_view(text).substr(i));
    // No name is longer than the call, so the text stays within a formula's limit.
    const std::string name = fmt::format("_{}", names.size());
    if (length >= name.size() && length <= longest_call &&
        cache_call({text.substr(i, length), FormulaField::variables()}, names.size())) {
      rest += names.emplace_back(name);
      i += length;
    } else {
      rest += text[i++];
    }
  }
  Formula formula(rest, names);
  if (formula.uses("x")) cache_call({"x", FormulaField::variables()}, 0);
  return formula;
}

bool FieldFormula::cache_call(Formula call, std::size_t variable) {
  const bool varies_by_row = call.uses("y") || call.uses("z");
  if (call.uses("x") && varies_by_row) return false;
  if (!call.uses("x")) {
    for_row_.push_back({variable, std::move(call)});
    return true;
  }
  along_row_.push_back({variable, {}});
  for (int x = 0; x < grid_.n[0]; ++x) along_row_.back().values.push_back(call(at(x, 0, 0)));
  return true;
}

void FieldFormula::fill_row(int y, int z, std::span<double> values) {
  const std::vector<double> start = at(0, y, z);
  const std::span<double> known = outer_formula_.variables();
  std::ranges::copy(start, known.begin());
  for (ForRow& part : for_row_) known[part.variable] = part.call(start);
  if (along_row_.empty()) {
    std::ranges::fill(values, outer_formula_.evaluate());
    return;
  }
  for (std::size_t x = 0; x < values.size(); ++x) {
    for (const AlongRow& part : along_row_) known[part.variable] = part.values[x];
    values[x] = outer_formula_.evaluate();
  }
}

}  // namespace whorl
