#include "compiler/targets/intel/isa/instruction.h"

#include <algorithm>
#include <bit>
#include <span>

namespace tepui::intel {
namespace {

/// Bits of an instruction. None crosses from one half to the other.
struct bit_range {
   uint8_t high;
   uint8_t low;

   unsigned count() const { return high - low + 1U; }
   uint64_t mask() const { return (uint64_t(1) << count()) - 1; }
};

struct source_layout {
   bit_range is_immediate, file, type, number, offset, horizontal, width, vertical;
   bit_range is_negated, is_absolute, is_indirect, address_word, address_offset;
};

constexpr source_layout basic_sources[] = {
   {{46, 46},
    {66, 66},
    {43, 40},
    {79, 72},
    {71, 67},
    {65, 64},
    {83, 81},
    {87, 84},
    {45, 45},
    {44, 44},
    {80, 80},
    {79, 76},
    {75, 66}},
   {{47, 47},
    {98, 98},
    {91, 88},
    {111, 104},
    {103, 99},
    {97, 96},
    {115, 113},
    {119, 116},
    {121, 121},
    {120, 120},
    {112, 112},
    {111, 108},
    {107, 98}},
};

struct ternary_layout {
   bit_range file, type, number, offset, horizontal, is_negated, is_absolute;
   /// The second source cannot be an immediate.
   bit_range is_immediate, immediate;
   /// The third has no vertical stride.
   bit_range vertical[2];
};

constexpr ternary_layout ternary_sources[] = {
   {{66, 66},
    {42, 40},
    {79, 72},
    {71, 67},
    {65, 64},
    {45, 45},
    {44, 44},
    {46, 46},
    {79, 64},
    {{35, 35}, {43, 43}}},
   {{98, 98},
    {90, 88},
    {111, 104},
    {103, 99},
    {97, 96},
    {87, 87},
    {86, 86},
    {},
    {},
    {{83, 83}, {91, 91}}},
   {{114, 114},
    {82, 80},
    {127, 120},
    {119, 115},
    {113, 112},
    {85, 85},
    {84, 84},
    {47, 47},
    {127, 112},
    {}},
};

/// The pieces of a send's descriptors, from the lowest bits up.
constexpr bit_range descriptor_pieces[] = {{91, 81}, {121, 113}, {55, 51}, {71, 67}, {123, 122}};
constexpr bit_range extended_pieces[] = {{103, 99}, {47, 35}, {65, 64}, {97, 96}, {127, 124}};

constexpr bit_range function_bits{95, 92};
constexpr bit_range last_word{127, 96};

/// What the values of a field stand for.
constexpr uint8_t strides[] = {0, 1, 2, 4, 8, 16, 32, 0, 0, 0, 0, 0, 0, 0, 0, address_per_row};
constexpr uint8_t powers_of_two[] = {1, 2, 4, 8, 16, 32, 64, 128};
constexpr uint8_t ternary_vertical_strides[] = {0, 1, 4, 8};
constexpr uint8_t channel_groups[] = {0, 4, 8, 12, 16, 20, 24, 28};

/// Moves fields between an instruction and its bits, in either direction, so that the layout is
/// written once.
class transcoder {
public:
   transcoder(instruction &in, encoded_instruction &bits, bool decodes)
      : in(in), bits(bits), decodes(decodes)
   {
   }

   void run()
   {
      field({6, 0}, in.op);
      coded({18, 16}, in.width, powers_of_two);
      coded({21, 19}, in.first_channel, channel_groups);
      field({23, 22}, in.flag);
      field({27, 24}, in.predicate);
      field({28, 28}, in.inverts_predicate);
      field({31, 31}, in.ignores_mask);
      field({32, 32}, in.is_atomic);
      scoreboard();
      switch (in.format()) {
      case instruction_format::bare: break;
      case instruction_format::sync: sync(); break;
      case instruction_format::basic: basic(); break;
      case instruction_format::ternary: ternary(); break;
      case instruction_format::send: send(); break;
      default: jump();
      }
   }

private:
   template <class T>
   void field(bit_range range, T &value)
   {
      uint64_t &half = bits[range.low / 64];
      if (decodes)
         value = T(half >> range.low % 64 & range.mask());
      else
         half |= (uint64_t(value) & range.mask()) << range.low % 64;
   }

