#include "app/settings/field_settings.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "app/settings/setting_codecs.hpp"
#include "io/deck/toml.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {
namespace {

/// The fields of every equation set.
std::vector<FieldDescription> known_fields() {
  std::vector<FieldDescription> fields;
  [&]<class... Sets>(const std::variant<Sets...>&) {
    (std::ranges::copy(describe_equations(Sets{}, {}).fields, std::back_inserter(fields)), ...);
  }(Equations{});
  return fields;
}

/// The names of datasets and columns, and the beginnings of more.
std::set<std::string> taken_names() {
  std::set<std::string> taken{"x",         "y",         "z",        "deck",    "step",
                              "time",      "bin",       "probe",    "kinetic", "magnetic",
                              "potential", "enstrophy", "helicity", "white"};
  const auto take = [&](const EquationDescription& equations) {
    for (const VisibleField& field : visible_fields(equations)) {
      taken.insert({field.name, field.name + "_magnitude"});
      taken.insert(field.components.begin(), field.components.end());
    }
  };
  [&]<class... Sets>(const std::variant<Sets...>&) {
    (take(describe_equations(Sets{}, {})), ...);
  }(Equations{});
  for (const char component : {'x', 'y', 'z'}) {
    for (const char axis : {'x', 'y', 'z'}) taken.insert(fmt::format("du{}_d{}", component, axis));
  }
  return taken;
}

/// It becomes a dataset's name, and the start of columns'.
std::string fault_in_name(const std::string& name, const std::vector<std::string>& scalars) {
  constexpr std::size_t longest = 32;
  if (!is_bare_key(name) || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      name.size() > longest) {
    return "a name is a letter, and then up to 31 letters, digits, _ or -";
  }
  std::set<std::string> taken = taken_names();
  if (taken.contains(name)) return "whorl has another use for that name";

  taken.insert(scalars.begin(), scalars.end());
  for (const std::string_view ending : {"_density", "_variance", "_flux", "_white"}) {
    if (name.ends_with(ending) && taken.contains(name.substr(0, name.size() - ending.size()))) {
      return "its columns would clash with those of " + name.substr(0, name.size() - ending.size());
    }
  }
  return {};
}

void read_scalars(Reading& reading, std::vector<NamedScalar>& scalars) {
  constexpr std::size_t most = 32;
  const std::vector<std::string> names = reading.deck.tables_in("scalars");
  if (names.size() > most) {
    reading.blame("scalars", fmt::format("there can be up to {} scalars", most));
  }
  for (const std::string& name : names) {
    const Section section(reading, "scalars." + name);
    if (const std::string fault = fault_in_name(name, names); !fault.empty()) {
      section.blame("", fmt::format("a scalar cannot be called {}: {}", name, fault));
    }
    scalars.push_back({name, {}});
    scalars.back().scalar.keys(section);
  }
  if (names.empty()) {
    const Section example(reading, "scalars.NAME", {"scalars", "", false});
    PassiveScalar().keys(example);
  }
}

/// Walks the rows that the band can reach, and tries the few modes at which it would begin.
bool has_modes(const Grid& grid, const ForcedBand& band) {
  const Vec3<double> unit = grid.k_unit();
  const auto reach = [&](int axis) {
    return static_cast<int>(
        std::min<double>(band.reach()[axis] / unit[axis] + 1, grid.cut()[axis]));
  };
  // The mode number below which an axis cannot make up `k2`, on the safe side of round-off.
  const auto start = [&](int axis, double k2) {
    return static_cast<int>(
        std::clamp(std::sqrt(std::max(k2, 0.0)) / unit[axis] - 1, 0.0, reach(axis) + 1.0));
  };
  const double lo2 = power(band.band.lo, 2) * (1 - 1e-12);
  const double most_kx2 = power(reach(0) * unit[0], 2);
  const double most_perp2 =
      std::min(most_kx2 + power(reach(1) * unit[1], 2), power(band.band_perp.hi, 2));
  if (lo2 > grid.largest_k2()) return false;

  for (int mz = start(2, std::max(power(band.band_z.lo, 2), lo2 - most_perp2)); mz <= reach(2);
       ++mz) {
    const double least_perp2 =
        std::max(lo2 - power(mz * unit[2], 2), power(band.band_perp.lo, 2) * (1 - 1e-12));
    for (int my = start(1, least_perp2 - most_kx2); my <= reach(1); ++my) {
      const double ky2 = power(my * unit[1], 2);
      const double kx2 = std::max({power(band.band.lo, 2) - ky2 - power(mz * unit[2], 2),
                                   power(band.band_perp.lo, 2) - ky2, 0.0});
      const auto first =
          static_cast<int>(std::min<double>(std::sqrt(kx2) / unit[0], grid.cut()[0]));
      for (const int mx : {first, first + 1}) {
        if (grid.retains({mx, my, mz}) && band.contains(make_mode<double>({mx, my, mz}, unit))) {
          return true;
        }
      }
    }
  }
  return false;
}

/// Reads one field's tables, of either sort, and sees that each term suits the field and the grid.
class TermReader {
 public:
  TermReader(Reading& reading, const Grid& grid, const FieldDescription& field)
      : reading_(reading), grid_(grid), field_(field) {}

