// These functions serve both checkpoints and snapshots, which all ranks write into one file. The
// root alone creates the file, so that the usual errors (no permission, no space) occur on one
// rank. Then all ranks fill it in, and read it back.
#pragma once

#include <functional>
#include <span>

#include "core/communicator.hpp"
#include "io/file/files.hpp"
#include "io/hdf5/hdf5.hpp"

namespace whorl::shared_file {

/// Calls `write` to make the file under a temporary name, and then renames it to `path`. All ranks
/// must call this. If either step fails, the temporary file is removed.
void write_whole(const Communicator& ranks, const Path& path,
                 const std::function<void(const Path& partial)>& write);

/// Creates a file, calls `describe` to write everything except the fields' values, and allocates
/// the disk blocks for those values.
void lay_out(const Path& path, const std::function<void(const hdf5::File&)>& describe);

/// Returns the contribution to a checksum of some 64-bit words, numbered from `first_word`.
/// Contributions can be added in any order. An incomplete last word is padded with zeros.
Hash checksum(Hash first_word, std::span<const std::byte> bytes);

}  // namespace whorl::shared_file
