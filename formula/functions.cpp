// Lists the functions of vectors, tensors and complex numbers, and extends those of real numbers to
// them where that has a meaning.
#include "formula/functions.hpp"

#include <cctype>

#include "core/spelling.hpp"
#include "core/text.hpp"
#include "formula/mistake.hpp"
#include "formula/real_functions.hpp"

namespace whorl::formula {
namespace {

using Operands = std::span<const Tensor>;

struct TensorFunction {
  std::string_view name;
  int n_arguments;
  Tensor (*apply)(Toolkit&, Operands);
};

Tensor part_of(const Tensor& a, Node ComplexNode::* part) {
  Tensor result = a.mapped([&](ComplexNode whole) { return ComplexNode{whole.*part}; });
  result.is_complex = false;
  result.is_solenoidal = a.is_solenoidal;
  return result;
}

Tensor conjugate(Toolkit& tools, Operands a) {
  return a[0].mapped([&](ComplexNode part) { return tools.complex.conj(part); });
}

Tensor box_mean(Toolkit& tools, Operands a) {
  return a[0].mapped([&](ComplexNode part) -> ComplexNode {
    return {tools.graph.apply(Op::mean, part.re), tools.graph.apply(Op::mean, part.im)};
  });
}

Tensor general_filter(Toolkit& tools, Operands a) {
  if (a[1].rank > 0) throw Mistake("the factor of a filter cannot be {}", a[1].shape());
  return tools.spectral.filter(a[0], a[1].parts[0]);
}

constexpr auto pointwise_functions = std::to_array<TensorFunction>({
    {"dot", 2, [](Toolkit& t, Operands a) { return t.algebra.dot(a[0], a[1]); }},
    {"cross", 2, [](Toolkit& t, Operands a) { return t.algebra.cross(a[0], a[1]); }},
    {"outer", 2, [](Toolkit& t, Operands a) { return t.algebra.outer(a[0], a[1]); }},
    {"transpose", 1, [](Toolkit&, Operands a) { return Algebra::transpose(a[0]); }},
    {"trace", 1, [](Toolkit& t, Operands a) { return t.algebra.trace(a[0]); }},
    {"norm", 1, [](Toolkit& t, Operands a) { return Tensor::scalar(t.algebra.norm(a[0])); }},
    {"abs2", 1, [](Toolkit& t, Operands a) { return Tensor::scalar(t.algebra.abs2(a[0])); }},
    {"conj", 1, conjugate},
    {"re", 1, [](Toolkit&, Operands a) { return part_of(a[0], &ComplexNode::re); }},
    {"im", 1, [](Toolkit&, Operands a) { return part_of(a[0], &ComplexNode::im); }},
    {"vector", 3, [](Toolkit&, Operands a) { return Algebra::stacked(a); }},
    {"mean", 1, box_mean},
});

// clang-format off
constexpr auto spectral_functions = std::to_array<TensorFunction>({
    {"grad", 1, [](Toolkit& t, Operands a) { return t.spectral.grad(with_rank(a[0], 0, 1, "grad")); }},
    {"div", 1, [](Toolkit& t, Operands a) { return t.spectral.div(with_rank(a[0], 1, 2, "div")); }},
    {"curl", 1, [](Toolkit& t, Operands a) { return t.spectral.curl(with_rank(a[0], 1, 1, "curl")); }},
    {"project", 1,
     [](Toolkit& t, Operands a) { return t.spectral.project(with_rank(a[0], 1, 1, "project")); }},
    {"lap", 1, [](Toolkit& t, Operands a) { return t.spectral.lap(a[0]); }},
    {"inv_lap", 1, [](Toolkit& t, Operands a) { return t.spectral.inv_lap(a[0]); }},
    {"ddx", 1, [](Toolkit& t, Operands a) { return t.spectral.derivative(a[0], 0); }},
    {"ddy", 1, [](Toolkit& t, Operands a) { return t.spectral.derivative(a[0], 1); }},
    {"ddz", 1, [](Toolkit& t, Operands a) { return t.spectral.derivative(a[0], 2); }},
    {"truncate", 1, [](Toolkit& t, Operands a) { return t.spectral.truncate(a[0]); }},
    {"filter", 2, general_filter},
});
// clang-format on

const TensorFunction* find_in(std::span<const TensorFunction> functions, std::string_view name) {
  const auto found = std::ranges::find(functions, name, &TensorFunction::name);
  return found != functions.end() ? &*found : nullptr;
}

const TensorFunction* tensor_function_of(std::string_view name) {
  const TensorFunction* pointwise = find_in(pointwise_functions, name);
  return pointwise != nullptr ? pointwise : find_in(spectral_functions, name);
}

Node real_scalar(const Tensor& a, const RealFunction& function) {
  const std::string_view name = function.op == Op::select ? "the condition of ?" : function.name;
  if (a.rank > 0) {
    throw Mistake("{} takes a scalar, not {}; use its norm, or a component such as .{}", name,
                  a.shape(), a.rank == 1 ? "x" : "xy");
  }
  if (a.has_imaginary_part()) {
    throw Mistake("{} takes a real value, not a complex one; use re, im or abs of it", name);
  }
  return a.parts[0].re;
}

Tensor apply_to_two(Toolkit& tools, const RealFunction& function, const Tensor& a,
                    const Tensor& b) {
  const Op op = function.op;
  if (op == Op::add) return tools.algebra.add(a, b);
  if (op == Op::subtract) return tools.algebra.subtract(a, b);
  if (op == Op::multiply) return tools.algebra.multiply(a, b);
  if (op == Op::divide) return tools.algebra.divide(a, b);
  if (op == Op::power) return tools.algebra.power(a, b);
  const Node left = real_scalar(a, function);
  const Node right = real_scalar(b, function);
  return Tensor::scalar(function.swaps_operands ? tools.graph.apply(op, right, left)
                                                : tools.graph.apply(op, left, right));
}

Tensor apply_to_one(Toolkit& tools, const RealFunction& function, const Tensor& a) {
  const Op op = function.op;
  if (op == Op::negate) return tools.algebra.negate(a);
  if (a.rank == 0 && a.is_complex) {
    if (op == Op::abs) return Tensor::scalar(tools.algebra.norm(a));
    if (op == Op::exp) return {0, {tools.complex.exp(a.parts[0])}, true};
    if (op == Op::log) return {0, {tools.complex.log(a.parts[0])}, true};
    if (op == Op::sqrt) return {0, {tools.complex.sqrt(a.parts[0])}, true};
  }
  return Tensor::scalar(tools.graph.apply(op, real_scalar(a, function)));
}

}  // namespace

const std::vector<std::string_view>& function_names() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all;
    for (const RealFunction& function : real_functions()) {
      const auto first = static_cast<unsigned char>(function.name[0]);
      if (std::isalpha(first) != 0) all.push_back(function.name);
    }
    for (const TensorFunction& function : pointwise_functions) all.push_back(function.name);
    for (const TensorFunction& function : spectral_functions) all.push_back(function.name);
    return all;
  }();
  return names;
}

