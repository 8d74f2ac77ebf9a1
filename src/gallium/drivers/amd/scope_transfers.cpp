#include "gallium/drivers/amd/scope_transfers.h"

#include "gallium/drivers/amd/transfers.h"

namespace tepui::gallium::rdna {

namespace {

image_view some_layers(image_view view, std::pair<uint32_t, uint32_t> run)
{
   view.range.baseArrayLayer += run.first;
   view.range.layerCount = run.second;
   view.range.levelCount = 1;
   return view;
}

} // namespace

scope_transfers::scope_transfers(const render_scope &given)
   : area(given.area), layers(given.layers), view_mask(given.view_mask)
{
   const auto keep = [&](attachment target, VkImageAspectFlags aspect) {
      for (image_view *view : {&target.view, &target.resolved}) {
         view->range.aspectMask = aspect;
         if (view->source)
            view->source = &images.emplace_back(*view->source);
      }
      attachments.push_back(target);
   };
   for (const attachment &color : given.colors)
      keep(color, VK_IMAGE_ASPECT_COLOR_BIT);
   keep(given.depth, VK_IMAGE_ASPECT_DEPTH_BIT);
   keep(given.stencil, VK_IMAGE_ASPECT_STENCIL_BIT);
}

std::vector<std::pair<uint32_t, uint32_t>> scope_transfers::layer_runs(uint32_t first,
                                                                       uint32_t count) const
{
   if (!view_mask)
      return {{first, count}};
   std::vector<std::pair<uint32_t, uint32_t>> runs;
   for (uint32_t views = view_mask; views; views &= views - 1)
      runs.emplace_back(std::countr_zero(views), 1);
   return runs;
}

void scope_transfers::load(recorder &out) const
{
   const auto is_cleared = [](const attachment &target) {
      return target.view.source && target.is_cleared;
   };
   if (std::ranges::none_of(attachments, is_cleared))
      return;
   out.barrier();
   for (const attachment &target : attachments) {
      if (!is_cleared(target))
         continue;
      for (const auto &run : layer_runs(0, layers))
         clear_view(out, some_layers(target.view, run), area, target.clear_value, false);
   }
   out.barrier();
}

void scope_transfers::clear(recorder &out, const VkClearAttachment &what, const VkClearRect &where,
                            bool is_conditional) const
{
   out.barrier();
   for (uint32_t i = 0; i < attachments.size(); i++) {
      const image_view &view = attachments[i].view;
      if (!view.source || !(view.range.aspectMask & what.aspectMask) ||
          (i < max_color_attachments && i != what.colorAttachment))
         continue;
      for (const auto &run : layer_runs(where.baseArrayLayer, where.layerCount))
         clear_view(out, some_layers(view, run), where.rect, what.clearValue, is_conditional);
   }
   out.barrier();
}

void scope_transfers::resolve(recorder &out) const
{
   for (const attachment &target : attachments) {
      if (!target.view.source || !target.resolved.source)
         continue;
      out.barrier();
      for (const auto &run : layer_runs(0, layers)) {
         resolve_view(out, some_layers(target.view, run), area.offset,
                      some_layers(target.resolved, run), area, target.resolve_mode);
      }
   }
}

} // namespace tepui::gallium::rdna
