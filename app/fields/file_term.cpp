// This file adds a field from a checkpoint, a snapshot or another program's file to a solver.
#include <algorithm>
#include <cmath>

#include "app/fields/file_field.hpp"
#include "app/fields/terms.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/field_file/file_format.hpp"
#include "io/field_file/real_field.hpp"
#include "io/snapshot/snapshot.hpp"
#include "solver/initial/resampler.hpp"

namespace whorl {
namespace {

Truncated add_checkpoint(const Target& target, const FileField& term) {
  const Checkpoint file = Checkpoint::open_sound(target.ranks, term.paths.front());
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

RealField open_real_field(const FileField& term, const Grid& grid,
                          const std::vector<std::string>& components) {
  return {term, components, {grid.n, grid.length}};
}

/// Where z is not a file's slowest index, a plane lies scattered all through it. So several are
/// read at a time, as long as the same rows are asked for.
class ReadAhead {
 public:
  void read(const StoredComponent& component, Range z, Range y, std::span<double> values) {
    constexpr Index most_points = Index{1} << 23;
    if (!component.has_scattered_planes()) return component.read(z, y, values);
    const Vec3<int> n = component.n();
    const Index plane = Index{n[0]} * y.count;
    if (&component != component_ || y.first != rows_.first || y.count != rows_.count) {
      component_ = &component;
      rows_ = y;
      held_ = {};
      return component.read(z, y, values);
    }
    if (overlap(z, held_).count < z.count) {
      const auto planes = static_cast<int>(std::min<Index>(most_points / plane, n[2] - z.first));
      if (planes <= z.count) return component.read(z, y, values);
      held_ = {z.first, planes};
      values_.resize(plane * planes);
      component.read(held_, y, values_);
    }
    std::copy_n(values_.begin() + plane * (z.first - held_.first), values.size(), values.begin());
  }

 private:
  const StoredComponent* component_ = nullptr;
  Range held_{}, rows_{};
  std::vector<double> values_;
};

/// The source records an error instead of throwing, because the other ranks are inside a transform.
PointSource source_for(ReadAhead& reader, const StoredComponent& component, double amplitude,
                       std::string& fault) {
  return [&reader, &component, &fault, amplitude](Range z, Range y, std::span<double> values) {
    if (!fault.empty() || values.empty()) return;
    try {
      reader.read(component, z, y, values);
    } catch (const Failure& failure) {
      fault = failure.what();
      return;
    }
    for (double& value : values) value *= amplitude;
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
      fault = fmt::format("{} is not finite everywhere", component.array().label());
    }
  };
}

/// Moves each component of the target by `direction` times the distance from the box's corner to
/// that component's first point in the file. A move by d multiplies each mode by exp(-i k . d).
void translate(const Target& target, const RealField& field, int direction) {
  std::vector<Vec3<double>> angles;  // of mode 1 along each axis
  for (const StoredComponent& component : field.components()) {
    Vec3<double>& angle = angles.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      angle[axis] = -2 * pi * direction * component.points(axis).shift / field.n()[axis];
    }
    angle[0] -= target.solver.strain() * target.grid.length[2] / target.grid.length[0] * angle[2];
  }
  if (std::ranges::count(angles, Vec3<double>{}) == std::ssize(angles)) return;
  target.edit([&](Vec3<int> m, Vec3Hat<double>& value) {
    for (int i = 0; i < std::ssize(angles); ++i) {
      const double phase = m[0] * angles[i][0] + m[1] * angles[i][1] + m[2] * angles[i][2];
      value[i] = value[i] * Complex<double>{std::cos(phase), std::sin(phase)};
    }
  });
}

Truncated add_real_field(const Target& target, const FileField& term) {
  std::optional<RealField> field;
  target.ranks.together(
      [&] { field.emplace(open_real_field(term, target.grid, target.components)); });
  target.ranks.on_root([&] { field->verify(); });
  if (target.solver.strain() != 0 && field->n() != target.grid.n) {
    throw BadInput(
        "{} is not on the run's grid, and cannot be resampled while the sheared box leans over",
        term.files());
  }
  ReadAhead reader;
  std::string fault;
  std::vector<PointSource> sources;
  for (const StoredComponent& component : field->components()) {
    sources.push_back(source_for(reader, component, term.amplitude, fault));
  }

  // The file's points may lie between the grid's. The terms so far are moved to the file's origin,
  // and the sum is moved back, which needs no second copy of the field.
  translate(target, *field, -1);
  Truncated energy;
  if (field->n() == target.grid.n) {
    energy = target.solver.add_samples(target.first_component, sources);
  } else {
    Resampler resampler(target.ranks, field->n(), target.solver.state().layout());
    for (int i = 0; i < std::ssize(sources); ++i) {
      energy.sampled += resampler.transform(sources[i]);
      energy.retained += target.add_modes(i, [&](const ModeBlock& block) { resampler.get(block); });
    }
  }
  translate(target, *field, 1);
  if (fault = target.ranks.first_text(fault); !fault.empty()) throw Failure("{}", fault);
  return energy;
}

void check_checkpoint(const Path& path, const std::vector<std::string>& wanted) {
  const std::vector<std::string> present = Checkpoint(path).header().components;
  for (const std::string& component : wanted) {
    if (std::ranges::count(present, component) > 0) continue;
    throw Failure("{} has no field {}; it has {}", path.string(), component,
                  listed(present, "and"));
  }
}

struct WrittenBox {
  Vec3<double> length;
  double strain;
};

/// whorl's own files have no coordinates, but say what their box is. Other files give nothing.
std::optional<WrittenBox> box_of_writer(const Path& path) {
  if (!is_written_by_whorl(path)) return std::nullopt;
  if (is_checkpoint(path)) {
    const Checkpoint file(path);
    return WrittenBox{file.header().grid.length, file.header().strain()};
  }
  const SnapshotHeader header = read_snapshot_header(path).value();
  return WrittenBox{header.length, header.strain.value_or(0)};
}

}  // namespace

