// Turns formulas for one Fourier mode into the kernels that a back end runs.
#pragma once

#include <memory>

#include "formula/symbol.hpp"
#include "solver/backend/backend.hpp"
#include "solver/deck/routine.hpp"
#include "solver/deck/uniforms.hpp"

namespace whorl::deck {

/// What a kernel computes for each retained mode. It reads all that it needs before it writes.
struct ModeFormulas {
  struct Write {
    formula::Bank bank;
    int component;
    formula::Symbol value;
  };
  std::vector<Write> writes{};
  std::vector<formula::Symbol> sums{};  ///< real, and summed over all modes of both signs of kx

  /// These three are for a spectral update: the next stage's inputs, and the numbers of products
  /// and of components.
  std::vector<formula::Symbol> outputs{};
  int n_products = 0, n_components = 0;
};

/// The form in which a CPU runs them. Each list gives the rows of the program that hold something.
struct HostModeProgram {
  struct Read {
    formula::Bank bank;
    int component;
    std::array<int, 2> rows{-1, -1};  ///< of the real and the imaginary part, if they are used
  };
  struct Write {
    int bank, component;
  };

  Routine program;
  std::array<int, 4> wavenumber_rows{-1, -1, -1, -1};  ///< kx, ky, kz and k^2
  std::vector<std::pair<int, int>> uniform_rows;       ///< each with the number of its value
  std::vector<Read> reads;
  /// The results are the two parts of each write, those of each output, and then the sums.
  std::vector<Write> writes;
  int n_outputs, n_sums, n_components;
};

template <class Real>
class ModeProgram {
 public:
  ModeProgram(const formula::System& system, formula::Graph& graph, const ModeFormulas& formulas);

  LoopKernel loop(ModeOperands<Real> operands, const Moment& moment) const;
  BinnedKernel by_shell(ModeOperands<Real> operands, const Moment& moment) const;
  ModeKernel in_pass(ModeOperands<Real> operands, const Moment& moment) const;

  /// Lets this program run in the plans that were made for `other`, which has as many results. Only
  /// a CPU can do that, since its plans hold no code.
  void use_plans_of(const ModeProgram& other) {
    loop_ = other.loop_;
    in_pass_ = other.in_pass_;
  }

 private:
  ModeOperands<Real> completed(ModeOperands<Real> operands, const Moment& moment) const;
  std::string add_argument(const formula::Graph& graph, int row);

  const formula::System* system_;
  Uniforms uniforms_;
  int n_products_;
  std::shared_ptr<HostModeProgram> on_host_;
  std::shared_ptr<const Generated> loop_, by_shell_, in_pass_;
};

extern template class ModeProgram<float>;
extern template class ModeProgram<double>;

}  // namespace whorl::deck
