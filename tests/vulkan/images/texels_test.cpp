#include "vulkan/images/fixture.h"

#include <numeric>

namespace tepui::test {
namespace {

constexpr const char *without_format = "#extension GL_EXT_shader_image_load_formatted : require\n";

/// The layout qualifier for a format, or nothing if GLSL has none.
std::string qualifier_of(const texel_format &format)
{
   static const std::map<std::string, std::string> suffixes = {
      {"UNORM", ""}, {"SNORM", "_snorm"}, {"UINT", "ui"}, {"SINT", "i"}, {"SFLOAT", "f"}};
   if (format.layout == "B10G11R11")
      return "r11f_g11f_b10f";
   if (format.layout == "A2B10G10R10" && format.number[0] == 'U')
      return "rgb10_a2" + suffixes.at(format.number);
   if (format.is_packed || format.layout[0] != 'R' || (format.bits(2) && !format.bits(3)) ||
       !suffixes.contains(format.number))
      return "";
   return fmt::format("{}{}{}",
                      format.bits(3)   ? "rgba"
                      : format.bits(1) ? "rg"
                                       : "r",
                      format.bits(0), suffixes.at(format.number));
}

class texels : public image_test {
protected:
   std::vector<texel_format> buffer_formats(VkFormatFeatureFlags2 features) const
   {
      std::vector<texel_format> formats = texel_formats();
      std::erase_if(formats, [&](const texel_format &entry) {
         return (host.format_properties(entry.format).bufferFeatures & features) != features;
      });
      EXPECT_FALSE(formats.empty());
      return formats;
   }

   /// Of a unorm or snorm format, some are out of range.
   std::vector<dvec4> random_values(const texel_format &format, size_t count)
   {
      std::vector<dvec4> values = format.decode(format.random_texels(random, count));
      for (dvec4 &value : values) {
         for (double &channel : value)
            channel = format.is_integer() ? channel : float(between(-1.2, 1.2));
      }
      return values;
   }

   buffer make_words(const texel_format &format, const std::vector<dvec4> &values)
   {
      std::vector<uvec4> words;
      for (const dvec4 &value : values)
         words.push_back(to_words(value, format.prefix()));
      return make_buffer(words);
   }

   std::vector<dvec4> read_values(const texel_format &format, const buffer &source)
   {
      std::vector<dvec4> values;
      for (const uvec4 &words : read<uvec4>(source))
         values.push_back(from_words(words, format.prefix()));
      return values;
   }

   testing::AssertionResult are_decoded(const texel_format &format,
                                        const std::vector<dvec4> &actual,
                                        const std::vector<dvec4> &expected) const
   {
      if (format.number == "SRGB")
         return are_near(actual, expected, is_tepui() ? 4e-5 : 4e-3);
      return are_near(actual, expected, 0, format.is_integer() ? 0 : 3e-7);
   }

