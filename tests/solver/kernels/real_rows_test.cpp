// These tests run the logic of the GPU's x transforms on the CPU.
#include "solver/kernels/real_rows.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <vector>

#include "core/decomposition.hpp"
#include "core/hash.hpp"
#include "physics/navier_stokes.hpp"
#include "solver/kernels/equation_kernels.hpp"
#include "solver/kernels/index_maps.hpp"

namespace whorl::real_rows_test {
namespace {

constexpr int length = 11;
constexpr int fields = 3;

std::complex<double> term(Complex<double> coefficient, int m, int x) {
  return std::complex(coefficient.re, coefficient.im) * std::polar(1.0, 2 * pi * m * x / length);
}

template <int Rows>
void expect_pairs_to_give_the_real_rows() {
  const Layout layout = make_layout({{length, Rows, 1}}, {}, 0, Precision::float64, 1);
  std::vector<Complex<double>> modes(Index{Rows} * fields * layout.pitch);
  for (std::size_t i = 0; i < modes.size(); ++i) {
    modes[i] = {uniform(hash_of(i, 0)), uniform(hash_of(i, 1))};
  }
  constexpr double untouched = 7;
  std::vector<double> rows(Index{Rows + 1} * fields * length, untouched);

  const LoadPair<XMap<double>, length, fields, Rows> load{{layout, modes.data()}};
  const StorePair<double, length, fields, Rows> store{rows.data()};
  for (int line = 0; line < ceil_div(Rows, 2) * fields; ++line) {
    const Line pair{0, line % fields, line / fields};
    for (int x = 0; x < length; ++x) {
      std::complex<double> sum;
      for (int i = 0; i < length; ++i) sum += term(load.load(pair, i), i, x);
      store.store(pair, x, {sum.real(), sum.imag()});
    }
  }

  for (Index line = 0; line < Index{Rows} * fields; ++line) {
    for (int x = 0; x < length; ++x) {
      double expected = modes[line * layout.pitch].re;
      for (int m = 1; 3 * m < length; ++m) {
        expected += 2 * term(modes[line * layout.pitch + m], m, x).real();
      }
      EXPECT_NEAR(rows[line * length + x], expected, 1e-13);
    }
  }
  EXPECT_EQ(std::count(rows.end() - Index{fields} * length, rows.end(), untouched),
            fields * length);
}

TEST(RealRows, OneComplexTransformGivesTwoRealRows) { expect_pairs_to_give_the_real_rows<4>(); }

TEST(RealRows, AnOddRowNeedsNoPartner) { expect_pairs_to_give_the_real_rows<5>(); }

TEST(RealRows, TheForwardLoadFormsEachProduct) {
  std::vector<double> rows{0, 0, 0, 0, 0, 0, /* u */ 0, 2, /* v */ 0, 3, /* w */ 0, 5};
  const RealRows<Products<NavierStokes, double>, 2, 0> real{rows.data(), {}};
  const Array<double, 5> expected{4 - 25, 9 - 25, 6, 10, 15};
  for (int product = 0; product < 5; ++product) {
    EXPECT_EQ(real.load({0, product, 1}, 1), expected[product]);
  }
}

}  // namespace
}  // namespace whorl::real_rows_test
