"""Runs the code samples of the README and of docs/, and follows their links.

    check.py BUILD                 with an installed Ingot on the paths, as in scripts/check-package
    check.py --print PAGE PHRASE   prints the sample that holds the phrase

Each page gets an empty folder, with the README's files, those of tests/manual/PAGE/, and links to
build, include and examples. Its samples are then taken in order:

    starts with a file's name   `// scale.c`: it is saved under that name, for later samples
    sh                          is run, but for the lines of NOT_RUN
    console                     each `$ command` is run, and must print what follows it
    python, pycon               is run in the page's namespace, the second as a doctest
    json                        is parsed
    text, or no language        is output or a synopsis
    any other                   takes the place of a line `/* SAMPLE: a phrase of it */` in one of
                                the page's files, whose main.c is then compiled and run
"""

import contextlib
import doctest
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TREE = HERE.parents[1]
PAGES = [TREE / "README.md", *sorted((TREE / "docs").glob("*.md"))]

NOT_RUN = {
    r"make\b|cmake -S \.|cmake --(build|install) build|pip install": "a step of CI does it",
    r"FetchContent_Declare": "scripts/check-package builds it",
    r"sudo |brew ": "it changes the machine",
    r".*\bbuild/bench_|scripts/|.*build/tests/|ctest |mpirun |build/rasteriser": "it takes long",
    r"gdb ": "it is interactive",
}
MARKER = re.compile(r"/\* SAMPLE: (.*) \*/")
# Lines of output that differ between machines.
VARIES = re.compile(r"^(device|time): .*", re.MULTILINE)


class Failure(Exception):
    pass


@dataclass
class Sample:
    page: Path
    line: int
    language: str
    text: str

    @property
    def place(self) -> str:
        return f"{self.page.relative_to(TREE)}:{self.line}"

    @property
    def file_name(self) -> str | None:
        found = re.match(r"(?://|#) ([\w/]+\.\w+)\n", self.text)
        return found[1] if found else None


def samples_of(page: Path) -> Iterator[Sample]:
    source = page.read_text()
    for block in re.finditer(r"^ *```(\w*)\n(.*?)^ *```$", source, re.MULTILINE | re.DOTALL):
        line = source.count("\n", 0, block.start()) + 2
        text = textwrap.dedent(block[2])
        unnamed = (
            "console" if text.startswith("$ ") else "sh" if text.startswith("build/") else "text"
        )
        yield Sample(page, line, block[1] or unnamed, text)


def shell(script: str) -> str:
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    )
    if done.returncode != 0:
        raise Failure(f"{script}\nfailed with {done.returncode}:\n{done.stdout}")
    return done.stdout


def is_run(sample: Sample, command: str) -> bool:
    for pattern, reason in NOT_RUN.items():
        if re.match(pattern, command, re.DOTALL):
            print(f"{sample.place}: not run, since {reason}: {command.splitlines()[0][:50]}")
            return False
    return True


def run_console(sample: Sample) -> None:
    for entry in re.split(r"^\$ ", sample.text, flags=re.MULTILINE)[1:]:
        command, expected = re.split(r"(?<!\\)\n", entry, maxsplit=1)
        if is_run(sample, command):
            seen = shell(command)
            if VARIES.sub("", seen) != VARIES.sub("", expected):
                raise Failure(f"{command}\nprinted:\n{seen}")


def run_python(sample: Sample, namespace: dict[str, Any]) -> None:
    if "torch" in sample.text:
        probe = [sys.executable, "-c", "import torch; assert torch.cuda.is_available()"]
        if not importlib.util.find_spec("torch") or subprocess.run(probe).returncode != 0:
            compile(sample.text, sample.place, "exec")
            print(f"{sample.place}: not run, since it needs PyTorch and a GPU")
            return
    if sample.language == "python":
        exec(compile(sample.text, sample.place, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(sample.text, namespace, sample.place, None, 0)
    if doctest.DocTestRunner(verbose=False).run(test).failed:
        raise Failure("its output differs")


def save(sample: Sample, name: str) -> None:
    contents = sample.text.split("\n", 1)[1]
    if not Path(name).exists():
        Path(name).write_text(sample.text)
    elif Path(name).read_text() not in (contents, sample.text):
        raise Failure(f"it differs from {name}")


def harness_files() -> list[Path]:
    return [path for path in Path().iterdir() if path.suffix in (".c", ".metal")]


def insert(sample: Sample) -> None:
    for path in harness_files():
        source = path.read_text()
        for marker in MARKER.finditer(source):
            if marker[1] in sample.text:
                path.write_text(source.replace(marker[0], f"\n{sample.text}"))
                return
    raise Failure(f"nothing runs it: give it a place in tests/manual/{sample.page.stem}/")


def take(sample: Sample, namespace: dict[str, Any]) -> None:
    if sample.file_name:
        save(sample, sample.file_name)
    elif sample.language == "sh":
        commands = re.split(r"(?<!\\)\n", sample.text.strip())
        shell("\n".join(command for command in commands if is_run(sample, command)))
    elif sample.language == "console":
        run_console(sample)
    elif sample.language in ("python", "pycon"):
        run_python(sample, namespace)
    elif sample.language == "json":
        json.loads(sample.text)
    elif sample.language != "text" and is_run(sample, sample.text.split("\n", 2)[1]):
        insert(sample)


def furnish(page: Path, build: Path) -> None:
    for name, target in (
        ("build", build),
        ("include", TREE / "include"),
        ("examples", TREE / "examples"),
    ):
        Path(name).symlink_to(target)
    for sample in samples_of(PAGES[0]):
        if sample.file_name:
            save(sample, sample.file_name)
    if (HERE / page.stem).is_dir():
        shutil.copytree(HERE / page.stem, ".", dirs_exist_ok=True)
    if Path("prepare.sh").exists():
        shell(Path("prepare.sh").read_text())


def run_fragments() -> None:
    for path in harness_files():
        if unused := MARKER.search(path.read_text()):
            raise Failure(f"no sample holds {unused[1]}, which {path} has a place for")
    if Path("main.c").exists():
        shell(
            f"cc -Wall -Werror -I'{HERE}' main.c $(pkg-config --cflags --libs ingot) -lm && ./a.out"
        )


def check_links(page: Path) -> None:
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists():
            raise Failure(f"there is no {path}")
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        names = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
        if anchor and anchor not in names:
            raise Failure(f"{target.name} has no heading #{anchor}")
    if page != PAGES[0] and f"(docs/{page.name})" not in PAGES[0].read_text():
        raise Failure("the README's table lacks it")


@contextlib.contextmanager
def noting(place: str, failures: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        failures.append(
            f"{place}: {error if isinstance(error, Failure) else traceback.format_exc()}"
        )


def check(build: Path) -> None:
    failures: list[str] = []
    for page in PAGES:
        namespace: dict[str, Any] = {}
        with tempfile.TemporaryDirectory() as folder, noting(page.name, failures):
            os.chdir(folder)
            furnish(page, build)
            for sample in samples_of(page):
                with noting(sample.place, failures):
                    take(sample, namespace)
            run_fragments()
            check_links(page)
        os.chdir(TREE)
    if failures:
        sys.exit("\n\n".join(failures))


def main() -> None:
    if sys.argv[1] != "--print":
        check(Path(sys.argv[1]).resolve())
        return
    (page,) = (page for page in PAGES if page.name == sys.argv[2])
    print(next(sample.text for sample in samples_of(page) if sys.argv[3] in sample.text), end="")


if __name__ == "__main__":
    main()
