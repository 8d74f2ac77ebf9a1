#include "vulkan/images/fixture.h"

#include <fmt/ranges.h>

#include <cmath>

namespace tepui::test {
namespace {

using oracle = std::function<dvec4(const lookup &)>;

constexpr VkImageViewType view_types[] = {VK_IMAGE_VIEW_TYPE_1D,        VK_IMAGE_VIEW_TYPE_2D,
                                          VK_IMAGE_VIEW_TYPE_3D,        VK_IMAGE_VIEW_TYPE_CUBE,
                                          VK_IMAGE_VIEW_TYPE_1D_ARRAY,  VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                          VK_IMAGE_VIEW_TYPE_CUBE_ARRAY};
constexpr VkFormat varied_formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R16G16B16A16_UNORM,
                                       VK_FORMAT_R8_UNORM, VK_FORMAT_R16G16_SFLOAT};

/// The first components of a vector: ".xy" for two.
std::string first(int count)
{
   return std::string(".xyzw").substr(0, count + 1);
}

class sampling : public image_test {
protected:
   test_texture make_shape(VkFormat format, VkImageViewType type, uint32_t levels = 4)
   {
      const reference_texture shape{type};
      const uint32_t height = shape.is_cube() ? 11 : shape.components() > 1 ? 6 : 1;
      return make_texture(texel_format_of(format),
                          {.extent = {11, height, type == VK_IMAGE_VIEW_TYPE_3D ? 5U : 1},
                           .type = type,
                           .levels = levels,
                           .layers = (shape.is_cube() ? 6U : 1) * (shape.is_arrayed() ? 3 : 1)});
   }

   /// Any filters and address modes.
   reference_sampler random_sampler(const test_texture &texture)
   {
      reference_sampler sampler;
      VkSamplerCreateInfo &info = sampler.info;
      const int filters = 1 + can_filter(*texture.format);
      info.magFilter = VkFilter(below(filters));
      info.minFilter = VkFilter(below(filters));
      info.mipmapMode = VkSamplerMipmapMode(below(filters));
      for (VkSamplerAddressMode *mode :
           {&info.addressModeU, &info.addressModeV, &info.addressModeW})
         *mode = VkSamplerAddressMode(below(host.has("samplerMirrorClampToEdge") ? 5 : 4));
      const int border = below(3);
      info.borderColor = VkBorderColor(2 * border + texture.format->is_integer());
      const double white = border == 2;
      sampler.border = texture.format->clamp({white, white, white, double(border > 0)});
      return sampler;
   }

   static reference_sampler linear_sampler()
   {
      reference_sampler sampler;
      sampler.info.magFilter = sampler.info.minFilter = VK_FILTER_LINEAR;
      sampler.info.mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR;
      return sampler;
   }

   std::vector<lookup> random_lookups(const test_texture &texture, size_t count = 90)
   {
      std::vector<lookup> lookups(count);
      for (lookup &at : lookups) {
         const double reach = below(2) ? 0.7 : 2.5;
         for (float &component : at.coordinate)
            component = float(between(-reach, reach) + (texture.reference.is_cube() ? 0 : 0.5));
         if (texture.reference.is_arrayed())
            at.coordinate[texture.reference.components()] = float(between(-1, 4));
         at.lod = float(between(-1, 4));
         at.reference = float(between(-0.2, 1.2));
      }
      return lookups;
   }

   /// Of about one size for both, and for each a level of detail from -1 to 4.
   void add_gradients(const test_texture &texture, std::vector<lookup> &lookups)
   {
      for (lookup &at : lookups) {
         const double length = std::exp2(at.lod) / 11;
         // Other drivers may take the longest component for the length.
         const int only = is_tepui() ? -1 : below(texture.reference.components());
         for (int i = 0; i < texture.reference.components(); i++) {
            at.gradient_x[i] = only < 0 || only == i ? float(between(-length, length)) : 0;
            at.gradient_y[i] = only < 0 || only == i ? float(between(-length, length)) : 0;
         }
         at.lod = 0;
         at.has_gradients = true;
      }
   }

