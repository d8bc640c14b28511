// Counts the bytes that a stage moves through memory, and that a step sends between ranks.
#include "solver/planning/traffic.hpp"

#include <algorithm>

#include "solver/planning/footprint.hpp"

namespace whorl {

Profile::ByPhase least_traffic(const Problem& problem, bool is_fused) {
  const Vec3<int> n = problem.grid.n;
  const Vec3<int> cut = problem.grid.cut();
  // The bytes of one field before its inverse transform along z (modes), y (half) and x (chunks).
  const double row = (cut[0] + 1.0) * static_cast<double>(complex_bytes(problem.precision));
  const double modes = row * (2 * cut[1] + 1) * (2 * cut[2] + 1);
  const double half = row * (2 * cut[1] + 1) * n[2];
  const double chunks = row * n[1] * n[2];

  const EquationDescription equations = describe_equations(problem);
  const double inputs = equations.n_inputs;
  const double products = equations.n_products;
  const double state = modes * static_cast<double>(equations.components.size());
  const double share = 1.0 / stage_count(problem.scheme);
  double registers = 0;
  with_stages(problem.scheme, [&](auto stages) {
    for (const auto& stage : stages) {
      for (const bool moves : {stage.reads_state(), stage.reads_carry(), stage.writes_carry(),
                               stage.overwrites_state(), stage.is_in_place() || !is_fused}) {
        registers += moves ? share * state : 0;
      }
    }
  });

  Profile::ByPhase bytes{};
  const auto of = [&](Phase phase) -> double& { return bytes.at(static_cast<std::size_t>(phase)); };
  of(Phase::y_transform) = (inputs + products) * (half + chunks);
  of(Phase::product) = (inputs + products) * chunks;
  if (is_fused) {
    of(Phase::z_transform) = share * inputs * (modes + half);
    of(Phase::fused_update) = (products + (1 - share) * inputs) * half + registers;
  } else {
    of(Phase::z_transform) = (inputs + products) * (modes + half);
    of(Phase::update) = products * modes + registers;
  }
  return bytes;
}

TransposedBytes transposed_per_step(const Problem& problem, RankGrid ranks, bool on_gpu) {
  const EquationDescription equations = describe_equations(problem);
  const double inputs = equations.n_inputs;
  const double products = equations.n_products;
  const double stages = stage_count(problem.scheme);

  TransposedBytes bytes;
  for (int rank = 0; rank < ranks.size(); rank += ranks.q) {
    // The q ranks that start at `rank` differ only in their number of y points.
    const Layout own = plan_layout(problem, ranks, rank, on_gpu);
    const double among_p = inputs * (own.n[2] - own.z.count) * own.my.size() +
                           products * own.z.count * (2 * own.cut[1] + 1 - own.my.size());
    const double planes = ceil_div(own.z.count, own.chunk_planes) * own.chunk_planes;
    const auto sent_with = [&](int y) {
      const double among_q = planes * (inputs * (own.n[1] - y) + products * (ranks.q - 1) * y);
      return stages * (among_p + among_q) * own.pitch *
             static_cast<double>(complex_bytes(problem.precision));
    };
    const Split& y = own.y_split;
    bytes.total += y.extra * sent_with(y.largest()) + (y.parts - y.extra) * sent_with(y.base);
    bytes.busiest = std::max({bytes.busiest, sent_with(y.largest()), sent_with(y.base)});
  }
  return bytes;
}

}  // namespace whorl
