// This file says what form a key's value has, as far as an editor can check it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/deck/codecs.hpp"

namespace whorl {

struct ValueForm {
  /// A number may also be a formula in quotes.
  enum class Item { anything, number, whole_number, word };

  Item item = Item::anything;
  std::vector<std::string> words{};
  int length = 0;              ///< of a list of such items, or 0 for one item
  bool may_be_single = false;  ///< whether one item can stand for the list
  std::optional<double> above{}, least{}, most{};
};

/// Any codec that is not named below comes here, even if it derives from one that is.
template <class C>
ValueForm form_of(const C& /*codec*/) {
  return {};
}

inline ValueForm form_of(const Codec<double>& /*codec*/) { return {ValueForm::Item::number}; }

template <std::signed_integral T>
ValueForm form_of(const Codec<T>& /*codec*/) {
  return {ValueForm::Item::whole_number};
}

template <class T, int N>
ValueForm form_of(const Codec<Array<T, N>>& /*codec*/) {
  return {.item = form_of(Codec<T>{}).item, .length = N};
}

template <class T>
ValueForm form_of(const PerAxis<T>& /*codec*/) {
  return {.item = form_of(Codec<T>{}).item, .length = 3, .may_be_single = true};
}

template <class T>
ValueForm form_of(const Choice<T>& choice) {
  ValueForm form{ValueForm::Item::word};
  for (const auto& option : choice.options) form.words.push_back(option.first);
  return form;
}

}  // namespace whorl
