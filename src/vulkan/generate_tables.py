#!/usr/bin/env python3
"""Takes from vk.xml what Vulkan 1.3 and the extensions of extensions.inc consist of.

The header declares a function for each command, so one that is not written fails the link.
"""

import argparse
import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

VERSIONS = ["VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_2", "VK_VERSION_1_3"]

LEVELS = {
    "VkInstance": "instance",
    "VkPhysicalDevice": "physical_device",
    "VkDevice": "device",
    "VkQueue": "device",
    "VkCommandBuffer": "device",
}

# Vulkan 1.2 gave these other names, when it gathered them in VkPhysicalDeviceVulkan11Properties.
RENAMED_MEMBERS = {
    "supportedStages": "subgroupSupportedStages",
    "supportedOperations": "subgroupSupportedOperations",
    "quadOperationsInAllStages": "subgroupQuadOperationsInAllStages",
}


def is_for_vulkan(node: ET.Element) -> bool:
    return "vulkan" in node.get("api", "vulkan").split(",")


def children(node: ET.Element, path: str) -> list[ET.Element]:
    return [child for child in node.findall(path) if is_for_vulkan(child)]


def name_of(node: ET.Element) -> str:
    return node.get("name") or node.findtext("name") or node.findtext("proto/name") or ""


def declaration(node: ET.Element, name: str) -> str:
    """The C declaration of a member or parameter, under the given name."""
    text = node.text or ""
    for part in node:
        text += {"name": name, "comment": ""}.get(part.tag, part.text or "") + (part.tail or "")
    return " ".join(text.split())


def function_name(command: str) -> str:
    """vkCmdSetLineStippleEXT is cmd_set_line_stipple."""
    words = re.findall(r"[A-Z][a-z]+\d*", re.sub(r"(KHR|EXT)$", "", command))
    return "_".join(words).lower()


class Registry:
    def __init__(self, path: Path, extensions: list[str]) -> None:
        root = ET.parse(path).getroot()
        self.commands = {name_of(node): node for node in children(root, "commands/command")}
        self.types = {name_of(node): node for node in children(root, "types/type")}
        known = {name_of(node): node for node in root.findall("extensions/extension")}
        self.extensions = [known["VK_" + name] for name in extensions]
        self.versions = [node for node in children(root, "feature") if name_of(node) in VERSIONS]

    def required(self, provider: ET.Element, kind: str) -> Iterator[str]:
        """Leaves out what a provider has only together with an extension that is not here."""
        present = {name_of(node) for node in self.versions + self.extensions}
        for group in children(provider, "require"):
            partners = re.findall(r"\w+", group.get("extension", group.get("depends", "")))
            if not partners or present.intersection(partners):
                yield from (name_of(node) for node in group.findall(kind))

    def command(self, name: str) -> ET.Element:
        return self.commands[self.commands[name].get("alias", name)]

    def structures(self) -> dict[str, ET.Element]:
        """Those that have an sType."""
        found = {}
        for provider in self.versions + self.extensions:
            for name in self.required(provider, "type"):
                node = self.types[self.types[name].get("alias", name)]
                if node.find("member[@values]") is not None:
                    found[name_of(node)] = node
        return found


def structure_type(structure: ET.Element) -> str:
    return children(structure, "member")[0].attrib["values"]


def gather_members(registry: Registry, head: str, flat: str) -> tuple[list[str], list[str]]:
    """One structure with the members of all that can be chained to `head`, and where each is."""
    declarations: dict[str, str] = {}
    places = []
    for name, structure in registry.structures().items():
        if head not in [name, *structure.get("structextends", "").split(",")]:
            continue
        prefix, members = "", children(structure, "member")[2:]
        if name == "VkPhysicalDeviceFeatures2":
            prefix, members = "features.", registry.types["VkPhysicalDeviceFeatures"][:]
        for member in members:
            own = name_of(member)
            shared = RENAMED_MEMBERS.get(own, own)
            declarations[shared] = f"   {declaration(member, shared)};"
            places.append(f"   {{{structure_type(structure)}, offsetof({name}, {prefix}{own}), "
                          f'offsetof({flat}, {shared}), sizeof({flat}::{shared}), "{shared}"}},')
    return [f"struct {flat} {{", *declarations.values(), "};", ""], places


def entry_points(registry: Registry) -> tuple[list[str], list[str]]:
    """The functions' prototypes, and a row for each name and what provides it, sorted by name."""
    prototypes = {}
    rows = []
    for provider in registry.versions + registry.extensions:
        if provider.tag == "feature":
            source = name_of(provider).replace("VK_", "VK_API_") + ", {}"
        else:
            source = "0, extension::" + name_of(provider).removeprefix("VK_")
        for name in registry.required(provider, "command"):
            command = registry.command(name)
            function = function_name(name_of(command))
            parameters = children(command, "param")
            level = LEVELS.get(parameters[0].findtext("type", ""), "global")
            listed = ", ".join(declaration(parameter, "") for parameter in parameters)
            prototypes[function] = f"{command.findtext('proto/type')} {function}({listed});"
            rows.append(f'ENTRY_POINT("{name}", {function}, {level}, {source})')
    return list(prototypes.values()), sorted(set(rows))


def extension_row(extension: ET.Element) -> str:
    version = next(node for node in extension.findall("require/enum")
                   if name_of(node).endswith("_SPEC_VERSION") and node.get("value"))
    return f'   {{"{name_of(extension)}", {name_of(version)}}},'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("registry", "extensions", "header", "entry_points"):
        parser.add_argument(argument, type=Path)
    arguments = parser.parse_args()

    names = re.findall(r"^[A-Z]+_EXTENSION\((\w+)", arguments.extensions.read_text(), re.MULTILINE)
    registry = Registry(arguments.registry, names)
    features, feature_places = gather_members(registry, "VkPhysicalDeviceFeatures2", "feature_set")
    properties, property_places = gather_members(registry, "VkPhysicalDeviceProperties2",
                                                 "property_set")
    prototypes, rows = entry_points(registry)

    header = [
        *(f"template <> inline constexpr VkStructureType structure_type<{name}> = "
          f"{structure_type(structure)};" for name, structure in registry.structures().items()),
        "enum class extension : uint8_t {", *(f"   {name}," for name in names), "};",
        "inline constexpr VkExtensionProperties extension_table[] = {",
        *map(extension_row, registry.extensions), "};",
        *features, "inline constexpr member_place feature_places[] = {", *feature_places, "};",
        *properties, "inline constexpr member_place property_places[] = {", *property_places, "};",
        *prototypes,
    ]
    arguments.header.write_text("\n".join(header) + "\n")
    arguments.entry_points.write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
