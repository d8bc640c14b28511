// What the measurements share: the solver's idle memory, and the plans that they have made.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>

#include "solver/backend/spectral_fields.hpp"
#include "solver/diagnostics/diagnostics.hpp"
#include "solver/diagnostics/real_space.hpp"
#include "solver/kernels/statistics_kernels.hpp"
#include "solver/model/model.hpp"
#include "solver/transform/pipeline.hpp"

namespace whorl {

/// What a solver lends between steps.
template <class Real>
struct SolverResources {
  Backend& backend;
  const Communicator& ranks;
  const Grid& grid;
  const EquationDescription& equations;
  const ModeTable& modes;
  const Model<Real>& model;
  Workspace<Real>& workspace;
  Fields<Real> state;
  Fields<Real> spare;  ///< as many components as the state has

  /// The results of both stay in the workspace until its next use.
  std::function<Fields<Real>()> products;
  std::function<Terms<Real>(double time)> terms;
};

template <class Real>
std::unique_ptr<Diagnostics> make_diagnostics(const SolverResources<Real>& resources);

/// Totals over all ranks, as [value][bin].
using Totals = std::vector<std::vector<double>>;

/// A tally that is planned when its first body comes. Every rank must add to it.
class BoxReduction {
 public:
  BoxReduction(Backend& backend, Extent extent, int bins)
      : backend_(backend), extent_(extent), bins_(bins) {}

  BoxReduction& add(const BinnedKernel& body);
  Totals totals(const Communicator& ranks) const;

 private:
  Backend& backend_;
  Extent extent_;
  int bins_;
  bool is_sum_ = true;
  std::unique_ptr<BinnedReduction> reduction_;
};

/// Whatever plans on first use spoils the workspace.
template <class Real>
class DiagnosticsContext : public SolverResources<Real> {
 public:
  explicit DiagnosticsContext(const SolverResources<Real>& resources)
      : SolverResources<Real>(resources) {}

  RealSpace<Real>& real_space(Vec3<int> n);
  RealSpace<Real>& real_space() { return real_space(this->grid.n); }

  /// The products of a map whose inputs are u, and then the state from `first_other` on.
  Fields<Real> products_of(const PointKernel& map, int first_other);

  LoopCache& mode_loops() { return mode_loops_; }

  /// For bodies that are AlongRows, on the run's grid.
  BoxReduction row_reduction(int bins, int planes = 1) {
    return {this->backend, {lanes_, real_space().layout().chunk_rows(), planes}, bins};
  }
  AlongRows<Real> along_rows(RealChunk<Real> chunk, int field, int first_bin) const {
    chunk.fields = chunk.fields.from(field);
    return {chunk, lanes_, first_bin};
  }

 private:
  int lanes_ = this->backend.is_host() ? 1 : 32;
  LoopCache mode_loops_{this->backend, this->modes.extent()};
  std::list<RealSpace<Real>> real_spaces_;

  Profile untimed_{this->backend};
  std::map<std::type_index, Pipeline<Real>> pipelines_;  ///< by type of map
  int first_other_ = 0;
};

extern template class DiagnosticsContext<float>;
extern template class DiagnosticsContext<double>;

}  // namespace whorl
