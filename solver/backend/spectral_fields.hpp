// Holds a rank's spectral fields in a back end's memory.
#pragma once

#include "core/streams.hpp"
#include "solver/backend/loop_cache.hpp"
#include "solver/backend/mode_table.hpp"

namespace whorl {

/// A rank's share of some spectral fields, each stored as `modes` says. The elements that are not
/// retained modes must stay zero. `modes` must outlive the fields.
template <class Real>
class SpectralFields : public ModeStore {
 public:
  SpectralFields(Backend& backend, const ModeTable& modes, int count);

  Fields<Real> fields() const { return {values_.data(), modes_.field_size()}; }

  const Layout& layout() const override { return modes_.layout(); }
  void get(int component, const ModeBlock& block) const override { copy(component, block, true); }
  void set(int component, const ModeBlock& block) override { copy(component, block, false); }

 private:
  void copy(int component, const ModeBlock& block, bool is_reading) const;

  Backend& backend_;
  const ModeTable& modes_;
  Buffer<Complex<Real>> values_;

  int rows_at_once_;
  Buffer<Complex<double>> on_device_;  ///< those rows, unless the back end is the host
  mutable LoopCache loops_;
};

extern template class SpectralFields<float>;
extern template class SpectralFields<double>;

}  // namespace whorl
