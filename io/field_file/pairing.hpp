// This file decides which fields of two files are compared with each other.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/field_file/real_field.hpp"

namespace whorl {

/// Maps each field's name to the names of its components.
using FieldNames = std::map<std::string, std::vector<std::string>>;

/// Returns the fields of two files that name their components, or only the one that is asked for.
/// Throws BadInput unless both files have them all.
FieldNames fields_in_both(std::vector<std::string> a, std::vector<std::string> b,
                          const std::optional<std::string>& only);

/// Throws BadInput if the boxes differ.
void require_same_box(const Vec3<double>& a, const Vec3<double>& b);

struct FieldPair {
  RealField a, b;
};

/// The fields that two sources of real fields have in common. It works on this rank alone, and
/// throws an Error that says what to do if the sources do not match.
class Pairing {
 public:
  Pairing(FieldSource a, FieldSource b, const std::optional<std::string>& only);

  const FieldNames& fields() const { return fields_; }
  const std::optional<double>& time_a() const { return in_a_.attributes.time; }
  const std::optional<double>& time_b() const { return in_b_.attributes.time; }

  /// Opens one of the fields in both sources, which must have it at the same points.
  FieldPair open(const std::vector<std::string>& components) const;

 private:
  FieldSource a_, b_;
  SourceContents in_a_, in_b_;
  FieldNames fields_;
};

}  // namespace whorl