  template <class Term>
  void read(const Section& section, const char* meaning,
            std::map<std::string, std::vector<Term>>& terms) const {
    std::map<Index, Index> seeds;
    for (const Section& table : section.tables(field_.name)) {
      Term term;
      table.choose(term, "kind", meaning, true, [&](auto& kind) { prepare(kind); });
      if (!table.applies() || !reading_.is_sound(table.name())) continue;
      std::visit([&](auto& kind) { complete(table, kind); }, term);
      std::visit([&](auto& kind) { set_apart(kind, seeds); }, term);
      terms[field_.name].push_back(term);
    }
  }

 private:
  template <class Kind>
  void prepare(Kind& kind) const {
    if constexpr (requires { kind.polarisation; }) kind.polarisation.is_vector = field_.is_vector();
    if constexpr (std::derived_from<Kind, FormulaField>) kind.components = field_.size();
  }

  template <class Kind>
  void complete(const Section& table, Kind& kind) const {
    if constexpr (requires { kind.waves(); }) {
      if (!field_.is_vector()) {
        table.blame("kind",
                    fmt::format("{} is a scalar, and \"{}\" is a vector", field_.name, Kind::name));
      }
    }
    if constexpr (requires { kind.polarisation; }) complete_polarisation(table, kind.polarisation);
    if constexpr (std::same_as<Kind, RandomField>) check_band(table, kind);
    if constexpr (std::derived_from<Kind, ForcedBand>) {
      if (!reading_.is_sound("grid") || has_modes(grid_, kind)) return;
      table.blame(
          "band",
          fmt::format(
              "the band of {} holds no mode that can be forced, as far as band_perp, band_z and "
              "components narrow it; on this grid |k| runs from {:.6g} to {:.6g}",
              table.name(), grid_.shell_width(), std::sqrt(grid_.largest_k2())));
    }
  }

  void check_band(const Section& table, const RandomField& term) const {
    if (!term.band || !reading_.is_sound("grid")) return;
    if (has_modes(grid_, {0, *term.band, {}, {}, term.polarisation})) return;
    table.blame(
        "band",
        fmt::format("the band of {} holds no mode; on this grid |k| runs from {:.6g} to {:.6g}",
                    table.name(), grid_.shell_width(), std::sqrt(grid_.largest_k2())));
  }

  /// Terms of one field that share a seed would draw the same numbers, and add up coherently. So a
  /// repeat moves to a seed that no deck can name.
  template <class Kind>
  static void set_apart(Kind& kind, std::map<Index, Index>& uses) {
    constexpr Index beyond_decks = Index{1} << 53;
    if constexpr (requires { kind.seed; }) kind.seed += beyond_decks * (uses[kind.seed]++ % 1024);
  }

