#include "io/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/decomposition.hpp"
#include "core/text.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/real_fields.hpp"

namespace whorl {
namespace {

/// Its range keeps the squares of the largest and the smallest doubles finite, and above zero.
using Wide = long double;

Wide square(Complex<double> z) { return Wide{z.re} * z.re + Wide{z.im} * z.im; }

/// The running sums of one field.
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

  FieldError result(const std::string& field, const char* places) const {
    const auto ratio = [](Wide error, Wide whole) {
      return error == 0 ? 0 : static_cast<double>(std::sqrt(error / whole));
    };
    return {field, ratio(error_, std::max(norm_a_, norm_b_)), ratio(peak_error_, peak_),
            component_.empty()
                ? ""
                : fmt::format("{} at {} ({})", component_, places, fmt::join(place_, ", "))};
  }

 private:
  Wide error_ = 0, norm_a_ = 0, norm_b_ = 0;
  Wide peak_error_ = 0, peak_ = 0;
  std::string component_;
  Vec3<int> place_{};
};

/// Checks that both files have the same components, and lets `visit(component, tally)` add each up.
template <class Visit>
std::vector<FieldError> tally_fields(std::vector<std::string> a, std::vector<std::string> b,
                                     const char* places, const Visit& visit) {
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
    for (const std::string& component : components) visit(component, tally);
    errors.push_back(tally.result(field, places));
  }
  return errors;
}

void check_boxes(const Vec3<double>& a, const Vec3<double>& b) {
  if (!is_same_box(a, b)) {
    throw BadInput("their boxes differ: {} and {}", fmt::join(a, " x "), fmt::join(b, " x "));
  }
}

Comparison compare_checkpoints(Checkpoint a, Checkpoint b) {
  const CheckpointHeader& first = a.header();
  const CheckpointHeader& second = b.header();
  check_boxes(first.grid.length, second.grid.length);
  Grid both;
  for (int axis = 0; axis < 3; ++axis) {
    both.n[axis] = std::max(first.grid.n[axis], second.grid.n[axis]);
  }
  const Layout layout = make_layout(both, {}, 0, Precision::float64, 1);

  std::vector<Complex<double>> others;
  const auto visit = [&](const std::string& component, Tally& tally) {
    for_each_block(layout, [&](const ModeBlock& block) {
      others.resize(block.values.size());
      a.get(component, block);
      b.get(component, {layout, block.planes, others});
      auto other = others.begin();
      block.for_each([&](Vec3<int> m, Complex<double> value) {
        tally.add(component, m, m[0] > 0 ? 2 : 1, value, *other++);
      });
    });
  };
  Comparison comparison{tally_fields(first.components, second.components, "mode", visit),
                        first.time, second.time, std::min(first.precision, second.precision), ""};
  try {
    a.verify(Communicator::self());
    b.verify(Communicator::self());
  } catch (const DamagedFile& damage) {
    comparison.damage = damage.what();
  }
  return comparison;
}

Comparison compare_real_fields(const RealFields& a, const RealFields& b) {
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
    std::vector<double> first(Index{n[0]} * n[1]);
    std::vector<double> second(first.size());
    for (int z = 0; z < n[2]; ++z) {
      a.read(component, {z, 1}, {0, n[1]}, first);
      b.read(component, {z, 1}, {0, n[1]}, second);
      for (Index i = 0; i < std::ssize(first); ++i) {
        tally.add(component, {static_cast<int>(i % n[0]), static_cast<int>(i / n[0]), z}, 1,
                  {first[i], 0}, {second[i], 0});
      }
    }
  };
  return {tally_fields(a.components(), b.components(), "point", visit), a.time(), b.time(),
          std::min(a.precision(), b.precision()), ""};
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

Comparison compare_files(const Path& a, const Path& b) {
  try {
    const bool spectral = is_checkpoint(a);
    if (spectral != is_checkpoint(b)) {
      throw BadInput("only {} is a checkpoint", (spectral ? a : b).string());
    }
    return spectral ? compare_checkpoints(Checkpoint(a), Checkpoint(b))
                    : compare_real_fields(RealFields(a), RealFields(b));
  } catch (const Error& error) {
    throw BadInput("cannot compare {} with {}: {}", a.string(), b.string(), error.what());
  }
}

}  // namespace whorl
