#pragma once

#include "tools/tepuic/command.h"
#include "tools/tepuic/failure.h"
#include "tools/tepuic/formats.h"
#include "tools/tepuic/output_files.h"
#include "tools/tepuic/report.h"

#include <memory>

namespace tepui::tool {

/// One call of the compiler: one target, and one input or under --link all of a command's.
struct job {
   std::shared_ptr<const command> asked;
   std::span<const input_file> inputs;
   /// What its failures start with: the program's name, or a line of the batch.
   std::string origin;
   /// Set for a line of a batch that could not be understood; then there is no command.
   std::string usage_error;
};

/// All that a job has to say. Running one writes nothing, so that jobs may run in any order.
struct outcome {
   exit_status status = exit_status::done;
   std::string messages;
   /// For standard output, where glslangValidator has them.
   std::string listed_messages;
   std::vector<output_file> files;
   std::vector<std::string> included_files;
   std::vector<statistics_row> table_rows;
   std::vector<report_entry> report;
   std::vector<phase_total> phases;
};

/// Throws a failure if the command makes no sense.
void add_jobs(command asked, const std::string &origin, std::vector<job> &jobs);

outcome run_job(const job &work) noexcept;

std::string error_line(std::string_view origin, std::string_view message);

} // namespace tepui::tool