   /// Each result must lie among the reference's for lookups that are a rounding error away.
   void expect_sampled(const test_texture &texture, const std::vector<dvec4> &results,
                       const std::vector<lookup> &lookups, const oracle &expected) const
   {
      const bool is_float = texture.format->number.ends_with("FLOAT");
      const double tolerance =
         texture.format->is_integer() ? 0 : (is_tepui() ? 4e-4 : 0.012) * (is_float ? 8 : 1);
      const float shift = is_tepui() ? 2e-6F : 4e-4F;
      for (size_t i = 0; i < lookups.size(); i++) {
         const float lod_error = is_tepui() ? 1e-3F : lookups[i].has_gradients ? 0.12F : 0.01F;
         dvec4 low = expected(lookups[i]);
         dvec4 high = low;
         for (const int signs : {0, 5, 10, 15}) {
            lookup moved = lookups[i];
            for (int axis = 0; axis < 3; axis++)
               moved.coordinate[axis] += signs >> axis & 1 ? shift : -shift;
            moved.lod += signs & 8 ? lod_error : -lod_error;
            const dvec4 value = expected(moved);
            std::ranges::transform(low, value, low.begin(), std::ranges::min);
            std::ranges::transform(high, value, high.begin(), std::ranges::max);
         }
         for (int channel = 0; channel < 4; channel++) {
            const double value = results[i][channel];
            ASSERT_TRUE(value >= low[channel] - tolerance && value <= high[channel] + tolerance)
               << fmt::format("{} of {} at {}, level {}: {}, not {}", texture.glsl_type("sampler"),
                              texture.format->name(), lookups[i].coordinate, lookups[i].lod,
                              results[i], expected(lookups[i]));
         }
      }
   }

   /// In `expression`, `picture` is the texture and `P` its coordinate.
   void check(const test_texture &texture, const reference_sampler &sampler,
              const std::string &expression, const std::vector<lookup> &lookups,
              oracle expected = {})
   {
      const VkSamplerCreateInfo &info = sampler.info;
      SCOPED_TRACE(fmt::format("{}, filters {} {} {}, address modes {} {} {}", expression,
                               int(info.magFilter), int(info.minFilter), int(info.mipmapMode),
                               int(info.addressModeU), int(info.addressModeV),
                               int(info.addressModeW)));
      if (!expected)
         expected = [&](const lookup &at) { return texture.reference.sample(sampler, at); };
      const std::string declarations =
         fmt::format("{}\nlayout(binding = 2) uniform {}{} picture;\n#define P at.coordinate{}\n",
                     extensions, texture.glsl_type("sampler"), info.compareEnable ? "Shadow" : "",
                     first(texture.reference.components() + texture.reference.is_arrayed()));
      expect_sampled(texture,
                     evaluate(declarations, expression,
                              {sampled(texture.view, make_sampler(sampler))}, lookups,
                              texture.format->prefix()),
                     lookups, expected);
   }

   void check_lod(const test_texture &texture, const reference_sampler &sampler)
   {
      check(texture, sampler, "textureLod(picture, P, at.lod)", random_lookups(texture));
   }

   /// Each quad of a row is a lookup, whose coordinate changes by its gradients from pixel to
   /// pixel. It gives the first pixel of each.
   std::vector<dvec4> draw_quads(const test_texture &texture, const reference_sampler &sampler,
                                 const std::string &expression, const std::vector<lookup> &lookups)
   {
      const image target = make_image(
         {.format = VK_FORMAT_R32G32B32A32_SFLOAT, .extent = {uint32_t(2 * lookups.size()), 2, 1}});
      const std::string source = fmt::format(
         R"({}
            {}
            layout(binding = 0) uniform given {{ lookup lookups[40]; }};
            layout(binding = 1) uniform {} picture;
            layout(location = 0) out vec4 color;
            void main()
            {{
               const ivec2 pixel = ivec2(gl_FragCoord.xy);
               const lookup at = lookups[pixel.x / 2];
               const vec4 moved = at.coordinate + at.gradient_x * (pixel.x & 1) + at.gradient_y * pixel.y;
               #define P moved{}
               color = {};
            }})",
         extensions, lookup_declarations, texture.glsl_type("sampler"),
         first(texture.reference.components() + texture.reference.is_arrayed()), expression);
      draw(make_graphics({.fragment = source,
                          .descriptors = {uniform(make_buffer(lookups)),
                                          sampled(texture.view, make_sampler(sampler))},
                          .colors = {target.format}}),
           target);
      const std::vector<uvec4> pixels = read<uvec4>(target);
      std::vector<dvec4> results;
      for (size_t i = 0; i < lookups.size(); i++)
         results.push_back(from_words(pixels[2 * i], ""));
      return results;
   }

