// This file has the members of Simulation that read and change its fields.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "app/simulation/simulation.hpp"
#include "app/simulation/simulation_state.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// Returns the place of the field called `name` in `fields`.
template <class Fields>
std::size_t find_field(const Fields& fields, const std::string& name, std::string_view verb) {
  std::vector<std::string> names;
  for (const auto& field : fields) names.push_back(field.name);
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw BadInput("there is no field \"{:.80}\" to {}; choose {}", name, verb, listed(names, "or"));
}

Window whole_box(const Grid& grid) { return {{{0, grid.n[0]}, {0, grid.n[1]}, {0, grid.n[2]}}}; }

Index points_in(const Window& window) {
  return Index{window[0].count} * window[1].count * window[2].count;
}

/// The place in an array of `window` at which the row through y and z begins.
Index row_start(const Window& window, int y, int z) {
  return (Index{z - window[2].first} * window[1].count + y - window[1].first) * window[0].count;
}

/// Completes an array on all ranks, each of which has zeros where the others have values.
void combine(const Communicator& ranks, std::span<std::byte> array) {
  constexpr std::size_t most_bytes = std::size_t{1} << 26U;
  for (std::size_t done = 0; done < array.size() && ranks.size() > 1; done += most_bytes) {
    const auto words = static_cast<int>(std::min(most_bytes, array.size() - done) / 4);
    check_mpi(
        MPI_Allreduce(MPI_IN_PLACE, &array[done], words, MPI_UINT32_T, MPI_BOR, ranks.handle()),
        "MPI_Allreduce");
  }
}

/// Collects what `sample` passes to its sink. Collective.
PointValues collect(const Communicator& ranks, const std::vector<std::string>& components,
                    const Window& window, Precision precision, bool gather,
                    const std::function<void(const PointSink&)>& sample) {
  const auto width = static_cast<Index>(real_bytes(precision));
  PointValues values{components, window, precision, {}};
  try {
    ranks.together([&] { values.bytes.resize(components.size() * points_in(window) * width); });
  } catch (const Error&) {
    throw BadInput("there is no memory for {} x {} values; leave each rank its own block",
                   components.size(), points_in(window));
  }
  sample([&](const std::string& component, const Window& part, std::span<const std::byte> bytes) {
    const Index first =
        (std::ranges::find(components, component) - components.begin()) * points_in(window);
    const std::size_t plane = Index{part[1].count} * part[0].count * width;
    for (int z = part[2].first; z < part[2].end(); ++z, bytes = bytes.subspan(plane)) {
      std::memcpy(&values.bytes[(first + row_start(window, part[1].first, z)) * width],
                  bytes.data(), plane);
    }
  });
  if (gather) combine(ranks, values.bytes);
  return values;
}

/// Evaluates a formula in `sampled`, of which this rank is to get `window`. Collective.
PointValues sample_formula(SimulationState& state, const PreparedFormula& formula,
                           const Window& sampled, const Window& window, bool gather) {
  const Problem& problem = state.settings().problem;
  PointValues values =
      collect(state.job().ranks, formula.components, window, problem.precision, gather,
              [&](const PointSink& sink) {
                formula.diagnostics->sample(0, formula.components, state.clock().time(),
                                            {problem.grid.n, sampled, problem.precision, sink});
              });
  values.rank = formula.rank;
  values.is_complex = formula.is_complex;
  return values;
}

/// Throws BadInput at the first value that is not finite, or whose square would not be.
void check_values(const FieldDescription& field, const Window& block, Precision precision,
                  std::span<const double> values) {
  if (std::ssize(values) != field.size() * points_in(block)) {
    throw BadInput("{} needs {} x {} values on this rank, not {}", field.name, field.size(),
                   points_in(block), values.size());
  }
  const double limit = precision == Precision::float64 ? 1e140 : 1e18;
  const auto bad = std::ranges::find_if(values, [&](double v) { return !(std::abs(v) <= limit); });
  if (bad == values.end()) return;
  const Index place = bad - values.begin();
  const Index row = place % points_in(block) / block[0].count;
  throw BadInput(
      "{} is {} at the point [z, y, x] = [{}, {}, {}]; values must be finite, and at "
      "most {:g} in size",
      field.components[place / points_in(block)], *bad, block[2].first + row / block[1].count,
      block[1].first + row % block[1].count, place % block[0].count, limit);
}

}  // namespace

Window Simulation::block() {
  Window window{};
  state_->attempt([&] {
    const Layout& layout = state_->integrator().engine().memory->modes().layout();
    window = {{{0, layout.n[0]}, layout.y, layout.z}};
  });
  return window;
}

