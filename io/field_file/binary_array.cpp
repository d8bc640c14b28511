// This file reads blocks of a raw or a .npy file. The header of the latter is described in the
// documentation of numpy.lib.format.
#include "io/field_file/binary_array.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <sstream>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/pieces.hpp"

namespace whorl {
namespace {

template <class T>
double number_at(const std::byte* place, bool is_swapped) {
  std::array<std::byte, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), place, sizeof(T));
  if (is_swapped) std::ranges::reverse(bytes);
  return static_cast<double>(std::bit_cast<T>(bytes));
}

using NumberAt = double (*)(const std::byte*, bool);

NumberAt converter_for(NumberType type) {
  if (type.kind == 'f') return type.bytes == 4 ? number_at<float> : number_at<double>;
  constexpr std::array<NumberAt, 4> with_sign{number_at<std::int8_t>, number_at<std::int16_t>,
                                              number_at<std::int32_t>, number_at<std::int64_t>};
  constexpr std::array<NumberAt, 4> without{number_at<std::uint8_t>, number_at<std::uint16_t>,
                                            number_at<std::uint32_t>, number_at<std::uint64_t>};
  return (type.kind == 'i' ? with_sign : without).at(std::countr_zero(unsigned(type.bytes)));
}

struct BinaryLayout {
  std::vector<int> shape;  ///< as numpy gives it
  NumberType type;
  bool is_in_fortran_order = false;
  Index header_bytes = 0;

  /// Returns the expected file size, as a double because a mistyped shape may overflow any integer.
  double file_bytes() const {
    double bytes = type.bytes;
    for (const int size : shape) bytes *= size;
    return bytes + static_cast<double>(header_bytes);
  }
};

class BinaryArray final : public StoredArray {
 public:
  BinaryArray(const Path& path, const BinaryLayout& layout)
      : StoredArray(path.string()), file_(path, O_RDONLY), layout_(layout) {
    is_in_fortran_order_ = layout.is_in_fortran_order;
    precision_ = layout.type.bytes == 8 ? Precision::float64 : Precision::float32;
    for (const int size : layout.shape) dimensions_.push_back({size});
    if (is_in_fortran_order_) std::ranges::reverse(dimensions_);
    strides_.assign(dimensions_.size(), layout.type.bytes);
    for (auto i = std::ssize(strides_) - 1; i > 0; --i) {
      strides_[i - 1] = strides_[i] * dimensions_[i].size;
    }
  }

  /// Reads a block with one system call, gaps included, if the gaps are small. Otherwise it halves
  /// the block along its slowest index, and reads each half.
  void read(std::span<const Range> block, std::span<double> values) override {
    constexpr Index gap_per_value = 64;
    constexpr Index page = 4096;
    Index start = layout_.header_bytes;
    Index bytes = layout_.type.bytes;
    for (std::size_t i = 0; i < block.size(); ++i) {
      start += block[i].first * strides_[i];
      bytes += (block[i].count - 1) * strides_[i];
    }
    const Index worthwhile =
        std::min(gap_per_value * std::ssize(values), static_cast<Index>(piece_bytes()));
    if (bytes <= std::max(worthwhile, page)) {
      buffer_.resize(bytes);
      if (!file_.read_at(start, buffer_)) throw Failure("{} is truncated", label_);
      gather(block, buffer_.data(), values.data());
      return;
    }

    std::vector<Range> half(block.begin(), block.end());
    Range& slowest = *std::ranges::find_if(half, [](Range range) { return range.count > 1; });
    const Range whole = slowest;
    slowest.count /= 2;
    const std::size_t done = values.size() / whole.count * slowest.count;
    read(half, values.first(done));
    slowest = {slowest.end(), whole.count - slowest.count};
    read(half, values.subspan(done));
  }

 private:
  /// Converts the values of `block`, which covers the array's last indices, to doubles at `to`.
  /// Returns the position after the last value written.
  double* gather(std::span<const Range> block, const std::byte* from, double* to) const {
    const Index stride = strides_[strides_.size() - block.size()];
    for (int i = 0; i < block.front().count; ++i) {
      if (block.size() > 1) {
        to = gather(block.subspan(1), from + i * stride, to);
      } else {
        *to++ = convert_(from + i * stride, is_swapped_);
      }
    }
    return to;
  }

