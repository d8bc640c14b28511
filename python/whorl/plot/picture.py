"""Draws the panel that shows a field on a plane, or along the line of a 1D grid."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from whorl.errors import MissingOutputError
from whorl.plot.panel import Content, add_colour_bar
from whorl.plot.particles import layer_of
from whorl.plot.planes import best_field, field_on, plane_sequences, without_absent_fields
from whorl.plot.subject import Subject

Limits = tuple[float, float]


def picture(axes: Axes, content: Content) -> bool:
    """Draws a plane of the first run that has slices or snapshots, at the end of its window."""
    found = content.each("slices", _plane)
    if not found:
        return False
    subject, plane = found[0]
    layer = layer_of(
        subject,
        content.take("particles", content.particles),
        content.take("thickness", content.thickness),
    )
    name = content.take("field", content.picture) or best_field(subject, plane)
    values, label = field_on(plane, name)
    limits = content.take("limits", content.limits)
    if absent := layer.absent_at(plane):
        raise MissingOutputError(
            f"the particles {absent[0]} have no file at t = {float(values['time']):.6g}, the time "
            f"of the slice; choose another --time, or give particles.{absent[0]}.every and "
            "output.slices.every times in common"
        )
    axes.set_title(title_of(subject, values, label))
    if 1 in values.shape:
        draw_line(axes, subject, values, name)
        axes.set(ylim=limits, ylabel=label * content.is_one_panel)
        return values.size > 1
    limits = limits or centred_if_signed(usual_range(values))
    draw_plane(axes, values, plane.attrs["length"], limits, label * content.is_one_panel)
    axes.set_autoscale_on(False)
    layer.draw(axes, values)
    return True


def title_of(subject: Subject, values: xr.DataArray, label: str, time_format: str = ".3g") -> str:
    whose = "" if subject.is_alone else f" of {subject.label}"
    (normal,) = set("xyz") - set(values.dims)
    place = "" if subject.is_plane else f" on {normal} = {float(values[normal]):.3g}"
    return f"{label}{whose}{place}, t = {float(values['time']):{time_format}}"


def usual_range(values: xr.DataArray) -> Limits:
    """Returns the range of a plane's values without the extreme 0.1% at each end."""
    finite = values.values[np.isfinite(values.values)]  # a blow-up can overflow single precision
    low, high = np.percentile(finite, [0.1, 99.9]) if finite.size else (0, 0)
    return float(low), float(high)


def centred_if_signed(limits: Limits) -> Limits:
    low, high = limits
    reach = max(-low, high)
    return (-reach, reach) if low < -0.05 * high and high > -0.05 * low else limits


def draw_line(axes: Axes, subject: Subject, values: xr.DataArray, name: str) -> None:
    along = max(values.dims, key=values.sizes.__getitem__)
    axes.plot(values[along], values.values.ravel(), **subject.style(0, name))
    axes.set_xlabel(f"${along}$")
    axes.margins(x=0)


def draw_plane(
    axes: Axes, values: xr.DataArray, box: list[float], limits: Limits, label: str
) -> None:
    """Draws an image and its colour bar. Limits that are centred on zero get diverging colours."""
    rows, columns = map(str, values.dims)
    length = dict(zip("xyz", box, strict=True))
    image = axes.imshow(
        values,
        origin="lower",
        extent=extent_of(values, box),
        aspect="equal" if 1 / 4 <= length[rows] / length[columns] <= 4 else "auto",
        interpolation="spline36",
        interpolation_stage="data",
        cmap="RdBu_r" if -limits[0] == limits[1] > 0 else "magma",
        vmin=limits[0],
        vmax=limits[1],
    )
    add_colour_bar(axes, image, label)
    axes.set(xlabel=f"${columns}$", ylabel=f"${rows}$")
    axes.grid(visible=False)


def extent_of(values: xr.DataArray, box: list[float]) -> tuple[float, float, float, float]:
    """Returns the left, right, bottom and top of an image with pixels centred on the points."""
    length = dict(zip("xyz", box, strict=True))
    (bottom, top), (left, right) = (
        np.array([0, length[str(axis)]]) - length[str(axis)] / size / 2
        for axis, size in values.sizes.items()
    )
    return left, right, bottom, top


def _plane(subject: Subject) -> xr.Dataset:
    """Returns the slice nearest to the window's end, or else the first plane of a snapshot."""
    sequences = plane_sequences(subject)
    end = min(subject.window[1], sequences[-1]["time"].values[-1])
    planes = [sequence.sel(time=end, method="nearest") for sequence in sequences]
    return without_absent_fields(min(planes, key=lambda plane: abs(float(plane["time"]) - end)))
