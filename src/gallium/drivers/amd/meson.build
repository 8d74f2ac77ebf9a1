gallium_parts += {
  'amd-driver': files(
    'amd_device.cpp',
    'capabilities.cpp',
    'command_stream.cpp',
    'descriptors.cpp',
    'draw_state.cpp',
    'encoder.cpp',
    'gpu.cpp',
    'images.cpp',
    'initial_state.cpp',
    'program.cpp',
    'queries.cpp',
    'recorder.cpp',
    'render_targets.cpp',
    'scope_transfers.cpp',
    'transfers.cpp',
  ),
}
