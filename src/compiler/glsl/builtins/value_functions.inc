// The built-in functions that take no texture or image. value_functions.cpp defines the words.
//
// {name, {result, {parameters}, what T may be, where it exists, how it becomes IR}}
//
// An overload also needs its types to exist: no row says that doubles came with GLSL 4.00.

// clang-format off

// Angles, trigonometry and exponentials
{"radians",     {T, {T},    short_floats, everywhere, as::radians}},
{"degrees",     {T, {T},    short_floats, everywhere, as::degrees}},
{"sin",         {T, {T},    short_floats, everywhere, op::sin}},
{"cos",         {T, {T},    short_floats, everywhere, op::cos}},
{"tan",         {T, {T},    short_floats, everywhere, op::tan}},
{"asin",        {T, {T},    short_floats, everywhere, op::asin}},
{"acos",        {T, {T},    short_floats, everywhere, op::acos}},
{"atan",        {T, {T, T}, short_floats, everywhere, op::atan2}},
{"atan",        {T, {T},    short_floats, everywhere, op::atan}},
{"sinh",        {T, {T},    short_floats, modern, op::sinh}},
{"cosh",        {T, {T},    short_floats, modern, op::cosh}},
{"tanh",        {T, {T},    short_floats, modern, op::tanh}},
{"asinh",       {T, {T},    short_floats, modern, op::asinh}},
{"acosh",       {T, {T},    short_floats, modern, op::acosh}},
{"atanh",       {T, {T},    short_floats, modern, op::atanh}},
{"pow",         {T, {T, T}, short_floats, everywhere, op::pow}},
{"exp",         {T, {T},    short_floats, everywhere, op::exp}},
{"log",         {T, {T},    short_floats, everywhere, op::log}},
{"exp2",        {T, {T},    short_floats, everywhere, op::exp2}},
{"log2",        {T, {T},    short_floats, everywhere, op::log2}},
{"sqrt",        {T, {T},    floats, everywhere, op::sqrt}},
{"inversesqrt", {T, {T},    floats, everywhere, op::inverse_sqrt}},

