// Copies blocks of modes between the host and a back end.
#include "solver/backend/spectral_fields.hpp"

#include <algorithm>

#include "solver/kernels/modes.hpp"

namespace whorl {
namespace {

/// The rows that one kernel copies. They fill a block of the usual size, if there are so many.
int rows_in_a_copy(const Layout& layout) {
  constexpr int most_modes = 1 << 17;
  return static_cast<int>(std::min<Index>(ceil_div(most_modes, std::max(layout.mx.count, 1)),
                                          Index{layout.my.size()} * layout.mz.size()));
}

}  // namespace

template <class Real>
SpectralFields<Real>::SpectralFields(Backend& backend, const ModeTable& modes, int count)
    : backend_(backend),
      modes_(modes),
      values_(backend, count * modes.field_size()),
      rows_at_once_(rows_in_a_copy(modes.layout())),
      on_device_(backend, backend.is_host() ? 0 : Index{rows_at_once_} * modes.layout().mx.count),
      loops_(backend, {modes.layout().mx.count, rows_at_once_, 1}) {
  loops_.plan(LoopKernel(CopyRows<Real>{modes.map(), {}, {}, {}, {}, {}, {}}));
}

template <class Real>
void SpectralFields<Real>::copy(int component, const ModeBlock& block, bool is_reading) const {
  if (block.values.empty()) return;
  const std::size_t columns = modes_.layout().mx.count;
  const int rows = block.planes.count * block.rows.count;
  for (int first = 0; first < rows; first += rows_at_once_) {
    const Range copied{first, std::min(rows_at_once_, rows - first)};
    const std::span on_host = block.values.subspan(first * columns, copied.count * columns);
    Complex<double>* const values = backend_.is_host() ? on_host.data() : on_device_.data();
    const bool is_staged = values != on_host.data();

    if (is_staged && !is_reading) backend_.copy(on_host.data(), values, on_host.size_bytes());
    loops_.run(LoopKernel(CopyRows<Real>{modes_.map(), fields()[component], is_reading,
                                         block.planes, block.rows, copied, values}));
    if (is_staged && is_reading) backend_.copy(values, on_host.data(), on_host.size_bytes());
  }
}

template class SpectralFields<float>;
template class SpectralFields<double>;

}  // namespace whorl
