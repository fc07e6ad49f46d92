"""The cost of a call from Python on a GPU's arrays, beside CuPy's RawKernel and matmul.

The work is too small to matter. A sample is a run of calls and then a wait for the GPU, so it
counts the slower of the host and the device. The sides take turns, and the median sample counts.
"""

import argparse
import itertools
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

SAXPY = """extern "C" __global__ void saxpy(float *y, const float *x, float a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += a * x[i];
}"""
COUNT = 1024
CALLS = 2000

Call = Callable[[Any], object]


def race(
    name: str, sides: tuple[Call, Call], values: Any, wait: Callable[[], None], rounds: int
) -> None:
    samples: tuple[list[float], list[float]] = ([], [])
    for _ in range(rounds + 1):
        for call, times in zip(sides, samples, strict=True):
            arguments = list(itertools.islice(values, CALLS))
            began = time.perf_counter()
            for value in arguments:
                call(value)
            wait()
            times.append((time.perf_counter() - began) / CALLS * 1e6)
    ours, peers = (statistics.median(times[1:]) for times in samples)
    print(f"{name:52} {peers / ours:6.2f} {ours:9.2f} {peers:9.2f}")


def race_kernels(kernel: Any, libraries: dict[str, Any], rounds: int) -> None:
    cupy = libraries["CuPy"]
    raw = cupy.RawKernel(SAXPY, "saxpy")
    their_x, their_y = cupy.ones(COUNT, cupy.float32), cupy.zeros(COUNT, cupy.float32)
    factors = {
        "one scalar": lambda: itertools.repeat(cupy.float32(2)),
        "20 scalars in turn": lambda: itertools.cycle(map(cupy.float32, range(20))),
        "a new scalar each call": lambda: map(cupy.float32, itertools.count()),
    }
    for (name, library), (case, values) in itertools.product(libraries.items(), factors.items()):
        x, y = library.from_dlpack(their_x.copy()), library.from_dlpack(cupy.zeros_like(their_y))
        kernel(y, x, 2.0, threads=COUNT)
        if float(y.sum()) != 2 * COUNT:
            sys.exit("the kernel's result is wrong")

        def ours(a: Any, x: Any = x, y: Any = y) -> None:
            kernel(y, x, a, threads=COUNT, group_size=256)

        def peers(a: Any) -> None:
            raw((COUNT // 256,), (256,), (their_y, their_x, a))

        wait = cupy.cuda.Device().synchronize
        race(f"kernel, {name}, {case}", (ours, peers), values(), wait, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--library", default=Path(__file__).with_name("saxpy.metal"))
    options = parser.parse_args()
    try:
        import cupy
        import torch
    except ImportError as error:
        print(f"skipped: it needs CuPy and PyTorch ({error})")
        return
    import ingot

    lib = ingot.compile(options.library, device="cuda")
    libraries = {"CuPy": cupy, "PyTorch": torch}
    print(f"{lib.device.info.description}; CuPy {cupy.__version__}, PyTorch {torch.__version__}")
    print(f"{'':52} {'ratio':>6} {'Ingot, µs':>9} {'peer, µs':>9}")
    race_kernels(lib.saxpy, libraries, options.rounds)
    for name, library in libraries.items():
        a = library.from_dlpack(cupy.ones((32, 32), cupy.float32))
        if float(ingot.matmul(a, a).sum()) != 32**3:
            sys.exit("the product is wrong")

        def peers(m: Any, matmul: Any = library.matmul) -> object:
            return matmul(m, m)

        sides = (lambda m: ingot.matmul(m, m), peers)
        wait = cupy.cuda.Device().synchronize
        race(f"matmul of 32 x 32, {name}", sides, itertools.repeat(a), wait, options.rounds)


if __name__ == "__main__":
    main()
