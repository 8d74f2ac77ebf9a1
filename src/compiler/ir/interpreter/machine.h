#pragma once

#include "compiler/ir/interpreter.h"

#include <fmt/format.h>

#include <memory_resource>

namespace tepui::interpreter {

template <typename... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments &&...arguments)
{
   throw interpreter_error{fmt::format(format, std::forward<Arguments>(arguments)...)};
}

/// Fills a value with a pattern that stands out among results.
void fill_undefined(const ir_type *type, ir_scalar *cells);

/// Applies an operation of one or two operands of the same type as `model`.
void apply(opcode op, const ir_expression &model, std::span<const ir_scalar *const> operands,
           ir_scalar *result);

/// One invocation.
struct lane {
   enum class state : uint8_t { running, before_branch, after_construct, before_continuing, ended };

   state status = state::running;
   /// What it waits in, unless it is running or has ended.
   const ir_statement *construct = nullptr;
   /// Which arm or case it waits for.
   size_t branch = 0;
   bool is_helper = false;
   bool is_discarded = false;
};

/// What a path names for one lane.
struct place {
   enum class kind : uint8_t {
      cells,      ///< flattened components
      bytes,      ///< at an offset in `bytes`
      address,    ///< in whichever buffer has the address `offset`
      descriptor, ///< element `offset` of `variable`, or the array that starts there
   };

   kind where = kind::cells;
   const ir_type *type = nullptr;
   /// Null unless the path starts at one.
   const ir_variable *variable = nullptr;
   ir_scalar *cells = nullptr;
   std::span<std::byte> bytes;
   uint64_t offset = 0;
   const ir_layout *layout = nullptr;
   /// Between the components of a row-major matrix's column; 0 if they are adjacent.
   uint32_t component_stride = 0;
};

/// What a compute shader's lanes derive their built-ins from.
struct workgroup {
   std::array<uint32_t, 3> id;
   std::array<uint32_t, 3> count;
};

/// Runs a workgroup, or some vertices or fragments, in lockstep: every running lane finishes a
/// statement before any starts the next. A lane that leaves the common path waits in the construct
/// where it will rejoin, so barriers have nothing left to do, and subgroup operations see exactly
/// the lanes that structured control flow brings together.
class machine {
public:
   machine(const ir_shader &shader, const interpreter_resources &resources, size_t lane_count);

   void run_workgroup(const workgroup &group);
   std::vector<interpreter_interface> run_invocations(std::span<const interpreter_interface> given);

private:
   struct variable_storage {
      std::vector<ir_scalar> cells;
      /// For outputs alone.
      std::vector<bool> is_written;
      /// The call that a local was last used in.
      uint64_t activation = 0;
   };

   /// For each lane of a subgroup, its operand; null if it is not running.
   using lane_values = std::span<const ir_scalar *const>;

   // control_flow.cpp
   template <typename Action>
   void each_running(Action &&action)
   {
      for (current = 0; current < lanes.size(); current++) {
         if (lanes[current].status == lane::state::running)
            action();
      }
   }
   void run(const ir_list &list);
   void run(const ir_statement &statement);
   void run_if(const ir_if &branch);
   void run_switch(const ir_switch &choice);
   void run_loop(const ir_loop &loop);
   void run_return(const ir_return &exit);
   void run_call(const ir_effect &effect);
   void run_effect(const ir_effect &effect);
   void run_in_lane(const ir_expression &operation, ir_scalar *result);
   void count_steps();
   void wait(lane::state status, const ir_statement *construct, size_t branch = 0);
   void resume(lane::state status, const ir_statement *construct, size_t branch = 0);

   // values.cpp. A value lives until the next statement starts.
   ir_scalar *allocate(const ir_type *type);
   const ir_scalar *value(const ir_expression &node);
   int64_t integer(const ir_expression &node, unsigned component = 0);
   ir_scalar *cells_of(const ir_variable &variable);
   void initialize(const ir_variable &variable, ir_scalar *cells);
   ir_scalar *result_of(const ir_effect &effect);

   // memory.cpp
   place locate(const ir_expression &path);
   place locate_variable(const ir_variable &variable);
   place locate_lowered(const ir_expression &path);
   place part_of(place whole, int64_t index) const;
   place bind_block(place descriptor) const;
   std::span<std::byte> find_buffer(const ir_variable &variable, uint32_t element) const;
   std::byte *bytes_at(const place &scalar) const;
   void read(const place &source, ir_scalar *result) const;
   void write(const place &target, const ir_scalar *source);
   void assign(const ir_assign &assignment);
   uint32_t array_length(const ir_expression &path);
   void run_atomic(const ir_expression &operation, ir_scalar *result);

   // images.cpp
   const interpreter_image &find_image(const ir_expression &texture);
   std::array<int64_t, 3> integer_coordinate(const ir_expression &operation);
   std::array<double, 3> sampling_position(const ir_expression &operation);
   place locate_texel(const ir_expression &path);
   std::array<uint32_t, 4> sample(const ir_expression &operation);
   void run_texture(const ir_expression &operation, ir_scalar *result);

   // subgroups.cpp
   void run_across_lanes(const ir_effect &effect);
   void run_in_subgroup(const ir_expression &operation, lane_values values, ir_scalar *result);
   uint64_t source_lane(const ir_expression &operation, lane_values values);
   void run_derivative(const ir_expression &operation, lane_values values, ir_scalar *result);

   // interface.cpp
   std::vector<uint32_t> builtin_words(builtin_variable builtin) const;
   void read_input(const ir_variable &variable, ir_scalar *cells) const;
   interpreter_interface collect_outputs() const;

   const ir_shader &shader;
   const interpreter_resources &resources;
   const workgroup *group = nullptr;
   std::span<const interpreter_interface> inputs;

   std::vector<lane> lanes;
   size_t running_count;
   /// The lane that expressions are evaluated for.
   size_t current = 0;
   uint64_t steps = 0;

   const ir_effect *current_call = nullptr;
   /// Where each lane's return value goes.
   std::span<ir_scalar> returned;
   uint64_t activation = 1;
   uint64_t activation_count = 1;
   unsigned depth = 0;

   std::vector<variable_storage> storage;
   std::vector<std::byte> shared_memory;
   std::vector<std::byte> scratch_start = std::vector<std::byte>(1 << 14);
   std::pmr::monotonic_buffer_resource scratch{scratch_start.data(), scratch_start.size()};
};

} // namespace tepui::interpreter
