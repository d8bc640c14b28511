// Turns functors and sizes into the source files and macros that NVRTC compiles.
#include "solver/cuda/programs.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "core/format.hpp"
#include "core/text.hpp"

namespace whorl::cuda {
namespace {

const char* real_type(Precision precision) {
  return precision == Precision::float64 ? "double" : "float";
}

DeviceFunctor on_device(const Functor& functor) {
  return {functor.type_name(),
          functor.layout(),
          {functor.bytes().begin(), functor.bytes().end()},
          functor.source()};
}

/// The load that forms the products from the real inputs: RealRows in kernels/real_rows.hpp.
DeviceFunctor real_rows_functor(const ProductRows& product) {
  return {fmt::format("whorl::RealRows<{}, {}, {}>", product.map.type_name(), product.length,
                      product.map.n_scalars()),
          {},
          product_load(product, nullptr),
          product.map.source()};
}

CallbackSpec half_spectrum_callback(const Functor& functor, Precision precision, int length,
                                    int lines) {
  return {on_device(functor), {precision, length / 2 + 1, 1, 1, lines}, false, false};
}

/// Spells a struct of ints as "1,2,3", so that a macro can initialise the struct in device code.
template <class Integers>
std::string numbers_in(const Integers& aggregate) {
  const auto numbers = std::bit_cast<std::array<int, sizeof(Integers) / sizeof(int)>>(aggregate);
  return fmt::format("{}", fmt::join(numbers, ","));
}

Program specialise(const char* file, const DeviceFunctor& functor, const std::vector<int>& extent) {
  Program program{
      file,
      {"WHORL_FUNCTOR=" + functor.type, fmt::format("WHORL_EXTENT={}", fmt::join(extent, ","))}};
  program.source = functor.source;
  if (functor.layout) program.macros.push_back("WHORL_LAYOUT=" + numbers_in(*functor.layout));
  return program;
}

Program callback_program(const char* file, const CallbackSpec& callback, bool is_callback) {
  const PassShape& shape = callback.shape;
  Program program =
      specialise(file, callback.functor, {shape.length, shape.columns, shape.fields, shape.rows});
  program.macros.push_back(fmt::format("WHORL_STRIDED={}", callback.strided));
  program.macros.push_back(
      fmt::format("WHORL_VALUE={}{}", real_type(shape.precision), callback.real ? "" : "2"));
  program.is_callback = is_callback;
  return program;
}

std::string why_no_tiling(const fused::Task& task) {
  if (const std::optional<fused::Tiling> smallest = fused::best_tiling(task)) {
    return fmt::format("its tile needs {} of shared memory and this GPU allows {}",
                       readable_bytes(task.shared_bytes(*smallest) + fused::shared_overhead),
                       readable_bytes(task.card.shared_limit));
  }
  if (task.length > fused::longest_length) {
    return fmt::format("its length is above {}", fused::longest_length);
  }
  return "its length has a prime factor above 7";
}

Program with_tiling(const char* file, const Functor& functor, const PassShape& shape,
                    const fused::Tiling& tiling) {
  Program program = specialise(file, on_device(functor),
                               {shape.columns, shape.fields, shape.rows, shape.used_columns});
  program.macros.push_back("WHORL_TILING=" + numbers_in(tiling));
  program.macros.push_back(fmt::format("WHORL_REAL={}", real_type(shape.precision)));
  program.macros.push_back(fmt::format("WHORL_CLUSTER={}", tiling.cluster));
  return program;
}

void add_point_kernel(const PointKernel& map, Program& program) {
  program.macros.push_back(
      fmt::format("WHORL_MAP=whorl::fused::WithScalars<{}, {}>", map.type_name(), map.n_scalars()));
  program.source += map.source();
}

FusedChoice tiled(const char* file, const Functor& functor, const PassShape& shape,
                  const fused::Task& task) {
  const std::optional<fused::Tiling> tiling = fused::tiling_for(task);
  if (!tiling) return {std::nullopt, why_no_tiling(task)};
  if (shape.lines() > std::numeric_limits<int>::max()) {
    return {std::nullopt, "it has 2^31 lines or more on one rank"};
  }
  const Program program = with_tiling(file, functor, shape, *tiling);
  const Index lines =
      task.kernel == fused::Kernel::product ? ceil_div(shape.rows, 2) : shape.lines();
  return {
      FusedProgram{program, shape.precision, *tiling,
                   static_cast<unsigned>(ceil_div<Index>(lines, tiling->width) * tiling->cluster),
                   task.shared_bytes(*tiling)},
      {}};
}

fused::Task pass_task(const PassShape& shape, fused::Card card) {
  return {fused::Kernel::pass, shape.precision, shape.length, shape.cut, 1, 1, card};
}

fused::Task product_task(const ProductRows& product, fused::Card card) {
  return {fused::Kernel::product,
          product.precision,
          product.length,
          product.cut,
          product.map.n_inputs(),
          product.map.n_products(),
          card};
}

/// Returns the fused kernel, or nothing if there is none or `path` does not want it.
std::vector<Program> fused_programs(TransformPath path, const FusedChoice& choice) {
  if (!choice.kernel || !wants_fused_kernels(path)) return {};
  return {choice.kernel->program};
}

void add_cufft_programs(const Batch& batch, bool with_callbacks, std::vector<Program>& programs) {
  if (batch.load) programs.push_back(load_kernel(*batch.load));
  if (batch.store) programs.push_back(store_kernel(*batch.store));
  if (!with_callbacks || batch.length == 1) return;
  const Batch fast = for_callbacks(batch);
  if (fast.load) programs.push_back(load_callback(*fast.load));
  if (fast.store) programs.push_back(store_callback(*fast.store));
}

}  // namespace

std::string Batch::name() const {
  constexpr std::array kinds{"inverse", "forward", "complex-to-real", "real-to-complex", "paired"};
  return fmt::format("{} transform along {} (length {})", kinds.at(static_cast<std::size_t>(kind)),
                     strided() ? "y or z" : "x", length);
}

Batch inverse_batch(const PassShape& shape, const Load& load) {
  return {Batch::Kind::inverse,
          shape.precision,
          shape.length,
          shape.lines(),
          CallbackSpec{on_device(load), shape, true, false},
          std::nullopt};
}

Batch forward_batch(const PassShape& shape, const Store& store) {
  return {Batch::Kind::forward, shape.precision,
          shape.length,         shape.lines(),
          std::nullopt,         CallbackSpec{on_device(store), shape, true, false}};
}

Batch to_real_batch(const RowsToReal& rows) {
  const int lines = rows.rows * rows.fields;
  return {Batch::Kind::to_real,
          rows.precision,
          rows.length,
          lines,
          half_spectrum_callback(rows.load, rows.precision, rows.length, lines),
          std::nullopt,
          rows.fields};
}

Batch from_real_batch(const ProductRows& product) {
  const int fields = product.map.n_products();
  const PassShape products{product.precision, 2 * (product.length / 2 + 1), 1, fields,
                           product.rows};
  return {Batch::Kind::from_real,
          product.precision,
          product.length,
          products.lines(),
          CallbackSpec{real_rows_functor(product), products, false, true,
                       products.length - product.length},
          half_spectrum_callback(product.store, product.precision, product.length,
                                 product.rows * fields)};
}

/// Builds the bytes of a RealRows by hand, because only NVRTC instantiates that template.
std::vector<std::byte> product_load(const ProductRows& product, const void* real_rows) {
  constexpr std::size_t alignment = 16;
  const std::span<const std::byte> map = product.map.bytes();
  std::vector<std::byte> bytes(alignment + ceil_div(map.size(), alignment) * alignment);
  std::memcpy(bytes.data(), static_cast<const void*>(&real_rows), sizeof(real_rows));
  std::memcpy(&bytes[alignment], map.data(), map.size());
  return bytes;
}

Batch for_callbacks(const Batch& batch) {
  if (batch.kind != Batch::Kind::to_real || !batch.load) return batch;
  const auto rows = static_cast<int>(batch.lines / batch.fields);
  const PassShape pairs{batch.precision, batch.length, 1, batch.fields, ceil_div(rows, 2)};
  const std::string sizes = fmt::format("{}, {}, {}", batch.length, batch.fields, rows);

  DeviceFunctor load = batch.load->functor;
  load.type = fmt::format("whorl::LoadPair<{}, {}>", load.type, sizes);
  const DeviceFunctor store{
      fmt::format("whorl::StorePair<{}, {}>", real_type(batch.precision), sizes),
      {},
      std::vector<std::byte>(sizeof(void*))};
  return {Batch::Kind::paired,
          batch.precision,
          batch.length,
          pairs.lines(),
          CallbackSpec{load, pairs, false, false},
          CallbackSpec{store, pairs, false, false}};
}

Program load_callback(const CallbackSpec& callback) {
  return callback_program("load_callback.cu", callback, true);
}

Program store_callback(const CallbackSpec& callback) {
  return callback_program("store_callback.cu", callback, true);
}

Program load_kernel(const CallbackSpec& callback) {
  Program program = callback_program("load_kernel.cu", callback, false);
  program.macros.push_back(fmt::format("WHORL_PADDING={}", callback.padding));
  return program;
}

Program store_kernel(const CallbackSpec& callback) {
  return callback_program("store_kernel.cu", callback, false);
}

Program loop_kernel(Extent extent, const LoopKernel& kernel) {
  return specialise(kernel.n_sums() > 0 ? "sum_kernel.cu" : "for_each_kernel.cu", on_device(kernel),
                    {extent.columns, extent.rows, extent.planes});
}

Program binned_kernel(Extent extent, const BinnedKernel& kernel) {
  return specialise("binned_kernel.cu", on_device(kernel),
                    {extent.columns, extent.rows, extent.planes});
}

Program peak_kernel(const ProductRows& product) {
  return specialise("peak_kernel.cu", real_rows_functor(product),
                    {product.length, product.rows, 1});
}

Program plain_update_kernel(const PassShape& shape, const ModeKernel& kernel) {
  return specialise("plain_update.cu", on_device(kernel),
                    {shape.columns, shape.rows, shape.length});
}

FusedChoice fused_kernel(const PassShape& shape, const Load& load, fused::Card card) {
  return tiled("fused_inverse.cu", load, shape, pass_task(shape, card));
}

FusedChoice fused_kernel(const PassShape& shape, const Store& store, fused::Card card) {
  return tiled("fused_forward.cu", store, shape, pass_task(shape, card));
}

FusedChoice fused_kernel(const PassShape& shape, const ModeKernel& kernel, fused::Card card) {
  // Each sum needs a double for every warp. Room for six is part of a block's overhead.
  card.shared_limit -=
      std::max(kernel.n_sums() - 6, 0) * fused::warp * static_cast<int>(sizeof(double));
  return tiled("fused_update.cu", kernel, shape,
               {fused::Kernel::update, shape.precision, shape.length, shape.cut, kernel.n_inputs(),
                kernel.n_products(), card});
}

FusedChoice fused_kernel(const ProductRows& product, fused::Card card) {
  FusedChoice choice =
      tiled("fused_product.cu", product.load,
            {product.precision, product.length, 1, 1, product.rows}, product_task(product, card));
  if (choice.kernel) add_point_kernel(product.map, choice.kernel->program);
  return choice;
}

std::optional<PlaneProgram> plane_kernel(const ProductPlanes& work, fused::Card card) {
  const PassShape& shape = work.along_y;
  // The x transforms must write every column that the y transforms read.
  if (work.along_x.cut + 1 != shape.used_columns) return std::nullopt;
  const std::optional<fused::PlaneTiling> tiling = fused::plane_tiling_for(
      {pass_task(shape, card), product_task(work.along_x, card), shape.columns, shape.rows});
  if (!tiling) return std::nullopt;
  Program program = with_tiling("fused_planes.cu", work.load, shape, tiling->along_y);
  program.macros.insert(program.macros.end(), {"WHORL_X_TILING=" + numbers_in(tiling->along_x),
                                               "WHORL_SCHEDULE=" + numbers_in(tiling->schedule)});
  add_point_kernel(work.along_x.map, program);
  return PlaneProgram{program, shape.precision, *tiling};
}

std::vector<Program> programs_of(TransformPath path, const Batch& batch,
                                 const FusedChoice& choice) {
  std::vector<Program> programs = fused_programs(path, choice);
  add_cufft_programs(batch, programs.empty() && path != TransformPath::plain, programs);
  return programs;
}

std::vector<Program> programs_of(TransformPath path, const ProductRows& product,
                                 const FusedChoice& choice) {
  std::vector<Program> programs = fused_programs(path, choice);
  const bool with_callbacks = programs.empty() && path != TransformPath::plain;
  if (product.map.n_inputs() > 0) {
    add_cufft_programs(to_real_batch(product.to_real()), with_callbacks, programs);
  }
  add_cufft_programs(from_real_batch(product), with_callbacks, programs);
  if (product.map.has_signal_rate()) programs.push_back(peak_kernel(product));
  return programs;
}

std::vector<Program> programs_of(TransformPath path, const PassShape& shape,
                                 const ModeKernel& kernel, const FusedChoice& choice) {
  std::vector<Program> programs = fused_programs(path, choice);
  if (!programs.empty()) programs.push_back(plain_update_kernel(shape, kernel));
  return programs;
}

std::optional<std::string> missing_kernel_note(TransformPath path, const std::string& name,
                                               const FusedChoice& choice) {
  if (choice.kernel || !wants_fused_kernels(path)) return std::nullopt;
  return fmt::format("the {} has no fused kernel, because {}; it takes a slower path", name,
                     choice.reason);
}

}  // namespace whorl::cuda
