#pragma once

#include <cstdint>
#include <string_view>

namespace tepui {

/// The graphics stages come in pipeline order.
enum class shader_stage : uint8_t {
   vertex,
   tessellation_control,
   tessellation_evaluation,
   geometry,
   task,
   mesh,
   fragment,
   compute,
   ray_generation,
   intersection,
   any_hit,
   closest_hit,
   miss,
   callable,
};

struct stage_info {
   std::string_view name;
   std::string_view file_extension;
};

inline constexpr stage_info stage_table[] = {
   {"vertex", "vert"},
   {"tessellation_control", "tesc"},
   {"tessellation_evaluation", "tese"},
   {"geometry", "geom"},
   {"task", "task"},
   {"mesh", "mesh"},
   {"fragment", "frag"},
   {"compute", "comp"},
   {"ray_generation", "rgen"},
   {"intersection", "rint"},
   {"any_hit", "rahit"},
   {"closest_hit", "rchit"},
   {"miss", "rmiss"},
   {"callable", "rcall"},
};

constexpr const stage_info &info(shader_stage stage)
{
   return stage_table[unsigned(stage)];
}

using stage_mask = uint16_t;

constexpr stage_mask stage_bit(shader_stage stage)
{
   return stage_mask(1U << unsigned(stage));
}

} // namespace tepui
