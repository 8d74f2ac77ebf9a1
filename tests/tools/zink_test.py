"""A sample of piglit's shader tests, through Mesa's Zink on Tepui's Vulkan driver."""

import os
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import BUILD, CommandTest, main

PIGLIT = Path(os.environ.get("PIGLIT_DIR", "/usr/lib/x86_64-linux-gnu/piglit"))

# One of these folders' tests in so many is run.
SAMPLED = {
    "generated_tests/spec/glsl-1.30/execution": 100,
    "generated_tests/spec/glsl-4.00/execution": 150,
    "generated_tests/spec/glsl-4.30/execution": 150,
    "generated_tests/spec/arb_gpu_shader_int64/execution": 150,
    "tests/spec/arb_compute_shader/execution": 4,
    "tests/spec/arb_enhanced_layouts/linker/component-layout": 2,
    "tests/spec/arb_gl_spirv/execution/xfb": 2,
    "tests/spec/arb_gpu_shader5/execution": 12,
    "tests/spec/arb_shader_image_load_store/execution": 3,
    "tests/spec/arb_shader_storage_buffer_object/execution": 3,
    "tests/spec/arb_tessellation_shader/execution": 12,
    "tests/spec/glsl-1.50/execution": 12,
    "tests/spec/nv_shader_atomic_float/execution": 1,
}
# Zink fails this on lavapipe too.
LEFT_OUT = {"vs_block_array.shader_test"}


def verdict(test: Path) -> str:
    done = subprocess.run(
        [BUILD / "tepui-run", "--gl=zink", PIGLIT / "bin" / "shader_runner", test, "-auto", "-fbo"],
        capture_output=True, text=True, errors="replace", timeout=120, check=False,
        env=os.environ | {"PIGLIT_PLATFORM": "surfaceless_egl", "MESA_SHADER_CACHE_DISABLE": "1"})
    passed = done.returncode == 0 and '{"result": "pass" }' in done.stdout
    return "" if passed else f"{test}: status {done.returncode}\n{done.stdout}{done.stderr}"


class Zink(CommandTest):
    def setUp(self) -> None:
        if not (PIGLIT / "bin" / "shader_runner").exists():
            self.skipTest("piglit is not installed")
        super().setUp()

    def test_opengl_is_on_tepui(self) -> None:
        report = self.run_program(BUILD / "tepui-run", "--gl=zink", "wflinfo", "-p",
                                  "surfaceless_egl", "-a", "gl").stdout.decode()
        self.assertRegex(report, r"renderer string: zink.*Tepui CPU")
        self.assertRegex(report, r"version string: 4\.[56]")

    def test_a_sample_of_piglit_passes(self) -> None:
        tests = [test for folder, every in SAMPLED.items()
                 for test in sorted((PIGLIT / folder).rglob("*.shader_test"))
                 if zlib.crc32(test.name.encode()) % every == 0 and test.name not in LEFT_OUT]
        self.assertGreater(len(tests), 50)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            failures = [failure for failure in pool.map(verdict, tests) if failure]
        self.assertFalse(failures, "\n".join(failures))


if __name__ == "__main__":
    main()
