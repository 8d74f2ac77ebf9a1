tepuic_sources = files(
  'tepuic/argument_files.cpp',
  'tepuic/command.cpp',
  'tepuic/formats.cpp',
  'tepuic/help.cpp',
  'tepuic/job.cpp',
  'tepuic/main.cpp',
  'tepuic/output_files.cpp',
)
tepui_run_sources = files('tepui-run/environment.cpp', 'tepui-run/main.cpp')
