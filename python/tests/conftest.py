"""The tests run on the default device, and on a GPU's arrays where PyTorch or CuPy has one.

$INGOT_TEST_KERNELS may name an archive of kernels.metal, for a machine with no clang.
"""

import os
from pathlib import Path

import pytest

import ingot


@pytest.fixture(scope="session")
def kernels_path():
    return os.environ.get("INGOT_TEST_KERNELS", Path(__file__).with_name("kernels.metal"))


@pytest.fixture(scope="session")
def lib(kernels_path):
    return ingot.compile(kernels_path)
