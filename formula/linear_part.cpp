// Compares the matrix of a field's linear terms with the forms that can be integrated exactly.
#include "formula/linear_part.hpp"

#include <algorithm>

#include "formula/identities.hpp"

namespace whorl::formula {
namespace {

using Matrix = std::array<std::array<Symbol, 3>, 3>;

class LinearTerms {
 public:
  LinearTerms(const ModeSymbols& mode, const Equation& equation, std::vector<Terms>& rate)
      : mode_(mode), equation_(equation), rate_(rate) {
    for (int row = 0; row < equation.size(); ++row) {
      for (const Term& term : rate[row]) {
        if (const auto column = column_of(term)) matrix_[row][*column] += value_of(term);
      }
    }
  }

  LinearPart take() {
    LinearPart part = equation_.kind == FieldKind::scalar    ? alike(matrix_[0][0])
                      : equation_.kind == FieldKind::complex ? of_complex()
                                                             : of_vector();
    const Matrix exact = matrix_of(part);
    for (int row = 0; row < equation_.size(); ++row) {
      for (int column = 0; column < equation_.size(); ++column) {
        remove(row, column, exact[row][column]);
      }
    }
    if (equation_.kind == FieldKind::solenoidal || are_equal(part.first, part.second)) {
      part.second = part.first;
    }
    return part;
  }

 private:
  static LinearPart alike(const Symbol& factor) { return {factor, factor}; }
  bool are_equal(const Symbol& a, const Symbol& b) const {
    return a == b || vanishes(mode_, a - b);
  }
  Symbol value_of(const Term& term) const { return mode_(term.coefficient) * term.factor; }

  /// Which of the field's own components a term is a constant multiple of, if any.
  std::optional<int> column_of(const Term& term) const {
    Graph& graph = mode_.graph();
    const int column = component_of(graph, term.atom).value_or(-1) - equation_.first_component;
    const bool varies = std::ranges::any_of(
        value_of(term).parts(graph), [&](Node part) { return graph.depends(part, on_time); });
    return column >= 0 && column < equation_.size() && !varies ? std::optional(column)
                                                               : std::nullopt;
  }

  /// A multiple of psi has the matrix [[a, -b], [b, a]]. The rest is a multiple of conj(psi).
  LinearPart of_complex() const {
    const auto mean = [&](const Symbol& x, const Symbol& y) {
      return are_equal(x, y) ? x : (x + y) / 2;
    };
    const Symbol a = mean(matrix_[0][0], matrix_[1][1]);
    const Symbol b = mean(matrix_[1][0], -matrix_[0][1]);
    return {a + times_i(b), a - times_i(b)};
  }

  LinearPart of_vector() const {
    if (has_diagonal_of(alike(matrix_[0][0]))) return alike(matrix_[0][0]);

    // If no direction is special, a wavevector along one axis shows both factors.
    const int axis = mode_.active_axes()[0] ? 0 : mode_.active_axes()[1] ? 1 : 2;
    const int across = (axis + 1) % 3;
    Vec3<Symbol> k{};
    k[axis] = of_reals(Op::sqrt, mode_.k2());
    const auto along_axis = [&](const Symbol& entry) {
      const Symbol factor = mode_.at(entry, k, mode_.k2());
      return vanishes(mode_, factor) ? Symbol{} : factor;
    };
    const LinearPart isotropic{along_axis(matrix_[across][across]),
                               along_axis(matrix_[axis][axis])};
    return has_diagonal_of(isotropic) ? isotropic : alike(shared_by_components());
  }

  bool has_diagonal_of(const LinearPart& part) const {
    const Matrix other = matrix_of(part);
    return std::ranges::all_of(std::array{0, 1, 2},
                               [&](int i) { return are_equal(matrix_[i][i], other[i][i]); });
  }

  /// The sum of the terms that every component has in the same form.
  Symbol shared_by_components() const {
    Symbol sum;
    for (const Term& term : rate_[0]) {
      const auto is_in = [&](int row) {
        return std::ranges::any_of(rate_[row], [&](const Term& other) {
          return column_of(other) == row && value_of(other) == value_of(term);
        });
      };
      if (column_of(term) == 0 && is_in(1) && is_in(2)) sum += value_of(term);
    }
    return sum;
  }

  Matrix matrix_of(const LinearPart& part) const {
    Matrix matrix;
    for (int i = 0; i < 3; ++i) matrix[i][i] = part.first;
    if (part.first == part.second) return matrix;
    if (equation_.kind == FieldKind::complex) {
      matrix[0][0] = matrix[1][1] = (part.first + part.second) / 2;
      matrix[0][1] = times_i(part.first - part.second) / 2;
      matrix[1][0] = -matrix[0][1];
      return matrix;
    }
    const Symbol excess = (part.second - part.first) * mode_.inverse_k2();
    for (int i = 0; i < 9; ++i) matrix[i / 3][i % 3] += excess * mode_.k(i / 3) * mode_.k(i % 3);
    return matrix;
  }

  /// Takes `exact` times one component out of the rate of another.
  void remove(int row, int column, const Symbol& exact) {
    if (vanishes(mode_, exact)) return;
    std::erase_if(rate_[row], [&](const Term& term) { return column_of(term) == column; });
    if (are_equal(matrix_[row][column], exact)) return;
    const Node atom =
        mode_.graph().variable(Variable::Kind::component, equation_.first_component + column);
    rate_[row].push_back({Graph::one, matrix_[row][column] - exact, atom});
  }

  const ModeSymbols& mode_;
  const Equation& equation_;
  std::vector<Terms>& rate_;
  Matrix matrix_;  ///< how the rate of each component depends on each
};

}  // namespace

LinearPart take_linear_part(const ModeSymbols& mode, const Equation& equation,
                            std::vector<Terms>& rate) {
  return LinearTerms(mode, equation, rate).take();
}

}  // namespace whorl::formula
