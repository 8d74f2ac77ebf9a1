#include "codegen/operation_shaders.h"

#include "compiler/ir/builder.h"

#include <fmt/core.h>

#include <cmath>

namespace tepui::test {
namespace {

bool is_in_domain(base_type base, uint8_t allowed)
{
   return allowed & (base == base_type::boolean ? domain::booleans
                     : is_float(base)           ? domain::floats
                     : is_signed(base)          ? domain::signed_integers
                                                : domain::unsigned_integers);
}

/// Null for the rules that depend on the opcode.
const ir_type *type_by_rule(type_rule rule, base_type base, unsigned rows)
{
   switch (rule) {
   case type_rule::T: return vector_type(base, rows);
   case type_rule::S: return scalar_type(base);
   case type_rule::B: return vector_type(base_type::boolean, rows);
   case type_rule::I:
   case type_rule::N: return vector_type(base_type::int32, rows);
   case type_rule::n:
   case type_rule::u: return scalar_type(base_type::uint32);
   case type_rule::b: return scalar_type(base_type::boolean);
   case type_rule::vec2: return vector_type(base_type::float32, 2);
   case type_rule::vec4: return vector_type(base_type::float32, 4);
   case type_rule::uvec4: return vector_type(base_type::uint32, 4);
   default: return nullptr;
   }
}

void add_shaders(std::vector<operation_shader> &shaders, opcode op, base_type base)
{
   const opcode_info &about = info(op);
   const unsigned rows = op == opcode::cross ? 3 : op >= opcode::subgroup_elect ? 1 : 2;
   operation_shader one{op, base, type_by_rule(about.types[0], base, rows), {}};
   bool is_generic = about.types[0] == type_rule::T;
   for (const type_rule rule : std::span(about.types).subspan(1, about.operand_count())) {
      one.operands.push_back(type_by_rule(rule, base, rows));
      is_generic |= rule == type_rule::T;
   }
   if (!one.result || !is_in_domain(base, about.domain) ||
       (!is_generic && base != base_type::uint32))
      return;
   if (about.payload == payload_kind::number)
      one.payload.number = 3;
   if (about.payload == payload_kind::reduction)
      one.payload.reduction = {base == base_type::boolean ? opcode::logical_and : opcode::min, 0};
   shaders.push_back(one);
}

base_type bits_of(base_type base)
{
   return base == base_type::boolean ? base : integer_base(bit_size(base), false);
}

std::vector<ir_scalar> edge_values(base_type base)
{
   if (base == base_type::boolean)
      return {0, 1};
   const ir_scalar all = scalar_mask(base);
   if (!is_float(base))
      return {0,       1,  2, 7, 33, 100, 0x5a3c96e1d2b4f078 & all, all >> 1, all ^ all >> 1,
              all - 6, all};
   std::vector<ir_scalar> values = {3}; // a denormal
   for (const double value : {0.0, 0.3, 0.5, 1.0, 2.5, 3.5, 127.9, 60000.0, -0.75, -1.5, -100.25,
                              double(INFINITY), double(NAN)})
      values.push_back(from_double(value, base));
   return values;
}

} // namespace

std::vector<ir_scalar> input_rows(const operation_shader &one, uint32_t count)
{
   std::vector<ir_scalar> cells(count * operation_shader::row_cells);
   for (size_t operand = 0; operand < one.operands.size(); operand++) {
      const std::vector<ir_scalar> values = edge_values(one.operands[operand]->base);
      for (uint32_t row = 0; row < count; row++) {
         const size_t choice = operand == 0 ? row % 14 : row / 14 + (operand - 1) * row;
         for (unsigned i = 0; i < 4; i++)
            cells[row * operation_shader::row_cells + 4 * operand + i] =
               values[(choice + 5 * i) % values.size()];
      }
   }
   return cells;
}

bool is_defined(const operation_shader &one, ir_scalar first, ir_scalar second)
{
   const double value = to_double(first, one.base);
   switch (one.op) {
   case opcode::divide:
   case opcode::remainder: return is_float(one.base) || second != 0;
   case opcode::frexp_significand:
   case opcode::frexp_exponent: return std::isfinite(value);
   case opcode::convert:
      return !is_float(one.base) || !one.result->is_integer() ||
             (std::isfinite(value) && to_double(from_double(value, one.result->base),
                                                one.result->base) == std::trunc(value));
   default: return true;
   }
}

std::string operation_shader::name() const
{
   return fmt::format("{} of {} to {}", info(op).name, name_of(base), type_name(result));
}

ir_shader operation_shader::build() const
{
   ir_shader shader(shader_stage::compute);
   for (uint32_t &size : shader.modes.workgroup_size)
      size = 1;
   const ir_member members[] = {
      {"cells", shader.types.array(scalar_type(base_type::uint64), 0), {}}};
   const ir_layout *layout =
      shader.types.layout(shader.types.structure("Data", members), block_packing::std430, false);
   ir_variable *data = shader.create_variable(
      variable_mode::storage_buffer,
      shader.types.block("Data", members, block_packing::std430, layout), "data");
   data->binding = 0;
   ir_variable *id =
      shader.create_variable(variable_mode::input, vector_type(base_type::uint32, 3), "id");
   id->qualifiers.builtin = builtin_variable::global_invocation_id;
   shader.entry = shader.create_function("main", &void_type);
   shader.entry->is_defined = true;

   ir_builder make(shader, {&shader.entry->body});
   const auto cell = [&](unsigned index) {
      ir_expression *row = make.operation(
         opcode::multiply, {make.component(make.variable(id), 0), make.uint_constant(row_cells)});
      return make.index(make.member(make.variable(data), 0),
                        make.operation(opcode::add, {row, make.uint_constant(index)}));
   };
   std::vector<ir_expression *> values;
   for (const ir_type *type : operands) {
      std::vector<ir_expression *> parts;
      for (unsigned i = 0; i < type->rows; i++)
         parts.push_back(make.convert(make.read(cell(4 * values.size() + i)), bits_of(type->base)));
      values.push_back(
         make.bitcast(make.construct(with_base(type, bits_of(type->base)), parts), type));
      if (has_uniform_operands)
         values.back() = make.operation(opcode::subgroup_broadcast_first, {values.back()});
   }
   make.is_precise = true;
   const ir_reusable value = make.reuse(make.bitcast(make.operation(op, result, values, payload),
                                                     with_base(result, bits_of(result->base))));
   make.is_precise = false;
   for (unsigned i = 0; i < result->rows; i++)
      make.assign(cell(result_cell + i), make.convert(make.component(value, i), base_type::uint64));
   return shader;
}

std::vector<operation_shader> operation_shaders()
{
   std::vector<operation_shader> shaders;
   for (auto base = base_type::boolean; base <= base_type::float64;
        base = base_type(unsigned(base) + 1)) {
      for (unsigned index = 0; index < opcode_count; index++) {
         const auto op = opcode(index);
         if ((op >= opcode::quantize_to_half && op <= opcode::face_forward) ||
             (op >= opcode::subgroup_elect && op <= opcode::quad_swap))
            add_shaders(shaders, op, base);
      }
      for (auto to = base_type::boolean; to <= base_type::float64;
           to = base_type(unsigned(to) + 1)) {
         if (to != base)
            shaders.push_back({opcode::convert, base, vector_type(to, 2), {vector_type(base, 2)}});
      }
      if (base == base_type::boolean || bit_size(base) == 64)
         continue;
      const ir_type *wide = scalar_type(integer_base(2 * bit_size(base), false));
      shaders.push_back({opcode::bitcast, base, wide, {vector_type(base, 2)}});
      shaders.push_back({opcode::bitcast, wide->base, vector_type(base, 2), {wide}});
   }
   return shaders;
}

} // namespace tepui::test
