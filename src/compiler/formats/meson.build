vulkan_headers = dependency('vulkan').partial_dependency(compile_args: true)
format_table = custom_target(
  input: dependency('vulkan').get_variable('prefix') / 'share/vulkan/registry/vk.xml',
  output: 'format_table.inc',
  command: [find_program('generate_formats.py'), '@INPUT@', '@OUTPUT@'],
)
core_dependencies += [vulkan_headers, declare_dependency(sources: format_table)]

core_sources += files(
  'astc.cpp',
  'astc_integers.cpp',
  'blocks.cpp',
  'bptc.cpp',
  'etc.cpp',
  'formats.cpp',
  's3tc.cpp',
  'texels.cpp',
)