// Common functions
{"abs",        {T, {T},         floats, everywhere, op::abs}},
{"abs",        {T, {T},         signed_integers, integers, op::abs}},
{"sign",       {T, {T},         floats, everywhere, op::sign}},
{"sign",       {T, {T},         signed_integers, integers, op::sign}},
{"floor",      {T, {T},         floats, everywhere, op::floor}},
{"ceil",       {T, {T},         floats, everywhere, op::ceil}},
{"trunc",      {T, {T},         floats, modern, op::trunc}},
{"truncate",   {T, {T},         float_32, by(EXT_gpu_shader4), op::trunc}},
{"round",      {T, {T},         floats, integers, op::round_even}},
{"roundEven",  {T, {T},         floats, modern, op::round_even}},
{"fract",      {T, {T},         floats, everywhere, op::fract}},
{"mod",        {T, {T, T},      floats, everywhere, op::modulo}},
{"mod",        {T, {T, S},      vectors(floats), everywhere, op::modulo}},
{"modf",       {T, {T, out(T)}, floats, modern, as::modf}},
{"min",        {T, {T, T},      floats, everywhere, op::min}},
{"min",        {T, {T, S},      vectors(floats), everywhere, op::min}},
{"min",        {T, {T, T},      all_integers, integers, op::min}},
{"min",        {T, {T, S},      vectors(all_integers), integers, op::min}},
{"max",        {T, {T, T},      floats, everywhere, op::max}},
{"max",        {T, {T, S},      vectors(floats), everywhere, op::max}},
{"max",        {T, {T, T},      all_integers, integers, op::max}},
{"max",        {T, {T, S},      vectors(all_integers), integers, op::max}},
{"clamp",      {T, {T, T, T},   floats, everywhere, op::clamp}},
{"clamp",      {T, {T, S, S},   vectors(floats), everywhere, op::clamp}},
{"clamp",      {T, {T, T, T},   all_integers, integers, op::clamp}},
{"clamp",      {T, {T, S, S},   vectors(all_integers), integers, op::clamp}},
{"mix",        {T, {T, T, T},   floats, everywhere, op::mix}},
{"mix",        {T, {T, T, S},   vectors(floats), everywhere, op::mix}},
{"mix",        {T, {T, T, B},   floats | sized_integers, modern, {as::reversed, op::select}}},
{"mix",        {T, {T, T, B},   integers_32 | booleans, integer_mix, {as::reversed, op::select}}},
{"step",       {T, {T, T},      floats, everywhere, op::step}},
{"step",       {T, {S, T},      vectors(floats), everywhere, op::step}},
{"smoothstep", {T, {T, T, T},   floats, everywhere, op::smoothstep}},
{"smoothstep", {T, {S, S, T},   vectors(floats), everywhere, op::smoothstep}},
{"isnan",      {B, {T},         floats, modern, op::is_nan}},
{"isinf",      {B, {T},         floats, modern, op::is_inf}},
{"fma",        {T, {T, T, T},   float_32, from(400, 320, ARB_gpu_shader5, OES_gpu_shader5), op::fma}},
{"fma",        {T, {T, T, T},   sized_floats, everywhere, op::fma}},
{"frexp",      {T, {T, out(I)}, float_32, bit_functions, as::frexp}},
{"frexp",      {T, {T, out(I)}, sized_floats, everywhere, as::frexp}},
{"frexp",      {T, {T, out(like(base_type::int16))}, only(base_type::float16), by(AMD_gpu_shader_int16), as::frexp}},
{"ldexp",      {T, {T, I},      float_32, bit_functions, op::ldexp}},
{"ldexp",      {T, {T, I},      sized_floats, everywhere, op::ldexp}},
{"min3",       {T, {T, T, T},   trinary_types, trinary, {as::of_three, op::min}}},
{"max3",       {T, {T, T, T},   trinary_types, trinary, {as::of_three, op::max}}},
{"mid3",       {T, {T, T, T},   trinary_types, trinary, as::median}},

// Bit patterns
#define BITCAST(name, to, from, when) {name, {like(base_type::to), {T}, only(base_type::from), when, as::bitcast}},
BITCAST("floatBitsToInt",      int32,   float32, bit_encoding)
BITCAST("floatBitsToUint",     uint32,  float32, bit_encoding)
BITCAST("intBitsToFloat",      float32, int32,   bit_encoding)
BITCAST("uintBitsToFloat",     float32, uint32,  bit_encoding)
BITCAST("doubleBitsToInt64",   int64,   float64, everywhere)
BITCAST("doubleBitsToUint64",  uint64,  float64, everywhere)
BITCAST("int64BitsToDouble",   float64, int64,   everywhere)
BITCAST("uint64BitsToDouble",  float64, uint64,  everywhere)
BITCAST("float16BitsToInt16",  int16,   float16, everywhere)
BITCAST("float16BitsToUint16", uint16,  float16, everywhere)
BITCAST("int16BitsToFloat16",  float16, int16,   everywhere)
BITCAST("uint16BitsToFloat16", float16, uint16,  everywhere)
BITCAST("halfBitsToInt16",     int16,   float16, everywhere)
BITCAST("halfBitsToUint16",    uint16,  float16, everywhere)
BITCAST("int16BitsToHalf",     float16, int16,   everywhere)
BITCAST("uint16BitsToHalf",    float16, uint16,  everywhere)
#undef BITCAST

