#include "gallium/drivers/cpu/raster/rasterizer.h"

#include "gallium/drivers/cpu/program.h"
#include "gallium/drivers/cpu/raster/bins.h"

#include <bit>
#include <deque>
#include <utility>

namespace tepui::gallium::cpu {
namespace {

/// More would mostly fall out of the caches before the tiles read it.
constexpr size_t binned_bytes_limit = 16 << 20;

std::unique_ptr<tile_renderer> create_widest_renderer()
{
#ifdef __x86_64__
   if (host::lane_count() == 16)
      return lanes16::create_tile_renderer();
   if (host::lane_count() == 8)
      return lanes8::create_tile_renderer();
#endif
   return lanes4::create_tile_renderer();
}

bool has_same_pixel_state(const draw_bindings &one, const draw_bindings &other)
{
   return one.program == other.program && one.raster == other.raster &&
          one.multisample == other.multisample && one.depth_stencil == other.depth_stencil &&
          one.blend == other.blend;
}

} // namespace

std::byte *scratch_of(const compiled_stage &stage)
{
   return stage.scratch();
}

struct rasterizer::state {
   struct alignas(64) tile_worker {
      std::unique_ptr<tile_renderer> renderer;
      fragment_counts counted;
   };

   explicit state(queue_context &context)
      : context(context), bins(context.threads.size()), workers(context.threads.size())
   {
   }

   /// In the layers of the views, if there are any, and otherwise in those given.
   void add_everywhere(const tile_command &given, const raster::pixel_box &area,
                       uint32_t first_layer, uint32_t layer_count)
   {
      const tile_command &command = commands.emplace_back(given);
      if (targets.view_mask) {
         first_layer = 0;
         layer_count = std::bit_width(targets.view_mask);
      }
      for (uint32_t layer = first_layer; layer < first_layer + layer_count; layer++) {
         if (!targets.view_mask || (targets.view_mask >> layer & 1))
            bins[0].add_area(grid, area, layer, command, next_place);
      }
      next_place++;
   }

   void add_clear(uint32_t surface, const VkClearValue &value, const VkClearRect &where)
   {
      if (!targets.surfaces[surface].format)
         return;
      const raster::pixel_box area = targets.area & raster::box_of(where.rect);
      add_everywhere(tile_clear{surface, area, clear_texel(targets, surface, value)}, area,
                     where.baseArrayLayer, where.layerCount);
   }

   void render_tile(size_t index, unsigned thread)
   {
      tile_worker &worker = workers[thread];
      if (!worker.renderer)
         worker.renderer = create_widest_renderer();
      const fragment_counts counted =
         worker.renderer->render(targets, grid.place(schedule.tile(index)), schedule.runs(index));
      worker.counted.invocations += counted.invocations;
      worker.counted.samples_passed += counted.samples_passed;
   }

   void collect_counts()
   {
      counters &total = context.counted;
      for (const thread_bins &thread : bins) {
         total.statistics[counters::clipping_invocations] += thread.clipping_invocations;
         total.statistics[counters::clipping_primitives] += thread.clipping_primitives;
      }
      for (tile_worker &worker : workers) {
         total.statistics[counters::fragment_invocations] += worker.counted.invocations;
         total.samples_passed += worker.counted.samples_passed;
         worker.counted = {};
      }
   }

   queue_context &context;
   std::vector<thread_bins> bins;
   std::vector<tile_worker> workers;
   tile_schedule schedule;

   render_targets targets;
   tile_grid grid;
   std::deque<tile_command> commands;
   std::deque<pixel_state> pixel_states;
   uint64_t next_place = 0;

