time_device = executable(
  'time-device',
  'compute.cpp',
  'main.cpp',
  'scene.cpp',
  dependencies: vulkan_workbench,
)
