// From indices to clipped primitives: assembly, the hardware vertex stage, and the set-up state.

#include "compiler/targets/amd/graphics_registers.h"
#include "compiler/targets/amd/hardware.h"
#include "gallium/drivers/cpu/raster/setup.h"
#include "sim/amd/pixel_stage.h"
#include "sim/amd/work.h"

#include <map>

namespace tepui::sim::navi {
namespace {

struct topology_row {
   primitive_type type;
   raster::primitive_shape shape;
   /// The indices that make the first primitive, and each one after.
   uint32_t first;
   uint32_t step;
   /// Of the primitive's own vertices, among its indices.
   std::array<uint8_t, 3> places;
};

constexpr auto point = raster::primitive_shape::point, line = raster::primitive_shape::line,
               triangle = raster::primitive_shape::triangle;

constexpr topology_row topologies[] = {
   {primitive_type::points, point, 1, 1, {0, 0, 0}},
   {primitive_type::lines, line, 2, 2, {0, 1, 1}},
   {primitive_type::line_strip, line, 2, 1, {0, 1, 1}},
   {primitive_type::triangles, triangle, 3, 3, {0, 1, 2}},
   {primitive_type::triangle_fan, triangle, 3, 1, {0, 1, 2}},
   {primitive_type::triangle_strip, triangle, 3, 1, {0, 1, 2}},
   {primitive_type::adjacent_lines, line, 4, 4, {1, 2, 2}},
   {primitive_type::adjacent_line_strip, line, 4, 1, {1, 2, 2}},
   {primitive_type::adjacent_triangles, triangle, 6, 6, {0, 2, 4}},
   {primitive_type::adjacent_triangle_strip, triangle, 6, 2, {0, 2, 4}},
   {primitive_type::rectangles, triangle, 3, 3, {0, 1, 2}},
};

constexpr size_t primitives_per_batch = 256;

const topology_row &topology_of(const register_file &registers)
{
   const uint32_t type = registers[VGT_PRIMITIVE_TYPE];
   const auto found = std::ranges::find(topologies, primitive_type(type), &topology_row::type);
   if (found == std::end(topologies))
      fail("primitive type {} is not simulated", type);
   return *found;
}

VkRect2D scissor_at(const register_file &registers, uint32_t address, VkRect2D within)
{
   using namespace scissor_corner;
   const uint32_t first = registers[address], end = registers[address + 4];
   const int32_t left = std::max<int32_t>(x.of(first), within.offset.x);
   const int32_t top = std::max<int32_t>(y.of(first), within.offset.y);
   const int32_t right = std::min<int32_t>(x.of(end), within.offset.x + within.extent.width);
   const int32_t bottom = std::min<int32_t>(y.of(end), within.offset.y + within.extent.height);
   return {{left, top}, {uint32_t(std::max(right - left, 0)), uint32_t(std::max(bottom - top, 0))}};
}

gallium::raster_state read_raster_state(const register_file &registers, bool is_rectangle)
{
   using namespace pa_su_sc_mode_cntl;
   using namespace pa_cl_clip_cntl;
   const uint32_t mode = is_rectangle ? 0 : registers[PA_SU_SC_MODE_CNTL];
   const uint32_t clipping = registers[PA_CL_CLIP_CNTL], outputs = registers[PA_CL_VS_OUT_CNTL];
   const auto polygon_mode = [&](bit_field face) {
      return poly_mode.of(mode) ? VkPolygonMode(draw_triangles - face.of(mode) % 3)
                                : VK_POLYGON_MODE_FILL;
   };
   const auto size_at = [&](uint32_t address) {
      return float(pa_su_size::low.of(registers[address])) / pa_su_size::steps_per_pixel;
   };
   const bool is_biased = poly_offset_front_enable.of(mode) || poly_offset_back_enable.of(mode);
   return {.discards = dx_rasterization_kill.of(clipping) != 0,
           .cull = cull_front.of(mode) | cull_back.of(mode) << 1,
           .front_face = VkFrontFace(front_is_clockwise.of(mode)),
           .polygon_modes = {polygon_mode(polymode_front_ptype), polygon_mode(polymode_back_ptype)},
           .clips_depth = !zclip_near_disable.of(clipping) && !clip_disable.of(clipping),
           .has_negative_depth_range = !dx_clip_space_def.of(clipping),
           .clip_distances = uint8_t(pa_cl_vs_out_cntl::clip_dist_ena.of(outputs)),
           .biased_modes = uint8_t(is_biased ? 7 : 0),
           .bias = {registers.real(PA_SU_POLY_OFFSET_FRONT_SCALE + 4),
                    registers.real(PA_SU_POLY_OFFSET_FRONT_SCALE) / pa_su_poly_offset::slope_scale,
                    registers.real(PA_SU_POLY_OFFSET_CLAMP)},
           .line_width = size_at(PA_SU_LINE_CNTL),
           .line_mode = pa_sc_line_cntl::perpendicular_endcap_ena.of(registers[PA_SC_LINE_CNTL])
                           ? VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT
                           : VK_LINE_RASTERIZATION_MODE_DEFAULT_EXT,
           .point_size =
              pa_cl_vs_out_cntl::use_vtx_point_size.of(outputs) ? 0 : size_at(PA_SU_POINT_SIZE)};
}

gallium::viewport_state read_viewports(const register_file &registers, VkRect2D area,
                                       bool has_negative_depth_range)
{
   using namespace pa_cl_vte_cntl;
   if (registers[PA_CL_VTE_CNTL] != (scales_and_offsets(~0U) | vtx_w0_fmt(1)))
      fail("PA_CL_VTE_CNTL {:#x} is not simulated", registers[PA_CL_VTE_CNTL]);
   const bool has_scissors =
      pa_sc_mode_cntl_0::vport_scissor_enable.of(registers[PA_SC_MODE_CNTL_0]);
   gallium::viewport_state state{.count = gallium::max_viewports};
   for (uint32_t i = 0; i < state.count; i++) {
      // Each axis has a scale, then an offset.
      const auto at = [&](uint32_t word) {
         return registers.real(PA_CL_VPORT_XSCALE + i * viewport_stride + 4 * word);
      };
      state.viewports[i] = {at(1) - at(0),
                            at(3) - at(2),
                            2 * at(0),
                            2 * at(2),
                            has_negative_depth_range ? at(5) - at(4) : at(5),
                            at(5) + at(4)};
      state.scissors[i] =
         has_scissors
            ? scissor_at(registers, PA_SC_VPORT_SCISSOR_0_TL + i * viewport_scissor_stride, area)
            : area;
   }
   return state;
}

class drawing {
public:
   drawing(const register_file &registers, const memory_port &memory)
      : registers(registers), memory(memory), topology(topology_of(registers)),
        stage(set_up_stage(stage_kind::vertex, registers, memory,
                           vgt_shader_stages_en::vs_w32_en.of(registers[VGT_SHADER_STAGES_EN]))),
        outputs(registers[PA_CL_VS_OUT_CNTL]),
        parameter_count(spi_vs_out_config::no_pc_export.of(registers[SPI_VS_OUT_CONFIG])
                           ? 0
                           : spi_vs_out_config::vs_export_count.of(registers[SPI_VS_OUT_CONFIG]) +
                                1),
        rasterizing(read_raster_state(registers, topology.type == primitive_type::rectangles))
   {
      constexpr uint32_t limit = 16384;
      VkRect2D area{{}, {limit, limit}};
      for (const uint32_t scissor :
           {PA_SC_SCREEN_SCISSOR_TL, PA_SC_WINDOW_SCISSOR_TL, PA_SC_GENERIC_SCISSOR_TL})
         area = scissor_at(registers, scissor, area);
      viewports = read_viewports(registers, area, rasterizing.has_negative_depth_range);
      if (!rasterizing.discards)
         pixels.emplace(registers, memory, parameter_count);
      const uint32_t bias_format = registers[PA_SU_POLY_OFFSET_DB_FMT_CNTL];
      setup = {.raster = &rasterizing,
               .viewport = &viewports,
               .layout = record_layout(),
               .last_vertex_provokes =
                  pa_su_sc_mode_cntl::provoking_vtx_last.of(registers[PA_SU_SC_MODE_CNTL]) != 0,
               .is_multisampled = pixels && pixels->samples > 1 &&
                                  pa_sc_mode_cntl_0::msaa_enable.of(registers[PA_SC_MODE_CNTL_0]),
               .depth_bits =
                  pa_su_poly_offset::db_is_float_fmt.of(bias_format) ? 32U : uint8_t(-bias_format),
               .area = area,
               .layers = 1 << ancillary::layer.count};
   }

