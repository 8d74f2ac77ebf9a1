"""What each of tepuic's flags means."""

import json
import re
import struct

from harness import FRAGMENT, TEPUIC, CommandTest, main

SPIRV_MAGIC = struct.pack("<I", 0x07230203)
SPECIALIZED = """#version 450
layout(constant_id = 0) const int count = 1;
layout(constant_id = 1) const float scale = 1.0;
layout(constant_id = 2) const bool enabled = false;
layout(binding = 0) buffer Data { int a; float b; int c; };
void main() { a = count; b = scale; c = enabled ? 77 : 88; }
"""
UNBOUND = """#version 450
uniform Block { vec4 tint; } block;
uniform sampler2D picture;
in vec2 uv;
out vec4 color;
void main() { color = texture(picture, uv) * block.tint; }
"""


class Usage(CommandTest):
    def test_help_and_version(self) -> None:
        self.assertIn("Usage: tepuic", self.text("--help"))
        self.assertRegex(self.text("--version"), r"^tepuic \d+\.\d+\.\d+\n$")

    def test_wrong_usage_is_named(self) -> None:
        for line, named in {
            "": "no input files",
            "a.frag --frobnicate": "'--frobnicate'",
            "a.frag -finvert-y": "glslc's flag '-finvert-y'",
            "a.frag -flimit=x": "glslc's flag '-flimit'",
            "a.frag -O3": "'-O3'",
            "a.frag -o": "'-o' needs a value",
            "a.frag -x hlsl": "hlsl",
            "a.hlsl": "HLSL",
            "a.spvasm": "SPIR-V assembly",
            "a.frag -std=451": "'451'",
            "a.frag -std=450es": "'450es'",
            "a.frag -jx": "'x'",
            "a.frag --target-env=vulkan9": "vulkan1.3",
            "a.frag --emit=code": "need a GPU",
            "a.frag --wave-size=48": "32 or 64",
            "a.frag --specialize=0": "ID=VALUE",
            "a.frag -fshader-stage=pixel": "'pixel'",
            "a.frag -fubo-binding-base -1": "'-1'",
            "a.frag -S -mfmt=c": "-mfmt",
            "a.frag -MF rule": "-M or -MD",
            "a.frag -M -MD": "together",
            "a.frag a.vert": "-c",
            "a.frag a.vert -c -o both.spv": "several outputs",
            "a.frag a.vert --link -o both.spv": "several outputs",
            "absent.frag": "cannot read 'absent.frag'",
            "-fshader-stage=frag .": "Is a directory",
            "-c -fshader-stage=frag - -": "only once",
        }.items():
            with self.subTest(line):
                self.assertIn(named, self.messages(*line.split(), status=2))
                self.assertEqual(self.take_outputs(), {})

    def test_an_error_shows_its_place(self) -> None:
        lines = self.messages("broken.frag", status=1).splitlines()
        self.assertRegex(lines[0], r"^broken.frag:2:15: error: .*missing")
        self.assertEqual(lines[1:3], ["void main() { missing = 1; }", " " * 14 + "^"])


