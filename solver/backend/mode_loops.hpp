// Defines the CPU's loops of the spectral update. They call its functor for modes that are in the
// cache between two transforms along z, and take a SIMD vector of modes at a time wherever they
// can.
#pragma once

#include <span>
#include <type_traits>

#include "core/decomposition.hpp"
#include "physics/mode.hpp"
#include "solver/backend/instruction_set.hpp"
#include "solver/backend/wide_lanes.hpp"
#include "solver/kernels/runge_kutta.hpp"

namespace whorl {

/// Some modes of a few neighbouring lines along z, in a CPU's cache. They are stored as
/// [field][position][real or imaginary part][lane], with one line in each lane. The line of a lane
/// is `line` with the lane added to its column, so that column may be negative if `lanes` starts
/// later.
struct ModesInCache {
  void* data;
  Index stride;  ///< reals from one field to the next
  int width;     ///< the lanes that there is room for
  Line line;
  Range lanes;              ///< the lanes to work on
  std::span<const int> mz;  ///< the mode number at each position, which may be beyond the cut

  /// The same for the modes that will come next, whose state is worth prefetching. `next_mz` is
  /// empty, or as long as `mz`. In a box the columns may pass the end of their row, since the next
  /// row follows it in memory.
  Line next_line{};
  std::span<const int> next_mz{};
};

/// Each loop replaces the products with the next stage's inputs, and adds to `sums`. The inputs are
/// zero at the modes that are not retained.
template <class F>
class ModeLoops {
 public:
  using Loop = void (*)(const void* functor, const ModesInCache&, double* sums);

  /// The few x86-64 processors without AVX2 are not worth the time that vectors for them would take
  /// to compile.
  template <InstructionSet Set>
  static constexpr Loop for_instruction_set() {
    if constexpr (is_x86_64 && Set == InstructionSet::baseline) {
      return one_by_one;
    } else {
      return &CompiledFor<Set, in_lanes<Set>>::call;
    }
  }

 private:
  using Real = typename F::Real;

  /// The compiler knows that no store can change a local copy, and that the mz have no gaps.
  static F copy_of(const void* bytes) {
    F functor;
    std::memcpy(&functor, bytes, sizeof(F));
    functor.layout.mz = Band::up_to(functor.layout.mz.count - 1);
    return functor;
  }

  static Arrays<Real> at(const ModesInCache& modes, std::size_t position, int lane) {
    return {static_cast<Real*>(modes.data) + 2 * position * modes.width + lane, modes.stride};
  }

  /// Lanes that do not fill a vector, or that span two rows, go to a narrower loop.
  template <InstructionSet Set>
  static void in_lanes(const void* bytes, const ModesInCache& modes, double* sums) {
    constexpr int n_lanes = vector_bytes(Set) / sizeof(Real);
    const F functor = copy_of(bytes);
    for (int lane = modes.lanes.first; lane < modes.lanes.end(); lane += n_lanes) {
      ModesInCache part = modes;
      part.lanes = overlap({lane, n_lanes}, modes.lanes);
      if (part.lanes.count == n_lanes &&
          functor.are_in_one_row({modes.line.column + lane, modes.line.row, 0}, n_lanes)) {
        along_any_lines<Lanes<Real, n_lanes>>(functor, bytes, part, sums);
      } else if constexpr (Set == InstructionSet::avx512) {
        for_instruction_set<InstructionSet::avx2>()(bytes, part, sums);
      } else {
        one_by_one(bytes, part, sums);
      }
    }
  }

  /// Most lines are stored as a box, have no mean shear, and lie outside the forced modes. Their
  /// loop is compiled with those facts as constants, which saves a fifth of its time. ETDRK4 has
  /// no such loop, because it would take long to compile.
  template <class Number>
  static void along_any_lines(const F& functor, const void* bytes, const ModesInCache& modes,
                              double* sums) {
    if constexpr (std::is_same_v<decltype(functor.stage), Stage>) {
      const Line first{modes.line.column + modes.lanes.first, 0, modes.line.row};
      if (!functor.layout.is_ragged() && !functor.layout.is_sheared &&
          !functor.terms.forces.contains(functor.numbers(first, 0))) {
        F simpler = copy_of(bytes);
        simpler.layout.line_group = simpler.layout.is_sheared = 0;
        simpler.terms.forces.values.data = nullptr;
        return along_lines<Number>(simpler, bytes, modes, sums);
      }
    }
    along_lines<Number>(functor, bytes, modes, sums);
  }

