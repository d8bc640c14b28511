// Declares what all diagnostics share: the solver's fields, the memory that is idle between steps,
// and the transform plans made so far.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>

#include "solver/backend/mode_table.hpp"
#include "solver/backend/scratch_pool.hpp"
#include "solver/diagnostics/diagnostics.hpp"
#include "solver/diagnostics/real_space.hpp"
#include "solver/diagnostics/spline_sweep.hpp"
#include "solver/kernels/statistics_kernels.hpp"
#include "solver/model/model.hpp"
#include "solver/transform/pipeline.hpp"

namespace whorl {

/// The parts of a solver that the diagnostics may use between steps.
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
  ScratchPool& scratch;            ///< has at least as many components as the state
  const GridShifts<Real>* shifts;  ///< null unless the dealiasing needs them

  /// `products` computes the modes of the equations' real-space products, and `terms` gathers all
  /// that the right-hand side needs. Both results are valid until the workspace is next used.
  std::function<Fields<Real>()> products;
  std::function<Terms<Real>(double time)> terms;
  const double& time;  ///< of the state

  Room room;  ///< that `workspace` and `scratch` offer
  Transport transport;

  SolverResources with(Workspace<Real>& other) const {
    return {backend, ranks,  grid,     equations, modes, model, other,    state,
            scratch, shifts, products, terms,     time,  room,  transport};
  }
};

template <class Real>
std::unique_ptr<Diagnostics> make_diagnostics(const SolverResources<Real>& resources);

/// Totals over all ranks, as [value][bin].
using Totals = std::vector<std::vector<double>>;

/// A binned reduction over the whole box, across ranks. It is planned when its first kernel is
/// added, so every rank must call `add` before `totals`.
class BoxReduction {
 public:
  BoxReduction(Backend& backend, Extent extent, int bins)
      : backend_(backend), extent_(extent), bins_(bins) {}

  BoxReduction& add(const BinnedKernel& kernel);
  Totals totals(const Communicator& ranks) const;
  void clear() { reduction_.reset(); }

 private:
  Backend& backend_;
  Extent extent_;
  int bins_;
  bool is_sum_ = true;
  std::unique_ptr<BinnedReduction> reduction_;
};

/// The shells of |k| that every spectrum has.
class SpectrumShells {
 public:
  explicit SpectrumShells(const Grid& grid);

  Shells shells() const { return shells_; }
  /// The bins that a reduction needs. They may reach beyond the last mode of a sphere.
  int bins() const { return bins_; }
  /// Returns how many shells a table lists, given the number of modes in each bin. Under shear the
  /// empty bins stay, so that every time has the same shells.
  std::size_t rows(const std::vector<double>& modes) const;

 private:
  Shells shells_;
  int bins_;
  bool is_sheared_;
};

/// Adds cached transforms and loops to the solver's resources. Each transform is planned on first
/// use, and planning overwrites the workspace.
template <class Real>
class DiagnosticsContext : public SolverResources<Real> {
 public:
  explicit DiagnosticsContext(const SolverResources<Real>& resources)
      : SolverResources<Real>(resources) {}

  /// Returns the inverse transform to a grid of `n` points.
  RealSpace<Real>& real_space(Vec3<int> n);
  RealSpace<Real>& real_space() { return real_space(this->grid.n); }

  Fields<Real> components_of(const FieldDescription& field) const {
    return this->state.from(field.first_component);
  }
  Fields<Real> components_of(const ScratchComponents& borrowed) const {
    return this->state.from(borrowed.first());
  }
  Fields<Real> velocity() const { return components_of(this->equations.velocity()); }

  /// Returns the modes of the products that `kernel` forms in real space, free of aliasing. Its
  /// inputs are the components of `fields`, in that order.
  Fields<Real> products_of(const PointKernel& kernel, const std::vector<FieldDescription>& fields);
  /// The same for components that are given by their numbers, which may be scratch components.
  Fields<Real> products_of_components(const PointKernel& kernel,
                                      const std::vector<int>& components);

  LoopCache& mode_loops() { return mode_loops_; }
  SplineSweep<Real>& splines();

  /// A reduction for kernels that derive from AlongRows, on the run's grid.
  BoxReduction row_reduction(int bins, int planes = 1) {
    return {this->backend, {lanes_, real_space().layout().chunk_rows(), planes}, bins};
  }
  /// A reduction with a cell for every point of a chunk, on the run's grid.
  BoxReduction point_reduction(int bins) {
    return {this->backend, real_space().chunk_extent(), bins};
  }
  AlongRows<Real> along_rows(RealChunk<Real> chunk, int field, int first_bin) const {
    chunk.fields = chunk.fields.from(field);
    return {chunk, lanes_, first_bin};
  }

 private:
  /// How many threads share a row in a reduction: one on a CPU, and a warp on a GPU.
  int lanes_ = this->backend.is_host() ? 1 : 32;
  LoopCache mode_loops_{this->backend, this->modes.extent()};
  std::list<RealSpace<Real>> real_spaces_;
  std::optional<SplineSweep<Real>> splines_;

  Profile untimed_{this->backend};
  std::map<Functor::Type, Pipeline<Real>> pipelines_;  ///< one for each type of kernel
  std::vector<int> inputs_;  ///< the components that the present call of `products_of` reads
};

extern template class DiagnosticsContext<float>;
extern template class DiagnosticsContext<double>;

}  // namespace whorl
