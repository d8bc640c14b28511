// Creates the plans that the diagnostics share, and keeps them for later calls.
#include "solver/diagnostics/context.hpp"

#include <cmath>

namespace whorl {

BoxReduction& BoxReduction::add(const BinnedKernel& kernel) {
  if (!reduction_) reduction_ = backend_.binned_reduction(extent_, bins_, kernel);
  is_sum_ = kernel.neutral() == Sum::neutral;
  reduction_->add(kernel);
  return *this;
}

Totals BoxReduction::totals(const Communicator& ranks) const {
  std::vector<double> flat = reduction_->totals();
  is_sum_ ? ranks.sum(flat) : ranks.max(flat);
  Totals totals;
  for (auto first = flat.begin(); first != flat.end(); first += bins_) {
    totals.emplace_back(first, first + bins_);
  }
  return totals;
}

SpectrumShells::SpectrumShells(const Grid& grid)
    : shells_{grid.shell_width()},
      bins_(shells_.of(std::sqrt(grid.largest_k2())) + 2),
      is_sheared_(grid.is_sheared()) {}

std::size_t SpectrumShells::rows(const std::vector<double>& modes) const {
  std::size_t count = modes.size();
  while (!is_sheared_ && modes[count - 1] == 0) --count;
  return count;
}

template <class Real>
RealSpace<Real>& DiagnosticsContext<Real>::real_space(Vec3<int> n) {
  for (RealSpace<Real>& space : real_spaces_) {
    if (space.layout().n == n) return space;
  }
  this->backend.compile_ahead([&] { RealSpace<Real>(this->workspace, this->grid.k_unit(), n); });
  return real_spaces_.emplace_back(this->workspace, this->grid.k_unit(), n);
}

template <class Real>
SplineSweep<Real>& DiagnosticsContext<Real>::splines() {
  if (splines_) return *splines_;
  this->backend.compile_ahead([&] { SplineSweep<Real>(this->workspace, mode_loops_); });
  return splines_.emplace(this->workspace, mode_loops_);
}

template <class Real>
Fields<Real> DiagnosticsContext<Real>::products_of(const PointKernel& kernel,
                                                   const std::vector<FieldDescription>& fields) {
  std::vector<int> components;
  for (const FieldDescription& field : fields) {
    for (int i = 0; i < field.size(); ++i) components.push_back(field.first_component + i);
  }
  return products_of_components(kernel, components);
}

template <class Real>
Fields<Real> DiagnosticsContext<Real>::products_of_components(const PointKernel& kernel,
                                                              const std::vector<int>& components) {
  inputs_ = components;
  const auto inputs = [this](Fields<Real> arrays, int input, GridShift<Real> shift) {
    return load_field(this->modes.map(), arrays[inputs_.at(input)], shift);
  };
  if (!pipelines_.contains(kernel.type())) {
    this->backend.compile_ahead(
        [&] { Pipeline<Real>(this->workspace, untimed_, inputs, kernel, this->shifts); });
  }
  Pipeline<Real>& pipeline =
      pipelines_.try_emplace(kernel.type(), this->workspace, untimed_, inputs, kernel, this->shifts)
          .first->second;
  const ScratchComponents spare = this->scratch.borrow(pipeline.spare_components());
  return pipeline.run(this->state, components_of(spare));
}

template class DiagnosticsContext<float>;
template class DiagnosticsContext<double>;

}  // namespace whorl
