#include "io/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/decomposition.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/real_fields.hpp"

namespace whorl {
namespace {

/// Its range keeps the squares of the largest and the smallest doubles finite, and above zero.
using Wide = long double;

Wide square(Complex<double> z) { return Wide{z.re} * z.re + Wide{z.im} * z.im; }

/// Numbers of all ranks, brought within the range of a double by one power of two.
class CommonScale {
 public:
  CommonScale(const Communicator& ranks, Wide mine)
      : exponent_(static_cast<int>(ranks.max(
            std::isnormal(mine) ? std::ilogb(mine) : std::numeric_limits<Wide>::min_exponent))),
        mine_(static_cast<double>(std::scalbn(mine, -exponent_))) {}

  double mine() const { return mine_; }
  Wide restored(double scaled) const { return std::scalbn(Wide{scaled}, exponent_); }

 private:
  int exponent_;
  double mine_;
};

Wide sum_over(const Communicator& ranks, Wide value) {
  const CommonScale scale(ranks, value);
  return scale.restored(ranks.sum(scale.mine()));
}

/// The largest value, which is one that is not a number if there is any, and whether this rank has
/// it.
std::pair<Wide, bool> largest_over(const Communicator& ranks, Wide value) {
  if (ranks.any(std::isnan(value))) return {NAN, std::isnan(value)};
  const CommonScale scale(ranks, value);
  const double largest = ranks.max(scale.mine());
  return {scale.restored(largest), scale.mine() == largest};
}

/// A rank's running sums of one field.
class Tally {
 public:
  void add(const std::string& component, Vec3<int> place, double weight, Complex<double> a,
           Complex<double> b) {
    const Wide error = square(a - b);
    error_ += weight * error;
    norm_a_ += weight * square(a);
    norm_b_ += weight * square(b);
    peak_ = std::max({peak_, square(a), square(b)});
    if (error <= peak_error_ || std::isnan(peak_error_)) return;
    peak_error_ = error;
    component_ = component;
    place_ = place;
  }

  FieldError result(const Communicator& ranks, const std::string& field, const char* places) const {
    const auto ratio = [](Wide error, Wide whole) {
      return error == 0 ? 0 : static_cast<double>(std::sqrt(error / whole));
    };
    const Wide error = sum_over(ranks, error_);
    const Wide norm_a = sum_over(ranks, norm_a_);
    const Wide norm_b = sum_over(ranks, norm_b_);
    const Wide peak = largest_over(ranks, peak_).first;
    const auto [peak_error, is_here] = largest_over(ranks, peak_error_);
    const std::string where =
        is_here && !component_.empty()
            ? fmt::format("{} at {} ({})", component_, places, fmt::join(place_, ", "))
            : "";
    return {field, ratio(error, std::max(norm_a, norm_b)), ratio(peak_error, peak),
            ranks.first_text(where)};
  }

 private:
  Wide error_ = 0, norm_a_ = 0, norm_b_ = 0;
  Wide peak_error_ = 0, peak_ = 0;
  std::string component_;
  Vec3<int> place_{};
};

/// Checks that both files have the same components, and lets `visit(component, tally)` add each up.
template <class Visit>
std::vector<FieldError> tally_fields(const Communicator& ranks, std::vector<std::string> a,
                                     std::vector<std::string> b, const char* places,
                                     const Visit& visit) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  if (a.empty() && b.empty()) throw BadInput("neither holds a field");
  if (a != b) {
    throw BadInput("one holds the fields [{}], and the other [{}]", fmt::join(a, " "),
                   fmt::join(b, " "));
  }

