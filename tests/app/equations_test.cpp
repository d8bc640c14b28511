// These tests check the keys that write equations, and compare the formulas of the built-in sets
// with the C++ that they restate.
#include <gmock/gmock.h>

#include "app/settings/parameters.hpp"
#include "app/settings/physics_settings.hpp"
#include "formula/printer.hpp"
#include "solver/kernels/modes.hpp"
#include "solver/problem/deck_equations.hpp"
#include "tests/app/decks.hpp"
#include "tests/formula/sampled.hpp"

namespace whorl::test {
namespace {

using testing::HasSubstr;

const std::string custom_deck = R"toml([grid]
n = 16
[physics]
equations = "custom"
[fields.psi]
kind = "complex"
rate = "i * lap(psi)"
[time]
end = 1
dt = 0.1
)toml";

/// Reads only the tables that say what is solved, on a small grid.
Settings equations_of(const std::vector<std::string>& overrides, const std::string& text = "") {
  const Deck deck(text, "a.toml", overrides);
  Reading reading{deck};
  Settings settings;
  settings.problem.grid = {{7, 4, 5}, {6, 5, 4}};
  read_parameters(reading);
  read_physics(reading, settings);
  reading.finish();
  settings.full_deck = reading.full_deck();
  return settings;
}

template <int N>
Hats<double, N> hats_at(const std::vector<Modes>& fields, std::size_t m) {
  Hats<double, N> hats{};
  for (int i = 0; i < N; ++i) hats[i] = {fields[i][m].real(), fields[i][m].imag()};
  return hats;
}

/// Evaluates a set and its formulas on the same random fields.
template <class Set>
class SideBySide {
 public:
  explicit SideBySide(const Settings& settings)
      : set_(std::get<Set>(settings.problem.equations)),
        system_(settings.system.value()),
        sampled_(system_, settings.problem.grid) {
    for (const Points& component : sampled_.components) {
      state_.push_back(sampled_.modes_of(component));
    }
    form_products(settings.problem.grid);
  }

  void compare() {
    const std::vector<Modes> rates = modes_of(&formula::Equation::rate);
    const std::vector<Modes> exchanges = modes_of(&formula::Equation::exchange);
    const Modes pressure = sampled_.modes_of(sampled_(system_.pressure.value()));
    const auto expect = [](std::complex<double> value, Complex<double> expected, const char* what) {
      EXPECT_LT(std::abs(value - std::complex(expected.re, expected.im)), 1e-13) << what;
    };
    for (std::size_t m = 0; m < sampled_.wavevectors.size(); ++m) {
      const Mode<double> mode = mode_at(m);
      const double acts = mode.k2 > 0 ? 1 : 0;
      const auto state = hats_at<Set::n_components>(state_, m);
      const auto products = hats_at<Set::n_products>(products_, m);
      const auto nonlinear = acts * set_.nonlinear(mode, products);
      const auto linear = acts * set_.linear(mode, state);
      for (int i = 0; i < Set::n_components; ++i) {
        expect(rates[i][m], nonlinear[i] + linear[i] - set_.decay(mode.k2)[i / 3] * state[i],
               "rate");
        expect(exchanges[i][m], Set::exchanges_nonlinearly ? nonlinear[i] + linear[i] : linear[i],
               "exchange");
      }
      const Complex<double> isotropic{products_.back()[m].real(), products_.back()[m].imag()};
      expect(pressure[m], acts * (set_.pressure(mode, state, products) - isotropic), "pressure");
    }
    EXPECT_LT(largest_difference(sampled_(system_.crossing_rate), signal_rates_), 1e-13);
  }

 private:
  Mode<double> mode_at(std::size_t m) const {
    return make_mode<double>({1, 1, 1}, sampled_.wavevectors[m]);
  }

  std::vector<Points> inputs() const {
    std::vector<Points> all = sampled_.components;
    if constexpr (Set::n_inputs > Set::n_components) {
      for (int axis = 0; axis < 3; ++axis) {
        Modes derived;
        for (std::size_t m = 0; m < sampled_.wavevectors.size(); ++m) {
          const auto value = set_.derived(mode_at(m), hats_at<Set::n_components>(state_, m))[axis];
          derived.emplace_back(value.re, value.im);
        }
        all.push_back(sampled_.points_of(derived));
      }
    }
    return all;
  }

