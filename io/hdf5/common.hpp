// What the wrappers have in common.
#pragma once

#include <algorithm>
#include <exception>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "io/hdf5/hdf5.hpp"

namespace whorl::hdf5 {

/// Why the last call failed.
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

  /// Takes what the iteration returned. The iteration must be in H5_ITER_NATIVE order: for any
  /// other, HDF5 1.10 builds a table, and frees its unset pointers if the file is damaged.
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

/// `get(buffer, size)` is one of HDF5's calls that copy a name and return its full length.
template <class Get>
std::string name_from(const Get& get) {
  std::vector<char> characters(check(get(nullptr, 0)) + 1);
  check(get(characters.data(), characters.size()));
  return characters.data();
}

/// Returns the space of a dataset, with a block selected in it.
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

/// `read(type, buffer)` fetches one string, whose length may be fixed or variable.
template <class Read>
std::string read_string(const Id& type, const Id& space, const Read& read) {
  constexpr std::size_t longest = 1U << 28U;
  const std::size_t length = H5Tget_size(type.get());
  if (H5Tget_class(type.get()) != H5T_STRING || length > longest ||
      H5Sget_simple_extent_npoints(space.get()) != 1) {
    throw Failure("it has something else where text should be");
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
