"""PyTorch's and CuPy's arrays: no copy, and the order of their streams. An absent one skips."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from test_dlpack import Modern

import ingot

# About 50 ms of a GPU's time, which is far longer than the host needs to issue what follows.
DELAY = 10**8


def gpu_library(name):
    if not any(info.name == "cuda:0" and not info.unavailable for info in ingot.devices()):
        pytest.skip("there is no NVIDIA GPU")
    return pytest.importorskip(name)


class Torch:
    def __init__(self, device="cuda"):
        self.module = gpu_library("torch") if device == "cuda" else pytest.importorskip("torch")
        self.device = device

    def put(self, array):
        return self.module.tensor(array, device=self.device)

    def get(self, tensor):
        return tensor.cpu().numpy()

    def side_stream(self):
        self.module.cuda.synchronize()
        return self.module.cuda.stream(self.module.cuda.Stream())

    def delay(self):
        self.module.cuda._sleep(DELAY)

    def is_busy(self):
        return not self.module.cuda.current_stream().query()


class OlderTorch(Torch):
    """Tensors that lack DLPack's table of C functions, as before PyTorch 2.10."""

    def put(self, array):
        older = type("Older", (self.module.Tensor,), {"__dlpack_c_exchange_api__": None})
        self.older = getattr(self, "older", older)
        return super().put(array).as_subclass(self.older)


class CuPy:
    def __init__(self):
        self.module = gpu_library("cupy")
        source = """extern "C" __global__ void spin(long long n) {
            for (long long start = clock64(); clock64() - start < n;) {}
        }"""
        self.spin = self.module.RawKernel(source, "spin")

    def put(self, array):
        return self.module.asarray(array)

    def get(self, array):
        return array.get()

    def side_stream(self):
        self.module.cuda.Device().synchronize()
        return self.module.cuda.Stream(non_blocking=True)

    def delay(self):
        self.spin((1,), (1,), (np.int64(DELAY),))

    def is_busy(self):
        return not self.module.cuda.get_current_stream().done


@pytest.fixture(params=[Torch, OlderTorch, CuPy])
def gpu(request):
    return request.param()


@pytest.fixture(params=["cpu", Torch, CuPy])
def anywhere(request):
    return Torch("cpu") if request.param == "cpu" else request.param()


def floats(count):
    return np.arange(count, dtype=np.float32)


def test_a_kernel_works_in_place_on_views(lib, anywhere):
    whole = anywhere.put(floats(100))
    lib.saxpy(whole[51:], whole[1:60], 2.0, threads=40)
    lib.saxpy(whole[:0], whole[:0], 2.0)
    expected = floats(100)
    expected[51:91] += 2 * expected[1:41]
    assert_array_equal(anywhere.get(whole), expected)
    with pytest.raises(ValueError, match="not C-contiguous"):
        lib.saxpy(whole[::2], whole, 2.0)
    with pytest.raises(TypeError, match="holds float64"):
        lib.saxpy(anywhere.put(np.zeros(3)), whole, 2.0)


def test_a_kernel_counts_the_elements_of_every_axis(lib, anywhere):
    y, x = anywhere.put(np.zeros((4, 3, 5), np.float32)), anywhere.put(floats(30).reshape(2, 15))
    lib.saxpy(y[1:3], x, 1.0)
    assert_array_equal(anywhere.get(y).ravel(), np.pad(floats(30), 15))
    with pytest.raises(ValueError, match="not C-contiguous"):
        lib.saxpy(x.T, y, 1.0)


def test_linear_algebra_gives_the_librarys_own_arrays(anywhere):
    random = np.random.default_rng(1)
    root, b = random.standard_normal((2, 3, 40, 40)), random.standard_normal((40, 9))
    a = root @ root.swapaxes(-1, -2) + 40 * np.eye(40)
    there, b_there = anywhere.put(a), anywhere.put(b)
    for result, expected in [
        (ingot.matmul(there[:, 1:, ::2].swapaxes(0, 1), b_there), a[:, 1:, ::2].swapaxes(0, 1) @ b),
        (ingot.matmul(b_there[:, 0], b_there[:, 1]), b[:, 0] @ b[:, 1]),
        (ingot.matmul(b.T, there), b.T @ a),
        (ingot.matmul(there[..., :0], b_there[:0]), np.zeros((2, 3, 40, 9))),
        (ingot.solve(there[:, :2], b_there), np.linalg.inv(a[:, :2]) @ b),
        (ingot.cholesky(there), np.linalg.cholesky(a)),
        (ingot.logdet(there), np.linalg.slogdet(a)[1]),
        (ingot.solve_triangular(there, b_there), np.linalg.inv(np.triu(a)) @ b),
    ]:
        assert type(result) is type(there) and result.device == there.device
        assert_allclose(anywhere.get(result), expected, atol=1e-10)
    with pytest.raises(np.linalg.LinAlgError, match="not symmetric"):
        ingot.solve(anywhere.put(root), b_there)
    with pytest.raises(np.linalg.LinAlgError, match="pivot 1"):
        ingot.cholesky(-there)
    with pytest.raises(TypeError, match="a is float64 and b is float32"):
        ingot.matmul(there, anywhere.put(b.astype(np.float32)))