   void draw_instance(const draw_call &call, uint32_t index)
   {
      const uint32_t bytes = call.is_indexed ? index_bytes(registers[VGT_INDEX_TYPE]) : 0;
      const bool restarts = call.is_indexed && registers[GE_MULTI_PRIM_IB_RESET_EN] % 2 != 0;
      const uint32_t restart =
         restarts ? registers[VGT_MULTI_PRIM_IB_RESET_INDX] & low_bits(8 * bytes) : 0;
      instance = index;
      primitive_id = 0;
      std::vector<uint32_t> strip;
      for (uint32_t i = 0; i < call.count; i++) {
         uint32_t value = call.is_indexed ? 0 : i;
         if (call.is_indexed && i < call.readable_indices)
            std::memcpy(&value, memory.at(call.indices + uint64_t(i) * bytes, bytes, may_read),
                        bytes);
         if (restarts && value == restart) {
            strip.clear();
            continue;
         }
         strip.push_back(
            std::min(std::max(value + registers[GE_INDX_OFFSET], registers[GE_MIN_VTX_INDX]),
                     registers[GE_MAX_VTX_INDX]));
         if (strip.size() >= topology.first && (strip.size() - topology.first) % topology.step == 0)
            assemble(strip);
      }
      flush();
   }

   uint64_t samples_passed() const { return pixels ? pixels->samples_passed : 0; }

private:
   struct vertex_input {
      uint32_t index;
      uint32_t primitive_id;
   };

