// Implements each kind of PointReduction with the kernels of the binned reductions.
#include "solver/diagnostics/point_reductions.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "solver/kernels/diagnostic_kernels.hpp"

namespace whorl {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double width_of(const EqualBins& bins) { return (bins.most - bins.least) / bins.count; }
double centre_of(const EqualBins& bins, int bin) {
  return bins.least + (bin + 0.5) * width_of(bins);
}

/// Finds the least and the greatest value of one field of the chunks, unless a range is given.
template <class Real>
class RangeFinder {
 public:
  RangeFinder(DiagnosticsContext<Real>& context, int field, const Binning& binning = {})
      : context_(context), field_(field), binning_(binning) {}

  bool is_needed() const { return !binning_.range; }
  void add(const RealChunk<Real>& chunk) {
    if (!is_needed()) return;
    extremes_.add(BinnedKernel(Extremes<Real>{context_.along_rows(chunk, field_, 0)}));
  }

  /// Collective. The ends are undefined if the field has no value anywhere.
  EqualBins bins() const {
    const Array<double, 2> ends = binning_.range ? *binning_.range : extremes();
    return {binning_.count, ends[0], ends[1], binning_.count / (ends[1] - ends[0])};
  }

 private:
  Array<double, 2> extremes() const {
    const Totals ends = extremes_.totals(context_.ranks);
    if (ends[1][0] == Largest::neutral) return {undefined, undefined};
    return {0 - ends[0][0], ends[1][0]};
  }

  DiagnosticsContext<Real>& context_;
  int field_;
  Binning binning_;
  BoxReduction extremes_ = context_.row_reduction(1);
};

template <class Real>
class FormulaStatistics final : public PointReduction<Real> {
 public:
  explicit FormulaStatistics(DiagnosticsContext<Real>& context) : context_(context) {}

  void add_in_first_sweep(const RealChunk<Real>& chunk) override {
    finder_.add(chunk);
    sums_.add(BinnedKernel(Moments<Real>{context_.along_rows(chunk, 0, 0), 0}));
  }
  void begin_second_sweep() override {
    const Totals sums = sums_.totals(context_.ranks);
    count_ = sums[4][0];
    range_ = finder_.bins();
    mean_ = range_.least == range_.most ? range_.least : sums[0][0] / count_;
  }
  void add_in_second_sweep(const RealChunk<Real>& chunk) override {
    moments_.add(BinnedKernel(Moments<Real>{context_.along_rows(chunk, 0, 0), mean_}));
  }

  Measured result() const override {
    const Totals moments = moments_.totals(context_.ranks);
    const double deviation = std::sqrt(moments[1][0] / count_);
    Columns row;
    row.add("mean", mean_);
    row.add("std", deviation);
    row.add("min", range_.least);
    row.add("max", range_.most);
    row.add("skewness", moments[2][0] / count_ / power(deviation, 3));
    row.add("flatness", moments[3][0] / count_ / power(deviation, 4));
    return {row, static_cast<double>(context_.grid.points()) - count_};
  }

 private:
  DiagnosticsContext<Real>& context_;
  RangeFinder<Real> finder_{context_, 0};
  BoxReduction sums_ = context_.row_reduction(1), moments_ = context_.row_reduction(1);
  EqualBins range_{};
  double count_ = 0, mean_ = 0;
};

template <class Real>
class FormulaProfile final : public PointReduction<Real> {
 public:
  FormulaProfile(DiagnosticsContext<Real>& context, int axis) : context_(context), axis_(axis) {}

  void add_in_first_sweep(const RealChunk<Real>& chunk) override { add_in_second_sweep(chunk); }
  void begin_second_sweep() override {
    const Totals sums = sums_.totals(context_.ranks);
    for (int i = 0; i < planes_; ++i) means_.push_back(sums[0][i] / sums[2][i]);
    centres_.upload(means_);
    sums_.clear();
  }
  void add_in_second_sweep(const RealChunk<Real>& chunk) override {
    sums_.add(BinnedKernel(SumByPlane<Real>{chunk, axis_, centres_.data()}));
  }

  Measured result() const override {
    const Totals sums = sums_.totals(context_.ranks);
    std::vector<double> deviations(planes_);
    for (int i = 0; i < planes_; ++i) deviations[i] = std::sqrt(sums[1][i] / sums[2][i]);
    Columns rows;
    rows.add({"xyz"[axis_]}, multiples(planes_, context_.grid.length[axis_] / planes_));
    rows.add("mean", means_);
    rows.add("std", deviations);
    return {rows, static_cast<double>(context_.grid.points()) - sum_of(sums[2])};
  }

