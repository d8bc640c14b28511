// Carries out the sweeps through real space that formula/sweeps.hpp has planned.
#pragma once

#include <deque>

#include "core/communicator.hpp"
#include "solver/backend/loop_cache.hpp"
#include "solver/deck/mode_program.hpp"
#include "solver/deck/point_program.hpp"
#include "solver/problem/deck_equations.hpp"
#include "solver/transform/pipeline.hpp"

namespace whorl::deck {

/// The parts of a solver that a deck's equations work with. All of them outlive their users.
template <class Real>
struct Resources {
  const Communicator& ranks;
  const Grid& grid;
  const DeckEquations& equations;
  Workspace<Real>& workspace;
  LoopCache& mode_loops;
  Profile& profile;
  const GridShifts<Real>* shifts;  ///< null unless the dealiasing needs them
};

template <class Real>
class SweepRunner {
 public:
  SweepRunner(const Resources<Real>& resources, const formula::Sweeps& sweeps);
  SweepRunner(const SweepRunner&) = delete;
  SweepRunner& operator=(const SweepRunner&) = delete;

  /// Plans the transforms of all sweeps, which overwrites the workspace. Returns the pipeline of
  /// the last one, which is the caller's to run.
  Pipeline<Real>& plan();

  /// Does all that comes before the last sweep, for these fields at this time. Collective.
  void prepare(Fields<Real> fields, double time);

  /// What a kernel over modes needs, to evaluate the results of the sweeps.
  const Moment& moment() const { return moment_; }
  ModeOperands<Real> operands(Fields<Real> fields, Fields<Real> products = {}) const;

 private:
  /// An input is a component of a bank, or else has a program that computes it.
  struct Input {
    std::optional<formula::ModePart> plain;
    std::optional<ModeProgram<Real>> program;
  };
  struct Programs {
    std::vector<std::pair<int, ModeProgram<Real>>> means;  ///< each with its index
    std::vector<Input> inputs;
    PointProgram<Real> products;
  };

  Input compile_input(const formula::Symbol& modes) const;
  Load load(const Input& input, Fields<Real> fields, GridShift<Real> shift);
  void find_means(const Programs& sweep, Fields<Real> fields);
  Fields<Real> stored() const { return {stored_.data(), resources_.workspace.modes.field_size()}; }

  Resources<Real> resources_;
  const formula::Sweeps& sweeps_;
  std::vector<Programs> programs_;
  std::deque<Pipeline<Real>> pipelines_;
  Buffer<Complex<Real>> stored_;
  Buffer<double> mean_;
  LoopCache first_mode_;  ///< the loop over a rank's first mode, which is k = 0 if it has that
  Moment moment_{.is_sample = true};
};

extern template class SweepRunner<float>;
extern template class SweepRunner<double>;

}  // namespace whorl::deck