   raster::vertex_layout record_layout() const
   {
      using namespace pa_cl_vs_out_cntl;
      const auto if_used = [&](bit_field used, size_t offset) {
         return uint16_t(used.of(outputs) ? offset : raster::vertex_layout::absent);
      };
      return {.stride = uint32_t(sizeof(vertex_record) + 16 * parameter_count),
              .point_size = if_used(use_vtx_point_size, offsetof(vertex_record, point_size)),
              .layer = if_used(use_vtx_render_target_indx, offsetof(vertex_record, layer)),
              .viewport_index = if_used(use_vtx_viewport_indx, offsetof(vertex_record, viewport)),
              .clip_distances = if_used(clip_dist_ena, offsetof(vertex_record, clip_distances)),
              .cull_distances = if_used(cull_dist_ena, offsetof(vertex_record, cull_distances)),
              .clip_distance_count = uint8_t(std::bit_width(clip_dist_ena.of(outputs))),
              .cull_distance_count = uint8_t(std::popcount(cull_dist_ena.of(outputs)))};
   }

   /// Adds the primitive that the strip's last index completes.
   void assemble(const std::vector<uint32_t> &strip)
   {
      const size_t start = strip.size() - topology.first;
      std::array<uint32_t, 3> indices;
      for (unsigned i = 0; i < 3; i++)
         indices[i] = strip[start + topology.places[i]];
      const bool is_strip = topology.shape == triangle && topology.step < topology.first;
      if (topology.type == primitive_type::triangle_fan) {
         indices[0] = strip[0];
         if (!setup.last_vertex_provokes)
            std::ranges::rotate(indices, indices.begin() + 1);
      } else if (is_strip && start / topology.step % 2 != 0) {
         std::swap(indices[1], indices[setup.last_vertex_provokes ? 0 : 2]);
      }

      // A vertex that is told its primitive is shaded again for each one.
      if (registers[VGT_PRIMITIVEID_EN] % 2 != 0)
         shaded_at.clear();
      raster::assembled_primitive added{.id = primitive_id};
      for (unsigned i = 0; i < 3; i++) {
         const auto [place, is_new] = shaded_at.try_emplace(indices[i], inputs.size());
         if (is_new)
            inputs.push_back({indices[i], primitive_id});
         added.vertices[i] = place->second;
      }
      primitive_id++;
      primitives.push_back(added);
      if (primitives.size() == primitives_per_batch)
         flush();
   }

