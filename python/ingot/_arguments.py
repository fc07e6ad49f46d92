"""A kernel's arguments other than the plainest, which extension/binding.c takes by itself."""

import math
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._core import View
from ._frameworks import TYPE_NAMES
from ._reflection import OPAQUE, SCALAR, STRUCT, VECTOR, Layout, Parameter
from ._texture import Sampler, Texture

_LARGEST_VALUE = 4096


@dataclass(frozen=True)
class Raw:
    array: object


def raw(array: object) -> Raw:
    """Passes the address of an array's first element to a kernel, whatever its type and strides."""
    return Raw(array)


def _view_of(value: Any) -> View | None:
    view = View.of(value)
    if view or isinstance(value, np.generic):
        return view
    try:
        return View.of(np.asarray(memoryview(value)))
    except TypeError:
        return None


def _holds(scalar: str, given: str) -> bool:
    """Signedness is let go, since PyTorch has little beyond signed integers."""
    given = "u8" if given == "bool" and scalar != "bool" else given
    return given == scalar or (given[0] in "iu" and scalar[0] in "iu" and given[1:] == scalar[1:])


def _scalar_offsets(dtype: np.dtype[Any], start: int = 0) -> list[tuple[int, str]]:
    if dtype.names:
        fields = [dtype.fields[name] for name in dtype.names] if dtype.fields else []
        return [pair for inner, at, *_ in fields for pair in _scalar_offsets(inner, start + at)]
    if dtype.subdtype:
        inner = _scalar_offsets(dtype.base)
        places = range(start, start + dtype.itemsize, dtype.base.itemsize or 1)
        return [(place + at, name) for place in places for at, name in inner]
    name = "<u2" if dtype.name == "bfloat16" else dtype.str
    return [(start, name.replace("u", "i"))]


def _check_record(dtype: np.dtype[Any], layout: Layout) -> None:
    """The array may name the padding too, but must have the kernel's fields in their places."""
    wanted = layout.dtype
    if dtype == wanted:
        return
    needed = set() if layout.kind == OPAQUE else set(_scalar_offsets(wanted))
    if layout.kind == VECTOR:
        needed = set(sorted(needed)[: layout.count])
    if dtype.itemsize != layout.size or not needed <= set(_scalar_offsets(dtype)):
        raise TypeError(f"the array holds {dtype}, but {layout.name} is laid out as {wanted}")


def _check_type(value: Any, view: View, layout: Layout) -> None:
    if layout.size == 0 or layout.name == "char":
        return
    if isinstance(value, np.ndarray) and value.dtype.kind == "V" and view.type == "none":
        _check_record(value.dtype, layout)
        return
    is_plain = layout.kind in (SCALAR, VECTOR)
    is_complex = "complex" in str(getattr(value, "dtype", "")) and view.itemsize == layout.size == 8
    given = "f32" if is_complex and getattr(value.dtype, "isnative", True) else view.type
    if not (view.type == "u8" and not is_plain) and not all(
        _holds(s, given) for s in layout.scalars
    ):
        held = TYPE_NAMES.get(view.type) or getattr(value, "dtype", "an unknown type")
        wanted = TYPE_NAMES[layout.scalar] if is_plain else layout.dtype
        raise TypeError(
            f"the array holds {held}, not {wanted}: convert it, or pass ingot.raw(array) for its"
            " bytes as they are"
        )


def _check_size(view: View, layout: Layout) -> None:
    size = math.prod(view.shape) * view.itemsize
    padded = layout.kind == VECTOR and layout.count == 3 and layout.dtype.shape == (4,)
    if padded and view.shape[-1:] == (3,) and view.itemsize * 4 == layout.size:
        raise ValueError(
            f"a {layout.name} takes the room of four numbers, but the array's rows have three:"
            f" pad them, or declare it packed_{layout.name}"
        )
    if layout.size and size % layout.size:
        raise ValueError(
            f"the array's {size} bytes are not a multiple of a {layout.name}'s {layout.size}"
        )


def _adapt_array(parameter: Parameter, value: Any, view: View) -> View:
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        raise TypeError("the array holds Python objects")
    if view.read_only and parameter.writable:
        raise ValueError("the array is read-only, but the kernel may write it")
    return view


def _adapt_buffer(parameter: Parameter, value: Any) -> View | bytes:
    layout = parameter._layout
    if isinstance(value, Raw):
        view = _view_of(value.array)
        if not view:
            raise TypeError(f"ingot.raw takes an array, not a {type(value.array).__name__}")
        return _adapt_array(parameter, value.array, view)
    if isinstance(value, bytes) and not parameter.writable and 0 < len(value) <= _LARGEST_VALUE:
        return value
    view = _view_of(value)
    is_value = parameter.reference and not parameter.writable
    if (
        is_value
        and isinstance(value, np.ndarray)
        and value.dtype.kind in "biuf"
        and layout.kind not in (OPAQUE, STRUCT)
    ):
        if value.ndim == 0 or (layout.kind == VECTOR and value.shape == (layout.count,)):
            return layout.pack(value)
    if view:
        if not isinstance(value, bytes | bytearray):
            _check_type(value, view, layout)
        _adapt_array(parameter, value, view)
        if not view.contiguous:
            raise ValueError(
                "the array is not C-contiguous, and a kernel sees only its address: copy it, or"
                " pass ingot.raw(array) to a kernel that takes its strides"
            )
        _check_size(view, layout)
        return view
    if parameter.writable:
        raise TypeError(
            f"the kernel may write it, so it takes an array, not a {type(value).__name__}"
        )
    if not parameter.reference and isinstance(value, list | tuple):
        return b"".join(map(layout.pack, value))
    return layout.pack(value)


def adapt(parameter: Parameter, value: Any) -> object:
    """A form that the extension binds."""
    if parameter.kind == "buffer":
        return _adapt_buffer(parameter, value)
    if parameter.kind == "threadgroup" and isinstance(value, int | np.integer):
        return operator.index(value)
    if parameter.kind == "texture" and isinstance(value, Texture):
        return value._handle
    if parameter.kind == "sampler" and isinstance(value, Sampler):
        return value._state()
    wanted = {"texture": "an ingot.Texture", "sampler": "an ingot.Sampler"}
    raise TypeError(
        f"it takes {wanted.get(parameter.kind, 'a count of bytes')}, not a {type(value).__name__}"
    )
