#!/usr/bin/env python3
"""Lists from vk.xml the structures of device features with their members, and every sType."""

import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

CORE_STRUCTURES = {f"VkPhysicalDeviceVulkan1{minor}Features" for minor in (1, 2, 3)}


def providers(registry: ElementTree.Element) -> dict[str, str]:
    """The extension of each type that is not in a core version, nor for one platform alone."""
    core = {entry.get("name") for entry in registry.findall("feature/require/type")}
    return {entry.attrib["name"]: extension.attrib["name"]
            for extension in registry.findall("extensions/extension")
            if "vulkan" in extension.attrib["supported"].split(",")
            and not extension.get("platform")
            for entry in extension.findall("require/type") if entry.get("name") not in core}


def members(structure: ElementTree.Element, path: str = "") -> Iterator[str]:
    for member in structure.findall("member[type='VkBool32']"):
        name = member.findtext("name")
        yield f'FEATURE("{name}", {path}{name})'


def rows(registry: ElementTree.Element) -> Iterator[str]:
    extensions = providers(registry)
    for structure in registry.findall("types/type[@category='struct']"):
        name = structure.attrib["name"]
        if name == "VkPhysicalDeviceFeatures":
            yield ("STRUCTURE(VkPhysicalDeviceFeatures2, "
                   'VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, "",')
            yield from members(structure, "features.")
            yield ")"
        elif ("VkPhysicalDeviceFeatures2" in structure.get("structextends", "")
              and (name in CORE_STRUCTURES or name in extensions)):
            tag = structure[0].attrib["values"]
            yield f'STRUCTURE({name}, {tag}, "{extensions.get(name, "")}",'
            yield from members(structure)
            yield ")"


def structure_types(registry: ElementTree.Element) -> Iterator[str]:
    core = {entry.get("name") for entry in registry.findall("feature/require/type")}
    declared = core | providers(registry).keys()
    for structure in registry.findall("types/type[@category='struct']/member[@values]/.."):
        if structure.attrib["name"] in declared:
            tag = structure.findall("member")[0].attrib["values"]
            yield f'STRUCTURE_TYPE({structure.attrib["name"]}, {tag})'


if __name__ == "__main__":
    root = ElementTree.parse(sys.argv[1]).getroot()
    Path(sys.argv[2]).write_text("\n".join(rows(root)) + "\n")
    Path(sys.argv[3]).write_text("\n".join(structure_types(root)) + "\n")