   /// Exchanges a storage image's texels with a buffer's values. Its width leaves whole groups, and
   /// one that is partly outside.
   void exchange(const texel_format &format, const std::string &qualifier, uint32_t group_width)
   {
      SCOPED_TRACE(format.name());
      const test_texture texture = make_texture(format, {.extent = {37, 4, 1}});
      const std::vector<dvec4> written = random_values(format, 37 * 4);
      const buffer values = make_words(format, written);
      run(fmt::format(R"({}
             layout(local_size_x = {}, local_size_y = 4) in;
             layout(binding = 0{}) uniform {} picture;
             layout(binding = 1) buffer block {{ {prefix}vec4 values[4][37]; }};
             void main()
             {{
                const ivec2 at = ivec2(gl_GlobalInvocationID);
                if (at.x < 37) {{
                   const {prefix}vec4 before = imageLoad(picture, at);
                   imageStore(picture, at, values[at.y][at.x]);
                   values[at.y][at.x] = before;
                }}
             }})",
                      without_format, group_width, qualifier.empty() ? "" : ", " + qualifier,
                      texture.glsl_type("image"), fmt::arg("prefix", format.prefix())),
          {storage(texture.view), storage(values)}, (36 + group_width) / group_width);
      EXPECT_TRUE(
         are_decoded(format, read_values(format, values), texture.reference.levels[0].texels));
      EXPECT_TRUE(are_rounded(format, format.decode(read_bytes(texture.made, format)), written,
                              is_tepui() ? 0.52 : 1));
   }
};

TEST_F(texels, every_format_is_fetched)
{
   NEEDS("robustImageAccess", "robustImageAccess2", "VK_EXT_image_robustness");
   for (const texel_format &format : formats_with(VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT)) {
      const test_texture texture = make_texture(format, {.extent = {20, 3, 1}, .levels = 2});
      std::vector<lookup> lookups;
      std::vector<dvec4> expected;
      for (int i = 0; i < 70; i++) {
         const int level = i / 60;
         lookups.push_back({.offset = {i % 20, i / 20 % 3, level}});
         expected.push_back(texture.reference.levels[level].texels[i % 60]);
      }
      for (const std::array<int, 4> outside :
           {std::array{-1, 0, 0, 0}, {20, 0, 0, 0}, {0, 1, 1, 0}, {0, 1 << 30, 0, 0}}) {
         lookups.push_back({.offset = outside});
         expected.push_back(format.clamp({}));
      }
      const std::vector<dvec4> fetched = evaluate(
         fmt::format("layout(binding = 2) uniform {} picture;", texture.glsl_type("sampler")),
         "texelFetch(picture, at.offset.xy, at.offset.z)",
         {sampled(texture.view, make_sampler({}))}, lookups, format.prefix());
      EXPECT_TRUE(are_decoded(format, fetched, expected)) << format.name();
   }
}

TEST_F(texels, every_format_is_loaded_and_stored_without_a_qualifier)
{
   NEEDS("shaderStorageImageReadWithoutFormat", "shaderStorageImageWriteWithoutFormat");
   for (const texel_format &format :
        formats_with(VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT |
                     VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT))
      exchange(format, "", 8);
}

TEST_F(texels, every_qualifier_loads_and_stores)
{
   NEEDS("shaderStorageImageExtendedFormats");
   constexpr uint32_t group_widths[] = {16, 8, 4, 32, 3};
   size_t count = 0;
   for (const texel_format &format : formats_with(VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT)) {
      if (const std::string qualifier = qualifier_of(format); !qualifier.empty())
         exchange(format, qualifier, group_widths[count++ % std::size(group_widths)]);
   }
   EXPECT_EQ(count, 39U);
}

TEST_F(texels, every_format_is_fetched_from_buffers)
{
   for (const texel_format &format : buffer_formats(VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT)) {
      const auto alignment = host.properties_of<VkPhysicalDeviceVulkan13Properties>(
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
      const size_t skipped = alignment.uniformTexelBufferOffsetSingleTexelAlignment ? 3 : 256;
      const std::vector<uint8_t> bytes = format.random_texels(random, skipped + 41);
      std::vector<dvec4> expected = format.decode(bytes);
      expected.erase(expected.begin(), expected.begin() + skipped);
      const std::string declaration =
         fmt::format("layout(binding = 2) uniform {}samplerBuffer row;", format.prefix());
      const descriptor row =
         uniform(make_view(make_buffer(bytes, VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT),
                           format.format, skipped * format.bytes()));
      EXPECT_TRUE(are_decoded(format,
                              evaluate(declaration, "texelFetch(row, i + textureSize(row) - 41)",
                                       {row}, std::vector<lookup>(41), format.prefix()),
                              expected))
         << format.name();
   }
}

TEST_F(texels, every_format_is_loaded_and_stored_in_buffers)
{
   for (const texel_format &format : buffer_formats(VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT)) {
      const std::string qualifier =
         host.has("shaderStorageImageReadWithoutFormat") ? "" : qualifier_of(format);
      if (qualifier.empty() && !host.has("shaderStorageImageReadWithoutFormat"))
         continue;
      SCOPED_TRACE(format.name());
      const std::vector<uint8_t> before = format.random_texels(random, 41);
      const std::vector<dvec4> written = random_values(format, 41);
      const buffer row = make_buffer(before);
      const buffer values = make_words(format, written);
      run(fmt::format(R"({0}
             layout(local_size_x = 48) in;
             layout(binding = 0{1}) uniform {2}imageBuffer row;
             layout(binding = 1) buffer block {{ {2}vec4 values[]; }};
             void main()
             {{
                const int i = int(gl_GlobalInvocationID.x);
                if (i < imageSize(row)) {{
                   const {2}vec4 before = imageLoad(row, i);
                   imageStore(row, i, values[i]);
                   values[i] = before;
                }}
             }})",
                      without_format, qualifier.empty() ? "" : ", " + qualifier, format.prefix()),
          {storage(make_view(row, format.format)), storage(values)});
      EXPECT_TRUE(are_decoded(format, read_values(format, values), format.decode(before)));
      EXPECT_TRUE(
         are_rounded(format, format.decode(row.as<uint8_t>()), written, is_tepui() ? 0.52 : 1));
   }
}

TEST_F(texels, every_view_type_has_sizes_and_storage)
{
   struct shape {
      VkImageViewType type;
      VkExtent3D extent;
      uint32_t layers;
      const char *coordinate;
      const char *padding;
      dvec4 sizes;
   };
   const shape shapes[] = {
      {VK_IMAGE_VIEW_TYPE_1D, {12, 1, 1}, 1, "x", ", 0, 0", {6, 0, 0, 3}},
      {VK_IMAGE_VIEW_TYPE_1D_ARRAY, {12, 1, 1}, 3, "xz", ", 0", {6, 3, 0, 3}},
      {VK_IMAGE_VIEW_TYPE_2D_ARRAY, {12, 5, 1}, 3, "xyz", "", {6, 2, 3, 3}},
      {VK_IMAGE_VIEW_TYPE_3D, {12, 1, 7}, 1, "xyz", "", {6, 1, 3, 3}},
      {VK_IMAGE_VIEW_TYPE_CUBE, {5, 5, 1}, 6, "xyz", ", 0", {2, 2, 0, 3}},
      {VK_IMAGE_VIEW_TYPE_CUBE_ARRAY, {5, 5, 1}, 12, "xyz", "", {2, 2, 2, 3}},
   };
   const texel_format &format = texel_format_of(VK_FORMAT_R32_UINT);
   for (const shape &entry : shapes) {
      const test_texture texture = make_texture(
         format, {.extent = entry.extent, .type = entry.type, .levels = 3, .layers = entry.layers});
      SCOPED_TRACE(texture.glsl_type("image"));
      const VkImageView second =
         make_view(texture.made, {.viewType = entry.type,
                                  .subresourceRange = {format.aspect, 1, 1, 0, entry.layers}});
      const auto evaluated = [&](const std::string &expression,
                                 const std::vector<lookup> &lookups) {
         return evaluate(fmt::format("layout(binding = 2) uniform {} whole;\n"
                                     "layout(binding = 3, r32ui) uniform {} second;",
                                     texture.glsl_type("sampler"), texture.glsl_type("image")),
                         expression, {sampled(texture.view, make_sampler({})), storage(second)},
                         lookups, "u");
      };
      EXPECT_EQ(
         evaluated(fmt::format("textureSize(whole, at.offset.x){}, textureQueryLevels(whole)",
                               entry.padding),
                   {{.offset = {1}}})[0],
         entry.sizes);
      EXPECT_EQ(evaluated(fmt::format("imageSize(second){}, 3", entry.padding), {{}})[0],
                entry.sizes);

      const reference_level &level = texture.reference.levels[1];
      std::vector<lookup> lookups;
      for (int i = 0; i < int(level.texels.size()); i++)
         lookups.push_back({.offset = {i % level.size[0], i / level.size[0] % level.size[1],
                                       i / level.size[0] / level.size[1]}});
      EXPECT_EQ(evaluated(fmt::format("imageAtomicExchange(second, at.offset.{}, i), 0, 0, 1",
                                      entry.coordinate),
                          lookups),
                level.texels);
      std::vector<uint32_t> indices(lookups.size());
      std::iota(indices.begin(), indices.end(), 0);
      EXPECT_EQ(read(texture.made, {1}), indices);
   }
}

TEST_F(texels, atomics_meet_in_images_and_buffers)
{
   const image picture = make_image({.format = VK_FORMAT_R32_SINT, .extent = {8, 1, 1}});
   const std::vector<int32_t> before{0, 0, 0, -1, 0, 0, 5, 5};
   write(picture, before);
   const buffer row = make_buffer(std::vector<uint32_t>{0, 1000});
   run(R"(layout(local_size_x = 50) in;
          layout(binding = 0, r32i) uniform iimage2D picture;
          layout(binding = 1, r32ui) uniform uimageBuffer row;
          void main()
          {
             const int i = int(gl_GlobalInvocationID.x);
             imageAtomicAdd(picture, ivec2(0, 0), i);
             imageAtomicMin(picture, ivec2(1, 0), -i);
             imageAtomicMax(picture, ivec2(2, 0), 100 - i);
             imageAtomicAnd(picture, ivec2(3, 0), ~(1 << i % 8));
             imageAtomicOr(picture, ivec2(4, 0), 1 << i % 9);
             imageAtomicXor(picture, ivec2(5, 0), i * i);
             if (imageAtomicCompSwap(picture, ivec2(6, 0), 5, 9) == 5)
                imageAtomicAdd(row, 0, 1u);
             imageAtomicCompSwap(picture, ivec2(7, 0), 4, 9);
             imageAtomicMax(row, 1, uint(-i));
          })",
       {storage(picture.view), storage(make_view(row, VK_FORMAT_R32_UINT))}, 4);
   int squares = 0;
   for (int i = 0; i < 200; i++)
      squares ^= i * i;
   EXPECT_EQ(read<int32_t>(picture), (std::vector{19900, -199, 100, -256, 511, squares, 9, 5}));
   EXPECT_EQ(read<uint32_t>(row), (std::vector{1U, ~0U}));
}

