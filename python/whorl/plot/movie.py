"""Makes a movie of a run's slices. It holds one slice at a time, and pipes each frame to ffmpeg."""

import math
import subprocess
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import imageio_ffmpeg
import matplotlib
import numpy as np
import xarray as xr
from matplotlib.animation import FFMpegWriter
from matplotlib.figure import Figure
from tqdm import tqdm

from whorl.errors import MissingOutputError
from whorl.plot import picture
from whorl.plot.page import STYLE
from whorl.plot.particles import layer_of
from whorl.plot.picture import Limits
from whorl.plot.planes import (
    best_field,
    field_on,
    has_field,
    plane_sequences,
    without_absent_fields,
)
from whorl.plot.subject import Subject, Window

#: The codec and ffmpeg's options for each format. A GIF gets a palette for each frame, because for
#: a single palette ffmpeg would keep all frames in memory.
_FORMATS = {
    ".mp4": ("h264", ["-crf", "18", "-pix_fmt", "yuv420p", "-movflags", "+faststart"]),
    ".gif": (
        "gif",
        [
            "-filter_complex",
            "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none",
        ],
    ),
}
_DOTS_PER_INCH = 150


@dataclass(frozen=True)
class MovieOptions:
    field: str | None = None
    limits: Limits | None = None  # of the colour scale; by default they suit all frames
    during: Window | None = None
    fps: float = 15
    size: tuple[float, float] = (6.4, 5.2)  # in inches
    particles: Sequence[str] = ()  # the sets to draw over the slices
    thickness: float | None = None  # of the layer whose particles are drawn


def write_movie(subject: Subject, path: Path, options: MovieOptions) -> int:
    """Writes a frame for each slice, and returns their number. A failure leaves `path` alone."""
    if path.suffix.lower() not in _FORMATS:
        raise ValueError(f"a movie's name must end in {' or '.join(_FORMATS)}, unlike {path}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no directory {path.parent} for the movie")
    codec, arguments = _FORMATS[path.suffix.lower()]
    settings = {"animation.ffmpeg_path": _ffmpeg(), "savefig.bbox": None}
    frames = _Frames(subject, options)
    limits = frames.survey()

    with (
        matplotlib.rc_context(settings, fname=STYLE),  # type: ignore[arg-type]
        tempfile.TemporaryDirectory(prefix=".whorl-", dir=path.parent.resolve()) as folder,
    ):
        figure = Figure(figsize=options.size, dpi=_DOTS_PER_INCH, layout="constrained")
        figure.add_subplot()
        writer = FFMpegWriter(options.fps, codec, extra_args=arguments)  # type: ignore[arg-type]
        draft = Path(folder, "movie" + path.suffix.lower())
        try:
            with writer.saving(figure, draft, _DOTS_PER_INCH):
                for values in frames.each("drawing"):
                    _show(figure, frames, values, options.limits or limits)
                    writer.grab_frame()
        except subprocess.CalledProcessError as error:
            if isinstance(error.__context__, KeyboardInterrupt):  # Ctrl-C stops ffmpeg too
                raise KeyboardInterrupt from None
            reason = " ".join(str(error.stderr).split()[-40:])
            raise OSError(f"ffmpeg could not write {path}: {reason}") from error
        draft.replace(path)
    return len(frames.places)


def _ffmpeg() -> str:
    try:
        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except RuntimeError as error:
        raise OSError(
            "a movie needs the program ffmpeg, and the package imageio-ffmpeg has none for this "
            "system; install ffmpeg, or set IMAGEIO_FFMPEG_EXE to its path"
        ) from error


