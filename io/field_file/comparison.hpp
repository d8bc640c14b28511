// This file compares two checkpoints, or two files of real fields, a piece at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/communicator.hpp"
#include "core/precision.hpp"
#include "io/field_file/source.hpp"

namespace whorl {

/// Errors are relative to the whole vector, of whichever file has it larger. So a component that is
/// zero by symmetry does not fail on round-off.
struct FieldError {
  std::string field;
  double l2;  ///< not a number if either field is not finite
  double max;
  std::string where;  ///< of the maximum
};

struct Comparison {
  std::vector<FieldError> errors;
  std::optional<double> time_a, time_b;
  Precision precision;  ///< the lower of the two
  std::string damage;   ///< a checksum that does not match

  /// What round-off can explain.
  double usual_tolerance() const { return precision == Precision::float64 ? 1e-11 : 1e-4; }
  /// A file that states no time agrees with any.
  bool times_agree() const;
  /// The largest L2 error, or not a number if any is.
  double worst() const;
  bool agrees(double tolerance) const { return times_agree() && worst() <= tolerance; }
};

/// Compares every field, or only the one that is named. The ranks share the work, and all get the
/// result. Throws BadInput if the files cannot be compared.
Comparison compare_sources(const FieldSource& a, const FieldSource& b,
                           const std::optional<std::string>& field, const Communicator& ranks);

/// Does the same on this rank alone, for files that need no keys.
Comparison compare_files(const Path& a, const Path& b);

}  // namespace whorl
