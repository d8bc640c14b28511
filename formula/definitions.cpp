// Has the members of Translator that take definitions in the order in which they use one another,
// and that report a circle among them.
#include "formula/mistake.hpp"
#include "formula/translator.hpp"

namespace whorl::formula {

/// Goes depth first. `chain` holds the definitions that are waiting, each for the next one.
void Translator::resolve(const std::string& name) {
  std::vector<Pending> chain;
  open(name, chain);
  while (!chain.empty()) {
    Pending& last = chain.back();
    if (last.next < last.tree.size()) {
      open(name_in_vocabulary(last.tree[last.next++], *last.definition), chain);
    } else {
      close(last);
      chain.pop_back();
    }
  }
}

void Translator::open(const std::string& name, std::vector<Pending>& chain) {
  const auto* definition = std::get_if<Definition>(vocabulary_.find(name));
  if (definition == nullptr || definitions_.contains(name)) return;
  if (const auto start = std::ranges::find(chain, definition, &Pending::definition);
      start != chain.end()) {
    return complain_of_circle({start, chain.end()});
  }
  try {
    chain.push_back({name, definition, parse(definition->text)});
  } catch (const Mistake& mistake) {
    definitions_[name] = std::nullopt;
    complaints_.push_back({definition->key, mistake.shown_in(definition->text)});
  }
}

void Translator::close(const Pending& pending) {
  if (definitions_.contains(pending.name)) return;  // it is part of a circle
  const Definition& definition = *pending.definition;
  try {
    definitions_[pending.name] = lower(definition.text, pending.tree, definition);
  } catch (const Mistake& mistake) {
    definitions_[pending.name] = std::nullopt;
    if (mistake.is_consequence) return;
    complaints_.push_back({definition.key, mistake.shown_in(definition.text)});
  }
}

/// The complaint goes to the first formula of the circle that the deck holds.
void Translator::complain_of_circle(std::span<const Pending> circle) {
  const auto blamed = std::ranges::find_if(
      circle, [](const Pending& pending) { return !pending.definition->is_built_in(); });
  std::vector<std::string> names;
  for (std::size_t i = 0; i <= circle.size(); ++i) {
    const Pending& pending = circle[(blamed - circle.begin() + i) % circle.size()];
    definitions_[pending.name] = std::nullopt;
    names.push_back(pending.name);
  }
  if (names.size() > 12) {
    names.erase(names.begin() + 6, names.end() - 5);
    names[5] = "...";
  }
  const Mistake mistake = Mistake("the definition is circular: {}", fmt::join(names, " -> "))
                              .at(blamed->tree[blamed->next - 1].offset);
  complaints_.push_back(
      {blamed->definition->key, mistake.shown_in(blamed->definition->text), true});
}

}  // namespace whorl::formula
