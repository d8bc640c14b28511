// Runs the kernels that release, move and measure a set of particles.
#include "solver/particles/particle_set.hpp"

#include <cmath>

namespace whorl {

std::vector<std::string> particle_arrays(const ParticleLaw& law) {
  std::vector<std::string> names{"position", "start", "fluid_velocity", "earlier_fluid_velocity",
                                 "acceleration"};
  if (!law.is_tracer()) names.emplace_back("velocity");
  return names;
}

ParticleSet::ParticleSet(Backend& backend, const Communicator& ranks, const Grid& grid,
                         const ModeTable& modes, ParticleLaw law, bool is_staged)
    : ranks_(ranks),
      modes_(modes),
      shear_(grid.shear),
      law_(std::move(law)),
      loops_(backend),
      interpolator_(backend, ranks, modes.layout(), {grid.n, grid.length, law_.spline_width},
                    is_staged) {
  for (const std::string& name : particle_arrays(law_)) {
    arrays_.try_emplace(name, backend, share_.count);
  }
}

Point* ParticleSet::array(const std::string& name) const {
  return arrays_.contains(name) ? arrays_.at(name).data() : nullptr;
}

ParticleArrays ParticleSet::kernel_arrays() const {
  return {array("position"), array("velocity"), array("fluid_velocity"),
          array("earlier_fluid_velocity"), array("acceleration")};
}

void ParticleSet::set(const std::string& name, const Point* from, Point constant) {
  if (arrays_.contains(name)) loops_.run(share_.count, SetPoints{array(name), from, constant});
}

void ParticleSet::locate(const Point* points) {
  located_ = points;
  interpolator_.begin(points, share_.count, modes_.map().strain);
}

const Point* ParticleSet::fluid_velocity() {
  Point* const values = interpolator_.finish();
  if (shear_ != 0) loops_.run(share_.count, AddMeanFlow{values, located_, shear_});
  return values;
}

/// A tracer's acceleration is known only after a step.
void ParticleSet::release(const Point* fluid) {
  forget_history(fluid);
  follow_fluid();
  set("start", array("position"));
  set("acceleration", nullptr, law_.is_tracer() ? std::nan("") * Point{} : law_.gravity);
}

void ParticleSet::forget_history(const Point* fluid) {
  set("fluid_velocity", fluid);
  history_ = {};
}

void ParticleSet::follow_fluid() { set("velocity", array("fluid_velocity")); }

void ParticleSet::predict(double dt) {
  weights_ = step_weights(law_, history_, dt);
  loops_.run(share_.count, PredictPositions{kernel_arrays(), weights_.predicted_displacement});
  locate(array("acceleration"));
}

void ParticleSet::correct(const Point* fluid) {
  history_ = weights_.next_history;
  const bool keeps_earlier = history_.spans_two_steps;
  Point* const replaced = array(keeps_earlier ? "fluid_velocity" : "earlier_fluid_velocity");
  loops_.run(share_.count,
             CorrectPositions{kernel_arrays(), weights_.displacement, weights_.velocity,
                              weights_.acceleration, fluid, replaced});
  if (!keeps_earlier) std::swap(arrays_.at("fluid_velocity"), arrays_.at("earlier_fluid_velocity"));
}

template <class Work>
std::vector<double> ParticleSet::mean(int own_count, int count, const Work& work) {
  std::vector<double> sums = loops_.sum(own_count, work);
  ranks_.sum(sums);
  for (double& sum : sums) sum /= count;
  return sums;
}

void ParticleSet::add_moments(const std::string& name, const Point* values, Columns& row) {
  const std::vector<double> means = mean(share_.count, law_.count, SumPowers{values, {}});
  const std::vector<double> central =
      mean(share_.count, law_.count, SumPowers{values, {means[0], means[1], means[2]}});
  for (int c = 0; c < 3; ++c) {
    const std::string prefix = name + "_" + "xyz"[c];
    const double deviation = std::sqrt(central[3 + c]);
    row.add(prefix + "_mean", means[c]);
    row.add(prefix + "_std", deviation);
    row.add(prefix + "_skewness", central[6 + c] / power(deviation, 3));
    row.add(prefix + "_flatness", central[9 + c] / power(deviation, 4));
  }
}

Columns ParticleSet::statistics(const Point* velocity) {
  Columns row;
  const Point* const position = array("position");
  const std::vector<double> moved =
      mean(share_.count, law_.count, SumSquaredDifferences{position, array("start"), 1});
  row.add("square_displacement", moved[0] + moved[1] + moved[2]);
  for (int c = 0; c < 3; ++c) row.add(std::string("square_displacement_") + "xyz"[c], moved[c]);
  add_moments("velocity", velocity, row);
  add_moments("acceleration", array("acceleration"), row);

  if (const double g = std::sqrt(dot(law_.gravity, law_.gravity)); g > 0) {
    const Point drift{row["velocity_x_mean"], row["velocity_y_mean"], row["velocity_z_mean"]};
    row.add("settling_speed", dot(drift, law_.gravity) / g);
  }
  if (law_.has_pairs) {
    const Point* const partner = share_.count > 0 ? position + 1 : position;
    const std::vector<double> apart =
        mean(share_.count / 2, law_.count / 2, SumSquaredDifferences{position, partner, 2});
    row.add("square_separation", apart[0] + apart[1] + apart[2]);
  }
  return row;
}

double particle_bytes(const ParticleLaw& law, const Layout& layout) {
  const int ranks = layout.z_split.parts * layout.y_split.parts;
  // A point goes to more than one rank if its spline crosses a boundary between them.
  double copies = 1;
  int most_copies = 1;
  for (const Split& split : {layout.z_split, layout.y_split}) {
    const int most = parts_in_reach(split, law.spline_width);
    copies *= std::min<double>(most, 1 + (law.spline_width - 1.0) / std::max(split.base, 1));
    most_copies *= most;
  }
  const auto kept = static_cast<double>(particle_arrays(law).size() * sizeof(Point));
  const auto places = static_cast<double>(ranks > 1 ? most_copies * sizeof(int) : 0);
  return law.share(0, ranks).count * (kept + places + copies * 2 * (sizeof(Point) + sizeof(int)));
}

}  // namespace whorl
