// Implements FormulaDiagnostics. It lends each group its memory, and takes the diagnostics that are
// due through the group's sweeps together.
#include "solver/diagnostics/formula_group.hpp"
#include "solver/diagnostics/point_reductions.hpp"
#include "solver/diagnostics/sampler.hpp"
#include "solver/diagnostics/tables.hpp"

namespace whorl {
namespace {

template <class Real>
class PlannedDiagnostics final : public FormulaDiagnostics {
 public:
  PlannedDiagnostics(DiagnosticsContext<Real>& context, std::shared_ptr<const DiagnosticPlan> plan)
      : plan_(std::move(plan)), context_(&context) {
    const Room& room = plan_->room();
    if (room.inputs > context.room.inputs || room.products > context.room.products) {
      own_workspace_ =
          std::make_unique<Workspace<Real>>(context.backend, context.ranks, context.modes,
                                            room.inputs, room.products, context.transport);
      context_ = &own_context_.emplace(context.with(*own_workspace_));
    }
    if (room.scratch > context.room.scratch) {
      own_scratch_.emplace(context.backend, room.scratch * context.modes.field_size());
    }
  }

  std::vector<Measured> measure(std::span<const int> numbers, double time) override {
    std::map<int, Measured> results;
    for (const Group& group : plan_->groups()) {
      with_group(group, numbers, time, [&](FormulaGroup<Real>& formulas, const Members& members) {
        measure_members(group, formulas, members, results);
      });
    }
    std::vector<Measured> in_order;
    for (const int number : numbers) {
      const Diagnostic& diagnostic = plan_->diagnostics()[number];
      in_order.push_back(diagnostic.kind == Diagnostic::Kind::shell_transfer
                             ? Measured{shell_transfer(*context_, diagnostic)}
                             : results.at(number));
    }
    return in_order;
  }

  void sample(int number, const std::vector<std::string>& components, double time,
              const Sampling& sampling) override {
    RealSpace<Real>& space = context_->real_space(sampling.n);
    Sampler<Real> sampler(context_->backend, space.layout(), sampling);
    const auto deliver = [&](int /*member*/, const RealChunk<Real>& chunk) {
      for (int i = 0; i < std::ssize(components); ++i) sampler.deliver(chunk, i, components[i]);
    };
    for (const Group& group : plan_->groups()) {
      with_group(group, {&number, 1}, time, [&](FormulaGroup<Real>& formulas, const Members& one) {
        formulas.sweep(one, space, sampling.window[2], deliver);
      });
    }
  }

  std::vector<std::vector<double>> sample(int number, double time, ParticleSet& set) override {
    std::vector<std::vector<double>> values;
    for (const Group& group : plan_->groups()) {
      with_group(group, {&number, 1}, time, [&](FormulaGroup<Real>& formulas, const Members& one) {
        values = formulas.at_particles(one.front(), set);
      });
    }
    return values;
  }

 private:
  using Group = DiagnosticPlan::Group;
  using Members = typename FormulaGroup<Real>::Members;

  /// If some of the diagnostics are in the group, this prepares it for them and calls `use`.
  void with_group(const Group& group, std::span<const int> numbers, double time,
                  const std::function<void(FormulaGroup<Real>&, const Members&)>& use) {
    Members members;
    for (int place = 0; place < std::ssize(group.members); ++place) {
      if (std::ranges::count(numbers, group.members[place].diagnostic) > 0) {
        members.push_back(place);
      }
    }
    if (members.empty()) return;
    FormulaGroup<Real>& formulas =
        groups_.try_emplace(&group, *context_, *plan_, group).first->second;
    const ScratchComponents borrowed =
        context_->scratch.borrow(own_scratch_ ? 0 : group.room.scratch);
    formulas.prepare(members, time,
                     own_scratch_ ? Fields<Real>{own_scratch_->data(), context_->modes.field_size()}
                                  : context_->components_of(borrowed));
    use(formulas, members);

    // A formula may have no value somewhere. That must not stay behind, in memory that a step reads
    // as padding.
    context_->workspace.clear();
    const Fields<Real> scratch = context_->components_of(borrowed);
    if (!own_scratch_ && group.room.scratch > 0) {
      context_->backend.zero(scratch.data,
                             group.room.scratch * scratch.stride * sizeof(Complex<Real>));
    }
  }

  void measure_members(const Group& group, FormulaGroup<Real>& formulas, const Members& members,
                       std::map<int, Measured>& results) {
    std::map<int, std::unique_ptr<PointReduction<Real>>> reductions;
    Members in_first_sweep;
    Members in_second_sweep;
    for (const int member : members) {
      const int number = group.members[member].diagnostic;
      const Diagnostic& diagnostic = plan_->diagnostics()[number];
      if (!diagnostic.is_at_points()) {
        results[number] = {formulas.spectrum(member)};
        continue;
      }
      reductions[member] = make_point_reduction(*context_, diagnostic);
      if (reductions[member]->needs_first_sweep()) in_first_sweep.push_back(member);
      in_second_sweep.push_back(member);
    }
    if (reductions.empty()) return;

    RealSpace<Real>& space = context_->real_space();
    const Range planes{0, context_->grid.n[2]};
    formulas.sweep(in_first_sweep, space, planes, [&](int member, const RealChunk<Real>& chunk) {
      reductions[member]->add_in_first_sweep(chunk);
    });
    for (const auto& [member, reduction] : reductions) reduction->begin_second_sweep();
    formulas.sweep(in_second_sweep, space, planes, [&](int member, const RealChunk<Real>& chunk) {
      reductions[member]->add_in_second_sweep(chunk);
    });
    for (const auto& [member, reduction] : reductions) {
      results[group.members[member].diagnostic] = reduction->result();
    }
  }

  std::shared_ptr<const DiagnosticPlan> plan_;
  /// These three exist only if the solver has too little room for the plan.
  std::unique_ptr<Workspace<Real>> own_workspace_;
  std::optional<DiagnosticsContext<Real>> own_context_;
  std::optional<Buffer<Complex<Real>>> own_scratch_;
  DiagnosticsContext<Real>* context_;
  std::map<const Group*, FormulaGroup<Real>> groups_;  ///< each is made when it is first needed
};

}  // namespace

template <class Real>
std::unique_ptr<FormulaDiagnostics> make_formula_diagnostics(
    DiagnosticsContext<Real>& context, std::shared_ptr<const DiagnosticPlan> plan) {
  return std::make_unique<PlannedDiagnostics<Real>>(context, std::move(plan));
}

template std::unique_ptr<FormulaDiagnostics> make_formula_diagnostics(
    DiagnosticsContext<float>&, std::shared_ptr<const DiagnosticPlan>);
template std::unique_ptr<FormulaDiagnostics> make_formula_diagnostics(
    DiagnosticsContext<double>&, std::shared_ptr<const DiagnosticPlan>);

}  // namespace whorl
