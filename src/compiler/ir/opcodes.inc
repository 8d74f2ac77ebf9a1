// Every operation of the IR; docs/ir.md has the semantics that do not fit here.
//
// OP(name, (result, operands...), what T may be, properties, payload, evaluation)
//
// The types are type_rule's, and evaluate.cpp defines the words of the last column.

// clang-format off

// Leaves, paths and structure. Their types are checked one by one.
OP(constant,     (own),           anything, pure,      values,   NONE)
OP(undefined,    (own),           anything, pure,      none,     NONE)
OP(variable,     (own),           anything, path_step, variable, NONE)
OP(member,       (own, own),      anything, path_step, number,   WHOLE(evaluate_member))
OP(index,        (own, own, n),   anything, path_step, none,     WHOLE(evaluate_index))
// What a reference points to.
OP(pointee,      (own, own),      anything, path_step, none,     NONE)
// One texel of an image, for an atomic: the image, the coordinate and, if it has any, the sample.
OP(texel,        (own, many),     anything, path_step, none,     NONE)
// Lowered memory: a block or a 64-bit address, and a byte offset; or a byte offset in shared memory.
OP(buffer_at,    (own, own, u),   anything, path_step, access,   NONE)
OP(shared_at,    (own, u),        anything, path_step, access,   NONE)
OP(swizzle,      (own, own),      anything, pure,      swizzle,  WHOLE(evaluate_swizzle))
OP(construct,    (own, many),     anything, pure,      none,     WHOLE(evaluate_construct))
// A texture and a sampler.
OP(combine,      (own, own, own), anything, pure,      none,     NONE)
// The elements of the run-time sized array at a path.
OP(array_length, (u, own),        anything, pure | takes_path, none, NONE)
OP(call,         (own, many),     anything, side_effect, function, NONE)

// Conversions
OP(convert,          (own, own), anything, pure, none, WHOLE(evaluate_convert))
OP(bitcast,          (own, own), anything, pure, none, WHOLE(evaluate_bitcast))
OP(quantize_to_half, (T, T),     floats,   per_component, none, REAL(quantize_to_half(a)))

// Arithmetic. Whether an integer is signed is in its type.
OP(negate,        (T, T),       numbers,  per_component, none, WRAPPING(-a))
OP(add,           (T, T, T),    numbers,  per_component | commutative | associative, none, WRAPPING(a + b))
OP(subtract,      (T, T, T),    numbers,  per_component, none, WRAPPING(a - b))
OP(multiply,      (T, T, T),    numbers,  per_component | commutative | associative, none, WRAPPING(a * b))
OP(divide,        (T, T, T),    numbers,  per_component, none, ORDERED(quotient(a, b)))
// The remainder has the sign of the dividend, the modulo that of the divisor.
OP(remainder,     (T, T, T),    numbers,  per_component, none, ORDERED(truncated_remainder(a, b)))
OP(modulo,        (T, T, T),    numbers,  per_component, none, ORDERED(floored_remainder(a, b)))
OP(multiply_high, (T, T, T),    integers, per_component | commutative, none, BITS(high_product(a, b, base)))
OP(abs,           (T, T),       signed_numbers, per_component, none, ORDERED(magnitude(a)))
OP(sign,          (T, T),       signed_numbers, per_component, none, ORDERED(int64_t(a > 0) - int64_t(a < 0)))
OP(min,           (T, T, T),    numbers,  per_component | commutative | associative, none, ORDERED(smaller(a, b)))
OP(max,           (T, T, T),    numbers,  per_component | commutative | associative, none, ORDERED(larger(a, b)))
OP(clamp,         (T, T, T, T), numbers,  per_component, none, ORDERED(smaller(larger(a, b), c)))
// These promise to prefer a number to a NaN.
OP(min_number,    (T, T, T),    floats,   per_component | commutative | associative, none, REAL(smaller(a, b)))
OP(max_number,    (T, T, T),    floats,   per_component | commutative | associative, none, REAL(larger(a, b)))
OP(clamp_number,  (T, T, T, T), floats,   per_component, none, REAL(smaller(larger(a, b), c)))
OP(fma,           (T, T, T, T), floats,   per_component | commutative, none, REAL(fused(a, b, c, base)))
OP(mix,           (T, T, T, T), floats,   per_component, none, REAL(a * (1 - c) + b * c))
OP(step,          (T, T, T),    floats,   per_component, none, REAL(b < a ? 0.0 : 1.0))
OP(smoothstep,    (T, T, T, T), floats,   per_component, none, REAL(hermite((c - a) / (b - a))))
OP(floor,         (T, T),       floats,   per_component, none, REAL(std::floor(a)))
OP(ceil,          (T, T),       floats,   per_component, none, REAL(std::ceil(a)))
OP(trunc,         (T, T),       floats,   per_component, none, REAL(std::trunc(a)))
OP(round_even,    (T, T),       floats,   per_component, none, REAL(round_to_even(a)))
OP(fract,         (T, T),       floats,   per_component, none, REAL(a - std::floor(a)))
OP(modf_fraction, (T, T),       floats,   per_component, none, REAL(signed_fraction(a)))
OP(ldexp,         (T, T, N),    floats,   per_component, none, WHOLE(evaluate_ldexp))
OP(frexp_significand, (T, T),   floats,   per_component, none, REAL(significand_of(a)))
OP(frexp_exponent, (I, T),      floats,   per_component, none, REAL(exponent_of(a)))
OP(is_nan,        (B, T),       floats,   per_component, none, REAL(std::isnan(a)))
OP(is_inf,        (B, T),       floats,   per_component, none, REAL(std::isinf(a)))