   std::string extensions;
};

TEST_F(sampling, every_format_is_sampled)
{
   for (const texel_format &format : formats_with(VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT)) {
      const test_texture texture = make_texture(format, {.extent = {7, 5, 1}});
      check(texture, can_filter(format) ? linear_sampler() : reference_sampler{},
            "textureLod(picture, P, 0)", random_lookups(texture, 40));
   }
}

TEST_F(sampling, every_format_is_reduced)
{
   NEEDS("samplerFilterMinmax", "VK_EXT_sampler_filter_minmax");
   for (const texel_format &format :
        formats_with(VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT |
                     VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT)) {
      if (format.is_integer())
         continue;
      reference_sampler sampler = linear_sampler();
      sampler.reduction = VkSamplerReductionMode(1 + below(2));
      // Lavapipe blends the two levels.
      sampler.info.mipmapMode = VkSamplerMipmapMode(is_tepui());
      const test_texture texture = make_texture(format, {.extent = {7, 5, 1}, .levels = 2});
      check(texture, sampler, "textureLod(picture, P, at.lod)", random_lookups(texture, 20));
   }
}

TEST_F(sampling, every_view_type_takes_filters_and_address_modes)
{
   NEEDS("imageCubeArray", "samplerMirrorClampToEdge", "VK_KHR_sampler_mirror_clamp_to_edge");
   for (const VkImageViewType type : view_types) {
      for (const VkFormat format : varied_formats) {
         const test_texture texture = make_shape(format, type);
         for (int i = 0; i < 3; i++)
            check_lod(texture, random_sampler(texture));
      }
      const test_texture integers = make_shape(VK_FORMAT_R16G16_SINT, type);
      check_lod(integers, random_sampler(integers));
   }
}

TEST_F(sampling, bytes_are_filtered_in_every_address_mode)
{
   for (const VkFormat format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8_UNORM}) {
      const test_texture texture = make_shape(format, VK_IMAGE_VIEW_TYPE_2D);
      for (int mode = 0; mode < (host.has("samplerMirrorClampToEdge") ? 5 : 4); mode++) {
         reference_sampler sampler = linear_sampler();
         sampler.info.addressModeU = sampler.info.addressModeV = VkSamplerAddressMode(mode);
         sampler.border = texture.format->clamp({});
         check_lod(texture, sampler);
      }
   }
}

TEST_F(sampling, samplers_bias_and_clamp_the_level)
{
   const test_texture texture = make_shape(VK_FORMAT_R16G16B16A16_UNORM, VK_IMAGE_VIEW_TYPE_2D);
   for (const auto &[low, high] :
        {std::pair{0.0F, 0.0F}, {0, 0.25}, {0.75, 2.25}, {-2, 1}, {5, 9}}) {
      for (int i = 0; i < 3; i++) {
         reference_sampler sampler = random_sampler(texture);
         sampler.info.minLod = low;
         sampler.info.maxLod = high;
         // A GPU keeps it in steps of a 256th.
         sampler.info.mipLodBias = float(std::round(between(-2, 2) * 256) / 256);
         check_lod(texture, sampler);
      }
   }
}

TEST_F(sampling, all_fifteen_levels_are_found)
{
   const uint32_t levels = std::min(15, std::ilogb(host.properties.limits.maxImageDimension1D) + 1);
   const test_texture texture = make_texture(
      texel_format_of(VK_FORMAT_R8_UINT),
      {.extent = {1U << (levels - 1), 1, 1}, .type = VK_IMAGE_VIEW_TYPE_1D, .levels = levels});
   std::vector<lookup> lookups(levels);
   for (uint32_t i = 0; i < levels; i++)
      lookups[i] = {.coordinate = {0.7F}, .lod = float(i)};
   const std::vector<dvec4> results =
      evaluate("layout(binding = 2) uniform usampler1D picture;",
               "textureLod(picture, at.coordinate.x, at.lod)",
               {sampled(texture.view, make_sampler({}))}, lookups, "u");
   for (uint32_t i = 0; i < levels; i++)
      EXPECT_EQ(results[i], texture.reference.sample({}, lookups[i])) << "level " << i;
}

