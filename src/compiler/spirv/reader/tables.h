#pragma once

#include "compiler/spirv/reader/translator.h"
#include "util/hash_map.h"

#include <deque>

namespace tepui::spirv_reader {

struct translator::tables {
   /// By the id of a structure.
   hash_map<uint32_t, const ir_layout *> layouts;
   /// The types in an IR type's tree, counting a shared one each time. By its id.
   hash_map<uint32_t, uint32_t> type_sizes;
   /// By the id of a specialization constant's variable.
   hash_map<uint32_t, const ir_expression *> defaults;
   /// The ids that are being declared, each below what it needs.
   std::vector<uint32_t> undeclared;
   /// References whose pointee is not read yet, with the ids of their types.
   std::vector<std::pair<ir_type *, uint32_t>> open_references;
   hash_map<builtin_variable, ir_variable *> builtin_inputs;
   /// Ids, by storage class and Location. Filled when first needed.
   hash_map<uint64_t, uint32_t> located_variables;
   /// By the type of the texel.
   hash_map<const ir_type *, const ir_type *> sparse_results;
   /// Assignments that the entry point starts with.
   std::vector<std::pair<ir_variable *, ir_expression *>> initializers;

   /// By a function's id and the shapes of the places that it is given.
   hash_map<std::string, ir_function *> instances;
   std::deque<function_instance> unread_instances;
};

} // namespace tepui::spirv_reader