  template <class Number>
  static void along_lines(const F& functor, const void* bytes, const ModesInCache& modes,
                          double* sums) {
    const Band all_mz = functor.layout.mz;
    const int lane = modes.lanes.first;
    Array<Wide<Number>, F::Sums::size()> total{};
    for (std::size_t position = 0; position < modes.mz.size(); ++position) {
      if (!modes.next_mz.empty() && all_mz.contains(modes.next_mz[position])) {
        functor.template prefetch<Number>({modes.next_line.column + lane, modes.next_line.row,
                                           all_mz.index(modes.next_mz[position])});
      }
      const Arrays<Real> values = at(modes, position, lane);
      const int mz = modes.mz[position];
      const Cell cell{modes.line.column + lane, modes.line.row, all_mz.index(mz)};
      if (!all_mz.contains(mz) || !functor.retains(cell)) {
        put(Hats<Number, F::n_inputs>{}, values, modes.width);
      } else if (functor.suits_lanes(cell, Number::n_lanes)) {
        put(functor(cell, products<Number>(functor, cell, values, modes.width), total), values,
            modes.width);
      } else {
        one_by_one(bytes,
                   {at(modes, position, 0).data, modes.stride, modes.width, modes.line, modes.lanes,
                    modes.mz.subspan(position, 1)},
                   sums);
      }
    }
    for (const Wide<Number>& lanes : total) *sums++ += lanes.sum();
  }

  /// The products of lanes that are not retained are zeroed: the state is zero there, and without
  /// products it stays zero.
  template <class Number>
  static Hats<Number, F::n_products> products(const F& functor, Cell cell, Arrays<Real> values,
                                              int width) {
    const int retained = functor.retained_from(cell, Number::n_lanes);
    Hats<Number, F::n_products> hats;
    WHORL_UNROLLED
    for (int field = 0; field < F::n_products; ++field) {
      hats[field] = {Number::at(values[field]).first(retained),
                     Number::at(values[field] + width).first(retained)};
    }
    return hats;
  }

  template <class Number>
  static void put(const Hats<Number, F::n_inputs>& inputs, Arrays<Real> values, int width) {
    WHORL_UNROLLED
    for (int field = 0; field < F::n_inputs; ++field) {
      inputs[field].re.put(values[field]);
      inputs[field].im.put(values[field] + width);
    }
  }

  [[gnu::noinline]] static void one_by_one(const void* bytes, const ModesInCache& modes,
                                           double* sums) {
    const F functor = copy_of(bytes);
    typename F::Sums total{};
    for (std::size_t position = 0; position < modes.mz.size(); ++position) {
      const int mz = modes.mz[position];
      for (int lane = modes.lanes.first; lane < modes.lanes.end(); ++lane) {
        const Arrays<Real> values = at(modes, position, lane);
        Hats<Real, F::n_products> hats;
        for (int field = 0; field < F::n_products; ++field) {
          hats[field] = {values[field][0], values[field][modes.width]};
        }
        const Cell cell{modes.line.column + lane, modes.line.row, functor.layout.mz.index(mz)};
        const auto inputs =
            functor.layout.mz.contains(mz) ? functor(cell, hats, total) : Hats<Real, F::n_inputs>{};
        for (int field = 0; field < F::n_inputs; ++field) {
          values[field][0] = inputs[field].re;
          values[field][modes.width] = inputs[field].im;
        }
      }
    }
    for (int i = 0; i < total.size(); ++i) sums[i] += total[i];
  }
};

}  // namespace whorl