TEST_F(texels, floats_are_exchanged_and_added)
{
   NEEDS("VK_EXT_shader_atomic_float", "shaderImageFloat32Atomics", "shaderImageFloat32AtomicAdd");
   const image picture = make_image({.format = VK_FORMAT_R32_SFLOAT, .extent = {2, 1, 1}});
   write(picture, std::vector{1.0F, 7.0F});
   run(R"(#extension GL_EXT_shader_atomic_float : require
          layout(local_size_x = 20) in;
          layout(binding = 0, r32f) uniform image2D picture;
          void main() { imageAtomicAdd(picture, ivec2(0), imageAtomicExchange(picture, ivec2(1, 0), 0.5)); })",
       {storage(picture.view)});
   EXPECT_EQ(read<float>(picture), (std::vector{17.5F, 0.5F}));
}

TEST_F(texels, writes_outside_are_dropped)
{
   NEEDS("robustImageAccess", "robustBufferAccess");
   const texel_format &format = texel_format_of(VK_FORMAT_R32_UINT);
   const test_texture texture = make_texture(
      format, {.extent = {16, 2, 1}, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .layers = 3});
   const VkImageView middle =
      make_view(texture.made,
                {.viewType = texture.made.type, .subresourceRange = {format.aspect, 0, 1, 1, 1}});
   const buffer row = make_buffer(1024);
   run(R"(layout(local_size_x = 16) in;
          layout(binding = 0, r32ui) uniform uimage2DArray picture;
          layout(binding = 1, r32ui) uniform uimageBuffer row;
          void main()
          {
             const int i = int(gl_LocalInvocationID.x);
             const ivec3 places[] = {{i + 16, 0, 0}, {i - 16, 1, 0}, {i, 2, 0}, {i, -1, 0}, {i, 0, 1}, {i, 0, -1}};
             imageStore(picture, places[gl_WorkGroupID.x], uvec4(7));
             imageAtomicAdd(picture, places[gl_WorkGroupID.x], 1u);
             imageStore(row, i + 4, uvec4(7));
             imageAtomicAdd(row, -1 - i, 1u);
          })",
       {storage(middle), storage(make_view(row, format.format, 256, 16))}, 6);
   EXPECT_EQ(read_bytes(texture.made, format), texture.bytes[0]);
   EXPECT_EQ(read<uint32_t>(row), std::vector<uint32_t>(256));
}

