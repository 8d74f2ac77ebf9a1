#include "compiler/targets/amd/live_registers.h"

#include <algorithm>
#include <bitset>
#include <cctype>
#include <charconv>
#include <map>
#include <utility>
#include <vector>

namespace tepui::amd {
namespace {

using vgpr_set = std::bitset<256>;

struct register_effects {
   vgpr_set read;
   vgpr_set written;
};

/// Those that a piece of assembly names, as `v7` or `v[4:7]`.
vgpr_set registers_in(std::string_view text)
{
   vgpr_set named;
   const char *const end = text.data() + text.size();
   for (size_t at = text.find('v'); at != text.npos; at = text.find('v', at + 1)) {
      if (at > 0 && (std::isalnum(text[at - 1]) || text[at - 1] == '_'))
         continue;
      const bool is_range = text.substr(at).starts_with("v[");
      uint8_t first = 0;
      const auto [after, error] = std::from_chars(text.data() + at + 1 + is_range, end, first);
      uint8_t last = first;
      if (error == std::errc() && is_range)
         std::from_chars(after + 1, end, last);
      for (unsigned number = first; error == std::errc() && number <= last; number++)
         named.set(number);
   }
   return named;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> words)
{
   return std::ranges::any_of(words,
                              [&](std::string_view word) { return text.find(word) != text.npos; });
}

void add_effects(std::string_view text, register_effects &effects)
{
   const std::string_view mnemonic = text.substr(0, text.find(' '));
   const std::string_view operands = text.substr(mnemonic.size());
   const std::string_view first = operands.substr(0, operands.find(','));
   const bool only_reads = mnemonic.starts_with("exp") ||
                           mentions(mnemonic, {"store", "ds_write", "v_cmp", "atomic"}) ||
                           (mnemonic.starts_with("ds_") &&
                            !mentions(mnemonic, {"read", "load", "rtn", "permute", "swizzle"}));
   const bool keeps_some =
      mentions(mnemonic, {"mac", "interp_p2", "writelane", "permlane", "_dpp", "d16"});
   effects.read |=
      registers_in(only_reads || keeps_some ? operands : operands.substr(first.size()));
   if (!only_reads)
      effects.written |= registers_in(first);
}

register_effects effects_of(std::string_view text)
{
   // RDNA3 can pair two instructions in one.
   constexpr std::string_view pairing = " :: ";
   register_effects effects;
   const size_t split = text.find(pairing);
   add_effects(text.substr(0, split), effects);
   if (split != text.npos)
      add_effects(text.substr(split + pairing.size()), effects);
   return effects;
}

} // namespace

void count_live_registers(std::span<listed_instruction> listing)
{
   std::vector<register_effects> effects;
   std::map<std::string_view, vgpr_set> live_at_label;
   for (const listed_instruction &instruction : listing)
      effects.push_back(effects_of(instruction.text));

   for (bool has_grown = true; std::exchange(has_grown, false);) {
      vgpr_set live;
      for (size_t i = listing.size(); i-- > 0;) {
         const std::string_view text = listing[i].text;
         if (text.starts_with("s_branch") || text.starts_with("s_endpgm"))
            live.reset();
         if (text.starts_with("s_branch") || text.starts_with("s_cbranch"))
            live |= live_at_label[text.substr(text.find(' ') + 1)];
         live = (live & ~effects[i].written) | effects[i].read;
         listing[i].live_registers = uint32_t(live.count());
         if (!listing[i].label.empty())
            has_grown |= std::exchange(live_at_label[listing[i].label], live) != live;
      }
   }
}

} // namespace tepui::amd
