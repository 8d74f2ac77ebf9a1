"""Runs the built programs in a scratch folder, and reports to Meson."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent
BUILD = Path(os.environ.get("TEPUI_BUILD_DIRECTORY", ROOT / "build")).resolve()
TEPUIC = BUILD / "tepuic"

VERTEX = """#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 shade;
void main() { shade = position * 0.5; gl_Position = position; }
"""
FRAGMENT = """#version 450
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 color;
void main() { color = shade; }
"""
BROKEN = "#version 450\nvoid main() { missing = 1; }\n"


class CommandTest(unittest.TestCase):
    """Starts with a.vert, a.frag and broken.frag in its folder."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.given: set[Path] = set()
        self.write("a.vert", VERTEX)
        self.write("a.frag", FRAGMENT)
        self.write("broken.frag", BROKEN)

    def write(self, name: str, contents: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        self.given.add(path)
        return path

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def take_outputs(self) -> dict[str, bytes]:
        """Removes the files that the test did not write itself."""
        made = [path for path in self.folder.rglob("*")
                if path.is_file() and path not in self.given]
        outputs = {str(path.relative_to(self.folder)): path.read_bytes() for path in made}
        for path in made:
            path.unlink()
        return outputs

    def run_program(self, *command: str | Path, status: int = 0,
                    **options: Any) -> subprocess.CompletedProcess[bytes]:
        options.setdefault("input", b"")
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(command, cwd=self.folder, stderr=subprocess.PIPE, timeout=120,
                              check=False, **options)
        self.assertEqual(done.returncode, status, f"{command}: {done.stderr!r}")
        return done

    def tepuic(self, *arguments: str | Path, **options: Any) -> bytes:
        return self.run_program(TEPUIC, *arguments, **options).stdout

    def text(self, *arguments: str | Path) -> str:
        return self.tepuic(*arguments).decode()

    def messages(self, *arguments: str | Path, status: int = 0, **options: Any) -> str:
        return self.run_program(TEPUIC, *arguments, status=status, **options).stderr.decode()

    def disassembled(self, *arguments: str) -> str:
        """By spirv-dis, with its names for types and constants."""
        module = self.tepuic(*arguments, "-o", "-")
        return self.run_program("spirv-dis", "-", input=module).stdout.decode()


def main() -> None:
    """Prints a line of the Test Anything Protocol for each test, or for those named."""
    module = sys.modules["__main__"]
    tests = [case(name) for case in vars(module).values()
             if isinstance(case, type) and issubclass(case, unittest.TestCase)
             for name in unittest.defaultTestLoader.getTestCaseNames(case)
             if not sys.argv[1:] or name in sys.argv[1:]]
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        for where, trace in result.errors + result.failures:
            print(where, trace, sep="\n", file=sys.stderr)
        skip = "".join(f" # SKIP {reason}" for _, reason in result.skipped)
        verdict = "ok" if result.wasSuccessful() else "not ok"
        print(f"{verdict} {number} {test.id().removeprefix('__main__.')}{skip}", flush=True)
