// This file walks the groups of an HDF5 file, so that an error message can say what the file holds.
#include "io/field_file/hdf5_contents.hpp"

#include <algorithm>
#include <deque>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/deck/value.hpp"
#include "io/hdf5/hdf5.hpp"

namespace whorl {
namespace {

/// A dataset, or a member of a group that could not be opened.
struct Member {
  std::string path, description;
  int rank = 0;  ///< the number of indices, or 0 unless it holds real numbers
};

struct Inventory {
  std::vector<Member> members;  ///< those with the most indices first
  bool is_complete = true;
};

int real_rank(const hdf5::Dataset& dataset) {
  const bool is_real = dataset.element_type().kind != hdf5::ElementType::Kind::other;
  const std::vector<hsize_t> extent = dataset.extent();
  return is_real && std::ranges::count(extent, 0) == 0 ? static_cast<int>(extent.size()) : 0;
}

Member describe_dataset(const hdf5::Dataset& dataset, const std::string& path) {
  const bool is_real = dataset.element_type().kind != hdf5::ElementType::Kind::other;
  return {path,
          fmt::format("{}, of shape ({})", is_real ? "real" : "not real",
                      fmt::join(dataset.extent(), ", ")),
          real_rank(dataset)};
}

/// Lists the datasets breadth first. The number of visits is limited, because links can form
/// cycles.
Inventory take_inventory(const hdf5::File& file) {
  constexpr std::size_t most_visits = 2000;
  Inventory inventory;
  std::deque<std::string> waiting;
  for (const hdf5::Link& link : file.links()) waiting.push_back(link.name);
  for (std::size_t visits = 0; !waiting.empty() && visits < most_visits; ++visits) {
    const std::string path = std::move(waiting.front());
    waiting.pop_front();
    try {
      if (file.is_dataset(path)) {
        inventory.members.push_back(describe_dataset(file.dataset(path), path));
      } else if (file.is_group(path) && waiting.size() < most_visits) {
        for (const hdf5::Link& link : file.group(path).links()) {
          waiting.push_back(path + "/" + link.name);
        }
      }
    } catch (const Failure& failure) {
      inventory.members.push_back({path, failure.what()});
    }
  }
  inventory.is_complete = waiting.empty();
  std::ranges::stable_sort(inventory.members, std::greater{}, &Member::rank);
  return inventory;
}

std::vector<std::string> paths_like(const Member& model, std::span<const Member> members) {
  std::vector<std::string> paths;
  for (const Member& member : members) {
    if (member.description == model.description) paths.push_back(member.path);
  }
  return paths;
}

/// Returns an attribute's N numbers, or nothing if it is absent or has another form. Other programs
/// may use the same name for something else.
template <int N>
std::optional<Array<double, N>> numbers_if_any(const hdf5::File& file,
                                               const std::string& attribute) {
  if (!file.has_attribute(attribute)) return std::nullopt;
  try {
    return file.numbers<double, N>(attribute);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

SnapshotAttributes read_attributes(const hdf5::File& file) {
  SnapshotAttributes found;
  if (const auto time = numbers_if_any<1>(file, "time")) found.time = (*time)[0];
  found.length = numbers_if_any<3>(file, "length");
  const auto first = numbers_if_any<3>(file, "first");
  if (const auto n = numbers_if_any<3>(file, "n"); first && n) {
    found.corner = {{(*first)[0] / (*n)[0], (*first)[1] / (*n)[1], (*first)[2] / (*n)[2]}};
  }
  return found;
}

template <class Action>
auto naming_the_file(const Path& path, const Action& action) {
  try {
    return action();
  } catch (const Failure& failure) {
    throw Failure("cannot read {}: {}", path.string(), failure.what());
  }
}

}  // namespace

Hdf5Contents::Hdf5Contents(Path path)
    : path_(std::move(path)), file_(naming_the_file(path_, [&] {
        return std::make_shared<hdf5::File>(hdf5::File::open_to_read_buffered(path_));
      })) {}

int Hdf5Contents::rank_of(const std::string& name) const {
  return naming_the_file(path_, [&] {
    return file_->has(name) && file_->is_dataset(name) ? real_rank(file_->dataset(name)) : 0;
  });
}

std::vector<std::string> Hdf5Contents::arrays_at_root() const {
  std::vector<std::string> names;
  for (const hdf5::Link& link : naming_the_file(path_, [&] { return file_->links(); })) {
    if (rank_of(link.name) >= 2) names.push_back(link.name);
  }
  return names;
}

SnapshotAttributes Hdf5Contents::attributes() const {
  return naming_the_file(path_, [&] { return read_attributes(*file_); });
}

std::string Hdf5Contents::listing() const {
  constexpr std::size_t most_listed = 40;
  const Inventory inventory = naming_the_file(path_, [&] { return take_inventory(*file_); });
  const auto shown =
      std::span(inventory.members).first(std::min(most_listed, inventory.members.size()));
  std::vector<std::string> parts;
  for (const Member& member : shown) {
    const std::vector<std::string> alike = paths_like(member, shown);
    if (alike.front() != member.path) continue;
    parts.push_back(fmt::format("{} ({})", listed(alike, "and"), member.description));
  }
  if (!inventory.is_complete || shown.size() < inventory.members.size()) {
    parts.emplace_back("and more");
  }
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, "; "));
}

std::string Hdf5Contents::example_of_dataset(int components) const {
  const Inventory inventory = naming_the_file(path_, [&] { return take_inventory(*file_); });
  if (inventory.members.empty() || inventory.members.front().rank < 2) return R"("group/name")";
  const Member& largest = inventory.members.front();
  const std::vector<std::string> alike = paths_like(largest, inventory.members);
  if (components == 1 || std::ssize(alike) < components) return to_text({largest.path});
  Value::List list;
  for (const std::string& path : std::span(alike).last(components)) list.push_back({path});
  return to_text({list});
}

}  // namespace whorl