class Language(CommandTest):
    def test_the_flag_then_the_pragma_then_the_name_give_the_stage(self) -> None:
        self.write("p.frag", "#version 450\n#pragma shader_stage(compute)\nvoid main() {}")
        self.write("b.vert.glsl", "#version 450\nvoid main() {}")
        self.write("c.glsl", "#version 450\nvoid main() {}")
        for line, model in {
            "-fshader-stage=vert p.frag": "Vertex",
            "p.frag": "GLCompute",
            "b.vert.glsl": "Vertex",
            "c.glsl -fshader-stage=fragment": "Fragment",
            "a.vert -fshader-stage=frag": "Vertex",
        }.items():
            self.assertIn(f"OpEntryPoint {model} ", self.disassembled(*line.split()), line)
        self.assertIn("-fshader-stage", self.messages("c.glsl", status=1))

    def test_macros(self) -> None:
        self.write("m.glsl", "first = A; second = B; third = C(2);")
        text = self.text("-E", "-DA=x=1", "m.glsl", "-D", "B", "-DC(n)=n+n")
        self.assertIn("first=x=1;second=;third=2+2;", re.sub(r"\s", "", text))

    def test_include_search_order(self) -> None:
        self.write("src/main.glsl", '#include "h.glsl"\n#include <h.glsl>\n#include "only.glsl"\n')
        self.write("src/h.glsl", "beside\n")
        self.write("one/h.glsl", "in_one\n")
        self.write("two/h.glsl", "in_two\n")
        self.write("two/only.glsl", '#include "h.glsl"\n')
        text = self.text("-E", "-Ione", "src/main.glsl", "-I", "two/")
        self.assertEqual(re.findall(r"beside|in_\w+", text), ["beside", "in_one", "in_two"])

    def test_pragma_once_knows_a_file_by_any_name(self) -> None:
        self.write("sub/h.glsl", "#pragma once\nonce_only\n")
        self.write("m.glsl", '#include "sub/h.glsl"\n#include "sub/../sub/h.glsl"\n')
        self.assertEqual(self.text("-E", "m.glsl").count("once_only"), 1)

    def test_only_regular_files_are_included(self) -> None:
        self.write("m.frag", '#version 450\n#include "/dev/zero"\nvoid main() {}')
        self.assertIn("not a regular file", self.messages("m.frag", status=1))

    def test_std_overrides_the_version(self) -> None:
        self.write("v.frag", "#if __VERSION__ != 310 || !defined GL_ES\n#error\n#endif\n"
                             "void main() {}")
        self.tepuic("-std=310es", "v.frag")
        self.tepuic("-std=450core", "v.frag", status=1)

    def test_warnings(self) -> None:
        self.write("w.frag", "#version 450\n#extension GL_no_such : enable\nvoid main() {}")
        self.assertIn("warning:", self.messages("w.frag", "-fsyntax-only"))
        self.assertEqual(self.messages("w.frag", "-fsyntax-only", "-w"), "")
        self.assertIn("error:", self.messages("w.frag", "-Werror", status=1))
        self.assertEqual(self.take_outputs(), {})

    def test_opengl_checks_a_unit_without_linking_it(self) -> None:
        self.write("old.vert", "uniform float k; vec4 f() { return gl_Vertex * k; }")
        self.tepuic("--target-env=opengl", "-fsyntax-only", "old.vert")
        self.assertIn("main", self.messages("--target-env=opengl", "-fsyntax-only", "--link",
                                            "old.vert", status=1))
        self.assertEqual(self.take_outputs(), {})

    def test_automatic_bindings_start_at_their_bases(self) -> None:
        self.write("u.frag", UNBOUND)
        self.tepuic("u.frag", status=1)
        text = self.disassembled("u.frag", "-fauto-bind-uniforms", "-fauto-map-locations",
                                 "-fubo-binding-base", "4", "-ftexture-binding-base", "frag", "9",
                                 "-ftexture-binding-base", "vert", "20")
        self.assertIn("OpDecorate %block Binding 4", text)
        self.assertIn("OpDecorate %picture Binding 9", text)