  /// The isotropic stress follows the products.
  void form_products(const Grid& grid) {
    const std::vector<Points> fields = inputs();
    std::vector<Points> products(Set::n_products + 1);
    for (std::size_t p = 0; p < sampled_.positions.size(); ++p) {
      Array<double, Set::n_inputs> point{};
      for (int i = 0; i < Set::n_inputs; ++i) point[i] = fields[i][p];
      for (int i = 0; i < Set::n_products; ++i) products[i].push_back(set_.products(point)[i]);
      Array<double, Set::n_components> own{};
      std::copy_n(point.begin(), Set::n_components, own.begin());
      products.back().push_back(set_.isotropic_stress(own));
      signal_rates_.push_back(
          set_.signal_rate(Resolution<double>{grid.inverse_spacing(), grid.largest_k2()}, point));
    }
    for (const Points& product : products) products_.push_back(sampled_.modes_of(product));
  }

  std::vector<Modes> modes_of(std::vector<formula::Node> formula::Equation::* part) {
    std::vector<Modes> all;
    for (const formula::Equation& equation : system_.equations) {
      for (const formula::Node node : equation.*part) {
        all.push_back(sampled_.modes_of(sampled_(node)));
      }
      if (equation.size() == 3) sampled_.project(std::span(all).last(3));
    }
    return all;
  }

