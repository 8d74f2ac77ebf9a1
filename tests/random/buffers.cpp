#include "random/buffers.h"

#include "random/random_source.h"

#include <fmt/core.h>

#include <bit>

namespace tepui::test {
namespace {

constexpr fixed_declaration declarations[] = {
   {"results", "layout(std430, binding = 3) buffer Results { uvec4 results[]; };"},
   {"far", "layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Far "
           "{ Record records[4]; };\nlayout(push_constant) uniform Addresses { Far far; };"},
   {"state", "layout(std430, binding = 2) buffer State { Record state[4]; };"},
   {"settings", "layout(std140, row_major, binding = 1) uniform Settings { Record settings; };"},
   {"inputs", "layout(std430, binding = 0) readonly buffer Inputs { Record inputs[4]; };"},
   {"slots", "shared ivec3 slots[4][2];"},
   {"sum", "uvec4 sum = uvec4(0u);"},
   {"id", "#define id gl_GlobalInvocationID.x"},
   {"Record", "struct Record { float f; int i; vec2 p; mat2 m; vec3 v; uint u; ivec2 a[2]; bool b; "
              "uvec4 w; };"},
   {"special_int", "layout(constant_id = 0) const int special_int = 3;"},
   {"special_bool", "layout(constant_id = 1) const bool special_bool = true;"},
   {"main", "layout(local_size_x = 4, local_size_x_id = 2) in;"},
   {"Far", "#extension GL_EXT_buffer_reference : require\n"
           "#extension GL_EXT_scalar_block_layout : require"},
   {"unroll", "#extension GL_EXT_control_flow_attributes : require"},
   {"int16_t", "#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require"},
   {"int64_t", "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require"},
};

struct buffer_shape {
   const char *name;
   /// A letter for each word of an element: float, integer, boolean or padding.
   std::string_view element;
   unsigned count;

   char kind_of(size_t word) const { return element[word % element.size()]; }
};

constexpr std::string_view std430_record = "fifffffffffiiiiib...iiii";
constexpr std::string_view std140_record = "fiffff..ff..fffiii..ii..b...iiii";
constexpr std::string_view scalar_record = "fifffffffffiiiiibiiii";

/// By binding.
constexpr buffer_shape shapes[] = {
   {"inputs", std430_record, 4}, {"settings", std140_record, 1}, {"state", std430_record, 4},
   {"results", "iiii", 4},       {"far", scalar_record, 4},
};

uint32_t input_word(char kind, random_source &random)
{
   switch (kind) {
   case 'f': return std::bit_cast<uint32_t>(float(random.between(-8, 8)));
   case 'i': return random.chance(70) ? random.between(-4, 9) : random.bits();
   case 'b': return random.below(2);
   default: return 0xdeadbeef;
   }
}

} // namespace

std::span<const fixed_declaration> fixed_declarations()
{
   return declarations;
}

shader_buffers::shader_buffers()
{
   random_source random(1);
   for (const buffer_shape &shape : shapes) {
      std::vector<uint32_t> &buffer = words.emplace_back(shape.element.size() * shape.count);
      for (size_t i = 0; i < buffer.size(); i++)
         buffer[i] = input_word(shape.kind_of(i), random);
   }
}

interpreter_resources shader_buffers::resources()
{
   interpreter_resources result{.step_limit = 2'000'000};
   for (uint32_t binding = 0; binding < words.size(); binding++)
      result.buffers.push_back({0, binding, std::as_writable_bytes(std::span(words[binding]))});
   result.buffers[far_buffer].address = far_address;
   result.push_constants = std::as_writable_bytes(std::span(&far_address, 1));
   return result;
}

std::string shader_buffers::difference_from(const shader_buffers &expected) const
{
   for (size_t binding = 0; binding < words.size(); binding++) {
      for (size_t i = 0; i < words[binding].size(); i++) {
         const uint32_t found = words[binding][i];
         const uint32_t wanted = expected.words[binding][i];
         const bool are_zeros = shapes[binding].kind_of(i) == 'f' && (found | wanted) << 1 == 0;
         if (found != wanted && !are_zeros)
            return fmt::format("wrong result: word {} of '{}' is {:#x}, not {:#x}", i,
                               shapes[binding].name, found, wanted);
      }
   }
   return {};
}

} // namespace tepui::test