   uint32_t *record(size_t index) { return &records[index * setup.layout.stride / 4]; }

   void shade(uint32_t first)
   {
      wave running(stage, low_bits(std::min<size_t>(inputs.size() - first, stage.wave_size)));
      const lane_mask lanes = running.exec();
      running.add_scratch_offset();
      for_each_lane(lanes, [&](uint32_t lane) {
         const vertex_input &input = inputs[first + lane];
         const uint32_t values[] = {input.index, poison,
                                    registers[VGT_PRIMITIVEID_EN] % 2 ? input.primitive_id : poison,
                                    instance};
         for (uint32_t i = 0; i <= pgm_rsrc1::vs_vgpr_comp_cnt.of(stage.rsrc1); i++)
            running.preload(i, lane, values[i]);
      });
      running.run_to_end();
      check_exports(running);
      for_each_lane(lanes,
                    [&](uint32_t lane) { keep_exports(running, lane, record(first + lane)); });
   }

   void check_exports(const wave &ended) const
   {
      using namespace pa_cl_vs_out_cntl;
      const uint32_t wanted = 1 + vs_out_misc_vec_ena.of(outputs) +
                              vs_out_ccdist0_vec_ena.of(outputs) +
                              vs_out_ccdist1_vec_ena.of(outputs);
      uint32_t formats = 0;
      for (const exported_vector &given : ended.exports) {
         const uint32_t position = given.target - export_target::first_position;
         if (position < wanted && given.is_done == (position + 1 == wanted))
            formats |= spi_shader_pos_format::four_components << 4 * position;
         else if (given.target - export_target::first_parameter >= parameter_count)
            fail("the vertex shader at {:#x} has an export to target {} that its registers do not "
                 "expect",
                 stage.code.start, given.target);
      }
      if (formats != registers[SPI_SHADER_POS_FORMAT] || uint32_t(std::popcount(formats)) != wanted)
         fail("the positions that the vertex shader at {:#x} exports are not those of "
              "SPI_SHADER_POS_FORMAT and PA_CL_VS_OUT_CNTL",
              stage.code.start);
   }

   void keep_exports(const wave &ended, uint32_t lane, uint32_t *words) const
   {
      using namespace pa_cl_vs_out_cntl;
      std::array<std::array<uint32_t, 4>, 4> positions{};
      for (const exported_vector &given : ended.exports) {
         const bool is_parameter = given.target >= export_target::first_parameter;
         uint32_t *kept = is_parameter
                             ? words + sizeof(vertex_record) / 4 +
                                  4 * (given.target - export_target::first_parameter)
                             : positions[given.target - export_target::first_position].data();
         for_each_lane(given.channels, [&](uint32_t i) { kept[i] = given.values[i][lane]; });
      }
      vertex_record fixed{positions[0]};
      uint32_t next = 1;
      if (vs_out_misc_vec_ena.of(outputs)) {
         const std::array<uint32_t, 4> &misc = positions[next++];
         const auto limit = [&](bit_field end) {
            return float(end.of(registers[PA_SU_POINT_MINMAX])) / pa_su_size::steps_per_pixel;
         };
         fixed.point_size = std::bit_cast<uint32_t>(
            std::min(std::max(std::bit_cast<float>(misc[0]), limit(pa_su_size::low)),
                     limit(pa_su_size::high)));
         fixed.layer = misc[2] % (1 << ancillary::layer.count);
         fixed.viewport = (misc[2] >> 16) % gallium::max_viewports;
      }
      if (vs_out_ccdist0_vec_ena.of(outputs))
         std::ranges::copy(positions[next++], &fixed.clip_distances[0]);
      if (vs_out_ccdist1_vec_ena.of(outputs))
         std::ranges::copy(positions[next++], &fixed.clip_distances[4]);
      uint32_t culling = 0;
      for_each_lane(cull_dist_ena.of(outputs),
                    [&](uint32_t i) { fixed.cull_distances[culling++] = fixed.clip_distances[i]; });
      std::memcpy(words, &fixed, sizeof(fixed));
   }

