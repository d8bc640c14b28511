// These functions maintain the XDMF file through which ParaView and VisIt open a sequence of
// snapshots, or of files of particles.
#pragma once

#include <string_view>
#include <vector>

#include "io/snapshot/snapshot.hpp"

namespace whorl::xdmf {

inline constexpr std::string_view beginning =
    "<?xml version=\"1.0\"?>\n<!-- A sequence of fields, as whorl lists it. -->\n";

/// Writes a new XDMF file that lists the readable `files`. They must be in a folder beside it.
void write(const Path& path, const std::vector<Path>& files);

/// Adds a snapshot to a file that `write` has made. The cost does not grow with the sequence.
void append(const Path& path, const Path& snapshot, const SnapshotHeader& header);
/// The same for a file of particles.
void append(const Path& path, const Path& particles);

}  // namespace whorl::xdmf
