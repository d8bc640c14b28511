// This file writes a set of particles at one time. docs/particles.md describes the format.
#pragma once

#include <map>
#include <optional>

#include "core/communicator.hpp"
#include "core/streams.hpp"
#include "io/file/files.hpp"

namespace whorl {

struct ParticleFileHeader {
  std::string version;
  Index step;
  double time;
  double release_time;
  Vec3<double> length;  ///< of the box
  std::string deck;
};

/// The file gets its name only after it has been synced to disk and read back. Collective.
void write_particle_file(const Communicator& ranks, const Path& path,
                         const ParticleFileHeader& header, const std::vector<RowSource>& datasets);

struct ParticleFileContents {
  double time;
  std::map<std::string, std::vector<Index>> shapes;  ///< of the datasets that have a row each
};

/// Returns nothing for another kind of HDF5 file. Throws Failure if the file cannot be read.
std::optional<ParticleFileContents> read_particle_contents(const Path& path);

}  // namespace whorl
