"""What shows the cost of shaders: source in the assembly, reports, comparisons, whole folders."""

import html
import json
import os
import pty
import re
import shutil
import subprocess

from harness import TEPUIC, CommandTest, main

LOOP = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float values[]; };
void main() {
   float x = values[gl_LocalInvocationIndex];
   while (x < 100.0) // </div><script>document.title = 'taken'</script> & \xe9
      x = sqrt(x) * 20.0;
   values[gl_LocalInvocationIndex] = x;
}
"""
PROGRAM = """[require]
GLSL >= 1.30

[vertex shader passthrough]

[fragment shader]
out vec4 color;
void main() { color = vec4(gl_FragCoord.x); }

[test]
draw rect -1 -1 2 2
"""
# Points at the line of the square root, then leaves what is lit where --dump-dom shows it.
PROBE = """<script>
const row = [...document.querySelectorAll('.source div')].find(d => d.innerText.includes('sqrt'));
row.dispatchEvent(new MouseEvent('mouseover', {bubbles: true}));
document.body.dataset.found = JSON.stringify({
   title: document.title,
   marks: document.querySelectorAll('svg rect').length,
   source: document.querySelector('.source').innerText,
   lit: [...document.querySelectorAll('.code')].map(
      column => [...column.querySelectorAll('.lit')].map(d => d.innerText).join('\\n'))});
