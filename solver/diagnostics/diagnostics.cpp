// Implements the Diagnostics interface. Probes and real-space samples are computed here, and the
// other tables in the files that tables.hpp lists.
#include <algorithm>

#include "solver/diagnostics/real_field_groups.hpp"
#include "solver/diagnostics/sampler.hpp"
#include "solver/diagnostics/tables.hpp"
#include "solver/kernels/spectrum_kernels.hpp"

namespace whorl {
namespace {

template <class Real>
class SpectralDiagnostics final : public Diagnostics {
 public:
  explicit SpectralDiagnostics(const SolverResources<Real>& resources) : context_(resources) {}

  Columns spectra(double time) override { return whorl::spectra(context_, time); }
  Columns statistics() override { return whorl::statistics(context_); }
  Columns pdfs(int bins) override { return whorl::pdfs(context_, bins); }
  Columns structure_functions() override { return whorl::structure_functions(context_); }
  Columns profiles() override { return whorl::profiles(context_); }

  Columns probes(std::span<const Vec3<double>> points) override {
    Columns table;
    table.add("probe", multiples(points.size()));
    add_components({"x", "y", "z"}, points, table);
    for (const FieldDescription& field : context_.equations.fields) {
      add_components(field.components, values_at(points, field), table);
    }
    return table;
  }

  void sample(const VisibleField& field, Vec3<int> n, const Window& window, Precision precision,
              const PointSink& sink) override {
    RealSpace<Real>& space = context_.real_space(n);
    RealFieldGroup<Real> group = real_fields_of(context_, field);
    const auto number_of = [&](const std::string& name) {
      return static_cast<int>(std::ranges::find(group.quantities, name) - group.quantities.begin());
    };
    // Skip the derived quantities, such as a vector's magnitude, if none of them is asked for.
    if (std::ranges::all_of(field.components, [&](const auto& name) {
          return number_of(name) < std::ssize(group.sources);
        })) {
      group.derive = nullptr;
    }
    Sampler<Real> sampler(context_.backend, space.layout(), {n, window, precision, sink});
    group.sweep(space, window[2], [&](const RealChunk<Real>& chunk) {
      for (const std::string& component : field.components) {
        sampler.deliver(chunk, number_of(component), component);
      }
    });
  }

  void interpolate_velocity(std::span<Interpolator* const> interpolators) override {
    std::map<int, std::vector<Interpolator*>> by_width;
    for (auto* one : interpolators) by_width[one->width()].push_back(one);
    const auto component = [&](int axis) {
      return typename SplineSweep<Real>::Source{context_.velocity()[axis]};
    };
    for (const auto& [width, sharing] : by_width) context_.splines().run(component, sharing);
  }

  std::unique_ptr<FormulaDiagnostics> prepare(std::shared_ptr<const DiagnosticPlan> plan) override {
    return make_formula_diagnostics(context_, std::move(plan));
  }

 private:
  /// Evaluates a field's Fourier series at each of the points.
  std::vector<Vec3<double>> values_at(std::span<const Vec3<double>> points,
                                      const FieldDescription& field) {
    const FieldView<Real> components{context_.state.from(field.first_component), field.size()};
    const Buffer<Vec3<double>> sums(context_.backend, std::ssize(points));
    for (std::size_t i = 0; i < points.size(); ++i) {
      context_.mode_loops().run(
          LoopKernel(Interpolate<Real>{context_.modes.map(), components, points[i]}),
          reinterpret_cast<double*>(sums.data() + i));
    }
    std::vector<Vec3<double>> values = sums.download();
    context_.ranks.sum({reinterpret_cast<double*>(values.data()), 3 * values.size()});
    return values;
  }

  static void add_components(const std::vector<std::string>& names,
                             std::span<const Vec3<double>> vectors, Columns& table) {
    for (int i = 0; i < std::ssize(names); ++i) {
      std::vector<double> column;
      for (const Vec3<double>& vector : vectors) column.push_back(vector[i]);
      table.add(names[i], column);
    }
  }

  DiagnosticsContext<Real> context_;
};

}  // namespace

template <class Real>
std::unique_ptr<Diagnostics> make_diagnostics(const SolverResources<Real>& resources) {
  return std::make_unique<SpectralDiagnostics<Real>>(resources);
}

template std::unique_ptr<Diagnostics> make_diagnostics(const SolverResources<float>&);
template std::unique_ptr<Diagnostics> make_diagnostics(const SolverResources<double>&);

}  // namespace whorl
