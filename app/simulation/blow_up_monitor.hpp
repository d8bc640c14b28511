// The signs that a run is going wrong.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/time/clock.hpp"
#include "io/file/log.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// It sees only numbers that all ranks share, so they all judge alike. Whether a run has blown up
/// depends on its steps alone, and not on its outputs, its restarts or the wall clock.
class BlowUpMonitor {
 public:
  BlowUpMonitor(Log& log, const Problem& problem, const EquationDescription& equations,
                const Clock& clock, Solver& solver);

  /// Takes the energy of each field's mean, which cannot run away and must not hide the rest if
  /// that does, and what a checkpoint has carried. Collective.
  void start(const std::vector<double>& mean_energies,
             const std::map<std::string, double>& carried);
  void save(std::map<std::string, double>& carried) const;

  /// Warns if the coming step is too long for the scheme. `forced_cfl` is the CFL number of the
  /// speed that the forces could add in it. Collective.
  void before_step(double dt, double signal_rate, double forced_cfl);

  /// Throws BlowUp if that step was too long, and a field has run away. Collective.
  void after_step(const Step& step);

  /// Throws BlowUp if a field is not finite. Warns if one is under-resolved.
  void inspect(const std::vector<Balance>& balances);

 private:
  /// The energy of one field.
  struct FieldEnergy {
    double of_mean = 0;
    double expected = 0;     ///< the last that was measured, and what the steps since have booked
    double greatest = 0;     ///< that was measured or expected
    double unexplained = 0;  ///< gained in steps that were too long, but from no force or field
    double gradient_at_warning = 0;  ///< that the field is under-resolved
  };

  bool exceeds(const char* measure, double value, double limit);
  void check_budget(std::size_t field, double energy, double strongest);
  void check_resolution(std::size_t field, const Balance& balance);

  Log& log_;
  const Clock& clock_;
  Solver& solver_;
  std::vector<FieldDescription> fields_;
  double wave_frequency_;
  double stable_phase_;
  double round_off_;  ///< of a mean square

  std::vector<FieldEnergy> energies_ = std::vector<FieldEnergy>(fields_.size());
  /// The energies before the present step, if that is too long. No other step can run away.
  std::optional<std::vector<double>> energies_before_;
  bool has_warned_of_step_ = false;
};

}  // namespace whorl
