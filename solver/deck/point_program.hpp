// Turns the products of a sweep, and the signal rate, into the kernel that forms them in real
// space.
#pragma once

#include <memory>

#include "core/grid.hpp"
#include "formula/sweeps.hpp"
#include "solver/backend/backend.hpp"
#include "solver/deck/routine.hpp"
#include "solver/deck/uniforms.hpp"

namespace whorl::deck {

/// The form in which a CPU runs the products, or the signal rate.
struct HostPointProgram {
  enum class Source { input, uniform, x_table, y_table, z_table };
  struct Argument {
    Source source;
    int number;
  };

  Routine program;
  std::vector<Argument> arguments;
  /// Whether the results depend on the position, or need not be finite where the inputs are 0.
  bool needs_place = false;
};

/// The variables of the kind `of_stage` in a program for points.
enum PointValue { is_sample_value, strain_value };

template <class Real>
class PointProgram {
 public:
  PointProgram(Backend& backend, const formula::System& system, formula::Graph& graph,
               const Grid& grid, const Layout& layout, const formula::Sweep& sweep,
               formula::Node signal_rate);

  /// Returns the kernel for a grid that is shifted by `cells`. It makes earlier kernels out of
  /// date.
  PointKernel kernel(const Moment& moment, Vec3<double> cells);

 private:
  /// Compiles the results for both kinds of device. It appends the GPU's source to `source`.
  std::string add_program(const formula::Graph& graph, const std::vector<formula::Node>& results,
                          HostPointProgram& host, std::string& source);
  void fill_tables(const Moment& moment, Vec3<double> cells);

  const formula::System* system_;
  Grid grid_;
  RowPlaces rows_;
  int n_inputs_, n_products_;
  Uniforms uniforms_;
  std::vector<formula::Node> tabulated_;
  std::shared_ptr<std::array<HostPointProgram, 2>> on_host_;  ///< the products, and the signal rate
  std::shared_ptr<const Generated> generated_;

  Buffer<Real> tables_;
  bool tables_vary_ = false;
  std::optional<std::pair<Moment, Vec3<double>>> tables_are_for_;
};

extern template class PointProgram<float>;
extern template class PointProgram<double>;

}  // namespace whorl::deck