bool is_spectral_function(std::string_view name) {
  return find_in(spectral_functions, name) != nullptr;
}

void check_call(const Item& call) {
  const RealFunction* real = real_function_of(call);
  const TensorFunction* other = tensor_function_of(call.text);
  if (real == nullptr && other == nullptr) {
    const std::string_view nearest = nearest_word(call.text, function_names());
    throw Mistake("there is no function {:.40}{}", call.text,
                  nearest.empty() ? "; a product takes *, as in a * (b + c)"
                                  : fmt::format("; did you mean {}?", nearest));
  }
  if (real != nullptr ? real->takes(call.n_operands) : call.n_operands == other->n_arguments) {
    return;
  }
  if (real != nullptr && real->is_variadic) throw Mistake("{} needs an argument", call.text);
  throw Mistake("{} takes {}, not {}", call.text,
                counted(real != nullptr ? operand_count(real->op) : other->n_arguments, "argument"),
                call.n_operands);
}

Tensor apply_item(Toolkit& tools, const Item& item, Operands operands) {
  if (item.kind == Item::Kind::member) return Algebra::component(operands[0], item.text);
  const RealFunction* function = real_function_of(item);
  if (function == nullptr) return tensor_function_of(item.text)->apply(tools, operands);
  if (function->op == Op::select) {
    return tools.algebra.choose(real_scalar(operands[0], *function), operands[1], operands[2]);
  }
  if (operand_count(function->op) == 1) return apply_to_one(tools, *function, operands[0]);

  Tensor result = operands[0];
  if (function->op == Op::min || function->op == Op::max) real_scalar(result, *function);
  for (const Tensor& next : operands.subspan(1)) {
    result = apply_to_two(tools, *function, result, next);
  }
  if (item.text != "avg") return result;
  return tools.algebra.divide(result, Tensor::scalar(tools.graph.number(item.n_operands)));
}

}  // namespace whorl::formula