   /// Writes the value given, or reads another.
   template <class T>
   T exchange(bit_range range, T value)
   {
      field(range, value);
      return value;
   }

   void coded(bit_range range, uint8_t &value, std::span<const uint8_t> meanings)
   {
      value = meanings[exchange(range, std::ranges::find(meanings, value) - meanings.begin())];
   }

   uint32_t scattered(std::span<const bit_range> pieces, uint32_t value)
   {
      uint32_t result = 0;
      unsigned shift = 0;
      for (const bit_range piece : pieces) {
         result |= exchange(piece, uint32_t(value >> shift & piece.mask())) << shift;
         shift += piece.count();
      }
      return result;
   }

   void scoreboard()
   {
      constexpr uint8_t uses[] = {0x00, 0x40, 0x30, 0x20};
      constexpr unsigned both = 0x80;
      const auto [distance, use, token] = in.wait;
      unsigned code = distance;
      if (use != token_use::none)
         code = token | (distance ? both | distance << 4 : uses[unsigned(use)]);
      field({15, 8}, code);

      const auto read_token = uint8_t(code & 15);
      if (code & both)
         in.wait = {uint8_t(code >> 4 & 7),
                    in.is_unordered() ? token_use::set : token_use::wait_destination, read_token};
      else if (code < 0x20)
         in.wait = {uint8_t(code & 7)};
      else
         in.wait = {0, token_use(std::ranges::find(uses, code & 0x70) - uses), read_token};
   }

   void address(operand &place, bit_range word, bit_range offset)
   {
      place.file = register_file::general;
      field(word, place.offset);
      place.bits = uint32_t(int32_t(exchange(offset, place.bits) << 22) >> 22);
   }

   void immediate(operand &source)
   {
      source.file = register_file::immediate;
      if (bytes_of(source.type) == 1)
         source.type = data_type(unsigned(source.type) | unsigned(data_type::uv));
      field(last_word, source.bits);
   }

   void basic_source(operand &source, const source_layout &layout)
   {
      field(layout.type, source.type);
      if (exchange(layout.is_immediate, source.is_immediate()))
         return immediate(source);
      coded(layout.horizontal, source.elements.horizontal, strides);
      coded(layout.width, source.elements.width, powers_of_two);
      coded(layout.vertical, source.elements.vertical, strides);
      field(layout.is_negated, source.is_negated);
      field(layout.is_absolute, source.is_absolute);
      field(layout.is_indirect, source.is_indirect);
      if (source.is_indirect)
         return address(source, layout.address_word, layout.address_offset);
      field(layout.file, source.file);
      field(layout.number, source.number);
      field(layout.offset, source.offset);
   }

   void direct_destination()
   {
      field({50, 50}, in.destination.file);
      field({55, 51}, in.destination.offset);
      field({63, 56}, in.destination.number);
   }

   void arithmetic_controls()
   {
      field({33, 33}, in.writes_accumulator);
      field({34, 34}, in.saturates);
      if (in.op == operation::math)
         field(function_bits, in.function);
      else
         field(function_bits, in.test);
   }

   void sync()
   {
      field(function_bits, in.function);
      // The stride of a destination that is not there, as Intel's assembler sets it.
      exchange({48, 48}, true);
      if (exchange(basic_sources[0].is_immediate, in.sources[0].is_immediate()))
         basic_source(in.sources[0], basic_sources[0]);
   }

   void basic()
   {
      arithmetic_controls();
      operand &destination = in.destination;
      field({35, 35}, destination.is_indirect);
      field({39, 36}, destination.type);
      coded({49, 48}, destination.elements.vertical, strides);
      if (destination.is_indirect)
         address(destination, {63, 60}, {59, 50});
      else
         direct_destination();
      for (unsigned i = 0; i < in.source_count(); i++)
         basic_source(in.sources[i], basic_sources[i]);
   }