OP(sqrt,          (T, T),       floats,   per_component, none, REAL(std::sqrt(a)))
OP(inverse_sqrt,  (T, T),       floats,   per_component, none, REAL(1 / std::sqrt(a)))
OP(exp,           (T, T),       floats,   per_component, none, REAL(std::exp(a)))
OP(exp2,          (T, T),       floats,   per_component, none, REAL(std::exp2(a)))
OP(log,           (T, T),       floats,   per_component, none, REAL(std::log(a)))
OP(log2,          (T, T),       floats,   per_component, none, REAL(std::log2(a)))
OP(pow,           (T, T, T),    floats,   per_component, none, REAL(std::pow(a, b)))
OP(sin,           (T, T),       floats,   per_component, none, REAL(std::sin(a)))
OP(cos,           (T, T),       floats,   per_component, none, REAL(std::cos(a)))
OP(tan,           (T, T),       floats,   per_component, none, REAL(std::tan(a)))
OP(asin,          (T, T),       floats,   per_component, none, REAL(std::asin(a)))
OP(acos,          (T, T),       floats,   per_component, none, REAL(std::acos(a)))
OP(atan,          (T, T),       floats,   per_component, none, REAL(std::atan(a)))
OP(atan2,         (T, T, T),    floats,   per_component, none, REAL(std::atan2(a, b)))
OP(sinh,          (T, T),       floats,   per_component, none, REAL(std::sinh(a)))
OP(cosh,          (T, T),       floats,   per_component, none, REAL(std::cosh(a)))
OP(tanh,          (T, T),       floats,   per_component, none, REAL(std::tanh(a)))
OP(asinh,         (T, T),       floats,   per_component, none, REAL(std::asinh(a)))
OP(acosh,         (T, T),       floats,   per_component, none, REAL(std::acosh(a)))
OP(atanh,         (T, T),       floats,   per_component, none, REAL(std::atanh(a)))

// Comparisons and logic. With a NaN, only not_equal is true. For "greater", swap the operands.
OP(less,        (B, T, T),    numbers,  per_component, none, ORDERED(a < b))
OP(less_equal,  (B, T, T),    numbers,  per_component, none, ORDERED(a <= b))
OP(equal,       (B, T, T),    numbers | booleans, per_component | commutative, none, ORDERED(a == b))
OP(not_equal,   (B, T, T),    numbers | booleans, per_component | commutative, none, ORDERED(a != b))
OP(logical_not, (T, T),       booleans, per_component, none, BITS(~a))
OP(logical_and, (T, T, T),    booleans, per_component | commutative | associative, none, BITS(a & b))
OP(logical_or,  (T, T, T),    booleans, per_component | commutative | associative, none, BITS(a | b))
OP(select,      (T, B, T, T), anything, per_component, none, BITS(a ? b : c))
OP(any,         (S, T),       booleans, pure, none, WHOLE(evaluate_any))
OP(all,         (S, T),       booleans, pure, none, WHOLE(evaluate_all))

