"""Checks the address spaces of the Metal sources that Ingot ships. Run it in the tree's root.

    check_spaces.py [FILE]...   checks those files in their place

Ingot's compiler erases address spaces and Apple's does not. So clang reads each source as C++ for
OpenCL, with the metal_stdlib beside this file, and refuses a pointer that crosses to another space.
Its syntax tree then shows what OpenCL allows and Metal does not: a pointer or a reference that
names no space, and a member function called on an object outside the thread's.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

Node = dict[str, Any]

HERE = Path(os.path.relpath(Path(__file__).parent))
LIBRARY = (HERE / "metal_stdlib").resolve()
FAULTS = HERE / "faults.msl"
CLANG = [
    os.environ.get("INGOT_CLANG") or "clang-19",
    *"-x clcpp -cl-std=clc++2021 -cl-no-stdinc -nostdinc --target=spir64 -fdeclspec -w".split(),
    *"-fsyntax-only -ferror-limit=0 -Xclang -ast-dump=json -idirafter stdlib".split(),
    f"-I{LIBRARY.parent}",
    f"-include{LIBRARY}",
]

# The last uses each template of <ingot/atomic64.h>.
SHIPPED = ["src/**/*.metal", "examples/**/*.metal", "bench/**/*.metal"]
SHIPPED += ["tests/conformance/visibility/atomic64.metal"]

# As for an M1, and for the later GPUs.
VARIANTS = ["-DINGOT_ATOMIC64_NATIVE_MAX=0", "-DINGOT_ATOMIC64_NATIVE_MAX=1"]

DECLARATIONS = {"VarDecl", "ParmVarDecl", "FieldDecl", "TypedefDecl", "TypeAliasDecl"}
FUNCTIONS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl"}
CASTS = {"CStyleCastExpr", "CXXReinterpretCastExpr", "CXXStaticCastExpr", "CXXConstCastExpr"}
NAMED_SPACE = "__global_device|__global_host|__local|__private"

# A variable, as against a pointer or a parameter, in one of these two spaces.
VARIABLES = re.compile(
    r"^(?P<type> *(?:threadgroup|constant) [\w:]+) (?P<names>\w+(?:\[\w+\]|, \w+)*)"
    r"(?: *=[^;\n]*| \[\[[^;\n]*\]\])?;",
    re.MULTILINE,
)

# C++ allows no attribute on an explicit instantiation.
HOST_NAME = re.compile(r"\[\[host_name\(.*?\)\]\]")


class Place(NamedTuple):
    file: str
    line: int


def as_references(declaration: re.Match[str]) -> str:
    """OpenCL cannot declare such variables where Metal does, but it can refer to them."""
    element = declaration["type"]
    return "".join(
        f"{element} (&{name}){extents} = *({element} (*){extents})1;"
        for name, extents in re.findall(r"(\w+)((?:\[\w+\])*)", declaration["names"])
    )


def type_of(node: Node) -> str:
    return str(node["type"].get("desugaredQualType", node["type"]["qualType"]))


def is_called_elsewhere(member: Node) -> bool:
    """Metal's member functions are the thread's. Those of its own types take any object."""
    receiver = member["inner"][0]
    if type_of(member) != "<bound member function type>" or member["name"] == "operator=":
        return False
    while receiver["kind"] == "ImplicitCastExpr" and "__generic" in type_of(receiver):
        receiver = receiver["inner"][0]
    spelling = type_of(receiver)
    return bool(re.search("__global|__local", spelling)) and "any_vector" not in spelling


def complaint_about(node: Node) -> str | None:
    kind = node.get("kind")
    if kind in DECLARATIONS or kind in CASTS or kind in FUNCTIONS:
        spelling = type_of(node).split("(")[0] if kind in FUNCTIONS else type_of(node)
        # A pointer to a template's parameter is not even generic.
        pointee = re.match(r"[^*&]*(?=[*&])", spelling)
        if "__generic" in spelling or (pointee and not re.search(NAMED_SPACE, pointee[0])):
            return "a pointer or a reference names no address space"
    if kind in CASTS and node["castKind"] == "AddressSpaceConversion":
        return "a cast changes the address space"
    if kind == "MemberExpr" and is_called_elsewhere(node):
        return f"{node['name']}() is called on an object outside the thread's address space"
    return None


class Checker:
    def __init__(self) -> None:
        self.findings: dict[Place, str] = {}
        self.templates: set[Place] = set()
        self.instantiated: set[Place] = set()
        self.latest = Place("", 0)

    def move_to(self, location: Node) -> Place:
        """clang gives a location's file and line only where they differ from the last one's."""
        for part in location.get("spellingLoc"), location.get("expansionLoc"), location:
            if part:
                self.latest = Place(
                    part.get("presumedFile", part.get("file", self.latest.file)),
                    part.get("line", self.latest.line),
                )
        return self.latest

    def walk(self, node: Node, bodies: set[Place], hidden: bool, in_template: bool) -> None:
        extent = node.get("range", {})
        place = self.move_to(node.get("loc") or extent.get("begin", {}))
        self.move_to(extent.get("begin", {}))
        self.move_to(extent.get("end", {}))
        kind = node.get("kind", "")
        hidden = hidden or node.get("isImplicit", False) or place.file == str(LIBRARY)
        complaint = None if hidden else complaint_about(node)
        if complaint:
            self.findings.setdefault(place, complaint)

        # A template's pointers get their spaces in its instances, which repeat its place.
        children = node.get("inner", [])
        has_body = kind in FUNCTIONS and any(c.get("kind") == "CompoundStmt" for c in children)
        if has_body and in_template and not hidden:
            (self.instantiated if place in bodies else self.templates).add(place)
            bodies.add(place)
        for child in children:
            self.walk(child, bodies, hidden, in_template or kind.endswith("TemplateDecl"))

    def check(self, name: str, source: str) -> None:
        text = HOST_NAME.sub("", VARIABLES.sub(as_references, source))
        for variant in VARIANTS if "#include <ingot/" in source else VARIANTS[:1]:
            command = [*CLANG, variant, f"-I{Path(name).parent}", "-"]
            ran = subprocess.run(command, input=text, capture_output=True, text=True)
            errors = re.findall(r"^(.+?):(\d+):\d+: (?:fatal )?error: (.*)", ran.stderr, re.M)
            if ran.returncode != 0 and not errors:
                sys.exit(f"{name}: {ran.stderr}")
            for file, line, error in errors:
                self.findings.setdefault(Place(file.replace("<stdin>", name), int(line)), error)
            tree = json.loads(ran.stdout.replace('"<stdin>"', json.dumps(name)))
            self.walk(tree, set(), False, False)


def findings_in(sources: list[tuple[str, str]]) -> dict[Place, str]:
    checker = Checker()
    for name, source in sources:
        checker.check(name, source)
    for place in checker.templates - checker.instantiated:
        checker.findings.setdefault(place, "no checked source uses this template")
    return checker.findings


def shipped_sources() -> Iterator[tuple[str, str]]:
    for pattern in SHIPPED:
        for path in sorted(Path().glob(pattern)):
            yield str(path), path.read_text()
    for page in [Path("README.md"), *sorted(Path("docs").glob("*.md"))]:
        text = page.read_text()
        for sample in re.finditer(r"^```(?:metal|cpp)\n(.*?)^```", text, re.M | re.S):
            if "kernel void" in sample[1]:
                yield str(page), "\n" * text.count("\n", 0, sample.start(1)) + sample[1]


def check_the_check() -> int:
    text = FAULTS.read_text()
    lines = enumerate(text.splitlines(), 1)
    planted = {Place(str(FAULTS), number) for number, line in lines if line.endswith("FAULT")}
    found = findings_in([(str(FAULTS), text)])
    if found.keys() != planted:
        wrong = sorted(planted ^ found.keys())
        sys.exit("\n".join(f"{at.file}:{at.line}: {found.get(at, 'missed')}" for at in wrong))
    return len(planted)


def main() -> None:
    planted = check_the_check()
    sources = [(name, Path(name).read_text()) for name in sys.argv[1:]] or list(shipped_sources())
    found = findings_in(sources)
    if found:
        sys.exit("\n".join(f"{at.file}:{at.line}: {found[at]}" for at in sorted(found)))
    print(f"{len(sources)} sources keep to their address spaces; {planted} planted faults found")


if __name__ == "__main__":
    main()
