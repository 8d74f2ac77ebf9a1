#include "compiler/spirv/writer/sources.h"

#include "util/source_map.h"

namespace tepui::spirv_output {
namespace {

using namespace spv;

SourceLanguage language_of(const spirv_writer_options &options)
{
   return options.is_source_es ? SourceLanguageESSL : SourceLanguageGLSL;
}

/// Takes as much from the front as one instruction holds, in whole characters.
std::string_view take_piece(std::string_view &text)
{
   constexpr size_t most_bytes = 4 * (universal_limit::instruction_words - 5);
   size_t size = std::min(text.size(), most_bytes);
   while (size < text.size() && is_utf8_continuation(text[size]))
      size--;
   const std::string_view piece = text.substr(0, size);
   text.remove_prefix(size);
   return piece;
}

} // namespace

spirv_id declare_source(module_builder &module, source_location location, std::string_view name)
{
   const spirv_id file = module.string(name);
   spirv_id &described = module.known.find({OpSource, file});
   if (described != 0 || module.options.source_version == 0)
      return file;
   // After `#line`, the name may be that of a file whose text is not at hand.
   const source_map::file_text source = module.log.sources().file_at(location);
   if (source.name != name)
      return file;

   described = file;
   const std::string text = as_literal_string(source.text);
   std::string_view rest = text;
   module.add_with_text(section::sources, OpSource,
                        {language_of(module.options), module.options.source_version, file},
                        take_piece(rest));
   while (!rest.empty())
      module.add_with_text(section::sources, OpSourceContinued, {}, take_piece(rest));
   return file;
}

void declare_language(module_builder &module, source_location main_file)
{
   const spirv_writer_options &options = module.options;
   if (options.source_version == 0 || !options.has_names)
      return;
   const std::string_view name =
      options.has_lines ? module.log.sources().file_at(main_file).name : std::string_view();
   if (name.empty())
      module.add(section::sources, OpSource, {language_of(options), options.source_version});
   else
      declare_source(module, main_file, name);
}

} // namespace tepui::spirv_output