@pytest.mark.parametrize("side", [False, True])
def test_calls_go_in_the_current_stream_and_do_not_wait(lib, gpu, side):
    x, y = gpu.put(np.ones((64, 64), np.float32)), gpu.put(np.zeros((64, 64), np.float32))

    def step():
        x.__iadd__(1)
        lib.saxpy(y, x, 2.0)
        lib.polynomial(y, np.array([1, 3], np.float32), 2)
        return ingot.matmul(y, x) + 1

    with gpu.side_stream() if side else contextlib.nullcontext():
        step()
        gpu.delay()
        result = step()
        assert gpu.is_busy()
        assert_array_equal(gpu.get(result), 64 * 16 * 3 + 1)


def test_host_arrays_beside_gpu_arrays_are_waited_for(lib, gpu):
    x, y, shared = gpu.put(floats(5000)), floats(5000), ingot.zeros(5000)
    with gpu.side_stream():
        gpu.delay()
        x += 1
        lib.saxpy(y, x, 1.0)
        lib.saxpy(shared, x, 1.0)
        assert_array_equal(y, 2 * floats(5000) + 1)
        assert_array_equal(shared, floats(5000) + 1)


def test_two_libraries_in_different_streams(lib):
    torch, cupy = Torch(), CuPy()
    x, y = torch.put(floats(100)), cupy.put(floats(100))
    with torch.side_stream(), cupy.side_stream():
        torch.delay()
        x += 1
        lib.saxpy(y, x, 1.0)
        cupy.delay()
        y += 1
        lib.saxpy(x, y, 1.0)
        assert_array_equal(torch.get(x), 3 * floats(100) + 3)


def test_an_unknown_librarys_gpu_array(lib):
    cupy = CuPy()
    x = cupy.put(floats(100))
    with cupy.side_stream():
        cupy.delay()
        x += 1
        lib.saxpy(Modern(x), Modern(x), 1.0)
        assert_array_equal(cupy.get(x), 2 * floats(100) + 2)
    with pytest.raises(TypeError, match="__array_namespace__"):
        ingot.matmul(Modern(x), Modern(x))


def test_jax_arrays(monkeypatch):
    gpu_library("cupy")
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jnp = pytest.importorskip("jax.numpy")
    a = jnp.asarray([[4.0, 2.0], [2.0, 5.0]])
    x = ingot.solve(a, ingot.matmul(a, a))
    assert type(x) is type(a)
    assert_allclose(x, a, rtol=1e-6)


def test_streams_come_and_go_and_threads_have_their_own(lib):
    cupy = CuPy()
    y, ones = cupy.put(np.zeros((4, 64), np.float32)), cupy.put(np.ones(64, np.float32))

    def work(row):
        for step in range(100):
            with cupy.module.cuda.Stream(ptds=step % 10 == 0) as stream:
                lib.saxpy(y[row], ones, step)
                stream.synchronize()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert_array_equal(cupy.get(y), 4950)


def test_calls_can_be_captured_in_a_graph(kernels_path):
    torch = Torch().module
    lib = ingot.compile(kernels_path)
    x, y = torch.ones(1024, 1024, device="cuda"), torch.zeros(1024, 1024, device="cuda")
    lib.saxpy(y, x, 0.0)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        lib.saxpy(y, x, 2.0)
        lib.saxpy(y, x, 1.0)
        product = ingot.matmul(y, x)
    for factor in range(5000):
        lib.saxpy(x[0], x[1], factor, threads=1)
    del lib
    x.fill_(1)
    graph.replay()
    graph.replay()
    assert (y == 6).all() and (product == 6 * 1024).all()


def test_a_gpu_array_needs_a_gpu_device(kernels_path):
    x = Torch().put(floats(4))
    with pytest.raises(ValueError, match="on cuda:0, but the call runs on cpu"):
        ingot.compile(kernels_path, device="cpu").saxpy(x, x, 1.0)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_tensors_that_numpy_has_no_match_for(lib, device):
    torch = Torch(device).module
    halves = torch.full((3, 3), 1.5, dtype=torch.bfloat16, device=device)
    lib.twice(halves)
    assert ingot.matmul(halves, halves).tolist() == [[27] * 3] * 3
    negated = torch.tensor([1 + 2j, 3j], device=device).conj().imag
    assert ingot.matmul(negated, negated.abs()) == -13
    weight = torch.ones(2, 2, device=device, requires_grad=True)
    with pytest.raises(ValueError, match="requires a gradient"):
        ingot.matmul(weight, weight)
    with torch.no_grad():
        assert ingot.matmul(weight, weight).tolist() == [[2, 2], [2, 2]]
