"""Kernels on NumPy arrays: each kind of argument and of grid, and each refusal."""

import array
import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ingot


def floats(count):
    return np.arange(count, dtype=np.float32)


def test_arguments_go_by_position_or_name(lib):
    x, y = floats(1000), floats(1000)
    lib.saxpy(y, x, 2.0, threads=len(x))
    lib.saxpy(y, a=np.float32(3), x=x)
    lib.saxpy(a=1, x=x, y=y, threads=10, groups=None)
    assert_array_equal(y, x * np.where(x < 10, 7, 6))


@pytest.mark.parametrize(
    ("arguments", "named", "message"),
    [
        (2, {}, r"saxpy\(device float \*y, .*\) lacks argument 3, 'a'"),
        (4, {}, "takes 3 arguments, not 4"),
        (3, {"b": 1}, "has no parameter 'b'"),
        (3, {"a": 1}, "two arguments for 'a'"),
        (3, {"threads": 1, "groups": 1}, "not both"),
        (3, {"threads": 1.5}, "threads must be an integer"),
        (3, {"group_size": (1, 1, 1, 1)}, "group_size must be"),
    ],
)
def test_a_malformed_call_is_a_type_error(lib, arguments, named, message):
    with pytest.raises(TypeError, match=message):
        lib.saxpy(*[floats(4), floats(4), 2.0, 3.0][:arguments], **named)


def test_grids(lib):
    out = np.zeros((2, 5, 7), np.uint32)
    lib.positions(out, threads=(7, 5, 2), group_size=[4, np.int64(4)])
    assert_array_equal(out[1], np.add.outer([400] * 4 + [100], [4] * 4 + [3] * 3))
    lib.positions(out, groups=2)
    assert_array_equal(out.ravel()[:64], 132)
    with pytest.raises(ingot.ArgumentError, match="1024"):
        lib.positions(out, threads=1, group_size=(64, 32))
    with pytest.raises(ValueError, match="-1"):
        lib.positions(out, threads=-1)


def test_scalars_take_their_parameters_types(lib):
    out = np.zeros(7, np.int64)
    lib.scalars(out, -128, 65535, np.int8(-5), 2**64 - 1, np.True_, 0.1, 1 / 3, threads=1)
    bits = np.float16(0.1).view(np.uint16), ml_dtypes.bfloat16(1 / 3).view(np.uint16)
    assert out.tolist() == [-128, 65535, -5, -1, 1, *bits]


@pytest.mark.parametrize(
    ("name", "value", "error", "message"),
    [
        ("c", 128, ValueError, "128 does not fit in int8"),
        ("s", -1, ValueError, "-1 does not fit in uint16"),
        ("i", 2**31, ValueError, "does not fit in int32"),
        ("i", 2.0, TypeError, "takes an integer, not 2.0"),
        ("i", np.float32(2), TypeError, "takes an integer"),
        ("i", "2", TypeError, "takes an integer"),
        ("l", 2**64, ValueError, "does not fit in uint64"),
        ("b", 2, ValueError, "does not fit in bool"),
        ("h", 1e6, ValueError, "does not fit in float16"),
        ("f", 1e39, ValueError, "does not fit in bfloat16"),
        ("f", 1j, TypeError, "takes a real number"),
    ],
)
def test_a_scalar_that_does_not_fit_is_refused(lib, name, value, error, message):
    values = dict.fromkeys("csilbhf", 0) | {name: value}
    with pytest.raises(error, match=rf"kernel scalars: parameter {name} \(.*{message}"):
        lib.scalars(np.zeros(7, np.int64), **values, threads=1)


def test_a_float_may_be_infinite_but_not_overflow(lib):
    y = floats(1)
    lib.saxpy(y, y + 1, float("inf"))
    assert y[0] == np.inf
    with pytest.raises(ValueError, match="does not fit in float32"):
        lib.saxpy(y, y, 1e39)


@pytest.mark.parametrize(
    ("y", "error", "message"),
    [
        (np.zeros(4), TypeError, "holds float64, not float32"),
        (np.zeros(4, np.int32), TypeError, "holds int32, not float32"),
        (np.zeros(4, ">f4"), TypeError, "holds >f4"),
        (np.zeros(4, object), TypeError, "holds object"),
        (floats(8)[::2], ValueError, "not C-contiguous"),
        (floats(4)[::-1], ValueError, "not C-contiguous"),
        (floats(4).reshape(2, 2).T, ValueError, "not C-contiguous"),
        (np.broadcast_to(np.float32(1), 4), ValueError, "read-only"),
        (np.frombuffer(bytes(16), np.float32), ValueError, "read-only"),
        (np.frombuffer(bytearray(17), np.float32, offset=1), ValueError, "misaligned"),
        ([1.0, 2.0], TypeError, "takes an array, not a list"),
        (2.0, TypeError, "takes an array, not a float"),
    ],
)
def test_an_array_that_does_not_suit_is_refused(lib, y, error, message):
    with pytest.raises(error, match=rf"parameter y \(device float \*\): .*{message}"):
        lib.saxpy(y, floats(4), 1.0, threads=1)
    fine = floats(4)
    lib.saxpy(fine, fine, 1.0)
    assert_array_equal(fine, 2 * floats(4))


