#include "app/run/progress.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace whorl {
namespace {

constexpr double seconds_between_rows = 2;
constexpr int rows_between_headings = 40;
constexpr std::string_view columns = "{:>9} {:>11} {:>10} {:>13} {:>9} {:>9} {:>12}";

std::string number(double value, int digits) {
  return std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "-";
}

/// Six digits, or as many more as it takes to tell apart times that differ by `interval`.
int digits_of_time(double time, double interval) {
  constexpr double most = 15;
  if (!(interval > 0)) return most;
  return static_cast<int>(std::clamp(std::log10(std::abs(time) / interval) + 3, 6.0, most));
}

}  // namespace

bool Progress::is_due(const Moment& now) const {
  return now.wall - last_.wall >= seconds_between_rows;
}

void Progress::count_step(double seconds) { stepping_seconds_ += seconds; }

void Progress::report(Integrator& integrator, const Moment& now) {
  const Columns& row = integrator.series();
  const EquationDescription& equations = integrator.equations();
  const FieldDescription& shown =
      equations.has_velocity() ? equations.velocity() : equations.fields.front();
  const double undefined = std::nan("");
  const double steps = rows_ > 0 ? static_cast<double>(now.step - last_.step) : undefined;
  const double seconds_left = integrator.clock().steps_left() * (now.wall - last_.wall) / steps;
  const double ms_per_step = 1000 * stepping_seconds_ / steps;
  const int time_digits = digits_of_time(now.time, rows_ > 0 ? now.time - last_.time : row["dt"]);

  if (rows_++ % rows_between_headings == 0) {
    log_.line("");
    log_.line(columns, "step", "time", "dt", "energy", "kmax*eta", "ms/step", "time left");
  }
  log_.line(columns, now.step, number(now.time, time_digits), number(row["dt"], 4),
            number(row[shown.energy_name()], 7),
            number(equations.has_velocity() ? row["kmax_eta"] : undefined, 3),
            number(ms_per_step, ms_per_step < 1000 ? 3 : 6),
            std::isfinite(seconds_left) ? readable_duration(seconds_left) : "-");
  last_ = now;
  stepping_seconds_ = 0;
}

}  // namespace whorl
