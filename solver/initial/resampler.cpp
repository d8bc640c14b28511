// Transforms a field on its own grid, and sends its modes to the ranks that own them in the run.
#include "solver/initial/resampler.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "solver/backend/spectral_fields.hpp"
#include "solver/host/host.hpp"
#include "solver/initial/sampling.hpp"

namespace whorl {
namespace {

/// The counts and offsets of an all-to-all that moves `bundles`, in units of one line along z.
Parts parts_of(const std::vector<Bundle>& bundles, int ranks) {
  if (lines_in(bundles) > std::numeric_limits<int>::max()) {
    throw BadInput("a rank would resample more modes than MPI can count; use more ranks");
  }
  Parts parts{std::vector<int>(ranks), std::vector<int>(ranks)};
  int offset = 0;
  for (const Bundle& bundle : bundles) {
    parts.offsets[bundle.peer] = offset;
    offset += parts.counts[bundle.peer] = static_cast<int>(bundle.lines());
  }
  return parts;
}

}  // namespace

Resampler::Resampler(Communicator ranks, Vec3<int> n, const Layout& target)
    : ranks_(std::move(ranks)),
      plan_(n, target, ranks_.rank()),
      team_(ranks_.split(plan_.source() ? 1 : 0)) {}

double Resampler::transform_share(const Layout& layout, const PointSource& source,
                                  std::vector<Complex<double>>& sent) const {
  const Grid grid{RetainedModes::smallest_grid_for(layout.cut, Truncation::cube)};
  const std::unique_ptr<Backend> backend = host::make_backend();
  const ModeTable modes(*backend, grid, layout);
  const SpectralFields<double> field(*backend, modes, 1);
  const double energy = [&] {
    Workspace<double> workspace(*backend, team_, modes, 0, 1);
    return add_sampled(workspace, {&source, 1}, field.fields()).sampled;
  }();

  const std::vector<Bundle> bundles = plan_.sent();
  sent.reserve(lines_in(bundles) * layout.mz.size());
  for (const Bundle& bundle : bundles) {
    for (int plane = 0; plane < layout.mz.size(); ++plane) {
      for (int row = 0; row < bundle.my.size(); ++row) {
        const Complex<double>* first =
            field.fields().data +
            layout.mode_index({bundle.mx.first, bundle.my.mode(row), layout.mz.mode(plane)});
        sent.insert(sent.end(), first, first + bundle.mx.count);
      }
    }
  }
  return energy;
}

double Resampler::transform(const PointSource& source) {
  Parts to_send;
  Parts to_receive;
  ranks_.together([&] {
    to_send = parts_of(plan_.sent(), ranks_.size());
    to_receive = parts_of(bundles_, ranks_.size());
  });
  received_ = std::vector<Complex<double>>();  // frees the previous field's memory
  std::vector<Complex<double>> sent;
  const std::optional<Layout>& share = plan_.source();
  const double energy = share ? transform_share(*share, source, sent) : 0;

  const int planes = 2 * plan_.cut()[2] + 1;
  received_.resize(lines_in(bundles_) * planes);
  ranks_.all_to_all(sent.data(), to_send, received_.data(), to_receive,
                    planes * sizeof(Complex<double>));
  return ranks_.sum(energy);
}

void Resampler::get(const ModeBlock& block) const {
  std::ranges::fill(block.values, Complex<double>{});
  const Band mz = Band::up_to(plan_.cut()[2]);
  // A coarse grid arrives as many small bundles and has no modes in most blocks, so return early.
  // The smallest |mz| of a block is in its first or last plane.
  const auto is_there = [&](int plane) { return mz.contains(block.layout.mz.mode(plane)); };
  if (!is_there(block.planes.first) && !is_there(block.planes.end() - 1)) return;

  const Complex<double>* start = received_.data();
  for (const Bundle& bundle : bundles_) {
    block.for_each_row([&](Vec3<int> m, std::span<Complex<double>> values) {
      if (!mz.contains(m[2]) || !bundle.my.contains(m[1])) return;
      const Index row = Index{mz.index(m[2])} * bundle.my.size() + bundle.my.index(m[1]);
      std::copy_n(start + row * bundle.mx.count, bundle.mx.count, &values[bundle.mx.first - m[0]]);
    });
    start += bundle.lines() * mz.size();
  }
}

}  // namespace whorl
