// Writes expressions in infix form, with only the parentheses that their meaning needs.
#include "formula/printer.hpp"

#include <algorithm>
#include <numbers>
#include <variant>

#include "core/format.hpp"
#include "formula/real_functions.hpp"

namespace whorl::formula {
namespace {
namespace printing {

/// How tightly a form binds.
enum Level { choice, either, both, comparison, sum, product, power, atom };

/// An operand, which needs parentheses if it binds less tightly than `least`.
struct Slot {
  Node node;
  int least = choice;
};
using Piece = std::variant<std::string, Slot>;

struct Form {
  Level level;
  std::vector<Piece> pieces;
};

Form word(std::string text) { return {atom, {std::move(text)}}; }

Form call(std::string_view name, std::span<const Node> arguments) {
  Form form = word(fmt::format("{}(", name));
  for (const Node argument : arguments) {
    if (form.pieces.size() > 1) form.pieces.emplace_back(", ");
    form.pieces.emplace_back(Slot{argument});
  }
  form.pieces.emplace_back(")");
  return form;
}

std::string_view name_of(Op op) {
  if (op == Op::inverse_or_zero) return "inverse_or_zero";
  if (op == Op::mean) return "mean";
  const std::span<const RealFunction> functions = real_functions();
  const auto found = std::ranges::find(functions, op, &RealFunction::op);
  return found != functions.end() ? found->name : "?";
}

class Printer {
 public:
  explicit Printer(const System& system) : system_(system), graph_(system.graph) {}

  Form form_of(Node node) const {
    const Expression e = graph_[shown(node)];
    const auto [a, b, c] = e.operands;
    // clang-format off
    switch (e.op) {
      case Op::number: return number(e.number);
      case Op::variable: return variable(e.variable);
      case Op::filter: return filter(a, b, c);
      case Op::negate: return {product, {"-", Slot{a, product}}};
      case Op::add: return addition(a, b);
      case Op::multiply: return multiplication(a, b);
      case Op::multiply_add: return {sum, {Slot{a, product}, " * ", Slot{b, product}, " + ", Slot{c, sum}}};
      case Op::power: return {power, {Slot{a, atom}, "^", Slot{b, power}}};
      case Op::select: return {choice, {Slot{a, either}, " ? ", Slot{b, either}, " : ", Slot{c}}};
      case Op::subtract: return infix(e, sum);
      case Op::divide: return infix(e, product);
      case Op::less: case Op::less_or_equal: case Op::equal: case Op::unequal: return infix(e, comparison);
      case Op::both: return infix(e, both);
      case Op::either: return infix(e, either);
      default: break;
    }
    // clang-format on
    if (e.op == Op::sqrt && is_k_squared(a)) return word("k");
    return call(name_of(e.op), e.used_operands());
  }

 private:
  /// Skips a rewritable's second form, and the guard that makes a singular factor 0 at k = 0.
  Node shown(Node node) const {
    for (;;) {
      const Expression e = graph_[node];
      if (e.op == Op::select && graph_[e.operands[1]].op == Op::finite_or_zero) {
        node = e.operands[2];
      } else if (e.op == Op::rewritable || e.op == Op::finite_or_zero) {
        node = e.operands[0];
      } else {
        return node;
      }
    }
  }

  bool is_k_squared(Node node) const {
    return graph_[node].op == Op::variable &&
           graph_[node].variable.kind == Variable::Kind::k_squared;
  }

  /// Returns n if the expression is a product that equals k^n, and otherwise 0.
  int power_of_k(Node node, int depth = 0) const {
    const Expression e = graph_[node];
    if (is_k_squared(node)) return 2;
    if (e.op == Op::sqrt && is_k_squared(e.operands[0])) return 1;
    if (e.op != Op::multiply || depth == 10) return 0;
    const int left = power_of_k(e.operands[0], depth + 1);
    const int right = left > 0 ? power_of_k(e.operands[1], depth + 1) : 0;
    return right > 0 ? left + right : 0;
  }

  static Form infix(const Expression& e, Level level) {
    return {level,
            {Slot{e.operands[0], level}, fmt::format(" {} ", name_of(e.op)),
             Slot{e.operands[1], level + 1}}};
  }

  Form addition(Node a, Node b) const {
    if (const std::optional<double> term = graph_.number_of(b); term && *term < 0) {
      return {sum, {Slot{a, sum}, fmt::format(" - {:g}", -*term)}};
    }
    return {sum, {Slot{a, sum}, " + ", Slot{b, sum}}};
  }

