// Queries and conditional rendering.

#include "gallium/frontends/gl/queries.h"

#include <cstring>

namespace tepui::gl {
namespace {

/// In the order of VkQueryPipelineStatisticFlagBits.
constexpr GLenum statistic_targets[] = {
   GL_VERTICES_SUBMITTED,
   GL_PRIMITIVES_SUBMITTED,
   GL_VERTEX_SHADER_INVOCATIONS,
   GL_GEOMETRY_SHADER_INVOCATIONS,
   GL_GEOMETRY_SHADER_PRIMITIVES_EMITTED,
   GL_CLIPPING_INPUT_PRIMITIVES,
   GL_CLIPPING_OUTPUT_PRIMITIVES,
   GL_FRAGMENT_SHADER_INVOCATIONS,
   GL_TESS_CONTROL_SHADER_PATCHES,
   GL_TESS_EVALUATION_SHADER_INVOCATIONS,
   GL_COMPUTE_SHADER_INVOCATIONS,
};

bool is_occlusion(GLenum target)
{
   return is_any_of(target, GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED,
                    GL_ANY_SAMPLES_PASSED_CONSERVATIVE);
}

bool is_overflow(GLenum target)
{
   return is_any_of(target, GL_TRANSFORM_FEEDBACK_OVERFLOW, GL_TRANSFORM_FEEDBACK_STREAM_OVERFLOW);
}

bool is_timed(GLenum target)
{
   return is_any_of(target, GL_TIME_ELAPSED, GL_TIMESTAMP);
}

/// It fails if it is not a target.
gallium::query_description describe_query(const context &gl, GLenum target)
{
   if (is_occlusion(gl.known(target)))
      return {VK_QUERY_TYPE_OCCLUSION};
   switch (gl.known(target)) {
   case GL_TIMESTAMP:
   case GL_TIME_ELAPSED: return {VK_QUERY_TYPE_TIMESTAMP};
   case GL_PRIMITIVES_GENERATED: return {VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT};
   case GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN:
   case GL_TRANSFORM_FEEDBACK_STREAM_OVERFLOW: return {VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT};
   case GL_TRANSFORM_FEEDBACK_OVERFLOW:
      return {VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, limits::max_vertex_streams};
   default: break;
   }
   const auto found = std::ranges::find(statistic_targets, target);
   if (found == std::end(statistic_targets) || !gl.has(extension::ARB_pipeline_statistics_query))
      fail_enum("query target", target);
   return {VK_QUERY_TYPE_PIPELINE_STATISTICS, 1, 1U << (found - statistic_targets)};
}

/// A timed query has a segment for each timestamp.
void open_segment(context &gl, query &active)
{
   const gallium::query_description description = describe_query(gl, active.target);
   const auto segment = std::make_shared<query_segment>();
   segment->pool = gl.device.create_query_pool(description);
   active.segments.push_back(segment);
   gl.commands.use(segment, access::write);
   if (is_timed(active.target))
      return gl.commands.encoder().write_timestamp(*segment->pool, 0);
   for (uint32_t index = 0; index < description.count; index++)
      gl.commands.encoder().begin_query(*segment->pool, index, active.stream + index);
}

void close_segment(context &gl, const query &active)
{
   for (uint32_t index = 0; index < describe_query(gl, active.target).count; index++)
      gl.commands.encoder().end_query(*active.segments.back()->pool, index);
}

void end_query(context &gl, query &active)
{
   if (is_timed(active.target))
      open_segment(gl, active);
   else
      close_segment(gl, active);
   active.is_active = false;
   std::erase_if(gl.active_queries,
                 [&](const std::shared_ptr<query> &other) { return other.get() == &active; });
}

/// Asking flushes, so that it becomes available in the end.
bool is_available(context &gl, const query &source)
{
   if (source.segments.empty())
      return true;
   if (source.segments.back()->last_write->value == 0)
      gl.commands.flush();
   return !gl.commands.is_busy(*source.segments.back(), access::read);
}

uint64_t wait_for_result(context &gl, const query &source)
{
   if (!source.segments.empty())
      gl.commands.wait_for(*source.segments.back(), access::read);
   uint64_t result = 0;
   for (const std::shared_ptr<query_segment> &segment : source.segments) {
      for (uint32_t index = 0; index < describe_query(gl, source.target).count; index++) {
         // Of a stream: the primitives that were written, and those that there were.
         std::array<uint64_t, 2> values{};
         segment->pool->read(index, std::span(values).first(segment->pool->values_per_query()));
         if (is_timed(source.target))
            result = values[0] - result;
         else
            result += is_overflow(source.target) ? values[1] - values[0] : values[0];
      }
   }
   const bool is_boolean = is_overflow(source.target) ||
                           (is_occlusion(source.target) && source.target != GL_SAMPLES_PASSED);
   return is_boolean ? result != 0 : result;
}

/// One occlusion query stands in the way of any other.
query *find_active(context &gl, GLenum target, GLuint stream)
{
   describe_query(gl, target);
   const bool has_streams =
      is_any_of(target, GL_PRIMITIVES_GENERATED, GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN,
                GL_TRANSFORM_FEEDBACK_STREAM_OVERFLOW);
   check_value(stream < GLuint(has_streams ? limits::max_vertex_streams : 1),
               "the target has no such index");
   for (const std::shared_ptr<query> &active : gl.active_queries) {
      if (active->stream == stream &&
          (active->target == target || (is_occlusion(active->target) && is_occlusion(target))))
         return active.get();
   }
   return nullptr;
}

const std::shared_ptr<query> &restart_query(context &gl, GLuint name, GLenum target,
                                            bool must_be_reserved)
{
   check_operation(name != 0, "the query's name is 0");
   const std::shared_ptr<query> &started = gl.queries.realize(name, must_be_reserved, target);
   check_operation(started->target == target && !started->is_active,
                   "the query is active, or has another target");
   started->segments.clear();
   return started;
}

/// Nothing if it is not available, and is not to be waited for.
std::optional<uint64_t> query_object(context &gl, GLuint name, GLenum parameter)
{
   const query &source = *gl.queries.at(name);
   check_operation(!source.is_active, "the query is active");
   switch (gl.known(parameter)) {
   case GL_QUERY_TARGET: return source.target;
   case GL_QUERY_RESULT_AVAILABLE: return is_available(gl, source);
   case GL_QUERY_RESULT: return wait_for_result(gl, source);
   case GL_QUERY_RESULT_NO_WAIT:
      return is_available(gl, source) ? std::optional(wait_for_result(gl, source)) : std::nullopt;
   default: fail_enum("parameter name", parameter);
   }
}

/// With a buffer, the pointer is an offset.
template <typename Integer>
void get_query_object(context &gl, GLuint name, GLenum parameter, const buffer *target,
                      Integer *result)
{
   const auto offset = reinterpret_cast<GLintptr>(result);
   if (target) {
      check_value(offset >= 0, "the offset is negative");
      check_buffer_access(*target, offset, sizeof(Integer));
      // The write is done now, so it must not depend on how far the device has come.
      gl.commands.finish();
   }
   if (const std::optional<uint64_t> value = query_object(gl, name, parameter)) {
      const auto narrowed =
         Integer(std::min<uint64_t>(*value, std::numeric_limits<Integer>::max()));
      memcpy(target ? host_access(gl, *target, access::write) + offset
                    : static_cast<void *>(result),
             &narrowed, sizeof narrowed);
   }
}

} // namespace

void suspend_queries(context &gl)
{
   for (const std::shared_ptr<query> &active : gl.active_queries) {
      if (!is_timed(active->target))
         close_segment(gl, *active);
   }
}

void resume_queries(context &gl)
{
   for (const std::shared_ptr<query> &active : gl.active_queries) {
      if (!is_timed(active->target))
         open_segment(gl, *active);
   }
}

void api::GenQueries(context &gl, GLsizei count, GLuint *names)
{
   gl.queries.reserve(count, names);
}

void api::CreateQueries(context &gl, GLenum target, GLsizei count, GLuint *names)
{
   describe_query(gl, target);
   gl.queries.create(count, names, target);
}

void api::DeleteQueries(context &gl, GLsizei count, const GLuint *names)
{
   for (const GLuint name : counted(count, names)) {
      if (const std::shared_ptr<query> deleted = gl.queries.remove(name);
          deleted && deleted->is_active)
         end_query(gl, *deleted);
   }
}

GLboolean api::IsQuery(context &gl, GLuint name)
{
   return gl.queries.find(name) != nullptr;
}

void api::BeginQueryIndexed(context &gl, GLenum target, GLuint stream, GLuint name)
{
   if (target == GL_TIMESTAMP)
      fail_enum("target that begins", target);
   check_operation(!find_active(gl, target, stream), "a query of the target is active");
   check_operation(!gl.condition || gl.condition->name != name,
                   "the query is the condition of rendering");
   const std::shared_ptr<query> &started = restart_query(gl, name, target, !gl.is_compatibility());
   started->stream = stream;
   open_segment(gl, *started);
   started->is_active = true;
   gl.active_queries.push_back(started);
}

void api::BeginQuery(context &gl, GLenum target, GLuint name)
{
   BeginQueryIndexed(gl, target, 0, name);
}

void api::EndQueryIndexed(context &gl, GLenum target, GLuint stream)
{
   if (target == GL_TIMESTAMP)
      fail_enum("target that ends", target);
   query *active = find_active(gl, target, stream);
   check_operation(active && active->target == target, "no query of the target is active");
   end_query(gl, *active);
}

void api::EndQuery(context &gl, GLenum target)
{
   EndQueryIndexed(gl, target, 0);
}

void api::QueryCounter(context &gl, GLuint name, GLenum target)
{
   if (target != GL_TIMESTAMP)
      fail_enum("target of a counter", target);
   open_segment(gl, *restart_query(gl, name, target, true));
}

void api::GetQueryIndexediv(context &gl, GLenum target, GLuint stream, GLenum parameter,
                            GLint *value)
{
   const query *active = find_active(gl, target, stream);
   if (!is_any_of(gl.known(parameter), GL_CURRENT_QUERY, GL_QUERY_COUNTER_BITS))
      fail_enum("parameter name", parameter);
   if (parameter == GL_CURRENT_QUERY)
      *value = active && active->target == target ? GLint(active->name) : 0;
   else
      *value =
         is_overflow(target) || (is_occlusion(target) && target != GL_SAMPLES_PASSED) ? 1 : 64;
}

void api::GetQueryiv(context &gl, GLenum target, GLenum parameter, GLint *value)
{
   GetQueryIndexediv(gl, target, 0, parameter, value);
}

#define QUERY_RESULT_CALLS(suffix, Integer)                                                        \
   void api::GetQueryObject##suffix(context &gl, GLuint name, GLenum parameter, Integer *result)   \
   {                                                                                               \
      get_query_object(gl, name, parameter, gl.buffers.query_result.get(), result);                \
   }                                                                                               \
   void api::GetQueryBufferObject##suffix(context &gl, GLuint name, GLuint target,                 \
                                          GLenum parameter, GLintptr offset)                       \
   {                                                                                               \
      get_query_object(gl, name, parameter, gl.shared->buffers.at(target).get(),                   \
                       reinterpret_cast<Integer *>(offset));                                       \
   }

