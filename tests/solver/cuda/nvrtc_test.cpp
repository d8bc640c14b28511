// NVRTC needs no GPU, so any machine with the toolkit can compile all that a GPU would run.
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <set>
#include <thread>

#include "app/settings/settings.hpp"
#include "core/decomposition.hpp"
#include "solver/backend/self_test.hpp"
#include "solver/cuda/programs.hpp"
#include "solver/deck/mode_program.hpp"
#include "solver/deck/point_program.hpp"
#include "solver/deck/stage_formulas.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/model/model.hpp"
#include "solver/planning/footprint.hpp"
#include "solver/reference/textbook.hpp"
#include "solver/transform/workspace.hpp"
#include "tests/support/forwarding_backend.hpp"
#include "tests/support/gpu_models.hpp"
#include "tests/support/plane_cases.hpp"

namespace whorl::nvrtc_test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

constexpr int architecture = h100.architecture;

/// Compiles on several threads, and returns the names of the files. A program that an earlier test
/// has compiled for the same target is not compiled again.
std::set<std::string> compile_for(int target, std::vector<cuda::Program> programs) {
  std::set<std::string> files;
  for (const cuda::Program& program : programs) files.insert(program.file);

  static std::map<int, std::set<cuda::Program>> compiled;
  std::erase_if(programs, [&](const auto& program) { return compiled[target].contains(program); });

  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < programs.size(); i = next++) {
      EXPECT_FALSE(cuda::compile(programs[i], target).empty()) << programs[i].file;
    }
  };
  std::vector<std::future<void>> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
  compiled[target].insert(programs.begin(), programs.end());
  return files;
}

/// The CPU's back end, for which the solver plans as for a GPU. It notes the programs that the
/// GPU's back end would need for those plans.
class Recorder final : public OutOfReach {
 public:
  const std::set<cuda::Program>& programs() const { return programs_; }

  void forget() { programs_.clear(); }
  /// From now on, notes the fused kernels and their reference paths, and no other transforms.
  void fuse() { fuses_ = true; }
  /// Says whether the loops that are planned from now on do anything when they run.
  void run_loops(bool runs) { runs_loops_ = runs; }

  std::unique_ptr<InversePass> inverse_pass(const PassShape& shape, const Load& sample,
                                            const SelfTestBuffers& buffers) override {
    fuses_ ? record(cuda::fused_kernel(shape, sample, {}))
           : record(cuda::inverse_batch(shape, sample));
    return OutOfReach::inverse_pass(shape, sample, buffers);
  }
  std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& sample,
                                            const SelfTestBuffers& buffers) override {
    fuses_ ? record(cuda::fused_kernel(shape, sample, {}))
           : record(cuda::forward_batch(shape, sample));
    return OutOfReach::forward_pass(shape, sample, buffers);
  }
  std::unique_ptr<RealSpaceProduct> real_space_product(const ProductRows& product,
                                                       const SelfTestBuffers& buffers) override {
    if (fuses_) {
      record(cuda::fused_kernel(product, {}));
      return OutOfReach::real_space_product(product, buffers);
    }
    if (product.map.n_inputs() > 0) record(cuda::to_real_batch(product.to_real()));
    if (product.map.has_signal_rate()) programs_.insert(cuda::peak_kernel(product));
    record(cuda::from_real_batch(product));
    return OutOfReach::real_space_product(product, buffers);
  }
  std::unique_ptr<SpectralUpdate> spectral_update(const PassShape& shape, const ModeKernel& sample,
                                                  DenseFields dense,
                                                  const SelfTestBuffers& buffers) override {
    if (!fuses_) return nullptr;
    record(cuda::fused_kernel(shape, sample, {}));
    programs_.insert(cuda::plain_update_kernel(shape, sample));
    return OutOfReach::spectral_update(shape, sample, dense, buffers);
  }
  std::unique_ptr<RealPass> real_pass(const RowsToReal& rows,
                                      const SelfTestBuffers& buffers) override {
    record(cuda::to_real_batch(rows));
    return OutOfReach::real_pass(rows, buffers);
  }
  std::unique_ptr<BinnedReduction> binned_reduction(Extent extent, int bins,
                                                    const BinnedKernel& sample) override {
    programs_.insert(cuda::binned_kernel(extent, sample));
    return OutOfReach::binned_reduction(extent, bins, sample);
  }
  std::unique_ptr<Loop> loop(Extent extent, const LoopKernel& sample) override {
    if (!fuses_) programs_.insert(cuda::loop_kernel(extent, sample));
    return runs_loops_ ? OutOfReach::loop(extent, sample) : std::make_unique<IdleLoop>();
  }

 private:
  struct IdleLoop final : Loop {
    void run(const LoopKernel& /*kernel*/, double* /*sums*/) override {}
  };

  void record(const cuda::FusedChoice& choice) {
    if (choice.kernel) programs_.insert(choice.kernel->program);
  }
  void record(const cuda::Batch& batch) {
    if (batch.load) programs_.insert(cuda::load_kernel(*batch.load));
    if (batch.store) programs_.insert(cuda::store_kernel(*batch.store));
    const cuda::Batch fast = cuda::for_callbacks(batch);
    if (fast.load) programs_.insert(cuda::load_callback(*fast.load));
    if (fast.store) programs_.insert(cuda::store_callback(*fast.store));
  }

  std::set<cuda::Program> programs_;
  bool fuses_ = false, runs_loops_ = true;
};

