// Describes the device programs that each kind of plan needs. Nothing here touches a GPU, so the
// tests can compile every program without one.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solver/backend/backend.hpp"
#include "solver/backend/plane_tilings.hpp"
#include "solver/cuda/compiler.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl::cuda {

/// A functor as a device program needs it: the type's name and the layout to compile, and the bytes
/// to run with.
struct DeviceFunctor {
  std::string type;
  std::optional<Layout> layout;
  std::vector<std::byte> bytes;
  std::string source{};  ///< of a generated type
};

/// Describes the load or the store of a batch of transforms.
struct CallbackSpec {
  DeviceFunctor functor;
  PassShape shape;  ///< the lines as the functor sees them
  bool strided;     ///< true if the dense array is [i][line], false if it is [line][i]
  bool real;
  int padding = 0;  ///< elements at the end of each line for which the functor is not called

  Index elements() const { return shape.lines() * shape.length; }
};

/// The 1D transforms of one cuFFT plan, with their load and store. This is a batch in cuFFT's
/// sense, not a batch of planes in a transpose.
struct Batch {
  enum class Kind { inverse, forward, to_real, from_real, paired };

  Kind kind;
  Precision precision;
  int length;
  Index lines;
  std::optional<CallbackSpec> load, store;
  int fields = 1;  ///< for `to_real`, the number of fields: the lines are [row][field]

  bool strided() const { return kind == Kind::inverse || kind == Kind::forward; }
  /// Names the batch in messages, such as "inverse transform along y or z (length 64)".
  std::string name() const;
};

Batch inverse_batch(const PassShape& shape, const Load& load);
Batch forward_batch(const PassShape& shape, const Store& store);
/// The two halves of a real-space product. The real-to-complex half runs in place, so its real rows
/// are padded to the size of their spectra.
Batch to_real_batch(const RowsToReal& rows);
Batch from_real_batch(const ProductRows& product);
/// Returns the bytes of the load functor of `from_real_batch`, which reads the real inputs at
/// `real_rows`.
std::vector<std::byte> product_load(const ProductRows& product, const void* real_rows);

/// Returns the same work in the form that is fastest with callbacks. A `to_real` batch becomes
/// `paired`: complex transforms in place, each of two real rows (kernels/real_rows.hpp). The
/// functor of its store is just the address of the real rows.
Batch for_callbacks(const Batch& batch);

Program load_callback(const CallbackSpec& callback);
Program store_callback(const CallbackSpec& callback);
Program load_kernel(const CallbackSpec& callback);
Program store_kernel(const CallbackSpec& callback);
Program loop_kernel(Extent extent, const LoopKernel& kernel);
Program binned_kernel(Extent extent, const BinnedKernel& kernel);
/// The kernel that finds the largest signal rate. Its functor is the result of `product_load`.
Program peak_kernel(const ProductRows& product);
Program plain_update_kernel(const PassShape& shape, const ModeKernel& kernel);

/// A fused kernel's program, and the sizes of its launch.
struct FusedProgram {
  Program program;
  Precision precision;
  fused::Tiling tiling;
  unsigned blocks;
  int shared_bytes;
};

/// The fused kernel of a transform on some GPU, or the reason why there is none.
struct FusedChoice {
  std::optional<FusedProgram> kernel;
  std::string reason;  ///< such as "its length has a prime factor above 7"
};

FusedChoice fused_kernel(const PassShape& shape, const Load& load, fused::Card card);
FusedChoice fused_kernel(const PassShape& shape, const Store& store, fused::Card card);
FusedChoice fused_kernel(const PassShape& shape, const ModeKernel& kernel, fused::Card card);
FusedChoice fused_kernel(const ProductRows& product, fused::Card card);

/// The fused kernel for whole planes.
struct PlaneProgram {
  Program program;
  Precision precision;
  fused::PlaneTiling tiling;
};

/// Returns nothing where the three separate kernels are faster.
std::optional<PlaneProgram> plane_kernel(const ProductPlanes& work, fused::Card card);

constexpr bool wants_fused_kernels(TransformPath path) {
  return path == TransformPath::automatic || path == TransformPath::fused;
}

/// These list the programs that planning a transform on `path` will need, if its self-test passes.
/// They are those of its fused kernel or its callbacks, and of the reference that it is tested
/// against. The fused kernel comes first, because it takes longest to compile.
std::vector<Program> programs_of(TransformPath path, const Batch& batch,
                                 const FusedChoice& choice = {});
std::vector<Program> programs_of(TransformPath path, const ProductRows& product,
                                 const FusedChoice& choice);
/// A spectral update has no programs unless it is fused.
std::vector<Program> programs_of(TransformPath path, const PassShape& shape,
                                 const ModeKernel& kernel, const FusedChoice& choice);

/// Returns a note for the log if `path` wants a fused kernel for the transform `name` and there is
/// none.
std::optional<std::string> missing_kernel_note(TransformPath path, const std::string& name,
                                               const FusedChoice& choice);

}  // namespace whorl::cuda
