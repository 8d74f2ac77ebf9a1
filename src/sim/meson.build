# Simulated kernel devices, which a process preloads. Nothing in the product links them.
libdrm = dependency('libdrm')

simulated_addresses = static_library(
  'simulated-addresses',
  'drm/address_space.cpp',
  include_directories: source_includes,
  dependencies: fmt,
  gnu_symbol_visibility: 'hidden',
)

simulated_drm = static_library(
  'simulated-drm',
  'drm/buffers.cpp',
  'drm/kernel_device.cpp',
  'drm/preload.cpp',
  link_with: simulated_addresses,
  include_directories: source_includes,
  dependencies: [fmt, threads, libdrm.partial_dependency(compile_args: true)],
  gnu_symbol_visibility: 'hidden',
)

# The CPU device's clipping and set-up. Linking all of the devices would put Tepui's drivers in front
# of every program that a simulator is preloaded into.
simulated_setup = static_library(
  'simulated-setup',
  raster_setup_sources,
  dependencies: gallium_dependencies,
  gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=2'],
)

simulated_sampling = static_library(
  'simulated-sampling',
  'sampling/texture_filter.cpp',
  dependencies: core,
  gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=2'],
)

amd_simulator = shared_library(
  'tepui-amd-sim',
  'amd/amdgpu.cpp',
  'amd/command_processor.cpp',
  'amd/control_unit.cpp',
  'amd/cross_lane.cpp',
  'amd/decoder.cpp',
  'amd/dispatch.cpp',
  'amd/draw.cpp',
  'amd/formats.cpp',
  'amd/hazards.cpp',
  'amd/image_unit.cpp',
  'amd/memory_unit.cpp',
  'amd/pixel_instructions.cpp',
  'amd/pixel_stage.cpp',
  'amd/register_file.cpp',
  'amd/render_targets.cpp',
  'amd/scalar_unit.cpp',
  'amd/scoreboard.cpp',
  'amd/shared_memory.cpp',
  'amd/surface.cpp',
  'amd/synchronization.cpp',
  'amd/texture.cpp',
  'amd/transfers.cpp',
  'amd/vector_decoder.cpp',
  'amd/vector_instruction.cpp',
  'amd/vector_operations.cpp',
  'amd/wave.cpp',
  link_whole: simulated_drm,
  link_with: [simulated_sampling, simulated_setup],
  dependencies: [core, llvm, libdrm.partial_dependency(compile_args: true)],
  gnu_symbol_visibility: 'hidden',
  # An interpreter that is not optimised is too slow to test with.
  override_options: ['optimization=2'],
  install: true,
  install_dir: private_directory,
  install_rpath: '$ORIGIN',
)

# The execution unit and the shared functions, on which tests also launch threads of their own.
simulated_xe = static_library(
  'simulated-xe',
  'intel/arithmetic.cpp',
  'intel/control_flow.cpp',
  'intel/data_port.cpp',
  'intel/draw_state.cpp',
  'intel/graphics_threads.cpp',
  'intel/memory.cpp',
  'intel/messages.cpp',
  'intel/operands.cpp',
  'intel/restrictions.cpp',
  'intel/sampler.cpp',
  'intel/scoreboard.cpp',
  'intel/surface.cpp',
  'intel/thread.cpp',
  'intel/walker.cpp',
  link_with: [simulated_addresses, simulated_sampling],
  dependencies: core,
  gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=2'],
)

intel_simulator = shared_library(
  'tepui-intel-sim',
  'intel/command_streamer.cpp',
  'intel/i915.cpp',
  link_whole: simulated_drm,
  link_with: simulated_xe,
  dependencies: [core, libdrm.partial_dependency(compile_args: true)],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: private_directory,
  install_rpath: '$ORIGIN',
)
