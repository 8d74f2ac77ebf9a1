#include "compiler/llvm/line_table.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

namespace tepui {

std::map<uint64_t, source_location> read_line_table(std::string_view object)
{
   const auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object, ""}));
   const auto dwarf = llvm::DWARFContext::create(*file);
   std::map<uint64_t, source_location> locations;
   for (const auto &unit : dwarf->compile_units()) {
      for (const llvm::DWARFDebugLine::Row &row : dwarf->getLineTableForUnit(unit.get())->Rows)
         locations[row.Address.Address] = {row.Line};
   }
   return locations;
}

} // namespace tepui
