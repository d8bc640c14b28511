// The kinds of initial field, and how each is added to a solver's state.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/fields/field_formula.hpp"
#include "app/fields/file_field.hpp"
#include "io/deck/codecs.hpp"
#include "io/file/files.hpp"
#include "io/file/log.hpp"
#include "physics/flows.hpp"
#include "physics/random_modes.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

struct FormulaField {
  static constexpr const char* name = "formula";

  int components = 3;
  std::vector<std::string> value;

  void keys(auto& deck) {
    deck.required(value, "value", "the field, sampled at the grid points",
                  Formulas{components, FieldFormula::variables()});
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
                  FormulaOrFileCodec{"k", deck.input_path("spectrum")});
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

/// The field that a term is added to.
struct Target {
  const Communicator& ranks;
  const Grid& grid;
  Solver& solver;
  std::string name;  ///< "initial.u"
  std::vector<std::string> components;
  int first_component;  ///< in the solver's state

  /// Adds what `fill` puts in each block to one of the components, and returns the energy of the
  /// retained part. Collective.
  double add_modes(int component, const std::function<void(const ModeBlock&)>& fill) const;

  /// Lets `visit` change each of this rank's modes that is not zero. A scalar passes for the x
  /// component of a vector.
  void edit(const std::function<void(Vec3<int> m, Vec3Hat<double>& value)>& visit) const;

  void report_loss(Log& log, const char* cause, double share, double round_off) const;
};

// Each returns the term's energy, before and after truncation. They are collective, and throw
// BadInput if the term is not finite or cannot be read.
Truncated add_waves(const Target& target, std::span<const Wave> waves);
Truncated add_term(const Target& target, const FormulaField& term);
Truncated add_term(const Target& target, const FileField& term);
Truncated add_term(const Target& target, const RandomField& term);

/// Logs a note if the field is markedly anisotropic, or its table hardly overlaps the grid's
/// wavenumbers. Collective.
void note_doubts(Log& log, const Target& target, const RandomField& term);

inline Truncated add_term(const Target& /*target*/, const NoField& /*term*/) { return {}; }

/// Logs what the user should know of how the term's files were read. Collective.
void note_doubts(Log& log, const Target& target, const FileField& term);

template <class Flow>
  requires requires(Flow flow) { flow.waves(); }
Truncated add_term(const Target& target, const Flow& flow) {
  return add_waves(target, flow.waves());
}

}  // namespace whorl