  std::vector<FieldError> errors;
  for (const auto& [field, components] : fields_among(a)) {
    Tally tally;
    for (const std::string& component : components) {
      ranks.together([&] { visit(component, tally); });
    }
    errors.push_back(tally.result(ranks, field, places));
  }
  return errors;
}

void check_boxes(const Vec3<double>& a, const Vec3<double>& b) {
  if (!is_same_box(a, b)) {
    throw BadInput("their boxes differ: {} and {}", fmt::join(a, " x "), fmt::join(b, " x "));
  }
}

Comparison compare_opened(const Communicator& ranks, Checkpoint a, Checkpoint b) {
  const CheckpointHeader& first = a.header();
  const CheckpointHeader& second = b.header();
  check_boxes(first.grid.length, second.grid.length);
  Grid both;
  for (int axis = 0; axis < 3; ++axis) {
    both.n[axis] = std::max(first.grid.n[axis], second.grid.n[axis]);
  }
  const Layout layout = make_layout(both, {}, 0, Precision::float64, 1);

  std::vector<Complex<double>> values;
  std::vector<Complex<double>> others;
  const auto visit = [&](const std::string& component, Tally& tally) {
    for_each_dealt(ranks, pieces_of(layout), [&](Piece piece) {
      const ModeBlock block = ModeBlock::of(layout, piece, values);
      a.get(component, block);
      b.get(component, block.twin(others));
      auto other = others.begin();
      block.for_each([&](Vec3<int> m, Complex<double> value) {
        tally.add(component, m, multiplicity(m), value, *other++);
      });
    });
  };
  Comparison comparison{tally_fields(ranks, first.components, second.components, "mode", visit),
                        first.time, second.time, std::min(first.precision, second.precision), ""};
  try {
    a.verify(ranks);
    b.verify(ranks);
  } catch (const DamagedFile& damage) {
    comparison.damage = damage.what();
  }
  return comparison;
}

Comparison compare_opened(const Communicator& ranks, const RealFields& a, const RealFields& b) {
  if (a.length() && b.length()) check_boxes(*a.length(), *b.length());
  if (a.corner() && b.corner() && a.corner() != b.corner()) {
    throw BadInput("they are slices of different planes");
  }
  const auto visit = [&](const std::string& component, Tally& tally) {
    const Vec3<int> n = a.n(component);
    if (n != b.n(component)) {
      throw BadInput("{} has {} points in one, and {} in the other", component, dimensions(n),
                     dimensions(b.n(component)));
    }
    std::vector<double> first;
    std::vector<double> second;
    for_each_dealt(ranks, Pieces({{0, n[2]}, {0, n[1]}}, n[0] * sizeof(double)), [&](Piece piece) {
      first.resize(piece.row_count() * n[0]);
      second.resize(first.size());
      a.read(component, piece.planes, piece.rows, first);
      b.read(component, piece.planes, piece.rows, second);
      std::size_t i = 0;
      for (int z = piece.planes.first; z < piece.planes.end(); ++z) {
        for (int y = piece.rows.first; y < piece.rows.end(); ++y) {
          for (int x = 0; x < n[0]; ++x, ++i) {
            tally.add(component, {x, y, z}, 1, {first[i], 0}, {second[i], 0});
          }
        }
      }
    });
  };
  return {tally_fields(ranks, a.components(), b.components(), "point", visit), a.time(), b.time(),
          std::min(a.precision(), b.precision()), ""};
}

template <class Reader>
Comparison compare_as(const Communicator& ranks, const Path& a, const Path& b) {
  std::vector<Reader> files;
  ranks.together([&] { files = {Reader(a), Reader(b)}; });
  return compare_opened(ranks, files[0], files[1]);
}

}  // namespace

bool Comparison::times_agree() const {
  if (!time_a || !time_b) return time_a == time_b;
  return std::abs(*time_a - *time_b) <= usual_tolerance() * std::abs(*time_b);
}

double Comparison::worst() const {
  double largest = 0;
  for (const FieldError& error : errors) {
    if (std::isnan(error.l2) || error.l2 > largest) largest = error.l2;
  }
  return largest;
}

Comparison compare_files(const Path& a, const Path& b, const Communicator& ranks) {
  try {
    bool spectral = false;
    ranks.together([&] {
      spectral = is_checkpoint(a);
      if (spectral != is_checkpoint(b)) {
        throw BadInput("only {} is a checkpoint", (spectral ? a : b).string());
      }
    });
    return spectral ? compare_as<Checkpoint>(ranks, a, b) : compare_as<RealFields>(ranks, a, b);
  } catch (const Error& error) {
    throw BadInput("cannot compare {} with {}: {}", a.string(), b.string(), error.what());
  }
}

}  // namespace whorl
