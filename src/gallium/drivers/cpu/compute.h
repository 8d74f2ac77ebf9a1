#pragma once

#include "gallium/drivers/cpu/work.h"

namespace tepui::gallium::cpu {

/// Runs all workgroups on the queue's threads, and waits for them.
void run_dispatch(queue_context &queue, const dispatch_call &call);

} // namespace tepui::gallium::cpu
