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

class Functor {
 public:
  template <class F>
    requires std::is_trivially_copyable_v<F>
  explicit Functor(const F& functor) : type_(&typeid(F)), bytes_(sizeof(F)) {
    std::memcpy(bytes_.data(), &functor, sizeof(F));
    if constexpr (requires { functor.layout; }) layout_ = functor.layout;
  }

  std::type_index type() const { return *type_; }
  /// The type's name as it is written in C++, such as "whorl::ZMap<double>".
  std::string type_name() const;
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

 private:
  const std::type_info* type_;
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

/// Wraps a functor that forms the nonlinear products at one point of real space:
///
///   Array<Real, n_products> operator()(int row, int x, Array<Real, n_inputs>)
///
/// This must have no side effects. The functor may also have
/// `Real signal_rate(Array<Real, n_inputs>)` for the CFL condition, which must not be negative. If
/// it has a member `n_scalars`, each passive scalar adds one input, and `flux` gives three more
/// products for it.
class PointKernel : public Functor {
 public:
  /// Points in host memory, whose inputs and products are stored as [field][point].
  struct Points {
    int count;
    const void* inputs;
    Index input_stride;
    void* products;
    Index product_stride;
    /// For a kernel without inputs, which needs to know where it is: the points are two rows,
    /// interleaved.
    int first_row = 0, second_row = 0;
  };

  template <class F>
  explicit PointKernel(const F& functor)
      : Functor(functor),
        n_inputs_(F::n_inputs),
        n_products_(F::n_products),
        apply_(vectorised<apply_as<F>>()) {
    if constexpr (requires { &F::signal_rate; }) peak_ = vectorised<peak_as<F>>();
    if constexpr (requires { functor.n_scalars; }) n_scalars_ = functor.n_scalars;
  }

  int n_inputs() const { return n_inputs_ + n_scalars_; }
  int n_products() const { return n_products_ + 3 * n_scalars_; }
  int n_scalars() const { return n_scalars_; }
  bool has_signal_rate() const { return peak_ != nullptr; }

  void apply(const Points& points) const { apply_(*this, points); }
  /// Returns the largest signal rate. It overwrites the first product.
  double peak(const Points& points) const { return peak_(*this, points); }

 private:
  template <class F, class Real = typename F::Real>
  static void apply_as(const PointKernel& self, Points points) {
    const F functor = self.as<F>();
    const Arrays<const Real> inputs{static_cast<const Real*>(points.inputs), points.input_stride};
    const Arrays<Real> products{static_cast<Real*>(points.products), points.product_stride};
    WHORL_INDEPENDENT
    for (int i = 0; i < points.count; ++i) {
      const int row = i % 2 == 0 ? points.first_row : points.second_row;
      products.store(i, functor(row, i / 2, point<F>(inputs, i)));
    }
    if constexpr (requires { functor.n_scalars; }) {
      for (int s = 0; s < functor.n_scalars; ++s) {
        const Real* scalar = inputs[F::n_inputs + s];
        const Arrays<Real> fluxes = products.from(F::n_products + 3 * s);
        WHORL_INDEPENDENT
        for (int i = 0; i < points.count; ++i) {
          fluxes.store(i, F::flux(point<F>(inputs, i), scalar[i]));
        }
      }
    }
  }

  /// A compiler does not vectorise a running maximum of reals, so the rates are stored and then
  /// folded in half until one is left.
  template <class F, class Real = typename F::Real>
  static double peak_as(const PointKernel& self, Points points) {
    const F functor = self.as<F>();
    const Arrays<const Real> inputs{static_cast<const Real*>(points.inputs), points.input_stride};
    Real* const rates = static_cast<Real*>(points.products);
    WHORL_INDEPENDENT
    for (int i = 0; i < points.count; ++i) rates[i] = functor.signal_rate(point<F>(inputs, i));
    for (int count = points.count; count > 1; count -= count / 2) {
      const Real* const upper = rates + (count - count / 2);
      WHORL_INDEPENDENT
      for (int i = 0; i < count / 2; ++i) rates[i] = greater(rates[i], upper[i]);
    }
    return rates[0];
  }

  template <class F, class Real>
  static Array<Real, F::n_inputs> point(Arrays<const Real> inputs, int i) {
    Array<Real, F::n_inputs> values{};
    for (int field = 0; field < F::n_inputs; ++field) values[field] = inputs[field][i];
    return values;
  }

  int n_inputs_, n_products_;
  int n_scalars_ = 0;
  void (*apply_)(const PointKernel&, Points);
  double (*peak_)(const PointKernel&, Points) = nullptr;
};

/// Wraps a functor with `operator()(Cell)`, which returns either nothing or an `Array<double, N>`
/// to be summed over the loop.
class LoopKernel : public Functor {
 public:
  template <class F>
  explicit LoopKernel(const F& functor) : Functor(functor), visit_(visit_as<F>) {
    if constexpr (!std::is_void_v<Result<F>>) n_sums_ = Result<F>::size();
  }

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

  int n_sums_ = 0;
  void (*visit_)(const LoopKernel&, Cell, double*);
};

/// Wraps a functor with `Binned<N, Rule> operator()(Cell)`, which returns N values and their bin.
class BinnedKernel : public Functor {
 public:
  template <class F, class Item = std::invoke_result_t<const F&, Cell>>
  explicit BinnedKernel(const F& functor)
      : Functor(functor),
        n_values_(Item::size),
        neutral_(Item::Rule::neutral),
        combine_(Item::Rule::combine),
        visit_(visit_as<F, Item>) {}

  int n_values() const { return n_values_; }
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
  double neutral_;
  double (*combine_)(double, double);
  void (*visit_)(const BinnedKernel&, Cell, Arrays<double>);
};

}  // namespace whorl
