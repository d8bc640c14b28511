// Compiles the products of a sweep, tabulates their functions of one coordinate, and runs them on a
// CPU.
#include "solver/deck/point_program.hpp"

#include "core/format.hpp"
#include "solver/deck/interpreter.hpp"
#include "solver/deck/source.hpp"

namespace whorl::deck {
namespace {

using formula::Graph;
using formula::Node;
using formula::Op;
using Source = HostPointProgram::Source;

/// The axis along which an expression varies, if it varies along just one and with no field.
std::optional<int> only_axis_of(const Graph& graph, Node node) {
  const unsigned place = graph[node].dependence & (formula::on_position | formula::on_fields);
  for (int axis = 0; axis < 3; ++axis) {
    if (place == formula::on_x << static_cast<unsigned>(axis)) return axis;
  }
  return std::nullopt;
}

/// Whether some expressions are polynomials of a low degree in the inputs alone, with no constant
/// term. Those are finite and well conditioned for any inputs, and are 0 where the inputs are.
bool are_plain_products(const Graph& graph, std::span<const Node> results) {
  constexpr int highest_degree = 4;
  std::map<Node, int> degrees;
  for (const Node node :
       graph.reachable(results, [&](Node part) { return graph.is_uniform(part); })) {
    const Op op = graph[node].op;
    const auto of = [&](int i) { return degrees[graph[node].operands.at(i)]; };
    if (graph.is_uniform(node)) continue;
    const bool is_sum = op == Op::add || op == Op::subtract || op == Op::negate;
    const bool is_product = op == Op::multiply || (op == Op::divide && of(1) == 0);
    const bool is_polynomial = is_sum || is_product || op == Op::variable;
    if (graph.depends(node, formula::on_position) || !is_polynomial) return false;
    degrees[node] = op == Op::variable ? 1 : is_sum ? std::max(of(0), of(1)) : of(0) + of(1);
    if (degrees[node] > highest_degree) return false;
  }
  return true;
}

/// Whether an expression is finite wherever its inputs and its uniform values are.
bool is_always_finite(const Graph& graph, Node result) {
  const auto nodes =
      graph.reachable(std::array{result}, [&](Node part) { return graph.is_uniform(part); });
  return std::ranges::all_of(nodes, [&](Node node) {
    const Op op = graph[node].op;
    return graph.is_uniform(node) || op == Op::variable || op == Op::abs || op == Op::add ||
           op == Op::multiply || op == Op::max;
  });
}

/// The self-test runs a kernel on noise, for which a logarithm or a threshold would give no result
/// to compare. A sample of such a kernel forms plain products instead, whatever its inputs are. A
/// CPU has no self-test, and is spared those instructions.
std::vector<Node> testable(Graph& graph, std::vector<Node> products, int n_inputs) {
  if (are_plain_products(graph, products)) return products;
  const Node is_sample = graph.variable(formula::Variable::Kind::of_stage, is_sample_value);
  const auto input = [&](int i) {
    return graph.variable(formula::Variable::Kind::input, i % n_inputs);
  };
  for (int i = 0; i < std::ssize(products); ++i) {
    const Node first = input(i);
    products[i] =
        graph.apply(Op::select, is_sample, graph.multiply(first, input(i + 1)), products[i]);
  }
  return products;
}

/// The products are formed on the grid of the box, but a formula means the laboratory's x. In a
/// sheared box that is x + strain z, taken back into the box.
std::vector<Node> in_laboratory(Graph& graph, const Grid& grid, std::vector<Node> formulas) {
  if (!grid.is_sheared()) return formulas;
  using Kind = formula::Variable::Kind;
  const Node x = graph.variable(Kind::coordinate, 0);
  const Node length = graph.number(grid.length[0]);
  const Node moved = graph.add(x, graph.multiply(graph.variable(Kind::of_stage, strain_value),
                                                 graph.variable(Kind::coordinate, 2)));
  const Node nearest = graph.apply(Op::rint, graph.divide(moved, length));
  const Node centred = graph.subtract(moved, graph.multiply(nearest, length));
  const Node is_negative = graph.apply(Op::less, centred, Graph::zero);
  const Node inside = graph.add(centred, graph.multiply(is_negative, length));
  return graph.replaced(formulas, [&](Node node) -> std::optional<Node> {
    if (!graph.depends(node, formula::on_x)) return node;
    return node == x ? std::optional(inside) : std::nullopt;
  });
}

/// Fills the arguments that are the same for every strip. A strip starts with the first of the rows
/// of the points, so only x changes from one strip to the next.
template <class Real>
void fill_fixed_arguments(const HostPointProgram& host, const PointOperands<Real>& operands,
                          const RowPlaces& places, std::span<const int> rows_of_points,
                          Interpreter<Real>& rows) {
  const auto n_rows = static_cast<int>(rows_of_points.size());
  for (int row = 0; const auto [source, number] : host.arguments) {
    if (source == Source::uniform) rows.fill(row, operands.uniforms[number]);
    if (source == Source::y_table || source == Source::z_table) {
      const int axis = source == Source::y_table ? 1 : 2;
      for (int i = 0; i < Interpreter<Real>::width; ++i) {
        rows[row][i] = i < n_rows
                           ? operands.tables.at(number, places.indices(rows_of_points[i], 0)[axis])
                           : rows[row][i - n_rows];
      }
    }
    ++row;
  }
}

/// Sets the other arguments, for a strip of the points.
template <class Real>
void set_strip_arguments(const HostPointProgram& host, const PointOperands<Real>& operands,
                         const PointKernel::Points& points, Range strip, Interpreter<Real>& rows) {
  const auto n_rows = static_cast<int>(points.rows.size());
  auto* const inputs = static_cast<Real*>(points.inputs) + strip.first;
  for (int row = 0; const auto [source, number] : host.arguments) {
    if (source == Source::input) rows.redirect(row, inputs + number * points.input_stride);
    for (int i = 0; source == Source::x_table && i < strip.count; i += n_rows) {
      std::fill_n(rows[row] + i, n_rows,
                  operands.tables.at(number, points.x[(strip.first + i) / n_rows]));
    }
    ++row;
  }
}

/// Runs a program for each strip of some points, and calls `take(first result, count)` after each.
/// If `results` has data, the program writes them there.
template <class Real, class Take>
void interpret(const PointKernel& kernel, int which, const PointKernel::Points& points,
               Arrays<Real> results, const Take& take) {
  const auto& operands = *reinterpret_cast<const PointOperands<Real>*>(kernel.bytes().data());
  const HostPointProgram& host =
      static_cast<const std::array<HostPointProgram, 2>*>(operands.on_host)->at(which);
  const RowPlaces places = points.plane ? operands.rows.of_plane(*points.plane) : operands.rows;
  const auto n_rows = static_cast<int>(points.rows.size());
  Interpreter<Real> rows(host.program);
  constexpr int width = Interpreter<Real>::width;
  static_assert(width % PointKernel::Points::most_rows == 0);

  fill_fixed_arguments(host, operands, places, points.rows, rows);
  std::array<bool, PointKernel::Points::most_rows> is_empty{};
  bool has_empty_rows = false;
  for (int i = 0; host.needs_place && i < n_rows; ++i) {
    has_empty_rows |= is_empty.at(i) = places.is_empty(points.rows[i]);
  }

  for (int first = 0; first < points.count(); first += width) {
    const int count = std::min(width, points.count() - first);
    set_strip_arguments(host, operands, points, {first, count}, rows);
    const int first_result = host.program.first_result();
    for (int i = 0; results.data != nullptr && i < host.program.n_results; ++i) {
      rows.redirect(first_result + i, results[i] + first);
    }
    rows.run(count);
    for (int i = 0; has_empty_rows && i < count * host.program.n_results; ++i) {
      if (is_empty.at(i % count % n_rows)) rows[first_result + i / count][i % count] = 0;
    }
    take(rows[first_result], count);
  }
}

template <class Real>
void form_products(const PointKernel& kernel, const PointKernel::Points& points) {
  interpret<Real>(kernel, 0, points, {static_cast<Real*>(points.products), points.product_stride},
                  [](const Real* /*values*/, int /*count*/) {});
}

template <class Real>
double largest_signal_rate(const PointKernel& kernel, const PointKernel::Points& points) {
  std::array<Real, Interpreter<Real>::width> largest{};
  interpret<Real>(kernel, 1, points, {}, [&](const Real* rates, int count) {
    for (int i = 0; i < count; ++i) largest[i] = greater(largest[i], rates[i]);
  });
  return std::ranges::max(largest);
}

}  // namespace

template <class Real>
PointProgram<Real>::PointProgram(Backend& backend, const formula::System& system, Graph& graph,
                                 const Grid& grid, const Layout& layout,
                                 const formula::Sweep& sweep, Node signal_rate)
    : system_(&system),
      grid_(grid),
      rows_{layout.z.first, layout.chunk_planes, layout.y.first, layout.z.end()},
      n_inputs_(static_cast<int>(sweep.inputs.size())),
      n_products_(static_cast<int>(sweep.products.size())),
      on_host_(std::make_shared<std::array<HostPointProgram, 2>>()),
      tables_(backend, 0) {
  auto& [products, signal] = *on_host_;
  products.needs_place = !are_plain_products(graph, sweep.products);
  signal.needs_place =
      !is_always_finite(graph, signal_rate) || graph.depends(signal_rate, formula::on_position);
  std::string source;
  const std::vector<Node> formulas =
      backend.is_host() ? sweep.products : testable(graph, sweep.products, n_inputs_);
  const std::string code =
      add_program(graph, in_laboratory(graph, grid, formulas), products, source);
  const std::string signal_code =
      add_program(graph, in_laboratory(graph, grid, {signal_rate}), signal, source);
  generated_ = std::make_shared<Generated>(Generated{
      fmt::format("whorl::DeckProducts<{}, {}, {}>", code, signal_code, type_name_of<Real>), source,
      on_host_});
  tables_ = {backend, std::ssize(tabulated_) * std::ranges::max(grid.n)};
  tables_vary_ = std::ranges::any_of(
      tabulated_, [&](Node node) { return graph.depends(node, formula::on_time); });
}

template <class Real>
std::string PointProgram<Real>::add_program(const Graph& graph, const std::vector<Node>& results,
                                            HostPointProgram& host, std::string& source) {
  host.program = Routine(compile(graph, results, [&](Node node) {
    return graph.is_uniform(node) || only_axis_of(graph, node);
  }));
  StructParts parts{fmt::format("n_inputs = {}, n_results = {}, needs_place = {:d}", n_inputs_,
                                results.size(), host.needs_place),
                    type_name_of<Real>,
                    {},
                    {}};
  for (const Node node : host.program.arguments) {
    if (const std::optional<int> axis = only_axis_of(graph, node)) {
      const auto number =
          static_cast<int>(std::ranges::find(tabulated_, node) - tabulated_.begin());
      if (number == std::ssize(tabulated_)) tabulated_.push_back(node);
      host.arguments.push_back(
          {std::array{Source::x_table, Source::y_table, Source::z_table}.at(*axis), number});
      parts.arguments.push_back(fmt::format("at.table({}, {})", number, *axis));
    } else if (graph.is_uniform(node)) {
      host.arguments.push_back({Source::uniform, uniforms_.number_of(node)});
      parts.arguments.push_back(fmt::format("at.uniform({})", host.arguments.back().number));
    } else {
      host.arguments.push_back({Source::input, graph[node].variable.index});
      parts.arguments.push_back(fmt::format("at.input({})", host.arguments.back().number));
    }
  }
  for (int i = 0; i < host.program.n_results; ++i) {
    parts.statements.push_back(
        fmt::format("at.result({}, v[{}])", i, host.program.first_result() + i));
  }
  const GeneratedStruct code = generate(host.program, parts);
  source += code.source;
  return code.name;
}

/// On a shifted grid a point may lie beyond the box, and is then taken back into it.
template <class Real>
void PointProgram<Real>::fill_tables(const Moment& moment, Vec3<double> cells) {
  const Graph& graph = system_->graph;
  std::vector<Real> all(tables_.size());
  for (auto table = all.begin(); const Node node : tabulated_) {
    const int axis = only_axis_of(graph, node).value_or(0);
    const int n = grid_.n[axis];
    const Routine program(compile(graph, std::array{node}));
    const Interpreter<double> rows(program);
    for (int first = 0; first < n; first += Interpreter<double>::width) {
      const int count = std::min(Interpreter<double>::width, n - first);
      for (int row = 0; const Node argument : program.arguments) {
        if (graph.is_uniform(argument)) {
          rows.fill(row, moment.value_of(*system_, graph[argument].variable));
        }
        for (int i = 0; !graph.is_uniform(argument) && i < count; ++i) {
          rows[row][i] =
              (n > 1 ? std::fmod(first + i + cells[axis], n) : 0) * grid_.length[axis] / n;
        }
        ++row;
      }
      rows.run(count);
      std::transform(rows[program.first_result()], rows[program.first_result()] + count,
                     table + first, [](double value) { return static_cast<Real>(value); });
    }
    table += std::ranges::max(grid_.n);
  }
  tables_.upload(all);
}

template <class Real>
PointKernel PointProgram<Real>::kernel(const Moment& moment, Vec3<double> cells) {
  const std::pair wanted{tables_vary_ ? moment : Moment{}, cells};
  if (!tabulated_.empty() && !moment.is_sample && tables_are_for_ != wanted) {
    fill_tables(moment, cells);
    tables_are_for_ = wanted;
  }
  PointOperands<Real> operands{rows_,
                               {tables_.data(), std::ranges::max(grid_.n)},
                               on_host_.get(),
                               uniforms_.at<Real>(*system_, moment)};
  // In a sample every uniform value is 1. That also switches to the plain products of `testable`.
  for (Real& value : operands.uniforms) value = moment.is_sample ? 1 : value;
  return {operands,
          generated_,
          {n_inputs_, n_products_},
          form_products<Real>,
          largest_signal_rate<Real>};
}

template class PointProgram<float>;
template class PointProgram<double>;

}  // namespace whorl::deck
