// Samples expressions modulo a prime, and finds linear relations by Gaussian elimination.
#include "formula/identities.hpp"

#include <algorithm>
#include <cmath>

#include "core/hash.hpp"

namespace whorl::formula {
namespace {

/// A whole number modulo the prime.
class Residue {
 public:
  static constexpr std::uint64_t prime = (1ULL << 62U) - 57;

  Residue(std::uint64_t value = 0) : value_(value % prime) {}
  std::uint64_t value() const { return value_; }

  /// A double is a whole number times a power of 2, so it has an exact residue.
  static Residue of(double number) {
    int exponent = 0;
    const double digits = std::ldexp(std::frexp(std::abs(number), &exponent), 53);
    const Residue two = exponent < 53 ? Residue(2).inverse() : 2;
    const Residue size = static_cast<std::uint64_t>(digits) * two.to_the(std::abs(exponent - 53));
    return number < 0 ? 0 - size : size;
  }

  bool operator==(const Residue&) const = default;
  friend Residue operator+(Residue a, Residue b) { return a.value_ + b.value_; }
  friend Residue operator-(Residue a, Residue b) { return a.value_ + prime - b.value_; }
  friend Residue operator*(Residue a, Residue b) {
    __extension__ using Long = unsigned __int128;
    // Since 2^62 is 57 modulo the prime, the high bits can be folded down without a long division.
    const auto folded = [](Long x) { return (x >> 62U) * 57 + x % (Long{1} << 62U); };
    return static_cast<std::uint64_t>(folded(folded(Long{a.value_} * b.value_)));
  }

  Residue to_the(std::uint64_t exponent) const {
    Residue result = 1;
    for (Residue base = *this; exponent > 0; exponent /= 2, base = base * base) {
      if (exponent % 2 == 1) result = result * base;
    }
    return result;
  }
  /// The inverse of 0 is 0.
  Residue inverse() const { return to_the(prime - 2); }
  /// Half of all residues have a square root, and this is one if there is any.
  Residue root() const { return to_the((prime + 1) / 4); }

  /// The simple fraction that has this residue, if there is one.
  std::optional<double> as_fraction() const {
    constexpr int largest_denominator = 64;
    constexpr std::uint64_t largest_numerator = 1U << 16U;
    for (int denominator = 1; denominator <= largest_denominator; ++denominator) {
      const std::uint64_t numerator = (*this * denominator).value_;
      if (numerator <= largest_numerator) return static_cast<double>(numerator) / denominator;
      if (prime - numerator <= largest_numerator) {
        return -static_cast<double>(prime - numerator) / denominator;
      }
    }
    return std::nullopt;
  }

 private:
  std::uint64_t value_;
};

using Samples = std::vector<Residue>;

class Sampler {
 public:
  /// The first sample is at k = 0. The others have a |k| that exists.
  Sampler(const ModeSymbols& mode, int count) : graph_(mode.graph()), wavevectors_(1) {
    for (int attempt = 0; std::ssize(wavevectors_) < count; ++attempt) {
      Wavevector k;
      for (int axis = 0; axis < 3; ++axis) {
        k.components[axis] = mode.active_axes()[axis] ? hash_of(attempt, axis) : 0;
      }
      k.square = dot(k.components, k.components);
      k.length = k.square.root();
      if (k.length * k.length == k.square) wavevectors_.push_back(k);
    }
  }

  std::vector<Samples> sample(std::span<const Node> functions) const {
    const auto is_mean = [&](Node node) { return graph_[node].op == Op::mean; };
    std::map<Node, Samples> values{{Graph::zero, Samples(wavevectors_.size())}};
    for (const Node node : graph_.reachable(functions, is_mean)) {
      const Expression expression = graph_[node];
      const std::array<Node, 3> operands =
          is_mean(node) ? std::array<Node, 3>{} : expression.operands;
      const std::array of{&values.at(operands[0]), &values.at(operands[1]),
                          &values.at(operands[2])};
      const bool is_number = expression.op == Op::number && std::isfinite(expression.number);
      Samples samples(wavevectors_.size(), is_number ? Residue::of(expression.number) : 0);
      for (std::size_t s = 0; s < samples.size() && !is_number; ++s) {
        samples[s] = value_of(node, s, {(*of[0])[s], (*of[1])[s], (*of[2])[s]});
      }
      values[node] = samples;
    }
    std::vector<Samples> results;
    for (const Node function : functions) results.push_back(values.at(function));
    return results;
  }

