// These functions maintain the XDMF file through which ParaView and VisIt open a sequence of
// snapshots.
#pragma once

#include <string_view>
#include <vector>

#include "io/snapshot/snapshot.hpp"

namespace whorl::xdmf {

inline constexpr std::string_view beginning =
    "<?xml version=\"1.0\"?>\n<!-- A sequence of fields, as whorl lists it. -->\n";

/// Writes a new XDMF file that lists the readable `snapshots`. They must be in a folder beside it.
void write(const Path& path, const std::vector<Path>& snapshots);

/// Adds a snapshot to a file that `write` has made. The cost does not grow with the sequence.
void append(const Path& path, const Path& snapshot, const SnapshotHeader& header);

}  // namespace whorl::xdmf
