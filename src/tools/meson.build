tepuic_sources = files(
  'tepuic/argument_files.cpp',
  'tepuic/command.cpp',
  'tepuic/comparison.cpp',
  'tepuic/formats.cpp',
  'tepuic/glslang_mode.cpp',
  'tepuic/help.cpp',
  'tepuic/job.cpp',
  'tepuic/main.cpp',
  'tepuic/output_files.cpp',
  'tepuic/progress.cpp',
  'tepuic/report.cpp',
  'tepuic/shader_test.cpp',
)
tepui_run_sources = files('tepui-run/environment.cpp', 'tepui-run/main.cpp')
