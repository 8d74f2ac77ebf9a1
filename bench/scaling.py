"""Shaders of any size. Every part feeds the result, so an optimiser can drop none of it."""

from collections.abc import Callable, Iterable

PRELUDE = """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float data[]; };
"""


def shader(body: Iterable[str], declarations: Iterable[str] = ()) -> str:
    return "\n".join([PRELUDE, *declarations, "void main() {",
                      "float x = data[0], y = data[1]; int k = int(data[2]);",
                      *body, "data[3] = x + y;", "}", ""])


def statements(count: int) -> str:
    return shader(f"x = x * y + {i}.5;" if i % 2 else f"y = y * x - {i}.5;" for i in range(count))


def stores(count: int) -> str:
    return shader(f"data[{i + 4}] = data[{i + 3}] * x;" for i in range(count))


def branches(count: int) -> str:
    return shader(f"if (x > {i}.5) {{ x = x * y; }} else {{ y = y + x; }}" for i in range(count))


def else_if_chain(count: int) -> str:
    return shader([*(f"if (k == {i}) x = x * y + {i}.5; else" for i in range(count)), "x = y;"])


def early_returns(count: int) -> str:
    return shader(["x = pick(k, y);"],
                  ["float pick(int k, float y) {",
                   *(f"if (k == {i}) return y * {i}.5;" for i in range(count)), "return y; }"])


def switch_cases(count: int) -> str:
    """One OpSwitch holds at most 16,383 cases, so there are two."""
    cases = [f"case {i}: x = x * y + {i}.5; break;" for i in range(count)]
    return shader(["switch (k) {", *cases[::2], "}", "switch (k) {", *cases[1::2], "}"])


def loops(count: int) -> str:
    return shader(f"for (int i = 0; i < k; i++) x = x * y + {i}.5;" for i in range(count))


def functions(count: int) -> str:
    return shader((f"x = f{i}(x, y);" for i in range(count)),
                  (f"float f{i}(float a, float b) {{ return a * b + {i}.5; }}"
                   for i in range(count)))


def call_chain(count: int) -> str:
    return shader([f"x = f{count}(x);"],
                  ["float f0(float a) { return a; }",
                   *(f"float f{i + 1}(float a) {{ return f{i}(a * a) + {i}.5; }}"
                     for i in range(count))])


def functions_with_globals(count: int) -> str:
    return shader([*(f"f{i}(x);" for i in range(count)), *(f"y *= g{i};" for i in range(count))],
                  (f"float g{i}; void f{i}(float a) {{ g{i} = a + {i}.5; }}" for i in range(count)))


def variables(count: int) -> str:
    return shader([*(f"float v{i} = x + {i}.5;" for i in range(count)),
                   *(f"y *= v{i};" for i in range(count))])


def global_variables(count: int) -> str:
    return shader([*(f"g{i} = x + {i}.5;" for i in range(count)),
                   *(f"y *= g{i};" for i in range(count))], (f"float g{i};" for i in range(count)))


def variables_in_branches(count: int) -> str:
    return shader([*(f"float v{i} = x;" for i in range(count)),
                   *(f"if (k > {i}) v{i} = data[{i + 4}];" for i in range(count)),
                   *(f"y *= v{i};" for i in range(count))])


def macros(count: int) -> str:
    return shader((f"x = M{i}(x, y);" for i in range(count)),
                  (f"#define M{i}(a, b) ((a) * (b) + {i}.5)" for i in range(count)))


SHAPES: dict[str, Callable[[int], str]] = {
    shape.__name__: shape
    for shape in (statements, stores, branches, else_if_chain, early_returns, switch_cases, loops,
                  functions, call_chain, functions_with_globals, variables, global_variables,
                  variables_in_branches, macros)
}
