#pragma once

#include "util/source_location.h"

#include <array>
#include <span>
#include <vector>

/// A machine IR that knows no vendor: it sees what an instruction reads and writes, and leaves what
/// it does to the target.
///
/// The machine runs blocks in their order, each for the lanes that have reached it. A loop is a run
/// of blocks whose last has the only edge back to its first. Each part of a register gets its value
/// in one place, though that may take several instructions.
namespace tepui::mir {

using register_id = uint32_t;
constexpr register_id no_register = UINT32_MAX;

/// Sizes, offsets and locations count a file's units, of which it has at most this many.
constexpr unsigned most_units = 512;

struct register_class {
   /// Those that may be allocated. A fixed register may lie beyond.
   uint16_t units;
   /// Spills move multiples of this, and smaller values are packed into such.
   uint16_t granule;
};

enum class placement : uint8_t {
   free,
   /// It lives for one instruction, so spilling it would gain nothing.
   unspillable,
   /// It holds its value, at its location, as the thread starts. Its size is in whole granules.
   argument,
   /// It must be at its location, which nothing needs after it.
   final,
};

struct virtual_register {
   uint16_t size = 1;
   /// An index into the program's classes.
   uint8_t file = 0;
   placement place = placement::free;
   uint16_t location = 0;
   /// The spilled register that this carries to or from memory.
   register_id stands_for = no_register;

   /// All lanes share one value, which is written whichever of them are active.
   bool is_shared = false;

   bool is_fixed() const { return place >= placement::argument; }
};

struct reference {
   register_id id = no_register;
   uint16_t offset = 0;
   uint16_t size = 0;

   explicit operator bool() const { return id != no_register; }
   bool operator==(const reference &) const = default;
   bool overlaps(reference other) const
   {
      return id == other.id && offset < other.offset + other.size && other.offset < offset + size;
   }
};

enum class instruction_kind : uint8_t {
   target,
   /// Of the active lanes, or of a shared register.
   copy,
   /// Gives its result any value, and takes no code.
   undefined,
   /// These move all lanes, between source 0 or the result and the spill area at `code` units.
   spill,
   reload,
};

struct instruction {
   instruction_kind kind = instruction_kind::target;
   /// It shares hidden state with the one before. Only copies and spill code may come between.
   bool is_glued = false;
   /// It is kept, and in order with all others like it.
   bool has_effect = false;
   bool ends_block = false;
   /// Each lane reads only its own part of the sources, so the result may be one of them.
   bool is_lanewise = false;
   /// Cycles until the result can be used.
   uint16_t latency = 0;
   /// The target's own.
   uint32_t code = 0;
   source_location location;
   reference result;
   std::array<reference, 4> sources;

   bool is_idle_copy() const { return kind == instruction_kind::copy && result == sources[0]; }
};

struct phi {
   struct edge {
      uint32_t block;
      /// Empty where any value will do.
      reference value;
   };
   /// A whole register, unless it has been coalesced.
   reference result;
   std::vector<edge> incoming;
};

struct block {
   std::vector<phi> phis;
   std::vector<instruction> instructions;
   std::vector<uint32_t> successors;
};

struct program {
   std::vector<register_class> classes;
   std::vector<virtual_register> registers;
   std::vector<block> blocks;
   /// What spill code reads, as source 1.
   reference spill_context;
   uint32_t spill_area_units = 0;
   uint32_t spilled_registers = 0;

   reference add_register(virtual_register added)
   {
      registers.push_back(added);
      return whole(register_id(registers.size() - 1));
   }
   reference whole(register_id id) const { return {id, 0, registers[id].size}; }
   unsigned location_of(reference part) const { return registers[part.id].location + part.offset; }
};

/// Calls `visit` with the sources and then the result, where they exist.
template <class Instruction, class Visit>
void for_each_reference(Instruction &in, Visit visit)
{
   for (auto &source : in.sources) {
      if (source)
         visit(source);
   }
   if (in.result)
      visit(in.result);
}

class loop_nest {
public:
   struct loop {
      uint32_t first;
      uint32_t last;
      const loop *outer;
      uint32_t depth;

      bool contains(uint32_t block) const { return first <= block && block <= last; }
   };

   explicit loop_nest(std::span<const block> blocks);
   loop_nest(const loop_nest &) = delete;

   /// Null outside all loops.
   const loop *around(uint32_t block) const { return innermost[block]; }
   /// The outermost loop that has `inside` but not `outside`, or null.
   const loop *between(uint32_t inside, uint32_t outside) const;

private:
   std::vector<loop> loops;
   std::vector<const loop *> innermost;
};

} // namespace tepui::mir
