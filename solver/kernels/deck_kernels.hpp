// Defines the kernels of a deck's own equations. Their arithmetic is a Program
// (formula/program.hpp). For a GPU that is written out as the struct `Code` (deck/source.hpp), with
// which NVRTC instantiates the templates here. A CPU interprets the program instead, and uses only
// the operands.
#pragma once

#include "formula/banks.hpp"
#include "formula/operations.hpp"
#include "solver/kernels/binned.hpp"
#include "solver/kernels/update_kernels.hpp"

namespace whorl {

/// The most values of one program that are the same at every point or mode, such as coefficients.
/// They are arguments of a kernel, so changing one compiles nothing.
inline constexpr int most_uniforms = 256;

template <class Real>
struct ModeOperands : ModeMap, InPass<Real> {
  /// By bank. One that is null is read as zeros, or is not written.
  Array<Fields<Real>, formula::n_array_banks> read{};
  Array<Fields<Real>, formula::n_written_banks> written{};
  ForceTable<Real> forces{};
  Shells shells{1};
  const void* on_host = nullptr;  ///< the program
  Array<double, most_uniforms> uniforms{};

  /// Between two transforms along z, the products are multiplied by the first of these, and the
  /// next stage's inputs by the second.
  Complex<Real> product_factor(Vec3<int> m) const {
    return this->scale *
           (is_shifted() ? conj(this->evaluation.shift.factor(m)) : Complex<Real>{1, 0});
  }
  Complex<Real> input_factor(Vec3<int> m) const {
    return is_shifted() ? this->next_shift.factor(m) : Complex<Real>{1, 0};
  }
  bool is_shifted() const {
    return layout.is_ragged() && this->evaluation.shift.factors.data != nullptr;
  }
};

/// What generated code sees of one mode. It works in double precision.
template <class Code, class Real, bool IsInPass>
struct ModeAccess {
  const ModeOperands<Real>& operands;
  Index index;
  Vec3<int> m;
  Hats<Real, Code::n_products> products{};
  Hats<Real, Code::n_outputs> outputs{};
  Array<double, Code::n_sums> sums{};

  double wavenumber(int axis) const { return operands.template mode_at<double>(m).k[axis]; }
  double k_squared() const { return operands.template mode_at<double>(m).k2; }
  double uniform(int number) const { return operands.uniforms[number]; }

  Complex<double> read(int bank, int component) const {
    Complex<Real> value{};
    if (bank == static_cast<int>(formula::Bank::force)) {
      const ForceTable<Real>& forces = operands.forces;
      if (forces.contains(m)) value = forces.values.at(component, forces.box.index_of(m));
    } else if (IsInPass && bank == static_cast<int>(formula::Bank::products)) {
      value = products[component];
    } else if (operands.read[bank].data != nullptr) {
      value = operands.read[bank].at(component, index);
    }
    return static_cast<Complex<double>>(value);
  }

  void write(int bank, int component, Complex<double> value) const {
    const Fields<Real> fields = operands.written[bank];
    if (fields.data != nullptr) fields.at(component, index) = static_cast<Complex<Real>>(value);
  }
  void output(int number, Complex<double> value) {
    outputs[number] = static_cast<Complex<Real>>(value);
  }
  void sum(int number, double value) { sums[number] = multiplicity(m) * value; }
};

template <class Code, class Real>
struct DeckLoop : ModeOperands<Real> {
  auto operator()(Cell cell) const {
    if constexpr (Code::n_sums > 0) {
      return sums_of(cell);
    } else {
      sums_of(cell);
    }
  }

  Array<double, Code::n_sums> sums_of(Cell cell) const {
    if (!this->retains(cell)) return {};
    ModeAccess<Code, Real, false> mode{*this, this->index(cell), this->numbers(cell)};
    Code::run(mode);
    return mode.sums;
  }
};

template <class Code, class Real>
struct DeckByShell : DeckLoop<Code, Real> {
  Binned<Code::n_sums> operator()(Cell cell) const {
    if (!this->retains(cell)) return {};
    return {this->shells.of(sqrt(this->template mode<double>(cell).k2)), this->sums_of(cell)};
  }
};

/// The counterpart of UpdateInPass.
template <class Code, class RealType>
struct DeckUpdate : ModeOperands<RealType> {
  using Real = RealType;
  using Sums = Array<double, Code::n_sums>;
  static constexpr int n_products = Code::n_products, n_inputs = Code::n_outputs;

  Hats<Real, n_inputs> operator()(Cell cell, const Hats<Real, n_products>& products_hat,
                                  Sums& sums) const {
    if (!this->retains(cell)) return {};
    ModeAccess<Code, Real, true> mode{*this, this->index(cell), this->numbers(cell)};
    mode.products = this->is_shifted() ? this->product_factor(mode.m) * products_hat
                                       : this->scale * products_hat;
    if (this->is_shifted() && this->evaluation.earlier.data != nullptr) {
      mode.products =
          mode.products + this->evaluation.earlier.template load<n_products>(mode.index);
    }
    Code::run(mode);
    sums = sums + mode.sums;
    return this->is_shifted() ? this->input_factor(mode.m) * mode.outputs : mode.outputs;
  }

  void prefetch(Cell cell) const {
    if (this->layout.is_ragged() && !this->retains(cell)) return;
    WHORL_UNROLLED
    for (int bank = 0; bank < formula::n_written_banks; ++bank) {
      const bool repeats = bank == 0 && this->read[0].data == this->read[1].data;
      if (this->read[bank].data == nullptr || repeats) continue;
      for (int c = 0; c < Code::n_components; ++c) {
        prefetch_line(this->read[bank][c] + this->index(cell));
      }
    }
  }
};

/// A function of one coordinate is evaluated by the host, as a table along its axis.
template <class Real>
struct PointOperands {
  RowPlaces rows;  ///< this must come first, because a PointKernel changes it
  Arrays<const Real> tables;
  const void* on_host;  ///< the programs
  Array<Real, most_uniforms> uniforms;
};

/// What generated code sees of one point.
template <class Real, int Inputs, int Results>
struct PointAccess {
  const PointOperands<Real>& operands;
  Vec3<int> indices;
  const Array<Real, Inputs>& inputs;
  Array<Real, Results> results{};

  Real input(int number) const { return inputs[number]; }
  Real table(int number, int axis) const { return operands.tables.at(number, indices[axis]); }
  Real uniform(int number) const { return operands.uniforms[number]; }
  void result(int number, Real value) { results[number] = value; }
};

/// `Code` forms the products, and `SignalCode` the signal rate.
template <class Code, class SignalCode, class RealType>
struct DeckProducts : PointOperands<RealType> {
  using Real = RealType;
  static constexpr int n_inputs = Code::n_inputs, n_products = Code::n_results;

  Array<Real, n_products> operator()(int row, int x, const Array<Real, n_inputs>& point) const {
    return evaluate<Code>(row, x, point);
  }
  Real signal_rate(int row, int x, const Array<Real, n_inputs>& point) const {
    return evaluate<SignalCode>(row, x, point)[0];
  }

 private:
  /// A chunk may end in empty planes. A result there need not be finite, as with 1 / density, and
  /// would then spoil the row that shares its transform.
  template <class Any>
  Array<Real, Any::n_results> evaluate(int row, int x, const Array<Real, n_inputs>& point) const {
    PointAccess<Real, n_inputs, Any::n_results> access{*this, this->rows.indices(row, x), point};
    Any::run(access);
    for (Real& result : access.results) {
      if constexpr (Any::needs_place) replace_if(this->rows.is_empty(row), result, Real{0});
    }
    return access.results;
  }
};

}  // namespace whorl
