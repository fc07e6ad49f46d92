"""Holds each #include to the table of rooms in docs/architecture.md. Run it in the tree's root.

It first tries itself on planted breaches, so that a check that sees nothing cannot pass.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PAGE = "docs/architecture.md"
FOLDERS = ["include", "src", "compat", "python", "examples"]
SUFFIXES = {".c", ".h", ".cu", ".cuh"}
SEARCHED = ["src", "include", "compat", "."]

PUBLIC, SYSTEM = "api", "base"

# ISO C's, but for those of signals and threads.
STANDARD = {
    f"{name}.h"
    for name in """assert ctype errno fenv float inttypes limits locale math setjmp stdalign stdarg
    stdatomic stdbool stddef stdint stdio stdlib string time""".split()
}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.+?)[>"]')

# Each is a file, a line for it, and a word of the complaint.
PLANTED = [
    ("src/base/planted.c", '#include "compiler/compiler.h"', "compiler"),
    ("src/cli/planted.c", '#include "../runtime/device.h"', "runtime"),
    ("src/backends/cpu/planted.c", "#include <runtime/queue.h>", "runtime"),
    ("src/runtime/planted.c", '#include "backends/cpu/queue.h"', "cpu"),
    ("src/compiler/planted.c", "# include <unistd.h>", "unistd.h"),
    ("src/linalg/planted.c", "pthread_self();", "pthread"),
    ("src/planted/planted.c", "", "no room"),
]


class Room(NamedTuple):
    name: str
    paths: list[str]
    rooms: list[str]
    headers: list[str]


def read_rooms() -> list[Room]:
    section = Path(PAGE).read_text().split("\n## Dependencies\n")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")][2:]
    return [
        Room(
            name.strip(),
            re.findall("`(.+?)`", paths),
            re.findall(r"\w+", rooms),
            re.findall("`(.+?)`", headers),
        )
        for name, paths, rooms, headers in rows
    ]


def room_of(path: str, rooms: list[Room]) -> Room | None:
    """The room with the longest of the paths that this one begins with."""
    claims = [(len(p), room) for room in rooms for p in room.paths if path.startswith(p)]
    return max(claims)[1] if claims else None


def find(includer: str, opener: str, name: str) -> str | None:
    folders = [os.path.dirname(includer), *SEARCHED] if opener == '"' else SEARCHED
    paths = (os.path.normpath(os.path.join(folder, name)) for folder in folders)
    return next(filter(os.path.isfile, paths), None)


def breaches(path: str, text: str, rooms: list[Room], used: set[tuple[str, str]]) -> Iterator[str]:
    room = room_of(path, rooms)
    if not room:
        yield f"{path}: it is in no room"
        return
    for number, line in enumerate(text.splitlines(), 1):
        # base/thread.h brings these to everyone.
        if "pthread_" in line and room.name != SYSTEM and "pthread.h" not in room.headers:
            yield f"{path}:{number}: {room.name} may not call pthreads but through {SYSTEM}"
        if not (include := INCLUDE.match(line)):
            continue
        if found := find(path, include[1], include[2]):
            other = room_of(found, rooms)
            wanted = other.name if other else found
            allowed = wanted in (room.name, PUBLIC, *room.rooms)
        else:
            wanted = include[2]
            allowed = wanted in (*STANDARD, *room.headers) or room.name == SYSTEM
        used.add((room.name, wanted))
        if not allowed:
            yield f"{path}:{number}: {room.name} may not include {wanted}"


def faults_of_table(rooms: list[Room], used: set[tuple[str, str]]) -> Iterator[str]:
    for place, room in enumerate(rooms):
        for wanted in sorted({*room.rooms} - {below.name for below in rooms[place + 1 :]}):
            yield f"{PAGE}: {wanted} is not below {room.name}"
        for wanted in (*room.rooms, *room.headers):
            if (room.name, wanted) not in used:
                yield f"{PAGE}: {room.name} no longer includes {wanted}"


def main() -> None:
    rooms = read_rooms()
    for path, line, word in PLANTED:
        if not any(word in found.split(": ")[1] for found in breaches(path, line, rooms, set())):
            sys.exit(f"a planted breach was missed: {path}: {line}")
    files = [
        f for folder in FOLDERS for f in sorted(Path(folder).rglob("*")) if f.suffix in SUFFIXES
    ]
    used: set[tuple[str, str]] = set()
    faults = [found for f in files for found in breaches(str(f), f.read_text(), rooms, used)]
    faults += faults_of_table(rooms, used)
    if faults:
        sys.exit("\n".join([*faults, f"The table of rooms is in {PAGE}"]))
    print(f"{len(files)} files keep to their rooms; {len(PLANTED)} planted breaches found")


if __name__ == "__main__":
    main()
