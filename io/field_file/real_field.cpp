// This file finds the arrays that hold a field's components, and checks that they fit together.
#include "io/field_file/real_field.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/format.hpp"
#include "io/field_file/binary_array.hpp"
#include "io/field_file/endpoint.hpp"
#include "io/field_file/file_format.hpp"
#include "io/field_file/hdf5_array.hpp"
#include "io/snapshot/component_names.hpp"

namespace whorl {
namespace {

/// Returns the list's item for a component. A list of one item applies to every component.
template <class T>
const T& item_for(const std::vector<T>& items, std::size_t component) {
  return items[items.size() == 1 ? 0 : component];
}

/// Returns how many arrays the lists in `path` and `dataset` name.
std::size_t arrays_listed(const FieldSource& source) {
  const std::size_t datasets = source.datasets ? source.datasets->size() : 1;
  if (datasets > 1 && source.paths.size() > 1 && datasets != source.paths.size()) {
    throw Failure(
        "`path` lists {} files, and `dataset` {} names; each needs one for each component",
        source.paths.size(), datasets);
  }
  return std::max(datasets, source.paths.size());
}

[[noreturn]] void refuse_missing_dataset(const Path& path, const std::string& name, int components,
                                         bool is_default) {
  const Hdf5Contents contents(path);
  throw Failure(
      "{} has no real {}dataset {}; it has {}\nname the field's arrays with `dataset`, as in "
      "dataset = {}, and say what each index runs along with `axes`, as in axes = \"zyx\" or "
      "\"tzyxc\"",
      path.string(), is_default ? "[z][y][x] " : "", name, contents.listing(),
      contents.example_of_dataset(components));
}

/// Opens the array that `path` and `dataset` name for one component, or for all of them.
std::shared_ptr<StoredArray> open_listed(const FieldSource& source, FileFormat format,
                                         std::size_t number, int components) {
  const Path& path = item_for(source.paths, number);
  if (format == FileFormat::npy) return open_npy(path);
  if (format == FileFormat::raw) return open_raw(path, source.shape.value(), source.type.value());
  const std::string& name = item_for(source.datasets.value(), number);
  if (Hdf5Contents(path).rank_of(name) == 0) refuse_missing_dataset(path, name, components, false);
  return open_dataset(path, name);
}

/// Returns the datasets to read if the key `dataset` is not given. For the vector u they are ux, uy
/// and uz, or else a single array called u.
std::vector<std::string> default_datasets(const FieldSource& source,
                                          const std::vector<std::string>& names,
                                          const WantedGrid& grid) {
  const auto rank_of = [&](std::size_t number, const std::string& name) {
    return Hdf5Contents(item_for(source.paths, number)).rank_of(name);
  };
  const bool may_be_plane = !grid.n || std::ranges::count(*grid.n, 1) > 0;
  const std::string whole = fields_among(names).begin()->first;
  if (source.paths.size() == 1 && rank_of(0, names.front()) == 0 && rank_of(0, whole) > 2) {
    const auto array = open_dataset(source.paths.front(), whole);
    if (example_of_axes(*array).find('c') != std::string::npos) return {whole};
  }

  std::vector<std::string> datasets = names;
  if (source.paths.size() > 1) datasets.resize(std::min(names.size(), source.paths.size()));
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    const int rank = rank_of(i, datasets[i]);
    if (rank == 0 && i == 2 && (!grid.n || (*grid.n)[2] == 1)) return {names[0], names[1]};
    if (rank >= (may_be_plane || source.axes ? 1 : 3)) continue;
    refuse_missing_dataset(item_for(source.paths, i), datasets[i], static_cast<int>(names.size()),
                           true);
  }
  return datasets;
}

std::vector<StoredComponent> open_components(const FieldSource& source, FileFormat format,
                                             int wanted, const WantedGrid& grid) {
  std::vector<StoredComponent> components;
  const std::size_t arrays = arrays_listed(source);
  for (std::size_t i = 0; i < arrays; ++i) {
    const StoredComponent first(open_listed(source, format, i, wanted), source, grid);
    const int count = first.components_in_array();
    if (count > (arrays == 1 ? 3 : 1)) {
      throw Failure(R"({}, which with axes = "{}" gives it {} components, where {})",
                    describe_shape(first.array()), first.axes().letters, count,
                    arrays == 1 ? "a field has up to 3" : "an array in a list has 1");
    }
    for (int number = 0; number < count; ++number) components.push_back(first.sibling(number));
  }
  return components;
}

void check_count(std::span<const StoredComponent> components, const std::vector<std::string>& names,
                 const FieldSource& source, const WantedGrid& grid) {
  const bool is_plane = grid.n.value_or(components.front().n())[2] == 1;
  const std::size_t found = components.size();
  if (found == names.size() || (is_plane && found == 2 && names.size() == 3)) return;
  const StoredArray& first = components.front().array();
  const std::string example = example_of_axes(first);
  throw Failure(
      "{} of {} must be read, and {} {} {}: {}; list one array for each component in `path` or "
      "`dataset`, or give one array a c in `axes`, as in axes = \"{}\"",
      counted(std::ssize(names), "component"), fields_among(names).begin()->first, source.files(),
      source.paths.size() == 1 ? "gives" : "give", found, describe_shape(first),
      example.find('c') != std::string::npos ? example : "c" + example);
}

/// Checks that all components are read from the same frame. A program that was stopped while it
/// wrote a frame leaves some components one frame short.
void check_frames(std::span<const StoredComponent> components) {
  const StoredComponent& first = components.front();
  for (const StoredComponent& other : components) {
    if (!first.frame() || !other.frame() || first.frame() == other.frame()) continue;
    throw Failure(
        "the components differ in their number of frames: {}, and {}; name a frame that all have, "
        "as with frame = {}",
        describe_shape(first.array()), describe_shape(other.array()),
        std::min(*first.frame(), *other.frame()));
  }
}

/// Returns whether a field has the grid's shape, or one in proportion to it.
bool is_in_proportion(Vec3<int> n, Vec3<int> grid) {
  std::set<double> scales;
  for (int axis = 0; axis < 3; ++axis) {
    if (n[axis] > 1 || grid[axis] > 1) scales.insert(1.0 * n[axis] / grid[axis]);
  }
  return scales.size() <= 1;
}

/// Refuses a 2D field that lies in another plane than the grid. Other codes often call the axes of
/// a 2D flow x and z.
void check_plane(const StoredComponent& component, Vec3<int> grid) {
  bool is_lost = false;
  bool is_lacking = false;
  for (int axis = 0; axis < 3; ++axis) {
    is_lost = is_lost || (component.n()[axis] > 1 && grid[axis] == 1);
    is_lacking = is_lacking || (component.n()[axis] == 1 && grid[axis] > 1);
  }
  if (!is_lost || !is_lacking) return;
  throw Failure(
      "{}, which lies in another plane than a {} grid; use `axes` to say which of the grid's axes "
      "each index runs along, in place of \"{}\"",
      describe_shape(component.array()), dimensions(grid), component.axes().letters);
}

/// Adds notes for the user on how the coordinates of one axis trimmed, shifted or stretched the
/// field.
void note_coordinates(const StoredComponent& component, int axis, const FieldSource& source,
                      const WantedGrid& grid, std::vector<std::string>& notes) {
  const AxisPoints& points = component.points(axis);
  if (!points.spacing) return;
  const auto add = [&](const std::string& text) {
    const std::string note =
        fmt::format("the {} coordinates in {} {}", "xyz"[axis], source.files(), text);
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  };
  if (points.drops_endpoint && !source.endpoint) {
    add("end one box length from their start, so the last point is dropped");
  }
  if (points.roll != 0 || points.shift != 0) {
    add(fmt::format("start at {:.6g}, so the field is shifted to put their 0 at the box's corner",
                    points.first_coordinate));
  }
  if (grid.length && !points.spans(points.n(), (*grid.length)[axis])) {
    add(fmt::format("have a period of {:.6g}, so the field is stretched to the box's {:.6g}",
                    points.n() * *points.spacing, (*grid.length)[axis]));
  }
}

/// Returns the names of the components that an array at a file's root holds. An array with more
/// than three indices is skipped unless its axes are unambiguous.
std::vector<std::string> components_in(const StoredArray& array, const std::string& name,
                                       const FieldSource& source) {
  const auto axes = axes_if_clear(array, source.axes, {});
  if (!axes && array.dimensions().size() > 3) return {};
  const bool is_vector = axes && axes->letters.find('c') != std::string::npos;
  return is_vector ? components_of_vector(name) : std::vector{name};
}

}  // namespace

