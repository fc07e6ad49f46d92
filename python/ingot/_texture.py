"""Textures and samplers."""

from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._device import Device, resolve
from ._frameworks import TYPE_NAMES

# Each is in the order of its C enum.
TextureKind = Literal["2d", "1d", "3d", "1d_array", "2d_array", "cube", "cube_array"]
Filter = Literal["nearest", "linear"]
Address = Literal["clamp_to_edge", "clamp_to_zero", "clamp_to_border", "repeat", "mirrored_repeat"]
Border = Literal["transparent_black", "opaque_black", "opaque_white"]

_AXES = {
    "1d": ("width",),
    "2d": ("height", "width"),
    "3d": ("depth", "height", "width"),
    "1d_array": ("layers", "width"),
    "2d_array": ("layers", "height", "width"),
    "cube": ("6", "height", "width"),
    "cube_array": ("layers", "6", "height", "width"),
}

_FORMATS = {entry[1]: entry for entry in takewhile(bool, map(_core.pixel_format, count())) if entry}


def _number_of(choice: str, choices: object) -> int:
    names = get_args(choices)
    if choice not in names:
        raise ValueError(f"{choice!r} is not one of {', '.join(names)}")
    return names.index(choice)


class Texture:
    """A zeroed texture. `shape` is that of its pixels as an array, (height, width) for a 2D one.

    `format` is such as "rgba8unorm" or "r32float". Its arrays have a last axis for the channels,
    unless there is only one, and hold them as they are stored: 0 to 255 for "rgba8unorm".
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        format: str,
        *,
        kind: TextureKind = "2d",
        device: Device | str | None = None,
    ) -> None:
        if format not in _FORMATS:
            raise ValueError(f"{format!r} is not one of {', '.join(_FORMATS)}")
        number, _, channels, scalar = _FORMATS[format]
        kind_number = _number_of(kind, TextureKind)
        extents = dict(zip(_AXES[kind], shape, strict=False))
        if len(shape) != len(_AXES[kind]) or extents.get("6", 6) != 6:
            raise ValueError(
                f"a {kind} texture has the shape ({', '.join(_AXES[kind])}), not {shape}"
            )
        size = (extents.get(axis, 0) for axis in ("width", "height", "depth", "layers"))
        self._handle = _core.Texture(resolve(device)._handle, number, kind_number, *size)
        self._pixels = (*shape, channels) if channels > 1 else tuple(shape)
        self._scalar = scalar
        self.shape = tuple(shape)
        self.format = format
        self.kind = kind

    def write(self, pixels: object) -> None:
        """Replaces all its pixels."""
        if isinstance(pixels, np.ndarray):
            pixels = np.ascontiguousarray(pixels)
        view = _core.View.of(pixels)
        if not view or view.type != self._scalar:
            raise TypeError(f"{self.format} takes an array of {TYPE_NAMES[self._scalar]}")
        if view.shape != self._pixels or not view.contiguous:
            raise ValueError(
                f"it takes a contiguous array of shape {self._pixels}, not {view.shape}"
            )
        self._handle.copy(view, False)

    def read(self) -> NDArray[Any]:
        """A copy of its pixels."""
        pixels = np.empty(self._pixels, TYPE_NAMES[self._scalar])
        view = _core.View.of(pixels)
        assert view
        self._handle.copy(view, True)
        return pixels

    def __repr__(self) -> str:
        return f"<ingot.Texture {self.kind} {self.shape} {self.format}>"


@dataclass(frozen=True, kw_only=True)
class Sampler:
    """For a kernel's `sampler` parameter. The defaults are Metal's."""

    filter: Filter = "nearest"
    min_filter: Filter | None = None
    """For levels above 0, if it differs."""
    address: Address | tuple[Address, Address, Address] = "clamp_to_edge"
    border_color: Border = "transparent_black"
    pixel_coordinates: bool = False

    def __post_init__(self) -> None:
        self._state()

    def _state(self) -> tuple[int, ...]:
        x, y, z = (self.address,) * 3 if isinstance(self.address, str) else self.address
        return (
            int(self.pixel_coordinates),
            _number_of(self.filter, Filter),
            _number_of(self.min_filter or self.filter, Filter),
            *(_number_of(mode, Address) for mode in (x, y, z)),
            _number_of(self.border_color, Border),
        )