// Bits
OP(bit_not,          (T, T),          integers, per_component, none, BITS(~a))
OP(bit_and,          (T, T, T),       integers, per_component | commutative | associative, none, BITS(a & b))
OP(bit_or,           (T, T, T),       integers, per_component | commutative | associative, none, BITS(a | b))
OP(bit_xor,          (T, T, T),       integers, per_component | commutative | associative, none, BITS(a ^ b))
OP(shift_left,       (T, T, N),       integers, per_component, none, BITS(a << (b % bit_size(base))))
OP(shift_right,      (T, T, N),       integers, per_component, none, BITS(shifted_right(a, b % bit_size(base), base)))
OP(bit_count,        (I, T),          integers, per_component, none, BITS(std::popcount(a)))
OP(find_lsb,         (I, T),          integers, per_component, none, BITS(a ? std::countr_zero(a) : -1))
OP(find_msb,         (I, T),          integers, per_component, none, BITS(highest_significant_bit(a, base)))
OP(bit_reverse,      (T, T),          integers, per_component, none, BITS(reversed(a, base)))
// The value, for an insertion the new bits, then the offset and the count.
OP(bitfield_extract, (T, T, n, n),    integers, per_component, none, BITS(extracted(a, b, c, base)))
OP(bitfield_insert,  (T, T, T, n, n), integers, per_component, none, BITS(inserted(a, b, c, d)))

OP(pack_unorm_2x16,   (u, vec2), anything, pure, none, WHOLE(evaluate_pack<base_type::uint16>))
OP(pack_snorm_2x16,   (u, vec2), anything, pure, none, WHOLE(evaluate_pack<base_type::int16>))
OP(pack_unorm_4x8,    (u, vec4), anything, pure, none, WHOLE(evaluate_pack<base_type::uint8>))
OP(pack_snorm_4x8,    (u, vec4), anything, pure, none, WHOLE(evaluate_pack<base_type::int8>))
OP(pack_half_2x16,    (u, vec2), anything, pure, none, WHOLE(evaluate_pack<base_type::float16>))
OP(unpack_unorm_2x16, (vec2, u), anything, pure, none, WHOLE(evaluate_unpack<base_type::uint16>))
OP(unpack_snorm_2x16, (vec2, u), anything, pure, none, WHOLE(evaluate_unpack<base_type::int16>))
OP(unpack_unorm_4x8,  (vec4, u), anything, pure, none, WHOLE(evaluate_unpack<base_type::uint8>))
OP(unpack_snorm_4x8,  (vec4, u), anything, pure, none, WHOLE(evaluate_unpack<base_type::int8>))
OP(unpack_half_2x16,  (vec2, u), anything, pure, none, WHOLE(evaluate_unpack<base_type::float16>))

// Geometry and matrices. All of the first group take scalars too, except cross.
OP(dot,             (S, T, T),       floats, commutative, none, WHOLE(evaluate_dot))
OP(length,          (S, T),          floats, pure, none, WHOLE(evaluate_length))
OP(distance,        (S, T, T),       floats, commutative, none, WHOLE(evaluate_distance))
OP(normalize,       (T, T),          floats, pure, none, WHOLE(evaluate_normalize))
OP(cross,           (T, T, T),       floats, pure, none, WHOLE(evaluate_cross))
OP(reflect,         (T, T, T),       floats, pure, none, WHOLE(evaluate_reflect))
OP(refract,         (T, T, T, S),    floats, pure, none, WHOLE(evaluate_refract))
OP(face_forward,    (T, T, T, T),    floats, pure, none, WHOLE(evaluate_face_forward))
// Matrix by matrix, vector or scalar; or vector by matrix.
OP(matrix_multiply, (own, own, own), floats, pure, none, WHOLE(evaluate_matrix_multiply))
OP(outer_product,   (own, own, own), floats, pure, none, WHOLE(evaluate_outer_product))
OP(transpose,       (own, own),      floats, pure, none, WHOLE(evaluate_transpose))
OP(determinant,     (own, own),      floats, pure, none, WHOLE(evaluate_determinant))
OP(inverse,         (own, own),      floats, pure, none, WHOLE(evaluate_inverse))

