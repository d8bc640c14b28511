// A solver on one of the machines, with whole fields going in and out.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "core/decomposition.hpp"
#include "solver/stepping/solver.hpp"
#include "tests/support/spectrum.hpp"

namespace whorl {

/// A test's name ends in one of these, which is how CTest tells the GPU's tests from the CPU's.
enum class Machine { cpu, gpu_fused, gpu_callbacks, gpu_plain };

inline constexpr std::array machines{Machine::cpu, Machine::gpu_fused, Machine::gpu_callbacks,
                                     Machine::gpu_plain};

std::ostream& operator<<(std::ostream& out, Machine machine);

/// The truncation's name as a test's name may have it: phase_shift for phase-shift.
std::string test_name_of(Truncation truncation);

/// Gives a test a back end, or skips it if the machine is not there.
class BackendTest : public testing::Test {
 protected:
  void use(Machine machine);
  /// Prints the back end's notes.
  void TearDown() override;

  Backend& backend() const { return *backend_; }

 private:
  std::unique_ptr<Backend> backend_;
};

/// `Case` is a Machine, or has a member `machine`.
template <class Case = Machine>
class MachineTest : public BackendTest, public testing::WithParamInterface<Case> {
 protected:
  void SetUp() override {
    if constexpr (std::is_same_v<Case, Machine>) {
      use(this->GetParam());
    } else {
      use(this->GetParam().machine);
    }
  }
};

/// Three different sides, so that a mix-up of axes shows.
Grid uneven_box(Vec3<int> n, Truncation truncation = Truncation::cube);

/// A random flow for each vector and a random scalar for each other field, all with means.
FieldSet random_fields(const Problem& problem);

/// Which of a store's components hold a field.
inline constexpr Range velocity_components{0, 3};

void write_modes(ModeStore& store, const Spectrum& u, Range components = velocity_components);
/// All that `ranks` hold between them, with the modes that are stored but not retained.
Spectrum read_modes(const ModeStore& store, const Communicator& ranks = Communicator::self(),
                    Range components = velocity_components);

/// How a simulation is dealt to ranks, and cut into chunks.
struct Sharing {
  Communicator ranks = Communicator::self();
  RankGrid arrangement{};
  Index chunk_points = Index{1} << 20;
  std::optional<Transport> transport{};  ///< if not the usual one
};

class TestSimulation {
 public:
  TestSimulation(Backend& backend, const Problem& problem, const Sharing& sharing = {});

  Solver* operator->() const { return solver_.get(); }

  void set(const Spectrum& u) { write_modes(solver_->state(), u); }
  Spectrum get() const { return read_modes(solver_->state(), ranks_); }
  void set_fields(const FieldSet& fields);
  FieldSet fields() const;
  /// Adds `value(component, grid point)` to the velocity.
  Truncated add_samples(const std::function<double(int, std::array<int, 3>)>& value);

  /// Takes equal steps, numbered from 0, and returns the energy that they say was dissipated.
  double advance(double time, int steps);
  double mean(const std::string& name) const;

 private:
  Problem problem_;
  Communicator ranks_;
  std::unique_ptr<Solver> solver_;
};

}  // namespace whorl
