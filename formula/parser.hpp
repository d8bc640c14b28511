// Parses the text of a formula into a tree, without asking what its names mean.
#pragma once

#include <string_view>
#include <vector>

namespace whorl::formula {

/// One node of a formula's tree.
struct Item {
  enum class Kind {
    number,
    name,
    quoted_name,  ///< `my-dye`, of which `text` is the part between the back-quotes
    member,       ///< the xy of S.xy
    operation,    ///< a minus sign, an infix operator, or the ? of a choice
    call,
  };

  Kind kind;
  std::string_view text;  ///< a part of the formula
  std::size_t offset;     ///< of `text` in the formula
  int n_operands = 0;
  double number = 0;
};

/// A tree in postfix order: each item follows its operands. So a loop with a stack can walk it,
/// however deep it is.
using Tree = std::vector<Item>;

/// Throws a Mistake. The tree refers to `text`, which must outlive it.
Tree parse(std::string_view text);

}  // namespace whorl::formula
