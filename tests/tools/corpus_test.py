"""Public test suites that are not part of the project. Each is skipped if it is absent."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from harness import ROOT, TEPUIC, CommandTest, main

SHARED = Path(os.environ.get("TEPUI_SHARED_DIRECTORY", ROOT.parent / "shared"))
PIGLIT = Path(os.environ.get("PIGLIT_DIR", "/usr/lib/x86_64-linux-gnu/piglit"))


class Corpora(CommandTest):
    def require(self, path: Path) -> Path:
        if not path.exists():
            self.skipTest(f"{path} is absent")
        return path

    def test_glslang_verdicts(self) -> None:
        listing = self.require(SHARED / "corpus" / "glslang" / "verdicts.tsv")
        statuses = {"valid": (0,), "reject": (1,), "either": (0, 1)}
        for name, verdict in map(str.split, listing.read_text().splitlines()):
            with self.subTest(name):
                done = subprocess.run([TEPUIC, "--target-env=vulkan1.1", "-fauto-bind-uniforms",
                                       "-fauto-map-locations", listing.parent / name, "-o", "-"],
                                      capture_output=True, timeout=60, check=False)
                self.assertIn(done.returncode, statuses[verdict], done.stderr[:500])
                if done.returncode == 0:
                    self.run_program("spirv-val", "--target-env", "vulkan1.1", "-",
                                     input=done.stdout)

    def test_a_sample_of_piglit_parser_tests(self) -> None:
        self.require(PIGLIT)
        scorer = self.require(SHARED / "tools" / "piglit_score.py")
        report = self.run_program(sys.executable, scorer, "parser", "--every=20",
                                  f"--compiler={shlex.quote(str(TEPUIC))}").stdout.decode()
        self.assertNotRegex(report, "'crash'|'timeout'")
        self.assertGreaterEqual(float(report.splitlines()[-1].partition("%")[0]), 99.5, report)


if __name__ == "__main__":
    main()
