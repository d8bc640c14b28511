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

  explicit ModeStrips(const void* bytes, const ModesInCache* cached = nullptr);

  bool exists(formula::Bank bank) const;

  /// Adds the retained modes among some neighbouring cells to the strip, and calls `finish`
  /// whenever it is full. `in_cache` is where the first has its products, in a spectral update.
  template <class Finish>
  void add(Cell first, int count, Real* in_cache, const Finish& finish);
  void evaluate();
  void read(const HostModeProgram::Read& source);
  void add_sums(double* sums) const;
  void prefetch(const ModesInCache& modes, std::size_t position) const;
  void put_outputs() const;

  const double* result(int number) const { return rows_[host_.program.first_result() + number]; }
  int first_output() const { return 2 * static_cast<int>(host_.writes.size()); }
  int first_sum() const { return first_output() + 2 * host_.n_outputs; }

  const ModeOperands<Real>& operands_;
  const HostModeProgram& host_;
  Interpreter<double> rows_;
  const ModesInCache* cached_;

  int count_ = 0;
  std::array<Index, width> indices_{};
  std::array<Vec3<int>, width> numbers_{};
  std::array<Real*, width> in_cache_{};
  std::array<Complex<Real>, width> factors_{};  ///< of the products
};

extern template class ModeStrips<float>;
extern template class ModeStrips<double>;

}  // namespace whorl::deck
