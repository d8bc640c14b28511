// Carries out the sweeps through real space that formula/sweeps.hpp has planned.
#pragma once

#include <deque>

#include "core/communicator.hpp"
#include "solver/backend/loop_cache.hpp"
#include "solver/deck/mode_program.hpp"
#include "solver/deck/point_program.hpp"
#include "solver/transform/pipeline.hpp"

namespace whorl::deck {

/// The parts of a solver that formulas work with, and the graph of those formulas. All of them
/// outlive their users.
template <class Real>
struct Resources {
  const Communicator& ranks;
  const Grid& grid;
  const formula::System& system;
  const formula::ModeSymbols& mode;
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

  /// Plans the transforms, which overwrites the workspace.
  void plan();
  /// The last sweep is the caller's to run. It has no pipeline if it ends in real space.
  Pipeline<Real>& last_pipeline() { return pipelines_.at(programs_.size() - 1); }
  /// Returns the modes of one input of a last sweep that ends in real space. If they have to be
  /// computed, they are put in slot 0 of the workspace.
  Complex<Real>* last_input(int number, Fields<Real> fields);

  /// Gives it room for the products of the earlier sweeps, which `prepare` needs.
  void store_in(Fields<Real> stored) { stored_ = stored; }
  /// Does all that comes before the last sweep, for these fields at this time. Collective.
  void prepare(Fields<Real> fields, double time);
  /// This will do instead, for results that use no mean and no stored product.
  void set_time(double time);
  void hold(double value) { moment_.held = value; }

  /// What a kernel over modes needs, to evaluate the results of the sweeps.
  const Moment& moment() const { return moment_; }
  ModeOperands<Real> operands(Fields<Real> fields, Fields<Real> products = {}) const;

 private:
  /// An input is a component of a bank, or else a program writes it to a slot.
  struct Input {
    std::optional<formula::ModePart> plain;
    int slot = 0;
    std::optional<ModeProgram<Real>> program{};  ///< unless one program writes all the inputs
  };
  struct Programs {
    std::vector<std::pair<int, ModeProgram<Real>>> means;  ///< each with its index
    std::vector<Input> inputs;
    std::optional<ModeProgram<Real>> all_inputs;  ///< only for a sweep that has products
    std::optional<PointProgram<Real>> products;
  };

  void compile_inputs(const std::vector<formula::Symbol>& inputs, Programs& sweep) const;
  void write_to_slots(const std::optional<ModeProgram<Real>>& program, Fields<Real> fields);
  Complex<Real>* modes_of(const Input& input, Fields<Real> fields) const;
  void find_means(const Programs& sweep, Fields<Real> fields);

  Resources<Real> resources_;
  const formula::Sweeps& sweeps_;
  std::vector<Programs> programs_;
  std::deque<Pipeline<Real>> pipelines_;
  Fields<Real> stored_{};
  Buffer<double> mean_;
  LoopCache first_mode_;  ///< the loop over a rank's first mode, which is k = 0 if it has that
  Moment moment_{.is_sample = true};
};

extern template class SweepRunner<float>;
extern template class SweepRunner<double>;

}  // namespace whorl::deck