  Set set_;
  const formula::System& system_;
  Sampled sampled_;
  std::vector<Modes> state_, products_;
  Points signal_rates_;
};

template <class Set>
void compare_with_set(std::vector<std::string> keys) {
  keys.insert(keys.begin(),
              {std::string("physics.equations=") + Set::name, "terms.u=0", "physics.viscosity=0.1",
               "physics.hyperviscosity=0.002", "physics.hyperviscosity_order=3", "physics.drag=0.3",
               "physics.rotation=[0.1, 0, 0.7]"});
  const Settings settings = equations_of(keys);
  SideBySide<Set>(settings).compare();
}

TEST(BuiltInFormulas, EqualNavierStokes) { compare_with_set<NavierStokes>({}); }

TEST(BuiltInFormulas, EqualBoussinesq) {
  compare_with_set<Boussinesq>({"physics.diffusivity=0.2", "physics.stratification=3",
                                "physics.hyperdiffusivity=0", "physics.drag_order=2"});
}

TEST(BuiltInFormulas, EqualMhd) {
  compare_with_set<Mhd>({"physics.resistivity=0.2", "physics.mean_field=[1, -2, 3]"});
}

TEST(BuiltInFormulas, EqualHallMhd) {
  compare_with_set<HallMhd>({"physics.resistivity=0", "physics.hyperresistivity=0.001",
                             "physics.mean_field=[1, 0, 3]", "physics.hall_length=0.4"});
}

TEST(BuiltInFormulas, EqualAPassiveScalarOfAnyName) {
  for (const std::string name : {"dye", "k", "my-dye", "viscosity", "div"}) {
    const Settings settings = equations_of(
        {"physics.viscosity=1", "physics.hyperviscosity=0.01",
         "scalars." + name + ".diffusivity=0.2", "scalars." + name + ".mean_gradient=[0, 3, 0]",
         "define.c=`" + name + "`",
         "terms." + name +
             "=-dot(u, grad(c)) - 3 * (uy - mean(uy)) + 0.2 * lap(c) - lap(lap(c)) / 100"});
    Sampled sampled(*settings.system, settings.problem.grid);
    const formula::Equation& scalar = settings.system->equations.back();
    const auto truncated = [&](formula::Node node) {
      return sampled.points_of(sampled.modes_of(sampled(node)));
    };
    EXPECT_LT(largest_difference(truncated(scalar.rate[0]), truncated(scalar.terms[0])), 1e-12);
  }
}

TEST(Equations, HaveEveryFieldInTheOrderOfTheState) {
  const Settings settings =
      equations_of({"physics.viscosity=0.1", "scalars.dye.diffusivity=0", "fields.w.kind=vector",
                    "fields.w.rate=[q, pressure, vorticity_x]", "fields.a.kind=complex",
                    "fields.a.rate=a_im*wx", "parameters.g=2", "terms.u=-g * w"});
  const formula::System& system = settings.system.value();
  std::vector<std::string> lines;
  for (const formula::Equation& equation : system.equations) {
    lines.push_back(
        fmt::format("{} {}: {}", equation.first_component, equation.name, equation.text));
  }
  EXPECT_THAT(lines, testing::ElementsAre("0 u: -div(outer(u, u)) + viscosity * lap(u) + (-g * w)",
                                          "3 dye: -div(u * dye)", "4 a: a_im*wx",
                                          "6 w: vector(q, pressure, vorticity_x)"));
  EXPECT_EQ(to_text(system, system.equations[0].terms[1]), "-g * wy");
  EXPECT_EQ(equations_of({}, settings.full_deck).full_deck, settings.full_deck);
}

TEST(Equations, SmagorinskysConstantIsAppliedOnceAtEachPoint) {
  const Settings settings = settings_of({"les.model=smagorinsky"});
  const formula::Graph& graph = settings.problem.deck->mode().graph();
  const auto is_uniform = [&](formula::Node node) { return graph.is_uniform(node); };
  const auto applies_constant = [&](formula::Node node) {
    return !is_uniform(node) && std::ranges::any_of(graph[node].used_operands(), is_uniform);
  };
  const std::vector<formula::Node>& products = settings.problem.deck->sweeps().all.back().products;
  EXPECT_EQ(std::ranges::count_if(graph.reachable(products, is_uniform), applies_constant), 1);
}

TEST(Equations, AreNotWrittenOutForADeckThatAddsNothing) {
  EXPECT_FALSE(settings_of({"parameters.a=1", "define.S=grad(u)"}).system);
}

TEST(Equations, QuantitiesAndSpeedsHaveTheirDefinitions) {
  const Settings settings = equations_of(
      {"physics.viscosity=0.1", "physics.speed=-3", "define.S=(grad(u) + transpose(grad(u))) / 2",
       "fields.a.rate=q - (abs2(vorticity) / 2 - abs2(S)) / 2",
       "fields.c.rate=dissipation - 0.2 * abs2(S)",
       "define.w=vector(abs(ux), abs(uy), abs(uz)) + vector(3, 3, 3)",
       "fields.d.rate=dot(w, vector(nx / Lx, ny / Ly, nz / Lz))"});
  const formula::System& system = settings.system.value();
  Sampled sampled(system, settings.problem.grid);
  for (const int i : {1, 2}) {
    EXPECT_LT(largest_difference(sampled(system.equations[i].rate[0]), sampled({})), 1e-13);
  }
  EXPECT_LT(largest_difference(sampled(system.equations[3].rate[0]), sampled(system.crossing_rate)),
            1e-13);
}

TEST(Equations, CustomFreesTheNamesOfTheBuiltInFields) {
  const Settings settings =
      equations_of({"physics.equations=custom", "fields.u.rate=-u*ddx(u)", "fields.theta.rate=bz",
                    "fields.b.kind=solenoidal", "fields.b.rate=current"});
  EXPECT_TRUE(settings.is_custom);
  EXPECT_EQ(settings.system->equations.size(), 3);
  EXPECT_FALSE(settings.system->pressure);
}

TEST(Equations, MistakesNameTheirCause) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> custom{
      {{"physics.viscosity=1"},
       "does not apply with physics.equations = \"custom\"; name the number"},
      {{"fields="}, "has no field of its own"},
      {{"time.dt="}, "time.dt is required"},
      {{"scalars.dye.diffusivity=1"}, "needs a vector field u"},
      {{"terms.psi=1"}, "belongs in fields.psi.rate"},
      {{"fields.psi.kind=scalar"}, "a.toml:7: fields.psi.rate: its value is complex"},
      {{"fields.a.kind=vector"}, "fields.a.rate is required"},
      {{"physics.speed=psi"}, "physics.speed: its value is complex"},
      {{"fields.psi_re.rate=0"}, "psi_re is already a component"},
      {{"fields.psi_flux.rate=0"}, "columns would clash with those of psi"},
      {{"fields.n.rate=0", "fields.n.kind=vector"}, "its component nx"},
      {{"fields.t.rate=0"}, "formulas have another use"},
      {{"fields.time.rate=0"}, "whorl has another use"},
      {{"parameters.psi=0"}, "already a field"},
      {{"fields.u.kind=solenoidal", "fields.u.rate=grad(pressure)"},
       "circular: fields.u.rate -> pressure -> fields.u.rate"}};
  for (const auto& [overrides, cause] : custom) {
    EXPECT_THAT(mistakes_of(overrides, custom_deck),
                testing::AllOf(HasSubstr(cause), testing::Not(HasSubstr("mistakes:"))));
  }
  EXPECT_THAT(mistakes_of({"terms.b=u"}), HasSubstr("there is no field b; [terms] adds to u"));
  EXPECT_THAT(mistakes_of({"fields.theta.rate=0"}), HasSubstr("free only with"));
  EXPECT_THAT(mistakes_of({"define.f=grad(pressure)", "terms.u=f"}),
              HasSubstr("circular: terms.u -> f -> pressure -> terms.u"));
  EXPECT_THAT(mistakes_of({"time.dt=", "physics.speed=1"}, custom_deck),
              testing::Not(HasSubstr("time.dt")));
}

}  // namespace
}  // namespace whorl::test
