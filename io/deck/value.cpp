// This file formats a deck's values as TOML text.
#include "io/deck/value.hpp"

#include "core/format.hpp"

namespace whorl {
namespace {

struct Speller {
  std::string operator()(Value::Table /*table*/) const { return "a table"; }
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(Index number) const { return std::to_string(number); }
  std::string operator()(double number) const { return fmt::format("{}", number); }

  std::string operator()(const std::string& text) const {
    std::string quoted = "\"";
    for (const char c : text) {
      if (c == '"' || c == '\\') quoted += '\\';
      const auto code = static_cast<unsigned char>(c);
      quoted += code < ' ' || c == '\x7f' ? fmt::format("\\u{:04x}", code) : std::string(1, c);
    }
    return quoted + '"';
  }

  std::string operator()(const Value::List& list) const {
    std::string items;
    for (const Value& item : list) items += (items.empty() ? "" : ", ") + to_text(item);
    return "[" + items + "]";
  }
};

}  // namespace

std::string to_text(const Value& value) { return std::visit(Speller{}, value.data); }

}  // namespace whorl
