// Instantiates the rounds of the CPU's FFT for every radix, precision and instruction set. The
// butterflies are those of the GPU's fused kernels, with Lanes in place of a real number.
#include "solver/host/simd/kernels.hpp"

#include "solver/backend/instruction_set.hpp"
#include "solver/backend/lanes.hpp"
#include "solver/kernels/fused/small_dft.hpp"
#include "solver/kernels/row_pairs.hpp"

namespace whorl::host::simd {
namespace {

template <class Real, int N>
struct Loops {
  using Number = Lanes<Real, N>;
  using Value = Complex<Number>;
  static constexpr int half = N / 2;

  static Value read(const Real* tile, Index element) {
    return {Number::at(tile + element * 2 * N), Number::at(tile + element * 2 * N + N)};
  }
  static void write(Real* tile, Index element, const Value& value) {
    value.re.put(tile + element * 2 * N);
    value.im.put(tile + element * 2 * N + N);
  }

  /// These two move the elements at one position of some lines. A third of the positions are beyond
  /// the cut, and have none.
  static Value read(const StridedLines<Real>& lines, Index position) {
    const Run<void>& run = lines.runs[position];
    if (run.count <= lines.column) return {};
    const auto* const first = static_cast<Complex<Real>*>(run.first) + lines.offset;
    return Number::from_pairs(first, run.count > lines.column + half ? first + half : lines.filler);
  }
  static void write(const StridedLines<Real>& lines, Index position, const Value& value) {
    const Run<void>& run = lines.runs[position];
    if (run.count <= lines.column) return;
    auto* const first = static_cast<Complex<Real>*>(run.first) + lines.offset;
    Number::to_pairs(value, first, run.count > lines.column + half ? first + half : lines.filler);
  }

  /// Prefetches as many positions as a butterfly has points, and moves on.
  template <int Radix>
  static void prefetch(Upcoming& upcoming) {
    if (upcoming.runs == nullptr) return;
    WHORL_UNROLLED
    for (int k = 0; k < Radix; ++k) {
      const auto* const first = static_cast<const Complex<Real>*>(upcoming.runs[k].first);
      prefetch_lines<const Complex<Real>>({first + upcoming.offset, N});
    }
    upcoming.runs += Radix;
  }

  /// `load` and `store` get each point's position in the line, and its element of the tile.
  template <int Radix, bool IsDown, class Load, class Store>
  static void butterflies(const Round<Real> round, const Load& load, const Store& store,
                          Upcoming upcoming) {
    const Index stride = round.stride;
    const Index gap = round.gap;
    for (Index group = 0; group < round.groups; ++group) {
      for (Index j = 0; j < stride; ++j) {
        const Index first = group * stride * Radix + j;
        Array<Value, Radix> points;
        const auto twiddle = [&] {
          if (j == 0) return;
          WHORL_UNROLLED
          for (int k = 1; k < Radix; ++k) {
            const Complex<Real>& root = round.twiddles[j * (Radix - 1) + k - 1];
            points[k] = points[k] * Value{root.re, root.im};
          }
        };
        prefetch<Radix>(upcoming);
        WHORL_UNROLLED
        for (int k = 0; k < Radix; ++k) points[k] = load(first + k * stride, first + k * gap);
        if constexpr (!IsDown) twiddle();
        points = fused::dft<fused::inverse>(points);
        if constexpr (IsDown) twiddle();
        WHORL_UNROLLED
        for (int k = 0; k < Radix; ++k) store(first + k * stride, first + k * gap, points[k]);
      }
    }
  }

  static auto reader(const Real* tile) {
    return [tile](Index /*position*/, Index element) { return read(tile, element); };
  }
  static auto writer(Real* tile) {
    return [tile](Index /*position*/, Index element, const Value& value) {
      write(tile, element, value);
    };
  }
  static auto reader(const StridedLines<Real>& lines) {
    return [lines](Index position, Index /*element*/) { return read(lines, position); };
  }
  static auto writer(const StridedLines<Real>& lines) {
    return [lines](Index position, Index /*element*/, const Value& value) {
      write(lines, position, value);
    };
  }

  template <int Radix>
  static void down(const Round<Real>& round, Real* tile, Upcoming upcoming) {
    butterflies<Radix, true>(round, reader(tile), writer(tile), upcoming);
  }
  template <int Radix>
  static void up(const Round<Real>& round, Real* tile, Upcoming upcoming) {
    butterflies<Radix, false>(round, reader(tile), writer(tile), upcoming);
  }
  template <int Radix>
  static void down_from(const Round<Real>& round, const StridedLines<Real>& lines, Real* tile) {
    butterflies<Radix, true>(round, reader(lines), writer(tile), {});
  }
  template <int Radix>
  static void up_to(const Round<Real>& round, const Real* tile, const StridedLines<Real>& lines) {
    butterflies<Radix, false>(round, reader(tile), writer(lines), {});
  }

