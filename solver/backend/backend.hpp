// Declares the interface that the CPU and the GPU back ends implement: memory, copies, and
// factories of plans for transforms, loops and reductions.
//
// A pass is one batch of 1D transforms along one axis. One side of a pass is a plain ("dense")
// array. The other side is a functor (functor.hpp): a load that supplies each input element, or a
// store that receives each output element. The functors pad and truncate, so no separate kernel has
// to. kernels/coordinates.hpp defines line, column, row and plane.
//
// A plan is made from a sample functor, and then runs with any functor of the same type and layout.
// Work is queued in order and may run asynchronously; `copy` and `synchronize` wait for it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/precision.hpp"
#include "core/signal.hpp"
#include "solver/backend/mode_kernel.hpp"
#include "solver/backend/point_kernel.hpp"
#include "solver/kernels/self_test_kernels.hpp"

namespace whorl {

/// The sizes of a pass along y or z, which has `columns * fields * rows` lines of `length`
/// elements. Its dense array is [i][row][field][column], where i runs along the line.
struct PassShape {
  Precision precision;
  int length;
  int columns, fields, rows;
  int cut = length / 2;  ///< the load gives zero for |m| > cut, and the store drops those modes
  int used_columns = columns;  ///< later columns are padding that holds zeros, and may be skipped

  Index lines() const { return static_cast<Index>(columns) * fields * rows; }
};

/// The memory that a plan reads and writes when it runs with its sample functor. A back end may
/// overwrite all of it in order to test the plan (self_test.hpp).
struct SelfTestBuffers {
  std::span<std::byte> source, destination;
  /// Further memory that is read, which may include the destination.
  std::span<std::byte> second_source{};
  Padding padding{};            ///< the elements of all three buffers that must stay zero
  bool updates_source = false;  ///< whether the plan writes to `source`, which is then compared too
};

/// A plan for unscaled inverse transforms, which read through a load and write a dense array.
class InversePass {
 public:
  virtual ~InversePass() = default;
  virtual void run(const Load& load, void* dense) = 0;
};

/// A plan for unscaled forward transforms, which read a dense array and write through a store. The
/// dense array may be overwritten.
class ForwardPass {
 public:
  virtual ~ForwardPass() = default;
  virtual void run(void* dense, const Store& store) = 0;
};

/// Describes complex-to-real transforms along x, which are the first half of a real-space product.
struct RowsToReal {
  Precision precision;
  int length, rows, fields;
  Load load;
};

/// Describes a real-space product: rows along x are loaded, transformed to real space, combined
/// point by point by `map`, transformed back and stored. The load and the store see field f of row
/// r as the Line {0, 0, r * fields + f}.
struct ProductRows {
  Precision precision;
  int length, rows;
  Load load;
  PointKernel map;
  Store store;
  int cut = (length - 1) / 2;  ///< as in PassShape, but always below half the length
  int planes = 1;              ///< the rows are [y][plane], with this many planes

  RowsToReal to_real() const { return {precision, length, rows, map.n_inputs(), load}; }
};

/// A plan that carries out the work that a ProductRows describes.
class RealSpaceProduct {
 public:
  virtual ~RealSpaceProduct() = default;
  /// Unless `peak` is null, raises `*peak` to the largest signal rate at any point, for the CFL
  /// condition.
  virtual void run(double* peak) = 0;
  /// Replaces the point kernel with another of the same type, for later runs.
  virtual void set_kernel(const PointKernel& kernel) = 0;
};

/// Describes all the work on z planes that a rank holds whole: the inverse y transforms, the
/// real-space product and the forward y transforms.
struct ProductPlanes {
  PassShape along_y;  ///< of a chunk, with as many fields as there are inputs or products
  Load load;          ///< a sample for the inverse y transforms
  Store store;        ///< and one for the forward ones
  ProductRows along_x;
  void* scratch;  ///< room for a dense array of `along_y`, whose padding holds zeros

  /// On a CPU, `scratch` has this many more elements for each y of each plane.
  static constexpr int cpu_slack = 16;
};

/// A plan that takes each plane through all the work that a ProductPlanes describes while the plane
/// is in a cache.
class PlaneProduct {
 public:
  virtual ~PlaneProduct() = default;
  /// Works on the planes that the functors have as the rows 0 to `planes - 1`, which may be more
  /// than a chunk. `peak` is as in RealSpaceProduct.
  virtual void run(const Load& load, const Store& store, int planes, double* peak) = 0;
  virtual void set_kernel(const PointKernel& kernel) = 0;
  /// The fraction of the last run's time that went to the x transforms, if the plan can tell.
  virtual std::optional<double> share_along_x() const { return std::nullopt; }
};

/// A plan that joins the end of one stage to the start of the next. It transforms the dense
/// products forward along z, calls a mode kernel that computes the next stage's inputs from them,
/// and transforms those inputs back along z into the same arrays.
class SpectralUpdate {
 public:
  virtual ~SpectralUpdate() = default;
  /// Writes the kernel's sums to `sums`, as a Loop does.
  virtual void run(const ModeKernel& kernel, DenseFields dense, double* sums) = 0;
};

/// A plan that carries out the transforms that a RowsToReal describes.
class RealPass {
 public:
  virtual ~RealPass() = default;
  /// Writes the real values to `points`, as [row][field][x].
  virtual void run(void* points) = 0;
};

/// The size of a three-dimensional loop over cells.
struct Extent {
  int columns, rows, planes;

