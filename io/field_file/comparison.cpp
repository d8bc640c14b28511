// This file computes the L2 and maximum errors between two files, mode by mode for checkpoints and
// point by point for real fields. Particles are compared one by one.
#include "io/field_file/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/decomposition.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/field_file/file_format.hpp"
#include "io/field_file/pairing.hpp"
#include "io/snapshot/component_names.hpp"

namespace whorl {
namespace {

/// The range of long double keeps the square of any double from overflowing or underflowing.
using Wide = long double;

Wide square(Complex<double> z) { return Wide{z.re} * z.re + Wide{z.im} * z.im; }

/// Scales each rank's number by a common power of two, so that it fits in a double for MPI.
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

/// Returns the largest value over the ranks, or NaN if any value is NaN, and whether this rank
/// holds it.
std::pair<Wide, bool> largest_over(const Communicator& ranks, Wide value) {
  if (ranks.any(std::isnan(value))) return {NAN, std::isnan(value)};
  const CommonScale scale(ranks, value);
  const double largest = ranks.max(scale.mine());
  return {scale.restored(largest), scale.mine() == largest};
}

/// Accumulates one rank's part of the errors and norms of one field.
class ErrorSums {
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

  /// `places` says what a place is, and `numbers` how many of its numbers matter.
  FieldError result(const Communicator& ranks, const std::string& field, const char* places,
                    int numbers = 3) const {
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
            ? fmt::format("{} at {} ({})", component_, places,
                          fmt::join(place_.begin(), place_.begin() + numbers, ", "))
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

/// Returns the name of the array that has a set's velocity.
std::string velocity_of(const StoredSet& set) {
  return std::ranges::count(set.arrays, "velocity") > 0 ? "velocity" : "fluid_velocity";
}

/// Compares an array of a set in one file with an array of the same set in another.
FieldError compare_rows(const Communicator& ranks, const std::vector<Checkpoint>& files,
                        const std::string& set, const std::string& quantity,
                        const std::array<std::string, 2>& arrays) {
  const int count = files[0].header().particles.at(set).count;
  const Range share = Split::of(count, ranks.size()).range(ranks.rank());
  const std::array<std::string, 3> axes{"x", "y", "z"};
  ErrorSums sums;
  ranks.together([&] {
    files[0].get(set, arrays[0], share, [&](Range piece, std::span<const double> values) {
      files[1].get(set, arrays[1], piece, [&](Range rows, std::span<const double> others) {
        const std::span own = values.subspan(Index{3} * (rows.first - piece.first));
        for (std::size_t i = 0; i < others.size(); ++i) {
          const int number = rows.first + static_cast<int>(i / 3);
          sums.add(axes.at(i % 3), {number}, 1, {own[i], 0}, {others[i], 0});
        }
      });
    });
  });
  return sums.result(ranks, set + "." + quantity, "particle", 1);
}

void compare_particles(const Communicator& ranks, const std::vector<Checkpoint>& files,
                       Comparison& comparison) {
  const auto& in_a = files[0].header().particles;
  const auto& in_b = files[1].header().particles;
  for (const auto& [name, set] : in_a) {
    const auto other = in_b.find(name);
    if (other == in_b.end() || other->second.count != set.count) {
      comparison.unmatched_sets.push_back(name);
      continue;
    }
    comparison.errors.push_back(
        compare_rows(ranks, files, name, "position", {"position", "position"}));
    comparison.errors.push_back(compare_rows(ranks, files, name, "velocity",
                                             {velocity_of(set), velocity_of(other->second)}));
  }
  for (const auto& [name, set] : in_b) {
    if (!in_a.contains(name)) comparison.unmatched_sets.push_back(name);
  }
}

Comparison compare_checkpoints(const Communicator& ranks, const Path& path_a, const Path& path_b,
                               const std::optional<std::string>& only) {
  std::vector<Checkpoint> files;
  ranks.together([&] { files = {Checkpoint(path_a), Checkpoint(path_b)}; });
  Checkpoint& a = files[0];
  Checkpoint& b = files[1];
  const CheckpointHeader& first = a.header();
  const CheckpointHeader& second = b.header();
  require_same_box(first.grid.length, second.grid.length);
  if (std::abs(first.strain() - second.strain()) > 1e-9) {
    throw BadInput(
        "their boxes lean over by different strains, {:.9g} and {:.9g}; compare snapshots instead",
        first.strain(), second.strain());
  }
  Vec3<int> n{};
  Vec3<int> cut{};
  for (int axis = 0; axis < 3; ++axis) {
    n[axis] = std::max(first.grid.n[axis], second.grid.n[axis]);
    cut[axis] = std::max(first.grid.cut()[axis], second.grid.cut()[axis]);
  }
  const Layout layout = make_layout(n, cut, {}, 0, Precision::float64, 1);

  std::vector<Complex<double>> values;
  std::vector<Complex<double>> others;
  const auto visit = [&](const std::string& component, ErrorSums& sums) {
    for_each_dealt(ranks, pieces_of(layout), [&](Piece piece) {
      const ModeBlock block = ModeBlock::of(layout, piece, values);
      a.get(component, block);
      b.get(component, block.same_modes_in(others));
      auto other = others.begin();
      block.for_each([&](Vec3<int> m, Complex<double> value) {
        sums.add(component, m, multiplicity(m), value, *other++);
      });
    });
  };
  Comparison comparison{
      {}, first.time, second.time, std::min(first.precision, second.precision), ""};
  for (const auto& [field, components] :
       fields_in_both(first.components, second.components, only)) {
    ErrorSums sums;
    for (const std::string& component : components) {
      ranks.together([&] { visit(component, sums); });
    }
    comparison.errors.push_back(sums.result(ranks, field, "mode"));
  }
  if (!only) compare_particles(ranks, files, comparison);
  try {
    a.verify(ranks);
    b.verify(ranks);
  } catch (const DamagedFile& damage) {
    comparison.damage = damage.what();
  }
  return comparison;
}

/// Reads a piece of a component. If a 2D flow has no z component, that is read as zero.
void read_piece(const RealField& field, std::size_t component, Piece piece,
                std::vector<double>& values) {
  values.assign(piece.row_count() * field.n()[0], 0);
  if (component < field.components().size()) {
    field.components()[component].read(piece.planes, piece.rows, values);
  }
}

void add_point_errors(const Communicator& ranks, const FieldPair& pair, std::size_t component,
                      const std::string& name, ErrorSums& sums) {
  const Vec3<int> n = pair.a.n();
  std::vector<double> first;
  std::vector<double> second;
  for_each_dealt(ranks, Pieces({{0, n[2]}, {0, n[1]}}, n[0] * sizeof(double)), [&](Piece piece) {
    read_piece(pair.a, component, piece, first);
    read_piece(pair.b, component, piece, second);
    std::size_t i = 0;
    for (int z = piece.planes.first; z < piece.planes.end(); ++z) {
      for (int y = piece.rows.first; y < piece.rows.end(); ++y) {
        for (int x = 0; x < n[0]; ++x, ++i) {
          sums.add(name, {x, y, z}, 1, {first[i], 0}, {second[i], 0});
        }
      }
    }
  });
}

Comparison compare_real_fields(const Communicator& ranks, const FieldSource& a,
                               const FieldSource& b, const std::optional<std::string>& only) {
  std::optional<Pairing> pairing;
  ranks.together([&] { pairing.emplace(a, b, only); });
  Comparison comparison{{}, pairing->time_a(), pairing->time_b(), Precision::float64, ""};
  for (const auto& [field, names] : pairing->fields()) {
    std::optional<FieldPair> pair;
    ranks.together([&] { pair.emplace(pairing->open(names)); });
    ranks.on_root([&] {
      pair->a.verify();
      pair->b.verify();
    });
    ErrorSums sums;
    for (std::size_t i = 0; i < names.size(); ++i) {
      ranks.together([&] { add_point_errors(ranks, *pair, i, names[i], sums); });
    }
    comparison.errors.push_back(sums.result(ranks, field, "point"));
    comparison.precision =
        std::min({comparison.precision, pair->a.precision(), pair->b.precision()});
  }
  return comparison;
}

}  // namespace

bool Comparison::times_agree() const {
  if (!time_a || !time_b) return true;
  return std::abs(*time_a - *time_b) <= usual_tolerance() * std::abs(*time_b);
}

double Comparison::worst() const {
  double largest = 0;
  for (const FieldError& error : errors) {
    if (std::isnan(error.l2) || error.l2 > largest) largest = error.l2;
  }
  return largest;
}

Comparison compare_sources(const FieldSource& a, const FieldSource& b,
                           const std::optional<std::string>& field, const Communicator& ranks) {
  try {
    bool spectral = false;
    ranks.together([&] {
      spectral = format_of(a) == FileFormat::checkpoint;
      if (spectral != (format_of(b) == FileFormat::checkpoint)) {
        throw BadInput("only {} is a checkpoint; compare a snapshot of it instead",
                       (spectral ? a : b).files());
      }
    });
    return spectral ? compare_checkpoints(ranks, a.paths.front(), b.paths.front(), field)
                    : compare_real_fields(ranks, a, b, field);
  } catch (const Error& error) {
    throw BadInput("cannot compare {} with {}: {}", a.files(), b.files(), error.what());
  }
}

Comparison compare_files(const Path& a, const Path& b) {
  return compare_sources({{a}}, {{b}}, std::nullopt, Communicator::self());
}

}  // namespace whorl
