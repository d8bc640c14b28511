// This file writes and reads a checkpoint's header, and maps modes to their places in the file.
#include "io/checkpoint/format.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "io/hdf5/shared_file.hpp"

namespace whorl::checkpoint_format {
namespace {

const std::string format_name = "whorl-checkpoint";

/// Returns the file indices of the negative, or the non-negative, modes among the indices `stored`
/// of `band`: the first of them and their number. They are `band.step` apart. The file's axis holds
/// the modes up to `cut`.
Range places(const Band& band, Range stored, bool negative, int cut) {
  const Band whole = Band::up_to(cut);
  Range found{0, 0};
  for (int i = stored.first; i < stored.end(); ++i) {
    const int m = band.mode(i);
    if ((m < 0) != negative || !whole.contains(m)) continue;
    if (found.count++ == 0) found.first = whole.index(m);
  }
  return found;
}

/// Writes text with a checksum. HDF5 has checksums for its metadata and attributes, but not for the
/// contents of a dataset.
void write_text(const hdf5::Group& group, const std::string& name, const std::string& text) {
  group.create_text(name, text).set("checksum", hash_of_text(text));
}

std::string read_text(const hdf5::Group& group, const std::string& name) {
  const hdf5::Dataset dataset = group.dataset(name);
  std::string text = dataset.contents();
  if (hash_of_text(text) != dataset.number<Hash>("checksum")) {
    throw Failure("its {} does not match its checksum", name);
  }
  return text;
}

std::string path_of(const std::string& name) {
  return name.starts_with("forcing/") ? name : "spectral/" + name;
}

Grid read_grid(const hdf5::File& file) {
  const auto n = file.numbers<Index, 3>("n");
  const auto length = file.numbers<double, 3>("length");
  for (int axis = 0; axis < 3; ++axis) {
    if (n[axis] < 1 || n[axis] > Grid::longest_axis || !(length[axis] > 0)) {
      throw Failure("its grid size or box length is invalid");
    }
  }
  for (const Truncation truncation : truncations) {
    if (file.text("dealias") == name_of(truncation)) return {convert<int>(n), length, truncation};
  }
  throw Failure("its dealiasing is unknown");
}

void write_sets(const hdf5::File& file, const std::map<std::string, StoredSet>& sets) {
  if (sets.empty()) return;
  const hdf5::Group particles = file.create_group("particles");
  for (const auto& [name, set] : sets) {
    const hdf5::Group group = particles.create_group(name);
    group.set("origin", set.origin);
    for (const auto& [attribute, value] : set.carried) group.set(attribute, value);
  }
}

StoredSet read_set(const hdf5::Group& group) {
  const std::vector<hsize_t> shape = group.dataset("position").extent();
  const auto has_that_shape = [&](const std::string& array) {
    return group.dataset(array).extent() == shape;
  };
  if (shape.size() != 2 || shape[0] > std::numeric_limits<int>::max() || shape[1] != 3 ||
      !std::ranges::all_of(group.datasets(), has_that_shape)) {
    throw Failure("the arrays of its {} are not vectors of one length", group.name());
  }
  StoredSet set{static_cast<int>(shape[0]), group.text("origin"), group.datasets(), {}};
  for (const std::string& name : group.attributes()) {
    if (name != "origin") set.carried[name] = group.number<double>(name);
  }
  return set;
}

}  // namespace

hdf5::Shape shape_of(Vec3<int> cut) {
  return convert<hsize_t>(Vec3<int>{2 * cut[2] + 1, 2 * cut[1] + 1, cut[0] + 1});
}

Vec3<int> cut_of(hdf5::Shape shape) {
  return convert<int>(hdf5::Shape{shape[2] - 1, shape[1] / 2, shape[0] / 2});
}

std::array<hdf5::Box, 4> boxes_of(const ModeBlock& block, Vec3<int> cut) {
  const Layout& layout = block.layout;
  const Range x{layout.mx.first, std::clamp(cut[0] + 1 - layout.mx.first, 0, layout.mx.count)};
  std::array<hdf5::Box, 4> boxes{};
  for (int i = 0; i < 4; ++i) {
    const Range z = places(layout.mz, block.planes, i / 2 == 1, cut[2]);
    const Range y = places(layout.my, block.rows, i % 2 == 1, cut[1]);
    boxes.at(i) = hdf5::Box::of(z, y, x);
    boxes.at(i).stride[1] = layout.my.step;
  }
  return boxes;
}

Hash Run::checksum() const { return shared_file::checksum(2 * first, std::as_bytes(values)); }

std::vector<Run> runs_of(const ModeBlock& block) {
  const hdf5::Shape shape = shape_of(block.layout.cut);
  const Band my = Band::up_to(block.layout.cut[1]);
  std::vector<Run> runs;
  block.for_each_row([&](Vec3<int> m, std::span<const Complex<double>> row) {
    const hsize_t first =
        (block.layout.mz.index(m[2]) * shape[1] + my.index(m[1])) * shape[2] + m[0];
    if (runs.empty() || runs.back().first + runs.back().values.size() != first) {
      runs.push_back({first, row});
    } else {
      runs.back().values = {runs.back().values.data(), runs.back().values.size() + row.size()};
    }
  });
  return runs;
}

void write_header(const hdf5::File& file, const CheckpointHeader& header,
                  const std::vector<StoredField>& fields) {
  file.set("format", format_name);
  file.set("format_version", version);
  file.set("whorl_version", header.version);
  file.set("step", header.step);
  file.set("time", header.time);
  const Vec3<Index> n = convert<Index>(header.grid.n);
  file.set("n", n);
  file.set("length", header.grid.length);
  file.set("dealias", name_of(header.grid.truncation));
  file.set("permanent", Index{header.permanent ? 1 : 0});
  write_text(file, "deck", header.deck);
  write_text(file, "history", header.history);

  const hdf5::Group carried = file.create_group("carried");
  for (const auto& [name, value] : header.carried) carried.set(name, value);
  write_sets(file, header.particles);

  file.create_group("spectral");
  if (fields.size() > header.components.size()) file.create_group("forcing");
  for (const StoredField& stored : fields) {
    file.create_complex(path_of(stored.name), shape_of(stored.store->layout().cut),
                        header.precision)
        .set("checksum", Hash{0});
  }
}

std::optional<Index> version_of(const hdf5::File& file) {
  if (!file.has_attribute("format") || file.text("format") != format_name) return std::nullopt;
  return file.number<Index>("format_version");
}

CheckpointHeader read_header(const hdf5::File& file) {
  CheckpointHeader header{file.text("whorl_version"),
                          read_grid(file),
                          {},
                          file.group("spectral").datasets(),
                          file.number<Index>("step"),
                          file.number<double>("time"),
                          {},
                          read_text(file, "deck"),
                          read_text(file, "history"),
                          file.number<Index>("permanent") != 0};
  const hdf5::Group carried = file.group("carried");
  for (const std::string& name : carried.attributes()) {
    header.carried[name] = carried.number<double>(name);
  }
  if (file.has("particles")) {
    for (const hdf5::Link& set : file.group("particles").links()) {
      header.particles[set.name] = read_set(file.group("particles/" + set.name));
    }
  }

  if (header.step < 0 || !std::isfinite(header.time)) {
    throw Failure("its step is negative or its time is not finite");
  }
  if (header.components.empty()) throw Failure("it holds no field");
  for (const std::string& component : header.components) {
    const hdf5::Dataset dataset = field(file, component);
    if (dataset.is_real_field() || dataset.shape() != shape_of(header.grid.cut())) {
      throw Failure("its field {} does not fit its grid", component);
    }
    header.precision = dataset.precision();
  }
  return header;
}

std::vector<std::string> force_tables(const hdf5::File& file) {
  if (!file.has("forcing")) return {};
  std::vector<std::string> names = file.group("forcing").datasets();
  for (std::string& name : names) name.insert(0, "forcing/");
  return names;
}

hdf5::Dataset field(const hdf5::File& file, const std::string& component) {
  return file.dataset(path_of(component));
}

}  // namespace whorl::checkpoint_format
