// Implements the fused kernels along y and z: the inverse transform, the forward transform and the
// spectral update. Elements of one line are far apart there, so a tile consists of lines in
// neighbouring columns, which are contiguous in memory. block_fft.hpp explains the FFT.
#pragma once

#include "solver/kernels/fused/block_fft.hpp"

namespace whorl::fused {

/// Tile number `number` of the dense array [i][row][field][column]. It has `Plan.width` lines.
template <Tiling Plan, class Real, class Block>
struct StridedTile {
  using Fft = BlockFft<Plan, Real, ThreadOrder::across_lines, Block>;
  using Top = typename Fft::Top;
  using Bottom = typename Fft::Bottom;

  Fft fft;
  unsigned columns, fields, rows;
  unsigned used_columns;
  unsigned number;
  Index spacing = lines();  ///< from one element of a line to the next

  unsigned lines() const { return columns * fields * rows; }
  unsigned flat(int line) const { return number * Plan.width + line; }
  /// Whether a line of the tile holds data. Lines that are padding, or that lie past the end of the
  /// array, are neither read nor written.
  bool has(int line) const {
    return (lines() % Plan.width == 0 || flat(line) < lines()) &&
           (used_columns == columns || flat(line) % columns < used_columns);
  }

  Line locate(int line) const {
    const unsigned place = flat(line);
    return {static_cast<int>(place % columns), static_cast<int>(place / columns % fields),
            static_cast<int>(place / columns / fields)};
  }
  Index offset(int line, int i) const { return i * spacing + flat(line); }

  /// Does this tile's part of an InversePass, from `load` to the dense array.
  template <class Load>
  void inverse_pass(const Load& load, Complex<Real>* dense) const {
    enter<inverse, 1>([&](int /*field*/, const Top& top, int k) {
      return Top::can_be_retained(k) ? load.load(locate(top.line), top.element(k))
                                     : Complex<Real>{};
    });
    finish<inverse>([&](const Bottom& butterfly, int k, Complex<Real> value) {
      dense[offset(butterfly.line, butterfly.element(k))] = value;
    });
  }

  /// Does this tile's part of a ForwardPass, from the dense array to `store`.
  template <class Store>
  void forward_pass(const Complex<Real>* dense, const Store& store) const {
    enter<forward, 1>([&](int /*field*/, const Top& top, int k) {
      return dense[offset(top.line, top.element(k))];
    });
    finish<forward>([&](const Bottom& butterfly, int k, Complex<Real> value) {
      if (Bottom::can_be_retained(k)) {
        store.store(locate(butterfly.line), butterfly.element(k), value);
      }
    });
  }

  /// Does this tile's part of a SpectralUpdate, and adds to `sums`. It transforms the products
  /// forward and updates each mode. If another stage follows, it transforms that stage's inputs
  /// back.
  template <class ModeFunctor>
  void spectral_update(const ModeFunctor& kernel, Fields<Real> dense,
                       typename ModeFunctor::Sums& sums) const {
    enter<forward, ModeFunctor::n_products>([&](int field, const Top& top, int k) {
      return dense[field][offset(top.line, top.element(k))];
    });
    at_bottom([&](const Bottom& butterfly) {
      if (butterfly.line * sizeof(Complex<Real>) % 64 != 0) return;
      for_each_mode(butterfly, [&](int /*k*/, Cell cell) { kernel.prefetch(cell); });
    });
    fft.template descend<forward, ModeFunctor::n_products>();
    at_bottom([&](const Bottom& butterfly) { keep_modes<ModeFunctor::n_products>(butterfly); });
    if (Plan.groups > 1) Block::barrier();
    at_bottom([&](const Bottom& butterfly) { update(butterfly, kernel, sums); });
    if (!kernel.goes_on) return;
    if (Plan.groups > 1) Block::barrier();
    at_bottom([&](const Bottom& butterfly) { pad_modes<ModeFunctor::n_inputs>(butterfly); });
    fft.template ascend<inverse, ModeFunctor::n_inputs>();
    fft.template leave<inverse, ModeFunctor::n_inputs>(
        [&](const Top& top) { return has(top.line); },
        [&](int field, const Top& top, int k, Complex<Real> value) {
          dense[field][offset(top.line, top.element(k))] = value;
        });
  }

