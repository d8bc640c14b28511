#include "app/settings/field_settings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "app/settings/force_size.hpp"
#include "app/settings/setting_codecs.hpp"
#include "app/settings/shear_settings.hpp"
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

/// Returns whether the grid retains any mode of the band. In each row along kx that the band can
/// reach, only the two modes at its inner edge are tried.
bool has_modes(const Grid& grid, const ForcedBand& band) {
  const Vec3<double> unit = grid.k_unit();
  const auto reach = [&](int axis) {
    return static_cast<int>(
        std::min<double>(band.reach()[axis] / unit[axis] + 1, grid.cut()[axis]));
  };
  // The mode number at which k^2 along this axis reaches `k2`, less one to allow for round-off.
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

/// Reads one field's initial or forcing terms, and checks that each suits the field and the grid.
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
      if constexpr (std::same_as<Term, ForceTerm>) {
        if (grid_.is_sheared() && reading_.is_sound(table.name())) check_shear(table, term);
      }
      std::visit([&](auto& kind) { separate_seed(kind, seeds); }, term);
      terms[field_.name].push_back(term);
    }
  }

 private:
  template <class Kind>
  void prepare(Kind& kind) const {
    if constexpr (requires { kind.polarisation; }) {
      kind.polarisation.is_vector = field_.is_vector();
      kind.polarisation.is_complex = field_.is_complex();
    }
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
          fmt::format("the band of {} holds no mode that can be forced, as far as its other keys "
                      "narrow it; on this grid |k| runs from {:.6g} to {:.6g}",
                      table.name(), grid_.shell_width(), std::sqrt(grid_.largest_k2())));
    }
  }

  /// Only the modes with kx = 0 stay in a band at every strain.
  void check_shear(const Section& table, const ForceTerm& term) const {
    check_force_suits_shear(table, term);
    const ForcedBand* band = std::get_if<Stochastic>(&term);
    if (band == nullptr) band = std::get_if<ConstantPower>(&term);
    Grid across = grid_;
    across.n[0] = 1;
    if (band == nullptr || !reading_.is_sound("grid") || has_modes(across, *band)) return;
    table.blame("band", fmt::format("the band of {} holds no mode with kx = 0, so physics.shear "
                                    "may leave it empty; widen it",
                                    table.name()));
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
  static void separate_seed(Kind& kind, std::map<Index, Index>& uses) {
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
  // A table for a field of other equations is reported as not applying, rather than as unknown.
  for (const FieldDescription& field : known_fields()) {
    if (!read.insert(field.name).second || reading.deck.find(table + "." + field.name) == nullptr) {
      continue;
    }
    TermReader(reading, problem.grid, field)
        .read({reading, table, {"physics.equations", "", false}}, meaning, terms);
  }
  for (const std::string& name : reading.deck.tables_in(table)) {
    if (read.contains(name)) continue;
    if (reading.deck.find("fields." + name) == nullptr) {  // such a field has been refused already
      reading.blame(
          table + "." + name,
          fmt::format(
              "there is no field {1}: declare [scalars.{1}] or [fields.{1}], or remove {0}.{1} (on "
              "the command line, {0}.{1}=)",
              table, name));
    }
    // The table's keys are still declared, so that each is not reported as a further mistake.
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

void check_held_energies(Reading& reading, const Forces& forces) {
  const auto holds_energy = [](const ForceTerm& term) {
    const auto* law = std::get_if<LinearForcing>(&term);
    return law != nullptr && law->holds_energy();
  };
  for (const auto& [field, terms] : forces) {
    if (std::ranges::count_if(terms, holds_energy) <= 1) continue;
    reading.blame("forcing." + field,
                  fmt::format("only one term of forcing.{} can hold its energy", field));
  }
}

}  // namespace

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
  check_held_energies(reading, settings.forces);
  settings.problem.is_sampled = has_kind<FormulaField>(settings.initial) ||
                                has_kind<FormulaField>(settings.perturbations) ||
                                has_kind<Enveloped<FormulaField>>(settings.forces);
  settings.problem.forces = size_of(settings.problem, settings.forces, false);
}

}  // namespace whorl
