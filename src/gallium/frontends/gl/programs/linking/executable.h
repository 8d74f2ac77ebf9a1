#pragma once

#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/language.h"
#include "compiler/ir/shader.h"
#include "compiler/passes/specialize.h"
#include "gallium/frontends/gl/programs/linking/resources.h"

#include <bitset>

namespace tepui::gl {

/// What a shader object held when it was compiled or specialized.
struct shader_source {
   shader_stage stage = shader_stage::vertex;
   /// GLSL with nothing left to include, or SPIR-V.
   std::string text;
   bool is_spirv = false;
   std::string entry_point;
   std::vector<specialization_value> specializations;
};

struct bound_location {
   std::string name;
   uint32_t location = 0;
   uint8_t blend_index = 0;
};

/// All that a link depends on, and so all that a program binary must hold.
struct link_request {
   std::vector<std::shared_ptr<const shader_source>> shaders;
   std::vector<bound_location> attributes;
   std::vector<bound_location> fragment_outputs;
   std::vector<std::string> feedback_varyings;
   bool has_separate_feedback_buffers = false;
   bool is_separable = false;
   /// Only a hint: every program has a binary.
   bool is_binary_wanted = false;
};

// Each stage has a descriptor set of its own, so that separable programs can be mixed freely.
constexpr uint32_t default_block_binding = 0;
constexpr uint32_t state_block_binding = 1;
constexpr uint32_t first_resource_binding = 2;

/// One binding of a stage's set, from first_resource_binding on.
struct stage_binding {
   enum class kind : uint8_t { texture, image, uniform_block, storage_block, counter_buffer };

   kind holds;
   image_shape shape;
   bool is_written = false;
   /// Of the first element, among the units or among the blocks of its kind. The elements for
   /// atomic counters are OpenGL's binding points from 0.
   uint32_t first = 0;
   uint32_t count = 1;
};

class builtin_set {
public:
   bool has(builtin_variable builtin) const { return bits[unsigned(builtin)]; }
   void add(builtin_variable builtin) { bits.set(unsigned(builtin)); }

private:
   std::bitset<UINT8_MAX + 1> bits;
};

struct subroutine_location {
   /// Among the stage's subroutine uniforms; -1 if no active one is here.
   int32_t uniform = -1;
   uint32_t initial_choice = 0;
};

struct executable_stage {
   /// One function with one exit, whose resources have their bindings. Built-in state is still in
   /// uniforms, and a varying that is matched by name to another program has no location.
   ir_shader shader;
   /// No other stage of this process has had it.
   uint64_t serial = 0;
   std::vector<stage_binding> bindings;
   builtin_set inputs;
   builtin_set outputs;
   /// A bit for each element of gl_TexCoord that it may read.
   uint8_t coordinates_read = 0;
   /// A bit for each draw buffer that it may write.
   uint8_t color_outputs = 0;
   bool has_integer_color = false;
   std::vector<subroutine_location> subroutine_locations;
};

/// One of OpenGL's attributes that a vertex shader reads.
struct placed_attribute {
   uint8_t attribute;
   /// The device's differ, since it gives a dvec3 or dvec4 two.
   uint8_t location;
   base_type base;
   bool is_wide;
};

struct uniform_location {
   static constexpr int32_t unused = -1;
   /// Declared for a uniform that is not active. Setting it does nothing.
   static constexpr int32_t inactive = -2;

   int32_t uniform = unused;
   uint32_t array_index = 0;
};

/// The result of a link. Only the uniforms' values and the blocks' bindings change afterwards.
struct executable {
   link_request request;
   std::array<std::optional<executable_stage>, stage_count> stages;
   std::array<resource_list, interface_count> interfaces;
   std::vector<uniform_location> uniform_locations;
   std::vector<placed_attribute> attributes;
   std::array<uint32_t, glsl::resource_limits::max_transform_feedback_buffers> feedback_strides{};
   std::array<uint8_t, glsl::resource_limits::max_transform_feedback_buffers> feedback_streams{};
   bool is_es = false;
   bool is_spirv = false;

   /// In the scalar layout, which is how the application passes arrays too.
   std::vector<std::byte> default_block;
   /// The texture or image unit that each sampler and image names.
   std::vector<int32_t> units;
};

} // namespace tepui::gl