class Nvrtc : public testing::TestWithParam<Precision> {
 protected:
  /// Gives the test a ragged layout and shifted grids in one precision. The other keeps the cube.
  void shift_grids_in(Precision precision, Truncation truncation = Truncation::phase_shift) {
    if (GetParam() == precision) problem.grid.truncation = truncation;
  }

  /// Plans a solver and its sampling. Nothing runs, so one process can stand for any rank.
  void plan_solver(RankGrid ranks, int rank, Index chunk_points) {
    const Layout layout = make_layout(problem.grid, ranks, rank, GetParam(), chunk_points);
    make_solver(recorder, Communicator::self(), problem, layout)->add_samples(0, {});
  }

  /// Plans a solver with one force of each kind. Their loops are planned when they first run, so it
  /// takes a step, whose result does not matter.
  void plan_forced_solver() {
    const auto solver = make_solver(recorder, Communicator::self(), problem,
                                    make_layout(problem.grid, {}, 0, GetParam(), 1 << 20));
    const ForcedBand band{1, {1, 2.5}, {}, {}, {.axes = Axes::all()}};
    const Pattern pattern{{{{1, 0, 0}, {{{}, {1, 0}, {}}}}}, [](double time) { return time; }};
    solver->set_forces({{0, pattern},
                        {0, ConstantPower{band}},
                        {0, Stochastic{band, 0.5}},
                        {0, Stochastic{band}},
                        {0, LinearForcing{band, 0.1}},
                        {0, LinearForcing{band, 0, 1}},
                        {0, Nudging{band, 1}}},
                       {});
    solver->push_reference(6, 0, 0);
    solver->step(0.01);
    solver->means(0.01);
  }

  /// Compiles all that has been planned, and returns the names of the files.
  std::set<std::string> compile_all() const {
    return compile_for(architecture, {recorder.programs().begin(), recorder.programs().end()});
  }

  /// The macros of all that has been planned, which name the functors.
  std::string planned() const {
    std::string all;
    for (const cuda::Program& program : recorder.programs()) {
      for (const std::string& macro : program.macros) all += macro + "\n";
    }
    return all;
  }

  /// These functors must have been planned if the grids are shifted, and otherwise not.
  void expect_shifts_as_needed(std::initializer_list<const char*> functors) const {
    for (const char* functor : functors) {
      EXPECT_EQ(planned().find(functor) != std::string::npos, needs_shifts(problem.grid.truncation))
          << functor;
    }
  }