   /// A rectangle is given by three corners. The fourth makes its second triangle.
   void complete_rectangles()
   {
      std::vector<raster::assembled_primitive> halves;
      const uint32_t words = setup.layout.stride / 4;
      for (const raster::assembled_primitive &given : primitives) {
         const auto [corner, left, right] = given.vertices;
         const uint32_t opposite = records.size() / words;
         records.resize(records.size() + words);
         for (uint32_t i = 0; i < words; i++) {
            const auto real = [&](uint32_t index) {
               return std::bit_cast<float>(record(index)[i]);
            };
            const bool is_constant =
               record(left)[i] == record(corner)[i] && record(right)[i] == record(corner)[i];
            record(opposite)[i] =
               is_constant ? record(corner)[i]
                           : std::bit_cast<uint32_t>(real(left) + real(right) - real(corner));
         }
         halves.insert(halves.end(), {given, {{opposite, right, left}, given.id}});
      }
      primitives = std::move(halves);
   }

   void flush()
   {
      records.assign(inputs.size() * setup.layout.stride / 4, poison);
      for (uint32_t first = 0; first < inputs.size(); first += stage.wave_size)
         shade(first);
      if (topology.type == primitive_type::rectangles)
         complete_rectangles();
      if (pixels) {
         std::vector<raster::primitive> visible;
         float stipple_position = 0;
         projector.project(setup,
                           {topology.shape, reinterpret_cast<const std::byte *>(records.data()),
                            uint32_t(4 * records.size() / setup.layout.stride), primitives},
                           stipple_position, visible);
         for (const raster::primitive &drawn : visible)
            pixels->cover(drawn);
         pixels->flush();
      }
      inputs.clear();
      shaded_at.clear();
      primitives.clear();
   }

   const register_file &registers;
   memory_port memory;
   const topology_row &topology;
   shader_stage_setup stage;
   uint32_t outputs;
   uint32_t parameter_count;
   gallium::raster_state rasterizing;
   gallium::viewport_state viewports;
   raster::setup_state setup;
   raster::projector projector;
   std::optional<pixel_stage> pixels;

   uint32_t instance = 0;
   uint32_t primitive_id = 0;
   std::vector<vertex_input> inputs;
   std::map<uint32_t, uint32_t> shaded_at;
   std::vector<raster::assembled_primitive> primitives;
   std::vector<uint32_t> records;
};

} // namespace

uint32_t index_bytes(uint32_t index_type)
{
   const uint32_t type = vgt_index_type::index_type.of(index_type);
   return type == vgt_index_type::bits8 ? 1 : type == vgt_index_type::bits16 ? 2 : 4;
}

uint64_t run_draw(const register_file &registers, const memory_port &memory, const draw_call &call)
{
   using namespace vgt_shader_stages_en;
   if (registers[VGT_SHADER_STAGES_EN] & (other_stages(~0U) | primgen_en(1)))
      fail("NGG, tessellation and geometry stages are not simulated: give RADV_DEBUG=nongg");
   if (pgm_rsrc2::vs_so_en.of(registers[SPI_SHADER_PGM_RSRC2_VS]) ||
       pa_sc_mode_cntl_0::line_stipple_enable.of(registers[PA_SC_MODE_CNTL_0]))
      fail("transform feedback and line stipple are not simulated");
   drawing work(registers, memory);
   for (uint32_t instance = 0; instance < call.instances; instance++)
      work.draw_instance(call, instance);
   return work.samples_passed();
}

} // namespace tepui::sim::navi
