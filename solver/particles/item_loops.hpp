// Runs kernels over lists whose lengths change from one call to the next.
#pragma once

#include "solver/backend/loop_cache.hpp"
#include "solver/kernels/items.hpp"

namespace whorl {

class ItemLoops {
 public:
  explicit ItemLoops(Backend& backend) : backend_(backend) {}

  /// Calls `work(i)` for each i below `count`. Any sums go to `sums`, in the back end's memory.
  template <class Work>
  void run(Index count, const Work& work, double* sums = nullptr) {
    constexpr int columns = ForEachItem<Work>::row_length;
    if (count == 0 && sums == nullptr) return;
    const auto kernel = [&](Extent extent) {
      return LoopKernel::for_best_instructions(ForEachItem<Work>{work, count, extent.cells()});
    };
    if (backend_.is_host()) {
      // A CPU's plan costs nothing to make, so it has just one cell for each item.
      const Extent extent{columns, static_cast<int>(count / columns + 1), 1};
      backend_.loop(extent, kernel(extent))->run(kernel(extent), sums);
    } else if (sums != nullptr || count <= short_extent.cells()) {
      short_loops_.run(kernel(short_extent), sums);
    } else {
      long_loops_.run(kernel(long_extent));
    }
  }

  /// Returns the sums of `work(i)`.
  template <class Work>
  std::vector<double> sum(Index count, const Work& work) {
    const Buffer<double> sums(backend_, decltype(work(0))::size());
    run(count, work, sums.data());
    return sums.download();
  }

 private:
  /// The short extent has about as many threads as a large GPU runs at once. The long one lets it
  /// go through a long list in order, which the caches reward.
  static constexpr Extent short_extent{256, 1024, 1}, long_extent{256, 16384, 1};

  Backend& backend_;
  LoopCache short_loops_{backend_, short_extent}, long_loops_{backend_, long_extent};
};

}  // namespace whorl
