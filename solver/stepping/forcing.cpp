// Evaluates the forces of a run: fixed patterns, constant-power forces, Ornstein-Uhlenbeck
// processes and white noise. linear_force.cpp has linear forcing and nudging.
#include "solver/stepping/forcing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/decomposition.hpp"
#include "solver/kernels/shear_kernels.hpp"

namespace whorl {
namespace {

/// Returns the force's law if it is an Ornstein-Uhlenbeck process, and otherwise null.
const Stochastic* ornstein_uhlenbeck(const Force& force) {
  const auto* law = std::get_if<Stochastic>(&force.law);
  return law != nullptr && !law->is_white() ? law : nullptr;
}

/// Counts the multiples of `interval` that have been reached by `time`. The slack is for a step
/// that should land on a multiple, but misses it by round-off or by the clock's tolerance.
Index intervals_by(double time, double interval) {
  const double count = time / interval;
  const double slack = 2e-9 + 4 * std::numeric_limits<double>::epsilon() * std::abs(count);
  return static_cast<Index>(std::floor(count + slack));
}

/// Whether the force has an interval, and `time` is not a multiple of it.
bool is_between_draws(const Stochastic& law, double time) {
  return law.interval > 0 && intervals_by(time, law.interval) != -intervals_by(-time, law.interval);
}

}  // namespace

template <class Real>
Forcing<Real>::Forcing(Backend& backend, Communicator ranks, const Grid& grid, const ModeMap& whole,
                       const EquationDescription& equations, DecayRates decay,
                       std::vector<Force> forces, Fields<Real> state, Instant now)
    : backend_(backend),
      ranks_(std::move(ranks)),
      whole_(whole),
      fields_(equations.fields),
      n_components_(static_cast<int>(equations.components.size())),
      decay_(std::move(decay)),
      forces_(std::move(forces)),
      mode_counts_(forces_.size()),
      box_(clipped(whole.layout, reach_of(ranks_, grid, forces_))),
      modes_(backend, grid, box_),
      tables_(backend, modes_, place_tables(forces_, equations, reports_)) {
  set_strain(whole.strain);
  for (std::size_t which = 0; which < forces_.size(); ++which) prepare(which, state, now);
  // Allocate the sum last, so that it can reuse the memory freed by the patterns' waves.
  sum_ = {backend, n_components_ * modes_.field_size()};
}

template <class Real>
void Forcing<Real>::prepare(std::size_t which, Fields<Real> state, Instant now) {
  const ForcedBand* band = band_of(forces_[which]);
  if (band == nullptr) return store_pattern(which);
  const ForceLoops loops{ranks_, loops_, sums_};
  if (const auto* law = std::get_if<LinearForcing>(&forces_[which].law)) {
    linear_.try_emplace(which, loops, *law);
    reports_[which].band_energy = loops.energy(in_band(which, state));
    return;
  }
  if (const auto* law = std::get_if<Nudging>(&forces_[which].law)) {
    nudging_.try_emplace(which, loops, *law, field_of(which).is_solenoidal, table(which, 0),
                         table(which, law->stored_fields() - 1));
    return;
  }

  const std::vector<double> sums = measure(in_band(which, state));
  mode_counts_[which] = sums[0];
  reports_[which].band_energy = sums[1] / 2;
  const auto* law = std::get_if<Stochastic>(&forces_[which].law);
  if (law == nullptr) return;

  store_decay_rates(which);
  if (law->is_white()) {
    loops_.plan(LoopKernel(Kick<Real>{random_in_band(which, {}, 0, state)}));
  } else {
    advance_process(which, {mix(draw_for(which, now, 0).key), 0, true, false}, {0, 1, 0, 0});
  }
}

template <class Real>
std::vector<double> Forcing<Real>::measure(const InBand<Real>& band) {
  loops_.run(LoopKernel(MeasureBand<Real>{band}), sums_.data());
  std::vector<double> sums = sums_.download();
  ranks_.sum(sums);
  return sums;
}

/// A constant-power force can amplify a weak band faster than any signal travels, and so can linear
/// forcing. At the usual CFL number, the margin keeps the growth in a step to a fifth. Nudging
/// needs none, because its errors decay.
template <class Real>
double Forcing<Real>::signal_rate(Fields<Real> state) {
  constexpr double margin = 2.5;
  std::vector<double> of_linear_forces(fields_.size());
  for (const auto& [which, force] : linear_) {
    of_linear_forces[forces_[which].field] += margin * std::abs(force.rate());
  }
  for (const auto& [which, force] : nudging_) {
    of_linear_forces[forces_[which].field] += force.rate();
  }
  double fastest = std::ranges::max(of_linear_forces);
  for (std::size_t which = 0; which < forces_.size(); ++which) {
    if (const auto* law = std::get_if<ConstantPower>(&forces_[which].law)) {
      fastest = std::max(fastest, margin * (law->power / measure(in_band(which, state))[1]));
    }
  }
  return fastest;
}

template <class Real>
bool Forcing<Real>::holds_energy() const {
  return std::ranges::any_of(linear_,
                             [](const auto& entry) { return entry.second.holds_energy(); });
}

template <class Real>
void Forcing<Real>::balance(Fields<Real> state,
                            const std::function<std::vector<double>()>& measure_losses) {
  for (auto& [which, force] : linear_) {
    if (force.holds_energy()) force.suspend();
  }
  std::vector<double> losses = measure_losses();
  for (const Force& force : forces_) {
    const auto* law = std::get_if<Stochastic>(&force.law);
    if (law != nullptr && law->is_white()) losses[force.field] -= law->power;
  }
  for (auto& [which, force] : linear_) {
    if (force.holds_energy()) force.balance(in_band(which, state), losses[forces_[which].field]);
  }
}

template <class Real>
double Forcing<Real>::push_reference(std::size_t which, Fields<Real> reference, double time) {
  InBand<Real> band = in_band(which, reference);
  band.field.arrays = reference;
  return nudging_.at(which).push_reference(band, time);
}

template <class Real>
double Forcing<Real>::fastest_band_decay(Fields<Real> state) {
  double fastest = 0;
  for (std::size_t which = 0; which < forces_.size(); ++which) {
    if (std::holds_alternative<ConstantPower>(forces_[which].law)) {
      const std::vector<double> sums = measure(in_band(which, state));
      fastest = std::max(fastest, decay_.at(forces_[which].field, sums[2] / sums[1]));
    }
  }
  return fastest;
}

template <class Real>
void Forcing<Real>::store_pattern(std::size_t which) {
  const std::vector<Wave> waves = std::exchange(std::get<Pattern>(forces_[which].law).waves, {});
  for (int component = 0; component < field_of(which).size(); ++component) {
    auto wave = waves.begin();
    for_each_block(box_, [&](const ModeBlock& block) {
      std::ranges::fill(block.values, Complex<double>{});
      for (; wave != waves.end() && block.holds(wave->m); ++wave) {
        block.at(wave->m) = wave->amplitude[component];
      }
      tables_.set(reports_[which].first_table + component, block);
    });
  }
}

template <class Real>
int Forcing<Real>::decay_table(std::size_t which) const {
  return reports_[which].first_table + tables_for(forces_[which], field_of(which).size()) - 1;
}

template <class Real>
void Forcing<Real>::store_decay_rates(std::size_t which) {
  for_each_block(box_, [&](const ModeBlock& block) {
    block.for_each([&](Vec3<int> m, Complex<double>& value) {
      const Vec3<double> k = modes_.map().template mode_at<double>(m).k;
      value = {
          std::min<double>(decay_.at(forces_[which].field, k), std::numeric_limits<Real>::max()),
          0};
    });
    tables_.set(decay_table(which), block);
  });
}

template <class Real>
void Forcing<Real>::follow_band(std::size_t which, const Draw& draw) {
  if (!box_.is_sheared) return;
  InBand<Real> band = in_band(which, {});
  band.field.components = 0;
  mode_counts_[which] = measure(band)[0];
  if (draw.includes_decay) store_decay_rates(which);
}

/// Only an Ornstein-Uhlenbeck force has a state to remap. A pattern has no mode with kx > 0.
template <class Real>
void Forcing<Real>::remap(int direction) {
  for (std::size_t which = 0; which < forces_.size(); ++which) {
    if (ornstein_uhlenbeck(forces_[which]) == nullptr || sum_.size() == 0) continue;
    const FieldView<Real> process = table(which, 0);
    for (int i = 0; i < process.components; ++i) {
      backend_.copy(process.arrays[i], sum_.data(), modes_.field_size() * sizeof(Complex<Real>));
      loops_.run(LoopKernel(Remap<Real>{modes_.map(), sum_.data(), process.arrays[i], direction}),
                 sums_.data());
    }
  }
}

/// A force with an interval draws the random numbers of a run whose dt is that interval, so it does
/// not depend on the steps that are really taken.
template <class Real>
typename Forcing<Real>::Draw Forcing<Real>::draw_for(std::size_t which, Instant start,
                                                     double dt) const {
  const auto& law = std::get<Stochastic>(forces_[which].law);
  const auto key = [&](Index number) {
    return hash_of(law.seed, hash_of_text("forcing." + field_of(which).name), number);
  };
  if (law.interval == 0) return {key(start.step), dt, true, start.is_stiff};
  const Index number = intervals_by(start.time, law.interval);
  return {key(number), law.interval, intervals_by(start.time + dt, law.interval) > number,
          law.interval * decay_.fastest() > stiffness_limit(Scheme::automatic)};
}

template <class Real>
RandomInBand<Real> Forcing<Real>::random_in_band(std::size_t which, const Draw& draw,
                                                 double deviation, Fields<Real> state) const {
  return {in_band(which, state), draw.key, deviation};
}

template <class Real>
DecayInStep<Real> Forcing<Real>::decay_in(std::size_t which, const Draw& draw) const {
  return {tables_.fields()[decay_table(which)], draw.duration};
}

template <class Real>
InBand<Real> Forcing<Real>::in_band(std::size_t which, Fields<Real> state) const {
  const FieldDescription& field = field_of(which);
  return {modes_.map(),
          *band_of(forces_[which]),
          whole_,
          {state.from(field.first_component), field.size()}};
}

template <class Real>
FieldView<Real> Forcing<Real>::table(std::size_t which, int number) const {
  const int size = field_of(which).size();
  return {tables_.fields().from(reports_[which].first_table + number * size), size};
}

template <class Real>
void Forcing<Real>::advance_process(std::size_t which, const Draw& draw,
                                    Stochastic::Transition transition) {
  const auto& law = std::get<Stochastic>(forces_[which].law);
  follow_band(which, draw);
  const double deviation = std::sqrt(law.power / law.correlation_time / mode_counts_[which]);
  const AdvanceOrnsteinUhlenbeck<Real> advance{
      random_in_band(which, draw, deviation, {}), transition, table(which, 0), table(which, 1),
      draw.is_used_up ? table(which, 0) : FieldView<Real>{}};
  loops_.run(draw.includes_decay ? LoopKernel(AdvanceWithDecay<Real>{advance, decay_in(which, draw),
                                                                     law.correlation_time})
                                 : LoopKernel(advance));
}

/// A force with an interval keeps its state from the start of the interval until the interval ends.
/// Every step in between therefore computes the same mean, and a checkpoint needs only the state.
template <class Real>
void Forcing<Real>::begin_step(Instant start, double dt) {
  for (std::size_t which = 0; which < forces_.size(); ++which) {
    if (const Stochastic* law = ornstein_uhlenbeck(forces_[which])) {
      const Draw draw = draw_for(which, start, dt);
      advance_process(which, draw, law->transition(draw.duration));
    }
  }
}

template <class Real>
ForceTable<Real> Forcing<Real>::now(Fields<Real> state, double time) {
  for (std::size_t which = 0; which < forces_.size(); ++which) {
    const Stochastic* law = ornstein_uhlenbeck(forces_[which]);
    if (law != nullptr && is_between_draws(*law, time)) {
      // After a restart, the mean over the present interval has not been computed yet.
      advance_process(which, draw_for(which, {0, time}, 0), law->transition(law->interval));
    }
  }
  return add_up(state, time, false);
}

template <class Real>
ForceTable<Real> Forcing<Real>::add_up(Fields<Real> state, double time, bool within_step) {
  const Fields<Real> sum{sum_.data(), modes_.field_size()};
  if (sum.stride > 0) sum_.zero();

  for (std::size_t which = 0; which < forces_.size(); ++which) {
    const Force& force = forces_[which];
    const FieldView<Real> total{sum.from(field_of(which).first_component), field_of(which).size()};
    if (const auto* pattern = std::get_if<Pattern>(&force.law)) {
      const double factor = pattern->factor * pattern->envelope(time);
      loops_.run(LoopKernel(AddTable<Real>{modes_.map(), table(which, 0), total, factor}));
    } else if (const Stochastic* process = ornstein_uhlenbeck(force)) {
      const bool is_mean = within_step || is_between_draws(*process, time);
      loops_.run(LoopKernel(AddTable<Real>{modes_.map(), table(which, is_mean ? 1 : 0), total, 1}));
    } else if (linear_.contains(which)) {
      linear_.at(which).add_to(total, in_band(which, state));
    } else if (nudging_.contains(which)) {
      nudging_.at(which).add_to(total, in_band(which, state), time);
    } else if (std::holds_alternative<ConstantPower>(force.law)) {
      const InBand<Real> band = in_band(which, state);
      if (ranks_.size() > 1) {
        sums_.upload(measure(band));
      } else {  // on one rank the sums stay on the device, so the host need not wait
        loops_.run(LoopKernel(MeasureBand<Real>{band}), sums_.data());
      }
      loops_.run(LoopKernel(AddGain<Real>{band, sums_.data(), total}));
    }
  }
  return {modes_.map(), sum.stride > 0 ? sum : Fields<Real>{}};
}

template <class Real>
std::vector<KickWork> Forcing<Real>::end_step(Fields<Real> state, Instant start, double dt) {
  std::vector<KickWork> by_field(fields_.size());
  for (std::size_t which = 0; which < forces_.size(); ++which) {
    const auto* law = std::get_if<Stochastic>(&forces_[which].law);
    if (law == nullptr || !law->is_white()) continue;
    KickWork& work = by_field[forces_[which].field];
    if (law->interval > 0 && ranks_.is_root()) work.kicked += law->power * dt;
    const Draw draw = draw_for(which, start, dt);
    if (!draw.is_used_up) continue;

    follow_band(which, draw);
    const double deviation = std::sqrt(2 * law->power * draw.duration / mode_counts_[which]);
    const Kick<Real> kick{random_in_band(which, draw, deviation, state)};
    loops_.run(draw.includes_decay ? LoopKernel(KickWithDecay<Real>{kick, decay_in(which, draw)})
                                   : LoopKernel(kick),
               sums_.data());
    const std::vector<double> sums = sums_.download();
    work.injected += sums[0];
    if (draw.includes_decay) work.dissipated += sums[1];
    if (law->interval == 0) work.kicked += sums[0];
  }
  for (const auto& [which, force] : linear_) {
    if (!force.holds_energy()) continue;
    const KickWork work = force.restore_energy(in_band(which, state));
    if (!ranks_.is_root()) continue;
    by_field[forces_[which].field].injected += work.injected;
    by_field[forces_[which].field].kicked += work.kicked;
  }
  return by_field;
}

template class Forcing<float>;
template class Forcing<double>;

}  // namespace whorl
