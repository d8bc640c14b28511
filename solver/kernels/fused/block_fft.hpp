// This is the FFT inside the fused kernels. It transforms a tile, which is a few lines, in place
// in a thread block's shared memory. A kernel can thus load, transform, compute, transform back and
// store with one read and one write of global memory. strided.hpp builds the kernels along y and z
// from it, product.hpp builds the one along x, and backend/tilings.hpp chooses the sizes.
//
// The length is a product of small radices, such as 512 = 8 x 8 x 8, and there is one round for
// each radix. In a round, a thread reads the `radix` points of a butterfly into registers, applies
// a small DFT (small_dft.hpp) and twiddle factors, and writes the points back. The first round is
// called the top, and the last the bottom. A round trip goes like this:
//
//   enter     the top round, which fetches its points from global memory
//   descend   the rounds between the top and the bottom
//   (caller)  the bottom round's DFT, pointwise work, and the bottom DFT of the way back
//   ascend    the rounds between, in reverse order
//   leave     the top round, which hands its points to global memory
//
// Going down the rounds (decimation in frequency) takes lines in natural order, and leaves them
// with the digits of their indices reversed. Going up (decimation in time) restores the order. The
// work at the bottom is pointwise and needs no order, so nothing is ever sorted. A butterfly writes
// exactly where it has read, so one barrier between rounds is enough.
//
// A tile that is too large for one block is shared by a cluster of blocks, each of which holds a
// contiguous part of every line. Only the top round accesses the memory of other blocks.
//
// The template parameter `Block` lets the tests run this code on a CPU. It provides `threads()`,
// the threads that the running code stands for; `memory()`; `barrier()`; and `Own<T>`, a private T
// for each thread. On a GPU (cuda/device/tile.cuh) those are one thread and its registers. The
// tests loop over all threads, and use an array.
//
// NVRTC optimises the code again at each level of calls, so there are few levels.
#pragma once

#include "solver/kernels/coordinates.hpp"
#include "solver/kernels/fused/small_dft.hpp"
#include "solver/kernels/fused/tiling.hpp"

namespace whorl::fused {

/// Whether neighbouring threads take neighbouring lines (along y and z) or neighbouring points of
/// one line (along x). The choice keeps accesses to global memory coalesced.
enum class ThreadOrder { across_lines, along_lines };

/// One butterfly of a round: `radix` points of one line, `stride` apart, numbered k = 0, 1, ...
template <Tiling Plan, int Round>
struct Butterfly {
  static constexpr int radix = Plan.radices[Round];
  static constexpr int stride = Plan.stride(Round);
  static constexpr int per_line = Plan.length / radix;
  /// Butterflies of each line in one block.
  static constexpr int per_block = per_line / Plan.cluster;
  static constexpr int per_thread = ceil_div(per_block * Plan.width, Plan.threads / Plan.groups);
  /// Whether the butterfly's points lie in several blocks of a cluster.
  static constexpr bool is_spread = Round == 0 && Plan.cluster > 1;

  int thread;  ///< the thread's index in the cluster
  int block, group;
  int iteration;    ///< how many butterflies of this round the thread has handled before
  int line;         ///< which line of the tile
  unsigned number;  ///< which butterfly of that line

  /// The block that holds point k, and the point's position in that block's part of the line.
  constexpr int holder(int k) const { return is_spread ? k / (radix / Plan.cluster) : block; }
  constexpr unsigned position(int k) const {
    if constexpr (is_spread) return number + k % (radix / Plan.cluster) * stride;
    const unsigned own = number - block * per_block;
    return own / stride * (stride * radix) + own % stride + k * stride;
  }

  /// The index of point k in the line's natural order. It is valid in the top and bottom rounds.
  constexpr int element(int k) const {
    unsigned reversed = Round == 0 ? number : 0;
    unsigned rest = number;
    unroll<Round>([&](auto up) {
      constexpr unsigned base = Plan.radices[Round - 1 - decltype(up){}];
      reversed = reversed * base + rest % base;
      rest /= base;
    });
    return static_cast<int>(reversed) + k * per_line;
  }

