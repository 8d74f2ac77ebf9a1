#pragma once

#include "gallium/frontends/gl/context.h"

namespace tepui::gl {

/// One query of the device. It begins and ends within a batch.
struct query_segment : resource {
   std::unique_ptr<gallium::query_pool> pool;
};

struct query : object {
   explicit query(GLenum target) : target(target) {}

   const GLenum target;
   GLuint stream = 0;
   bool is_active = false;
   std::vector<std::shared_ptr<query_segment>> segments;
};

// The active queries, around the end of a batch.

void suspend_queries(context &gl);
void resume_queries(context &gl);

struct sync_object : object {
   /// On the screen's timeline.
   uint64_t point = 0;
};

/// Null if it is not one. A GLsync is its object's name.
std::shared_ptr<sync_object> find_sync(const context &gl, const void *handle);

} // namespace tepui::gl
