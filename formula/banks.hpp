// Names the arrays of Fourier modes that a deck's equations read and write. The host and the GPU
// both compile this file.
#pragma once

namespace whorl::formula {

/// A bank is a numbered set of spectral fields.
enum class Bank {
  fields,    ///< the components at which a rate is evaluated, and the result of a stage
  state,     ///< the time scheme's registers
  carry,     ///< likewise
  stored,    ///< the products of all sweeps but the last
  products,  ///< those of the last sweep
  force,     ///< the sum of the forces on each component
  arbitrary  ///< stands for any values, while equations are planned
};

/// The banks up to `products` are plain arrays, and the first three can be written.
inline constexpr int n_array_banks = 5, n_written_banks = 3;

}  // namespace whorl::formula
