#include "compiler/targets/intel/isa/validate.h"
#include "compiler/targets/intel/kernel/kernel.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <map>
#include <numeric>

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
      sources_awaited = (sources_awaited | ~busy) & (other.sources_awaited | ~other.busy);
      results_awaited = (results_awaited | ~busy) & (other.results_awaited | ~other.busy);
      busy |= other.busy;
      set_when_idle |= other.set_when_idle;
   }

   /// Times count ordered instructions.
   int32_t now = 0;
   std::array<int32_t, address_slot + 1> written_at;
   std::array<int32_t, address_slot + 1> read_at;
   /// By token.
   std::array<register_set, scoreboard_tokens> reads;
   std::array<register_set, scoreboard_tokens> writes;
   uint32_t busy = 0;
   /// Busy tokens that a masked instruction has waited for.
   uint32_t sources_awaited = 0;
   uint32_t results_awaited = 0;
   /// Those that may have been set while no channel was on.
   uint32_t set_when_idle = 0;
};

register_set set_of(register_span span)
{
   return span.count ? register_set((1ULL << span.count) - 1) << span.first : register_set();
}

/// For each block, how many jumps pass over it or back across it.
std::vector<int32_t> count_passing_jumps(const std::vector<placed_block> &blocks)
{
   std::vector<int32_t> counts(blocks.size() + 1);
   for (int32_t index = 0; index < std::ssize(blocks); index++) {
      for (const instruction &in : blocks[index]) {
         if (in.op != operation::goto_)
            continue;
         counts[std::min(index + 1, in.uip)]++;
         counts[std::max(index + 1, in.uip)]--;
      }
   }
   std::partial_sum(counts.begin(), counts.end(), counts.begin());
   return counts;
}

