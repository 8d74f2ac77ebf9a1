#!/usr/bin/env python3
"""Builds the libFuzzer targets with ASan and UBSan, seeds them from the tests, and runs them."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGETS = ["preprocessor", "parser", "reader"]
STAGES = "vert tesc tese geom task mesh frag comp rgen rint rahit rchit rmiss rcall".split()
PIGLIT_STAGES = {"vertex": "vert", "geometry": "geom", "fragment": "frag", "compute": "comp"}
LONGEST_INPUT = 8192


def build(folder: Path, targets: list[str], jobs: int) -> None:
    if not (folder / "build.ninja").exists():
        options = ["-Dsanitizers=true", "-Dfuzzers=true", "-Doptimization=1", "-Ddebug=false",
                   "-Db_ndebug=false", "-Dcpp_args=-gline-tables-only"]
        compilers = {"CC": "ccache clang-19", "CXX": "ccache clang++-19"}
        subprocess.run(["meson", "setup", folder, ROOT, *options], check=True,
                       env=os.environ | compilers)
    programs = [f"tests/fuzz/fuzz-{target}" for target in targets]
    subprocess.run(["ninja", "-C", str(folder), f"-j{jobs}", *programs], check=True)


def shaders_in(path: Path) -> Iterator[tuple[str, str]]:
    """Yields the stage and text of each piece of GLSL in a test file of any form."""
    text = path.read_text(errors="replace")
    if path.suffix[1:] in STAGES:
        yield path.suffix[1:], text
    elif path.suffix == ".shader_test":
        for stage, body in re.findall(r"^\[(\w+) shader\]\n(.*?)(?=^\[|\Z)", text, re.M | re.S):
            yield PIGLIT_STAGES.get(stage, "frag"), body
    elif path.name.endswith("_test.cpp"):
        for literal in re.findall(r'R"\((.*?)\)"', text, re.S):
            yield "comp" if "local_size" in literal else "frag", literal
    else:
        yield from re.findall(r"^=== \S+\.(\w+)[^\n]*\n(.*?)(?=^===|\Z)", text, re.M | re.S)


def save(corpus: Path, content: bytes) -> None:
    (corpus / hashlib.sha1(content).hexdigest()).write_bytes(content)


def seed_text(corpus: Path, sources: list[Path]) -> list[tuple[str, str]]:
    shaders = []
    for path in sorted(path for folder in sources for path in folder.rglob("*.*")):
        for stage, text in shaders_in(path) if path.is_file() else []:
            if stage in STAGES and len(text) < LONGEST_INPUT:
                shaders.append((stage, text if "#version" in text else "#version 460\n" + text))
    for stage, text in shaders:
        for target in ["preprocessor", "parser"]:
            save(corpus / target, f"{text}\n// {stage}".encode())

    directives = (ROOT / "tests/preprocessor/preprocessor_test.cpp").read_text()
    for literal in re.findall(r'"(#(?:[^"\\\n]|\\.)*)"', directives):
        save(corpus / "preprocessor", literal.encode().decode("unicode_escape").encode())
    return shaders


def seed_spirv(corpus: Path, shaders: list[tuple[str, str]], scratch: Path) -> None:
    """Many tests are meant not to compile, so glslc's errors are of no interest."""
    scratch.mkdir(exist_ok=True)
    names = [f"{number}.{stage}" for number, (stage, _) in enumerate(shaders)]
    for name, (_, text) in zip(names, shaders):
        (scratch / name).write_text(text)
    for flags in [["--target-env=vulkan1.0"], ["--target-env=vulkan1.2", "-O"]]:
        subprocess.run(["glslc", "-c", "-fauto-bind-uniforms", "-fauto-map-locations", *flags,
                        *names], cwd=scratch, stderr=subprocess.DEVNULL, check=False)
        for module in scratch.glob("*.spv"):
            if module.stat().st_size <= LONGEST_INPUT:
                save(corpus / "reader", module.read_bytes())
            module.unlink()


def seed(folder: Path, sources: list[Path]) -> None:
    corpus = folder / "corpus"
    for target in TARGETS:
        (corpus / target).mkdir(parents=True, exist_ok=True)
        for finding in (ROOT / "tests/fuzz/findings").glob(f"{target}-*"):
            save(corpus / target, finding.read_bytes())
    seed_spirv(corpus, seed_text(corpus, sources), folder / "seeds")


def fuzz(folder: Path, target: str, seconds: int) -> bool:
    (folder / "findings").mkdir(exist_ok=True)
    command = [f"tests/fuzz/fuzz-{target}", f"corpus/{target}", f"-max_total_time={seconds}",
               f"-max_len={LONGEST_INPUT}", f"-artifact_prefix=findings/{target}-",
               # The sanitizers take many times the time and memory that the limits promise.
               "-timeout=60", "-rss_limit_mb=4096", "-verbosity=0", "-print_final_stats=1"]
    return subprocess.run(command, cwd=folder, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--build", type=Path, default=ROOT / "build-fuzz", help="the build folder")
    parser.add_argument("--seconds", type=int, default=900, help="for each; 0 only builds")
    parser.add_argument("--seeds", type=Path, action="append", default=[], metavar="FOLDER",
                        help="more shaders to start from")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count(), help="for the build")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")

    folder = arguments.build.resolve()
    targets = arguments.targets or TARGETS
    build(folder, targets, arguments.jobs)
    if arguments.seeds or not (folder / "corpus").exists():
        seed(folder, [ROOT / "tests", ROOT / "examples", *arguments.seeds])
    if arguments.seconds == 0:
        return 0
    failed = [target for target in targets if not fuzz(folder, target, arguments.seconds)]
    for target in failed:
        print(f"{target}: a finding is in {folder / 'findings'}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
