#include "app/fields/field_force.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// Returns all that a field from a file depends on, except its amplitude.
std::string file_identity(const FileField& file) {
  std::string text = file.files();
  for (const auto& [key, value] : file.layout_keys()) {
    const std::string order = file.axes.value_or("");
    if (key != "axes" || !std::ranges::is_permutation(order, std::string_view("xyz"))) {
      text += fmt::format("\n{} = {}", key, to_text(value));
    } else if (order != "zyx") {  // Release 0.1 wrote an order as the numbers of its axes.
      text += dimensions({order[0] - 'x', order[1] - 'x', order[2] - 'x'});
    }
  }
  return text;
}

/// Returns all that a force's stored data depend on, or "" if it stores none. A checkpoint names
/// the data by a hash of this text, so that a changed force does not load those of the old one. For
/// a given deck the text must therefore never change.
std::string identity_of(const ForceTerm& term) {
  if (const auto* file = std::get_if<Enveloped<FileField>>(&term)) return file_identity(*file);
  if (const auto* law = std::get_if<NudgingTerm>(&term)) {
    return fmt::format("nudging {} {} {} {} {} {} {} {}", law->band.lo, law->band.hi,
                       law->band_perp.lo, law->band_perp.hi, law->band_z.lo, law->band_z.hi,
                       law->reference.amplitude, file_identity(law->reference));
  }
  const auto* law = std::get_if<Stochastic>(&term);
  if (law == nullptr || law->is_white()) return {};
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {}", law->power, law->band.lo, law->band.hi,
                     law->band_perp.lo, law->band_perp.hi, law->band_z.lo, law->band_z.hi,
                     law->polarisation.axes.bits, law->polarisation.helicity, law->correlation_time,
                     law->seed) +
         (law->interval > 0 ? fmt::format(" {}", law->interval) : "");
}

}  // namespace

void FieldForce::add_saved(Log& log, const SavedForces& saved, const Target& target) const {
  if (saved.is_checkpoint()) {
    log.line(
        "note: {} is the copy in the checkpoint{}; give its file another name to have that read",
        target.name,
        saved.grid().retains_all_of(target.grid) ? "" : ", with only the modes of that grid");
  }
  for (int i = 0; i < description.size(); ++i) {
    target.add_modes(i,
                     [&](const ModeBlock& block) { saved.get(target.ranks, datasets[i], block); });
  }
}

bool FieldForce::follows_a_run(const Communicator& ranks, const SavedForces& saved) const {
  const auto* nudging = std::get_if<NudgingTerm>(term);
  return nudging != nullptr && !is_in(saved) &&
         ranks.any(ranks.is_root() && nudging->names_a_run());
}

ForceStrength::Effect FieldForce::effect() const {
  if (description.accelerates) return ForceStrength::Effect::acceleration;
  return description.is_vector() ? ForceStrength::Effect::speed : ForceStrength::Effect::none;
}

std::vector<FieldForce> list_forces(const Problem& problem, const Forces& forces) {
  std::vector<FieldForce> list;
  const std::vector<FieldDescription> fields = describe_equations(problem).fields;
  for (int field = 0; field < std::ssize(fields); ++field) {
    const auto terms = forces.find(fields[field].name);
    if (terms == forces.end()) continue;
    std::map<std::string, int> repeats;
    for (const ForceTerm& term : terms->second) {
      if (std::holds_alternative<NoField>(term)) continue;
      list.push_back({field, fields[field], &term, {}});
      const std::string identity = identity_of(term);
      if (identity.empty()) continue;
      const Hash hash = hash_of(hash_of_text(identity), repeats[identity]++);
      for (const std::string& component : fields[field].components) {
        list.back().datasets.push_back(fmt::format("forcing/{}-{:016x}", component, hash));
      }
    }
  }
  return list;
}

}  // namespace whorl
