#include "core/text.hpp"
#include "solver/cuda/check.hpp"
#include "solver/cuda/cuda.hpp"
#include "solver/cuda/loops.hpp"
#include "solver/cuda/plans.hpp"
#include "solver/twin_check.hpp"

namespace whorl::cuda {
namespace {

class GpuBackend final : public Backend {
 public:
  GpuBackend(int gpu, TransformPath path)
      : context_(gpu), path_(path), twin_check_(*this, path == TransformPath::callbacks) {}

  bool is_host() const override { return false; }
  Memory allocate(std::size_t bytes) override { return context_.allocate(bytes); }
  std::size_t peak_bytes() const override { return context_.ledger().peak(); }

  Memory allocate_staging(std::size_t bytes) override {
    if (bytes == 0) return nullptr;
    void* address = nullptr;
    if (const cudaError_t code = cudaMallocHost(&address, bytes); code != cudaSuccess) {
      throw Failure("cannot pin {} of the host's memory for exchanges: {}",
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

  std::unique_ptr<InversePass> inverse_pass(const PassShape& shape, const Load& sample,
                                            const Trial& trial) override {
    void* dense = trial.destination.data();
    return std::make_unique<StridedPass>(
        plan(inverse_batch(shape, sample), {sample.bytes(), dense, dense, {}}, trial));
  }

  std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& sample,
                                            const Trial& trial) override {
    void* dense = trial.source.data();
    return std::make_unique<StridedPass>(
        plan(forward_batch(shape, sample), {{}, dense, dense, sample.bytes()}, trial));
  }

  std::unique_ptr<TurnAround> turn_around(const Turn& turn, const Trial& trial) override {
    return std::make_unique<TwoPassTurnAround>(context_, turn, trial,
                                               std::bind_front(&GpuBackend::plan, this));
  }

  std::unique_ptr<RealPass> real_pass(const RowsToReal& rows, const Trial& trial) override {
    return std::make_unique<CufftRealPass>(context_, rows, trial,
                                           std::bind_front(&GpuBackend::plan, this));
  }

  std::unique_ptr<Loop> loop(Extent extent, const LoopBody& sample) override {
    if (sample.n_sums() > 0) return std::make_unique<SumLoop>(context_, extent, sample);
    return std::make_unique<ForEachLoop>(context_, extent, sample);
  }

  std::unique_ptr<Tally> tally(Extent extent, int bins, const TallyBody& sample) override {
    return std::make_unique<WarpTally>(*this, context_, extent, bins, sample);
  }

  std::unique_ptr<BoxTransform> box_transform(Precision precision, Vec3<int> n) override {
    return std::make_unique<CufftBoxTransform>(context_, precision, n);
  }

  std::vector<std::string> take_notes() override { return twin_check_.take_notes(); }

 private:
  std::unique_ptr<Transform> plan(const Batch& batch, const Operands& sample, const Trial& trial) {
    std::unique_ptr<Transform> plain = plain_transform(context_, batch);
    // At length 1 there is no transform for a callback to ride on.
    if (path_ == TransformPath::plain || batch.length == 1) return plain;
    return twin_check_.choose<Transform>(
        batch.name(), std::move(plain), [&] { return callback_transform(context_, batch); },
        batch.precision, trial, [&](Transform& transform) { transform.run(sample); });
  }

  Context context_;
  TransformPath path_;
  TwinCheck twin_check_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(int gpu, TransformPath path) {
  return std::make_unique<GpuBackend>(gpu, path);
}

}  // namespace whorl::cuda