  /// The square of a square is shown as one power.
  Form square(Node base) const {
    double exponent = 2;
    for (; graph_[base].op == Op::multiply && graph_[base].operands[0] == graph_[base].operands[1];
         exponent *= 2) {
      base = graph_[base].operands[0];
    }
    return {power, {Slot{base, atom}, fmt::format("^{:g}", exponent)}};
  }

  /// A coefficient comes first, whatever the order of the operands in the graph.
  Form multiplication(Node a, Node b) const {
    if (power_of_k(a) > 0 && power_of_k(b) > 0) {
      return {power, {fmt::format("k^{}", power_of_k(a) + power_of_k(b))}};
    }
    if (a == b) return square(a);
    if (graph_.number_of(b) || (graph_.is_uniform(b) && !graph_.is_uniform(a))) std::swap(a, b);
    return {product, {Slot{a, product}, " * ", Slot{b, product}}};
  }

  static Form number(double value) {
    if (value == std::numbers::pi) return word("pi");
    return {value < 0 ? product : atom, {fmt::format("{:g}", value)}};
  }

  Form variable(Variable variable) const {
    using enum Variable::Kind;
    const int index = variable.index;
    // clang-format off
    switch (variable.kind) {
      case parameter: return word(system_.parameters.at(index).name);
      case time: return word("t");
      case held: return word(system_.held.value().name);
      case coordinate: return word({"xyz"[index]});
      case wavenumber: return word({'k', "xyz"[index]});
      case k_squared: return {power, {"k^2"}};
      case component: return word(component_name(index));
      default: return word(fmt::format("#{}", index));
    }
    // clang-format on
  }

  std::string component_name(int index) const {
    for (const Equation& equation : system_.equations) {
      const int part = index - equation.first_component;
      if (part < 0 || part >= equation.size()) continue;
      if (equation.size() == 3) return equation.name + "xyz"[part];
      if (equation.size() == 2) return equation.name + (part == 0 ? "_re" : "_im");
      const bool needs_quotes = equation.name.find('-') != std::string::npos;
      return needs_quotes ? "`" + equation.name + "`" : equation.name;
    }
    return fmt::format("#{}", index);
  }

  Form filter(Node f, Node re, Node im) const {
    const Expression real = graph_[re];
    const Expression imaginary = graph_[im];
    if (re == Graph::zero) {
      if (imaginary.op == Op::variable && imaginary.variable.kind == Variable::Kind::wavenumber) {
        return call(fmt::format("dd{}", "xyz"[imaginary.variable.index]), {&f, 1});
      }
      return {atom, {"filter(", Slot{f}, ", i * ", Slot{im, product}, ")"}};
    }
    if (im != Graph::zero) {
      return {atom, {"filter(", Slot{f}, ", ", Slot{re, sum}, " + i * ", Slot{im, product}, ")"}};
    }
    if (re == Graph::one) return call("truncate", {&f, 1});
    if (real.op == Op::negate) {
      const Expression factor = graph_[real.operands[0]];
      if (is_k_squared(real.operands[0])) return call("lap", {&f, 1});
      if (factor.op == Op::inverse_or_zero && is_k_squared(factor.operands[0])) {
        return call("inv_lap", {&f, 1});
      }
    }
    return call("filter", std::array{f, re});
  }

  const System& system_;
  const Graph& graph_;
};

}  // namespace printing
}  // namespace

std::string to_text(const System& system, Node node) {
  constexpr std::size_t longest = 100;
  const printing::Printer printer(system);
  std::string text;
  for (std::vector<printing::Piece> waiting{printing::Slot{node}}; !waiting.empty();) {
    if (text.size() > longest) return text + "...";
    const printing::Piece piece = std::move(waiting.back());
    waiting.pop_back();
    if (const auto* word = std::get_if<std::string>(&piece)) {
      text += *word;
      continue;
    }
    const auto slot = std::get<printing::Slot>(piece);
    const printing::Form form = printer.form_of(slot.node);
    if (form.level < slot.least) {
      text += '(';
      waiting.emplace_back(")");
    }
    waiting.insert(waiting.end(), form.pieces.rbegin(), form.pieces.rend());
  }
  return text;
}

}  // namespace whorl::formula
