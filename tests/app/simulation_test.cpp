// This file tests Simulation as a library: several in one process, beside a caller's own signals
// and communicators. Its results are compared with the files that the whorl program writes.
#include "app/simulation/simulation.hpp"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <map>

#include "app/simulation/formula_cache.hpp"
#include "io/field_file/comparison.hpp"
#include "solver/planning/footprint.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// CTest first has the whorl program run these decks, for `by_program` to find.
Path deck_named(const std::string& name) { return Path(WHORL_TEST_DECKS) / (name + ".toml"); }

std::string text_of(const Path& path) { return read_start(path, fs::file_size(path)); }

/// The names of all files under a directory, but for the lock.
std::vector<std::string> files_under(const Path& directory) {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_regular_file() && entry.path().filename() != ".whorl-lock") {
      names.push_back(entry.path().lexically_relative(directory));
    }
  }
  std::ranges::sort(names);
  return names;
}

/// The log and the deck name their own directory, so only their presence is compared.
void expect_same_files(const Path& actual, const Path& expected) {
  ASSERT_EQ(files_under(actual), files_under(expected));
  for (const Path name : files_under(expected)) {
    if (name.extension() == ".h5") {
      EXPECT_TRUE(compare_files(actual / name, expected / name).agrees(0)) << name;
    } else if (name != "log.txt" && name != "deck.toml") {
      EXPECT_EQ(text_of(actual / name), text_of(expected / name)) << name;
    }
  }
}

/// The parameter is the value of run.device.
class Library : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const Device device = choose_device(world, {});
    if (GetParam() == "gpu" && !device.is_gpu()) GTEST_SKIP() << "there is no GPU";
    world.on_root([&] {
      fs::remove_all(folder);
      fs::create_directories(folder);
    });
  }

  DeckSource deck(const std::string& name, const std::string& directory,
                  std::vector<std::string> overrides = {}) const {
    overrides.push_back("run.device=" + GetParam());
    overrides.push_back("output.directory=" + to_text({(folder / directory).string()}));
    return {deck_named(name), overrides};
  }

  Simulation start(const std::string& name, std::vector<std::string> overrides = {}) const {
    return {self, deck(name, name, std::move(overrides)), quiet};
  }

  static Path by_program(const std::string& name) {
    return Path(WHORL_TEST_RUNS) / (GetParam() == "gpu" ? "auto" : "cpu") / name;
  }

  static Path last_checkpoint(const Path& run) { return run_directory(run).checkpoints().back(); }

  Communicator world = Communicator::world();
  Communicator self = Communicator::self();
  Path folder = Path(WHORL_TEST_RUNS) / fmt::format("library-{}-{}", GetParam(), world.size());
  SimulationOptions quiet{.quiet = true};
  SimulationOptions no_files{.write_files = false, .quiet = true};
};

class LibraryOnThreeRanks : public Library {};

TEST_P(Library, InterleavedStepsGiveTheBitsAndFilesOfTheProgram) {
  Simulation forced = start("forced");
  Simulation mhd = start("mhd");
  while (!forced.is_finished() || !mhd.is_finished()) {
    if (!forced.is_finished()) forced.step();
    mhd.series();
    if (!mhd.is_finished()) mhd.step();
  }
  expect_same_files(folder / "forced", by_program("forced"));
  expect_same_files(folder / "mhd", by_program("mhd"));
  EXPECT_THAT([&] { mhd.step(); }, ThrowsMessage<BadInput>(HasSubstr("has reached time.steps")));
  EXPECT_EQ(mhd.run(), Outcome::finished);
}

TEST_P(Library, EachSimulationHasItsOwnThreadsAndLeavesTheCallersAlone) {
  const int before = host::thread_count();
  Simulation forced = start("forced", {"run.threads=3"});
  Simulation mhd = start("mhd", {"run.threads=2"});
  forced.step();
  mhd.step();
  const auto run = [&](Simulation& simulation, int wanted) {
    int seen = 0;
    simulation.run({[&] {
      seen = host::thread_count();
      return StopRequest::none;
    }});
    EXPECT_EQ(seen, host::choose_threads(self, wanted).count);
    EXPECT_EQ(host::thread_count(), before);
  };
  run(forced, 3);
  run(mhd, 2);
  expect_same_files(folder / "forced", by_program("forced"));
  expect_same_files(folder / "mhd", by_program("mhd"));
}

