gl_registry = '/usr/share/khronos-api/gl.xml'
gl_generator = find_program('generate_dispatch.py')
gl_extensions = files('extensions.inc')
gl_generated = custom_target(
  output: ['gl_declarations.h', 'gl_tables.inc'],
  command: [gl_generator, gl_registry, gl_extensions, '--write', '@OUTPUT@'],
)

# A library for each, so that a unity build never joins two. The dispatch declares the calls weak.
gl_parts = {
  'dispatch': files('dispatch.cpp'),
  'core': files(
    'command_stream.cpp',
    'versions.cpp',
  ),
}
subdir('programs')
subdir('compat')

gl_libraries = []
foreach name, sources : gl_parts
  if sources.length() > 0
    gl_libraries += static_library(
      'gl-' + name,
      sources,
      gl_generated,
      dependencies: gallium,
      gnu_symbol_visibility: 'hidden',
    )
  endif
endforeach
