"""The linear algebra against NumPy and SciPy, on arrays in every layout."""

import ml_dtypes
import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal

import ingot

random = np.random.default_rng(5)


def sliced(x):
    whole = np.full([2 * extent + 1 for extent in x.shape], np.nan, x.dtype)
    part = whole[(slice(1, None, 2),) * x.ndim]
    part[...] = x
    return part


def read_only(x):
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


def misaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


def in_records(x):
    records = np.zeros(x.shape, [("flag", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


def shared(x):
    copy = ingot.empty(x.shape, x.dtype)
    copy[...] = x
    return copy


LAYOUTS = {
    "plain": lambda x: x,
    "sliced": sliced,
    "transposed": np.asfortranarray,
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "broadcast": lambda x: np.broadcast_to(x[:1], x.shape) if x.ndim > 2 else read_only(x),
    "read-only": read_only,
    "misaligned": misaligned,
    "in records": in_records,
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder(">")),
    "shared": shared,
}
each_layout = pytest.mark.parametrize("lay", LAYOUTS.values(), ids=list(LAYOUTS))
each_type = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def normal(shape, dtype=np.float64):
    return random.standard_normal(shape).astype(dtype)


def definite(shape, dtype=np.float64):
    """Symmetric, with a condition number under 10."""
    a = normal(shape)
    return (a @ a.swapaxes(-1, -2) / max(shape[-1], 1) + np.eye(shape[-1])).astype(dtype)


def assert_agrees(result, expected, dtype):
    assert (np.shape(result), result.dtype) == (np.shape(expected), dtype)
    scale = max(np.abs(expected).max(initial=0), 1)
    assert_allclose(result, expected, rtol=0, atol=50 * np.finfo(dtype).eps * scale)


PRODUCTS = [
    ((37, 20), (20, 45)),
    ((20,), (20, 5)),
    ((7, 20), (20,)),
    ((20,), (20,)),
    ((3, 7, 20), (20, 5)),
    ((20,), (2, 3, 20, 5)),
    ((2, 3, 7, 20), (20,)),
    ((4, 1, 3, 2, 5), (6, 1, 5, 2)),
    ((2, 3, 4, 5), (2, 3, 5, 1)),
    ((0, 4), (4, 3)),
    ((3, 0), (0, 4)),
    ((0,), (0,)),
    ((2, 0, 3, 4), (2, 1, 4, 5)),
]


@each_layout
@each_type
def test_matmul(lay, dtype):
    for a_shape, b_shape in PRODUCTS:
        a, b = lay(normal(a_shape, dtype)), lay(normal(b_shape, dtype))
        assert_agrees(ingot.matmul(a, b), a.astype(float) @ b.astype(float), dtype)


def test_matmul_of_overlapping_and_repeating_views():
    x = normal(60)
    windows = np.lib.stride_tricks.sliding_window_view(x, 20)
    assert_agrees(ingot.matmul(windows, windows.T), windows @ windows.T, np.float64)
    rows = np.broadcast_to(x[:20], (9, 20))
    assert_agrees(ingot.matmul(rows, x[59:19:-2]), rows @ x[59:19:-2], np.float64)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_sixteen_bit_types_accumulate_in_f32(dtype):
    ones = np.ones((2, 4097), dtype)
    assert_array_equal(ingot.matmul(ones, ones.T, out=np.empty((2, 2), np.float32)), 4097)
    product = ingot.matmul(ones, ones.T)
    assert product.dtype == dtype and product[0, 0] == 4096


def test_types_are_promoted_as_in_numpy():
    a = definite((4, 4))
    assert ingot.matmul(a.astype(np.float32), a).dtype == np.float64
    assert ingot.matmul(a.astype(np.float32), np.ones(4, np.int8)).dtype == np.float32
    assert ingot.solve(a.astype(np.float32), np.ones(4, np.int8)).dtype == np.float64
    assert_allclose(ingot.solve([[4, 2], [2, 5]], [1, 1]), [0.1875, 0.125])
    for refused in (np.eye(2, dtype=int), np.eye(2, dtype=complex), np.eye(2, dtype=object)):
        with pytest.raises(TypeError, match=f"a is {refused.dtype} .* float32, float64"):
            ingot.matmul(refused, refused)
    with pytest.raises(TypeError, match="a is float16"):
        ingot.cholesky(np.eye(2, dtype=np.float16))
    with pytest.raises(TypeError, match="mask"):
        ingot.matmul(np.ma.masked_less(a, 0), a)


def test_matmul_into_out():
    a, whole = normal((2, 3, 4, 4)), np.zeros((2, 4, 4, 8))
    out = whole[:, :3, ::-1, ::2]
    assert ingot.matmul(a, a[0], out=out) is out
    assert_agrees(out, a @ a[0], np.float64)
    assert not whole[..., 1::2].any() and not whole[:, 3].any()
    for bad, error, message in [
        (a, ValueError, "overlaps"),
        (a[::-1], ValueError, "overlaps"),
        (read_only(a), ValueError, "read-only"),
        (np.lib.stride_tricks.as_strided(whole, a.shape, (0, 128, 32, 8)), ValueError, "itself"),
        (a[0].copy(), ValueError, "out has the shape"),
        (a.astype(np.float32), ValueError, "f32"),
        (a.astype(int), TypeError, "int64"),
        (a.tolist(), TypeError, "not an array"),
    ]:
        with pytest.raises(error, match=message):
            ingot.matmul(a, normal((3, 4, 4)), out=bad)


@pytest.mark.parametrize("shapes", [((2, 3), (2, 3)), ((), (3,)), ((2, 3, 3), (4, 3, 3))])
def test_shapes_that_do_not_match_are_named(shapes):
    with pytest.raises(ValueError, match=r"shapes \(.*\) and \(.*\) do not"):
        ingot.matmul(*map(np.ones, shapes))


def test_precisions():
    a = normal((64, 64), np.float32)
    assert_agrees(ingot.matmul(a, a, precision="ieee"), a.astype(float) @ a, np.float32)
    assert_allclose(ingot.matmul(a, a, precision="tf32"), a @ a, atol=0.05)
    with pytest.raises(ValueError, match="default, ieee, tf32"):
        ingot.matmul(a, a, precision="high")


SYSTEMS = [
    ((70, 70), (70,)),
    ((20, 20), (20, 3)),
    ((3, 9, 9), (9,)),
    ((9, 9), (4, 9, 2)),
    ((2, 3, 5, 5), (2, 3, 5, 1)),
    ((4, 1, 5, 5), (3, 5, 2)),
    ((1, 1), (1,)),
    ((0, 0), (0,)),
    ((4, 4), (4, 0)),
    ((0, 4, 4), (4, 2)),
]


def solved(a, b):
    """NumPy 2's rule, whichever NumPy this is."""
    columns = b.astype(float) if b.ndim > 1 else b[:, None].astype(float)
    stack = np.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
    x = np.linalg.solve(a.astype(float), np.broadcast_to(columns, stack + columns.shape[-2:]))
    return x if b.ndim > 1 else x[..., 0]


@each_layout
@each_type
def test_cholesky_and_its_uses(lay, dtype):
    for a_shape, b_shape in SYSTEMS:
        a, b = lay(definite(a_shape, dtype)), lay(normal(b_shape, dtype))
        before = a.copy(), b.copy()
        lower = np.linalg.cholesky(a.astype(float))
        assert_agrees(ingot.solve(a, b), solved(a, b), dtype)
        assert_agrees(ingot.logdet(a), np.linalg.slogdet(a.astype(float))[1], dtype)
        assert_agrees(ingot.cholesky(a), lower, dtype)
        upper = ingot.cholesky(a, upper=True)
        assert_agrees(upper, lower.swapaxes(-1, -2), dtype)
        assert_agrees(ingot.cholesky_solve(upper, b, upper=True), solved(a, b), dtype)
        assert_array_equal(a, before[0])
        assert_array_equal(b, before[1])


@each_layout
@pytest.mark.parametrize("trans", ["N", 1])
@pytest.mark.parametrize("lower", [False, True])
def test_solve_triangular(lay, trans, lower):
    for unit in (False, True):
        a, b = lay(normal((12, 12)) / 8 + 2 * np.eye(12)), lay(normal((12, 3)))
        expected = scipy.linalg.solve_triangular(
            a.astype(float), b.astype(float), trans, lower, unit
        )
        assert_agrees(ingot.solve_triangular(a, b, trans, lower, unit), expected, np.float64)
    for a_shape, b_shape in SYSTEMS:
        a, b = lay(definite(a_shape)), lay(normal(b_shape))
        triangle = np.tril(a) if lower else np.triu(a)
        expected = solved(triangle if trans == "N" else triangle.swapaxes(-1, -2), b)
        assert_agrees(ingot.solve_triangular(a, b, trans, lower), expected, np.float64)


def test_cholesky_reads_one_triangle():
    a = definite((6, 6))
    assert_array_equal(ingot.cholesky(a + np.triu(a * np.nan, 1)), ingot.cholesky(a))


@pytest.mark.parametrize("call", [lambda a: ingot.solve(a, np.ones(a.shape[-1])), ingot.logdet])
def test_a_matrix_must_be_symmetric_to_rounding(call):
    a = definite((2, 700, 700))
    a[1, 3, 650] *= 1 + 2e-16
    a[0, 0, 1] += 1e-15
    call(a)
    for wrong in (a[1, 3, 650] + 1e-9, np.nan):
        a[1, 3, 650] = wrong
        with pytest.raises(np.linalg.LinAlgError, match=r"not symmetric: a\[1, 650, 3\] is"):
            call(a)


def test_a_failure_is_numpys_error_with_the_librarys_message():
    a = definite((3, 4, 5, 5))
    a[2, 1, 3, 3] = -1
    for call in (ingot.cholesky, ingot.logdet, lambda m: ingot.solve(m, np.ones(5))):
        with pytest.raises(np.linalg.LinAlgError, match="index 7 of the batch: .* pivot 4"):
            call(a[:, :3])
        with pytest.raises(ingot.LinAlgError, match="pivot 1"):
            call(np.full((5, 5), np.nan))
        with pytest.raises(np.linalg.LinAlgError, match="not a square"):
            call(np.ones((5, 4)))
        assert np.isfinite(call(a[0])).all()
    with pytest.raises(np.linalg.LinAlgError, match=r"singular: a\[1, 1\] is 0"):
        ingot.solve_triangular(np.diag([1.0, 0, 1]), np.ones(3))
    with pytest.raises(ValueError, match="do not match"):
        ingot.solve(a[0, 0], np.ones(4))
