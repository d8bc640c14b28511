// Defines type-erased wrappers of the functors in kernels/, so that the back ends and the pipeline
// need not be templates of the physics.
//
// A wrapper holds a copy of the functor's bytes, and what each back end needs to run it. The GPU
// needs the name of the type, from which NVRTC compiles a kernel or a cuFFT callback (see
// cuda/transform.hpp). The CPU needs a pointer to a short loop that the host compiler has
// instantiated for that type.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <typeindex>
#include <vector>

#include "solver/backend/instruction_set.hpp"
#include "solver/backend/tile.hpp"
#include "solver/kernels/binned.hpp"

namespace whorl {

/// The type of a functor that whorl writes itself, for a deck's equations. Only a GPU ever has that
/// type. The functor's bytes are those of a base class, and point to what a CPU runs instead.
struct Generated {
  std::string type_name;
  std::string source;                   ///< which defines the type's arguments
  std::shared_ptr<const void> on_host;  ///< what the bytes point to
};

template <class Real>
inline constexpr const char* type_name_of = std::is_same_v<Real, float> ? "float" : "double";

class Functor {
 public:
  /// Functors with the same Type can share a plan.
  using Type = std::pair<std::type_index, const Generated*>;

  template <class F>
    requires std::is_trivially_copyable_v<F>
  explicit Functor(const F& functor, std::shared_ptr<const Generated> generated = {})
      : type_(&typeid(F)), generated_(std::move(generated)), bytes_(sizeof(F)) {
    std::memcpy(bytes_.data(), &functor, sizeof(F));
    if constexpr (requires { functor.layout; }) layout_ = functor.layout;
  }

  Type type() const { return {*type_, generated_.get()}; }
  /// The type's name as it is written in C++, such as "whorl::ZMap<double>".
  std::string type_name() const;
  /// The source that NVRTC needs for that type, beyond whorl's headers.
  std::string source() const { return generated_ ? generated_->source : ""; }
  std::span<const std::byte> bytes() const { return bytes_; }

  /// The functor's member `layout`, if it has one. A plan may compile the layout in as constants,
  /// so it must be the same in every run of that plan. All other members may change.
  const std::optional<Layout>& layout() const { return layout_; }

 protected:
  /// Returns a copy of the functor. The compiler knows that no store can change a local copy, and
  /// so keeps it in registers.
  template <class F>
  F as() const {
    F functor;
    std::memcpy(&functor, bytes_.data(), sizeof(F));
    return functor;
  }

  std::byte* writable_bytes() { return bytes_.data(); }

 private:
  const std::type_info* type_;
  std::shared_ptr<const Generated> generated_;
  std::vector<std::byte> bytes_;
  std::optional<Layout> layout_;
};

/// What a load and a store have in common. If they only copy, a CPU's FFT asks them where the
/// elements are, and then reads or writes those itself.
class IndexMap : public Functor {
 public:
  /// For a map along y or z: sets `runs[j]` to element `elements[j]` of up to `count` lines from
  /// `first` on, as far as they are stored. Returns false if the map does more than copy.
  bool find(Line first, int count, std::span<const int> elements, Run<void>* runs) const {
    if (find_ != nullptr) find_(*this, first, count, elements, runs);
    return find_ != nullptr;
  }

  /// For a map along x: returns a row with its padding, or no elements if it is not stored in one
  /// piece.
  Run<void> find_row(int row) const { return find_row_(*this, row); }

 protected:
  template <class F>
  explicit IndexMap(const F& functor) : Functor(functor) {
    if constexpr (CopyingMap<F>) find_ = CompiledFor<InstructionSet::baseline, find_as<F>>::call;
    if constexpr (requires { functor.find_row(0); }) find_row_ = find_row_as<F>;
  }

 private:
  template <class F>
  static void find_as(const IndexMap& self, Line first, int count, std::span<const int> elements,
                      Run<void>* runs) {
    const F functor = self.as<F>();
    for (const int i : elements) {
      const auto found = functor.find(first, i, count);
      *runs++ = {found.first, found.count};
    }
  }

  template <class F>
  static Run<void> find_row_as(const IndexMap& self, int row) {
    const auto found = self.as<F>().find_row(row);
    return {found.first, found.count};
  }

  void (*find_)(const IndexMap&, Line, int, std::span<const int>, Run<void>*) = nullptr;
  Run<void> (*find_row_)(const IndexMap&, int) = nullptr;
};

/// Wraps a functor with `Complex load(Line, int i)`, which returns element i of a transform's input
/// line. It must have no side effects, because cuFFT may ask for an element twice.
class Load : public IndexMap {
 public:
  template <class F>
  explicit Load(const F& functor) : IndexMap(functor), gather_(gather_as<F>) {}

  void gather(Tile tile, void* buffer) const { gather_(*this, tile, buffer); }

 private:
  template <class F>
  [[gnu::flatten]] static void gather_as(const Load& self, Tile tile, void* buffer) {
    const F functor = self.as<F>();
    tile.gather(functor, static_cast<decltype(functor.load(Line{}, 0))*>(buffer));
  }