 private:
  template <int Sign, int Fields, class Fetch>
  void enter(const Fetch& fetch) const {
    fft.template enter<Sign, Fields>([&](const Top& top) { return has(top.line); }, fetch);
  }

  template <class Work>
  void at_bottom(const Work& work) const {
    Fft::template for_each<Bottom>([&](const Bottom& butterfly) {
      if (has(butterfly.line)) work(butterfly);
    });
  }

  /// Completes a one-way transform after `enter`, and passes each result to `put`.
  template <int Sign, class Put>
  void finish(const Put& put) const {
    fft.template descend<Sign, 1>();
    at_bottom([&](const Bottom& butterfly) {
      const auto values = dft<Sign>(fft.read(0, butterfly));
      WHORL_UNROLLED
      for (int k = 0; k < Bottom::radix; ++k) put(butterfly, k, values[k]);
    });
  }

  static int mode_at(const Bottom& butterfly, int k) {
    return mode_number(butterfly.element(k), Plan.length);
  }

  /// Calls `visit(k, cell)` for the butterfly's points with |mz| <= cut. The groups of threads
  /// divide those points among them.
  template <class Visit>
  void for_each_mode(const Bottom& butterfly, const Visit& visit) const {
    constexpr int n_low = Plan.cut / Bottom::per_line + 1;
    constexpr int skipped =
        greater(Bottom::radix - n_low - ceil_div(Plan.cut, Bottom::per_line), 0);
    const Line line = locate(butterfly.line);
    WHORL_ROLLED
    for (int i = butterfly.group; i < Bottom::radix - skipped; i += Plan.groups) {
      const int k = i < n_low ? i : i + skipped;
      const int mz = mode_at(butterfly, k);
      if (magnitude(mz) <= Plan.cut) {
        visit(k, Cell{line.column, line.row, Band::up_to(Plan.cut).index(mz)});
      }
    }
  }

  /// The bottom round of the forward transform. It writes back only points that can be retained.
  template <int Fields>
  static void keep_modes(const Bottom& butterfly) {
    WHORL_ROLLED
    for (int field = butterfly.group; field < Fields; field += Plan.groups) {
      const auto values = dft<forward>(Fft::read(field, butterfly));
      WHORL_UNROLLED
      for (int k = 0; k < Bottom::radix; ++k) {
        if (Bottom::can_be_retained(k)) Fft::at(field, butterfly, k) = values[k];
      }
    }
  }

  /// Calls the kernel for each mode, and replaces the mode's products with the next stage's inputs.
  template <class ModeFunctor>
  void update(const Bottom& butterfly, const ModeFunctor& kernel,
              typename ModeFunctor::Sums& sums) const {
    for_each_mode(butterfly, [&](int k, Cell cell) {
      Array<Complex<Real>, ModeFunctor::n_products> products{};
      for (int field = 0; field < ModeFunctor::n_products; ++field) {
        products[field] = Fft::at(field, butterfly, k);
      }
      const auto inputs = kernel(cell, products, sums);
      for (int field = 0; field < ModeFunctor::n_inputs; ++field) {
        Fft::at(field, butterfly, k) = inputs[field];
      }
    });
  }

  /// The bottom round of the inverse transform, with zeros for the modes beyond the cut.
  template <int Fields>
  static void pad_modes(const Bottom& butterfly) {
    WHORL_ROLLED
    for (int field = butterfly.group; field < Fields; field += Plan.groups) {
      Array<Complex<Real>, Bottom::radix> values{};
      WHORL_UNROLLED
      for (int k = 0; k < Bottom::radix; ++k) {
        if (Bottom::can_be_retained(k) && magnitude(mode_at(butterfly, k)) <= Plan.cut) {
          values[k] = Fft::at(field, butterfly, k);
        }
      }
      Fft::write(field, butterfly, dft<inverse>(values));
    }
  }
};

}  // namespace whorl::fused
