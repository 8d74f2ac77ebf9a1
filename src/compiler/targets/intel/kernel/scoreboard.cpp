#include "compiler/targets/intel/isa/validate.h"
#include "compiler/targets/intel/kernel/kernel.h"

#include <algorithm>
#include <bitset>
#include <map>

namespace tepui::intel {
namespace {

/// An ordered instruction has finished once this many more have been issued.
constexpr int32_t pipeline_depth = 10;
/// It is tracked as one more general register.
constexpr unsigned address_slot = general_registers;

using register_set = std::bitset<general_registers>;

/// What may not have finished at some point of a kernel.
struct in_flight {
   in_flight()
   {
      written_at.fill(-pipeline_depth - 1);
      read_at.fill(-pipeline_depth - 1);
   }

   /// Takes the worst of two paths.
   void merge(const in_flight &other)
   {
      for (unsigned slot = 0; slot <= address_slot; slot++) {
         written_at[slot] = std::max(written_at[slot], other.written_at[slot] - other.now + now);
         read_at[slot] = std::max(read_at[slot], other.read_at[slot] - other.now + now);
      }
      for (unsigned token = 0; token < scoreboard_tokens; token++) {
         reads[token] |= other.reads[token];
         writes[token] |= other.writes[token];
      }
      busy |= other.busy;
   }

   /// Times count ordered instructions.
   int32_t now = 0;
   std::array<int32_t, address_slot + 1> written_at;
   std::array<int32_t, address_slot + 1> read_at;
   /// By token.
   std::array<register_set, scoreboard_tokens> reads;
   std::array<register_set, scoreboard_tokens> writes;
   uint32_t busy = 0;
};

register_set set_of(register_span span)
{
   return span.count ? register_set((1ULL << span.count) - 1) << span.first : register_set();
}

/// One pass in order of address does, since nothing is left in flight across a backward jump.
class scoreboard {
public:
   void run(std::vector<placed_block> &blocks)
   {
      for (int32_t index = 0; index < std::ssize(blocks); index++) {
         if (const auto jumped = at_joins.extract(index))
            state.merge(jumped.mapped());
         may_be_idle = index > 0 && index + 1 < std::ssize(blocks);
         masked_here = 0;
         out.reserve(blocks[index].size() * 5 / 4);
         for (const placed_instruction &in : blocks[index]) {
            add(in);
            if (in.is_jump() && in.jip > index) {
               if (const auto [entry, is_new] = at_joins.try_emplace(in.jip, state); !is_new)
                  entry->second.merge(state);
            }
         }
         blocks[index] = std::move(out);
         out = {};
      }
   }

private:
   void add(placed_instruction in)
   {
      if (in.op == operation::join)
         sources_awaited = results_awaited = 0;
      register_span sources[3];
      register_set reads;
      for (unsigned i = 0; i < in.source_count(); i++) {
         sources[i] = registers_read(in, i);
         reads |= set_of(sources[i]);
      }
      const register_span result = registers_written(in);
      const register_set writes = set_of(result);
      // Wa_14013745556: the last message waits for all arithmetic.
      // And `mach` reads the accumulator, which the instruction before it has written.
      const bool waits_for_all =
         in.has_branch_control || in.ends_thread || in.op == operation::mach;
      in.wait.distance = waits_for_all ? 1 : distance_for(in, sources, result);
      wait_for_tokens(in, reads, writes);
      if (in.is_unordered() && !in.ends_thread)
         take_token(in, reads, writes);
      out.push_back(in);
      if (in.is_awaited())
         synchronize(in, resolve(in.wait.token, token_use::wait_destination));
      if (in.is_unordered() || in.op == operation::sync)
         return;

      for (const register_span span : sources)
         std::fill_n(&state.read_at[span.first], span.count, state.now);
      std::fill_n(&state.written_at[result.first], result.count, state.now);
      if (in.destination.is(address_register))
         state.written_at[address_slot] = state.now;
      state.now++;
   }