// Packing
{"packUnorm2x16",   {uint_, {vec2}, fixed, from(400, 300, ARB_shading_language_packing, ARB_gpu_shader5), op::pack_unorm_2x16}},
{"unpackUnorm2x16", {vec2, {uint_}, fixed, from(400, 300, ARB_shading_language_packing, ARB_gpu_shader5), op::unpack_unorm_2x16}},
{"packSnorm2x16",   {uint_, {vec2}, fixed, packing_16, op::pack_snorm_2x16}},
{"unpackSnorm2x16", {vec2, {uint_}, fixed, packing_16, op::unpack_snorm_2x16}},
{"packHalf2x16",    {uint_, {vec2}, fixed, packing_16, op::pack_half_2x16}},
{"unpackHalf2x16",  {vec2, {uint_}, fixed, packing_16, op::unpack_half_2x16}},
{"packUnorm4x8",    {uint_, {vec4}, fixed, packing_8, op::pack_unorm_4x8}},
{"unpackUnorm4x8",  {vec4, {uint_}, fixed, packing_8, op::unpack_unorm_4x8}},
{"packSnorm4x8",    {uint_, {vec4}, fixed, packing_8, op::pack_snorm_4x8}},
{"unpackSnorm4x8",  {vec4, {uint_}, fixed, packing_8, op::unpack_snorm_4x8}},
#define PACK(name, whole, part, count, when) {name, {{base_type::whole}, {{base_type::part, extent::count}}, fixed, when, as::bitcast}},
#define UNPACK(name, whole, part, count, when) {name, {{base_type::part, extent::count}, {{base_type::whole}}, fixed, when, as::bitcast}},
#define BOTH(suffix, ...) PACK("pack" suffix, __VA_ARGS__, everywhere) UNPACK("unpack" suffix, __VA_ARGS__, everywhere)
#define SIGNS(WAY, name, whole, part, count) WAY(name, whole, part, count, explicit_types) WAY(name, u##whole, u##part, count, explicit_types)
BOTH("Double2x32", float64, uint32,  two)
BOTH("Int2x32",    int64,   int32,   two)
BOTH("Uint2x32",   uint64,  uint32,  two)
BOTH("Float2x16",  uint32,  float16, two)
BOTH("Int2x16",    int32,   int16,   two)
BOTH("Uint2x16",   uint32,  uint16,  two)
BOTH("Int4x16",    int64,   int16,   four)
BOTH("Uint4x16",   uint64,  uint16,  four)
SIGNS(PACK,   "pack16",   int16, int8,  two)
SIGNS(PACK,   "pack32",   int32, int8,  four)
SIGNS(PACK,   "pack32",   int32, int16, two)
SIGNS(PACK,   "pack64",   int64, int16, four)
SIGNS(PACK,   "pack64",   int64, int32, two)
SIGNS(UNPACK, "unpack8",  int16, int8,  two)
SIGNS(UNPACK, "unpack8",  int32, int8,  four)
SIGNS(UNPACK, "unpack16", int32, int16, two)
SIGNS(UNPACK, "unpack16", int64, int16, four)
SIGNS(UNPACK, "unpack32", int64, int32, two)
#undef SIGNS
#undef BOTH
#undef UNPACK
#undef PACK

// Geometry and matrices
{"length",         {S, {T},       floats, everywhere, op::length}},
{"distance",       {S, {T, T},    floats, everywhere, op::distance}},
{"dot",            {S, {T, T},    floats, everywhere, op::dot}},
{"cross",          {T, {T, T},    triples(floats), everywhere, op::cross}},
{"normalize",      {T, {T},       floats, everywhere, op::normalize}},
{"faceforward",    {T, {T, T, T}, floats, everywhere, op::face_forward}},
{"reflect",        {T, {T, T},    floats, everywhere, op::reflect}},
{"refract",        {T, {T, T, S}, floats, everywhere, op::refract}},
{"ftransform",     {vec4, {},     fixed, compatibility.in(stages::vertex), as::ftransform}},
{"matrixCompMult", {T, {T, T},    matrices, everywhere, op::multiply}},
{"outerProduct",   {T, {column, row}, matrices, from(120, 300), op::outer_product}},
{"transpose",      {transposed, {T},  matrices, from(120, 300), op::transpose}},
{"determinant",    {S, {T},       square_matrices, from(150, 300), op::determinant}},
{"inverse",        {T, {T},       square_matrices, from(140, 300), op::inverse}},

