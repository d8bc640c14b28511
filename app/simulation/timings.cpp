#include "app/simulation/timings.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace whorl {

void Timings::count_output(const std::string& name, double seconds) {
  const auto output = std::ranges::find(outputs, name, &Output::name);
  if (output == outputs.end()) return outputs.push_back({name, seconds});
  output->later += seconds;
  ++output->count;
}

void Timings::report(Job& job, const Profile& profile, int stages) const {
  const double total = job.since_launch.seconds();
  double unexplained = total;
  const auto row = [&](std::string_view name, double seconds, const std::string& remark = "") {
    job.log.line("  {:<28} {:>10.2f} s {:>6.1f}%{}", name, seconds, 100 * seconds / total, remark);
    unexplained -= seconds;
  };

  job.log.line("\nwhere the time went");
  row("start-up", start_up);
  for (std::size_t phase = 0; phase < phase_names.size() && sampled_steps > 0; ++phase) {
    const double seconds = profile.seconds().at(phase);
    if (seconds > 0) row(phase_names.at(phase), seconds * steps / sampled_steps);
  }
  for (const Output& output : outputs) {
    const double each = 1000 * output.later / static_cast<double>(output.count - 1);
    row(output.name, output.first + output.later,
        output.count > 1 ? fmt::format("   {:.4g} ms each, after the first", each) : "");
  }
  row("progress rows", progress);
  row("checkpoints", checkpoints);
  row("everything else", std::max(unexplained, 0.0));
  row("total", total);
  if (step_count == 0) return;
  const double ms_per_step = 1000 * steps / static_cast<double>(step_count);
  job.log.line("{} at {:.4g} ms each, {:.4g} ms per stage", counted(step_count, "step"),
               ms_per_step, ms_per_step / stages);
}

}  // namespace whorl
