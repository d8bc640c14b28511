// Defines the forces that are linear in the field: linear forcing and nudging. Both act on every
// component of a field, and by default on every mode but the mean.
#pragma once

#include "physics/forces.hpp"

namespace whorl {

/// f = rate v, where v is the field less its mean (Lundgren 2003).
///
/// With `energy`, the rate is that at which all other terms remove energy as the step begins,
/// divided by <v.v>. That leaves an error of second order in dt in the energy, which a factor on v
/// removes at the end of the step.
struct LinearForcing : ForcedBand {
  static constexpr const char* name = "linear";

  double rate = 0;
  double energy = 0;  ///< the <v.v> / 2 to hold, or 0 for a fixed rate

  constexpr bool holds_energy() const { return energy > 0; }

  /// Returns the energy after a step that began with `before`. A field that is far from `energy`
  /// goes there over several steps, so that the adaptive step can follow.
  constexpr double energy_after(double before) const {
    constexpr double most_change = 1.25;
    return lesser(greater(energy, before / most_change), before * most_change);
  }

  void keys(auto& deck) {
    const bool has_energy =
        deck.has("energy") && (deck.overrides("energy") || !deck.overrides("rate"));
    const auto fixed = deck.only_if(!has_energy, "energy", "kind = linear (without energy)");
    fixed
        .if_given(rate, "rate",
                  "the force is this times the field, less its mean; or else give energy")
        .required_if(true)
        .at_least(0);
    deck.only_if(has_energy || !deck.has("rate"), "rate", "kind = linear (without rate)")
        .if_given(energy, "energy", "take the rate that holds the field, less its mean, at this")
        .above(0);
    fixed.if_given(band, "band", "the range of |k| that is forced; every mode if not given");
    fixed.if_given(band_perp, "band_perp", "narrows it to a range of sqrt(kx^2 + ky^2)");
    fixed.if_given(band_z, "band_z", "narrows it to a range of |kz|");
  }
};

/// f = rate (r - v) in the band, where r is a reference field. Unless it is steady, r is linear in
/// time between two stored fields.
struct Nudging : ForcedBand {
  static constexpr const char* name = "nudging";

  double rate = 0;
  bool is_steady = true;

  constexpr int stored_fields() const { return is_steady ? 1 : 2; }

  void keys(auto& deck) {
    deck.required(rate, "rate", "the force is this times the reference less the field").at_least(0);
    deck.if_given(band, "band", "the range of |k| that is nudged; every mode if not given");
    deck.if_given(band_perp, "band_perp", "narrows it to a range of sqrt(kx^2 + ky^2)");
    deck.if_given(band_z, "band_z", "narrows it to a range of |kz|");
  }
};

}  // namespace whorl