// Relations
{"lessThan",         {B, {T, T},  vectors(numbers), everywhere, op::less}},
{"lessThanEqual",    {B, {T, T},  vectors(numbers), everywhere, op::less_equal}},
{"greaterThan",      {B, {T, T},  vectors(numbers), everywhere, {as::reversed, op::less}}},
{"greaterThanEqual", {B, {T, T},  vectors(numbers), everywhere, {as::reversed, op::less_equal}}},
{"equal",            {B, {T, T},  vectors(values), everywhere, op::equal}},
{"notEqual",         {B, {T, T},  vectors(values), everywhere, op::not_equal}},
{"any",              {bool_, {T}, vectors(booleans), everywhere, op::any}},
{"all",              {bool_, {T}, vectors(booleans), everywhere, op::all}},
{"not",              {T, {T},     vectors(booleans), everywhere, op::logical_not}},

// Integers
{"uaddCarry",       {T, {T, T, out(T)},             only(base_type::uint32), bit_functions, as::add_carry}},
{"usubBorrow",      {T, {T, T, out(T)},             only(base_type::uint32), bit_functions, as::subtract_borrow}},
{"umulExtended",    {void_, {T, T, out(T), out(T)}, only(base_type::uint32), bit_functions, as::multiply_extended}},
{"imulExtended",    {void_, {T, T, out(T), out(T)}, only(base_type::int32), bit_functions, as::multiply_extended}},
{"bitfieldExtract", {T, {T, int_, int_},            integers_32, bit_functions, op::bitfield_extract}},
{"bitfieldInsert",  {T, {T, T, int_, int_},         integers_32, bit_functions, op::bitfield_insert}},
{"bitfieldReverse", {T, {T},                        integers_32, bit_functions, op::bit_reverse}},
{"bitCount",        {I, {T},                        integers_32, bit_functions, op::bit_count}},
{"findLSB",         {I, {T},                        integers_32, bit_functions, op::find_lsb}},
{"findMSB",         {I, {T},                        integers_32, bit_functions, op::find_msb}},

{"noise1", {float_, {T}, float_32, noise, as::noise}},
{"noise2", {vec2, {T},   float_32, noise, as::noise}},
{"noise3", {vec3, {T},   float_32, noise, as::noise}},
{"noise4", {vec4, {T},   float_32, noise, as::noise}},

// Fragments
#define DERIVATIVE(name, which) \
{name,          {T, {T}, short_floats, derivatives, {as::derivative, op::which, derivative_precision::any}}}, \
{name "Coarse", {T, {T}, short_floats, derivative_control, {as::derivative, op::which, derivative_precision::coarse}}}, \
{name "Fine",   {T, {T}, short_floats, derivative_control, {as::derivative, op::which, derivative_precision::fine}}},
DERIVATIVE("dFdx", derivative_x)
DERIVATIVE("dFdy", derivative_y)
DERIVATIVE("fwidth", fwidth)
#undef DERIVATIVE
{"interpolateAtCentroid",       {T, {interpolant},       float_32, interpolation, {as::interpolate, op::interpolate_at_centroid}}},
{"interpolateAtSample",         {T, {interpolant, int_}, float_32, interpolation, {as::interpolate, op::interpolate_at_sample}}},
{"interpolateAtOffset",         {T, {interpolant, vec2}, float_32, interpolation, {as::interpolate, op::interpolate_at_offset}}},
{"helperInvocationEXT",         {bool_, {}, fixed, by(EXT_demote_to_helper_invocation).in(stages::fragment), op::is_helper_invocation}},
{"beginInvocationInterlockARB", {void_, {}, fixed, interlock, op::begin_interlock}},
{"endInvocationInterlockARB",   {void_, {}, fixed, interlock, op::end_interlock}},
{"sparseTexelsResidentARB",     {bool_, {int_}, fixed, by(ARB_sparse_texture2), op::texels_resident}},

