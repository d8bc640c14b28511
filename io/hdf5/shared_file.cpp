// This file creates the files that all ranks write together, and computes their checksums.
#include "io/hdf5/shared_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/error.hpp"

namespace whorl::shared_file {
namespace {

// Without SIMD instructions, the checksum takes longer than writing the bytes does.
#if defined(__x86_64__) && defined(__GLIBC__)
[[gnu::target_clones("default", "avx2", "avx512f")]]
#endif
Hash sum_of_words(Hash first_word, const std::byte* words, std::size_t count) {
  Hash sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    Hash word = 0;
    std::memcpy(&word, words + i * sizeof(word), sizeof(word));
    sum += mix(word + golden_gamma * (first_word + i));
  }
  return sum;
}

}  // namespace

void write_whole(const Communicator& ranks, const Path& path,
                 const std::function<void(const Path& partial)>& write) {
  const Path partial = temporary_for(path);
  try {
    write(partial);
    ranks.on_root([&] { move_into_place(partial, path); });
  } catch (const Error&) {
    if (std::error_code ignored; ranks.is_root()) std::filesystem::remove(partial, ignored);
    throw;
  }
}

void lay_out(const Path& path, const std::function<void(const hdf5::File&)>& describe) {
  make_directories(path.parent_path());
  remove_file(path);  // ranks of a job that was killed may still have it open
  hdf5::File file = hdf5::File::create(path);
  describe(file);
  file.close();
  File(path, O_WRONLY).reserve();
}

Hash checksum(Hash first_word, std::span<const std::byte> bytes) {
  const std::size_t count = bytes.size() / sizeof(Hash);
  const Hash sum = sum_of_words(first_word, bytes.data(), count);
  if (bytes.size() == count * sizeof(Hash)) return sum;
  std::array<std::byte, sizeof(Hash)> last{};
  std::ranges::copy(bytes.subspan(count * sizeof(Hash)), last.begin());
  return sum + sum_of_words(first_word + count, last.data(), 1);
}

}  // namespace whorl::shared_file
