"""Sources, archives, options, devices and checked runs. These need clang."""

import importlib.metadata
import multiprocessing
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ingot

FILL = "kernel void fill(device int *x, uint i [[thread_position_in_grid]]) { x[i] = VALUE; }"


def filled(lib):
    x = np.zeros(2, np.int32)
    lib.fill(x)
    return x[1]


def test_source_comes_as_text_bytes_or_a_path(tmp_path, monkeypatch):
    assert filled(ingot.compile(FILL, defines={"VALUE": 3})) == 3
    assert filled(ingot.compile(FILL.encode(), defines={"VALUE": None})) == 1
    (tmp_path / "headers").mkdir()
    (tmp_path / "headers/value.h").write_text("#define VALUE 5\n")
    (tmp_path / "fill#1.metal").write_text(f"#include <value.h>\n{FILL}")
    monkeypatch.chdir(tmp_path)
    by_name = ingot.compile("fill#1.metal", include_dirs="headers")
    monkeypatch.chdir("/")
    assert filled(by_name) == 5
    with pytest.raises(FileNotFoundError, match="absent.metal"):
        ingot.compile("absent.metal")


@pytest.mark.parametrize("change", [Path.unlink, lambda path: path.write_text("another text")])
def test_a_later_device_gets_the_file_as_it_was_compiled(tmp_path, monkeypatch, change):
    path = tmp_path / "fill.metal"
    path.write_text(f'#include "value.h"\n{FILL}')
    (tmp_path / "value.h").write_text("#define VALUE 5\n")
    lib = ingot.compile(path)
    change(path)
    # This stands for a GPU, which opens the library at the first call.
    monkeypatch.setitem(ingot._device._opened, None, ingot.Device("cpu"))
    assert filled(lib) == 5


def test_metal_as_the_default_device_does_the_compiling():
    program = f"import ingot; ingot.compile({FILL!r}, defines={{'VALUE': 3}})"
    settings = os.environ | {"INGOT_DEVICE": "metal", "INGOT_CLANG": "/absent"}
    ran = subprocess.run([sys.executable, "-c", program], env=settings, capture_output=True)
    metal = next(info for info in ingot.devices() if info.name == "metal")
    assert b"device metal is unavailable" in ran.stderr if metal.unavailable else not ran.stderr


def test_an_error_has_the_compilers_message():
    with pytest.raises(ingot.CompileError, match=r"source.metal:1:\d+: .*'VALUE'"):
        ingot.compile(FILL)
    with pytest.raises(ingot.ArgumentError, match="not NAME or NAME=VALUE"):
        ingot.compile(FILL, defines={"-o": "x"})


def test_the_wheel_has_the_command_and_its_archives_need_no_clang(tmp_path, monkeypatch):
    command = shutil.which("ingot", path=Path(sys.executable).parent)
    if not command:
        pytest.skip("the package was not installed from a wheel")
    assert importlib.metadata.version("ingot-metal") == ingot.__version__
    source, archive = tmp_path / "fill.metal", tmp_path / "fill.ingot"
    source.write_text(FILL)
    subprocess.run([command, "compile", source, "-DVALUE=9", "-o", archive], check=True)
    monkeypatch.setenv("INGOT_CLANG", str(tmp_path / "no-clang"))
    assert filled(ingot.compile(archive)) == filled(ingot.compile(archive.read_bytes())) == 9
    with pytest.raises(ingot.CompileError, match="clang"):
        ingot.compile(source)
    with pytest.raises(ingot.Error, match="damaged|checksum|cut short"):
        ingot.compile(archive.read_bytes()[:-1])


def test_devices():
    cpu = next(info for info in ingot.devices() if info.name == "cpu")
    assert cpu.description and not cpu.unavailable
    device = ingot.Device("cpu", threads=1)
    total, free = device.memory()
    assert device.info == cpu and 0 < free <= total
    assert ingot.compile(FILL, defines={"VALUE": 3}, device=device).device is device
    with pytest.raises(ingot.DeviceError, match='no device "abacus"'):
        ingot.zeros(1, device="abacus")
    with pytest.raises(ingot.ArgumentError, match="check=True"):
        ingot.compile(FILL, device=device, check=True)


def test_a_checked_run_holds_a_kernel_to_its_slice():
    lib = ingot.compile(FILL, defines={"VALUE": 3}, check=True)
    whole = ingot.zeros(8, np.int32, device=lib.device)
    lib.fill(whole[:4])
    assert lib.device.findings() == []
    with pytest.raises(ingot.CheckError, match="source.metal:1: out of bounds in kernel fill"):
        lib.fill(whole[:4], threads=6)
    assert whole.tolist() == [3] * 4 + [0] * 4
    (finding,) = lib.device.findings()
    assert (finding.kind, finding.is_error, finding.parameter) == ("out of bounds", True, "x")
    assert (finding.offset, finding.count, finding.steps[0].thread) == (16, 2, (4, 0, 0))
    assert "x[i] = VALUE" in lib.device.report()

    lenient = ingot.Device(check=True, suppress="fill:out of*")
    ingot.compile(FILL, defines={"VALUE": 3}, device=lenient).fill(whole[:4], threads=6)
    assert lenient.findings() == []


FORKS = """
import os, sys, numpy, ingot
x = ingot.zeros((500, 500))
x[:] = 1
ingot.matmul(x, x)
if os.fork() == 0:
    try:
        ingot.matmul([1.0], [1.0])
    except ingot.DeviceError as error:
        print(error)
    sys.exit()
assert os.wait()[1] == 0 and ingot.matmul(x, x)[7, 7] == 500
"""


def test_a_forked_child_leaves_its_parents_device_alone():
    said = subprocess.check_output([sys.executable, "-c", FORKS], text=True, timeout=60)
    assert ("forked child" in said) == (ingot.Device().name != "cpu")


def square_in_a_child(order):
    return ingot.matmul(np.ones((order, order)), np.ones((order, order)), device="cpu")[0, 0]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_use_the_cpu():
    assert square_in_a_child(300) == 300
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(square_in_a_child, [400]).get(60) == 400
