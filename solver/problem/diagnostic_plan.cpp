// Finds the memory that each diagnostic needs, and then groups those that fit in it together.
#include "solver/problem/diagnostic_plan.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "solver/problem/coefficients.hpp"

namespace whorl {
namespace {

using formula::Variable;

/// Whether some expressions use a stored product or a mean.
bool uses_earlier_sweeps(const formula::Graph& graph, std::span<const formula::Node> roots) {
  const auto is_stored = [](Variable read) {
    return formula::ModePart::of(read).bank == formula::Bank::stored;
  };
  return !variables_in(graph, roots, Variable::Kind::mean).empty() ||
         std::ranges::any_of(variables_in(graph, roots, Variable::Kind::mode), is_stored);
}

/// One component of the field is advected at a time, as shell_transfer.cpp shows.
Room room_for_shell_transfer(const Grid& grid, const EquationDescription& equations) {
  const int divergence = equations.velocity().is_solenoidal ? 0 : 1;
  const int products = 3 + divergence;
  return {4 + divergence, products,
          1 + divergence + (needs_shifts(grid.truncation) ? products : 0)};
}

}  // namespace

int DiagnosticPlan::Group::fields_in_chunk() const {
  std::size_t values = 0;
  for (const Member& member : members) values = std::max(values, member.values.size());
  return static_cast<int>(real_fields.size() + values);
}

DiagnosticPlan::DiagnosticPlan(formula::System system, std::vector<Diagnostic> diagnostics,
                               const Grid& grid, const EquationDescription& equations, Room idle)
    : system_(std::move(system)),
      mode_(system_.graph, {grid.cut()[0] > 0, grid.cut()[1] > 0, grid.cut()[2] > 0}),
      diagnostics_(std::move(diagnostics)),
      room_(idle) {
  std::vector<Group> singles;
  for (int number = 0; number < std::ssize(diagnostics_); ++number) {
    if (diagnostics_[number].kind == Diagnostic::Kind::shell_transfer) {
      room_ = room_ | room_for_shell_transfer(grid, equations);
    } else if (const std::optional<Group> alone = plan_group({number})) {
      check_coefficients(system_.graph, alone->sweeps, alone->members.front().modes);
      room_ = room_ | singles.emplace_back(*alone).room;
    } else {
      throw BadInput("a formula needs more than {} fields in real space at once",
                     formula::most_fields_in_sweep);
    }
  }
  for (const Group& alone : singles) add_to_a_group(alone);
}

/// Returns the few groups that have the most subexpressions in common with a diagnostic. Planning
/// it together with every group would take too long. A sample is always taken alone.
auto DiagnosticPlan::likely_partners(const Group& alone) -> std::vector<Group*> {
  constexpr std::size_t most = 2;
  const auto parts_of = [&](const Group& group) {
    std::vector<formula::Node> roots;
    for (const Member& member : group.members) {
      const Diagnostic& diagnostic = diagnostics_[member.diagnostic];
      if (diagnostic.kind == Diagnostic::Kind::sample || group.transforms == 0) continue;
      roots.insert(roots.end(), diagnostic.of.begin(), diagnostic.of.end());
      roots.insert(roots.end(), diagnostic.with.begin(), diagnostic.with.end());
    }
    return system_.graph.reachable(roots);
  };
  const std::vector<formula::Node> own = parts_of(alone);
  std::multimap<std::size_t, Group*, std::greater<>> by_likeness;
  for (Group& group : groups_) {
    std::vector<formula::Node> common;
    std::ranges::set_intersection(own, parts_of(group), std::back_inserter(common));
    if (!common.empty()) by_likeness.emplace(common.size(), &group);
  }
  std::vector<Group*> partners;
  for (const auto& [likeness, group] : by_likeness) {
    if (partners.size() < most) partners.push_back(group);
  }
  return partners;
}

/// It joins the group with which it shares the most transforms.
void DiagnosticPlan::add_to_a_group(const Group& alone) {
  Group* chosen = nullptr;
  Group best = alone;
  int most_shared = 0;
  for (Group* const partner : likely_partners(alone)) {
    const Group& group = *partner;
    std::vector<int> numbers;
    for (const Member& member : group.members) numbers.push_back(member.diagnostic);
    numbers.push_back(alone.members.front().diagnostic);
    const std::optional<Group> joint = plan_group(numbers);
    if (!joint || growth(joint->room) > 0) continue;
    if (count_coefficients(system_.graph, joint->sweeps) > most_coefficients) continue;
    if (const int shared = group.transforms + alone.transforms - joint->transforms;
        shared > most_shared) {
      chosen = partner;
      best = *joint;
      most_shared = shared;
    }
  }
  (chosen != nullptr ? *chosen : groups_.emplace_back()) = best;
}

double DiagnosticPlan::growth(const Room& wanted) const {
  const Room both = room_ | wanted;
  const int chunks = both.inputs + both.products - room_.inputs - room_.products;
  return 1.5 * (both.slots() - room_.slots()) + (both.scratch - room_.scratch) + 0.25 * chunks;
}

auto DiagnosticPlan::plan_group(const std::vector<int>& numbers) const -> std::optional<Group> {
  std::vector<formula::Node> at_points;
  std::vector<formula::Node> in_modes;
  for (const int number : numbers) {
    const Diagnostic& diagnostic = diagnostics_[number];
    std::vector<formula::Node>& wanted = diagnostic.is_at_points() ? at_points : in_modes;
    wanted.insert(wanted.end(), diagnostic.of.begin(), diagnostic.of.end());
    wanted.insert(wanted.end(), diagnostic.with.begin(), diagnostic.with.end());
  }
  const auto cost = [&](const Group& group) {
    return std::tuple(growth(group.room), group.transforms, group.room.slots(),
                      group.sweeps.all.back().inputs.size());
  };
  std::optional<Group> best;
  for (const formula::Sweeps& sweeps : plans_to_measure(system_, mode_, at_points, in_modes)) {
    for (const formula::RealFields& way : real_fields_for(system_, mode_, sweeps.all.back())) {
      const Group group = group_of(numbers, sweeps, way);
      if (!best || cost(group) < cost(*best)) best = group;
    }
  }
  return best;
}

auto DiagnosticPlan::group_of(const std::vector<int>& numbers, const formula::Sweeps& sweeps,
                              const formula::RealFields& way) const -> Group {
  formula::Graph& graph = mode_.graph();
  Group group{{}, sweeps, way.fields, {0, way.z_transforms(), sweeps.n_stored}, sweeps.n_stored};
  group.sweeps.all.back().inputs = way.spectral;
  group.sweeps.all.back().products = way.values;
  for (const formula::Sweep& sweep : std::span(sweeps.all).first(sweeps.all.size() - 1)) {
    const auto inputs = static_cast<int>(sweep.inputs.size());
    group.room = group.room | Room{inputs, static_cast<int>(sweep.products.size())};
    group.transforms += inputs;
  }
  group.transforms +=
      static_cast<int>(variables_in(graph, way.values, Variable::Kind::input).size());

  auto value = way.values.begin();
  auto modes = sweeps.results.front().begin();
  for (const int number : numbers) {
    const Diagnostic& diagnostic = diagnostics_[number];
    Member& member = group.members.emplace_back(Member{number});
    for (std::size_t i = 0; i < diagnostic.of.size() + diagnostic.with.size(); ++i) {
      diagnostic.is_at_points() ? member.values.push_back(*value++)
                                : member.modes.push_back(*modes++);
    }
    std::vector<formula::Symbol> spectral = member.modes;
    for (const Variable input : variables_in(graph, member.values, Variable::Kind::input)) {
      member.real_fields.push_back(input.index);
      spectral.push_back(way.spectral[way.fields[input.index].source]);
    }
    member.needs_earlier_sweeps = uses_earlier_sweeps(graph, member.values) ||
                                  std::ranges::any_of(spectral, [&](const formula::Symbol& symbol) {
                                    return uses_earlier_sweeps(graph, symbol.parts(graph));
                                  });
  }
  return group;
}

}  // namespace whorl