  /// Whether point k is, in any butterfly of the top or bottom round, a retained mode with m >= 0
  /// (low) or with m < 0 (high). Code for the other points is dropped at compile time.
  static constexpr bool can_be_low(int k) { return k * per_line <= Plan.cut; }
  static constexpr bool can_be_high(int k) { return (k + 1) * per_line > Plan.length - Plan.cut; }
  static constexpr bool can_be_retained(int k) { return can_be_low(k) || can_be_high(k); }
};

template <Tiling Plan, class Real, ThreadOrder Order, class Block>
struct BlockFft {
  using Value = Complex<Real>;
  static constexpr int bottom = Plan.rounds - 1;
  using Top = Butterfly<Plan, 0>;
  using Bottom = Butterfly<Plan, bottom>;

  const Value* roots;  ///< the table of exp(2 pi i j / length)

  /// Calls `work(butterfly)` for each butterfly of the round `Kind`. Every group of threads visits
  /// all of them, and works on its own fields.
  template <class Kind, class Work>
  static void for_each(const Work& work) {
    constexpr unsigned count = Kind::per_block * Plan.width;
    constexpr unsigned lanes = Plan.threads / Plan.groups;  // the threads of one group
    constexpr bool across = Order == ThreadOrder::across_lines;
    constexpr unsigned fastest = across ? Plan.width : Kind::per_block;
    for (const auto [block, thread] : Block::threads()) {
      WHORL_UNROLLED
      for (int iteration = 0; iteration < Kind::per_thread; ++iteration) {
        const unsigned item = thread % lanes + iteration * lanes;
        if ((iteration + 1U) * lanes > count && item >= count) break;
        const unsigned fast = item % fastest;
        const unsigned slow = item / fastest;
        work(Kind{static_cast<int>(block * Plan.threads + thread), static_cast<int>(block),
                  static_cast<int>(thread / lanes), iteration,
                  static_cast<int>(across ? fast : slow),
                  block * Kind::per_block + (across ? slow : fast)});
      }
    }
  }

  /// The index of a point in shared memory, which is [field][position][line] if threads go across
  /// lines, and [field][line][position] if they go along them.
  static unsigned place(int field, int line, unsigned position) {
    constexpr Tiling plan = Plan;
    constexpr int width = Plan.width;
    constexpr int length = Plan.line_size();
    position = plan.moved(position);
    return field * width * length + (Order == ThreadOrder::across_lines ? position * width + line
                                                                        : line * length + position);
  }

  template <class Kind>
  static Value& at(int field, const Kind& butterfly, int k) {
    Value* memory = Block::template memory<Kind::is_spread>(butterfly.holder(k));
    return memory[place(field, butterfly.line, butterfly.position(k))];
  }

  template <class Kind>
  static Array<Value, Kind::radix> read(int field, const Kind& butterfly) {
    Array<Value, Kind::radix> values{};
    WHORL_UNROLLED
    for (int k = 0; k < Kind::radix; ++k) values[k] = at(field, butterfly, k);
    return values;
  }

  template <class Kind>
  static void write(int field, const Kind& butterfly, const Array<Value, Kind::radix>& values) {
    WHORL_UNROLLED
    for (int k = 0; k < Kind::radix; ++k) at(field, butterfly, k) = values[k];
  }

