"""Converts between a user's arrays and the solver's, whose components are all real."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whorl.simulation.errors import InputError

_DLPACK_CPU = 1


class GpuModes:
    """Modes in a GPU's memory, for the `from_dlpack` of PyTorch, CuPy or JAX."""

    def __init__(self, array: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:  # noqa: ANN401
        self._array = array
        self.shape = shape
        self.dtype = dtype

    def __dlpack__(self, **options: Any) -> Any:  # noqa: ANN401
        # The solver's kernels have finished when a call returns, so any stream may use the memory.
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        device: tuple[int, int] = self._array.__dlpack_device__()
        return device

    def __array__(self, dtype: object = None, copy: object = None) -> NDArray[Any]:
        raise InputError("numpy cannot use a GPU's memory; use cupy.from_dlpack(modes).get()")

    def __repr__(self) -> str:
        return f"<modes on GPU {self.__dlpack_device__()[1]}: {self.shape}, {self.dtype}>"


def shared_array(array: Any, shape: list[int], dtype: np.dtype[Any]) -> Any:  # noqa: ANN401
    """Wraps the solver's memory without a copy."""
    if array.__dlpack_device__()[0] == _DLPACK_CPU:
        return np.asarray(array)
    return GpuModes(array, tuple(shape), dtype)


def join_components(components: NDArray[Any], rank: int, is_complex: bool) -> NDArray[Any]:
    """Gives a vector one axis of components, a tensor two, and a scalar none."""
    if is_complex:
        parts = components
        components = np.empty_like(parts[::2], np.result_type(parts, np.complex64))
        components.real, components.imag = parts[::2], parts[1::2]
    return components.reshape((3,) * rank + components.shape[1:])


def split_components(
    name: str, values: ArrayLike, count: int, shape: tuple[int, ...], block: tuple[slice, ...]
) -> NDArray[np.float64]:
    """Returns a field's `count` real components in `block`, given there or in the whole box."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} needs a value at every point, but some are masked")
    array = np.asarray(values)
    if array.dtype.kind not in ("biufc" if count == 2 else "biuf"):
        wanted = "numbers" if count == 2 else "real numbers"
        raise InputError(f"{name} needs an array of {wanted}, not of {array.dtype}")

    leading = (3,) if count == 3 else ()
    local = (*leading, *(part.stop - part.start for part in block))
    whole = (*leading, *shape)
    if array.shape not in (local, whole):
        raise InputError(
            f"{name} needs an array of shape {local}, as {'[component]' * len(leading)}[z][y][x], "
            + ("" if local == whole else f"or {whole} for the whole box, ")
            + f"not {array.shape}"
        )
    if array.shape != local:
        z, y, x = block
        array = array[..., z, y, x]
    if count == 2:
        array = np.stack([array.real, array.imag])
    return np.require(array, np.float64, ["C", "A"])


def own_positions(name: str, values: ArrayLike, count: int, own: slice) -> NDArray[np.float64]:
    """Returns the rows `own` of a set of `count` positions, given those rows or all."""
    if np.ma.is_masked(values):
        raise InputError(f"particles.{name} needs every position, but some are masked")
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise InputError(f"particles.{name} needs an array of real numbers, not of {array.dtype}")
    local, whole = (own.stop - own.start, 3), (count, 3)
    if array.shape not in (local, whole):
        raise InputError(
            f"particles.{name} needs an array of shape {local}, as [particle][x, y, z], "
            + ("" if local == whole else f"or {whole} for the whole set, ")
            + f"not {array.shape}"
        )
    return np.require(array if array.shape == local else array[own], np.float64, ["C", "A"])
