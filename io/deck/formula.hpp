// This file joins the language of formula/ to a deck: quoted numbers, and the formulas for initial
// fields, forces, envelopes and spectra.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "formula/vocabulary.hpp"

namespace whorl {

namespace formula {
class Translator;
}

/// A checked formula in position, in t or in k. Its parameters have become numbers.
struct Formula {
  std::string text;
  std::shared_ptr<const formula::Graph> graph{};
  std::vector<formula::Node> components{};

  /// Returns a formula in t or in k as a function. Each copy of that serves one thread.
  std::function<double(double)> as_function() const;
};

/// The names that one deck gives its formulas, and a record of which have been used.
class DeckNames {
 public:
  /// These two throw Mismatch.
  double number(const std::string& text);
  Formula formula(const std::string& text, formula::Context context, formula::FieldKind kind);

  formula::Vocabulary parameters;  ///< all that a quoted number can use
  formula::Vocabulary all;         ///< must be complete before `formula` is first called
  std::set<std::string> used;
  std::set<std::string> used_by_definitions;  ///< even by those that nothing uses
  int n_numbers_from_parameters = 0;          ///< how many calls of `number` have used a parameter

 private:
  /// The formulas share these, so that each definition is translated once.
  std::shared_ptr<formula::Graph> graph_;
  std::shared_ptr<formula::Translator> translator_;
};

}  // namespace whorl
