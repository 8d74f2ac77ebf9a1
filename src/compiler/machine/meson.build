core_sources += files(
  'allocate_registers.cpp',
  'check_allocation.cpp',
  'coalesce.cpp',
  'liveness.cpp',
  'program.cpp',
  'schedule.cpp',
  'spill.cpp',
)