  void (*gather_)(const Load&, Tile, void*);
};

/// Wraps a functor with `void store(Line, int i, Complex)`, which receives element i of a
/// transform's output line. It is called once per element, in no particular order.
class Store : public IndexMap {
 public:
  template <template <class> class F, class Real>
  explicit Store(const F<Real>& functor) : IndexMap(functor), scatter_(scatter_as<F<Real>, Real>) {}

  void scatter(Tile tile, const void* buffer) const { scatter_(*this, tile, buffer); }

 private:
  template <class F, class Real>
  [[gnu::flatten]] static void scatter_as(const Store& self, Tile tile, const void* buffer) {
    const F functor = self.as<F>();
    tile.scatter(static_cast<const Complex<Real>*>(buffer), functor);
  }

  void (*scatter_)(const Store&, Tile, const void*);
};

/// Wraps a functor with `operator()(Cell)`, which returns either nothing or an `Array<double, N>`
/// to be summed over the loop.
class LoopKernel : public Functor {
 public:
  template <class F>
  explicit LoopKernel(const F& functor) : Functor(functor), visit_(visit_as<F>) {
    if constexpr (!std::is_void_v<Result<F>>) n_sums_ = Result<F>::size();
  }
  /// Makes a kernel whose CPU loop is compiled for each instruction set. That is for a functor
  /// which takes a large part of a step.
  template <class F>
  static LoopKernel for_best_instructions(const F& functor) {
    LoopKernel kernel(functor);
    kernel.visit_ = vectorised<visit_as<F>>();
    return kernel;
  }
  /// The same for a functor that only a CPU runs, and that does a whole row at once. It is called
  /// with the cell after the last one of that row.
  template <class F>
  static LoopKernel for_whole_rows(const F& functor) {
    LoopKernel kernel(functor);
    kernel.visit_ = vectorised<visit_row_as<F>>();
    return kernel;
  }

  using Visit = void (*)(const LoopKernel&, Cell end, double* sums);
  template <class Operands>
  LoopKernel(const Operands& operands, std::shared_ptr<const Generated> type, int sums,
             Visit on_host)
      : Functor(operands, std::move(type)), n_sums_(sums), visit_(on_host) {}

  int n_sums() const { return n_sums_; }

  /// Calls the functor for each cell of one row on the CPU, and writes the row's sums.
  void visit(int columns, int row, int plane, double* sums) const {
    visit_(*this, {columns, row, plane}, sums);
  }

 private:
  template <class F>
  using Result = std::invoke_result_t<const F&, Cell>;

  template <class F>
  static void visit_as(const LoopKernel& self, Cell end, [[maybe_unused]] double* sums) {
    const F functor = self.as<F>();
    if constexpr (std::is_void_v<Result<F>>) {
      for (int column = 0; column < end.column; ++column) functor({column, end.row, end.plane});
    } else {
      Result<F> total{};
      for (int column = 0; column < end.column; ++column) {
        total = total + functor({column, end.row, end.plane});
      }
      std::ranges::copy(total, sums);
    }
  }

  template <class F>
  static void visit_row_as(const LoopKernel& self, Cell end, double* /*sums*/) {
    self.as<F>()(end);
  }

  int n_sums_ = 0;
  Visit visit_;
};

/// Wraps a functor with `Binned<N, Rule> operator()(Cell)`, which returns N values and their bin.
class BinnedKernel : public Functor {
 public:
  template <class F, class Item = std::invoke_result_t<const F&, Cell>>
  explicit BinnedKernel(const F& functor)
      : Functor(functor),
        n_values_(Item::size),
        is_count_(whorl::is_count<typename Item::Rule>),
        neutral_(Item::Rule::neutral),
        combine_(Item::Rule::combine),
        visit_(visit_as<F, Item>) {}

  using Visit = void (*)(const BinnedKernel&, Cell end, Arrays<double> totals);
  template <class Operands>
  BinnedKernel(const Operands& operands, std::shared_ptr<const Generated> type, int sums,
               Visit on_host)
      : Functor(operands, std::move(type)),
        n_values_(sums),
        neutral_(Sum::neutral),
        combine_(Sum::combine),
        visit_(on_host) {}

  int n_values() const { return n_values_; }
  bool is_count() const { return is_count_; }
  double neutral() const { return neutral_; }
  double combine(double a, double b) const { return combine_(a, b); }

  /// Combines the values of one row's cells into `totals`, which is [value][bin], on the CPU.
  void visit(int columns, int row, int plane, Arrays<double> totals) const {
    visit_(*this, {columns, row, plane}, totals);
  }

 private:
  template <class F, class Item>
  static void visit_as(const BinnedKernel& self, Cell end, Arrays<double> totals) {
    const F functor = self.as<F>();
    for (int column = 0; column < end.column; ++column) {
      const Item item = functor({column, end.row, end.plane});
      if (item.bin == no_bin) continue;
      for (int i = 0; i < Item::size; ++i) {
        totals.at(i, item.bin) = Item::Rule::combine(totals.at(i, item.bin), item.values[i]);
      }
    }
  }

  int n_values_;
  bool is_count_ = false;
  double neutral_;
  double (*combine_)(double, double);
  Visit visit_;
};

}  // namespace whorl
