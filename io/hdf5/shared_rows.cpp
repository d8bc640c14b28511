#include "io/hdf5/shared_rows.hpp"

#include <fcntl.h>

#include <numeric>

#include "core/pieces.hpp"
#include "io/hdf5/shared_file.hpp"

namespace whorl::shared_file {
namespace {

int width_of(const std::vector<int>& row_shape) {
  return std::reduce(row_shape.begin(), row_shape.end(), 1, std::multiplies());
}

/// Returns this rank's contribution to the checksum.
Hash write_own_rows(File& file, Index offset, const RowSource& source) {
  const int width = width_of(source.row_shape);
  Hash sum = 0;
  for_each_piece(source.own, width, [&](Range piece, std::span<double> values) {
    const Index first = Index{piece.first} * width;
    source.get(piece, values);
    sum += checksum(first, std::as_bytes(values));
    file.write_at(offset + first * Index{sizeof(double)}, std::as_bytes(values));
  });
  return sum;
}

}  // namespace

void create_rows(const hdf5::File& file, const std::vector<RowSource>& sources) {
  for (const RowSource& source : sources) {
    std::vector<hsize_t> shape{static_cast<hsize_t>(source.count)};
    shape.insert(shape.end(), source.row_shape.begin(), source.row_shape.end());
    file.create_doubles(source.path, shape).set("checksum", Hash{0});
  }
}

void write_rows(const Communicator& ranks, const Path& path,
                const std::vector<RowSource>& sources) {
  if (sources.empty()) return;
  std::vector<double> offsets(sources.size());
  ranks.on_root([&] {
    const hdf5::File file = hdf5::File::open_to_read(path);
    std::ranges::transform(sources, offsets.begin(), [&](const RowSource& source) {
      return static_cast<double>(file.dataset(source.path).offset());
    });
  });
  ranks.broadcast(offsets);

  std::vector<Hash> checksums(sources.size());
  ranks.together([&] {
    File file(path, O_WRONLY);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      checksums[i] = write_own_rows(file, static_cast<Index>(offsets[i]), sources[i]);
    }
    file.sync();
  });
  for (Hash& sum : checksums) sum = ranks.sum(sum);

  ranks.on_root([&] {
    hdf5::File file = hdf5::File::open_to_write(path);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      file.dataset(sources[i].path).set("checksum", checksums[i]);
    }
    file.close();
    File(path, O_WRONLY).sync();
  });
}

RowChecksum RowChecksum::read(const Communicator& ranks, const hdf5::Dataset& dataset) {
  const std::vector<hsize_t> extent = dataset.extent();
  std::vector<Range> block;
  int width = 1;
  for (const hsize_t size : extent) {
    if (!block.empty()) width *= static_cast<int>(size);
    block.push_back({0, static_cast<int>(size)});
  }
  Hash sum = 0;
  const Range share = Split::of(block.at(0).count, ranks.size()).range(ranks.rank());
  for_each_piece(share, width, [&](Range piece, std::span<double> values) {
    block.front() = piece;
    dataset.read(block, values);
    sum += checksum(Index{piece.first} * width, std::as_bytes(values));
  });
  return {sum, dataset.number<Hash>("checksum")};
}

}  // namespace whorl::shared_file
