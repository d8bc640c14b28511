// The distributed FFT: from retained modes to real space, through the products, and back. It skips
// every line that is known to be zero, and holds only a chunk of z planes in real space at a time.
//
//   inverse z transform of each input
//   for each chunk of z planes:
//     transpose from z to y among p ranks, a batch of chunks at a time
//     inverse y transform
//     transpose from y to x among q ranks
//     inverse x transform, the products at each point, and forward x transform
//     transpose from x to y
//     forward y transform
//     transpose from y to z
//   forward z transform of each product
//
// On slabs, a back end may do the y, x and y transforms of each plane together, while the plane is
// in a cache.
//
// Between its z and y transforms, field f lives in slot f + 1 of the workspace. Slot 0 is free, so
// that each forward z transform can write to the slot before the one that it reads. The inverse z
// transforms go from the last field to the first, so the modes of input f may wait in slot f.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "solver/backend/profile.hpp"
#include "solver/transform/grid_shifts.hpp"
#include "solver/transform/pipelined_transpose.hpp"

namespace whorl {

template <class Real>
class Pipeline {
 public:
  /// The load that yields one input, given where the state is.
  using Inputs = std::function<Load(Fields<Real> state, int input, GridShift<Real> shift)>;

  /// `inputs` may be empty if the kernel has none. `shifts` is null unless the products are formed
  /// on shifted grids, and then every Evaluation must have one of its shifts. Planning overwrites
  /// the workspace.
  Pipeline(Workspace<Real>& workspace, Profile& profile, Inputs inputs, const PointKernel& kernel,
           const GridShifts<Real>* shifts = nullptr);

  /// Replaces the inputs and the kernel that the plans were made with. `derive` is called before
  /// the inputs are transformed, and may write them to the slots. The kernel is asked for anew in
  /// each evaluation, and is told where its planes are.
  using Derive = std::function<void(Fields<Real> state)>;
  using KernelOn = std::function<PointKernel(GridShift<Real>)>;
  void vary(Derive derive, Inputs inputs, KernelOn kernel) {
    derive_ = std::move(derive);
    inputs_ = std::move(inputs);
    kernel_on_ = std::move(kernel);
  }

  /// The components of spectral memory that `run` needs besides the workspace.
  int spare_components() const { return shifts_ != nullptr ? n_products_ : 0; }

  /// Returns the modes of the products, free of aliasing. They stay in the workspace until its next
  /// use.
  Fields<Real> run(Fields<Real> state, Fields<Real> spare);
  /// The same, but it writes them to `modes`.
  void run_into(Fields<Real> state, Fields<Real> modes);

  /// Does the first of the two evaluations whose mean is free of aliasing, on the grid that is
  /// shifted by half a cell, and keeps it in `spare`. Returns the second, which is still to be
  /// done.
  Evaluation<Real> evaluate_half_shifted(Fields<Real> state, Fields<Real> spare,
                                         int dense_inputs = 0);

  /// These are the three parts of an evaluation. The first `dense_inputs` inputs are skipped,
  /// because a fused update has already transformed them along z.
  void inverse_z(Fields<Real> state, GridShift<Real> shift, int dense_inputs = 0);
  /// Raises `*peak`, unless it is null, to the largest signal rate. Tells `before_chunk`, if given,
  /// which z planes of the whole box come next.
  void through_real_space(double* peak, const std::function<void(Range z)>& before_chunk = {});
  Fields<Real> forward_z(const Evaluation<Real>& evaluation = {}) {
    forward_z(evaluation, workspace_.slots());
    return workspace_.slots();
  }

  /// A fused update takes the place of `forward_z`. It gets the products at every z, and must
  /// transform them along z and multiply them by `scale`.
  Fields<Real> dense_products() const { return workspace_.slots().from(1); }
  Real scale(const Evaluation<Real>& evaluation) const {
    return evaluation.weight * static_cast<Real>(1.0 / layout_.n[0] / layout_.n[1] / layout_.n[2]);
  }

  /// An evaluation for plans to be made and tested with.
  Evaluation<Real> sample_evaluation() const {
    return {shifts_ != nullptr ? shifts_->half_cell() : GridShift<Real>{}};
  }

 private:
  class SeparatePasses;

  void through_planes(double* peak);
  template <class Plan>
  void place_kernel(Plan& plan, int chunk);
  /// These two start the transpose among q ranks that follows them, and return its signal.
  Signal inverse_y(PipelinedTranspose<Real>& zy_transpose, int chunk);
  Signal real_space_product(double* peak);
  void forward_y(int chunk);
  void forward_z(const Evaluation<Real>& evaluation, Fields<Real> modes);
  Store z_store(const Evaluation<Real>& evaluation, int product, Complex<Real>* modes) const;

  Signal start_transpose(Chunk chunk, const TransposePlan& plan);
  void wait(const Signal& is_done);
  template <class Action>
  void among_ranks(const Action& action) {
    if (layout_.z_split.parts * layout_.y_split.parts > 1) profile_.time(Phase::transpose, action);
  }

  Workspace<Real>& workspace_;
  const Layout& layout_;
  Profile& profile_;
  Inputs inputs_;
  Derive derive_;                      ///< may be empty
  KernelOn kernel_on_;                 ///< empty unless the kernel varies
  std::optional<PointKernel> kernel_;  ///< of the present evaluation
  const GridShifts<Real>* shifts_;
  int n_inputs_, n_products_;
  TransposePlan input_plan_, product_plan_;

  std::map<Functor::Type, std::unique_ptr<InversePass>> inverse_z_;  ///< by type of load
  std::unique_ptr<InversePass> inverse_y_;
  std::unique_ptr<RealSpaceProduct> product_;
  std::unique_ptr<ForwardPass> forward_y_, forward_z_;
  std::unique_ptr<PlaneProduct> planes_;  ///< if there is one, it replaces the y and x transforms
};

extern template class Pipeline<float>;
extern template class Pipeline<double>;

}  // namespace whorl
