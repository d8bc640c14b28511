// This file stops a run that has become unstable, and warns of one that is under-resolved.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/time/clock.hpp"
#include "io/file/log.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// The monitor sees only numbers that all ranks share, so all ranks throw together. Whether a run
/// has blown up depends on its steps alone, and not on its outputs, its restarts or the wall clock.
class BlowUpMonitor {
 public:
  BlowUpMonitor(Log& log, const Problem& problem, const EquationDescription& equations,
                const Clock& clock, Solver& solver);

  /// The energy of each field's mean is left out of the test, because a large mean would hide the
  /// growth of the other modes. `carried` is what a checkpoint has saved. Collective.
  void start(const std::vector<double>& mean_energies,
             const std::map<std::string, double>& carried);
  /// Takes the energies of fields that the caller has changed as given.
  void note_edit(const std::vector<double>& mean_energies, const std::vector<double>& energies);
  void save(std::map<std::string, double>& carried) const;

  /// Warns if the coming step is too long for the scheme. `forced_cfl` is the CFL number of the
  /// speed that the forces could add in it. Collective.
  void before_step(double dt, double signal_rate, double forced_cfl);

  /// After a step that was too long, throws BlowUp if the energy budget fails: the energy gained
  /// that forcing and exchange do not explain exceeds half of the peak energy. Collective.
  void after_step(const Step& step);

  /// Throws BlowUp if a field is not finite. Warns if one is under-resolved.
  void inspect(const std::vector<Balance>& balances);

 private:
  /// The energy of one field.
  struct FieldEnergy {
    double of_mean = 0;
    double expected = 0;     ///< the last measured value, plus the budgets of the steps since
    double peak = 0;         ///< the peak, measured or expected
    double unexplained = 0;  ///< gained in too-long steps, beyond forcing and exchange
    double gradient_at_warning = 0;  ///< <|grad f|^2> at the last warning of under-resolution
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
  double phase_per_cell_;  ///< k dx at the cut-off
  double round_off_;       ///< the relative round-off in a mean square
  bool has_own_terms_;     ///< whether the deck has equations of its own
  bool is_round_;          ///< whether the retained modes fill a sphere

  std::vector<FieldEnergy> energies_ = std::vector<FieldEnergy>(fields_.size());
  /// The energies before the present step, measured only if it is too long to be surely stable.
  std::optional<std::vector<double>> energies_before_;
  bool has_warned_of_step_ = false;
};

}  // namespace whorl