// Geometry, task and mesh shaders
{"EmitVertex",         {void_, {},     fixed, everywhere.in(stages::geometry), op::emit_vertex}},
{"EndPrimitive",       {void_, {},     fixed, everywhere.in(stages::geometry), op::end_primitive}},
{"EmitStreamVertex",   {void_, {int_}, fixed, streams, {as::stream, op::emit_vertex}}},
{"EndStreamPrimitive", {void_, {int_}, fixed, streams, {as::stream, op::end_primitive}}},
{"EmitMeshTasksEXT",   {void_, {uint_, uint_, uint_}, fixed, mesh_shading.in(stages::task), as::emit_mesh_tasks}},
{"SetMeshOutputsEXT",  {void_, {uint_, uint_},        fixed, mesh_shading.in(stages::mesh), op::set_mesh_outputs}},

// Atomics. The three integers at the end are a scope, storage semantics and semantics.
#define ATOMIC(name, which, family, when) \
{name, {T, {memory, T},                   scalars(family), when, {as::atomic, op::which}}}, \
{name, {T, {memory, T, int_, int_, int_}, scalars(family), when.with(memory_scopes), {as::atomic, op::which}}},
#define INTEGER_ATOMIC(name, which) ATOMIC(name, which, integers_32, atomics) ATOMIC(name, which, integers_64, atomics_64)
#define COMPARING_ATOMIC(family, when) \
{"atomicCompSwap", {T, {memory, T, T},                               scalars(family), when, {as::atomic, op::atomic_compare_exchange}}}, \
{"atomicCompSwap", {T, {memory, T, T, int_, int_, int_, int_, int_}, scalars(family), when.with(memory_scopes), {as::atomic, op::atomic_compare_exchange}}},
INTEGER_ATOMIC("atomicAdd", atomic_add)
ATOMIC("atomicAdd", atomic_add, float_32, by(EXT_shader_atomic_float, NV_shader_atomic_float))
ATOMIC("atomicAdd", atomic_add, float_64, by(EXT_shader_atomic_float))
INTEGER_ATOMIC("atomicMin", atomic_min)
ATOMIC("atomicMin", atomic_min, float_32, by(INTEL_shader_atomic_float_minmax))
INTEGER_ATOMIC("atomicMax", atomic_max)
ATOMIC("atomicMax", atomic_max, float_32, by(INTEL_shader_atomic_float_minmax))
INTEGER_ATOMIC("atomicAnd", atomic_and)
INTEGER_ATOMIC("atomicOr", atomic_or)
INTEGER_ATOMIC("atomicXor", atomic_xor)
INTEGER_ATOMIC("atomicExchange", atomic_exchange)
ATOMIC("atomicExchange", atomic_exchange, float_32, by(EXT_shader_atomic_float, NV_shader_atomic_float, INTEL_shader_atomic_float_minmax))
ATOMIC("atomicExchange", atomic_exchange, float_64, by(EXT_shader_atomic_float))
COMPARING_ATOMIC(integers_32, atomics)
COMPARING_ATOMIC(integers_64, atomics_64)
COMPARING_ATOMIC(float_32, by(INTEL_shader_atomic_float_minmax))
#undef COMPARING_ATOMIC
#undef INTEGER_ATOMIC
#undef ATOMIC
#define SCOPED(name, which, result, ...) \
{name, {result, {__VA_ARGS__, int_, int_, int_}, scalars(integers_32), memory_scopes, {as::atomic, op::which}}}, \
{name, {result, {__VA_ARGS__, int_, int_, int_}, scalars(integers_64), atomics_64.with(memory_scopes), {as::atomic, op::which}}}, \
{name, {result, {__VA_ARGS__, int_, int_, int_}, scalars(float_32 | float_64), by(EXT_shader_atomic_float).with(memory_scopes), {as::atomic, op::which}}},
SCOPED("atomicLoad", atomic_load, T, memory)
SCOPED("atomicStore", atomic_store, void_, memory, T)
#undef SCOPED

