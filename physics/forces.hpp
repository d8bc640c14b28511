// Defines the forces that act on a band of modes: constant-power forcing and stochastic forcing.
#pragma once

#include "physics/phi_functions.hpp"
#include "physics/random_modes.hpp"

namespace whorl {

/// The range lo <= |k| <= hi. A small tolerance keeps round-off from excluding a mode on its edge.
struct Interval {
  double lo = 0, hi = 1e150;

  constexpr bool contains(double k2) const {
    return lo * lo * (1 - 1e-13) <= k2 && k2 <= hi * hi * (1 + 1e-13);
  }
};

/// The modes that a force acts on, and the power that it injects.
struct ForcedBand {
  double power = 0;
  Interval band, band_perp, band_z;
  Polarisation polarisation;

  /// Whether a mode is forced. The mean, k = 0, never is.
  constexpr bool contains(const Mode<double>& mode) const {
    const auto [kx, ky, kz] = mode.k.items;
    return mode.k2 > 0 && band.contains(mode.k2) && band_perp.contains(kx * kx + ky * ky) &&
           band_z.contains(kz * kz) && polarisation.freedom(mode) > 0;
  }

  /// Returns an upper bound on |k_i| in the band, for each axis i.
  constexpr Vec3<double> reach() const {
    return {lesser(band.hi, band_perp.hi), lesser(band.hi, band_perp.hi),
            lesser(band.hi, band_z.hi)};
  }

  void keys(auto& deck) {
    deck.required(power, "power", "the energy injected in unit time").at_least(0);
    deck.required(band, "band", "the range of |k| that is forced");
    deck.if_given(band_perp, "band_perp", "narrows it to a range of sqrt(kx^2 + ky^2)");
    deck.if_given(band_z, "band_z", "narrows it to a range of |kz|");
  }
};

/// f = power v / <v.v>, where v is the part of the field that lies in the band.
struct ConstantPower : ForcedBand {
  static constexpr const char* name = "constant-power";

  void keys(auto& deck) {
    ForcedBand::keys(deck);
    polarisation.keys(deck, false);
  }
};

/// An Ornstein-Uhlenbeck process with correlation time tau and <f.f> = power / tau, shared equally
/// among the modes. At tau = 0 it is white noise, which is added to the field after each step.
struct Stochastic : ForcedBand {
  static constexpr const char* name = "stochastic";

  double correlation_time = 0;
  Index seed = 0;
  double interval = 0;  ///< the time between draws of the noise; 0 draws it at every step

  constexpr bool is_white() const { return correlation_time == 0; }

  /// The exact update of the force f over a step of h correlation times. With f in units of its
  /// standard deviation, and independent standard Gaussians xi_1 and xi_2,
  ///
  ///     f_next = memory f + renewal xi_1
  ///     the mean of f over the step = ends (f + f_next) + bridge xi_2
  ///
  /// The field is driven by this mean, so it gains the right energy even if h is large.
  struct Transition {
    double memory, renewal, ends, bridge;
  };

  Transition transition(double dt) const {
    const double h = dt / correlation_time;
    const double excess = h < 1e-3 ? h * h * h / 12 : h - 2 * tanh(h / 2);
    return {exp(-h), sqrt(-expm1(-2 * h)), tanh(h / 2) / h, sqrt(2 * excess) / h};
  }

  /// A mode that decays by exp(-z) in a step responds mostly to the force near the step's end. It
  /// must therefore be driven by the mean of f with the weight exp(-z (1 - s)), where s runs from 0
  /// to 1 over the step. With the xi_1 and xi_2 of Transition, this weighted mean is exactly
  ///
  ///     start f + renewal xi_1 + bridge xi_2
  struct WeightedMean {
    double start, renewal, bridge;
  };

  /// Computes the coefficients from the covariances of J, the weighted integral of f over the step.
  /// The covariances follow from <f(s) f(s')> = exp(-h |s - s'|).
  static WeightedMean weighted_mean(double h, double z) {
    const auto phi1 = [](double x) { return x == 0 ? 1 : -expm1(-x) / x; };
    const double with_start = exp(-lesser(h, z)) * phi1(fabs(z - h));  // <J f>
    const double with_end = phi1(z + h);                               // <J f_next>
    // <J J> is a difference quotient of phi_1 between 2 z and z + h, which must not come too close.
    const double middle = (3 * z + h) / 2;
    const double gap = greater(fabs(z - h) / 2, 1e-5 * greater(middle, 1.0));
    const double square = (phi1(middle - gap) - phi1(middle + gap)) / gap;

    const double renewal = (with_end - with_start * exp(-h)) / sqrt(-expm1(-2 * h));
    const double bridge = sqrt(greater(square - with_start * with_start - renewal * renewal, 0.0));
    return {with_start / phi1(z), renewal / phi1(z), bridge / phi1(z)};
  }

  /// Returns the fraction of the energy injected by white noise that remains at the end of a step,
  /// for a mode that decays by exp(-z) in the step: (1 - exp(-2 z)) / (2 z).
  static double surviving_share(double z) { return phi_functions(2 * z)[1]; }

  void keys(auto& deck) {
    ForcedBand::keys(deck);
    polarisation.keys(deck, true);
    deck.optional(correlation_time, "correlation_time",
                  "tau; 0 is white, and only then is power the mean injection")
        .at_least(0);
    deck.optional(seed, "seed", "picks the random numbers").at_least(0);
    deck.if_given(interval, "interval",
                  "draw the noise at multiples of this time, on which steps then land, so that the "
                  "force does not depend on the steps")
        .above(0);
  }
};

}  // namespace whorl
