#include "tests/support/simulation.hpp"

#include <algorithm>
#include <iostream>

#include "core/error.hpp"
#include "core/mpi_session.hpp"
#include "solver/planning/device.hpp"

namespace whorl {
namespace {

TransformPath path_of(Machine machine) {
  if (machine == Machine::gpu_fused) return TransformPath::fused;
  return machine == Machine::gpu_callbacks ? TransformPath::callbacks : TransformPath::plain;
}

Transport usual_transport(const Backend& backend) {
  return {!backend.is_host() && !MpiSession::is_cuda_aware()};
}

}  // namespace

std::ostream& operator<<(std::ostream& out, Machine machine) {
  constexpr std::array names{"cpu", "gpu_fused", "gpu_callbacks", "gpu_plain"};
  return out << names.at(static_cast<std::size_t>(machine));
}

std::string test_name_of(Truncation truncation) {
  std::string name = name_of(truncation);
  std::ranges::replace(name, '-', '_');
  return name;
}

void BackendTest::use(Machine machine) {
  using Kind = DeviceRequest::Kind;
  const bool wants_gpu = machine != Machine::cpu;
  const Device device =
      choose_device(Communicator::world(), {wants_gpu ? Kind::automatic : Kind::cpu, {}});
  if (wants_gpu && !device.is_gpu()) GTEST_SKIP() << "there is only a " << device.description;
  backend_ = device.make_backend(path_of(machine));
}

void BackendTest::TearDown() {
  if (!backend_) return;
  for (const std::string& note : backend_->take_notes()) {
    std::cout << fmt::format("[   NOTE   ] rank {}: {}\n", Communicator::world().rank(), note);
  }
}

Grid uneven_box(Vec3<int> n, Truncation truncation) { return {n, {5, 7, 4}, truncation}; }

FieldSet random_fields(const Problem& problem) {
  FieldSet fields;
  unsigned seed = 0;
  for (const FieldDescription& field : describe_equations(problem).fields) {
    ++seed;
    fields.push_back(field.is_vector() ? random_flow(problem.grid, seed)
                                       : random_scalar(problem.grid, seed));
  }
  return fields;
}

void write_modes(ModeStore& store, const Spectrum& u, Range components) {
  for (int component = 0; component < components.count; ++component) {
    for_each_block(store.layout(), [&](const ModeBlock& block) {
      block.for_each([&](Vec3<int> m, Complex<double>& value) {
        const auto mode = u.find({m[0], m[1], m[2]});
        const std::complex<double> given = mode == u.end() ? 0 : mode->second.at(component);
        value = {given.real(), given.imag()};
      });
      store.set(components.first + component, block);
    });
  }
}

Spectrum read_modes(const ModeStore& store, const Communicator& ranks, Range components) {
  Spectrum u;
  const auto kx = store.layout().cut[0];
  const auto ky = store.layout().cut[1];
  const auto kz = store.layout().cut[2];
  for (int mx = 0; mx <= kx; ++mx) {
    for (int my = -ky; my <= ky; ++my) {
      for (int mz = -kz; mz <= kz; ++mz) u[{mx, my, mz}] = {};
    }
  }
  for (int component = 0; component < components.count; ++component) {
    for_each_block(store.layout(), [&](const ModeBlock& block) {
      store.get(components.first + component, block);
      block.for_each([&](Vec3<int> m, Complex<double> value) {
        u.at({m[0], m[1], m[2]}).at(component) = {value.re, value.im};
      });
    });
  }

  std::vector<Amplitude> amplitudes;
  for (const auto& [m, amplitude] : u) amplitudes.push_back(amplitude);
  ranks.sum({reinterpret_cast<double*>(amplitudes.data()), 6 * amplitudes.size()});
  auto next = amplitudes.begin();
  for (auto& [m, amplitude] : u) amplitude = *next++;
  return u;
}

TestSimulation::TestSimulation(Backend& backend, const Problem& problem, const Sharing& sharing)
    : problem_(problem),
      ranks_(sharing.ranks),
      solver_(make_solver(backend, ranks_, problem,
                          make_layout(problem.grid, sharing.arrangement, ranks_.rank(),
                                      problem.precision, sharing.chunk_points),
                          sharing.transport.value_or(usual_transport(backend)))) {}

void TestSimulation::set_fields(const FieldSet& fields) {
  std::size_t next = 0;
  for (const FieldDescription& field : describe_equations(problem_).fields) {
    write_modes(solver_->state(), fields.at(next++), {field.first_component, field.size()});
  }
}

FieldSet TestSimulation::fields() const {
  FieldSet all;
  for (const FieldDescription& field : describe_equations(problem_).fields) {
    all.push_back(read_modes(solver_->state(), ranks_, {field.first_component, field.size()}));
  }
  return all;
}

Truncated TestSimulation::add_samples(const std::function<double(int, std::array<int, 3>)>& value) {
  const auto source = [&](int component) -> PointSource {
    return [&, component](Range z, Range y, std::span<double> values) {
      auto next = values.begin();
      for (int k = z.first; k < z.end(); ++k) {
        for (int j = y.first; j < y.end(); ++j) {
          for (int i = 0; i < problem_.grid.n[0]; ++i) *next++ = value(component, {i, j, k});
        }
      }
    };
  };
  return solver_->add_samples(0, std::array{source(0), source(1), source(2)});
}  // NOLINT(*NewDeleteLeaks): the analyser misses the destructors of the array's elements

double TestSimulation::advance(double time, int steps) {
  double dissipated = 0;
  for (int i = 0; i < steps; ++i) {
    const Step step = solver_->step(time / steps, {.step = i});
    EXPECT_TRUE(step.finite);
    dissipated += step.budgets.at(0).dissipated;
  }
  return dissipated;
}

double TestSimulation::mean(const std::string& name) const {
  const std::vector<std::string> names = describe_equations(problem_).mean_names;
  return solver_->means(0).named.at(std::ranges::find(names, name) - names.begin());
}

}  // namespace whorl
