#include "app/settings/adopt_system.hpp"

namespace whorl {

void adopt_system(Settings& settings) {
  Problem& problem = settings.problem;
  problem.deck =
      std::make_shared<DeckEquations>(*settings.system, problem.grid, settings.is_custom);
}

}  // namespace whorl