   void ternary_type(bit_range range, data_type &type, bool of_floats)
   {
      type = data_type(exchange(range, unsigned(type) & 7) | (of_floats ? 8 : 0));
   }

   void ternary_region(region &elements, const ternary_layout &layout, bool has_rows)
   {
      if (!has_rows) {
         uint8_t stride = elements.width == 1 ? elements.vertical : elements.horizontal;
         coded(layout.horizontal, stride, strides);
         elements = {stride, 1, 0};
         return;
      }
      coded(layout.horizontal, elements.horizontal, strides);
      const auto code =
         std::ranges::find(ternary_vertical_strides, elements.vertical) - ternary_vertical_strides;
      elements.vertical = ternary_vertical_strides[scattered(layout.vertical, uint32_t(code))];
      elements.width = 1;
      if (elements.horizontal)
         elements.width = uint8_t(std::max(elements.vertical / elements.horizontal, 1));
   }

   void ternary()
   {
      arithmetic_controls();
      const bool of_floats = exchange({39, 39}, is_float(in.destination.type));
      ternary_type({38, 36}, in.destination.type, of_floats);
      coded({48, 48}, in.destination.elements.vertical, powers_of_two);
      direct_destination();
      for (unsigned i = 0; i < 3; i++) {
         const ternary_layout &layout = ternary_sources[i];
         operand &source = in.sources[i];
         ternary_type(layout.type, source.type, of_floats);
         if (i != 1 && exchange(layout.is_immediate, source.is_immediate())) {
            source.file = register_file::immediate;
            source.bits = exchange(layout.immediate, source.bits & 0xffff) * 0x10001;
            continue;
         }
         field(layout.file, source.file);
         field(layout.number, source.number);
         field(layout.offset, source.offset);
         field(layout.is_negated, source.is_negated);
         field(layout.is_absolute, source.is_absolute);
         ternary_region(source.elements, layout, i != 2);
      }
   }

   void send()
   {
      field({33, 33}, in.is_serialized);
      field({34, 34}, in.ends_thread);
      field(function_bits, in.function);
      field({50, 50}, in.destination.file);
      field({63, 56}, in.destination.number);
      for (unsigned i = 0; i < 2; i++) {
         field(basic_sources[i].file, in.sources[i].file);
         field(basic_sources[i].number, in.sources[i].number);
      }
      field({48, 48}, in.has_indirect_descriptor);
      if (!in.has_indirect_descriptor)
         in.descriptor = scattered(descriptor_pieces, in.descriptor);
      if (exchange({49, 49}, in.extended_descriptor_word.has_value()))
         in.extended_descriptor_word = exchange({42, 40}, in.extended_descriptor_word.value_or(0));
      else
         in.extended_descriptor = scattered(extended_pieces, in.extended_descriptor >> 6) << 6;
   }

   void jump()
   {
      field({33, 33}, in.has_branch_control);
      exchange(basic_sources[0].is_immediate, true);
      field(last_word, in.jip);
      if (in.format() == instruction_format::double_jump) {
         exchange(basic_sources[1].is_immediate, true);
         field({95, 64}, in.uip);
      }
   }

   instruction &in;
   encoded_instruction &bits;
   const bool decodes;
};

constexpr auto operation_table = [] {
   std::array<operation_info, 128> table{};
#define OPERATION(name, mnemonic, opcode, format, sources)                                         \
   table[opcode] = {mnemonic, instruction_format::format, sources};
#include "compiler/targets/intel/isa/operations.inc"
   return table;
}();

} // namespace

const operation_info &info(operation op)
{
   return operation_table[size_t(op)];
}

encoded_instruction encode(const instruction &in)
{
   instruction fields = in;
   encoded_instruction bits{};
   transcoder(fields, bits, false).run();
   return bits;
}

std::optional<instruction> decode(const encoded_instruction &bits)
{
   instruction in;
   encoded_instruction source = bits;
   transcoder(in, source, true).run();
   const operand &first = in.sources[0];
   if (is_compacted(bits[0]) || info(in.op).mnemonic.empty() ||
       (first.is_immediate() && bytes_of(first.type) == 8))
      return std::nullopt;
   return in;
}

} // namespace tepui::intel
