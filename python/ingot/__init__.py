"""Metal kernels and dense linear algebra, on NumPy, PyTorch, CuPy and other DLPack arrays.

    lib = ingot.compile("saxpy.metal")
    lib.saxpy(y, x, 2.0, threads=len(x))
    x = ingot.solve(a, b)

A call on GPU arrays goes into their library's current stream. A call on host arrays returns when
its results are there.
"""

from . import _core
from ._arguments import raw
from ._device import Device, DeviceInfo, Finding, FindingStep, devices
from ._errors import (
    ArgumentError,
    CheckError,
    CompileError,
    DeviceError,
    Error,
    LinAlgError,
    NotFoundError,
    OutOfMemoryError,
)
from ._library import Kernel, Library, compile
from ._linalg import cholesky, cholesky_solve, logdet, matmul, solve, solve_triangular
from ._reflection import Constant, Parameter
from ._shared import empty, zeros
from ._texture import Sampler, Texture

__version__: str = _core.version

__all__ = [
    "ArgumentError",
    "CheckError",
    "CompileError",
    "Constant",
    "Device",
    "DeviceError",
    "DeviceInfo",
    "Error",
    "Finding",
    "FindingStep",
    "Kernel",
    "Library",
    "LinAlgError",
    "NotFoundError",
    "OutOfMemoryError",
    "Parameter",
    "Sampler",
    "Texture",
    "cholesky",
    "cholesky_solve",
    "compile",
    "devices",
    "empty",
    "logdet",
    "matmul",
    "raw",
    "solve",
    "solve_triangular",
    "zeros",
]
