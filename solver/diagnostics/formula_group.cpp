// Compiles the formulas of a group's members, and brings the fields that they use to real space.
#include "solver/diagnostics/formula_group.hpp"

#include <set>

#include "solver/deck/scattered_values.hpp"

namespace whorl {
namespace {

/// Returns one mode's share of <of . with> / 2, and then 1, which counts the modes.
deck::ModeFormulas spectrum_formulas(const Diagnostic& diagnostic,
                                     const std::vector<formula::Symbol>& modes) {
  const std::size_t first_of_with = diagnostic.with.empty() ? 0 : diagnostic.of.size();
  formula::Symbol sum;
  for (std::size_t i = 0; i < diagnostic.of.size(); ++i) {
    sum += inner(modes[i], modes[first_of_with + i]);
  }
  return {.sums = {0.5 * sum, 1}};
}

}  // namespace

template <class Real>
FormulaGroup<Real>::FormulaGroup(DiagnosticsContext<Real>& context, const DiagnosticPlan& plan,
                                 const DiagnosticPlan::Group& group)
    : context_(context),
      system_(plan.system()),
      group_(group),
      sweeps_({context.ranks, context.grid, plan.system(), plan.mode(), context.workspace,
               mode_loops_, untimed_, context.shifts},
              group.sweeps) {
  for (int place = 0; place < std::ssize(group.members); ++place) {
    const DiagnosticPlan::Member& member = group.members[place];
    const Diagnostic& diagnostic = plan.diagnostics()[member.diagnostic];
    if (diagnostic.is_at_points()) {
      at_points_.try_emplace(place, plan.system(), member.values,
                             static_cast<int>(group.real_fields.size()), context.grid.length);
    } else {
      by_shell_.try_emplace(place, plan.system(), plan.mode().graph(),
                            spectrum_formulas(diagnostic, member.modes));
    }
  }
  context.backend.compile_ahead([&] { sweeps_.plan(); });
  sweeps_.plan();
}

template <class Real>
void FormulaGroup<Real>::prepare(const Members& members, double time, Fields<Real> stored) {
  sweeps_.store_in(stored);
  const auto needs_sweeps = [&](int member) { return group_.members[member].needs_earlier_sweeps; };
  std::ranges::any_of(members, needs_sweeps) ? sweeps_.prepare(context_.state, time)
                                             : sweeps_.set_time(time);
}

template <class Real>
void FormulaGroup<Real>::sweep(const Members& members, RealSpace<Real>& space, Range planes,
                               const Visit& visit) {
  if (members.empty()) return;
  LoopCache& loops =
      point_loops_.try_emplace(&space, context_.backend, space.chunk_extent()).first->second;
  std::set<int> used;
  for (const int member : members) {
    const std::vector<int>& own = group_.members[member].real_fields;
    used.insert(own.begin(), own.end());
    loops.plan(at_points_.at(member).kernel({space.layout(), {}, {}}, sweeps_.moment()));
  }
  std::vector<typename RealSpace<Real>::NumberedSource> sources;
  sources.reserve(used.size());
  for (const int place : used) {
    sources.push_back({group_.real_fields[place].source, group_.real_fields[place].axis, place});
  }

  const auto modes_of = [&](int number) { return sweeps_.last_input(number, context_.state); };
  const Buffer<Real> points(context_.backend, group_.fields_in_chunk() * space.field_stride());
  space.sweep(sources, modes_of, points.data(), planes, [&](const RealChunk<Real>& chunk) {
    const Arrays<Real> values = chunk.fields.from(static_cast<int>(group_.real_fields.size()));
    for (const int member : members) {
      loops.run(at_points_.at(member).kernel(chunk, sweeps_.moment()));
      visit(member, {chunk.layout, values, chunk.z});
    }
  });
}

/// The fields are interpolated three at a time, and the last is repeated to fill up. The formulas
/// are then evaluated on the host.
template <class Real>
std::vector<std::vector<double>> FormulaGroup<Real>::at_particles(int place, ParticleSet& set) {
  const DiagnosticPlan::Member& member = group_.members[place];
  const RealSpace<Real>& space = context_.real_space();
  deck::ScatteredValues values{set.arrays().at("position").download(), context_.grid.length,
                               context_.modes.map().strain};
  std::vector<Point> found(values.positions.size());
  for (std::span rest(member.real_fields); !rest.empty();) {
    const int count = std::min(static_cast<int>(rest.size()), 3);
    const auto source = [&](int i) -> typename SplineSweep<Real>::Source {
      const auto& field = group_.real_fields[rest[std::min(i, count - 1)]];
      return {sweeps_.last_input(field.source, context_.state), space.multiplier(field.axis)};
    };
    set.locate();
    context_.splines().run(source, std::array{&set.interpolator()});
    context_.backend.copy(set.interpolator().finish(), found.data(), found.size() * sizeof(Point));
    for (int i = 0; i < count; ++i) {
      std::vector<double>& input = values.inputs[rest[i]];
      input.reserve(found.size());
      for (const Point& point : found) input.push_back(point[i]);
    }
    rest = rest.subspan(count);
  }
  return values.evaluate(system_, member.values, sweeps_.moment());
}

template <class Real>
Columns FormulaGroup<Real>::spectrum(int member) {
  ModeOperands<Real> operands = sweeps_.operands(context_.state);
  const SpectrumShells binning(context_.grid);
  operands.shells = binning.shells();
  Totals sums = BoxReduction(context_.backend, context_.modes.extent(), binning.bins())
                    .add(by_shell_.at(member).by_shell(operands, sweeps_.moment()))
                    .totals(context_.ranks);
  std::vector<double>& densities = sums[0];
  densities.resize(binning.rows(sums[1]));
  for (double& density : densities) density /= operands.shells.width;
  return {{"k", "density"}, {multiples(densities.size(), operands.shells.width), densities}};
}

template class FormulaGroup<float>;
template class FormulaGroup<double>;

}  // namespace whorl
