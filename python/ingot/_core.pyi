from collections.abc import Sequence
from typing import Any, TypeAlias, final

_Info: TypeAlias = tuple[str, str | None, str | None, str | None]
_Extents: TypeAlias = int | Sequence[int] | None
_Step: TypeAlias = tuple[int, int, View, View] | tuple[int, int, View, View, View]

version: str

def device_info(index: int, /) -> _Info | None: ...
def pixel_format(index: int, /) -> tuple[int, str, int, str] | None: ...
def run_linalg(device: Device, precision: int, /, *steps: _Step) -> None: ...
@final
class Device:
    def __new__(
        cls,
        name: str | None,
        threads: int,
        workspace_limit: int,
        check: bool,
        time_limit: float,
        suppressions: tuple[bytes, ...],
        /,
    ) -> Device: ...
    def info(self) -> _Info: ...
    def memory(self) -> tuple[int, int]: ...
    def report(self, as_json: bool, /) -> str: ...

@final
class Memory:
    def __new__(cls, device: Device, size: int, shared: bool, /) -> Memory: ...
    def address(self) -> int: ...

@final
class View:
    shape: tuple[int, ...]
    type: str
    itemsize: int
    gpu: int
    read_only: bool
    contiguous: bool
    @staticmethod
    def of(array: object, /) -> View | None: ...
    def with_axis(self, place: int, /) -> View: ...
    def scratch(self, device: Device, /) -> View: ...

@final
class Function: ...

@final
class Library:
    def __new__(
        cls,
        device: Device,
        name: bytes,
        contents: bytes | None,
        include_directories: tuple[bytes, ...],
        defines: tuple[bytes, ...],
        precise_math: bool,
        /,
    ) -> Library: ...
    def names(self) -> list[str]: ...
    def describe(self, name: str, /) -> tuple[list[Any], list[Any], int]: ...
    def function(self, name: str, constants: tuple[tuple[str, bytes], ...], /) -> Function: ...

class Kernel:
    def __init__(self, library: Library, name: str, /) -> None: ...
    def __call__(
        self,
        /,
        *arguments: object,
        threads: _Extents = None,
        groups: _Extents = None,
        group_size: _Extents = None,
        **named: object,
    ) -> None: ...

@final
class Texture:
    def __new__(
        cls,
        device: Device,
        format: int,
        kind: int,
        width: int,
        height: int,
        depth: int,
        layers: int,
        /,
    ) -> Texture: ...
    def copy(self, pixels: View, reads: bool, /) -> None: ...
