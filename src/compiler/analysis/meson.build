core_sources += files(
  'call_graph.cpp',
  'dependent_functions.cpp',
  'statement_table.cpp',
  'trip_count.cpp',
  'uniformity.cpp',
)
