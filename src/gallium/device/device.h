#pragma once

#include "compiler/targets/descriptor_layout.h"
#include "gallium/device/encoder.h"
#include "gallium/device/program.h"

namespace tepui {
class diagnostics;
}

namespace tepui::gallium {

/// A counter that only grows.
class timeline {
public:
   virtual ~timeline() = default;

   virtual uint64_t value() const = 0;
   virtual void signal(uint64_t value) = 0;
};

struct timeline_point {
   timeline *line;
   uint64_t value;
};

struct submission {
   /// Their signals may be submitted later.
   std::span<const timeline_point> waits;
   std::span<const encoder *const> encoders;
   /// Once this and all earlier submissions are done, and their writes are visible.
   std::span<const timeline_point> signals;
};

/// A secondary encoder that continues a render scope needs to know this much of it.
struct inherited_scope {
   std::array<VkFormat, max_color_attachments> color_formats{};
   VkFormat depth_format = VK_FORMAT_UNDEFINED;
   VkFormat stencil_format = VK_FORMAT_UNDEFINED;
   uint32_t view_mask = 0;
};

/// An open adapter, with one queue. Any thread may call it, and it outlives all that it makes.
/// Once it is lost, submit() and wait() throw VK_ERROR_DEVICE_LOST with the cause.
class device {
public:
   explicit device(const capabilities &abilities) : abilities(abilities) {}
   virtual ~device() = default;

   virtual std::unique_ptr<memory> allocate(uint64_t bytes) = 0;
   virtual image_layout lay_out(const image_description &description) const = 0;

   // A descriptor set is plain bytes, placed by descriptor_layout, and may be copied as such. All
   // zeros is a null descriptor.

   virtual descriptor_sizes descriptor_bytes() const = 0;
   virtual void describe(const buffer_range &buffer, std::byte *descriptor) = 0;
   virtual void describe(const texel_buffer_view &view, std::byte *descriptor) = 0;
   /// The type is that of a sampled image, a storage image or an input attachment.
   virtual void describe(const image_view &view, descriptor_type type, std::byte *descriptor) = 0;
   virtual void describe(const sampler_state &sampler, std::byte *descriptor) = 0;

   /// What the device cannot run is an error in the log, and then this throws compile_abandoned.
   virtual std::unique_ptr<program> compile(program_description description, diagnostics &log) = 0;
   /// The bytes must be whole: callers that store them keep a checksum.
   virtual std::unique_ptr<program> load_program(std::string_view bytes) = 0;

   virtual std::unique_ptr<query_pool> create_query_pool(const query_description &queries) = 0;
   virtual std::unique_ptr<timeline> create_timeline(uint64_t value) = 0;
   virtual std::unique_ptr<encoder> create_encoder() = 0;
   /// Resets an encoder, and makes it a secondary one. The scope is null outside rendering.
   virtual void make_secondary(encoder &commands, const inherited_scope *scope) = 0;

   /// Returns at once. Submissions start in order.
   virtual void submit(const submission &work) = 0;
   /// Returns false if the time runs out first.
   virtual bool wait(std::span<const timeline_point> points, bool needs_all,
                     uint64_t nanoseconds = ~uint64_t(0)) = 0;
   /// On the clock of timestamp queries.
   virtual uint64_t timestamp() const = 0;

   /// Its adapter's.
   const capabilities &abilities;
};

} // namespace tepui::gallium
