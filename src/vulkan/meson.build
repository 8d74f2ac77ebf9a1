vulkan_loader = dependency('vulkan')
vulkan_tables = custom_target(
  input: [vulkan_loader.get_variable('prefix') / 'share/vulkan/registry/vk.xml', 'extensions.inc'],
  output: ['vulkan_registry.inc', 'vulkan_entry_points.inc'],
  command: [find_program('generate_tables.py'), '@INPUT@', '@OUTPUT@'],
)

vulkan_driver_dependencies = [gallium, x11_winsys, dependency('x11-xcb')]
vulkan_front_end = static_library(
  'vulkan-front-end',
  vulkan_tables,
  'absent_features.cpp',
  'binding_commands.cpp',
  'command_buffer.cpp',
  'descriptor_layouts.cpp',
  'descriptor_pools.cpp',
  'descriptor_updates.cpp',
  'device.cpp',
  'dispatch.cpp',
  'draw_commands.cpp',
  'format_properties.cpp',
  'graphics_state.cpp',
  'images.cpp',
  'instance.cpp',
  'memory.cpp',
  'physical_device.cpp',
  'pipeline.cpp',
  'pipeline_executables.cpp',
  'program_cache.cpp',
  'program_source.cpp',
  'queries.cpp',
  'queue.cpp',
  'registry.cpp',
  'render_pass.cpp',
  'rendering_commands.cpp',
  'state_commands.cpp',
  'surfaces.cpp',
  'swapchain.cpp',
  'synchronization.cpp',
  'transfer_commands.cpp',
  dependencies: vulkan_driver_dependencies,
  gnu_symbol_visibility: 'hidden',
)
vulkan_exports = meson.current_source_dir() / 'exports.map'

# The loader takes a relative path from the manifest's folder, so both manifests can be moved.
vulkan_manifest_template = files('manifest.json.in')
vulkan_api_version = '1.3.' + vulkan_loader.version().split('.')[2]
prefix_from_manifest = '../..'
foreach _ : get_option('datadir').split('/')
  prefix_from_manifest = prefix_from_manifest / '..'
endforeach
configure_file(
  input: vulkan_manifest_template,
  output: 'tepui_icd.json',
  configuration: {
    'library_directory': prefix_from_manifest / get_option('libdir'),
    'api_version': vulkan_api_version,
  },
  install_dir: get_option('datadir') / 'vulkan/icd.d',
)
