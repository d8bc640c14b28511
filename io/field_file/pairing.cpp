// This file matches the fields of two files by name, and checks that their points are the same.
#include "io/field_file/pairing.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/grid.hpp"
#include "io/snapshot/component_names.hpp"

namespace whorl {
namespace {

bool holds_name(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

/// Adds a vector's z component to `names` if only `others` has it, since a 2D flow may omit it.
void add_missing_z(std::vector<std::string>& names, const std::vector<std::string>& others) {
  for (const auto& [field, parts] : fields_among(others)) {
    if (parts.size() == 3 && holds_name(names, parts[0]) && holds_name(names, parts[1]) &&
        !holds_name(names, parts[2])) {
      names.push_back(parts[2]);
    }
  }
}

/// Names the components of an unnamed field, such as one in a .npy file or one chosen by `dataset`.
/// If the other file has just one vector, or one scalar, that field's name is used. Otherwise a
/// vector is called u, and a scalar is named after its dataset or file.
std::vector<std::string> name_components(const FieldSource& source, int count,
                                         const std::vector<std::string>& others,
                                         const std::optional<std::string>& only) {
  const bool is_vector = count > 1;
  FieldNames candidates = fields_among(others);
  std::erase_if(candidates,
                [&](const auto& field) { return (field.second.size() > 1) != is_vector; });
  std::string name = "u";
  if (!is_vector) {
    name = (source.datasets ? Path(source.datasets->front()) : source.paths.front()).stem();
  }
  if (candidates.size() == 1) name = candidates.begin()->first;
  if (only) name = *only;
  if (candidates.contains(name)) return candidates.at(name);
  if (name.empty()) name = "field";
  return is_vector ? components_of_vector(name) : std::vector{name};
}

/// Adds uz to ux and uy, and so on, so that a plane flow's two components count as a vector.
std::vector<std::string> with_whole_vectors(std::vector<std::string> names) {
  for (const std::string& name : std::vector(names)) {
    if (name.size() < 2 || !name.ends_with('x')) continue;
    const std::string stem = name.substr(0, name.size() - 1);
    add_missing_z(names, {stem + "x", stem + "y", stem + "z"});
  }
  return names;
}

FieldNames pair_fields(const FieldSource& a, const SourceContents& in_a, const FieldSource& b,
                       const SourceContents& in_b, std::optional<std::string> only) {
  std::vector<std::string> names_a = in_a.names;
  std::vector<std::string> names_b = in_b.names;
  const bool is_a_unnamed = in_a.unnamed_components > 0;
  if (only || is_a_unnamed || in_b.unnamed_components > 0) {
    names_a = with_whole_vectors(names_a);
    names_b = with_whole_vectors(names_b);
  }
  if (is_a_unnamed) names_a = name_components(a, in_a.unnamed_components, names_b, only);
  if (in_b.unnamed_components > 0) {
    names_b = name_components(b, in_b.unnamed_components, names_a, only);
    only = fields_among(names_b).begin()->first;
  } else if (is_a_unnamed) {
    only = fields_among(names_a).begin()->first;
  }
  add_missing_z(names_a, names_b);
  add_missing_z(names_b, names_a);
  return fields_in_both(names_a, names_b, only);
}

/// Returns the length of the box along an axis, if the file's attributes or coordinates give it.
std::optional<double> side_of(const RealField& field, const StoredComponent& component, int axis) {
  const AxisPoints& points = component.points(axis);
  if (points.spacing) return points.n() * *points.spacing;
  const SnapshotAttributes& stated = field.attributes();
  return stated.length && stated.corner ? std::optional((*stated.length)[axis]) : std::nullopt;
}

void require_same_points(const FieldPair& pair, std::size_t number, const std::string& name) {
  constexpr const char* remedy = "coordinates=ignore compares them point by point even so";
  const StoredComponent& a = pair.a.components()[number];
  const StoredComponent& b = pair.b.components()[number];
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<double> side_a = side_of(pair.a, a, axis);
    const std::optional<double> side_b = side_of(pair.b, b, axis);
    const AxisPoints& first = a.points(axis);
    const AxisPoints& second = b.points(axis);
    if (!side_a || !side_b || (!first.spacing && !second.spacing)) continue;
    if (!first.spans(first.n(), *side_b) && !second.spans(second.n(), *side_a)) {
      throw BadInput("their boxes differ: along {} they are {:g} and {:g} long; {}", "xyz"[axis],
                     *side_a, *side_b, remedy);
    }
    if (std::abs(first.shift - second.shift) > 1e-3) {
      throw BadInput("their points of {} lie {:.3g} cells apart along {}; {}", name,
                     std::abs(first.shift - second.shift), "xyz"[axis], remedy);
    }
  }
}

}  // namespace

FieldNames fields_in_both(std::vector<std::string> a, std::vector<std::string> b,
                          const std::optional<std::string>& only) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  if (a.empty() && b.empty()) throw BadInput("neither holds a field");
  FieldNames in_a = fields_among(a);
  const FieldNames in_b = fields_among(b);
  if (!only && a == b) return in_a;
  if (only && in_a.contains(*only) && in_b.contains(*only) && in_a.at(*only) == in_b.at(*only)) {
    return {{*only, in_a.at(*only)}};
  }
  throw BadInput(
      "one holds the fields [{}], and the other [{}]; name one that both have with --field",
      fmt::join(a, " "), fmt::join(b, " "));
}

