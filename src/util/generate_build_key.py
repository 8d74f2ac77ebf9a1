#!/usr/bin/env python3
"""Usage: OUTPUT FOLDER [WORD...]. Writes a digest of the files under FOLDER and of the words."""

import hashlib
import sys
from pathlib import Path


def main() -> None:
    output, folder, *words = sys.argv[1:]
    digest = hashlib.sha256(repr(words).encode())
    for path in sorted(Path(folder).rglob("*")):
        if path.suffix in (".cpp", ".h", ".inc", ".py", ".build", ".glsl"):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    text = f'"{digest.hexdigest()[:32]}"\n'
    # Leaving the file alone spares a link.
    if not Path(output).exists() or Path(output).read_text() != text:
        Path(output).write_text(text)


if __name__ == "__main__":
    main()
