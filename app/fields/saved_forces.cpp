#include "app/fields/saved_forces.hpp"

namespace whorl {

SavedForces::SavedForces(std::span<const StoredField> tables) {
  for (const StoredField& table : tables) {
    Copy& copy = copies_[table.name];
    copy.layout = table.store->layout();
    const Piece whole{{0, copy.layout.mz.size()}, {0, copy.layout.my.size()}};
    table.store->get(table.component, ModeBlock::of(copy.layout, whole, copy.values));
  }
}

bool SavedForces::has(const std::string& dataset) const {
  return is_checkpoint() ? checkpoint_->has(dataset) : copies_.contains(dataset);
}

void SavedForces::get(const Communicator& ranks, const std::string& dataset,
                      const ModeBlock& block) const {
  if (is_checkpoint()) return checkpoint_->get(ranks, dataset, block);
  const Copy& copy = copies_.at(dataset);
  const Layout& layout = copy.layout;
  block.for_each([&](Vec3<int> m, Complex<double>& value) {
    value = {};
    if (!layout.mx.contains(m[0]) || !layout.my.contains(m[1]) || !layout.mz.contains(m[2])) return;
    const Index row = Index{layout.mz.index(m[2])} * layout.my.size() + layout.my.index(m[1]);
    value = copy.values[row * layout.mx.count + m[0] - layout.mx.first];
  });
}

}  // namespace whorl
