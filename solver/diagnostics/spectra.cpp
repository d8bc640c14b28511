#include <algorithm>
#include <cmath>

#include "physics/advection.hpp"
#include "solver/diagnostics/tables.hpp"
#include "solver/kernels/equation_kernels.hpp"
#include "solver/kernels/spectrum_kernels.hpp"

namespace whorl {
namespace {

using Spectrum = std::vector<double>;

/// What leaves the shells up to and including each.
Spectrum flux_of(Spectrum transfer) {
  double lost = 0;
  for (double& value : transfer) value = lost -= value;
  return transfer;
}

template <class Real>
class Spectra {
 public:
  explicit Spectra(Scene<Real>& scene) : scene_(scene) {}

  Columns measure(double time) {
    survey(time);
    const std::vector<FieldOutline>& fields = scene_.equations.fields;
    table_.add("k", multiples(bins_, shells_.width));
    for (std::size_t i = 0; i < fields.size(); ++i) add_field(fields[i], i);
    for (std::size_t i = 0; i < means_.size(); ++i) {
      const std::string& name = scene_.equations.mean_names[i];
      if (!table_.has(name)) add_density(name, means_[i]);
    }
    table_.add("modes", modes_);

    // The bins may reach beyond the last mode of a sphere.
    while (modes_.back() == 0) modes_.pop_back();
    for (Spectrum& column : table_.values) column.resize(modes_.size());
    return table_;
  }

 private:
  Totals by_shell(const TallyBody& body) const {
    return BoxTally(scene_.backend, scene_.modes.extent(), bins_).add(body).totals(scene_.ranks);
  }

  void survey(double time) {
    const Terms<Real> terms = scene_.terms(time);
    for (const auto& part : scene_.model.parts) {
      const Totals totals = by_shell(part.survey_by_shell(terms, shells_));
      means_.insert(means_.end(), totals.begin(), totals.begin() + part.n_means);
      for (auto sum = totals.begin() + part.n_means; sum != totals.end(); sum += n_balance) {
        injection_.push_back(sum[0]);
        exchange_.push_back(sum[1]);
      }
    }
  }

  template <class Advected>
  Totals advection(const FieldOutline& field) const {
    const Fields<Real> products =
        scene_.products_of(PointMap(PlainProducts<Advected, Real>{}), field.first_component);
    return by_shell(TallyBody(TransferByShell<Advected, Real>{
        scene_.modes.map(), shells_, scene_.state.from(field.first_component), products}));
  }

  Totals energy(const FieldOutline& field, Vec3<double> axes) const {
    return by_shell(
        TallyBody(EnergyByShell<Real>{scene_.modes.map(),
                                      shells_,
                                      axes,
                                      {scene_.state.from(field.first_component), field.size()}}));
  }

  void add_density(const std::string& name, Spectrum sums) {
    for (double& value : sums) value /= shells_.width;
    table_.add(name, sums);
  }

  void add_transfer(const std::string& prefix, const Spectrum& transfer) {
    add_density(prefix + "transfer", transfer);
    table_.add(prefix + "flux", flux_of(transfer));
  }

  void add_field(const FieldOutline& field, std::size_t number) {
    const bool is_velocity = number == 0;
    const std::string prefix = field.full_prefix();
    const Totals whole = energy(field, {1, 1, 1});
    modes_ = whole[1];
    add_density(prefix + "energy", whole[0]);

    const Totals gains = is_velocity         ? advection<AdvectedVelocity>(field)
                         : field.is_vector() ? advection<AdvectedVector>(field)
                                             : advection<AdvectedScalar>(field);
    add_transfer(prefix, gains[0]);
    if (exchange_.size() > 1) add_density(prefix + "conversion", conversion(number, gains[0]));
    add_density(prefix + "injection", injection_[number]);
    add_density(prefix + "energy_perp", energy(field, {1, 1, 0})[0]);
    add_density(prefix + "energy_z", energy(field, {0, 0, 1})[0]);
    if (is_velocity) {
      add_transfer("enstrophy_", gains[1]);
      add_transfer("helicity_", gains[2]);
    }
  }

  /// Where a set's nonlinear term passes energy between fields, its exchange has advection in it.
  Spectrum conversion(std::size_t number, const Spectrum& transfer) const {
    Spectrum result = exchange_[number];
    if (scene_.model.exchanges_nonlinearly &&
        std::cmp_less(number, scene_.model.parts.front().n_fields)) {
      std::ranges::transform(result, transfer, result.begin(), std::minus());
    }
    return result;
  }

  Scene<Real>& scene_;
  Shells shells_{scene_.grid.shell_width()};
  int bins_ = shells_.of(std::sqrt(scene_.grid.largest_k2())) + 2;
  Totals means_, injection_, exchange_;  ///< the last two by field
  Spectrum modes_;
  Columns table_;
};

}  // namespace

template <class Real>
Columns spectra(Scene<Real>& scene, double time) {
  return Spectra<Real>(scene).measure(time);
}

template Columns spectra(Scene<float>&, double);
template Columns spectra(Scene<double>&, double);

}  // namespace whorl