  const std::vector<NamedScalar> scalars{{"dye", {}}, {"salt", {}}};
  const std::vector<std::string> solver_files{
      "load_callback.cu",   "store_callback.cu", "load_kernel.cu", "store_kernel.cu",
      "for_each_kernel.cu", "sum_kernel.cu",     "peak_kernel.cu"};
  Problem problem{{{20, 14, 13}}, NavierStokes{}, Scheme::rk4, GetParam()};
  Recorder recorder;
};

TEST_P(Nvrtc, CompilesTheSolverOfOneRank) {
  plan_solver({1, 1}, 0, problem.grid.points());
  EXPECT_THAT(compile_all(), IsSupersetOf(solver_files));
}

TEST_P(Nvrtc, CompilesTheChecksumOfSharedModes) {
  StateMemory memory(recorder, problem, make_layout(problem.grid, {}, 0, GetParam(), 1 << 20));
  memory.checksum({0, 1});
  EXPECT_THAT(planned(), HasSubstr("Checksum"));
  EXPECT_THAT(compile_all(), IsSupersetOf({"sum_kernel.cu"}));
}

TEST_P(Nvrtc, CompilesTheSolverOfUnevenPencils) {
  shift_grids_in(Precision::float32);
  plan_solver({2, 3}, 2, 400);
  expect_shifts_as_needed({"ShiftedLoad<whorl::ZMap", "ShiftedStore", "FillShifts"});
  EXPECT_THAT(compile_all(), IsSupersetOf(solver_files));
}

TEST_P(Nvrtc, CompilesPassiveScalarsAndEveryForce) {
  problem.equations = HallMhd{};
  problem.scalars = scalars;
  shift_grids_in(Precision::float64, Truncation::phase_shift_exact);
  plan_forced_solver();
  expect_shifts_as_needed({"ShiftedLoad<whorl::LoadDerived", "ShiftedStore"});
  for (const char* functor :
       {"PassiveScalar", "AddTable", "MeasureBand", "AddGain", "AdvanceOrnsteinUhlenbeck", "Kick",
        "AddLinearForce", "SumBandEnergy", "AddNudging", "CopyBand"}) {
    EXPECT_THAT(planned(), HasSubstr(functor));
  }
  EXPECT_THAT(compile_all(), IsSupersetOf(solver_files));
}

TEST_P(Nvrtc, CompilesARandomField) {
  shift_grids_in(Precision::float64);
  const auto solver = make_solver(recorder, Communicator::self(), problem,
                                  make_layout(problem.grid, {}, 0, GetParam(), 1 << 20));
  recorder.forget();
  solver->add_random(0, {{.axes = Axes::all()}, 1, {1}, 16, [](const std::vector<double>& counts) {
                           return std::vector<double>(counts.size());
                         }});
  EXPECT_THAT(compile_all(), UnorderedElementsAre("for_each_kernel.cu", "binned_kernel.cu"));
}

TEST_P(Nvrtc, CompilesEveryOutput) {
  shift_grids_in(Precision::float64);
  problem.equations = HallMhd{};
  problem.scalars = {scalars.front()};
  const auto solver = make_solver(recorder, Communicator::self(), problem,
                                  make_layout(problem.grid, {}, 0, GetParam(), 1 << 20));
  recorder.forget();
  Diagnostics& diagnostics = solver->diagnostics();
  diagnostics.spectra(0);
  diagnostics.pdfs(4);
  diagnostics.structure_functions();
  diagnostics.profiles();
  diagnostics.probes(std::array{Vec3<double>{}});
  diagnostics.sample({"pressure", {"pressure"}}, problem.grid.n, {{{0, 1}, {0, 1}, {0, 1}}},
                     Precision::float32, [](auto&&... /*points*/) {});
  for (const char* functor : {"SumMeansByShell", "AdvectedVector", "AdvectedScalar", "PdfBins",
                              "Increments", "PlaneSums", "Interpolate", "FindPressure", "CutOut"}) {
    EXPECT_THAT(planned(), HasSubstr(functor));
  }
  EXPECT_THAT(compile_all(), IsSupersetOf({"binned_kernel.cu"}));
}