{"atomicCounter",          {uint_, {counter}, fixed, opengl_counters, {as::counter, op::atomic_load}}},
{"atomicCounterIncrement", {uint_, {counter}, fixed, opengl_counters, as::counter_increment}},
{"atomicCounterDecrement", {uint_, {counter}, fixed, opengl_counters, as::counter_decrement}},
#define COUNTER(name, kind, which, ...) \
{name,       {uint_, {counter, __VA_ARGS__}, fixed, from(460, never).only(lifetime::not_in_vulkan), {as::kind, op::which}}}, \
{name "ARB", {uint_, {counter, __VA_ARGS__}, fixed, by(ARB_shader_atomic_counter_ops).only(lifetime::not_in_vulkan), {as::kind, op::which}}},
COUNTER("atomicCounterAdd",      counter, atomic_add, uint_)
COUNTER("atomicCounterSubtract", counter_subtract, atomic_add, uint_)
COUNTER("atomicCounterMin",      counter, atomic_min, uint_)
COUNTER("atomicCounterMax",      counter, atomic_max, uint_)
COUNTER("atomicCounterAnd",      counter, atomic_and, uint_)
COUNTER("atomicCounterOr",       counter, atomic_or, uint_)
COUNTER("atomicCounterXor",      counter, atomic_xor, uint_)
COUNTER("atomicCounterExchange", counter, atomic_exchange, uint_)
COUNTER("atomicCounterCompSwap", counter, atomic_compare_exchange, uint_, uint_)
#undef COUNTER

// Barriers
#define BARRIER(name, when, kind, storage) {name, {void_, {}, fixed, when, {as::kind, op::barrier, storage}}},
BARRIER("barrier",                     everywhere.in(stages::control | stages::with_workgroups), barrier, semantics_shared)
BARRIER("memoryBarrier",               images_or_compute, device_memory_barrier, all_storage)
{"memoryBarrier",  {void_, {int_, int_, int_},       fixed, memory_scopes, as::scoped_barrier}},
{"controlBarrier", {void_, {int_, int_, int_, int_}, fixed, memory_scopes, as::scoped_barrier}},
BARRIER("memoryBarrierAtomicCounter",  memory_barriers.only(lifetime::not_in_vulkan), device_memory_barrier, semantics_atomic_counter)
BARRIER("memoryBarrierBuffer",         memory_barriers, device_memory_barrier, semantics_buffer)
BARRIER("memoryBarrierImage",          memory_barriers, device_memory_barrier, semantics_image)
BARRIER("memoryBarrierShared",         compute.in(stages::with_workgroups), device_memory_barrier, semantics_shared)
BARRIER("groupMemoryBarrier",          compute.in(stages::with_workgroups), workgroup_memory_barrier, all_storage)
BARRIER("subgroupBarrier",             subgroups, subgroup_barrier, all_storage)
BARRIER("subgroupMemoryBarrier",       subgroups, subgroup_memory_barrier, all_storage)
BARRIER("subgroupMemoryBarrierBuffer", subgroups, subgroup_memory_barrier, semantics_buffer)
BARRIER("subgroupMemoryBarrierImage",  subgroups, subgroup_memory_barrier, semantics_image)
BARRIER("subgroupMemoryBarrierShared", subgroups.in(stages::with_workgroups), subgroup_memory_barrier, semantics_shared)
#undef BARRIER

