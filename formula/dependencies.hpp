// Tracks what each part of a formula depends on, to refuse a name where it has no meaning. This
// goes by the text and not by the graph, so 0 * t counts as t, and kz as a wavenumber in a plane
// flow.
#pragma once

#include <array>
#include <span>

#include "formula/parser.hpp"
#include "formula/vocabulary.hpp"

namespace whorl::formula {

enum class Dependency { spectral, mean, field, time, position, wavevector, k, grid, none };

class Dependencies {
 public:
  Dependencies() = default;
  /// Those of a name that itself brings in `dependency`.
  Dependencies(const Item& name, Dependency dependency);
  /// Those of an operation. Throws a Mistake if a call cannot take what an argument depends on.
  Dependencies(const Item& operation, std::span<const Dependencies> operands);

  /// Returns a definition's dependencies as they appear in a formula that names it.
  Dependencies through(const Item& name) const;

  /// Throws a Mistake at the first thing that a formula in this context cannot depend on.
  void check(Context context) const;

  static bool is_allowed(Dependency dependency, Context context);

 private:
  /// The first place at which a dependency enters a formula.
  struct Entry {
    std::size_t offset;
    std::string_view name;   ///< what is written there, which may be a definition
    std::string_view cause;  ///< the name or the function from which it stems
  };

  std::optional<Entry>& entry(Dependency dependency) {
    return entries_.at(static_cast<std::size_t>(dependency));
  }
  void refuse(Dependency dependency, std::string_view reason) const;
  void refuse_wavenumbers() const;

  std::array<std::optional<Entry>, static_cast<std::size_t>(Dependency::none)> entries_;
};

/// Says what a formula in this context can use, for a message about a name that it cannot.
const char* known_names(Context context);

}  // namespace whorl::formula