RealField::RealField(FieldSource source, const std::vector<std::string>& names,
                     const WantedGrid& grid)
    : source_(std::move(source)), grid_(grid) {
  const FileFormat format = format_of(source_);
  if (format == FileFormat::hdf5) {
    attributes_ = Hdf5Contents(source_.paths.front()).attributes();
    if (!source_.datasets) source_.datasets = default_datasets(source_, names, grid);
  }
  components_ = open_components(source_, format, static_cast<int>(names.size()), grid);
  check_count(components_, names, source_, grid);
  check_frames(components_);
  for (const StoredComponent& component : components_) {
    if (component.n() == n()) continue;
    throw Failure("the components differ in shape: {}, and {}",
                  describe_shape(components_.front().array()), describe_shape(component.array()));
  }
  if (!grid.n || source_.axes || attributes_.corner) return;
  if (is_of_unknown_order()) check_order();
  check_plane(components_.front(), *grid.n);
}

Precision RealField::precision() const {
  Precision lowest = Precision::float64;
  for (const StoredComponent& component : components_) {
    lowest = std::min(lowest, component.array().precision());
  }
  return lowest;
}

/// whorl's own files, which are recognised by having a corner, are always in z, y, x order.
bool RealField::is_of_unknown_order() const {
  return components_.front().axes().is_assumed && !attributes_.corner;
}

