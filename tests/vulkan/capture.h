#pragma once

#include "vulkan/harness.h"

#include <utility>

namespace tepui::test {

/// Shows what the stages before the rasteriser make, exactly and in order, by transform feedback.
class capture_test : public vulkan_test {
protected:
   void SetUp() override { NEEDS("VK_EXT_transform_feedback", "transformFeedback"); }

   /// It has no attachments, and rasterises nothing.
   pipeline make_capturing(graphics_options options)
   {
      options.colors = {};
      options.raster.rasterizerDiscardEnable = true;
      return make_graphics(std::move(options));
   }

   /// Records `draws` in a scope of their own. Counter i is word i of `counters`.
   void with_feedback(const pipeline &bound, const std::vector<buffer> &targets,
                      const buffer &counters, const std::function<void()> &draws)
   {
      std::vector<VkBuffer> handles;
      std::vector<VkDeviceSize> offsets;
      for (const buffer &target : targets) {
         offsets.push_back(4 * handles.size());
         handles.push_back(target.handle);
      }
      const std::vector<VkDeviceSize> zeros(targets.size());
      const std::vector counter_handles(targets.size(), counters.handle);
      begin_rendering({.extent = {1, 1}});
      bind(bound);
      VK_FUNCTION(vkCmdBindTransformFeedbackBuffersEXT)
      (commands, 0, handles.size(), handles.data(), zeros.data(), nullptr);
      VK_FUNCTION(vkCmdBeginTransformFeedbackEXT)
      (commands, 0, handles.size(), counter_handles.data(), offsets.data());
      draws();
      VK_FUNCTION(vkCmdEndTransformFeedbackEXT)
      (commands, 0, handles.size(), counter_handles.data(), offsets.data());
      end_rendering();
   }

   /// All that the draws write to buffer 0, up to `limit` elements.
   template <typename T>
   std::vector<T> capture(const pipeline &bound, const std::function<void()> &draws,
                          size_t limit = 4096)
   {
      const buffer target = make_buffer(limit * sizeof(T));
      const buffer counter = make_buffer(4);
      with_feedback(bound, {target}, counter, draws);
      std::vector<T> written = read<T>(target);
      written.resize(counter.as<uint32_t>()[0] / sizeof(T));
      return written;
   }

   std::function<void()> drawing(uint32_t vertices, uint32_t instances = 1)
   {
      return [=, this] { vkCmdDraw(commands, vertices, instances, 0, 0); };
   }

   void bind_vertices(uint32_t binding, const buffer &source, VkDeviceSize offset = 0)
   {
      vkCmdBindVertexBuffers(commands, binding, 1, &source.handle, &offset);
   }

   std::vector<uint64_t> read_query(VkQueryPool pool, uint32_t query, size_t values)
   {
      submit();
      std::vector<uint64_t> results(values);
      check(vkGetQueryPoolResults(device, pool, query, 1, 8 * values, results.data(), 8 * values,
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
      return results;
   }
};

using integers = std::vector<int32_t>;

/// Gives each vertex's index to the next stage, and to feedback if it is the last.
inline constexpr const char *captured_index = R"(
   layout(location = 0, xfb_offset = 0) out int index;
   void main() { index = gl_VertexIndex; gl_PointSize = 1.0; })";

inline constexpr const char *passed_index = R"(
   layout(location = 0) out int index;
   void main() { index = gl_VertexIndex; gl_PointSize = 1.0; })";

/// Puts a structure at the head of the chain of a pipeline's state.
template <typename State, typename Extension>
void extend(const State *state, Extension &extension)
{
   extension.pNext = std::exchange(const_cast<State *>(state)->pNext, &extension);
}

} // namespace tepui::test
