// Makes the values that the language names, and keeps a deck's names apart from them.
#include "formula/language_names.hpp"

#include <cctype>
#include <numbers>

#include "core/format.hpp"
#include "formula/limits.hpp"

namespace whorl::formula {
namespace {
namespace make {

Tensor number(Toolkit& tools, double value) { return Tensor::scalar(tools.graph.number(value)); }

Tensor pi(Toolkit& tools, const Grid& /*grid*/, int /*axis*/) {
  return number(tools, std::numbers::pi);
}
Tensor e(Toolkit& tools, const Grid& /*grid*/, int /*axis*/) {
  return number(tools, std::numbers::e);
}
Tensor i(Toolkit& /*tools*/, const Grid& /*grid*/, int /*axis*/) {
  return {0, {{Graph::zero, Graph::one}}, true};
}
Tensor identity(Toolkit& /*tools*/, const Grid& /*grid*/, int /*axis*/) {
  Tensor result = Tensor::zeros(2);
  for (const int diagonal : {0, 4, 8}) result.parts[diagonal].re = Graph::one;
  return result;
}
Tensor time(Toolkit& tools, const Grid& /*grid*/, int /*axis*/) {
  return Tensor::scalar(tools.graph.variable(Variable::Kind::time));
}
Tensor coordinate(Toolkit& tools, const Grid& /*grid*/, int axis) {
  return Tensor::scalar(tools.graph.variable(Variable::Kind::coordinate, axis));
}
Tensor side(Toolkit& tools, const Grid& grid, int axis) { return number(tools, grid.length[axis]); }
Tensor points(Toolkit& tools, const Grid& grid, int axis) { return number(tools, grid.n[axis]); }
Tensor wavenumber(Toolkit& tools, const Grid& /*grid*/, int axis) {
  return Tensor::scalar(tools.spectral.wavenumber(axis));
}
Tensor k(Toolkit& tools, const Grid& /*grid*/, int /*axis*/) {
  return Tensor::scalar(tools.graph.apply(Op::sqrt, tools.spectral.k_squared()));
}

}  // namespace make

constexpr auto language_value_table = std::to_array<LanguageValue>({
    {"pi", Dependency::none, make::pi},
    {"_e", Dependency::none, make::e},
    {"i", Dependency::none, make::i},
    {"identity", Dependency::none, make::identity},
    {"t", Dependency::time, make::time},
    {"x", Dependency::position, make::coordinate, 0},
    {"y", Dependency::position, make::coordinate, 1},
    {"z", Dependency::position, make::coordinate, 2},
    {"Lx", Dependency::grid, make::side, 0},
    {"Ly", Dependency::grid, make::side, 1},
    {"Lz", Dependency::grid, make::side, 2},
    {"nx", Dependency::grid, make::points, 0},
    {"ny", Dependency::grid, make::points, 1},
    {"nz", Dependency::grid, make::points, 2},
    {"kx", Dependency::wavevector, make::wavenumber, 0},
    {"ky", Dependency::wavevector, make::wavenumber, 1},
    {"kz", Dependency::wavevector, make::wavenumber, 2},
    {"k", Dependency::k, make::k},
});

}  // namespace

std::span<const LanguageValue> language_values() { return language_value_table; }

const LanguageValue* language_value(std::string_view name) {
  const std::string_view plain = name.substr(name.starts_with('_') ? 1 : 0);
  for (const LanguageValue& value : language_value_table) {
    if (value.name == name || value.name == plain) return &value;
  }
  return nullptr;
}

std::string objection_to_name(std::string_view name) {
  const auto may_follow = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      name.size() > limits::name_length || !std::ranges::all_of(name, may_follow)) {
    return fmt::format("a name is a letter, and then up to {} letters, digits or _",
                       limits::name_length - 1);
  }
  if (language_value(name) != nullptr || std::ranges::count(function_names(), name) > 0) {
    return "formulas have another use for that name";
  }
  return {};
}

}  // namespace whorl::formula
