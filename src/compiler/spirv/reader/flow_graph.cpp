#include "compiler/spirv/reader/flow_graph.h"

namespace tepui::spirv_reader {

void dominator_tree::add(uint32_t parent)
{
   if (nodes.empty()) {
      nodes.push_back({0, 0, 0});
      return;
   }
   const node above = nodes[parent];
   const node far = nodes[above.jump];
   const bool doubles = above.depth - far.depth == far.depth - nodes[far.jump].depth;
   nodes.push_back({parent, doubles ? far.jump : parent, above.depth + 1});
}

uint32_t dominator_tree::ancestor_at(uint32_t block, uint32_t wanted) const
{
   while (depth(block) > wanted)
      block = depth(nodes[block].jump) >= wanted ? nodes[block].jump : parent(block);
   return block;
}

uint32_t dominator_tree::common_ancestor(uint32_t left, uint32_t right) const
{
   left = ancestor_at(left, depth(right));
   right = ancestor_at(right, depth(left));
   while (left != right) {
      const bool jumps = nodes[left].jump != nodes[right].jump;
      left = jumps ? nodes[left].jump : parent(left);
      right = jumps ? nodes[right].jump : parent(right);
   }
   return left;
}

void flow_graph::build(const function_extent &built)
{
   function = built;
   module.position = function.offset;
   require(function.block_count > 0,
           "a function without a body needs linking, which is not supported");
   find_reachable();
   order_blocks();
   renumber();
   find_dominators();
}

uint32_t flow_graph::place_of(uint32_t label) const
{
   const id_facts &facts = module.facts(label);
   const uint32_t place = facts.index - function.first_block;
   if (place >= function.block_count || module.blocks[facts.index].label != facts.definition)
      fail("%{} is not a block of this function", label);
   return place;
}

void flow_graph::find_reachable()
{
   unordered.assign(function.block_count, {});
   last_source.assign(function.block_count, no_block);
   edges.clear();
   worklist = {0};
   while (!worklist.empty()) {
      const uint32_t place = worklist.back();
      worklist.pop_back();
      add_successors(place);
   }
}

void flow_graph::add_successors(uint32_t place)
{
   flow_block &block = unordered[place];
   block.extent = module.blocks[function.first_block + place];
   if (block.extent.merge) {
      module.position = block.extent.merge;
      const instruction merge = module.at(block.extent.merge);
      block.merge = place_of(merge[0]);
      if (merge.op == spv::OpLoopMerge)
         block.continue_target = place_of(merge[1]);
      require(block.merge != block.continue_target && block.merge != place,
              "the merge block is also the header or the continue target");
   }

   block.first_successor = edges.size();
   const auto add = [&](uint32_t label) {
      const uint32_t target = place_of(label);
      require(target != 0, "a function's first block cannot be branched to");
      if (std::exchange(last_source[target], place) == place)
         return;
      edges.push_back(target);
      block.successor_count++;
      if (unordered[target].predecessor_count++ == 0)
         worklist.push_back(target);
   };
   module.position = block.extent.terminator;
   const instruction exit = module.at(block.extent.terminator);
   if (exit.op == spv::OpBranch) {
      add(exit[0]);
   } else if (exit.op == spv::OpBranchConditional) {
      add(exit[1]);
      add(exit[2]);
   } else if (exit.op == spv::OpSwitch) {
      const unsigned step = module.case_literal_words(exit) + 1;
      require((exit.operands.size() - 2) % step == 0, "a case lacks its label");
      for (size_t i = 1; i < exit.operands.size(); i += step)
         add(exit[i]);
   }
}

/// Reverse postorder. Visiting the merge block first, and then the continue target, puts them last.
void flow_graph::order_blocks()
{
   constexpr uint32_t visited = no_block - 1;
   numbers.assign(function.block_count, no_block);
   numbers[0] = visited;
   search = {{0, 0}};
   while (!search.empty()) {
      const uint32_t place = search.back().place;
      const uint32_t edge = search.back().next_edge++;
      const flow_block &block = unordered[place];
      if (edge == block.successor_count + 2) {
         worklist.push_back(place);
         search.pop_back();
         continue;
      }
      const uint32_t target = edge == 0   ? block.merge
                              : edge == 1 ? block.continue_target
                                          : successors(block)[block.successor_count + 1 - edge];
      if (target != no_block && numbers[target] == no_block &&
          unordered[target].predecessor_count) {
         numbers[target] = visited;
         search.push_back({target, 0});
      }
   }
   for (size_t i = 0; i < worklist.size(); i++)
      numbers[worklist[i]] = worklist.size() - 1 - i;
}

void flow_graph::renumber()
{
   blocks.resize(worklist.size());
   for (const uint32_t place : worklist) {
      flow_block &block = blocks[numbers[place]] = unordered[place];
      for (uint32_t *named : {&block.merge, &block.continue_target})
         *named = *named == no_block ? no_block : numbers[*named];
   }
   for (uint32_t &target : edges)
      target = numbers[target];
}

/// One sweep is enough, since a back edge must go to a dominator.
void flow_graph::find_dominators()
{
   std::vector<uint32_t> &by_branches = worklist;
   std::vector<uint32_t> &by_structure = last_source;
   by_branches.assign(blocks.size(), no_block);
   by_structure.assign(blocks.size(), no_block);
   dominators.clear();
   structure.clear();

   for (uint32_t number = 0; number < blocks.size(); number++) {
      const flow_block &block = blocks[number];
      module.position = block.extent.label;
      require(number == 0 || by_branches[number] != no_block,
              "control flow is not structured: this block is only reached by going backwards");
      dominators.add(by_branches[number]);
      structure.add(by_structure[number]);

      const auto meet = [&](const dominator_tree &tree, uint32_t &parent) {
         parent = parent == no_block ? number : tree.common_ancestor(parent, number);
      };
      const auto enter = [&](uint32_t target) {
         if (target != no_block && target > number) {
            meet(structure, by_structure[target]);
            blocks[target].structural_entries++;
         }
      };
      enter(block.merge);
      enter(block.continue_target);
      for (const uint32_t target : successors(block)) {
         enter(target);
         if (target > number) {
            meet(dominators, by_branches[target]);
            continue;
         }
         module.position = block.extent.terminator;
         require(
            blocks[target].continue_target != no_block && dominators.dominates(target, number),
            "control flow is not structured: this branches back, but not to its loop's header");
         blocks[target].is_loop = true;
         blocks[target].has_conditional_back_edge |= block.successor_count > 1;
      }
   }
}

} // namespace tepui::spirv_reader
