#include "gallium/drivers/amd/encoder.h"

#include "compiler/targets/amd/graphics_registers.h"
#include "gallium/drivers/amd/graphics_state.h"
#include "gallium/drivers/amd/queries.h"
#include "gallium/drivers/amd/scope_transfers.h"
#include "gallium/drivers/amd/transfers.h"

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

/// It has no effect outside conditional rendering, so all the application's work has it.
constexpr uint32_t predicated = pm4::header::predicate(1);

/// L2 does not see what the host writes, nor the host what is only in L2.
constexpr uint32_t host_caches = pm4::gcr_cntl::gl2_wb(1) | pm4::gcr_cntl::gl2_inv(1);

class amd_encoder final : public encoder {
public:
   explicit amd_encoder(gpu &owner) : out(owner) { reset(); }

   void reset() override
   {
      restart();
      emit_initial_state(out.stream, out.owner);
      out.barrier(host_caches | pm4::gcr_cntl::gli_inv(1));
   }

   void make_secondary(const inherited_scope *inherited)
   {
      restart();
      is_secondary = true;
      view_mask = inherited ? inherited->view_mask : 0;
      out.forget_state();
   }

   void finish() override
   {
      if (is_secondary)
         return out.stream.finish_transfers();
      out.barrier(host_caches);
      batch = upload_commands(out.uploads, out.stream.words);
   }

   upload_space upload(uint64_t bytes) override { return out.uploads.allocate(bytes); }

   void execute(const encoder &secondary) override
   {
      const auto &other = static_cast<const amd_encoder &>(secondary);
      const std::span<const uint32_t> words = other.out.stream.words;
      size_t copied = 0;
      const auto copy_until = [&](size_t end) {
         out.stream.append(words.subspan(copied, end - copied));
         out.forget_state();
         copied = end;
      };
      for (const postponed_clear &clear : other.postponed_clears) {
         copy_until(clear.position);
         clear_under_condition(clear.what, clear.where, is_conditional || clear.is_conditional);
      }
      copy_until(words.size());
      stale_parts = draw_state::every_part;
   }

   // Bindings

   void bind_program(VkPipelineBindPoint point, const program &code) override
   {
      change(point).shaders = static_cast<const amd_program *>(&code);
   }

   void bind_set(VkPipelineBindPoint point, uint32_t set, device_address address) override
   {
      change(point).sets[set] = address;
   }

   void bind_dynamic_buffers(VkPipelineBindPoint point, uint32_t first,
                             std::span<const buffer_range> buffers) override
   {
      for (const buffer_range &buffer : buffers)
         change(point).dynamic_buffers[first++] = descriptor_of(buffer);
   }

   void push_constants(VkPipelineBindPoint point, uint32_t offset,
                       std::span<const std::byte> bytes) override
   {
      std::ranges::copy(
         bytes, std::as_writable_bytes(std::span(change(point).push_constants)).begin() + offset);
   }

   void bind_vertex_buffers(uint32_t first, std::span<const vertex_buffer> buffers) override
   {
      std::ranges::copy(buffers,
                        change(VK_PIPELINE_BIND_POINT_GRAPHICS).vertex_buffers.begin() + first);
   }

   void bind_index_buffer(buffer_range buffer, uint32_t bytes) override
   {
      indices = buffer;
      index_bytes = bytes;
   }

   void set_state(const draw_state &given, uint32_t changed) override
   {
      state = given;
      stale_parts |= changed;
      if (graphics.samples != state.multisample.samples)
         change(VK_PIPELINE_BIND_POINT_GRAPHICS).samples = state.multisample.samples;
   }

   // Compute

   void dispatch(std::array<uint32_t, 3> first, std::array<uint32_t, 3> count) override
   {
      out.dispatch(compute, first, count, predicated);
   }

   void dispatch_indirect(device_address address) override
   {
      out.dispatch_indirect(compute, address, predicated);
   }

   // Rendering

   void begin_rendering(const render_scope &given) override
   {
      view_mask = given.view_mask;
      scope.emplace(given);
      scope->load(out);
      emit_render_targets(out.stream, given);
   }

   void end_rendering() override
   {
      scope->resolve(out);
      scope.reset();
      view_mask = 0;
   }

   void clear_attachment(const VkClearAttachment &what, const VkClearRect &where) override
   {
      clear_under_condition(what, where, is_conditional);
   }

   void draw(const VkDrawIndirectCommand &parameters, uint32_t draw_index) override
   {
      if (!parameters.vertexCount || !parameters.instanceCount)
         return;
      prepare_draw(false);
      set_draw_parameters(parameters.firstVertex, parameters.firstInstance,
                          parameters.instanceCount, draw_index);
      for_each_view([&] {
         out.stream.packet(pm4::DRAW_INDEX_AUTO, {parameters.vertexCount, draw_source(false)},
                           predicated);
      });
   }