// Subgroups
{"anyInvocation",                   {bool_, {bool_}, fixed, from(460, never), op::subgroup_any}},
{"allInvocations",                  {bool_, {bool_}, fixed, from(460, never), op::subgroup_all}},
{"allInvocationsEqual",             {bool_, {bool_}, fixed, from(460, never), op::subgroup_all_equal}},
{"anyInvocationARB",                {bool_, {bool_}, fixed, by(ARB_shader_group_vote), op::subgroup_any}},
{"allInvocationsARB",               {bool_, {bool_}, fixed, by(ARB_shader_group_vote), op::subgroup_all}},
{"allInvocationsEqualARB",          {bool_, {bool_}, fixed, by(ARB_shader_group_vote), op::subgroup_all_equal}},
{"ballotARB",                       {uint64, {bool_}, fixed, shader_ballot, as::ballot_64}},
{"readInvocationARB",               {T, {T, uint_}, float_32 | integers_32, shader_ballot, op::subgroup_broadcast}},
{"readFirstInvocationARB",          {T, {T},        float_32 | integers_32, shader_ballot, op::subgroup_broadcast_first}},
{"subgroupElect",                   {bool_, {},      fixed, subgroups, op::subgroup_elect}},
{"subgroupAll",                     {bool_, {bool_}, fixed, subgroup_vote, op::subgroup_all}},
{"subgroupAny",                     {bool_, {bool_}, fixed, subgroup_vote, op::subgroup_any}},
{"subgroupAllEqual",                {bool_, {T},     values, subgroup_vote, op::subgroup_all_equal}},
{"subgroupBroadcast",               {T, {T, uint_},  values, subgroup_ballot, op::subgroup_broadcast}},
{"subgroupBroadcastFirst",          {T, {T},         values, subgroup_ballot, op::subgroup_broadcast_first}},
{"subgroupBallot",                  {uvec4, {bool_}, fixed, subgroup_ballot, op::subgroup_ballot}},
{"subgroupInverseBallot",           {bool_, {uvec4}, fixed, subgroup_ballot, op::subgroup_inverse_ballot}},
{"subgroupBallotBitExtract",        {bool_, {uvec4, uint_}, fixed, subgroup_ballot, op::ballot_bit_extract}},
{"subgroupBallotBitCount",          {uint_, {uvec4}, fixed, subgroup_ballot, op::ballot_bit_count}},
{"subgroupBallotInclusiveBitCount", {uint_, {uvec4}, fixed, subgroup_ballot, op::ballot_inclusive_bit_count}},
{"subgroupBallotExclusiveBitCount", {uint_, {uvec4}, fixed, subgroup_ballot, op::ballot_exclusive_bit_count}},
{"subgroupBallotFindLSB",           {uint_, {uvec4}, fixed, subgroup_ballot, op::ballot_find_lsb}},
{"subgroupBallotFindMSB",           {uint_, {uvec4}, fixed, subgroup_ballot, op::ballot_find_msb}},
{"subgroupShuffle",                 {T, {T, uint_},  values, by(KHR_shader_subgroup_shuffle), op::subgroup_shuffle}},
{"subgroupShuffleXor",              {T, {T, uint_},  values, by(KHR_shader_subgroup_shuffle), op::subgroup_shuffle_xor}},
{"subgroupShuffleUp",               {T, {T, uint_},  values, by(KHR_shader_subgroup_shuffle_relative), op::subgroup_shuffle_up}},
{"subgroupShuffleDown",             {T, {T, uint_},  values, by(KHR_shader_subgroup_shuffle_relative), op::subgroup_shuffle_down}},
{"subgroupQuadBroadcast",           {T, {T, uint_},  values, quads, op::quad_broadcast}},
{"subgroupQuadSwapHorizontal",      {T, {T},         values, quads, {as::typed, op::quad_swap, 1}}},
{"subgroupQuadSwapVertical",        {T, {T},         values, quads, {as::typed, op::quad_swap, 2}}},
{"subgroupQuadSwapDiagonal",        {T, {T},         values, quads, {as::typed, op::quad_swap, 3}}},
#define REDUCTION(name, which, family) \
{"subgroup" name,          {T, {T},        family, subgroup_arithmetic, {as::reduction, op::subgroup_reduce, op::which}}}, \
{"subgroupInclusive" name, {T, {T},        family, subgroup_arithmetic, {as::reduction, op::subgroup_inclusive_scan, op::which}}}, \
{"subgroupExclusive" name, {T, {T},        family, subgroup_arithmetic, {as::reduction, op::subgroup_exclusive_scan, op::which}}}, \
{"subgroupClustered" name, {T, {T, uint_}, family, by(KHR_shader_subgroup_clustered), {as::reduction, op::subgroup_reduce, op::which}}},
REDUCTION("Add", add,      numbers)
REDUCTION("Mul", multiply, numbers)
REDUCTION("Min", min,      numbers)
REDUCTION("Max", max,      numbers)
REDUCTION("And", bit_and,  all_integers | booleans)
REDUCTION("Or",  bit_or,   all_integers | booleans)
REDUCTION("Xor", bit_xor,  all_integers | booleans)
#undef REDUCTION

