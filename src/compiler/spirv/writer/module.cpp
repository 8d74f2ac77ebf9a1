#include "compiler/spirv/writer/module.h"

#include "compiler/spirv/grammar.h"

#include <algorithm>
#include <bit>

namespace tepui::spirv_output {
namespace {

using namespace spv;

constexpr uint32_t never = UINT32_MAX;

/// What a capability takes beyond SPIR-V 1.0.
struct capability_rule {
   Capability capability;
   std::string_view extension;
   /// The version that needs no extension for it, and the first that can have it at all.
   uint32_t core_version = never;
   uint32_t first_version = 0;
};

constexpr uint32_t v1_3 = spirv_version(1, 3);
constexpr uint32_t v1_4 = spirv_version(1, 4);
constexpr uint32_t v1_5 = spirv_version(1, 5);
constexpr uint32_t v1_6 = spirv_version(1, 6);
constexpr std::string_view descriptor_indexing = "SPV_EXT_descriptor_indexing";

constexpr capability_rule capability_rules[] = {
   {CapabilityGroupNonUniform, {}, v1_3, v1_3},
   {CapabilityGroupNonUniformVote, {}, v1_3, v1_3},
   {CapabilityGroupNonUniformArithmetic, {}, v1_3, v1_3},
   {CapabilityGroupNonUniformBallot, {}, v1_3, v1_3},
   {CapabilityGroupNonUniformShuffle, {}, v1_3, v1_3},
   {CapabilityGroupNonUniformShuffleRelative, {}, v1_3, v1_3},
   {CapabilityGroupNonUniformClustered, {}, v1_3, v1_3},
   {CapabilityGroupNonUniformQuad, {}, v1_3, v1_3},
   {CapabilitySubgroupBallotKHR, "SPV_KHR_shader_ballot"},
   {CapabilitySubgroupVoteKHR, "SPV_KHR_subgroup_vote"},
   {CapabilityDrawParameters, "SPV_KHR_shader_draw_parameters", v1_3},
   {CapabilityDeviceGroup, "SPV_KHR_device_group", v1_3},
   {CapabilityMultiView, "SPV_KHR_multiview", v1_3},
   {CapabilityStorageBuffer16BitAccess, "SPV_KHR_16bit_storage", v1_3},
   {CapabilityUniformAndStorageBuffer16BitAccess, "SPV_KHR_16bit_storage", v1_3},
   {CapabilityStoragePushConstant16, "SPV_KHR_16bit_storage", v1_3},
   {CapabilityStorageInputOutput16, "SPV_KHR_16bit_storage", v1_3},
   {CapabilityStorageBuffer8BitAccess, "SPV_KHR_8bit_storage", v1_5},
   {CapabilityUniformAndStorageBuffer8BitAccess, "SPV_KHR_8bit_storage", v1_5},
   {CapabilityStoragePushConstant8, "SPV_KHR_8bit_storage", v1_5},
   {CapabilityShaderNonUniform, descriptor_indexing, v1_5},
   {CapabilityRuntimeDescriptorArray, descriptor_indexing, v1_5},
   // These are in 1.5 too, but the validators of 2023 take them only with the extension.
   {CapabilityInputAttachmentArrayDynamicIndexing, descriptor_indexing},
   {CapabilityUniformTexelBufferArrayDynamicIndexing, descriptor_indexing},
   {CapabilityStorageTexelBufferArrayDynamicIndexing, descriptor_indexing},
   {CapabilityVulkanMemoryModel, "SPV_KHR_vulkan_memory_model", v1_5, v1_3},
   {CapabilityPhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer", v1_5},
   {CapabilityDemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation", v1_6},
   {CapabilityShaderViewportIndexLayerEXT, "SPV_EXT_shader_viewport_index_layer"},
   {CapabilityStencilExportEXT, "SPV_EXT_shader_stencil_export"},
   {CapabilityFragmentFullyCoveredEXT, "SPV_EXT_fragment_fully_covered"},
   {CapabilityFragmentDensityEXT, "SPV_EXT_fragment_invocation_density"},
   {CapabilityFragmentBarycentricKHR, "SPV_KHR_fragment_shader_barycentric"},
   {CapabilityFragmentShadingRateKHR, "SPV_KHR_fragment_shading_rate"},
   {CapabilityFragmentShaderPixelInterlockEXT, "SPV_EXT_fragment_shader_interlock"},
   {CapabilityFragmentShaderSampleInterlockEXT, "SPV_EXT_fragment_shader_interlock"},
   {CapabilitySampleMaskPostDepthCoverage, "SPV_KHR_post_depth_coverage"},
   {CapabilityComputeDerivativeGroupQuadsNV, "SPV_NV_compute_shader_derivatives"},
   {CapabilityComputeDerivativeGroupLinearNV, "SPV_NV_compute_shader_derivatives"},
   {CapabilityAtomicStorageOps, "SPV_KHR_shader_atomic_counter_ops"},
   {CapabilityAtomicFloat16AddEXT, "SPV_EXT_shader_atomic_float16_add"},
   {CapabilityAtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"},
   {CapabilityAtomicFloat64AddEXT, "SPV_EXT_shader_atomic_float_add"},
   {CapabilityAtomicFloat16MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"},
   {CapabilityAtomicFloat32MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"},
   {CapabilityAtomicFloat64MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"},
   {CapabilityInt64ImageEXT, "SPV_EXT_shader_image_int64"},
   {CapabilityImageGatherBiasLodAMD, "SPV_AMD_texture_gather_bias_lod"},
   {CapabilityImageReadWriteLodAMD, "SPV_AMD_shader_image_load_store_lod"},
   {CapabilityShaderClockKHR, "SPV_KHR_shader_clock"},
   {CapabilityRayQueryKHR, "SPV_KHR_ray_query"},
   {CapabilityRayTracingKHR, "SPV_KHR_ray_tracing", never, v1_4},
   {CapabilityMeshShadingEXT, "SPV_EXT_mesh_shader", never, v1_4},
   {CapabilityWorkgroupMemoryExplicitLayoutKHR, "SPV_KHR_workgroup_memory_explicit_layout", never,
    v1_4},
};

size_t text_words(std::string_view text)
{
   return text.size() / 4 + 1;
}

uint32_t *copy_words(words source, uint32_t *next)
{
   for (uint32_t word : source)
      *next++ = word;
   return next;
}

/// SPIR-V packs text as a little-endian host does, and Tepui runs on no other.
uint32_t *copy_text(std::string_view text, uint32_t *next)
{
   next[text_words(text) - 1] = 0;
   text.copy(reinterpret_cast<char *>(next), text.size());
   return next + text_words(text);
}

uint32_t first_word(Op op, size_t operand_words)
{
   return uint32_t(operand_words + 1) << WordCountShift | op;
}

/// Of the character at the front; 0 if that is not one.
size_t utf8_length(std::string_view text)
{
   const auto lead = uint8_t(text[0]);
   if (lead < 0x80)
      return lead != 0;
   const size_t length = std::countl_one(lead);
   const bool is_whole = lead >= 0xc2 && lead <= 0xf4 && length <= text.size() &&
                         std::ranges::all_of(text.substr(1, length - 1), is_utf8_continuation);
   return is_whole ? length : 0;
}

} // namespace

std::string as_literal_string(std::string_view text)
{
   std::string result(text);
   for (size_t at = 0; at < text.size();) {
      const size_t length = utf8_length(text.substr(at));
      if (length == 0)
         result[at] = '?';
      at += std::max<size_t>(length, 1);
   }
   return result;
}

module_builder::module_builder(const spirv_writer_options &options, diagnostics &log)
   : options(options), log(log)
{
}

uint32_t *module_builder::extend(section where, size_t count)
{
   buffer &target = sections[unsigned(where)];
   if (target.size + count > target.capacity) {
      target.capacity = std::max<size_t>(2 * (target.size + count), 256);
      auto *larger = static_cast<uint32_t *>(memory.allocate(target.capacity * sizeof(uint32_t)));
      std::copy_n(target.data, target.size, larger);
      target.data = larger;
   }
   return target.data + std::exchange(target.size, target.size + count);
}

uint32_t *module_builder::start_instruction(section where, Op op, size_t operand_words)
{
   if (operand_words >= universal_limit::instruction_words) {
      refuse("this takes an {} of {} words, and SPIR-V allows {}",
             find_spirv_instruction(op)->name(), operand_words + 1,
             universal_limit::instruction_words);
   }
   uint32_t *next = extend(where, operand_words + 1);
   *next = first_word(op, operand_words);
   return next + 1;
}

void module_builder::add(section where, Op op, words head, words tail)
{
   copy_words(tail, copy_words(head, start_instruction(where, op, head.size() + tail.size())));
}

void module_builder::add_with_text(section where, Op op, words head, std::string_view text,
                                   words tail)
{
   uint32_t *next = start_instruction(where, op, head.size() + text_words(text) + tail.size());
   copy_words(tail, copy_text(text, copy_words(head, next)));
}

spirv_id module_builder::declare_once(Op op, spirv_id type, words operands)
{
   spirv_id &id = known.find({op, type}, operands);
   if (id == 0) {
      id = new_id();
      if (type)
         add(section::declarations, op, {type, id}, operands);
      else
         add(section::declarations, op, {id}, operands);
   }
   return id;
}

void module_builder::decorate(spirv_id target, Decoration decoration, words arguments)
{
   add(section::annotations, OpDecorate, {target, decoration}, arguments);
}

void module_builder::name(spirv_id target, const char *text)
{
   if (options.has_names && text)
      add_with_text(section::names, OpName, {target}, text);
}

spirv_id module_builder::string(std::string_view text)
{
   const std::span<uint32_t> packed = memory.create_array<uint32_t>(text_words(text));
   copy_text(as_literal_string(text), packed.data());
   spirv_id &id = known.find({OpString}, {packed});
   if (id == 0) {
      id = new_id();
      add(section::sources, OpString, {id}, {packed});
   }
   return id;
}

spirv_id module_builder::import(spirv_id &imported, std::string_view name)
{
   if (imported == 0) {
      imported = new_id();
      add_with_text(section::imports, OpExtInstImport, {imported}, name);
   }
   return imported;
}

spirv_id module_builder::glsl_instructions()
{
   return import(glsl_import, "GLSL.std.450");
}

spirv_id module_builder::debug_printf_instructions()
{
   if (!is_at_least(1, 6))
      require_extension("SPV_KHR_non_semantic_info");
   return import(printf_import, "NonSemantic.DebugPrintf");
}

std::span<uint32_t> module_builder::contents(section where)
{
   return {sections[unsigned(where)].data, sections[unsigned(where)].size};
}

void module_builder::end_function()
{
   const std::span<const uint32_t> body = contents(section::body);
   std::ranges::copy(body, extend(section::functions, body.size()));
   add(section::functions, OpFunctionEnd, {});
   sections[unsigned(section::body)].size = 0;
}

bool module_builder::has(Capability capability) const
{
   return std::ranges::find(capabilities, capability) != capabilities.end();
}

void module_builder::require(Capability capability)
{
   if (has(capability))
      return;
   capabilities.push_back(capability);
   const auto *rule = std::ranges::find(capability_rules, capability, &capability_rule::capability);
   if (rule == std::end(capability_rules))
      return;
   if (options.version < rule->first_version) {
      const std::string_view name = find_spirv_enumerant("Capability", capability)->name();
      require_version(rule->first_version, "the capability " + std::string(name));
   }
   if (options.version < rule->core_version)
      require_extension(rule->extension);
}

void module_builder::require_extension(std::string_view extension)
{
   if (std::ranges::find(extensions, extension) == extensions.end())
      extensions.push_back(extension);
}

void module_builder::require_version(uint32_t version, std::string_view feature)
{
   if (options.version < version) {
      refuse("{} needs SPIR-V 1.{}, but the target is SPIR-V 1.{}", feature, version >> 8 & 0xff,
             options.version >> 8 & 0xff);
   }
}

void module_builder::check_limit(size_t count, uint32_t limit, std::string_view what)
{
   if (count > limit)
      refuse("SPIR-V allows at most {} {}", limit, what);
}

std::vector<uint32_t> module_builder::instructions() const
{
   size_t size = 0;
   for (const buffer &part : sections)
      size += part.size;
   std::vector<uint32_t> joined;
   joined.reserve(size);
   for (const buffer &part : sections)
      joined.insert(joined.end(), part.data, part.data + part.size);
   return joined;
}

std::vector<uint32_t> module_builder::finish(std::span<const uint32_t> instructions)
{
   // The body is empty between functions.
   constexpr section front = section::body;
   constexpr uint32_t unregistered_generator = 0;
   const uint32_t header[] = {MagicNumber, options.version, unregistered_generator, next_id, 0};
   std::ranges::copy(header, extend(front, std::size(header)));
   for (Capability capability : capabilities)
      add(front, OpCapability, {capability});
   for (std::string_view extension : extensions)
      add_with_text(front, OpExtension, {}, extension);

   std::vector<uint32_t> result;
   result.reserve(contents(front).size() + instructions.size());
   result.assign(contents(front).begin(), contents(front).end());
   result.insert(result.end(), instructions.begin(), instructions.end());
   return result;
}

} // namespace tepui::spirv_output