/// One pass in order of address does, since a loop leaves nothing of its own in flight as it goes
/// back.
class scoreboard {
public:
   void run(std::vector<placed_block> &blocks)
   {
      const std::vector<int32_t> passing_jumps = count_passing_jumps(blocks);
      for (int32_t index = 0; index < std::ssize(blocks); index++) {
         if (const auto jumped = at_joins.extract(index))
            state.merge(jumped.mapped());
         block = index;
         may_be_idle = passing_jumps[index] > 0;
         masked_here = 0;
         out.reserve(blocks[index].size() * 5 / 4);
         for (const placed_instruction &in : blocks[index]) {
            if (in.predicate != predication::none &&
                (in.is_jump() || (in.is_send() && in.destination.is_general())))
               clear_read_suppression(in);
            add(in);
            // The first of a block's jumps may take all its channels.
            if (in.op == operation::goto_) {
               may_be_idle = true;
               masked_here = 0;
            }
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
   /// Wa_16012061344: fused threads must not part with operands still in the buffers that spare
   /// them a second read. This moves a register onto itself through all three. It is added here,
   /// where it can take one that no message is using.
   void clear_read_suppression(const placed_instruction &near)
   {
      register_set in_use;
      for (unsigned token = 0; token < scoreboard_tokens; token++)
         in_use |= state.reads[token] | state.writes[token];
      operand place{
         .file = register_file::general, .type = data_type::w, .number = 0, .elements = {1, 1, 0}};
      while (in_use[place.number] && place.number < general_registers - 1)
         place.number++;
      operand row = place;
      row.elements = {4, 4, 1};
      add({{.op = operation::csel,
            .width = 4,
            .ignores_mask = true,
            .test = condition::equal,
            .destination = place,
            .sources = {row, row, place}},
           near.location,
           near.live_registers});
   }

   void add(placed_instruction in)
   {
      if (in.op == operation::join) {
         state.sources_awaited &= ~state.set_when_idle;
         state.results_awaited &= ~state.set_when_idle;
      }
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
         synchronize(in, 1U << in.wait.token, token_use::wait_destination);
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

   void resolve(unsigned token, token_use use)
   {
      state.reads[token].reset();
      if (use == token_use::wait_destination)
         state.writes[token].reset();
      if (state.writes[token].none())
         state.busy &= ~(1U << token);
   }

   void synchronize(const placed_instruction &near, uint32_t tokens, token_use use)
   {
      if (!tokens)
         return;
      instruction wait{.op = operation::sync, .ignores_mask = true};
      if (std::has_single_bit(tokens)) {
         wait.wait = {0, use, uint8_t(std::countr_zero(tokens))};
      } else {
         wait.function = uint8_t(use == token_use::wait_source ? sync_function::all_reads
                                                               : sync_function::all_writes);
         wait.sources[0] = {.file = register_file::immediate, .bits = tokens};
      }
      out.push_back({wait, near.location, near.live_registers});
      for (; tokens; tokens &= tokens - 1)
         resolve(std::countr_zero(tokens), use);
   }

   /// The tokens that an instruction needs finished, and those that it needs only to have read
   /// their sources.
   std::pair<uint32_t, uint32_t> find_tokens(const instruction &in, const register_set &reads,
                                             const register_set &writes) const
   {
      const bool must_be_sure = in.has_branch_control || (in.ignores_mask && may_be_idle);
      uint32_t results = 0;
      uint32_t sources = 0;
      for (unsigned token = 0; state.busy >> token; token++) {
         const uint32_t bit = 1U << token;
         if (!(state.busy & bit) || (!must_be_sure && state.results_awaited & bit))
            continue;
         const bool drains = in.has_branch_control && set_in[token] >= in.uip;
         const register_set &pending = state.writes[token];
         if (drains || in.ends_thread ? pending.any() : (pending & (reads | writes)).any())
            results |= bit;
         else if ((drains || (state.reads[token] & writes).any()) &&
                  (must_be_sure || !(state.sources_awaited & bit)))
            sources |= bit;
      }
      return {results, sources};
   }

   /// Wa_1407528679: fused threads can run a block with no channel on. There a masked instruction
   /// is dropped, and its wait with it. So such a wait counts only for other masked instructions,
   /// unless what it waits for would have been dropped too.
   void wait_for_tokens(placed_instruction &in, const register_set &reads,
                        const register_set &writes)
   {
      auto [results, sources] = find_tokens(in, reads, writes);
      const uint32_t sure = !may_be_idle || in.ignores_mask ? ~0U : masked_here;
      const uint32_t possible = in.is_unordered() ? 0
                                                  : (results | (in.wait.distance ? 0 : sources)) &
                                                       (in.has_branch_control ? sure : ~0U);
      if (possible) {
         // A wait that is not sure may have to be repeated, so it is the last choice.
         const unsigned token = std::countr_zero(possible & sure ? possible & sure : possible);
         const uint32_t bit = 1U << token;
         in.wait.use = results & bit ? token_use::wait_destination : token_use::wait_source;
         in.wait.token = uint8_t(token);
         state.sources_awaited |= bit;
         state.results_awaited |= results & bit;
         if (sure & bit)
            resolve(token, in.wait.use);
         results &= ~bit;
         sources &= ~bit;
      }
      synchronize(in, results, token_use::wait_destination);
      synchronize(in, sources, token_use::wait_source);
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
      if (!(state.busy & bit))
         state.set_when_idle &= ~bit;
      masked_here = in.ignores_mask || state.busy & bit ? masked_here & ~bit : masked_here | bit;
      state.reads[token] |= reads;
      state.writes[token] |= writes;
      state.busy |= bit;
      state.sources_awaited &= ~bit;
      state.results_awaited &= ~bit;
      state.set_when_idle =
         in.ignores_mask && may_be_idle ? state.set_when_idle | bit : state.set_when_idle;
      set_in[token] = block;
      in.wait = {in.wait.distance, token_use::set, uint8_t(token)};
   }

   in_flight state;
   std::map<int32_t, in_flight> at_joins;
   placed_block out;
   unsigned next_token = 0;
   bool may_be_idle = false;
   /// Tokens that only masked instructions of this block hold.
   uint32_t masked_here = 0;
   /// By token: the last block that has set it.
   std::array<int32_t, scoreboard_tokens> set_in{};
   int32_t block = 0;
};

} // namespace

void add_dependencies(std::vector<placed_block> &blocks)
{
   scoreboard().run(blocks);
}

} // namespace tepui::intel
