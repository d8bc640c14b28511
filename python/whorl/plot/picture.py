"""Draws the panel that shows a field on a plane, or along the line of a 1D grid."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from whorl.errors import MissingOutputError
from whorl.plot.panel import Content
from whorl.plot.subject import Subject

_SYMBOLS = {"vorticity": r"\omega", "current": "j", "u": "u", "b": "b"}


def picture(axes: Axes, content: Content) -> bool:
    """Draws a plane of the first run that has slices or snapshots, at the end of its window."""
    found = content.each("slices", _plane)
    if not found:
        return False
    subject, plane = found[0]
    name = content.picture or _best_field(subject, plane)
    values, label = _field(plane, name)
    whose = "" if subject.is_alone else f" of {subject.label}"
    time = f"t = {float(plane['time']):.3g}"
    if 1 in values.shape:
        along = max(values.dims, key=values.sizes.__getitem__)
        axes.plot(values[along], values.values.ravel(), **subject.style(0, name))
        axes.set(title=f"{label}{whose}, {time}", xlabel=f"${along}$")
        axes.margins(x=0)
        return values.size > 1

    rows, columns = map(str, values.dims)
    (normal,) = set("xyz") - {rows, columns}

    finite = values.values[np.isfinite(values.values)]  # a blow-up can overflow single precision
    low, high = np.percentile(finite, [0.1, 99.9]) if finite.size else (0, 0)
    is_signed = low < -0.05 * high and high > -0.05 * low
    reach = max(-low, high)
    length = dict(zip("xyz", plane.attrs["length"], strict=True))
    (left, right), (bottom, top) = (
        np.array([0, length[axis]]) - length[axis] / values.sizes[axis] / 2
        for axis in (columns, rows)
    )
    image = axes.imshow(
        values,
        origin="lower",
        extent=(left, right, bottom, top),
        aspect="equal" if 1 / 4 <= length[rows] / length[columns] <= 4 else "auto",
        interpolation="spline36",
        interpolation_stage="data",
        cmap="RdBu_r" if is_signed else "magma",
        vmin=-reach if is_signed else low,
        vmax=reach if is_signed else high,
    )
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.045, 1))).ax.grid(visible=False)

    place = "" if subject.is_plane else f" on {normal} = {float(plane[normal]):.3g}"
    axes.set_title(f"{label}{whose}{place}, {time}")
    axes.set(xlabel=f"${columns}$", ylabel=f"${rows}$")
    axes.grid(visible=False)
    return True


def _plane(subject: Subject) -> xr.Dataset:
    """Returns the slice nearest to the window's end, or else the first plane of a snapshot."""
    try:
        sequences = subject.run.sequences("slices")
    except MissingOutputError:
        sequences = [
            sequence.isel({min("zyx", key=lambda axis: sequence.sizes[axis] > 1): 0})
            for sequence in subject.run.sequences("snapshots")
        ]
    end = min(subject.window[1], sequences[-1]["time"].values[-1])
    planes = [sequence.sel(time=end, method="nearest") for sequence in sequences]
    plane = min(planes, key=lambda plane: abs(float(plane["time"]) - end))
    # Drop the fields that this time lacks, since a restart may have changed them.
    return plane[[name for name in plane if plane[name][0, 0].notnull()]]


def _best_field(subject: Subject, plane: xr.Dataset) -> str:
    """Returns the field that best shows the flow: a scalar, or else the current or vorticity."""
    scalars = [field.name for field in subject.fields if not field.is_u_or_b]
    curls = [name + "_z" * subject.is_plane for name in ("current", "vorticity")]
    stored = [str(name) for name in plane]
    names = [name for name in (*scalars, *curls) if name in plane or _components(plane, name)]
    names += stored
    return next((name for name in names if np.ptp(_field(plane, name)[0].values) > 0), names[0])


def _components(plane: xr.Dataset, vector: str) -> list[str]:
    """Returns the datasets of a vector, or nothing if the plane has no such vector."""
    parts = [vector + "_" * (vector in ("vorticity", "current")) + axis for axis in "xyz"]
    return parts if all(part in plane for part in parts) else []


def _field(plane: xr.Dataset, name: str) -> tuple[xr.DataArray, str]:
    """Returns a stored field, or the magnitude of a vector or a complex field, and its label."""
    if name not in plane and (parts := _components(plane, name)):
        x, y, z = (plane[part] for part in parts)
        label = f"$|{_SYMBOLS[name]}|$" if name in _SYMBOLS else f"|{name}|"
        return (x**2 + y**2 + z**2) ** 0.5, label
    for vector, symbol in _SYMBOLS.items():
        if name in _components(plane, vector):
            return plane[name].load(), f"${symbol}_{name[-1]}$"
    if name not in plane.data_vars:
        raise ValueError(f"the slice has no {name}, only {', '.join(map(str, plane))}")
    if plane[name].dtype.kind == "c":
        return abs(plane[name]), f"|{name}|"
    return plane[name].load(), name
