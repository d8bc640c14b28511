#include "app/fields/references.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/fields/terms.hpp"
#include "app/settings/settings.hpp"
#include "core/text.hpp"
#include "io/field_file/file_format.hpp"
#include "io/snapshot/snapshot.hpp"
#include "solver/stepping/force_tables.hpp"

namespace whorl {
namespace {

/// Returns the time that a run is sure to reach. With time.steps it may finish before time.end.
double sure_end(double now, const TimeSettings& time) {
  return time.end && !time.steps ? std::max(*time.end, now) : now;
}

/// Returns whether a run on the grid `other` retains all modes in the band.
bool retains_band(const Grid& other, const Grid& grid, const NudgingTerm& term) {
  return other.retains_all_of(grid) || other.retains(cut_within(grid, term.reach())) ||
         term.band.hi <= other.k_max();
}

/// Returns the grid of the run that wrote a file, or nothing if that was another program.
std::optional<Grid> grid_of_writer(const Path& path) {
  if (!is_written_by_whorl(path)) return std::nullopt;
  if (is_checkpoint(path)) return Checkpoint(path).header().grid;
  const Deck deck(read_snapshot_header(path).value().deck, path.string());
  return read_stored_settings(deck).problem.grid;
}

/// Warns if the band has modes beyond the file's points, or beyond the cut-off of its own run.
void note_coarse_file(Log& log, const Target& target, const NudgingTerm& term,
                      const FileField& file) {
  std::optional<Vec3<int>> n = grid_of(file, target.grid, target.components);
  const Vec3<int> cut = cut_within(target.grid, term.reach());
  if (!n || (2 * cut[0] < (*n)[0] && 2 * cut[1] < (*n)[1] && 2 * cut[2] < (*n)[2])) {
    const std::optional<Grid> writer = grid_of_writer(file.paths.front());
    if (!writer || retains_band(*writer, target.grid, term)) return;
    n = writer->n;
  }
  log.line(
      "warning: the band of {} has modes that the {} points of its reference lack, and they are "
      "nudged towards zero; narrow it with {}.band",
      target.name, dimensions(*n), target.name);
}

/// Warns if a restart on a finer grid brings modes into the band that the saved reference lacks.
void note_coarse_copy(Log& log, const Target& target, const NudgingTerm& term,
                      const SavedForces& saved) {
  if (!saved.is_checkpoint() || retains_band(saved.grid(), target.grid, term)) return;
  log.line(
      "warning: the copy of {} has only the modes of the checkpoint's grid, and the others in its "
      "band are nudged towards zero",
      target.name);
}

/// Warns if the reference, which is in `target`, has another mean than the field. `energy` is that
/// of both. Collective.
void note_other_mean(Log& log, const Target& target, const FieldDescription& field, double energy) {
  const ModeStore& state = target.solver.state();
  double gap = 0;
  double own = 0;
  if (state.layout().mx.contains(0) && state.layout().my.contains(0)) {
    std::vector<Complex<double>> room;
    const ModeBlock row = ModeBlock::around(state.layout(), {}, room);
    for (int i = 0; i < field.size(); ++i) {
      state.get(field.first_component + i, row);
      const Complex<double> mean = row.at({});
      state.get(target.first_component + i, row);
      gap += inner(row.at({}) - mean, row.at({}) - mean);
      own += inner(mean, mean);
    }
  }
  if (!target.ranks.any(gap > 1e-8 * (energy + own))) return;
  log.line(
      "warning: the mean of {} differs from that of its reference by {:.3g}, and no force acts on "
      "the mean; give initial.{} the same one",
      field.name, std::sqrt(target.ranks.sum(gap)), field.name);
}

}  // namespace

void check_reference_runs(const Problem& problem, const Forces& forces, double now,
                          const TimeSettings& time, const Path& own_directory) {
  for (const FieldForce& force : list_forces(problem, forces)) {
    const auto* term = std::get_if<NudgingTerm>(force.term);
    if (term == nullptr || !term->names_a_run()) continue;
    const std::vector<ReferenceRun::Snapshot> needed =
        ReferenceRun(force, problem.grid, own_directory).covering(now, sure_end(now, time));
    check_file(in_snapshot(*term, needed.front().path), problem.grid, force.description.components);
  }
}

References::References(const Problem& problem, const Forces& forces, Path own_directory,
                       Solver& solver)
    : problem_(problem), own_directory_(std::move(own_directory)), solver_(solver) {
  for (int number = 0; const FieldForce& force : list_forces(problem, forces)) {
    if (std::holds_alternative<NudgingTerm>(*force.term)) references_.push_back({number, force});
    ++number;
  }
}

void References::start(Job& job, const SavedForces& saved, double now, const TimeSettings& time) {
  for (Reference& reference : references_) {
    reference.loaded.clear();
    reference.is_run = reference.force.follows_a_run(job.ranks, saved);
    if (!reference.is_run) {
      load(job, reference, reference.term().reference, saved, 0, true);
      continue;
    }
    const auto around_now = [&](const ReferenceRun& run) {
      run.covering(now, sure_end(now, time));
      return run.covering(now, now);
    };
    hold(job, reference, around_now, true);
  }
}

std::string References::Reference::carried_name(const char* quantity) const {
  return fmt::format("reference_{}_{}", number, quantity);
}

void References::save(std::map<std::string, double>& carried) const {
  for (const Reference& reference : references_) {
    if (!reference.is_run || reference.loaded.empty()) continue;
    carried[reference.carried_name("time")] = reference.loaded.back().time;
    carried[reference.carried_name("energy")] = reference.loaded.back().energy;
  }
}

void References::warn_if_replaced(Log& log, const std::map<std::string, double>& carried) const {
  constexpr double round_off = 1e-5;  // which allows for single precision on other ranks
  for (const Reference& reference : references_) {
    const auto time = carried.find(reference.carried_name("time"));
    const auto energy = carried.find(reference.carried_name("energy"));
    if (time == carried.end() || energy == carried.end()) continue;
    const Loaded& latest = reference.loaded.back();
    if (latest.time != time->second) continue;
    if (std::abs(latest.energy - energy->second) <= round_off * energy->second) continue;
    log.line(
        "warning: the reference of {} is not the one that the run has followed so far: {} has an "
        "energy of {:.6g} in the band, and it had {:.6g}",
        reference.force.key(), latest.path.string(), latest.energy, energy->second);
  }
}

std::optional<double> References::prepare_step(Job& job, double now) {
  std::optional<double> next;
  for (Reference& reference : references_) {
    if (!reference.is_run) continue;
    const double later = reference.loaded.back().time;
    const double interval = later - reference.loaded.front().time;
    if (interval == 0 || later - now <= snapshot_slack(later, interval)) {
      hold(job, reference, [&](const ReferenceRun& run) { return run.ahead_of(now); }, false);
    }
    next = std::min(reference.loaded.back().time, next.value_or(reference.loaded.back().time));
  }
  return next;
}

/// The snapshots are listed again only if the old list will not do, as when the reference run is
/// still going.
void References::hold(Job& job, Reference& reference, const Choice& choose, bool has_notes) {
  std::vector<ReferenceRun::Snapshot> chosen(1);
  job.ranks.on_root([&] {
    try {
      if (reference.run) chosen = choose(*reference.run);
    } catch (const BadInput&) {
      reference.run.reset();
    }
    if (reference.run) return;
    chosen = choose(reference.run.emplace(reference.force, problem_.grid, own_directory_));
  });
  for (const ReferenceRun::Snapshot& snapshot : {chosen.front(), chosen.back()}) {
    const Path path = job.ranks.first_text(snapshot.path.string());
    if (!reference.loaded.empty() && reference.loaded.back().path == path) continue;
    double time = snapshot.time.value_or(0);
    job.ranks.broadcast({&time, 1});
    load(job, reference, in_snapshot(reference.term(), path), SavedForces(nullptr), time,
         std::exchange(has_notes, false));
  }
}

void References::load(Job& job, Reference& reference, const FileField& file,
                      const SavedForces& saved, double time, bool has_notes) {
  const FieldForce& force = reference.force;
  const ScratchComponents scratch = solver_.borrow_scratch(force.description.size());
  const Target target{
      job.ranks,      problem_.grid, solver_, force.key(), force.description.components,
      scratch.first()};
  if (force.is_in(saved)) {
    force.add_saved(job.log, saved, target);
    note_coarse_copy(job.log, target, reference.term(), saved);
  } else {
    const Truncated read = add_term(target, file);
    if (!std::isfinite(read.sampled)) throw BadInput("{} is too large", target.name);
    if (has_notes) {
      log_remarks(job.log, target, file);
      job.ranks.on_root([&] { note_coarse_file(job.log, target, reference.term(), file); });
      note_other_mean(job.log, target, force.description,
                      read.sampled + solver_.energies()[force.field]);
    }
  }
  const double energy = solver_.push_reference(reference.number, scratch.first(), time);
  reference.loaded.push_back({file.paths.front(), time, energy});
  if (reference.loaded.size() > 2) reference.loaded.pop_front();
}

std::vector<ForceStrength> References::strengths() const {
  std::vector<ForceStrength> strengths;
  for (const Reference& reference : references_) {
    const auto rms = [&reference](double /*time*/) {
      return std::sqrt(2 * std::ranges::max(reference.loaded, {}, &Loaded::energy).energy);
    };
    strengths.push_back(
        {.effect = reference.force.effect(), .rms = reference.term().rate, .envelope = rms});
  }
  return strengths;
}

}  // namespace whorl
