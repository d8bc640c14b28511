// The velocity is found by its traits, wherever it stands among the fields.
#include <gtest/gtest.h>

#include "physics/description.hpp"
#include "solver/kernels/equation_kernels.hpp"

namespace whorl::field_traits_test {
namespace {

struct VelocityLast {
  static constexpr Array<Field, 3> fields{{{"up", 1, "up_"}, {"b", 3, "magnetic_"}, {"u", 3, ""}}};
  static constexpr int n_inputs = 7, n_products = 0;
};

TEST(FieldTraits, NameTheVelocityAndTheCurlsInAnyOrder) {
  EquationDescription equations;
  for (const Field& field : VelocityLast::fields) equations.add_field(field);
  EXPECT_EQ(equations.velocity_number(), 2);
  EXPECT_EQ(equations.velocity().first_component, 4);
  EXPECT_EQ(equations.velocity().energy_name(), "kinetic_energy");
  EXPECT_EQ(equations.velocity().curl_name, "vorticity");
  EXPECT_EQ(equations.fields[1].curl_name, "current");
  EXPECT_EQ(equations.fields[0].curl_name, "");
}

TEST(FieldTraits, APassiveScalarIsCarriedByTheVelocityInAnyPlace) {
  const Vec3<double> flux = Products<VelocityLast, double>::flux({1, 2, 3, 4, 5, 6, 7}, 10);
  EXPECT_TRUE(flux == (Vec3<double>{50, 60, 70}));
}

}  // namespace
}  // namespace whorl::field_traits_test