def test_slices_of_one_array_may_touch_and_overlap(lib):
    whole = floats(30)
    frozen = whole[10:]
    frozen.flags.writeable = False
    lib.saxpy(whole[:10], frozen, 1.0)
    lib.saxpy(whole[20:], whole[5:25], 1.0, threads=5)
    expected = floats(30)
    expected[:10] += expected[10:20]
    expected[20:25] += expected[5:10]
    assert_array_equal(whole, expected)


def test_empty_arrays(lib):
    lib.saxpy(floats(0), np.empty((3, 0), np.float32), 1.0)
    x = floats(3)
    lib.polynomial(x, floats(0), 0)
    assert_array_equal(x, 0)


@pytest.mark.parametrize(
    "make",
    [lambda m: m.T, lambda m: m[::-1, 1::2], lambda m: np.broadcast_to(m[2], (3, 6))],
)
def test_a_raw_array_keeps_its_strides(lib, make):
    x = make(floats(24).reshape(4, 6))
    out = np.empty(x.shape, np.float32)
    shape = (*x.shape, [stride // 4 for stride in x.strides])
    lib.gather(out, ingot.raw(x), shape, threads=x.shape[::-1])
    assert_array_equal(out, x)


def test_vectors(lib):
    points = np.zeros((5, 4), np.float32)
    lib.lift(points, (1, 2, 3))
    lib.lift(points, np.array([0.5, 0, 0]))
    assert_array_equal(points, [[1.5, 2, 3, 0]] * 5)
    out, rows = floats(5), np.ones((5, 3), np.float32)
    lib.lengths(out, points, rows)
    assert_array_equal(out, 6.5)
    with pytest.raises(ValueError, match="declare it packed_float3"):
        lib.lengths(out, rows[:4], rows)
    with pytest.raises(ValueError, match="not a multiple"):
        lib.lift(floats(6), (1, 2, 3))
    with pytest.raises(ValueError, match="takes 3 values, not 2"):
        lib.lift(points, (1, 2))
    z = np.array([1 + 2j, 3 - 4j], np.complex64)
    lib.conjugate(z)
    assert_array_equal(z, [1 - 2j, 3 + 4j])


def test_structs(lib):
    bodies = np.zeros(3, lib.advance.parameters[0].dtype)
    assert (bodies.itemsize, bodies.dtype.fields["id"][1]) == (32, 16)
    lib.advance(bodies, {"at": (1, 2, 3), "id": 7, "mass": (0, 0.5)})
    lib.advance(bodies, ((1, 0, 0), 1, [0, 1]))
    lib.advance(bodies[1:], bodies[0])
    lib.advance(bodies[2:], bodies[0].tobytes())
    assert_array_equal(bodies["at"], np.outer([1, 2, 3], [2, 2, 3]))
    assert_array_equal(bodies["id"], [8, 16, 24])
    assert_array_equal(bodies["mass"][:, 1], [1.5, 3, 4.5])

    padded = bodies.view([("at", "f4", 4), ("id", "i4"), ("mass", "f2", 2), ("spare", "u8")])
    lib.advance(padded, bodies[:1].copy())
    assert_array_equal(bodies["id"], [16, 24, 32])
    with pytest.raises(TypeError, match="Body is laid out as"):
        lib.advance(np.zeros(3, [("at", "f4", 3), ("id", "u4"), ("mass", "f2", 8)]), bodies[0])
    with pytest.raises(TypeError, match="has the fields"):
        lib.advance(bodies, {"at": (1, 2, 3)})
    with pytest.raises(ValueError, match="field id: -1 does not fit"):
        lib.advance(bodies, ((1, 0, 0), -1, [0, 1]))
    bodies.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        lib.advance(bodies, bodies[0])


def test_other_kinds_of_array(lib):
    x = array.array("f", [0, 1, 2])
    lib.polynomial(x, [1, 0, 5], 3)
    assert x.tolist() == [5, 6, 9]
    out = bytearray(1)
    lib.first_byte(out, np.array([0x1234], np.int16))
    assert out == b"\x34"
    halves = np.array([1.5, -3], ml_dtypes.bfloat16)
    lib.twice(halves)
    assert halves.tolist() == [3, -6]


def test_threadgroup_memory(lib):
    x = np.arange(128, dtype=np.int32)
    lib.reverse(x, np.int64(256), group_size=64)
    assert_array_equal(x.reshape(2, 64)[:, ::-1].ravel(), np.arange(128))
    with pytest.raises(ingot.ArgumentError, match="over the limit"):
        lib.reverse(x, 1 << 20)
    with pytest.raises(TypeError, match="a count of bytes"):
        lib.reverse(x, x / 2)


def test_function_constants(lib):
    x = np.zeros(2, np.int32)
    plain = lib.shifted.specialize(radius=3, biased=False)
    plain(x)
    plain.specialize({1: True})(x, 10)
    assert_array_equal(x, 16)
    assert plain is lib.shifted.specialize({0: 3}, biased=False)
    with pytest.raises(ingot.ArgumentError, match="radius|biased"):
        lib.shifted(x)
    with pytest.raises(ingot.NotFoundError, match="it uses radius, biased"):
        lib.shifted.specialize(radios=3)
    with pytest.raises(TypeError, match="function constant radius: it takes an integer"):
        lib.shifted.specialize(radius=0.5)


def test_none_leaves_a_pointer_null(lib):
    out = np.zeros(1, np.int32)
    lib.maybe(out, None)
    assert out[0] == -1


def test_textures_and_samplers(lib):
    small, large = ingot.Texture((1, 2), "rgba8unorm"), ingot.Texture((1, 4), "r32float")
    small.write(np.array([[[0] * 4, [255] * 4]], np.uint8))
    lib.resize(small, large, ingot.Sampler(filter="linear"), threads=(4, 1))
    np.testing.assert_allclose(large.read(), [[0, 0.25, 0.75, 1]], atol=1e-6)
    lib.resize(small, large, ingot.Sampler(filter="linear", address="repeat"), threads=(4, 1))
    np.testing.assert_allclose(large.read(), [[0.25, 0.25, 0.75, 0.75]], atol=1e-6)
    with pytest.raises(TypeError, match="takes an ingot.Texture"):
        lib.resize(floats(4), large, ingot.Sampler(), threads=1)
    with pytest.raises(TypeError, match="needs threads or groups"):
        lib.resize(small, large, ingot.Sampler())
    with pytest.raises(ValueError, match=r"shape \(1, 2, 4\)"):
        small.write(np.zeros((2, 1, 4), np.uint8))
    with pytest.raises(ValueError, match="nearest, linear"):
        ingot.Sampler(filter="cubic")


def test_a_library_tells_its_kernels(lib):
    assert "filters::negate" in lib and "saxpy" in dir(lib) and len(lib) == len(list(lib))
    x = floats(3)
    lib["filters::negate"](x)
    assert_array_equal(x, -floats(3))
    y, _, a = lib.saxpy.parameters
    assert (y.name, y.index, y.writable, y.reference, y.dtype) == ("y", 0, True, False, np.float32)
    assert (a.kind, a.index, a.writable, a.reference) == ("buffer", 2, False, True)
    with pytest.raises(AttributeError, match="saxpy"):
        _ = lib.saxpi
    with pytest.raises(LookupError, match="saxpy"):
        lib["saxpi"]


def test_shared_arrays(lib):
    x, y = ingot.empty(100_000), ingot.zeros((2, 50_000))
    assert type(y) is np.ndarray and y.dtype == np.float32 and not y.any()
    x[:] = floats(100_000)
    for _ in range(3):
        lib.saxpy(y, x, 1.0)
        y[1, 7] = 0
    assert_array_equal(y.ravel(), np.where(x == 50_007, 0, 3 * x))
    row, memory = y[1], weakref.ref(y.base.base)
    del y
    gc.collect()
    lib.saxpy(row, x, 1.0)
    assert row[7] == 7
    del row
    assert memory() is None
    assert ingot.zeros((0, 3), np.int8).shape == (0, 3) and ingot.zeros((), "f8") == 0
    with pytest.raises(MemoryError):
        ingot.zeros(1 << 55)
    with pytest.raises(ValueError, match="negative"):
        ingot.zeros((-1, -1))


def test_a_call_keeps_no_reference(lib):
    x = floats(4)
    seen = weakref.ref(x)
    lib.saxpy(x, ingot.raw(x), 1.0)
    with pytest.raises(TypeError):
        lib.saxpy(x, x, "two")
    del x
    gc.collect()
    assert seen() is None


def test_threads_share_a_kernel_and_an_input(lib):
    x = floats(5000)

    def work(factor):
        y = np.zeros_like(x)
        for _ in range(20):
            lib.saxpy(y, x, factor)
        return y

    with ThreadPoolExecutor(4) as pool:
        for factor, y in enumerate(pool.map(work, range(8))):
            assert_array_equal(y, 20 * factor * x)


def test_python_runs_while_a_kernel_does(kernels_path):
    words = np.zeros(2, np.uint32)
    listen = ingot.compile(kernels_path, device="cpu").listen
    caller = threading.Thread(target=listen, args=(words, 10**11), kwargs={"threads": 1})
    caller.start()
    while caller.is_alive():
        words[1] = words[0]
    assert words[0] == 2
