#include "solver/stepping/solver.hpp"

#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "solver/diagnostics/context.hpp"
#include "solver/initial/random_field.hpp"
#include "solver/initial/sampling.hpp"
#include "solver/kernels/mean_kernels.hpp"
#include "solver/model/model.hpp"
#include "solver/problem/decay_rates.hpp"
#include "solver/stepping/forcing.hpp"
#include "solver/stepping/stage_update.hpp"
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
        scheme_(problem.scheme),
        decay_(problem),
        modes_(backend, problem.grid, layout),
        model_(make_model<Real>(problem, modes_.map())),
        registers_(backend, problem.grid, layout, register_count(problem.scheme) * n_components_),
        workspace_(backend, ranks_, layout, equations_.n_inputs, equations_.n_products, transport) {
    // These compile while the transforms are being planned.
    for (const Part& part : model_.parts) {
      loops_.plan(part.sum_means({}));
      loops_.plan(part.constrain({}));
    }
    loops_.plan(energy_kernel(equations_.fields.front()));
    mirror_loop_.plan(hermitian_kernel());
    pipeline_.emplace(workspace_, profile_, model_.inputs, model_.products);
    plan_stages(scheme_of_step(scheme_, 0), fields());
  }

  ModeStore& state() override { return registers_; }
  Profile& profile() override { return profile_; }
  ModeStore* force_tables() override { return forcing_ ? &forcing_->tables() : nullptr; }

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
                                             workspace_, fields(), fields().from(n_components_),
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

  /// Between steps.
  Terms<Real> terms_at(double time) {
    return {fields(), fields(),
            model_.exchanges_nonlinearly ? pipeline_->run(fields(), nullptr) : Fields<Real>{},
            forcing_ ? forcing_->now(fields(), time) : ForceTable<Real>{}};
  }

  void plan_stages(Scheme scheme, Fields<Real> spare) {
    stage_updates_.try_emplace(scheme, model_, workspace_, profile_, *pipeline_, loops_, scheme,
                               spare, n_components_);
  }

  /// The first stage's products do not depend on dt, so the peak is taken on the way through.
  Step advance(const StepRule& rule, bool needs_rate, Instant now) override {
    if (needs_rate) peak_.zero();
    form_first_products(needs_rate ? peak_.data() : nullptr);
    const double dt = rule(needs_rate ? signal_rate() : 0);

    const Scheme scheme = scheme_of_step(scheme_, dt * decay_.fastest());
    if (!stage_updates_.contains(scheme)) {  // a run that never gets stiff need not plan for that
      plan_stages(scheme, fields().from(n_components_));
      form_first_products(nullptr);
    }
    now.is_stiff = now.is_stiff || scheme == Scheme::etdrk4;

    force([&] { forcing_->begin_step(now, dt); });
    with_stages(scheme,
                [&](auto stages) { take(stages, stage_updates_.at(scheme), now.time, dt); });
    std::vector<KickWork> kicks(n_fields_);
    force([&] { kicks = forcing_->end_step(fields(), now, dt); });
    profile_.time(Phase::update, [&] { make_hermitian(); });
    return close_books(dt, scheme, kicks);
  }

  void form_first_products(double* peak) {
    pipeline_->inverse_z(fields());
    pipeline_->through_real_space(peak);
  }

  template <class StageType>
  void take(std::span<const StageType> stages, StageUpdate<Real>& stage_update, double time,
            double dt) {
    Fields<Real> input = fields();
    double* sums = stage_sums_.data();
    for (const StageType& stage : stages) {
      Terms<Real> terms{input, input, {}, {}};
      force([&] { terms.forces = forcing_->at_stage(input, time + stage.time * dt); });
      const Registers<Real> registers = registers_for(stage, fields(), n_components_);
      stage_update.run(terms, registers, stage, dt, sums);
      sums += n_budget * n_fields_;
      input = registers.result;
      if (!stage.is_last()) pipeline_->through_real_space(nullptr);
    }
  }

  /// A force that amplifies a weak band can be faster than any signal. At the usual CFL number this
  /// keeps its growth in a step to a fifth.
  double signal_rate() {
    constexpr double margin = 2.5;
    double rate = ranks_.max(peak_.download().front());
    force([&] { rate = std::max(rate, margin * forcing_->fastest_gain(fields())); });
    return rate;
  }

  template <class Action>
  void force(const Action& action) {
    if (forcing_) profile_.time(Phase::forcing, action);
  }

  Step close_books(double dt, Scheme scheme, const std::vector<KickWork>& kicks) {
    const Index per_stage = n_budget * n_fields_;
    const std::vector<double> by_stage = stage_sums_.download();
    std::vector<double> totals(per_stage);
    for (Index i = 0; i < std::ssize(by_stage); ++i) totals[i % per_stage] += by_stage[i];
    for (const KickWork& kick : kicks) {
      totals.insert(totals.end(), {kick.injected, kick.dissipated, kick.spread_out});
    }
    ranks_.sum(totals);

    const auto is_finite = [](double sum) { return std::isfinite(sum); };
    Step step{dt, scheme, std::ranges::all_of(totals, is_finite), {}};
    for (Index field = 0; field < n_fields_; ++field) {
      const double* sum = &totals[n_budget * field];
      const double* kick = &totals[per_stage + 3 * field];
      step.budgets.push_back({sum[0] + kick[1], sum[1] + kick[0], sum[2], kick[2]});
    }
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

  std::vector<double> sum_over_box(const LoopKernel& body) {
    loops_.run(body, box_sums_.data());
    std::vector<double> sums = box_sums_.download(0, body.n_sums());
    ranks_.sum(sums);
    return sums;
  }

  Backend& backend_;
  Communicator ranks_;
  Grid grid_;
  EquationDescription equations_;
  int n_components_ = static_cast<int>(equations_.components.size());
  Index n_fields_ = std::ssize(equations_.fields);
  Scheme scheme_;
  DecayRates decay_;
  Profile profile_{backend_};

  ModeTable modes_;
  Model<Real> model_;
  SpectralFields<Real> registers_;  ///< the state comes first
  Workspace<Real> workspace_;
  Buffer<double> peak_{backend_, 1};
  Buffer<double> stage_sums_{backend_, n_budget* n_fields_* stage_count(scheme_)};
  Buffer<double> box_sums_{backend_, std::ssize(equations_.mean_names) + n_balance* n_fields_};

  LoopCache loops_{backend_, modes_.extent()};
  LoopCache mirror_loop_{backend_, {n_components_, modes_.extent().rows, modes_.extent().planes}};
  std::optional<Pipeline<Real>> pipeline_;
  std::map<Scheme, StageUpdate<Real>> stage_updates_;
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
