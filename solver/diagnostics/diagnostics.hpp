// What can be measured of a solver's state between steps. docs/outputs.md defines each table.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/columns.hpp"
#include "core/precision.hpp"
#include "core/streams.hpp"
#include "physics/equations.hpp"

namespace whorl {

/// A field that can be sampled in real space.
struct VisibleField {
  std::string name;
  std::vector<std::string> components;
};

/// The evolved fields, and then those that are derived from them.
std::vector<VisibleField> visible_fields(const EquationDescription& equations);

/// Every member is collective, gives all ranks the same table, and leaves the state as it is.
class Diagnostics {
 public:
  virtual ~Diagnostics() = default;

  /// Only forces care about the time.
  virtual Columns spectra(double time) = 0;
  virtual Columns statistics() = 0;
  virtual Columns pdfs(int bins) = 0;
  virtual Columns structure_functions() = 0;
  virtual Columns profiles() = 0;
  virtual Columns probes(std::span<const Vec3<double>> points) = 0;

  /// Gives `sink` this rank's points of a window on a grid of `n`, which is no finer than the
  /// run's.
  virtual void sample(const VisibleField& field, Vec3<int> n, const Window& window,
                      Precision precision, const PointSink& sink) = 0;
};

}  // namespace whorl
