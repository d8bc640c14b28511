// Navier-Stokes the usual way, as a yardstick and a second opinion: full arrays on one rank, the
// library's 3D plans, and u x curl u in nine transforms with three kernels between them.
#pragma once

#include <memory>

#include "solver/stepping/solver.hpp"

namespace whorl {

class Textbook : public ModeStore {
 public:
  virtual void step(double dt) = 0;
};

/// Whether the problem is plain Navier-Stokes.
bool suits_textbook(const Problem& problem);

/// `layout` is that of a single rank.
std::unique_ptr<Textbook> make_textbook(Backend& backend, const Problem& problem,
                                        const Layout& layout);

/// What it allocates, with one field's worth for the library's own use.
double textbook_bytes(const Problem& problem);

}  // namespace whorl