  void complete_polarisation(const Section& table, Polarisation& polarisation) const {
    if (polarisation.axes.bits == 0) {
      polarisation.axes =
          grid_.n[2] == 1 && reading_.is_sound("grid") ? Axes::plane() : Axes::all();
    }
    if (polarisation.helicity != 0 && polarisation.axes.bits != Axes::all().bits) {
      table.blame("helicity",
                  fmt::format("{}.helicity needs all three components: components = \"xyz\"",
                              table.name()));
    }
  }

  Reading& reading_;
  const Grid& grid_;
  const FieldDescription& field_;
};

template <class Term>
void read_terms(Reading& reading, const Problem& problem, const std::string& table,
                const char* meaning, std::map<std::string, std::vector<Term>>& terms) {
  std::set<std::string> read;
  for (const FieldDescription& field : describe_equations(problem).fields) {
    if (read.insert(field.name).second) {
      TermReader(reading, problem.grid, field).read({reading, table}, meaning, terms);
    }
  }
  // The fields of other equations are not unknown: they do not apply.
  for (const FieldDescription& field : known_fields()) {
    if (!read.insert(field.name).second || reading.deck.find(table + "." + field.name) == nullptr) {
      continue;
    }
    TermReader(reading, problem.grid, field)
        .read({reading, table, {"physics.equations", "", false}}, meaning, terms);
  }
  for (const std::string& name : reading.deck.tables_in(table)) {
    if (read.contains(name)) continue;
    reading.blame(table + "." + name,
                  fmt::format("there is no field {1}: declare [scalars.{1}], or remove {0}.{1} (on "
                              "the command line, {0}.{1}=)",
                              table, name));
    // Its keys are no further mistakes.
    TermReader(reading, problem.grid, {name, "", {name}, 0})
        .read({reading, table, {"", "", false}}, meaning, terms);
  }
}

template <class Kind, class Term>
bool has_kind(const std::map<std::string, std::vector<Term>>& terms) {
  return std::ranges::any_of(terms, [](const auto& field) {
    return std::ranges::any_of(field.second,
                               [](const Term& term) { return std::holds_alternative<Kind>(term); });
  });
}

}  // namespace

void read_physics(Reading& reading, Problem& problem) {
  const Section physics(reading, "physics");
  physics.choose(problem.equations, "equations", "what is solved", false);
  const bool has_scalars =
      !reading.deck.tables_in("scalars").empty() ||
      !std::ranges::all_of(describe_equations(problem).fields, &FieldDescription::is_vector);
  physics.only_if(has_scalars, "equations", "theta or a passive scalar")
      .if_given(damping_of(problem.equations).hyperdiffusivity, "hyperdiffusivity",
                "takes the place of hyperviscosity for scalars")
      .at_least(0);
  read_scalars(reading, problem.scalars);
}

void read_fields(Reading& reading, Settings& settings) {
  read_terms(reading, settings.problem, "initial",
             "what u starts as, and likewise b, theta or a scalar; a list of tables adds up",
             settings.initial);
  read_terms(
      reading, settings.problem, "perturb",
      "what is added once to u of the checkpoint that a run starts from, and likewise to any "
      "field; a list of tables adds up",
      settings.perturbations);
  // kind = "none" switches a perturbation off.
  std::erase_if(settings.perturbations, [](const auto& field) {
    return std::ranges::all_of(field.second, [](const InitialTerm& term) {
      return std::holds_alternative<NoField>(term);
    });
  });
  read_terms(reading, settings.problem, "forcing",
             "the force on u, and likewise on any field; a list of tables adds up",
             settings.forces);
  settings.problem.is_sampled = has_kind<FormulaField>(settings.initial) ||
                                has_kind<FormulaField>(settings.perturbations) ||
                                has_kind<Enveloped<FormulaField>>(settings.forces);
  settings.problem.forces = size_of(settings.problem, settings.forces, false);
}

}  // namespace whorl