 private:
  DiagnosticsContext<Real>& context_;
  int axis_;
  int planes_ = context_.grid.n[axis_];
  Buffer<double> centres_{context_.backend, planes_};
  BoxReduction sums_ = context_.point_reduction(planes_);
  std::vector<double> means_;
};

/// A PDF is treated as the joint PDF of a field with itself, with a single bin for the second.
template <class Real>
class FormulaPdf final : public PointReduction<Real> {
 public:
  FormulaPdf(DiagnosticsContext<Real>& context, const Diagnostic& diagnostic)
      : context_(context),
        is_joint_(diagnostic.kind == Diagnostic::Kind::joint_pdf),
        first_finder_(context, 0, diagnostic.bins),
        second_finder_(context, 1, is_joint_ ? diagnostic.with_bins : Binning{1, all_values}),
        counts_(context.point_reduction(
            diagnostic.bins.count * (is_joint_ ? diagnostic.with_bins.count : 1) + 1)) {}

  bool needs_first_sweep() const override {
    return first_finder_.is_needed() || second_finder_.is_needed();
  }
  void add_in_first_sweep(const RealChunk<Real>& chunk) override {
    first_finder_.add(chunk);
    second_finder_.add(chunk);
  }
  void begin_second_sweep() override {
    first_ = first_finder_.bins();
    second_ = second_finder_.bins();
  }
  void add_in_second_sweep(const RealChunk<Real>& chunk) override {
    counts_.add(BinnedKernel(CountPairs<Real>{chunk, is_joint_ ? 1 : 0, first_, second_}));
  }

  Measured result() const override {
    const std::vector<double> counts = counts_.totals(context_.ranks).front();
    const double total = sum_of(counts);
    const double area = width_of(first_) * (is_joint_ ? width_of(second_) : 1);
    std::vector<double> values;
    std::vector<double> with_values;
    std::vector<double> densities;
    for (int bin = 0; bin < first_.count * second_.count; ++bin) {
      values.push_back(centre_of(first_, bin / second_.count));
      with_values.push_back(centre_of(second_, bin % second_.count));
      densities.push_back(counts[bin] / total / area);
    }
    Columns rows;
    rows.add("value", values);
    if (is_joint_) rows.add("with_value", with_values);
    rows.add("density", densities);
    return {rows, static_cast<double>(context_.grid.points()) - total};
  }

 private:
  static constexpr Array<double, 2> all_values{Largest::neutral, -Largest::neutral};

  DiagnosticsContext<Real>& context_;
  bool is_joint_;
  RangeFinder<Real> first_finder_, second_finder_;
  BoxReduction counts_;
  EqualBins first_{}, second_{};
};

template <class Real>
class ConditionalMean final : public PointReduction<Real> {
 public:
  ConditionalMean(DiagnosticsContext<Real>& context, const Binning& binning)
      : context_(context),
        finder_(context, 1, binning),
        sums_(context.point_reduction(binning.count + 1)) {}

  bool needs_first_sweep() const override { return finder_.is_needed(); }
  void add_in_first_sweep(const RealChunk<Real>& chunk) override { finder_.add(chunk); }
  void begin_second_sweep() override { bins_ = finder_.bins(); }
  void add_in_second_sweep(const RealChunk<Real>& chunk) override {
    sums_.add(BinnedKernel(SumByCondition<Real>{chunk, bins_}));
  }

  Measured result() const override {
    const Totals sums = sums_.totals(context_.ranks);
    Columns rows{{"given", "mean", "count"}, {{}, {}, {}}};
    for (int bin = 0; bin < bins_.count; ++bin) {
      rows.values[0].push_back(centre_of(bins_, bin));
      rows.values[1].push_back(sums[0][bin] / sums[1][bin]);
      rows.values[2].push_back(sums[1][bin]);
    }
    return {rows, static_cast<double>(context_.grid.points()) - sum_of(sums[1])};
  }

 private:
  DiagnosticsContext<Real>& context_;
  RangeFinder<Real> finder_;
  BoxReduction sums_;
  EqualBins bins_{};
};

}  // namespace

template <class Real>
std::unique_ptr<PointReduction<Real>> make_point_reduction(DiagnosticsContext<Real>& context,
                                                           const Diagnostic& diagnostic) {
  switch (diagnostic.kind) {
    case Diagnostic::Kind::statistics:
      return std::make_unique<FormulaStatistics<Real>>(context);
    case Diagnostic::Kind::profile:
      return std::make_unique<FormulaProfile<Real>>(context, diagnostic.axis);
    case Diagnostic::Kind::pdf:
    case Diagnostic::Kind::joint_pdf:
      return std::make_unique<FormulaPdf<Real>>(context, diagnostic);
    case Diagnostic::Kind::conditional:
      return std::make_unique<ConditionalMean<Real>>(context, diagnostic.bins);
    default:
      throw Failure("this kind of diagnostic is no reduction over the grid points");
  }
}

template std::unique_ptr<PointReduction<float>> make_point_reduction(DiagnosticsContext<float>&,
                                                                     const Diagnostic&);
template std::unique_ptr<PointReduction<double>> make_point_reduction(DiagnosticsContext<double>&,
                                                                      const Diagnostic&);

}  // namespace whorl
