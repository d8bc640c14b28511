#include "app/simulation/energy_budget.hpp"

#include <algorithm>
#include <cmath>

namespace whorl {

EnergyBudget::EnergyBudget(const Problem& problem)
    : equations_(describe_equations(problem)),
      regime_(problem),
      k_max_(problem.grid.k_max()),
      is_sheared_(problem.grid.is_sheared()),
      numbers_{{"cfl", std::nan("")}} {
  for (const FieldDescription& field : equations_.fields) {
    for (const char* name : {"dissipated", "injected", "exchanged", "white_injection"}) {
      numbers_[field.prefix + name] = 0;
    }
    if (field.has_terms) numbers_[field.prefix + "term_work"] = 0;
    if (is_sheared_) numbers_[field.prefix + "remap_loss"] = 0;
    if (is_sheared_ && field.feels_shear()) numbers_[field.prefix + "produced"] = 0;
    if (field.has_subgrid) numbers_[field.prefix + "subgrid_dissipated"] = 0;
  }
}

void EnergyBudget::add_step(const Step& step, double signal_rate) {
  numbers_["cfl"] = step.dt * signal_rate;
  for (std::size_t i = 0; i < step.budgets.size(); ++i) {
    const std::string& prefix = equations_.fields[i].prefix;
    const Budget& budget = step.budgets[i];
    numbers_[prefix + "dissipated"] += budget.dissipated;
    numbers_[prefix + "injected"] += budget.injected;
    numbers_[prefix + "exchanged"] += budget.exchanged;
    numbers_[prefix + "white_injection"] = budget.kicked / step.dt;
    if (equations_.fields[i].has_terms) numbers_[prefix + "term_work"] += budget.term_work;
    if (equations_.fields[i].has_subgrid) numbers_[prefix + "subgrid_dissipated"] += budget.subgrid;
    if (!is_sheared_) continue;
    numbers_[prefix + "remap_loss"] += budget.remap_loss;
    if (equations_.fields[i].feels_shear()) numbers_[prefix + "produced"] += budget.produced;
  }
}

void EnergyBudget::add_perturbation(const FieldDescription& field, double energy) {
  numbers_[field.prefix + "perturbed"] += energy;
}

void EnergyBudget::report(const Means& means, Columns& row) const {
  for (std::size_t i = 0; i < means.named.size(); ++i) {
    row.add(equations_.mean_names[i], means.named[i]);
  }

  for (std::size_t i = 0; i < means.balances.size(); ++i) {
    const std::string& prefix = equations_.fields[i].prefix;
    const auto add_integral = [&](const char* name) {
      row.add(prefix + name, numbers_.at(prefix + name));
    };
    row.add(prefix + "injection",
            means.balances[i].injection + numbers_.at(prefix + "white_injection"));
    add_integral("injected");
    add_integral("dissipated");
    if (numbers_.contains(prefix + "subgrid_dissipated")) {
      row.add(prefix + "subgrid_dissipation", means.balances[i].subgrid);
      add_integral("subgrid_dissipated");
    }
    if (numbers_.contains(prefix + "perturbed")) add_integral("perturbed");
    if (numbers_.contains(prefix + "term_work")) {
      row.add(prefix + "term_power", means.balances[i].term_power);
      add_integral("term_work");
    }
    if (numbers_.contains(prefix + "produced")) {
      row.add(prefix + "production", means.balances[i].production);
      add_integral("produced");
    }
    if (numbers_.contains(prefix + "remap_loss")) add_integral("remap_loss");
    if (means.balances.size() == 1 && !equations_.fields[i].is_from_deck) continue;
    row.add(prefix + "exchange", means.balances[i].exchange);
    add_integral("exchanged");
  }

  if (equations_.has_velocity()) report_scales(means, row);
  row.add("cfl", numbers_.at("cfl"));
  if (equations_.has_velocity()) regime_.report(row["kinetic_energy"] - mean_flow_energy_, row);
}

void EnergyBudget::report_scales(const Means& means, Columns& row) const {
  const double viscosity =
      equations_.damping.viscosity > 0 ? equations_.damping.viscosity : std::nan("");
  const double energy = row["kinetic_energy"] - mean_flow_energy_;
  const double dissipation = whole_dissipation(row, "");
  const double kolmogorov_scale = std::pow(power(viscosity, 3) / dissipation, 0.25);
  row.add("Re_lambda", energy * std::sqrt(20 / (3 * viscosity * dissipation)));
  row.add("integral_scale",
          3 * pi / 4 * means.balances[equations_.velocity_number()].energy_over_k / energy);
  row.add("kolmogorov_scale", kolmogorov_scale);
  row.add("kmax_eta", k_max_ * kolmogorov_scale);
}

void EnergyBudget::save(std::map<std::string, double>& carried) const {
  carried.insert(numbers_.begin(), numbers_.end());
}

void EnergyBudget::restore(const std::map<std::string, double>& carried) {
  for (auto& [name, value] : numbers_) {
    if (carried.contains(name)) value = carried.at(name);
  }
  for (const FieldDescription& field : equations_.fields) {
    // These stay in the budget, even after a restart without the perturbation, the terms, the
    // shear or the model.
    for (const char* name :
         {"perturbed", "term_work", "produced", "remap_loss", "subgrid_dissipated"}) {
      const auto found = carried.find(field.prefix + name);
      if (found != carried.end()) numbers_.insert(*found);
    }
  }
}

void EnergyBudget::forget_history(const std::vector<std::string>& kicked) {
  for (auto& [name, value] : numbers_) value = std::nan("");
  for (const FieldDescription& field : equations_.fields) {
    if (std::ranges::count(kicked, field.prefix) == 0) {
      numbers_[field.prefix + "white_injection"] = 0;
    }
  }
}

}  // namespace whorl
