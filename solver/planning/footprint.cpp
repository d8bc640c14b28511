// Chooses the size of a chunk, and adds up the arrays that a solver and its back end will allocate.
#include "solver/planning/footprint.hpp"

#include <algorithm>

#include "solver/backend/lengths.hpp"
#include "solver/backend/mode_table.hpp"
#include "solver/cuda/cuda.hpp"
#include "solver/diagnostics/real_space.hpp"
#include "solver/host/host.hpp"
#include "solver/host/scratch_size.hpp"
#include "solver/particles/particle_set.hpp"
#include "solver/stepping/force_tables.hpp"
#include "solver/transform/grid_shifts.hpp"

namespace whorl {
namespace {

constexpr int gpu_line_bytes = 128;

/// The preferred number of points in a chunk, the z planes that pass through real space together.
/// On a GPU a chunk must take much longer than a kernel launch, and a larger one only costs memory.
/// With phase shifts a row has more modes, and so each point takes more of it.
Index gpu_chunk_points(const Grid& grid) {
  return Index{needs_shifts(grid.truncation) ? 3 : 4} << 22;
}

/// On a CPU each thread takes a whole plane, which then stays in its own cache, unless those planes
/// would add much to the memory. A chunk makes one message to each of the q ranks, which should not
/// be small.
Index cpu_chunk_points(const Grid& grid, RankGrid ranks) {
  constexpr Index least = Index{1} << 12;
  constexpr Index modest = Index{1} << 16;
  const int threads = host::thread_count();
  const Index plane = Index{grid.n[0]} * ceil_div(grid.n[1], ranks.q);
  const Index most = std::max(modest * threads, grid.points() / ranks.size() / 12);
  return std::max(std::min(std::max(plane, least) * threads, most),
                  ranks.q > 1 ? 4 * least * ranks.q : 0);
}

/// On several ranks the chunks together should be small compared with the fields, and there should
/// be enough of them to overlap communication with work.
Index chunk_points(const Grid& grid, RankGrid ranks, bool on_gpu) {
  const Index best = on_gpu ? gpu_chunk_points(grid) : cpu_chunk_points(grid, ranks);
  if (ranks.size() == 1) return best;
  const Index together = std::min(grid.points() / 8, best + grid.points() / 16);
  // With q > 1, a chunk is held on both sides of its transpose.
  return std::min(best, together / ranks.size() / (ranks.q > 1 ? 2 : 1));
}

/// Estimates cuFFT's work area in complex elements, from what cuFFT has been seen to ask for.
Index work_area(const Layout& layout, int fields, const WorkspaceSize& size) {
  const auto is_awkward = [](int n) { return !has_factors_up_to(n, 127); };
  const auto is_one_strided_kernel = [&](int n) {
    return n <= 384 ? !is_awkward(n) : n <= 2048 && has_factors_up_to(n, 2);
  };
  const auto nx = layout.n[0];
  const auto ny = layout.n[1];
  const auto nz = layout.n[2];
  return std::max({is_one_strided_kernel(nz) ? 0 : size.slot,
                   is_one_strided_kernel(ny) ? 0 : size.dense_out,
                   is_awkward(nx) ? Index{nx} * fields * layout.chunk_rows() : 0});
}

/// The GPU back end's scratch memory, in reals: the rows of the real-space product, and cuFFT's
/// work area.
double gpu_scratch_reals(const Layout& layout, const Room& room, const WorkspaceSize& size) {
  const int widest = room.slots();
  const double per_row = 1.0 * layout.n[0] * room.inputs + (layout.n[0] + 2.0) * widest;
  return per_row * layout.chunk_rows() + 2 * static_cast<double>(work_area(layout, widest, size));
}

/// The CPU back end's scratch memory, in reals, which each thread has for each plan. Along z there
/// is a forward and an inverse transform, another inverse one if some inputs are derived from the
/// state, an update of the equation set, and one that all passive scalars share.
double cpu_scratch_reals(const Problem& problem, const StoredModes& stored,
                         const EquationDescription& equations) {
  const Layout& layout = stored.layout();
  const host::ScratchSize size(layout, problem.precision);
  const EquationDescription set = describe_equations(problem.equations, {});
  const int columns = extent_of(stored).columns;
  const int passes = set.n_inputs > std::ssize(set.components) ? 3 : 2;
  const Index elements =
      size.along_y_and_x(equations.n_inputs, equations.n_products) +
      passes * size.pass(layout.n[2], layout.is_ragged() ? columns : layout.used_columns()) +
      size.update(columns, std::max(set.n_inputs, set.n_products)) +
      (problem.scalars.empty() ? 0 : size.update(columns, PassiveScalar::n_products));
  return 2.0 * host::thread_count() * static_cast<double>(elements);
}

/// The same for the plans along y and z that sampling makes, or that real-space diagnostics do.
double cpu_one_way_reals(const Layout& layout, Precision precision) {
  const host::ScratchSize size(layout, precision);
  const int columns = layout.used_columns();
  return 2.0 * host::thread_count() *
         static_cast<double>(size.pass(layout.n[1], columns) + size.pass(layout.n[2], columns));
}

double reals_held(const Problem& problem, const StoredModes& stored,
                  const EquationDescription& equations, bool on_gpu) {
  const Layout& layout = stored.layout();
  const Room room = idle_room(problem);
  const WorkspaceSize size(stored, room.inputs, room.products);
  const Index shifts =
      needs_shifts(problem.grid.truncation) ? GridShifts<double>::size(layout.n) : 0;
  const Index slack = 2 * size.slack(!on_gpu);
  const double complexes = (stored_components(problem) + equations.n_stored) * stored.field_size() +
                           static_cast<double>(size.arena()) + static_cast<double>(size.chunk_in) +
                           static_cast<double>(size.chunk_out + slack + shifts);
  return 2 * complexes + (on_gpu ? gpu_scratch_reals(layout, room, size)
                                 : cpu_scratch_reals(problem, stored, equations));
}

/// The reals that real-space diagnostics need: a chunk of each field, and one more for a snapshot's
/// copy.
double diagnostic_reals(const Problem& problem, const Layout& layout, bool on_gpu) {
  int fields = most_real_fields;
  if (problem.diagnostics) {
    for (const DiagnosticPlan::Group& group : problem.diagnostics->groups()) {
      fields = std::max(fields, group.fields_in_chunk());
    }
  }
  const double splines =
      problem.particles.empty() ? 0 : 3.0 * spline_layout(layout, on_gpu).chunk_rows();
  return ((fields + 1.0) * diagnostic_layout(layout, layout.n, on_gpu).chunk_rows() + splines) *
         layout.n[0];
}

/// The bytes of the host's memory that the samples of a set take while its file is written. Each is
/// evaluated from the positions and some fields, which arrive three at a time.
double sample_bytes(const Problem& problem, const ParticleLaw& law, int ranks) {
  if (law.samples.empty()) return 0;
  std::size_t values = 0;
  std::size_t most_fields = 0;
  for (const DiagnosticPlan::Group& group : problem.diagnostics->groups()) {
    for (const DiagnosticPlan::Member& member : group.members) {
      if (std::ranges::count(law.samples, member.diagnostic) == 0) continue;
      values += member.values.size();
      most_fields = std::max(most_fields, member.real_fields.size());
    }
  }
  const std::size_t each = (values + most_fields) * sizeof(double) + 2 * sizeof(Point);
  return law.share(0, ranks).count * static_cast<double>(each);
}

/// The most bytes that a GPU holds for the bins of diagnostics that are measured together.
double gpu_bin_bytes(const Problem& problem) {
  if (!problem.diagnostics) return 0;
  const auto has_bins = [&](const DiagnosticPlan::Member& member) {
    return problem.diagnostics->diagnostics()[member.diagnostic].kind !=
           Diagnostic::Kind::statistics;
  };
  std::ptrdiff_t most = 1;
  for (const DiagnosticPlan::Group& group : problem.diagnostics->groups()) {
    most = std::max(most, std::ranges::count_if(group.members, has_bins));
  }
  return static_cast<double>(most * cuda::most_binned_values * sizeof(double));
}

/// The most reals that are held in addition to the time stepper's arrays, in any of three phases:
/// sampling the initial fields, setting up the forces, and the run itself.
double further_reals(const Problem& problem, const Layout& layout,
                     const EquationDescription& equations, bool on_gpu) {
  const ForceSize& forces = problem.forces;
  const bool is_forced = forces.tables > 0 || forces.reach != Vec3<double>{};
  const StoredModes box(problem.grid, clipped(layout, cut_within(problem.grid, forces.reach)));
  const double modes = is_forced ? box.field_size() : 0;
  const auto real = static_cast<double>(real_bytes(problem.precision));
  const double tables = 2 * modes * forces.tables + (is_forced ? ModeTable::bytes(box) / real : 0);
  const double sum = 2 * modes * static_cast<double>(equations.components.size());
  const double waves = on_gpu ? 0 : modes * forces.full_patterns * sizeof(Wave);
  const double plans = on_gpu ? 0 : cpu_one_way_reals(layout, problem.precision);
  const double samples = plans + 1.0 * layout.chunk_rows() * layout.n[0];
  const double sampling = problem.is_sampled ? samples : 0;
  const double outputs =
      (problem.needs_real_space ? plans + diagnostic_reals(problem, layout, on_gpu) : 0) +
      (on_gpu ? gpu_bin_bytes(problem) / real : 0);
  return std::max({sampling, tables + waves / real,
                   tables + sum + outputs + (forces.has_references ? samples : 0)});
}

}  // namespace

Layout plan_layout(const Problem& problem, RankGrid ranks, int rank, bool on_gpu) {
  return make_layout(problem.grid, ranks, rank, problem.precision,
                     {chunk_points(problem.grid, ranks, on_gpu), on_gpu ? 1 : host::thread_count()},
                     on_gpu ? gpu_line_bytes : cache_line_bytes);
}

double footprint(const Problem& problem, RankGrid ranks, bool on_gpu) {
  // Of q ranks the first has the largest share. Of p ranks it is the first or, because my = 0 has
  // only one sign, the second.
  const EquationDescription equations = describe_equations(problem);
  double most = 0;
  for (const int rank : {0, ranks.q % ranks.size()}) {
    const StoredModes stored(problem.grid, plan_layout(problem, ranks, rank, on_gpu));
    const double reals = reals_held(problem, stored, equations, on_gpu) +
                         further_reals(problem, stored.layout(), equations, on_gpu);
    double bytes =
        reals * static_cast<double>(real_bytes(problem.precision)) + ModeTable::bytes(stored);
    double samples = 0;
    for (const ParticleLaw& law : problem.particles) {
      bytes += particle_bytes(law, stored.layout());
      if (!on_gpu) samples = std::max(samples, sample_bytes(problem, law, ranks.size()));
    }
    most = std::max(most, bytes + samples);
  }
  return most;
}

std::optional<Vec3<int>> largest_grid(Problem problem, RankGrid ranks, bool on_gpu,
                                      double available) {
  const Vec3<int> wanted = problem.grid.n;
  const int longest = std::ranges::max(wanted);
  for (int n = fast_length_up_to(longest); n > 1; n = fast_length_up_to(n - 1)) {
    for (int axis = 0; axis < 3; ++axis) {
      problem.grid.n[axis] = fast_length_up_to(1.0 * wanted[axis] * n / longest);
    }
    const RankGrid most = most_ranks(problem.grid);
    if (ranks.p > most.p || ranks.q > most.q) break;
    // A rank needs at least one real for each of its points. That spares counting the modes of
    // grids that are far too large.
    const double least = static_cast<double>(problem.grid.points()) / ranks.size() *
                         static_cast<double>(real_bytes(problem.precision));
    if (least <= available && footprint(problem, ranks, on_gpu) <= available) return problem.grid.n;
  }
  return std::nullopt;
}

}  // namespace whorl