TEST_F(texels, null_descriptors_are_zeros)
{
   NEEDS("VK_EXT_robustness2", "nullDescriptor");
   const std::vector<descriptor> nulls = {
      {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, {}, {{make_sampler({})}}},
      storage(VkImageView()),
      uniform(VkBufferView())};
   for (const char *expression :
        {"textureLod(picture, vec2(0.5), 1)", "texelFetch(picture, ivec2(0), 0)",
         "textureGather(picture, vec2(0))", "imageLoad(stored, ivec2(i, 0))", "texelFetch(row, 0)",
         "(imageStore(stored, ivec2(i, 0), vec4(1)), vec4(0))",
         "textureSize(picture, i), textureQueryLevels(picture), textureSize(row)",
         "imageSize(stored), 0, 0"}) {
      EXPECT_TRUE(are_near(evaluate(R"(layout(binding = 2) uniform sampler2D picture;
                                       layout(binding = 3, rgba8) uniform image2D stored;
                                       layout(binding = 4) uniform samplerBuffer row;)",
                                    expression, nulls, std::vector<lookup>(32)),
                           std::vector<dvec4>(32)))
         << expression;
   }
}

TEST_F(texels, each_invocation_may_name_another_image_or_buffer)
{
   NEEDS("shaderStorageImageArrayNonUniformIndexing",
         "shaderUniformTexelBufferArrayNonUniformIndexing",
         "shaderStorageTexelBufferArrayNonUniformIndexing");
   descriptor pictures{VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};
   descriptor sources{VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER};
   descriptor counts{VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER};
   std::vector<image> images;
   const buffer counted = make_buffer(3 * 256);
   for (uint32_t i = 0; i < 3; i++) {
      images.push_back(make_image({.format = VK_FORMAT_R32_UINT, .extent = {10, 1, 1}}));
      pictures.images.push_back(storage(images[i].view).images[0]);
      sources.texel_buffers.push_back(
         make_view(make_buffer(std::vector{i + 5}), VK_FORMAT_R32_UINT));
      counts.texel_buffers.push_back(make_view(counted, VK_FORMAT_R32_UINT, 256 * i, 4));
   }
   run(R"(#extension GL_EXT_nonuniform_qualifier : require
          layout(local_size_x = 30) in;
          layout(binding = 0, r32ui) uniform uimage2D pictures[3];
          layout(binding = 1) uniform usamplerBuffer sources[3];
          layout(binding = 2, r32ui) uniform uimageBuffer counts[3];
          void main()
          {
             const int i = int(gl_LocalInvocationID.x);
             const uvec4 value = texelFetch(sources[nonuniformEXT(i % 3)], 0);
             imageStore(pictures[nonuniformEXT(i % 3)], ivec2(i / 3, 0), value);
             imageAtomicAdd(counts[nonuniformEXT(i / 10)], 0, i);
          })",
       {pictures, sources, counts});
   for (uint32_t i = 0; i < 3; i++) {
      EXPECT_EQ(read(images[i]), std::vector<uint32_t>(10, i + 5));
      EXPECT_EQ(counted.as<uint32_t>()[64 * i], 45 + 100 * i);
   }
}