class Spirv(CommandTest):
    def test_versions(self) -> None:
        for flags, minor in {"": 0, "--target-env=vulkan1.1": 3, "--target-env=vulkan1.2": 5,
                             "--target-env vulkan1.3": 6, "--target-env=opengl": 0,
                             "--target-spv=spv1.4 --target-env=vulkan1.1": 4}.items():
            module = self.tepuic("a.frag", "-o", "-", *flags.split())
            self.assertEqual(module[:8], SPIRV_MAGIC + bytes([0, minor, 1, 0]), flags)

    def test_a_module_is_known_by_its_content_and_keeps_its_version(self) -> None:
        self.write("module.vert", self.tepuic("a.frag", "--target-env=vulkan1.2", "-o", "-"))
        text = self.disassembled("module.vert")
        self.assertIn("OpEntryPoint Fragment", text)
        self.assertIn("Version: 1.5", text)

    def test_a_damaged_module_is_not_taken_for_glsl(self) -> None:
        module = self.tepuic("a.frag", "-o", "-")
        for damaged in (b"", module[:3], module[:30], b"\1" + module[1:]):
            self.write("damaged.spv", damaged)
            self.assertIn("word", self.messages("damaged.spv", status=1))

    def test_standard_input(self) -> None:
        self.assertEqual(self.tepuic("-fshader-stage=frag", "-", "-o-", input=FRAGMENT.encode()),
                         self.tepuic("a.frag", "-o-"))

    def test_word_formats(self) -> None:
        module = self.tepuic("a.frag", "-o-")
        numbers = self.text("a.frag", "-o-", "-mfmt=num")
        self.assertEqual(b"".join(struct.pack("<I", int(word, 16)) for word in numbers.split(",")),
                         module)
        self.assertRegex(numbers, r"^0x07230203,0x00010000,(0x\w{8},){2}\n0x")
        self.assertEqual(self.text("a.frag", "-o-", "-mfmt=c"), "{" + numbers.rstrip() + "}\n")

    def test_assembly_assembles(self) -> None:
        module = self.run_program("spirv-as", "--target-env", "vulkan1.0", "-", "-o", "-",
                                  input=self.tepuic("-S", "a.frag", "-o-")).stdout
        self.assertEqual(len(module), len(self.tepuic("a.frag", "-o-")))

    def test_names_and_lines(self) -> None:
        for flags, has_names, has_lines in (("-O0", True, False), ("-O", False, False),
                                            ("-Os", False, False), ("-O -g", True, True)):
            text = self.disassembled("a.frag", *flags.split())
            self.assertEqual(('"color"' in text, "OpLine" in text), (has_names, has_lines), flags)

    def test_specialization_values_take_their_constants_types(self) -> None:
        self.write("s.comp", SPECIALIZED)
        text = self.disassembled("-O", "s.comp", "--specialize=0=-5",
                                 "--specialize=1=3", "--specialize", "2=true")
        for constant in ("%int -5", "%float 3", "%int 77"):
            self.assertIn(f"OpConstant {constant}\n", text)
        self.assertNotIn("SpecId", text)
        for value in ("0=1.5", "0=0x80000000", "2=2"):
            self.assertIn("does not fit", self.messages("s.comp", "--specialize", value, status=1))
        self.assertIn("has the id 9", self.messages("s.comp", "--specialize=9=1"))

    def test_link_matches_the_stages(self) -> None:
        self.write("other.frag", FRAGMENT.replace("in vec4 shade", "flat in ivec4 shade"))
        self.tepuic("-c", "a.vert", "other.frag")
        self.take_outputs()
        self.tepuic("--link", "a.vert", "other.frag", status=1)
        self.assertEqual(self.take_outputs(), {})

    def test_no_code_generator_is_loaded(self) -> None:
        trace = self.run_program("env", "LD_DEBUG=files", TEPUIC, "-O", "a.frag").stderr.decode()
        self.assertIn("libtepui-core", trace)
        self.assertNotIn("LLVM", trace)