TEST_F(sampling, gradients_choose_the_level)
{
   for (const VkImageViewType type : view_types) {
      const test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, type);
      if (texture.reference.is_cube() && !is_tepui())
         continue;
      std::vector<lookup> lookups = random_lookups(texture);
      add_gradients(texture, lookups);
      const std::string part = first(texture.reference.components());
      check(texture, linear_sampler(),
            fmt::format("textureGrad(picture, P, at.gradient_x{0}, at.gradient_y{0})", part),
            lookups);
   }
}

TEST_F(sampling, fragments_choose_the_level)
{
   for (const VkImageViewType type : view_types) {
      const test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, type);
      // A GPU takes differences between projected points, and not the projection's derivative.
      if (texture.reference.is_cube() &&
          (!is_tepui() || host.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU))
         continue;
      const reference_sampler sampler = type % 2 ? linear_sampler() : random_sampler(texture);
      const oracle expected = [&](const lookup &at) {
         return texture.reference.sample(sampler, at);
      };
      std::vector<lookup> lookups = random_lookups(texture, 40);
      add_gradients(texture, lookups);
      expect_sampled(texture, draw_quads(texture, sampler, "texture(picture, P)", lookups), lookups,
                     expected);
      for (lookup &at : lookups)
         at.lod = float(between(-2, 2));
      expect_sampled(texture, draw_quads(texture, sampler, "texture(picture, P, at.lod)", lookups),
                     lookups, expected);
   }
}

TEST_F(sampling, fragments_query_the_level)
{
   const test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_VIEW_TYPE_2D_ARRAY);
   reference_sampler sampler = linear_sampler();
   sampler.info.mipLodBias = 0.5;
   sampler.info.maxLod = 2.5;
   std::vector<lookup> lookups = random_lookups(texture, 40);
   add_gradients(texture, lookups);
   std::vector<dvec4> expected;
   for (const lookup &at : lookups) {
      const double lod = texture.reference.base_lod(at) + 0.5;
      expected.push_back({std::clamp(lod, 0.0, 2.5), lod});
   }
   EXPECT_TRUE(
      are_near(draw_quads(texture, sampler, "vec4(textureQueryLod(picture, P.xy), 0, 0)", lookups),
               expected, is_tepui() ? 1e-3 : 0.12));
}

TEST_F(sampling, shaders_clamp_the_level)
{
   NEEDS("shaderResourceMinLod");
   extensions = "#extension GL_ARB_sparse_texture_clamp : require";
   const test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_VIEW_TYPE_2D);
   std::vector<lookup> lookups = random_lookups(texture);
   add_gradients(texture, lookups);
   for (lookup &at : lookups)
      at.min_lod = float(between(0, 3));
   check(texture, linear_sampler(),
         "textureGradClampARB(picture, P, at.gradient_x.xy, at.gradient_y.xy, at.min_lod)",
         lookups);
}

TEST_F(sampling, offsets_move_by_texels)
{
   for (const VkImageViewType type :
        {VK_IMAGE_VIEW_TYPE_1D_ARRAY, VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_3D}) {
      const test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, type);
      std::vector<lookup> lookups = random_lookups(texture);
      for (lookup &at : lookups)
         at.offset = {-8, 7, 3};
      for (int i = 0; i < 5; i++)
         check(texture, random_sampler(texture),
               fmt::format("textureLodOffset(picture, P, at.lod, ivec3(-8, 7, 3){})",
                           first(texture.reference.components())),
               lookups);
   }
}

TEST_F(sampling, gathers_take_four_texels)
{
   for (const VkImageViewType type :
        {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_CUBE}) {
      for (int component = 0; component < 4; component++) {
         const bool takes_integers = component == 1 && type != VK_IMAGE_VIEW_TYPE_CUBE;
         const test_texture texture =
            make_shape(takes_integers ? VK_FORMAT_R32G32_UINT : varied_formats[component], type);
         reference_sampler sampler = random_sampler(texture);
         sampler.info.addressModeU = VkSamplerAddressMode(component);
         check(texture, sampler, fmt::format("textureGather(picture, P, {})", component),
               random_lookups(texture),
               [&](const lookup &at) { return texture.reference.gather(sampler, at, component); });
      }
   }
}

