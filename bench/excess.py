"""Inputs past each limit of docs/limits.md, and small ones that ask for much work."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

import scaling
from scaling import PRELUDE, shader

MIB = 1 << 20
GPU = ("--target=gfx1030",)


@dataclass(frozen=True)
class Excess:
    name: str
    # In the last error. None if the input may compile.
    message: str | None
    source: str | bytes
    flags: tuple[str, ...] = ()
    header: str = ""
    errors: range = field(default=range(1, 2))


def doubling(first: str, step: str, count: int) -> list[str]:
    return [first, *(step.format(this=i + 1, last=i) for i in range(count))]


def preprocessor() -> Iterator[Excess]:
    include = '#include "header.glsl"\n'
    yield Excess("source", "larger than", PRELUDE + " " * (32 * MIB))
    yield Excess("included source", "larger than", PRELUDE + include * 40, header=" " * MIB)
    yield Excess("include depth", "limit", PRELUDE + include, header=include)
    yield Excess("includes", "limit", PRELUDE + include * 60000, header="\n")
    yield Excess("bytes included", "limit", PRELUDE + include * 1000,
                 header="#pragma once\n" + " " * MIB)
    yield Excess("token", "limit", shader(["x" * (16 * MIB) + ";"]))
    yield Excess("pasted token", "limit",
                 shader(["P40(x);"], doubling("#define P0(a) a",
                                              "#define P{this}(a) P{last}(a##a)", 40)))
    yield Excess("macro parameters", "limit",
                 shader([], [f"#define M({', '.join(f'p{i}' for i in range(100000))})"]))
    for name, first in (("macro tokens", "x++;"), ("empty macros", "")):
        yield Excess(name, "limit", shader(["M60"], doubling(
            f"#define M0 {first}", "#define M{this} M{last} M{last}", 60)))
    yield Excess("macro nesting", "limit",
                 shader(["F(" * 100000 + "x" + ")" * 100000 + ";"], ["#define F(a) a"]))
    yield Excess("#if nesting", "limit", shader([], ["#if " + "(" * 100000, "#endif"]))


def language() -> Iterator[Excess]:
    many = range(201, 202)
    yield Excess("errors", "errors", shader(f"missing{i};" for i in range(100000)), errors=many)
    yield Excess("errors on a long line", "errors",
                 shader([" " * (16 * MIB) + "".join(f"missing{i};" for i in range(300))]),
                 errors=many)
    yield Excess("misspellings", "errors",
                 shader([*(f"float some_long_variable_{i};" for i in range(20000)),
                         *(f"some_long_variable{i};" for i in range(300))]), errors=many)
    yield Excess("warnings", None, shader([], ["#extension GL_none : warn"] * 200000))
    yield Excess("nested statements", "nested", shader(["{" * MIB]))
    yield Excess("nested brackets", "nested", shader(["(" * MIB]))
    yield Excess("nested types", "nested", shader([], doubling(
        "struct S0 { float v; };", "struct S{this} {{ S{last} v; }};", 100000)))
    yield Excess("array", "components", shader(["float a[2000000000];"]))
    yield Excess("array of arrays", "components", shader(["float a[65536][65536][65536];"]))
    doubled = doubling("struct S0 { float v; };", "struct S{this} {{ S{last} a, b; }};", 60)
    yield Excess("doubled structure", "components", shader(["S60 s;"], doubled))
    yield Excess("doubled structure in a buffer", "",
                 shader(["x = s" + ".a" * 60 + ".v;"],
                        [*doubled, "layout(binding = 1) buffer B { S60 s; };"]))
    yield Excess("comparisons of large arrays", None,
                 shader(["float a[1000000], b[1000000];", *["x += float(a == b);"] * 1000]))
    yield Excess("comparisons of large structures", "memory",
                 shader(["S19 a, b;", *["x += float(a == b);"] * 1000], doubled[:20]))
    constants = doubling("const S0 c0 = S0(1.0);",
                         "const S{this} c{this} = S{this}(c{last}, c{last});", 19)
    yield Excess("large constants", None, shader(
        [f"const S20 d{i} = S20(c19, c19);" for i in range(1000)], doubled[:21] + constants))
    yield Excess("overloads", "overloads",
                 shader([], [f"void f(float a[{i + 1}]) {{}}" for i in range(20000)]))
    yield Excess("locations", "location",
                 "#version 450\nlayout(location = 0) in vec4 v[200000];\nvoid main() {}",
                 ("-fshader-stage=frag",))


def growth() -> Iterator[Excess]:
    calls = shader(["f60();"], doubling("void f0() { data[0] *= data[1]; }",
                                        "void f{this}() {{ f{last}(); f{last}(); }}", 60))
    yield Excess("inlining, SPIR-V", None, calls, ("-O",))
    yield Excess("inlining, GPU", "inlin", calls, ("-O", *GPU))
    loops = shader([*(f"for (int i{i} = 0; i{i} < 4; i{i}++)" for i in range(40)), "x *= y;"])
    yield Excess("unrolling", None, loops, ("-O",))
    copy = shader(["float a[1000000] = big;", "a[k] = x;", "big = a;"],
                  ["layout(binding = 1) buffer B { float big[1000000]; };"])
    yield Excess("large copy, SPIR-V", None, copy, ("-O",))
    yield Excess("large copy, GPU", None, copy, ("-O", *GPU))
    doubled = doubling("struct S0 { float v; };", "struct S{this} {{ S{last} a, b; }};", 19)
    copy = shader(["S19 a = s;", "a" + ".a" * 19 + ".v = x;", "t = a;"],
                  [*doubled, "layout(binding = 1) buffer B { S19 s, t; };"])
    yield Excess("copied structure, SPIR-V", "at most", copy, ("-O",))
    yield Excess("copied structure, GPU", "limit", copy, ("-O", *GPU))
    yield Excess("instructions, GPU", "limit", scaling.stores(200000), GPU)
    yield Excess("blocks, GPU", "limit", scaling.loops(20000), ("-O", *GPU))
    yield Excess("specialized array", "components",
                 shader(["float a[n];", "a[k] = x;", "x = a[1];"],
                        ["layout(constant_id = 0) const int n = 2;"]),
                 ("--specialize=0=2000000000",))


def modules() -> Iterator[Excess]:
    header = struct.pack("<5I", 0x07230203, 0x10000, 0, 0xffffffff, 0)
    yield Excess("SPIR-V size", "larger than", header + bytes(32 * MIB))
    yield Excess("SPIR-V id bound", "", header)


def all_inputs() -> Iterator[Excess]:
    for group in (preprocessor, language, growth, modules):
        yield from group()
