// Counts the bytes that a stage moves through memory, and that a step sends between ranks.
#include "solver/planning/traffic.hpp"

#include <algorithm>
#include <optional>

#include "core/stored_modes.hpp"
#include "solver/planning/footprint.hpp"

namespace whorl {
namespace {

int evaluations_per_stage(const Grid& grid) {
  return grid.truncation == Truncation::phase_shift_exact ? 2 : 1;
}

/// The layout of a single rank that stores the retained modes and nothing else.
Layout without_padding(const Grid& grid) {
  Layout layout = make_layout(grid, {}, 0, Precision::float64, 1);
  layout.pitch = layout.mx.count;
  layout.line_group = std::min(layout.line_group, 1);
  return layout;
}

}  // namespace

Profile::ByPhase least_traffic(const Problem& problem, bool is_fused) {
  const Grid& grid = problem.grid;
  // The bytes of one field before its inverse transform along z (modes), y (half) and x (chunks).
  const auto element = static_cast<double>(complex_bytes(problem.precision));
  const StoredModes unpadded(grid, without_padding(grid));
  const double modes = element * unpadded.field_size();
  const double half = element * static_cast<double>(unpadded.lines()) * grid.n[2];
  const double chunks = element * (grid.cut()[0] + 1.0) * grid.n[1] * grid.n[2];
  const bool is_twice = evaluations_per_stage(grid) == 2;

  const EquationDescription equations = describe_equations(problem);
  const double inputs = equations.inverse_transforms;
  const double products = equations.forward_transforms;
  const double state = modes * static_cast<double>(equations.components.size());
  const double share = 1.0 / stage_count(problem.scheme);
  double registers = 0;
  with_stages(problem.scheme, [&](auto stages) {
    for (const auto& stage : stages) {
      for (const bool moves :
           {stage.reads_state(), stage.reads_carry(), stage.writes_carry(),
            stage.overwrites_state(), stage.is_in_place() || !is_fused || is_twice}) {
        registers += moves ? share * state : 0;
      }
    }
  });

  Profile::ByPhase bytes{};
  const auto of = [&](Phase phase) -> double& { return bytes.at(static_cast<std::size_t>(phase)); };
  of(Phase::y_transform) = evaluations_per_stage(grid) * (inputs + products) * (half + chunks);
  of(Phase::product) = evaluations_per_stage(grid) * (inputs + products) * chunks;
  of(Phase::planes) = evaluations_per_stage(grid) * (inputs + products) * half;
  if (is_fused) {
    of(Phase::z_transform) = share * inputs * (modes + half);
    of(Phase::fused_update) = (products + (1 - share) * inputs) * half + registers;
  } else {
    of(Phase::z_transform) = (inputs + products) * (modes + half);
    of(Phase::update) = products * modes + registers;
  }
  if (is_twice) {
    of(Phase::z_transform) += (inputs + products) * (modes + half);
    of(is_fused ? Phase::fused_update : Phase::z_transform) += products * modes;
  }
  return bytes;
}

TransposedBytes transposed_per_step(const Problem& problem, RankGrid ranks, bool on_gpu) {
  const EquationDescription equations = describe_equations(problem);
  const double inputs = equations.inverse_transforms;
  const double products = equations.forward_transforms;
  const double per_element = stage_count(problem.scheme) * evaluations_per_stage(problem.grid) *
                             static_cast<double>(complex_bytes(problem.precision));

  TransposedBytes bytes;
  for (int among_q = 0; among_q < ranks.q; ++among_q) {
    // These p ranks differ from the first of them only in their planes and their lines.
    const Layout first = plan_layout(problem, ranks, among_q, on_gpu);
    // With p = 1 no lines are sent, and counting them for each rank of a plane flow would be slow.
    std::optional<StoredModes> stored;
    if (ranks.p > 1) stored.emplace(problem.grid, first);
    const auto all_lines = static_cast<double>(stored ? stored->lines_of_all() : 0);
    const int y = first.y.count;
    for (int among_p = 0; among_p < ranks.p; ++among_p) {
      const int z = first.z_split.range(among_p).count;
      const auto lines = static_cast<double>(stored ? stored->lines(among_p) : 0);
      const double zy = inputs * (first.n[2] - z) * lines + products * z * (all_lines - lines);
      const double planes = ceil_div(z, first.chunk_planes) * first.chunk_planes;
      const double yx =
          planes * first.pitch * (inputs * (first.n[1] - y) + products * (ranks.q - 1) * y);
      bytes.total += per_element * (zy + yx);
      bytes.busiest = std::max(bytes.busiest, per_element * (zy + yx));
    }
  }
  return bytes;
}

}  // namespace whorl
