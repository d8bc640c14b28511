// Writes a Program as source for NVRTC. The source holds numbered rows and operations, and never
// any text of the deck's.
#pragma once

#include <string>
#include <vector>

#include "formula/program.hpp"

namespace whorl::deck {

struct GeneratedStruct {
  std::string
      name;  ///< it includes a hash of the source, so that different structs never share one
  std::string source;
};

/// The parts of a struct with the function `run(at)`, where `at` gives access to a mode or a point.
struct StructParts {
  std::string constants;                ///< such as "n_sums = 3, n_outputs = 1"
  const char* real;                     ///< the type of the rows
  std::vector<std::string> arguments;   ///< an expression for each argument of the program
  std::vector<std::string> statements;  ///< which use the results. Row r is called v[r].
};

GeneratedStruct generate(const formula::Program& program, const StructParts& parts);

}  // namespace whorl::deck
