// Fields travel between the solver and the outside a block at a time, so that nothing needs a
// second copy of one.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/layout.hpp"

namespace whorl {

/// Fills `values`, as [z][y][x], with a real field at the given global points and every x.
using PointSource = std::function<void(Range z, Range y, std::span<double> values)>;

/// Grid points, as a range along each of x, y and z.
using Window = Vec3<Range>;

/// Takes one component of a real field in a window, as [z][y][x].
using PointSink = std::function<void(const std::string& component, const Window& window,
                                     std::span<const double> values)>;

/// A rank's modes in some mz planes of one component, as [plane][row][column] without padding.
/// Single precision passes through double and back unchanged.
struct ModeBlock {
  const Layout& layout;
  Range planes;
  std::span<Complex<double>> values;

  /// `m` must be one of its modes.
  Complex<double>& at(Vec3<int> m) const {
    const Index row =
        Index{layout.mz.index(m[2]) - planes.first} * layout.my.size() + layout.my.index(m[1]);
    return values[row * layout.mx.count + m[0] - layout.mx.first];
  }

  /// Calls `visit(m, value)` on every mode, in storage order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    auto value = values.begin();
    for (int plane = planes.first; plane < planes.end(); ++plane) {
      for (int row = 0; row < layout.my.size(); ++row) {
        for (int mx = layout.mx.first; mx < layout.mx.end(); ++mx) {
          visit(Vec3<int>{mx, layout.my.mode(row), layout.mz.mode(plane)}, *value++);
        }
      }
    }
  }
};

/// Calls `visit` on blank blocks that cover a component. All ranks get the same planes, so
/// `visit` may be collective.
inline void for_each_block(const Layout& layout,
                           const std::function<void(const ModeBlock&)>& visit) {
  constexpr Index block_modes = Index{1} << 17;
  const Index largest_plane = Index{2} * layout.my_split.largest() * layout.mx_split.largest();
  const int most =
      static_cast<int>(std::clamp<Index>(block_modes / largest_plane, 1, layout.mz.size()));

  const Index plane_modes = static_cast<Index>(layout.my.size()) * layout.mx.count;
  std::vector<Complex<double>> values(most * plane_modes);
  for (int first = 0; first < layout.mz.size(); first += most) {
    const Range planes{first, std::min(most, layout.mz.size() - first)};
    visit({layout, planes, std::span(values).first(planes.count * plane_modes)});
  }
}

/// Spectral fields, wherever they live. Components are numbered across fields: ux, uy, uz, ...
class ModeStore {
 public:
  virtual ~ModeStore() = default;

  virtual const Layout& layout() const = 0;
  virtual void get(int component, const ModeBlock& block) const = 0;
  /// Modes that the grid does not retain are stored as zero.
  virtual void set(int component, const ModeBlock& block) = 0;
};

}  // namespace whorl