// Textures and images, with operands by texture_role. A comparing sample gives a scalar, other
// lookups four components. A sparse lookup gives a structure: an int32 code, then that result.
OP(sample,          (own, many), anything, convergent,  roles, NONE)
// With a level or gradients.
OP(sample_lod,      (own, many), anything, pure,        roles, NONE)
OP(gather,          (own, many), anything, pure,        roles, NONE)
OP(fetch,           (own, many), anything, pure,        roles, NONE)
OP(query_lod,       (own, many), anything, convergent,  roles, NONE)
OP(texture_size,    (own, many), anything, pure,        roles, NONE)
OP(texture_levels,  (own, many), anything, pure,        roles, NONE)
OP(texture_samples, (own, many), anything, pure,        roles, NONE)
// From a subpass input there is no coordinate.
OP(image_load,      (own, many), anything, statement,   roles, NONE)
OP(image_store,     (own, many), anything, side_effect, roles, NONE)
OP(texels_resident, (b, n),      anything, pure,        none,  NONE)

// Memory, at the path in the first operand. Atomics give the value before.
OP(load,                    (own, own),    anything, statement | takes_path,   none,  NONE)
OP(atomic_load,             (T, own),      numbers,  side_effect | takes_path, order, NONE)
OP(atomic_store,            (nothing, own, T), numbers, side_effect | takes_path, order, NONE)
OP(atomic_add,              (T, own, T),   numbers,  side_effect | takes_path, order, NONE)
OP(atomic_min,              (T, own, T),   numbers,  side_effect | takes_path, order, NONE)
OP(atomic_max,              (T, own, T),   numbers,  side_effect | takes_path, order, NONE)
OP(atomic_and,              (T, own, T),   integers, side_effect | takes_path, order, NONE)
OP(atomic_or,               (T, own, T),   integers, side_effect | takes_path, order, NONE)
OP(atomic_xor,              (T, own, T),   integers, side_effect | takes_path, order, NONE)
OP(atomic_exchange,         (T, own, T),   numbers,  side_effect | takes_path, order, NONE)
// The expected value, then the new one. Floats, which SPIR-V does not take, compare as numbers.
OP(atomic_compare_exchange, (T, own, T, T), numbers,  side_effect | takes_path, order, NONE)
// A control barrier if it has an execution scope, and a memory barrier if it has semantics.
OP(barrier,                 (nothing),     anything, side_effect | convergent, order, NONE)

// Fragments. A derivative's number is a derivative_precision.
OP(derivative_x,            (T, T),       floats,   convergent, number, NONE)
OP(derivative_y,            (T, T),       floats,   convergent, number, NONE)
OP(fwidth,                  (T, T),       floats,   convergent, number, NONE)
OP(interpolate_at_centroid, (T, T),       floats,   convergent | takes_path, none, NONE)
OP(interpolate_at_sample,   (T, T, n),    floats,   convergent | takes_path, none, NONE)
OP(interpolate_at_offset,   (T, T, vec2), floats,   convergent | takes_path, none, NONE)
OP(discard,                 (nothing),    anything, terminates,  none, NONE)
OP(demote,                  (nothing),    anything, side_effect, none, NONE)
OP(is_helper_invocation,    (b),          anything, statement,   none, NONE)
OP(begin_interlock,         (nothing),    anything, side_effect | convergent, none, NONE)
OP(end_interlock,           (nothing),    anything, side_effect | convergent, none, NONE)

// Geometry shaders: the number is the stream. emit_vertex reads every output.
OP(emit_vertex,   (nothing), anything, side_effect, number, NONE)
OP(end_primitive, (nothing), anything, side_effect, number, NONE)
// Once lowered, this gives one output its value for the next emit_vertex.
OP(emit_output,   (nothing, T, T), numbers, side_effect | takes_path, none, NONE)

