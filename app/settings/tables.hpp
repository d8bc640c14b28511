// This file declares the list of a run's CSV tables. A new table joins `table_kinds` in tables.cpp,
// and its keys, its schedule, its memory and the care of its file all follow from that entry.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "io/deck/schedule.hpp"
#include "io/run/run_directory.hpp"
#include "solver/diagnostics/diagnostics.hpp"

namespace whorl {

/// What a table's rows can be measured from, between two steps.
struct TableSource {
  Diagnostics& diagnostics;
  double time;
  std::function<Columns()> series;  ///< the box means and the energy budget
};

/// Returns a table's rows for the present step, without the columns `step` and `time`. Collective.
using Measurement = std::function<Columns(const TableSource&)>;

struct TableSettings {
  std::string name;  ///< the file is NAME.csv, and the keys are output.NAME.*
  Schedule schedule;
  bool needs_real_space;
  Measurement measure;
};

/// Whether a spectrum would have over a million shells.
bool has_too_many_shells(const Grid& grid);

/// Reads the keys of every table from [output]. Tables that are off are returned too.
std::vector<TableSettings> read_tables(const Section& output, const Grid& grid);

/// Returns the directory of a run at `path`, which knows every table that a run can write.
RunDirectory run_directory(const Path& path);

}  // namespace whorl
