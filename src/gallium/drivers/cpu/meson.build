gallium_parts += {
  'cpu-driver': files(
    'capabilities.cpp',
    'compute.cpp',
    'cpu_device.cpp',
    'encoder.cpp',
    'executor.cpp',
    'program.cpp',
    'queries.cpp',
    'queue.cpp',
  ),
}
subdir('geometry')
subdir('images')
subdir('raster')
