// These are the helpers for error checks, names and strings that the HDF5 wrappers share.
#pragma once

#include <algorithm>
#include <exception>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "io/hdf5/hdf5.hpp"

namespace whorl::hdf5 {

/// Returns the reason why the last HDF5 call failed.
std::string cause();

template <class Result>
Result check(Result result) {
  if (result < 0) throw Failure("{}", cause());
  return result;
}

inline Id own(hid_t id) { return Id(check(id)); }

/// Collects names from one of HDF5's iterations. An exception must not pass through HDF5's C code,
/// so it is kept until the iteration has returned.
class NameCollector {
 public:
  template <class Info>
  static herr_t add(hid_t /*owner*/, const char* name, const Info* /*info*/, void* into) noexcept {
    auto& collector = *static_cast<NameCollector*>(into);
    try {
      collector.names_.emplace_back(name);
      return 0;
    } catch (...) {
      collector.error_ = std::current_exception();
      return -1;
    }
  }

  /// Returns the names in sorted order. `status` is the iteration's return value. The iteration
  /// must use H5_ITER_NATIVE order: for any other, HDF5 1.10 builds a table, and frees
  /// uninitialised pointers in it if the file is damaged.
  std::vector<std::string> sorted(herr_t status) {
    if (error_) std::rethrow_exception(error_);
    check(status);
    std::ranges::sort(names_);
    return names_;
  }

 private:
  std::vector<std::string> names_;
  std::exception_ptr error_;
};

/// Returns a name from HDF5. `get(buffer, size)` is a call that copies the name and returns its
/// full length.
template <class Get>
std::string name_from(const Get& get) {
  std::vector<char> characters(check(get(nullptr, 0)) + 1);
  check(get(characters.data(), characters.size()));
  return characters.data();
}

/// Returns the dataspace of a dataset, with a block selected in it.
Id select_block(hid_t dataset, std::span<const Range> block);

inline Id string_type(std::size_t length) {
  Id type = own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.get(), std::max<std::size_t>(length, 1)));
  check(H5Tset_strpad(type.get(), H5T_STR_NULLPAD));
  check(H5Tset_cset(type.get(), H5T_CSET_UTF8));
  return type;
}

inline Id space_for(hsize_t count) {
  return own(count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, nullptr));
}

/// Returns one string, of fixed or variable length, which `read(type, buffer)` fetches.
template <class Read>
std::string read_string(const Id& type, const Id& space, const Read& read) {
  constexpr std::size_t longest = 1U << 28U;
  const std::size_t length = H5Tget_size(type.get());
  if (H5Tget_class(type.get()) != H5T_STRING || length > longest ||
      H5Sget_simple_extent_npoints(space.get()) != 1) {
    throw Failure("an attribute or dataset that should hold text holds something else");
  }
  if (check(H5Tis_variable_str(type.get())) > 0) {
    char* characters = nullptr;
    check(read(type.get(), static_cast<void*>(&characters)));
    const Handle<char*, H5free_memory> owner(characters);
    return characters != nullptr ? characters : "";
  }
  std::string text(length, '\0');
  check(read(type.get(), text.data()));
  return text.substr(0, text.find('\0'));
}

}  // namespace whorl::hdf5
