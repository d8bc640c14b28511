// Says how much scratch memory the CPU's plans allocate for each thread, without making them.
#pragma once

#include "core/layout.hpp"
#include "core/precision.hpp"

namespace whorl::host {

/// All sizes are in complex elements.
class ScratchSize {
 public:
  ScratchSize(const Layout& layout, Precision precision);

  /// The plan of one inverse or forward transform along y or z, whose rows have `columns` lines.
  Index pass(int length, int columns) const;
  /// A spectral update, with `fields` inputs or products, whichever are more.
  Index update(int columns, int fields) const;
  /// The plans of a pipeline along y and x, including the one for whole planes if it has one.
  Index along_y_and_x(int n_inputs, int n_products) const;

 private:
  Index own_worker(int length, int fields) const;
  Index own_tile(int length) const;
  Index own_product(int n_inputs, int n_products) const;
  Index fftw_product(int n_inputs, int n_products) const;

  Layout layout_;
  Precision precision_;
  int lanes_;
};

}  // namespace whorl::host
