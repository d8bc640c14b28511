// Counts the modes in each shell over all ranks, and then adds random modes of the requested
// moduli.
#include "solver/initial/random_field.hpp"

#include "solver/kernels/random_kernels.hpp"

namespace whorl {

template <class Real>
void add_random_field(Backend& backend, const Communicator& ranks, const ModeTable& modes,
                      const RandomModes& law, Fields<Real> fields) {
  const InShells in_shells{modes.map(), law.shells, law.polarisation, law.band};
  Buffer<double> moduli(backend, law.n_shells);
  const LoopKernel add(AddRandomModes<Real>{
      in_shells, law.key, moduli.data(), {fields, law.polarisation.components()}});
  const auto loop = backend.loop(modes.extent(), add);

  const BinnedKernel count(CountByShell{in_shells});
  const auto reduction = backend.binned_reduction(modes.extent(), law.n_shells, count);
  reduction->add(count);
  std::vector<double> counts = reduction->totals();
  ranks.sum(counts);

  moduli.upload(law.moduli(counts));
  loop->run(add, nullptr);
  backend.synchronize();
}

template void add_random_field(Backend&, const Communicator&, const ModeTable&, const RandomModes&,
                               Fields<float>);
template void add_random_field(Backend&, const Communicator&, const ModeTable&, const RandomModes&,
                               Fields<double>);

}  // namespace whorl
