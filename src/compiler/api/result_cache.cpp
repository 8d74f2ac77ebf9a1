#include "compiler/api/result_cache.h"

#include "compiler/api/code_module.h"
#include "util/byte_stream.h"

namespace tepui {

static void fields(auto &stream, include_record &record)
{
   stream(record.requested, record.kind, record.requester, record.depth, record.digest);
}

static void fields(auto &stream, named_statistic &statistic)
{
   stream(statistic.name, statistic.value);
}

static void fields(auto &stream, compiled_shader &shader)
{
   stream(shader.input, shader.stage, shader.entry_point, shader.preprocessed, shader.reflection,
          shader.ir, shader.spirv, shader.assembly, shader.llvm_ir, shader.object, shader.code,
          shader.analysis, shader.statistics);
}

static void fields(auto &stream, resolved_diagnostic &message)
{
   stream(message.level, message.file, message.line, message.column, message.message);
}

static void fields(auto &stream, compile_result &result)
{
   stream(result.log, result.messages, result.shaders, result.dependencies);
}

result_cache::result_cache(const compile_options &options, std::span<const compile_input> inputs)
   : options(options), files(options.cache_directory)
{
   byte_writer writer;
   writer(options.target, options.outputs, options.flags & ~TEPUI_FLAG_TIME_PHASES,
          options.optimization, options.environment, options.spirv_version,
          options.glsl_version.number, options.glsl_version.profile, options.include_directories,
          options.binding_bases, options.state, register_limit(), options.macros.size(),
          options.specializations.size());
   for (const glsl::macro_option &macro : options.macros)
      writer(macro.name, macro.value);
   for (const tepui_specialization &value : options.specializations)
      writer(value.constant_id, value.kind, value.value.bits);
   for (const compile_input &input : inputs)
      writer(input.name, input.bytes, input.stage, input.entry_point);
   key = std::move(writer.bytes);
}

std::optional<compile_result> result_cache::find() const
{
   const std::optional<std::string> stored = files.find(key);
   if (!stored)
      return std::nullopt;
   byte_reader reader(*stored);
   std::vector<include_record> expected;
   reader(expected);

   std::vector<std::string> dependencies;
   include_search includes(options, dependencies);
   for (const include_record &record : expected) {
      includes.resolve(record.requested, record.kind, record.requester, record.depth);
      if (includes.records().empty() || includes.records().back().digest != record.digest)
         return std::nullopt;
   }
   compile_result result;
   reader(result);
   return result;
}

void result_cache::store(const compile_result &result,
                         std::span<const include_record> includes) const
{
   byte_writer writer;
   writer(includes, result);
   files.store(key, writer.bytes);
}

} // namespace tepui
