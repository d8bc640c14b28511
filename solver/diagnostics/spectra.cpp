// Computes the spectra: the energy, transfer, flux, injection and conversion in each shell of |k|.
#include <algorithm>

#include "physics/advection.hpp"
#include "solver/diagnostics/tables.hpp"
#include "solver/kernels/equation_kernels.hpp"
#include "solver/kernels/spectrum_kernels.hpp"

namespace whorl {
namespace {

using Spectrum = std::vector<double>;

/// Returns the flux Pi(K) = -sum of T(k) over k <= K, the rate at which the shells up to K lose
/// energy, or whichever quantity is transferred.
Spectrum flux_of(Spectrum transfer) {
  double lost = 0;
  for (double& value : transfer) value = lost -= value;
  return transfer;
}

template <class Real>
class Spectra {
 public:
  explicit Spectra(DiagnosticsContext<Real>& context) : context_(context) {}

  Columns measure(double time) {
    sum_means(time);
    const std::vector<FieldDescription>& fields = context_.equations.fields;
    table_.add("k", multiples(binning_.bins(), shells_.width));
    for (std::size_t i = 0; i < fields.size(); ++i) add_field(fields[i], i);
    for (std::size_t i = 0; i < means_.size(); ++i) {
      const std::string& name = context_.equations.mean_names[i];
      if (!table_.has(name)) add_density(name, means_[i]);
    }
    table_.add("modes", modes_);
    const auto rows = binning_.rows(modes_);
    for (Spectrum& column : table_.values) column.resize(rows);
    return table_;
  }

 private:
  Totals by_shell(const BinnedKernel& kernel) const {
    return BoxReduction(context_.backend, context_.modes.extent(), binning_.bins())
        .add(kernel)
        .totals(context_.ranks);
  }

  void sum_means(double time) {
    const Terms<Real> terms = context_.terms(time);
    for (const auto& part : context_.model.mean_parts) {
      const Totals totals = by_shell(part.sum_by_shell(terms, shells_));
      auto sum = totals.begin() + part.n_means;
      means_.insert(means_.end(), totals.begin(), sum);
      for (int field = 0; field < part.n_fields; ++field, sum += n_balance) {
        injection_.push_back(sum[BalanceSum::injection]);
        exchange_.push_back(sum[BalanceSum::exchange]);
        term_power_.push_back(sum[BalanceSum::term_power]);
        subgrid_.push_back(sum[BalanceSum::subgrid]);
        production_.push_back(sum[BalanceSum::production]);
        deck_gains_.push_back({exchange_.back()});
      }
      if (part.n_fields > 0) deck_gains_.back().insert(deck_gains_.back().end(), sum, totals.end());
    }
  }

  template <class Advected>
  Totals advection(const FieldDescription& field) const {
    const Fields<Real> products = context_.products_of(PointKernel(PlainProducts<Advected, Real>{}),
                                                       {context_.equations.velocity(), field});
    return by_shell(BinnedKernel(TransferByShell<Advected, Real>{
        context_.modes.map(), shells_, context_.state.from(field.first_component), products}));
  }

  Totals energy(const FieldDescription& field, Vec3<double> axes) const {
    return by_shell(BinnedKernel(
        EnergyByShell<Real>{context_.modes.map(),
                            shells_,
                            axes,
                            {context_.state.from(field.first_component), field.size()}}));
  }

  void add_density(const std::string& name, Spectrum sums) {
    for (double& value : sums) value /= shells_.width;
    table_.add(name, sums);
  }

  void add_transfer(const std::string& prefix, const Spectrum& transfer) {
    add_density(prefix + "transfer", transfer);
    table_.add(prefix + "flux", flux_of(transfer));
  }

  void add_field(const FieldDescription& field, std::size_t number) {
    const std::string prefix = field.full_prefix();
    const Totals whole = energy(field, {1, 1, 1});
    modes_ = whole[1];
    add_density(prefix + "energy", whole[0]);

    const Totals gains = field.is_from_deck  ? deck_gains_[number]
                         : field.is_velocity ? advection<AdvectedVelocity>(field)
                         : field.is_vector() ? advection<AdvectedVector>(field)
                                             : advection<AdvectedScalar>(field);
    add_transfer(prefix, gains[0]);
    if (exchange_.size() > 1 && !field.is_from_deck) {
      add_density(prefix + "conversion", conversion(number, gains[0]));
    }
    if (field.has_terms) add_density(prefix + "term_power", term_power(number, gains[0]));
    if (context_.grid.is_sheared() && field.feels_shear()) {
      add_density(prefix + "production", production_[number]);
    }
    if (field.has_subgrid) {
      add_density(field.prefix + "subgrid_dissipation", subgrid_dissipation(number, gains[0]));
    }
    add_density(prefix + "injection", injection_[number]);
    add_density(prefix + "energy_perp", energy(field, {1, 1, 0})[0]);
    add_density(prefix + "energy_z", energy(field, {0, 0, 1})[0]);
    if (field.is_velocity) {
      add_transfer("enstrophy_", gains[1]);
      add_transfer("helicity_", gains[2]);
    }
  }

  /// Returns the energy that a field gains from other fields in each shell. If the equation set's
  /// nonlinear term exchanges energy between fields, the summed exchange includes advection, so the
  /// advective `transfer` is subtracted.
  Spectrum conversion(std::size_t number, const Spectrum& transfer) const {
    Spectrum result = exchange_[number];
    if (has_advection_in_exchange(number)) {
      std::ranges::transform(result, transfer, result.begin(), std::minus());
    }
    return result;
  }

  /// Otherwise the advection is summed with the subgrid model.
  Spectrum subgrid_dissipation(std::size_t number, const Spectrum& transfer) const {
    Spectrum result = subgrid_[number];
    if (!has_advection_in_exchange(number)) {
      std::ranges::transform(result, transfer, result.begin(), std::plus());
    }
    return result;
  }

  /// Without such a model, it is summed with the power of the [terms].
  Spectrum term_power(std::size_t number, const Spectrum& transfer) const {
    Spectrum result = term_power_[number];
    if (!has_advection_in_exchange(number) && !context_.equations.fields[number].has_subgrid) {
      std::ranges::transform(result, transfer, result.begin(), std::minus());
    }
    return result;
  }

  bool has_advection_in_exchange(std::size_t number) const {
    return std::cmp_less(number, context_.model.fields_with_advection_in_exchange);
  }

  DiagnosticsContext<Real>& context_;
  SpectrumShells binning_{context_.grid};
  Shells shells_ = binning_.shells();
  /// Sums by shell: a spectrum for each named mean, and each field's injection and exchange.
  Totals means_, injection_, exchange_, term_power_, subgrid_, production_;
  /// For a field of the deck's: what it gains from all of its rate that is not integrated exactly.
  std::vector<Totals> deck_gains_;
  Spectrum modes_;  ///< the number of modes in each shell
  Columns table_;
};

}  // namespace

template <class Real>
Columns spectra(DiagnosticsContext<Real>& context, double time) {
  return Spectra<Real>(context).measure(time);
}

template Columns spectra(DiagnosticsContext<float>&, double);
template Columns spectra(DiagnosticsContext<double>&, double);

}  // namespace whorl
