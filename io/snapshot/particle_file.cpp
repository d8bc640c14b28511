#include "io/snapshot/particle_file.hpp"

#include "core/error.hpp"
#include "io/hdf5/shared_file.hpp"
#include "io/hdf5/shared_rows.hpp"

namespace whorl {
namespace {

const std::string particle_format = "whorl-particles";
constexpr Index particle_format_version = 1;

void describe_particles(const hdf5::File& file, const ParticleFileHeader& header) {
  file.set("format", particle_format);
  file.set("format_version", particle_format_version);
  file.set("whorl_version", header.version);
  file.set("step", header.step);
  file.set("time", header.time);
  file.set("release_time", header.release_time);
  file.set("length", header.length);
  file.create_text("deck", header.deck);
}

void read_rows_back(const Communicator& ranks, const Path& path,
                    const std::vector<RowSource>& datasets) {
  std::optional<hdf5::File> file;
  ranks.together([&] { file = hdf5::File::open_to_read(path); });
  for (const RowSource& source : datasets) {
    shared_file::RowChecksum sum;
    ranks.together(
        [&] { sum = shared_file::RowChecksum::read(ranks, file->dataset(source.path)); });
    if (!sum.matches(ranks)) {
      throw Failure("it did not read back as written, so the disk may be full");
    }
  }
}

}  // namespace

void write_particle_file(const Communicator& ranks, const Path& path,
                         const ParticleFileHeader& header, const std::vector<RowSource>& datasets) {
  try {
    shared_file::write_whole(ranks, path, [&](const Path& partial) {
      ranks.on_root([&] {
        shared_file::lay_out(partial, [&](const hdf5::File& file) {
          describe_particles(file, header);
          shared_file::create_rows(file, datasets);
        });
      });
      shared_file::write_rows(ranks, partial, datasets);
      read_rows_back(ranks, partial, datasets);
    });
  } catch (const Error& error) {
    throw Failure("{} could not be written: {}", path.string(), error.what());
  }
}

std::optional<ParticleFileContents> read_particle_contents(const Path& path) {
  const hdf5::File file = hdf5::File::open_to_read(path);
  if (file.text_if_any("format") != particle_format) return std::nullopt;
  ParticleFileContents contents{file.number<double>("time"), {}};
  const std::vector<hsize_t> positions = file.dataset("position").extent();
  if (positions.size() != 2) throw Failure("its positions are not a table");
  for (const std::string& name : file.datasets()) {
    const std::vector<hsize_t> shape = file.dataset(name).extent();
    if (!shape.empty() && shape[0] == positions[0]) {
      contents.shapes[name].assign(shape.begin(), shape.end());
    }
  }
  return contents;
}

}  // namespace whorl
