#include "compiler/targets/intel/isa/instruction.h"

#include <bit>
#include <cmath>
#include <fmt/format.h>
#include <span>

namespace tepui::intel {
namespace {

// Each is indexed by the hardware's code.
constexpr std::string_view type_names[] = {"ub", "uw", "ud", "uq", "b", "w", "d", "q",  "",
                                           "hf", "f",  "df", "",   "",  "",  "",  "uv", "",
                                           "",   "",   "v",  "",   "",  "",  "vf"};
constexpr std::string_view register_names[] = {"null", "a",  "acc", "f",  "ce",  "msg", "sp",
                                               "sr",   "cr", "n",   "ip", "tdr", "tm"};
constexpr std::string_view condition_names[] = {"",   "eq", "ne", "gt", "ge",
                                                "lt", "le", "",   "ov", "un"};
constexpr std::string_view predicate_names[] = {"",        "",        ".anyv",   ".allv",  ".any2h",
                                                ".all2h",  ".any4h",  ".all4h",  ".any8h", ".all8h",
                                                ".any16h", ".all16h", ".any32h", ".all32h"};
constexpr std::string_view math_names[] = {"",    "inv", "log", "exp", "sqt",  "rsqt", "sin",
                                           "cos", "",    "",    "",    "idiv", "iqot", "irem"};
constexpr std::string_view sync_names[] = {"nop", "", "allrd", "allwr", "", "", "",    "",
                                           "",    "", "",      "",      "", "", "bar", "host"};
constexpr std::string_view unit_names[] = {"null", "",    "smpl", "gtwy", "dc2",  "rc", "urb",
                                           "ts",   "vme", "dcro", "dc0",  "pixi", "dc1"};

template <class T>
std::string_view spelled(std::span<const std::string_view> names, T code)
{
   return size_t(code) < names.size() ? names[size_t(code)] : "?";
}

std::string register_text(const operand &place)
{
   if (place.is_indirect)
      return fmt::format("r[a0.{},{}]", place.offset, int32_t(place.bits));
   const unsigned element = place.offset / bytes_of(place.type);
   if (place.is_general())
      return fmt::format("r{}.{}", place.number, element);
   const std::string_view kind = spelled(register_names, place.number >> 4);
   if (place.is_null() || place.is(instruction_pointer_register))
      return std::string(kind);
   if (place.is(channel_enable_register))
      return "ce0.0";
   return fmt::format("{}{}.{}", kind, place.number & 15, element);
}

std::string immediate_text(const operand &source)
{
   const auto real = std::bit_cast<float>(source.bits);
   if (source.type == data_type::f && std::isnormal(real)) {
      const std::string text = fmt::format("{:#}", real);
      // The assembler reads a double, and warns if it has to round that.
      if (std::stod(text) == real)
         return text;
   }
   if (source.type == data_type::d)
      return fmt::format("{}", int32_t(source.bits));
   if (source.type == data_type::w)
      return fmt::format("{}", int16_t(source.bits));
   const bool is_short = source.type == data_type::uw || source.type == data_type::hf;
   return fmt::format("{:#x}", is_short ? source.bits & 0xffff : source.bits);
}

std::string region_text(const instruction &in, unsigned index)
{
   const auto [vertical, width, horizontal] = in.sources[index].elements;
   if (vertical == address_per_row)
      return fmt::format("<{},{}>", width, horizontal);
   if (in.format() != instruction_format::ternary)
      return fmt::format("<{};{},{}>", vertical, width, horizontal);
   if (index == 2)
      return fmt::format("<{}>", width == 1 ? vertical : horizontal);
   return fmt::format("<{};{}>", vertical, horizontal);
}

std::string source_text(const instruction &in, unsigned index)
{
   const operand &source = in.sources[index];
   const std::string_view type = spelled(type_names, source.type);
   if (source.is_immediate())
      return fmt::format("{}:{}", immediate_text(source), type);
   const bool is_logical = in.op >= operation::not_ && in.op <= operation::xor_;
   const char *negation = is_logical ? "~" : "-";
   return fmt::format("{}{}{}{}:{}", source.is_negated ? negation : "",
                      source.is_absolute ? "(abs)" : "", register_text(source),
                      region_text(in, index), type);
}

std::string flag_text(const instruction &in)
{
   return fmt::format("f{}.{}", in.flag / 2, in.flag % 2);
}

std::string arithmetic_text(const instruction &in)
{
   std::string text;
   if (in.test != condition::none)
      text = fmt::format("({}){} ", spelled(condition_names, in.test), flag_text(in));
   text += fmt::format("{}{}<{}>:{}", in.saturates ? "(sat)" : "", register_text(in.destination),
                       in.destination.elements.vertical, spelled(type_names, in.destination.type));
   for (unsigned i = 0; i < in.source_count(); i++)
      text += "  " + source_text(in, i);
   return text;
}

std::string send_text(const instruction &in)
{
   const auto payload = [](const operand &place) {
      return place.is_general() ? fmt::format("r{}", place.number) : "null";
   };
   return fmt::format(
      "{}  {}  {}  {}  {}", payload(in.destination), payload(in.sources[0]), payload(in.sources[1]),
      in.extended_descriptor_word ? fmt::format("a0.{}", *in.extended_descriptor_word)
                                  : fmt::format("{:#x}", in.extended_descriptor),
      in.has_indirect_descriptor ? "a0.0" : fmt::format("{:#010x}", in.descriptor));
}

std::string operands_text(const instruction &in, uint32_t address)
{
   switch (in.format()) {
   case instruction_format::bare: return "";
   case instruction_format::sync:
      return in.sources[0].is_immediate() ? immediate_text(in.sources[0]) : "null";
   case instruction_format::send: return send_text(in);
   case instruction_format::jump: return fmt::format("L{}", address + in.jip);
   case instruction_format::double_jump:
      return fmt::format("L{}  L{}", address + in.jip, address + in.uip);
   default: return arithmetic_text(in);
   }
}

std::string predicate_text(const instruction &in)
{
   if (in.predicate == predication::none)
      return in.ignores_mask ? "(W)" : "";
   return fmt::format("({}{}{}{})", in.ignores_mask ? "W&" : "", in.inverts_predicate ? "~" : "",
                      flag_text(in), spelled(predicate_names, in.predicate));
}

std::string mnemonic_text(const instruction &in)
{
   const std::string_view mnemonic = info(in.op).mnemonic;
   if (in.op == operation::sync)
      return fmt::format("sync.{}", spelled(sync_names, in.function));
   if (in.format() == instruction_format::bare || in.op == operation::jmpi)
      return std::string(mnemonic);
   std::string_view suffix = in.has_branch_control ? "b" : "";
   if (in.is_unordered())
      suffix = in.is_send() ? spelled(unit_names, in.function) : spelled(math_names, in.function);
   return fmt::format("{}{}{} ({}|M{})", mnemonic, suffix.empty() ? "" : ".", suffix, in.width,
                      in.first_channel);
}

std::string options_text(const instruction &in)
{
   constexpr std::string_view uses[] = {"", "", ".src", ".dst"};
   std::string text;
   const auto add = [&](bool is_set, std::string_view option) {
      if (is_set)
         text.append(text.empty() ? "  {" : ",").append(option);
   };
   add(in.writes_accumulator, "AccWrEn");
   add(in.is_atomic, "Atomic");
   add(in.ends_thread, "EOT");
   add(in.is_serialized, "Serialize");
   add(in.wait.distance, fmt::format("@{}", in.wait.distance));
   add(in.wait.use != token_use::none,
       fmt::format("${}{}", in.wait.token, spelled(uses, in.wait.use)));
   return text.empty() ? text : text + "}";
}

} // namespace

std::string print(const instruction &in, uint32_t address)
{
   return fmt::format("{:<8} {:<18} {}{}", predicate_text(in), mnemonic_text(in),
                      operands_text(in, address), options_text(in));
}

} // namespace tepui::intel
