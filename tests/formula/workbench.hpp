// Sets up a few fields and names, with which the tests translate formulas.
#pragma once

#include <gmock/gmock.h>

#include "formula/mistake.hpp"
#include "formula/printer.hpp"
#include "formula/translator.hpp"

namespace whorl::test {

using formula::Context;
using formula::FieldKind;
using formula::Node;
using formula::Op;
using testing::HasSubstr;

/// It has the solenoidal u, the vector v, the scalar c, the complex psi and the parameter Re = 4.
class Workbench {
 public:
  explicit Workbench(Vec3<int> n = {7, 4, 5}) : vocabulary{{n, {6, 5, 4}}, {}} {
    add_field("u", FieldKind::solenoidal);
    add_field("v", FieldKind::vector);
    add_field("c", FieldKind::scalar);
    add_field("psi", FieldKind::complex);
    vocabulary.names["Re"] = formula::Constant{4, "Re"};
  }

  void add_field(const std::string& name, FieldKind kind) {
    system.equations.push_back({name, kind, n_components_, false, {}});
    vocabulary.names[name] = formula::EvolvedField{kind, n_components_};
    n_components_ += formula::component_count(kind);
  }
  void define(const std::string& name, const std::string& text) {
    vocabulary.names[name] = formula::Definition{text, "define." + name};
  }

  std::vector<Node> operator()(const std::string& text, FieldKind kind = FieldKind::scalar,
                               Context context = Context::equation) {
    std::vector<Node> components = translator().translate(text, context, kind);
    system.parameters = translator().parameters();
    return components;
  }

  /// Evaluates a formula at x = 0.3, y = -1.2 and z = 2.5.
  std::vector<double> values(const std::string& text, FieldKind kind) {
    return system.graph.evaluate((*this)(text, kind), [](formula::Variable variable) {
      const bool is_parameter = variable.kind == formula::Variable::Kind::parameter;
      return is_parameter ? 4.0 : point[variable.index];
    });
  }
  double value(const std::string& text) { return values(text, FieldKind::scalar).front(); }

  std::string mistake(const std::string& text, FieldKind kind = FieldKind::scalar,
                      Context context = Context::equation) {
    try {
      (*this)(text, kind, context);
    } catch (const formula::Mistake& found) {
      return found.shown_in(text);
    }
    return "none";
  }

  formula::Translator& translator() {
    if (!translator_) {
      translator_.emplace(system.graph, vocabulary, formula::Translator::Parameters::as_variables);
    }
    return *translator_;
  }

  static constexpr Vec3<double> point{0.3, -1.2, 2.5};
  formula::Vocabulary vocabulary;
  formula::System system;

 private:
  std::optional<formula::Translator> translator_;
  int n_components_ = 0;
};

inline std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

}  // namespace whorl::test
