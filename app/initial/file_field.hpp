// This file declares the deck's keys for an initial field or a force that is read from a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "io/deck/codecs.hpp"
#include "io/files.hpp"
#include "io/real_fields.hpp"

namespace whorl {

struct FileField {
  static constexpr const char* name = "file";

  Path path;
  double amplitude = 1;
  std::optional<AxisOrder> axes{};

  AxisOrder order() const { return axes.value_or(z_y_x); }

  static Choice<AxisOrder> orders() {
    return {{{"zyx", z_y_x},
             {"xyz", {0, 1, 2}},
             {"xzy", {0, 2, 1}},
             {"yxz", {1, 0, 2}},
             {"yzx", {1, 2, 0}},
             {"zxy", {2, 0, 1}}}};
  }

  void keys(auto& deck) {
    deck.required(
        path, "path",
        "a checkpoint, or an HDF5 file with real [z][y][x] datasets ux, uy, ...; any resolution",
        deck.input_path("path"));
    deck.optional(amplitude, "amplitude", "a factor on the file's values");
    deck.if_given(axes, "axes", "the order of the datasets' indices; zyx if not given", orders());
  }
};

/// The grid of a file's real fields. Empty for a checkpoint.
std::optional<Vec3<int>> grid_of(const FileField& term, const std::string& component);

/// Whether neither the deck nor the file, as one of whorl's own, says how it is indexed.
bool is_of_unknown_order(const FileField& term);

/// Throws BadInput unless the file opens and has the components. It reads no field.
void check_file(const FileField& term, const Grid& grid,
                const std::vector<std::string>& components);

}  // namespace whorl
