core_sources += files(
  'allocate_registers.cpp',
  'check_allocation.cpp',
  'coalesce.cpp',
  'coalesce_webs.cpp',
  'liveness.cpp',
  'program.cpp',
  'schedule.cpp',
  'spill.cpp',
)
