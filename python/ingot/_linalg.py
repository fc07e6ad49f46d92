"""Linear algebra with NumPy's shapes: the last two axes are a matrix's, and the rest broadcast.

A result is an array of its inputs' library, on their device. Host arrays are converted as NumPy
would convert them. GPU arrays never are.
"""

import math
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _core
from ._core import View
from ._device import NO_GPU, Device, resolve
from ._errors import LinAlgError
from ._frameworks import TYPE_NAMES, for_linalg, is_tensor, namespace_of, new_like

# As in extension/linalg.c.
_PRODUCT, _CHOLESKY, _CHOLESKY_SOLVE, _TRIANGULAR_SOLVE, _LOGDET = range(5)
_UPPER, _TRANSPOSED, _UNIT_DIAGONAL = 1, 2, 4

Precision = Literal["default", "ieee", "tf32"]
_PRECISIONS = {"default": 0, "ieee": 1, "tf32": 2}
_REAL = ("f32", "f64")
_FLOATING = ("f16", "bf16", *_REAL)
_SYMMETRY_TOLERANCES = {"f32": 128 * 2.0**-23, "f64": 128 * 2.0**-52}


class _Operand(NamedTuple):
    array: Any
    view: View


def _view(array: object) -> View:
    view = View.of(array)
    if not view:
        raise TypeError(f"a {type(array).__name__} is not an array")
    return view


def _operand(name: str, array: Any) -> _Operand:
    if is_tensor(array):
        array = for_linalg(name, array)
    elif (view := View.of(array)) and view.gpu != NO_GPU:
        return _Operand(array, view)
    else:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError(f"{name} is a masked array, and Ingot would ignore its mask")
        foreign = view and not isinstance(array, np.ndarray)
        array = np.from_dlpack(array) if foreign else np.asarray(array)
        if not (array.flags.aligned and array.dtype.isnative):
            array = array.astype(array.dtype.newbyteorder("="))
    return _Operand(array, _view(array))


def _operands(types: tuple[str, ...], **arrays: object) -> list[_Operand]:
    """The arrays, in one of those types."""
    operands = [_operand(name, array) for name, array in arrays.items()]
    first = operands[0].view.type
    if first in types and operands[-1].view.type == first:
        return operands
    if all(isinstance(array, np.ndarray) and array.dtype.kind in "biuf" for array, _ in operands):
        dtypes = [array.dtype for array, _ in operands]
        if types is _REAL:
            dtypes = [dtype if dtype.kind == "f" else np.dtype(float) for dtype in dtypes]
        common = np.result_type(*dtypes)
        if common.name in (TYPE_NAMES[name] for name in types):
            return [_operand("", array.astype(common, copy=False)) for array, _ in operands]
    held = " and ".join(
        f"{name} is {TYPE_NAMES.get(view.type) or getattr(array, 'dtype', 'of an unknown type')}"
        for name, (array, view) in zip(arrays, operands, strict=True)
    )
    raise TypeError(f"{held}; it takes one type of {', '.join(TYPE_NAMES[name] for name in types)}")


def _model(a: _Operand, b: _Operand) -> _Operand:
    """The one that the result takes after: a GPU's array, or else one that is not NumPy's."""
    takes_b = a.view.gpu == NO_GPU and (b.view.gpu != NO_GPU or isinstance(a.array, np.ndarray))
    return b if takes_b else a


def _settle(
    device: Device | str | None, precision: Precision, gpu: int
) -> tuple[_core.Device, int]:
    if precision not in _PRECISIONS:
        raise ValueError(f"precision is {precision!r}, not one of {', '.join(_PRECISIONS)}")
    return resolve(device, gpu)._handle, _PRECISIONS[precision]


