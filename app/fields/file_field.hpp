// This file declares the deck's keys for an initial field or a force that is read from a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "io/field_file/source.hpp"
#include "io/file/log.hpp"

namespace whorl {

struct FileField : FieldSource {
  static constexpr const char* name = "file";

  double amplitude = 1;

  void keys(auto& deck) {
    FieldSource::keys(deck);
    deck.optional(amplitude, "amplitude", "a factor on the file's values");
  }

  /// Returns all that the field depends on but its amplitude. Checkpoints store a force under a
  /// hash of this text, so for a given deck it must never change.
  std::string identity() const;
};

// These work on one rank alone. `components` are those of the field that the term is added to.

/// Returns the grid of a file's real fields, and nothing for a checkpoint.
std::optional<Vec3<int>> grid_of(const FileField& term, const Grid& grid,
                                 const std::vector<std::string>& components);

/// Throws BadInput unless the files hold the field as the keys describe it. It reads only a few
/// values. Returns notes on how they were understood.
std::vector<std::string> check_file(const FileField& term, const Grid& grid,
                                    const std::vector<std::string>& components);

/// If neither the deck nor the file says in what order its indices are, this logs how to give
/// another. `table` is the term's table in the deck.
void suggest_other_axes(Log& log, const FileField& term, const Grid& grid,
                        const std::vector<std::string>& components, const std::string& table);

}  // namespace whorl
