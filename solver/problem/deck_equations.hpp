// Holds the equations of a deck that has [terms] or [fields], and the plan for evaluating them. In
// such a deck the built-in fields are formulas too, so that all fields share their transforms.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "core/grid.hpp"
#include "formula/linear_part.hpp"
#include "formula/sweeps.hpp"
#include "physics/description.hpp"

namespace whorl {

/// Symbols point into the graph, so an object of this class stays where it is made.
class DeckEquations {
 public:
  /// The rate of a field is `exact`, which the schemes integrate exactly, plus `slope`.
  struct Rate {
    formula::LinearPart exact;
    formula::LinearPart exact_of_terms;  ///< the share of `exact` that comes from [terms]
    std::vector<formula::Symbol> slope;  ///< by component, and projected if the field is
    /// The share of `slope` whose work counts as an exchange. For a built-in field, the work of
    /// the rest is that of its [terms], because its advection does none.
    std::vector<formula::Symbol> exchange;
    /// The share of `slope` whose work is that of a subgrid model, and zero without one. Unless
    /// `exchange` has the advection, this has it, so that the two stresses share their transforms.
    std::vector<formula::Symbol> subgrid;
    bool has_source = false;
    /// What a mean shear adds to `slope`, as physics/shear.hpp does for a built-in set.
    std::vector<formula::Symbol> of_shear{};
  };

  /// Throws BadInput if the equations are beyond a limit.
  DeckEquations(formula::System system, const Grid& grid, bool is_custom);
  DeckEquations(const DeckEquations&) = delete;
  DeckEquations& operator=(const DeckEquations&) = delete;

  const formula::System& system() const { return system_; }
  /// Whether there is no built-in equation set.
  bool is_custom() const { return is_custom_; }
  /// Arithmetic with these adds nodes to the graph, but never changes one.
  const formula::ModeSymbols& mode() const { return mode_; }

  /// The rate S of the mean shear, and whether there is one.
  double shear() const { return shear_; }
  bool is_sheared() const { return shear_ != 0; }
  /// Returns an expression for the wavevector that the mean shear has made of the mode's, some
  /// `time` later.
  formula::Symbol after(const formula::Symbol& time, const formula::Symbol& expression) const;

  const std::vector<Rate>& rates() const { return rates_; }
  /// Their `at_points` is the signal rate, which includes the rate of the explicit terms.
  const formula::Sweeps& sweeps() const { return sweeps_; }
  /// The sweeps whose one result is the pressure. There are none without a solenoidal velocity.
  const std::optional<formula::Sweeps>& pressure() const { return pressure_; }
  /// The sweeps for System::held, if there is one. The one product of their last is its value.
  const std::optional<formula::Sweeps>& held() const { return held_; }

  /// Whether an explicit term of the deck's remains when all fields are zero, in one field's rate
  /// or in any.
  bool has_source(int field) const { return rates_[field].has_source; }
  bool has_source() const { return std::ranges::any_of(rates_, &Rate::has_source); }
  /// The functions of time in those terms. One that varies in space too is listed for a few points.
  std::vector<std::function<double(double time)>> functions_of_time(const Grid& grid) const;

  /// Returns the two factors of a field's exact part at a wavevector, with their signs changed. A
  /// real part is then a decay rate, and an imaginary part a frequency.
  Array<Complex<double>, 2> decay_at(int field, Vec3<double> k) const;

  /// Adds the deck's own fields to those of the built-in set and the passive scalars. The workspace
  /// gets room for the pressure only if it is needed.
  void describe(EquationDescription& description, bool needs_pressure) const;

 private:
  bool plan_rates(const Grid& grid, bool rewrites);
  void plan_pressure();
  void add_shear_terms();
  void plan_held();
  /// The viscosity, if the velocity's exact part is that of one and nothing else, and otherwise 0.
  double viscosity(int field) const;

  formula::System system_;
  bool is_custom_;
  double shear_;
  formula::ModeSymbols mode_;
  std::vector<Rate> rates_;
  std::vector<formula::Node> of_time_;
  formula::Sweeps sweeps_;
  std::optional<formula::Sweeps> pressure_, held_;
};

/// Wavevectors along the axes and the diagonals, on the edge of the retained modes. Each has every
/// sign of its components.
std::vector<Vec3<double>> edge_wavevectors(const Grid& grid);

}  // namespace whorl