TEST_P(Library, ACallersRequestStopsARunThatCanThenGoOn) {
  {
    Simulation simulation = start("forced");
    const auto pause_at_3 = [&] {
      return simulation.steps() == 3 ? StopRequest::pause : StopRequest::none;
    };
    EXPECT_EQ(simulation.run({pause_at_3}), Outcome::paused);
    EXPECT_EQ(simulation.run({[] { return StopRequest::stop; }, "a test"}), Outcome::stopped);
    simulation.step();
    EXPECT_EQ(Checkpoint(simulation.checkpoint()).header().step, 5);
    simulation.step();  // which the next simulation takes again
  }
  const std::string log = text_of(folder / "forced/log.txt");
  EXPECT_THAT(log, HasSubstr("paused by the caller at step 3"));
  EXPECT_THAT(log, HasSubstr("stopped by a test at step 4"));

  Simulation resumed(self, deck("forced", "forced"), {.resume = true, .quiet = true});
  EXPECT_EQ(resumed.steps(), 5);
  EXPECT_EQ(resumed.run(), Outcome::finished);
  EXPECT_TRUE(compare_files(resumed.checkpoint(), last_checkpoint(by_program("forced"))).agrees(0));
  EXPECT_EQ(text_of(folder / "forced/series.csv"), text_of(by_program("forced") / "series.csv"));
}

TEST_P(Library, ARestartedFinishedRunStillHasItsSeries) {
  double energy = 0;
  {
    Simulation simulation = start("mhd");
    simulation.run();
    energy = simulation.series()["magnetic_energy"];
  }
  Simulation finished = Simulation::restart(self, folder / "mhd", {}, quiet);
  EXPECT_TRUE(finished.is_finished());
  EXPECT_EQ(finished.run(), Outcome::finished);
  EXPECT_EQ(finished.series()["magnetic_energy"], energy);
  expect_same_files(folder / "mhd", by_program("mhd"));
}

/// An ABC flow of wavenumber 1 is a steady Euler flow, so its energy decays as exp(-2 nu t).
TEST_P(Library, ADeckInMemoryRunsWithoutAnyFileOrOutput) {
  DeckSource source = deck("none", "none");
  source.text = R"(
    grid.n = 8
    physics.viscosity = 0.1
    initial.u.kind = "abc"
    time = {end = 0.5, dt = 0.1}
    output.snapshots.every = "1 step"
  )";
  testing::internal::CaptureStdout();
  Simulation simulation(self, source, no_files);
  const double before = simulation.series()["kinetic_energy"];
  EXPECT_THAT([&] { simulation.checkpoint(); }, ThrowsMessage<BadInput>(HasSubstr("write_files")));
  EXPECT_EQ(simulation.run(), Outcome::finished);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(simulation.time(), 0.5);
  EXPECT_NEAR(simulation.series()["kinetic_energy"] / before, std::exp(-0.1), 1e-13);
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_P(Library, ARestartWithoutFilesLeavesALiveRunAlone) {
  Simulation live = start("forced");
  live.step();
  live.checkpoint();
  const std::vector<std::string> files = files_under(folder);
  Simulation copy = Simulation::restart(self, folder / "forced", {}, no_files);
  copy.run();
  EXPECT_EQ(files_under(folder), files);
  live.run();
  EXPECT_EQ(copy.series()["kinetic_energy"], live.series()["kinetic_energy"]);
}

TEST_P(Library, AnErrorIsAnExceptionAndTheNextSimulationWorks) {
  EXPECT_THAT([&] { start("mhd", {"grid.m=8"}); }, ThrowsMessage<Error>(HasSubstr("grid.m")));
  EXPECT_THROW(Simulation(self, deck("mhd", "mhd"), {.resume = true, .write_files = false}),
               BadInput);
  {
    Simulation unstable = start("mhd", {"time.dt=50"});
    EXPECT_THAT([&] { start("mhd"); }, ThrowsMessage<Error>(HasSubstr("is in use")));
    EXPECT_THROW(unstable.run(), BlowUp);
    EXPECT_THROW(unstable.checkpoint(), BlowUp);
    EXPECT_THROW(unstable.step(), BlowUp);
  }
  EXPECT_THAT(text_of(folder / "mhd/log.txt"), HasSubstr("blew up"));
  EXPECT_THAT([&] { start("mhd"); }, ThrowsMessage<Error>(HasSubstr("already holds a run")));
  Simulation(self, deck("mhd", "mhd"), {.overwrite = true, .quiet = true}).run();
  expect_same_files(folder / "mhd", by_program("mhd"));
}

