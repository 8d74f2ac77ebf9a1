#!/usr/bin/env python3
"""Runs clang-tidy on the project's C++ files, given a build folder that is up to date.

In a unity build it reads the files that the compiler read, so headers are parsed once for many
sources. A file is skipped if it was clean before with the same content, headers, flags and
checks.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLEAN_MARKS = ROOT / ".cache" / "clang-tidy"
CLANG_TIDY = "clang-tidy-19"
# Most of the time goes in walking the templates of system headers: leave the unused ones unparsed.
SPEED_FLAGS = ["-fdelayed-template-parsing", "-w"]


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: list[str]
    # Empty if the build has not compiled it.
    headers: list[Path]


def language_flags(command: str) -> list[str]:
    """Those that change what the code means; the rest may be GCC's alone."""
    words = shlex.split(command)
    return [word for before, word in zip([""] + words, words)
            if word.startswith(("-I", "-D", "-U", "-std=", "-isystem", "-fno-rtti"))
            or before == "-isystem"]


def headers_by_object(build: Path) -> dict[str, list[Path]]:
    listing = subprocess.run(["ninja", "-C", build, "-t", "deps"], check=True, text=True,
                             capture_output=True).stdout
    entries = (entry.splitlines() for entry in listing.split("\n\n") if entry.strip())
    return {title.partition(":")[0]: [build / line.strip() for line in lines]
            for title, *lines in entries if title.endswith("(VALID)")}


def find_units(build: Path) -> list[Unit]:
    headers = headers_by_object(build)
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = (build / entry["file"]).resolve()
        if source.suffix == ".cpp":
            units[source] = Unit(source, language_flags(entry["command"]),
                                 headers.get(entry["output"], []))
    return list(units.values())


def sources_of(unit: Unit, build: Path) -> list[Path]:
    if not unit.source.is_relative_to(build):
        return [unit.source]
    names = re.findall(r"#include<(.*)>", unit.source.read_text())
    return [Path(name).resolve() for name in names]


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def check(unit: Unit, build: Path, version: str) -> bool:
    command = [CLANG_TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(unit.source),
               "--", *unit.flags, *SPEED_FLAGS]
    contents = map(digest, [ROOT / ".clang-tidy", unit.source, *unit.headers])
    key = "\n".join([version, *command, *contents])
    mark = CLEAN_MARKS / hashlib.sha256(key.encode()).hexdigest()
    if mark.exists():
        return True

    done = subprocess.run(command, cwd=build, text=True, capture_output=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, end="", flush=True)
    elif unit.headers:
        mark.touch()
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("paths", type=Path, nargs="*", help="only these files or folders")
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    units = [unit for unit in find_units(build)
             if not arguments.paths or any(source.is_relative_to(path.resolve())
                                           for source in sources_of(unit, build)
                                           for path in arguments.paths)]
    version = subprocess.run([CLANG_TIDY, "--version"], check=True, text=True,
                             capture_output=True).stdout
    CLEAN_MARKS.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(lambda unit: check(unit, build, version), units))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files are clean")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
