// This file defines the Taylor-Green and ABC flows, each as a sum of a few plane waves. Coordinates
// are scaled so that the box is 2 pi long.
#pragma once

#include "physics/mode.hpp"

namespace whorl {

/// The plane wave amplitude exp(i m.x). A real flow lists each wave and its complex conjugate.
struct Wave {
  Vec3<int> m;
  Vec3Hat<double> amplitude;

  constexpr bool varies_along_x() const { return m[0] != 0 && inner(amplitude, amplitude) > 0; }
};

/// The Taylor-Green vortex, A (sin mx cos my cos mz, -cos mx sin my cos mz, 0).
struct TaylorGreen {
  static constexpr const char* name = "taylor-green";

  double amplitude = 1;
  int wavenumber = 1;

  constexpr Array<Wave, 8> waves() const {
    Array<Wave, 8> result{};
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3<int> sign{1 - 2 * (corner % 2), 1 - 2 * (corner / 2 % 2), 1 - 2 * (corner / 4)};
      const double eighth = amplitude / 8;
      result[corner] = {wavenumber * sign, {{{0, -sign[0] * eighth}, {0, sign[1] * eighth}, {}}}};
    }
    return result;
  }

  void keys(auto& deck) {
    deck.optional(amplitude, "amplitude", "A in A (sin x cos y cos z, -cos x sin y cos z, 0)");
    deck.optional(wavenumber, "wavenumber", "periods across the box").at_least(1);
  }
};

/// The Arnold-Beltrami-Childress flow,
/// (A sin mz + C cos my, B sin mx + A cos mz, C sin my + B cos mx).
struct Abc {
  static constexpr const char* name = "abc";

  Vec3<double> coefficients{1, 1, 1};
  int wavenumber = 1;

  constexpr Array<Wave, 6> waves() const {
    Array<Wave, 6> result{};
    for (int i = 0; i < 6; ++i) {
      const int axis = i / 2;
      const int sign = 1 - 2 * (i % 2);
      const double half = coefficients[(axis + 1) % 3] / 2;
      result[i].m[axis] = sign * wavenumber;
      result[i].amplitude[(axis + 1) % 3] = {0, -sign * half};  // the sine
      result[i].amplitude[(axis + 2) % 3] = {half, 0};          // the cosine
    }
    return result;
  }

  void keys(auto& deck) {
    deck.optional(coefficients, "coefficients",
                  "[A, B, C] in (A sin z + C cos y, B sin x + A cos z, C sin y + B cos x)");
    deck.optional(wavenumber, "wavenumber", "periods across the box").at_least(1);
  }
};

}  // namespace whorl
