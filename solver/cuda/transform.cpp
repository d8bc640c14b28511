// Attaches loads and stores to a cuFFT plan as callbacks, or runs them as kernels around it.
#include "solver/cuda/transform.hpp"

#include <algorithm>

#include "solver/cuda/check.hpp"
#include "solver/cuda/cufft_plan.hpp"
#include "solver/cuda/module.hpp"

namespace whorl::cuda {
namespace {

/// One cuFFT callback: its compiled code, and a copy of its functor in device memory. A callback is
/// compiled separately and sees none of the program's variables, so cuFFT passes it the address of
/// that copy as `callerInfo`.
class Callback {
 public:
  Callback(Context& context, const Program& program, const CallbackSpec& callback,
           cufftXtCallbackType type)
      : context_(&context),
        type_(type),
        image_(context.compile(program)),
        // The size is rounded up, because the callback reads the functor in 8-byte words.
        functor_(context.allocate(ceil_div<std::size_t>(callback.functor.bytes.size(), 8) * 8)) {}

  void attach(CufftPlan& plan, const char* symbol) const {
    plan.attach(image_.get(), symbol, type_, functor_.get());
  }

  /// Copies the functor to the device before a run, unless it is unchanged since the last.
  void publish(std::span<const std::byte> functor) {
    if (std::ranges::equal(functor, published_)) return;
    published_.assign(functor.begin(), functor.end());
    // A copy from pageable memory has read its source by the time it returns.
    check(cudaMemcpyAsync(functor_.get(), published_.data(), published_.size(),
                          cudaMemcpyHostToDevice, context_->stream()),
          "cudaMemcpyAsync");
  }

 private:
  Context* context_;
  cufftXtCallbackType type_;
  std::shared_future<Image> image_;
  Memory functor_;
  std::vector<std::byte> published_;
};

cufftXtCallbackType load_type(const CallbackSpec& callback) {
  const bool wide = callback.shape.precision == Precision::float64;
  if (callback.real) return wide ? CUFFT_CB_LD_REAL_DOUBLE : CUFFT_CB_LD_REAL;
  return wide ? CUFFT_CB_LD_COMPLEX_DOUBLE : CUFFT_CB_LD_COMPLEX;
}

cufftXtCallbackType store_type(const CallbackSpec& callback) {
  return callback.shape.precision == Precision::float64 ? CUFFT_CB_ST_COMPLEX_DOUBLE
                                                        : CUFFT_CB_ST_COMPLEX;
}

class CallbackTransform final : public Transform {
 public:
  CallbackTransform(Context& context, const Batch& batch)
      : plan_(context), in_place_(batch.kind == Batch::Kind::paired) {
    // Start both compilations before `attach` waits for either.
    if (batch.load) {
      load_.emplace(context, load_callback(*batch.load), *batch.load, load_type(*batch.load));
    }
    if (batch.store) {
      store_.emplace(context, store_callback(*batch.store), *batch.store, store_type(*batch.store));
    }
    if (load_) load_->attach(plan_, "whorl_load");
    if (store_) store_->attach(plan_, "whorl_store");
    plan_.make(batch);
  }

  void run(const Operands& operands) override {
    if (load_) load_->publish(operands.load);
    if (store_) store_->publish(operands.store);
    plan_.run(operands.in, in_place_ ? operands.in : operands.out);
  }

 private:
  std::optional<Callback> load_, store_;
  CufftPlan plan_;
  bool in_place_;
};

/// A load or a store that runs as a separate kernel.
struct CallbackAsKernel {
  Module module;
  Index elements;

  void run(std::span<const std::byte> functor, const void* dense) {
    module.launch("run", Module::blocks_for(elements),
                  {functor.data(), static_cast<const void*>(&dense)});
  }
};

class PlainTransform final : public Transform {
 public:
  PlainTransform(Context& context, const Batch& batch) {
    if (batch.load) load_ = {{context, load_kernel(*batch.load)}, batch.load->elements()};
    if (batch.store) store_ = {{context, store_kernel(*batch.store)}, batch.store->elements()};
    // A complex transform of one element, in place, changes nothing.
    if (batch.length > 1 || !batch.strided()) plan_.emplace(context).make(batch);
  }

  void run(const Operands& operands) override {
    if (load_) load_->run(operands.load, operands.in);
    if (plan_) plan_->run(operands.in, operands.out);
    if (store_) store_->run(operands.store, operands.out);
  }

 private:
  std::optional<CallbackAsKernel> load_, store_;
  std::optional<CufftPlan> plan_;
};

}  // namespace

std::unique_ptr<Transform> callback_transform(Context& context, const Batch& batch) {
  return std::make_unique<CallbackTransform>(context, for_callbacks(batch));
}

std::unique_ptr<Transform> plain_transform(Context& context, const Batch& batch) {
  return std::make_unique<PlainTransform>(context, batch);
}

}  // namespace whorl::cuda