TEST_P(Nvrtc, CompilesTheFusedKernels) {
  problem.grid.n = {20, 15, 14};
  shift_grids_in(Precision::float64);
  problem.equations = HallMhd{};
  problem.scalars = {scalars.front()};
  recorder.fuse();
  plan_solver({2, 3}, 2, 400);
  expect_shifts_as_needed({"ShiftedLoad<whorl::LoadDerived", "ShiftedStore"});
  EXPECT_THAT(compile_all(),
              UnorderedElementsAre("fused_forward.cu", "fused_product.cu", "fused_inverse.cu",
                                   "fused_update.cu", "plain_update.cu"));
}

TEST_P(Nvrtc, CompilesTheEquationsOfADeckWithoutAnyOfItsText) {
  const std::string deck = R"toml(
    grid.n = [20, 15, 14]
    time.end = 1
    physics.viscosity = 0.01
    parameters.secret = 2
    terms.u = "-secret * cos(z + t) * u"
    fields.hidden.kind = "complex"
    fields.hidden.rate = "i * lap(hidden) + inv_lap(exp(hidden)) * (ux > 0 ? mean(abs2(u)) : x * y)"
  )toml";
  const char* dealias =
      GetParam() == Precision::float64 ? "grid.dealias=phase-shift" : "grid.dealias=cube";
  problem = read_settings(Deck(deck, "a.toml", {dealias})).problem;
  problem.precision = GetParam();
  const Layout layout = make_layout(problem.grid, {}, 0, GetParam(), 1 << 20);
  make_solver(recorder, Communicator::self(), problem, layout)->diagnostics().spectra(0);
  recorder.fuse();
  make_solver(recorder, Communicator::self(), problem, layout);
  for (const char* functor : {"DeckProducts", "DeckUpdate", "DeckLoop", "DeckByShell"}) {
    EXPECT_THAT(planned(), HasSubstr(functor));
  }
  for (const cuda::Program& program : recorder.programs()) {
    EXPECT_THAT(planned() + program.source, Not(AnyOf(HasSubstr("secret"), HasSubstr("hidden"))));
  }
  EXPECT_THAT(compile_all(),
              IsSupersetOf({"load_callback.cu", "fused_product.cu", "fused_update.cu"}));
}

TEST_P(Nvrtc, CompilesEveryKindOfDiagnosticWithoutAnyOfItsText) {
  const std::string deck = R"toml(
    grid = {n = [20, 15, 14], dealias = "phase-shift"}
    time.end = 1
    physics.viscosity = 0.01
    define.secret = "ux * ddy(uz) * cos(x + t)"
    [diagnostics]
    a = {every = 1, of = "secret"}
    b = {every = 1, of = "secret", kind = "profile"}
    c = {every = 1, of = "secret", kind = "spectrum"}
    d = {every = 1, of = "secret", kind = "joint-pdf", with = "ux"}
    e = {every = 1, of = "secret", kind = "conditional", given = "ux"}
    f = {every = 1, of = "u", kind = "shell-transfer", edges = [1, 2]}
  )toml";
  problem = read_settings(Deck(deck, "a.toml")).problem;
  problem.precision = GetParam();
  const auto solver = make_solver(recorder, Communicator::self(), problem,
                                  make_layout(problem.grid, {}, 0, GetParam(), 1 << 20));
  recorder.forget();
  solver->diagnostics().prepare(problem.diagnostics)->measure(std::array{0, 1, 2, 3, 4, 5}, 0);
  for (const char* functor : {"ChunkFormulas", "Moments", "SumByPlane", "DeckByShell", "CountPairs",
                              "SumByCondition", "KeepShell", "GainByShell"}) {
    EXPECT_THAT(planned(), HasSubstr(functor));
  }
  for (const cuda::Program& program : recorder.programs()) {
    EXPECT_THAT(planned() + program.source, Not(HasSubstr("secret")));
  }
  EXPECT_THAT(compile_all(), IsSupersetOf({"binned_kernel.cu", "for_each_kernel.cu"}));
}

