"""Arrays of a library that Ingot knows nothing of but DLPack."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ingot


class Modern:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class Legacy(Modern):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("wrap", [Modern, Legacy])
def test_a_kernel_works_in_place(lib, wrap):
    x = np.arange(10, dtype=np.float32)
    lib.saxpy(wrap(x[5:]), wrap(x[:5]), 2.0)
    assert_array_equal(x[5:], [5, 8, 11, 14, 17])
    with pytest.raises(TypeError, match="holds float64"):
        lib.saxpy(wrap(np.zeros(3)), x, 2.0)
    with pytest.raises(ValueError, match="not C-contiguous"):
        lib.saxpy(wrap(x[::2]), x, 2.0)


@pytest.mark.parametrize("wrap", [Modern, Legacy])
def test_linear_algebra_follows_the_strides(wrap):
    a, out = np.arange(12.0).reshape(3, 4), np.zeros((4, 4))
    assert_allclose(ingot.matmul(wrap(a[::-1]), wrap(a.T)), a[::-1] @ a.T)
    ingot.matmul(a.T, a[::-1], out=wrap(out.T))
    assert_allclose(out.T, a.T @ a[::-1])


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="it has no such flag")
def test_a_read_only_export_is_an_input_alone(lib):
    frozen, y = np.frombuffer(np.ones(3, np.float32).tobytes(), np.float32), np.zeros(3, np.float32)
    lib.saxpy(y, Modern(frozen), 2.0)
    assert_array_equal(y, 2)
    with pytest.raises(ValueError, match="read-only"):
        lib.saxpy(Modern(frozen), y, 2.0)
