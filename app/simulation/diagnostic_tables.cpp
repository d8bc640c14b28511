#include "app/simulation/diagnostic_tables.hpp"

#include <cmath>

namespace whorl {

DiagnosticTables::DiagnosticTables(Job& job, const Settings& settings, const LockedDirectory& lock,
                                   Integrator& integrator)
    : job_(job), settings_(settings), lock_(lock), integrator_(integrator) {
  for (const DiagnosticSettings& diagnostic : settings.output.diagnostics) {
    job.ranks.on_root([&] { lock.directory().check_writable("diagnostics/" + diagnostic.name); });
    tables_.emplace_back(lock.directory().diagnostic_table(diagnostic.name), job.log);
  }
}

void DiagnosticTables::write(const std::vector<int>& places) {
  const std::vector<DiagnosticSettings>& all = settings_.output.diagnostics;
  std::vector<int> numbers(places.size());
  std::ranges::transform(places, numbers.begin(), [&](int place) { return all[place].number; });
  const Clock& clock = integrator_.clock();
  const std::vector<Measured> results = integrator_.formulas().measure(numbers, clock.time());

  for (auto result = results.begin(); const int place : places) {
    warn_if_undefined(place, *result);
    const Columns& rows = (result++)->rows;
    const Columns times{{"time"}, {std::vector(rows.rows(), clock.time())}};
    lock_.write([&] {
      make_directories(lock_.directory().diagnostic_table(all[place].name).parent_path());
      tables_[place].add(clock.step(), join(times, rows));
    });
  }
}

void DiagnosticTables::warn_if_undefined(int place, const Measured& measured) {
  const DiagnosticSettings& diagnostic = settings_.output.diagnostics[place];
  const bool is_spectrum = settings_.problem.diagnostics->diagnostics()[diagnostic.number].kind ==
                           Diagnostic::Kind::spectrum;
  const bool is_spoilt =
      is_spectrum && !std::ranges::all_of(measured.rows.column("density"),
                                          [](double value) { return std::isfinite(value); });
  if ((measured.undefined_points == 0 && !is_spoilt) || !have_warned_.insert(place).second) return;
  job_.log.line(
      "warning: at step {}, a formula of diagnostics.{} is not finite at {}; this is not reported "
      "again",
      integrator_.clock().step(), diagnostic.name,
      is_spoilt ? "some points, so its spectrum is left empty"
                : fmt::format("{:.0f} of {} points, which are left out", measured.undefined_points,
                              settings_.problem.grid.points()));
}

void DiagnosticTables::sync() {
  for (Table& table : tables_) table.sync();
}

}  // namespace whorl
