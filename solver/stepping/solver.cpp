// Implements the Solver. It owns the memory and the plans, and lends them to the stepper and the
// diagnostics.
#include "solver/stepping/solver.hpp"

#include <optional>
#include <utility>

#include "core/error.hpp"
#include "solver/backend/spectral_fields.hpp"
#include "solver/deck/deck_model.hpp"
#include "solver/diagnostics/context.hpp"
#include "solver/initial/random_field.hpp"
#include "solver/initial/sampling.hpp"
#include "solver/kernels/mean_kernels.hpp"
#include "solver/kernels/shear_kernels.hpp"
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
  SpectralSolver(Backend& backend, Communicator ranks, const Problem& problem,
                 std::shared_ptr<StateMemory> memory, const Transport& transport)
      : backend_(backend),
        ranks_(std::move(ranks)),
        grid_(problem.grid),
        equations_(describe_equations(problem)),
        deck_(problem.deck),
        room_(idle_room(problem)),
        transport_(transport),
        decay_(problem),
        memory_(std::move(memory)),
        scratch_({n_components_, stored_components(problem) - n_components_}),
        workspace_(backend, ranks_, modes_, room_.inputs, room_.products, transport) {
    if (needs_shifts(grid_.truncation)) {
      shifts_ = std::make_unique<GridShifts<Real>>(backend, grid_.n);
    }
    if (deck_) {
      deck_model_.emplace(deck::Resources<Real>{ranks_, grid_, deck_->system(), deck_->mode(),
                                                workspace_, loops_, profile_, shifts_.get()},
                          problem, decay_.fastest());
    }
    model_ = deck_ ? deck_model_->model(problem) : make_model<Real>(problem, modes_.map());

    // Plan these kernels first, so that they compile while the transforms are being planned.
    for (const auto& part : model_.mean_parts) loops_.plan(part.sum({}));
    for (const Part& part : model_.parts) loops_.plan(part.constrain({}));
    loops_.plan(energy_kernel(equations_.fields.front()));
    mirror_loop_.plan(hermitian_kernel(fields()));
    const auto shear_until = [this](double elapsed) {
      set_strain(strain_at_start_ + grid_.shear * elapsed);
    };
    const auto plan_transforms = [&] {
      stepper_.reset();
      pipeline_ = deck_model_
                      ? &deck_model_->plan()
                      : &built_in_pipeline_.emplace(workspace_, profile_, model_.built_in->inputs,
                                                    model_.built_in->products, shifts_.get());
      stepper_.emplace(SolverParts<Real>{ranks_, equations_, decay_, model_, workspace_, *pipeline_,
                                         loops_, profile_, fields(), shifts_.get(), shear_until},
                       problem.scheme, grid_.truncation);
    };
    backend.compile_ahead(plan_transforms);
    plan_transforms();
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
    const Truncated mine = add_sampled(workspace_, sources, fields().from(first_component));
    return {ranks_.sum(mine.sampled), ranks_.sum(mine.retained)};
  }

  void add_random(int first_component, const RandomModes& law) override {
    add_random_field(backend_, ranks_, modes_, law, fields().from(first_component));
  }

  BenchField bench_field() override {
    return {backend_, modes_.extent(), BenchModes<Real>{modes_.map(), fields(), n_components_}};
  }

  std::vector<double> constrain() override { return constrain(fields()); }

  void constrain_field(const FieldDescription& field) override {
    replace_field(field, [&](int first) { add_modes(field.first_component, first, field.size()); });
  }

  void set_field(const FieldDescription& field, std::span<const PointSource> sources) override {
    replace_field(field, [&](int first) { add_samples(first, sources); });
  }

  std::vector<ForceReport> set_forces(std::vector<Force> forces, Instant now) override {
    forcing_.reset();
    if (forces.empty()) return {};
    forcing_.emplace(backend_, ranks_, grid_, modes_.map(), equations_, decay_, std::move(forces),
                     fields(), now);
    return forcing_->reports();
  }

  double push_reference(int force, int first_component, double time) override {
    return forcing_.value().push_reference(force, fields().from(first_component), time);
  }

  Diagnostics& diagnostics() override {
    if (!diagnostics_) {
      diagnostics_ = make_diagnostics<Real>(
          {backend_, ranks_, grid_, equations_, modes_, model_, workspace_, fields(), scratch_,
           shifts_.get(), [this] { return products(); },
           [this](double time) { return terms_at(time); }, time_, room_, transport_});
    }
    return *diagnostics_;
  }

  double strain() const override { return modes_.map().strain; }

  void set_strain(double strain) override {
    memory_->modes().set_strain(strain);
    if (forcing_) forcing_->set_strain(strain);
  }

  std::vector<double> remap() override {
    const int direction = grid_.shear > 0 ? 1 : -1;
    const ScratchComponents spare = scratch_.borrow(1);
    Complex<Real>* const copy = fields()[spare.first()];
    std::vector<double> losses;
    for (const FieldDescription& field : equations_.fields) {
      double& loss = losses.emplace_back();
      for (int i = field.first_component; i < field.first_component + field.size(); ++i) {
        backend_.copy(fields()[i], copy, fields().stride * sizeof(Complex<Real>));
        loss +=
            sum_over_box(LoopKernel(Remap<Real>{modes_.map(), copy, fields()[i], direction}))[0];
      }
    }
    if (forcing_) forcing_->remap(direction);
    set_strain(strain() - 2 * direction * grid_.largest_strain());
    return losses;
  }

  Means means(double time) override {
    Means means = means_over(loops_, terms_at(time));
    if (model_.hold) means.named.push_back(held_);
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

  /// The modes of the products at the present state, between steps.
  Fields<Real> products() {
    if (model_.hold) held_ = model_.hold(fields(), time_);
    if (model_.prepare) model_.prepare(fields(), time_);
    const ScratchComponents spare = scratch_.borrow(pipeline_->spare_components());
    return pipeline_->run(fields(), fields().from(spare.first()));
  }

  /// The terms of the right-hand side at the present state, between steps.
  Terms<Real> terms_at(double time) {
    Terms<Real> terms = balanced_terms_at(time);
    if (forcing_) terms.forces = forcing_->now(fields(), time);
    return terms;
  }

  /// The same without the forces, of which those that hold an energy now have their rates.
  Terms<Real> balanced_terms_at(double time) {
    time_ = time;
    const Fields<Real> state = fields();
    const Terms<Real> terms{
        state, state, model_.means_need_products ? products() : Fields<Real>{}, {}};
    if (!forcing_ || !forcing_->holds_energy()) return terms;
    const auto losses = [&] {
      const Terms<Real> forced{state, state, terms.products, forcing_.value().now(state, time)};
      std::vector<double> rates = losses_in(means_over(loops_, forced));
      if (!deck_) return rates;
      // Only a deck's own equations can change the means of the fields.
      std::ranges::transform(rates, losses_in(means_over(mean_loop_, forced)), rates.begin(),
                             std::minus{});
      return rates;
    };
    forcing_->balance(state, losses);
    return terms;
  }

  /// Sums over the modes that `loops` cover.
  Means means_over(LoopCache& loops, const Terms<Real>& terms) {
    Means means;
    for (const auto& part : model_.mean_parts) {
      const std::vector<double> sums = sum_over(loops, part.sum(terms));
      means.named.insert(means.named.end(), sums.begin(), sums.begin() + part.n_means);
      for (Index field = 0; field < part.n_fields; ++field) {
        const double* const sum = &sums[part.n_means + n_balance * field];
        means.balances.push_back({sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7]});
      }
    }
    return means;
  }

  /// Returns the net rate at which each field loses energy.
  std::vector<double> losses_in(const Means& means) const {
    const std::vector<std::string>& names = equations_.mean_names;
    std::vector<double> losses;
    for (std::size_t field = 0; const Balance& gains : means.balances) {
      const std::string& prefix = equations_.fields[field++].prefix;
      double& loss = losses.emplace_back(gains.subgrid - gains.injection - gains.exchange -
                                         gains.term_power - gains.production);
      for (std::size_t i = 0; i < means.named.size(); ++i) {
        if (names[i] == prefix + "dissipation" || names[i] == prefix + "drag") {
          loss += means.named[i];
        }
      }
    }
    return losses;
  }

  Step advance(const StepRule& rule, bool needs_rate, Instant now) override {
    if (forcing_ && forcing_->holds_energy()) balanced_terms_at(now.time);
    const ScratchComponents registers = scratch_.borrow_all();
    strain_at_start_ = strain();
    const Step step = stepper_->step(rule, needs_rate, now, forcing_ ? &*forcing_ : nullptr);
    profile_.time(Phase::update, [&] { make_hermitian(fields()); });
    time_ = now.time + step.dt;
    return step;
  }

  std::vector<double> constrain(Fields<Real> state) {
    std::vector<double> removed;
    for (const Part& part : model_.parts) {
      std::ranges::copy(sum_over_box(part.constrain(state)), std::back_inserter(removed));
    }
    make_hermitian(state);
    return removed;
  }

  /// Adds the retained modes of `count` components to those of as many others.
  void add_modes(int from, int to, int count) {
    for (int i = 0; i < count; ++i) {
      loops_.run(LoopKernel(AddModes<Real>{modes_.map(), fields()[from + i], fields()[to + i]}),
                 box_sums_.data());
    }
  }

  /// The constraints act on a whole state, so `add_to` makes the new field in a spare one.
  void replace_field(const FieldDescription& field, const std::function<void(int first)>& add_to) {
    const ScratchComponents spare = borrow_scratch(n_components_);
    add_to(spare.first() + field.first_component);
    constrain(fields().from(spare.first()));
    const std::span<std::byte> old = memory_->bytes({field.first_component, field.size()});
    backend_.zero(old.data(), old.size());
    add_modes(spare.first() + field.first_component, field.first_component, field.size());
  }

  LoopKernel energy_kernel(const FieldDescription& field) const {
    return LoopKernel(
        SumEnergy<Real>{modes_.map(), fields().from(field.first_component), field.size()});
  }
  LoopKernel hermitian_kernel(Fields<Real> state) const {
    return LoopKernel(MakeHermitian<Real>{modes_.map(), state, n_components_});
  }
  void make_hermitian(Fields<Real> state) {
    if (registers_.layout().mx.first == 0) mirror_loop_.run(hermitian_kernel(state));
  }

  std::vector<double> sum_over_box(const LoopKernel& kernel) { return sum_over(loops_, kernel); }
  std::vector<double> sum_over(LoopCache& loops, const LoopKernel& kernel) {
    loops.run(kernel, box_sums_.data());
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
  std::shared_ptr<const DeckEquations> deck_;
  Room room_;
  Transport transport_;
  DecayRates decay_;
  Profile profile_{backend_};

  std::shared_ptr<StateMemory> memory_;
  const ModeTable& modes_ = memory_->modes();
  /// The state, followed by the scheme's other registers.
  SpectralFields<Real>& registers_ = memory_->fields<Real>();
  ScratchPool scratch_;  ///< lends out the other registers between steps
  Workspace<Real> workspace_;
  Buffer<double> box_sums_{backend_, std::ssize(equations_.mean_names) + n_balance*(n_fields_ + 1)};

  LoopCache loops_{backend_, modes_.extent()};
  LoopCache mirror_loop_{backend_, {modes_.layout().my.size(), modes_.layout().mz.size(), 1}};
  /// Covers the mode k = 0, which is the first cell of the rank that has it.
  LoopCache mean_loop_{
      backend_, {modes_.layout().mx.contains(0) && modes_.layout().my.contains(0) ? 1 : 0, 1, 1}};
  std::unique_ptr<GridShifts<Real>> shifts_;  ///< null unless the dealiasing needs them
  std::optional<deck::DeckModel<Real>> deck_model_;
  Model<Real> model_;
  std::optional<Pipeline<Real>> built_in_pipeline_;
  Pipeline<Real>* pipeline_ = nullptr;  ///< the one that forms the model's products
  double time_ = 0;                     ///< of the state, as far as the caller has said
  double strain_at_start_ = 0;          ///< of the present step
  double held_ = 0;                     ///< what `model_.hold` gave for the last products()
  std::optional<Stepper<Real>> stepper_;
  std::optional<Forcing<Real>> forcing_;
  std::unique_ptr<Diagnostics> diagnostics_;
};

}  // namespace

std::unique_ptr<Solver> make_solver(Backend& backend, const Communicator& ranks,
                                    const Problem& problem, const Layout& layout,
                                    const Transport& transport,
                                    std::shared_ptr<StateMemory> memory) {
  if (!can_dealias(problem.scheme, problem.grid.truncation)) {
    throw BadInput("{} cannot be used with {}", name_of(problem.scheme),
                   name_of(problem.grid.truncation));
  }
  if (!memory) memory = std::make_shared<StateMemory>(backend, problem, layout);
  memory->modes().set_sheared(problem.grid.is_sheared());
  return with_real(problem.precision, [&]<class Real>(Real) -> std::unique_ptr<Solver> {
    return std::make_unique<SpectralSolver<Real>>(backend, ranks, problem, memory, transport);
  });
}

}  // namespace whorl
