"""Draws the particles that lie near a slice, in a picture or in the frames of a movie."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from whorl.coordinates import BOX_STRAIN
from whorl.plot.panel import plain
from whorl.plot.subject import Subject
from whorl.window import Reals

#: Bright colours for the dots, which neither colour map of the slices has.
_DOT_COLOURS = ("#00e676", "#00e5ff", "#ffffff", "#c6ff00", "#9e9e9e", "#000000")
#: The default thickness of the layer of particles, as a fraction of the box.
_THICKNESS = 1 / 16
_PARTICLES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Layer:
    """The sets of particles to draw over slices, and the thickness of the layer that is shown."""

    sets: dict[str, xr.Dataset]
    thickness: float | None = None

    def absent_at(self, plane: xr.Dataset) -> list[str]:
        """Returns the sets that have no file of the step of a slice."""
        if self.sets and 1 in plane.sizes.values():
            raise ValueError("--particles needs a slice of a plane, and this one is a line")
        step = plane["step"].item()
        return [name for name, data in self.sets.items() if step not in data["step"].values]

    def are_missing_from(self, plane: xr.Dataset) -> bool:
        """Returns whether a set lacks the step of a slice although it had been released."""
        time = plane["time"].item()
        return any(time >= self.sets[name].attrs["release_time"] for name in self.absent_at(plane))

    def draw(self, axes: Axes, values: xr.DataArray) -> None:
        """Draws the particles that are near a slice at its time."""
        dots = []
        for number, (name, data) in enumerate(self.sets.items()):
            points = self._near(data, values)
            # The picture begins half a cell before the box does.
            low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
            across, up = (low + (points - low) % (high - low)).T
            dots.append(
                axes.scatter(
                    across,
                    up,
                    s=np.clip(4000 / max(len(points), 1), 0.2, 9),
                    color=_DOT_COLOURS[number % len(_DOT_COLOURS)],
                    edgecolors="black",
                    linewidths=0.25 * (len(points) < 2000),
                    rasterized=len(points) > 10000,
                    label=plain(name),
                )
            )
        if len(dots) > 1 and axes.get_legend() is None:
            legend = axes.legend(handles=dots, loc="upper right", frameon=True, framealpha=0.8)
            for handle in legend.legend_handles:
                handle.set(sizes=[16], linewidth=0.5)  # type: ignore[union-attr]

    def _near(self, data: xr.Dataset, values: xr.DataArray) -> Reals:
        """Returns the two coordinates in the plane of each particle in the layer."""
        up, across = ("xyz".index(str(axis)) for axis in values.dims)
        normal = 3 - up - across
        side, place = data.attrs["length"][normal], float(values["xyz"[normal]])
        thickness = self.thickness or _THICKNESS * side
        found = [np.empty((0, 2))]
        for index in np.flatnonzero(data["step"].values == values["step"].item()):
            for first in range(0, data.sizes["particle"], _PARTICLES_AT_ONCE):
                points = data["position"][index, first : first + _PARTICLES_AT_ONCE].values
                points = _slid_along_x(points, values, data.attrs["length"][2])
                distance = abs((points[:, normal] - place + side / 2) % side - side / 2)
                found.append(points[distance <= thickness / 2][:, [across, up]])
        return np.concatenate(found)


def _slid_along_x(points: Reals, values: xr.DataArray, height: float) -> Reals:
    """Gives each point the x of its image that is nearest in z to the middle of a slice.

    In a sheared box, an image that is one height higher also lies strain * height further along x.
    """
    boxes_above = np.round((points[:, 2] - float(values["z"].mean())) / height)
    return points - np.outer(boxes_above, [float(values.coords.get(BOX_STRAIN, 0)) * height, 0, 0])


def layer_of(subject: Subject, names: Sequence[str], thickness: float | None) -> Layer:
    """Opens the sets. In a plane flow, all their particles are on the slice."""
    if subject.is_plane and thickness is not None:
        raise ValueError("--thickness has no effect in a plane flow, which shows all particles")
    sets = {name: subject.run.particles[name] for name in names}
    return Layer(sets, math.inf if subject.is_plane else thickness)
