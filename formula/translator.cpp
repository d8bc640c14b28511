// Goes through the tree of one formula, looks up its names, and checks the shape of its value.
#include "formula/translator.hpp"

#include <cctype>
#include <utility>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "formula/language_names.hpp"
#include "formula/limits.hpp"
#include "formula/mistake.hpp"

namespace whorl::formula {
namespace {

bool is_hidden_name(std::string_view name) { return name.find('.') != std::string_view::npos; }

/// A plain 0 will do for a vector, and a real value for a complex one.
Tensor conformed(const Tensor& value, FieldKind kind) {
  const int rank = component_count(kind) == 3 ? 1 : 0;
  Tensor result = value.is_scalar_zero() ? Tensor::zeros(rank) : value;
  if (result.rank != rank) {
    throw Mistake("its value is {}, but must be {}", value.shape(), Tensor::zeros(rank).shape());
  }
  if (kind != FieldKind::complex && result.has_imaginary_part()) {
    throw Mistake("its value is complex, but must be real; take re(...) of it{}",
                  rank == 0 ? ", unless it is meant for a field with kind = \"complex\"" : "");
  }
  result.is_complex = kind == FieldKind::complex;
  return result;
}

Tensor value_of_field(Graph& graph, EvolvedField field) {
  const auto part = [&](int i) {
    return graph.variable(Variable::Kind::component, field.first_component + i);
  };
  if (field.kind == FieldKind::scalar) return Tensor::scalar(part(0));
  if (field.kind == FieldKind::complex) return {0, {{part(0), part(1)}}, true};
  return {1, {{part(0)}, {part(1)}, {part(2)}}, false, field.kind == FieldKind::solenoidal};
}

}  // namespace

Translator::Translator(Graph& graph, const Vocabulary& vocabulary, Parameters parameters)
    : vocabulary_(vocabulary), tools_(graph, vocabulary.grid), treatment_(parameters) {}

std::vector<Node> Translator::translate(std::string_view text, Context context, FieldKind kind) {
  return value(text, context, kind).real_components();
}

Tensor Translator::value(std::string_view text, Context context, std::optional<FieldKind> kind) {
  const Definition rules{"", "a key", context, kind};
  const Tree tree = parse(text);
  for (const Item& item : tree) resolve(name_in_vocabulary(item, rules));
  return lower(text, tree, rules).value;
}

std::optional<std::vector<Node>> Translator::definition(const std::string& name) {
  resolve(name);
  const std::optional<Operand>& result = definitions_.at(name);
  return result ? std::optional(result->value.real_components()) : std::nullopt;
}

Translator::Operand Translator::lower(std::string_view text, const Tree& tree,
                                      const Definition& rules) {
  std::vector<Operand> stack;
  std::size_t place = 0;
  try {
    for (const Item& item : tree) {
      place = item.offset;
      const bool is_name = item.kind == Item::Kind::name || item.kind == Item::Kind::quoted_name;
      Operand result = item.kind == Item::Kind::number ? literal({item.number})
                       : is_name                       ? value_of_name(item, text, rules)
                                 : combine(item, std::span(stack).last(item.n_operands));
      stack.resize(stack.size() - item.n_operands);
      stack.push_back(std::move(result));
    }
    Operand& whole = stack.back();
    whole.dependencies.check(rules.context);
    if (rules.kind) whole.value = conformed(whole.value, *rules.kind);
    return whole;
  } catch (const Mistake& mistake) {
    throw mistake.at(place);
  } catch (const BadInput& graph_is_full) {
    Mistake mistake("{}", graph_is_full.what());
    mistake.is_consequence = std::exchange(has_overflowed_, true);
    throw mistake.at(place);
  }
}

Translator::Operand Translator::literal(Literal number) {
  return {Tensor::scalar(tools_.graph.number(number.value)), {}, number};
}

Translator::Operand Translator::combine(const Item& item, std::span<const Operand> operands) {
  if (item.kind == Item::Kind::call) check_call(item);
  std::vector<Tensor> values;
  std::vector<Dependencies> dependencies;
  std::vector<Literal> literals;
  for (const Operand& operand : operands) {
    values.push_back(operand.value);
    dependencies.push_back(operand.dependencies);
    if (operand.literal) literals.push_back(*operand.literal);
  }
  if (const RealFunction* function = real_function_of(item);
      function != nullptr && literals.size() == operands.size()) {
    return literal(apply_to_literals(*function, literals));
  }
  const Dependencies combined(item, dependencies);
  return {apply_item(tools_, item, values), combined};
}

/// Returns "" if the item names nothing in the vocabulary.
std::string Translator::name_in_vocabulary(const Item& item, const Definition& rules) const {
  const std::string name(item.text);
  if (item.kind == Item::Kind::name) {
    if (rules.is_built_in() && vocabulary_.find("physics." + name) != nullptr) {
      return "physics." + name;
    }
    if (language_value(name) != nullptr) return {};
  } else if (item.kind != Item::Kind::quoted_name ||
             (is_hidden_name(name) && !rules.is_built_in())) {
    return {};
  }
  return vocabulary_.find(name) != nullptr ? name : "";
}

Translator::Operand Translator::value_of_name(const Item& item, std::string_view text,
                                              const Definition& rules) {
  const bool may_use_fields = Dependencies::is_allowed(Dependency::field, rules.context);
  const bool is_bare = item.kind == Item::Kind::name;
  if (is_bare && may_use_fields && !rules.is_built_in()) refuse_ambiguity(item, text);
  if (const std::string name = name_in_vocabulary(item, rules); !name.empty()) {
    used_names_.insert(name);
    return value_of(name, item);
  }

  const LanguageValue* known = is_bare ? language_value(item.text) : nullptr;
  if (known == nullptr) refuse_unknown(item, rules.context);
  const Tensor value = known->make(tools_, vocabulary_.grid, known->axis);
  if (known->name == "pi" || known->name == "_e") {
    return literal({tools_.graph[value.parts[0].re].number});
  }
  return {value, {item, known->dependency}};
}

Translator::Operand Translator::value_of(const std::string& name, const Item& item) {
  const Meaning& meaning = *vocabulary_.find(name);
  if (const auto* field = std::get_if<EvolvedField>(&meaning)) {
    return {value_of_field(tools_.graph, *field), {item, Dependency::field}};
  }
  if (const auto* constant = std::get_if<Constant>(&meaning)) {
    if (treatment_ == Parameters::as_numbers || constant->parameter.empty()) {
      return {Tensor::scalar(tools_.graph.number(constant->value))};
    }
    if (!definitions_.contains(name)) {
      const auto index = static_cast<int>(parameters_.size());
      definitions_[name] = {
          Tensor::scalar(tools_.graph.variable(Variable::Kind::parameter, index))};
      parameters_.push_back({constant->parameter, constant->value});
    }
  }
  if (const std::optional<Operand>& known = definitions_[name]) {
    return {known->value, known->dependencies.through(item)};
  }
  Mistake mistake("{} has a mistake", item.text);
  mistake.is_consequence = true;
  throw mistake.at(item.offset);
}

/// A passive scalar may be called t, or my-dye. Where it could be meant, neither reading is
/// guessed.
void Translator::refuse_ambiguity(const Item& item, std::string_view text) const {
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  const std::size_t last = std::min(text.size(), item.offset + limits::name_length);
  for (std::size_t at = item.offset + item.text.size();
       at < last && (is_in_name(at) || text[at] == '-'); ++at) {
    const std::string_view name = text.substr(item.offset, at + 1 - item.offset);
    if (is_in_name(at + 1) || vocabulary_.find(name) == nullptr) continue;
    throw Mistake("write `{}` in back-quotes for the scalar, or put spaces around - to subtract",
                  name);
  }
  if (language_value(item.text) != nullptr && vocabulary_.find(item.text) != nullptr) {
    throw Mistake(
        "{0} is also the name of a scalar; write `{0}` in back-quotes for the scalar, or _{0} for "
        "the usual meaning",
        item.text);
  }
}

void Translator::refuse_unknown(const Item& item, Context context) const {
  if (std::ranges::count(function_names(), item.text) > 0) {
    throw Mistake("{0} is a function, and takes parentheses: {0}(...)", item.text);
  }
  std::vector<std::string_view> names;
  for (const auto& [name, meaning] : vocabulary_.names) {
    const auto* definition = std::get_if<Definition>(&meaning);
    const bool is_of_fields = std::holds_alternative<EvolvedField>(meaning) ||
                              (definition != nullptr && definition->is_built_in());
    const Dependency dependency = is_of_fields ? Dependency::field : Dependency::none;
    if (!is_hidden_name(name) && Dependencies::is_allowed(dependency, context)) {
      names.push_back(name);
    }
  }
  for (const LanguageValue& value : language_values()) {
    const bool fits = Dependencies::is_allowed(value.dependency, context);
    if (fits && value.name != "_e") names.push_back(value.name);
  }
  const std::string_view nearest = nearest_word(item.text, names);
  throw Mistake("cannot read \"{:.40}\"; {}{}", item.text, known_names(context),
                nearest.empty() ? "" : fmt::format("; did you mean {}?", nearest));
}

}  // namespace whorl::formula
