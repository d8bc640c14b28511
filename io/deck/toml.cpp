// This file parses a deck with toml++, and flattens its tables into entries with dotted keys.
#include "io/deck/toml.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/deck/limits.hpp"

namespace whorl {
namespace {

Value convert(const toml::node& node) {
  if (node.is_table()) return {};
  if (const auto* flag = node.as_boolean()) return {flag->get()};
  if (const auto* number = node.as_integer()) return {static_cast<Index>(number->get())};
  if (const auto* number = node.as_floating_point()) return {number->get()};
  if (const auto* text = node.as_string()) return {text->get()};
  if (const auto* array = node.as_array()) {
    Value::List list;
    for (const toml::node& item : *array) list.push_back(convert(item));
    return {list};
  }
  std::ostringstream date;
  date << toml::node_view(node);
  return {date.str()};
}

/// Counts the keys and tables under `node`, and refuses what is beyond the limits.
struct LimitCheck {
  const std::string& name;
  std::size_t keys = 0, tables = 0;

  void visit(const toml::node& node, int depth, std::size_t key_length) {
    const auto require = [&](std::size_t count, std::size_t most, const char* what) {
      if (count <= most) return;
      throw BadInput("{}:{}: a deck can have up to {} {}", name, node.source().begin.line, most,
                     what);
    };
    require(depth, deck_limits::nesting, "levels of tables and lists");
    require(key_length, deck_limits::key_length, "characters in a key");
    if (const auto* table = node.as_table()) {
      require(tables++, deck_limits::tables, "tables");
      require(keys += table->size(), deck_limits::keys, "keys");
      for (const auto& [key, child] : *table) {
        visit(child, depth + 1, key_length + key.length() + (depth > 0 ? 1 : 0));
      }
    } else if (const auto* list = node.as_array()) {
      for (const toml::node& item : *list) visit(item, depth + 1, key_length);
    }
  }
};

void flatten(const toml::node& node, const std::string& key, Entries& entries) {
  const int line = std::max(1, static_cast<int>(node.source().begin.line));
  if (!key.empty()) entries[key] = {node.is_array_of_tables() ? Value{} : convert(node), line};

  const std::string prefix = key.empty() ? "" : key + ".";
  if (const auto* table = node.as_table()) {
    for (const auto& [name, child] : *table) {
      const std::string part(name.str());
      flatten(child, prefix + (is_bare_key(part) ? part : to_text({part})), entries);
    }
  } else if (node.is_array_of_tables()) {
    int position = 0;
    for (const toml::node& child : *node.as_array()) {
      flatten(child, prefix + std::to_string(position++), entries);
    }
  }
}

const char* advice_on(const std::string& line, std::size_t column) {
  const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
  if (has("\u00a0")) return "\nthe line has a no-break space; type an ordinary one";
  if (has("\u201c") || has("\u201d")) return "\nthe line has curly quotes; type straight ones";
  if (line.find('=') >= column) return "";
  return "\nwords and formulas need quotes, and decimals a point: scheme = \"rk4\", viscosity = "
         "\"1/1600\", cfl = 0.5";
}

}  // namespace

bool is_bare_key(std::string_view part) {
  return !part.empty() && std::ranges::all_of(part, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  });
}

Entries parse_toml(std::string_view text, const std::string& name) {
  if (std::ranges::count(text, '.') > deck_limits::dots) {
    throw BadInput("{}: a deck can have up to {} dots, in its keys, numbers and comments together",
                   name, deck_limits::dots);
  }
  try {
    const toml::table root = toml::parse(text);
    LimitCheck{name}.visit(root, 0, 0);
    Entries entries;
    flatten(root, "", entries);
    return entries;
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    const std::vector<std::string> lines = lines_of(std::string(text));
    const std::string line = at.line >= 1 && at.line <= lines.size() ? lines[at.line - 1] : "";
    throw BadInput("{}:{}: this is not TOML, at column {}: {}{}", name, at.line, at.column,
                   error.description(), advice_on(line, at.column));
  }
}

}  // namespace whorl
