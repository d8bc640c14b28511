// This file compares two checkpoints, or two files of real fields, a piece at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/communicator.hpp"
#include "core/precision.hpp"
#include "io/field_file/source.hpp"

namespace whorl {

/// The difference in one field between two files. Errors are relative to the size of the whole
/// vector, in the file where it is larger, so a component that is zero by symmetry does not fail
/// because of round-off.
struct FieldError {
  std::string field;
  double l2;  ///< NaN if either field is not finite
  double max;
  std::string where;  ///< the location of the largest error
};

struct Comparison {
  std::vector<FieldError> errors;
  std::optional<double> time_a, time_b;
  Precision precision;  ///< the lower precision of the two files
  std::string damage;   ///< the error message, if a checksum does not match
  /// The sets of particles that were left out, because only one file has them or their counts
  /// differ.
  std::vector<std::string> unmatched_sets{};

  /// Returns the relative error that round-off can explain.
  double usual_tolerance() const { return precision == Precision::float64 ? 1e-11 : 1e-4; }
  /// Returns whether the times agree to round-off, or one of the files states no time.
  bool times_agree() const;
  /// Returns the largest L2 error of any field, or NaN if any error is NaN.
  double worst() const;
  bool agrees(double tolerance) const { return times_agree() && worst() <= tolerance; }
};

/// Compares every field and set of particles, or only the field that is named. The ranks share the
/// work, and all get the result. Throws BadInput if the files cannot be compared.
Comparison compare_sources(const FieldSource& a, const FieldSource& b,
                           const std::optional<std::string>& field, const Communicator& ranks);

/// Compares two files on this rank alone. They must be readable without layout keys such as `axes`.
Comparison compare_files(const Path& a, const Path& b);

}  // namespace whorl
