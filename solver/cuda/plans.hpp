// Defines the GPU's plans that use cuFFT, with their loads and stores as callbacks or as separate
// kernels.
#pragma once

#include <functional>
#include <utility>

#include "solver/cuda/cufft_plan.hpp"
#include "solver/cuda/module.hpp"
#include "solver/cuda/transform.hpp"

namespace whorl::cuda {

/// Makes the Transform for a batch. It may run the self-test on the sample operands to choose
/// between callbacks and the plain path.
using Planner = std::function<std::unique_ptr<Transform>(const Batch&, const Operands&,
                                                         const SelfTestBuffers&)>;

/// A transform along y or z, in place in the dense array.
class StridedPass final : public InversePass, public ForwardPass {
 public:
  explicit StridedPass(std::unique_ptr<Transform> transform) : transform_(std::move(transform)) {}

  void run(const Load& load, void* dense) override {
    transform_->run({load.bytes(), dense, dense, {}});
  }
  void run(void* dense, const Store& store) override {
    transform_->run({{}, dense, dense, store.bytes()});
  }

 private:
  std::unique_ptr<Transform> transform_;
};

/// The bytes of the half spectra of `rows` real rows. There is one spare row, because rows are
/// transformed in pairs and their number may be odd.
inline std::size_t dense_bytes(Precision precision, int length, int rows, int fields) {
  return complex_bytes(precision) * (length / 2 + 1) * (rows + 1) * fields;
}

class CufftRealPass final : public RealPass {
 public:
  CufftRealPass(Context& context, const RowsToReal& rows, const SelfTestBuffers& buffers,
                const Planner& plan)
      : dense_(context.dense_rows()), load_(rows.load), points_(buffers.destination.data()) {
    dense_.reserve(dense_bytes(rows.precision, rows.length, rows.rows, rows.fields));
    transform_ = plan(to_real_batch(rows), operands(), buffers);
  }

  void run(void* points) override {
    points_ = points;
    transform_->run(operands());
  }

 private:
  Operands operands() const {
    return {load_.bytes(), dense_.get(), points_, std::as_bytes(std::span(&points_, 1))};
  }

  SharedArea& dense_;
  Load load_;
  void* points_;
  std::unique_ptr<Transform> transform_;
};

/// The real-space product as two cuFFT transforms. No callback can span two transforms, so the real
/// inputs pass through memory. The products do not: the load of the forward transform forms them.
class TwoPassProduct final : public RealSpaceProduct {
 public:
  TwoPassProduct(Context& context, const ProductRows& product, const SelfTestBuffers& buffers,
                 const Planner& plan)
      : product_(product), real_rows_(context.real_rows()), dense_(context.dense_rows()) {
    const std::size_t input_bytes =
        real_bytes(product.precision) * product.length * product.rows * product.map.n_inputs();
    real_rows_.reserve(input_bytes);
    dense_.reserve(dense_bytes(product.precision, product.length, product.rows,
                               std::max(product.map.n_inputs(), product.map.n_products())));
    if (product.map.has_signal_rate()) peak_.emplace(context, peak_kernel(product));

    const std::span real_rows(real_rows_.get(), input_bytes);
    if (!real_rows.empty()) {
      to_real_.emplace(context, product.to_real(), SelfTestBuffers{buffers.source, real_rows},
                       plan);
    }
    const std::vector<std::byte> load = product_load(product, real_rows_.get());
    from_real_ = plan(from_real_batch(product), operands(load), {real_rows, buffers.destination});
  }

  void run(double* peak) override {
    if (to_real_) to_real_->run(real_rows_.get());
    const std::vector<std::byte> load = product_load(product_, real_rows_.get());
    if (peak != nullptr && peak_) {
      peak_->launch(
          "run",
          Module::blocks_for(Index{product_.rows} * product_.length, Module::most_reducing_blocks),
          {load.data(), static_cast<const void*>(&peak)});
    }
    from_real_->run(operands(load));
  }
  void set_kernel(const PointKernel& kernel) override { product_.map = kernel; }

 private:
  Operands operands(std::span<const std::byte> load) const {
    return {load, dense_.get(), dense_.get(), product_.store.bytes()};
  }

  ProductRows product_;
  SharedArea &real_rows_, &dense_;
  std::optional<Module> peak_;
  std::optional<CufftRealPass> to_real_;
  std::unique_ptr<Transform> from_real_;
};

/// The spectral update with plain cuFFT. It serves only as the reference in the self-test of the
/// fused kernel, so it computes no sums.
class PlainSpectralUpdate final : public SpectralUpdate {
 public:
  PlainSpectralUpdate(Context& context, const PassShape& shape, const ModeKernel& sample)
      : shape_(shape),
        module_(context, plain_update_kernel(shape, sample)),
        forward_(plain_transform(context, bare(Batch::Kind::forward))),
        inverse_(plain_transform(context, bare(Batch::Kind::inverse))) {}

  void run(const ModeKernel& kernel, DenseFields dense, double* /*sums*/) override {
    transform(*forward_, dense, kernel.n_products());
    module_.launch("run", Module::blocks_for(shape_.lines() * shape_.length),
                   {kernel.bytes().data(), &dense});
    transform(*inverse_, dense, kernel.n_inputs());
  }

 private:
  Batch bare(Batch::Kind kind) const {
    return {kind, shape_.precision, shape_.length, shape_.lines(), {}, {}};
  }

  void transform(Transform& plan, DenseFields dense, int fields) const {
    for (int field = 0; field < fields; ++field) {
      void* values = static_cast<std::byte*>(dense.data) +
                     field * dense.stride * complex_bytes(shape_.precision);
      plan.run({{}, values, values, {}});
    }
  }

  PassShape shape_;
  Module module_;
  std::unique_ptr<Transform> forward_, inverse_;
};

class CufftBoxTransform final : public BoxTransform {
 public:
  CufftBoxTransform(Context& context, Precision precision, Vec3<int> n)
      : inverse_(context), forward_(context) {
    inverse_.make(Batch::Kind::to_real, precision, n);
    forward_.make(Batch::Kind::from_real, precision, n);
  }

  void inverse(void* modes, void* points) override { inverse_.run(modes, points); }
  void forward(void* points, void* modes) override { forward_.run(points, modes); }

 private:
  CufftPlan inverse_, forward_;
};

}  // namespace whorl::cuda
