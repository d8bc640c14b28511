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
// Between its z and y transforms, field f lives in slot f + 1 of the workspace. Slot 0 is free, so
// that each forward z transform can write to the slot before the one that it reads.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "solver/backend/profile.hpp"
#include "solver/transform/pipelined_transpose.hpp"

namespace whorl {

template <class Real>
class Pipeline {
 public:
  /// The load that yields one input, given where the state is.
  using Inputs = std::function<Load(Fields<Real> state, int input)>;

  /// `inputs` may be empty if the kernel has none. Planning overwrites the workspace.
  Pipeline(Workspace<Real>& workspace, Profile& profile, Inputs inputs, const PointKernel& kernel);

  /// Returns the modes of the products, which stay in the workspace until its next use. Raises
  /// `*peak`, unless it is null, to the largest signal rate. Tells `before_chunk`, if given, which
  /// z planes of the whole box come next.
  Fields<Real> run(Fields<Real> state, double* peak,
                   const std::function<void(Range z)>& before_chunk = {});

  /// These are the three parts of `run`. The first `dense_inputs` inputs are skipped, because a
  /// fused update has already transformed them along z.
  void inverse_z(Fields<Real> state, int dense_inputs = 0);
  void through_real_space(double* peak, const std::function<void(Range z)>& before_chunk = {});
  Fields<Real> forward_z();

  /// A fused update takes the place of `forward_z`. It gets the products at every z, and must
  /// transform them along z and multiply them by `scale`.
  Fields<Real> dense_products() const { return workspace_.slots().from(1); }
  PassShape z_shape() const;
  Real scale() const { return static_cast<Real>(1.0 / layout_.n[0] / layout_.n[1] / layout_.n[2]); }

 private:
  /// These two start the transpose among q ranks that follows them, and return its signal.
  Signal inverse_y(PipelinedTranspose<Real>& zy_transpose, int chunk);
  Signal real_space_product(double* peak);
  void forward_y(int chunk);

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
  int n_inputs_, n_products_;
  TransposePlan input_plan_, product_plan_;

  std::map<std::type_index, std::unique_ptr<InversePass>> inverse_z_;  ///< by type of load
  std::unique_ptr<InversePass> inverse_y_;
  std::unique_ptr<RealSpaceProduct> product_;
  std::unique_ptr<ForwardPass> forward_y_, forward_z_;
};

extern template class Pipeline<float>;
extern template class Pipeline<double>;

}  // namespace whorl
