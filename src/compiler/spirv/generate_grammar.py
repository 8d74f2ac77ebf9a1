#!/usr/bin/env python3
"""Turns SPIRV-Headers' JSON grammars into the tables of grammar.cpp."""

import argparse
import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

OPERAND_KINDS = {
    "IdResultType": "result_type",
    "IdResult": "result",
    "LiteralString": "string",
    "LiteralContextDependentNumber": "typed_number",
    "LiteralExtInstInteger": "extended_opcode",
    "LiteralSpecConstantOpInteger": "specialization_opcode",
    "PairLiteralIntegerIdRef": "number_and_id",
    "PairIdRefLiteralInteger": "id_and_integer",
    "PairIdRefIdRef": "id_and_id",
}
OPERAND_CATEGORIES = {
    "Id": "id",
    "Literal": "integer",
    "ValueEnum": "value_enumeration",
    "BitEnum": "bit_enumeration",
}
QUANTIFIERS = {"": "one", "?": "optional", "*": "any"}

# Opcodes below this are found by indexing, since the reader looks up every instruction.
CORE_OPCODE_LIMIT = 512


def vendor_rank(name: str) -> int:
    """Orders the names of one value: core, then KHR, then EXT, then a vendor's."""
    if name.endswith("KHR"):
        return 1
    if name.endswith("EXT"):
        return 2
    return 3 if name[-2:].isalpha() and name[-2:].isupper() else 0


class Tables:
    def __init__(self, kinds: list[Json]) -> None:
        self.categories = {kind["kind"]: kind["category"] for kind in kinds}
        self.enumerations = [kind["kind"] for kind in kinds if "enumerants" in kind]
        self.name_offsets: dict[str, int] = {}
        self.name_bytes = 0
        self.operands: list[str] = []
        self.operand_offsets: dict[tuple[str, ...], int] = {}
        self.entries: list[str] = []

    def add_name(self, name: str) -> int:
        if name not in self.name_offsets:
            self.name_offsets[name] = self.name_bytes
            self.name_bytes += len(name) + 1
        return self.name_offsets[name]

    def spell_operand(self, operand: Json) -> str:
        name = operand["kind"]
        kind = OPERAND_KINDS.get(name) or OPERAND_CATEGORIES[self.categories[name]]
        quantifier = QUANTIFIERS[operand.get("quantifier", "")]
        enumeration = self.enumerations.index(name) if name in self.enumerations else 0
        return (f"{{spirv_operand_kind::{kind}, spirv_quantifier::{quantifier}, "
                f"spirv_enumeration{{{enumeration}}}}}")

    def add_operands(self, operands: list[Json]) -> int:
        spelled = tuple(self.spell_operand(operand) for operand in operands)
        if spelled not in self.operand_offsets:
            self.operand_offsets[spelled] = len(self.operands)
            self.operands += spelled
        return self.operand_offsets[spelled]

    def add_range(self, title: str, items: list[tuple[int, str, list[Json]]]) -> str:
        """Adds one entry for each value, and returns the initialiser of their entry_range."""
        first = len(self.entries)
        previous = None
        for value, name, operands in sorted(items, key=lambda i: (i[0], vendor_rank(i[1]))):
            if value == previous:
                continue
            previous = value
            kinds = [operand["kind"] for operand in operands]
            fields = [value, self.add_name(name), self.add_operands(operands), len(operands),
                      sum("quantifier" not in operand for operand in operands),
                      "IdResultType" in kinds, "IdResult" in kinds]
            self.entries.append("{" + ", ".join(str(field).lower() for field in fields) + "}")
        return f"{{{self.add_name(title)}, {first}, {len(self.entries) - first}}}"

    def add_instructions(self, grammar: Json) -> str:
        return self.add_range("", [(item["opcode"], item["opname"], item.get("operands", []))
                                   for item in grammar["instructions"]])

    def add_enumeration(self, kind: Json) -> str:
        return self.add_range(kind["kind"], [
            (int(str(item["value"]), 0), item["enumerant"], item.get("parameters", []))
            for item in kind["enumerants"]])


def array(declaration: str, elements: list[str]) -> str:
    return f"const {declaration}[] = {{\n" + "".join(f"   {e},\n" for e in elements) + "};\n"


def generate(core: Json, glsl: Json) -> str:
    tables = Tables(core["operand_kinds"])
    instructions = tables.add_instructions(core)
    glsl_instructions = tables.add_instructions(glsl)
    enumerations = [tables.add_enumeration(kind) for kind in core["operand_kinds"]
                    if "enumerants" in kind]
    opcodes = sorted({item["opcode"] for item in core["instructions"]})
    places = {opcode: place for place, opcode in enumerate(opcodes)}
    return "\n".join([
        "const char names[] =\n" + "".join(f'   "{n}\\0"\n' for n in tables.name_offsets) + ";\n",
        array("spirv_operand operand_lists", tables.operands),
        array("spirv_grammar_entry entries", tables.entries),
        array("entry_range enumerations", enumerations),
        array("uint16_t core_instruction_places",
              [str(places.get(opcode, 0)) for opcode in range(CORE_OPCODE_LIMIT)]),
        f"const entry_range instructions = {instructions};",
        f"const entry_range glsl_instructions = {glsl_instructions};\n",
    ])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("core", type=Path, help="spirv.core.grammar.json")
    parser.add_argument("glsl", type=Path, help="extinst.glsl.std.450.grammar.json")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    arguments.output.write_text(generate(json.loads(arguments.core.read_bytes()),
                                         json.loads(arguments.glsl.read_bytes())))


if __name__ == "__main__":
    main()
