"""tepuic for Tiger Lake, with Intel's assembler as the judge of the code."""

import json
import os
import shutil
import sys
from pathlib import Path

from harness import ROOT, TEPUIC, CommandTest, main

CHECK_SAMPLES = ROOT / "scripts" / "check_samples.py"
COMPUTE = """#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint count; uint64_t wide; uint8_t bytes[]; };
layout(binding = 1, rgba8) uniform image2D picture;
shared float tile[32];
void main() {
   uint id = gl_LocalInvocationIndex;
   float table[100];
   for (uint i = 0; i < count; i++)
      table[i] = sin(float(bytes[i * id]));
   tile[id] = table[id];
   barrier();
   if (subgroupAdd(tile[31 - id]) > 1.0)
      imageStore(picture, ivec2(atomicAdd(count, 1), wide / id), vec4(tile[0]));
}
"""
FRAGMENT = """#version 460
layout(location = 0) sample in vec4 shade;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2DShadow shadows[4];
void main() {
   if (fwidth(shade.x) > 0.5)
      discard;
   color = textureGather(shadows[int(shade.w)], shade.xy, shade.z);
   gl_FragDepth = gl_FragCoord.z * color.x;
}
"""


class Intel(CommandTest):
    def check_samples(self, tepuic: Path, status: int = 0) -> str:
        if not shutil.which("iga64"):
            self.skipTest("iga64 is not installed")
        self.write("shaders/glsl/tile.comp", COMPUTE)
        self.write("shaders/glsl/shadow.frag", FRAGMENT)
        self.write("shaders/glsl/shadow.vert", self.read("a.vert"))
        for name in ("lit.vert", "lit.frag"):
            self.write(f"shaders/glsl/{name}", (ROOT / "examples" / name).read_bytes())
        self.write("list", "tile.comp\nshadow.vert shadow.frag\nlit.vert lit.frag\n")
        return self.run_program(sys.executable, "-B", CHECK_SAMPLES, "--samples=.", "--list=list",
                                f"--tepuic={tepuic}", "--target=tgl", "isa",
                                status=status).stdout.decode()

    def test_iga64_takes_kernels_of_each_stage(self) -> None:
        self.assertEqual(self.check_samples(TEPUIC), "isa: 3 passed, 0 failed, 0 left out\n")

    def test_a_damaged_kernel_is_found(self) -> None:
        spoiler = self.write("spoil", f"""#!/bin/sh
            "{TEPUIC}" "$@"
            for argument; do [ -d "$argument" ] && cd "$argument"; done
            for kernel in *.bin; do
               [ ! -f "$kernel" ] || printf '\\177' | dd of="$kernel" conv=notrunc status=none
            done""")
        spoiler.chmod(0o755)
        self.assertIn("isa: 0 passed, 3 failed", self.check_samples(spoiler, status=1))

    def test_statistics_follow_the_width_and_the_register_limit(self) -> None:
        self.write("tile.comp", COMPUTE)
        flags = ["--target=tgl", "--target-env=vulkan1.1", "-O", "--stats=json", "tile.comp"]
        usual = json.loads(self.text(*flags))
        self.assertEqual((usual["simd_width"], usual["slm_bytes"], usual["spills"]), (16, 128, 0))
        self.assertEqual(usual["code_bytes"], 16 * usual["instructions"])
        self.assertEqual(json.loads(self.text(*flags, "--wave-size=8"))["simd_width"], 8)
        tight = os.environ | {"TEPUI_REGISTER_LIMIT": "8"}
        limited = json.loads(self.run_program(TEPUIC, *flags, "--wave-size=16", env=tight).stdout)
        self.assertGreater(limited["spills"], 0)
        self.assertGreater(limited["sends"], usual["sends"])

    def test_what_it_lacks_is_refused_by_name(self) -> None:
        self.assertIn("must be 8 or 16",
                      self.messages("--target=tgl", "--wave-size=32", "a.frag", status=2))
        self.write("wide.comp", "#version 450\nlayout(binding = 0) buffer B { double d; };\n"
                                "void main() { d *= d; }\n")
        self.assertRegex(self.messages("--target=tgl", "wide.comp", status=1),
                         r"^wide.comp:3:\d+: error: double precision is not supported on tgl")


if __name__ == "__main__":
    main()