TEST_F(sampling, gathers_take_offsets)
{
   NEEDS("shaderImageGatherExtended");
   const test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_VIEW_TYPE_2D);
   const VkPhysicalDeviceLimits &limits = host.properties.limits;
   std::vector<lookup> lookups = random_lookups(texture);
   for (lookup &at : lookups) {
      for (int &component : at.offset)
         component = limits.minTexelGatherOffset +
                     below(int(limits.maxTexelGatherOffset) - limits.minTexelGatherOffset + 1);
   }
   for (int mode = 0; mode < 4; mode++) {
      reference_sampler sampler;
      sampler.info.addressModeU = sampler.info.addressModeV = VkSamplerAddressMode(mode);
      check(texture, sampler, "textureGatherOffset(picture, P, at.offset.xy, 2)", lookups,
            [&](const lookup &at) { return texture.reference.gather(sampler, at, 2); });
   }
   check(texture, {},
         "textureGatherOffsets(picture, P, ivec2[](ivec2(0, -3), ivec2(1, -1), ivec2(2, 1), "
         "ivec2(3)))",
         lookups, [&](lookup at) {
            dvec4 result;
            for (int i = 0; i < 4; i++) {
               at.offset = {i, 2 * i - 3};
               result[i] = texture.reference.gather({}, at, 0)[3];
            }
            return result;
         });
}

TEST_F(sampling, every_depth_format_is_compared)
{
   if (!host.copies_depth())
      require_graphics();
   int comparison = 0;
   for (const texel_format &format :
        formats_with(VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT)) {
      if (format.aspect != VK_IMAGE_ASPECT_DEPTH_BIT)
         continue;
      const test_texture flat = make_shape(format.format, VK_IMAGE_VIEW_TYPE_2D);
      const test_texture cube = make_shape(format.format, VK_IMAGE_VIEW_TYPE_CUBE, 1);
      for (int i = 0; i < 2; i++) {
         reference_sampler sampler = random_sampler(flat);
         sampler.info.compareEnable = true;
         sampler.info.compareOp = VkCompareOp(comparison++ % 8);
         std::vector<lookup> lookups = random_lookups(flat);
         for (size_t j = 0; j < lookups.size() && is_tepui(); j += 2)
            lookups[j].reference = float(flat.reference.sample({}, lookups[j])[0]);
         check(flat, sampler, "textureLod(picture, vec3(P, at.reference), at.lod), 0, 0, 1",
               lookups);
         check(cube, sampler, "textureGather(picture, P, at.reference)", random_lookups(cube),
               [&](const lookup &at) { return cube.reference.gather(sampler, at, 0); });
      }
   }
}

TEST_F(sampling, views_swizzle_and_take_parts)
{
   for (const VkFormat format :
        {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R16G16_UNORM, VK_FORMAT_R8G8_SINT}) {
      test_texture texture = make_shape(format, VK_IMAGE_VIEW_TYPE_2D_ARRAY);
      reference_texture &seen = texture.reference;
      seen.layers = 2;
      seen.levels = {seen.levels[1], seen.levels[2]};
      for (reference_level &level : seen.levels)
         level.texels.erase(level.texels.begin(), level.texels.begin() + level.texels.size() / 3);
      for (int i = 0; i < 3; i++) {
         const auto any = [&] { return VkComponentSwizzle(below(7)); };
         seen.swizzle = {any(), any(), any(), any()};
         texture.view =
            make_view(texture.made, {.viewType = seen.type,
                                     .components = seen.swizzle,
                                     .subresourceRange = {texture.made.aspects, 1, 2, 1, 2}});
         check_lod(texture, texture.format->is_integer() ? reference_sampler{} : linear_sampler());
      }
   }
}

TEST_F(sampling, coordinates_may_be_unnormalized)
{
   const test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_VIEW_TYPE_2D, 1);
   std::vector<lookup> lookups = random_lookups(texture);
   for (lookup &at : lookups)
      at.coordinate = {at.coordinate[0] * 11, at.coordinate[1] * 6};
   for (const VkFilter filter : {VK_FILTER_NEAREST, VK_FILTER_LINEAR}) {
      const reference_sampler sampler{{.magFilter = filter,
                                       .minFilter = filter,
                                       .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                       .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                       .unnormalizedCoordinates = true}};
      check(texture, sampler, "textureLod(picture, P, 0)", lookups);
   }
}

