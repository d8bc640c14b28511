#include "solver/diagnostics/context.hpp"

namespace whorl {

BoxReduction& BoxReduction::add(const BinnedKernel& body) {
  if (!reduction_) reduction_ = backend_.binned_reduction(extent_, bins_, body);
  is_sum_ = body.neutral() == Sum::neutral;
  reduction_->add(body);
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

template <class Real>
RealSpace<Real>& DiagnosticsContext<Real>::real_space(Vec3<int> n) {
  for (RealSpace<Real>& space : real_spaces_) {
    if (space.layout().n == n) return space;
  }
  return real_spaces_.emplace_back(this->workspace, this->grid.k_unit(), n);
}

template <class Real>
Fields<Real> DiagnosticsContext<Real>::products_of(const PointKernel& map, int first_other) {
  const auto inputs = [this](Fields<Real> fields, int input) {
    const int component = input < 3 ? input : first_other_ + input - 3;
    return Load(ZMap<Real>{this->workspace.layout, fields[component], 1});
  };
  first_other_ = first_other;
  Pipeline<Real>& pipeline =
      pipelines_.try_emplace(map.type(), this->workspace, untimed_, inputs, map).first->second;
  return pipeline.run(this->state, nullptr);
}

template class DiagnosticsContext<float>;
template class DiagnosticsContext<double>;

}  // namespace whorl