   void draw(const VkDrawIndexedIndirectCommand &parameters, uint32_t draw_index) override
   {
      if (!parameters.indexCount || !parameters.instanceCount)
         return;
      prepare_draw(true);
      set_draw_parameters(parameters.vertexOffset, parameters.firstInstance,
                          parameters.instanceCount, draw_index);
      const uint32_t first = std::min(parameters.firstIndex, index_count());
      const device_address start = indices.address + uint64_t(first) * index_bytes;
      for_each_view([&] {
         out.stream.packet(pm4::DRAW_INDEX_2,
                           {index_count() - first, low_word(start), high_word(start),
                            parameters.indexCount, draw_source(true)},
                           predicated);
      });
   }

   void draw_indirect(const indirect_commands &commands, bool is_indexed) override
   {
      if (!commands.count)
         return;
      prepare_draw(is_indexed);
      if (is_indexed) {
         out.stream.packet(pm4::INDEX_BASE,
                           {low_word(indices.address), high_word(indices.address)});
         out.stream.packet(pm4::INDEX_BUFFER_SIZE, {index_count()});
      }
      out.stream.packet(pm4::SET_BASE, {pm4::set_base::indirect_arguments,
                                        low_word(commands.address), high_word(commands.address)});
      const auto place_of = [&](user_data_kind kind) {
         const uint32_t address = user_register(graphics.shaders->stages[0], kind);
         return address ? (address - pm4::shader_space.first) / 4 : 0;
      };
      using namespace pm4::draw_multi;
      const uint32_t draw_index = place_of(user_data_kind::draw_index);
      for_each_view([&] {
         out.stream.packet(
            is_indexed ? pm4::DRAW_INDEX_INDIRECT_MULTI : pm4::DRAW_INDIRECT_MULTI,
            {0, place_of(user_data_kind::base_vertex), place_of(user_data_kind::base_instance),
             draw_index_register(draw_index) | draw_index_enable(draw_index != 0) |
                count_indirect_enable(commands.count_address != 0),
             commands.count, low_word(commands.count_address), high_word(commands.count_address),
             commands.stride, draw_source(is_indexed)},
            predicated);
      });
   }

   void draw_from_counter(const VkDrawIndirectCommand &, device_address, uint32_t,
                          uint32_t) override
   {
      refuse_feedback();
   }

   void begin_feedback(std::span<const buffer_range>, std::span<const device_address>) override
   {
      refuse_feedback();
   }

   void end_feedback(std::span<const device_address>) override { refuse_feedback(); }

   void begin_condition(device_address word, bool is_inverted) override
   {
      using namespace pm4::set_predication;
      out.stream.packet(pm4::SET_PREDICATION, {operation(boolean32) | draw_if_visible(!is_inverted),
                                               low_word(word), high_word(word)});
      is_conditional = true;
   }

   void end_condition() override
   {
      out.stream.packet(pm4::SET_PREDICATION,
                        {pm4::set_predication::operation(pm4::set_predication::clear), 0, 0});
      is_conditional = false;
   }

   // Transfers

   void copy(device_address source, device_address destination, uint64_t bytes) override
   {
      out.stream.copy(source, destination, bytes);
   }

   void fill(buffer_range destination, uint32_t word) override
   {
      out.stream.fill(destination, word);
   }

   void copy(device_address source, const image &destination,
             const VkBufferImageCopy &region) override
   {
      copy_to_image(out, source, destination, region);
   }

   void copy(const image &source, device_address destination,
             const VkBufferImageCopy &region) override
   {
      copy_from_image(out, source, destination, region);
   }

   void copy(const image &source, const image &destination, const VkImageCopy &region) override
   {
      copy_image(out, source, destination, region);
   }

   void blit(const image &source, const image &destination, const VkImageBlit &region,
             VkFilter filter) override
   {
      blit_image(out, source, destination, region, filter);
   }

   void resolve(const image &source, const image &destination,
                const VkImageResolve &region) override
   {
      resolve_image(out, source, destination, region);
   }

   void clear(const image &destination, const VkImageSubresourceRange &range,
              const VkClearValue &value) override
   {
      clear_image(out, destination, range, value);
   }

   // Order

   void barrier(const memory_barrier &order) override
   {
      const bool involves_host =
         (order.stages_before | order.stages_after) & VK_PIPELINE_STAGE_2_HOST_BIT;
      out.barrier(involves_host ? host_caches : 0);
   }

   void write_event(device_address word, bool is_set) override
   {
      out.barrier(host_caches);
      out.stream.write(word, {is_set});
   }

   void wait_for_event(device_address word) override
   {
      out.stream.wait_for(word, 1);
      out.barrier(host_caches);
   }

   // Queries

   void reset_queries(query_pool &pool, uint32_t first, uint32_t count) override
   {
      own(pool).record_reset(out, first, count);
   }