std::optional<Vec3<int>> grid_of(const FileField& term, const Grid& grid,
                                 const std::vector<std::string>& components) {
  if (format_of(term) == FileFormat::checkpoint) return std::nullopt;
  return open_real_field(term, grid, components).n();
}

std::vector<std::string> check_file(const FileField& term, const Grid& grid,
                                    const std::vector<std::string>& components) {
  try {
    const Path& path = term.paths.front();
    std::vector<std::string> notes;
    if (format_of(term) == FileFormat::checkpoint) {
      check_checkpoint(path, components);
    } else {
      notes = open_real_field(term, grid, components).verify();
    }
    if (const auto box = box_of_writer(path); box && !is_same_box(box->length, grid.length)) {
      notes.push_back(fmt::format("{} is of a box of {:.6g}, so the field is stretched to {:.6g}",
                                  path.string(), fmt::join(box->length, " x "),
                                  fmt::join(grid.length, " x ")));
    }
    return notes;
  } catch (const Failure& failure) {
    throw BadInput("{}", failure.what());
  }
}

void check_strain(const FileField& term, double strain) {
  for (const Path& path : term.paths) {
    const std::optional<WrittenBox> box = box_of_writer(path);
    if (!box || std::abs(box->strain - strain) <= 1e-9) continue;
    throw BadInput(
        "{} is of a box that leans over by a strain of {:.6g}, where this run's has {:.6g}; take "
        "a file with the same strain, or go on from a checkpoint with `whorl restart`",
        path.string(), box->strain, strain);
  }
}

void suggest_other_axes(Log& log, const FileField& term, const Grid& grid,
                        const std::vector<std::string>& components, const std::string& table) {
  if (format_of(term) == FileFormat::checkpoint) return;
  const RealField field = open_real_field(term, grid, components);
  if (!field.is_of_unknown_order()) return;
  const std::string assumed = field.components().front().axes().letters;
  std::string other = assumed;
  std::swap(other[other.find_first_of("xyz")], other[other.find_last_of("xyz")]);
  log.line("note: {} was read as [{}]; if it is [{}], set {}.axes = \"{}\"", term.files(),
           fmt::join(assumed, "]["), fmt::join(other, "]["), table, other);
}

Truncated add_term(const Target& target, const FileField& term) {
  try {
    bool is_spectral = false;
    target.ranks.together([&] {
      is_spectral = format_of(term) == FileFormat::checkpoint;
      if (is_spectral) check_checkpoint(term.paths.front(), target.components);
      check_strain(term, target.solver.strain());
    });
    return is_spectral ? add_checkpoint(target, term) : add_real_field(target, term);
  } catch (const Error& error) {
    throw BadInput("{}: {}", target.name, error.what());
  }
}

void log_remarks(Log& log, const Target& target, const FileField& term) {
  target.ranks.on_root([&] {
    for (const std::string& note : check_file(term, target.grid, target.components)) {
      log.line("note: {}: {}", target.name, note);
    }
  });
}

}  // namespace whorl