</script>"""


def row(name: str, **values: int) -> str:
    return json.dumps({"version": 1, "file": name, "stage": "compute", "target": "gfx1030",
                       **values}) + "\n"


class Listings(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("loop.comp", LOOP)

    def test_source_lines_stand_above_their_instructions(self) -> None:
        listing = self.text("--target=gfx1030", "-O", "-g", "-S", "-o", "-", "loop.comp")
        self.assertRegex(listing, r"; loop.comp:7: x = sqrt\(x\) \* 20.0;\n(\t.*\n)*\tv_sqrt_f32")
        self.assertRegex(listing, r"; loop.comp:8: values.*\n(\t.*\n)*\tbuffer_store")
        self.run_program("llvm-mc-19", "-triple=amdgcn", "-mcpu=gfx1030", "-mattr=+wavefrontsize64",
                         input=listing.encode())

    def test_source_lines_stand_above_intel_instructions(self) -> None:
        flags = ["--target=tgl", "-O", "-S", "-o", "-", "loop.comp"]
        listing = self.text("-g", *flags)
        self.assertRegex(listing, r"// loop.comp:7: x = sqrt.*\n(\t.*\n)*\t *math.sqt")
        self.assertRegex(listing, r"// loop.comp:8: values.*\n(\t.*\n)*\t *send.dc")
        self.assertEqual(re.sub(r"// loop.comp.*\n", "", listing), self.text(*flags))

    def test_outputs_keep_the_lines_that_compute_them(self) -> None:
        self.write("b.vert", "#version 450\nlayout(location = 0) in vec4 p;\nvoid main() {\n"
                             "gl_Position = sqrt(p);\n}\n")
        self.assertRegex(self.text("--target=gfx1030", "-O", "-g", "-S", "-o", "-", "b.vert"),
                         r"; b.vert:4: .*\n(\t.*\n)*\tv_sqrt_f32")

    def test_lines_do_not_change_the_code(self) -> None:
        flags = ["--target=gfx1030", "-O", "-S", "-o", "-", "loop.comp"]
        self.assertEqual(re.sub(r"; loop.comp.*\n", "", self.text("-g", *flags)), self.text(*flags))

    def test_live_registers_rise_and_fall(self) -> None:
        self.tepuic("--target=gfx1030", "-O", "--report=page.html", "loop.comp")
        page = self.take_outputs()
        self.assertEqual(list(page), ["page.html"])
        live = {text.split()[0]: int(count) for count, text in re.findall(
            r"data-index=\d+ data-margin=(\d+)[^>]*>([^<]*)", page["page.html"].decode())}
        # The address and the value, and at the end nothing.
        self.assertEqual((live["buffer_store_dword"], live["s_endpgm"]), (2, 0))

    def test_intel_registers_are_live_as_the_statistics_say(self) -> None:
        flags = ["--target=tgl", "-O", "loop.comp"]
        most = []
        for width in ("--wave-size=8", "--wave-size=16"):
            live = re.findall(r"data-index=\d+ data-margin=(\d+)",
                              self.text(*flags, width, "--report=-"))
            counts = json.loads(self.text(*flags, width, "--stats=json"))
            most.append(max(map(int, live)))
            self.assertEqual((len(live), most[-1]), (counts["instructions"], counts["registers"]))
        self.assertLess(*most)

    def test_the_report_names_what_limits_occupancy(self) -> None:
        self.write("shared.comp", """#version 450
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer Data { uint i; };
            shared uint table[8192];
            void main() { table[i] = i; barrier(); i = table[i + 1]; }""")
        page = self.text("--target=gfx1030,tgl", "-O", "--report=-", "shared.comp", "loop.comp")
        # Four workgroups of four threads fit in a subslice of 16 units.
        self.assertIn("1 of 7 SIMD16 threads per EU, limited by 32768 bytes of shared", page)
        self.assertIn("7 of 7 SIMD16 threads per EU: nothing", page)
        self.assertIn("1 of 16 waves per SIMD, limited by 32768 bytes of shared memory", page)
        self.assertIn("16 of 16 waves per SIMD: nothing", page)

    def test_the_report_in_a_browser(self) -> None:
        browser = shutil.which("chromium")
        if not browser:
            self.skipTest("Chromium is not installed")
        self.write("<b>&.comp", LOOP)
        page = self.text("--target=gfx1030,gfx1201,tgl", "-O", "--report=-", "<b>&.comp")
        self.assertNotRegex(page, r"<b>&|src=|href=|url\(")
        shown = self.run_program(
            browser, "--headless", "--disable-gpu", "--no-first-run", "--disable-sync",
            "--disable-background-networking", "--disable-component-update",
            *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={self.folder}/user",
            "--dump-dom", self.write("page.html", page + PROBE).as_uri()).stdout.decode()
        found = json.loads(html.unescape(re.findall(r'data-found="(.*?)"', shown)[0]))
        self.assertEqual(found["title"], "Tepui report")
        self.assertIn(LOOP.splitlines()[5], found["source"])
        self.assertEqual([bool(re.search("sqr?t", lit)) for lit in found["lit"]], [True] * 4)
        self.assertNotIn("buffer_store", "".join(found["lit"]))
        self.assertEqual(found["marks"], sum(len(lit.splitlines()) for lit in found["lit"][1:]))

    def test_wrong_reports_are_refused(self) -> None:
        self.assertIn("need a GPU", self.messages("--report=x.html", "a.frag", status=2))
        self.assertIn("several targets", self.messages("--target=gfx1030,gfx1100", "a.frag",
                                                       status=2))
        self.assertIn("would be overwritten", self.messages("--target=gfx1030", "--report=a.frag",
                                                            "a.frag", status=2))
        self.assertEqual(self.take_outputs(), {})


class Comparisons(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("old.json", row("a", instructions=100, waves_per_simd=8)
                   + row("b", instructions=100, waves_per_simd=8))
        self.write("new.json", "\ufeff" + row("b", instructions=110, waves_per_simd=8)
                   + row("a", instructions=94, waves_per_simd=10).replace("\n", "\r\n\r\n")
                   + row("c", instructions=1000, waves_per_simd=1))

    def test_totals_cover_the_shaders_in_both(self) -> None:
        summary = self.text("--compare", "old.json", "new.json")
        self.assertIn("2 shaders compared, 0 lost, 1 gained", summary)
        self.assertRegex(summary, r"instructions +200 +204 +\+2.00% +1 +1\n")
        self.assertRegex(summary, r"waves_per_simd +16 +18 +\+12.50% +1 +0\n")
        self.assertRegex(summary, r"worst changes.*\nb +compute +instructions +100 +110 .*\n$")

    def test_the_threshold_fails_a_job(self) -> None:
        self.tepuic("--compare", "old.json", "new.json", "--threshold=2%")
        self.assertIn("instructions went from 200 to 204", self.messages(
            "--compare", "old.json", "new.json", "--threshold=1.9", status=1))
        self.assertIn("lacks the compute shader of 'c'", self.messages(
            "--compare", "new.json", "old.json", "--threshold=50", status=1))

    def test_more_threads_and_wider_ones_are_better(self) -> None:
        self.write("old.json", row("a", simd_width=8, threads_per_eu=4, sends=4))
        self.write("new.json", row("a", simd_width=16, threads_per_eu=7, sends=3))
        self.tepuic("--compare", "old.json", "new.json", "--threshold=0")
        self.assertEqual(re.findall(r"(\w+) went", self.messages(
            "--compare", "new.json", "old.json", "--threshold=0", status=1)),
            ["simd_width", "threads_per_eu", "sends"])

    def test_it_reads_what_stats_writes(self) -> None:
        self.write("run.json", self.tepuic("--target=gfx1030,gfx1100,tgl", "--stats=json",
                                           "a.vert", "a.vert"))
        self.assertIn("6 shaders compared, 0 lost",
                      self.text("--compare", "run.json", "run.json", "--threshold=0"))

    def test_other_files_are_refused(self) -> None:
        self.assertIn("a.frag:1: this is not", self.messages("--compare", "old.json", "a.frag",
                                                             status=2))
        self.assertIn("needs two files", self.messages("--compare", "old.json", status=2))


class ShaderTests(CommandTest):
    def test_a_folder_is_compiled_whole(self) -> None:
        self.write("db/z.shader_test", PROGRAM.replace("\n", "\r\n"))
        self.write("db/game/1.shader_test", "\ufeff" + PROGRAM)
        rows = map(json.loads, self.text("--target=gfx1030", "--stats=json", "db").splitlines())
        self.assertEqual([(each["file"], each["stage"]) for each in rows],
                         [(name, stage) for name in ["db/game/1.shader_test", "db/z.shader_test"]
                          for stage in ["vertex", "fragment"]])
        self.tepuic("--target=gfx1030", "-c", "db/z.shader_test")
        self.assertEqual(sorted(self.take_outputs()), ["z.frag.o", "z.vert.o"])

    def test_messages_have_the_lines_of_the_file(self) -> None:
        self.write("bad.shader_test", PROGRAM.replace("gl_FragCoord.x", "missing"))
        self.assertRegex(self.messages("-fsyntax-only", "bad.shader_test", status=1),
                         r"^bad.shader_test:8:\d+: error: .*missing")
        self.write("old.shader_test", "[vertex program]\n!!ARBvp1.0\nEND\n")
        self.assertIn("old.shader_test:1: error: assembly programs",
                      self.messages("-fsyntax-only", "old.shader_test", status=1))
        self.assertIn("no SPIR-V form", self.messages("bad.shader_test", status=2))

    def test_a_long_run_shows_progress_on_a_terminal(self) -> None:
        reader, terminal = pty.openpty()
        slow = self.folder / "slow.frag"
        os.mkfifo(slow)
        with subprocess.Popen([TEPUIC, "-fsyntax-only", slow, "a.frag"], cwd=self.folder,
                              stderr=terminal):
            self.run_program("sh", "-c", "exec > slow.frag; sleep 0.6; cat a.frag")
        os.close(terminal)
        shown = os.read(reader, 1000)
        os.close(reader)
        self.assertRegex(shown, rb"^\r1 of 2 compiled.*\r\x1b\[K$")


if __name__ == "__main__":
    main()