TEST_F(sampling, borders_take_any_color)
{
   NEEDS("VK_EXT_custom_border_color", "customBorderColors", "customBorderColorWithoutFormat");
   for (const VkFormat format :
        {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_R8G8_SNORM,
         VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R16G16B16A16_SINT, VK_FORMAT_D16_UNORM}) {
      if (format == VK_FORMAT_D16_UNORM && !host.copies_depth())
         continue;
      const test_texture texture = make_shape(format, VK_IMAGE_VIEW_TYPE_2D);
      const bool is_integer = texture.format->is_integer();
      const dvec4 color = is_integer ? dvec4{7, -300, 0, 12} : dvec4{0.25, -0.5, 1.5, 0.75};
      VkSamplerCustomBorderColorCreateInfoEXT custom{
         VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT};
      std::ranges::copy(to_words(color, texture.format->prefix()), custom.customBorderColor.uint32);
      reference_sampler sampler = random_sampler(texture);
      sampler.info.pNext = &custom;
      sampler.info.addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
      sampler.info.borderColor =
         is_integer ? VK_BORDER_COLOR_INT_CUSTOM_EXT : VK_BORDER_COLOR_FLOAT_CUSTOM_EXT;
      sampler.border = texture.format->clamp(color);
      check_lod(texture, sampler);
   }
}

TEST_F(sampling, borders_are_swizzled)
{
   NEEDS("VK_EXT_border_color_swizzle", "borderColorSwizzle", "borderColorSwizzleFromImage");
   test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_VIEW_TYPE_2D);
   texture.reference.swizzle = {VK_COMPONENT_SWIZZLE_A, VK_COMPONENT_SWIZZLE_ONE,
                                VK_COMPONENT_SWIZZLE_A, VK_COMPONENT_SWIZZLE_R};
   texture.view = make_view(
      texture.made, {.viewType = texture.made.type, .components = texture.reference.swizzle});
   reference_sampler sampler = linear_sampler();
   sampler.info.addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
   sampler.info.borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK;
   sampler.border = {0, 0, 0, 1};
   check_lod(texture, sampler);
}

TEST_F(sampling, alpha_may_be_the_highest_nibble)
{
   NEEDS("VK_EXT_4444_formats", "formatA4R4G4B4", "formatA4B4G4R4");
   for (const VkFormat format : {VK_FORMAT_A4R4G4B4_UNORM_PACK16, VK_FORMAT_A4B4G4R4_UNORM_PACK16})
      check_lod(make_shape(format, VK_IMAGE_VIEW_TYPE_2D), linear_sampler());
}

TEST_F(sampling, cubes_may_have_seams)
{
   NEEDS("VK_EXT_non_seamless_cube_map", "nonSeamlessCubeMap");
   const test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_VIEW_TYPE_CUBE);
   for (int i = 0; i < 5; i++) {
      reference_sampler sampler = random_sampler(texture);
      sampler.info.flags = VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT;
      sampler.info.magFilter = VK_FILTER_LINEAR;
      // Lavapipe always clamps.
      if (!is_tepui())
         sampler.info.addressModeU = sampler.info.addressModeV =
            VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
      check_lod(texture, sampler);
   }
}

/// Vulkan leaves the scheme open. Ours is the one that it suggests.
TEST_F(sampling, anisotropy_averages_along_the_longer_axis)
{
   NEEDS("samplerAnisotropy");
   if (!is_tepui())
      GTEST_SKIP() << "each driver has its own scheme";
   const test_texture texture =
      make_texture(texel_format_of(VK_FORMAT_R8G8B8A8_UNORM), {.extent = {64, 64, 1}, .levels = 7});
   reference_sampler sampler = linear_sampler();
   sampler.info.anisotropyEnable = true;
   sampler.info.maxAnisotropy = 8;
   std::vector<lookup> lookups = random_lookups(texture);
   for (lookup &at : lookups) {
      const float shorter = float(between(1, 3)) / 64;
      const float longer = shorter * (float(below(12)) + 1.5F);
      at.gradient_x = {0.6F * longer, 0.8F * longer};
      at.gradient_y = {0.8F * shorter, -0.6F * shorter};
      at.lod = 0;
   }
   check(texture, sampler, "textureGrad(picture, P, at.gradient_y.xy, at.gradient_x.xy)", lookups,
         [&](const lookup &at) {
            const double longer = at.gradient_x[1] / 0.8;
            const double ratio = std::min(longer / (at.gradient_y[0] / 0.8), 8.0);
            const int count = int(std::ceil(ratio));
            dvec4 mean{};
            for (int i = 0; i < count; i++) {
               lookup moved = at;
               moved.lod += float(std::log2(longer * 64 / ratio));
               for (int axis = 0; axis < 2; axis++)
                  moved.coordinate[axis] += at.gradient_x[axis] * ((i + 0.5F) / count - 0.5F);
               const dvec4 value = texture.reference.sample(sampler, moved);
               for (int channel = 0; channel < 4; channel++)
                  mean[channel] += value[channel] / count;
            }
            return mean;
         });
}

