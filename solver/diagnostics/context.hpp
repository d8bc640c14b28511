// What all diagnostics share: the solver's fields, its idle memory, and the plans made so far.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>

#include "solver/backend/scratch_pool.hpp"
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
  ScratchPool& scratch;  ///< with at least as many components as the state has

  /// The equations' products, and all terms of their right-hand side. Both stay in the workspace
  /// until its next use.
  std::function<Fields<Real>()> products;
  std::function<Terms<Real>(double time)> terms;
};

template <class Real>
std::unique_ptr<Diagnostics> make_diagnostics(const SolverResources<Real>& resources);

/// Totals over all ranks, as [value][bin].
using Totals = std::vector<std::vector<double>>;

/// A reduction by bins over the whole box. It is planned when its first kernel is added, and every
/// rank must add to it.
class BoxReduction {
 public:
  BoxReduction(Backend& backend, Extent extent, int bins)
      : backend_(backend), extent_(extent), bins_(bins) {}

  BoxReduction& add(const BinnedKernel& kernel);
  Totals totals(const Communicator& ranks) const;

 private:
  Backend& backend_;
  Extent extent_;
  int bins_;
  bool is_sum_ = true;
  std::unique_ptr<BinnedReduction> reduction_;
};

/// Plans are made on first use, which overwrites the workspace.
template <class Real>
class DiagnosticsContext : public SolverResources<Real> {
 public:
  explicit DiagnosticsContext(const SolverResources<Real>& resources)
      : SolverResources<Real>(resources) {}

  RealSpace<Real>& real_space(Vec3<int> n);
  RealSpace<Real>& real_space() { return real_space(this->grid.n); }

  Fields<Real> components_of(const FieldDescription& field) const {
    return this->state.from(field.first_component);
  }
  Fields<Real> components_of(const ScratchComponents& borrowed) const {
    return this->state.from(borrowed.first());
  }
  Fields<Real> velocity() const { return components_of(this->equations.velocity()); }

  /// Returns the modes of the products that `kernel` forms in real space. Its inputs are the
  /// components of `fields`, in that order.
  Fields<Real> products_of(const PointKernel& kernel, const std::vector<FieldDescription>& fields);

  LoopCache& mode_loops() { return mode_loops_; }

  /// A reduction for kernels that derive from AlongRows, on the run's grid.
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
  std::map<std::type_index, Pipeline<Real>> pipelines_;  ///< by type of kernel
  std::vector<int> inputs_;  ///< the components that the present call of `products_of` reads
};

extern template class DiagnosticsContext<float>;
extern template class DiagnosticsContext<double>;

}  // namespace whorl
