"""Runs piglit's programs on the OpenGL driver. Every test is skipped if piglit is absent."""

import ast
import gzip
import os
import re
import xml.etree.ElementTree as ET
import zlib
from pathlib import Path

from harness import BUILD, ROOT, CommandTest, main

PIGLIT = Path(os.environ.get("PIGLIT_DIR", "/usr/lib/x86_64-linux-gnu/piglit"))
ENVIRONMENT = {**os.environ, "PIGLIT_PLATFORM": "surfaceless_egl", "PIGLIT_SOURCE_DIR": str(PIGLIT)}


def sample(profile: str, every: int) -> list[list[str]]:
    """The commands of about one test in `every`, and always of the same ones."""
    with gzip.open(PIGLIT / "tests" / f"{profile}.xml.gz") as listing:
        tests = ET.parse(listing).getroot().findall("Test")
    return [ast.literal_eval(option.attrib["value"]) for test in tests
            if zlib.crc32(test.attrib["name"].encode()) % every == 0
            for option in test.findall("option[@name='command']")]


class Piglit(CommandTest):
    def setUp(self) -> None:
        if not PIGLIT.exists():
            self.skipTest(f"{PIGLIT} is absent")
        super().setUp()

    def verdict(self, program: str, path: Path, *arguments: str) -> str:
        """A failure or a crash fails the test here."""
        flags = ["-auto", "-fbo"] if program.startswith("shader_runner") else []
        output = self.run_program(BUILD / "tepui-run", PIGLIT / "bin" / program, path, *arguments,
                                  *flags, env=ENVIRONMENT).stdout.decode(errors="replace")
        return str(re.findall(r'^PIGLIT: \{"result": "(\w+)"', output, re.MULTILINE)[-1])

    def run_sample(self, profile: str, every: int) -> None:
        verdicts = []
        for program, path, *arguments in sample(profile, every):
            with self.subTest(path):
                verdicts.append(self.verdict(program, PIGLIT / path, *arguments))
        # The rest need extensions that the driver does not advertise.
        self.assertGreater(verdicts.count("pass"), 0.8 * len(verdicts))

    def test_the_projects_cases(self) -> None:
        for path in sorted((ROOT / "tests" / "cases").glob("*.shader_test")):
            with self.subTest(path.name):
                self.assertEqual(self.verdict("shader_runner", path), "pass")

    def test_a_sample_of_shader_tests(self) -> None:
        self.run_sample("shader", 200)

    def test_a_sample_of_parser_tests(self) -> None:
        self.run_sample("glslparser", 100)


if __name__ == "__main__":
    main()
