// Moves modes between the solver's arrays and the interpreter's rows.
#include "solver/deck/mode_strips.hpp"

namespace whorl::deck {

using formula::Bank;

template <class Real>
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
void ModeStrips<Real>::add(Cell first, int count, Real* in_cache, const Finish& finish) {
  for (int i = 0; i < count; ++i) {
    const Cell cell{first.column + i, first.row, first.plane};
    if (!operands_.retains(cell)) continue;
    indices_[count_] = operands_.index(cell);
    numbers_[count_] = operands_.numbers(cell);
    in_cache_[count_] = in_cache != nullptr ? in_cache + i : nullptr;
    if (++count_ == width) finish();
  }
}

/// Runs the program for the strip, and writes to the banks.
template <class Real>
void ModeStrips<Real>::evaluate() {
  const Vec3<double> unit = operands_.k_unit;
  for (int axis = 0; axis < 3; ++axis) {
    const int row = host_.wavenumber_rows.at(axis);
    for (int i = 0; row >= 0 && i < count_; ++i) rows_[row][i] = numbers_[i][axis] * unit[axis];
  }
  const int row_of_kz = operands_.strain != 0 ? host_.wavenumber_rows[2] : -1;
  for (int i = 0; row_of_kz >= 0 && i < count_; ++i) {
    rows_[row_of_kz][i] = operands_.template mode_at<double>(numbers_[i]).k[2];
  }
  for (int i = 0; host_.wavenumber_rows.back() >= 0 && i < count_; ++i) {
    rows_[host_.wavenumber_rows.back()][i] = operands_.template mode_at<double>(numbers_[i]).k2;
  }
  for (int i = 0; cached_ != nullptr && operands_.is_shifted() && i < count_; ++i) {
    factors_[i] = operands_.product_factor(numbers_[i]);
  }
  for (const HostModeProgram::Read& source : host_.reads) {
    if (exists(source.bank)) read(source);
  }

  // The elements after the last mode hold leftovers, and their results are not used.
  rows_.run(ceil_div(count_, Interpreter<double>::piece) * Interpreter<double>::piece);

  for (int number = 0; const auto [bank, component] : host_.writes) {
    const double* const re = result(number++);
    const double* const im = result(number++);
    if (operands_.written[bank].data == nullptr) continue;
    Complex<Real>* const field = operands_.written[bank][component];
    for (int i = 0; i < count_; ++i) {
      field[indices_[i]] = {static_cast<Real>(re[i]), static_cast<Real>(im[i])};
    }
  }
}

template <class Real>
void ModeStrips<Real>::read(const HostModeProgram::Read& source) {
  std::array<double, width> unused;  // NOLINT(*-member-init): it is only written
  double* const re = source.rows[0] >= 0 ? rows_[source.rows[0]] : unused.data();
  double* const im = source.rows[1] >= 0 ? rows_[source.rows[1]] : unused.data();
  const auto gather = [&, count = count_](const auto& value_of) {
    for (int i = 0; i < count; ++i) {
      const Complex<Real> value = value_of(i);
      re[i] = value.re;
      im[i] = value.im;
    }
  };

  if (source.bank == Bank::force) {
    const ForceTable<Real> forces = operands_.forces;
    gather([&](int i) {
      return forces.contains(numbers_[i])
                 ? forces.values.at(source.component, forces.box.index_of(numbers_[i]))
                 : Complex<Real>{};
    });
  } else if (source.bank == Bank::products && cached_ != nullptr) {
    const auto cached = [&, first = source.component * cached_->stride,
                         lanes = cached_->width](int i) {
      return Complex<Real>{in_cache_[i][first], in_cache_[i][first + lanes]};
    };
    const Fields<Real> earlier = operands_.evaluation.earlier;
    if (!operands_.is_shifted()) {
      return gather([&, scale = operands_.scale](int i) { return scale * cached(i); });
    }
    gather([&](int i) {
      return factors_[i] * cached(i) + (earlier.data != nullptr
                                            ? earlier.at(source.component, indices_[i])
                                            : Complex<Real>{});
    });
  } else {
    const Complex<Real>* const field =
        operands_.read[static_cast<int>(source.bank)][source.component];
    gather([&](int i) { return field[indices_[i]]; });
  }
}

/// Four partial sums let the additions overlap.
template <class Real>
void ModeStrips<Real>::add_sums(double* sums) const {
  std::array<double, width> weights{};
  for (int i = 0; i < count_; ++i) weights[i] = multiplicity(numbers_[i]);
  for (int number = 0; number < host_.n_sums; ++number) {
    const double* const values = result(first_sum() + number);
    std::array<double, 4> parts{};
    int i = 0;
    for (; i + 4 <= count_; i += 4) {
      for (int j = 0; j < 4; ++j) parts[j] += weights[i + j] * values[i + j];
    }
    for (; i < count_; ++i) parts[0] += weights[i] * values[i];
    sums[number] += (parts[0] + parts[1]) + (parts[2] + parts[3]);
  }
}

template <class Real>
void ModeStrips<Real>::loop(const LoopKernel& kernel, Cell end, double* sums) {
  ModeStrips strips(kernel.bytes().data());
  std::fill_n(sums, kernel.n_sums(), 0);
  const auto finish = [&] {
    strips.evaluate();
    strips.add_sums(sums);
    strips.count_ = 0;
  };
  strips.add({0, end.row, end.plane}, end.column, nullptr, finish);
  finish();
}

template <class Real>
void ModeStrips<Real>::by_shell(const BinnedKernel& kernel, Cell end, Arrays<double> totals) {
  ModeStrips strips(kernel.bytes().data());
  const auto finish = [&] {
    strips.evaluate();
    for (int i = 0; i < strips.count_; ++i) {
      const Vec3<int> m = strips.numbers_[i];
      const int shell =
          strips.operands_.shells.of(sqrt(strips.operands_.template mode_at<double>(m).k2));
      for (int number = 0; number < kernel.n_values(); ++number) {
        totals.at(number, shell) += multiplicity(m) * strips.result(strips.first_sum() + number)[i];
      }
    }
    strips.count_ = 0;
  };
  strips.add({0, end.row, end.plane}, end.column, nullptr, finish);
  finish();
}

template <class Real>
void ModeStrips<Real>::in_pass(const void* bytes, const ModesInCache& modes, double* sums) {
  ModeStrips strips(bytes, &modes);
  const ModeOperands<Real>& operands = strips.operands_;
  const auto finish = [&] {
    strips.evaluate();
    strips.add_sums(sums);
    if (operands.goes_on) strips.put_outputs();
    strips.count_ = 0;
  };
  const Band all_mz = Band::up_to(operands.layout.mz.count - 1);
  for (std::size_t position = 0; position < modes.mz.size(); ++position) {
    strips.prefetch(modes, position);
    const Arrays<Real> values{static_cast<Real*>(modes.data) + 2 * position * modes.width,
                              modes.stride};
    const int mz = modes.mz[position];
    const Cell first{modes.line.column + modes.lanes.first, modes.line.row, all_mz.index(mz)};
    for (int lane = modes.lanes.first; operands.goes_on && lane < modes.lanes.end(); ++lane) {
      if (all_mz.contains(mz) &&
          operands.retains({modes.line.column + lane, first.row, first.plane})) {
        continue;
      }
      for (int field = 0; field < strips.host_.n_outputs; ++field) {
        values[field][lane] = values[field][modes.width + lane] = 0;
      }
    }
    if (all_mz.contains(mz)) {
      strips.add(first, modes.lanes.count, values.data + modes.lanes.first, finish);
    }
  }
  finish();
}

template <class Real>
void ModeStrips<Real>::put_outputs() const {
  for (int field = 0; field < host_.n_outputs; ++field) {
    const double* const re = result(first_output() + 2 * field);
    const double* const im = result(first_output() + 2 * field + 1);
    const Index first = field * cached_->stride;
    const int lanes = cached_->width;
    const bool is_shifted = operands_.is_shifted();
    for (int i = 0; i < count_; ++i) {
      Complex<Real> value{static_cast<Real>(re[i]), static_cast<Real>(im[i])};
      if (is_shifted) value = operands_.input_factor(numbers_[i]) * value;
      in_cache_[i][first] = value.re;
      in_cache_[i][first + lanes] = value.im;
    }
  }
}

template <class Real>
void ModeStrips<Real>::prefetch(const ModesInCache& modes, std::size_t position) const {
  const Band all_mz = Band::up_to(operands_.layout.mz.count - 1);
  if (modes.next_mz.empty() || !all_mz.contains(modes.next_mz[position])) return;
  constexpr int per_line = cache_line_bytes / sizeof(Complex<Real>);
  for (int lane = modes.lanes.first; lane < modes.lanes.end(); lane += per_line) {
    const Cell cell{modes.next_line.column + lane, modes.next_line.row,
                    all_mz.index(modes.next_mz[position])};
    if (!operands_.retains(cell)) continue;
    const Index index = operands_.index(cell);
    for (int bank = 0; bank < formula::n_written_banks; ++bank) {
      const Fields<Real> fields = operands_.read[bank];
      const bool repeats = bank == 0 && fields.data == operands_.read[1].data;
      if (fields.data == nullptr || repeats) continue;
      for (int c = 0; c < host_.n_components; ++c) prefetch_line(fields[c] + index);
    }
  }
}

template class ModeStrips<float>;
template class ModeStrips<double>;

}  // namespace whorl::deck
