#include "app/settings/adopt_system.hpp"

#include "core/error.hpp"

namespace whorl {

void adopt_system(Settings& /*settings*/) {
  throw BadInput("equations in the deck cannot run yet");
}

}  // namespace whorl
