// Has the rules for what may stand in each kind of formula, and in each argument of a filter.
#include "formula/dependencies.hpp"

#include "formula/functions.hpp"
#include "formula/mistake.hpp"

namespace whorl::formula {

const char* known_names(Context context) {
  switch (context) {
    case Context::number:
      return "besides functions, a formula here knows pi and [parameters]";
    case Context::envelope:
      return "besides functions, a formula here knows t and pi, [parameters] and [define]";
    case Context::spectrum:
      return "besides functions, a formula here knows k and pi, [parameters] and [define]";
    case Context::position:
      return "besides functions, a formula here knows x, y, z, Lx, Ly, Lz and pi, [parameters] and "
             "[define]";
    default:
      return "it is no field, and is in neither [parameters] nor [define]";
  }
}

bool Dependencies::is_allowed(Dependency dependency, Context context) {
  using enum Dependency;
  if (dependency == none || context == Context::definition) return true;
  if (context == Context::equation) return dependency != wavevector && dependency != k;
  if (context == Context::number) return false;
  const Dependency variable = context == Context::envelope   ? time
                              : context == Context::spectrum ? k
                                                             : position;
  return dependency == grid || dependency == variable;
}

Dependencies::Dependencies(const Item& name, Dependency dependency) {
  if (dependency != Dependency::none) entry(dependency) = {name.offset, name.text, name.text};
}

Dependencies::Dependencies(const Item& operation, std::span<const Dependencies> operands) {
  using enum Dependency;
  for (const Dependencies& operand : operands) {
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (!entries_.at(i)) entries_.at(i) = operand.entries_.at(i);
    }
  }
  const bool is_mean = operation.text == "mean";
  if (operation.kind != Item::Kind::call || !(is_mean || is_spectral_function(operation.text))) {
    return;
  }

  operands[0].refuse_wavenumbers();
  if (operation.text == "filter") {
    for (const Dependency varying : {field, position, spectral}) {
      operands[1].refuse(
          varying,
          "the factor of a filter is a formula in kx, ky, kz and k, and may also use "
          "parameters, t and means");
    }
    entry(wavevector) = entry(k) = std::nullopt;
  }
  if (is_mean) entry(field) = entry(position) = entry(spectral) = std::nullopt;
  entry(is_mean ? mean : spectral) = {operation.offset, operation.text, operation.text};
}

Dependencies Dependencies::through(const Item& name) const {
  Dependencies seen = *this;
  for (std::optional<Entry>& each : seen.entries_) {
    if (each) each = {name.offset, name.text, each->cause};
  }
  return seen;
}

void Dependencies::refuse(Dependency dependency, std::string_view reason) const {
  const std::optional<Entry>& found = entries_.at(static_cast<std::size_t>(dependency));
  if (!found) return;
  const std::string origin =
      found->name == found->cause ? "" : fmt::format(", because it uses {}", found->cause);
  throw Mistake("cannot use {} here{}; {}", found->name, origin, reason).at(found->offset);
}

void Dependencies::refuse_wavenumbers() const {
  for (const Dependency dependency : {Dependency::wavevector, Dependency::k}) {
    refuse(dependency, "a wavenumber belongs in the factor g of filter(f, g)");
  }
}

void Dependencies::check(Context context) const {
  if (context == Context::equation) return refuse_wavenumbers();
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const auto dependency = static_cast<Dependency>(i);
    if (!entries_.at(i) || is_allowed(dependency, context)) continue;
    if (dependency == Dependency::spectral || dependency == Dependency::mean) {
      refuse(dependency, "spectral operators and means work only in [terms] and in a field's rate");
    }
    const bool is_time_in_field = dependency == Dependency::time && context == Context::position;
    refuse(dependency, fmt::format("{}{}", known_names(context),
                                   is_time_in_field ? "; time goes in a force's envelope" : ""));
  }
}

}  // namespace whorl::formula