/// One precision has the built-in equations, and the other a subgrid model, which makes formulas.
TEST_P(Nvrtc, CompilesAMeanShear) {
  const std::string deck = R"toml(
    grid.n = [20, 15, 14]
    time.end = 1
    physics = {viscosity = 0.01, shear = 1}
  )toml";
  const char* model = GetParam() == Precision::float64 ? "les.model=none" : "les.model=spectral";
  problem = read_settings(Deck(deck, "a.toml", {model})).problem;
  problem.precision = GetParam();
  const Layout layout = make_layout(problem.grid, {}, 0, GetParam(), 1 << 20);
  const auto solver = make_solver(recorder, Communicator::self(), problem, layout);
  solver->set_strain(0.5);
  solver->diagnostics().profiles();
  solver->remap();
  recorder.fuse();
  make_solver(recorder, Communicator::self(), problem, layout);
  EXPECT_THAT(planned(), AllOf(HasSubstr("SlidePlanes"), HasSubstr("Remap")));
  EXPECT_THAT(compile_all(), IsSupersetOf({"load_callback.cu", "fused_update.cu"}));
}

TEST_P(Nvrtc, CompilesTheKernelsOfParticles) {
  problem.grid.shear = 1;
  const Layout layout = make_layout(problem.grid, {}, 0, GetParam(), 1 << 20);
  const auto solver = make_solver(recorder, Communicator::self(), problem, layout);
  const ModeTable modes(recorder, problem.grid, layout);
  recorder.forget();
  for (const int width : {2, 4, 6}) {
    ParticleSet set(recorder, Communicator::self(), problem.grid, modes,
                    {.name = "p", .count = 1, .spline_width = width}, false);
    set.predict(0.1);
    // A GPU's loop has several threads for each point, so a CPU cannot run it.
    recorder.run_loops(false);
    solver->diagnostics().interpolate_velocity(std::array{&set.interpolator()});
    const Point* const fluid = set.fluid_velocity();
    set.release(fluid);
    set.correct(fluid);
    set.statistics(fluid);
    recorder.run_loops(true);
  }
  // Only a run on several ranks uses these two.
  recorder.loop({256, 1, 1}, LoopKernel(ForEachItem<SortByRank>{}));
  recorder.loop({256, 1, 1}, LoopKernel(ForEachItem<CollectCopies>{}));
  for (const char* functor : {"DivideBySpline", "SortByTile", "AddSplineShares", "CollectCopies",
                              "AddMeanFlow", "PredictPositions", "CorrectPositions", "SumPowers"}) {
    EXPECT_THAT(planned(), HasSubstr(functor));
  }
  EXPECT_THAT(compile_all(),
              IsSupersetOf({"for_each_kernel.cu", "sum_kernel.cu", "load_callback.cu"}));
}

TEST_P(Nvrtc, CompilesTheTextbookSolver) {
  make_textbook(recorder, problem, make_layout(problem.grid, {}, 0, GetParam(), 1))->bench_field();
  EXPECT_THAT(planned(), AllOf(HasSubstr("FillBenchModes"), HasSubstr("FingerprintBenchModes")));
  EXPECT_THAT(compile_all(), IsSupersetOf({"for_each_kernel.cu"}));
}

TEST_P(Nvrtc, CompilesTheSelfTest) {
  const Buffer<double> source(recorder, 8);
  const Buffer<double> destination(recorder, 8);
  int plain = 0;
  SelfTest(recorder).admit<int>("pass", {"callbacks", true, [] { return std::make_unique<int>(); }},
                                plain, GetParam(), {source.bytes(), destination.bytes()},
                                [](int /*plan*/) {});
  EXPECT_THAT(compile_all(), IsSupersetOf({"for_each_kernel.cu", "sum_kernel.cu"}));
}

