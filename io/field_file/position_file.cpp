#include "io/field_file/position_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/pieces.hpp"
#include "core/text.hpp"
#include "io/field_file/binary_array.hpp"
#include "io/field_file/hdf5_array.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/table/position_table.hpp"

namespace whorl {
namespace {

/// Returns the one dataset of positions, or else one for each coordinate.
std::vector<std::string> position_datasets(const Path& path) {
  const hdf5::File file = hdf5::File::open_to_read(path);
  std::vector<std::string> names = file.datasets();
  const auto has = [&](const char* name) { return std::ranges::count(names, name) > 0; };
  for (const char* name : {"position", "positions"}) {
    if (has(name)) return {name};
  }
  if (names.size() == 1) return names;
  const auto is_list = [&](const std::string& name) {
    return file.dataset(name).extent().size() <= 1;
  };
  if (has("x") && has("y") && std::ranges::all_of(names, is_list)) {
    return has("z") ? std::vector<std::string>{"x", "y", "z"} : std::vector<std::string>{"x", "y"};
  }
  throw BadInput("{} has no dataset called position{}; name one with the key dataset",
                 path.string(), names.empty() ? "" : ", but " + listed(names, "and"));
}

/// One array with a row or a column for each position, or else an array for each coordinate.
class PositionArrays {
 public:
  PositionArrays(std::vector<std::unique_ptr<StoredArray>> arrays, bool is_plane)
      : arrays_(std::move(arrays)) {
    const auto can_be_axes = [&](Index size) { return size == 3 || (size == 2 && is_plane); };
    std::vector<int> shape = shape_of(*arrays_.front());
    if (arrays_.size() > 1) {
      const auto is_alike = [&](const auto& array) { return shape_of(*array) == shape; };
      if (shape.size() != 1 || !std::ranges::all_of(arrays_, is_alike) ||
          !can_be_axes(std::ssize(arrays_))) {
        throw BadInput("{} needs a y and a z of the same length", arrays_.front()->label());
      }
      count_ = shape[0];
      n_axes_ = static_cast<int>(arrays_.size());
      return;
    }
    // If either index could be the axis, it is the one that numpy lists last.
    const bool is_reversed = arrays_.front()->is_in_fortran_order();
    if (is_reversed) std::ranges::reverse(shape);
    if (shape.size() != 2 || !std::ranges::any_of(shape, can_be_axes)) {
      throw BadInput("{} has the shape ({}), and positions need (count, 3)",
                     arrays_.front()->label(), fmt::join(shape, ", "));
    }
    const int axis_index = can_be_axes(shape[1]) ? 1 : 0;
    count_ = shape[1 - axis_index];
    n_axes_ = shape[axis_index];
    has_axis_last_ = (axis_index == 1) != is_reversed;
  }

  int count() const { return count_; }

  void read(Range rows, const PositionFile::Sink& sink) const {
    for_each_piece(rows, 3, [&](Range piece, std::span<double> room) {
      const std::span<double> values = room.first(piece.count);
      std::vector<Vec3<double>> positions(piece.count);
      for (int axis = 0; axis < n_axes_; ++axis) {
        StoredArray& array = *arrays_[arrays_.size() > 1 ? axis : 0];
        std::vector<Range> block{piece};
        if (arrays_.size() == 1) {
          block.insert(has_axis_last_ ? block.end() : block.begin(), {axis, 1});
        }
        array.require_stored(block);
        array.read(block, values);
        for (int i = 0; i < piece.count; ++i) {
          positions[i][axis] = values[i];
          if (std::isfinite(values[i])) continue;
          throw BadInput("{}: {} of position {}, counted from 0, is {}", array.label(), "xyz"[axis],
                         piece.first + i, values[i]);
        }
      }
      sink(piece, positions);
    });
  }

 private:
  static std::vector<int> shape_of(const StoredArray& array) {
    std::vector<int> shape;
    for (const Dimension& dimension : array.dimensions()) shape.push_back(dimension.size);
    return shape;
  }

  std::vector<std::unique_ptr<StoredArray>> arrays_;
  int count_ = 0, n_axes_ = 0;
  bool has_axis_last_ = true;  ///< in the order of storage
};

/// Returns nothing for a text table.
std::optional<PositionArrays> open_arrays(const PositionFile& file) {
  std::vector<std::unique_ptr<StoredArray>> arrays;
  const bool is_npy = read_start(file.path, npy_signature.size()) == npy_signature;
  if (!is_npy && hdf5::has_signature(file.path)) {
    for (const auto& name :
         file.dataset ? std::vector{*file.dataset} : position_datasets(file.path)) {
      arrays.push_back(open_dataset(file.path, name));
    }
  } else if (file.dataset) {
    throw BadInput("{} is not an HDF5 file, so it has no dataset", file.path.string());
  } else if (is_npy) {
    arrays.push_back(open_npy(file.path));
  } else {
    return std::nullopt;
  }
  return PositionArrays(std::move(arrays), file.is_plane);
}

/// Runs `action`, and makes any Failure a BadInput.
template <class Action>
auto as_input(const Path& path, const Action& action) {
  try {
    return action();
  } catch (const Failure& failure) {
    throw BadInput("cannot read positions from {}: {}", path.string(), failure.what());
  }
}

}  // namespace

int PositionFile::count(int most) const {
  return as_input(path, [&] {
    int found = 0;
    if (const auto arrays = open_arrays(*this)) {
      found = arrays->count();
      if (found <= most) arrays->read({0, found}, [](auto&&... /*positions*/) {});
    } else {
      read_position_table(path, is_plane, [&](const Vec3<double>&) { return ++found <= most; });
    }
    if (found == 0) throw BadInput("{} has no row of numbers x, y and z", path.string());
    if (found > most) throw BadInput("{} has more than {} positions", path.string(), most);
    return found;
  });
}

void PositionFile::read(Range rows, const Sink& sink) const {
  if (rows.count == 0) return;
  as_input(path, [&] {
    if (const auto arrays = open_arrays(*this)) return arrays->read(rows, sink);
    std::vector<Vec3<double>> piece;
    int n_read = 0;
    read_position_table(path, is_plane, [&](const Vec3<double>& position) {
      if (n_read++ >= rows.first) piece.push_back(position);
      if (n_read == rows.end() || piece.size() * sizeof(position) >= piece_bytes()) {
        const auto size = static_cast<int>(piece.size());
        sink({n_read - size, size}, piece);
        piece.clear();
      }
      return n_read < rows.end();
    });
    if (n_read < rows.end()) throw Failure("it has become shorter");
  });
}

}  // namespace whorl