TEST_F(texels, arrays_take_an_index_that_all_share)
{
   NEEDS("shaderSampledImageArrayDynamicIndexing", "shaderStorageImageArrayDynamicIndexing",
         "shaderUniformTexelBufferArrayDynamicIndexing",
         "shaderStorageTexelBufferArrayDynamicIndexing");
   std::vector<descriptor> arrays = {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
                                     {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
                                     {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
                                     {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER}};
   for (uint32_t i = 0; i < 3; i++) {
      const image picture = make_image({.format = VK_FORMAT_R32_UINT, .extent = {1, 1, 1}});
      write(picture, std::vector{10 + i});
      arrays[0].images.push_back(sampled(picture.view, make_sampler({})).images[0]);
      arrays[2].texel_buffers.push_back(
         make_view(make_buffer(std::vector{20 + i}), picture.format));
   }
   arrays[1].images = arrays[0].images;
   arrays[3].texel_buffers = arrays[2].texel_buffers;
   EXPECT_EQ(evaluate(R"(layout(binding = 2) uniform usampler2D a[3];
                         layout(binding = 3, r32ui) uniform uimage2D b[3];
                         layout(binding = 4) uniform usamplerBuffer c[3];
                         layout(binding = 5, r32ui) uniform uimageBuffer d[3];
                         #define AT(array, n) array[lookups[0].offset[n]])",
                      "textureLod(AT(a, 0), vec2(0), 0).x, imageLoad(AT(b, 1), ivec2(0)).x, "
                      "texelFetch(AT(c, 2), 0).x, imageLoad(AT(d, 3), 0).x",
                      arrays, {{.offset = {2, 1, 1, 2}}}, "u")[0],
             (dvec4{12, 11, 21, 22}));
}

TEST_F(texels, arrays_may_be_longer_than_a_binding_table)
{
   NEEDS("shaderSampledImageArrayNonUniformIndexing");
   constexpr uint32_t count = 260;
   descriptor all{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};
   // Each image has two texels, and its sampler decides which is past the edge.
   const auto value_of = [](uint32_t index) { return 2 * index + (index % 3 == 0); };
   for (uint32_t i = 0; i < count; i++) {
      const image picture = make_image({.format = VK_FORMAT_R32_UINT, .extent = {2, 1, 1}});
      write(picture, std::vector{2 * i, 2 * i + 1});
      const reference_sampler sampler{{.addressModeU = i % 3
                                                          ? VK_SAMPLER_ADDRESS_MODE_REPEAT
                                                          : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE}};
      all.images.push_back(sampled(picture.view, make_sampler(sampler)).images[0]);
   }
   descriptor some = all;
   some.images.resize(40);
   std::string sum = "0u";
   uint32_t total = 0;
   for (uint32_t i = 0; i < count; i++) {
      sum += fmt::format(" + READ(many[{}])", i);
      total += value_of(i);
   }
   std::vector<dvec4> expected;
   for (uint32_t i = 0; i < 37; i++)
      expected.push_back({double(value_of(7 * i)), double(value_of(i)), double(total), 0});
   EXPECT_EQ(
      evaluate(R"(#extension GL_EXT_nonuniform_qualifier : require
                         layout(binding = 2) uniform usampler2D many[260];
                         layout(binding = 3) uniform usampler2D some[40];
                         #define READ(picture) textureLod(picture, vec2(1.25, 0.5), 0).x)",
               "READ(many[nonuniformEXT(7 * i)]), READ(some[nonuniformEXT(i)]), " + sum + ", 0",
               {all, some}, std::vector<lookup>(expected.size()), "u"),
      expected);
}

TEST_F(texels, samples_are_stored_and_fetched)
{
   NEEDS("shaderStorageImageMultisample");
   const image picture = make_image({.format = VK_FORMAT_R16G16B16A16_UINT,
                                     .extent = {5, 3, 1},
                                     .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                     .layers = 2,
                                     .samples = VK_SAMPLE_COUNT_4_BIT});
   std::vector<lookup> lookups;
   std::vector<dvec4> expected;
   for (int i = 0; i < 120; i++) {
      lookups.push_back({.offset = {i % 5, i / 5 % 3, i / 15 % 2, i / 30}});
      expected.push_back({double(i), 4, 4, 2});
   }
   const auto evaluated = [&](const char *expression) {
      return evaluate("layout(binding = 2, rgba16ui) uniform uimage2DMSArray stored;\n"
                      "layout(binding = 3) uniform usampler2DMSArray picture;",
                      expression, {storage(picture.view), sampled(picture.view, make_sampler({}))},
                      lookups, "u");
   };
   evaluated("(imageStore(stored, at.offset.xyz, at.offset.w, uvec4(i, imageSamples(stored), "
             "textureSamples(picture), textureSize(picture).z)), 0)");
   EXPECT_EQ(evaluated("texelFetch(picture, at.offset.xyz, at.offset.w)"), expected);
   EXPECT_EQ(evaluated("imageLoad(stored, at.offset.xyz, at.offset.w)"), expected);
}

} // namespace
} // namespace tepui::test