void require_same_box(const Vec3<double>& a, const Vec3<double>& b) {
  if (!is_same_box(a, b)) {
    throw BadInput("their boxes differ: {} and {}", fmt::join(a, " x "), fmt::join(b, " x "));
  }
}

Pairing::Pairing(FieldSource a, FieldSource b, const std::optional<std::string>& only)
    : a_(std::move(a)), b_(std::move(b)), in_a_(contents_of(a_)), in_b_(contents_of(b_)) {
  const SnapshotAttributes& first = in_a_.attributes;
  const SnapshotAttributes& second = in_b_.attributes;
  if (first.length && second.length) require_same_box(*first.length, *second.length);
  if (first.corner && second.corner && first.corner != second.corner) {
    throw BadInput("they are slices of different planes");
  }
  try {
    fields_ = pair_fields(a_, in_a_, b_, in_b_, only);
  } catch (const BadInput& mismatch) {
    std::string message = mismatch.what();
    const auto add_contents = [&](char side, const FieldSource& source, const SourceContents& in) {
      if (in.unnamed_components > 0 || in.attributes.corner) return;
      message += fmt::format(
          "\n{0} has {1}; pick a field with {2}.dataset=NAME and {2}.axes=LETTERS",
          source.paths.front().string(), Hdf5Contents(source.paths.front()).listing(), side);
    };
    add_contents('a', a_, in_a_);
    add_contents('b', b_, in_b_);
    throw BadInput("{}", message);
  }
}

FieldPair Pairing::open(const std::vector<std::string>& components) const {
  // A snapshot's box tells whether the other file's coordinates include the endpoint.
  FieldPair pair{RealField(a_, components, {.length = in_b_.attributes.length}),
                 RealField(b_, components, {.length = in_a_.attributes.length})};
  if (pair.a.n() != pair.b.n()) {
    throw BadInput(
        "{} has {} points in one, and {} in the other; if a file repeats its first points or has "
        "another order of indices, say so with a.endpoint=true or a.axes=xyz (b. for the second "
        "file)",
        components.front(), dimensions(pair.a.n()), dimensions(pair.b.n()));
  }
  const std::size_t in_both = std::min(pair.a.components().size(), pair.b.components().size());
  for (std::size_t i = 0; i < in_both; ++i) require_same_points(pair, i, components[i]);
  return pair;
}

}  // namespace whorl