QUERY_RESULT_CALLS(iv, GLint)
QUERY_RESULT_CALLS(uiv, GLuint)
QUERY_RESULT_CALLS(i64v, GLint64)
QUERY_RESULT_CALLS(ui64v, GLuint64)

// The host decides, so that the condition holds for what the host does in the device's stead.
void api::BeginConditionalRender(context &gl, GLuint name, GLenum mode)
{
   const bool is_inverted =
      mode >= GL_QUERY_WAIT_INVERTED && mode <= GL_QUERY_BY_REGION_NO_WAIT_INVERTED;
   if (!is_inverted && (mode < GL_QUERY_WAIT || mode > GL_QUERY_BY_REGION_NO_WAIT))
      fail_enum("mode", mode);
   check_operation(!gl.condition, "rendering is conditional already");
   const std::shared_ptr<query> &source = gl.queries.at(name, GL_INVALID_VALUE);
   check_operation(!source->is_active &&
                      (is_occlusion(source->target) || is_overflow(source->target)),
                   "the query is active, or is not a condition");
   gl.condition_passed = (wait_for_result(gl, *source) != 0) != is_inverted;
   gl.condition = source;
}

void api::EndConditionalRender(context &gl)
{
   check_operation(gl.condition != nullptr, "rendering is not conditional");
   gl.condition = nullptr;
   gl.condition_passed = true;
}

} // namespace tepui::gl
