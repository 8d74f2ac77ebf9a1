#!/usr/bin/env python3
"""Measures Tepui beside shaderc, glslc and Mesa in one run, and prints the ratios.

Sections:
  spirv     GLSL to SPIR-V in process, against shaderc: time and size
  process   one tepuic process against one glslc process
  isa       GLSL to gfx1030 code on one thread, against RADV from SPIR-V: time and memory
  code      code bytes, occupancy and spills, against ACO
  scaling   ten times the statements, branches, functions, variables or macros
  device    six Vulkan workloads on the CPU device, against lavapipe
  driver    creating the samples' pipelines on the simulated AMD device, against RADV with LLVM
  intel     SPIR-V to Tiger Lake code, against ANV: time, and instructions at the same SIMD width
  opengl    glmark2's off-screen score on the CPU device, against llvmpipe
  batch     tepuic with a warm cache against none, and with two threads against one
  memory    the peak after 100,000 compiles in one process, against that after 1,000
  limits    time and memory to refuse input that is past a limit

The exit status is 1 if a compile fails or a figure misses its goal.
"""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import excess
import intel
import scaling

ROOT = Path(__file__).resolve().parent.parent
TARGET = "gfx1030"
NO_CACHE = {"TEPUI_CACHE_MEGABYTES": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
RADV_FAMILY = "navi21"
RADV_WAVE_SIZE = 64
RADV_STAGES = {"vertex": "Vertex Shader", "fragment": "Fragment Shader",
               "compute": "Compute Shader"}

# By the first file of a line, then by key.
Rows = dict[str, dict[str, float]]


class Failure(Exception):
    pass


def mesa_driver(name: str) -> dict[str, str]:
    """The environment that gives one of Mesa's Vulkan drivers alone, with its cache off."""
    manifests = sorted(Path("/usr/share/vulkan/icd.d").glob(f"{name}_icd*.json"))
    if not manifests:
        raise Failure(f"Mesa's {name} driver is not installed")
    return {"VK_ICD_FILENAMES": ":".join(map(str, manifests))} | NO_CACHE


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.build: Path = arguments.build.resolve()
        self.misses = 0
        self.built: set[str] = set()

    def needs(self, name: str) -> Path:
        path: Path | None = getattr(self.arguments, name)
        if path is None:
            raise Failure(f"this section needs --{name.replace('_', '-')}")
        return path.resolve()

    @cached_property
    def shader_folder(self) -> Path:
        return self.needs("samples") / "shaders" / "glsl"

    @cached_property
    def pipelines(self) -> list[list[str]]:
        lines = self.needs("list").read_text(encoding="utf-8-sig").splitlines()
        return [line.split() for line in lines if line.strip()]

    @cached_property
    def shaders(self) -> list[str]:
        return [name for pipeline in self.pipelines for name in pipeline]

    def program(self, name: str) -> Path:
        if name in self.built or (self.arguments.no_build and (self.build / name).exists()):
            return self.build / name
        if not (self.build / "build.ninja").exists():
            subprocess.run([ROOT / "scripts" / "install-packages", "test", "bench"], check=True)
            subprocess.run(["meson", "setup", self.build, ROOT], check=True, stdout=sys.stderr)
        done = subprocess.run(["ninja", "-C", self.build, "all", name], text=True,
                              capture_output=True, check=False)
        if done.returncode != 0:
            raise Failure(f"cannot build {name}:\n{done.stdout}{done.stderr}")
        self.built.add(name)
        return self.build / name

    @cached_property
    def pipeline_stats(self) -> Path:
        given = self.needs("pipeline_stats")
        if given.suffix != ".cpp":
            return given
        built = self.build / "pipeline_stats"
        if not built.exists() or built.stat().st_mtime < given.stat().st_mtime:
            subprocess.run(["c++", "-O2", "-std=c++20", given, "-lvulkan", "-o", built], check=True)
        return built

    def measure(self, command: list[str | Path], lines: Iterable[str], folder: Path,
                environment: dict[str, str] | None = None, timeout: float | None = None) -> Rows:
        done = subprocess.run(command, input="\n".join(lines), cwd=folder, text=True, check=True,
                              stdout=subprocess.PIPE, env=os.environ | (environment or {}),
                              timeout=timeout)
        rows: Rows = defaultdict(dict)
        for line in done.stdout.splitlines():
            name, key, value = line.split("\t", 2)
            if key == "error":
                self.fail(f"{Path(command[0]).name} fails on {name}: {value}")
            else:
                rows[name.removesuffix(".spv")][key] = float(value)
        return dict(rows)

    def in_process(self, program: str, flags: list[str], lines: Iterable[str]) -> Rows:
        return self.measure([self.program(f"bench/{program}"), *flags,
                             f"--repeat={self.arguments.repeat}"], lines, self.shader_folder)

    def radv(self, uses_llvm: bool) -> Rows:
        environment = mesa_driver("radeon") | {
            "RADV_FORCE_FAMILY": RADV_FAMILY,
            "RADV_DEBUG": "nocache,nongg" + (",llvm" if uses_llvm else "")}
        return self.create_pipelines([], environment)

    def create_pipelines(self, launcher: list[str | Path], environment: dict[str, str],
                         pipelines: list[list[str]] | None = None, repeat: int = 0) -> Rows:
        lines = (" ".join(f"{name}.spv" for name in pipeline)
                 for pipeline in (self.pipelines if pipelines is None else pipelines))
        command = [*launcher, self.pipeline_stats, "--repeat", str(repeat or self.arguments.repeat)]
        return self.measure(command, lines, self.shader_folder, environment)

    def tepuic_statistics(self, *flags: str) -> list[dict[str, Any]]:
        done = subprocess.run([self.program("tepuic"), f"--target={TARGET}", "-O", "--link", "-w",
                               "--stats=json", f"--batch={self.needs('list')}", *flags],
                              cwd=self.shader_folder, text=True, stdout=subprocess.PIPE,
                              check=False)
        if done.returncode != 0:
            self.fail(f"tepuic ended with status {done.returncode}")
        return [json.loads(line) for line in done.stdout.splitlines()]

    def fail(self, message: str) -> None:
        print(f"  FAILED: {message}")
        self.misses += 1

    def report(self, what: str, figure: float, detail: str, *, at_least: float | None = None,
               at_most: float | None = None) -> None:
        goal = ""
        if at_least is not None or at_most is not None:
            is_met = ((at_least is None or figure >= at_least)
                      and (at_most is None or figure <= at_most))
            self.misses += not is_met
            goal = f">= {at_least:g}" if at_least is not None else f"<= {at_most:g}"
            goal += " ok" if is_met else " MISSED"
        print(f"  {what:<44}{figure:8.3f}  {goal:<15}{detail}", flush=True)


def totals(key: str, *tables: Rows) -> list[float]:
    """Over the lines that every compiler took."""
    names = [name for name in tables[0] if all(key in table.get(name, {}) for table in tables)]
    if not names:
        raise Failure("nothing compiled")
    return [sum(table[name][key] for name in names) for table in tables]


def spirv_section(bench: Bench) -> None:
    for level, speed_goal, size_goal in (("-O0", 5, None), ("-O", 10, 1.05)):
        ours = bench.in_process("time-tepui", [level], bench.shaders)
        theirs = bench.in_process("time-shaderc", [level], bench.shaders)
        our_ms, their_ms = totals("ms", ours, theirs)
        bench.report(f"{level}: speed / shaderc's", their_ms / our_ms,
                     f"{our_ms:.1f} ms against {their_ms:.1f} ms", at_least=speed_goal)
        our_bytes, their_bytes = totals("bytes", ours, theirs)
        bench.report(f"{level}: size / shaderc's", our_bytes / their_bytes,
                     f"{our_bytes:.0f} bytes against {their_bytes:.0f}", at_most=size_goal)


def process_section(bench: Bench) -> None:
    def fastest_ms(compiler: str, shader: str, output: Path) -> float:
        def once() -> float:
            start = time.perf_counter()
            subprocess.run([compiler, "-O", "-w", bench.shader_folder / shader, "-o", output],
                           check=True)
            return (time.perf_counter() - start) * 1e3
        return min(once() for _ in range(bench.arguments.repeat))

    tepuic = str(bench.program("tepuic"))
    chosen = bench.shaders[::max(1, len(bench.shaders) // 16)]
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = (statistics.mean(fastest_ms(compiler, shader, Path(folder, "out.spv"))
                                        for shader in chosen) for compiler in (tepuic, "glslc"))
    bench.report("-O: speed / glslc's", theirs / ours,
                 f"{ours:.2f} ms against {theirs:.1f} ms, mean of {len(chosen)} files", at_least=20)


def isa_section(bench: Bench) -> None:
    ours = bench.in_process("time-tepui", ["-O", f"--target={TARGET}"],
                            map(" ".join, bench.pipelines))
    our_ms, llvm_ms, aco_ms = totals("ms", ours, bench.radv(True), bench.radv(False))
    bench.report("time / RADV with LLVM's", our_ms / llvm_ms,
                 f"{our_ms:.0f} ms against {llvm_ms:.0f} ms", at_most=0.9)
    bench.report("time / RADV with ACO's", our_ms / aco_ms,
                 f"{our_ms:.0f} ms against {aco_ms:.0f} ms")
    bench.report("peak memory, MB", ours[""]["peak_kilobytes"] * 1024 / 1e6, "", at_most=150)


def waves_per_simd(vgprs: float) -> int:
    """On RDNA2 in wave64, a SIMD has 512 registers, given in eights, for at most 16 waves."""
    return min(16, 512 // (max(1, -(-int(vgprs) // 8)) * 8))


def code_section(bench: Bench) -> None:
    aco = bench.radv(False)
    first_files = [pipeline[0] for pipeline in bench.pipelines for _ in pipeline]
    pipeline_of = dict(zip(bench.shaders, first_files))

    def theirs(row: dict[str, Any], key: str) -> float:
        return aco[pipeline_of[row["file"]]][f"{RADV_STAGES[row['stage']]}/{key}"]

    def compared(*flags: str) -> list[dict[str, Any]]:
        rows = [row for row in bench.tepuic_statistics(*flags) if pipeline_of[row["file"]] in aco]
        if not rows:
            raise Failure("nothing compiled")
        return rows

    def report_bytes(what: str, rows: list[dict[str, Any]], goal: float | None) -> None:
        our_bytes = sum(row["code_bytes"] for row in rows)
        their_bytes = sum(theirs(row, "Code size") for row in rows)
        bench.report(f"{what} bytes / ACO's", our_bytes / their_bytes,
                     f"{our_bytes} against {their_bytes:.0f}, {len(rows)} shaders", at_most=goal)

    usual = compared()
    same_waves = compared(f"--wave-size={RADV_WAVE_SIZE}")
    judged = [row for row in usual if row["stage"] != "vertex"]
    judged_at_64 = [row for row in same_waves if row["stage"] != "vertex"]
    report_bytes("fragment and compute", judged, 1.05)
    report_bytes("fragment and compute, wave64,", judged_at_64, None)
    report_bytes("vertex", [row for row in usual if row["stage"] == "vertex"], None)

    our_waves = statistics.mean(waves_per_simd(row["vgprs"]) for row in judged_at_64)
    their_waves = statistics.mean(waves_per_simd(theirs(row, "VGPRs")) for row in judged_at_64)
    bench.report("mean occupancy, wave64 / ACO's", our_waves / their_waves,
                 f"{our_waves:.3f} waves against {their_waves:.3f}", at_least=1)
    bench.report("spills", sum(row["spills"] for row in usual + same_waves), "", at_most=0)

    judged.sort(key=lambda row: theirs(row, "Code size") - int(row["code_bytes"]))
    for row in judged[:bench.arguments.worst]:
        print(f"    {row['file']}: {row['code_bytes']} bytes against {theirs(row, 'Code size'):.0f}"
              f", {row['vgprs']} VGPRs against {theirs(row, 'VGPRs'):.0f}")


def device_section(bench: Bench) -> None:
    def times(launcher: list[Path], environment: dict[str, str]) -> dict[str, float]:
        command = [*launcher, bench.program("bench/device/time-device")]
        done = subprocess.run([*command, str(4 * bench.arguments.repeat)], text=True, check=True,
                              stdout=subprocess.PIPE, env=os.environ | environment)
        return {row["name"]: row["milliseconds"]
                for row in map(json.loads, done.stdout.splitlines())}

    ours, theirs = times([bench.program("tepui-run")], NO_CACHE), times([], mesa_driver("lvp"))
    ratios = {name: theirs[name] / ours[name] for name in ours}
    for name, ratio in ratios.items():
        bench.report(f"{name}: speed / lavapipe's", ratio,
                     f"{ours[name]:.1f} ms against {theirs[name]:.1f} ms", at_least=0.8)
    bench.report("geometric mean", statistics.geometric_mean(ratios.values()), "", at_least=1.2)


def driver_section(bench: Bench) -> None:
    ours = bench.create_pipelines([bench.program("tepui-run"), "--device=amd-sim"], NO_CACHE)
    our_ms, llvm_ms = totals("ms", ours, bench.radv(True))
    bench.report("time / RADV with LLVM's", our_ms / llvm_ms,
                 f"{our_ms:.0f} ms against {llvm_ms:.0f} ms", at_most=0.9)


def opengl_section(bench: Bench) -> None:
    def frame_rates(launcher: list[str | Path]) -> tuple[int, list[int]]:
        output = subprocess.run(["xvfb-run", "--auto-servernum", *launcher, "glmark2-es2",
                                 "--off-screen", "-b", ":duration=1"], text=True, check=True,
                                stdout=subprocess.PIPE, env=os.environ | NO_CACHE).stdout
        score = int(re.findall(r"glmark2 Score: (\d+)", output)[0])
        return score, [int(rate) for rate in re.findall(r"FPS: (\d+)", output)]

    ours, our_scenes = frame_rates([bench.program("tepui-run")])
    theirs, their_scenes = frame_rates(["env", "LIBGL_ALWAYS_SOFTWARE=1"])
    bench.report("score / llvmpipe's", ours / theirs, f"{ours} against {theirs}", at_least=1)
    ratios = [one / other for one, other in zip(our_scenes, their_scenes, strict=True)]
    bench.report("geometric mean of the scenes", statistics.geometric_mean(ratios),
                 f"from {min(ratios):.2f} to {max(ratios):.2f}")


def batch_section(bench: Bench) -> None:
    def fastest_ms(*flags: str) -> float:
        def once() -> float:
            start = time.perf_counter()
            bench.tepuic_statistics(*flags)
            return (time.perf_counter() - start) * 1e3
        return min(once() for _ in range(bench.arguments.repeat + 1))

    one, two = fastest_ms("-j1"), fastest_ms("-j2")
    bench.report("speed with -j2 / -j1", one / two, f"{two:.0f} ms against {one:.0f} ms",
                 at_least=1.7)
    with tempfile.TemporaryDirectory() as folder:
        warm = fastest_ms("-j1", f"--cache={folder}")
    bench.report("speed with a warm cache / none", one / warm,
                 f"{warm:.1f} ms against {one:.0f} ms", at_least=20)


def memory_section(bench: Bench) -> None:
    for target in ("spirv", TARGET):
        few, many = (bench.measure([bench.program("bench/time-tepui"), "-O", f"--target={target}",
                                    f"--repeat={count}"], ["lit.frag"],
                                   ROOT / "examples")[""]["peak_kilobytes"]
                     for count in (1000, 100_000))
        bench.report(f"{target}: peak after 100,000 / 1,000", many / few,
                     f"{many / 1024:.1f} MiB against {few / 1024:.1f}", at_most=1.05)


def scaling_section(bench: Bench) -> None:
    program = bench.program("bench/time-tepui")

    def run(count: int, level: str, repeat: int, folder: Path) -> Rows:
        rows = bench.measure([program, level, f"--repeat={repeat}"], [f"{count}.comp"], folder,
                             timeout=60)
        if f"{count}.comp" not in rows:
            raise Failure("it does not compile")
        return rows

    def compare(name: str, level: str, folder: Path) -> None:
        for count in (1, 2000, 20000):
            (folder / f"{count}.comp").write_text(scaling.SHAPES[name](count))
        # What the process holds for the least of shaders would hide the growth.
        idle, small, large = (run(count, level, 1, folder)[""]["peak_kilobytes"] / 1024
                              for count in (1, 2000, 20000))
        small, large = small - idle, large - idle
        # The sizes take turns, so that a slow spell of the machine does not fall on one alone.
        rounds = [[run(count, level, 2, folder)[f"{count}.comp"]["processor_ms"]
                   for count in (2000, 20000)] for _ in range(4 * bench.arguments.repeat + 1)]
        small_ms, large_ms = sorted(rounds, key=lambda pair: pair[1] / pair[0])[len(rounds) // 2]
        bench.report(f"{name} {level}: time", large_ms / small_ms,
                     f"{small_ms:.1f} to {large_ms:.1f} ms", at_most=13)
        bench.report(f"{name} {level}: memory", large / small, f"{small:.1f} to {large:.1f} MiB",
                     at_most=13)

    with tempfile.TemporaryDirectory() as folder:
        for name in filter(re.compile(bench.arguments.shapes).search, scaling.SHAPES):
            for level in ("-O0", "-O"):
                try:
                    compare(name, level, Path(folder))
                except (Failure, subprocess.SubprocessError) as error:
                    bench.fail(f"{name} {level}: {error}")


def check_excess(bench: Bench, given: excess.Excess, folder: Path) -> None:
    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))

    source = given.source.encode() if isinstance(given.source, str) else given.source
    (folder / "excess.comp").write_bytes(source)
    (folder / "header.glsl").write_text(given.header)
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen([bench.program("tepuic"), *given.flags, "excess.comp"],
                                 cwd=folder, stderr=log, preexec_fn=set_limits)
        _, ending, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(ending)
        log.seek(0)
        errors = [line.decode().partition("error: ")[2].strip() for line in log
                  if re.match(rb"\S* ?error: ", line)]

    last = errors[-1] if errors else ""
    megabytes = usage.ru_maxrss * 1024 / 1e6
    bench.report(f"{given.name}: seconds", usage.ru_utime + usage.ru_stime,
                 f"{megabytes:4.0f} MB  {last[:80]}", at_most=2)
    is_refused = (child.returncode == 1 and len(errors) in given.errors
                  and (given.message or "") in last)
    if not is_refused and (child.returncode, given.message) != (0, None):
        bench.fail(f"status {child.returncode}, with {len(errors)} errors")
    if megabytes > 1000:
        bench.fail("more than 1 GB")


def limits_section(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for given in excess.all_inputs():
            if re.search(bench.arguments.shapes, given.name):
                check_excess(bench, given, Path(folder))


SECTIONS: dict[str, Callable[[Bench], None]] = {
    "spirv": spirv_section, "process": process_section, "isa": isa_section, "code": code_section,
    "device": device_section, "driver": driver_section, "opengl": opengl_section,
    "intel": lambda bench: intel.section(bench, NO_CACHE),
    "batch": batch_section, "memory": memory_section,
    "scaling": scaling_section, "limits": limits_section,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="by default, all")
    parser.add_argument("--samples", type=Path, help="a checkout of SaschaWillems/Vulkan")
    parser.add_argument("--list", type=Path,
                        help="one pipeline a line: its files, under shaders/glsl/")
    parser.add_argument("--pipeline-stats", type=Path,
                        help="the program that times a Vulkan driver, or its .cpp file")
    parser.add_argument("--build", type=Path, default=ROOT / "build-release",
                        help="an optimised build folder, made if it is absent")
    parser.add_argument("--no-build", action="store_true",
                        help="take the programs that are in the build folder as they are")
    parser.add_argument("--repeat", type=int, default=5, help="take the fastest of so many runs")
    parser.add_argument("--worst", type=int, default=0,
                        help="list so many shaders whose code is furthest from ACO's or ANV's")
    parser.add_argument("--shapes", default="",
                        help="a pattern for the inputs of scaling and limits to run")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section: {', '.join(sorted(unknown))}")

    bench = Bench(arguments)
    for name in arguments.sections or SECTIONS:
        print(name, flush=True)
        try:
            SECTIONS[name](bench)
        except (Failure, OSError, subprocess.SubprocessError) as error:
            bench.fail(str(error))
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
