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
    constexpr int columns = ForEachItem<Work>::columns;
    if (count == 0 && sums == nullptr) return;
    // A CPU's plan costs nothing to make, so it has just one cell for each item.
    const Extent extent =
        backend_.is_host() ? Extent{columns, static_cast<int>(count / columns + 1), 1} : gpu_extent;
    const auto kernel =
        LoopKernel::for_best_instructions(ForEachItem<Work>{work, count, extent.cells()});
    backend_.is_host() ? backend_.loop(extent, kernel)->run(kernel, sums)
                       : on_gpu_.run(kernel, sums);
  }

  /// Returns the sums of `work(i)`.
  template <class Work>
  std::vector<double> sum(Index count, const Work& work) {
    const Buffer<double> sums(backend_, decltype(work(0))::size());
    run(count, work, sums.data());
    return sums.download();
  }

 private:
  /// About as many threads as a large GPU runs at once.
  static constexpr Extent gpu_extent{256, 1024, 1};

  Backend& backend_;
  LoopCache on_gpu_{backend_, gpu_extent};
};

}  // namespace whorl
