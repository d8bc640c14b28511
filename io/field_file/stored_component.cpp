// This file reads the points of one component from an array whose indices are in any order.
#include "io/field_file/stored_component.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/grid.hpp"
#include "core/pieces.hpp"

namespace whorl {

StoredComponent::StoredComponent(std::shared_ptr<StoredArray> array, const FieldSource& source,
                                 const WantedGrid& grid)
    : array_(std::move(array)),
      axes_(find_axes(*array_, source.axes, grid.n)),
      stored_letters_(axes_.letters) {
  if (array_->is_in_fortran_order()) std::ranges::reverse(stored_letters_);
  choose_frame(source.frame);
  if (source.uses_coordinates.value_or(true)) check_order_of_components();
  for (int axis = 0; axis < 3; ++axis) place_axis(axis, source, grid);
  slowest_first_ = {2, 1, 0};
  // An axis that the array lacks is at npos, which the addition turns into 0.
  std::ranges::stable_sort(slowest_first_, {},
                           [&](int axis) { return stored_letters_.find("xyz"[axis]) + 1; });
}

void StoredComponent::choose_frame(const std::optional<int>& frame) {
  const std::size_t index = stored_letters_.find('t');
  if (index == std::string::npos) {
    if (!frame) return;
    throw Failure(R"({}, and `frame` does not apply, because there is no t in its axes, "{}")",
                  describe_shape(*array_), axes_.letters);
  }
  const int frames = array_->dimensions()[index].size;
  frame_ = frame.value_or(-1);
  if (frame_ < -frames || frame_ >= frames) {
    throw Failure("{} has {}, so `frame` must be from 0 to {}, not {}", array_->label(),
                  counted(frames, "frame"), frames - 1, frame_);
  }
  if (frame_ < 0) frame_ += frames;
}

std::optional<int> StoredComponent::frame() const {
  return stored_letters_.find('t') != std::string::npos ? std::optional(frame_) : std::nullopt;
}

/// Checks the components' labels. Labels such as x, y, z or u, v, w or 0, 1, 2 are in ascending
/// order if the components are in the usual order.
void StoredComponent::check_order_of_components() const {
  const std::size_t index = stored_letters_.find('c');
  if (index == std::string::npos || components_in_array() > 3) return;
  const std::vector<std::string> names = array_->names_along(static_cast<int>(index));
  if (std::ranges::is_sorted(names)) return;
  throw Failure(
      "the components of {} are labelled {}, and they must be stored in the order x, y, z; reorder "
      "them, or confirm that they are in that order with coordinates = \"ignore\"",
      array_->label(), fmt::join(names, ", "));
}

void StoredComponent::place_axis(int axis, const FieldSource& source, const WantedGrid& grid) {
  const char letter = "xyz"[axis];
  const std::size_t index = stored_letters_.find(letter);
  if (index == std::string::npos) return;
  const int size = array_->dimensions()[index].size;
  std::optional<bool> endpoint;
  if (source.endpoint) endpoint = source.endpoint->find(letter) != std::string::npos;
  if (size - (endpoint.value_or(false) ? 1 : 0) > Grid::longest_axis) {
    throw Failure("{}, and an axis can have up to {} points", describe_shape(*array_),
                  Grid::longest_axis);
  }

  std::optional<Coordinates> coordinates;
  if (size > 1 && source.uses_coordinates.value_or(true)) {
    coordinates = array_->coordinates(static_cast<int>(index));
  }
  try {
    points_[axis] = place_points(size, coordinates, endpoint,
                                 grid.length ? std::optional((*grid.length)[axis]) : std::nullopt);
  } catch (const Failure& failure) {
    throw Failure(
        "cannot use the {} coordinates of {}: {}; interpolate the field to a uniform grid, or set "
        "coordinates = \"ignore\" if it is on one",
        letter, array_->label(), failure.what());
  }
}

int StoredComponent::components_in_array() const {
  const std::size_t index = stored_letters_.find('c');
  return index == std::string::npos ? 1 : array_->dimensions()[index].size;
}

StoredComponent StoredComponent::sibling(int number) const {
  StoredComponent other = *this;
  other.number_ = number;
  return other;
}

std::vector<Range> StoredComponent::block_of(const Vec3<Range>& indices) const {
  std::vector<Range> block;
  for (const char letter : stored_letters_) {
    if (letter == 't' || letter == 'c') {
      block.push_back({letter == 't' ? frame_ : number_, 1});
    } else {
      block.push_back(indices[letter - 'x']);
    }
  }
  return block;
}

void StoredComponent::require_stored() const {
  std::vector<Range> block =
      block_of({{{0, points_[0].stored}, {0, points_[1].stored}, {0, points_[2].stored}}});
  if (const std::size_t index = stored_letters_.find('c'); index != std::string::npos) {
    block[index] = {0, components_in_array()};
  }
  array_->require_stored(block);
}

double StoredComponent::stored_value(Vec3<int> indices) const {
  double value = 0;
  array_->read(block_of({{{indices[0], 1}, {indices[1], 1}, {indices[2], 1}}}), {&value, 1});
  return value;
}

/// Splits the wanted points into runs of stored indices: two if they wrap around the end of the
/// stored axis, and otherwise one.
std::vector<StoredComponent::Run> StoredComponent::runs_of(int axis, Range wanted,
                                                           std::size_t stride) const {
  const AxisPoints& points = points_[axis];
  std::vector<Run> runs;
  for (const Range side : {Range{0, points.roll}, Range{points.roll, points.n() - points.roll}}) {
    const Range part = overlap(wanted, side);
    if (part.count == 0) continue;
    const int first = std::min(points.index_of(part.first), points.index_of(part.end() - 1));
    Run run{{first, part.count}, std::vector<std::size_t>(part.count)};
    for (int i = part.first; i < part.end(); ++i) {
      run.offsets[points.index_of(i) - first] = (i - wanted.first) * stride;
    }
    runs.push_back(std::move(run));
  }
  return runs;
}

void StoredComponent::read_runs(const Vec3<const Run*>& runs, std::span<double> values) const {
  const Run& slow = *runs[slowest_first_[0]];
  const Run& middle = *runs[slowest_first_[1]];
  const Run& fast = *runs[slowest_first_[2]];
  const Pieces pieces({slow.indices, middle.indices}, fast.indices.count * sizeof(double));
  std::vector<double> stored;
  for (Index number = 0; number < pieces.size(); ++number) {
    const Piece piece = pieces[number];
    Vec3<Range> indices{};
    indices[slowest_first_[0]] = piece.planes;
    indices[slowest_first_[1]] = piece.rows;
    indices[slowest_first_[2]] = fast.indices;
    stored.resize(piece.row_count() * fast.indices.count);
    array_->read(block_of(indices), stored);

    auto next = stored.begin();
    for (int plane = piece.planes.first; plane < piece.planes.end(); ++plane) {
      for (int row = piece.rows.first; row < piece.rows.end(); ++row) {
        const std::size_t start =
            slow.offsets[plane - slow.indices.first] + middle.offsets[row - middle.indices.first];
        for (const std::size_t offset : fast.offsets) values[start + offset] = *next++;
      }
    }
  }
}

void StoredComponent::read(Range z, Range y, std::span<double> values) const {
  const std::size_t row = points_[0].n();
  const std::vector<Run> along_x = runs_of(0, {0, points_[0].n()}, 1);
  const std::vector<Run> along_y = runs_of(1, y, row);
  for (const Run& z_run : runs_of(2, z, row * y.count)) {
    for (const Run& y_run : along_y) {
      for (const Run& x_run : along_x) read_runs({&x_run, &y_run, &z_run}, values);
    }
  }
}

}  // namespace whorl
