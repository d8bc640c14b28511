// A Translator checks formulas, and writes them out as the expressions of a Graph.
#pragma once

#include <set>

#include "formula/dependencies.hpp"
#include "formula/functions.hpp"
#include "formula/real_functions.hpp"

namespace whorl::formula {

/// A mistake in a definition.
struct Complaint {
  std::string key;      ///< the definition's
  std::string message;  ///< the cause, the text and a caret
  bool is_circle = false;
};

/// Each definition is translated once, when it is first needed, and nothing here recurses.
class Translator {
 public:
  /// Whether a parameter becomes a Variable or its value.
  enum class Parameters { as_variables, as_numbers };

  /// `graph` and `vocabulary` must outlive the translator.
  Translator(Graph& graph, const Vocabulary& vocabulary, Parameters parameters);

  /// Returns the real components of a formula whose value must be of this kind. Throws a Mistake.
  std::vector<Node> translate(std::string_view text, Context context, FieldKind kind);

  /// The same for a formula whose value may have any shape, unless `kind` is given.
  Tensor value(std::string_view text, Context context, std::optional<FieldKind> kind = {});

  /// Returns the real components of a definition. If it has a mistake, or uses one that has, this
  /// returns nothing, and the mistake is among the complaints once.
  std::optional<std::vector<Node>> definition(const std::string& name);

  const std::vector<Complaint>& complaints() const { return complaints_; }
  /// The parameters that have become variables, by their index.
  const std::vector<Parameter>& parameters() const { return parameters_; }
  /// The names of the vocabulary that some formula has used.
  const std::set<std::string>& used_names() const { return used_names_; }

 private:
  struct Operand {
    Tensor value;
    Dependencies dependencies{};
    std::optional<Literal> literal{};
  };
  /// A formula, and how far the search for the definitions that it uses has come.
  struct Pending {
    std::string name;
    const Definition* definition;
    Tree tree{};
    std::size_t next = 0;
  };

  // translator.cpp goes through one formula.
  Operand lower(std::string_view text, const Tree& tree, const Definition& rules);
  Operand combine(const Item& item, std::span<const Operand> operands);
  Operand value_of_name(const Item& item, std::string_view text, const Definition& rules);
  Operand value_of(const std::string& name, const Item& item);
  Operand literal(Literal number);
  std::string name_in_vocabulary(const Item& item, const Definition& rules) const;
  void refuse_ambiguity(const Item& item, std::string_view text) const;
  [[noreturn]] void refuse_unknown(const Item& item, Context context) const;

  // definitions.cpp puts the definitions in order.
  void resolve(const std::string& name);
  void open(const std::string& name, std::vector<Pending>& chain);
  void close(const Pending& pending);
  void complain_of_circle(std::span<const Pending> circle);

  const Vocabulary& vocabulary_;
  Toolkit tools_;
  Parameters treatment_;
  std::map<std::string, std::optional<Operand>> definitions_;  ///< nothing for one that failed
  std::vector<Complaint> complaints_;
  std::vector<Parameter> parameters_;
  std::set<std::string> used_names_;
  bool has_overflowed_ = false;
};

}  // namespace whorl::formula