INSTANTIATE_TEST_SUITE_P(, Nvrtc, testing::Values(Precision::float64, Precision::float32),
                         [](const auto& test) { return std::string(name_of(test.param)); });

using NvrtcSets = Nvrtc;

TEST_P(NvrtcSets, CompilesEveryEquationSetWithAndWithoutScalars) {
  const auto plan = [&](const Equations& equations) {
    for (const auto& passive : {std::vector<NamedScalar>{}, scalars}) {
      problem.equations = equations;
      problem.scalars = passive;
      plan_solver({1, 1}, 0, problem.grid.points());
    }
  };
  [&]<class... Sets>(const std::variant<Sets...>&) { (plan(Sets{}), ...); }(Equations{});
  EXPECT_THAT(compile_all(), IsSupersetOf(solver_files));
}

INSTANTIATE_TEST_SUITE_P(, NvrtcSets, testing::Values(Precision::float64),
                         [](const auto& test) { return std::string(name_of(test.param)); });

/// The programs that do not depend on a card's tilings differ only in their functors, so one of
/// each file is compiled for the other architectures.
TEST_P(NvrtcSets, CompilesAProgramOfEachKindForOtherGpus) {
  const auto solver = make_solver(recorder, Communicator::self(), problem,
                                  make_layout(problem.grid, {}, 0, GetParam(), 1 << 20));
  solver->diagnostics().spectra(0);
  recorder.fuse();
  plan_solver({1, 1}, 0, problem.grid.points());
  std::vector<cuda::Program> programs;
  std::ranges::unique_copy(recorder.programs(), std::back_inserter(programs), {},
                           &cuda::Program::file);
  std::erase_if(programs, [](const auto& program) { return program.file.starts_with("fused"); });
  for (const GpuModel& gpu : {a100, l40s, b200}) {
    SCOPED_TRACE(gpu.architecture);
    EXPECT_THAT(
        compile_for(gpu.architecture, programs),
        AllOf(IsSupersetOf(solver_files), IsSupersetOf({"binned_kernel.cu", "plain_update.cu"})));
  }
}

/// The fused kernels of a cube in double precision, with functors that point nowhere.
struct CubeKernels {
  cuda::FusedChoice product, update, update_of_etdrk4, forward, inverse;
};

CubeKernels cube_kernels(const Equations& equations, int n, fused::Card card) {
  const Problem problem{{{n, n, n}}, equations, Scheme::rk4, Precision::float64};
  const Layout layout = plan_layout(problem, {}, 0, true);
  const ModeMap modes{layout, problem.grid.k_unit()};
  const Model<double> model = make_model<double>(problem, modes);
  const XMap<double> rows{layout, {}};
  const ZMap<double> lines{{layout, {}}, nullptr, 1};
  const PassShape shape{problem.precision, n, layout.pitch, 1, layout.my.size(), layout.cut[2]};
  const auto update = [&](const AnyStage& stage) {
    return cuda::fused_kernel(
        shape, model.parts[0].update_in_pass({}, {}, stage, 0, {1, true, false}), card);
  };
  return {
      cuda::fused_kernel({problem.precision, n, layout.chunk_rows(), Load(rows),
                          model.built_in->products, Store(rows), XMap<double>::last_stored(layout)},
                         card),
      update(rk4_stages[0]), update(etdrk4_stages[0]),
      cuda::fused_kernel(shape, Store(lines), card), cuda::fused_kernel(shape, Load(lines), card)};
}

cuda::Program program_of(const cuda::FusedChoice& choice) {
  if (!choice.kernel) throw Failure("there is no fused kernel, because {}", choice.reason);
  return choice.kernel->program;
}

cuda::Program without_spills(const cuda::FusedChoice& choice) {
  cuda::Program program = program_of(choice);
  program.may_spill = false;
  return program;
}

class NvrtcOn : public testing::TestWithParam<GpuModel> {};

