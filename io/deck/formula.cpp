// This file translates a deck's plain formulas, and reports their mistakes as those of a value.
#include "io/deck/formula.hpp"

#include "formula/interpreter.hpp"
#include "formula/mistake.hpp"
#include "formula/translator.hpp"
#include "io/deck/codecs.hpp"

namespace whorl {
namespace {

std::vector<formula::Node> translated(formula::Translator& translator, const std::string& text,
                                      formula::Context context, formula::FieldKind kind,
                                      std::set<std::string>& used) {
  try {
    std::vector<formula::Node> components = translator.translate(text, context, kind);
    used.insert(translator.used_names().begin(), translator.used_names().end());
    return components;
  } catch (const formula::Mistake& mistake) {
    throw Mismatch(mistake.shown_in(text), mistake.is_consequence);
  }
}

}  // namespace

std::function<double(double)> Formula::as_function() const {
  formula::Interpreter interpreter(formula::compile(*graph, components), 1);
  const bool has_argument = !interpreter.arguments().empty();
  // The graph knows k as the root of its square.
  const bool takes_square = graph->depends(components.front(), formula::on_wavevector);
  return [=](double value) mutable {
    if (has_argument) interpreter.argument(0)[0] = takes_square ? value * value : value;
    interpreter.run(1);
    return interpreter.result(0)[0];
  };
}

double DeckNames::number(const std::string& text) {
  formula::Graph graph;
  formula::Translator translator(graph, parameters, formula::Translator::Parameters::as_numbers);
  const formula::Node value =
      translated(translator, text, formula::Context::number, formula::FieldKind::scalar, used)[0];
  if (!translator.used_names().empty()) ++n_numbers_from_parameters;
  return graph[value].number;
}

Formula DeckNames::formula(const std::string& text, formula::Context context,
                           formula::FieldKind kind) {
  if (!translator_) {
    graph_ = std::make_shared<formula::Graph>();
    translator_ = std::make_shared<formula::Translator>(
        *graph_, all, formula::Translator::Parameters::as_numbers);
  }
  return {text, graph_, translated(*translator_, text, context, kind, used)};
}

}  // namespace whorl