class _Frames:
    """The slices that the movie shows, in order of time. They may be on several grids."""

    def __init__(self, subject: Subject, options: MovieOptions) -> None:
        self.subject = subject
        self.layer = layer_of(subject, options.particles, options.thickness)
        start, end = options.during or (-math.inf, math.inf)
        slack = 1e-12 * max(abs(start), abs(end)) if math.isfinite(end - start) else 0
        places = [
            (float(time), sequence, index)
            for sequence in plane_sequences(subject)
            for index, time in enumerate(sequence["time"].values)
            if start - slack <= time <= end + slack
        ]
        if not places:
            raise MissingOutputError(f"{subject.label} has no slice from t = {start:g} to {end:g}")
        self.places = [place[1:] for place in sorted(places, key=lambda place: place[0])]

        sequence, index = self.places[-1]
        last = sequence.isel(time=index)
        self.name = options.field or best_field(subject, without_absent_fields(last))
        holder = next((s for s, _ in reversed(self.places) if has_field(s, self.name)), sequence)
        example, self.label = field_on(holder.isel(time=0), self.name)
        self.box: list[float] = holder.attrs["length"]
        self._dims = example.dims
        steps = np.diff([float(sequence["time"][index]) for sequence, index in self.places])
        #: Enough decimals in the title to tell the times apart.
        self.decimals = (
            max(0, 1 - math.floor(math.log10(np.median(steps) or 1))) if steps.size else 3
        )

    def survey(self) -> Limits:
        """Drops the slices that cannot be shown, and returns a colour scale that suits the rest."""
        total = len(self.places)
        self.places = [
            (sequence, index)
            for sequence, index in self.places
            if has_field(sequence, self.name) and set(self._dims) <= set(sequence.dims)
        ]
        low, high, kept = math.inf, -math.inf, []
        for place, values in zip(self.places, self.each("scanning"), strict=True):
            finite = values.values[np.isfinite(values.values)]
            if finite.size:
                ends = (
                    (finite.min(), finite.max())
                    if 1 in values.shape
                    else picture.usual_range(values)
                )
                low, high = min(low, float(ends[0])), max(high, float(ends[1]))
                kept.append(place)
        if not kept:
            raise MissingOutputError(
                f"no slice of {self.subject.label} in that time has {self.name}"
            )
        if len(kept) < total:
            warnings.warn(
                f"{total - len(kept)} of {total} slices lack {self.name} or are normal to another "
                "axis, and are left out",
                stacklevel=2,
            )
        self.places = kept
        self._keep_those_with_particles()
        return picture.centred_if_signed((low, high)) if low < high else (low - 1, high + 1)

    def _keep_those_with_particles(self) -> None:
        """Drops the slices at whose times a set that has been released was not written."""
        if not self.layer.sets:
            return
        planes = [sequence.isel(time=index) for sequence, index in self.places]
        names = " and ".join(self.layer.sets)
        if all(self.layer.absent_at(plane) for plane in planes):
            raise MissingOutputError(
                f"no slice of {self.subject.label} in that time has a file of the particles "
                f"{names}; give their cadences and output.slices.every times in common"
            )
        kept = [
            place
            for place, plane in zip(self.places, planes, strict=True)
            if not self.layer.are_missing_from(plane)
        ]
        if len(kept) < len(planes):
            warnings.warn(
                f"{len(planes) - len(kept)} of {len(planes)} slices have no file of the particles "
                f"{names}, and are left out",
                stacklevel=3,
            )
        self.places = kept

    def each(self, activity: str) -> Iterator[xr.DataArray]:
        """Reads the field of each frame in turn, with a progress bar."""
        for sequence, index in tqdm(self.places, activity, unit="frame"):
            yield field_on(sequence.isel(time=index), self.name)[0]


def _show(figure: Figure, frames: _Frames, values: xr.DataArray, limits: Limits) -> None:
    """Draws the first frame in full. Later ones change only the data, so the layout is fixed."""
    axes = figure.axes[0]
    axes.set_title(picture.title_of(frames.subject, values, frames.label, f".{frames.decimals}f"))
    if axes.images:
        axes.images[0].set(data=values, extent=picture.extent_of(values, frames.box))
    elif axes.lines:
        along = max(values.dims, key=values.sizes.__getitem__)
        axes.lines[0].set_data(values[along], values.values.ravel())
    else:
        if 1 in values.shape:
            picture.draw_line(axes, frames.subject, values, frames.name)
            axes.set_ylim(limits)
        else:
            picture.draw_plane(axes, values, frames.box, limits, "")
        axes.set_autoscale_on(False)
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
    for dots in list(axes.collections):
        dots.remove()
    frames.layer.draw(axes, values)
