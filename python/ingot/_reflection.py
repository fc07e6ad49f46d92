"""What a library says of its kernels, and the bytes of values of their types."""

import math
import numbers
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, cast

import numpy as np

from ._frameworks import TYPE_NAMES

# The values of ingot_layout_kind.
OPAQUE, SCALAR, VECTOR, ARRAY, STRUCT, POINTER = range(6)


def _bfloat_bytes(value: float) -> bytes:
    """Rounded once, to nearest even."""
    if math.isfinite(value) and value:
        unit = math.ldexp(1.0, max(math.frexp(value)[1], -125) - 8)
        value = math.copysign(round(value / unit) * unit, value)
    return struct.pack("<f", value)[2:]


def _pack_scalar(scalar: str, value: object) -> bytes:
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    name = TYPE_NAMES[scalar]
    is_float = "float" in name
    if not isinstance(value, numbers.Real if is_float else numbers.Integral):
        wanted = "a real number" if is_float else "a bool" if scalar == "bool" else "an integer"
        raise TypeError(f"it takes {wanted}, not {value!r:.60}")
    try:
        if is_float:
            real = float(value)
            return (
                _bfloat_bytes(real)
                if scalar == "bf16"
                else struct.pack(f"<{np.dtype(name).char}", real)
            )
        whole = int(cast(numbers.Integral, value))
        if scalar != "bool" or whole in (0, 1):
            return whole.to_bytes(np.dtype(name).itemsize, "little", signed=scalar[0] == "i")
    except OverflowError:
        pass
    raise ValueError(f"{value!r} does not fit in {name}")


@dataclass(frozen=True)
class Layout:
    """An MSL type as it lies in memory."""

    kind: int
    name: str
    size: int
    scalar: str
    count: int
    element: "Layout | None"
    fields: "tuple[tuple[str, int, Layout], ...]"

    @staticmethod
    def read(entry: Any) -> "Layout":
        kind, name, size, scalar, count, element, fields = entry
        members = tuple((member, offset, Layout.read(inner)) for member, offset, inner in fields)
        return Layout(kind, name, size, scalar, count, element and Layout.read(element), members)

    @cached_property
    def scalars(self) -> frozenset[str]:
        """The types of all its numbers, with "none" for what cannot be looked into."""
        parts = [self.element] if self.element else [inner for _, _, inner in self.fields]
        return frozenset().union(*(part.scalars for part in parts)) or frozenset([self.scalar])

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """NumPy has no bfloat16, so one is its bits. A vector of three may be padded to four."""
        if self.kind == STRUCT:
            return np.dtype(
                {
                    "names": [name or f"_{offset}" for name, offset, _ in self.fields],
                    "formats": [inner._field_dtype for _, _, inner in self.fields],
                    "offsets": [offset for _, offset, _ in self.fields],
                    "itemsize": self.size,
                }
            )
        if self.element:
            inner = self.element.dtype
            return np.dtype((inner.base, (self.count, *inner.shape)))
        if self.scalar not in TYPE_NAMES:
            return np.dtype((np.void, self.size))
        scalar = np.dtype("uint16" if self.scalar == "bf16" else TYPE_NAMES[self.scalar])
        return (
            np.dtype((scalar, (self.size // scalar.itemsize,))) if self.kind == VECTOR else scalar
        )

    @property
    def _field_dtype(self) -> np.dtype[Any]:
        """A struct's offsets do the padding."""
        return np.dtype((self.dtype.base, (self.count,))) if self.kind == VECTOR else self.dtype

    def pack(self, value: object) -> bytes:
        """A number, a sequence for a vector or an array, or for a struct a mapping too."""
        if self.kind in (SCALAR, POINTER):
            return _pack_scalar(self.scalar, value)
        if self.kind == OPAQUE:
            raise TypeError(f"{self.name} cannot be looked into, so it takes bytes or an array")
        items = self._items(value)
        if self.kind == VECTOR:
            return b"".join(_pack_scalar(self.scalar, x) for x in items).ljust(self.size, b"\0")
        if self.element:
            return b"".join(map(self.element.pack, items))
        packed = bytearray(self.size)
        for (name, offset, inner), item in zip(self.fields, items, strict=True):
            try:
                packed[offset : offset + inner.size] = inner.pack(item)
            except (TypeError, ValueError) as error:
                raise type(error)(f"field {name}: {error}") from None
        return bytes(packed)

    def _items(self, value: object) -> list[object]:
        names = [name for name, _, _ in self.fields]
        if isinstance(value, np.void) and value.dtype.names:
            value = {name: value[name] for name in value.dtype.names}
        if isinstance(value, Mapping) and self.kind == STRUCT:
            if set(value) != set(names):
                raise TypeError(f"{self.name} has the fields {names}, not {list(value)}")
            return [value[name] for name in names]
        if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
            raise TypeError(f"{self.name} takes {self.count} values, not {value!r:.60}")
        items = list(value)
        if len(items) != self.count:
            raise ValueError(f"{self.name} takes {self.count} values, not {len(items)}")
        return items


Kind = Literal["buffer", "threadgroup", "texture", "sampler"]
_KINDS: tuple[Kind, ...] = ("buffer", "threadgroup", "texture", "sampler")
_NO_LAYOUT = Layout(OPAQUE, "void", 0, "none", 1, None, ())


@dataclass(frozen=True)
class Parameter:
    """A parameter that a call binds. Built-in ones, such as positions, are not listed."""

    name: str
    declaration: str
    kind: Kind
    index: int
    reference: bool
    """It is one value rather than an array."""
    writable: bool
    optional: bool
    """A function constant says whether it exists, so a call may leave it out."""
    _layout: Layout = field(repr=False)

    @property
    def dtype(self) -> np.dtype[Any]:
        """One element, with the kernel's offsets and padding."""
        return self._layout.dtype

    def __str__(self) -> str:
        gap = "" if self.declaration.endswith(("*", "&")) or not self.name else " "
        return f"{self.declaration}{gap}{self.name}"


@dataclass(frozen=True)
class Constant:
    """A function constant that a kernel uses."""

    name: str
    index: int
    _layout: Layout = field(repr=False)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._layout.dtype


def read_parameter(entry: Any) -> Parameter:
    kind, name, declaration, index, layout, reference, writable, optional = entry
    inside = Layout.read(layout) if layout else _NO_LAYOUT
    flags = bool(reference), bool(writable), bool(optional)
    return Parameter(name, declaration, _KINDS[kind], index, *flags, inside)


def read_constant(entry: Any) -> Constant:
    name, index, layout = entry
    return Constant(name, index, Layout.read(layout))
