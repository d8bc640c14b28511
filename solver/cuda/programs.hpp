// Which device programs each of the back end's verbs needs. Nothing here touches a GPU.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solver/backend/backend.hpp"
#include "solver/backend/tilings.hpp"
#include "solver/cuda/compiler.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl::cuda {

/// A functor as a device program sees it.
struct DeviceFunctor {
  std::string type;
  std::optional<Layout> layout;
  std::vector<std::byte> bytes;
};

/// The load or the store of a batch of transforms.
struct CallbackSpec {
  DeviceFunctor functor;
  PassShape shape;  ///< as the functor sees it
  bool strided;     ///< whether the dense array is [i][line] or [line][i]
  bool real;
  int padding = 0;  ///< elements at the end of each line that are not for the functor

  Index elements() const { return shape.lines() * shape.length; }
};

/// One cuFFT plan's worth of work.
struct Batch {
  enum class Kind { inverse, forward, to_real, from_real, paired };

  Kind kind;
  Precision precision;
  int length;
  Index lines;
  std::optional<CallbackSpec> load, store;
  int fields = 1;  ///< that take turns in the lines of a `to_real`

  bool strided() const { return kind == Kind::inverse || kind == Kind::forward; }
  /// "inverse pass of length 64"
  std::string name() const;
};

Batch inverse_batch(const PassShape& shape, const Load& load);
Batch forward_batch(const PassShape& shape, const Store& store);
/// The two halves of a turn-around. The second runs in place, so its dense rows are padded to the
/// length of their spectra.
Batch to_real_batch(const RowsToReal& rows);
Batch from_real_batch(const ProductRows& product);
/// The functor of the second's load, given where the halves meet.
std::vector<std::byte> product_load(const ProductRows& product, const void* real_rows);

/// The same work in the form that is fastest with callbacks. A `to_real` becomes `paired`: complex
/// transforms in place, whose store's functor is the address of the real rows.
Batch for_callbacks(const Batch& batch);

Program load_callback(const CallbackSpec& callback);
Program store_callback(const CallbackSpec& callback);
Program load_kernel(const CallbackSpec& callback);
Program store_kernel(const CallbackSpec& callback);
Program loop_kernel(Extent extent, const LoopKernel& body);
Program tally_kernel(Extent extent, const BinnedKernel& body);
/// Takes a `product_load`.
Program peak_kernel(const ProductRows& product);
Program plain_update_kernel(const PassShape& shape, const ModeKernel& body);

struct FusedProgram {
  Program program;
  Precision precision;
  fused::Tiling tiling;
  unsigned blocks;
  int shared_bytes;
};

/// The fused kernel of a pass on some card, or the reason why it has none.
struct FusedChoice {
  std::optional<FusedProgram> kernel;
  std::string reason;  ///< "its length has a prime factor above 5"
};

FusedChoice fused_kernel(const PassShape& shape, const Load& load, fused::Card card);
FusedChoice fused_kernel(const PassShape& shape, const Store& store, fused::Card card);
FusedChoice fused_kernel(const PassShape& shape, const ModeKernel& body, fused::Card card);
FusedChoice fused_kernel(const ProductRows& product, fused::Card card);

constexpr bool wants_fused_kernels(TransformPath path) {
  return path == TransformPath::automatic || path == TransformPath::fused;
}

/// What the log should say if `path` wants a fused kernel for the pass `name`, and there is none.
std::optional<std::string> missing_kernel_note(TransformPath path, const std::string& name,
                                               const FusedChoice& choice);

}  // namespace whorl::cuda
