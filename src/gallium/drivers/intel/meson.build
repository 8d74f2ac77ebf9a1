gallium_parts += {
  'intel-driver': files(
    'capabilities.cpp',
    'command_stream.cpp',
    'encoder.cpp',
    'gpu.cpp',
    'images.cpp',
    'intel_device.cpp',
    'program.cpp',
    'recorder.cpp',
    'state_heap.cpp',
    'states.cpp',
    'transfers.cpp',
  ),
}