// The lowered vertices and patches of tessellation and geometry shaders, as 32-bit words: a vertex,
// which is 0 for the patch's own words, and an offset within the payload's words.
OP(load_input,   (own, u, u),        anything,          statement,   words, NONE)
OP(load_output,  (own, u, u),        anything,          statement,   words, NONE)
OP(store_output, (nothing, u, u, T), unsigned_integers, side_effect, words, NONE)

// Subgroups
OP(subgroup_elect,             (b),           anything, convergent, none, NONE)
OP(subgroup_all,               (b, b),        anything, convergent, none, NONE)
OP(subgroup_any,               (b, b),        anything, convergent, none, NONE)
OP(subgroup_all_equal,         (b, T),        anything, convergent, none, NONE)
OP(subgroup_broadcast,         (T, T, n),     anything, convergent, none, NONE)
OP(subgroup_broadcast_first,   (T, T),        anything, convergent, none, NONE)
OP(subgroup_ballot,            (uvec4, b),    anything, convergent, none, NONE)
OP(subgroup_inverse_ballot,    (b, uvec4),    anything, convergent, none, NONE)
OP(ballot_bit_extract,         (b, uvec4, n), anything, convergent, none, NONE)
OP(ballot_bit_count,           (u, uvec4),    anything, convergent, none, NONE)
OP(ballot_inclusive_bit_count, (u, uvec4),    anything, convergent, none, NONE)
OP(ballot_exclusive_bit_count, (u, uvec4),    anything, convergent, none, NONE)
OP(ballot_find_lsb,            (u, uvec4),    anything, convergent, none, NONE)
OP(ballot_find_msb,            (u, uvec4),    anything, convergent, none, NONE)
OP(subgroup_shuffle,           (T, T, n),     anything, convergent, none, NONE)
OP(subgroup_shuffle_xor,       (T, T, n),     anything, convergent, none, NONE)
OP(subgroup_shuffle_up,        (T, T, n),     anything, convergent, none, NONE)
OP(subgroup_shuffle_down,      (T, T, n),     anything, convergent, none, NONE)
OP(subgroup_reduce,            (T, T),        anything, convergent, reduction, NONE)
OP(subgroup_inclusive_scan,    (T, T),        anything, convergent, reduction, NONE)
OP(subgroup_exclusive_scan,    (T, T),        anything, convergent, reduction, NONE)
OP(quad_broadcast,             (T, T, n),     anything, convergent, none, NONE)
// The number is what the lane is XORed with: 1 horizontal, 2 vertical, 3 diagonal.
OP(quad_swap,                  (T, T),        anything, convergent, number, NONE)

// Ray tracing, with SPIR-V's operands. A payload or a ray query is given as a path.
OP(trace_ray,                 (nothing, many),     anything, side_effect, none, NONE)
OP(execute_callable,          (nothing, n, own),   anything, side_effect, none, NONE)
OP(report_intersection,       (b, own, n),         anything, side_effect, none, NONE)
OP(ignore_intersection,       (nothing),           anything, terminates,  none, NONE)
OP(terminate_ray,             (nothing),           anything, terminates,  none, NONE)
OP(acceleration_structure_at, (own, own),          anything, pure,        none, NONE)
OP(ray_query_initialize,      (nothing, many),     anything, side_effect, none, NONE)
OP(ray_query_proceed,         (b, own),            anything, side_effect, none, NONE)
OP(ray_query_terminate,       (nothing, own),      anything, side_effect, none, NONE)
OP(ray_query_generate,        (nothing, own, own), anything, side_effect, none, NONE)
OP(ray_query_confirm,         (nothing, own),      anything, side_effect, none, NONE)
// The number is a ray_query_property. A second operand, a constant, is 1 for the committed hit.
OP(ray_query_get,             (own, many),         anything, statement,   number, NONE)

// Task and mesh shaders. The group counts may be followed by the path of the payload.
OP(emit_mesh_tasks,  (nothing, many), anything, terminates,  none, NONE)
OP(set_mesh_outputs, (nothing, n, n), anything, side_effect, none, NONE)

// The number is a memory_scope. The result is a uint64 or a uvec2.
OP(read_clock,   (own),           anything, side_effect, number, NONE)
OP(debug_printf, (nothing, many), anything, side_effect, text,   NONE)
OP(unreachable,  (nothing),       anything, terminates,  none,   NONE)

// clang-format on

#undef OP