TEST_F(sampling, wild_coordinates_stay_in_the_image)
{
   if (!is_tepui())
      GTEST_SKIP() << "Vulkan leaves the results undefined";
   constexpr float wild[] = {NAN,     INFINITY, -INFINITY, 3e38F, -3e38F,
                             0x1p31F, -0x1p31F, -1e-30F,   0};
   std::vector<lookup> lookups(400);
   for (lookup &at : lookups) {
      for (float &component : at.coordinate)
         component = wild[below(std::size(wild))];
      at.lod = wild[below(std::size(wild))];
   }
   for (const VkImageViewType type :
        {VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_CUBE}) {
      const test_texture texture = make_shape(VK_FORMAT_R8G8B8A8_UNORM, type);
      const VkClearColorValue white{{1, 1, 1, 1}};
      const VkImageSubresourceRange whole = texture.made.range();
      vkCmdClearColorImage(commands, texture.made.handle, VK_IMAGE_LAYOUT_GENERAL, &white, 1,
                           &whole);
      barrier();
      for (int mode = 0; mode < 4; mode++) {
         reference_sampler sampler = random_sampler(texture);
         sampler.info.addressModeU = VkSamplerAddressMode(mode);
         sampler.info.borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE;
         // A weight may be no number, but a texel is always one of the image's.
         for (const dvec4 &result :
              evaluate(fmt::format("layout(binding = 2) uniform {} picture;",
                                   texture.glsl_type("sampler")),
                       "textureLod(picture, at.coordinate.xyz, at.lod)",
                       {sampled(texture.view, make_sampler(sampler))}, lookups))
            ASSERT_TRUE(result[0] == 1 || std::isnan(result[0])) << result[0];
      }
   }
}

TEST_F(sampling, each_invocation_may_name_other_descriptors)
{
   NEEDS("shaderSampledImageArrayNonUniformIndexing");
   std::vector<test_texture> textures;
   std::vector<reference_sampler> samplers;
   descriptor images{VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE};
   descriptor filters{VK_DESCRIPTOR_TYPE_SAMPLER};
   descriptor combined{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};
   for (int i = 0; i < 3; i++) {
      textures.push_back(make_shape(varied_formats[i], VK_IMAGE_VIEW_TYPE_2D));
      samplers.push_back(linear_sampler());
      samplers[i].info.addressModeU = VkSamplerAddressMode(i);
      combined.images.push_back(sampled(textures[i].view, make_sampler(samplers[i])).images[0]);
   }
   images.images = filters.images = combined.images;
   std::vector<lookup> lookups = random_lookups(textures[0]);
   for (lookup &at : lookups)
      at.gradient_x = {float(below(3)), float(below(3))};
   const auto check_pairs = [&](const std::string &picture, int sampler_index) {
      const std::vector<dvec4> results =
         evaluate(R"(#extension GL_EXT_nonuniform_qualifier : require
                     #define INDEX(n) nonuniformEXT(int(at.gradient_x[n]))
                     layout(binding = 2) uniform texture2D images[3];
                     layout(binding = 3) uniform sampler filters[3];
                     layout(binding = 4) uniform sampler2D combined[3];)",
                  "textureLod(" + picture + ", at.coordinate.xy, at.lod)",
                  {images, filters, combined}, lookups);
      expect_sampled(textures[0], results, lookups, [&](const lookup &at) {
         return textures[int(at.gradient_x[0])].reference.sample(
            samplers[int(at.gradient_x[sampler_index])], at);
      });
   };
   check_pairs("combined[INDEX(0)]", 0);
   check_pairs("nonuniformEXT(sampler2D(images[INDEX(0)], filters[INDEX(1)]))", 1);
}

} // namespace
} // namespace tepui::test
