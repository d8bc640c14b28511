// Defines the CPU's plans for loops over cells, which share the rows among threads.
#pragma once

#include <vector>

#include "solver/backend/backend.hpp"
#include "solver/host/host.hpp"
#include "solver/host/parallel.hpp"

namespace whorl::host {

/// A loop that sums each row, then each plane, then the planes. That order is accurate, and gives
/// the same result with any number of threads.
class RowLoop final : public Loop {
 public:
  explicit RowLoop(Extent extent) : extent_(extent) {}

  void run(const LoopKernel& kernel, double* sums) override {
    const int n = kernel.n_sums();
    const Index rows = Index{extent_.rows} * extent_.planes;
    row_sums_.resize(rows * n);
    share_out(rows, [&](int /*worker*/, Index first, Index end) {
      for (Index row = first; row < end; ++row) {
        kernel.visit(extent_.columns, static_cast<int>(row % extent_.rows),
                     static_cast<int>(row / extent_.rows), row_sums_.data() + row * n);
      }
    });
    for (int i = 0; i < n; ++i) {
      sums[i] = 0;
      for (Index first = 0; first < rows; first += extent_.rows) {
        double plane = 0;
        for (Index row = first; row < first + extent_.rows; ++row) plane += row_sums_[row * n + i];
        sums[i] += plane;
      }
    }
  }

 private:
  Extent extent_;
  std::vector<double> row_sums_;
};

/// A reduction by bin in which each thread has bins of its own, which `totals` combines.
class RowReduction final : public BinnedReduction {
 public:
  RowReduction(Extent extent, int bins, const BinnedKernel& sample)
      : extent_(extent),
        bins_(bins),
        sample_(sample),
        by_worker_(thread_count(), std::vector(Index{bins} * sample.n_values(), sample.neutral())) {
  }

  void add(const BinnedKernel& kernel) override {
    share_out(Index{extent_.rows} * extent_.planes, [&](int worker, Index first, Index end) {
      for (Index row = first; row < end; ++row) {
        kernel.visit(extent_.columns, static_cast<int>(row % extent_.rows),
                     static_cast<int>(row / extent_.rows), {by_worker_[worker].data(), bins_});
      }
    });
  }

  std::vector<double> totals() override {
    std::vector<double> all(by_worker_.front().size(), sample_.neutral());
    for (const std::vector<double>& part : by_worker_) {
      for (std::size_t i = 0; i < all.size(); ++i) all[i] = sample_.combine(all[i], part[i]);
    }
    return all;
  }

 private:
  Extent extent_;
  int bins_;
  BinnedKernel sample_;
  std::vector<std::vector<double>> by_worker_;
};

}  // namespace whorl::host
