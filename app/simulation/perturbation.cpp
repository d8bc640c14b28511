#include "app/simulation/perturbation.hpp"

#include <fcntl.h>

#include "core/error.hpp"
#include "core/format.hpp"

namespace whorl {

std::string describe_perturbation(const Deck& full_deck) {
  std::vector<std::string> keys;
  for (const auto& [key, entry] : full_deck.entries()) {
    if (!is_within(key, "perturb") || entry.value.as<Value::Table>() != nullptr) continue;
    const std::string value = to_text(entry.value);
    if (key.ends_with(".kind") && value == R"("none")") continue;
    keys.push_back(fmt::format("{} = {}", key, value));
  }
  return fmt::format("{}", fmt::join(keys, ", "));
}

Path keep_unperturbed(const RunDirectory& directory, Index step) {
  const Path checkpoint = directory.checkpoint(step);
  const std::string stem = "unperturbed-" + checkpoint.stem().string();
  Path kept = directory.path() / (stem + ".h5");
  for (int number = 2; std::filesystem::exists(kept); ++number) {
    if (is_same_file(kept, checkpoint)) return kept;  // left by a launch that was killed
    kept.replace_filename(fmt::format("{}-{}.h5", stem, number));
  }

  // A hard link costs no space. It fails where the checkpoints are on another disk, and on some
  // file systems.
  const Path partial = temporary_for(kept);
  std::error_code error;
  std::filesystem::remove(partial, error);
  std::filesystem::create_hard_link(std::filesystem::canonical(checkpoint), partial, error);
  if (error) std::filesystem::copy_file(checkpoint, partial, error);
  if (error) {
    throw Failure("cannot keep the unperturbed checkpoint as {}: {}", kept.string(),
                  error.message());
  }
  File(partial, O_RDONLY).sync();
  move_into_place(partial, kept);
  return kept;
}

}  // namespace whorl
