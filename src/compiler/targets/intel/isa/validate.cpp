#include "compiler/targets/intel/isa/validate.h"

#include "compiler/targets/intel/isa/messages.h"

#include <algorithm>
#include <span>

namespace tepui::intel {
namespace {

register_span span_of(const operand &place, unsigned width)
{
   if (!place.is_general())
      return {};
   if (place.is_indirect)
      return {place.number, std::min(2U, general_registers - place.number)};
   const unsigned end =
      place.offset + (place.elements.element(width - 1) + 1) * bytes_of(place.type);
   return {place.number, (end + register_bytes - 1) / register_bytes};
}

/// The rules are those of the "Register Region Restrictions" and of each instruction's page.
class restriction_checker {
public:
   explicit restriction_checker(const instruction &in)
      : in(in), result(in.destination), sources(in.sources.data(), in.source_count())
   {
   }

   std::string_view run()
   {
      require(in.first_channel % in.width == 0, "the first channel is a multiple of the width");
      require(in.wait.use != token_use::set || in.is_unordered(),
              "only an unordered instruction sets a token");
      require(!in.is_unordered() || in.ends_thread || in.wait.use == token_use::set,
              "an unordered instruction sets a token");
      require(!in.wait.distance || in.wait.use != token_use::wait_source,
              "a distance does not go with a wait for sources");
      check_bounds(registers_written(in));
      for (unsigned i = 0; i < sources.size(); i++)
         check_bounds(registers_read(in, i));
      if (in.is_send()) {
         check_send();
      } else if (in.format() == instruction_format::basic ||
                 in.format() == instruction_format::ternary) {
         check_destination();
         for (unsigned i = 0; i < sources.size(); i++)
            check_source(i);
         check_operation();
      }
      return broken;
   }

private:
   void require(bool holds, std::string_view rule)
   {
      if (!holds && broken.empty())
         broken = rule;
   }

   void check_bounds(register_span span)
   {
      require(span.first + span.count <= general_registers, "there is no register past r127");
      require(in.is_send() || span.count <= 2, "an operand spans at most two registers");
   }

   void check_send()
   {
      const register_span first = registers_read(in, 0);
      const register_span second = registers_read(in, 1);
      require(first.count > 0, "a message has a payload");
      require(!first.overlaps(second), "the payloads of a message do not overlap");
      require(!result.offset && !sources[0].offset && !sources[1].offset,
              "a message takes whole registers");
      require(in.function != uint8_t(shared_function::sampler) || first.count + second.count <= 11,
              "a sampler message has at most 11 registers");
      if (!in.ends_thread)
         return;
      require(first.first >= first_final_register &&
                 (!second.count || second.first >= first_final_register),
              "the last message comes from r112 or later");
      require(!registers_written(in).count, "the last message has no reply");
   }

   void check_destination()
   {
      unsigned execution_bytes = 0;
      for (const operand &source : sources)
         execution_bytes = std::max({execution_bytes, bytes_of(source.type), 2U});
      const unsigned bytes = bytes_of(result.type);
      const bool is_byte_move = in.op == operation::mov && bytes_of(sources[0].type) == 1;
      require(bytes < 8 && execution_bytes < 8, "there are no 64-bit types");
      require(result.elements.vertical > 0, "the stride of a destination is not 0");
      require(result.offset % bytes == 0, "an operand is aligned to its type");
      require(bytes >= execution_bytes || is_byte_move ||
                 result.elements.vertical * bytes == execution_bytes,
              "a narrow destination has the stride of the execution type");
      require(in.format() != instruction_format::ternary || result.offset % 8 == 0,
              "a ternary instruction writes at a multiple of 8 bytes");
   }

   void check_source(unsigned index)
   {
      const operand &source = sources[index];
      require(in.op == operation::mov || is_float(source.type) == is_float(sources[0].type),
              "integer and float sources do not mix");
      require(source.type != data_type::hf || result.type != data_type::f || in.width <= 8,
              "half floats become floats at most eight at a time");
      if (source.is_immediate()) {
         const bool is_ternary = in.format() == instruction_format::ternary;
         require(is_ternary ? index != 1 && bytes_of(source.type) == 2
                            : index + 1 == sources.size(),
                 "an immediate is the last source, or a 16-bit one of a ternary instruction");
         require(source.type < data_type::uv || result.offset % 16 == 0,
                 "a packed immediate goes to a multiple of 16 bytes");
         return;
      }
      require(index == 0 || bytes_of(source.type) > 1, "only the first source can be of bytes");
      if (source.is_indirect || in.format() == instruction_format::ternary)
         return;
      const auto [vertical, width, horizontal] = source.elements;
      require(source.offset % bytes_of(source.type) == 0, "an operand is aligned to its type");
      require(width <= in.width, "a row is no wider than the instruction");
      require(width != in.width || !horizontal || vertical == width * horizontal,
              "a single row has a vertical stride of its own length");
      require(width > 1 || !horizontal, "a row of one element has no horizontal stride");
      require(in.width > 1 || !vertical, "a single channel has no vertical stride");
      require(vertical || horizontal || width == 1, "a scalar has a width of 1");
   }

   void check_operation()
   {
      const bool has_modifiers = std::ranges::any_of(
         sources, [](const operand &source) { return source.is_negated || source.is_absolute; });
      if (in.op == operation::mul && !is_float(sources[0].type)) {
         require(bytes_of(sources[1].type) < 4, "the second factor of integers has 16 bits");
         require(!has_modifiers || bytes_of(sources[0].type) < 4,
                 "a product of 32 by 16 bits takes no modifiers");
      }
      if (in.op == operation::math && in.function >= uint8_t(math_function::quotient_and_remainder))
         require(in.width <= 8 && !has_modifiers, "a division is SIMD8, without modifiers");
      require(in.op != operation::mach || in.width <= 8, "the accumulator holds eight products");
      require(in.op != operation::cmp || in.test != condition::none,
              "a comparison has a condition");
      require(in.op != operation::sel ||
                 (in.test == condition::none) != (in.predicate == predication::none),
              "a selection has either a condition or a predicate");
   }

   const instruction &in;
   const operand &result;
   const std::span<const operand> sources;
   std::string_view broken;
};

} // namespace

register_span registers_read(const instruction &in, unsigned source)
{
   const operand &place = in.sources[source];
   if (!in.is_send() || !place.is_general())
      return span_of(place, in.width);
   return {place.number, source ? extended_message::length.of(in.extended_descriptor)
                                : message::length.of(in.descriptor)};
}

register_span registers_written(const instruction &in)
{
   if (!in.is_send() || !in.destination.is_general())
      return span_of(in.destination, in.width);
   return {in.destination.number, message::response_length.of(in.descriptor)};
}

std::string_view broken_restriction(const instruction &in)
{
   return restriction_checker(in).run();
}

} // namespace tepui::intel
