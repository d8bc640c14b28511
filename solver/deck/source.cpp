// Turns each instruction of a Program into a statement.
#include "solver/deck/source.hpp"

#include <bit>

#include "core/format.hpp"
#include "core/hash.hpp"

namespace whorl::deck {

GeneratedStruct generate(const formula::Program& program, const StructParts& parts) {
  std::string body = fmt::format(
      "static constexpr int {};\ntemplate <class Access>\nstatic void run(Access& at) {{\n{} "
      "v[{}];\n",
      parts.constants, parts.real, program.n_rows);
  int row = 0;
  for (const std::string& argument : parts.arguments) {
    body += fmt::format("v[{}] = {};\n", row++, argument);
  }
  for (const double literal : program.literals) {
    body +=
        fmt::format("v[{}] = __longlong_as_double({}LL);\n", row++, std::bit_cast<Index>(literal));
  }
  for (const auto& [op, result, operands] : program.instructions) {
    body += fmt::format("v[{}] = formula::operate<{}>(v[{}]);\n", result, static_cast<int>(op),
                        fmt::join(operands, "], v["));
  }
  for (const std::string& statement : parts.statements) body += statement + ";\n";

  const std::string name = fmt::format("Code{:016x}", hash_of_text(body));
  return {"whorl::" + name, fmt::format("#ifndef WHORL_{0}\n#define WHORL_{0}\nnamespace whorl "
                                        "{{\nstruct {0} {{\n{1}}}\n}};\n}}\n#endif\n",
                                        name, body)};
}

}  // namespace whorl::deck
