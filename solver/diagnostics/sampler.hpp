// Copies a window of the real fields in a chunk to the host, for snapshots and slices.
#pragma once

#include <algorithm>
#include <utility>

#include "solver/backend/loop_cache.hpp"
#include "solver/diagnostics/diagnostics.hpp"
#include "solver/kernels/real_space_kernels.hpp"

namespace whorl {

template <class Real>
class Sampler {
 public:
  Sampler(Backend& backend, const Layout& layout, Sampling sampling)
      : backend_(backend),
        sampling_(std::move(sampling)),
        y_(overlap(sampling_.window[1], layout.y)),
        extent_{sampling_.window[0].count, y_.count,
                std::min(sampling_.window[2].count, layout.chunk_planes)} {}

  /// Passes one field of the chunk to the sink. It is rounded before it is copied to the host.
  void deliver(RealChunk<Real> chunk, int field, const std::string& name) {
    if (y_.count == 0) return;
    const Window part{sampling_.window[0], y_, overlap(sampling_.window[2], chunk.z)};
    chunk.fields = chunk.fields.from(field);
    with_real(sampling_.precision, [&]<class Stored>(Stored) {
      loops_.run(
          LoopKernel(CutOut<Real, Stored>{chunk, part, reinterpret_cast<Stored*>(points_.data())}));
    });
    const std::size_t bytes = value_bytes_ * part[0].count * y_.count * part[2].count;
    if (staging_) backend_.copy(points_.data(), staging_.get(), bytes);
    const void* on_host = staging_ ? staging_.get() : points_.data();
    sampling_.sink(name, part, {static_cast<const std::byte*>(on_host), bytes});
  }

 private:
  Backend& backend_;
  Sampling sampling_;
  Range y_;
  Extent extent_;
  Index value_bytes_ = static_cast<Index>(real_bytes(sampling_.precision));
  LoopCache loops_{backend_, extent_};
  Buffer<std::byte> points_{backend_, extent_.cells() * value_bytes_};
  Memory staging_ = backend_.is_host() ? nullptr : backend_.allocate_staging(points_.size());
};

}  // namespace whorl
