#include "compiler/llvm/control_flow_emitter.h"
#include "compiler/llvm/frame_passes.h"
#include "compiler/targets/intel/stages/stage_target.h"

namespace tepui::intel {
namespace {

/// Selecting takes two instructions for each scalar.
constexpr uint32_t most_selected_scalars = 32;

/// Keeps large arrays in scratch memory, and constant ones in the tables after the code.
class message_storage final : public variable_storage {
public:
   explicit message_storage(stage_target &stage)
      : variable_storage(stage.shader, stage, most_selected_scalars), stage(stage),
        code(stage.build)
   {
   }

private:
   /// Gives the offset in words, as the messages count.
   llvm_value allocate(uint32_t bytes) override
   {
      const uint64_t size = uint64_t(bytes) * stage.simd_width;
      if (stage.low_array_bytes + size <= spill_reach_bytes / 2)
         return code.word(std::exchange(stage.low_array_bytes, stage.low_array_bytes + size) / 4);
      const uint32_t start = spill_reach_bytes + stage.high_array_bytes;
      if (start + size > scratch_bytes_per_thread)
         stage.log.fatal(stage.location,
                         "arrays that are indexed dynamically take more than the {} bytes of "
                         "scratch memory that a thread of {} has",
                         scratch_bytes_per_thread, stage.name);
      stage.high_array_bytes += uint32_t(size);
      return code.word(start / 4);
   }

   /// With the indices clamped, since nothing else keeps a thread within its own memory.
   llvm_value dynamic_offset(const variable_place &place, uint32_t scalar_size)
   {
      llvm_value offset = code.word(0);
      for (const auto &[index, stride, count] : place.steps) {
         llvm_value bounded = code.min(index, code.word(count - 1));
         offset = code.add(offset, code.multiply(bounded, code.word(stride * scalar_size)));
      }
      return offset;
   }

   /// The channels' words are interleaved.
   word_list transfer(const variable_place &place, unsigned component, unsigned word,
                      llvm_value data)
   {
      constexpr uint32_t scratch_size_mask = 0xf;
      constexpr uint32_t scratch_base_mask = ~0x3ffU;
      const home &where = home_of(*place.variable);
      const uint32_t scalar_size = where.scalar_bytes / 4 * stage.simd_width;
      llvm_value fixed = code.add(where.memory, code.word((place.first + component) * scalar_size +
                                                          word * stage.simd_width));
      llvm_value own = code.add(dynamic_offset(place, scalar_size), stage.channel_index());
      message_call message{
         .form = {.unit = shared_function::data_cache0,
                  .descriptor = data_port::type(data ? data_cache0_message::dword_write
                                                     : data_cache0_message::dword_read) |
                                data_port::dwords_are_scattered(1) |
                                message::surface(stateless_surface),
                  .width_bits = {data_port::scattered_is_simd16(1)},
                  .header = header_source::zeros,
                  .header_words = {3, 5},
                  .results = !data},
         .kind = data ? purity::has_effect : purity::reads_memory,
         .payload = {code.add(own, fixed)},
         .header = {code.bit_and(stage.header_word(0, 3), code.word(scratch_size_mask)),
                    code.bit_and(stage.header_word(0, 5), code.word(scratch_base_mask))}};
      if (data)
         message.payload.push_back(data);
      return stage.send(message);
   }

   word_list read_table(const variable_place &place)
   {
      const unsigned bytes = home_of(*place.variable).scalar_bytes;
      const auto [start, is_new] =
         table_starts.try_emplace(place.variable->id, stage.tables.size());
      for (size_t i = 0; is_new && i < place.variable->type->components; i++)
         stage.tables.append(
            reinterpret_cast<const char *>(&place.variable->initializer->values()[i]), bytes);
      llvm_value offset =
         code.add(dynamic_offset(place, bytes), code.word(start->second + place.first * bytes));
      return stage.load_constants({resource_kind::tables}, offset, place.type->rows * bytes / 4);
   }

   components read_memory(const variable_place &place, const ir_swizzle &swizzle) override
   {
      const bool is_table = place.variable->mode == variable_mode::constant;
      const word_list table = is_table ? read_table(place) : word_list();
      const unsigned stride = home_of(*place.variable).scalar_bytes / 4;
      components result;
      for (const unsigned component : std::span(swizzle.components, swizzle.count)) {
         components words;
         for (unsigned word = 0; 32 * word < bit_size(place.type->base); word++) {
            words.push_back(is_table ? table[component * stride + word]
                                     : transfer(place, component, word, nullptr)[0]);
         }
         result.push_back(stage.from_words(words, code.type_of(place.type->base)));
      }
      return result;
   }

   void write_memory(const variable_place &place, const ir_swizzle &swizzle,
                     const components &value) override
   {
      for (unsigned i = 0; i < swizzle.count; i++) {
         for (unsigned word = 0; llvm_value data : stage.to_words(value[i]))
            transfer(place, swizzle.components[i], word++, data);
      }
   }

   stage_target &stage;
   llvm_builder &code;
   /// By variable id.
   std::map<uint32_t, uint32_t> table_starts;
};

class stage_flow final : public control_flow_emitter {
public:
   stage_flow(stage_target &stage, variable_storage &variables)
      : control_flow_emitter(stage.shader, stage, variables), stage(stage)
   {
   }

private:
   void emit_loop(const ir_loop &loop) override
   {
      if (depth++ == 0)
         stage.before_outermost_loop();
      control_flow_emitter::emit_loop(loop);
      depth--;
   }

   stage_target &stage;
   unsigned depth = 0;
};

} // namespace

void emit_stage(stage_target &target)
{
   message_storage variables(target);
   stage_flow flow(target, variables);
   target.location = target.shader.location;
   target.begin();
   if (!flow.emit_body())
      target.build.enter(target.build.create_block());
   target.end(variables.outputs());
   target.build.end_function();
   if (target.metadata.flags & discards)
      promote_variables(target.build);
}

} // namespace tepui::intel
