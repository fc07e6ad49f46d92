"""What differs between array libraries: how to read an array, find its stream and make another.

None but NumPy is imported here. One whose array has arrived is loaded already.
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

# As in extension/array.c.
_NOTHING, _NUMBER, _NUMPY, _CUPY, _EXCHANGE, _CAPSULE = range(6)

_DLPACK_GPUS = (2, 13)
_LEGACY_STREAM = 1

TYPE_NAMES = {
    "f16": "float16",
    "bf16": "bfloat16",
    **{f"f{bits}": f"float{bits}" for bits in (32, 64)},
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    "bool": "bool",
}


class Reader(NamedTuple):
    """How the extension reads the arrays of one type."""

    kind: int
    source: object = None  # DLPack's table of C functions, or what exports an array as a capsule
    current_stream: Callable[[int], object] | None = None  # of a GPU
    handle: str = ""  # the attribute of such a stream that holds its cudaStream_t


def _is_from(cls: type, module: str, name: str) -> bool:
    base = getattr(sys.modules.get(module), name, None)
    return base is not None and issubclass(cls, base)


def _export(array: Any) -> object:
    """A DLPack capsule. A GPU array is ready for work in the legacy default stream."""
    options = {"stream": _LEGACY_STREAM} if array.__dlpack_device__()[0] in _DLPACK_GPUS else {}
    try:
        return array.__dlpack__(max_version=(1, 0), **options)
    except TypeError:
        return array.__dlpack__(**options)


def reader_for(cls: type) -> Reader:
    if issubclass(cls, int | float | np.integer | np.floating):
        return Reader(_NUMBER)
    if issubclass(cls, np.ndarray):
        return Reader(_NUMPY)
    if _is_from(cls, "torch", "Tensor"):
        torch = sys.modules["torch"]
        table = getattr(cls, "__dlpack_c_exchange_api__", None)
        if type(table).__name__ == "PyCapsule":
            return Reader(_EXCHANGE, table)
        return Reader(_CAPSULE, torch.to_dlpack, torch.cuda.current_stream, "cuda_stream")
    if _is_from(cls, "cupy", "ndarray"):
        return Reader(_CUPY, None, sys.modules["cupy"].cuda.get_current_stream, "ptr")
    if hasattr(cls, "__dlpack__") and not issubclass(cls, np.generic):
        return Reader(_CAPSULE, _export)
    return Reader(_NOTHING)


def is_tensor(array: object) -> bool:
    return _is_from(type(array), "torch", "Tensor")


def for_linalg(name: str, tensor: Any) -> Any:
    """A PyTorch tensor whose memory holds its values, and whose gradient nobody expects."""
    if tensor.requires_grad and sys.modules["torch"].is_grad_enabled():
        raise ValueError(
            f"{name} requires a gradient, which Ingot does not compute: detach it, or use"
            " torch.no_grad()"
        )
    return tensor.resolve_neg() if tensor.is_neg() else tensor


def namespace_of(array: Any) -> Any:
    """The module with the functions of a GPU array's library."""
    if is_tensor(array):
        return sys.modules["torch"]
    if _is_from(type(array), "cupy", "ndarray"):
        return sys.modules["cupy"]
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    raise TypeError(
        f"a {type(array).__name__} has no __array_namespace__, so Ingot cannot make another:"
        " pass it through torch.from_dlpack or cupy.from_dlpack"
    )


def new_like(array: Any, shape: tuple[int, ...], *, zeroed: bool = False) -> Any:
    """An array of the same library, type and device."""
    if isinstance(array, np.ndarray):
        return (np.zeros if zeroed else np.empty)(shape, array.dtype)
    if is_tensor(array):
        return array.new_zeros(shape) if zeroed else array.new_empty(shape)
    library = namespace_of(array)
    make = library.zeros if zeroed else library.empty
    if library is not sys.modules.get("cupy"):
        return make(shape, dtype=array.dtype, device=array.device)
    with array.device:
        return make(shape, array.dtype)
