"""The exceptions for the C library's statuses. Each carries the library's message."""

import numpy as np


class Error(Exception):
    """A failure that the library reports."""


class ArgumentError(Error, ValueError):
    """An argument that the library refuses, or one over a limit."""


class NotFoundError(Error, LookupError):
    """No kernel or function constant has that name."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device has no room."""


class CompileError(Error):
    """The Metal source has an error, or there is no clang to compile it."""


class DeviceError(Error, RuntimeError):
    """The device is absent, or has failed."""


class LinAlgError(Error, np.linalg.LinAlgError):
    """The matrix is not square, not symmetric, not positive definite, or singular."""


class CheckError(Error):
    """A checked run found a bug in a kernel."""


# By the values of ingot_status.
_CLASSES: dict[int, type[Error]] = {
    1: ArgumentError,
    2: NotFoundError,
    3: OutOfMemoryError,
    4: ArgumentError,
    8: CompileError,
    9: CompileError,
    10: DeviceError,
    11: DeviceError,
    12: LinAlgError,
    14: CheckError,
}

for _class in (Error, *_CLASSES.values()):
    _class.__module__ = "ingot"


def error_for(status: int, message: str) -> Error:
    return _CLASSES.get(status, Error)(message)
