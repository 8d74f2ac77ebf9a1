#pragma once

#include "compiler/spirv/reader/module.h"

namespace tepui::spirv_reader {

constexpr uint32_t no_block = UINT32_MAX;

/// Grows from the root down. Each node has one long jump upwards (Myers' skew-binary scheme), so
/// that queries take logarithmic time however long a chain of blocks is.
class dominator_tree {
public:
   void clear() { nodes.clear(); }
   /// Adds the next block; the first is its own parent.
   void add(uint32_t parent);

   uint32_t parent(uint32_t block) const { return nodes[block].parent; }
   uint32_t depth(uint32_t block) const { return nodes[block].depth; }
   /// The block itself if it is not deeper than that.
   uint32_t ancestor_at(uint32_t block, uint32_t depth) const;
   uint32_t common_ancestor(uint32_t left, uint32_t right) const;
   bool dominates(uint32_t above, uint32_t below) const
   {
      return ancestor_at(below, depth(above)) == above;
   }

private:
   struct node {
      uint32_t parent;
      uint32_t jump;
      uint32_t depth;
   };

   std::vector<node> nodes;
};

struct flow_block {
   block_extent extent;
   /// As the merge instruction names them; no_block where they cannot be reached.
   uint32_t merge = no_block;
   uint32_t continue_target = no_block;
   uint32_t first_successor = 0;
   uint32_t successor_count = 0;
   /// Different blocks that branch here, forwards or backwards.
   uint32_t predecessor_count = 0;
   /// Forward branches here, and merge instructions that name it.
   uint32_t structural_entries = 0;
   /// Whether a reachable block branches back to it.
   bool is_loop = false;
   bool has_conditional_back_edge = false;

   // What reading the block's instructions gives.
   bool has_phis = false;
   ir_list code;
   /// The condition or selector.
   ir_expression *choice = nullptr;
   source_location exit_location;
};

/// The reachable blocks of one function, numbered in an order in which only back edges go backwards
/// and a construct comes before its merge block, wherever they stand in the module.
class flow_graph {
public:
   explicit flow_graph(module_index &module) : module(module) {}

   void build(const function_extent &built);

   /// no_block if the label cannot be reached.
   uint32_t block_of(uint32_t label) const { return numbers[place_of(label)]; }
   /// Each once.
   std::span<const uint32_t> successors(const flow_block &block) const
   {
      return std::span(edges).subspan(block.first_successor, block.successor_count);
   }

   std::vector<flow_block> blocks;
   /// By branches alone, which is what values obey.
   dominator_tree dominators;
   /// With an edge from each header to its merge block and continue target too.
   dominator_tree structure;

private:
   struct search_frame {
      uint32_t place;
      uint32_t next_edge;
   };

   uint32_t place_of(uint32_t label) const;
   void find_reachable();
   void add_successors(uint32_t place);
   void order_blocks();
   void renumber();
   void find_dominators();

   module_index &module;
   function_extent function{};
   /// By place in the module: the blocks, their numbers, and the last block that branched there.
   std::vector<flow_block> unordered;
   std::vector<uint32_t> numbers;
   std::vector<uint32_t> last_source;
   /// Places at first, then numbers.
   std::vector<uint32_t> edges;
   std::vector<uint32_t> worklist;
   std::vector<search_frame> search;
};

} // namespace tepui::spirv_reader
