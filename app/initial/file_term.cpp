#include <algorithm>
#include <cmath>
#include <set>

#include "app/initial/terms.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/real_fields.hpp"
#include "solver/resampler.hpp"

namespace whorl {
namespace {

Truncated add_checkpoint(const Target& target, const FileField& term) {
  const Checkpoint file = Checkpoint::open_sound(target.ranks, term.path);
  Truncated energy;
  for (int i = 0; i < std::ssize(target.components); ++i) {
    const std::string& component = target.components[i];
    energy.sampled += term.amplitude * term.amplitude * file.energy(component);
    energy.retained += target.add_modes(i, [&](const ModeBlock& block) {
      file.get(target.ranks, component, block);
      for (Complex<double>& value : block.values) value = term.amplitude * value;
    });
  }
  return energy;
}

/// Where z is not a file's slowest index, a plane lies scattered all through it. So several are
/// read at a time, as long as the same rows are asked for.
class ReadAhead {
 public:
  ReadAhead(const RealFields& file, AxisOrder order)
      : file_(file), most_points_(order[0] == 2 ? 0 : Index{1} << 23) {}

  void read(const std::string& component, Range z, Range y, std::span<double> values) {
    const Vec3<int> n = file_.n(component);
    const Index plane = Index{n[0]} * y.count;
    if (component != component_ || y.first != rows_.first || y.count != rows_.count) {
      component_ = component;
      rows_ = y;
      held_ = {};
      return file_.read(component, z, y, values);
    }
    if (overlap(z, held_).count < z.count) {
      const auto planes = static_cast<int>(std::min<Index>(most_points_ / plane, n[2] - z.first));
      if (planes <= z.count) return file_.read(component, z, y, values);
      held_ = {z.first, planes};
      values_.resize(plane * planes);
      file_.read(component, held_, y, values_);
    }
    std::copy_n(values_.begin() + plane * (z.first - held_.first), values.size(), values.begin());
  }

  const Path& path() const { return file_.path(); }

 private:
  const RealFields& file_;
  Index most_points_;
  std::string component_;
  Range held_{}, rows_{};
  std::vector<double> values_;
};

/// It notes a fault rather than throwing, because the other ranks are in the midst of a transform.
PointSource source_for(ReadAhead& file, const std::string& component, double amplitude,
                       std::string& fault) {
  return [&file, &fault, component, amplitude](Range z, Range y, std::span<double> values) {
    if (!fault.empty()) return;
    try {
      file.read(component, z, y, values);
    } catch (const Failure& failure) {
      fault = failure.what();
      return;
    }
    for (double& value : values) value *= amplitude;
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
      fault = fmt::format("{} in {} is not finite everywhere", component, file.path().string());
    }
  };
}

/// One of whorl's own files says where its corner is.
bool lacks_order(const FileField& term, const RealFields& file) {
  return !term.axes && !file.corner();
}

/// A plane flow may do without its z component.
std::vector<std::string> wanted_of(const RealFields& file, const Grid& grid,
                                   std::vector<std::string> components) {
  const std::vector<std::string> present = file.components();
  if (grid.n[2] == 1 && components.size() == 3 && std::ranges::count(present, components[2]) == 0) {
    components.pop_back();
  }
  return components;
}

Truncated add_real_fields(const Target& target, const FileField& term) {
  std::optional<RealFields> file;
  target.ranks.together([&] { file.emplace(term.path, term.order()); });
  ReadAhead reader(*file, term.order());
  std::string fault;
  std::vector<PointSource> sources;
  for (const std::string& component : wanted_of(*file, target.grid, target.components)) {
    sources.push_back(source_for(reader, component, term.amplitude, fault));
  }

  Truncated energy;
  if (const Vec3<int> n = file->n(target.components.front()); n == target.grid.n) {
    energy = target.solver.add_samples(target.first_component, sources);
  } else {
    Resampler resampler(target.ranks, n, target.solver.state().layout());
    for (int i = 0; i < std::ssize(sources); ++i) {
      energy.sampled += resampler.transform(sources[i]);
      energy.retained += target.add_modes(i, [&](const ModeBlock& block) { resampler.get(block); });
    }
  }
  if (fault = target.ranks.first_text(fault); !fault.empty()) throw Failure("{}", fault);
  return energy;
}

void check_has(const Path& path, const std::vector<std::string>& present,
               const std::vector<std::string>& wanted, const char* kind,
               std::vector<std::string> others = {}) {
  others.insert(others.begin(), present.begin(), present.end());
  for (const std::string& component : wanted) {
    if (std::ranges::count(present, component) > 0) continue;
    throw Failure("{} has no {} {}; it has {}", path.string(), kind, component,
                  others.empty() ? "none" : listed(others, "and"));
  }
}

/// A file may have any resolution, but one that is the grid's in another order is more likely a
/// slip.
void check_order(const Path& path, Vec3<int> found, Vec3<int> grid) {
  const auto is_like = [&](Vec3<int> n) {
    std::set<double> scales;
    for (int axis = 0; axis < 3; ++axis) {
      if (n[axis] > 1 || grid[axis] > 1) scales.insert(1.0 * n[axis] / grid[axis]);
    }
    return scales.size() <= 1;
  };
  if (is_like(found)) return;
  for (const auto& [name, order] : FileField::orders().options) {
    Vec3<int> n{};
    for (int i = 0; i < 3; ++i) n[order[i]] = found[2 - i];
    if (!is_like(n)) continue;
    throw Failure(
        "the arrays in {} have the shape ({}, {}, {}), which suits a {} grid only in another order "
        "than [z][y][x]; say what it is, as with axes = \"{}\", or confirm it with axes = \"zyx\"",
        path.string(), found[2], found[1], found[0], dimensions(grid), name);
  }
}

}  // namespace

std::optional<Vec3<int>> grid_of(const FileField& term, const std::string& component) {
  if (is_checkpoint(term.path)) return std::nullopt;
  return RealFields(term.path, term.order()).n(component);
}

bool is_of_unknown_order(const FileField& term) {
  return !is_checkpoint(term.path) && lacks_order(term, RealFields(term.path));
}

void check_file(const FileField& term, const Grid& grid,
                const std::vector<std::string>& components) {
  try {
    if (is_checkpoint(term.path)) {
      check_has(term.path, Checkpoint(term.path).header().components, components, "field");
      if (term.axes) {
        throw Failure("{} is a checkpoint, to which `axes` does not apply", term.path.string());
      }
      return;
    }
    const RealFields file(term.path, term.order());
    const std::vector<std::string> wanted = wanted_of(file, grid, components);
    check_has(term.path, file.components(), wanted, "real [z][y][x] dataset", file.others());
    for (const std::string& component : wanted) {
      if (file.n(component) == file.n(components.front())) continue;
      throw Failure("{} and {} in {} differ in shape", components.front(), component,
                    term.path.string());
    }
    if (lacks_order(term, file)) check_order(term.path, file.n(components.front()), grid.n);
  } catch (const Failure& failure) {
    throw BadInput("{}", failure.what());
  }
}

Truncated add_term(const Target& target, const FileField& term) {
  try {
    bool is_spectral = false;
    target.ranks.together([&] {
      check_file(term, target.grid, target.components);
      is_spectral = is_checkpoint(term.path);
    });
    return is_spectral ? add_checkpoint(target, term) : add_real_fields(target, term);
  } catch (const Error& error) {
    throw BadInput("{}: {}", target.name, error.what());
  }
}

}  // namespace whorl
