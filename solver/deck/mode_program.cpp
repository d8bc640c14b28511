// Compiles the formulas of a mode to a Program, and binds its arguments for each kind of device.
#include "solver/deck/mode_program.hpp"

#include "core/format.hpp"
#include "solver/deck/mode_strips.hpp"
#include "solver/deck/source.hpp"

namespace whorl::deck {
namespace {

std::vector<formula::Node> results_of(formula::Graph& graph, const ModeFormulas& formulas) {
  std::vector<formula::Node> results;
  const auto add = [&](const formula::Symbol& value) {
    std::ranges::copy(value.parts(graph), std::back_inserter(results));
  };
  for (const ModeFormulas::Write& write : formulas.writes) add(write.value);
  std::ranges::for_each(formulas.outputs, add);
  for (const formula::Symbol& sum : formulas.sums) results.push_back(sum.parts(graph)[0]);
  return results;
}

/// A sum that is always zero is left alone, so that it takes no register of a GPU.
std::vector<std::string> uses_of_results(const HostModeProgram& host,
                                         const ModeFormulas& formulas) {
  std::vector<std::string> statements;
  int row = host.program.first_result();
  const auto pair = [&] {
    row += 2;
    return fmt::format("{{v[{}], v[{}]}}", row - 2, row - 1);
  };
  for (const auto [bank, component] : host.writes) {
    statements.push_back(fmt::format("at.write({}, {}, {})", bank, component, pair()));
  }
  for (int i = 0; i < host.n_outputs; ++i) {
    statements.push_back(fmt::format("at.output({}, {})", i, pair()));
  }
  for (int i = 0; i < host.n_sums; ++i, ++row) {
    if (formulas.sums[i].is_zero()) continue;
    statements.push_back(fmt::format("at.sum({}, v[{}])", i, row));
  }
  return statements;
}

}  // namespace

template <class Real>
ModeProgram<Real>::ModeProgram(const formula::System& system, formula::Graph& graph,
                               const ModeFormulas& formulas)
    : system_(&system),
      n_products_(formulas.n_products),
      on_host_(std::make_shared<HostModeProgram>()) {
  HostModeProgram& host = *on_host_;
  host.program = Routine(compile(graph, results_of(graph, formulas),
                                 [&](formula::Node node) { return graph.is_uniform(node); }));
  for (const ModeFormulas::Write& write : formulas.writes) {
    host.writes.push_back({static_cast<int>(write.bank), write.component});
  }
  host.n_outputs = static_cast<int>(formulas.outputs.size());
  host.n_components = formulas.n_components;
  host.n_sums = static_cast<int>(formulas.sums.size());

  StructParts parts{fmt::format("n_products = {}, n_components = {}, n_outputs = {}, n_sums = {}",
                                n_products_, formulas.n_components, host.n_outputs, host.n_sums),
                    "double",
                    {},
                    uses_of_results(host, formulas)};
  for (int row = 0; row < host.program.first_literal(); ++row) {
    parts.arguments.push_back(add_argument(graph, row));
  }
  const GeneratedStruct code = generate(host.program, parts);
  const auto functor = [&](const char* name) {
    return std::make_shared<Generated>(
        Generated{fmt::format("whorl::{}<{}, {}>", name, code.name, type_name_of<Real>),
                  code.source, on_host_});
  };
  loop_ = functor("DeckLoop");
  by_shell_ = functor("DeckByShell");
  in_pass_ = functor("DeckUpdate");
}

/// Notes what the CPU must put in a row, and returns the expression that gives it on a GPU.
template <class Real>
std::string ModeProgram<Real>::add_argument(const formula::Graph& graph, int row) {
  HostModeProgram& host = *on_host_;
  const formula::Node node = host.program.arguments[row];
  if (graph.is_uniform(node)) {
    return fmt::format("at.uniform({})",
                       host.uniform_rows.emplace_back(row, uniforms_.number_of(node)).second);
  }
  const formula::Variable variable = graph[node].variable;
  if (variable.kind == formula::Variable::Kind::k_squared) {
    host.wavenumber_rows.back() = row;
    return "at.k_squared()";
  }
  if (variable.kind == formula::Variable::Kind::wavenumber) {
    host.wavenumber_rows.at(variable.index) = row;
    return fmt::format("at.wavenumber({})", variable.index);
  }
  const formula::ModePart part = formula::ModePart::of(variable);
  auto read = std::ranges::find_if(host.reads, [&](const HostModeProgram::Read& other) {
    return other.bank == part.bank && other.component == part.component;
  });
  if (read == host.reads.end()) read = host.reads.insert(read, {part.bank, part.component});
  read->rows.at(part.is_imaginary ? 1 : 0) = row;
  return fmt::format("at.read({}, {}).{}", static_cast<int>(part.bank), part.component,
                     part.is_imaginary ? "im" : "re");
}

template <class Real>
ModeOperands<Real> ModeProgram<Real>::completed(ModeOperands<Real> operands,
                                                const Moment& moment) const {
  operands.on_host = on_host_.get();
  operands.uniforms = uniforms_.at<double>(*system_, moment);
  return operands;
}

template <class Real>
LoopKernel ModeProgram<Real>::loop(ModeOperands<Real> operands, const Moment& moment) const {
  return {completed(operands, moment), loop_, on_host_->n_sums, ModeStrips<Real>::loop};
}

template <class Real>
BinnedKernel ModeProgram<Real>::by_shell(ModeOperands<Real> operands, const Moment& moment) const {
  return {completed(operands, moment), by_shell_, on_host_->n_sums, ModeStrips<Real>::by_shell};
}

template <class Real>
ModeKernel ModeProgram<Real>::in_pass(ModeOperands<Real> operands, const Moment& moment) const {
  return {completed(operands, moment),
          in_pass_,
          {n_products_, operands.goes_on ? on_host_->n_outputs : 0, on_host_->n_sums},
          ModeStrips<Real>::in_pass};
}

template class ModeProgram<float>;
template class ModeProgram<double>;

}  // namespace whorl::deck