  /// The points of a bottom round are neighbours, so the compiler knows all of their addresses.
  template <int Radix>
  static void bottom(int groups, const Real* in, Real* out, Upcoming upcoming) {
    butterflies<Radix, true>({Radix, 1, groups, 1, nullptr}, reader(in), writer(out), upcoming);
  }
  template <int Radix>
  static void bottom_to(int groups, const Real* in, const StridedLines<Real>& lines,
                        Upcoming upcoming) {
    butterflies<Radix, true>({Radix, 1, groups, 1, nullptr}, reader(in), writer(lines), upcoming);
  }

  /// A vector of a row holds the two parts of `half` modes. So the transpose of one vector from
  /// each row is `half` elements of a tile.
  using Square = Array<Number, N>;

  static Square read_square(Complex<Real>* const* rows, Index offset) {
    Square square;
    WHORL_UNROLLED
    for (int row = 0; row < N; ++row) square[row] = Number::at(rows[row] + offset);
    Number::transpose(square);
    return square;
  }
  static void write_square(Square square, Complex<Real>* const* rows, Index offset) {
    Number::transpose(square);
    WHORL_UNROLLED
    for (int row = 0; row < N; ++row) square[row].put(rows[row] + offset);
  }

  static void pair_rows(RealRowPairs<Real> pairs, Real* tile) {
    for (int first = 0; first <= pairs.cut; first += half) {
      const Square a = read_square(pairs.rows, pairs.offset + first);
      const Square b = read_square(pairs.rows + N, pairs.offset + first);
      WHORL_UNROLLED
      for (int i = 0; i < half; ++i) {
        const int m = first + i;
        const Value of_a{a[2 * i], a[2 * i + 1]};
        const Value of_b{b[2 * i], b[2 * i + 1]};
        if (m == 0) {  // as in XMap, the imaginary parts are round-off
          write(tile, 0, {of_a.re, of_b.re});
        } else if (m <= pairs.cut) {
          write(tile, pairs.places[m], paired(of_a, of_b, false));
          write(tile, pairs.places[pairs.length - m], paired(of_a, of_b, true));
        }
      }
    }
    for (int i = pairs.cut + 1; i < pairs.length - pairs.cut; ++i) write(tile, pairs.places[i], {});
  }

  static void part_rows(const Real* tile, RealRowPairs<Real> pairs) {
    for (int first = 0; first <= pairs.cut; first += half) {
      Square a;
      Square b;
      WHORL_UNROLLED
      for (int i = 0; i < half; ++i) {
        const int m = first + i;
        const Array<Value, 2> modes =
            m > pairs.cut ? Array<Value, 2>{}
                          : parted(read(tile, m == 0 ? 0 : pairs.places[pairs.length - m]),
                                   read(tile, pairs.places[m]));
        a[2 * i] = modes[0].re;
        a[2 * i + 1] = modes[0].im;
        b[2 * i] = modes[1].re;
        b[2 * i + 1] = modes[1].im;
      }
      write_square(b, pairs.rows + N, pairs.offset + first);
      write_square(a, pairs.rows, pairs.offset + first);
    }
  }

  static void write_rows(const Real* tile, std::span<const int> elements, Real* const* rows) {
    for (std::size_t next = 0; next < elements.size(); next += N) {
      const std::size_t first = std::min(next, elements.size() - N);  // the last may overlap
      for (int part = 0; part < 2; ++part) {
        Square square;
        WHORL_UNROLLED
        for (int i = 0; i < N; ++i) {
          square[i] = Number::at(tile + (Index{2} * elements[first + i] + part) * N);
        }
        Number::transpose(square);
        WHORL_UNROLLED
        for (int row = 0; row < N; ++row) square[row].put(rows[part * N + row] + first);
      }
    }
  }
};

template <class Real, InstructionSet Set>
Kernels<Real> compile_kernels() {
  constexpr int lanes = vector_bytes(Set) / sizeof(Real);
  using All = Loops<Real, lanes>;
  Kernels<Real> table{lanes,
                      {},
                      CompiledFor<Set, All::pair_rows>::call,
                      CompiledFor<Set, All::part_rows>::call,
                      CompiledFor<Set, All::write_rows>::call};
  fused::unroll<largest_radix + 1, 1>([&]<int Radix>(fused::Constant<Radix>) {
    table.radices[Radix] = {CompiledFor<Set, All::template down<Radix>>::call,
                            CompiledFor<Set, All::template up<Radix>>::call,
                            CompiledFor<Set, All::template down_from<Radix>>::call,
                            CompiledFor<Set, All::template up_to<Radix>>::call,
                            CompiledFor<Set, All::template bottom<Radix>>::call,
                            CompiledFor<Set, All::template bottom_to<Radix>>::call};
  });
  return table;
}

}  // namespace

template <class Real>
const Kernels<Real>& kernels() {
  static const Kernels<Real> table =
      with_instruction_set([]<InstructionSet Set>() { return compile_kernels<Real, Set>(); });
  return table;
}

template const Kernels<float>& kernels();
template const Kernels<double>& kernels();

}  // namespace whorl::host::simd
