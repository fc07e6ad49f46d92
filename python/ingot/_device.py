"""Devices, and the findings of their checked runs."""

import json
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any, NamedTuple

from . import _core
from ._errors import ArgumentError

NO_GPU = -1


class DeviceInfo(NamedTuple):
    """An entry of the list of devices."""

    name: str
    description: str | None
    unavailable: str | None
    """Why it cannot be opened, or None if it can."""
    sharing: str | None
    """How shared arrays reach a device that has memory of its own."""


@dataclass(frozen=True)
class FindingStep:
    """What one thread did."""

    action: str
    file: str
    line: int
    text: str
    thread: tuple[int, ...]
    group: tuple[int, ...]


@dataclass(frozen=True)
class Finding:
    """The first case of a bug that a checked run found, and how often it has recurred."""

    kind: str
    is_error: bool
    kernel: str
    parameter: str
    offset: int
    summary: str
    count: int
    steps: tuple[FindingStep, ...]


def _read_finding(entry: dict[str, Any]) -> Finding:
    steps = tuple(
        FindingStep(
            **{key: step[key] for key in ("action", "file", "line", "text")},
            thread=tuple(step["thread"]),
            group=tuple(step["group"]),
        )
        for step in entry["steps"]
    )
    kept = {
        key: entry[key] for key in ("kind", "kernel", "parameter", "offset", "summary", "count")
    }
    return Finding(is_error=entry["severity"] == "error", steps=steps, **kept)


class Device:
    """A device with options of its own. Where the defaults will do, its name serves as well.

    `name` is as `devices()` lists it; None means $INGOT_DEVICE, or else the best. `threads` limits
    the CPU's, and `workspace_limit` a GPU's scratch bytes for one operation. With `check`, kernels
    run on the CPU and their bugs are reported; `time_limit` and `suppress` go with it.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        threads: int = 0,
        workspace_limit: int = 0,
        check: bool = False,
        time_limit: float = 0.0,
        suppress: Iterable[str] = (),
    ) -> None:
        patterns = tuple(
            p.encode() for p in ([suppress] if isinstance(suppress, str) else suppress)
        )
        if (time_limit or patterns) and not check:
            raise ArgumentError("time_limit and suppress need check=True")
        self._handle = _core.Device(name, threads, workspace_limit, check, time_limit, patterns)
        self._checked = check
        self.info = DeviceInfo(*self._handle.info())

    @property
    def name(self) -> str:
        return self.info.name

    def memory(self) -> tuple[int, int]:
        """Its bytes in all, and those that are free."""
        return self._handle.memory()

    def findings(self) -> list[Finding]:
        """What its checked runs have found so far, warnings too."""
        return [_read_finding(entry) for entry in json.loads(self._handle.report(True))["findings"]]

    def report(self) -> str:
        """The same as text."""
        return self._handle.report(False)

    def __repr__(self) -> str:
        return f"<ingot.Device {self.name}: {self.info.description}>"


def devices() -> list[DeviceInfo]:
    """This machine's devices, best first. A kind with none has an entry that says why."""
    entries = takewhile(bool, map(_core.device_info, count()))
    return [DeviceInfo(*entry) for entry in entries if entry]


_opened: dict[str | None, Device] = {}
_opening = threading.Lock()


def resolve(device: Device | str | None, gpu: int = NO_GPU) -> Device:
    """The device that was asked for, or else that of the arrays' GPU, or else the default.

    Each is opened once, whatever name it goes by, so that all calls share its memory.
    """
    if isinstance(device, Device):
        return device
    if gpu != NO_GPU and device in (None, "cuda"):
        device = f"cuda:{gpu}"
    if device not in _opened:
        with _opening:
            if device not in _opened:
                opened = Device(device)
                _opened[device] = _opened.setdefault(opened.name, opened)
    return _opened[device]
