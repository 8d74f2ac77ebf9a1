#pragma once

#include "compiler/targets/intel/state/commands.h"

#include <vulkan/vulkan_core.h>

/// Gen12's surface and sampler states.
namespace tepui::intel {

enum class surface_kind : uint8_t { line, plane, volume, cube, buffer, null = 7 };
enum class tiling : uint8_t { linear, x_major = 2, y_major };

/// Sizes and counts are stored less one.
namespace surface_state {
constexpr unsigned words = 16;
constexpr unsigned address = 8;
constexpr state_field cube_faces{0, 0, 6};
constexpr state_field tiles{0, 12, 2};
/// Of levels, in texels or blocks: the logarithm, less one.
constexpr state_field column_alignment{0, 14, 2};
constexpr state_field row_alignment{0, 16, 2};
constexpr state_field format{0, 18, 10};
constexpr state_field is_array{0, 28, 1};
constexpr state_field kind{0, 29, 3};
/// A quarter of the rows from one slice to the next; for lines, of the texels.
constexpr state_field slice_pitch{1, 0, 15};
constexpr state_field caching{1, 24, 7};
constexpr state_field width{2, 0, 14};
constexpr state_field height{2, 16, 14};
constexpr state_field pitch{3, 0, 18};
constexpr state_field depth{3, 21, 11};
/// The logarithm.
constexpr state_field samples{4, 3, 3};
constexpr state_field interleaves_samples{4, 6, 1};
constexpr state_field written_slices{4, 7, 11};
constexpr state_field first_slice{4, 18, 11};
constexpr state_field levels{5, 0, 4};
constexpr state_field first_level{5, 4, 4};
constexpr state_field mip_tail{5, 8, 4};
/// In fours.
constexpr state_field y_offset{5, 21, 3};
constexpr state_field x_offset{5, 25, 7};
constexpr state_field auxiliary_mode{6, 0, 3};
constexpr state_field min_lod{7, 0, 12};
enum selection : uint8_t { zero, one, red = 4 };
constexpr state_field selections[] = {{7, 25, 3}, {7, 22, 3}, {7, 19, 3}, {7, 16, 3}};
/// The pieces of a buffer's count of elements, from the lowest bits up.
constexpr state_field elements[] = {{2, 0, 7}, height, depth};
} // namespace surface_state

namespace sampler_state {
constexpr unsigned words = 4;
constexpr float lod_steps = 256;
enum filter : uint8_t { nearest, linear, anisotropic };
enum mip_mode : uint8_t { no_mips, nearest_mip, linear_mips = 3 };
enum wrapping : uint8_t { repeat, mirror, clamp, cube, border, mirror_once };
enum reducing : uint8_t { minimum = 2, maximum };
constexpr uint32_t clamps_as_opengl = 2;
constexpr state_field approximates_ellipse{0, 0, 1};
constexpr state_field lod_bias{0, 1, 13};
constexpr state_field minification{0, 14, 3};
constexpr state_field magnification{0, 17, 3};
constexpr state_field mipmap{0, 20, 2};
constexpr state_field lod_clamping{0, 27, 2};
constexpr state_field overrides_cube_wrapping{1, 0, 1};
/// An index of `failing_comparisons`.
constexpr state_field comparison{1, 1, 3};
constexpr state_field max_lod{1, 8, 12};
constexpr state_field min_lod{1, 20, 12};
/// From the dynamic state base.
constexpr state_field border_color{2, 6, 18};
constexpr state_field wrap[] = {{3, 6, 3}, {3, 3, 3}, {3, 0, 3}};
constexpr state_field has_reduction{3, 9, 1};
constexpr state_field is_unnormalized{3, 10, 1};
/// Minification and magnification alternate, for each axis.
constexpr state_field rounds_addresses{3, 13, 6};
/// Half the ratio, less one.
constexpr state_field anisotropy{3, 19, 3};
constexpr state_field reduction{3, 22, 2};

/// The hardware names the test of the texel against the reference that gives 0. These are
/// Vulkan's for the same: the test of the reference against the texel that gives 1.
constexpr VkCompareOp failing_comparisons[] = {
   VK_COMPARE_OP_NEVER,     VK_COMPARE_OP_ALWAYS, VK_COMPARE_OP_LESS_OR_EQUAL,
   VK_COMPARE_OP_NOT_EQUAL, VK_COMPARE_OP_LESS,   VK_COMPARE_OP_GREATER_OR_EQUAL,
   VK_COMPARE_OP_EQUAL,     VK_COMPARE_OP_GREATER};
} // namespace sampler_state

/// Bytes with no format, for untyped messages.
constexpr uint32_t raw_format = 0x1ff;

struct surface_format {
   VkFormat format;
   uint16_t code;
};

constexpr surface_format surface_formats[] = {
   {VK_FORMAT_R8_UNORM, 0x140},
   {VK_FORMAT_R8_SNORM, 0x141},
   {VK_FORMAT_R8_UINT, 0x143},
   {VK_FORMAT_R8_SINT, 0x142},
   {VK_FORMAT_R8G8_UNORM, 0x106},
   {VK_FORMAT_R8G8_SNORM, 0x107},
   {VK_FORMAT_R8G8_UINT, 0x109},
   {VK_FORMAT_R8G8_SINT, 0x108},
   {VK_FORMAT_R8G8B8_UNORM, 0x193},
   {VK_FORMAT_R8G8B8_SNORM, 0x194},
   {VK_FORMAT_R8G8B8_UINT, 0x1c8},
   {VK_FORMAT_R8G8B8_SINT, 0x1c9},
   {VK_FORMAT_R8G8B8_SRGB, 0x1a8},
   {VK_FORMAT_R8G8B8A8_UNORM, 0x0c7},
   {VK_FORMAT_R8G8B8A8_SNORM, 0x0c9},
   {VK_FORMAT_R8G8B8A8_UINT, 0x0cb},
   {VK_FORMAT_R8G8B8A8_SINT, 0x0ca},
   {VK_FORMAT_R8G8B8A8_SRGB, 0x0c8},
   {VK_FORMAT_R16_UNORM, 0x10a},
   {VK_FORMAT_R16_SNORM, 0x10b},
   {VK_FORMAT_R16_UINT, 0x10d},
   {VK_FORMAT_R16_SINT, 0x10c},
   {VK_FORMAT_R16_SFLOAT, 0x10e},
   {VK_FORMAT_R16G16_UNORM, 0x0cc},
   {VK_FORMAT_R16G16_SNORM, 0x0cd},
   {VK_FORMAT_R16G16_UINT, 0x0cf},
   {VK_FORMAT_R16G16_SINT, 0x0ce},
   {VK_FORMAT_R16G16_SFLOAT, 0x0d0},
   {VK_FORMAT_R16G16B16_UNORM, 0x19c},
   {VK_FORMAT_R16G16B16_SNORM, 0x19d},
   {VK_FORMAT_R16G16B16_UINT, 0x1b0},
   {VK_FORMAT_R16G16B16_SINT, 0x1b1},
   {VK_FORMAT_R16G16B16_SFLOAT, 0x19b},
   {VK_FORMAT_R16G16B16A16_UNORM, 0x080},
   {VK_FORMAT_R16G16B16A16_SNORM, 0x081},
   {VK_FORMAT_R16G16B16A16_UINT, 0x083},
   {VK_FORMAT_R16G16B16A16_SINT, 0x082},
   {VK_FORMAT_R16G16B16A16_SFLOAT, 0x084},
   {VK_FORMAT_R32_UINT, 0x0d7},
   {VK_FORMAT_R32_SINT, 0x0d6},
   {VK_FORMAT_R32_SFLOAT, 0x0d8},
   {VK_FORMAT_R32G32_UINT, 0x087},
   {VK_FORMAT_R32G32_SINT, 0x086},
   {VK_FORMAT_R32G32_SFLOAT, 0x085},
   {VK_FORMAT_R32G32B32_UINT, 0x042},
   {VK_FORMAT_R32G32B32_SINT, 0x041},
   {VK_FORMAT_R32G32B32_SFLOAT, 0x040},
   {VK_FORMAT_R32G32B32A32_UINT, 0x002},
   {VK_FORMAT_R32G32B32A32_SINT, 0x001},
   {VK_FORMAT_R32G32B32A32_SFLOAT, 0x000},
   {VK_FORMAT_B8G8R8A8_UNORM, 0x0c0},
   {VK_FORMAT_B8G8R8A8_SRGB, 0x0c1},
   {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 0x0c2},
   {VK_FORMAT_A2B10G10R10_UINT_PACK32, 0x0c4},
   {VK_FORMAT_A2R10G10B10_UNORM_PACK32, 0x0d1},
   {VK_FORMAT_B10G11R11_UFLOAT_PACK32, 0x0d3},
   {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 0x0ed},
   {VK_FORMAT_X8_D24_UNORM_PACK32, 0x0d9},
   {VK_FORMAT_R5G6B5_UNORM_PACK16, 0x100},
   {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 0x102},
   {VK_FORMAT_A4R4G4B4_UNORM_PACK16, 0x104},
   {VK_FORMAT_R5G5B5A1_UNORM_PACK16, 0x124},
   {VK_FORMAT_R4G4B4A4_UNORM_PACK16, 0x125},
   {VK_FORMAT_BC1_RGB_UNORM_BLOCK, 0x191},
   {VK_FORMAT_BC1_RGB_SRGB_BLOCK, 0x180},
   {VK_FORMAT_BC1_RGBA_UNORM_BLOCK, 0x186},
   {VK_FORMAT_BC1_RGBA_SRGB_BLOCK, 0x18b},
   {VK_FORMAT_BC2_UNORM_BLOCK, 0x187},
   {VK_FORMAT_BC2_SRGB_BLOCK, 0x18c},
   {VK_FORMAT_BC3_UNORM_BLOCK, 0x188},
   {VK_FORMAT_BC3_SRGB_BLOCK, 0x18d},
   {VK_FORMAT_BC4_UNORM_BLOCK, 0x189},
   {VK_FORMAT_BC4_SNORM_BLOCK, 0x199},
   {VK_FORMAT_BC5_UNORM_BLOCK, 0x18a},
   {VK_FORMAT_BC5_SNORM_BLOCK, 0x19a},
   {VK_FORMAT_BC6H_UFLOAT_BLOCK, 0x1a4},
   {VK_FORMAT_BC6H_SFLOAT_BLOCK, 0x1a1},
   {VK_FORMAT_BC7_UNORM_BLOCK, 0x1a2},
   {VK_FORMAT_BC7_SRGB_BLOCK, 0x1a3},
   {VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, 0x1aa},
   {VK_FORMAT_ETC2_R8G8B8_SRGB_BLOCK, 0x1af},
   {VK_FORMAT_ETC2_R8G8B8A1_UNORM_BLOCK, 0x1c0},
   {VK_FORMAT_ETC2_R8G8B8A1_SRGB_BLOCK, 0x1c1},
   {VK_FORMAT_ETC2_R8G8B8A8_UNORM_BLOCK, 0x1c2},
   {VK_FORMAT_ETC2_R8G8B8A8_SRGB_BLOCK, 0x1c3},
   {VK_FORMAT_EAC_R11_UNORM_BLOCK, 0x1ab},
   {VK_FORMAT_EAC_R11_SNORM_BLOCK, 0x1ad},
   {VK_FORMAT_EAC_R11G11_UNORM_BLOCK, 0x1ac},
   {VK_FORMAT_EAC_R11G11_SNORM_BLOCK, 0x1ae},
};

} // namespace tepui::intel