def _stack(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    if len(b) <= 2 or a[:-2] == b[:-2]:
        return a[:-2]
    try:
        return np.broadcast_shapes(a[:-2], b[:-2])
    except ValueError:
        raise ValueError(f"the stacks of shapes {a} and {b} do not broadcast") from None


def matmul(
    a: Any,
    b: Any,
    *,
    out: Any = None,
    precision: Precision = "default",
    device: Device | str | None = None,
) -> Any:
    """`a @ b`, in float16, bfloat16, float32 or float64.

    The 16-bit types accumulate in float32, which `out` may then be. It must not overlap an input.
    """
    first, second = _operands(_FLOATING, a=a, b=b)
    left, right = first.view, second.view
    a_shape, b_shape = left.shape, right.shape
    if not a_shape or not b_shape or a_shape[-1] != b_shape[-2 if len(b_shape) > 1 else 0]:
        raise ValueError(f"matmul: the shapes {a_shape} and {b_shape} do not match")
    shape = _stack(a_shape, b_shape) + a_shape[-2:-1] + (b_shape[-1:] if len(b_shape) > 1 else ())
    model = _model(first, second)
    result = new_like(model.array, shape) if out is None else out
    if out is not None and is_tensor(out) and for_linalg("out", out) is not out:
        raise ValueError("matmul: out is a negated view")
    product = _view(result)
    if out is not None:
        _check_out(out, product, shape)
    if len(b_shape) == 1:
        right, product = right.with_axis(0), product.with_axis(0)
    if len(a_shape) == 1:
        left, product = left.with_axis(1), product.with_axis(1)
    gpu = max(model.view.gpu, product.gpu)
    _core.run_linalg(*_settle(device, precision, gpu), (_PRODUCT, 0, left, right, product))
    return result[()] if out is None and not shape else result


def _check_out(out: Any, view: View, shape: tuple[int, ...]) -> None:
    if view.shape != shape:
        raise ValueError(f"matmul: out has the shape {view.shape}, not {shape}")
    if view.type not in _FLOATING:
        raise TypeError(
            f"matmul: out is {getattr(out, 'dtype', view.type)}, not of a floating type"
        )
    if isinstance(out, np.ndarray) and not out.flags.aligned:
        raise ValueError("matmul: out is misaligned")


def _check_square(a: View) -> None:
    if len(a.shape) < 2 or a.shape[-1] != a.shape[-2]:
        raise LinAlgError(f"an array of shape {a.shape} is not a square matrix, or a stack of them")


def _first_asymmetry(a: Any, library: Any, rows: slice, tolerance: float) -> list[int] | None:
    """In a band of rows, up to the diagonal. The rule is that of the `ingot solve` command."""
    below = a[..., rows, : rows.stop]
    above = a[..., : rows.stop, rows].swapaxes(-1, -2)
    agree = below == above
    if library.all(agree):
        return None
    roots = abs(a.diagonal(0, -2, -1)) ** 0.5
    allowed = tolerance * roots[..., rows, None] * roots[..., None, : rows.stop]
    agree = agree | (abs(below - above) <= allowed) | (library.isnan(below) & library.isnan(above))
    if library.all(agree):
        return None
    *stack, row, column = map(int, library.argwhere(~agree)[0])
    return [*stack, rows.start + row, column]


def _check_symmetric(a: _Operand) -> None:
    shape = a.view.shape
    order = shape[-1]
    library = np if isinstance(a.array, np.ndarray) else namespace_of(a.array)
    # The host wants bands that stay in its cache, and a GPU few enough that it seldom waits.
    elements = 1 << 18 if a.view.gpu == NO_GPU else 1 << 26
    height = max(elements // max(math.prod(shape[:-1]), 1), 16)
    for top in range(0, order, height):
        rows = slice(top, min(top + height, order))
        with np.errstate(all="ignore"):
            at = _first_asymmetry(a.array, library, rows, _SYMMETRY_TOLERANCES[a.view.type])
        if at:
            mirror = [*at[:-2], at[-1], at[-2]]
            raise LinAlgError(
                f"the matrix is not symmetric: a{at} is {float(a.array[tuple(at)])!r} and"
                f" a{mirror} is {float(a.array[tuple(mirror)])!r}. Ingot factors symmetric"
                " positive definite matrices only"
            )


def _in_one_batch(a: _Operand) -> View:
    """One command then factors the whole stack, and an error's index counts through all of it."""
    shape = a.view.shape
    if len(shape) <= 3 or a.view.contiguous:
        return a.view
    return _view(a.array.reshape((math.prod(shape[:-2]), *shape[-2:])).reshape(shape))


def _scratch(a: _Operand, device: _core.Device) -> View:
    """A GPU array's library may have all the free memory in its cache, so that is asked."""
    if a.view.gpu == NO_GPU:
        return a.view.scratch(device)
    return _view(new_like(a.array, a.view.shape))


def _prepare_solve(a: _Operand, b: _Operand) -> tuple[Any, View, View]:
    """The result, and b and the result as stacks of matrices. Only a b of one axis is a vector."""
    _check_square(a.view)
    a_shape, b_shape = a.view.shape, b.view.shape
    if not b_shape or b_shape[-2:][0] != a_shape[-1]:
        raise ValueError(f"the shapes {a_shape} and {b_shape} do not match")
    result = new_like(_model(a, b).array, _stack(a_shape, b_shape) + b_shape[-2:])
    if len(b_shape) == 1:
        return result, b.view.with_axis(0), _view(result).with_axis(0)
    return result, b.view, _view(result)


def solve(
    a: Any, b: Any, *, precision: Precision = "default", device: Device | str | None = None
) -> Any:
    """The x of `a @ x = b`, for a symmetric positive definite `a`. Any other raises LinAlgError."""
    matrix, right = _operands(_REAL, a=a, b=b)
    result, b_view, x_view = _prepare_solve(matrix, right)
    _check_symmetric(matrix)
    handle, number = _settle(device, precision, x_view.gpu)
    factor = _scratch(matrix, handle)
    factoring = (_CHOLESKY, 0, _in_one_batch(matrix), factor)
    _core.run_linalg(handle, number, factoring, (_CHOLESKY_SOLVE, 0, factor, b_view, x_view))
    return result


def cholesky(
    a: Any,
    *,
    upper: bool = False,
    precision: Precision = "default",
    device: Device | str | None = None,
) -> Any:
    """The L of `a = L @ L.T`, or the U of `a = U.T @ U`. Only that triangle is read."""
    (matrix,) = _operands(_REAL, a=a)
    _check_square(matrix.view)
    factor = new_like(matrix.array, matrix.view.shape, zeroed=True)
    step = (_CHOLESKY, _UPPER if upper else 0, _in_one_batch(matrix), _view(factor))
    _core.run_linalg(*_settle(device, precision, matrix.view.gpu), step)
    return factor


def cholesky_solve(
    factor: Any,
    b: Any,
    *,
    upper: bool = False,
    precision: Precision = "default",
    device: Device | str | None = None,
) -> Any:
    """The x of `a @ x = b`, given `cholesky(a, upper=upper)`."""
    matrix, right = _operands(_REAL, factor=factor, b=b)
    result, b_view, x_view = _prepare_solve(matrix, right)
    step = (_CHOLESKY_SOLVE, _UPPER if upper else 0, matrix.view, b_view, x_view)
    _core.run_linalg(*_settle(device, precision, x_view.gpu), step)
    return result


def solve_triangular(
    a: Any,
    b: Any,
    trans: Literal[0, 1, 2, "N", "T", "C"] = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    *,
    precision: Precision = "default",
    device: Device | str | None = None,
) -> Any:
    """The x of `a @ x = b`, or with `trans` of `a.T @ x = b`, as in SciPy: `a` is upper by default.

    A zero on the diagonal of a host array raises LinAlgError. On a GPU it gives Inf or NaN.
    """
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"trans is {trans!r}, not one of 0, 1, 2, 'N', 'T', 'C'")
    matrix, right = _operands(_REAL, a=a, b=b)
    result, b_view, x_view = _prepare_solve(matrix, right)
    if matrix.view.gpu == NO_GPU and not unit_diagonal:
        zeros = np.argwhere(np.asarray(matrix.array.diagonal(0, -2, -1) == 0)).tolist()
        if zeros:
            raise LinAlgError(f"the matrix is singular: a{zeros[0] + zeros[0][-1:]} is 0")
    flags = (0 if lower else _UPPER) | (0 if trans in (0, "N") else _TRANSPOSED)
    flags |= _UNIT_DIAGONAL if unit_diagonal else 0
    step = (_TRIANGULAR_SOLVE, flags, matrix.view, b_view, x_view)
    _core.run_linalg(*_settle(device, precision, x_view.gpu), step)
    return result


def logdet(a: Any, *, precision: Precision = "default", device: Device | str | None = None) -> Any:
    """The log determinant of a symmetric positive definite `a`. Any other raises LinAlgError."""
    (matrix,) = _operands(_REAL, a=a)
    _check_square(matrix.view)
    _check_symmetric(matrix)
    handle, number = _settle(device, precision, matrix.view.gpu)
    factor = _scratch(matrix, handle)
    result = new_like(matrix.array, matrix.view.shape[:-2])
    summing = (_LOGDET, 0, factor, _view(result).with_axis(0).with_axis(0))
    _core.run_linalg(handle, number, (_CHOLESKY, 0, _in_one_batch(matrix), factor), summing)
    return result[()]
