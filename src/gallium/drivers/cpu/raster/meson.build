# The simulators use these too.
raster_setup_sources = files('clip.cpp', 'primitive.cpp', 'setup.cpp')
gallium_parts += {
  'cpu-raster': raster_setup_sources + files(
    'bins.cpp',
    'pixel_state.cpp',
    'rasterizer.cpp',
    'surfaces.cpp',
  ),
}

tile_instructions = {'4': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c', '-mbmi', '-mbmi2', '-mpopcnt']
  tile_instructions += {
    '8': avx2,
    '16': avx2 + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
endif

# The linker keeps the first copy of an inline function, so the widest instructions must come last.
foreach lanes, instructions : tile_instructions
  gallium_wide_libraries += static_library(
    'cpu-tiles-' + lanes,
    files(
      'tiles/fragment_queue.cpp',
      'tiles/renderer.cpp',
      'tiles/small_triangles.cpp',
      'tiles/texels.cpp',
      'tiles/tile_memory.cpp',
    ),
    cpp_args: instructions + ['-DTEPUI_LANES=' + lanes],
    dependencies: gallium_dependencies,
    gnu_symbol_visibility: 'hidden',
    # Unoptimised vector code is too slow even for tests.
    override_options: ['optimization=3'],
  )
endforeach
