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
    'attributes.cpp',
    'buffer.cpp',
    'buffer_bindings.cpp',
    'command_stream.cpp',
    'context.cpp',
    'debug_output.cpp',
    'queries.cpp',
    'sync.cpp',
    'versions.cpp',
    'vertex_array.cpp',
  ),
  'draw': files(
    'draw/device_state.cpp',
    'draw/draw.cpp',
    'draw/draw_calls.cpp',
    'draw/feedback.cpp',
    'draw/primitives.cpp',
    'draw/vertex_input.cpp',
  ),
  'framebuffers': files(
    'framebuffers/attachments.cpp',
    'framebuffers/blit.cpp',
    'framebuffers/clear.cpp',
    'framebuffers/framebuffer.cpp',
    'framebuffers/framebuffer_calls.cpp',
    'framebuffers/read_pixels.cpp',
    'framebuffers/window.cpp',
  ),
  'state': files(
    'state/constants.cpp',
    'state/fragment_calls.cpp',
    'state/get.cpp',
    'state/raster_calls.cpp',
    'state/switches.cpp',
  ),
  'textures': files(
    'textures/conversion.cpp',
    'textures/copies.cpp',
    'textures/downloads.cpp',
    'textures/format_queries.cpp',
    'textures/internal_formats.cpp',
    'textures/mipmaps.cpp',
    'textures/parameters.cpp',
    'textures/picture.cpp',
    'textures/pixels.cpp',
    'textures/regions.cpp',
    'textures/storage.cpp',
    'textures/texture.cpp',
    'textures/units.cpp',
    'textures/uploads.cpp',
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
