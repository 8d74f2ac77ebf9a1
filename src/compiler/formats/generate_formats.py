#!/usr/bin/env python3
"""Turns the formats of Vulkan's registry into the table of formats.cpp.

Channels come from a format's name, which defines them (Vulkan, "Identification of Formats"): the
registry's own lists of components have mistakes.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

NUMBERS = {
    "UNORM": "unorm",
    "SNORM": "snorm",
    "USCALED": "uscaled",
    "SSCALED": "sscaled",
    "UINT": "unsigned_integer",
    "SINT": "signed_integer",
    "SRGB": "srgb",
    "SFLOAT": "floating",
    "UFLOAT": "floating",
}

# The encoding of each family of blocks, and the channels that a block decodes to.
COMPRESSIONS = {
    "BC1_RGB": ("bc1", "R8G8B8A8"),
    "BC1_RGBA": ("bc1_alpha", "R8G8B8A8"),
    "BC2": ("bc2", "R8G8B8A8"),
    "BC3": ("bc3", "R8G8B8A8"),
    "BC4": ("bc4", "R16"),
    "BC5": ("bc5", "R16G16"),
    "BC6H": ("bc6h", "R16G16B16A16"),
    "BC7": ("bc7", "R8G8B8A8"),
    "ETC2_R8G8B8": ("etc2", "R8G8B8A8"),
    "ETC2_R8G8B8A1": ("etc2_punch_through", "R8G8B8A8"),
    "ETC2_R8G8B8A8": ("etc2_alpha", "R8G8B8A8"),
    "EAC_R11": ("eac_r", "R16"),
    "EAC_R11G11": ("eac_rg", "R16G16"),
}
DEPTH_PLANES = {"16": "D16_UNORM", "24": "X8_D24_UNORM_PACK32", "32": "D32_SFLOAT"}
SPECIAL_ENCODINGS = {"B10G11R11": "small_floats", "E5B9G9R9": "shared_exponent"}

# Planar, subsampled, padded, HDR and vendors' formats.
LEFT_OUT = re.compile(r"PLANE|_422_|\dX\d+[A-Z_]|PVRTC|ASTC.*SFLOAT|_(NV|EXT|KHR|ARM|IMG)$")


@dataclass
class Format:
    name: str
    size: int
    extent: list[str]
    is_packed: bool


def channels_of(name: str, is_packed: bool) -> list[tuple[int, int]]:
    """The bits and the shift of R, G, B and A. Depth, or else stencil, stands for R."""
    layout = name.replace("X8_", "X8").split("_")[0]
    fields = re.findall(r"([A-Z])(\d+)", layout)
    rgba = [(0, 0)] * 4
    shift = 0
    for letter, bits in reversed(fields) if is_packed else fields:
        if letter in "RGBADS":
            rgba[max("RGBA".find(letter), 0)] = (int(bits), shift)
        shift += int(bits)
    return rgba


def constant(name: str | None) -> str:
    return f"VK_FORMAT_{name or 'UNDEFINED'}"


def row(entry: Format, names: set[str]) -> str:
    name = entry.name
    number = next(word for word in name.split("_") if word in NUMBERS)
    family = name.split("_" + number)[0]
    encoding = SPECIAL_ENCODINGS.get(family, "plain")
    decoded = name
    if name.endswith("_BLOCK"):
        astc = ("astc", "R8G8B8A8" if number == "SRGB" else "R16G16B16A16")
        encoding, layout = astc if family.startswith("ASTC") else COMPRESSIONS[family]
        decoded = f"{layout}_{number.replace('UFLOAT', 'SFLOAT')}"
    rgba = channels_of(decoded, entry.is_packed)
    if encoding in ("bc1", "bc6h", "etc2"):
        rgba[3] = (0, 0)
    widths = [bits for bits, _ in rgba if bits]
    depth = re.search(r"\bD(\d+)", name.replace("_", " "))
    twins = [name.replace("SRGB", "UNORM"), name.replace("UNORM", "SRGB")]
    fields = [
        constant(name),
        f'"{name}"',
        f"format_encoding::{encoding}",
        f"number_format::{NUMBERS[number]}",
        str(entry.size),
        *entry.extent[:2],
        str(len(widths)),
        str(max(widths)),
        str(any(bits % 8 for bits in widths)).lower(),
        str(rgba[2][0] != 0 and rgba[2][1] == 0).lower(),
        "{{" + ", ".join(f"{{{bits}, {shift}}}" for bits, shift in rgba) + "}}",
        constant(DEPTH_PLANES[depth[1]] if depth else None),
        constant("S8_UINT" if "S8" in name.split("_") else None),
        constant(twins[0]),
        constant(twins[1] if "SRGB" in twins[1] and twins[1] in names else None),
        constant(decoded),
    ]
    return "{" + ", ".join(fields) + "},\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    formats = [
        Format(
            node.attrib["name"].removeprefix("VK_FORMAT_"),
            int(node.attrib["blockSize"]),
            node.get("blockExtent", "1,1").split(","),
            "packed" in node.attrib,
        )
        for node in ElementTree.parse(arguments.registry).iterfind("formats/format")
        if not LEFT_OUT.search(node.attrib["name"])
    ]
    names = {entry.name for entry in formats}
    arguments.output.write_text("".join(row(entry, names) for entry in formats))


if __name__ == "__main__":
    main()
