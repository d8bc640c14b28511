// What a machine must offer: memory, and a few verbs that each return a plan.
//
// A plan is made from a sample functor, and then runs with any functor of that type and layout.
// Work is queued in order; `copy` and `synchronize` wait for it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/precision.hpp"
#include "core/signal.hpp"
#include "solver/backend/mode_kernel.hpp"
#include "solver/kernels/self_test_kernels.hpp"

namespace whorl {

/// A batch of transforms of one length. Densely stored, it is [i][row][field][column].
struct PassShape {
  Precision precision;
  int length;
  int columns, fields, rows;
  int cut = length / 2;  ///< its load gives zero for the modes beyond, and its store drops them
  int used_columns = columns;  ///< the rest hold zeros, so they can be passed over

  Index lines() const { return static_cast<Index>(columns) * fields * rows; }
};

/// Memory that a sample functor's pass reads, and memory that it writes. A back end may fill both
/// with anything in order to try the plan out.
struct SelfTestBuffers {
  std::span<std::byte> source, destination;
  std::span<std::byte> second_source{};  ///< which may take in the destination
  Padding padding{};                     ///< of all three, which must stay zero
  bool updates_source = false;           ///< so that it is a part of the result
};

/// Unscaled inverse transforms from a load to a dense array.
class InversePass {
 public:
  virtual ~InversePass() = default;
  virtual void run(const Load& load, void* dense) = 0;
};

/// Unscaled forward transforms from a dense array, which is lost, to a store.
class ForwardPass {
 public:
  virtual ~ForwardPass() = default;
  virtual void run(void* dense, const Store& store) = 0;
};

/// The first half of a ProductRows.
struct RowsToReal {
  Precision precision;
  int length, rows, fields;
  Load load;
};

/// Rows are loaded, taken to real space, mapped point by point, brought back and stored. The load
/// and the store see field f of row r as the line {0, 0, r * fields + f}.
struct ProductRows {
  Precision precision;
  int length, rows;
  Load load;
  PointKernel map;
  Store store;
  int cut = (length - 1) / 2;  ///< as in a PassShape, but below half the length

  RowsToReal to_real() const { return {precision, length, rows, map.n_inputs(), load}; }
};

class RealSpaceProduct {
 public:
  virtual ~RealSpaceProduct() = default;
  /// Raises `*peak`, unless it is null, to the largest value of the map's gauge.
  virtual void run(double* peak) = 0;
};

/// The other turn-around: dense products are transformed forward along z, a body turns them into
/// the next inputs mode by mode, and those are transformed back in their place.
class SpectralUpdate {
 public:
  virtual ~SpectralUpdate() = default;
  /// Writes the body's sums, as a Loop does.
  virtual void run(const ModeKernel& body, DenseFields dense, double* sums) = 0;
};

class RealPass {
 public:
  virtual ~RealPass() = default;
  /// Leaves the points as [row][field][x].
  virtual void run(void* points) = 0;
};

struct Extent {
  int columns, rows, planes;

  Index cells() const { return static_cast<Index>(columns) * rows * planes; }
};

class Loop {
 public:
  virtual ~Loop() = default;
  /// Writes the body's sums, if it has any. They are added in an order that never changes.
  virtual void run(const LoopKernel& body, double* sums) = 0;
};

/// Combines the values of loops by bin, in an order that never changes.
class BinnedReduction {
 public:
  virtual ~BinnedReduction() = default;
  virtual void add(const BinnedKernel& body) = 0;
  /// Of all that has been added, as [value][bin].
  virtual std::vector<double> totals() = 0;
};

/// The library's own transform of a whole box, for the textbook solver. Both destroy their input.
class BoxTransform {
 public:
  virtual ~BoxTransform() = default;
  virtual void inverse(void* modes, void* points) = 0;
  virtual void forward(void* points, void* modes) = 0;
};

using Memory = std::shared_ptr<void>;

/// Every pointer given to a plan points into memory from `allocate`. Plans and memory must not
/// outlive their back end.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Whether the host can use pointers from `allocate`.
  virtual bool is_host() const = 0;
  /// Zeroed.
  virtual Memory allocate(std::size_t bytes) = 0;
  /// Memory of the host's that `copy` is fast with.
  virtual Memory allocate_staging(std::size_t bytes) = 0;
  /// The most that `allocate` has had out at one time, the plans' own needs included.
  virtual std::size_t peak_bytes() const = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;
  /// Either side may be the host's. Done on return.
  virtual void copy(const void* from, void* to, std::size_t bytes) = 0;
  virtual void synchronize() = 0;
  /// Signals when all that has been queued so far is done.
  virtual Signal mark() { return at_once; }
  /// These start a copy to or from `allocate_staging`, beside the queue.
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
  /// Null unless the back end has something better than passes and a loop.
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

  /// What the user should know about the plans made since the last call, such as a fall-back.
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