   void begin_query(query_pool &pool, uint32_t query, uint32_t) override
   {
      own(pool).record_begin(out, query);
   }

   void end_query(query_pool &pool, uint32_t query) override
   {
      own(pool).record_end(out, query, std::max(std::popcount(view_mask), 1));
   }

   void write_timestamp(query_pool &pool, uint32_t query) override { end_query(pool, query); }

   void copy_query_results(query_pool &pool, uint32_t first, uint32_t count,
                           device_address destination, uint64_t stride,
                           VkQueryResultFlags flags) override
   {
      own(pool).record_copy(out, first, count, destination, stride, flags);
   }

   buffer_range batch;

private:
   /// A secondary encoder does not know its attachments, so whoever executes it does its clears.
   struct postponed_clear {
      size_t position;
      VkClearAttachment what;
      VkClearRect where;
      bool is_conditional;
   };

   static const amd_query_pool &own(query_pool &pool)
   {
      return static_cast<amd_query_pool &>(pool);
   }

   [[noreturn]] static void refuse_feedback()
   {
      throw device_error(VK_ERROR_FEATURE_NOT_PRESENT, "the device has no transform feedback");
   }

   static uint32_t draw_source(bool is_indexed)
   {
      using namespace pm4::draw_initiator;
      return source_select(is_indexed ? from_memory : auto_index);
   }

   void restart()
   {
      out.reset();
      graphics = compute = {};
      stale_parts = draw_state::every_part;
      scope.reset();
      postponed_clears.clear();
      view_mask = 0;
      is_secondary = is_conditional = false;
   }

   pipe_bindings &change(VkPipelineBindPoint point)
   {
      pipe_bindings &bound = point == VK_PIPELINE_BIND_POINT_COMPUTE ? compute : graphics;
      bound.is_emitted = false;
      return bound;
   }

   void clear_under_condition(const VkClearAttachment &what, const VkClearRect &where,
                              bool may_skip)
   {
      if (scope)
         scope->clear(out, what, where, may_skip);
      else
         postponed_clears.push_back({out.stream.words.size(), what, where, may_skip});
   }

   uint32_t index_count() const
   {
      return std::min<uint64_t>(indices.size / index_bytes, UINT32_MAX);
   }

   void prepare_draw(bool is_indexed)
   {
      if (out.bind(graphics))
         stale_parts |= program_dependent_parts;
      emit_draw_state(out.stream, state, std::exchange(stale_parts, 0), *graphics.shaders);
      out.stream.set(GE_MULTI_PRIM_IB_RESET_EN, is_indexed && state.assembly.restarts);
      if (is_indexed) {
         using namespace vgt_index_type;
         constexpr uint32_t index_type_index = 2;
         out.stream.set(VGT_INDEX_TYPE,
                        index_type(index_bytes == 4   ? bits32
                                   : index_bytes == 2 ? bits16
                                                      : bits8),
                        index_type_index);
      }
   }

   void set_user_word(const shader_metadata &stage, user_data_kind kind, uint32_t value)
   {
      if (const uint32_t address = user_register(stage, kind))
         out.stream.set(address, value);
   }

   void set_draw_parameters(uint32_t base_vertex, uint32_t base_instance, uint32_t instances,
                            uint32_t draw_index)
   {
      const shader_metadata &vertex = graphics.shaders->stages[0];
      set_user_word(vertex, user_data_kind::base_vertex, base_vertex);
      set_user_word(vertex, user_data_kind::base_instance, base_instance);
      set_user_word(vertex, user_data_kind::draw_index, draw_index);
      out.stream.packet(pm4::NUM_INSTANCES, {instances});
   }

   template <typename Draw>
   void for_each_view(const Draw &emit_draw)
   {
      for (uint32_t views = view_mask ? view_mask : 1; views; views &= views - 1) {
         for (const shader_metadata &stage : graphics.shaders->stages)
            set_user_word(stage, user_data_kind::view_index, std::countr_zero(views));
         emit_draw();
      }
   }

   recorder out;
   pipe_bindings graphics;
   pipe_bindings compute;
   buffer_range indices;
   uint32_t index_bytes = 4;
   draw_state state;
   /// The draw_state::part bits that the registers do not hold.
   uint32_t stale_parts = 0;
   std::optional<scope_transfers> scope;
   std::vector<postponed_clear> postponed_clears;
   uint32_t view_mask = 0;
   bool is_secondary = false;
   bool is_conditional = false;
};

} // namespace

std::unique_ptr<encoder> create_encoder(gpu &owner)
{
   return std::make_unique<amd_encoder>(owner);
}

void make_secondary(encoder &commands, const inherited_scope *scope)
{
   static_cast<amd_encoder &>(commands).make_secondary(scope);
}

buffer_range batch_of(const encoder &commands)
{
   return static_cast<const amd_encoder &>(commands).batch;
}

} // namespace tepui::gallium::rdna
