// Orders the operations of a Program, and assigns its rows so that few are in use at a time.
#include "formula/program.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace whorl::formula {
namespace {

class ProgramBuilder {
 public:
  ProgramBuilder(const Graph& graph, std::span<const Node> results,
                 const std::function<bool(Node)>& is_argument)
      : graph_(graph), results_(results) {
    const auto is_given = [&](Node node) {
      const Op op = graph[node].op;
      return op == Op::variable || (op != Op::number && is_argument && is_argument(node));
    };
    const std::vector<Node> all = graph.reachable(results, is_given);
    for (const Node node : all) {
      if (!is_given(node)) continue;
      rows_[node] = program_.n_rows++;
      program_.arguments.push_back(node);
    }
    for (const Node node : all) {
      const Expression expression = graph[node];
      if (expression.op == Op::number) {
        rows_[node] = program_.n_rows++;
        program_.literals.push_back(expression.number);
      }
      if (rows_.contains(node)) continue;
      if (expression.op > Op::number) throw Failure("a spectral operator is not arithmetic");
      for (const Node operand : expression.used_operands()) ++uses_[operand];
    }
    for (const Node result : results) {
      result_rows_.try_emplace(result, program_.n_rows++);
      ++uses_[result];
    }
    program_.n_results = static_cast<int>(results.size());
  }

  Program build() {
    int row = program_.first_result();
    for (const Node result : results_) {
      compute(result);
      const int found = rows_.at(result);
      if (found != row) program_.instructions.push_back({Op::copy, row, {found, found, found}});
      ++row;
    }
    return program_;
  }

 private:
  /// Returns the operation of a node. A product that only one sum needs is merged into it.
  Expression operation_of(Node node) const {
    const Expression sum = graph_[node];
    for (int side = 0; sum.op == Op::add && side < 2; ++side) {
      const Node term = sum.operands.at(side);
      const Expression product = graph_[term];
      if (product.op == Op::multiply && !rows_.contains(term) && uses_.at(term) == 1) {
        return {Op::multiply_add,
                {product.operands[0], product.operands[1], sum.operands.at(1 - side)}};
      }
    }
    return sum;
  }

  /// Returns the node to compute next, unless `operation` has all its operands. In a - b c, the
  /// factors come first, so that a, the product and the difference follow one another. A CPU then
  /// keeps all three in its registers.
  std::optional<Node> next_needed_by(const Expression& operation) const {
    const auto [a, b, unused] = operation.operands;
    if (operation.op == Op::subtract && graph_[b].op == Op::multiply && !rows_.contains(b)) {
      return first_missing(std::array{graph_[b].operands[0], graph_[b].operands[1], a, b});
    }
    return first_missing(operation.used_operands());
  }

  std::optional<Node> first_missing(std::span<const Node> nodes) const {
    const auto missing =
        std::ranges::find_if(nodes, [&](Node node) { return !rows_.contains(node); });
    return missing != nodes.end() ? std::optional(*missing) : std::nullopt;
  }

  /// Goes depth first, so that a value is used soon after it is made.
  void compute(Node root) {
    for (std::vector<Node> stack{root}; !stack.empty();) {
      const Node node = stack.back();
      if (rows_.contains(node)) {
        stack.pop_back();
        continue;
      }
      const Expression operation = operation_of(node);
      const std::optional<Node> missing = next_needed_by(operation);
      missing ? stack.push_back(*missing) : emit(node, operation);
    }
  }

  void emit(Node node, const Expression& operation) {
    Instruction instruction{operation.op, row_for(node), {}};
    instruction.operands.fill(rows_.at(operation.operands[0]));
    for (std::size_t i = 0; const Node operand : operation.used_operands()) {
      const int row = instruction.operands.at(i++) = rows_.at(operand);
      const bool is_temporary = row >= program_.first_result() + program_.n_results;
      if (--uses_.at(operand) == 0 && is_temporary) free_rows_.push_back(row);
    }
    rows_[node] = instruction.result;
    program_.instructions.push_back(instruction);
  }

  int row_for(Node node) {
    if (result_rows_.contains(node)) return result_rows_.at(node);
    if (free_rows_.empty()) return program_.n_rows++;
    const int row = free_rows_.back();
    free_rows_.pop_back();
    return row;
  }

  const Graph& graph_;
  std::span<const Node> results_;
  Program program_;
  std::map<Node, int> rows_;  ///< of the values that exist so far
  std::map<Node, int> result_rows_;
  std::map<Node, int> uses_;  ///< that are still to come
  std::vector<int> free_rows_;
};

}  // namespace

Program compile(const Graph& graph, std::span<const Node> results,
                const std::function<bool(Node)>& is_argument) {
  return ProgramBuilder(graph, results, is_argument).build();
}

}  // namespace whorl::formula
