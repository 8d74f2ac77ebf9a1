// RULE(pattern, replacement, what `a` may be, exactness), tried in order.
//
// `a` to `d` match any value, `k` and `l` any constant, and a number that constant in every
// component; `ones` has every bit set. A commutative operation matches either way round,
// but an inner one keeps the first way that fits it.
//
// An `inexact` rule may change how a float rounds, or what becomes of a NaN, an infinity or the
// sign of zero. It never touches a precise operation. On integers every rule is exact.
//
// Each replacement must be cheaper than its pattern, or closer to the form that other rules match,
// so that rewriting ends.

// clang-format off

RULE("negate(negate(a))",               "a",                         numbers,  exact)
RULE("negate(subtract(a, b))",          "subtract(b, a)",            numbers,  inexact)
RULE("negate(multiply(a, k))",          "multiply(a, negate(k))",    numbers,  inexact)

RULE("add(a, 0)",                       "a",                         numbers,  inexact)
RULE("add(a, negate(b))",               "subtract(a, b)",            numbers,  exact)
RULE("add(add(a, k), l)",               "add(a, add(k, l))",         numbers,  inexact)
RULE("add(subtract(a, k), l)",          "add(a, subtract(l, k))",    numbers,  inexact)
RULE("add(subtract(k, a), l)",          "subtract(add(k, l), a)",    numbers,  inexact)
RULE("add(subtract(a, b), b)",          "a",                         integers, exact)

RULE("subtract(a, 0)",                  "a",                         numbers,  inexact)
RULE("subtract(0, a)",                  "negate(a)",                 numbers,  inexact)
RULE("subtract(a, a)",                  "0",                         numbers,  inexact)
RULE("subtract(a, negate(b))",          "add(a, b)",                 numbers,  exact)
RULE("subtract(add(a, k), l)",          "add(a, subtract(k, l))",    numbers,  inexact)
RULE("subtract(subtract(a, k), l)",     "subtract(a, add(k, l))",    numbers,  inexact)
RULE("subtract(k, add(a, l))",          "subtract(subtract(k, l), a)", numbers, inexact)
RULE("subtract(k, subtract(l, a))",     "add(a, subtract(k, l))",    numbers,  inexact)
RULE("subtract(add(a, b), b)",          "a",                         integers, exact)
RULE("subtract(add(a, b), a)",          "b",                         integers, exact)
RULE("subtract(a, floor(a))",           "fract(a)",                  floats,   inexact)

RULE("multiply(a, 1)",                  "a",                         numbers,  inexact)
RULE("multiply(a, 0)",                  "0",                         numbers,  inexact)
RULE("multiply(a, -1)",                 "negate(a)",                 signed_numbers, inexact)
RULE("multiply(negate(a), negate(b))",  "multiply(a, b)",            numbers,  exact)
RULE("multiply(negate(a), k)",          "multiply(a, negate(k))",    numbers,  inexact)
RULE("multiply(multiply(a, k), l)",     "multiply(a, multiply(k, l))", numbers, inexact)
// The constant term of an address goes into the instruction that uses it.
RULE("multiply(add(a, k), l)",          "add(multiply(a, l), multiply(k, l))", integers, exact)

RULE("divide(a, 1)",                    "a",                         numbers,  inexact)
RULE("divide(a, k)",                    "multiply(a, divide(1, k))", floats,   inexact)
RULE("divide(1, sqrt(a))",              "inverse_sqrt(a)",           floats,   inexact)
RULE("divide(a, sqrt(b))",              "multiply(a, inverse_sqrt(b))", floats, inexact)
RULE("divide(1, inverse_sqrt(a))",      "sqrt(a)",                   floats,   inexact)
RULE("remainder(a, 1)",                 "0",                         integers, exact)
RULE("modulo(a, 1)",                    "0",                         integers, exact)
RULE("modulo(a, 1)",                    "fract(a)",                  floats,   inexact)

RULE("fma(a, 0, b)",                    "b",                         floats,   inexact)
RULE("fma(a, 1, b)",                    "add(a, b)",                 floats,   inexact)
RULE("fma(a, b, 0)",                    "multiply(a, b)",            floats,   inexact)
RULE("mix(a, b, 0)",                    "a",                         floats,   inexact)
RULE("mix(a, b, 1)",                    "b",                         floats,   inexact)
RULE("mix(a, a, b)",                    "a",                         floats,   inexact)
RULE("mix(0, a, b)",                    "multiply(a, b)",            floats,   inexact)

RULE("abs(abs(a))",                     "abs(a)",                    signed_numbers, exact)
RULE("abs(negate(a))",                  "abs(a)",                    signed_numbers, exact)
RULE("min(a, a)",                       "a",                         numbers,  inexact)
RULE("min(min(a, k), l)",               "min(a, min(k, l))",         numbers,  inexact)
RULE("min(max(a, 0), 1)",               "clamp(a, 0, 1)",            floats,   inexact)
RULE("max(a, a)",                       "a",                         numbers,  inexact)
RULE("max(a, 0)",                       "a",                         unsigned_integers, exact)
RULE("max(max(a, k), l)",               "max(a, max(k, l))",         numbers,  inexact)
RULE("max(min(a, 1), 0)",               "clamp(a, 0, 1)",            floats,   inexact)
RULE("max(abs(a), 0)",                  "abs(a)",                    floats,   inexact)
RULE("max(clamp(a, 0, 1), 0)",          "clamp(a, 0, 1)",            floats,   inexact)
RULE("clamp(clamp(a, k, l), k, l)",     "clamp(a, k, l)",            numbers,  inexact)
RULE("clamp(max(a, 0), 0, 1)",          "clamp(a, 0, 1)",            floats,   inexact)
RULE("floor(floor(a))",                 "floor(a)",                  floats,   exact)
RULE("fract(floor(a))",                 "0",                         floats,   inexact)