  Index cells() const { return static_cast<Index>(columns) * rows * planes; }
};

/// A plan that calls a kernel once for each cell of an Extent.
class Loop {
 public:
  virtual ~Loop() = default;
  /// Writes the kernel's sums, if it has any. They are added in a fixed order, so results repeat.
  virtual void run(const LoopKernel& kernel, double* sums) = 0;
};

/// A plan that loops over cells and combines the kernel's values by bin, in a fixed order, as for a
/// spectrum or a histogram.
class BinnedReduction {
 public:
  virtual ~BinnedReduction() = default;
  virtual void add(const BinnedKernel& kernel) = 0;
  /// Returns the totals over all calls of `add`, as [value][bin].
  virtual std::vector<double> totals() = 0;
};

/// FFTW's or cuFFT's own 3D real transform, for the textbook solver. Both directions destroy their
/// input.
class BoxTransform {
 public:
  virtual ~BoxTransform() = default;
  virtual void inverse(void* modes, void* points) = 0;
  virtual void forward(void* points, void* modes) = 0;
};

using Memory = std::shared_ptr<void>;

/// A device that the solver computes on. Every pointer given to a plan must point into memory from
/// `allocate`. Plans and memory must not outlive their back end.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Whether the host can use pointers from `allocate`.
  virtual bool is_host() const = 0;
  /// Returns zeroed memory on the device.
  virtual Memory allocate(std::size_t bytes) = 0;
  /// Returns host memory that is fast to copy to and from the device (pinned memory on a GPU).
  virtual Memory allocate_staging(std::size_t bytes) = 0;
  /// The most bytes that have been allocated at one time, including the plans' own memory.
  virtual std::size_t peak_bytes() const = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;
  /// Copies bytes and waits until they have arrived. Either pointer may be to host memory.
  virtual void copy(const void* from, void* to, std::size_t bytes) = 0;
  virtual void synchronize() = 0;
  /// Returns a Signal that becomes true when all the work queued so far is done.
  virtual Signal mark() { return at_once; }
  /// `copy_out` and `copy_in` start a copy to or from memory from `allocate_staging`. The copy runs
  /// alongside the queued work, and does not wait for it.
  virtual Signal copy_out(std::span<const std::byte> from, std::byte* staging) {
    copy(from.data(), staging, from.size());
    return at_once;
  }
  virtual Signal copy_in(const std::byte* staging, std::span<std::byte> to) {
    copy(staging, to.data(), to.size());
    return at_once;
  }

  virtual std::unique_ptr<InversePass> inverse_pass(const PassShape& shape, const Load& sample,
                                                    const SelfTestBuffers& buffers) = 0;
  virtual std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& sample,
                                                    const SelfTestBuffers& buffers) = 0;
  virtual std::unique_ptr<RealSpaceProduct> real_space_product(const ProductRows& product,
                                                               const SelfTestBuffers& buffers) = 0;
  /// Returns null if the back end can do no better than the three separate plans, which `separate`
  /// runs for one chunk.
  virtual std::unique_ptr<PlaneProduct> plane_product(const ProductPlanes& /*work*/,
                                                      PlaneProduct& /*separate*/,
                                                      const SelfTestBuffers& /*buffers*/) {
    return nullptr;
  }
  /// Returns null if the back end can do no better than separate z transforms and a loop.
  virtual std::unique_ptr<SpectralUpdate> spectral_update(const PassShape& shape,
                                                          const ModeKernel& sample,
                                                          DenseFields dense,
                                                          const SelfTestBuffers& buffers) = 0;
  virtual std::unique_ptr<RealPass> real_pass(const RowsToReal& rows,
                                              const SelfTestBuffers& buffers) = 0;
  virtual std::unique_ptr<Loop> loop(Extent extent, const LoopKernel& sample) = 0;
  virtual std::unique_ptr<BinnedReduction> binned_reduction(Extent extent, int bins,
                                                            const BinnedKernel& sample) = 0;
  virtual std::unique_ptr<BoxTransform> box_transform(Precision precision, Vec3<int> n) = 0;

  /// Announces the plans that will be asked for next, so that their kernels compile side by side.
  /// A back end that compiles kernels calls `make_plans`, and starts the compilations for each
  /// transform that it asks for. The transforms that `make_plans` gets in return are placeholders,
  /// which it must discard without running them. Other back ends do not call it.
  virtual void compile_ahead(const std::function<void()>& /*make_plans*/) {}

  /// Returns notes for the log about the plans made since the last call, such as a fall-back to a
  /// slower path.
  virtual std::vector<std::string> take_notes() { return {}; }
};

/// An array in a back end's memory, zeroed at first.
template <class T>
class Buffer {
 public:
  Buffer(Backend& backend, Index size)
      : backend_(&backend), size_(size), memory_(backend.allocate(size * sizeof(T))) {}

  T* data() const { return static_cast<T*>(memory_.get()); }
  Index size() const { return size_; }
  std::span<std::byte> bytes() const { return std::as_writable_bytes(std::span(data(), size_)); }

  void zero() { backend_->zero(data(), size_ * sizeof(T)); }
  void upload(std::span<const T> values, Index offset = 0) {
    backend_->copy(values.data(), data() + offset, values.size_bytes());
  }
  std::vector<T> download(Index offset, Index count) const {
    std::vector<T> values(count);
    backend_->copy(data() + offset, values.data(), count * sizeof(T));
    return values;
  }
  std::vector<T> download() const { return download(0, size_); }

 private:
  Backend* backend_;
  Index size_;
  Memory memory_;
};

}  // namespace whorl