TEST_P(NvrtcOn, TheMainCasesCompileAndTheirProductsAndUpdatesSpillNoRegisters) {
  const CubeKernels flow = cube_kernels(NavierStokes{}, 512, GetParam().card);
  const CubeKernels mhd = cube_kernels(Mhd{}, 256, GetParam().card);
  EXPECT_THAT(compile_for(GetParam().architecture,
                          {without_spills(mhd.product), without_spills(mhd.update),
                           without_spills(flow.product), without_spills(flow.update),
                           program_of(flow.update_of_etdrk4), program_of(flow.forward),
                           program_of(flow.inverse)}),
              UnorderedElementsAre("fused_forward.cu", "fused_product.cu", "fused_inverse.cu",
                                   "fused_update.cu"));
}

INSTANTIATE_TEST_SUITE_P(, NvrtcOn, testing::Values(a100, l40s, h100, b200),
                         testing::PrintToStringParamName());

/// The kernel for whole planes that an H100 would use, with functors that point nowhere.
template <class Real>
std::optional<cuda::PlaneProgram> plane_kernel_of(const Problem& problem, const Layout& layout) {
  const ModeMap modes{layout, problem.grid.k_unit()};
  const PointKernel products = make_model<Real>(problem, modes).built_in->products;
  const YMap<Real> lines{layout, nullptr, {}, 0};
  const XMap<Real> rows{layout, {}};
  return cuda::plane_kernel(
      {Workspace<Real>::y_shape(layout, std::max(products.n_inputs(), products.n_products())),
       Load(lines),
       Store(lines),
       {problem.precision, layout.n[0], layout.chunk_rows(), Load(rows), products, Store(rows),
        XMap<Real>::last_stored(layout), layout.chunk_planes},
       nullptr},
      h100.card);
}

template <class Real>
void expect_plane_kernel_to_compile(const Problem& problem) {
  const auto kernel = plane_kernel_of<Real>(problem, plan_layout(problem, {}, 0, true));
  if (!kernel) FAIL() << "there is no kernel for whole planes";
  EXPECT_THAT(compile_for(architecture, {kernel->program}),
              UnorderedElementsAre("fused_planes.cu"));
}

TEST(NvrtcDecks, NavierStokesAsAFormulaSpillsNoRegisters) {
  const Problem problem = read_settings(Deck(R"toml(
    grid.n = 512
    time.end = 1
    physics.equations = "custom"
    fields.u = {kind = "solenoidal", rate = "-dot(u, grad(u)) + 0.01 * lap(u)"})toml",
                                             "a.toml"))
                              .problem;
  const DeckEquations& equations = *problem.deck;
  formula::Graph& graph = equations.mode().graph();
  const Layout layout = plan_layout(problem, {}, 0, true);
  const deck::Moment sample{.of_stage = deck::stage_values(rk4_stages[0], 1), .is_sample = true};

  const deck::ModeProgram<double> update(equations.system(), graph,
                                         deck::stage_formulas(equations, false));
  const PassShape shape{problem.precision, 512, layout.pitch, 1, layout.my.size(), layout.cut[2]};
  const ModeKernel in_pass =
      update.in_pass({{layout, problem.grid.k_unit()}, {1, true, false}}, sample);

  Recorder backend;
  deck::PointProgram<double> products(backend, equations.system(), graph, problem.grid, layout,
                                      equations.sweeps().all.back(), equations.sweeps().at_points);
  const XMap<double> rows{layout, {}};
  const ProductRows along_x{problem.precision,
                            512,
                            layout.chunk_rows(),
                            Load(rows),
                            products.kernel(sample, {}),
                            Store(rows),
                            XMap<double>::last_stored(layout)};
  EXPECT_THAT(
      compile_for(architecture, {without_spills(cuda::fused_kernel(shape, in_pass, h100.card)),
                                 without_spills(cuda::fused_kernel(along_x, h100.card))}),
      UnorderedElementsAre("fused_product.cu", "fused_update.cu"));
}

