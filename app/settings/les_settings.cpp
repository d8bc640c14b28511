// This file declares the keys of [les], and refuses a model that does not suit the equations.
#include "app/settings/les_settings.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace whorl {
namespace {

/// Says why no subgrid model can serve the problem, or returns "" if one can.
std::string objection_to_les(const Reading& reading, const Problem& problem, bool is_custom) {
  if (is_custom) {
    return "physics.equations = \"custom\" has no built-in velocity; write the subgrid stress in "
           "the rate of u";
  }
  if (std::holds_alternative<HallMhd>(problem.equations)) {
    return "the Hall term makes a cascade of its own, which an eddy viscosity of the flow does not "
           "represent; use physics.hyperresistivity";
  }
  if (reading.is_sound("grid") && problem.grid.k_max() == 0) {
    return "the grid retains no mode but the mean";
  }
  return {};
}

void check_names_are_free(Reading& reading, const LesSettings& les) {
  const std::vector<std::string> quantities = les.quantities();
  for (const std::string table : {"scalars", "fields"}) {
    for (const std::string& name : reading.deck.tables_in(table)) {
      if (std::ranges::count(quantities, name) == 0 && !("_" + name).ends_with("_subgrid")) {
        continue;
      }
      reading.blame(fmt::format("{}.{}", table, name),
                    fmt::format("a field cannot be called {} with les.model, whose quantities and "
                                "columns need that name",
                                name));
    }
  }
}

}  // namespace

std::vector<std::string> LesSettings::quantities() const {
  if (!is_on()) return {};
  if (model == Model::spectral) return {"eddy_viscosity"};
  return {"eddy_viscosity", "subgrid_dissipation", "smagorinsky_constant"};
}

LesSettings read_les(Reading& reading, const Problem& problem, bool is_custom) {
  using enum LesSettings::Model;
  LesSettings les;
  const Section section(reading, "les");
  section.optional(les.model, "model", "the eddy viscosity of a large-eddy simulation",
                   Choice<LesSettings::Model>{{{"none", none},
                                               {"smagorinsky", smagorinsky},
                                               {"dynamic", dynamic},
                                               {"spectral", spectral}}});
  section.only_if(les.model == smagorinsky, "model", "model = smagorinsky")
      .optional(les.constant, "constant", "C in the eddy viscosity (C pi / kmax)^2 sqrt(2 S:S)")
      .at_least(0);
  const bool has_other_fields = describe_equations(problem).fields.size() > 1;
  Section(reading, "les",
          {les.is_on() ? "physics.equations" : "les.model",
           "a model, and theta, b or a passive scalar", les.is_on() && has_other_fields})
      .optional(les.prandtl, "prandtl", "the eddy viscosity over the eddy diffusivity")
      .above(0);
  if (!les.is_on()) return les;
  reading.advice["les.prandtl"] =
      "it sets the eddy diffusivity, and the run has no theta, b or scalar";

  if (const std::string why = objection_to_les(reading, problem, is_custom); !why.empty()) {
    section.blame("model", "les.model cannot be used: " + why);
    return {};
  }
  check_names_are_free(reading, les);
  if (std::ranges::count(problem.grid.cut(), 0) > 0) {
    section.note(
        "les.model assumes that energy cascades to small scales, which it does not do in a plane "
        "flow; physics.hyperviscosity is usual there");
  } else if (les.model == smagorinsky && !section.has("constant") &&
             !problem.grid.retained().is_round()) {
    section.note(
        fmt::format("the default les.constant of {} is that for a sphere of modes, and damps a "
                    "cube too much; set grid.dealias=sphere, or les.constant=0.12",
                    les.constant));
  }
  return reading.is_sound("grid") ? les : LesSettings{};
}

}  // namespace whorl