   /// The last draw.
   draw_bindings bound;
   raster::setup_state setup;
   float stipple_position = 0;
   bool is_stippled = false;
};

rasterizer::rasterizer(queue_context &context) : self(std::make_unique<state>(context)) {}

rasterizer::~rasterizer() = default;

void rasterizer::begin(const render_scope &scope)
{
   self->targets = render_targets(scope);
   self->grid = tile_grid(self->targets.area);
   self->bound = {};
   self->setup.area = scope.area;
   self->setup.layers = scope.view_mask ? 1 : scope.layers;
   self->setup.depth_bits = self->targets.surfaces[depth_surface].channels[0].bits;
   for (uint32_t surface = 0; surface < surface_count; surface++) {
      if (const attachment &given = attachment_of(scope, surface); given.is_cleared)
         self->add_clear(surface, given.clear_value, {scope.area, 0, scope.layers});
   }
}

void rasterizer::clear(const VkClearAttachment &clear, const VkClearRect &area)
{
   make_room();
   if (clear.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT && clear.colorAttachment < depth_surface)
      self->add_clear(clear.colorAttachment, clear.clearValue, area);
   if (clear.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT)
      self->add_clear(depth_surface, clear.clearValue, area);
   if (clear.aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT)
      self->add_clear(stencil_surface, clear.clearValue, area);
}

void rasterizer::flush()
{
   if (self->commands.empty())
      return;
   self->schedule.gather(self->bins);
   self->context.threads.for_each(self->schedule.tile_count(), [&](size_t index, unsigned thread) {
      self->render_tile(index, thread);
   });
   self->collect_counts();
   for (thread_bins &thread : self->bins)
      thread.clear();
   // The last of each may be those of a draw that goes on.
   while (self->commands.size() > 1)
      self->commands.pop_front();
   while (self->pixel_states.size() > 1)
      self->pixel_states.pop_front();
}

void rasterizer::end()
{
   const render_targets &targets = self->targets;
   if (std::ranges::any_of(targets.surfaces, [](const surface &s) { return s.resolved.address; }))
      self->add_everywhere(tile_resolve(), targets.area, 0, targets.layers);
   flush();
   self->commands.clear();
}

void rasterizer::begin_draw(const draw_call &call, const raster::vertex_layout &layout)
{
   make_room();
   const draw_bindings &bound = *call.bound;
   const compiled_stage *shader = bound.program->find(shader_stage::fragment);
   if (!has_same_pixel_state(bound, self->bound)) {
      self->pixel_states.emplace_back(self->targets, bound,
                                      shader ? &shader->info<host::fragment_info>() : nullptr);
   }
   const pixel_state &pixels = self->pixel_states.back();
   self->commands.emplace_back(tile_draw{&pixels, shader,
                                         shader ? shader->entry<host::fragment_entry>() : nullptr,
                                         bound.resources, bound.viewport, layout, call.view});
   self->bound = bound;
   self->setup.raster = bound.raster;
   self->setup.viewport = bound.viewport;
   self->setup.layout = layout;
   self->setup.last_vertex_provokes = bound.assembly->last_vertex_provokes;
   self->setup.is_multisampled = pixels.is_multisampled;
   self->stipple_position = 0;
   self->is_stippled = bound.raster->stipple_factor != 0;
}

uint64_t rasterizer::reserve_places(uint64_t count)
{
   return std::exchange(self->next_place, self->next_place + count);
}

std::byte *rasterizer::allocate_vertices(size_t bytes, unsigned thread)
{
   return self->bins[thread].allocate(bytes);
}

void rasterizer::add(const raster::primitive_batch &batch, uint64_t place, unsigned thread)
{
   const tile_command &command = self->commands.back();
   float unshared_position = 0;
   self->bins[thread].add_batch(self->grid, self->setup, batch, std::get<tile_draw>(command).view,
                                self->is_stippled ? self->stipple_position : unshared_position,
                                command, place);
}

bool rasterizer::needs_batches_in_order() const
{
   return self->is_stippled;
}

void rasterizer::make_room()
{
   size_t held = self->commands.size() * sizeof(tile_command) +
                 self->pixel_states.size() * sizeof(pixel_state);
   for (const thread_bins &thread : self->bins)
      held += thread.bytes_held();
   if (held > binned_bytes_limit)
      flush();
}

} // namespace tepui::gallium::cpu
