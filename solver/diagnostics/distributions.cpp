// Computes the one-point statistics and the PDFs. Each quantity is transformed to real space twice:
// first to find its range and mean, and then for the central moments or the histogram.
#include <algorithm>
#include <cmath>

#include "solver/diagnostics/real_field_groups.hpp"
#include "solver/diagnostics/tables.hpp"

namespace whorl {
namespace {

struct RangeAndMean {
  double least, most, mean;

  bool is_constant() const { return least == most; }
};

/// Measures all the quantities of one RealFieldGroup. The constructor finds their ranges and means.
template <class Real>
class Distributions {
 public:
  Distributions(DiagnosticsContext<Real>& context, const VisibleField& field)
      : context_(context), group_(real_fields_of(context, field)) {
    BoxReduction extremes = context.row_reduction(count());
    BoxReduction sums = context.row_reduction(count());
    sweep([&](const RealChunk<Real>& chunk, int i) {
      extremes.add(BinnedKernel(Extremes<Real>{context.along_rows(chunk, i, i)}));
      sums.add(BinnedKernel(Moments<Real>{context.along_rows(chunk, i, i), 0}));
    });
    const Totals ends = extremes.totals(context.ranks);
    const Totals totals = sums.totals(context.ranks);
    for (int i = 0; i < count(); ++i) {
      ranges_.push_back({0 - ends[0][i], ends[1][i], totals[0][i] / points_});
    }
  }

  void add_statistics(Columns& table) const {
    BoxReduction sums = context_.row_reduction(count());
    sweep([&](const RealChunk<Real>& chunk, int i) {
      sums.add(BinnedKernel(Moments<Real>{context_.along_rows(chunk, i, i), ranges_[i].mean}));
    });
    const Totals totals = sums.totals(context_.ranks);
    for (int i = 0; i < count(); ++i) {
      if (!is_reported(i)) continue;
      const std::string& name = group_.quantities[i];
      const RangeAndMean& range = ranges_[i];
      const double deviation = range.is_constant() ? 0 : std::sqrt(totals[1][i] / points_);
      table.add(name + "_min", range.least);
      table.add(name + "_max", range.most);
      table.add(name + "_mean", range.mean);
      table.add(name + "_std", deviation);
      table.add(name + "_skewness", totals[2][i] / points_ / power(deviation, 3));
      table.add(name + "_flatness", totals[3][i] / points_ / power(deviation, 4));
    }
  }

  void add_pdfs(int bins, Columns& table) const {
    const auto width = [&](int i) { return (ranges_[i].most - ranges_[i].least) / bins; };
    BoxReduction counts = context_.point_reduction(count() * bins);
    sweep([&](const RealChunk<Real>& chunk, int i) {
      const EqualBins equal{bins, ranges_[i].least, ranges_[i].most, 1 / width(i)};
      counts.add(BinnedKernel(PdfBins<Real>{context_.along_rows(chunk, i, i * bins), equal}));
    });
    const std::vector<double> all = counts.totals(context_.ranks).front();
    for (int i = 0; i < count(); ++i) {
      if (!is_reported(i)) continue;
      std::vector<double> centres(bins);
      std::vector<double> densities(bins);
      for (int bin = 0; bin < bins; ++bin) {
        centres[bin] = ranges_[i].least + (bin + 0.5) * width(i);
        densities[bin] = all[Index{i} * bins + bin] / points_ / width(i);
      }
      table.add(group_.quantities[i], centres);
      table.add(group_.quantities[i] + "_density", densities);
    }
  }

 private:
  int count() const { return static_cast<int>(group_.quantities.size()); }

  bool is_reported(int i) const {
    return group_.quantities[i] != "dissipation" || context_.equations.has_dissipation();
  }

  template <class Visit>
  void sweep(const Visit& visit) const {
    group_.sweep(context_.real_space(), [&](const RealChunk<Real>& chunk) {
      for (int i = 0; i < count(); ++i) visit(chunk, i);
    });
  }

  DiagnosticsContext<Real>& context_;
  RealFieldGroup<Real> group_;
  double points_ = static_cast<double>(context_.grid.points());
  std::vector<RangeAndMean> ranges_;
};

/// Returns one visible field for each RealFieldGroup. The dissipation is already in the group of
/// `q`. The pressure is left out, because it costs more than all the others.
std::vector<VisibleField> one_field_per_group(const EquationDescription& equations) {
  std::vector<VisibleField> fields = visible_fields(equations);
  std::erase_if(fields, [](const VisibleField& field) {
    return field.name == "pressure" || field.name == "dissipation";
  });
  return fields;
}

/// Returns the skewness and flatness of the longitudinal derivatives du_i/dx_i, with the values of
/// all active axes pooled into one sample.
Columns pooled_derivatives(const Grid& grid, const Columns& table) {
  Vec3<double> moments{};  // the second, third and fourth central moments
  double axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cut()[axis] == 0) continue;
    ++axes;
    const char letter = "xyz"[axis];
    const std::string name{'d', 'u', letter, '_', 'd', letter};
    const double deviation = table[name + "_std"];
    if (deviation == 0) continue;
    moments =
        moments + Vec3<double>{power(deviation, 2), power(deviation, 3) * table[name + "_skewness"],
                               power(deviation, 4) * table[name + "_flatness"]};
  }
  moments = 1 / axes * moments;
  Columns pooled;
  pooled.add("skewness", moments[1] / std::pow(moments[0], 1.5));
  pooled.add("flatness", moments[2] / power(moments[0], 2));
  return pooled;
}

}  // namespace

template <class Real>
Columns statistics(DiagnosticsContext<Real>& context) {
  Columns table;
  for (const VisibleField& field : one_field_per_group(context.equations)) {
    Distributions<Real>(context, field).add_statistics(table);
  }
  if (!context.equations.has_velocity()) return table;
  return join(pooled_derivatives(context.grid, table), table);
}

template <class Real>
Columns pdfs(DiagnosticsContext<Real>& context, int bins) {
  Columns table;
  table.add("bin", multiples(bins));
  for (const VisibleField& field : one_field_per_group(context.equations)) {
    Distributions<Real>(context, field).add_pdfs(bins, table);
  }
  return table;
}

template Columns statistics(DiagnosticsContext<float>&);
template Columns statistics(DiagnosticsContext<double>&);
template Columns pdfs(DiagnosticsContext<float>&, int);
template Columns pdfs(DiagnosticsContext<double>&, int);

}  // namespace whorl