RULE("pow(a, 1)",                       "a",                         floats,   inexact)
RULE("pow(a, 2)",                       "multiply(a, a)",            floats,   inexact)
RULE("pow(a, 0.5)",                     "sqrt(a)",                   floats,   inexact)
RULE("pow(2, a)",                       "exp2(a)",                   floats,   inexact)
RULE("log2(exp2(a))",                   "a",                         floats,   inexact)

RULE("dot(a, 0)",                       "0",                         floats,   inexact)
RULE("length(negate(a))",               "length(a)",                 floats,   exact)
RULE("length(subtract(a, b))",          "distance(a, b)",            floats,   inexact)
RULE("normalize(normalize(a))",         "normalize(a)",              floats,   inexact)
RULE("transpose(transpose(a))",         "a",                         floats,   exact)

// Shaders test for a NaN with `x != x`, so comparisons of floats stay as they are.
RULE("less(a, a)",                      "0",                         integers, exact)
RULE("less(a, 0)",                      "0",                         unsigned_integers, exact)
RULE("less_equal(a, a)",                "1",                         integers, exact)
RULE("less_equal(0, a)",                "1",                         unsigned_integers, exact)
RULE("equal(a, a)",                     "1",                         integers | booleans, exact)
RULE("equal(a, 1)",                     "a",                         booleans, exact)
RULE("equal(a, 0)",                     "logical_not(a)",            booleans, exact)
RULE("equal(select(a, 1, 0), 1)",       "a",                         booleans, exact)
RULE("equal(select(a, 1, 0), 0)",       "logical_not(a)",            booleans, exact)
RULE("not_equal(a, a)",                 "0",                         integers | booleans, exact)
RULE("not_equal(a, 0)",                 "a",                         booleans, exact)
RULE("not_equal(a, 1)",                 "logical_not(a)",            booleans, exact)
RULE("not_equal(select(a, 1, 0), 0)",   "a",                         booleans, exact)

RULE("logical_not(logical_not(a))",     "a",                         anything, exact)
RULE("logical_not(equal(a, b))",        "not_equal(a, b)",           anything, exact)
RULE("logical_not(not_equal(a, b))",    "equal(a, b)",               anything, exact)
RULE("logical_not(less(a, b))",         "less_equal(b, a)",          integers, exact)
RULE("logical_not(less_equal(a, b))",   "less(b, a)",                integers, exact)
RULE("logical_and(a, 1)",               "a",                         booleans, exact)
RULE("logical_and(a, 0)",               "0",                         booleans, exact)
RULE("logical_and(a, a)",               "a",                         booleans, exact)
RULE("logical_and(a, logical_not(a))",  "0",                         booleans, exact)
RULE("logical_or(a, 0)",                "a",                         booleans, exact)
RULE("logical_or(a, 1)",                "1",                         booleans, exact)
RULE("logical_or(a, a)",                "a",                         booleans, exact)
RULE("logical_or(a, logical_not(a))",   "1",                         booleans, exact)

RULE("select(1, a, b)",                 "a",                         anything, exact)
RULE("select(0, a, b)",                 "b",                         anything, exact)
RULE("select(b, a, a)",                 "a",                         anything, exact)
RULE("select(logical_not(c), a, b)",    "select(c, b, a)",           anything, exact)
RULE("select(c, select(c, a, d), b)",   "select(c, a, b)",           anything, exact)
RULE("select(c, a, select(c, d, b))",   "select(c, a, b)",           anything, exact)
RULE("select(c, a, 0)",                 "logical_and(c, a)",         booleans, exact)
RULE("select(c, a, c)",                 "logical_and(c, a)",         booleans, exact)
RULE("select(c, 1, a)",                 "logical_or(c, a)",          booleans, exact)
RULE("select(c, c, a)",                 "logical_or(c, a)",          booleans, exact)
RULE("select(c, 0, a)",                 "logical_and(logical_not(c), a)", booleans, exact)

RULE("bit_not(bit_not(a))",             "a",                         integers, exact)
RULE("bit_and(a, 0)",                   "0",                         integers, exact)
RULE("bit_and(a, ones)",                "a",                         integers, exact)
RULE("bit_and(a, a)",                   "a",                         integers, exact)
RULE("bit_and(bit_and(a, k), l)",       "bit_and(a, bit_and(k, l))", integers, exact)
RULE("bit_or(a, 0)",                    "a",                         integers, exact)
RULE("bit_or(a, ones)",                 "ones",                      integers, exact)
RULE("bit_or(a, a)",                    "a",                         integers, exact)
RULE("bit_or(bit_or(a, k), l)",         "bit_or(a, bit_or(k, l))",   integers, exact)
RULE("bit_xor(a, 0)",                   "a",                         integers, exact)
RULE("bit_xor(a, a)",                   "0",                         integers, exact)
RULE("bit_xor(bit_xor(a, k), l)",       "bit_xor(a, bit_xor(k, l))", integers, exact)
RULE("shift_left(a, 0)",                "a",                         integers, exact)
RULE("shift_right(a, 0)",               "a",                         integers, exact)

// clang-format on

#undef RULE
