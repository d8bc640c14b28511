// This file generates the XML that describes each snapshot's grid and fields, or a file's
// particles.
#include "io/snapshot/xdmf.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.hpp"
#include "core/format.hpp"
#include "io/snapshot/component_names.hpp"
#include "io/snapshot/particle_file.hpp"

namespace whorl::xdmf {
namespace {

constexpr std::string_view opening = R"(<Xdmf Version="2.0">
<Domain>
<Grid Name="whorl" GridType="Collection" CollectionType="Temporal">
)";
constexpr std::string_view closing = "</Grid>\n</Domain>\n</Xdmf>\n";

/// XDMF lists everything in z, y, x order.
template <class T>
std::string reversed(const Vec3<T>& values) {
  return fmt::format("{} {} {}", values[2], values[1], values[0]);
}

std::string geometry(const SnapshotHeader& header) {
  Vec3<double> origin{};
  Vec3<double> spacing{};
  for (int axis = 0; axis < 3; ++axis) {
    origin[axis] = header.coordinate(axis, header.window[axis].first);
    spacing[axis] = header.coordinate(axis, 1);
  }
  return fmt::format(R"(  <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
  <Geometry GeometryType="ORIGIN_DXDYDZ">
    <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
    <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
  </Geometry>
)",
                     reversed(header.shape()), reversed(origin), reversed(spacing));
}

/// Returns whether a name is safe to put in XML. A user may have added a dataset with any name.
bool is_plain(const std::string& name) {
  return std::ranges::all_of(
      name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
}

std::string attribute(const std::string& name, const char* type, const std::string& item) {
  return fmt::format(
      "  <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"Node\">\n    {}\n  </Attribute>\n",
      name, type, item);
}

/// Returns the XDMF attributes: a scalar for every component, and a vector for every vector field.
std::string attributes(const Path& snapshot, const SnapshotHeader& header) {
  const std::string shape = reversed(header.shape());
  const auto data = [&](const std::string& component) {
    return fmt::format(
        R"(<DataItem Format="HDF" NumberType="Float" Precision="{}" Dimensions="{}">{}/{}:/{}</DataItem>)",
        real_bytes(header.precision), shape, snapshot.parent_path().filename().string(),
        snapshot.filename().string(), component);
  };

  std::string text;
  for (const auto& [field, components] : fields_among(header.components)) {
    if (!is_plain(field)) continue;
    std::string parts;
    for (const std::string& component : components) {
      text += attribute(component, "Scalar", data(component));
      parts += "\n      " + data(component);
    }
    if (components.size() != 3) continue;
    text += attribute(
        field, "Vector",
        fmt::format(
            R"-(<DataItem ItemType="Function" Function="JOIN($0, $1, $2)" Dimensions="{} 3">{}
    </DataItem>)-",
            shape, parts));
  }
  return text;
}

std::string grid(const Path& snapshot, const SnapshotHeader& header) {
  return fmt::format(
      "<Grid Name=\"fields\" GridType=\"Uniform\">\n  <Time Value=\"{}\"/>\n{}{}</Grid>\n",
      header.time, geometry(header), attributes(snapshot, header));
}

std::string grid(const Path& file, const ParticleFileContents& contents) {
  const auto data = [&](const std::string& name) {
    return fmt::format(
        R"(<DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{}">{}/{}:/{}</DataItem>)",
        fmt::join(contents.shapes.at(name), " "), file.parent_path().filename().string(),
        file.filename().string(), name);
  };
  std::string text =
      fmt::format(R"(<Grid Name="particles" GridType="Uniform">
  <Time Value="{}"/>
  <Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1"/>
  <Geometry GeometryType="XYZ">
    {}
  </Geometry>
)",
                  contents.time, contents.shapes.at("position")[0], data("position"));
  constexpr std::array types{"Scalar", "Vector", "Tensor"};
  for (const auto& [name, shape] : contents.shapes) {
    if (name == "position" || !is_plain(name) || shape.size() > types.size()) continue;
    text += attribute(name, types.at(shape.size() - 1), data(name));
  }
  return text + "</Grid>\n";
}

/// Returns "" for a file that a viewer could not open either.
std::string grid(const Path& file) {
  try {
    if (const auto header = read_snapshot_header(file)) return grid(file, *header);
    if (const auto contents = read_particle_contents(file)) return grid(file, *contents);
  } catch (const Failure&) {
    return {};
  }
  return {};
}

}  // namespace

void write(const Path& path, const std::vector<Path>& files) {
  std::string grids;
  for (const Path& file : files) grids += grid(file);
  replace_file(path, fmt::format("{}{}{}{}", beginning, opening, grids, closing));
}

void append(const Path& path, const Path& snapshot, const SnapshotHeader& header) {
  replace_ending(path, closing, grid(snapshot, header) + std::string(closing));
}

void append(const Path& path, const Path& particles) {
  replace_ending(path, closing, grid(particles) + std::string(closing));
}

}  // namespace whorl::xdmf
