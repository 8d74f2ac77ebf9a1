"""tepuic under the name of glslangValidator."""

import re
import struct

from harness import TEPUIC, CommandTest, main


class Glslang(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.link = self.folder / "glslangValidator"
        self.link.symlink_to(TEPUIC)
        self.given.add(self.link)

    def validator(self, *arguments: str, status: int = 0) -> str:
        return self.run_program(self.link, *arguments, status=status).stdout.decode()

    def test_outputs_are_named_for_their_stages(self) -> None:
        self.assertEqual(self.validator("-V", "-l", "a.vert", "a.frag"), "a.vert\na.frag\n")
        self.assertEqual(sorted(self.take_outputs()), ["frag.spv", "vert.spv"])
        self.assertEqual(self.validator("-G", "--quiet", "a.frag"), "")
        self.run_program("spirv-val", "--target-env", "opengl4.5", "frag.spv")

    def test_a_bare_file_is_only_checked(self) -> None:
        self.write("old.frag", "#version 120\nvoid main() { gl_FragColor = gl_Color; }\n")
        self.assertEqual(self.validator("old.frag"), "")
        self.assertRegex(self.validator("broken.frag", status=2), r"^ERROR: 0:2: .*missing")
        self.assertEqual(self.take_outputs(), {})

    def test_the_flags_of_a_build_script(self) -> None:
        self.write("include/gain.glsl", "uniform Gain { float gain; };\n")
        self.write("shader.txt", '#version 450\n#include "gain.glsl"\nout vec4 color;\n'
                                 "void main() { color = vec4(gain * SCALE); }\n")
        self.validator("-V", "--target-env", "vulkan1.2", "shader.txt", "-S", "frag", "-Iinclude",
                       "-DSCALE=2.5", "--amb", "--aml", "-g", "-Os", "-e", "shade_pixel", "-o",
                       "out.spv", "--depfile", "out.d")
        self.run_program("spirv-val", "--target-env", "vulkan1.2", "out.spv")
        self.assertRegex(self.run_program("spirv-dis", "out.spv").stdout.decode(),
                         r'(?s)Version: 1.5.*OpEntryPoint Fragment %\w+ "shade_pixel".*OpLine')
        self.assertEqual(self.read("out.d"), b"out.spv: shader.txt include/gain.glsl\n")

    def test_words_as_text(self) -> None:
        self.validator("-V", "a.frag")
        module = self.read("frag.spv")
        self.validator("-V", "-x", "a.frag", "-o", "words.inc")
        words = [int(word, 16) for word in re.findall(rb"0x\w+", self.read("words.inc"))]
        self.assertEqual(struct.pack(f"<{len(words)}I", *words), module)
        self.validator("-V", "--vn", "shader", "a.frag", "-o", "shader.h")
        self.write("main.c", '#include <stdint.h>\n#include <stdio.h>\n#include "shader.h"\n'
                             "int main(void) { fwrite(shader, sizeof shader, 1, stdout); }\n")
        self.run_program("cc", "main.c", "-o", "print")
        self.assertEqual(self.run_program("./print").stdout, module)

    def test_wrong_usage_is_named(self) -> None:
        for flags, message in [(["-V", "--hlsl-offsets"], "'--hlsl-offsets' is not supported"),
                               (["-V", "-D"], "HLSL"), (["-o", "x.spv"], "give -V or -G"),
                               (["-V", "--vn", "x[]; int y"], "cannot name a C array")]:
            self.assertIn(message, self.run_program(self.link, *flags, "a.frag",
                                                    status=1).stderr.decode())
        self.assertEqual(self.take_outputs(), {})


if __name__ == "__main__":
    main()
