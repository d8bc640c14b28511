// Compiles formulas for the points of a chunk, and runs them on a CPU a row at a time.
#include "solver/deck/chunk_program.hpp"

#include "core/format.hpp"
#include "solver/deck/interpreter.hpp"
#include "solver/deck/source.hpp"

namespace whorl::deck {

template <class Real>
struct ChunkProgram<Real>::OnHost {
  Routine program;
  /// Each pair is a row of the program, and the number of the field, axis or value that it holds.
  std::vector<std::pair<int, int>> fields{}, coordinates{}, uniforms{};
};

template <class Real>
ChunkProgram<Real>::ChunkProgram(const formula::System& system,
                                 const std::vector<formula::Node>& values, int first_result,
                                 Vec3<double> length)
    : system_(&system), first_result_(first_result), length_(length) {
  const formula::Graph& graph = system.graph;
  const auto host = std::make_shared<OnHost>(OnHost{
      Routine(compile(graph, values, [&](formula::Node node) { return graph.is_uniform(node); }))});
  StructParts parts{fmt::format("n_results = {}", values.size()), type_name_of<Real>, {}, {}};
  for (int row = 0; const formula::Node node : host->program.arguments) {
    const auto [kind, index] = graph[node].variable;
    const auto bind = [&](auto& rows, const char* function, int number) {
      rows.emplace_back(row++, number);
      parts.arguments.push_back(fmt::format("at.{}({})", function, number));
    };
    if (graph.is_uniform(node)) {
      bind(host->uniforms, "uniform", uniforms_.number_of(node));
    } else if (kind == formula::Variable::Kind::coordinate) {
      bind(host->coordinates, "coordinate", index);
    } else {
      bind(host->fields, "field", index);
    }
  }
  for (int i = 0; i < host->program.n_results; ++i) {
    const int row = host->program.first_result() + i;
    host->fields.emplace_back(row, first_result + i);
    parts.statements.push_back(fmt::format("at.result({}, v[{}])", i, row));
  }
  const GeneratedStruct code = generate(host->program, parts);
  generated_ = std::make_shared<Generated>(
      Generated{fmt::format("whorl::ChunkFormulas<{}, {}>", code.name, type_name_of<Real>),
                code.source, host});
}

template <class Real>
LoopKernel ChunkProgram<Real>::kernel(const RealChunk<Real>& chunk, const Moment& moment) const {
  const ChunkOperands<Real> operands{chunk, first_result_, length_, generated_->on_host.get(),
                                     uniforms_.at<Real>(*system_, moment)};
  return {operands, generated_, 0, visit_row};
}

template <class Real>
void ChunkProgram<Real>::visit_row(const LoopKernel& kernel, Cell end, double* /*sums*/) {
  const auto& operands = *reinterpret_cast<const ChunkOperands<Real>*>(kernel.bytes().data());
  const OnHost& host = *static_cast<const OnHost*>(operands.on_host);
  if (!operands.holds(end)) return;
  Interpreter<Real> rows(host.program);
  for (const auto& [row, number] : host.uniforms) rows.fill(row, operands.uniforms[number]);
  for (int first = 0; first < end.column; first += Interpreter<Real>::width) {
    const int count = std::min(Interpreter<Real>::width, end.column - first);
    for (const auto& [row, field] : host.fields) {
      rows.redirect(row, operands.fields[field] + operands.index(first, end.row));
    }
    for (const auto& [row, axis] : host.coordinates) {
      for (int i = 0; i < count; ++i) {
        rows[row][i] = operands.coordinate({first + i, end.row, 0}, axis);
      }
    }
    rows.run(count);
  }
}

template class ChunkProgram<float>;
template class ChunkProgram<double>;

}  // namespace whorl::deck
