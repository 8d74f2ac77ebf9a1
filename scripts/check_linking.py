#!/usr/bin/env python3
"""Checks tepuic's OpenGL linker on programs in piglit's shader_test format.

  check_linking.py build/tepuic --folder shader-db/shaders --runner piglit/bin/shader_runner
  check_linking.py build/tepuic --piglit /usr/lib/x86_64-linux-gnu/piglit --leave-out names.txt.gz

A program must link unless its file says "link error" or, with --runner, the system's OpenGL driver
refuses it too. The last line is the count, and the exit status is 1 if any verdict is wrong.
"""

import argparse
import ast
import gzip
import os
import re
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

EXTENSIONS = {"vertex": "vert", "tessellation control": "tesc", "tessellation evaluation": "tese",
              "geometry": "geom", "fragment": "frag", "compute": "comp"}
PASSTHROUGH = """
#if __VERSION__ >= 130
in vec4 piglit_vertex;
#else
attribute vec4 piglit_vertex;
#endif
void main() { gl_Position = piglit_vertex; }
"""
# Separable and assembly programs, SPIR-V and named strings have no equivalent in one --link.
NOT_ONE_PROGRAM = re.compile(
    r"^(SSO |SEPARABLE |SPIRV |\[\w+ program\]|\[.* shader spirv\]|\[shader include)", re.M)
BATCH_SIZE = 500


@dataclass
class Program:
    path: Path
    shaders: list[tuple[str, str]]
    must_link: bool


def read_program(path: Path) -> Program | None:
    text = path.read_text(encoding="latin-1")
    required = re.search(r"^GLSL( ES)? *>?= *(\d)\.(\d\d?)", text, re.M)
    version = required[2] + required[3].ljust(2, "0") if required else "110"
    version += " es" if required and required[1] and version != "100" else ""
    parts = re.split(r"^\[([a-z][a-z ]+)\].*\n", text, flags=re.M)
    shaders = []
    for section, source in zip(parts[1::2], parts[2::2]):
        stage, is_shader, variant = section.partition(" shader")
        if is_shader:
            source = PASSTHROUGH if variant == " passthrough" else source
            prefix = "" if "#version " in source else f"#version {version}\n"
            shaders.append((EXTENSIONS[stage], prefix + source))
    if not shaders or NOT_ONE_PROGRAM.search(text):
        return None
    return Program(path, shaders, not re.search(r"^\s*link error", text, re.M))


def piglit_files(piglit: Path, leave_out: Path | None) -> list[Path]:
    names = set(gzip.decompress(leave_out.read_bytes()).decode().splitlines() if leave_out else [])
    with gzip.open(piglit / "tests" / "shader.xml.gz") as listing:
        tests = ElementTree.parse(listing).getroot().findall("Test[@type='shader']")
    return [piglit / ast.literal_eval(option.attrib["value"])[1]
            for test in tests if test.attrib["name"] not in names
            for option in test.findall("option[@name='command']")]


def write_program(program: Program, folder: Path) -> str:
    """Returns its line of a batch."""
    folder.mkdir(parents=True, exist_ok=True)
    names = [f"{i}.{extension}" for i, (extension, _) in enumerate(program.shaders)]
    for name, (_, source) in zip(names, program.shaders):
        (folder / name).write_text(source, encoding="latin-1")
    return " ".join(f"{folder.name}/{name}" for name in names)


def link(tepuic: Path, lines: list[str], scratch: Path) -> tuple[dict[int, str], dict[int, str]]:
    """The first error of each program that has one, and the programs that end tepuic."""
    done = subprocess.run([tepuic, "--target-env=opengl", "--link", "-fsyntax-only", "-w",
                           "--batch=-"], input="\n".join(lines), cwd=scratch, encoding="latin-1",
                          capture_output=True, check=False)
    if done.returncode in (0, 1):
        # A #line directive may replace the number of a line, but not the name of its file.
        found = re.findall(r"^(\d+)/(\S+ error: .*)", done.stderr, re.M)
        return {int(number): message for number, message in reversed(found)}, {}
    if len(lines) == 1:
        return {}, {int(lines[0].partition("/")[0]): f"crash: {done.stderr[-300:].strip()}"}
    half = len(lines) // 2
    first, second = link(tepuic, lines[:half], scratch), link(tepuic, lines[half:], scratch)
    return first[0] | second[0], first[1] | second[1]


def driver_refuses(runner: Path, program: Program, scratch: Path) -> bool:
    copy = scratch / "program.shader_test"
    copy.write_bytes(program.path.read_bytes().partition(b"[test]")[0] + b"\n[test]\nlink error\n")
    done = subprocess.run([runner, copy, "-auto", "-fbo"], capture_output=True, check=False,
                          env={**os.environ, "PIGLIT_PLATFORM": "surfaceless_egl"})
    return b"Failed to compile" in done.stderr or b'"result": "pass"' in done.stdout


def check(tepuic: Path, runner: Path | None, programs: list[Program], scratch: Path) -> int:
    """Prints each wrong verdict, and returns their number."""
    lines = [write_program(program, scratch / str(i)) for i, program in enumerate(programs)]
    errors, crashes = link(tepuic, lines, scratch)
    wrong = 0
    for i, program in enumerate(programs):
        if runner and program.must_link and i in errors:
            program.must_link = not driver_refuses(runner, program, scratch)
        if i in crashes or program.must_link == (i in errors):
            print(f"{program.path}: {crashes.get(i) or errors.get(i, 'links')}", flush=True)
            wrong += 1
    return wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tepuic", type=Path)
    suite = parser.add_mutually_exclusive_group(required=True)
    suite.add_argument("--folder", type=Path, help="take every shader_test under this folder")
    suite.add_argument("--piglit", type=Path, help="take the shader suite of this piglit")
    parser.add_argument("--leave-out", type=Path, help="names of piglit tests, one a line, gzipped")
    parser.add_argument("--runner", type=Path, help="piglit's shader_runner, to ask the driver")
    parser.add_argument("--match", default="", help="only files whose path matches this pattern")
    parser.add_argument("--every", type=int, default=1, help="only one file in N")
    options = parser.parse_args()

    paths = (piglit_files(options.piglit, options.leave_out) if options.piglit
             else sorted(options.folder.rglob("*.shader_test")))
    paths = [path for path in paths if re.search(options.match, str(path))
             and zlib.crc32(path.name.encode()) % options.every == 0]
    total = refusals = wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        for first in range(0, len(paths), BATCH_SIZE):
            programs = list(filter(None, map(read_program, paths[first:first + BATCH_SIZE])))
            wrong += check(options.tepuic.resolve(), options.runner, programs, Path(scratch))
            total += len(programs)
            refusals += sum(not program.must_link for program in programs)
    if total == 0:
        parser.error("there is no program to check")
    print(f"{total - wrong} of {total} verdicts are right; {refusals} programs must be refused")
    return int(wrong != 0)


if __name__ == "__main__":
    sys.exit(main())
