gallium_parts += {
  'cpu-driver': files(
    'capabilities.cpp',
    'cpu_device.cpp',
    'encoder.cpp',
    'executor.cpp',
    'queries.cpp',
    'queue.cpp',
  ),
}
subdir('geometry')
subdir('images')
subdir('raster')
