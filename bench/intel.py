"""Tepui beside ANV, both as Vulkan drivers of the simulated Tiger Lake."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from run import Bench, Rows

STAGES = ("vertex", "fragment", "compute")
# ANV does not say how wide a compute shader is, so it is left one width to choose from.
ONLY_WIDTH = {8: "no16,no32", 16: "no8,no32"}


@dataclass
class Shader:
    pipeline: str
    stage: str
    width: int
    instructions: float
    their_instructions: float
    sends: float
    their_sends: float


def create_once(bench: Bench, on_anv: bool, pipelines: list[list[str]],
                environment: dict[str, str]) -> Rows:
    """ANV keeps what it has compiled, whatever it is told, so only a first creation counts."""
    launcher: list[str | Path] = [bench.program("tepui-run"), "--device=intel-sim"]
    return bench.create_pipelines(launcher + ["--system-driver"] * on_anv, environment, pipelines,
                                  repeat=1)


def pair_shaders(bench: Bench, ours: Rows, theirs: Rows, no_cache: dict[str, str]) -> list[Shader]:
    for width, flags in ONLY_WIDTH.items():
        chosen = [[name] for name, row in ours.items() if row.get("compute/SIMD width") == width]
        theirs = theirs | create_once(bench, True, chosen, no_cache | {"INTEL_DEBUG": flags})

    shaders = []
    for name, row in ours.items():
        for stage in (stage for stage in STAGES if f"{stage}/SIMD width" in row):
            width = int(row[f"{stage}/SIMD width"])
            kernel = f"SIMD{width} fragment" if stage == "fragment" else stage
            their_row = theirs.get(name, {})
            if f"{kernel}/Instruction Count" not in their_row:
                print(f"  left out: ANV has no SIMD{width} {stage} shader for {name}")
                continue
            shaders.append(Shader(name, stage, width, row[f"{stage}/Instructions"],
                                  their_row[f"{kernel}/Instruction Count"], row[f"{stage}/Sends"],
                                  their_row[f"{kernel}/SEND Count"]))
    return shaders


def report_code(bench: Bench, what: str, shaders: list[Shader], goal: float | None) -> None:
    if not shaders:
        return
    ours = sum(shader.instructions for shader in shaders)
    theirs = sum(shader.their_instructions for shader in shaders)
    bench.report(f"{what} / ANV's", ours / theirs,
                 f"{ours:.0f} against {theirs:.0f}, {len(shaders)} shaders", at_most=goal)


def section(bench: Bench, no_cache: dict[str, str]) -> None:
    runs = [[create_once(bench, on_anv, bench.pipelines, no_cache) for on_anv in (False, True)]
            for _ in range(bench.arguments.repeat)]
    names = [name for name in runs[0][0] if all(name in rows for run in runs for rows in run)]
    if not names:
        bench.fail("nothing compiled")
        return
    our_ms, their_ms = (sum(min(run[side][name]["ms"] for run in runs) for name in names)
                        for side in (0, 1))
    bench.report("time / ANV's", our_ms / their_ms,
                 f"{our_ms:.0f} ms against {their_ms:.0f} ms, {len(names)} pipelines",
                 at_most=1 / 3)

    ours, theirs = runs[0]
    shaders = pair_shaders(bench, ours, theirs, no_cache)
    report_code(bench, "instructions", shaders, 1.25)
    for stage in STAGES:
        report_code(bench, f"{stage} instructions",
                    [shader for shader in shaders if shader.stage == stage], None)
    sends = sum(shader.sends for shader in shaders)
    their_sends = sum(shader.their_sends for shader in shaders)
    bench.report("sends / ANV's", sends / their_sends, f"{sends:.0f} against {their_sends:.0f}")
    bench.report("spills", sum(row.get(f"{stage}/Spills", 0)
                               for row in ours.values() for stage in STAGES), "")

    shaders.sort(key=lambda shader: shader.their_instructions - shader.instructions)
    for shader in shaders[:bench.arguments.worst]:
        print(f"    {shader.pipeline}, SIMD{shader.width} {shader.stage}: "
              f"{shader.instructions:.0f} instructions against {shader.their_instructions:.0f}, "
              f"{shader.sends:.0f} sends against {shader.their_sends:.0f}")
