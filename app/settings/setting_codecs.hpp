// This file reads and writes the types of value that only one or two keys have.
#pragma once

#include "app/settings/settings.hpp"
#include "core/format.hpp"

namespace whorl {

/// The choice among `values`, each of which a deck calls by its `name_of`.
template <class T, std::size_t N>
Choice<T> named_choice(const std::array<T, N>& values) {
  Choice<T> choice;
  for (const T value : values) choice.options.emplace_back(name_of(value), value);
  return choice;
}

inline Choice<Precision> precisions() {
  return {{{"double", Precision::float64}, {"single", Precision::float32}}};
}

inline Choice<TransformPath> transform_paths() {
  return {{{"auto", TransformPath::automatic},
           {"fused", TransformPath::fused},
           {"callbacks", TransformPath::callbacks},
           {"plain", TransformPath::plain}}};
}

struct DeviceCodec {
  static std::string type() { return R"("auto", "cpu", "gpu", or "gpu:N" for GPU N of each node)"; }

  static DeviceRequest read(const Value& value) {
    const std::string word = read_word(value);
    if (word == "auto") return {};
    if (word == "cpu") return {DeviceRequest::Kind::cpu, {}};
    if (word == "gpu") return {DeviceRequest::Kind::gpu, {}};
    if (!word.starts_with("gpu:") || !is_position(word.substr(4))) throw Mismatch();
    return {DeviceRequest::Kind::gpu, std::stoi(word.substr(4))};
  }

  static Value write(const DeviceRequest& request) {
    if (request.index) return {fmt::format("gpu:{}", *request.index)};
    if (request.kind == DeviceRequest::Kind::automatic) return {std::string("auto")};
    return {std::string(request.kind == DeviceRequest::Kind::gpu ? "gpu" : "cpu")};
  }
};

struct RanksCodec {
  using Pair = Codec<Array<int, 2>>;

  static std::string type() { return R"("auto" or [p, q])"; }

  static std::optional<RankGrid> read(const Value& value) {
    if (read_word(value) == "auto") return std::nullopt;
    const auto [p, q] = Pair::read(value).items;
    if (p < 1 || q < 1) throw Mismatch("both must be at least 1");
    return RankGrid{p, q};
  }

  static Value write(const std::optional<RankGrid>& ranks) {
    return ranks ? Pair::write({ranks->p, ranks->q}) : Value{std::string("auto")};
  }
};

struct ThreadsCodec {
  static std::string type() {
    return fmt::format(R"("auto" or a count from 1 to {})", host::most_threads);
  }

  static std::optional<int> read(const Value& value) {
    if (read_word(value) == "auto") return std::nullopt;
    const int count = Codec<int>::read(value);
    if (count < 1 || count > host::most_threads) throw Mismatch();
    return count;
  }

  static Value write(std::optional<int> count) {
    return count ? Codec<int>::write(*count) : Value{std::string("auto")};
  }
};

template <>
struct Codec<Interval> {
  static std::string type() { return "a range [lo, hi]"; }

  static Interval read(const Value& value) {
    const auto [lo, hi] = Codec<Array<double, 2>>::read(value).items;
    if (lo < 0 || hi < lo) throw Mismatch("it needs 0 <= lo <= hi");
    return {lo, hi};
  }

  static Value write(Interval range) {
    return Codec<Array<double, 2>>::write({range.lo, range.hi});
  }
};

template <>
struct Codec<Axes> {
  static constexpr std::string_view letters = "xyz";

  static std::string type() { return R"(some of x, y and z, as "xy" or ["x", "y"])"; }

  static Axes read(const Value& value) {
    const auto* list = value.as<Value::List>();
    Axes axes;
    for (const Value& item : list != nullptr ? *list : Value::List{value}) {
      const std::string word = read_word(item);
      if (word.empty() || word.find_first_not_of(letters) != std::string::npos) throw Mismatch();
      for (const char letter : word) axes.bits |= 1U << letters.find(letter);
    }
    if (axes.bits == 0) throw Mismatch();
    return axes;
  }

  static Value write(Axes axes) {
    std::string word;
    for (int axis = 0; axis < 3; ++axis) {
      if (axes.has(axis)) word += letters[axis];
    }
    return {word};
  }
};

struct KeepCodec {
  static std::string type() { return R"(a count or "all")"; }

  static int read(const Value& value) {
    if (read_word(value) == "all") return OutputSettings::keep_all;
    const int count = Codec<int>::read(value);
    if (count < 0) throw Mismatch();
    return count;
  }

  static Value write(int count) {
    return count == OutputSettings::keep_all ? Value{std::string("all")} : Codec<int>::write(count);
  }
};

}  // namespace whorl
