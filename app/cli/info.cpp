// This file is the command `whorl info`, which describes the build and the devices, or a file.
#include "app/cli/commands.hpp"
#include "app/cli/installation.hpp"
#include "app/simulation/launch.hpp"
#include "core/format.hpp"
#include "core/mpi_session.hpp"
#include "core/text.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/snapshot/snapshot.hpp"
#include "solver/cuda/cuda.hpp"
#include "solver/host/host.hpp"

namespace whorl {
namespace {

void describe_build(Log& log, const host::Threads& threads) {
  log.line("whorl {}", version);
  log.line("compiler   {}", __VERSION__);
  log.line("MPI        {}",
           MpiSession::library() + (MpiSession::is_cuda_aware() ? ", CUDA-aware" : ""));
  log.line("files      {}", hdf5_library());
  log.line("CPU code   {}", host::libraries());
  log.line("GPU code   {}", cuda::libraries());
  log.line("CPU        {} per rank, {} free", counted(threads.count, "thread"),
           readable_bytes(host::available_memory()));
  describe_threads(log, threads);

  if (const auto decks = shipped_folder("inputs")) log.line("decks      {}", decks->string());

  const cuda::GpuInventory inventory = cuda::find_gpus();
  if (inventory.gpus.empty()) log.line("GPU        none: {}", inventory.what_is_missing);
  int index = 0;
  for (const cuda::Gpu& gpu : inventory.gpus) {
    log.line("GPU {:<6} {}, compute capability {}.{}, {}", index++, gpu.name, gpu.architecture / 10,
             gpu.architecture % 10, readable_bytes(gpu.memory));
  }
}

template <class Header>
void describe_fields(Log& log, const Path& path, const char* kind, const Header& header,
                     const Grid& grid) {
  log.line("{}: a {}, written by whorl {}", path.string(), kind, header.version);
  log.line("step       {}", header.step);
  log.line("time       {}", header.time);
  log.line("grid       {} points in a box of {:.6g}", dimensions(grid.n),
           fmt::join(grid.length, " x "));
  log.line("fields     {}, in {} precision", fmt::join(header.components, " "),
           name_of(header.precision));
}

void describe_snapshot(Log& log, const Path& path, const SnapshotHeader& header) {
  describe_fields(log, path, header.is_slice ? "slice" : "snapshot", header,
                  {header.n, header.length});
  for (int axis = 0; axis < 3; ++axis) {
    if (header.window[axis].count == header.n[axis]) continue;
    log.line("plane      {} = {:.6g}", "xyz"[axis],
             header.coordinate(axis, header.window[axis].first));
  }
  log.line("\n{}", header.deck);
}

void describe_file(Job& job, const Path& path) {
  if (const auto header = is_checkpoint(path) ? std::nullopt : read_snapshot_header(path)) {
    return describe_snapshot(job.log, path, *header);
  }
  Checkpoint checkpoint(path);
  const CheckpointHeader& header = checkpoint.header();
  describe_fields(job.log, path, "checkpoint", header, header.grid);
  for (const std::string& event : lines_of(header.history)) job.log.line("history    {}", event);
  job.log.line("\n{}", header.deck);
  checkpoint.verify(job.ranks);
  job.log.line("all checksums match");
}

}  // namespace

Exit info(Job& job, const InfoOptions& options) {
  if (options.file.empty()) {
    describe_build(job.log, host::choose_threads(job.ranks));
  } else {
    describe_file(job, options.file);
  }
  return Exit::done;
}

}  // namespace whorl