{"clock2x32ARB",         {uvec2, {},  fixed, by(ARB_shader_clock), {as::typed, op::read_clock, memory_scope::subgroup}}},
{"clockARB",             {uint64, {}, fixed, by(ARB_shader_clock), {as::typed, op::read_clock, memory_scope::subgroup}}},
{"clockRealtime2x32EXT", {uvec2, {},  fixed, by(EXT_shader_realtime_clock), {as::typed, op::read_clock, memory_scope::device}}},
{"clockRealtimeEXT",     {uint64, {}, fixed, by(EXT_shader_realtime_clock), {as::typed, op::read_clock, memory_scope::device}}},

// Ray tracing
{"traceRayEXT",                     {void_, {scene, uint_, uint_, uint_, uint_, uint_, vec3, float_, vec3, float_, int_}, fixed, ray_tracing.in(stages::tracers), {as::with_payload, op::trace_ray}}},
{"executeCallableEXT",              {void_, {uint_, int_},   fixed, ray_tracing.in(stages::tracers | stages::callable), {as::with_payload, op::execute_callable}}},
{"reportIntersectionEXT",           {bool_, {float_, uint_}, fixed, ray_tracing.in(stages::intersection), {as::typed, op::report_intersection}}},
{"rayQueryInitializeEXT",           {void_, {query, scene, uint_, uint_, vec3, float_, vec3, float_}, fixed, ray_query, {as::typed, op::ray_query_initialize}}},
{"rayQueryProceedEXT",              {bool_, {query},         fixed, ray_query, {as::typed, op::ray_query_proceed}}},
{"rayQueryTerminateEXT",            {void_, {query},         fixed, ray_query, {as::typed, op::ray_query_terminate}}},
{"rayQueryGenerateIntersectionEXT", {void_, {query, float_}, fixed, ray_query, {as::typed, op::ray_query_generate}}},
{"rayQueryConfirmIntersectionEXT",  {void_, {query},         fixed, ray_query, {as::typed, op::ray_query_confirm}}},
#define GET(name, result, property, ...) {"rayQueryGet" name "EXT", {result, {__VA_ARGS__}, fixed, ray_query, {as::ray_query_get, op::ray_query_get, ray_query_property::property}}},
GET("RayTMin",                         float_, t_min,                 query)
GET("RayFlags",                        uint_,  flags,                 query)
GET("WorldRayOrigin",                  vec3,   world_ray_origin,      query)
GET("WorldRayDirection",               vec3,   world_ray_direction,   query)
GET("IntersectionCandidateAABBOpaque", bool_,  candidate_aabb_opaque, query)
GET("IntersectionType",                uint_,  intersection_type,     query, bool_)
GET("IntersectionT",                   float_, t,                     query, bool_)
GET("IntersectionInstanceCustomIndex", int_,   instance_custom_index, query, bool_)
GET("IntersectionInstanceId",          int_,   instance_id,           query, bool_)
GET("IntersectionInstanceShaderBindingTableRecordOffset", uint_, shader_record_offset, query, bool_)
GET("IntersectionGeometryIndex",       int_,   geometry_index,        query, bool_)
GET("IntersectionPrimitiveIndex",      int_,   primitive_index,       query, bool_)
GET("IntersectionBarycentrics",        vec2,   barycentrics,          query, bool_)
GET("IntersectionFrontFace",           bool_,  front_face,            query, bool_)
GET("IntersectionObjectRayDirection",  vec3,   object_ray_direction,  query, bool_)
GET("IntersectionObjectRayOrigin",     vec3,   object_ray_origin,     query, bool_)
GET("IntersectionObjectToWorld",       mat4x3, object_to_world,       query, bool_)
GET("IntersectionWorldToObject",       mat4x3, world_to_object,       query, bool_)
#undef GET

// clang-format on
