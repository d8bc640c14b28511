// Defines the GPU's plans for loops over cells: without a result, with sums, and with reductions by
// bin.
#pragma once

#include <algorithm>

#include "solver/cuda/cuda.hpp"
#include "solver/cuda/module.hpp"
#include "solver/cuda/programs.hpp"

namespace whorl::cuda {

class ForEachLoop final : public Loop {
 public:
  ForEachLoop(Context& context, Extent extent, const LoopKernel& sample)
      : module_(context, loop_kernel(extent, sample)),
        blocks_(Module::blocks_for(extent.cells())) {}

  void run(const LoopKernel& kernel, double* /*sums*/) override {
    module_.launch("run", blocks_, {kernel.bytes().data()});
  }

 private:
  Module module_;
  unsigned blocks_;
};

/// Holds one partial sum for each block of a kernel that includes device/sums.cuh, and adds them
/// up.
class BlockSums {
 public:
  BlockSums(Context& context, unsigned blocks, int n_sums)
      : blocks_(blocks),
        by_block_(context.allocate(sizeof(double) * blocks * n_sums)),
        halfway_(context.allocate(sizeof(double) * halfway_blocks * n_sums)) {}

  void* by_block() const { return by_block_.get(); }
  void finish(Module& module, double* sums) const {
    if (blocks_ <= Module::most_reducing_blocks) {
      return add_up(module, by_block(), blocks_, sums, 1);
    }
    add_up(module, by_block(), blocks_, halfway_.get(), halfway_blocks);
    add_up(module, halfway_.get(), halfway_blocks, sums, 1);
  }

 private:
  static constexpr unsigned halfway_blocks = 64;

  static void add_up(Module& module, const void* parts, unsigned count, const void* totals,
                     unsigned blocks) {
    module.launch("finish", {blocks, 512},
                  {static_cast<const void*>(&parts), &count, static_cast<const void*>(&totals)});
  }

  unsigned blocks_;
  Memory by_block_, halfway_;
};

class SumLoop final : public Loop {
 public:
  SumLoop(Context& context, Extent extent, const LoopKernel& sample)
      : module_(context, loop_kernel(extent, sample)),
        blocks_(Module::blocks_for(extent.cells(), Module::most_reducing_blocks)),
        sums_(context, blocks_, sample.n_sums()) {}

  void run(const LoopKernel& kernel, double* sums) override {
    const void* by_block = sums_.by_block();
    module_.launch("run", blocks_, {kernel.bytes().data(), static_cast<const void*>(&by_block)});
    sums_.finish(module_, sums);
  }

 private:
  Module module_;
  unsigned blocks_;
  BlockSums sums_;
};

/// Runs device/binned_kernel.cu, in which each warp has a copy of the bins. With many bins that
/// leaves room for few warps, unless they are counting and so can share the copies.
class WarpReduction final : public BinnedReduction {
 public:
  WarpReduction(Backend& backend, Context& context, Extent extent, int bins,
                const BinnedKernel& sample)
      : module_(context, binned_kernel(extent, sample)),
        bins_(bins),
        totals_(backend, Index{bins} * sample.n_values()),
        blocks_(Module::blocks_for(
            extent.cells(),
            std::clamp<Index>(most_binned_values / (warps_per_block * totals_.size()), 1,
                              Module::most_reducing_blocks))),
        copies_(static_cast<int>(warps_per_block * blocks_)),
        by_warp_(backend, copies_ * totals_.size()) {
    if (sample.is_count()) {
      blocks_ = Module::blocks_for(extent.cells(), Module::most_reducing_blocks);
    }
    const Index count = by_warp_.size();
    module_.launch("clear", Module::blocks_for(count), {address(), &count});
  }

  void add(const BinnedKernel& kernel) override {
    module_.launch("run", blocks_, {kernel.bytes().data(), address(), &bins_, &copies_});
  }

  std::vector<double> totals() override {
    const Index warps = copies_;
    const Index count = totals_.size();
    const double* totals = totals_.data();
    module_.launch("finish", static_cast<unsigned>(ceil_div(count, warps_per_block)),
                   {address(), &warps, &count, static_cast<const void*>(&totals)});
    return totals_.download();
  }

 private:
  static constexpr Index warps_per_block = Module::block_size / fused::warp;

  const void* address() const { return static_cast<const void*>(&by_warp_data_); }

  Module module_;
  int bins_;
  Buffer<double> totals_;
  unsigned blocks_;
  int copies_;
  Buffer<double> by_warp_;
  double* by_warp_data_ = by_warp_.data();
};

}  // namespace whorl::cuda
