core_sources += files(
  'call_graph.cpp',
)
