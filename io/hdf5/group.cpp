// This file lists and opens the members of an HDF5 group.
#include "io/hdf5/common.hpp"

namespace whorl::hdf5 {
namespace {

/// Returns where a soft or an external link leads, and "" for an ordinary member of a group.
std::string target_of(hid_t group, const std::string& name) {
  H5L_info_t link{};
  check(H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT));
  if (link.type == H5L_TYPE_HARD) return {};
  std::vector<char> value(link.u.val_size + 1);
  check(H5Lget_val(group, name.c_str(), value.data(), link.u.val_size, H5P_DEFAULT));
  if (link.type != H5L_TYPE_EXTERNAL) return value.data();
  const char* file = nullptr;
  const char* path = nullptr;
  check(H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &file, &path));
  return fmt::format("{} in {}", path, file);
}

H5I_type_t type_of_member(hid_t group, const std::string& name) {
  if (const hid_t member = H5Oopen(group, name.c_str(), H5P_DEFAULT); member >= 0) {
    return H5Iget_type(Id(member).get());
  }
  const std::string reason = cause();
  const std::string target = target_of(group, name);
  if (target.empty()) throw Failure("{}", reason);
  throw Failure("{} is a link to {}, which is missing or cannot be opened", name, target);
}

}  // namespace

Group Group::create_group(const std::string& name) const {
  return Group(own(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
}

std::vector<Link> Group::links() const {
  NameCollector names;
  const herr_t status = H5Literate(id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr,
                                   NameCollector::add<H5L_info_t>, &names);
  std::vector<Link> members;
  for (const std::string& name : names.sorted(status)) {
    members.push_back({name, target_of(id(), name)});
  }
  return members;
}

std::vector<std::string> Group::datasets() const {
  std::vector<std::string> names;
  for (const Link& link : links()) {
    if (link.target.empty() && is_dataset(link.name)) names.push_back(link.name);
  }
  return names;
}

bool Group::has(const std::string& name) const {
  // H5Lexists fails, rather than answering no, if a group on the way is missing.
  const std::size_t slash = name.rfind('/');
  if (slash != std::string::npos && slash > 0) {
    const std::string parent = name.substr(0, slash);
    if (!has(parent) || !is_group(parent)) return false;
  }
  return check(H5Lexists(id(), name.c_str(), H5P_DEFAULT)) > 0;
}

bool Group::is_group(const std::string& name) const {
  return type_of_member(id(), name) == H5I_GROUP;
}

bool Group::is_dataset(const std::string& name) const {
  return type_of_member(id(), name) == H5I_DATASET;
}

Group Group::group(const std::string& name) const {
  return Group(own(H5Gopen2(id(), name.c_str(), H5P_DEFAULT)));
}

Dataset Group::dataset(const std::string& name) const {
  // Fields are read plane by plane. A large cache avoids decompressing a chunk again for each
  // plane.
  constexpr std::size_t cache_slots = 10007;
  constexpr std::size_t cache_bytes = 1U << 28U;
  const Id access = own(H5Pcreate(H5P_DATASET_ACCESS));
  check(H5Pset_chunk_cache(access.get(), cache_slots, cache_bytes, 1));
  // A virtual dataset that grows with its sources ends at the last frame that they all have.
  check(H5Pset_virtual_view(access.get(), H5D_VDS_FIRST_MISSING));
  return Dataset(own(H5Dopen2(id(), name.c_str(), access.get())));
}

}  // namespace whorl::hdf5
