// Describes the diagnostics that are given as formulas, and plans the transforms that they share.
#pragma once

#include <array>
#include <span>

#include "core/grid.hpp"
#include "formula/real_fields.hpp"
#include "physics/description.hpp"

namespace whorl {

/// Equal bins. Without a range they reach from the least value to the greatest.
struct Binning {
  int count = 1;
  std::optional<Array<double, 2>> range{};
};

struct Diagnostic {
  /// A `sample` is the values at the grid points, as for a snapshot.
  enum class Kind {
    statistics,
    profile,
    spectrum,
    pdf,
    joint_pdf,
    conditional,
    shell_transfer,
    sample
  };

  Kind kind = Kind::statistics;
  /// The real components of the formula, and of a second one: `with`, or `given`. Only a spectrum
  /// and a sample may have more than one.
  std::vector<formula::Node> of{}, with{};
  Binning bins{}, with_bins{};
  int axis = 2;  ///< of a profile

  /// These two are for a shell transfer: the number of its field, and the edges of its shells.
  int field = 0;
  std::vector<double> edges{};

  bool is_at_points() const { return kind != Kind::spectrum && kind != Kind::shell_transfer; }
};

/// The memory that a measurement works in, counted in fields.
struct Room {
  int inputs = 0, products = 0;  ///< of the workspace
  int scratch = 0;               ///< spectral components

  int slots() const { return std::max(inputs, products); }
  /// The least room that holds both.
  friend Room operator|(const Room& a, const Room& b) {
    return {std::max(a.inputs, b.inputs), std::max(a.products, b.products),
            std::max(a.scratch, b.scratch)};
  }
};

/// The diagnostics are put in groups, whose members share their transforms. A group grows only as
/// long as it fits in the memory that the run has anyway, or that one diagnostic needs alone. The
/// groups are fixed, so a result never depends on which other diagnostics are due.
///
/// Symbols point into the graph, so an object of this class stays where it is made.
class DiagnosticPlan {
 public:
  struct Member {
    int diagnostic;  ///< its number
    /// What it measures, which is `of` followed by `with`: at the points, in terms of the group's
    /// real fields, or else for a spectrum as modes.
    std::vector<formula::Node> values{};
    std::vector<formula::Symbol> modes{};
    std::vector<int> real_fields{};  ///< the numbers of those that it uses
    bool needs_earlier_sweeps = false;
  };
  struct Group {
    std::vector<Member> members;
    /// The inputs of the last sweep are the spectral sources of `real_fields`.
    formula::Sweeps sweeps;
    std::vector<formula::RealFields::Field> real_fields;
    Room room;
    int transforms = 0;

    /// A chunk holds the real fields, and after them the values of one member.
    int fields_in_chunk() const;
  };

  /// `system` needs no rates, and `idle` is the memory that the solver has between steps. Throws
  /// BadInput if a diagnostic is beyond a limit.
  DiagnosticPlan(formula::System system, std::vector<Diagnostic> diagnostics, const Grid& grid,
                 const EquationDescription& equations, Room idle);
  DiagnosticPlan(const DiagnosticPlan&) = delete;
  DiagnosticPlan& operator=(const DiagnosticPlan&) = delete;

  const formula::System& system() const { return system_; }
  const formula::ModeSymbols& mode() const { return mode_; }
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  /// Every diagnostic but a shell transfer is in one of these.
  const std::vector<Group>& groups() const { return groups_; }
  /// This is at least the idle memory.
  const Room& room() const { return room_; }

 private:
  /// Returns the plan that adds least to `room_`, and among those the one with the fewest
  /// transforms.
  std::optional<Group> plan_group(const std::vector<int>& numbers) const;
  Group group_of(const std::vector<int>& numbers, const formula::Sweeps& sweeps,
                 const formula::RealFields& way) const;
  /// Estimates how much `wanted` would add to `room_`, in units of a spectral field.
  double growth(const Room& wanted) const;
  std::vector<Group*> likely_partners(const Group& alone);
  void add_to_a_group(const Group& alone);

  formula::System system_;
  formula::ModeSymbols mode_;
  std::vector<Diagnostic> diagnostics_;
  Room room_;
  std::vector<Group> groups_;
};

}  // namespace whorl
