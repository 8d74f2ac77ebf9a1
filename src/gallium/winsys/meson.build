gallium_dependencies += [dependency('libdrm'), dependency('libdrm_amdgpu')]
gallium_parts += {
  'drm': files('drm/render_node.cpp', 'drm/sync_queue.cpp'),
  'amdgpu': files('amdgpu/winsys.cpp'),
  'i915': files('i915/winsys.cpp'),
}

subdir('x11')
