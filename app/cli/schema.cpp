#include "app/cli/schema.hpp"

#include <array>
#include <cctype>
#include <set>
#include <sstream>

#include "app/settings/settings.hpp"

namespace whorl {
namespace {

/// The members of a JSON object, each written out with its name.
using Members = std::vector<std::string>;

std::string json_string(const std::string& text) { return to_text({text}); }

std::string json_object(const Members& members) {
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

template <class Schemas>
std::string any_of_schemas(const Schemas& schemas) {
  return fmt::format(R"("anyOf": [{}])", fmt::join(schemas, ", "));
}

/// Editors offer the words of the `enum`. The pattern accepts them in upper case too, as whorl
/// does.
std::string one_of_words(const std::vector<std::string>& words) {
  Value::List list;
  std::vector<std::string> patterns;
  for (const std::string& word : words) {
    list.push_back({word});
    std::string& pattern = patterns.emplace_back();
    for (const char c : word) {
      const auto upper = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
      pattern += upper == c ? std::string{c} : std::string{'[', c, upper, ']'};
    }
  }
  const std::string pattern = fmt::format(R"(^\s*({})\s*$)", fmt::join(patterns, "|"));
  return any_of_schemas(
      std::array{json_object({R"("enum": )" + to_text({list})}),
                 json_object({R"("type": "string")", R"("pattern": )" + json_string(pattern)})});
}

std::string schema_of_value(const ValueForm& form) {
  using enum ValueForm::Item;
  Members members;
  if (form.item == number) members.emplace_back(R"("type": ["number", "string"])");
  if (form.item == whole_number) members.emplace_back(R"("type": ["integer", "string"])");
  if (form.item == word) members.push_back(one_of_words(form.words));
  if (form.above) members.push_back(fmt::format(R"("exclusiveMinimum": {})", *form.above));
  if (form.least) members.push_back(fmt::format(R"("minimum": {})", *form.least));
  if (form.most) members.push_back(fmt::format(R"("maximum": {})", *form.most));
  std::string item = json_object(members);
  if (form.length == 0) return item;
  const std::string list = fmt::format(
      R"({{"type": "array", "minItems": {0}, "maxItems": {0}, "items": {1}}})", form.length, item);
  return form.may_be_single ? json_object({any_of_schemas(std::array{item, list})}) : list;
}

/// A table with its keys, or a key with the forms that it takes under different conditions.
struct SchemaNode {
  std::map<std::string, SchemaNode> children;
  std::set<std::string> forms;
  std::string description;
};

/// The keys of these tables are declared for u. Any field can have them, once or as a list.
bool is_table_of_a_field(const std::string& key) {
  return key == "initial.u" || key == "perturb.u" || key == "forcing.u";
}

// NOLINTNEXTLINE(misc-no-recursion): it goes as deep as the keys do, which is three levels
std::string schema_of_node(const SchemaNode& node, const std::string& prefix) {
  if (node.children.empty()) {
    return json_object(
        {R"("description": )" + json_string(node.description), any_of_schemas(node.forms)});
  }
  Members properties;
  std::string others = "false";
  for (const auto& [name, child] : node.children) {
    const std::string schema = schema_of_node(child, prefix + name + ".");
    if (is_table_of_a_field(prefix + name)) {
      others = json_object({any_of_schemas(
          std::array{schema, fmt::format(R"({{"type": "array", "items": {}}})", schema)})});
    } else if (name == "NAME") {
      others = schema;
    } else {
      properties.push_back(fmt::format("\n{}: {}", json_string(name), schema));
    }
  }
  Members members{R"("type": "object")", R"("properties": )" + json_object(properties),
                  R"("additionalProperties": )" + others};
  if (prefix.empty()) {
    members.insert(members.begin(), {R"("$schema": "http://json-schema.org/draft-07/schema#")",
                                     R"("title": "A deck of whorl")"});
  }
  return json_object(members);
}

}  // namespace

std::string deck_schema(const std::map<std::string, std::string>& descriptions) {
  SchemaNode root;
  for (const Declaration& declaration : all_keys()) {
    SchemaNode* node = &root;
    std::istringstream parts(declaration.key());
    for (std::string part; std::getline(parts, part, '.');) node = &node->children[part];
    node->forms.insert(schema_of_value(declaration.form));
    node->description = descriptions.at(declaration.key());
  }
  return schema_of_node(root, "");
}

}  // namespace whorl
