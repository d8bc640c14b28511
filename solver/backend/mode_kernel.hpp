// Defines the type-erased wrapper of the functor that a SpectralUpdate calls for each mode, between
// its forward and inverse z transforms.
#pragma once

#include "solver/backend/functor.hpp"
#include "solver/backend/mode_loops.hpp"

namespace whorl {

/// Equally spaced dense arrays of complex numbers, in either precision.
struct DenseFields {
  void* data;
  Index stride;  ///< elements from one field to the next
};

template <class Real>
DenseFields dense_fields(Fields<Real> fields) {
  return {fields.data, fields.stride};
}

/// Wraps a functor with `Hats<n_inputs> operator()(Cell, Hats<n_products>, Sums&)`, which takes the
/// products of one mode (or of Lanes of modes) and returns the next stage's inputs. It is called
/// once for each mode of its layout. The inputs are used only if its member `goes_on` is set, which
/// means that another stage follows.
class ModeKernel : public Functor {
 public:
  template <class F>
  explicit ModeKernel(const F& functor)
      : Functor(functor),
        n_products_(F::n_products),
        n_inputs_(functor.goes_on ? F::n_inputs : 0),
        n_sums_(F::Sums::size()),
        visit_(with_instruction_set([]<InstructionSet Set>() {
          return ModeLoops<F>::template for_instruction_set<Set>();
        })) {}

  struct Counts {
    int products, inputs, sums;
  };
  using Visit = void (*)(const void* bytes, const ModesInCache&, double* sums);
  template <class Operands>
  ModeKernel(const Operands& operands, std::shared_ptr<const Generated> type, Counts counts,
             Visit on_host)
      : Functor(operands, std::move(type)),
        n_products_(counts.products),
        n_inputs_(counts.inputs),
        n_sums_(counts.sums),
        visit_(on_host) {}

  int n_products() const { return n_products_; }
  int n_inputs() const { return n_inputs_; }
  int n_sums() const { return n_sums_; }

  /// Replaces the products with the inputs on the CPU, and adds to `sums`.
  void visit(const ModesInCache& modes, double* sums) const { visit_(bytes().data(), modes, sums); }

 private:
  int n_products_, n_inputs_, n_sums_;
  Visit visit_;
};

}  // namespace whorl
