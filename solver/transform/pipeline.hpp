// From retained modes to real space and back, skipping every line that is known to be zero:
//
//   outer inverse pass along z                                      for each input
//   for each chunk of z planes, as a PipelinedTranspose brings it from the p ranks and takes it
//   back:
//     middle inverse pass along y, and an exchange among q ranks
//     inner turn-around along x, with the products in between
//     an exchange among q ranks, and the middle forward pass
//   outer forward pass                                              for each product
//
// Half-transformed field f lives in slot f + 1 of the workspace. Slot 0 is the spare.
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

  /// `inputs` may be empty if the map has none. Planning spoils the workspace.
  Pipeline(Workspace<Real>& workspace, Profile& profile, Inputs inputs, const PointKernel& map);

  /// Returns the coefficients of the products, which stay in the workspace until its next use.
  /// Raises `*peak`, unless it is null, to the largest gauge. Tells `before_chunk`, if given, which
  /// global z planes come next.
  Fields<Real> run(Fields<Real> state, double* peak,
                   const std::function<void(Range z)>& before_chunk = {});

  /// The three parts of `run`. The first `dense_inputs` may have been transformed already, in the
  /// place of the dense products.
  void inverse_z(Fields<Real> state, int dense_inputs = 0);
  void through_real_space(double* peak, const std::function<void(Range z)>& before_chunk = {});
  Fields<Real> forward_z();

  /// In place of the last part, for a SpectralUpdate: the products as dense arrays, yet to be
  /// transformed along z and scaled.
  Fields<Real> dense_products() const { return workspace_.slots().from(1); }
  PassShape z_shape() const;
  Real scale() const { return static_cast<Real>(1.0 / layout_.n[0] / layout_.n[1] / layout_.n[2]); }

 private:
  /// These two return the signal of the exchange among q that follows.
  Signal inverse_y(PipelinedTranspose<Real>& zy_transpose, int chunk);
  Signal real_space_product(double* peak);
  void forward_y(int chunk);

  Signal start_transpose(Chunk chunk, const TransposePlan& transpose_plan);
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
