#pragma once

#include "compiler/ir/interface_words.h"
#include "compiler/targets/cpu/geometry_abi.h"
#include "compiler/targets/cpu/host_stage.h"

namespace tepui::host {

/// The program's stage of this kind, or null.
const ir_shader *find_stage(const stage_request &request, shader_stage stage);

/// The records that a control or geometry shader reads. They hold only the words that it can reach,
/// in their order.
class input_records {
public:
   explicit input_records(const ir_shader &reader);

   uint32_t stride() const;
   /// In words from the start of a record, if it is there.
   std::optional<uint32_t> place_of(uint32_t word) const;
   /// The result of a load_input, for the records at these offsets.
   components load(host_stage &stage, const ir_expression &access,
                   std::span<const components> operands, const lanes &records,
                   const lanes &offsets) const;

private:
   word_set words;
};

/// The words past accessed_words().first that an access starts at, and the lanes in which that
/// offset can be trusted.
struct word_offset {
   lanes words;
   lanes mask;
};

word_offset offset_of(host_stage &stage, const ir_expression &access,
                      std::span<const components> operands);

/// Places the outputs of a vertex, evaluation or geometry shader in records, for whatever reads
/// them: the next of those stages, or the rasteriser and transform feedback.
class vertex_outputs {
public:
   explicit vertex_outputs(host_stage &stage);

   /// One scalar, by its flattened index, into its column.
   void write(const lanes &columns, const ir_variable &output, uint32_t component,
              llvm_value value) const;
   void write(const lanes &columns, std::span<const output_value> outputs) const;

   output_info info;

private:
   uint16_t reserve(uint32_t words);
   void place_builtin(const ir_variable &output);
   uint16_t place_location(uint32_t location);
   void place_for_rasterizer();
   void add_captures();

   host_stage &stage;
   /// Of the next stage, unless this is the last.
   std::optional<input_records> next;
   /// The byte offset of each output, by variable id, and of each location.
   std::vector<std::optional<uint16_t>> places;
   std::vector<uint16_t> locations;
   uint32_t word_count = 4;
};

} // namespace tepui::host
