// This file creates, reads and writes HDF5 datasets.
#include <hdf5_hl.h>

#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "core/grid.hpp"
#include "core/pieces.hpp"
#include "io/hdf5/common.hpp"

namespace whorl::hdf5 {
namespace {

hid_t real_type(Precision precision) {
  return precision == Precision::float64 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
}

/// Returns the compound type with the members "r" and "i", which h5py reads as a complex number.
Id complex_type(Precision precision) {
  const hid_t part = real_type(precision);
  Id type = own(H5Tcreate(H5T_COMPOUND, complex_bytes(precision)));
  check(H5Tinsert(type.get(), "r", 0, part));
  check(H5Tinsert(type.get(), "i", real_bytes(precision), part));
  return type;
}

/// Refuses to transfer more than one piece, unless it is a single row. Transfers of 2 GiB fail in
/// some versions of HDF5 and MPI-IO, sometimes without an error.
void check_is_a_piece(std::span<const Box> boxes, std::size_t bytes) {
  hsize_t rows = 0;
  for (const Box& box : boxes) rows += box.count[0] * box.count[1];
  if (rows > 1 && bytes > piece_bytes()) {
    throw Failure("{} bytes would move at once, and the limit is {}", bytes, piece_bytes());
  }
}

/// Returns the dataspaces in memory and in the file for a transfer of some boxes.
template <class T>
std::pair<Id, Id> select(hid_t dataset, std::span<const Box> boxes, std::span<T> values) {
  check_is_a_piece(boxes, values.size_bytes());
  const hsize_t count = values.size();
  Id file = own(H5Dget_space(dataset));
  check(H5Sselect_none(file.get()));
  for (const Box& box : boxes) {
    if (box.size() == 0) continue;
    check(H5Sselect_hyperslab(file.get(), H5S_SELECT_OR, box.first.begin(), box.stride.begin(),
                              box.count.begin(), nullptr));
  }
  return {own(H5Screate_simple(1, &count, nullptr)), std::move(file)};
}

template <class To, class From>
std::vector<Complex<To>> converted(std::span<const Complex<From>> values) {
  std::vector<Complex<To>> result(values.size());
  std::ranges::transform(values, result.begin(),
                         [](Complex<From> z) { return static_cast<Complex<To>>(z); });
  return result;
}

Id create_unfilled(hid_t group, const std::string& name, hid_t type,
                   std::span<const hsize_t> shape) {
  const Id properties = own(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(properties.get(), H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(properties.get(), H5D_FILL_TIME_NEVER));
  const Id space = own(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  return own(H5Dcreate2(group, name.c_str(), type, space.get(), H5P_DEFAULT, properties.get(),
                        H5P_DEFAULT));
}

bool is_real(hid_t dataset) {
  const H5T_class_t kind = H5Tget_class(own(H5Dget_type(dataset)).get());
  return kind == H5T_FLOAT || kind == H5T_INTEGER;
}

/// Throws a clear error if a compression filter is missing. HDF5's own message only mentions a
/// folder of plug-ins.
void check_filters(hid_t dataset) {
  const Id properties = own(H5Dget_create_plist(dataset));
  for (int i = 0; i < H5Pget_nfilters(properties.get()); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter = H5Pget_filter2(properties.get(), i, nullptr, nullptr, nullptr,
                                               name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw Failure(
        "it is compressed with {}, which this HDF5 lacks; write it with gzip, or set "
        "HDF5_PLUGIN_PATH",
        name.data());
  }
}

}  // namespace

Shape Dataset::shape() const {
  const Id space = own(H5Dget_space(id()));
  if (H5Sget_simple_extent_ndims(space.get()) != 3) {
    throw Failure("a field is not three-dimensional");
  }
  Shape shape{};
  check(H5Sget_simple_extent_dims(space.get(), shape.begin(), nullptr));
  return shape;
}

Precision Dataset::precision() const {
  const Id type = own(H5Dget_type(id()));
  const std::size_t parts = H5Tget_class(type.get()) == H5T_COMPOUND ? 2 : 1;
  return H5Tget_size(type.get()) < parts * sizeof(double) ? Precision::float32 : Precision::float64;
}

ElementType Dataset::element_type() const {
  using Kind = ElementType::Kind;
  const Id type = own(H5Dget_type(id()));
  const std::size_t bytes = H5Tget_size(type.get());
  if (H5Tget_class(type.get()) == H5T_FLOAT) return {Kind::floating, bytes};
  if (H5Tget_class(type.get()) != H5T_INTEGER) return {Kind::other, bytes};
  const bool is_signed = H5Tget_sign(type.get()) != H5T_SGN_NONE;
  return {is_signed ? Kind::signed_integer : Kind::unsigned_integer, bytes};
}

std::vector<hsize_t> Dataset::extent() const {
  const Id space = own(H5Dget_space(id()));
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space.get())));
  check(H5Sget_simple_extent_dims(space.get(), sizes.data(), nullptr));
  return sizes;
}

bool Dataset::is_real_field() const {
  return is_real(id()) &&
         H5Sget_simple_extent_ndims(own(H5Dget_space(id())).get()) == Shape::size();
}

bool Dataset::is_grid_of_reals() const {
  return is_real_field() &&
         std::ranges::all_of(shape(), [](hsize_t n) { return n >= 1 && n <= Grid::longest_axis; });
}

Id select_block(hid_t dataset, std::span<const Range> block) {
  std::vector<hsize_t> first;
  std::vector<hsize_t> count;
  for (const Range range : block) {
    first.push_back(range.first);
    count.push_back(range.count);
  }
  Id space = own(H5Dget_space(dataset));
  check(H5Sselect_hyperslab(space.get(), H5S_SELECT_SET, first.data(), nullptr, count.data(),
                            nullptr));
  return space;
}

void Dataset::read(std::span<const Range> block, std::span<double> values) const {
  check_filters(id());
  // HDF5 maps chunks to memory much faster if the two spaces have the same shape.
  std::vector<hsize_t> shape;
  for (const Range range : block) shape.push_back(range.count);
  const Id memory = own(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  check(H5Dread(id(), H5T_NATIVE_DOUBLE, memory.get(), select_block(id(), block).get(), H5P_DEFAULT,
                values.data()));
}

std::optional<double> Dataset::fill_value() const {
  const Id properties = own(H5Dget_create_plist(id()));
  H5D_fill_value_t status{};
  check(H5Pfill_value_defined(properties.get(), &status));
  if (status != H5D_FILL_VALUE_USER_DEFINED) return std::nullopt;
  double value = 0;
  check(H5Pget_fill_value(properties.get(), H5T_NATIVE_DOUBLE, &value));
  return value;
}

std::string Dataset::label(int index) const {
  std::array<char, 256> text{};
  check(H5DSget_label(id(), index, text.data(), text.size()));
  return text.data();
}

std::optional<Dataset> Dataset::scale(int index) const {
  if (check(H5DSget_num_scales(id(), index)) == 0) return std::nullopt;
  const auto keep_first = [](hid_t, unsigned, hid_t attached, void* into) -> herr_t {
    if (H5Iinc_ref(attached) < 0) return -1;
    *static_cast<Id*>(into) = Id(attached);
    return 1;
  };
  Id first;
  check(H5DSiterate_scales(id(), index, nullptr, keep_first, &first));
  if (H5Iget_type(first.get()) != H5I_DATASET || H5DSis_scale(first.get()) <= 0) {
    throw Failure("what is attached to its index {} is not a dimension scale", index);
  }
  return Dataset(std::move(first));
}

// HDF5 converts compound types slowly, and never collectively, so `write` and `read` convert
// between single and double precision themselves.
void Dataset::write(std::span<const Box> boxes, std::span<const Complex<double>> values) const {
  const Id transfer = own(H5Pcreate(H5P_DATASET_XFER));
#ifdef H5_HAVE_PARALLEL
  check(H5Pset_dxpl_mpio(transfer.get(), H5FD_MPIO_COLLECTIVE));
#endif
  const auto spaces = select(id(), boxes, values);
  const auto put = [&](const void* data) {
    check(H5Dwrite(id(), complex_type(precision()).get(), spaces.first.get(), spaces.second.get(),
                   transfer.get(), data));
  };
  precision() == Precision::float64 ? put(values.data()) : put(converted<float>(values).data());
}

void Dataset::read(std::span<const Box> boxes, std::span<Complex<double>> values) const {
  if (values.empty()) return;
  const auto spaces = select(id(), boxes, values);
  const auto fetch = [&](void* data) {
    check(H5Dread(id(), complex_type(precision()).get(), spaces.first.get(), spaces.second.get(),
                  H5P_DEFAULT, data));
  };
  if (precision() == Precision::float64) return fetch(values.data());
  std::vector<Complex<float>> narrow(values.size());
  fetch(narrow.data());
  std::ranges::copy(converted<double, float>(narrow), values.begin());
}

std::string Dataset::contents() const {
  return read_string(own(H5Dget_type(id())), own(H5Dget_space(id())), [&](hid_t type, void* into) {
    return H5Dread(id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, into);
  });
}

std::string Dataset::string_at(int position) const {
  const Id stored = own(H5Dget_type(id()));
  if (H5Tget_class(stored.get()) != H5T_STRING || extent().size() != 1) return {};
  const Range one{position, 1};
  const Id selected = select_block(id(), {&one, 1});
  const Id single = space_for(1);
  return read_string(stored, single, [&](hid_t type, void* into) {
    return H5Dread(id(), type, single.get(), selected.get(), H5P_DEFAULT, into);
  });
}

Index Dataset::offset() const {
  const haddr_t address = H5Dget_offset(id());
  if (address == HADDR_UNDEF) throw Failure("a field has no space allocated in the file");
  return static_cast<Index>(address);
}

Dataset Group::create_complex(const std::string& name, Shape shape, Precision precision) const {
  return Dataset(create_unfilled(id(), name, complex_type(precision).get(), shape));
}

Dataset Group::create_real(const std::string& name, std::span<const Dataset> scales,
                           Precision precision) const {
  std::vector<hsize_t> shape;
  for (const Dataset& scale : scales) {
    shape.push_back(check(H5Sget_simple_extent_npoints(own(H5Dget_space(scale.id())).get())));
  }
  Id dataset = create_unfilled(id(), name, real_type(precision), shape);
  for (unsigned axis = 0; axis < scales.size(); ++axis) {
    check(H5DSattach_scale(dataset.get(), scales[axis].id(), axis));
  }
  return Dataset(std::move(dataset));
}

Dataset Group::create_doubles(const std::string& name, std::span<const hsize_t> shape) const {
  return Dataset(create_unfilled(id(), name, H5T_NATIVE_DOUBLE, shape));
}

Dataset Group::create_scale(const std::string& name, std::span<const double> values) const {
  const hsize_t count = values.size();
  Id dataset = create_unfilled(id(), name, H5T_NATIVE_DOUBLE, {&count, 1});
  check(H5Dwrite(dataset.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  check(H5DSset_scale(dataset.get(), name.c_str()));
  return Dataset(std::move(dataset));
}

Dataset Group::create_text(const std::string& name, const std::string& text) const {
  const Id type = string_type(text.size());
  Id dataset = own(H5Dcreate2(id(), name.c_str(), type.get(), space_for(1).get(), H5P_DEFAULT,
                              H5P_DEFAULT, H5P_DEFAULT));
  check(H5Dwrite(dataset.get(), type.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str()));
  return Dataset(std::move(dataset));
}

}  // namespace whorl::hdf5
