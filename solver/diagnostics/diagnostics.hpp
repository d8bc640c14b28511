// Declares the measurements that can be made of a solver's state between steps. docs/outputs.md
// defines each table.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/columns.hpp"
#include "core/precision.hpp"
#include "core/streams.hpp"
#include "physics/equations.hpp"
#include "solver/particles/particle_set.hpp"
#include "solver/problem/diagnostic_plan.hpp"

namespace whorl {

/// A field that can be sampled in real space.
struct VisibleField {
  std::string name;
  std::vector<std::string> components;
};

/// Lists the evolved fields, followed by the derived ones, such as the vorticity and the pressure.
std::vector<VisibleField> visible_fields(const EquationDescription& equations);

/// Says which points are wanted, and where they go.
struct Sampling {
  Vec3<int> n;  ///< a grid that is no finer than the run's
  Window window;
  Precision precision;
  PointSink sink;  ///< gets this rank's part of the window
};

/// The rows of one diagnostic. They leave out the points at which a formula is not finite.
struct Measured {
  Columns rows;
  double undefined_points = 0;
};

/// Measures the diagnostics of one DiagnosticPlan. It must not outlive its solver, and all that
/// holds for Diagnostics holds for it too.
class FormulaDiagnostics {
 public:
  virtual ~FormulaDiagnostics() = default;

  /// Returns a result for each of some diagnostics, none of which is a sample.
  virtual std::vector<Measured> measure(std::span<const int> numbers, double time) = 0;
  /// Evaluates a sample, and gives its components these names.
  virtual void sample(int number, const std::vector<std::string>& components, double time,
                      const Sampling& sampling) = 0;
  /// Evaluates a sample at this rank's particles of a set, as [component][particle].
  virtual std::vector<std::vector<double>> sample(int number, double time, ParticleSet& set) = 0;
};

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

  /// Takes the velocity past some interpolators, which must have begun.
  virtual void interpolate_velocity(std::span<Interpolator* const> interpolators) = 0;

  /// A plan other than the problem's own may need more memory than the solver has. The result then
  /// allocates that for itself.
  virtual std::unique_ptr<FormulaDiagnostics> prepare(
      std::shared_ptr<const DiagnosticPlan> plan) = 0;
};

}  // namespace whorl
