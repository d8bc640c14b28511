// Runs the program of a mode on a CPU. It gathers retained modes into a strip, interprets the
// program for all of them, and scatters the results. This is the counterpart of ModeAccess.
#pragma once

#include "solver/deck/interpreter.hpp"
#include "solver/deck/mode_program.hpp"

namespace whorl::deck {

template <class Real>
class ModeStrips {
 public:
  /// These are the CPU's loops of the three kinds of kernel, whose bytes are ModeOperands.
  static void loop(const LoopKernel& kernel, Cell end, double* sums);
  static void by_shell(const BinnedKernel& kernel, Cell end, Arrays<double> totals);
  static void in_pass(const void* bytes, const ModesInCache& modes, double* sums);

 private:
  static constexpr int width = Interpreter<double>::width;

  /// Modes are copied in runs of up to this many, which are neighbours in a row and in memory.
  static constexpr int longest_run = 8;
  struct Run {
    int place, count;  ///< in the strip
    Index index;       ///< of its first mode in a spectral field
    Vec3<int> first;   ///< the numbers of that mode
    Real* in_cache;    ///< where that mode has its products, in a spectral update

    Vec3<int> numbers(int i) const { return {first[0] + i, first[1], first[2]}; }
  };

  explicit ModeStrips(const void* bytes, const ModesInCache* cached = nullptr);

  bool exists(formula::Bank bank) const;

  /// Adds the retained modes among some neighbouring cells to the strip, and calls `when_full`
  /// to `clear` it. `in_cache` is where the first has its products, in a spectral update.
  template <class Finish>
  void add(Cell first, int count, Real* in_cache, const Finish& when_full);
  void clear() { count_ = n_runs_ = 0; }
  /// Calls `visit(run, i)` for mode i of each run, in a loop that the compiler can vectorise.
  template <class Visit>
  void for_each_mode(const Visit& visit) const;
  void set_wavenumbers() const;
  void evaluate();
  void read(const HostModeProgram::Read& source);
  void add_sums(double* sums) const;
  void prefetch(const ModesInCache& modes, std::size_t position) const;
  void pad_outputs(Real* values, std::optional<Cell> first) const;
  void put_outputs();
  /// Does all the work of a strip and clears it. The second is the first before it is compiled for
  /// an instruction set.
  void finish(double* sums);
  static void plain_finish(ModeStrips& strips, double* sums);

  const double* result(int number) const { return rows_[host_.program.first_result() + number]; }
  int first_output() const { return 2 * static_cast<int>(host_.writes.size()); }
  int first_sum() const { return first_output() + 2 * host_.n_outputs; }

  const ModeOperands<Real>& operands_;
  const HostModeProgram& host_;
  Interpreter<double> rows_;
  const ModesInCache* cached_;

  int count_ = 0, n_runs_ = 0;
  std::array<Run, width> runs_;
  std::array<Complex<Real>, width> factors_;  ///< of the products on a shifted grid
};

extern template class ModeStrips<float>;
extern template class ModeStrips<double>;

}  // namespace whorl::deck