double Simulation::strain() {
  double strain = 0;
  state_->attempt([&] { strain = state_->integrator().strain(); });
  return strain;
}

PointValues Simulation::get(const std::string& name, bool gather) {
  const Problem& problem = settings().problem;
  const Window box = whole_box(problem.grid);
  const Window window = gather ? box : block();
  PointValues values;
  state_->request(fmt::format("get {}{}", name, gather ? " whole" : ""), [&] {
    std::vector<VisibleField> fields = visible_fields(state_->integrator().equations());
    const std::size_t n_built_in = fields.size();
    for (const auto& [word, meaning] : settings().vocabulary.names) {
      const auto* definition = std::get_if<formula::Definition>(&meaning);
      if (definition != nullptr && definition->key == "define." + word) {
        fields.push_back({word, {}});
      }
    }
    for (const std::string& word : settings().les.quantities()) fields.push_back({word, {}});
    const std::size_t place = find_field(fields, name, "get");
    // A solver for a deck's equations has room for the pressure only if an output needs it.
    if (place >= n_built_in || (name == "pressure" && problem.deck && !problem.needs_pressure)) {
      values = sample_formula(*state_, state_->formula("`" + name + "`"), box, window, gather);
      return;
    }
    const VisibleField& field = fields[place];
    values = collect(state_->job().ranks, field.components, window, problem.precision, gather,
                     [&](const PointSink& sink) {
                       state_->integrator().diagnostics().sample(field, problem.grid.n, box,
                                                                 problem.precision, sink);
                     });
    values.rank = field.components.size() == 3 ? 1 : 0;
    values.is_complex = field.components.size() == 2;
  });
  return values;
}

PointValues Simulation::evaluate(const std::string& formula, bool gather) {
  const Window box = whole_box(settings().problem.grid);
  const Window window = gather ? box : block();
  PointValues values;
  state_->request(fmt::format("evaluate {}{}", formula, gather ? " whole" : ""), [&] {
    const PreparedFormula& prepared = state_->formula(formula);
    const Window corner{{{0, 1}, {0, 1}, {0, 1}}};
    values = prepared.is_uniform ? sample_formula(*state_, prepared, corner, corner, true)
                                 : sample_formula(*state_, prepared, box, window, gather);
    values.is_uniform = prepared.is_uniform;
  });
  return values;
}

void Simulation::set(const std::string& name, std::span<const double> values) {
  state_->require_same("set " + name);
  const Window window = block();
  state_->attempt([&] {
    Integrator& integrator = state_->integrator();
    const std::size_t number = find_field(integrator.equations().fields, name, "set");
    const FieldDescription& field = integrator.equations().fields[number];
    state_->job().ranks.together(
        [&] { check_values(field, window, settings().problem.precision, values); });

    std::vector<PointSource> sources;
    for (int i = 0; i < field.size(); ++i) {
      sources.emplace_back([&, i](Range z, Range y, std::span<double> wanted) {
        const Index plane = Index{y.count} * window[0].count;
        for (int k = 0; k < z.count; ++k) {
          const Index first = i * points_in(window) + row_start(window, y.first, z.first + k);
          std::ranges::copy(values.subspan(first, plane), wanted.begin() + k * plane);
        }
      });
    }
    state_->edits().set(integrator, number, sources);
  });
}

SharedModes Simulation::modes(const std::string& name) {
  SharedModes shared;
  state_->request("share the modes of " + name, [&] {
    Integrator& integrator = state_->integrator();
    const std::vector<FieldDescription>& fields = integrator.equations().fields;
    const FieldDescription& field = fields[find_field(fields, name, "share")];
    const StateMemory& memory = *integrator.engine().memory;
    shared = {memory.bytes({field.first_component, field.size()}).data(), memory.shape(),
              state_->gpu(), state_->edits().share(integrator)};
    if (field.size() > 1) shared.shape.insert(shared.shape.begin(), field.size());
  });
  return shared;
}

ModeList Simulation::list_modes() {
  ModeList list;
  state_->attempt([&] {
    const StateMemory& memory = *state_->integrator().engine().memory;
    const Grid& grid = settings().problem.grid;
    const Index size = memory.modes().field_size();
    list = {memory.shape(), std::vector<double>(3 * size), std::vector<double>(size)};
    std::fill_n(list.wavevectors.begin(), size, (grid.cut()[0] + 1) * grid.k_unit()[0]);
    memory.for_each_mode([&](Index place, Vec3<int> m) {
      const Vec3<double> k = memory.modes().map().mode_at<double>(m).k;
      for (int axis = 0; axis < 3; ++axis) list.wavevectors[axis * size + place] = k[axis];
      list.weights[place] = multiplicity(m);
    });
  });
  return list;
}

}  // namespace whorl
