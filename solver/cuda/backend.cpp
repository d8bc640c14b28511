// Implements the GPU back end. For each transform it tries a fused kernel, then cuFFT with
// callbacks, then plain cuFFT, as far as `run.transforms` allows. It keeps the first that passes
// the self-test.
#include <utility>

#include "core/text.hpp"
#include "solver/backend/placeholder.hpp"
#include "solver/backend/self_test.hpp"
#include "solver/cuda/check.hpp"
#include "solver/cuda/cuda.hpp"
#include "solver/cuda/fused_plans.hpp"
#include "solver/cuda/loops.hpp"
#include "solver/cuda/plans.hpp"

namespace whorl::cuda {
namespace {

/// Tells the self-test to keep the padding columns zero. Fused kernels skip those columns but the
/// reference path transforms them, so noise there would make the two differ.
SelfTestBuffers padded(SelfTestBuffers buffers, const PassShape& shape) {
  buffers.padding = {2 * shape.columns, 2 * shape.used_columns};
  return buffers;
}

Signal signal_after(cudaStream_t stream) {
  cudaEvent_t made = nullptr;
  check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), "cudaEventCreate");
  const auto event = std::make_shared<Handle<cudaEvent_t, cudaEventDestroy>>(made);
  check(cudaEventRecord(made, stream), "cudaEventRecord");
  return [event] {
    const cudaError_t code = cudaEventQuery(event->get());
    if (code != cudaErrorNotReady) check(code, "the work queued on the GPU");
    return code == cudaSuccess;
  };
}

