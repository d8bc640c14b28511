// Allocates a solver's spectral fields, and describes them to a caller who reads them in place.
#include "solver/stepping/state_memory.hpp"

#include "solver/kernels/checksum.hpp"

namespace whorl {
namespace {

Index words_in(Index bytes) { return bytes / Index{sizeof(Hash)}; }

Extent rows_of_words(Index bytes) {
  const Index rows = ceil_div<Index>(words_in(bytes), Checksum::words_per_row);
  return {Checksum::words_per_row, static_cast<int>(rows), 1};
}

}  // namespace

StateMemory::StateMemory(Backend& backend, const Problem& problem, const Layout& layout)
    : backend_(backend),
      modes_(backend, problem.grid, layout),
      n_components_(stored_components(problem)),
      component_bytes_(modes_.field_size() * 2 * static_cast<Index>(real_bytes(problem.precision))),
      word_loops_(backend, rows_of_words(component_bytes_)) {
  with_real(problem.precision, [&]<class Real>(Real) {
    fields_ = std::make_unique<SpectralFields<Real>>(backend, modes_, n_components_);
    start_ = reinterpret_cast<std::byte*>(fields<Real>().fields().data);
  });
}

std::span<std::byte> StateMemory::bytes(Range components) const {
  return {start_ + components.first * component_bytes_,
          static_cast<std::size_t>(components.count * component_bytes_)};
}

std::vector<Index> StateMemory::shape() const {
  const Layout& layout = modes_.layout();
  if (layout.is_ragged()) return {modes_.field_size()};
  return {layout.mz.size(), layout.my.size(), layout.pitch};
}

void StateMemory::for_each_mode(const std::function<void(Index, Vec3<int>)>& visit) const {
  ModeMap map = modes_.map();
  std::vector<RaggedLine> lines;
  if (map.layout.is_ragged()) {  // the table of lines is on the device
    lines.resize(modes_.stored().lines());
    backend_.copy(map.lines, lines.data(), std::span(lines).size_bytes());
    map.lines = lines.data();
  }
  const Extent extent = modes_.extent();
  for (int plane = 0; plane < extent.planes; ++plane) {
    for (int row = 0; row < extent.rows; ++row) {
      for (int column = 0; column < extent.columns; ++column) {
        const Cell cell{column, row, plane};
        if (map.retains(cell)) visit(map.index(cell), map.numbers(cell));
      }
    }
  }
}

double StateMemory::checksum(Range components) {
  if (!sums_) sums_.emplace(backend_, n_components_);
  for (int i = 0; i < components.count; ++i) {
    const auto* words = reinterpret_cast<const Hash*>(bytes({components.first + i, 1}).data());
    word_loops_.run(LoopKernel(Checksum{words, words_in(component_bytes_)}), sums_->data() + i);
  }
  double total = 0;
  for (const double sum : sums_->download(0, components.count)) total = 2 * total + sum;
  return total;
}

}  // namespace whorl
