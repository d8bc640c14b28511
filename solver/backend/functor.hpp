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

#include "solver/backend/host_hints.hpp"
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

/// Wraps a functor with `Complex load(Line, int i)`, which returns element i of a transform's input
/// line. It must have no side effects, because cuFFT may ask for an element twice.
class Load : public Functor {
 public:
  template <class F>
  explicit Load(const F& functor) : Functor(functor), gather_(Hot<gather_as<F>>::best()) {}

  void gather(Tile tile, void* buffer) const { gather_(*this, tile, buffer); }

 private:
  template <class F>
  static void gather_as(const Load& self, Tile tile, void* buffer) {
    const F functor = self.as<F>();
    tile.gather(functor, static_cast<decltype(functor.load(Line{}, 0))*>(buffer));
  }

  void (*gather_)(const Load&, Tile, void*);
};

/// Wraps a functor with `void store(Line, int i, Complex)`, which receives element i of a
/// transform's output line. It is called once per element, in no particular order.
class Store : public Functor {
 public:
  template <template <class> class F, class Real>
  explicit Store(const F<Real>& functor)
      : Functor(functor), scatter_(Hot<scatter_as<F<Real>, Real>>::best()) {}

  void scatter(Tile tile, const void* buffer) const { scatter_(*this, tile, buffer); }

 private:
  template <class F, class Real>
  static void scatter_as(const Store& self, Tile tile, const void* buffer) {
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
  /// Two rows of points in host memory, interleaved: inputs and products are [field][x][row].
  struct RowPair {
    int first, second;
    int length;  ///< the points of both rows together
    int stride;  ///< elements from one field to the next
    const void* inputs;
    void* products;
  };

  template <class F>
  explicit PointKernel(const F& functor)
      : Functor(functor),
        n_inputs_(F::n_inputs),
        n_products_(F::n_products),
        apply_(Hot<apply_as<F>>::best()) {
    if constexpr (requires { &F::signal_rate; }) peak_ = peak_as<F>;
    if constexpr (requires { functor.n_scalars; }) n_scalars_ = functor.n_scalars;
  }

  int n_inputs() const { return n_inputs_ + n_scalars_; }
  int n_products() const { return n_products_ + 3 * n_scalars_; }
  int n_scalars() const { return n_scalars_; }
  bool has_signal_rate() const { return peak_ != nullptr; }

  void apply(RowPair row) const { apply_(*this, row); }
  double peak(RowPair row) const { return peak_(*this, row); }

 private:
  template <class F, class Real = typename F::Real>
  static Array<Real, F::n_inputs> point(RowPair row, int x) {
    Array<Real, F::n_inputs> values{};
    for (int field = 0; field < F::n_inputs; ++field) {
      values[field] = static_cast<const Real*>(row.inputs)[Index{field} * row.stride + x];
    }
    return values;
  }

  template <class F, class Real = typename F::Real>
  static void apply_as(const PointKernel& self, RowPair row) {
    const F functor = self.as<F>();
    const Arrays<Real> products{static_cast<Real*>(row.products), row.stride};
    WHORL_INDEPENDENT
    for (int x = 0; x < row.length; ++x) {
      products.store(x, functor(x % 2 == 0 ? row.first : row.second, x / 2, point<F>(row, x)));
    }
    if constexpr (requires { functor.n_scalars; }) {
      for (int s = 0; s < functor.n_scalars; ++s) {
        const Real* scalar =
            static_cast<const Real*>(row.inputs) + Index{F::n_inputs + s} * row.stride;
        const Arrays<Real> fluxes = products.from(F::n_products + 3 * s);
        WHORL_INDEPENDENT
        for (int x = 0; x < row.length; ++x) fluxes.store(x, F::flux(point<F>(row, x), scalar[x]));
      }
    }
  }

  template <class F>
  static double peak_as(const PointKernel& self, RowPair row) {
    const F functor = self.as<F>();
    double peak = 0;
    for (int x = 0; x < row.length; ++x) {
      peak = std::max<double>(peak, functor.signal_rate(point<F>(row, x)));
    }
    return peak;
  }

  int n_inputs_, n_products_;
  int n_scalars_ = 0;
  void (*apply_)(const PointKernel&, RowPair);
  double (*peak_)(const PointKernel&, RowPair) = nullptr;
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
