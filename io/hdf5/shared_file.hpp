// What checkpoints and snapshots have in common. The root alone lays the file out, so that the
// usual faults (no permission, no space) meet one rank. Then all ranks fill it in, and read it
// back.
#pragma once

#include <functional>
#include <span>

#include "core/communicator.hpp"
#include "io/file/files.hpp"
#include "io/hdf5/hdf5.hpp"

namespace whorl::shared_file {

/// Lets `write` make the file under another name, and then gives it its own. Collective. If either
/// fails, nothing is left.
void write_whole(const Communicator& ranks, const Path& path,
                 const std::function<void(const Path& partial)>& write);

/// Creates a file, lets `describe` put in all but the values of its fields, and claims the disk
/// blocks for those.
void lay_out(const Path& path, const std::function<void(const hdf5::File&)>& describe);

/// The part of a checksum that is due to some 64-bit words, numbered from `first_word`. Parts add
/// up in any order. A last word that is short is filled up with zeros.
Hash checksum(Hash first_word, std::span<const std::byte> bytes);

}  // namespace whorl::shared_file
