// A draw is cut into jobs, which threads take in order. They go in rounds, and a round ends early
// once it has made enough, since the rasteriser can only free memory between rounds.

#include "gallium/drivers/cpu/geometry/geometry_unit.h"

#include "gallium/drivers/cpu/geometry/job_runner.h"

#include <algorithm>

namespace tepui::gallium::cpu {

struct job_sizing {
   /// How many of the draw's own primitives a job takes.
   uint32_t primitives;
   bool can_share;
};

namespace {

constexpr uint32_t jobs_per_round = 256;
/// Vertices and primitives.
constexpr uint64_t delivery_per_round = 200'000;
/// A job that can make more vertices than this runs alone, so that it can flush the rasteriser.
constexpr uint64_t largest_shared_job = 1 << 19;

job_sizing size_jobs(const draw_stages &stages, const topology_shape &shape, unsigned threads)
{
   uint64_t growth = 1;
   if (stages.geometry) {
      const auto &info = stages.geometry->info<host::geometry_info>();
      growth = std::max(info.invocations * info.max_vertices, 1U);
   }

   // Smaller jobs keep all threads busy in a small draw, down to what is worth waking one for.
   uint32_t least = 256;
   uint32_t most = 1024;
   if (stages.control) {
      growth *= uint64_t(2 * max_tessellation_level * max_tessellation_level);
      least = 4;
      most = uint32_t(std::clamp<uint64_t>(largest_shared_job / growth, least, 32));
   } else if (stages.geometry) {
      most = uint32_t(std::clamp<uint64_t>(8192 / growth, host::max_lanes, 512));
      least = std::min(most, 64U);
   }
   const uint64_t total =
      uint64_t(shape.primitives_in(stages.call.count)) * stages.call.instance_count;
   uint32_t primitives = least;
   if (total > least)
      primitives = uint32_t(std::clamp<uint64_t>(total / (2 * threads) + 1, least, most));
   primitives = std::min(primitives, primitive_assembler::max_corners / shape.corners);
   return {primitives, threads > 1 && primitives * growth <= largest_shared_job};
}

template <size_t Size>
void add_counts(std::array<uint64_t, Size> &totals, const std::array<uint64_t, Size> &more)
{
   for (size_t i = 0; i < Size; i++)
      totals[i] += more[i];
}

} // namespace

class geometry_unit::scheduler {
public:
   scheduler(queue_context &context, rasterizer &raster)
      : context(context), raster(raster), runners(context.threads.size())
   {
   }

   void draw(const draw_call &call)
   {
      const draw_stages current(call);
      const assembly_state &assembly = *call.bound->assembly;
      if ((assembly.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST) != (current.control != nullptr))
         return;
      stages = &current;
      sizing = size_jobs(current, topology_shape(assembly), context.threads.size());
      if (current.is_rasterized)
         raster.begin_draw(call, current.outputs->layout);

      jobs.clear();
      pieces.clear();
      strip_cutter cutter(call);
      const uint32_t primitives = cutter.take(sizing.primitives, pieces);
      if (!cutter.is_done())
         cutter = run_large_instances();
      else if (primitives > 0)
         run_small_instances(sizing.primitives / primitives);

      std::array<uint64_t, counters::statistic_count> &statistics = context.counted.statistics;
      statistics[counters::input_vertices] += uint64_t(cutter.vertices) * call.instance_count;
      statistics[counters::input_primitives] += uint64_t(cutter.primitives) * call.instance_count;
   }

private:
   /// All have the pieces that are there.
   void run_small_instances(uint32_t per_job)
   {
      const uint32_t total = stages->call.instance_count;
      for (uint32_t first = 0; first < total; first += std::min(per_job, total - first)) {
         if (jobs.size() == jobs_per_round)
            run_jobs();
         jobs.push_back({0, uint32_t(pieces.size()), 0, first, std::min(per_job, total - first)});
      }
      run_jobs();
   }

   /// Returns the cutter that has been through the last of them.
   strip_cutter run_large_instances()
   {
      pieces.clear();
      strip_cutter cutter(stages->call);
      for (uint32_t instance = 0; instance < stages->call.instance_count; instance++) {
         for (cutter = strip_cutter(stages->call); !cutter.is_done();) {
            if (jobs.size() == jobs_per_round) {
               run_jobs();
               pieces.clear();
            }
            const auto first = uint32_t(pieces.size());
            const uint32_t id = cutter.primitives;
            cutter.take(sizing.primitives, pieces);
            jobs.push_back({first, uint32_t(pieces.size()) - first, id, instance, 1});
         }
      }
      run_jobs();
      return cutter;
   }

   void run_jobs()
   {
      std::span<const geometry_job> rest = jobs;
      while (sizing.can_share && rest.size() > 1)
         rest = rest.subspan(run_round(rest));
      for (const geometry_job &job : rest) {
         job_runner &runner = runner_of(0);
         runner.sink.begin_job(*stages, context.counted, nullptr, 0);
         runner.run(job, pieces);
      }
      jobs.clear();
   }

   job_runner &runner_of(unsigned thread)
   {
      if (!runners[thread])
         runners[thread] = std::make_unique<job_runner>(raster, thread);
      return *runners[thread];
   }

   /// Returns how many of the jobs it has run.
   size_t run_round(std::span<const geometry_job> waiting)
   {
      job_order order;
      order.is_strict =
         stages->call.feedback || (stages->is_rasterized && raster.needs_batches_in_order());
      if (stages->is_rasterized)
         order.first_place = raster.reserve_places(waiting.size());

      std::atomic<uint32_t> taken = 0;
      const auto work = [&](size_t, unsigned thread) {
         job_runner &runner = runner_of(thread);
         while (order.delivered < delivery_per_round) {
            const uint32_t number = taken++;
            if (number >= waiting.size())
               break;
            runner.sink.begin_job(*stages, runner.counted, &order, number);
            run_in_turn(runner, waiting[number]);
         }
      };
      context.threads.for_each(std::min<size_t>(waiting.size(), runners.size()), work);

      take_counts();
      if (stages->is_rasterized)
         raster.make_room();
      return std::min<size_t>(taken, waiting.size());
   }

   void run_in_turn(job_runner &runner, const geometry_job &job) const
   {
      try {
         runner.run(job, pieces);
      } catch (...) {
         runner.sink.end_job();
         throw;
      }
      runner.sink.end_job();
   }

   void take_counts()
   {
      counters &totals = context.counted;
      for (const std::unique_ptr<job_runner> &runner : runners) {
         if (!runner)
            continue;
         const counters own = std::exchange(runner->counted, {});
         add_counts(totals.statistics, own.statistics);
         add_counts(totals.primitives_generated, own.primitives_generated);
         add_counts(totals.primitives_needed, own.primitives_needed);
         add_counts(totals.primitives_written, own.primitives_written);
      }
   }

   queue_context &context;
   rasterizer &raster;
   /// By thread. They are large, so each is made when it is first needed.
   std::vector<std::unique_ptr<job_runner>> runners;

   // Of the current draw
   const draw_stages *stages = nullptr;
   job_sizing sizing{};
   std::vector<strip_piece> pieces;
   std::vector<geometry_job> jobs;
};

geometry_unit::geometry_unit(queue_context &context, rasterizer &raster)
   : self(std::make_unique<scheduler>(context, raster))
{
}

geometry_unit::~geometry_unit() = default;

void geometry_unit::draw(const draw_call &call)
{
   self->draw(call);
}

} // namespace tepui::gallium::cpu
