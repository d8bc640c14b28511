// This file sets up muparser for a formula, and turns its errors into advice for the user.
#include "io/deck/formula.hpp"

#include <muParser.h>

#include <algorithm>
#include <numbers>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// Returns whether the text has a single =, which muparser would take as an assignment.
bool assigns(const std::string& text) {
  for (auto at = text.find_first_of("=<>!"); at != std::string::npos;
       at = text.find_first_of("=<>!", at + 1)) {
    if (text[at + 1] == '=') {
      ++at;
    } else if (text[at] == '=') {
      return true;
    }
  }
  return false;
}

std::string explain(const mu::ParserError& error, std::vector<std::string> names) {
  if (error.GetCode() != mu::ecUNASSIGNABLE_TOKEN) return error.GetMsg();
  names.emplace_back("pi");
  const std::string token{trimmed(error.GetToken())};
  return fmt::format("cannot read \"{}\"; besides functions, a formula here knows {}{}", token,
                     listed(names, "and"), token == "t" ? "; time goes in a force's envelope" : "");
}

}  // namespace

struct Formula::Parser {
  mu::Parser parser;
  std::vector<double> values;
  std::set<std::string> used;
};

Formula::Formula(const std::string& text, const std::vector<std::string>& variables)
    : parser_(std::make_shared<Parser>()) {
  constexpr std::size_t longest = 16000;
  if (text.size() > longest) throw BadInput("a formula can have up to {} characters", longest);
  if (text.find("**") != std::string::npos) throw BadInput("write a power with ^, as in x^2");
  if (assigns(text)) throw BadInput("a formula has no =; to compare, use ==");
  mu::Parser& parser = parser_->parser;
  parser_->values.resize(variables.size());
  try {
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineConst("_pi", std::numbers::pi);  // muparser's _pi has only 12 decimals
    for (std::size_t i = 0; i < variables.size(); ++i) {
      parser.DefineVar(variables[i], &parser_->values[i]);
    }
    parser.SetExpr(text);
    parser.Eval();
    if (parser.GetNumResults() != 1) {
      throw BadInput("it has a stray comma; decimals take a point, and a list takes brackets");
    }
    for (const auto& variable : parser.GetUsedVar()) parser_->used.insert(variable.first);
  } catch (const mu::ParserError& error) {
    throw BadInput("{}", explain(error, variables));
  }
}

double Formula::operator()(std::span<const double> values) {
  std::ranges::copy(values, parser_->values.begin());
  return evaluate();
}

std::span<double> Formula::variables() { return parser_->values; }

double Formula::evaluate() { return parser_->parser.Eval(); }

bool Formula::uses(const std::string& variable) const { return parser_->used.contains(variable); }

}  // namespace whorl
