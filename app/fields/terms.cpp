#include "app/fields/terms.hpp"

#include <algorithm>

#include "app/fields/formula_sampler.hpp"
#include "core/error.hpp"

namespace whorl {
namespace {

/// Returns the waves as the grid samples them: mode numbers m and m + n are aliases, and add up.
std::vector<Wave> as_sampled(const Grid& grid, std::span<const Wave> waves) {
  std::vector<Wave> distinct;
  for (Wave wave : waves) {
    for (int axis = 0; axis < 3; ++axis) {
      const int n = grid.n[axis];
      wave.m[axis] = mode_number((wave.m[axis] % n + n) % n, n);
    }
    const auto alias = std::ranges::find(distinct, wave.m, &Wave::m);
    if (alias == distinct.end()) {
      distinct.push_back(wave);
    } else {
      alias->amplitude = alias->amplitude + wave.amplitude;
    }
  }
  return distinct;
}

void add_wave(const Target& target, const Wave& wave) {
  ModeStore& state = target.solver.state();
  const Layout& layout = state.layout();
  if (!layout.mx.contains(wave.m[0]) || !layout.my.contains(wave.m[1])) return;

  std::vector<Complex<double>> room;
  const ModeBlock row = ModeBlock::around(layout, wave.m, room);
  for (int axis = 0; axis < 3; ++axis) {
    state.get(target.first_component + axis, row);
    row.at(wave.m) = row.at(wave.m) + wave.amplitude[axis];
    state.set(target.first_component + axis, row);
  }
}

bool is_zero_mode(Complex<double> z) { return z.re == 0 && z.im == 0; }

}  // namespace

double Target::add_modes(int component, const std::function<void(const ModeBlock&)>& fill) const {
  ModeStore& state = solver.state();
  double energy = 0;
  std::vector<Complex<double>> before;
  for_each_block(state.layout(), [&](const ModeBlock& block) {
    fill(block);
    state.get(first_component + component, block.same_modes_in(before));
    auto old = before.begin();
    block.for_each([&](Vec3<int> m, Complex<double>& value) {
      if (grid.retains(m)) energy += inner(value, value) * multiplicity(m) / 2;
      value = value + *old++;
    });
    state.set(first_component + component, block);
  });
  return ranks.sum(energy);
}

void Target::edit(const std::function<void(Vec3<int> m, Vec3Hat<double>& value)>& visit) const {
  ModeStore& state = solver.state();
  Vec3<std::vector<Complex<double>>> parts;
  for_each_block(state.layout(), [&](const ModeBlock& block) {
    bool is_all_zero = true;
    for (int i = 0; i < std::ssize(components); ++i) {
      const ModeBlock part = block.same_modes_in(parts[i]);
      state.get(first_component + i, part);
      is_all_zero = is_all_zero && std::ranges::all_of(part.values, is_zero_mode);
    }
    if (is_all_zero) return;

    std::size_t place = 0;
    block.for_each([&](Vec3<int> m, Complex<double> /*blank*/) {
      Vec3Hat<double> value{};
      for (int i = 0; i < std::ssize(components); ++i) value[i] = parts[i][place];
      if (!std::ranges::all_of(value, is_zero_mode)) visit(m, value);
      for (int i = 0; i < std::ssize(components); ++i) parts[i][place] = value[i];
      ++place;
    });
    for (int i = 0; i < std::ssize(components); ++i) {
      state.set(first_component + i, block.same_modes_in(parts[i]));
    }
  });
}

void Target::report_loss(Log& log, const char* cause, double share, double round_off) const {
  if (share > round_off) {
    log.line("note: {} removed {:.3g}% of the energy of {}", cause, 100 * share, name);
  }
}

/// The waves are added straight to their modes, so a large grid need not be sampled.
Truncated add_waves(const Target& target, std::span<const Wave> waves) {
  Truncated energy;
  for (const Wave& wave : as_sampled(target.grid, waves)) {
    const double part = inner(wave.amplitude, wave.amplitude) / 2;
    energy.sampled += part;
    if (!target.grid.retains(wave.m)) continue;
    energy.retained += part;
    add_wave(target, wave);
  }
  return energy;
}

Truncated add_term(const Target& target, const FormulaField& term) {
  // A source records an error instead of throwing, because the other ranks are inside a transform.
  std::string fault;
  std::vector<PointSource> sources;
  for (const Formula& whole : term.value) {
    for (const formula::Node component : whole.components) {
      sources.emplace_back([&, sampler = FormulaSampler(*whole.graph, component, target.grid)](
                               Range z, Range y, std::span<double> values) mutable {
        if (!fault.empty()) return;
        if (const std::string place = sampler.sample(z, y, values); !place.empty()) {
          fault = fmt::format("the formula \"{}\" of {} is not finite at {}", whole.text,
                              target.name, place);
        }
      });
    }
  }
  const Truncated energy = target.solver.add_samples(target.first_component, sources);
  if (fault = target.ranks.first_text(fault); !fault.empty()) throw BadInput("{}", fault);
  return energy;
}

}  // namespace whorl
