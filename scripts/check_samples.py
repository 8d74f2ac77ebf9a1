#!/usr/bin/env python3
"""Checks tepuic on a checkout of SaschaWillems/Vulkan, with other tools as the judges.

Checks:
  isa        the listed pipelines compile for the target, and llvm-objdump decodes every
             instruction; for tgl, iga64 does, and assembles them again with no warning
  glsl       every shader that glslc compiles gives valid SPIR-V with glslc's interface; -O too
  spirv      every vertex, fragment and compute module is read, and written back valid; -O too
  spirv-isa  the listed pipelines compile for the target from glslang's, DXC's and Slang's SPIR-V
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import intel_kernels
from spirv_interface import Module

ROOT = Path(__file__).resolve().parent.parent
STAGES = "vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall".split()
LANGUAGES = ("glsl", "hlsl", "slang")
VULKAN_BY_SPIRV_MINOR = ["1.0", "1.1", "1.1", "1.1", "1.1spv1.4", "1.2", "1.3"]


class Failure(Exception):
    pass


class LeftOut(Exception):
    pass


def run(*command: str | Path) -> str:
    done = subprocess.run(command, text=True, errors="replace", capture_output=True, timeout=120,
                          check=False)
    if done.returncode != 0:
        lines = done.stderr.splitlines()
        reason = next((line for line in lines if "error" in line), " ".join(lines[:3]))
        raise Failure(f"{Path(command[0]).name} ended with {done.returncode}: {reason}")
    return done.stdout


def validate(module: Path) -> None:
    minor_version = module.read_bytes()[5]
    run("spirv-val", "--target-env", f"vulkan{VULKAN_BY_SPIRV_MINOR[minor_version]}",
        "--scalar-block-layout", module)


@dataclass
class Checker:
    tepuic: Path
    shaders: Path
    target: str

    def check_isa(self, files: list[Path], scratch: Path) -> None:
        if not all(file.exists() for file in files):
            raise LeftOut("not in the checkout")
        if self.target == "tgl":
            self.check_intel_isa(files, scratch)
        else:
            self.check_amd_isa(files, scratch)

    def check_intel_isa(self, files: list[Path], scratch: Path) -> None:
        command: list[str | Path] = [self.tepuic, "--target=tgl", "-O", "--link", *files, "-o",
                                     scratch]
        run(*command, "-S")
        rows = run(*command, "--emit=code", "--stats=json").splitlines()
        if len(rows) != len(files):
            raise Failure(f"{len(rows)} kernels for {len(files)} shaders")
        for row in map(json.loads, rows):
            name = Path(row["file"]).name.removesuffix(".spv")
            # Padding and constant tables follow the instructions.
            kernel = next(scratch.glob(f"{name}*.bin")).read_bytes()[:row["code_bytes"]]
            if fault := intel_kernels.fault_in(kernel, next(scratch.glob(f"{name}*.s")), scratch):
                raise Failure(f"{name}: {fault}")

    def check_amd_isa(self, files: list[Path], scratch: Path) -> None:
        run(self.tepuic, f"--target={self.target}", "-O", "--link", *files, "-o", scratch)
        objects = list(scratch.glob("*.o"))
        if len(objects) != len(files):
            raise Failure(f"{len(objects)} objects for {len(files)} shaders")
        for path in objects:
            listing = run("llvm-objdump-19", "-d", f"--mcpu={self.target}", path)
            if undecoded := re.search(r".*(<unknown>|\.long|\.byte|[Ii]nvalid).*", listing):
                raise Failure(f"{path.name} does not decode: {undecoded[0].strip()}")
            if "s_endpgm" not in listing:
                raise Failure(f"{path.name} does not end")

    def check_glsl(self, files: list[Path], scratch: Path) -> None:
        theirs, ours = scratch / "glslc.spv", scratch / "tepuic.spv"
        for environment in ("--target-env=vulkan1.0", "--target-env=vulkan1.2"):
            try:
                run("glslc", environment, *files, "-o", theirs)
                break
            except Failure:
                continue
        else:
            raise LeftOut("glslc refuses it")
        expected = Module(theirs).interface()

        for level in ("-O0", "-O"):
            run(self.tepuic, environment, level, *files, "-o", ours)
            validate(ours)
            found = Module(ours).interface()
            # The optimiser may drop what is unused, but not change what stays.
            missing = expected - found if level == "-O0" else set()
            if missing or found - expected:
                lines = [f"\n    only glslc: {item}" for item in sorted(missing)]
                lines += [f"\n    only tepuic: {item}" for item in sorted(found - expected)]
                raise Failure(f"the interfaces differ under {level}:{''.join(lines)}")

    def check_spirv(self, files: list[Path], scratch: Path) -> None:
        for level in ("-O0", "-O"):
            run(self.tepuic, level, *files, "-o", scratch / "tepuic.spv")
            validate(scratch / "tepuic.spv")

    def report(self, name: str, check: Callable[[list[Path], Path], None],
               cases: list[list[Path]]) -> bool:
        def judge(files: list[Path]) -> tuple[str, str]:
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    check(files, Path(scratch))
            except LeftOut as reason:
                return "left out", str(reason)
            except (Failure, subprocess.SubprocessError) as reason:
                return "failed", str(reason).replace(f"{self.shaders}/", "")
            return "passed", ""

        counts: Counter[str] = Counter()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            for files, (verdict, reason) in zip(cases, pool.map(judge, cases)):
                counts[verdict] += 1
                if reason:
                    print(f"  {verdict}: {files[0].relative_to(self.shaders)}: {reason}")
        print(f"{name}: {counts['passed']} passed, {counts['failed']} failed, "
              f"{counts['left out']} left out", flush=True)
        return counts["passed"] > 0 and counts["failed"] == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help="by default, all")
    parser.add_argument("--samples", type=Path, required=True, help="the checkout")
    parser.add_argument("--list", type=Path,
                        help="one pipeline a line: its files, under shaders/glsl/")
    parser.add_argument("--tepuic", type=Path, default=ROOT / "build" / "tepuic")
    parser.add_argument("--match", default="", help="only files whose paths match this pattern")
    parser.add_argument("--every", type=int, default=1, help="only one case in so many")
    parser.add_argument("--target", default="gfx1030", help="an AMD processor, or tgl")
    arguments = parser.parse_args()

    shaders = arguments.samples.resolve() / "shaders"
    checker = Checker(arguments.tepuic.resolve(), shaders, arguments.target)
    listed = arguments.list.read_text(encoding="utf-8-sig").splitlines() if arguments.list else []
    pipelines = [line.split() for line in listed if line.strip()]

    def each(*patterns: str) -> list[list[Path]]:
        return sorted([path] for pattern in patterns for path in shaders.glob(pattern))

    checks: dict[str, tuple[Callable[[list[Path], Path], None], list[list[Path]]]] = {
        "isa": (checker.check_isa,
                [[shaders / "glsl" / name for name in names] for names in pipelines]),
        "glsl": (checker.check_glsl, each(*(f"glsl/**/*.{stage}" for stage in STAGES))),
        "spirv": (checker.check_spirv, each("**/*.vert.spv", "**/*.frag.spv", "**/*.comp.spv")),
        "spirv-isa": (checker.check_isa,
                      [[shaders / language / f"{name}.spv" for name in names]
                       for language in LANGUAGES for names in pipelines]),
    }
    chosen = arguments.checks or list(checks)
    if unknown := set(chosen) - set(checks):
        parser.error(f"unknown check: {', '.join(sorted(unknown))}")
    if not pipelines and {"isa", "spirv-isa"} & set(chosen):
        parser.error("isa and spirv-isa need --list")

    results = []
    for name in chosen:
        check, cases = checks[name]
        cases = [files for files in cases if re.search(arguments.match, str(files[0]))]
        results.append(checker.report(name, check, cases[::arguments.every]))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
