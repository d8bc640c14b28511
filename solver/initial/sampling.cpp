// Uploads a sampled field one chunk of planes at a time, and transforms it with a Pipeline.
#include "solver/initial/sampling.hpp"

#include <numeric>

#include "solver/transform/pipeline.hpp"

namespace whorl {

template <class Real>
Truncated add_sampled(Workspace<Real>& workspace, std::span<const PointSource> sources,
                      Fields<Real> fields) {
  Backend& backend = workspace.backend;
  const ModeTable& modes = workspace.modes;
  const Layout& layout = workspace.layout;
  const double box_points = 1.0 * layout.n[0] * layout.n[1] * layout.n[2];

  // `upload` has `fill` set `values` for each piece of a chunk, and copies them to the back end.
  Buffer<Real> samples(backend, Index{layout.chunk_rows()} * layout.n[0]);
  std::vector<double> values;
  std::vector<Real> rounded;  // NOLINT(misc-const-correctness): it changes in single precision
  const auto upload = [&](Range z, const std::function<void(Piece)>& fill) {
    const Pieces pieces({z, layout.y}, layout.n[0] * sizeof(double));
    for (Index i = 0, offset = 0; i < pieces.size(); ++i, offset += std::ssize(values)) {
      values.resize(pieces[i].row_count() * layout.n[0]);
      fill(pieces[i]);
      if constexpr (std::is_same_v<Real, double>) {
        samples.upload(values, offset);
      } else {
        rounded.assign(values.begin(), values.end());
        samples.upload(rounded, offset);
      }
    }
  };

  // Start with noise: the self-test reads these samples too, and zeros would prove nothing.
  Hash point = 0;
  upload({0, layout.chunk_planes}, [&](Piece /*piece*/) {
    for (double& value : values) value = uniform(mix(point++));
  });

  Profile untimed(backend);
  Pipeline<Real> pipeline(workspace, untimed, {},
                          PointKernel(Samples<Real>{layout, samples.data()}));
  const auto add = backend.loop(modes.extent(), LoopKernel(AddModes<Real>{modes.map(), {}, {}}));
  const Buffer<double> retained(backend, 1);

  Truncated energy;
  for (int component = 0; component < std::ssize(sources); ++component) {
    pipeline.through_real_space(nullptr, [&](Range z) {
      upload(z, [&](Piece piece) {
        sources[component](piece.planes, piece.rows, values);
        energy.sampled += std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0) /
                          (2 * box_points);
      });
    });
    const Fields<Real> term = pipeline.forward_z();
    add->run(LoopKernel(AddModes<Real>{modes.map(), term[0], fields[component]}), retained.data());
    energy.retained += retained.download().front();
  }
  return energy;
}

template Truncated add_sampled(Workspace<float>&, std::span<const PointSource>, Fields<float>);
template Truncated add_sampled(Workspace<double>&, std::span<const PointSource>, Fields<double>);

}  // namespace whorl
