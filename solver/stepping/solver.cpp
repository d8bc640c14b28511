// Implements the Solver. It owns the memory and the plans, and lends them to the stepper and the
// diagnostics.
#include "solver/stepping/solver.hpp"

#include <optional>
#include <utility>

#include "solver/diagnostics/context.hpp"
#include "solver/initial/random_field.hpp"
#include "solver/initial/sampling.hpp"
#include "solver/kernels/mean_kernels.hpp"
#include "solver/model/model.hpp"
#include "solver/problem/decay_rates.hpp"
#include "solver/stepping/forcing.hpp"
#include "solver/stepping/stepper.hpp"
#include "solver/transform/pipeline.hpp"

namespace whorl {
namespace {

template <class Real>
class SpectralSolver final : public Solver {
 public:
  SpectralSolver(Backend& backend, Communicator ranks, const Problem& problem, const Layout& layout,
                 const Transport& transport)
      : backend_(backend),
        ranks_(std::move(ranks)),
        grid_(problem.grid),
        equations_(describe_equations(problem)),
        decay_(problem),
        modes_(backend, problem.grid, layout),
        model_(make_model<Real>(problem, modes_.map())),
        registers_(backend, problem.grid, layout, register_count(problem.scheme) * n_components_),
        scratch_({n_components_, (register_count(problem.scheme) - 1) * n_components_}),
        workspace_(backend, ranks_, layout, equations_.n_inputs, equations_.n_products, transport) {
    // Plan these kernels first, so that they compile while the transforms are being planned.
    for (const Part& part : model_.parts) {
      loops_.plan(part.sum_means({}));
      loops_.plan(part.constrain({}));
    }
    loops_.plan(energy_kernel(equations_.fields.front()));
    mirror_loop_.plan(hermitian_kernel());
    pipeline_.emplace(workspace_, profile_, model_.inputs, model_.products);
    stepper_.emplace(SolverParts<Real>{ranks_, equations_, decay_, model_, workspace_, *pipeline_,
                                       loops_, profile_, fields()},
                     problem.scheme);
  }

  ModeStore& state() override { return registers_; }
  Profile& profile() override { return profile_; }
  ModeStore* force_tables() override { return forcing_ ? &forcing_->tables() : nullptr; }

  ScratchComponents borrow_scratch(int count) override {
    ScratchComponents borrowed = scratch_.borrow(count);
    backend_.zero(fields()[borrowed.first()], count * fields().stride * sizeof(Complex<Real>));
    return borrowed;
  }

  Truncated add_samples(int first_component, std::span<const PointSource> sources) override {
    const Truncated mine = add_sampled(workspace_, modes_, sources, fields().from(first_component));
    return {ranks_.sum(mine.sampled), ranks_.sum(mine.retained)};
  }

  void add_random(int first_component, const RandomModes& law) override {
    add_random_field(backend_, ranks_, modes_, law, fields().from(first_component));
  }

  std::vector<double> constrain() override {
    std::vector<double> removed;
    for (const Part& part : model_.parts) {
      std::ranges::copy(sum_over_box(part.constrain(fields())), std::back_inserter(removed));
    }
    make_hermitian();
    return removed;
  }

  std::vector<ForceReport> set_forces(std::vector<Force> forces, Instant now) override {
    forcing_.reset();
    if (forces.empty()) return {};
    forcing_.emplace(backend_, ranks_, grid_, registers_.layout(), equations_, decay_,
                     std::move(forces), fields(), now);
    return forcing_->reports();
  }

  Diagnostics& diagnostics() override {
    if (!diagnostics_) {
      diagnostics_ = make_diagnostics<Real>({backend_, ranks_, grid_, equations_, modes_, model_,
                                             workspace_, fields(), scratch_,
                                             [this] { return pipeline_->run(fields(), nullptr); },
                                             [this](double time) { return terms_at(time); }});
    }
    return *diagnostics_;
  }

