#include "compiler/targets/intel/isa/messages.h"
#include "compiler/targets/intel/isa/validate.h"

#include <gtest/gtest.h>

namespace tepui::intel {
namespace {

operand general(uint8_t number, data_type type = data_type::f)
{
   return {.file = register_file::general, .type = type, .number = number, .elements = {1, 1, 0}};
}

const instruction sum{.op = operation::add,
                      .width = 16,
                      .destination = general(10),
                      .sources = {general(12), general(14)}};

const instruction last_message{.op = operation::send,
                               .width = 8,
                               .function = uint8_t(shared_function::urb),
                               .wait = {.distance = 1},
                               .sources = {general(112, data_type::ud)},
                               .descriptor = message::length(5),
                               .ends_thread = true};

template <class Change>
void expect_broken(instruction in, std::string_view rule, Change change)
{
   change(in);
   EXPECT_NE(broken_restriction(in).find(rule), rule.npos)
      << print(in) << ": " << broken_restriction(in);
}

TEST(intel_validator, accepts_what_the_hardware_runs)
{
   for (const instruction &in : {sum, last_message}) {
      EXPECT_EQ(broken_restriction(in), "");
      EXPECT_EQ(print(decode(encode(in)).value()), print(in));
   }
}

TEST(intel_validator, refuses_what_intels_assembler_lets_pass)
{
   expect_broken(sum, "past r127", [](instruction &in) { in.destination.number = 127; });
   expect_broken(sum, "do not mix", [](instruction &in) { in.sources[1].type = data_type::d; });
   expect_broken(sum, "has 16 bits", [](instruction &in) {
      in.op = operation::mul;
      in.destination.type = in.sources[0].type = in.sources[1].type = data_type::d;
   });
   expect_broken(sum, "sets a token", [](instruction &in) { in.op = operation::math; });
   expect_broken(last_message, "r112", [](instruction &in) { in.sources[0].number = 20; });
   expect_broken(last_message, "past r127", [](instruction &in) { in.sources[0].number = 124; });
}

TEST(intel_validator, refuses_bad_operands)
{
   expect_broken(sum, "two registers", [](instruction &in) { in.sources[0].elements = {2, 1, 0}; });
   expect_broken(sum, "no horizontal stride",
                 [](instruction &in) { in.sources[0].elements = {1, 1, 1}; });
   expect_broken(sum, "last source",
                 [](instruction &in) { in.sources[0].file = register_file::immediate; });
   expect_broken(sum, "64-bit", [](instruction &in) {
      in.width = 8;
      in.destination.type = data_type::df;
   });
   expect_broken(sum, "multiple of the width", [](instruction &in) { in.first_channel = 8; });
}

} // namespace
} // namespace tepui::intel
