// This file is the command `whorl keys`, which lists the deck's keys and generates docs/deck.md.
#include <algorithm>
#include <utility>

#include "app/cli/commands.hpp"
#include "app/cli/schema.hpp"
#include "app/settings/settings.hpp"

namespace whorl {
namespace {

/// A key, and every condition, such as "kind = abc", under which it has this meaning.
struct Listing {
  Declaration declaration;
  std::vector<std::string> conditions;
};

std::vector<Listing> listings() {
  std::vector<Listing> all;
  for (const Declaration& declaration : all_keys()) {
    auto listing = std::ranges::find_if(all, [&](const Listing& other) {
      return other.declaration.key() == declaration.key() &&
             other.declaration.meaning == declaration.meaning;
    });
    if (listing == all.end()) listing = all.insert(listing, {declaration, {}});
    if (!declaration.condition.text.empty()) {
      listing->conditions.push_back(declaration.condition.text);
    }
  }
  return all;
}

std::string default_of(const Declaration& declaration) {
  if (declaration.required) return "required";
  return declaration.value ? "default " + to_text(*declaration.value) : "optional";
}

/// For example, "; with kind = abc or file".
std::string conditions_of(const Listing& listing) {
  std::vector<std::string> choices = listing.conditions;
  if (choices.empty()) return "";
  const std::string selector = choices.front().substr(0, choices.front().find("= ") + 2);
  if (selector == "equations = " && choices.size() == std::variant_size_v<Equations>) {
    return "; unless equations = custom";
  }
  for (std::string& choice : std::span(choices).subspan(1)) {
    if (selector.ends_with("= ") && choice.starts_with(selector)) choice.erase(0, selector.size());
  }
  return "; with " + listed(choices, "or");
}

std::string values_of(const Declaration& key) {
  return key.type + (key.range.empty() ? "" : "; " + key.range);
}

std::string as_markdown(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("|*<[").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

void print_page(Log& log) {
  log.line(
      "# Deck reference\n\nThis page is the output of `whorl keys --markdown`. [Commands and "
      "decks](usage.md) has the syntax.");
  std::string table;
  for (const Listing& listing : listings()) {
    const Declaration& key = listing.declaration;
    if (std::exchange(table, key.table) != key.table) {
      log.line("\n## [{}]\n\n| key | meaning | value | default |\n|---|---|---|---|", table);
    }
    log.line("| `{}` | {} | {} | {} |", key.name, as_markdown(key.meaning),
             as_markdown(values_of(key)),
             as_markdown((key.value && !key.required ? to_text(*key.value) : default_of(key)) +
                         conditions_of(listing)));
  }
}

void print_list(Log& log) {
  for (const Listing& listing : listings()) {
    const Declaration& key = listing.declaration;
    log.line("{}  ({}{})", key.key(), default_of(key), conditions_of(listing));
    log.line("    {}\n    {}", key.meaning, values_of(key));
  }
}

void print_schema(Log& log) {
  std::map<std::string, std::string> descriptions;
  for (const Listing& listing : listings()) {
    const Declaration& key = listing.declaration;
    std::string& text = descriptions[key.key()];
    text += fmt::format("{}{}\n({}; {}{})", text.empty() ? "" : "\n\n", key.meaning, values_of(key),
                        default_of(key), conditions_of(listing));
  }
  log.line("{}", deck_schema(descriptions));
}

}  // namespace

Exit list_keys(Job& job, const KeysOptions& options) {
  if (options.schema) {
    print_schema(job.log);
    return Exit::done;
  }
  options.markdown ? print_page(job.log) : print_list(job.log);
  job.log.line(
      "\nAny number may be a formula in quotes, such as \"1/1600\", and may use [parameters].");
  return Exit::done;
}

}  // namespace whorl