  File file_;
  BinaryLayout layout_;
  NumberAt convert_ = converter_for(layout_.type);
  bool is_swapped_ = layout_.type.is_big_endian != (std::endian::native == std::endian::big);
  std::vector<Index> strides_;  ///< in bytes
  std::vector<std::byte> buffer_;
};

constexpr const char* damaged_npy_header = "its .npy header is damaged";

/// The header is a Python dictionary. Returns the text from a key's value onwards.
std::string_view npy_entry(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw Failure("{}", damaged_npy_header);
  return trimmed(header.substr(colon + 1));
}

NumberType npy_type(std::string_view entry) {
  const bool is_quoted = entry.find_first_of("'\"") == 0;
  const std::string_view name = is_quoted ? entry.substr(1, entry.find(entry[0], 1) - 1) : "record";
  if (const auto type = NumberType::parse(name)) return *type;
  throw Failure("its type is {:.20}; save real values at the grid points, as float32 or float64",
                name);
}

std::vector<int> npy_shape(std::string_view entry) {
  if (!entry.starts_with('(')) throw Failure("{}", damaged_npy_header);
  std::istringstream sizes(std::string(entry.substr(1, entry.find(')') - 1)));
  std::vector<int> shape;
  for (std::string text; std::getline(sizes, text, ',') && !trimmed(text).empty();) {
    if (!(std::istringstream(text) >> shape.emplace_back())) {
      throw Failure("{}", damaged_npy_header);
    }
  }
  if (shape.empty() || std::ranges::min(shape) < 1) {
    throw Failure("its array has the shape ({}), so it cannot be a field", fmt::join(shape, ", "));
  }
  return shape;
}

BinaryLayout read_npy_header(const Path& path) {
  constexpr std::size_t longest = 1U << 17U;
  const std::string start = read_start(path, longest);
  // A file starts with the signature, two bytes of version, and the header's length. The length
  // takes 2 bytes in version 1 and 4 bytes in later versions.
  constexpr std::size_t length_at = npy_signature.size() + 2;
  if (start.size() < length_at + 4) throw Failure("it is truncated");
  const std::size_t header_at = length_at + (start[npy_signature.size()] == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = header_at; i > length_at; --i) {
    length = 256 * length + static_cast<unsigned char>(start[i - 1]);
  }
  if (header_at + length > start.size()) throw Failure("{}", damaged_npy_header);

  const std::string_view header = std::string_view(start).substr(header_at, length);
  const NumberType type = npy_type(npy_entry(header, "descr"));
  const std::string_view order = npy_entry(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) {
    throw Failure("{}", damaged_npy_header);
  }
  return {npy_shape(npy_entry(header, "shape")), type, order.starts_with("True"),
          static_cast<Index>(header_at + length)};
}

double size_of_file(const Path& path) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw Failure("cannot read {}: {}", path.string(), error.message());
  return static_cast<double>(bytes);
}

}  // namespace

std::unique_ptr<StoredArray> open_npy(const Path& path) {
  BinaryLayout layout;
  try {
    layout = read_npy_header(path);
  } catch (const Failure& failure) {
    throw Failure("cannot read {}: {}", path.string(), failure.what());
  }
  if (const double bytes = size_of_file(path); bytes != layout.file_bytes()) {
    throw Failure("{} {}: it has {:.0f} bytes, and its header describes {:.0f}", path.string(),
                  bytes < layout.file_bytes() ? "is truncated" : "holds more than one array", bytes,
                  layout.file_bytes());
  }
  return std::make_unique<BinaryArray>(path, layout);
}

std::unique_ptr<StoredArray> open_raw(const Path& path, const std::vector<int>& shape,
                                      NumberType type) {
  const BinaryLayout layout{shape, type};
  const double bytes = size_of_file(path);
  if (bytes == layout.file_bytes()) return std::make_unique<BinaryArray>(path, layout);

  const char* remedy = bytes < layout.file_bytes()
                           ? "it is truncated, or one of those keys is wrong"
                           : "it has a header, or one of those keys is wrong";
  if (bytes == layout.file_bytes() + 8) {
    remedy = "if the 8 extra bytes are Fortran's record markers, write it with access='stream'";
  }
  throw Failure(R"({} has {:.0f} bytes, and shape = [{}] with type = "{}" needs {:.0f}; {})",
                path.string(), bytes, fmt::join(shape, ", "), type.name(), layout.file_bytes(),
                remedy);
}

}  // namespace whorl