  Means means(double time) override {
    const Terms<Real> terms = terms_at(time);
    Means means;
    for (const Part& part : model_.parts) {
      const std::vector<double> sums = sum_over_box(part.sum_means(terms));
      means.named.insert(means.named.end(), sums.begin(), sums.begin() + part.n_means);
      for (auto sum = sums.begin() + part.n_means; sum != sums.end(); sum += n_balance) {
        means.balances.push_back({sum[0], sum[1], sum[2], sum[3], sum[4]});
      }
    }
    return means;
  }

  std::vector<double> energies() override {
    std::vector<double> energies;
    for (const FieldDescription& field : equations_.fields) {
      energies.push_back(sum_over_box(energy_kernel(field)).front());
    }
    return energies;
  }

  double decay_of_amplified_bands() override {
    return forcing_ ? forcing_->fastest_band_decay(fields()) : 0;
  }

 private:
  using Part = typename Model<Real>::Part;

  Fields<Real> fields() const { return registers_.fields(); }

  /// The terms of the right-hand side at the present state, between steps.
  Terms<Real> terms_at(double time) {
    return {fields(), fields(),
            model_.exchanges_nonlinearly ? pipeline_->run(fields(), nullptr) : Fields<Real>{},
            forcing_ ? forcing_->now(fields(), time) : ForceTable<Real>{}};
  }

  Step advance(const StepRule& rule, bool needs_rate, Instant now) override {
    const ScratchComponents registers = scratch_.borrow_all();
    const Step step = stepper_->step(rule, needs_rate, now, forcing_ ? &*forcing_ : nullptr);
    profile_.time(Phase::update, [&] { make_hermitian(); });
    return step;
  }

  LoopKernel energy_kernel(const FieldDescription& field) const {
    return LoopKernel(
        SumEnergy<Real>{modes_.map(), fields().from(field.first_component), field.size()});
  }
  LoopKernel hermitian_kernel() const {
    return LoopKernel(MakeHermitian<Real>{modes_.map(), fields()});
  }
  void make_hermitian() {
    if (registers_.layout().mx.first == 0) mirror_loop_.run(hermitian_kernel());
  }

  std::vector<double> sum_over_box(const LoopKernel& kernel) {
    loops_.run(kernel, box_sums_.data());
    std::vector<double> sums = box_sums_.download(0, kernel.n_sums());
    ranks_.sum(sums);
    return sums;
  }

  Backend& backend_;
  Communicator ranks_;
  Grid grid_;
  EquationDescription equations_;
  int n_components_ = static_cast<int>(equations_.components.size());
  Index n_fields_ = std::ssize(equations_.fields);
  DecayRates decay_;
  Profile profile_{backend_};

  ModeTable modes_;
  Model<Real> model_;
  SpectralFields<Real> registers_;  ///< the state, followed by the scheme's other registers
  ScratchPool scratch_;             ///< lends out the other registers between steps
  Workspace<Real> workspace_;
  Buffer<double> box_sums_{backend_, std::ssize(equations_.mean_names) + n_balance* n_fields_};

  LoopCache loops_{backend_, modes_.extent()};
  LoopCache mirror_loop_{backend_, {n_components_, modes_.extent().rows, modes_.extent().planes}};
  std::optional<Pipeline<Real>> pipeline_;
  std::optional<Stepper<Real>> stepper_;
  std::optional<Forcing<Real>> forcing_;
  std::unique_ptr<Diagnostics> diagnostics_;
};

}  // namespace

std::unique_ptr<Solver> make_solver(Backend& backend, const Communicator& ranks,
                                    const Problem& problem, const Layout& layout,
                                    const Transport& transport) {
  return with_real(problem.precision, [&]<class Real>(Real) -> std::unique_ptr<Solver> {
    return std::make_unique<SpectralSolver<Real>>(backend, ranks, problem, layout, transport);
  });
}

}  // namespace whorl
