"""The files that tepuic reads and writes: names, failures, dependency rules and batches."""

import os
import resource
import stat
import subprocess

from harness import BROKEN, FRAGMENT, TEPUIC, VERTEX, CommandTest, main

EMPTY = "#version 460\nvoid main() {}\n"


class Outputs(CommandTest):
    def test_default_names_are_those_of_glslc(self) -> None:
        for name in ("sub/b.vert", "c.glsl", "d.vert.glsl", "e.txt", "f.rgen", "g"):
            self.write(name, EMPTY)
        for line, names in {
            "sub/b.vert": "a.spv",
            "-c sub/b.vert a.frag": "a.frag.spv b.vert.spv",
            "-S -c sub/b.vert": "b.vert.spvasm",
            "-c -mfmt=c a.frag": "a.frag.spv",
            "-c -fshader-stage=vert c.glsl d.vert.glsl e.txt f.rgen g":
                "c.spv d.vert.spv e.spv f.spv g.spv",
            "-MD a.frag": "a.frag.spv.d a.spv",
            "-MD -c a.frag -o sub/x": "sub/x sub/x.d",
            "-E a.frag a.vert": "",
            "-M a.frag a.vert": "",
        }.items():
            self.tepuic(*line.split())
            self.assertEqual(sorted(self.take_outputs()), names.split(), line)

    def test_a_directory_takes_several_outputs(self) -> None:
        (self.folder / "out").mkdir()
        self.tepuic("--link", "a.vert", "a.frag", "-o", "out")
        self.assertEqual(sorted(self.take_outputs()), ["out/a.frag.spv", "out/a.vert.spv"])

    def test_an_error_writes_nothing_and_keeps_the_old_file(self) -> None:
        self.write("old.spv", "old")
        self.tepuic("broken.frag", "-MD", "-o", "old.spv", status=1)
        self.tepuic("--link", "a.vert", "broken.frag", status=1)
        self.tepuic("a.frag", "-o", "old.spv", "-MD", "-MF", "absent/rule.d", status=2)
        self.assertEqual((self.take_outputs(), self.read("old.spv")), ({}, b"old"))

    def test_one_bad_file_stops_no_other(self) -> None:
        self.tepuic("-c", "broken.frag", "a.vert", status=1)
        self.assertEqual(list(self.take_outputs()), ["a.vert.spv"])

    def test_a_failed_write_leaves_no_part(self) -> None:
        self.write("old.spv", "old")
        self.assertIn("cannot write 'old.spv'", self.messages(
            "a.frag", "-o", "old.spv", status=2,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))))
        self.assertEqual((self.take_outputs(), self.read("old.spv")), ({}, b"old"))

    def test_a_full_device_and_a_closed_pipe(self) -> None:
        self.assertIn("No space", self.messages("a.frag", "-o", "/dev/full", status=2))
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer, "wb") as pipe:
            self.assertIn("standard output",
                          self.messages("--stats", "a.frag", status=2, stdout=pipe))

    def test_pipes_and_descriptors_are_written_in_place(self) -> None:
        module = self.tepuic("a.frag", "-o", "-")
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        with open(pipe, "r+b", buffering=0) as held:
            self.tepuic("a.frag", "-o", pipe)
            self.assertTrue(pipe.is_fifo())
            self.assertEqual(held.read(65536), module)

        with open(self.write("log", "first "), "ab") as log:
            self.tepuic("a.frag", "-o", "/dev/stdout", stdout=log)
        self.assertEqual(self.read("log"), b"first " + module)
        with open(self.folder / "held", "w+b") as file:
            self.tepuic("a.frag", "-o", f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
            self.assertEqual(file.read(), module)

    def test_links_and_permissions_stay(self) -> None:
        self.write("sub/real.spv", "old").chmod(0o640)
        for link, target in (("link.spv", "sub/real.spv"), ("sub/dangling.spv", "new.spv")):
            (self.folder / link).symlink_to(target)
            self.tepuic("a.frag", "-o", link, umask=0o022)
            self.assertTrue((self.folder / link).is_symlink())
        self.assertEqual(self.read("sub/real.spv"), self.read("sub/new.spv"))
        self.assertEqual([stat.S_IMODE((self.folder / "sub" / name).stat().st_mode)
                          for name in ("real.spv", "new.spv")], [0o640, 0o644])

    def test_no_input_is_overwritten(self) -> None:
        self.write("h.glsl", "// header\n")
        self.write("i.frag", FRAGMENT + '#include "h.glsl"\n')
        self.write("m.spv", self.tepuic("a.frag", "-o-"))
        (self.folder / "alias").symlink_to("a.frag")
        before = {path: path.read_bytes() for path in self.given}
        for line in ("a.frag -o ./a.frag", "a.frag -o alias", "i.frag -o h.glsl", "-c m.spv",
                     "a.frag -MD -MF a.frag"):
            self.assertIn("is an input", self.messages(*line.split(), status=2), line)
        self.assertEqual({path: path.read_bytes() for path in self.given}, before)

    def test_two_outputs_of_one_name_get_a_warning(self) -> None:
        self.write("sub/a.frag", FRAGMENT)
        self.assertIn("replaces an earlier output", self.messages("-c", "a.frag", "sub/a.frag"))


class Dependencies(CommandTest):
    HEADERS = ["my dir/é #1.glsl", "cost$.glsl", "c:d.glsl"]

    def setUp(self) -> None:
        super().setUp()
        for header in self.HEADERS:
            self.write(header, "\n")
        self.write("i.frag", FRAGMENT + "".join(f'#include "{h}"\n' for h in self.HEADERS * 2))

    def test_the_rule(self) -> None:
        needs = ": i.frag my\\ dir/é\\ \\#1.glsl cost$$.glsl c\\:d.glsl\n"
        self.assertEqual(self.text("-M", "i.frag"), "i.frag.spv" + needs)
        self.assertEqual(self.text("-MM", "i.frag", "-MT", "$(OUT)"), "$(OUT)" + needs)
        self.tepuic("-MD", "i.frag", "-o", "a b.spv")
        self.assertEqual(self.read("a b.spv.d").decode(), "a\\ b.spv" + needs)

    def check_rebuilds(self, tool: str) -> None:
        def rebuilds() -> bool:
            return b"tepuic" in self.run_program(tool).stdout

        self.assertTrue(rebuilds())
        for header in self.HEADERS:
            self.assertFalse(rebuilds())
            later = (self.folder / "i.spv").stat().st_mtime + 10
            os.utime(self.folder / header, (later, later))
            self.assertTrue(rebuilds(), header)
            os.utime(self.folder / header, (1, 1))

    def test_make_reads_it(self) -> None:
        self.write("Makefile", f"i.spv: i.frag\n\t'{TEPUIC}' -MD $< -o $@\n-include i.spv.d\n")
        self.check_rebuilds("make")

    def test_ninja_reads_it(self) -> None:
        self.write("build.ninja", f"rule c\n command = '{TEPUIC}' -MD -MF $out.dep $in -o $out\n"
                                  " depfile = $out.dep\nbuild i.spv: c i.frag\n")
        self.check_rebuilds("ninja")

    def test_a_name_that_make_would_run_is_refused(self) -> None:
        self.write("x;echo.frag", FRAGMENT)
        self.assertIn("dependency file", self.messages("-MD", "-c", "x;echo.frag", status=2))
        self.assertEqual(self.take_outputs(), {})


class Batches(CommandTest):
    def test_a_failed_line_stops_no_other(self) -> None:
        self.write("list", "broken.frag\n\na.vert\n--nonsense a.frag\n'a.frag\na.frag -o x.spv\n")
        text = self.messages("-c", "--batch=list", status=2)
        self.assertRegex(text, r"(?s)^broken.frag:2:.*\nlist:4: error: unknown.*\nlist:5: .*quote")
        self.assertEqual(sorted(self.take_outputs()), ["a.vert.spv", "x.spv"])
        self.write("list", "broken.frag\na.vert\n")
        self.tepuic("-c", "--batch=list", status=1)

    def test_lists_as_people_save_them(self) -> None:
        self.write("my shaders/bob's.frag", FRAGMENT)
        for text in ('a.vert\n"my shaders/bob\'s.frag"\n',
                     '\ufeffa.vert\r\n"my shaders/bob\'s.frag"\r\n\r\n',
                     "a.vert\rmy\\ shaders/bob\\'s.frag",
                     "# all\n\t a.vert  # first\n\n'my shaders'/\"bob's\".frag "):
            self.write("list", text)
            for flag in ("--batch=list", "@list"):
                self.tepuic("-c", flag)
                self.assertEqual(sorted(self.take_outputs()), ["a.vert.spv", "bob's.frag.spv"])
        self.write("list", "a.vert\n".encode("utf-16"))
        self.assertIn("UTF-16", self.messages("--batch=list", status=2))

    def test_a_response_file_that_names_itself(self) -> None:
        self.write("loop", "@loop")
        self.assertIn("name itself", self.messages("@loop", status=2))

    def test_nothing_depends_on_the_thread_count(self) -> None:
        lines = []
        for i in range(24):
            filler = "".join(f"float f{n}() {{ return {n}.0; }}\n" for n in range(i * 37 % 200))
            self.write(f"{i}.vert", VERTEX + filler)
            self.write(f"{i}.frag", BROKEN if i % 7 == 3 else FRAGMENT)
            lines.append(f"--link {i}.vert {i}.frag" + (" --target=gfx1030" if i % 3 else ""))
        self.write("list", "\n".join(lines))

        def everything(threads: str) -> tuple[bytes, dict[str, bytes]]:
            done = subprocess.run([TEPUIC, "-O", "-c", "--stats=json", "--batch=list", threads],
                                  cwd=self.folder, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT, check=False)
            self.assertEqual(done.returncode, 1, done.stdout)
            return done.stdout, self.take_outputs()

        expected = everything("-j1")
        self.assertEqual(len(expected[1]), 42)
        self.assertEqual(everything("-j5"), expected)


if __name__ == "__main__":
    main()
