// Defines the CPU's plans for loops over cells, which share the rows among threads.
#pragma once

#include <algorithm>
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
    const auto visit_rows = [&](int /*worker*/, Index first, Index end) {
      for (Index row = first; row < end; ++row) {
        kernel.visit(extent_.columns, static_cast<int>(row % extent_.rows),
                     static_cast<int>(row / extent_.rows), row_sums_.data() + row * n);
      }
    };
    share_out(rows, visit_rows, extent_.columns);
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

/// A reduction by bin. The rows are divided into groups, each of which has bins of its own, and
/// `totals` combines the groups in order. They do not depend on the threads, and so no result does.
class RowReduction final : public BinnedReduction {
 public:
  RowReduction(Extent extent, int bins, const BinnedKernel& sample)
      : extent_(extent),
        bins_(bins),
        sample_(sample),
        by_group_(groups_ * stride_, sample.neutral()) {}

  void add(const BinnedKernel& kernel) override {
    const auto visit_groups = [&](int /*worker*/, Index first, Index end) {
      for (Index group = first; group < end; ++group) {
        for (Index row = rows_ * group / groups_; row < rows_ * (group + 1) / groups_; ++row) {
          kernel.visit(extent_.columns, static_cast<int>(row % extent_.rows),
                       static_cast<int>(row / extent_.rows), {&by_group_[group * stride_], bins_});
        }
      }
    };
    // A reduction with one column does a whole row of the grid in that cell.
    share_out(groups_, visit_groups,
              std::max<Index>(extent_.columns, typical_row) * rows_ / groups_);
  }

  std::vector<double> totals() override {
    std::vector<double> all(size_, sample_.neutral());
    for (Index group = 0; group < groups_; ++group) {
      for (Index i = 0; i < size_; ++i) {
        all[i] = sample_.combine(all[i], by_group_[group * stride_ + i]);
      }
    }
    return all;
  }

 private:
  static constexpr Index most_groups = 256;
  /// The most values that all groups hold together, unless a single group needs more.
  static constexpr Index most_values = Index{1} << 19;
  static constexpr Index typical_row = 32;

  Extent extent_;
  int bins_;
  BinnedKernel sample_;
  Index rows_ = Index{extent_.rows} * extent_.planes;
  Index size_ = Index{bins_} * sample_.n_values();
  /// The gap keeps two threads from writing to one cache line.
  Index stride_ = size_ + Index{memory_alignment / sizeof(double)};
  Index groups_ = std::clamp<Index>(std::min(rows_, most_values / stride_), 1, most_groups);
  std::vector<double> by_group_;
};

}  // namespace whorl::host