   uint8_t distance_for(const instruction &in, std::span<const register_span> sources,
                        register_span result) const
   {
      int32_t latest = state.now - pipeline_depth - 1;
      const auto follow = [&](const auto &times, register_span span) {
         for (unsigned slot = span.first; slot < span.first + span.count; slot++)
            latest = std::max(latest, times[slot]);
      };
      for (const register_span span : sources)
         follow(state.written_at, span);
      follow(state.written_at, result);
      // Within the ordered pipeline, a write cannot pass an earlier read.
      if (in.is_unordered())
         follow(state.read_at, result);
      if (in.sources[0].is_indirect || in.has_indirect_descriptor || in.extended_descriptor_word ||
          in.destination.is(address_register))
         follow(state.written_at, {address_slot, 1});
      const int32_t distance = state.now - latest;
      return distance > pipeline_depth ? 0 : uint8_t(std::min<int32_t>(distance, longest_distance));
   }

   dependency resolve(unsigned token, token_use use)
   {
      state.reads[token].reset();
      if (use == token_use::wait_destination)
         state.writes[token].reset();
      if (state.writes[token].none())
         state.busy &= ~(1U << token);
      return {0, use, uint8_t(token)};
   }

   void synchronize(const placed_instruction &near, dependency wait)
   {
      out.push_back({{.op = operation::sync, .ignores_mask = true, .wait = wait},
                     near.location,
                     near.live_registers});
   }

   /// Wa_1407528679: fused threads can run a block with no channel on. There a masked instruction
   /// is dropped, and its wait with it. So such a wait counts only for other masked instructions,
   /// unless what it waits for would have been dropped too.
   void wait_for_tokens(placed_instruction &in, const register_set &reads,
                        const register_set &writes)
   {
      const bool drains = in.has_branch_control;
      const bool must_be_sure = drains || in.ignores_mask;
      for (unsigned token = 0; state.busy >> token; token++) {
         const uint32_t bit = 1U << token;
         if (!(state.busy & bit) || (!must_be_sure && results_awaited & bit))
            continue;
         const register_set &pending = state.writes[token];
         const bool needs_result =
            drains || in.ends_thread ? pending.any() : (pending & (reads | writes)).any();
         const bool needs_sources = (drains || (state.reads[token] & writes).any()) &&
                                    (must_be_sure || !(sources_awaited & bit));
         if (!needs_result && !needs_sources)
            continue;
         const token_use use = needs_result ? token_use::wait_destination : token_use::wait_source;
         const bool is_sure = !may_be_idle || in.ignores_mask || masked_here & bit;
         if (in.is_unordered() || in.wait.use != token_use::none || (drains && !is_sure) ||
             (in.wait.distance && !needs_result)) {
            synchronize(in, resolve(token, use));
            continue;
         }
         in.wait = {in.wait.distance, use, uint8_t(token)};
         sources_awaited |= bit;
         results_awaited |= needs_result ? bit : 0;
         if (is_sure)
            resolve(token, use);
      }
   }

   void take_token(placed_instruction &in, const register_set &reads, const register_set &writes)
   {
      for (unsigned tried = 0; tried < scoreboard_tokens && state.busy >> next_token & 1; tried++)
         next_token = (next_token + 1) % scoreboard_tokens;
      // If all are busy, the hardware makes it wait. Should it be dropped, the old owner is not
      // done.
      const unsigned token = next_token;
      const uint32_t bit = 1U << token;
      next_token = (next_token + 1) % scoreboard_tokens;
      if (!may_be_idle || in.ignores_mask || masked_here & bit)
         resolve(token, token_use::wait_destination);
      masked_here = in.ignores_mask || state.busy & bit ? masked_here & ~bit : masked_here | bit;
      state.reads[token] |= reads;
      state.writes[token] |= writes;
      state.busy |= bit;
      sources_awaited &= ~bit;
      results_awaited &= ~bit;
      in.wait = {in.wait.distance, token_use::set, uint8_t(token)};
   }

   in_flight state;
   std::map<int32_t, in_flight> at_joins;
   placed_block out;
   unsigned next_token = 0;
   bool may_be_idle = false;
   /// Tokens that only masked instructions of this block hold.
   uint32_t masked_here = 0;
   /// Busy tokens that a masked instruction has waited for, since channels last joined.
   uint32_t sources_awaited = 0;
   uint32_t results_awaited = 0;
};

} // namespace

void add_dependencies(std::vector<placed_block> &blocks)
{
   scoreboard().run(blocks);
}

} // namespace tepui::intel
