"""NumPy arrays in shared buffers."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._device import Device, resolve
from ._errors import ArgumentError, OutOfMemoryError


class _SharedMemory:
    """The base of a shared array."""

    def __init__(self, device: Device, size: int) -> None:
        self._memory = _core.Memory(device._handle, size, True)
        self.__array_interface__ = {
            "version": 3,
            "shape": (size,),
            "typestr": "|u1",
            "data": (self._memory.address(), False),
        }


def zeros(
    shape: SupportsIndex | Sequence[SupportsIndex],
    dtype: DTypeLike = np.float32,
    *,
    device: Device | str | None = None,
) -> NDArray[Any]:
    """A NumPy array in a shared buffer, which stays on the device from one call to the next."""
    extents = tuple(map(operator.index, shape if isinstance(shape, Iterable) else (shape,)))
    element = np.dtype(dtype)
    if element.hasobject:
        raise TypeError("a shared array cannot hold Python objects")
    if any(extent < 0 for extent in extents):
        raise ArgumentError(f"the shape {extents} has a negative extent")
    size = math.prod(extents) * element.itemsize
    if size >= 1 << 63:
        raise OutOfMemoryError(f"out of memory: cannot allocate {size} bytes")
    return np.ndarray(extents, element, np.asarray(_SharedMemory(resolve(device), size)))


def empty(
    shape: SupportsIndex | Sequence[SupportsIndex],
    dtype: DTypeLike = np.float32,
    *,
    device: Device | str | None = None,
) -> NDArray[Any]:
    """As `zeros`, with no promise about the contents."""
    return zeros(shape, dtype, device=device)
