"""What a SPIR-V module shows to the API and to other stages, read through spirv-dis.

It shares no code with the compiler, so that it can judge it.
"""

import subprocess
from collections import defaultdict
from pathlib import Path

HIDDEN_STORAGE = {"Function", "Private", "Workgroup"}
LAYOUT_DECORATIONS = {"Offset", "ArrayStride", "MatrixStride", "RowMajor", "ColMajor", "Block",
                      "BufferBlock"}
# Those that mean the same on a block and on each of its members.
INHERITED_DECORATIONS = {"Flat", "NoPerspective", "Centroid", "Sample", "Patch", "PerVertexKHR",
                         "NonWritable", "NonReadable", "Coherent", "Volatile", "Invariant"}
COMPARED_DECORATIONS = LAYOUT_DECORATIONS | INHERITED_DECORATIONS | {
    "Location", "Component", "Index", "DescriptorSet", "Binding", "InputAttachmentIndex", "SpecId"}


class Module:
    def __init__(self, path: Path) -> None:
        text = subprocess.run(["spirv-dis", "--raw-id", "--no-header", path], check=True, text=True,
                              errors="replace", capture_output=True).stdout
        self.definitions: dict[str, list[str]] = {}
        # By id, or for a member by "id.index".
        self.decorations: dict[str, set[str]] = defaultdict(set)
        self.modes: list[str] = []
        for words in map(str.split, text.splitlines()):
            match words:
                case [result, "=", *definition]:
                    self.definitions[result] = definition
                case ["OpDecorate", target, *decoration]:
                    self.decorations[target].add(" ".join(decoration))
                case ["OpMemberDecorate", target, member, *decoration]:
                    self.decorations[f"{target}.{member}"].add(" ".join(decoration))
                case ["OpEntryPoint", model, _, name, *_]:
                    self.modes.append(f"entry point {model} {name}")
                case ["OpExecutionMode", _, *mode]:
                    self.modes.append(" ".join(mode))

    def compared(self, key: str) -> set[str]:
        return {each for each in self.decorations[key] if each.split()[0] in COMPARED_DECORATIONS}

    def is_builtin(self, key: str) -> bool:
        if any(each.startswith("BuiltIn")
               for each in self.decorations[key] | self.decorations[f"{key}.0"]):
            return True
        match self.definitions[key]:
            case ["OpVariable", inner, *_] | ["OpTypePointer", _, inner]:
                return self.is_builtin(inner)
            case ["OpTypeArray", inner, _]:
                return self.is_builtin(inner)
        return False

    def describe(self, key: str, inherited: frozenset[str] = frozenset(),
                 within: tuple[str, ...] = ()) -> str:
        """Spells out a variable, type or constant, with no id in it."""
        if key in within:
            return "itself"
        opcode, *operands = self.definitions[key]
        own = self.compared(key)
        passed = inherited | (own & INHERITED_DECORATIONS)
        if opcode == "OpTypeStruct":
            operands = [self.describe_member(key, index, member, passed, (*within, key))
                        for index, member in enumerate(operands)]
        elif opcode in ("OpVariable", "OpTypePointer", "OpTypeArray", "OpTypeRuntimeArray"):
            operands = [self.describe(each, passed, within) if each.startswith("%") else each
                        for each in operands]
        elif opcode == "OpConstant":
            return operands[1]
        else:
            operands = [self.describe(each) if each.startswith("%") else each for each in operands]
            operands += sorted(inherited)
        shown = operands + sorted(own - INHERITED_DECORATIONS)
        return f"{opcode.removeprefix('Op').removeprefix('Type')}({', '.join(shown)})"

    def describe_member(self, structure: str, index: int, member: str, inherited: frozenset[str],
                        within: tuple[str, ...]) -> str:
        own = self.compared(f"{structure}.{index}")
        described = self.describe(member, inherited | (own & INHERITED_DECORATIONS), within)
        return " ".join([described, *sorted(own - INHERITED_DECORATIONS)])

    def interface(self) -> set[str]:
        """The entry point, its modes, the specialization constants, and the variables that are
        not built in, with their types, offsets and strides."""
        items = set(self.modes)
        for key, (opcode, *operands) in self.definitions.items():
            is_visible = opcode == "OpVariable" and operands[1] not in HIDDEN_STORAGE
            has_id = any(each.startswith("SpecId") for each in self.decorations[key])
            if has_id or (is_visible and not self.is_builtin(key)):
                items.add(self.describe(key))
        return items