/// Refuses a field whose shape fits the grid only with its axes in another order. Any resolution is
/// allowed, but such a shape most likely means that the assumed order is wrong.
void RealField::check_order() const {
  const Vec3<int> grid = grid_.n.value();
  if (is_in_proportion(n(), grid)) return;
  const std::string& assumed = components_.front().axes().letters;
  std::string in_space = assumed;
  std::erase_if(in_space, [](char letter) { return letter == 'c' || letter == 't'; });
  std::string other = in_space;
  std::ranges::sort(other);
  do {
    Vec3<int> reordered{1, 1, 1};
    std::string letters = assumed;
    for (std::size_t i = 0; i < other.size(); ++i) {
      reordered[other[i] - 'x'] = n()[in_space[i] - 'x'];
      letters[assumed.find(in_space[i])] = other[i];
    }
    if (!is_in_proportion(reordered, grid)) continue;
    throw Failure(
        "{}, which suits a {} grid only in another order than the usual one; say what it is, as "
        "with axes = \"{}\", or confirm it with axes = \"{}\"",
        describe_shape(components_.front().array()), dimensions(grid), letters, assumed);
  } while (std::ranges::next_permutation(other).found);
}

std::vector<std::string> RealField::verify() const {
  std::vector<std::string> notes;
  const StoredArray* previous = nullptr;
  for (const StoredComponent& component : components_) {
    if (std::exchange(previous, &component.array()) == &component.array()) continue;
    component.require_stored();
    std::ranges::copy(component.array().notes(), std::back_inserter(notes));
    if (!component.axes().note.empty()) notes.push_back(component.axes().note);
    if (const auto frame = component.frame(); frame > 0 && !source_.frame) {
      notes.push_back(
          fmt::format("{} is read at its last frame, number {}; the key frame names another",
                      component.array().label(), *frame));
    }
    for (int axis = 0; axis < 3; ++axis) note_coordinates(component, axis, source_, grid_, notes);
  }
  if (!attributes_.corner || source_.endpoint) {
    std::ranges::copy(check_endpoints(components_, source_, grid_), std::back_inserter(notes));
  }
  return notes;
}

SourceContents contents_of(const FieldSource& source) {
  const FileFormat format = format_of(source);
  SourceContents contents;
  if (format == FileFormat::hdf5) {
    contents.attributes = Hdf5Contents(source.paths.front()).attributes();
  }
  if (format != FileFormat::hdf5 || source.datasets) {
    contents.unnamed_components = static_cast<int>(open_components(source, format, 3, {}).size());
    return contents;
  }

  // Arrays with two indices count as 2D fields only if the file has no array with more.
  std::vector<std::string> planes;
  for (const Path& path : source.paths) {
    for (const std::string& name : Hdf5Contents(path).arrays_at_root()) {
      const auto array = open_dataset(path, name);
      std::ranges::copy(
          components_in(*array, name, source),
          std::back_inserter(array->dimensions().size() == 2 ? planes : contents.names));
    }
  }
  if (contents.names.empty()) contents.names = planes;
  std::ranges::sort(contents.names);
  return contents;
}

}  // namespace whorl
