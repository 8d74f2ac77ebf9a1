"""The disk cache, and that output never depends on how it was made."""

import os
import random
import subprocess
import time
from pathlib import Path

from harness import BUILD, TEPUIC, CommandTest, main

USER = """#version 450
#include <scale.glsl>
layout(binding = 0) buffer Data { float value; };
void main() { value *= SCALE + EXTRA; }
"""

os.environ["TEPUI_CACHE_MEGABYTES"] = "512"


class Cache(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("user.comp", USER)
        self.write("second/scale.glsl", "#define SCALE 3.0\n")
        self.flags = ["-Ifirst", "-Isecond", "-O", "user.comp", "-o", "-"]

    def entries(self) -> list[Path]:
        return sorted(path for path in (self.folder / "cache").rglob("*") if path.is_file())

    def is_hit(self, *flags: str) -> bool:
        """It also checks that the cache changes nothing that is written."""
        command = [*self.flags, "-DEXTRA=1.0", *flags]
        done = self.run_program(TEPUIC, "--cache=cache", "--time", *command)
        self.assertEqual(done.stdout, self.tepuic(*command))
        return b"parse" not in done.stderr

    def write_batch(self, count: int) -> list[str]:
        self.write("batch", "".join(f"-DEXTRA={number}.0\n" for number in range(count)))
        return [*self.flags, "-S", "--batch=batch"]

    def test_the_key_covers_options_and_target(self) -> None:
        variants: list[list[str]] = [
            [], ["-DOTHER"], ["-O0"], ["-g"], ["--target=gfx1030"], ["--target=gfx1100"],
            ["--target=gfx1030", "--wave-size=32", "--stats=json"], ["--reflect"]]
        self.assertEqual([self.is_hit(*flags) for flags in variants], [False] * len(variants))
        self.assertEqual([self.is_hit(*flags) for flags in variants], [True] * len(variants))

    def test_the_key_covers_sources_and_includes(self) -> None:
        for name, text in [("user.comp", USER.replace("*=", "+=")),
                           ("second/scale.glsl", "#define SCALE 4.0\n"),
                           ("first/scale.glsl", "#define SCALE 5.0\n")]:
            self.is_hit()
            self.write(name, text)
            self.assertEqual((self.is_hit(), self.is_hit()), (False, True), name)

    def test_a_hit_keeps_warnings_and_dependencies(self) -> None:
        self.write("second/scale.glsl", "#extension GL_no_such : warn\n#define SCALE 3.0\n")
        runs = [self.run_program(TEPUIC, "--cache=cache", "-DEXTRA=0", "-MD", "-MF", "rule",
                                 *self.flags).stderr + self.read("rule") for _ in range(2)]
        self.assertRegex(runs[0], rb"(?s)warning.*: user.comp second/scale.glsl\n")
        self.assertEqual(runs[0], runs[1])

    def test_damage_is_a_miss(self) -> None:
        self.is_hit()
        [entry] = self.entries()
        whole = entry.read_bytes()
        for damaged in [b"", whole[:20], whole[:-1], whole + b"x", whole[:-9] + b"?" + whole[-8:]]:
            entry.write_bytes(damaged)
            self.assertEqual((self.is_hit(), self.is_hit()), (False, True))

    def test_an_unusable_folder_is_a_miss(self) -> None:
        self.write("cache", "a file")
        self.assertEqual((self.is_hit(), self.is_hit()), (False, False))

    def test_the_size_is_bounded(self) -> None:
        self.write("cache/00/notes.txt", "kept")
        self.tepuic("--cache=cache", *self.write_batch(1000),
                    env=os.environ | {"TEPUI_CACHE_MEGABYTES": "1"})
        self.assertIn(len(self.entries()), range(200, 258))
        self.assertEqual(self.read("cache/00/notes.txt"), b"kept")

    def test_processes_share_it_and_may_be_killed(self) -> None:
        flags = self.write_batch(300)
        for delay in random.Random(1).choices(range(5, 60), k=4):
            running = [subprocess.Popen([TEPUIC, "--cache=cache", "-j2", *flags], cwd=self.folder,
                                        stdout=subprocess.DEVNULL) for _ in range(3)]
            time.sleep(delay / 1000)
            for process in running:
                process.kill()
                process.wait()
        self.assertEqual(self.tepuic("--cache=cache", "-j2", *flags), self.tepuic(*flags))

    def test_the_drivers_use_it(self) -> None:
        def run_workload() -> list[tuple[Path, int]]:
            self.run_program(BUILD / "tepui-run", BUILD / "bench/device/time-device", "1", "scene",
                             env=os.environ | {"TEPUI_CACHE_DIRECTORY": str(self.folder / "cache")})
            return [(entry, entry.stat().st_ino) for entry in self.entries()]

        stored = run_workload()
        self.assertEqual(len(stored), 1)
        self.assertEqual(run_workload(), stored)

    def test_output_is_the_same_in_any_folder_and_with_any_threads(self) -> None:
        flags = self.write_batch(12)
        for name in ["user.comp", "second/scale.glsl", "batch"]:
            self.write(f"moved elsewhere/{name}", self.read(name))
        for target in ["--target=spirv", "--target=gfx1030"]:
            self.assertEqual(self.tepuic(target, "-g", "-j1", *flags),
                             self.run_program("env", "-C", "moved elsewhere", TEPUIC, target, "-g",
                                              "-j5", *flags).stdout)


if __name__ == "__main__":
    main()
