"""An installation works under any prefix, and offers the C API alone."""

import os
import re
import shlex
import shutil

from harness import BUILD, ROOT, CommandTest, main


class Installation(CommandTest):
    def test_a_moved_installation_works(self) -> None:
        staged = self.folder / "staged"
        self.run_program("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", staged)
        prefix = next(staged.rglob("bin/tepuic")).parent.parent.rename(self.folder / "elsewhere")
        library = next(prefix.rglob("libtepui.so"))

        trace = self.run_program("env", "LD_DEBUG=files", prefix / "bin" / "tepuic",
                                 "--target=gfx1030", "a.frag").stderr.decode()
        self.assertRegex(trace, rf"calling init: {re.escape(str(prefix))}/\S*libtepui-codegen")
        self.assertNotIn(str(BUILD), trace)

        flags = self.run_program(
            "pkg-config", "--cflags", "--libs", f"--define-variable=prefix={prefix}", "tepui",
            env=os.environ | {"PKG_CONFIG_PATH": str(library.parent / "pkgconfig")}).stdout
        self.run_program("cc", "-std=c99", "-pedantic", "-Wall", "-Werror",
                         ROOT / "examples" / "compile_shader.c", *shlex.split(flags.decode()),
                         f"-Wl,-rpath,{library.parent}", "-o", "example")
        self.assertIn(b"vgprs: ", self.run_program("./example", "gfx1030").stdout)

        next(prefix.rglob("libtepui-codegen.so")).unlink()
        self.run_program(prefix / "bin" / "tepuic", "a.frag")
        self.assertIn(b"cannot load the code generator", self.run_program(
            prefix / "bin" / "tepuic", "--target=gfx1030", "a.frag", status=2).stderr)

    def test_build_systems_follow_includes(self) -> None:
        shutil.copytree(ROOT / "examples", self.folder / "my examples")
        include = self.folder / "my examples" / "shaders" / "tone.glsl"
        environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
        for system, setup in [("cmake", ["-GNinja", "-B", "cmake", "-S"]),
                              ("meson", ["setup", "meson"])]:
            self.run_program(system, *setup, f"my examples/{system}", env=environment)
            self.run_program("ninja", "-C", system)
            before = self.read(f"{system}/present.frag.spv")
            self.assertIn(b"no work to do", self.run_program("ninja", "-C", system).stdout)
            include.write_text(include.read_text().replace(".0", "1.0"))
            self.run_program("ninja", "-C", system)
            self.assertNotEqual(self.read(f"{system}/present.frag.spv"), before)

    def test_the_manual_has_every_flag_of_the_help(self) -> None:
        manual = (ROOT / "docs" / "tepuic.1").read_text().replace("\\-", "-")
        flags = set(re.findall(r"(?<= )--?[A-Za-z][a-z-]*", self.text("--help")))
        self.assertGreater(len(flags), 30)
        self.assertEqual({flag for flag in flags if flag not in manual}, set())

    def test_the_library_exports_what_the_header_declares(self) -> None:
        header = (ROOT / "include" / "tepui" / "tepui.h").read_text()
        symbols = self.run_program("nm", "-D", "--defined-only", BUILD / "libtepui.so").stdout
        self.assertEqual(set(re.findall(r" [^A] (\w+)", symbols.decode())),
                         set(re.findall(r"^TEPUI_API [^(]*?(\w+)\(", header, re.MULTILINE)))


if __name__ == "__main__":
    main()
