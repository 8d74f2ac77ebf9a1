"""tepui-run, and unmodified Vulkan programs under it."""

import os
import re
import struct
import subprocess
import time

from harness import BUILD, CommandTest, main

RUN = BUILD / "tepui-run"


def pixels_of(dump: bytes) -> list[tuple[int, int, int]]:
    """The colours in what xwd writes of a 24-bit screen."""
    header_bytes, colors = struct.unpack_from(">I72xI", dump)
    data = dump[header_bytes + 12 * colors:]
    return list(zip(data[2::4], data[1::4], data[0::4]))


class Running(CommandTest):
    def environment(self, *options: str, **given: str) -> dict[str, str]:
        listing = self.run_program(RUN, *options, "env", "-0", env=os.environ | given).stdout
        return dict(line.split("=", 1) for line in listing.decode().split("\0") if line)

    def start_display(self) -> None:
        """An X server of the test's own, which names its display once it is ready."""
        server = self.enterContext(subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "300x300x24"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        self.addCleanup(server.terminate)
        assert server.stdout
        self.windowed = os.environ | {"DISPLAY": ":" + server.stdout.readline().decode().strip(),
                                      "XDG_RUNTIME_DIR": str(self.folder)}

    def test_arguments_and_status_pass_through(self) -> None:
        done = self.run_program(RUN, "--", "sh", "-c", 'echo "$1"; exit 7', "sh", "--gl=a b",
                                status=7)
        self.assertEqual(done.stdout, b"--gl=a b\n")
        self.assertIn(b"cannot run 'absent'", self.run_program(RUN, "absent", status=127).stderr)
        self.run_program(RUN, "./a.vert", status=126)
        self.assertIn(b"--system-driver", self.run_program(RUN, "--help").stdout)

    def test_wrong_usage_is_named(self) -> None:
        for arguments, message in [
            ("", "no command"), ("--device=voodoo true", "unknown device 'voodoo'"),
            ("--gl=swrast true", "unknown OpenGL 'swrast'"), ("-x", "unknown option '-x'"),
            ("--system-driver true", "--system-driver needs"),
        ]:
            done = self.run_program(RUN, *arguments.split(), status=2)
            self.assertIn(message, done.stderr.decode())

    def test_each_loader_gets_only_the_chosen_driver(self) -> None:
        plain = self.environment(VK_DRIVER_FILES="other.json", LD_LIBRARY_PATH="/kept")
        self.assertEqual(plain["VK_DRIVER_FILES"], str(BUILD / "tepui_icd.json"))
        self.assertEqual(plain["__GLX_VENDOR_LIBRARY_NAME"], "tepui")
        self.assertEqual(plain["LD_LIBRARY_PATH"], f"{BUILD}:/kept")
        self.assertEqual(plain["__EGL_VENDOR_LIBRARY_FILENAMES"], str(BUILD / "tepui_egl.json"))

        system = self.environment("--device=amd-sim", "--system-driver", RADV_DEBUG="llvm")
        self.assertRegex(system["VK_DRIVER_FILES"], r"radeon_icd")
        self.assertRegex(system["RADV_DEBUG"], r"^nongg,.*,llvm$")

    def test_a_moved_installation_is_found(self) -> None:
        staged = self.folder / "staged"
        self.run_program("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", staged)
        prefix = next(staged.rglob("bin/tepui-run")).parent.parent.rename(self.folder / "a place")
        done = self.run_program(prefix / "bin" / "tepui-run", "env", "LD_DEBUG=files", "vulkaninfo",
                                "--summary")
        self.assertRegex(done.stdout.decode(), r"deviceName += Tepui CPU")
        self.assertNotIn(str(BUILD), done.stderr.decode())
        self.assertNotIn("libLLVM", done.stderr.decode())
        for device, name in [("amd-sim", b"Tepui AMD"), ("intel-sim", b"Tepui Intel")]:
            self.assertIn(name, self.run_program(prefix / "bin" / "tepui-run", f"--device={device}",
                                                 "vulkaninfo", "--summary").stdout)
        done = self.run_program(prefix / "bin" / "tepui-run", "env", "LD_DEBUG=files", "wflinfo",
                                "-p", "surfaceless_egl", "-a", "gl")
        self.assertIn(b"renderer string: Tepui CPU", done.stdout)
        self.assertNotIn(str(BUILD), done.stderr.decode())

        next(prefix.rglob("tepui_icd.json")).unlink()
        self.assertIn(b"tepui_icd.json' is not built or installed",
                      self.run_program(prefix / "bin" / "tepui-run", "true", status=2).stderr)

    def test_the_driver_exports_only_what_the_loader_calls(self) -> None:
        symbols = self.run_program("nm", "-D", "--defined-only", BUILD / "libvulkan_tepui.so")
        self.assertEqual(set(re.findall(r" [^A] (\w+)", symbols.stdout.decode())),
                         {"vk_icdGetInstanceProcAddr", "vk_icdGetPhysicalDeviceProcAddr",
                          "vk_icdNegotiateLoaderICDInterfaceVersion"})

    def test_vulkaninfo_runs_clean(self) -> None:
        self.start_display()
        done = self.run_program(RUN, "vulkaninfo", "--show-formats", env=self.windowed)
        self.assertEqual(done.stderr, b"")
        report = done.stdout.decode()
        self.assertEqual(len(re.findall(r"deviceName += Tepui", report)), 1)
        self.assertRegex(report, r"apiVersion += 1\.3")
        self.assertIn("PRESENT_MODE_FIFO_KHR", report)

    def test_vkcube_runs_clean_and_shows_the_cube(self) -> None:
        self.start_display()
        command = [str(RUN), "vkcube", "--width", "200", "--height", "200"]
        done = self.run_program(*command, "--validate", "--c", "10", env=self.windowed)
        self.assertRegex((done.stdout + done.stderr).decode(), r"\ASelected GPU 0: Tepui.*\n\Z")

        cube = self.enterContext(
            subprocess.Popen(command, env=self.windowed, stderr=subprocess.DEVNULL))
        self.addCleanup(cube.terminate)
        background = (51, 51, 51)
        deadline = time.monotonic() + 60
        pixels: list[tuple[int, int, int]] = []
        while background not in pixels[-1:] and time.monotonic() < deadline:
            time.sleep(0.1)
            pixels = pixels_of(self.run_program("xwd", "-root", env=self.windowed).stdout)
        # The cube is textured in blue-green, and covers the middle of a grey window.
        self.assertGreater(pixels.count(background), 200 * 200 // 2)
        self.assertGreater(sum(blue > red + 20 for red, _, blue in pixels), 500)
        self.assertGreater(len(set(pixels)), 200)


if __name__ == "__main__":
    main()
