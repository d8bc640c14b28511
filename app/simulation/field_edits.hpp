// This file lets a caller change the fields between steps: by their values at the grid points, or
// by writing to their modes in place. It tells the integrator of each change before the fields are
// next used.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "app/simulation/integrator.hpp"

namespace whorl {

/// A write in place can come at any time, and nothing announces it. So while a caller has such a
/// view, checksums are taken after each use of the fields, and compared before the next. Fields
/// that the caller has only read then keep every bit. Every member that is not const is collective.
class FieldEdits {
 public:
  FieldEdits(Communicator ranks, bool is_on_gpu)
      : ranks_(std::move(ranks)), is_on_gpu_(is_on_gpu) {}

  /// Replaces a field with the transform of `sources`, which is truncated and projected.
  void set(Integrator& integrator, std::size_t field, std::span<const PointSource> sources);

  /// Returns a handle that keeps the state's memory alive. Writes are looked for while it lives.
  std::shared_ptr<const void> share(Integrator& integrator);
  /// Whether this rank's caller still has such a handle.
  bool is_shared() const { return !shared_.expired(); }

  /// To be called before the fields are used. Truncates and projects those that were written in
  /// place, and returns whether any field has changed. Throws BadInput if one is not finite.
  bool take_up(Integrator& integrator);
  /// To be called after the fields have been used.
  void remember(Integrator& integrator);

 private:
  /// Returns, for each field, whether any rank has written to it, and last whether any has a view.
  std::vector<double> find_writes(Integrator& integrator) const;
  void wait_for_callers_kernels() const;

  Communicator ranks_;
  bool is_on_gpu_;
  std::weak_ptr<const void> shared_;
  bool is_watching_ = false;  ///< whether any rank may have a view
  std::vector<double> checksums_;

  std::vector<double> energies_;      ///< as the integrator knows them; empty if not yet needed
  std::vector<std::size_t> changed_;  ///< the fields that the integrator has not been told of
};

}  // namespace whorl
