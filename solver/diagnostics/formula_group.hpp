// Evaluates the formulas of one group of a DiagnosticPlan, at the grid points or by shell.
#pragma once

#include "solver/deck/chunk_program.hpp"
#include "solver/deck/sweep_runner.hpp"
#include "solver/diagnostics/context.hpp"

namespace whorl {

template <class Real>
class FormulaGroup {
 public:
  /// Members are known by their places in the group.
  using Members = std::vector<int>;
  /// The chunk's fields are the values of the member's formulas.
  using Visit = std::function<void(int member, const RealChunk<Real>&)>;

  /// Plans the transforms, which overwrites the workspace.
  FormulaGroup(DiagnosticsContext<Real>& context, const DiagnosticPlan& plan,
               const DiagnosticPlan::Group& group);

  /// Does the earlier sweeps, if any of these members needs them. `stored` is the room for their
  /// products, which the next two functions read.
  void prepare(const Members& members, double time, Fields<Real> stored);

  /// Calls `visit` for each member, on each chunk that overlaps `planes`. Only the fields that
  /// these members use are transformed.
  void sweep(const Members& members, RealSpace<Real>& space, Range planes, const Visit& visit);
  Columns spectrum(int member);
  /// Returns a member's values at this rank's particles of a set, as [value][particle].
  std::vector<std::vector<double>> at_particles(int place, ParticleSet& set);

 private:
  DiagnosticsContext<Real>& context_;
  const formula::System& system_;
  const DiagnosticPlan::Group& group_;
  /// A plan for a generated kernel must not outlive its program, so the group has its own loops.
  LoopCache mode_loops_{context_.backend, context_.modes.extent()};
  std::map<const RealSpace<Real>*, LoopCache> point_loops_;
  Profile untimed_{context_.backend};
  deck::SweepRunner<Real> sweeps_;
  /// Each member has one of these.
  std::map<int, deck::ChunkProgram<Real>> at_points_;
  std::map<int, deck::ModeProgram<Real>> by_shell_;
};

extern template class FormulaGroup<float>;
extern template class FormulaGroup<double>;

}  // namespace whorl
