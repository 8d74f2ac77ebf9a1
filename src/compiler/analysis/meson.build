core_sources += files(
  'call_graph.cpp',
  'uniformity.cpp',
)
