// Solves Navier-Stokes in the textbook way, as a baseline for speed and an independent check of
// results. It uses full arrays on one rank and the 3D plans of FFTW or cuFFT, and computes u x curl
// u with nine transforms and three kernels.
#pragma once

#include <memory>

#include "solver/stepping/solver.hpp"

namespace whorl {

class Textbook : public ModeStore {
 public:
  virtual void step(double dt) = 0;
  virtual BenchField bench_field() = 0;
};

/// Whether the textbook solver can solve the problem: Navier-Stokes without linear terms or
/// scalars.
bool suits_textbook(const Problem& problem);

/// The textbook solver dealiases by the 2/3 rule. Under any other rule it therefore takes the
/// smallest fast grid with the same kmax, on which it retains the same modes as `grid` does.
Vec3<int> textbook_grid(const Grid& grid);

/// Makes the solver. `layout` must be that of a run on a single rank.
std::unique_ptr<Textbook> make_textbook(Backend& backend, const Problem& problem,
                                        const Layout& layout);

/// The bytes that the textbook solver allocates, plus one field for the FFT library's own use.
double textbook_bytes(const Problem& problem);

}  // namespace whorl