  /// Runs the top round on the way down. `fetch(field, butterfly, k)` supplies each point of the
  /// butterflies that are `wanted`. The other lines keep whatever shared memory held.
  template <int Sign, int Fields, class Wanted, class Fetch>
  void enter(const Wanted& wanted, const Fetch& fetch) const {
    constexpr int most = ceil_div(Fields, Plan.groups);
    Block::start();
    for_each<Top>([&](const Top& top) {
      if (!wanted(top)) return;
      const auto field = [&](int i) { return top.group + i * Plan.groups; };
      const auto powers = twiddles<Sign>(top);
      Array<Array<Value, Top::radix>, most> values{};
      WHORL_UNROLLED
      for (int i = 0; i < most; ++i) {
        WHORL_UNROLLED
        for (int next = 0; next < most; ++next) {
          if (next - next % Plan.batch != i || field(next) >= Fields) continue;
          WHORL_UNROLLED
          for (int k = 0; k < Top::radix; ++k) values[next][k] = fetch(field(next), top, k);
        }
        if (field(i) < Fields) write(field(i), top, twiddled(dft<Sign>(values[i]), powers));
      }
    });
    Block::template barrier<Top::is_spread>();
  }

  /// Runs the rounds between the top and the bottom, downwards; `ascend` runs them upwards. The
  /// bottom round is left to the caller: it has no twiddle factors, and is just `dft`.
  template <int Sign, int Fields>
  void descend() const {
    unroll<bottom, 1>([&](auto round) { between<Sign, Fields, decltype(round){}, true>(); });
  }
  template <int Sign, int Fields>
  void ascend() const {
    unroll<bottom, 1>([&](auto up) { between<Sign, Fields, bottom - decltype(up){}, false>(); });
  }

  /// Runs the top round on the way up. `put(field, butterfly, k, value)` receives each point of the
  /// butterflies that are `wanted`. `put` must use the value: that completes the read, and so keeps
  /// a block from ending while another still reads its shared memory.
  template <int Sign, int Fields, class Wanted, class Put>
  void leave(const Wanted& wanted, const Put& put) const {
    Block::template barrier<Top::is_spread>();
    for_each<Top>([&](const Top& top) {
      if (!wanted(top)) return;
      const auto powers = twiddles<Sign>(top);
      WHORL_UNROLLED
      for (int i = 0; i < ceil_div(Fields, Plan.groups); ++i) {
        const int field = top.group + i * Plan.groups;
        if (field >= Fields) break;
        const auto values = dft<Sign>(twiddled(read(field, top), powers));
        WHORL_UNROLLED
        for (int k = 0; k < Top::radix; ++k) put(field, top, k, values[k]);
      }
    });
    Block::finish();
  }

 private:
  /// Returns a butterfly's twiddle factors, which are the powers of one root and serve every field.
  template <int Sign, class Kind>
  Array<Value, Kind::radix> twiddles(const Kind& butterfly) const {
    const Value root = roots[butterfly.number % Kind::stride * (Kind::per_line / Kind::stride)];
    Array<Value, Kind::radix> powers{};
    WHORL_UNROLLED
    for (int k = 1; k < Kind::radix; ++k) {
      powers[k] = k > 1 ? powers[k / 2] * powers[k - k / 2] : Sign > 0 ? root : conj(root);
    }
    return powers;
  }

  template <int N>
  static Array<Value, N> twiddled(Array<Value, N> values, const Array<Value, N>& powers) {
    WHORL_UNROLLED
    for (int k = 1; k < N; ++k) values[k] = values[k] * powers[k];
    return values;
  }

  template <int Sign, int Fields, int Round, bool Downward>
  void between() const {
    if (!Downward) Block::barrier();
    for_each<Butterfly<Plan, Round>>([&](const Butterfly<Plan, Round>& butterfly) {
      const auto powers = twiddles<Sign>(butterfly);
      WHORL_ROLLED
      for (int field = butterfly.group; field < Fields; field += Plan.groups) {
        const auto values = read(field, butterfly);
        write(field, butterfly,
              Downward ? twiddled(dft<Sign>(values), powers) : dft<Sign>(twiddled(values, powers)));
      }
    });
    if (Downward) Block::barrier();
  }
};

}  // namespace whorl::fused
