// The XDMF file through which ParaView and VisIt open a sequence of snapshots.
#pragma once

#include <string_view>
#include <vector>

#include "io/snapshot/snapshot.hpp"

namespace whorl::xdmf {

inline constexpr std::string_view beginning =
    "<?xml version=\"1.0\"?>\n<!-- A sequence of fields, as whorl lists it. -->\n";

/// Writes it afresh, for those of `snapshots` that can be read. They lie in a folder beside it.
void write(const Path& path, const std::vector<Path>& snapshots);

/// Adds one to a file that `write` has begun, at a cost that does not grow with the sequence.
void append(const Path& path, const Path& snapshot, const SnapshotHeader& header);

}  // namespace whorl::xdmf
