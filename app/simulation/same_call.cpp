#include "app/simulation/same_call.hpp"

#include "core/error.hpp"

namespace whorl {

void require_same_call(const Communicator& ranks, const std::string& call) {
  if (ranks.size() == 1) return;
  const std::string of_root = ranks.first_text(ranks.is_root() ? call : "");
  ranks.together([&] {
    if (call == of_root) return;
    throw BadInput(
        "all ranks of a simulation must make the same calls, but rank 0 asks to {:.200}, and rank "
        "{} to {:.200}; give independent simulations communicators of their own",
        of_root, ranks.rank(), call);
  });
}

}  // namespace whorl
