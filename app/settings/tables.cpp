#include "app/settings/tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace whorl {
namespace {

/// What a table needs in order to read its own keys.
struct TableKeys {
  const Section& output;
  const Grid& grid;
  bool is_on;
};

struct TableKind {
  const char* name;
  const char* contents;  ///< completes "how often NAME.csv gets ..." in the list of keys
  /// Reads any keys besides those of the schedule, and returns how to measure the table.
  Measurement (*read)(const TableKeys&);
  bool needs_real_space = false;
  Cadence default_cadence{};
  const char* first_columns = "step,time,";  ///< by which whorl recognises the file as its own
};

struct Points {
  using Point = Codec<Vec3<double>>;
  static constexpr std::size_t most = 1024;

  static std::string type() {
    return fmt::format("a list of 1 to {} points, each [x, y, z]", most);
  }

  static std::vector<Vec3<double>> read(const Value& value) {
    const auto* list = value.as<Value::List>();
    if (list == nullptr || list->empty()) throw Mismatch();
    if (list->front().as<Value::List>() == nullptr) return {Point::read(value)};
    if (list->size() > most) throw Mismatch();
    std::vector<Vec3<double>> points(list->size());
    std::ranges::transform(*list, points.begin(), Point::read);
    return points;
  }

  static Value write(const std::vector<Vec3<double>>& points) {
    Value::List list;
    for (const Vec3<double>& point : points) list.push_back(Point::write(point));
    return {list};
  }
};

/// For a table that has no keys of its own, and is one call of Diagnostics.
template <Columns (Diagnostics::*Measure)()>
Measurement without_keys(const TableKeys& /*keys*/) {
  return [](const TableSource& source) { return (source.diagnostics.*Measure)(); };
}

Measurement read_series(const TableKeys& /*keys*/) {
  return [](const TableSource& source) { return source.series(); };
}

Measurement read_spectra(const TableKeys& keys) {
  if (keys.is_on && has_too_many_shells(keys.grid)) {
    keys.output.blame(
        "spectra.every",
        "the box is too long and thin for spectra: they would have over a million shells");
  }
  return [](const TableSource& source) { return source.diagnostics.spectra(source.time); };
}

Measurement read_pdfs(const TableKeys& keys) {
  int bins = 256;
  keys.output.optional(bins, "pdfs.bins", "between a quantity's least and greatest value")
      .between(1, 1 << 14);
  return [bins](const TableSource& source) { return source.diagnostics.pdfs(bins); };
}

Measurement read_probes(const TableKeys& keys) {
  std::optional<std::vector<Vec3<double>>> points;
  keys.output.if_given(points, "probes.points", "where the probes are", Points{})
      .required_if(keys.is_on);
  return [points](const TableSource& source) { return source.diagnostics.probes(points.value()); };
}

/// Every table that a run can write, in the order of writing.
constexpr std::array table_kinds{
    TableKind{.name = "series",
              .contents = "box means",
              .read = read_series,
              .default_cadence = {Cadence::Unit::steps, 10},
              .first_columns = "step,time,dt,"},
    TableKind{.name = "spectra", .contents = "spectra, transfers and fluxes", .read = read_spectra},
    TableKind{.name = "statistics",
              .contents = "extrema, skewness and flatness",
              .read = without_keys<&Diagnostics::statistics>,
              .needs_real_space = true},
    TableKind{.name = "pdfs",
              .contents = "probability densities",
              .read = read_pdfs,
              .needs_real_space = true},
    TableKind{.name = "structure_functions",
              .contents = "moments of increments along x",
              .read = without_keys<&Diagnostics::structure_functions>,
              .needs_real_space = true},
    TableKind{.name = "profiles",
              .contents = "means over each plane of z",
              .read = without_keys<&Diagnostics::profiles>,
              .needs_real_space = true},
    TableKind{.name = "probes", .contents = "the fields at some points", .read = read_probes},
};

}  // namespace

bool has_too_many_shells(const Grid& grid) {
  return std::sqrt(grid.largest_k2()) / grid.shell_width() > 1e6;
}

std::vector<TableSettings> read_tables(const Section& output, const Grid& grid) {
  std::vector<TableSettings> tables;
  for (const TableKind& kind : table_kinds) {
    const Schedule schedule = read_schedule(
        output, kind.name, fmt::format("how often {}.csv gets {}", kind.name, kind.contents),
        kind.default_cadence);
    tables.push_back(
        {kind.name, schedule, kind.needs_real_space, kind.read({output, grid, schedule.is_on()})});
  }
  return tables;
}

RunDirectory run_directory(const Path& path) {
  std::vector<TableFile> tables;
  for (const TableKind& kind : table_kinds) tables.push_back({kind.name, kind.first_columns});
  return {path, tables};
}

}  // namespace whorl