/// For each standard signal, its handler and whether this thread blocks it.
std::map<int, std::pair<sighandler_t, bool>> signal_state() {
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  std::map<int, std::pair<sighandler_t, bool>> state;
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    state[signal] = {action.sa_handler, sigismember(&blocked, signal) == 1};
  }
  return state;
}

TEST_P(Library, SignalHandlersAndMasksStayAsTheyWere) {
  const auto before = signal_state();
  {
    const Runtime nested(self);
    Simulation simulation = start("forced");
    simulation.run();
    EXPECT_EQ(signal_state(), before);
  }
  EXPECT_EQ(signal_state(), before);
  EXPECT_TRUE(host::Runtime::is_running());
}

TEST_P(Library, RunsInsideASharedObject) {
  void* module = dlopen(WHORL_TEST_MODULE, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(module, nullptr) << dlerror();
  using Function = double(const char* deck, const char* device);
  auto* final_energy = reinterpret_cast<Function*>(dlsym(module, "final_energy"));
  ASSERT_NE(final_energy, nullptr);
  EXPECT_EQ(final_energy(deck_named("mhd").c_str(), GetParam().c_str()),
            Simulation::restart(self, by_program("mhd"), {}, no_files).series()["kinetic_energy"]);
}

/// The groups take different steps, so any call on the whole world would hang.
TEST_P(Library, AFormulaIsRefusedIfItNeedsMoreMemoryThanIsLeft) {
  Job job{self, {}, Log(true, true)};
  const Settings settings = read_settings(load_deck(self, deck("forced", "forced")));
  Launch launch = plan_launch(job, settings);
  const host::ThreadScope threads(launch.threads.count);
  const Integrator integrator(job, settings, launch);
  FormulaCache formulas;
  const auto needs_memory = [&](const std::string& text) {
    return formulas.prepare(self, text, settings, launch, integrator).has_own_memory;
  };

  const std::string wide = "norm(grad(u)) * norm(grad(lap(u))) * norm(grad(lap(lap(u))))";
  EXPECT_TRUE(needs_memory(wide));
  launch.available = footprint(settings.problem, launch.ranks, launch.device.is_gpu());
  EXPECT_FALSE(needs_memory("dot(u, u)"));
  EXPECT_THAT([&] { needs_memory("2 * " + wide); }, ThrowsMessage<Error>(HasSubstr("in parts")));
}

TEST_P(LibraryOnThreeRanks, GroupsOfASplitCommunicatorRunIndependently) {
  ASSERT_EQ(world.size(), 3);
  const bool is_alone = world.rank() == 0;
  const Communicator callers = world.split(is_alone ? 0 : 1);
  const std::string name = is_alone ? "mhd" : "forced";
  Simulation all(world, deck("mhd", "all"), quiet);
  all.step();

  Simulation group(Communicator::duplicate(callers.handle()), deck(name, name), quiet);
  const auto request = [&] { return world.rank() == 2 ? StopRequest::pause : StopRequest::none; };
  EXPECT_EQ(group.run({request}), is_alone ? Outcome::finished : Outcome::paused);
  EXPECT_EQ(group.run(), Outcome::finished);
  EXPECT_EQ(all.run(), Outcome::finished);

  const auto agrees = [&](Simulation& simulation, const std::string& with, double tolerance) {
    return compare_files(simulation.checkpoint(), last_checkpoint(by_program(with)))
        .agrees(tolerance);
  };
  EXPECT_TRUE(agrees(group, name, is_alone ? 0 : 1e-12));
  EXPECT_TRUE(agrees(all, "mhd", 1e-12));
  EXPECT_EQ(files_under(folder / "mhd"), files_under(by_program("mhd")));
}

std::string device_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

INSTANTIATE_TEST_SUITE_P(On, Library, testing::Values("cpu", "gpu"), device_name);
INSTANTIATE_TEST_SUITE_P(On, LibraryOnThreeRanks, testing::Values("cpu", "gpu"), device_name);

}  // namespace
}  // namespace whorl
