#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "app/settings/settings.hpp"
#include "core/error.hpp"

namespace whorl::test {

inline const std::string sound_deck = R"([grid]
n = 16
[physics]
viscosity = 0.01
[initial.u]
kind = "taylor-green"
amplitude = 2
[time]
end = 1
cfl = 0.4
)";

inline Settings settings_of(const std::vector<std::string>& overrides,
                            const std::string& text = sound_deck) {
  return read_settings(Deck(text, "a.toml", overrides));
}

inline std::string mistakes_of(const std::vector<std::string>& overrides,
                               const std::string& text = sound_deck) {
  try {
    settings_of(overrides, text);
  } catch (const BadInput& error) {
    return error.what();
  }
  return "none";
}

}  // namespace whorl::test
