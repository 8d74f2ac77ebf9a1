#include "sim/amd/synchronization.h"

namespace tepui::sim::navi {

hazard_checker::progress synchronization::progress_at(uint32_t event) const
{
   using namespace amd::pm4::event;
   using enum writer;
   switch (type.of(event)) {
   case cs_partial_flush:
   case cs_done: return checker.once_done({compute});
   case vs_partial_flush:
   case ps_partial_flush:
   case ps_done: return checker.once_done({graphics});
   case bottom_of_pipe_ts: return checker.once_done({compute, graphics});
   case flush_and_inv_cb_data_ts: return checker.once_done({compute, graphics, color_block});
   case flush_and_inv_db_data_ts: return checker.once_done({compute, graphics, depth_block});
   case cache_flush_and_inv_ts:
      return checker.once_done({compute, graphics, color_block, depth_block});
   default: return {};
   }
}

void synchronization::after_packet(amd::pm4::opcode opcode, std::span<const uint32_t> body)
{
   using namespace amd::pm4;
   switch (opcode) {
   case EVENT_WRITE:
      if (event::index.of(body[0]) == event::partial_flush_index)
         checker.wait_for(progress_at(body[0]));
      break;
   case RELEASE_MEM:
      releases[address_at(body, 2)] = {progress_at(body[0]), release_mem::glv_inv.of(body[0]) &&
                                                                release_mem::gl1_inv.of(body[0])};
      break;
   case WAIT_REG_MEM:
      if (const auto awaited = releases.extract(address_at(body, 1))) {
         checker.wait_for(awaited.mapped().reached);
         if (awaited.mapped().invalidates_vectors)
            checker.refresh(client::vector_cache);
      }
      if (wait_reg_mem::in_prefetcher.of(body[0]))
         checker.refresh(client::prefetcher);
      break;
   case DMA_DATA:
      if (dma_data::cp_sync.of(body[0]))
         checker.wait_for(checker.once_done({writer::dma_engine}));
      break;
   case ACQUIRE_MEM:
      if (gcr_cntl::gli_inv.of(body[6]))
         checker.refresh(client::instruction_cache);
      if (gcr_cntl::glk_inv.of(body[6]) && gcr_cntl::gl1_inv.of(body[6]))
         checker.refresh(client::scalar_cache);
      if (gcr_cntl::glv_inv.of(body[6]) && gcr_cntl::gl1_inv.of(body[6]))
         checker.refresh(client::vector_cache);
      // The prefetcher waits for the caches to be idle.
      [[fallthrough]];
   case PFP_SYNC_ME: checker.refresh(client::prefetcher); break;
   default: break;
   }
}

} // namespace tepui::sim::navi