class Reports(CommandTest):
    def test_statistics(self) -> None:
        rows = [json.loads(line)
                for line in self.text("--stats=json", "a.frag", "a.vert").splitlines()]
        self.assertEqual([(row["version"], row["file"], row["stage"], row["target"])
                          for row in rows],
                         [(1, "a.frag", "fragment", "spirv"), (1, "a.vert", "vertex", "spirv")])
        self.assertEqual(rows[0]["code_bytes"], len(self.tepuic("a.frag", "-o-")))
        self.assertEqual(rows[0]["instructions"], self.disassembled("a.frag").count(" Op"))

        table = [line.split() for line in self.text("--stats", "a.frag", "a.vert").splitlines()]
        self.assertEqual([dict(zip(table[0], line)) for line in table[1:]],
                         [{key: str(row[key]) for key in table[0]} for row in rows])
        self.assertEqual(self.take_outputs(), {})

    def test_json_holds_any_file_name(self) -> None:
        for name, shown in (('é "q" \\.frag', 'é "q" \\.frag'), ("\udce9.frag", "\ufffd.frag")):
            self.write(name, FRAGMENT)
            self.assertEqual(json.loads(self.text("--stats=json", name))["file"], shown)
            self.assertEqual(json.loads(self.text("--reflect", name))["file"], shown)

    def test_reflection_does_not_depend_on_optimisation(self) -> None:
        self.write("r.frag", FRAGMENT + "layout(binding = 3) uniform sampler2D never_used;")
        text = self.text("--reflect", "r.frag")
        self.assertEqual(json.loads(text)["version"], 1)
        self.assertIn("never_used", text)
        self.assertEqual(self.text("--reflect", "-O", "r.frag"), text)
        self.assertEqual(self.take_outputs(), {})

    def test_time(self) -> None:
        self.assertRegex(self.messages("--time", "a.frag"), r"(?s)^parse +\d.*\ntotal +\d")


class Gpu(CommandTest):
    PIPELINE = ("--target=gfx1030", "-O", "--link", "a.vert", "a.frag")

    def test_each_product(self) -> None:
        for flags, extension, mark in (("", "o", b"\x7fELF"), ("-S", "s", b"s_endpgm"),
                                       ("--emit=llvm", "ll", b"amdgpu_"),
                                       ("--emit=ir", "ir", b"main"),
                                       ("--emit=code", "bin", struct.pack("<I", 0xbf810000))):
            self.tepuic(*self.PIPELINE, *flags.split())
            outputs = self.take_outputs()
            self.assertEqual(sorted(outputs), [f"a.frag.{extension}", f"a.vert.{extension}"])
            for contents in outputs.values():
                self.assertIn(mark, contents)

    def test_statistics_agree_with_the_disassembler(self) -> None:
        for wave_size in (32, 64):
            lines = self.text(*self.PIPELINE, "--stats=json", "-c", f"--wave-size={wave_size}")
            for row in map(json.loads, lines.splitlines()):
                listing = self.run_program("llvm-objdump-19", "-d", "--mcpu=gfx1030",
                                           f"{row['file']}.o").stdout.decode()
                encodings = re.findall(r"^\t(?!s_code_end).*// \w+: ([0-9A-F ]+)", listing, re.M)
                self.assertEqual(row["instructions"], len(encodings))
                self.assertEqual(row["code_bytes"], 4 * len(" ".join(encodings).split()))
                self.assertEqual((row["wave_size"], row["spills"], row["scratch_bytes"]),
                                 (wave_size, 0, 0))

    def test_assembly_with_statistics_goes_to_standard_output(self) -> None:
        self.assertRegex(self.text(*self.PIPELINE, "-S", "--stats"),
                         r"(?s)s_endpgm.*s_endpgm.*waves_per_simd\na.vert .*\na.frag ")
        self.assertEqual(self.take_outputs(), {})

    def test_an_unknown_target_lists_the_known(self) -> None:
        self.assertRegex(self.messages("--target=gfx9999", "a.frag", status=2), "gfx9999.*gfx1030")

    def test_an_unsupported_stage_is_named(self) -> None:
        self.write("g.geom", "#version 450\nlayout(points) in;\n"
                             "layout(points, max_vertices = 1) out;\nvoid main() { EmitVertex(); }")
        self.assertIn("geometry", self.messages("--target=gfx1030", "g.geom", status=1))


if __name__ == "__main__":
    main()
