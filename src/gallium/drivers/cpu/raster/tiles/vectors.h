#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#ifdef __x86_64__
// g++ 12 takes the intrinsics' undefined operands for mistakes.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

// The build sets TEPUI_LANES. Each width has a namespace, so that the three never meet.
#if TEPUI_LANES == 16
#define TEPUI_LANES_NAMESPACE lanes16
#define TEPUI_X86(name) _mm512_##name
#elif TEPUI_LANES == 8
#define TEPUI_LANES_NAMESPACE lanes8
#define TEPUI_X86(name) _mm256_##name
#else
#define TEPUI_LANES_NAMESPACE lanes4
#define TEPUI_X86(name) _mm_##name
#endif

#define TEPUI_INLINE [[gnu::always_inline]] inline

/// Vectors as wide as the processor's. A mask is an `ints` of 0 and -1.
namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {

constexpr int width = TEPUI_LANES;
constexpr int quad_count = width / 4;

using ints = int32_t __attribute__((vector_size(4 * width)));
using words = uint32_t __attribute__((vector_size(4 * width)));
using floats = float __attribute__((vector_size(4 * width)));
using quad = int32_t __attribute__((vector_size(16)));

template <typename Vector = ints>
TEPUI_INLINE Vector load(const void *from)
{
   Vector value;
   std::memcpy(&value, from, sizeof(value));
   return value;
}

template <typename Vector>
TEPUI_INLINE void store(void *to, Vector value)
{
   std::memcpy(to, &value, sizeof(value));
}

TEPUI_INLINE ints spread(int32_t value)
{
   return value - ints{};
}

TEPUI_INLINE floats spread(float value)
{
   return value - floats{};
}

template <typename Of, int... lane>
constexpr ints per_lane(Of of, std::integer_sequence<int, lane...>)
{
   return ints{of(lane)...};
}

template <typename Of>
constexpr ints per_lane(Of of)
{
   return per_lane(of, std::make_integer_sequence<int, width>());
}

/// Lane i gets lane `Source()(i)`.
template <typename Source, typename Vector>
TEPUI_INLINE Vector shuffle(Vector value, Source)
{
   return [&]<int... lane>(std::integer_sequence<int, lane...>) {
      return __builtin_shufflevector(value, value, Source()(lane)...);
   }(std::make_integer_sequence<int, width>());
}

/// Each lane gets this one of its quad.
template <int component, typename Vector>
TEPUI_INLINE Vector of_quad(Vector value)
{
   return shuffle(value, [](int lane) { return lane / 4 * 4 + component; });
}

/// Within each quad, runs of `run` lanes from the two in turn, starting at their lane `first`.
template <int run, int first, typename Vector>
TEPUI_INLINE Vector interleave(Vector one, Vector other)
{
   return [&]<int... lane>(std::integer_sequence<int, lane...>) {
      return __builtin_shufflevector(
         one, other,
         (lane / run % 2 * width + lane / 4 * 4 + first + (run == 1 ? lane % 4 / 2 : lane % 2))...);
   }(std::make_integer_sequence<int, width>());
}

/// Within each quad.
template <typename Vector>
TEPUI_INLINE void transpose(Vector (&rows)[4])
{
   const Vector pairs[4] = {interleave<1, 0>(rows[0], rows[1]), interleave<1, 0>(rows[2], rows[3]),
                            interleave<1, 2>(rows[0], rows[1]), interleave<1, 2>(rows[2], rows[3])};
   for (int i = 0; i < 4; i += 2) {
      rows[i] = interleave<2, 0>(pairs[i], pairs[i + 1]);
      rows[i + 1] = interleave<2, 2>(pairs[i], pairs[i + 1]);
   }
}

/// Quad q is loaded from `address(q)`.
template <typename Address>
TEPUI_INLINE ints load_quads(Address address)
{
#if TEPUI_LANES == 4
   return load(address(0));
#else
   const auto pair = [&](int first) {
      return _mm256_set_m128i(load<__m128i>(address(first + 1)), load<__m128i>(address(first)));
   };
#if TEPUI_LANES == 8
   return ints(pair(0));
#else
   return ints(_mm512_inserti64x4(_mm512_castsi256_si512(pair(0)), pair(2), 1));
#endif
#endif
}

/// Calls `visit` with the number of each quad, and that quad of each vector.
template <typename Visit, typename... Vectors>
TEPUI_INLINE void for_each_quad(Visit visit, Vectors... values)
{
   const auto visit_one = [&]<int index>(std::integral_constant<int, index>) {
      visit(index, __builtin_shufflevector(values, values, 4 * index, 4 * index + 1, 4 * index + 2,
                                           4 * index + 3)...);
   };
   [&]<int... index>(std::integer_sequence<int, index...>) {
      (visit_one(std::integral_constant<int, index>()), ...);
   }(std::make_integer_sequence<int, quad_count>());
}

/// A bit for each lane that is negative.
TEPUI_INLINE uint32_t sign_bits(ints value)
{
#if TEPUI_LANES == 16
   return _mm512_movepi32_mask(__m512i(value));
#elif defined(__x86_64__)
   return TEPUI_X86(movemask_ps)(floats(value));
#else
   const ints bits = (value >> 31) & ints{1, 2, 4, 8};
   return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

constexpr uint32_t all_lanes = (1U << width) - 1;

/// All four bits of each quad that has any.
TEPUI_INLINE uint32_t whole_quads(uint32_t bits)
{
   bits |= bits >> 2;
   return ((bits | bits >> 1) & 0x1111) * 15;
}

/// Stores the quads that whole_quads() named one after another, and anything up to a vector.
TEPUI_INLINE void store_packed(int32_t *to, ints value, uint32_t quads)
{
#if TEPUI_LANES == 16
   store(to, _mm512_mask_compress_epi32(__m512i(value), __mmask16(quads), __m512i(value)));
#else
   for_each_quad([&](int index, quad part) { store(to + (index ? quads & 4 : 0), part); }, value);
#endif
}

template <typename Vector>
TEPUI_INLINE Vector choose_bits(Vector mask, Vector if_set, Vector if_clear)
{
   return (mask & if_set) | (~mask & if_clear);
}

TEPUI_INLINE floats to_floats(ints value)
{
   return __builtin_convertvector(value, floats);
}

// As on x86, min and max give `right` if either is a NaN, or both are zeros.

#ifdef __x86_64__

TEPUI_INLINE floats min(floats left, floats right)
{
   return TEPUI_X86(min_ps)(left, right);
}

TEPUI_INLINE floats max(floats left, floats right)
{
   return TEPUI_X86(max_ps)(left, right);
}

TEPUI_INLINE floats sqrt(floats value)
{
   return TEPUI_X86(sqrt_ps)(value);
}

TEPUI_INLINE ints nearest(floats value)
{
   return ints(TEPUI_X86(cvtps_epi32)(value));
}

#else

TEPUI_INLINE floats min(floats left, floats right)
{
   return left < right ? left : right;
}

TEPUI_INLINE floats max(floats left, floats right)
{
   return left > right ? left : right;
}

TEPUI_INLINE floats sqrt(floats value)
{
   return floats(
      per_lane([&](int i) { return std::bit_cast<int32_t>(__builtin_sqrtf(value[i])); }));
}

TEPUI_INLINE ints nearest(floats value)
{
   return per_lane([&](int i) { return int32_t(__builtin_rintf(value[i])); });
}

#endif

TEPUI_INLINE floats clamp(floats value, float low, float high)
{
   return min(max(value, spread(low)), spread(high));
}

TEPUI_INLINE ints min(ints left, ints right)
{
   return left < right ? left : right;
}

TEPUI_INLINE ints max(ints left, ints right)
{
   return left > right ? left : right;
}

/// Fused if the processor can.
TEPUI_INLINE floats multiply_add(floats left, floats right, floats addend)
{
#if TEPUI_LANES > 4
   return TEPUI_X86(fmadd_ps)(left, right, addend);
#else
   return left * right + addend;
#endif
}

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
