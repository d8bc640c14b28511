#!/usr/bin/env python3
"""Reads the XDMF of snapshots, slices and particles by VTK, and compares it with an exact solution.

It needs VTK's Python module, and tries each XDMF reader that this has: PyPI's `vtk` has the one of
XDMF 2, and conda-forge's also that of XDMF 3. ParaView offers both. The second cannot join
components into a vector, so it is held to the components alone.
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

LENGTH = np.array([6.0, 5.0, 4.0])
VISCOSITY = 0.1
TIMES = [0, 0.25, 0.5]
SLICE_AT = 1.3
TRACERS = np.array([[0.3, 1.1, 2.9], [5.5, 0.2, 1.0], [-1, 7, 2], [2, 3, 0.5]])
TOLERANCE = 1e-5
READERS = {"vtkIOXdmf2": "vtkXdmfReader", "vtkIOXdmf3": "vtkXdmf3Reader"}

#: The grid and the output of each case, and a slice's axis.
CASES = [
    ((16, 12, 10), "snapshots", None),
    *(((16, 12, 10), "slices", axis) for axis in range(3)),
    ((16, 12, 1), "snapshots", None),
    ((16, 12, 1), "slices", 2),
    ((32, 48, 32), "particles", None),
]


class Wave:
    """One oblique wave of u and of a dye. Nothing varies along u, so both only decay."""

    def __init__(self, is_plane: bool) -> None:
        self.k = 2 * np.pi * np.array([1, 2, 0 if is_plane else -1]) / LENGTH
        self.amplitude = np.cross(self.k, [0.3, -0.1, 0.2])

    def deck(self) -> str:
        phase = " + ".join(f"({k})*{axis}" for k, axis in zip(self.k, "xyz", strict=True))
        velocity = [f"({a}) * sin({phase} + 1)" for a in self.amplitude]
        return f"""
            grid.length = {LENGTH.tolist()}
            physics.viscosity = {VISCOSITY}
            scalars.dye.diffusivity = {VISCOSITY}
            initial.u = {{ kind = "formula", value = {velocity} }}
            initial.dye = {{ kind = "formula", value = "cos({phase} + 1)" }}
            time = {{ dt = 0.125, end = {TIMES[-1]} }}
            run.device = "cpu"
        """

    def fields(self, points: Reals, time: float) -> dict[str, Reals]:
        phase = points @ self.k + 1
        decay = np.exp(-VISCOSITY * (self.k @ self.k) * time)
        u = decay * np.outer(np.sin(phase), self.amplitude)
        vorticity = decay * np.outer(np.cos(phase), np.cross(self.k, self.amplitude))
        fields = {"u": u, "vorticity": vorticity, "dye": decay * np.cos(phase)}
        for i, axis in enumerate("xyz"):
            fields |= {f"u{axis}": u[:, i], f"vorticity_{axis}": vorticity[:, i]}
        return fields

    def tracers(self, time: float) -> Reals:
        """The phase is constant along a path, so a tracer goes straight on at a decaying speed."""
        rate = VISCOSITY * (self.k @ self.k)
        moved: Reals = TRACERS + self.fields(TRACERS, 0)["u"] * (1 - np.exp(-rate * time)) / rate
        return moved


def grid_points(n: tuple[int, int, int], axis: int | None) -> Reals:
    lines = [np.arange(size) * side / size for size, side in zip(n, LENGTH, strict=True)]
    if axis is not None:
        lines[axis] = lines[axis][[np.abs(lines[axis] - SLICE_AT).argmin()]]
    return np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 3)


def in_order(points: Reals) -> Reals:
    return points[np.lexsort(points.round(4).T)]


def differ(found: Reals | list[float], expected: Reals | list[float]) -> bool:
    same_shape = np.shape(found) == np.shape(expected)
    return not (same_shape and np.allclose(found, expected, rtol=0, atol=TOLERANCE))


def faults(reader_type: type[Any], path: Path, wave: Wave, grid: Reals | None) -> Iterator[str]:
    """`grid` is the points of a field, or None for the tracers."""
    pipeline = importlib.import_module("vtkmodules.vtkCommonExecutionModel")
    to_numpy = importlib.import_module("vtkmodules.util.numpy_support").vtk_to_numpy
    reader = reader_type()
    reader.SetFileName(str(path))
    reader.UpdateInformation()
    key = pipeline.vtkStreamingDemandDrivenPipeline.TIME_STEPS()
    times = list(reader.GetOutputInformation(0).Get(key) or [])
    if differ(times, TIMES):
        yield f"the times are {times}"

    for time in times:
        reader.UpdateTimeStep(time)
        data = reader.GetOutputDataObject(0)
        while data.IsA("vtkMultiBlockDataSet"):
            data = data.GetBlock(0)
        points = np.array([data.GetPoint(i) for i in range(data.GetNumberOfPoints())])
        expected = wave.tracers(time) if grid is None else grid
        if len(points) == 0 or differ(in_order(points), in_order(expected)):
            yield f"t = {time}: wrong points, {len(points)} within {data.GetBounds()}"
            continue
        fields = wave.fields(points, time)
        if grid is None:
            fields = {"velocity": fields["u"]} | {n: fields[n] for n in ("vorticity", "dye")}
        for name, values in fields.items():
            array = data.GetPointData().GetArray(name)
            if (
                array is None
                and grid is not None
                and values.ndim == 2
                and reader.IsA("vtkXdmf3Reader")
            ):
                continue
            if array is None or differ(to_numpy(array), values):
                yield f"t = {time}: {name} is {'missing' if array is None else 'wrong'}"


def find_readers() -> Iterator[type[Any]]:
    for module, name in READERS.items():
        try:
            yield getattr(importlib.import_module(f"vtkmodules.{module}"), name)
        except ImportError:
            print(f"{name}: not installed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("whorl", nargs="?", type=Path, default=Path("build/whorl"))
    binary = parser.parse_args().whorl.resolve()
    readers = list(find_readers())
    if not readers or not binary.is_file():
        parser.error(f"there is no {binary}" if readers else "install VTK: pip install vtk")

    failed = False
    for n, output, axis in CASES:
        wave = Wave(is_plane=n[2] == 1)
        overrides = [f"grid.n={list(n)}", f"output.{output}.every={TIMES[1]}"]
        if axis is not None:
            overrides += [f"output.slices.axis={'xyz'[axis]}", f"output.slices.at={SLICE_AT}"]
        if is_particles := output == "particles":
            keys = f"positions={TRACERS.tolist()}, every={TIMES[1]}, interpolation='quintic'"
            overrides[1:] = [f"particles.p={{{keys}, sample=['vorticity', 'dye']}}", "time.dt=1/64"]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "wave.toml").write_text(wave.deck())
            command = [str(binary), "run", "wave.toml", *overrides]
            subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
            path = Path(
                folder, "runs/wave", "particles/p.xdmf" if is_particles else f"{output}.xdmf"
            )
            for reader in readers:
                found = list(
                    faults(reader, path, wave, None if is_particles else grid_points(n, axis))
                )
                across = "" if axis is None else f" across {'xyz'[axis]}"
                print(f"{reader.__name__}: {output}{across} of {n}: {'; '.join(found) or 'right'}")
                failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
