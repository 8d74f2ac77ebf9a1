"""Has Intel's assembler, iga64, judge a kernel for Tiger Lake."""

import re
import subprocess
from pathlib import Path


def iga64(*arguments: str | Path) -> str:
    """Returns its complaints. After a warning its exit status is still 0."""
    done = subprocess.run(["iga64", "-p=12p1", *arguments], text=True, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120,
                          check=False)
    return done.stdout.strip() or (f"status {done.returncode}" if done.returncode else "")


def fault_in(kernel: bytes, assembly: Path, scratch: Path) -> str:
    """Empty if the instructions disassemble, assemble with no warning, mean the same then, and are
    what the assembler makes of our own assembly."""
    ours, listing = scratch / "ours.krn", scratch / "ours.asm"
    again, second_listing = scratch / "again.krn", scratch / "again.asm"
    ours.write_bytes(kernel)
    if complaint := (iga64("-d", ours, "-o", listing) or iga64("-a", "-Wall", listing, "-o", again)
                     or iga64("-d", again, "-o", second_listing)):
        return " ".join(complaint.splitlines()[:3])
    text = listing.read_text()
    if illegal := re.search(r".*illegal.*", text):
        return f"it does not decode: {illegal[0].strip()}"
    if "EOT" not in text:
        return "it does not end"
    # The assembler pads its output with zeros, which decode as illegal instructions.
    if not second_listing.read_text().startswith(text):
        return "it changes when it is assembled again"
    if complaint := iga64("-a", "-Wall", assembly, "-o", again):
        return f"our assembly is refused: {' '.join(complaint.splitlines()[:3])}"
    return "" if again.read_bytes().startswith(kernel) else "our assembly gives other bytes"