Signal start_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "cudaMemcpyAsync");
  return signal_after(stream);
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(int gpu, TransformPath path, int cores) : context_(gpu, cores), path_(path) {}

  bool is_host() const override { return false; }
  Memory allocate(std::size_t bytes) override { return context_.allocate(bytes); }
  std::size_t peak_bytes() const override { return context_.memory_counter().peak(); }

  Memory allocate_staging(std::size_t bytes) override {
    if (bytes == 0) return nullptr;
    void* address = nullptr;
    if (const cudaError_t code = cudaMallocHost(&address, bytes); code != cudaSuccess) {
      throw Failure("cannot pin {} of the host's memory for copies to and from the GPU: {}",
                    readable_bytes(static_cast<double>(bytes)), cudaGetErrorString(code));
    }
    return {address, cudaFreeHost};
  }

  void zero(void* memory, std::size_t bytes) override {
    check(cudaMemsetAsync(memory, 0, bytes, context_.stream()), "cudaMemsetAsync");
  }

  void copy(const void* from, void* to, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, context_.stream()),
          "cudaMemcpyAsync");
    synchronize();
  }

  void synchronize() override {
    check(cudaStreamSynchronize(context_.stream()), "the work queued on the GPU");
  }

  Signal mark() override { return signal_after(context_.stream()); }

  Signal copy_out(std::span<const std::byte> from, std::byte* staging) override {
    return start_copy(from.data(), staging, from.size(), to_host_.get());
  }
  Signal copy_in(const std::byte* staging, std::span<std::byte> to) override {
    return start_copy(staging, to.data(), to.size(), to_device_.get());
  }

  std::unique_ptr<InversePass> inverse_pass(const PassShape& shape, const Load& sample,
                                            const SelfTestBuffers& buffers) override {
    void* dense = buffers.destination.data();
    const Batch batch = inverse_batch(shape, sample);
    const FusedChoice choice = fused_kernel(shape, sample, card());
    if (is_compiling_ahead_) return announce(shape.precision, programs_of(path_, batch, choice));
    return fastest<InversePass, FusedPass>(
        batch.name(), choice, padded(buffers, shape),
        [&](const Planner& plan) {
          return std::make_unique<StridedPass>(
              plan(batch, {sample.bytes(), dense, dense, {}}, buffers));
        },
        [&](InversePass& pass) { pass.run(sample, dense); });
  }

  std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& sample,
                                            const SelfTestBuffers& buffers) override {
    void* dense = buffers.source.data();
    const Batch batch = forward_batch(shape, sample);
    const FusedChoice choice = fused_kernel(shape, sample, card());
    if (is_compiling_ahead_) return announce(shape.precision, programs_of(path_, batch, choice));
    return fastest<ForwardPass, FusedPass>(
        batch.name(), choice, padded(buffers, shape),
        [&](const Planner& plan) {
          return std::make_unique<StridedPass>(
              plan(batch, {{}, dense, dense, sample.bytes()}, buffers));
        },
        [&](ForwardPass& pass) { pass.run(dense, sample); });
  }

  std::unique_ptr<RealSpaceProduct> real_space_product(const ProductRows& product,
                                                       const SelfTestBuffers& buffers) override {
    const FusedChoice choice = fused_kernel(product, card());
    if (is_compiling_ahead_) {
      return announce(product.precision, programs_of(path_, product, choice));
    }
    return fastest<RealSpaceProduct, FusedProduct>(
        fmt::format("real-space product along x (length {})", product.length), choice, buffers,
        [&](const Planner& plan) {
          return std::make_unique<TwoPassProduct>(context_, product, buffers, plan);
        },
        [](RealSpaceProduct& plan) { plan.run(nullptr); }, product);
  }

  std::unique_ptr<PlaneProduct> plane_product(const ProductPlanes& work, PlaneProduct& separate,
                                              const SelfTestBuffers& buffers) override {
    const std::optional<PlaneProgram> kernel = plane_kernel(work, card());
    if (!kernel || !wants_fused_kernels(path_)) return nullptr;
    if (is_compiling_ahead_) return announce(kernel->precision, {kernel->program});
    return self_test_.admit<PlaneProduct>(
        fmt::format("product of whole planes ({} x {})", work.along_x.length, work.along_y.length),
        {"a fused kernel", path_ == TransformPath::fused,
         [&] { return std::make_unique<FusedPlanes>(context_, *kernel, work); }},
        separate, kernel->precision, padded(buffers, work.along_y), [&](PlaneProduct& plan) {
          const Layout layout = work.load.layout().value();
          plan.run(work.load, work.store, layout.planes(0).count, nullptr);
        });
  }

  std::unique_ptr<SpectralUpdate> spectral_update(const PassShape& shape, const ModeKernel& sample,
                                                  DenseFields dense,
                                                  const SelfTestBuffers& buffers) override {
    const FusedChoice choice = fused_kernel(shape, sample, card());
    if (is_compiling_ahead_) {
      const std::vector<Program> programs = programs_of(path_, shape, sample, choice);
      return programs.empty() ? nullptr : announce(shape.precision, programs);
    }
    return fuse<SpectralUpdate, FusedSpectralUpdate>(
        fmt::format("spectral update along z (length {})", shape.length), choice, buffers,
        [&] { return std::make_unique<PlainSpectralUpdate>(context_, shape, sample); },
        [&](SpectralUpdate& plan) { plan.run(sample, dense, nullptr); }, sample);
  }

  std::unique_ptr<RealPass> real_pass(const RowsToReal& rows,
                                      const SelfTestBuffers& buffers) override {
    if (is_compiling_ahead_) {
      return announce(rows.precision, programs_of(path_, to_real_batch(rows)));
    }
    return std::make_unique<CufftRealPass>(context_, rows, buffers, planner(path_));
  }

  std::unique_ptr<Loop> loop(Extent extent, const LoopKernel& sample) override {
    if (sample.n_sums() > 0) return std::make_unique<SumLoop>(context_, extent, sample);
    return std::make_unique<ForEachLoop>(context_, extent, sample);
  }

  std::unique_ptr<BinnedReduction> binned_reduction(Extent extent, int bins,
                                                    const BinnedKernel& sample) override {
    return std::make_unique<WarpReduction>(*this, context_, extent, bins, sample);
  }

  std::unique_ptr<BoxTransform> box_transform(Precision precision, Vec3<int> n) override {
    return std::make_unique<CufftBoxTransform>(context_, precision, n);
  }

  void compile_ahead(const std::function<void()>& make_plans) override {
    const bool before = std::exchange(is_compiling_ahead_, true);
    try {
      make_plans();
    } catch (...) {
      is_compiling_ahead_ = before;
      throw;
    }
    is_compiling_ahead_ = before;
  }

  std::vector<std::string> take_notes() override { return self_test_.take_notes(); }

 private:
  fused::Card card() const {
    const Gpu& gpu = context_.gpu();
    return {gpu.shared_limit, gpu.largest_cluster, gpu.multiprocessors, gpu.l2_bytes};
  }

  /// Starts compiling the programs of a transform, and those of its self-test.
  std::unique_ptr<Placeholder> announce(Precision precision, const std::vector<Program>& programs) {
    if (path_ != TransformPath::plain) self_test_.prepare(precision);
    for (const Program& program : programs) context_.compile(program);
    return std::make_unique<Placeholder>();
  }

  /// Returns a function that plans a batch with cuFFT. The plan uses callbacks if `path` allows
  /// them and they pass the self-test.
  Planner planner(TransformPath path) {
    return [this, path](const Batch& batch, const Operands& sample,
                        const SelfTestBuffers& buffers) {
      std::unique_ptr<Transform> plain = plain_transform(context_, batch);
      // At length 1 there is no transform to attach a callback to.
      if (path == TransformPath::plain || batch.length == 1) return plain;
      auto fast = self_test_.admit<Transform>(batch.name(),
                                              {"callbacks", path != TransformPath::automatic,
                                               [&] { return callback_transform(context_, batch); }},
                                              *plain, batch.precision, buffers,
                                              [&](Transform& transform) { transform.run(sample); });
      return fast ? std::move(fast) : std::move(plain);
    };
  }

  /// Returns a `Fused` plan, constructed from the chosen kernel and `more`. Returns null if fused
  /// kernels are not wanted, if there is none, or if it fails the self-test.
  template <class Plan, class Fused, class MakeReference, class... More>
  std::unique_ptr<Plan> fuse(const std::string& name, const FusedChoice& choice,
                             const SelfTestBuffers& buffers, const MakeReference& make_reference,
                             const std::function<void(Plan&)>& run, const More&... more) {
    if (const auto note = missing_kernel_note(path_, name, choice)) self_test_.note(*note);
    const std::optional<FusedProgram>& kernel = choice.kernel;
    if (!kernel || !wants_fused_kernels(path_)) return nullptr;
    context_.compile(kernel->program);  // in the background, while cuFFT plans the reference
    const std::unique_ptr<Plan> reference = make_reference();
    return self_test_.admit<Plan>(
        name,
        {"a fused kernel", path_ == TransformPath::fused,
         [&] { return std::make_unique<Fused>(context_, *kernel, more...); }},
        *reference, kernel->precision, buffers, run);
  }

  /// Returns the plan from `fuse` if there is one, and otherwise the plan that `with_cufft` makes
  /// from a Planner.
  template <class Plan, class Fused, class WithCufft, class... More>
  std::unique_ptr<Plan> fastest(const std::string& name, const FusedChoice& choice,
                                const SelfTestBuffers& buffers, const WithCufft& with_cufft,
                                const std::function<void(Plan&)>& run, const More&... more) {
    const auto make_reference = [&] { return with_cufft(planner(TransformPath::plain)); };
    if (auto plan = fuse<Plan, Fused>(name, choice, buffers, make_reference, run, more...)) {
      return plan;
    }
    return with_cufft(planner(path_));
  }

  Context context_;
  Stream to_host_ = make_stream(), to_device_ = make_stream();
  TransformPath path_;
  SelfTest self_test_{*this};
  bool is_compiling_ahead_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_backend(int gpu, TransformPath path, int cores) {
  return std::make_unique<GpuBackend>(gpu, path, cores);
}

}  // namespace whorl::cuda
