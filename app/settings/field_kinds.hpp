// This file declares the kinds of initial field and of force that a deck can name, with their keys.
// The analytic flows and the forces in a band are in physics/, and app/fields/ makes the fields.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/deck/codecs.hpp"
#include "io/field_file/source.hpp"
#include "physics/flows.hpp"
#include "physics/random_modes.hpp"
#include "solver/problem/force.hpp"

namespace whorl {

struct FormulaField {
  static constexpr const char* name = "formula";

  int components = 3;
  std::vector<Formula> value;  ///< one for each component, or one for them all

  void keys(auto& deck) {
    deck.required(value, "value", "the field, sampled at the grid points",
                  FieldFormulas{components});
  }
};

struct FileField : FieldSource {
  static constexpr const char* name = "file";

  double amplitude = 1;

  void keys(auto& deck, const std::string& others = "") {
    FieldSource::keys(deck, others);
    deck.optional(amplitude, "amplitude", "a factor on the file's values");
  }
};

struct RandomField {
  static constexpr const char* name = "random";

  std::optional<double> energy, peak;
  std::optional<FormulaOrFile> spectrum;
  std::optional<Interval> band;
  Index seed = 0;
  Polarisation polarisation;

  void keys(auto& deck) {
    const bool has_peak =
        deck.has("peak") && (deck.overrides("peak") || !deck.overrides("spectrum"));
    deck.if_given(energy, "energy", "<f.f> / 2; with a spectrum it is optional, and scales that")
        .required_if(has_peak || !deck.has("spectrum"))
        .at_least(0);
    deck.only_if(has_peak || !deck.has("spectrum"), "spectrum", "kind = random, and no spectrum")
        .if_given(peak, "peak", "E(k) goes as k^4 exp(-2 (k / peak)^2)")
        .required_if(true)
        .above(0);
    deck.only_if(!has_peak, "peak", "kind = random, and no peak")
        .if_given(spectrum, "spectrum", "E(k); a table has the columns k and E",
                  FormulaOrFileCodec{deck.input_path("spectrum")});
    deck.if_given(band, "band", "the range of |k| to fill; every retained mode if not given");
    deck.optional(seed, "seed", "picks the random numbers").at_least(0);
    polarisation.keys(deck, true);
  }
};

struct NoField {
  static constexpr const char* name = "none";

  void keys(auto& /*deck*/) {}
};

using InitialTerm = std::variant<TaylorGreen, Abc, FormulaField, FileField, RandomField, NoField>;

/// The terms that add up to each field, by its name. A field that is absent starts as zero.
using InitialFields = std::map<std::string, std::vector<InitialTerm>>;

/// A force with the shape of an initial field, times an envelope that is a formula in t.
template <class Shape>
struct Enveloped : Shape {
  std::optional<Formula> envelope;

  void keys(auto& deck) {
    Shape::keys(deck);
    deck.if_given(envelope, "envelope", "a factor on the force", Envelope{});
  }
};

/// Nudging towards a file, or towards the snapshots of a run.
struct NudgingTerm : Nudging {
  FileField reference;

  void keys(auto& deck) {
    Nudging::keys(deck);
    reference.keys(deck, "; or a run, whose snapshots are interpolated in time");
  }

  /// Whether the path names a run, or its folder of snapshots, and not a file.
  bool names_a_run() const {
    std::error_code unknown;
    return reference.paths.size() == 1 &&
           std::filesystem::is_directory(reference.paths.front(), unknown);
  }
};

using ForceTerm = std::variant<Enveloped<TaylorGreen>, Enveloped<Abc>, Enveloped<FormulaField>,
                               Enveloped<FileField>, ConstantPower, Stochastic, LinearForcing,
                               NudgingTerm, NoField>;

/// The terms that add up to the force on each field, by its name.
using Forces = std::map<std::string, std::vector<ForceTerm>>;

}  // namespace whorl
