// Moves modes between the solver's arrays and the interpreter's rows.
#include "solver/deck/mode_strips.hpp"

#include "solver/backend/instruction_set.hpp"
#include "solver/backend/lanes.hpp"

namespace whorl::deck {

using formula::Bank;

template <class Real>
// NOLINTNEXTLINE(*-member-init): the arrays are set as the strip fills
ModeStrips<Real>::ModeStrips(const void* bytes, const ModesInCache* cached)
    : operands_(*static_cast<const ModeOperands<Real>*>(bytes)),
      host_(*static_cast<const HostModeProgram*>(operands_.on_host)),
      rows_(host_.program),
      cached_(cached) {
  for (const auto& [row, number] : host_.uniform_rows) rows_.fill(row, operands_.uniforms[number]);
  for (const HostModeProgram::Read& source : host_.reads) {
    for (const int row : source.rows) {
      if (row >= 0 && !exists(source.bank)) rows_.fill(row, 0);
    }
  }
}

/// A bank that does not exist is read as zeros.
template <class Real>
bool ModeStrips<Real>::exists(Bank bank) const {
  if (bank == Bank::force) return operands_.forces.values.data != nullptr;
  return (bank == Bank::products && cached_ != nullptr) ||
         operands_.read[static_cast<int>(bank)].data != nullptr;
}

template <class Real>
template <class Finish>
void ModeStrips<Real>::add(Cell first, int count, Real* in_cache, const Finish& when_full) {
  operands_.for_each_run(first, count, longest_run, [&](Cell cell, int length) {
    if (count_ + length > width) when_full();
    runs_[n_runs_++] = {count_, length, operands_.index(cell), operands_.numbers(cell),
                        in_cache != nullptr ? in_cache + (cell.column - first.column) : nullptr};
    count_ += length;
  });
}

template <class Real>
template <class Visit>
void ModeStrips<Real>::for_each_mode(const Visit& visit) const {
  const auto as_vectors = [&]<int Count>(const Run& run, std::integral_constant<int, Count>) {
  // Once it has unrolled the loop, GCC no longer knows that the modes are independent.
#pragma GCC unroll 1
    WHORL_INDEPENDENT
    for (int i = 0; i < Count; ++i) visit(run, i);
  };
  for (const Run& run : std::span(runs_).first(n_runs_)) {
    if (run.count == longest_run) {
      as_vectors(run, std::integral_constant<int, longest_run>{});
    } else if (run.count == longest_run / 2) {  // a tile of doubles is this wide with AVX2
      as_vectors(run, std::integral_constant<int, longest_run / 2>{});
    } else {
      for (int i = 0; i < longest_run && i < run.count; ++i) visit(run, i);
    }
  }
}

template <class Real>
void ModeStrips<Real>::set_wavenumbers() const {
  std::array<double, width> unused;  // NOLINT(*-member-init): it is only written
  std::array<double*, 4> rows{};
  std::ranges::transform(host_.wavenumber_rows, rows.begin(),
                         [&](int row) { return row >= 0 ? rows_[row] : unused.data(); });
  for_each_mode([rows, unit = operands_.k_unit, strain = operands_.strain](const Run& run, int i) {
    const Mode<double> mode = make_mode<double>(run.numbers(i), unit, strain);
    for (int axis = 0; axis < 3; ++axis) rows[axis][run.place + i] = mode.k[axis];
    rows.back()[run.place + i] = mode.k2;
  });
}

/// Runs the program for the strip, and writes to the banks.
template <class Real>
void ModeStrips<Real>::evaluate() {
  set_wavenumbers();
  if (cached_ != nullptr && operands_.is_shifted()) {
    for_each_mode([&](const Run& run, int i) {
      factors_[run.place + i] = operands_.product_factor(run.numbers(i));
    });
  }
  for (const HostModeProgram::Read& source : host_.reads) {
    if (exists(source.bank)) read(source);
  }

  rows_.run(count_);

  for (int number = 0; const auto [bank, component] : host_.writes) {
    const double* const re = result(number++);
    const double* const im = result(number++);
    if (operands_.written[bank].data == nullptr) continue;
    for_each_mode([=, field = operands_.written[bank][component]](const Run& run, int i) {
      field[run.index + i].re = static_cast<Real>(re[run.place + i]);
      field[run.index + i].im = static_cast<Real>(im[run.place + i]);
    });
  }
}

template <class Real>
void ModeStrips<Real>::read(const HostModeProgram::Read& source) {
  std::array<double, width> unused;  // NOLINT(*-member-init): it is only written
  double* const re = source.rows[0] >= 0 ? rows_[source.rows[0]] : unused.data();
  double* const im = source.rows[1] >= 0 ? rows_[source.rows[1]] : unused.data();
  const auto gather = [&](const auto& value_of) {
    for_each_mode([=](const Run& run, int i) {
      const Complex<Real> value = value_of(run, i);
      re[run.place + i] = value.re;
      im[run.place + i] = value.im;
    });
  };

  if (source.bank == Bank::force) {
    const ForceTable<Real>& forces = operands_.forces;
    std::fill_n(re, width, 0);
    std::fill_n(im, width, 0);
    // A run that begins outside the forces' box of modes stays outside.
    for (const Run& run : std::span(runs_).first(n_runs_)) {
      for (int i = 0; i < run.count && forces.contains(run.numbers(i)); ++i) {
        const Complex<Real> value =
            forces.values.at(source.component, forces.box.index_of(run.numbers(i)));
        re[run.place + i] = value.re;
        im[run.place + i] = value.im;
      }
    }
  } else if (source.bank == Bank::products && cached_ != nullptr) {
    const auto cached = [first = source.component * cached_->stride, lanes = cached_->width](
                            const Run& run, int i) {
      return Complex<Real>{run.in_cache[first + i], run.in_cache[first + lanes + i]};
    };
    const Fields<Real> earlier = operands_.evaluation.earlier;
    if (!operands_.is_shifted()) {
      return gather(
          [=, scale = operands_.scale](const Run& run, int i) { return scale * cached(run, i); });
    }
    gather([&](const Run& run, int i) {
      return factors_[run.place + i] * cached(run, i) +
             (earlier.data != nullptr ? earlier.at(source.component, run.index + i)
                                      : Complex<Real>{});
    });
  } else {
    const Complex<Real>* const field =
        operands_.read[static_cast<int>(source.bank)][source.component];
    gather([=](const Run& run, int i) {
      return Complex<Real>{field[run.index + i].re, field[run.index + i].im};
    });
  }
}

/// Several partial sums let the additions overlap.
template <class Real>
void ModeStrips<Real>::add_sums(double* sums) const {
  if (host_.n_sums == 0) return;
  std::array<double, width> weights;  // NOLINT(*-member-init): those in use are set
  for_each_mode(
      [&](const Run& run, int i) { weights[run.place + i] = multiplicity(run.numbers(i)); });
  for (int number = 0; number < host_.n_sums; ++number) {
    const double* const values = result(first_sum() + number);
    using Four = Lanes<double, 4>;
    Four parts = 0;
    int i = 0;
    for (; i + 4 <= count_; i += 4) parts += Four::at(&weights[i]) * Four::at(values + i);
    for (; i < count_; ++i) sums[number] += weights[i] * values[i];
    sums[number] += parts.sum();
  }
}

template <class Real>
void ModeStrips<Real>::loop(const LoopKernel& kernel, Cell end, double* sums) {
  ModeStrips strips(kernel.bytes().data());
  std::fill_n(sums, kernel.n_sums(), 0);
  const auto finish = [&] { strips.finish(sums); };
  strips.add({0, end.row, end.plane}, end.column, nullptr, finish);
  finish();
}

template <class Real>
void ModeStrips<Real>::by_shell(const BinnedKernel& kernel, Cell end, Arrays<double> totals) {
  ModeStrips strips(kernel.bytes().data());
  const auto finish = [&] {
    strips.evaluate();
    for (const Run& run : std::span(strips.runs_).first(strips.n_runs_)) {
      for (int i = 0; i < run.count; ++i) {
        const Vec3<int> m = run.numbers(i);
        const int shell =
            strips.operands_.shells.of(sqrt(strips.operands_.template mode_at<double>(m).k2));
        for (int number = 0; number < kernel.n_values(); ++number) {
          totals.at(number, shell) +=
              multiplicity(m) * strips.result(strips.first_sum() + number)[run.place + i];
        }
      }
    }
    strips.clear();
  };
  strips.add({0, end.row, end.plane}, end.column, nullptr, finish);
  finish();
}

template <class Real>
void ModeStrips<Real>::in_pass(const void* bytes, const ModesInCache& modes, double* sums) {
  ModeStrips strips(bytes, &modes);
  const ModeOperands<Real>& operands = strips.operands_;
  const auto finish = [&] { strips.finish(sums); };
  const Band all_mz = Band::up_to(operands.layout.mz.count - 1);
  for (std::size_t position = 0; position < modes.mz.size(); ++position) {
    strips.prefetch(modes, position);
    Real* const values = static_cast<Real*>(modes.data) + 2 * position * modes.width;
    const int mz = modes.mz[position];
    const Cell first{modes.line.column + modes.lanes.first, modes.line.row, all_mz.index(mz)};
    if (operands.goes_on) {
      strips.pad_outputs(values, all_mz.contains(mz) ? std::optional(first) : std::nullopt);
    }
    if (all_mz.contains(mz)) {
      strips.add(first, modes.lanes.count, values + modes.lanes.first, finish);
    }
  }
  finish();
}

template <class Real>
void ModeStrips<Real>::finish(double* sums) {
  static const auto compiled = vectorised<plain_finish>();
  if (count_ > 0) compiled(*this, sums);
  clear();
}

template <class Real>
void ModeStrips<Real>::plain_finish(ModeStrips& strips, double* sums) {
  strips.evaluate();
  strips.add_sums(sums);
  if (strips.cached_ != nullptr && strips.operands_.goes_on) strips.put_outputs();
}

/// Sets the outputs to zero in the lanes that have no retained mode. `first` is the cell of the
/// first lane, unless the whole position is beyond the cut.
template <class Real>
void ModeStrips<Real>::pad_outputs(Real* values, std::optional<Cell> first) const {
  const Range lanes = cached_->lanes;
  const int n_outputs = host_.n_outputs;
  const Index stride = cached_->stride;
  const int imaginary = cached_->width;
  if (!first && lanes.count == imaginary && imaginary % 4 == 0) {
    for (int field = 0; field < n_outputs; ++field) {
      for (int i = 0; i < 2 * imaginary; i += 8) std::fill_n(values + field * stride + i, 8, 0);
    }
    return;
  }
  for (int i = 0; i < lanes.count; ++i) {
    if (first && operands_.retains({first->column + i, first->row, first->plane})) continue;
    for (int field = 0; field < n_outputs; ++field) {
      Real* const output = values + field * stride + lanes.first + i;
      output[0] = output[imaginary] = 0;
    }
  }
}

template <class Real>
void ModeStrips<Real>::put_outputs() {
  const bool is_shifted = operands_.is_shifted();
  if (is_shifted) {
    for_each_mode([&](const Run& run, int i) {
      factors_[run.place + i] = operands_.input_factor(run.numbers(i));
    });
  }
  for (int field = 0; field < host_.n_outputs; ++field) {
    const double* const re = result(first_output() + 2 * field);
    const double* const im = result(first_output() + 2 * field + 1);
    const auto scatter = [&](const auto& on_next_grid) {
      for_each_mode(
          [=, first = field * cached_->stride, lanes = cached_->width](const Run& run, int i) {
            const int place = run.place + i;
            const Complex<Real> value =
                on_next_grid(place, {static_cast<Real>(re[place]), static_cast<Real>(im[place])});
            run.in_cache[first + i] = value.re;
            run.in_cache[first + lanes + i] = value.im;
          });
    };
    if (is_shifted) {
      scatter([&](int place, Complex<Real> value) { return factors_[place] * value; });
    } else {
      scatter([](int /*place*/, Complex<Real> value) { return value; });
    }
  }
}

template <class Real>
void ModeStrips<Real>::prefetch(const ModesInCache& modes, std::size_t position) const {
  const Band all_mz = Band::up_to(operands_.layout.mz.count - 1);
  if (modes.next_mz.empty() || !all_mz.contains(modes.next_mz[position])) return;
  const auto fetch = [&](Fields<Real> fields, Index index) {
    for (int c = 0; c < host_.n_components; ++c) prefetch_line(fields[c] + index);
  };
  for (int lane = modes.lanes.first; lane < modes.lanes.end();
       lane += per_cache_line<Complex<Real>>) {
    const Cell cell{modes.next_line.column + lane, modes.next_line.row,
                    all_mz.index(modes.next_mz[position])};
    if (operands_.layout.is_ragged() && !operands_.retains(cell)) continue;
    const Index index = operands_.index(cell);
    for (int bank = 0; bank < formula::n_written_banks; ++bank) {
      const Fields<Real> read = operands_.read[bank];
      const Fields<Real> written = operands_.written[bank];
      const bool repeats = bank == 0 && read.data == operands_.read[1].data;
      if (read.data != nullptr && !repeats) fetch(read, index);
      if (written.data != nullptr && written.data != read.data) fetch(written, index);
    }
  }
}

template class ModeStrips<float>;
template class ModeStrips<double>;

}  // namespace whorl::deck
