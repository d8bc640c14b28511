// Declares the measurements that can be made of a solver's state between steps. docs/outputs.md
// defines each table.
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

/// Lists the evolved fields, followed by the derived ones, such as the vorticity and the pressure.
std::vector<VisibleField> visible_fields(const EquationDescription& equations);

/// Every method is collective and leaves the state unchanged. All ranks get the same table.
class Diagnostics {
 public:
  virtual ~Diagnostics() = default;

  /// `time` is needed only to evaluate the forces, for the spectrum of the injection.
  virtual Columns spectra(double time) = 0;
  virtual Columns statistics() = 0;
  virtual Columns pdfs(int bins) = 0;
  virtual Columns structure_functions() = 0;
  virtual Columns profiles() = 0;
  virtual Columns probes(std::span<const Vec3<double>> points) = 0;

  /// Evaluates a field on a grid of `n` points, which must be no finer than the run's, and passes
  /// this rank's part of `window` to `sink`.
  virtual void sample(const VisibleField& field, Vec3<int> n, const Window& window,
                      Precision precision, const PointSink& sink) = 0;
};

}  // namespace whorl
