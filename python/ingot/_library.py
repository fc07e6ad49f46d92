"""Libraries of Metal kernels."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from . import _core
from ._arguments import adapt
from ._device import Device, resolve
from ._errors import ArgumentError, NotFoundError
from ._reflection import read_constant, read_parameter


def _read_file(path: bytes) -> bytes | None:
    """Never from a pipe, which can be read only once."""
    with contextlib.suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    return None


@dataclass
class _Source:
    """What a library is made from, and the library on each device that has needed it."""

    name: bytes
    contents: bytes | None
    include_dirs: tuple[bytes, ...]
    defines: tuple[bytes, ...]
    precise_math: bool
    device: Device | str | None
    opened: dict[Device, _core.Library] = field(default_factory=dict)
    snapshot: bytes | None = None
    """What the file held at first. It may be gone or changed when another device needs it."""

    def on(self, device: Device) -> _core.Library:
        if device not in self.opened:
            contents, folders = self.contents, self.include_dirs
            if contents is None and not self.opened:
                self.snapshot = _read_file(self.name)
            elif self.snapshot is not None and self.snapshot != _read_file(self.name):
                contents, folders = self.snapshot, (os.path.dirname(self.name), *folders)
            options = folders, self.defines, self.precise_math
            try:
                library = _core.Library(device._handle, self.name, contents, *options)
            except NotFoundError as error:
                raise FileNotFoundError(str(error)) from None
            self.opened.setdefault(device, library)
        return self.opened[device]

    @property
    def first(self) -> _core.Library:
        """Reflection is the same on every device."""
        return next(iter(self.opened.values()))


class Kernel(_core.Kernel):
    """A kernel of a library: `kernel(*arguments, threads=..., group_size=...)`.

    Arguments go by position or by name. `threads` is the exact grid and `groups` a count of whole
    groups, each as an integer or as up to three, x first. With neither, there is a thread for each
    element of the first array. The kernel is compiled for a device when it first runs there.
    """

    def __init__(self, source: _Source, name: str, values: Mapping[str, bytes]) -> None:
        super().__init__(source.first, name)
        parameters, constants, self.max_threads_per_group = source.first.describe(name)
        self.name = name
        self.parameters = tuple(map(read_parameter, parameters))
        self.constants = tuple(map(read_constant, constants))
        self._source = source
        self._values = dict(values)
        self._variants: dict[frozenset[tuple[str, bytes]], Kernel] = {}

    def specialize(
        self, values: Mapping[str | int, object] | None = None, /, **named: object
    ) -> "Kernel":
        """The kernel with these values for its function constants, by name or by index."""
        packed = dict(self._values)
        for key, value in [*(values or {}).items(), *named.items()]:
            found = [c for c in self.constants if key in (c.name, c.index)]
            if not found:
                used = ", ".join(c.name for c in self.constants) or "none"
                raise NotFoundError(
                    f"kernel {self.name} has no function constant {key!r}; it uses {used}"
                )
            for constant in found:
                try:
                    packed[constant.name] = constant._layout.pack(value)
                except (TypeError, ValueError) as error:
                    raise _within(
                        f"kernel {self.name}: function constant {constant.name}", error
                    ) from None
        identity = frozenset(packed.items())
        if identity not in self._variants:
            self._variants[identity] = Kernel(self._source, self.name, packed)
        return self._variants[identity]

    def _load(self, gpu: int) -> _core.Function:
        device = resolve(self._source.device, gpu)
        return self._source.on(device).function(self.name, tuple(self._values.items()))

    def _adapt(self, number: int, value: object) -> object:
        parameter = self.parameters[number]
        try:
            return adapt(parameter, value)
        except (TypeError, ValueError) as error:
            place = f"parameter {parameter.name or number + 1} ({parameter.declaration})"
            raise _within(f"kernel {self.name}: {place}", error) from None

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.parameters))})"

    def __repr__(self) -> str:
        return f"<ingot.Kernel {self}>"


def _within(context: str, error: Exception) -> Exception:
    return (TypeError if isinstance(error, TypeError) else ArgumentError)(f"{context}: {error}")


class Library:
    """Kernels by name: `lib.blur`, or `lib["filters::blur"]`. Iterating gives the names."""

    def __init__(self, source: _Source) -> None:
        self._source = source
        self._names = dict.fromkeys(source.first.names())
        self._kernels: dict[str, Kernel] = {}

    @property
    def device(self) -> Device:
        """Where calls on host arrays run. The word is reserved in Metal, so it hides no kernel."""
        return resolve(self._source.device)

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._kernels[name] = Kernel(self._source, name, {})
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if "_kernels" not in self.__dict__:
            raise AttributeError(name)
        try:
            kernel = self.__dict__[name] = self[name]
        except NotFoundError as error:
            raise AttributeError(str(error)) from None
        return kernel

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *filter(str.isidentifier, self._names)})

    def __repr__(self) -> str:
        return f"<ingot.Library {os.fsdecode(self._source.name)}, of {len(self)} kernels>"


def _is_path(source: str) -> bool:
    """Any source that holds a kernel has a brace or an #include."""
    looks_like_code = not source.strip() or any(mark in source for mark in "{#;\n")
    return not looks_like_code or os.path.isfile(source)


def _absolute(path: str | os.PathLike[str]) -> bytes:
    return os.fsencode(os.path.abspath(path))


def compile(
    source: str | bytes | os.PathLike[str],
    *,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, object] | None = None,
    precise_math: bool = False,
    device: Device | str | None = None,
    check: bool = False,
) -> Library:
    """A library from Metal source or a .ingot archive, given by its path or as its contents.

    A define with the value None is 1, as with -D. Unless `device` says otherwise, each call runs
    where its GPU arrays are, or else on the default device. With `check`, kernels run on the CPU,
    and a bug in one raises CheckError.
    """
    if check and not (isinstance(device, Device) and device._checked):
        if isinstance(device, Device):
            raise ArgumentError("check=True needs a Device that was made with check=True")
        device = Device(device, check=True)
    if isinstance(source, bytes):
        name, contents = b"source.metal", source
    elif isinstance(source, str) and not _is_path(source):
        name, contents = b"source.metal", source.encode()
    else:
        name, contents = _absolute(source), None
    folders = [include_dirs] if isinstance(include_dirs, str | os.PathLike) else include_dirs
    macros = (
        key if value is None else f"{key}={int(value) if isinstance(value, bool) else value}"
        for key, value in (defines or {}).items()
    )
    options = tuple(map(_absolute, folders)), tuple(m.encode() for m in macros), precise_math
    made = _Source(name, contents, *options, device)
    # Errors show now. The CPU is asked so that no GPU is started until a call says which; but not
    # in place of Metal, which needs no clang and alone can open a .metallib.
    undecided = device == "cuda" or (device is None and os.environ.get("INGOT_DEVICE") != "metal")
    made.on(resolve("cpu" if undecided else device))
    return Library(made)
