// Plans the sweeps through real space that some sums of terms need, with as few transforms as it
// can find. A sweep transforms its inputs to real space, forms products there, and transforms those
// back.
//
// The transform is linear, so products whose factors are linearly dependent can be added up before
// it. That one rule sums the terms under a common operator, stores a symmetric tensor as six
// components, and drops one more under a projection (Basdevant 1983). Inputs are reduced in the
// same way. A spectral operator or a mean inside a product needs an earlier sweep, whose products
// are stored.
#pragma once

#include "formula/degree.hpp"
#include "formula/system.hpp"
#include "formula/terms.hpp"

namespace whorl::formula {

inline constexpr int most_sweeps = 16;
/// The most inputs of a sweep, and the most products.
inline constexpr int most_fields_in_sweep = 128;

/// The components of one quantity that is wanted in Fourier space.
struct Wanted {
  std::vector<Terms> components;
  bool is_projected = false;  ///< whether only its divergence-free part will be used
};

struct Sweep {
  /// The means that become known just before this sweep. Each is the value of a Symbol at k = 0.
  struct Mean {
    int index;  ///< of its Variable
    Symbol modes;

    bool operator==(const Mean&) const = default;
  };
  std::vector<Mean> means;

  std::vector<Symbol> inputs;  ///< in terms of the banks `fields` and `stored`
  std::vector<Node> products;  ///< in terms of the inputs, the position and uniform values
  int first_stored = 0;        ///< where the products go, unless this is the last sweep

  bool operator==(const Sweep&) const = default;
};

struct Sweeps {
  std::vector<Sweep>
      all;  ///< at least one. Each has an input, and each that is transformed a product.
  /// Each wanted quantity before any projection, in terms of `fields`, `stored` and `products`.
  std::vector<std::vector<Symbol>> results;
  Node at_points{};  ///< the further value that was asked for, like a product of the last sweep
  int n_stored = 0, n_means = 0;
  /// Whether the products of the last sweep are wanted as they are, and are not transformed.
  bool ends_in_real_space = false;
  std::vector<ProductDegree> degrees;

  int inverse_transforms() const;
  int forward_transforms() const;
  int transforms() const { return inverse_transforms() + forward_transforms(); }
};

/// `at_points` is a further expression to evaluate in the last sweep, and not to transform.
/// `rewrites` is as for `terms_of`. Returns nothing if a sweep would have too many fields. Throws
/// BadInput if there would be too many sweeps.
std::optional<Sweeps> plan_sweeps(const System& system, const ModeSymbols& mode,
                                  const std::vector<Wanted>& wanted, Node at_points, bool rewrites);

/// Returns several plans for a measurement, which differ in their transforms and their memory. The
/// products of the last sweep are the values of `at_points`, and it ends in real space. The one
/// result has the retained modes of each expression of `in_modes`.
std::vector<Sweeps> plans_to_measure(const System& system, const ModeSymbols& mode,
                                     const std::vector<Node>& at_points,
                                     const std::vector<Node>& in_modes);

}  // namespace whorl::formula
