// A ragged field has elements that are not retained modes. Kernels that work on several modes at
// once rely on their being zero. A ModeStore hides them, so these tests read the memory itself.
#include "core/format.hpp"
#include "solver/backend/mode_table.hpp"
#include "tests/support/forwarding_backend.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::padding_test {
namespace {

/// The CPU's back end, which keeps every allocation of one size.
class Watcher final : public ForwardingBackend {
 public:
  Watcher(std::size_t bytes, bool fuses) : bytes_(bytes), fuses_(fuses) {}

  const std::vector<Memory>& watched() const { return watched_; }

  Memory allocate(std::size_t bytes) override {
    Memory memory = ForwardingBackend::allocate(bytes);
    if (bytes == bytes_) watched_.push_back(memory);
    return memory;
  }
  std::unique_ptr<SpectralUpdate> spectral_update(const PassShape& shape, const ModeKernel& sample,
                                                  DenseFields dense,
                                                  const SelfTestBuffers& buffers) override {
    return fuses_ ? ForwardingBackend::spectral_update(shape, sample, dense, buffers) : nullptr;
  }

 private:
  std::size_t bytes_;
  bool fuses_;
  std::vector<Memory> watched_;
};

std::vector<bool> retained_places(const Grid& grid, const ModeTable& table) {
  std::vector<bool> is_mode(table.field_size());
  for (const auto& [m, amplitude] : random_field(grid)) {
    is_mode.at(table.map().index_of({m[0], m[1], m[2]})) = true;
  }
  return is_mode;
}

void expect_padding_to_stay_zero(const Problem& problem, bool fuses) {
  const auto cpu = host::make_backend();
  const Grid& grid = problem.grid;
  const ModeTable table(*cpu, grid, make_layout(grid, {}, 0, problem.precision, 1));
  const std::vector<bool> is_mode = retained_places(grid, table);
  ASSERT_GT(std::ranges::count(is_mode, false), 20);

  const Index size = stored_components(problem) * table.field_size();
  Watcher backend(size * sizeof(Complex<double>), fuses);
  TestSimulation flow(backend, problem);
  ASSERT_EQ(backend.watched().size(), 1) << "the registers";
  const auto* values = reinterpret_cast<const Complex<double>*>(backend.watched().front().get());
  const auto nonzero = [&](bool among_modes) {
    int count = 0;
    for (Index i = 0; i < size; ++i) {
      const bool is_zero = values[i].re == 0 && values[i].im == 0;
      if (is_mode[i % table.field_size()] == among_modes && !is_zero) ++count;
    }
    return count;
  };

  flow.set_fields(random_fields(problem));
  flow.add_samples([](int component, std::array<int, 3> i) {
    return uniform(hash_of(component, i[0], i[1], i[2]));
  });
  flow->constrain();
  ASSERT_GT(nonzero(true), 0);
  EXPECT_EQ(nonzero(false), 0) << "after sampling";
  flow.advance(0.02, 2);
  EXPECT_EQ(nonzero(false), 0) << "after steps";
  flow->means(0);
  flow->diagnostics().spectra(0);
  EXPECT_EQ(nonzero(false), 0) << "after the means and the spectra";
  for (const VisibleField& field : visible_fields(describe_equations(problem))) {
    flow->diagnostics().sample(field, grid.n, {{{0, 1}, {0, 1}, {0, 1}}}, Precision::float64,
                               [](auto&&... /*points*/) {});
    EXPECT_EQ(nonzero(false), 0) << "after the output of " << field.name;
  }
  flow.advance(0.01, 1);
  EXPECT_EQ(nonzero(false), 0) << "after a step that follows the outputs";
}

TEST(RaggedFields, HoldZerosOutsideTheSphereAfterStepsAndOutputs) {
  const NavierStokes flow{{.viscosity = 0.05}};
  const std::vector<NamedScalar> dye{{"dye", {0.02, {1, 0, 2}}}};
  for (const Truncation truncation :
       {Truncation::sphere, Truncation::phase_shift, Truncation::phase_shift_exact}) {
    for (const bool fuses : {true, false}) {
      SCOPED_TRACE(fmt::format("{}, {}", name_of(truncation), fuses ? "fused" : "not fused"));
      const Grid grid = uneven_box({23, 10, 9}, truncation);
      expect_padding_to_stay_zero({grid, flow, Scheme::rk4}, fuses);
      expect_padding_to_stay_zero(
          {grid, HallMhd{{flow, 0.02}, 0.1}, Scheme::etdrk4, Precision::float64, dye}, fuses);
    }
  }
}

}  // namespace
}  // namespace whorl::padding_test