 private:
  struct Wavevector {
    Vec3<Residue> components{};
    Residue square, length;
  };

  Residue value_of(Node node, std::size_t sample, std::array<Residue, 3> operands) const {
    const Expression expression = graph_[node];
    const auto [a, b, c] = operands;
    const Wavevector& k = wavevectors_[sample];
    if (is_variable(node, Variable::Kind::wavenumber)) {
      return k.components[expression.variable.index];
    }
    if (is_variable(node, Variable::Kind::k_squared)) return k.square;
    if (expression.op >= Op::number) return hash_of(node.id, sample, 1);
    if (is_variable(expression.operands[0], Variable::Kind::k_squared)) {
      if (expression.op == Op::sqrt) return k.length;
      if (expression.op == Op::inverse_or_zero) return k.square.inverse();
    }
    switch (expression.op) {
      case Op::negate:
        return 0 - a;
      case Op::add:
        return a + b;
      case Op::subtract:
        return a - b;
      case Op::multiply:
        return a * b;
      case Op::divide:
        return a * b.inverse();
      default:
        return hash_of(static_cast<int>(expression.op), a.value(), b.value(), c.value());
    }
  }

  bool is_variable(Node node, Variable::Kind kind) const {
    return graph_[node].op == Op::variable && graph_[node].variable.kind == kind;
  }

  const Graph& graph_;
  std::vector<Wavevector> wavevectors_;
};

bool is_zero(const Samples& samples) {
  return std::ranges::all_of(samples, [](Residue value) { return value == 0; });
}

/// The samples of some combination of a basis's members, and its weights.
struct Combination {
  Samples samples, weights;

  /// The last sample that is not zero.
  std::size_t pivot() const {
    return samples.rend() - 1 -
           std::find_if(samples.rbegin(), samples.rend(), [](Residue value) { return value != 0; });
  }
  void add(Residue multiple, const Combination& other) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      samples[i] = samples[i] + multiple * other.samples[i];
    }
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i] = weights[i] + multiple * other.weights[i];
    }
  }
};

/// Returns the shares of a function that `rest` has reduced to zero, if they are simple fractions.
std::optional<std::vector<Basis::Share>> shares_of(const Combination& rest) {
  std::vector<Basis::Share> shares;
  for (int member = 0; member < std::ssize(rest.weights); ++member) {
    const std::optional<double> weight = (0 - rest.weights[member]).as_fraction();
    if (!weight) return std::nullopt;
    if (*weight != 0) shares.push_back({member, *weight});
  }
  return shares;
}

}  // namespace

/// With one active axis |k| is kx or -kx, so it takes many samples to tell it from both.
bool vanishes(const ModeSymbols& mode, const Symbol& function) {
  if (function.is_zero()) return true;
  return std::ranges::all_of(Sampler(mode, 32).sample(function.parts(mode.graph())), is_zero);
}

std::optional<Basis> find_basis(const ModeSymbols& mode, std::span<const Node> functions,
                                int most) {
  const int room = std::min(static_cast<int>(functions.size()), most);
  Basis basis;
  std::vector<Combination> echelon;  // each is 1 at its pivot, and 0 at those of the earlier ones
  for (const Samples& samples : Sampler(mode, room + 32).sample(functions)) {
    Combination rest{samples, Samples(room)};
    for (const Combination& row : echelon) rest.add(0 - rest.samples[row.pivot()], row);
    if (const auto shares = is_zero(rest.samples) ? shares_of(rest) : std::nullopt) {
      basis.shares.push_back(*shares);
      continue;
    }
    const auto member = static_cast<int>(basis.members.size());
    if (member == room) return std::nullopt;
    basis.members.push_back(static_cast<int>(basis.shares.size()));
    basis.shares.push_back({{member, 1}});
    if (is_zero(rest.samples)) continue;
    rest.weights[member] = 1;
    echelon.push_back({Samples(samples.size()), Samples(room)});
    echelon.back().add(rest.samples[rest.pivot()].inverse(), rest);
  }
  return basis;
}

}  // namespace whorl::formula
