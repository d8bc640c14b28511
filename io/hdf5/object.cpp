// This file reads and writes the attributes of HDF5 files, groups and datasets.
#include "io/hdf5/common.hpp"

namespace whorl::hdf5 {
namespace {

template <class T>
hid_t native() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  return std::is_signed_v<T> ? H5T_NATIVE_LLONG : H5T_NATIVE_ULLONG;
}

void write_attribute(hid_t object, const std::string& name, hid_t type, hsize_t count,
                     const void* data) {
  const Id attribute = own(check(H5Aexists(object, name.c_str())) > 0
                               ? H5Aopen(object, name.c_str(), H5P_DEFAULT)
                               : H5Acreate2(object, name.c_str(), type, space_for(count).get(),
                                            H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.get(), type, data));
}

}  // namespace

void Object::set(const std::string& attribute, std::span<const double> values) const {
  write_attribute(id(), attribute, native<double>(), values.size(), values.data());
}

void Object::set(const std::string& attribute, std::span<const Index> values) const {
  write_attribute(id(), attribute, native<Index>(), values.size(), values.data());
}

void Object::set(const std::string& attribute, Hash value) const {
  write_attribute(id(), attribute, native<Hash>(), 1, &value);
}

void Object::set(const std::string& attribute, const std::string& text) const {
  // The string has a fixed length, because HDF5 keeps variable-length strings without a checksum.
  write_attribute(id(), attribute, string_type(text.size()).get(), 1, text.c_str());
}

bool Object::has_attribute(const std::string& attribute) const {
  return check(H5Aexists(id(), attribute.c_str())) > 0;
}

std::vector<std::string> Object::attributes() const {
  NameCollector names;
  return names.sorted(H5Aiterate2(id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr,
                                  NameCollector::add<H5A_info_t>, &names));
}

template <class T>
void Object::get(const std::string& attribute, std::span<T> values) const {
  const Id handle = own(H5Aopen(id(), attribute.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(own(H5Aget_space(handle.get())).get()) != std::ssize(values)) {
    throw Failure("its attribute {} does not hold {} numbers", attribute, values.size());
  }
  check(H5Aread(handle.get(), native<T>(), values.data()));
}

template void Object::get(const std::string&, std::span<double>) const;
template void Object::get(const std::string&, std::span<Index>) const;
template void Object::get(const std::string&, std::span<Hash>) const;

std::string Object::text(const std::string& attribute) const {
  const Id handle = own(H5Aopen(id(), attribute.c_str(), H5P_DEFAULT));
  return read_string(own(H5Aget_type(handle.get())), own(H5Aget_space(handle.get())),
                     [&](hid_t type, void* into) { return H5Aread(handle.get(), type, into); });
}

std::vector<double> Object::number_list(const std::string& attribute) const {
  if (!has_attribute(attribute)) return {};
  constexpr hssize_t longest = 1 << 16;
  const Id handle = own(H5Aopen(id(), attribute.c_str(), H5P_DEFAULT));
  const H5T_class_t kind = H5Tget_class(own(H5Aget_type(handle.get())).get());
  const hssize_t count = check(H5Sget_simple_extent_npoints(own(H5Aget_space(handle.get())).get()));
  if ((kind != H5T_FLOAT && kind != H5T_INTEGER) || count > longest) {
    throw Failure("its attribute {} is not a number or a short list of numbers", attribute);
  }
  std::vector<double> values(count);
  if (count > 0) check(H5Aread(handle.get(), H5T_NATIVE_DOUBLE, values.data()));
  return values;
}

std::string Object::text_if_any(const std::string& attribute) const {
  if (!has_attribute(attribute)) return {};
  const Id handle = own(H5Aopen(id(), attribute.c_str(), H5P_DEFAULT));
  const bool is_text = H5Tget_class(own(H5Aget_type(handle.get())).get()) == H5T_STRING &&
                       H5Sget_simple_extent_npoints(own(H5Aget_space(handle.get())).get()) == 1;
  return is_text ? text(attribute) : "";
}

std::string Object::name() const {
  return name_from([&](char* into, std::size_t size) { return H5Iget_name(id(), into, size); });
}

}  // namespace whorl::hdf5