TEST(NvrtcPlanes, CompileWithPhaseShifts) {
  expect_plane_kernel_to_compile<double>(
      {{.n = {360, 360, 360}, .truncation = Truncation::phase_shift}, NavierStokes{}});
}

TEST(NvrtcPlanes, CompileInSinglePrecisionWithAScalar) {
  expect_plane_kernel_to_compile<float>(
      {{{512, 512, 512}}, NavierStokes{}, Scheme::rk4, Precision::float32, {{"dye", {}}}});
}

TEST(NvrtcPlanes, AreChosenForTheCasesThatAGpuIsTestedOn) {
  for (const Truncation truncation : {Truncation::cube, Truncation::phase_shift}) {
    const Problem problem = plane_case(truncation);
    for (const auto& [slabs, rank] : {std::pair{1, 0}, {2, 0}, {2, 1}}) {
      const Layout layout =
          make_layout(problem.grid, {slabs, 1}, rank, problem.precision, plane_case_chunk_points);
      const auto kernel = plane_kernel_of<double>(problem, layout);
      if (!kernel) FAIL() << name_of(truncation) << " on " << slabs << " slabs";
      EXPECT_GT(layout.z.count, kernel->tiling.schedule.ring) << "no buffer is used twice";
    }
  }
}

std::string note_under(TransformPath path, const cuda::FusedChoice& choice) {
  return cuda::missing_kernel_note(path, "pass", choice).value_or("");
}

TEST(MissingKernels, AreNotedUnderThePathsThatWantThem) {
  const cuda::FusedChoice missing = cube_kernels(NavierStokes{}, 22, h100.card).forward;
  const cuda::FusedChoice present = cube_kernels(NavierStokes{}, 30, h100.card).forward;
  for (const TransformPath path : {TransformPath::automatic, TransformPath::fused}) {
    EXPECT_EQ(note_under(path, missing),
              "the pass has no fused kernel, because its length has a prime factor above 7; it "
              "takes a slower path");
    EXPECT_EQ(note_under(path, present), "");
  }
  EXPECT_EQ(note_under(TransformPath::callbacks, missing), "");
  EXPECT_EQ(note_under(TransformPath::plain, missing), "");
}

TEST(MissingKernels, GiveTheLimitThatTheyPass) {
  // 2 lines of 768 points, for 5 products of 16 bytes, are 122880 bytes. The overhead is 2560.
  EXPECT_EQ(cube_kernels(NavierStokes{}, 768, l40s.card).update.reason,
            "its tile needs 125 kB of shared memory and this GPU allows 101 kB");
  EXPECT_TRUE(cube_kernels(NavierStokes{}, 768, a100.card).update.kernel);
  EXPECT_EQ(cube_kernels(NavierStokes{}, 9000, h100.card).product.reason,
            "its length is above 8192");
}

TEST(NvrtcSpills, AreSeen) {
  cuda::Program program = without_spills(cube_kernels(NavierStokes{}, 512, h100.card).product);
  // Five blocks to a multiprocessor, which leaves a thread 168 registers.
  program.macros.at(3) = "WHORL_TILING=512,171,3,8,8,8,0,0,0,0,0,1,1,64,1,5,2,8,7";
  EXPECT_THAT([&] { cuda::compile(program, architecture); },
              ThrowsMessage<Failure>(HasSubstr("Registers are spilled")));
}

TEST(NvrtcErrors, ABrokenProgramFailsWithTheCompilersLog) {
  const cuda::Program broken{"for_each_kernel.cu",
                             {"WHORL_FUNCTOR=NoSuchFunctor", "WHORL_EXTENT=1,1,1"}};
  EXPECT_THAT([&] { cuda::compile(broken, architecture); },
              ThrowsMessage<Failure>(AllOf(HasSubstr("for_each_kernel.cu"),
                                           HasSubstr("\"NoSuchFunctor\" is undefined"))));
}

}  // namespace
}  // namespace whorl::nvrtc_test
